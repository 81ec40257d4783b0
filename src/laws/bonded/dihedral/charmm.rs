//! One term of a Fourier series.

use std::f64::consts::FRAC_1_PI;

use super::*;

const K: Parameter = Parameter::new("k", "Barrier", "k in k (1 + cos(n φ − phase))")
    .strength(Dimension::Energy)
    .range(Bound::Any, 0.0, 10.0);
pub const N: Parameter =
    Parameter::new("n", "Multiplicity", "n: the minima in one turn").range(Bound::Count, 0.0, 6.0);
pub const PHASE: Parameter = Parameter::new("phase", "Phase", "In degrees; trans is at φ = 180")
    .default(0.0)
    .range(Bound::Any, -180.0, 180.0);

pub const LAW: Description = Description {
    title: "Periodic",
    equation: "k (1 + cos(n φ − phase))",
    parameters: &[K, N, PHASE],
    lammps: "charmm",
    ..Description::USUAL
};

record! {
    /// The phase is in half turns.
    pub struct Charmm<S> { k: S, n: S, phase: S }
}

impl Charmm<f64> {
    pub fn new([k, n, degrees]: [f64; 3]) -> Self {
        Self { k, n, phase: degrees / 180.0 }
    }
}

pub fn constants(values: &Values) -> Charmm<f64> {
    Charmm::new([K, N, PHASE].map(|parameter| values.get(&parameter)))
}

#[inline(always)]
pub fn evaluate<S: Scalar>(Charmm { k, n, phase }: Charmm<S>, phi: S) -> Bend<S> {
    let (sine, cosine) = (n * phi * S::of(FRAC_1_PI) - phase).sin_cos_pi();
    Bend { energy: k * (S::one() + cosine), torque: k * n * sine }
}

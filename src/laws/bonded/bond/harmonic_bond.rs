//! A spring. As in LAMMPS, `k` includes the half.

use super::*;

pub const K: Parameter = stiffness("Bond stiffness", "k, in ε/σ²", Dimension::Stiffness, [1.0, 1000.0]);
pub const R0: Parameter =
    Parameter::new("r0", "Rest length", "r₀, in σ").length().range(Bound::NotNegative, 0.3, 2.0);

pub const LAW: Description = Description {
    title: "Harmonic",
    equation: "k (r − r₀)²",
    parameters: &[K, R0],
    lammps: "harmonic",
    rest: |values| values.get(&R0),
    may_be_rigid: true,
    ..Description::USUAL
};

record! {
    pub struct HarmonicBond<S> { k: S, r0: S }
}

pub fn constants(values: &Values) -> HarmonicBond<f64> {
    HarmonicBond { k: values.get(&K), r0: values.get(&R0) }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(HarmonicBond { k, r0 }: HarmonicBond<S>, r2: S) -> Interaction<S> {
    let r = r2.sqrt().named("r");
    let stretch = (r - r0).named("stretch");
    let force_over_r = S::select(r.above(S::zero()), S::of(-2.0) * k * stretch / r, S::zero());
    Interaction { energy: k * stretch * stretch, force_over_r }
}

//! The bending energy of a worm-like chain that is bent at rest.

use std::f64::consts::FRAC_1_PI;

use super::harmonic_angle::THETA0;
use super::*;

const K: Parameter = stiffness("Angle stiffness", "k in k (1 − cos(θ − θ₀))", Dimension::Energy, [0.0, 20.0]);

pub const LAW: Description = Description {
    title: "Shifted cosine",
    equation: "k (1 − cos(θ − θ₀))",
    parameters: &[K, THETA0],
    lammps: "cosine/delta",
    rest: |values| values.get(&THETA0),
    ..Description::USUAL
};

record! {
    /// The angle at rest is in half turns.
    pub struct CosineDelta<S> { k: S, at_rest: S }
}

pub fn constants(values: &Values) -> CosineDelta<f64> {
    CosineDelta { k: values.get(&K), at_rest: values.get(&THETA0) / 180.0 }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(CosineDelta { k, at_rest }: CosineDelta<S>, theta: S) -> Bend<S> {
    let (sine, cosine) = (theta * S::of(FRAC_1_PI) - at_rest).sin_cos_pi();
    Bend { energy: k * (S::one() - cosine), torque: -k * sine }
}

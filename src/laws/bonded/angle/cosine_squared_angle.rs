//! A spring in the cosine of the angle.

use std::f64::consts::FRAC_1_PI;

use super::harmonic_angle::THETA0;
use super::*;

const K: Parameter =
    stiffness("Angle stiffness", "k in k (cos θ − cos θ₀)²", Dimension::Energy, [0.0, 100.0]);

pub const LAW: Description = Description {
    title: "Squared cosine",
    equation: "k (cos θ − cos θ₀)²",
    parameters: &[K, THETA0],
    lammps: "cosine/squared",
    rest: |values| values.get(&THETA0),
    ..Description::USUAL
};

record! {
    pub struct CosineSquaredAngle<S> { k: S, at_rest: S }
}

pub fn constants(values: &Values) -> CosineSquaredAngle<f64> {
    CosineSquaredAngle { k: values.get(&K), at_rest: values.get(&THETA0).to_radians().cos() }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(CosineSquaredAngle { k, at_rest }: CosineSquaredAngle<S>, theta: S) -> Bend<S> {
    let (sine, cosine) = (theta * S::of(FRAC_1_PI)).sin_cos_pi();
    let excess = (cosine - at_rest).named("excess");
    Bend { energy: k * excess * excess, torque: S::of(2.0) * k * excess * sine }
}

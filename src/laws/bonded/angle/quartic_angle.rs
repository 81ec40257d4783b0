//! A spring in the angle with terms of the third and the fourth order.

use super::harmonic_angle::THETA0;
use super::*;

pub const LAW: Description = Description {
    title: "Quartic",
    equation: "k₂ (θ − θ₀)² + k₃ (θ − θ₀)³ + k₄ (θ − θ₀)⁴",
    parameters: &[THETA0, ENERGIES[1], ENERGIES[2], ENERGIES[3]],
    lammps: "quartic",
    rest: |values| values.get(&THETA0),
    ..Description::USUAL
};

record! {
    pub struct QuarticAngle<S> { theta0: S, k: [S; 3] }
}

pub fn constants(values: &Values) -> QuarticAngle<f64> {
    let [_, k @ ..] = ENERGIES.map(|k| values.get(&k));
    QuarticAngle { theta0: values.get(&THETA0).to_radians(), k }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(QuarticAngle { theta0, k }: QuarticAngle<S>, theta: S) -> Bend<S> {
    quartic(k, (theta - theta0).named("excess"))
}

//! Lennard-Jones up to its point of inflection, and from there a cubic that ends without energy or force.

use super::lennard_jones::derivatives;
pub use super::lj_smooth::{LjSmooth as LjCubic, evaluate};
use super::*;

pub const LAW: Description = Description {
    title: "LJ, cubic",
    equation: "Lennard-Jones up to its point of inflection, then a cubic to 1.737 σ",
    parameters: &[EPSILON, SIGMA],
    lammps: Lammps::named("lj/cubic"),
    reach,
    ends_itself: true,
    evaluated_as: Some(PairStyle::LjSmooth),
    ..Description::USUAL
};

fn inflection(values: &Values) -> f64 {
    (26.0f64 / 7.0).powf(1.0 / 6.0) * values.get(&SIGMA)
}

fn reach(values: &Values) -> f64 {
    67.0 / 48.0 * inflection(values)
}

pub fn constants(values: &Values) -> LjCubic<f64> {
    let (plain, inner) = (lennard_jones::constants(values), inflection(values));
    let [energy, slope, _] = derivatives(plain, inner);
    let cubic = -slope / (3.0 * (reach(values) - inner).powi(2));
    LjCubic { plain, inner, powers: [energy, slope, 0.0, cubic, 0.0] }
}

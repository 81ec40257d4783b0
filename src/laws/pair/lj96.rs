//! The 9-6 potential, with the σ at which it is 0.

pub use super::mie::{Mie as Lj96, evaluate};
use super::*;

pub const LAW: Description = Description {
    title: "LJ 9-6",
    equation: "4ε ((σ/r)⁹ − (σ/r)⁶)",
    parameters: &[EPSILON, SIGMA],
    lammps: Lammps { has_tail: true, ..Lammps::named("lj96/cut") },
    evaluated_as: Some(PairStyle::Mie),
    ..Description::USUAL
};

pub fn constants(values: &Values) -> Lj96<f64> {
    Lj96 { c_epsilon: 4.0 * values.get(&EPSILON), sigma_squared: values.get(&SIGMA).powi(2), n: 9.0, m: 6.0 }
}

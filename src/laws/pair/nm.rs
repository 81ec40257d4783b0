//! Mie's potential, by the place of its minimum.

use super::mie::{M, N};
pub use super::mie::{Mie as Nm, evaluate};
use super::morse::R0;
use super::*;

pub const LAW: Description = Description {
    title: "N-M",
    equation: "ε (m (r₀/r)ⁿ − n (r₀/r)ᵐ) / (n − m)",
    parameters: &[EPSILON, R0, N, M],
    lammps: Lammps { mixes: false, has_tail: true, ..Lammps::named("nm/cut") },
    diameter: morse::LAW.diameter,
    evaluated_as: Some(PairStyle::Mie),
    ..mie::LAW
};

pub fn constants(values: &Values) -> Nm<f64> {
    mie::with_minimum(values.get(&EPSILON), values.get(&R0), values.get(&N), values.get(&M))
}

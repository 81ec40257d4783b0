//! The periodic improper of CVFF.

use super::harmonic_improper::K;
use super::*;
use crate::laws::bonded::dihedral::charmm::N;
pub use crate::laws::bonded::dihedral::charmm::{Charmm as Cvff, evaluate};

const D: Parameter = Parameter::new("d", "Sign d", "Only its sign counts").range(Bound::Any, -1.0, 1.0);

pub const LAW: Description = Description {
    title: "CVFF",
    equation: "k (1 + d cos(n χ))",
    parameters: &[K.range(Bound::Any, 0.0, 20.0), D, N],
    lammps: "cvff",
    ..Description::USUAL
};

pub fn constants(values: &Values) -> Cvff<f64> {
    Cvff::new([values.get(&K), values.get(&N), if values.get(&D) < 0.0 { 180.0 } else { 0.0 }])
}

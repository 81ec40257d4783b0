//! Morse's bond, whose energy is 0 at rest.

use super::harmonic_bond::R0;
use super::*;
use crate::laws::pair::morse::{self, ALPHA, Morse};

pub const LAW: Description = Description {
    title: "Morse",
    equation: "ε (1 − exp(−α (r − r₀)))²",
    parameters: &[EPSILON, ALPHA, R0],
    lammps: "morse",
    rest: |values| values.get(&R0),
    ..Description::USUAL
};

pub type MorseBond<S> = Morse<S>;

pub fn constants(values: &Values) -> Morse<f64> {
    Morse { epsilon: values.get(&EPSILON), alpha: values.get(&ALPHA), r0: values.get(&R0) }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(law: Morse<S>, r2: S) -> Interaction<S> {
    morse::evaluate(law, r2).shifted(-law.epsilon, None, r2)
}

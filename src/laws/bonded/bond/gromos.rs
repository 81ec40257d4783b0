//! The bond of GROMOS, which needs no square root.

use super::class2_bond::K4;
use super::harmonic_bond::R0;
use super::*;

pub const LAW: Description = Description {
    title: "GROMOS",
    equation: "k₄ (r² − r₀²)²",
    parameters: &[K4, R0],
    lammps: "gromos",
    rest: |values| values.get(&R0),
    ..Description::USUAL
};

record! {
    pub struct Gromos<S> { k: S, r0_squared: S }
}

pub fn constants(values: &Values) -> Gromos<f64> {
    Gromos { k: values.get(&K4), r0_squared: values.get(&R0).powi(2) }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(Gromos { k, r0_squared }: Gromos<S>, r2: S) -> Interaction<S> {
    let excess = (r2 - r0_squared).named("excess");
    Interaction { energy: k * excess * excess, force_over_r: S::of(-4.0) * k * excess }
}

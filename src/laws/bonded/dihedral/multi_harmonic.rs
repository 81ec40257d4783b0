//! A polynomial in the cosine, as Ryckaert and Bellemans have for butane.

use std::f64::consts::FRAC_1_PI;

use super::*;

const A: [Parameter; 5] = [
    coefficient("a1", "a₁", Dimension::Energy),
    coefficient("a2", "a₂", Dimension::Energy),
    coefficient("a3", "a₃", Dimension::Energy),
    coefficient("a4", "a₄", Dimension::Energy),
    coefficient("a5", "a₅", Dimension::Energy),
];

pub const LAW: Description = Description {
    title: "Polynomial",
    equation: "a₁ + a₂ cos φ + a₃ cos²φ + a₄ cos³φ + a₅ cos⁴φ",
    parameters: &A,
    lammps: "multi/harmonic",
    ..Description::USUAL
};

record! {
    pub struct MultiHarmonic<S> { pub powers: [S; 5] }
}

pub fn constants(values: &Values) -> MultiHarmonic<f64> {
    MultiHarmonic { powers: A.map(|a| values.get(&a)) }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(MultiHarmonic { powers }: MultiHarmonic<S>, phi: S) -> Bend<S> {
    let (sine, cosine) = (phi * S::of(FRAC_1_PI)).sin_cos_pi();
    let (energy, slope) = polynomial(&powers, cosine);
    Bend { energy, torque: slope * sine }
}

//! The four cosines of OPLS, as a polynomial in the first.

pub use super::multi_harmonic::{MultiHarmonic as Opls, evaluate};
use super::*;

pub const LAW: Description = Description {
    title: "OPLS",
    equation: "(k₁ (1 + cos φ) + k₂ (1 − cos 2φ) + k₃ (1 + cos 3φ) + k₄ (1 − cos 4φ)) / 2",
    parameters: &ENERGIES,
    lammps: "opls",
    ..Description::USUAL
};

pub fn constants(values: &Values) -> Opls<f64> {
    let [k1, k2, k3, k4] = ENERGIES.map(|k| values.get(&k));
    Opls { powers: [0.5 * (k1 + k3) + k2, 0.5 * k1 - 1.5 * k3, 4.0 * k4 - k2, 2.0 * k3, -4.0 * k4] }
}

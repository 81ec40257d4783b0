//! Up to four terms of a Fourier series.

use super::charmm::{Charmm, N, PHASE};
use super::*;

const fn n(key: &'static str, label: &'static str) -> Parameter {
    Parameter { key, label, ..N.default(0.0) }
}

const fn phase(key: &'static str, label: &'static str) -> Parameter {
    Parameter { key, label, ..PHASE }
}

const TERMS: [[Parameter; 3]; 4] = [
    [ENERGIES[0], n("n1", "Multiplicity n₁"), phase("phase1", "Phase 1")],
    [ENERGIES[1], n("n2", "Multiplicity n₂"), phase("phase2", "Phase 2")],
    [ENERGIES[2], n("n3", "Multiplicity n₃"), phase("phase3", "Phase 3")],
    [ENERGIES[3], n("n4", "Multiplicity n₄"), phase("phase4", "Phase 4")],
];

pub const LAW: Description = Description {
    title: "Fourier",
    equation: "Σ kᵢ (1 + cos(nᵢ φ − phaseᵢ))",
    parameters: TERMS.as_flattened(),
    lammps: "fourier",
    ..Description::USUAL
};

record! {
    pub struct Fourier<S> { terms: [Charmm<S>; 4] }
}

pub fn constants(values: &Values) -> Fourier<f64> {
    Fourier { terms: TERMS.map(|term| Charmm::new(term.map(|parameter| values.get(&parameter)))) }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(Fourier { terms }: Fourier<S>, phi: S) -> Bend<S> {
    let [first, rest @ ..] = terms.map(|term| charmm::evaluate(term, phi));
    rest.into_iter().fold(first, |sum, bend| sum.zip(bend, &mut S::add))
}

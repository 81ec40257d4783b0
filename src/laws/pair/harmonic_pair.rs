//! A spring that only pushes, as between the soft spheres of jamming.

use super::*;

const K: Parameter = Parameter::new("k", "Stiffness k", "In ε/σ². It includes the half")
    .default(1.0)
    .strength(Dimension::Stiffness)
    .range(Bound::Any, 0.0, 100.0);

pub const LAW: Description = Description {
    title: "Harmonic",
    equation: "k (cutoff − r)²",
    parameters: &[K],
    lammps: Lammps::named("harmonic/cut"),
    ..soft::LAW
};

record! {
    pub struct HarmonicPair<S> { k: S, cutoff: S }
}

pub fn constants(values: &Values) -> HarmonicPair<f64> {
    HarmonicPair { k: values.get(&K), cutoff: values.get(&CUTOFF) }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(HarmonicPair { k, cutoff }: HarmonicPair<S>, r2: S) -> Interaction<S> {
    let r = r2.sqrt().named("r");
    let overlap = (cutoff - r).max(S::zero()).named("overlap");
    let force_over_r = S::select(r.above(S::zero()), S::of(2.0) * k * overlap * r.recip(), S::zero());
    Interaction { energy: k * overlap * overlap, force_over_r }
}

//! Laws of the distance between two members.

pub(crate) use fene::LEAST_SLACK;

use super::Description;
use super::*;

styles! {
    BondStyle: Description, fn bond_law(r2) -> Interaction;
    "harmonic" => harmonic_bond::HarmonicBond,
    "fene" => fene::Fene,
    "fene/expand" => fene_expand::FeneExpand,
    "morse" => morse_bond::MorseBond,
    "class2" => class2_bond::Class2Bond,
    "gromos" => gromos::Gromos,
    ;
    "table" => Table = Description { rest: |_| 1.0, ..TABLE },
}

/// Outside its table it gives no number, which stops the run.
#[inline(always)]
pub(crate) fn tabulated_bond<S: Scalar>(law: Table<S>, segment: Segment<S>, r: S) -> Interaction<S> {
    let is_inside =
        r.at_least(law.inner) & ((r - law.inner) * law.segments_per_length).below(law.last + S::one());
    let [energy, force] = S::select(is_inside, resampled::evaluate(law, segment, r), [S::of(f64::NAN); 2]);
    Interaction { energy, force_over_r: force / r }
}

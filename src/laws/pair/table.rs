//! A potential from a file or a formula, as a polynomial on each of many equal segments.

use super::morse::{ALPHA, R0};
use super::yukawa::KAPPA;
use super::*;
use crate::laws::resampled::{ORDER, POINTS};
pub use crate::laws::segments::{Segment, Table};

pub const TABLE: Description =
    Description { title: "Table", equation: "From a LAMMPS table file", ..Description::USUAL };

pub const RESAMPLED: Description = Description {
    title: "Resampled table",
    equation: "From a table file, interpolated in r² as LAMMPS does",
    parameters: &[ORDER, POINTS],
    ..Description::USUAL
};

pub const FORMULA: Description = Description {
    title: "Formula",
    equation: "Any function of r that you type",
    parameters: &[EPSILON.range(Bound::Any, 0.0, 3.0), SIGMA, ALPHA, R0, KAPPA],
    evaluated_as: Some(PairStyle::Table),
    ..Description::USUAL
};

/// In segments from the start: the distance, the nearest one within the table, and its segment.
#[inline(always)]
fn locate<S: Scalar>(law: Table<S>, r2: S) -> [S; 3] {
    let place = ((r2.sqrt().named("r") - law.inner) * law.segments_per_length).named("place");
    let within = place.max(S::zero()).named("within");
    [place, within, within.floor().min(law.last)]
}

/// The number of the segment that [`evaluate`] needs.
#[inline(always)]
pub fn segment<S: Scalar>(law: Table<S>, r2: S) -> S {
    law.first + locate(law, r2)[2]
}

#[inline(always)]
pub fn evaluate<S: Scalar>(law: Table<S>, segment: Segment<S>, r2: S) -> Interaction<S> {
    let [place, within, start] = locate(law, r2);
    let (energy, slope) = polynomial(&segment, (within - start).named("t"));
    Interaction {
        energy: energy + slope * (place - within),
        force_over_r: -slope * law.segments_per_length * r2.sqrt().recip(),
    }
}

/// Its segments are even in r², and have the force over the distance.
#[inline(always)]
pub fn resampled<S: Scalar>(law: Table<S>, segment: Segment<S>, r2: S) -> Interaction<S> {
    let [energy, force_over_r] = resampled::evaluate(law, segment, r2);
    Interaction { energy, force_over_r }
}

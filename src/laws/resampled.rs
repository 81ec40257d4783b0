//! A table as LAMMPS evaluates it: resampled at even intervals, with the energy and the force interpolated apart.

use super::parameter::{Bound, Parameter};
use super::segments::{Segment, Table};
use crate::base::scalar::Scalar;

pub(crate) const ORDER: Parameter =
    Parameter::new("order", "Order", "0 takes the middle of an interval, 1 a line, and 3 a spline")
        .default(3.0)
        .range(Bound::Count, 0.0, 3.0);
pub(crate) const POINTS: Parameter = Parameter::new("points", "Points", "At which the table is resampled")
    .default(1000.0)
    .range(Bound::Count, 10.0, 10_000.0);

/// In intervals from the start.
#[inline(always)]
fn place<S: Scalar>(law: Table<S>, x: S) -> S {
    ((x - law.inner) * law.segments_per_length).max(S::zero()).named("place")
}

/// The number of the segment that [`evaluate`] needs.
#[inline(always)]
pub(crate) fn segment<S: Scalar>(law: Table<S>, x: S) -> S {
    law.first + place(law, x).floor().min(law.last)
}

/// A segment has a cubic for the energy, and then one for the force.
#[inline(always)]
pub(crate) fn evaluate<S: Scalar>(law: Table<S>, c: Segment<S>, x: S) -> [S; 2] {
    let t = (place(law, x) - place(law, x).floor().min(law.last)).named("t");
    [c[0] + t * (c[1] + t * (c[2] + t * c[3])), c[4] + t * (c[5] + t * (c[6] + t * c[7]))]
}

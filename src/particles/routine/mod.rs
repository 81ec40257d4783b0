//! A step that is made of formulas, such as the fixes of a LAMMPS script.
//!
//! They are written against a [`Trace`], which records them. `schedule` finds the passes over the particles, the
//! CPU interprets those, and `print` makes kernel code of them.

mod compiled;
mod host;
mod print;
mod schedule;
mod tape;
mod trace;

pub(super) use compiled::{Conclusion, Detail, Routine, result};
pub(crate) use compiled::{Recipe, Reported};
pub(crate) use host::Evaluated;
pub(super) use schedule::Pass;
pub(super) use tape::{Input, Results, Tape};
pub(crate) use trace::{Given, Registers, Trace};

/// Beyond every length and energy, and within the range of single precision.
pub(crate) const FAR: f64 = 1e30;

/// What the totals of a reduction begin as.
pub(super) fn totals(terms: &Tape, sums: usize) -> Vec<f64> {
    (0..terms.len()).map(|number| if number < sums { 0.0 } else { -FAR }).collect()
}

pub(super) fn join(total: &mut f64, is_sum: bool, terms: &[f64]) {
    let terms = terms.iter().copied();
    *total = if is_sum { *total + terms.sum::<f64>() } else { terms.fold(*total, f64::max) };
}

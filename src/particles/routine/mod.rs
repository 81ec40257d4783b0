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
pub(super) use tape::{AT_ONCE, Input, Results, Tape};
pub(crate) use trace::{Given, Registers, Trace};

/// Beyond every length and energy, and within the range of single precision.
pub(crate) const FAR: f64 = 1e30;

/// What the totals of a reduction begin as.
pub(super) fn totals(terms: &Tape, sums: usize) -> Vec<f64> {
    (0..terms.len()).map(|number| if number < sums { 0.0 } else { -FAR }).collect()
}

/// In eight strands, which need not wait for each other.
pub(super) fn join(total: &mut f64, is_sum: bool, terms: &[f64]) {
    #[inline(always)]
    fn stranded(total: f64, neutral: f64, terms: &[f64], join: impl Fn(f64, f64) -> f64) -> f64 {
        let (mut strands, (eights, rest)) = ([neutral; 8], terms.as_chunks::<8>());
        eights.iter().for_each(|eight| (0..8).for_each(|k| strands[k] = join(strands[k], eight[k])));
        strands.iter().chain(rest).copied().fold(total, join)
    }
    *total = match is_sum {
        true => stranded(*total, 0.0, terms, |sum, term| sum + term),
        false => stranded(*total, -FAR, terms, |most, term| if term > most { term } else { most }),
    };
}

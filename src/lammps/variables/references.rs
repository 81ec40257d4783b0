//! What `c_ID[i]` and its like mean, and the functions that make one number of a vector.

use super::store::VariableKind;
use super::term::Term;
use crate::base::error::Result;
use crate::lammps::{Provider, Shape};

pub(super) const REDUCTIONS: [&str; 6] = ["sum", "min", "max", "ave", "trap", "slope"];

pub(super) fn provider(name: &str) -> Option<Provider<'_>> {
    match name.split_once('_')? {
        ("c" | "C", id) => Some(Provider::Compute(id)),
        ("f" | "F", id) => Some(Provider::Fix(id)),
        _ => None,
    }
}

/// A part of a compute's or a fix's values. Places are counted from 0.
pub(super) enum Wanted {
    Scalar,
    Vector,
    Element(usize),
    Column(usize),
    Entry(usize, usize),
    /// A column of the per-atom values.
    Atoms(usize),
    /// The same for the atom with an id.
    Atom(usize, usize),
}

impl Wanted {
    /// Where a term can mean several things it means the smallest, unless it has a capital letter or `is_reduced`.
    pub fn of(
        term: &Term,
        shape: &Shape,
        indices: &[usize],
        kind: VariableKind,
        is_reduced: bool,
    ) -> Result<Self> {
        let is_small = !is_reduced && term.name().starts_with(char::is_lowercase);
        let (is_vector, is_atom) = (kind == VariableKind::Vector, kind == VariableKind::Atom);
        let within = |index: usize, count: usize| match (1..=count).contains(&index) {
            true => Ok(index - 1),
            false => Err(term.error(format!("has an index that is not within 1 to {count}"))),
        };
        Ok(match (indices, shape) {
            ([], Shape { scalar: true, .. }) if is_small => Self::Scalar,
            ([], Shape { vector: Some(_), .. }) if is_vector => Self::Vector,
            ([], Shape { per_atom: Some(0), .. }) if is_atom => Self::Atoms(0),
            (&[index], &Shape { vector: Some(length), .. }) if is_small => {
                Self::Element(within(index, if length == 0 { usize::MAX } else { length })?)
            }
            (&[column], &Shape { array: Some(columns), .. }) if is_vector => {
                Self::Column(within(column, columns)?)
            }
            (&[id], Shape { per_atom: Some(0), .. }) => Self::Atom(id, 0),
            (&[column], &Shape { per_atom: Some(columns), .. }) if is_atom => {
                Self::Atoms(within(column, columns)?)
            }
            (&[row, column], &Shape { array: Some(columns), .. }) if is_small => {
                Self::Entry(within(row, usize::MAX)?, within(column, columns)?)
            }
            (&[id, column], &Shape { per_atom: Some(columns), .. }) => {
                Self::Atom(id, within(column, columns)?)
            }
            _ => {
                let has = [
                    (shape.scalar, "a scalar"),
                    (shape.vector.is_some(), "a vector"),
                    (shape.array.is_some(), "an array"),
                    (shape.per_atom.is_some(), "per-atom values"),
                    (shape.local.is_some(), "local values"),
                ];
                let has: Vec<_> = has.into_iter().filter_map(|(has, what)| has.then_some(what)).collect();
                let has = if has.is_empty() { "no values".into() } else { has.join(" and ") };
                return Err(term.error(format!("does not fit this formula: it has {has}")));
            }
        })
    }
}

/// One of [`REDUCTIONS`].
pub(super) fn reduced(name: &str, values: &[f64]) -> f64 {
    /// The slope of fewer than two points.
    const VERTICAL: f64 = 1e20;
    let (sum, count) = (values.iter().fold(0.0, |sum, value| sum + value), values.len() as f64);
    match (name, values) {
        ("slope", [] | [_]) => VERTICAL,
        ("slope", _) => {
            let places = (0..).map(|index| f64::from(index) - (count - 1.0) / 2.0);
            let moment: f64 = places.zip(values).map(|(place, value)| place * value).sum();
            12.0 * moment / (count * (count * count - 1.0))
        }
        ("min", [first, ..]) => values.iter().copied().fold(*first, f64::min),
        ("max", [first, ..]) => values.iter().copied().fold(*first, f64::max),
        ("ave", [_, ..]) => sum / count,
        ("trap", [only]) => only / 2.0,
        ("trap", [first, .., last]) => sum - (first + last) / 2.0,
        _ => sum,
    }
}

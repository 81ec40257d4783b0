//! Words that several commands read or print.

use crate::base::error::Result;
use crate::lammps::Words;

pub(super) fn axis(words: &mut Words, names: [&'static str; 3]) -> Result<usize> {
    let name = words.choice("the axis", &names)?;
    Ok(names.iter().position(|own| *own == name).unwrap_or_default())
}

/// Takes the word after `units`, which `World::length_units` has heeded.
pub(super) fn skip_units(words: &mut Words) -> Result<()> {
    words.choice("the unit", &["box", "lattice"]).map(drop)
}

pub(super) fn eight_digits(number: f64) -> String {
    let magnitude = if number == 0.0 { 0.0 } else { number.abs().log10().floor() };
    format!("{number:.*}", (7.0 - magnitude).clamp(0.0, 20.0) as usize)
}

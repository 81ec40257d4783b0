//! The keyword `format` of `thermo_modify` and `dump_modify`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::formats::text::shortened;
use crate::lammps::{Format, Words};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Formats {
    line: Vec<String>,
    whole: Option<String>,
    real: Option<String>,
    /// Counted from 0.
    columns: BTreeMap<usize, String>,
}

impl Formats {
    pub fn read(&mut self, words: &mut Words, columns: usize) -> Result<()> {
        let checked = |words: &Words, format: &str| {
            Format::parse(format).map(|_| format.to_owned()).map_err(|error| words.error(error))
        };
        let next = |words: &mut Words| words.word("the format").and_then(|format| checked(words, format));
        if words.take("none") {
            *self = Self::default();
        } else if words.take("int") {
            self.whole = Some(next(words)?);
        } else if words.take("float") {
            self.real = Some(next(words)?);
        } else if words.take("line") || words.peek().is_some_and(|word| word.contains('%')) {
            let line = words.word("the format")?.split_whitespace();
            self.line = line.map(|format| checked(words, format)).collect::<Result<_>>()?;
        } else {
            let (range, format) = (words.range("the column", columns)?, next(words)?);
            self.columns.extend(range.map(|column| (column - 1, format.clone())));
        }
        Ok(())
    }

    /// The `usual` ones are for whole numbers and for others.
    pub fn of(&self, column: usize, is_whole: bool, usual: [&str; 2]) -> Result<Format> {
        let by_kind = if is_whole { &self.whole } else { &self.real };
        let given = self.columns.get(&column).or(by_kind.as_ref()).or(self.line.get(column));
        Format::parse(given.map_or(usual[usize::from(!is_whole)], String::as_str))
    }

    pub fn of_text(&self, column: usize) -> Result<Format> {
        Format::parse(self.columns.get(&column).or(self.line.get(column)).map_or("%s", String::as_str))
    }
}

/// The column that the next word means: by its name, from the first, or if negative from the last.
pub(super) fn column<'a>(
    words: &mut Words,
    mut names: impl ExactSizeIterator<Item = &'a str>,
) -> Result<usize> {
    let (word, count) = (words.word("the column")?, names.len());
    let found = match word.parse::<isize>() {
        Ok(number) if number < 0 => count.checked_add_signed(number),
        Ok(number) => number.unsigned_abs().checked_sub(1).filter(|&at| at < count),
        Err(_) => names.position(|name| name == word),
    };
    found.ok_or_else(|| words.error(format!("there is no column `{}`", shortened(word))))
}

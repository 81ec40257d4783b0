//! The words of a command.

use std::ops::RangeInclusive;
use std::path::Path;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::table::{Style, plain};
use crate::base::error::{Error, Result, suggest};
use crate::formats::text::{Line, shortened};

const QUOTES: [&str; 3] = ["\"\"\"", "\"", "'"];

/// Where a command stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub file: String,
    pub line: usize,
    pub command: String,
}

impl Origin {
    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::at_line(Path::new(&self.file), self.line, format!("{}: {message}", self.command))
    }

    /// Puts the file and the line in front of an error that has none, such as a variable's.
    pub fn locate(&self, error: Error) -> Error {
        error.within(format!("{}:{}: {}", self.file, self.line, self.command))
    }
}

/// An argument that may be a variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Value {
    Number(f64),
    /// Without its `v_`.
    Variable(String),
}

/// The end of a message about a command or a style that is not among the `known`.
pub(super) fn hint<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name = shortened(word).to_lowercase();
    let near = known.into_iter().find(|other| strsim::damerau_levenshtein(&name, other) <= 1);
    near.map_or("docs/scripts.md lists those that are".into(), |near| format!("did you mean `{near}`?"))
}

/// The quoted text at the start of `text` and what follows it, if there is a quote.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let (quote, inside) = QUOTES.iter().find_map(|quote| Some((quote, text.strip_prefix(quote)?)))?;
    inside.split_once(quote)
}

/// Where `wanted` first stands outside quotes.
pub(crate) fn unquoted(text: &str, wanted: char) -> Option<usize> {
    let mut rest = text;
    loop {
        rest = &rest[rest.find([wanted, '"', '\''])?..];
        if rest.starts_with(wanted) {
            return Some(text.len() - rest.len());
        }
        rest = quoted(rest).map_or(&rest[1..], |(_, after)| after);
    }
}

/// The words of one command, taken from the left.
#[derive(Clone)]
pub(crate) struct Words<'a> {
    path: &'a Path,
    pub line: Line<'a>,
    pub command: &'a str,
    rest: std::vec::IntoIter<&'a str>,
    pub(super) are_quotes_closed: bool,
}

impl<'a> Words<'a> {
    pub fn new(path: &'a Path, number: usize, text: &'a str) -> Self {
        let (mut words, mut rest, mut are_quotes_closed) = (Vec::new(), text.trim(), true);
        while !rest.is_empty() {
            are_quotes_closed &= !rest.starts_with(['"', '\'']) || quoted(rest).is_some();
            let (word, after) = quoted(rest).or(rest.split_once(char::is_whitespace)).unwrap_or((rest, ""));
            words.push(word);
            rest = after.trim_start();
        }
        let mut rest = words.into_iter();
        Self {
            path,
            line: Line::new(path, number, text),
            command: rest.next().unwrap_or_default(),
            rest,
            are_quotes_closed,
        }
    }

    /// Without any, for errors about a command that has been read.
    pub fn at(origin: &'a Origin) -> Self {
        Self::new(Path::new(&origin.file), origin.line, &origin.command)
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        self.line.error(format!("{}: {message}", shortened(self.command)))
    }

    /// To keep, for errors that only a run finds.
    pub fn origin(&self) -> Origin {
        let file = self.path.to_string_lossy().into();
        Origin { file, line: self.line.number, command: shortened(self.command) }
    }

    pub fn require(&self, holds: bool, message: impl std::fmt::Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(message)) }
    }

    pub fn unsupported(&self, word: &str) -> Error {
        self.error(format!("`{}` is not supported", shortened(word)))
    }

    pub fn remaining(&self) -> &[&'a str] {
        self.rest.as_slice()
    }

    pub fn peek(&self) -> Option<&'a str> {
        self.remaining().first().copied()
    }

    /// Takes the next word if it is `word`.
    pub fn take(&mut self, word: &str) -> bool {
        self.peek() == Some(word) && self.optional().is_some()
    }

    /// Takes all that are left.
    pub fn rest(&mut self) -> Vec<&'a str> {
        self.rest.by_ref().collect()
    }

    pub fn optional(&mut self) -> Option<&'a str> {
        self.rest.next()
    }

    /// `what` names the word for an error, here and below.
    pub fn word(&mut self, what: &str) -> Result<&'a str> {
        self.optional().ok_or_else(|| self.error(format!("{what} is missing")))
    }

    pub fn choice(&mut self, what: &str, choices: &[&'static str]) -> Result<&'static str> {
        let word = self.word(what)?;
        self.among(word, what, choices)
    }

    pub fn among(&self, word: &str, what: &str, choices: &[&'static str]) -> Result<&'static str> {
        choices.iter().copied().find(|choice| *choice == word).ok_or_else(|| {
            let hint = match choices {
                [only] => format!("only `{only}` is"),
                _ if choices.iter().any(|choice| choice.eq_ignore_ascii_case(word)) => {
                    suggest(word, choices.iter().copied())
                }
                _ => format!("the choices are {}", choices.join(", ")),
            };
            self.error(format!("{what} `{}` is not supported; {hint}", shortened(word)))
        })
    }

    pub fn flag(&mut self, what: &str) -> Result<bool> {
        let word = self.choice(what, &["yes", "no", "on", "off", "true", "false", "1", "0"])?;
        Ok(["yes", "on", "true", "1"].contains(&word))
    }

    pub fn real(&mut self, what: &str) -> Result<f64> {
        let word = self.word(what)?;
        self.line.real(word, what)
    }

    pub fn positive(&mut self, what: &str) -> Result<f64> {
        let value = self.real(what)?;
        self.require(value > 0.0, format_args!("{what} must be above 0")).map(|()| value)
    }

    pub fn not_negative(&mut self, what: &str) -> Result<f64> {
        let value = self.real(what)?;
        self.require(value >= 0.0, format_args!("{what} must not be negative")).map(|()| value)
    }

    pub fn whole<T: TryFrom<i64>>(&mut self, what: &str) -> Result<T> {
        let word = self.word(what)?;
        self.line.integer(word, what)
    }

    pub fn seed(&mut self) -> Result<u64> {
        let seed: i32 = self.whole("the seed")?;
        self.require(seed > 0, "the seed must be above 0").map(|()| seed as u64)
    }

    pub fn vector(&mut self, what: &str) -> Result<DVec3> {
        Ok(DVec3::new(self.real(what)?, self.real(what)?, self.real(what)?))
    }

    pub fn numbers(&mut self) -> Result<Vec<f64>> {
        (0..self.rest.len()).map(|_| self.real("a coefficient")).collect()
    }

    /// A whole number above 0.
    pub fn count<T: TryFrom<i64> + Default + PartialOrd>(&mut self, what: &str) -> Result<T> {
        let count: T = self.whole(what)?;
        self.require(count > T::default(), format_args!("{what} must be above 0")).map(|()| count)
    }

    /// The name of a fix, a group or the like.
    pub fn id(&mut self, what: &str) -> Result<&'a str> {
        let id = self.word(what)?;
        let is_plain = !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let rule = "may have only letters, digits and underscores";
        self.require(is_plain, format_args!("{what} `{}` {rule}", shortened(id))).map(|()| id)
    }

    /// A number, or a variable as `v_name`.
    pub fn value(&mut self, what: &str) -> Result<Value> {
        let word = self.word(what)?;
        match word.strip_prefix("v_") {
            Some(name) => Ok(Value::Variable(name.into())),
            None => self.line.real(word, what).map(Value::Number),
        }
    }

    /// The same, or `NULL`.
    pub fn value_or_null(&mut self, what: &str) -> Result<Option<Value>> {
        if self.take("NULL") { Ok(None) } else { self.value(what).map(Some) }
    }

    /// `3`, `*`, `2*`, `*4` or `2*4`, among the numbers from 1 to `most`.
    pub fn range(&mut self, what: &str, most: usize) -> Result<RangeInclusive<usize>> {
        let word = self.word(what)?;
        let (first, last) = word.split_once('*').unwrap_or((word, word));
        let end = |end: &str, open| match end {
            "" if word.contains('*') => Ok(open),
            _ => self.line.integer(end, what),
        };
        let (first, last) = (end(first, 1)?, end(last, most)?);
        let is_inside = 1 <= first && first <= last && last <= most;
        self.require(is_inside, format_args!("{what} `{}` is not within 1 to {most}", shortened(word)))?;
        Ok(first..=last)
    }

    /// The style that the next word names, with or without an accelerator's suffix.
    pub fn style<'t, F: 't>(
        &mut self,
        table: impl IntoIterator<Item = &'t Style<F>, IntoIter: Clone>,
    ) -> Result<&'t Style<F>> {
        let (word, table) = (self.word("the style")?, table.into_iter());
        let found = table.clone().find(|style| style.name == plain(word));
        found.ok_or_else(|| self.unknown_style(word, table.map(|style| style.name)))
    }

    pub fn unknown_style<'t>(&self, word: &str, known: impl IntoIterator<Item = &'t str>) -> Error {
        self.error(format!("the style `{}` is not supported; {}", shortened(word), hint(word, known)))
    }

    pub fn skip(&mut self) {
        self.rest = Vec::new().into_iter();
    }

    /// Refuses words that nothing has taken.
    pub fn end(&self) -> Result<()> {
        self.remaining().first().map_or(Ok(()), |word| Err(self.unsupported(word)))
    }
}

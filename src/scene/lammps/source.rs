//! From the text of a script to commands and their words.

use std::path::Path;

use glam::DVec3;

use crate::base::error::{Error, Result, suggest};
use crate::formats::text::{Line, TextFile, shortened};

/// In bytes, also after variables have been put in.
pub(super) const LONGEST_COMMAND: usize = 1 << 16;
const QUOTES: [&str; 3] = ["\"\"\"", "\"", "'"];

/// Each command without its comment, with its first line. A line goes on after `&`, even a comment,
/// and within triple quotes.
pub(super) fn commands(file: &TextFile) -> impl Iterator<Item = (usize, String)> {
    let mut lines = (1..).zip(file.text().lines());
    let next = move || {
        let (mut first, mut command, mut is_quoted) = (None, String::new(), false);
        for (number, line) in &mut lines {
            first.get_or_insert(number);
            is_quoted ^= line.matches(QUOTES[0]).count() % 2 == 1;
            let continued = line.trim_end().strip_suffix('&');
            command.push_str(continued.unwrap_or(line));
            if continued.is_none() && !is_quoted {
                break;
            }
        }
        command.truncate(unquoted(&command, '#').unwrap_or(command.len()));
        Some((first?, command))
    };
    std::iter::from_fn(next).filter(|(_, command)| !command.trim().is_empty())
}

/// The quoted text at the start of `text` and what follows it, if there is a quote.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let (quote, inside) = QUOTES.iter().find_map(|quote| Some((quote, text.strip_prefix(quote)?)))?;
    inside.split_once(quote)
}

/// Where `wanted` first stands outside quotes.
pub(super) fn unquoted(text: &str, wanted: char) -> Option<usize> {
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
pub(super) struct Words<'a> {
    pub line: Line<'a>,
    pub command: &'a str,
    rest: std::vec::IntoIter<&'a str>,
}

impl<'a> Words<'a> {
    pub fn new(path: &'a Path, number: usize, text: &'a str) -> Self {
        let (mut words, mut rest) = (Vec::new(), text.trim());
        while !rest.is_empty() {
            let (word, after) = quoted(rest).or(rest.split_once(char::is_whitespace)).unwrap_or((rest, ""));
            words.push(word);
            rest = after.trim_start();
        }
        let mut rest = words.into_iter();
        Self { line: Line::new(path, number, text), command: rest.next().unwrap_or_default(), rest }
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        self.line.error(format!("{}: {message}", shortened(self.command)))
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

    /// The group, which must be all atoms.
    pub fn all(&mut self) -> Result<()> {
        self.choice("the group", &["all"]).map(drop)
    }

    pub fn skip(&mut self) {
        self.rest = Vec::new().into_iter();
    }

    /// Refuses words that nothing has taken.
    pub fn end(&self) -> Result<()> {
        self.remaining().first().map_or(Ok(()), |word| Err(self.unsupported(word)))
    }
}

//! Text files of numbers in columns, read with the file and line in every error.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};

/// The lower-case extension that names a file's format: `txt` for both `a.TXT` and `a.txt.gz`.
pub(crate) fn format_extension(path: &Path) -> String {
    let inner = if is_gzipped(path) { path.with_extension("") } else { path.to_owned() };
    inner.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) fn is_gzipped(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// A whole text file, or a stretch of its lines.
pub(crate) struct TextFile {
    pub(super) path: PathBuf,
    text: String,
    lines_before: usize,
}

impl TextFile {
    /// UTF-8, or what a byte-order mark says. The bytes follow `lines_before` lines of the file.
    pub fn decoded(path: &Path, bytes: Vec<u8>, lines_before: usize) -> Self {
        let decode = |bytes: &[u8]| encoding_rs::UTF_8.decode(bytes).0.into_owned();
        let text = match String::from_utf8(bytes) {
            Ok(text) if !text.starts_with('\u{feff}') => text,
            Ok(text) => decode(text.as_bytes()),
            Err(error) => decode(error.as_bytes()),
        };
        Self { lines_before, ..Self::new(path, text) }
    }

    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        let mut text: String = text.into();
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Self { path: path.into(), text, lines_before: 0 }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// With another name in its errors.
    pub fn renamed(self, path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..self }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The lines that hold more than a `#` comment.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> + Clone {
        self.lines_at(0, self.lines_before + 1)
    }

    /// The same, from `first` on, which must be one of them.
    pub(super) fn lines_from(&self, first: &Line) -> impl Iterator<Item = Line<'_>> + Clone + use<'_> {
        self.lines_at(first.text.as_ptr().addr() - self.text.as_ptr().addr(), first.number)
    }

    fn lines_at(&self, offset: usize, number: usize) -> impl Iterator<Item = Line<'_>> + Clone {
        (number..).zip(self.text[offset..].lines()).filter_map(|(number, line)| {
            let (text, comment) = line.split_once('#').unwrap_or((line, ""));
            let line = Line { path: &self.path, number, text: text.trim(), comment: comment.trim() };
            (!line.text.is_empty()).then_some(line)
        })
    }

    /// Every line as it stands, for formats in which `#` or an empty line can mean something.
    pub fn raw_lines(&self) -> impl Iterator<Item = Line<'_>> + Clone {
        (self.lines_before + 1..)
            .zip(self.text.lines())
            .map(|(number, text)| Line::new(&self.path, number, text))
    }

    /// What [`Line::unended`] makes of the last line.
    pub fn unended(&self, is_generated: bool) -> Result<Option<String>> {
        let last = self.text.rsplit('\n').next().unwrap_or_default();
        let line = || Line::new(&self.path, self.last_number(), last);
        may_be_cut(last).then(|| line().unended(is_generated)).transpose()
    }

    /// An error about what the file lacks, placed at its last line.
    pub fn error_at_end(&self, message: impl Display) -> Error {
        Error::at_line(&self.path, self.last_number(), message)
    }

    fn last_number(&self) -> usize {
        self.lines_before + self.text.lines().count().max(1)
    }
}

/// One line, without its comment.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    path: &'a Path,
    /// Counted from 1.
    pub number: usize,
    pub text: &'a str,
    pub comment: &'a str,
}

impl<'a> Line<'a> {
    pub fn new(path: &'a Path, number: usize, text: &'a str) -> Self {
        Self { path, number, text: text.trim(), comment: "" }
    }

    pub fn words(&self) -> std::str::SplitWhitespace<'a> {
        self.text.split_whitespace()
    }

    /// Exactly `N` words; `layout` names them for the error.
    pub fn columns<const N: usize>(&self, layout: &str) -> Result<[&'a str; N]> {
        let mut words = self.words();
        let columns: [Option<&str>; N] = std::array::from_fn(|_| words.next());
        if columns.contains(&None) || words.next().is_some() {
            return Err(self.wrong_columns(layout));
        }
        Ok(columns.map(Option::unwrap_or_default))
    }

    pub fn wrong_columns(&self, layout: &str) -> Error {
        let hint =
            if self.text.contains([',', ';']) { "; columns are separated by spaces or tabs" } else { "" };
        self.error(format!("expected `{layout}`, but found {} column(s){hint}", self.words().count()))
    }

    /// A finite number, also with a Fortran exponent such as `1.5D-3`.
    pub fn real(&self, word: &str, what: &str) -> Result<f64> {
        let value = word.parse::<f64>().or_else(|_| word.replace(['d', 'D'], "e").parse());
        value.ok().filter(|value| value.is_finite()).ok_or_else(|| {
            let hint = if word.contains(',') { "; write decimals with a point" } else { "" };
            self.error(format!("{what} must be a finite number, not `{}`{hint}", shortened(word)))
        })
    }

    /// A whole number in the range of `T`, also when written as `3.0` or `3e0`.
    pub fn integer<T: TryFrom<i64>>(&self, word: &str, what: &str) -> Result<T> {
        let exact = |value: f64| (value.fract() == 0.0 && value.abs() < 9e15).then_some(value as i64);
        let value = word.parse::<i64>().ok().or_else(|| exact(word.parse().ok()?));
        let value = value
            .ok_or_else(|| self.error(format!("{what} must be a whole number, not `{}`", shortened(word))))?;
        T::try_from(value).map_err(|_| self.error(format!("{what} is out of range: {value}")))
    }

    /// A notice of what was read from a last line that [`may_be_cut`]. It is an error if the file is
    /// from a program that ends all its lines, or if a number breaks off.
    pub(super) fn unended(&self, is_generated: bool) -> Result<String> {
        let mut words = self.words();
        let last = words.next_back().unwrap_or_default();
        // Some write `1. 2. 3.`.
        let breaks_off = is_number(last) && last.ends_with('.') && !words.any(|word| word.ends_with('.'));
        let last = shortened(last);
        if is_generated || breaks_off {
            let advice = "if the line is whole, end it with a newline";
            return Err(self.error(format!("the file is cut within this line, at `{last}`; {advice}")));
        }
        let notice = format!("the last line has no end, so the file may be cut; it was read up to `{last}`");
        Ok(self.error(notice).to_string())
    }

    /// A count of `things` that is no more than `most`.
    pub(super) fn limited(&self, word: &str, what: &str, most: usize, things: &str) -> Result<usize> {
        let count = self.integer(word, what)?;
        self.require(count <= most, format_args!("{count} {things} are more than the limit of {most}"))?;
        Ok(count)
    }

    pub(super) fn require(&self, holds: bool, message: impl Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(message)) }
    }

    pub fn error(&self, message: impl Display) -> Error {
        Error::at_line(self.path, self.number, message)
    }
}

/// Whether nothing follows the last word of a line, not even a newline, so that it may have lost digits.
pub(super) fn may_be_cut(line: &str) -> bool {
    line.ends_with(|last: char| !last.is_whitespace()) && !line.contains('#')
}

/// By its first character alone.
pub(crate) fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
}

/// The start of a word from a file, safe to print even if the file is binary.
pub(crate) fn shortened(word: &str) -> String {
    word.chars().take(40).flat_map(char::escape_debug).collect()
}

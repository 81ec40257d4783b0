//! The one error type: a message for the user, and whether the input or the run is at fault.

use std::fmt;
use std::path::Path;

/// The result of anything that can fail in this crate.
pub type Result<T> = std::result::Result<T, Error>;

const FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
/// The exit status after Ctrl-C, as shells have it.
pub(crate) const INTERRUPTED: u8 = 130;

/// A failure, worded for the person who runs the program.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// That the program ends with.
    status: u8,
    message: String,
    /// The scene key at fault, until the scene has turned it into a file and line.
    key: Option<String>,
    /// The id of the particle that the message names first.
    particle: Option<u64>,
}

impl Error {
    /// Whether the input is at fault, as opposed to a run that failed.
    pub fn is_bad_input(&self) -> bool {
        self.status == BAD_INPUT
    }

    pub(crate) fn input(message: impl fmt::Display) -> Self {
        Self::with_status(BAD_INPUT, message)
    }

    pub(crate) fn run(message: impl fmt::Display) -> Self {
        Self::with_status(FAILED, message)
    }

    pub(crate) fn interruption(message: impl fmt::Display) -> Self {
        Self::with_status(INTERRUPTED, message)
    }

    pub(crate) fn with_status(status: u8, message: impl fmt::Display) -> Self {
        Self { status, message: message.to_string(), key: None, particle: None }
    }

    pub(crate) fn exit_status(&self) -> u8 {
        self.status
    }

    /// Bad input under a dotted scene key such as `object.1.radius`.
    pub(crate) fn key(key: impl Into<String>, message: impl fmt::Display) -> Self {
        Self { key: Some(key.into()), ..Self::input(message) }
    }

    pub(crate) fn in_file(path: &Path, message: impl fmt::Display) -> Self {
        Self::input(format!("{}: {message}", path.display()))
    }

    pub(crate) fn at_line(path: &Path, line: usize, message: impl fmt::Display) -> Self {
        Self::input(format!("{}:{line}: {message}", path.display()))
    }

    /// Says which particle the message names first, so that the window can ring it.
    pub(crate) fn blaming(self, id: u64) -> Self {
        Self { particle: Some(id), ..self }
    }

    pub(crate) fn reworded(mut self, words: &[(&str, &str)]) -> Self {
        self.message = words.iter().fold(self.message, |message, (old, new)| message.replace(old, new));
        self
    }

    pub(crate) fn blamed(&self) -> Option<u64> {
        self.particle
    }

    pub(crate) fn scene_key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// Puts `place` in front of the message.
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self { message: format!("{place}: {self}"), key: None, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.key {
            Some(key) => write!(f, "{key}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

pub(crate) fn unreadable(path: &Path, error: impl fmt::Display) -> Error {
    Error::in_file(path, format!("cannot be read: {error}"))
}

pub(crate) fn write_failed(path: &Path, error: impl fmt::Display) -> Error {
    Error::run(format!("{}: writing failed: {error}", path.display()))
}

/// Fails under the scene key `key` unless `holds`.
pub(crate) fn require(holds: bool, key: &str, message: impl fmt::Display) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::key(key, message)) }
}

pub(crate) fn require_positive(value: f64, key: &str) -> Result<()> {
    require(value > 0.0, key, format_args!("must be above 0, but is {value}"))
}

pub(crate) fn require_not_negative(value: f64, key: &str) -> Result<()> {
    require(value >= 0.0, key, format_args!("must not be negative, but is {value}"))
}

/// The end of a message about an unknown `word`: the nearest choice if one is near, else all.
pub(crate) fn suggest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let choices: Vec<&str> = choices.into_iter().collect();
    let likeness = |choice: &str| strsim::jaro_winkler(&word.to_lowercase(), &choice.to_lowercase());
    match choices.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(nearest) > 0.75 => format!("did you mean `{nearest}`?"),
        _ => format!("the choices are {}", choices.join(", ")),
    }
}

//! The tables of commands and styles. Dispatch, the search for blockers and the manual all read them.

use std::pin::Pin;

use super::{Script, Words};
use crate::base::error::Result;

/// What one part of the interpreter supports.
pub(crate) struct Part {
    /// Its heading in the manual.
    #[cfg_attr(not(test), allow(dead_code, reason = "a test makes the manual's table"))]
    pub title: &'static str,
    pub commands: &'static [Command],
    pub styles: &'static [Styles],
}

type Quick = fn(&mut Script, &mut Words) -> Result<()>;
type Long =
    for<'a, 'b> fn(&'a mut Script, &'a mut Words<'b>) -> Pin<Box<dyn Future<Output = Result<()>> + 'a>>;

#[derive(Clone, Copy)]
enum Action {
    Quick(Quick),
    Long(Long),
}

#[derive(Clone, Copy)]
pub(crate) struct Command {
    pub name: &'static str,
    /// For the manual, such as `"box, prism; keywords side, units"`.
    #[cfg_attr(not(test), allow(dead_code, reason = "a test makes the manual's table"))]
    pub keywords: &'static str,
    action: Action,
}

impl Command {
    pub const fn new(name: &'static str, keywords: &'static str, action: Quick) -> Self {
        Self { name, keywords, action: Action::Quick(action) }
    }

    /// One that goes through all atoms or a file: `|script, words| Box::pin(script.read_data(words))`.
    pub const fn long(name: &'static str, keywords: &'static str, action: Long) -> Self {
        Self { name, keywords, action: Action::Long(action) }
    }

    /// Words that the action leaves are an error.
    pub async fn execute(&self, script: &mut Script, words: &mut Words<'_>) -> Result<()> {
        match self.action {
            Action::Quick(action) => action(script, words)?,
            Action::Long(action) => action(script, words).await?,
        }
        words.end()
    }
}

/// A style of a command such as `fix`. `read` is whatever its owner needs to make one.
#[derive(Clone, Copy)]
pub(crate) struct Style<F> {
    pub name: &'static str,
    /// For the manual.
    pub keywords: &'static str,
    pub read: F,
}

impl<F> Style<F> {
    pub const fn new(name: &'static str, keywords: &'static str, read: F) -> Self {
        Self { name, keywords, read }
    }

    /// For [`Styles::rows`].
    pub fn rows(table: &[Self]) -> Vec<(&'static str, &'static str)> {
        table.iter().map(|style| (style.name, style.keywords)).collect()
    }
}

/// Styles of one command. Several parts may each have some.
pub(crate) struct Styles {
    pub command: &'static str,
    /// How many words stand between the command and its style: 2 in `fix ID group style`.
    pub after: usize,
    /// Names and keywords: `|| Style::rows(&FIXES)`.
    pub rows: fn() -> Vec<(&'static str, &'static str)>,
}

/// The name of a style without the suffix of an accelerator package, which changes no result.
pub(super) fn plain(style: &str) -> &str {
    let suffixes = ["/gpu", "/intel", "/kk", "/kk/device", "/kk/host", "/omp", "/opt"];
    suffixes.iter().find_map(|suffix| style.strip_suffix(suffix)).unwrap_or(style)
}

//! Lines and progress bars. Under MPI the first rank speaks for all.

use std::io::{self, Write as _};
use std::sync::OnceLock;

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::error::{Error, Result, write_failed};
use crate::ranks;

static FAILURE: OnceLock<Error> = OnceLock::new();

/// Prints a line to standard error, which may have been closed by a Ctrl-C that the outputs must survive.
pub(super) fn remark(line: impl std::fmt::Display) {
    if ranks::is_first() {
        let _ = writeln!(std::io::stderr(), "{line}");
    }
}

/// Prints a line to standard output. A reader that has gone, such as `head`, is no error.
pub(super) fn print(line: impl std::fmt::Display) {
    if ranks::is_first() {
        printed(writeln!(std::io::stdout(), "{line}"));
    }
}

/// The same for a script's text, which has its own line ends.
pub(super) fn show(text: &str) {
    printed(io::stdout().write_all(text.as_bytes()));
}

/// Takes note of how a write to standard output went.
pub(super) fn printed(outcome: io::Result<()>) {
    if let Err(error) = outcome.and_then(|()| io::stdout().flush())
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        let _ = FAILURE.set(write_failed("standard output".as_ref(), error));
    }
}

/// Fails if some of standard output has been lost.
pub(super) fn require_printed() -> Result<()> {
    FAILURE.get().cloned().map_or(Ok(()), Err)
}

pub(super) fn note(text: impl std::fmt::Display) {
    remark(format_args!("note: {text}"));
}

/// Draws on standard error, and only if that is a terminal.
pub(super) fn progress_bar(template: &'static str) -> ProgressBar {
    if ranks::is_first() { ProgressBar::no_length() } else { ProgressBar::hidden() }
        .with_style(ProgressStyle::with_template(template).expect("the templates are valid"))
        .with_finish(indicatif::ProgressFinish::AndClear)
}

/// Fills `bar` to a share between 0 and 1.
pub(super) fn show_share(bar: &ProgressBar, share: f64) {
    bar.set_length(1000);
    bar.set_position((1000.0 * share) as u64);
}

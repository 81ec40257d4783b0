//! Executing one command.

use std::path::Path;
use std::sync::Arc;

use super::source::{LONGEST_COMMAND, without_comment};
use crate::base::error::{Error, Result};
use crate::base::platform::files;
use crate::formats::text::shortened;
use crate::lammps::table::plain;
use crate::lammps::words::hint;
use crate::lammps::{Command, PARTS, Script, Styles, Words};

/// They would let a script do anything on the computer.
const REFUSED: [&str; 3] = ["shell", "python", "plugin"];

/// Any word of these may be a file that they read.
const READERS: [&str; 7] =
    ["include", "jump", "read_data", "molecule", "pair_coeff", "bond_coeff", "angle_coeff"];

fn commands() -> impl Iterator<Item = &'static Command> {
    PARTS.iter().flat_map(|part| part.commands)
}

fn styles(command: &str) -> impl Iterator<Item = &'static Styles> {
    PARTS.iter().flat_map(|part| part.styles).filter(move |styles| styles.command == command)
}

pub(crate) fn is_command(name: &str) -> bool {
    commands().any(|command| command.name == name)
}

pub(crate) fn is_style(command: &str, style: &str) -> bool {
    styles(command).flat_map(|styles| (styles.rows)()).any(|(name, _)| name == plain(style))
}

fn command(words: &Words) -> Result<&'static Command> {
    let name = words.command;
    commands().find(|command| command.name == name).ok_or_else(|| {
        let (name, hint) = (shortened(name), hint(name, commands().map(|command| command.name)));
        words.line.error(match REFUSED.contains(&words.command) {
            true => format!("the command `{name}` is not supported: a script may not run other programs"),
            false => format!("the command `{name}` is not supported; {hint}"),
        })
    })
}

/// Fails if the command or its style is not supported, whatever the state of the script.
pub(super) fn require_known(words: &Words) -> Result<()> {
    if words.command.contains('$') {
        return Ok(());
    }
    command(words)?;
    let style = styles(words.command).next().and_then(|styles| words.remaining().get(..=styles.after));
    match style.filter(|all| !all.iter().any(|word| word.contains('$'))).and_then(<[_]>::last) {
        Some(style) if !is_style(words.command, style) => {
            let known = styles(words.command).flat_map(|styles| (styles.rows)()).map(|(name, _)| name);
            Err(words.unknown_style(style, known))
        }
        _ => Ok(()),
    }
}

impl Script {
    /// `file` is its name and its text. False if the line has no command.
    pub(super) async fn execute(
        &mut self,
        file: (Arc<str>, Arc<str>),
        line: usize,
        text: &str,
    ) -> Result<bool> {
        self.echo(text);
        let text = without_comment(text);
        if text.trim().is_empty() {
            return Ok(false);
        }
        let name = file.0.clone();
        self.control.shown = Some(file);
        self.variables.begin_command();
        let outcome = self.substitute_and_execute(Path::new(&*name), line, text).await;
        self.variables.end_command();
        outcome.map(|()| true)
    }

    async fn substitute_and_execute(&mut self, path: &Path, line: usize, text: &str) -> Result<()> {
        let mut stages = Vec::new();
        let substituted = self.substituted_now(text, &mut |parts| {
            stages.extend((stages.len() * text.len() < 16 * LONGEST_COMMAND).then(|| parts.concat()));
        });
        stages.iter().for_each(|stage| self.echo(stage));
        let text = substituted.as_deref().unwrap_or(text);
        let words = &mut Words::new(path, line, text);
        let origin = words.origin();
        self.control.line = Some(origin.clone());
        if self.control.is_rehearsal {
            self.control.latest = text.into();
        }
        if let Err(cause) = &substituted {
            return Err(words.line.error(cause));
        } else if text.trim().is_empty() || self.control.passed_over.contains(&words.command) {
            return Ok(());
        }
        let command = command(words)?;
        words.require(words.are_quotes_closed, "a quote is not closed")?;
        if READERS.contains(&command.name) {
            words.remaining().iter().for_each(|word| self.notice_twins(word));
        }
        let located = |error: Error| match error.to_string().starts_with(&format!("{}:{line}:", origin.file))
        {
            true => error,
            false => origin.locate(error),
        };
        command.execute(self, words).await.map_err(located)
    }

    fn echo(&mut self, text: &str) {
        if self.control.echoes_on_screen {
            self.outbox.show(&format!("{text}\n"));
        }
        if !self.control.is_log_quiet {
            self.write_log(&format!("{text}\n"));
        }
    }

    fn notice_twins(&mut self, name: &str) {
        if let [Some(here), Some(beside)] = self.control.places(name)
            && files::identity(&here) != files::identity(&beside)
        {
            self.control.notice(format!(
                "{name} is that of the working directory, as in LAMMPS, and not the one beside the script"
            ));
        }
    }
}

//! From the text of a script to its commands.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::lammps::unquoted;

/// In bytes, also after variables have been put in.
pub(crate) const LONGEST_COMMAND: usize = 1 << 16;

/// A place in a file of commands.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Source {
    pub name: Arc<str>,
    pub text: Arc<str>,
    /// In bytes, and in lines.
    offset: usize,
    lines_read: usize,
    /// What an `if` has chosen, the last first, with its line. They come before the rest of the text.
    pub queue: Vec<(usize, String)>,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into(), offset: 0, lines_read: 0, queue: Vec::new() }
    }

    pub fn rewound(&self) -> Self {
        Self { offset: 0, lines_read: 0, queue: Vec::new(), ..self.clone() }
    }

    /// Differs between any two commands of a file.
    pub fn place(&self) -> (Arc<str>, usize, usize) {
        (self.name.clone(), self.offset, self.queue.len())
    }
}

impl Iterator for Source {
    /// A command with its comment, and its first line. It goes on after `&`, even in a comment, and within
    /// triple quotes.
    type Item = (usize, String);

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(queued) = self.queue.pop() {
            return Some(queued);
        }
        let rest = self.text.get(self.offset..).filter(|rest| !rest.is_empty())?;
        let (first, mut command, mut is_quoted) = (self.lines_read.saturating_add(1), String::new(), false);
        for line in rest.split_inclusive('\n') {
            self.offset += line.len();
            self.lines_read = self.lines_read.saturating_add(1);
            is_quoted ^= line.matches("\"\"\"").count() % 2 == 1;
            match line.trim_end().strip_suffix('&') {
                Some(continued) => command.push_str(continued),
                None if is_quoted => command.push_str(line),
                None => {
                    command.push_str(line.trim_end());
                    break;
                }
            }
        }
        Some((first, command))
    }
}

pub(super) fn without_comment(command: &str) -> &str {
    &command[..unquoted(command, '#').unwrap_or(command.len())]
}

//! Lines, substitution and the flow of control.

mod blockers;
mod commands;
mod condition;
mod control;
mod dispatch;
#[cfg(test)]
mod manual_tests;
mod source;
#[cfg(test)]
mod tests;

pub(crate) use control::Control;
pub(crate) use dispatch::{is_command, is_style};
pub(crate) use source::LONGEST_COMMAND;

use super::Part;

pub(super) const PART: Part = Part { title: "Language", commands: &commands::COMMANDS, styles: &[] };

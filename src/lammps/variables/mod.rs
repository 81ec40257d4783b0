//! Variables and their formulas.

mod atoms;
mod effects;
mod functions;
mod groups;
mod host;
mod leaves;
mod queries;
mod references;
mod steps;
mod store;
mod substitution;
mod term;
mod traced;

pub(crate) use store::{VariableKind, Variables};

use super::{Command, Part, Style, Styles};

pub(super) const PART: Part = Part {
    title: "Variables",
    commands: &[Command::new("variable", "", store::define)],
    styles: &[Styles { command: "variable", after: 1, rows: || Style::rows(&store::STYLES) }],
};

//! Runs: a script as a model.

use serde::{Deserialize, Serialize};

use super::Part;

pub(super) const PART: Part = Part { title: "Runs", commands: &[], styles: &[] };

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Clock {}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Outbox {}

//! Computes, thermo, the log and dumps.

use serde::{Deserialize, Serialize};

use super::Part;

pub(super) const PART: Part = Part { title: "Outputs", commands: &[], styles: &[] };

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Computes {}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Outputs {}

//! Fixes: what acts on the atoms in each step.

use serde::{Deserialize, Serialize};

use super::Part;

pub(super) const PART: Part = Part { title: "Fixes", commands: &[], styles: &[] };

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Fixes {}

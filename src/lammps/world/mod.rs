//! The box and its atoms: units, lattices, regions, groups, and the commands that edit them.

use serde::{Deserialize, Serialize};

use super::Part;

pub(super) const PART: Part = Part { title: "Systems", commands: &[], styles: &[] };

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct World {}

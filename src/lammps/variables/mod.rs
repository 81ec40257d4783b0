//! Variables and their formulas.

use serde::{Deserialize, Serialize};

use super::Part;

pub(super) const PART: Part = Part { title: "Variables", commands: &[], styles: &[] };

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Variables {}

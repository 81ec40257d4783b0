//! Styles and coefficients of the force field.

use serde::{Deserialize, Serialize};

use super::Part;

pub(super) const PART: Part = Part { title: "Forces", commands: &[], styles: &[] };

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Forces {}

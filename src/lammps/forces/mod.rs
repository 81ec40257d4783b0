//! Styles and coefficients of the force field.

use serde::{Deserialize, Serialize};

use super::Part;

pub(super) const PART: Part = Part { title: "Forces", commands: &[], styles: &[] };

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Forces {
    pub reneighbor: Reneighbor,
}

/// When LAMMPS would build its neighbour lists.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Reneighbor {
    pub every: u64,
    pub delay: u64,
    pub check: bool,
    pub once: bool,
}

impl Default for Reneighbor {
    fn default() -> Self {
        Self { every: 1, delay: 10, check: true, once: false }
    }
}

impl Forces {
    pub fn skin(&self) -> f64 {
        0.3
    }
}

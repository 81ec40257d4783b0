//! `[view]`: what to draw. None of it changes the simulation.

use serde::{Deserialize, Serialize};

use crate::error::{Result, require};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct View {
    pub colour: Colouring,
    /// The axis that the slice through a lattice is normal to.
    pub slice_axis: Axis,
    /// The slice's layer; the middle one if absent.
    pub slice: Option<u32>,
    /// Sites whose order is below this share of the bulk's count as defect cores.
    pub core_threshold: f64,
}

impl Default for View {
    fn default() -> Self {
        Self { colour: Colouring::Type, slice_axis: Axis::Y, slice: None, core_threshold: 0.8 }
    }
}

impl View {
    pub(super) fn validate(&self) -> Result<()> {
        require((0.0..=1.0).contains(&self.core_threshold), "view.core_threshold", "must lie between 0 and 1")
    }
}

/// What the colour of a particle shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Colouring {
    Type,
    Speed,
    Energy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Axis {
    X,
    Y,
    Z,
}

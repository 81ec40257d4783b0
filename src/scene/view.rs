//! `[view]`: what to draw. None of it changes the simulation.

use serde::{Deserialize, Serialize};

use crate::error::{Result, require, require_positive};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct View {
    /// The most steps that the window takes in a sixtieth of a second; 0 sets no limit.
    pub steps_per_frame: u64,
    /// Where the camera starts, in degrees: its turn about the z axis from looking along y, and its
    /// height above the xy plane.
    pub azimuth: f64,
    pub elevation: f64,
    /// At 1 the box just fits.
    pub zoom: f64,
    pub colour: Colouring,
    /// Scales the drawn particles. Absent, it is 1, or less where there are bonds to show.
    pub particle_size: Option<f64>,
    /// The axis that the slice through a lattice is normal to.
    pub slice_axis: Axis,
    /// The slice's layer; the middle one if absent.
    pub slice: Option<u32>,
    /// Sites whose order is below this share of the bulk's count as defect cores.
    pub core_threshold: f64,
}

impl Default for View {
    fn default() -> Self {
        Self {
            steps_per_frame: 4,
            azimuth: 30.0,
            elevation: 20.0,
            zoom: 1.0,
            particle_size: None,
            colour: Colouring::Type,
            slice_axis: Axis::Y,
            slice: None,
            core_threshold: 0.8,
        }
    }
}

impl View {
    pub(super) fn validate(&self) -> Result<()> {
        require((-90.0..=90.0).contains(&self.elevation), "view.elevation", "must lie between -90 and 90")?;
        require_positive(self.zoom, "view.zoom")?;
        self.particle_size.map_or(Ok(()), |size| require_positive(size, "view.particle_size"))?;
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

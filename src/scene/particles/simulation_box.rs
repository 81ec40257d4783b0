//! `[box]`: the space that the particles move in.

use serde::{Deserialize, Serialize};

use crate::base::error::{Result, require, require_positive};
use crate::base::units::dimensions;

/// Searches for neighbours slow down with the cube of the tilt.
const STEEPEST_TILT: f64 = 4.0;

/// Lists have one entry per dimension. A running model observes `size` and `density`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SimulationBox {
    pub size: Option<Vec<f64>>,
    /// Scales the box, and all positions with it, to this number density.
    pub density: Option<f64>,
    /// The slopes `xy`, `xz` and `yz` of a tilted box: see [`crate::base::cell`]. Absent, a file's, or none.
    pub tilt: Option<[f64; 3]>,
    pub sides: Vec<Side>,
    /// A particle that is `d` beyond a wall has the energy `wall_stiffness d²/2`.
    pub wall_stiffness: f64,
    /// An acceleration.
    pub gravity: Vec<f64>,
}

dimensions!(SimulationBox { Length: size; Density: density; Stiffness: wall_stiffness; Acceleration: gravity; Number: tilt; });

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Side {
    Periodic,
    #[serde(alias = "walls")]
    Wall,
    /// Nothing is there. The box grows round particles that go far.
    Open,
}

impl Default for SimulationBox {
    fn default() -> Self {
        Self {
            size: None,
            density: None,
            tilt: None,
            sides: vec![Side::Periodic; 3],
            wall_stiffness: 400.0,
            gravity: vec![0.0; 3],
        }
    }
}

impl SimulationBox {
    /// A flat system ignores a third entry.
    pub fn require_axes(&self, dimension: usize) -> Result<()> {
        let sizes = self.size.as_ref().map_or(3, Vec::len);
        [("box.size", sizes), ("box.sides", self.sides.len()), ("box.gravity", self.gravity.len())]
            .iter()
            .try_for_each(|(key, entries)| {
                require((dimension..=3).contains(entries), key, "needs one entry per dimension")
            })
    }

    pub(super) fn validate(&self) -> Result<()> {
        // A data file's dimension is not known yet.
        self.require_axes(2)?;
        self.size.iter().flatten().try_for_each(|&side| require_positive(side, "box.size"))?;
        self.density.map_or(Ok(()), |density| super::require_density(density, "box.density"))?;
        let is_gentle = self.tilt.iter().flatten().all(|slope| slope.abs() <= STEEPEST_TILT);
        require(
            is_gentle,
            "box.tilt",
            format_args!("takes slopes from -{STEEPEST_TILT} to {STEEPEST_TILT}"),
        )?;
        require_positive(self.wall_stiffness, "box.wall_stiffness")
    }
}

//! `[breakpoints]`: when to stop a run, one step before it goes wrong.

use serde::{Deserialize, Serialize};

use crate::base::error::{Result, require, require_positive};
use crate::base::units::dimensions;

/// A value that is not a number always stops a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Breakpoints {
    /// The largest change of the energy's error per particle between two checks; on a lattice, the
    /// largest rise of the energy per site.
    pub energy_jump: Option<f64>,
    /// The largest force component.
    pub force: Option<f64>,
    /// Stops when the number of defects changes.
    pub defects: bool,
    /// Steps between two checks.
    pub every: u64,
}

dimensions!(Breakpoints { Energy: energy_jump; Force: force; Number: every; });

impl Default for Breakpoints {
    fn default() -> Self {
        Self { energy_jump: None, force: None, defects: false, every: 10 }
    }
}

impl Breakpoints {
    pub fn any(&self) -> bool {
        self.energy_jump.is_some() || self.force.is_some() || self.defects
    }

    pub(super) fn validate(&self, lattice: bool) -> Result<()> {
        self.energy_jump.iter().try_for_each(|&jump| require_positive(jump, "breakpoints.energy_jump"))?;
        self.force.iter().try_for_each(|&force| require_positive(force, "breakpoints.force"))?;
        require(lattice || !self.defects, "breakpoints.defects", "belongs to a scene with [nematic]")?;
        require(self.every > 0, "breakpoints.every", "must be at least 1")
    }
}

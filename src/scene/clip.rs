//! `view.clip`: planes that cut the picture open.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::base::error::{Result, require};

/// Four slabs, and what lies in all of them is drawn. Each is a pair of shares of the box's extent,
/// and is open at an end that is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Clip {
    pub x: [f64; 2],
    pub y: [f64; 2],
    pub z: [f64; 2],
    /// The direction of the fourth slab, of any length.
    pub normal: [f64; 3],
    pub along: [f64; 2],
}

impl Default for Clip {
    fn default() -> Self {
        let whole = [0.0, 1.0];
        Self { x: whole, y: whole, z: whole, normal: [1.0; 3], along: whole }
    }
}

impl Clip {
    pub fn slabs(&self) -> [[f64; 2]; 4] {
        [self.x, self.y, self.z, self.along]
    }

    #[cfg(feature = "gui")]
    pub fn cuts(&self) -> bool {
        self.slabs() != Self::default().slabs()
    }

    pub(super) fn validate(&self) -> Result<()> {
        for (name, [from, to]) in ["x", "y", "z", "along"].into_iter().zip(self.slabs()) {
            require(
                0.0 <= from && from <= to && to <= 1.0,
                &format!("view.clip.{name}"),
                "must be two shares of the box from 0 to 1, the smaller first, as in [0, 0.5]",
            )?;
        }
        require(
            DVec3::from(self.normal).try_normalize().is_some(),
            "view.clip.normal",
            "must be a direction, as in [1, 1, 1]",
        )
    }
}

//! `[relax]`: how a lattice goes downhill. Every key is live.

use serde::{Deserialize, Serialize};

use super::Object;
use crate::base::error::{Result, require, require_not_negative, require_positive};
use crate::base::units::dimensions;

/// Stops that are relaxed already take no step, so nothing else would end a scan.
const MOST_STOPS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Relax {
    pub method: Method,
    /// Converged when no force component on any site is larger; 0 goes on for ever. If it is absent,
    /// converged means at rest in a stable minimum.
    pub max_force: Option<f64>,
    /// The time step of `model_a`; a stable one if absent.
    pub dt: Option<f64>,
    /// The thermal energy kT of `model_a`. The minimisers ignore it.
    pub noise: f64,
    /// Starts when it is set or changed.
    pub scan: Option<Scan>,
}

dimensions!(Relax {
    Time: dt;
    Energy: noise;
    Length: scan.stride;
    Other: max_force;
    Number: scan.object, scan.stops;
});

impl Default for Relax {
    fn default() -> Self {
        Self { method: Method::Fire, max_force: None, dt: None, noise: 0.0, scan: None }
    }
}

/// In the order of `Method` in the kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Method {
    Fire,
    Nesterov,
    #[serde(alias = "l-bfgs")]
    Lbfgs,
    /// Relaxation in real time, `∂Q/∂t = H`.
    ModelA,
}

/// Relaxes, notes the energy, moves an object by `stride`, and so on. The result is the curve `scan`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Scan {
    /// Counted from 1.
    pub object: usize,
    /// In whole sites.
    pub stride: [i16; 3],
    /// The place where the object is now counts as the first.
    pub stops: usize,
}

impl Default for Scan {
    fn default() -> Self {
        Self { object: 1, stride: [1, 0, 0], stops: 10 }
    }
}

impl Relax {
    pub fn is_noisy(&self) -> bool {
        self.method == Method::ModelA && self.noise > 0.0
    }

    /// Whether these keys let the lattice come to rest.
    pub fn can_rest(&self) -> bool {
        self.max_force != Some(0.0) && !self.is_noisy()
    }

    pub(super) fn validate(&self, objects: &[Object]) -> Result<()> {
        require_not_negative(self.max_force.unwrap_or(0.0), "relax.max_force")?;
        self.dt.map_or(Ok(()), |dt| require_positive(dt, "relax.dt"))?;
        require((0.0..=1e3).contains(&self.noise), "relax.noise", "must lie between 0 and 1000")?;
        let Some(scan) = &self.scan else { return Ok(()) };
        require(
            (1..=objects.len()).contains(&scan.object),
            "relax.scan.object",
            format_args!(
                "there is no object {}; the scene has {}, counted from 1",
                scan.object,
                objects.len()
            ),
        )?;
        require(scan.stride != [0; 3], "relax.scan.stride", "cannot be [0, 0, 0]")?;
        require(
            (1..=MOST_STOPS).contains(&scan.stops),
            "relax.scan.stops",
            format_args!("must be from 1 to {MOST_STOPS}"),
        )
    }
}

//! The keys of a particle scene, one file per section.

mod dynamics;
mod exclusion;
mod fill;
mod insert;
mod observe;
mod pair;
mod region;
mod rung;
mod simulation_box;
mod start;
mod wall;

pub(crate) use dynamics::*;
pub(crate) use exclusion::*;
pub(crate) use fill::*;
pub(crate) use insert::*;
pub(crate) use observe::*;
pub(crate) use pair::*;
pub(crate) use region::*;
pub(crate) use rung::*;
pub(crate) use simulation_box::*;
pub(crate) use start::*;
pub(crate) use wall::{MOST_BODIES, Wall, WallShape};

pub(crate) use crate::force_field::*;

use super::Settings;
use crate::base::error::{Result, require, require_positive};

/// A lower one would make the volume infinite.
fn require_density(density: f64, key: &str) -> Result<()> {
    require_positive(density, key)?;
    require(density >= 1e-290, key, format_args!("must be at least 1e-290, but is {density:e}"))
}

pub(super) fn validate(settings: &Settings) -> Result<()> {
    settings.particles.iter().try_for_each(Particles::validate)?;
    settings.simulation_box.validate()?;
    settings.pair.validate()?;
    settings.bonded.validate()?;
    settings.dynamics.validate()?;
    settings.observe.validate()?;
    wall::validate(settings)?;
    let plays = settings.particles.as_ref().is_some_and(|keys| keys.play);
    require(!plays || settings.event.is_empty(), "event", "a trajectory that is played takes no events")?;
    let walls = settings.simulation_box.sides.contains(&Side::Wall);
    require(
        !(walls && settings.dynamics.pressure.is_some()),
        "dynamics.pressure",
        "the barostat needs periodic sides",
    )
}

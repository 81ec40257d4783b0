//! The keys of a particle scene, one file per section.

mod bonded;
mod dynamics;
mod pair;
mod region;
mod rung;
mod start;

pub(crate) use bonded::*;
pub(crate) use dynamics::*;
pub(crate) use pair::*;
pub(crate) use region::*;
pub(crate) use rung::*;
pub(crate) use start::*;

use std::path::Path;

use super::Settings;
use crate::error::{Result, require};
use crate::formats::text::TextFile;

/// A particle's type and index share one 32-bit word, which sets both limits.
pub(crate) const TYPE_BITS: u32 = 5;
pub(crate) const MOST_TYPES: usize = 1 << TYPE_BITS;
pub(crate) const MOST_PARTICLES: usize = (1 << (32 - TYPE_BITS)) - 1;

pub(super) fn validate(settings: &Settings) -> Result<()> {
    settings.particles.iter().try_for_each(Particles::validate)?;
    settings.region.validate()?;
    settings.pair.validate()?;
    settings.bonded.validate()?;
    settings.dynamics.validate()?;
    settings.observe.validate()?;
    let walls = settings.region.sides.contains(&Side::Wall);
    require(
        !(walls && settings.dynamics.pressure.is_some()),
        "dynamics.pressure",
        "the barostat needs periodic sides",
    )
}

/// `base` with particles read from `file`, if that looks like a LAMMPS data file.
pub(super) fn around_file(path: &Path, file: &TextFile, base: &Settings) -> Option<Settings> {
    let is_header =
        |text: &str| text.to_lowercase().split_whitespace().any(|word| word == "atoms" || word == "xlo");
    let particles = Particles { file: Some(path.to_owned()), ..Particles::default() };
    file.lines()
        .take(100)
        .any(|line| is_header(line.text))
        .then(|| Settings { particles: Some(particles), ..base.clone() })
}

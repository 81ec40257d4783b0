//! The keys of a lattice scene: `[nematic]`, `[[object]]` and `[relax]`.

mod coarse;
mod directors;
mod files;
pub(super) mod laboratory;
mod material;
mod object;
mod presets;
mod relax;
mod scales;
mod start;

pub(crate) use directors::{Component, Directors};
pub(super) use files::around_file;
pub(crate) use material::{Elastic, Field, Phase, Spins};
pub(crate) use object::{Anchoring, Object, Shape, Waypoints};
pub(crate) use presets::Preset;
pub(crate) use relax::{Method, Relax, Scan};
pub(crate) use scales::{Scale, Scales};
pub(crate) use start::{BluePhase, DefectPair, Start, Symmetry, Toron};
#[cfg(feature = "gui")]
pub(crate) use {
    object::{Orbit, Oscillation},
    start::Helix,
};

use serde::{Deserialize, Serialize};

use super::Settings;
use crate::base::error::{Result, require};
use crate::base::units::dimensions;

/// The most sites along one axis.
pub(crate) const LONGEST_SIDE: u32 = 32_768;

/// A periodic cubic lattice with a Q-tensor or a spin on each site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Nematic {
    /// Sites along x, y and z; that of the start's file, or else 64 each. Not live.
    pub size: Option<[u32; 3]>,
    /// From site to site, in metres. It gives keys and readings [units](laboratory). Not live, nor are the next three.
    pub spacing: Option<f64>,
    /// It gives the constants that are absent; 5CB if this is.
    pub material: Option<Preset>,
    /// γ₁, in Pa s.
    pub rotational_viscosity: Option<f64>,
    pub scale: Option<Scale>,
    /// The first state. Not live.
    #[serde(deserialize_with = "start::word_or_table")]
    pub start: Start,
    /// Of a random start and of thermal noise.
    pub seed: u64,
    pub phase: Phase,
    pub elastic: Elastic,
    #[serde(deserialize_with = "material::Electric::deserialize")]
    pub electric: Field,
    #[serde(deserialize_with = "material::Magnetic::deserialize")]
    pub magnetic: Field,
    /// Puts unit vectors in the place of Q-tensors.
    pub spins: Option<Spins>,
}

dimensions!(Nematic {
    Length: size, start.helix.pitch, start.defect_pair.distance, start.blue_phase.cell, start.toron, elastic.pitch;
    Temperature: phase.a;
    Elasticity: elastic.L1, elastic.L2, elastic.L3, elastic.L6, elastic.K1, elastic.K2, elastic.K3, elastic.K24;
    ElectricField: electric.field;
    MagneticField: magnetic.field;
    Energy: spins.coupling;
    Other: phase.A, phase.B, phase.C, phase.b, phase.c, elastic.L4, electric.anisotropy, electric.isotropic,
        magnetic.anisotropy, magnetic.isotropic, spacing, rotational_viscosity, scale;
    Number: seed, spins.components, start.director, start.angles, start.dipole, start.random, start.helix.axis,
        start.formula, start.defect_pair.charge, electric.permittivity, magnetic.susceptibility;
});

impl Default for Nematic {
    fn default() -> Self {
        Self {
            size: None,
            spacing: None,
            material: None,
            rotational_viscosity: None,
            scale: None,
            start: Start::default(),
            seed: 1,
            phase: Phase::default(),
            elastic: Elastic::default(),
            electric: Field::default(),
            magnetic: Field::default(),
            spins: None,
        }
    }
}

pub(super) fn validate(settings: &Settings) -> Result<()> {
    let Some(nematic) = &settings.nematic else { return Ok(()) };
    let fits = nematic.size.iter().flatten().all(|side| (1..=LONGEST_SIDE).contains(side));
    require(fits, "nematic.size", format_args!("each side must have 1 to {LONGEST_SIDE} sites"))?;
    nematic.start.validate()?;
    laboratory::validate(nematic)?;
    material::validate(nematic)?;
    object::validate(&settings.object)?;
    settings.relax.validate(&settings.object)
}

fn require_direction(vector: [f64; 3], key: &str) -> Result<()> {
    let usable = glam::DVec3::from(vector).try_normalize().is_some();
    require(usable, key, "is a direction, so it cannot be [0, 0, 0]")
}

//! The particles of one step, with all that their file formats can hold. It may go to another thread.

mod physics;

pub(crate) use physics::Physics;

use std::path::Path;

use glam::{DVec3, IVec3};

use super::output::write_file;
use super::recognition::Format;
use super::text::is_gzipped;
use super::{gsd, lammps_data, lammps_dump, xyz};
use crate::base::error::{Error, Result};
use crate::force_field::{Bonded, PairTable};
use crate::system::System;

#[derive(Clone)]
pub(crate) struct Snapshot {
    pub step: u64,
    pub time: f64,
    pub dimension: usize,
    /// The depth of a flat system counts as periodic, as in LAMMPS.
    pub walls: [bool; 3],
    pub system: System,
    pub forces: Vec<DVec3>,
    /// One for each type, or none.
    pub names: Vec<String>,
    /// The molecule of each particle, counted from 0; empty without bonds.
    pub molecules: Vec<u32>,
    /// With an entry for every two types, which states its style, cutoff and `r0`.
    pub pair: PairTable,
    pub bonded: Bonded,
    pub physics: Physics,
}

impl Snapshot {
    /// Replaces `path` with this one frame; the extension picks the format.
    pub fn save(&self, path: &Path) -> Result<()> {
        require_writable_name(path)?;
        let format = Format::named(path).ok_or_else(|| {
            Error::in_file(path, format!("particles can be saved as .{}", Format::EXTENSIONS.join(", .")))
        })?;
        write_file(path, |out| match format {
            Format::Data => lammps_data::write(out, self),
            Format::Dump => lammps_dump::write(out, self),
            Format::Xyz => xyz::write(out, self),
            Format::Gsd => gsd::write(out, self),
        })
    }

    /// A notice of what the format of `path` should hold of this snapshot, and cannot.
    pub fn omissions(&self, path: &Path) -> Option<String> {
        let masses = &self.system.masses;
        match Format::named(path)? {
            Format::Dump if masses.iter().any(|&mass| mass != 1.0) => {
                Some(format!("a dump holds no masses; a run from it needs particles.masses={masses:?}"))
            }
            Format::Data => {
                let lost = Some(lammps_data::omissions(self)).filter(|lost| !lost.is_empty())?.join(" or ");
                Some(format!(
                    "a data file's sections cannot hold {lost}; its comments do, which LAMMPS does not read"
                ))
            }
            _ => None,
        }
    }

    /// How far the box must reach beyond its low and its high walls to hold the particles that are
    /// pressed into them. Other programs would lose those, or move them to the opposite side.
    pub(super) fn overhang(&self) -> Option<[DVec3; 2]> {
        let System { origin, size, particles, .. } = &self.system;
        let beyond = particles.iter().fold([DVec3::ZERO; 2], |[below, above], particle| {
            let place = particle.position - origin;
            [below.max(-place), above.max(place - (1.0 - 1e-9) * size)]
        });
        Some(beyond.map(|depth| DVec3::select(self.walls.into(), depth, DVec3::ZERO)))
            .filter(|beyond| *beyond != [DVec3::ZERO; 2])
    }

    /// Splits a position from `corner` into one inside the box, along periodic axes, and its image.
    pub(super) fn wrapped(&self, position: DVec3, corner: DVec3) -> (DVec3, IVec3) {
        let size = self.system.size;
        let image = DVec3::select(self.walls.into(), DVec3::ZERO, ((position - corner) / size).floor());
        (position - image * size, image.as_ivec3())
    }
}

/// Refuses a name that promises what the format's own tools could not read.
pub(crate) fn require_writable_name(path: &Path) -> Result<()> {
    match Format::named(path) {
        Some(Format::Gsd) if is_gzipped(path) => {
            Err(Error::in_file(path, "HOOMD's tools cannot read a gzipped GSD file; leave out `.gz`"))
        }
        _ => Ok(()),
    }
}

//! The particles of one step, with all that their file formats can hold. It may go to another thread.

mod physics;

pub(crate) use physics::Physics;
pub(super) use physics::widened;

use glam::{DVec3, IVec3};

use crate::base::cell::Cell;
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
    /// How far the box must reach beyond its low and its high walls to hold the particles that are
    /// pressed into them. Other programs would lose those, or move them to the opposite side.
    pub(super) fn overhang(&self) -> Option<[DVec3; 2]> {
        let cell = self.system.cell();
        let beyond = self.system.particles.iter().fold([DVec3::ZERO; 2], |[below, above], particle| {
            let place = cell.fractions(particle.position) * cell.size;
            [below.max(-place), above.max(place - (1.0 - 1e-9) * cell.size)]
        });
        Some(beyond.map(|depth| DVec3::select(self.walls.into(), depth, DVec3::ZERO)))
            .filter(|beyond| *beyond != [DVec3::ZERO; 2])
    }

    /// Splits a position from `corner` into one inside the box, along periodic axes, and its image.
    pub(super) fn wrapped(&self, position: DVec3, corner: DVec3) -> (DVec3, IVec3) {
        let cell = Cell { origin: corner, ..self.system.cell() };
        let image = DVec3::select(self.walls.into(), DVec3::ZERO, cell.fractions(position).floor());
        (position - cell.along_edges(image), image.as_ivec3())
    }
}

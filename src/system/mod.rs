//! Particles as files hold them: in double precision, sorted by id, with unwrapped positions.

pub(crate) mod columns;
pub(crate) mod neighbours;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use crate::base::cell::{Cell, shear_matrix};
use crate::base::units::Units;
use columns::Columns;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct System {
    /// These three are its [`Cell`].
    pub origin: DVec3,
    pub size: DVec3,
    pub tilt: DVec3,
    pub units: Units,
    /// One for each type, as the user states them. The engine moves [`Self::inertias`].
    pub masses: Vec<f64>,
    pub particles: Vec<Particle>,
    pub topology: Topology,
    /// A data file's labels for the types of atoms, bonds, angles and dihedrals: one for each, or none.
    pub labels: [Vec<String>; 4],
    /// The id of each particle that a data file has put into a molecule, rising, with that molecule's id.
    pub molecule_ids: Vec<[u64; 2]>,
    pub columns: Columns,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "ParticleRow", into = "ParticleRow")]
pub(crate) struct Particle {
    pub id: u64,
    /// The type, counted from 0.
    pub kind: u32,
    pub position: DVec3,
    pub velocity: DVec3,
}

/// A particle as it is stored, without the names of its fields.
type ParticleRow = (u64, u32, DVec3, DVec3);

impl From<ParticleRow> for Particle {
    fn from((id, kind, position, velocity): ParticleRow) -> Self {
        Self { id, kind, position, velocity }
    }
}

impl From<Particle> for ParticleRow {
    fn from(Particle { id, kind, position, velocity }: Particle) -> Self {
        (id, kind, position, velocity)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Topology {
    pub bonds: Vec<BondedTerm<2>>,
    pub angles: Vec<BondedTerm<3>>,
    pub dihedrals: Vec<BondedTerm<4>>,
    pub impropers: Vec<BondedTerm<4>>,
}

/// A bond, an angle, a dihedral or an improper.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(serialize = "[u32; N]: Serialize", deserialize = "[u32; N]: Deserialize<'de>"))]
pub(crate) struct BondedTerm<const N: usize> {
    /// The type, counted from 0.
    pub kind: u32,
    /// Indices into the system's particles.
    pub members: [u32; N],
}

impl Particle {
    /// Fills a list until its rows have been read.
    pub(crate) const NONE: Self = Self { id: 0, kind: 0, position: DVec3::ZERO, velocity: DVec3::ZERO };
}

impl System {
    pub fn cell(&self) -> Cell {
        Cell { origin: self.origin, size: self.size, tilt: self.tilt }
    }

    pub fn set_cell(&mut self, cell: Cell) {
        Cell { origin: self.origin, size: self.size, tilt: self.tilt } = cell;
    }

    pub fn center(&self) -> DVec3 {
        self.cell().center()
    }

    pub fn mass(&self, particle: &Particle) -> f64 {
        self.masses[particle.kind as usize]
    }

    pub fn inertia(&self, particle: &Particle) -> f64 {
        self.mass(particle) * self.units.mvv2e()
    }

    /// The square of the speed along one axis of a unit mass at this temperature.
    pub fn thermal_square(&self, temperature: f64) -> f64 {
        temperature * self.units.boltz() * self.units.ftm2v()
    }

    /// For each type, twice its kinetic energy at a speed of 1.
    pub fn inertias(&self) -> Vec<f64> {
        self.masses.iter().map(|mass| mass * self.units.mvv2e()).collect()
    }

    /// Gives the box this size and these slopes about its centre, and takes all positions along.
    pub fn deform(&mut self, size: DVec3, slopes: DVec3) {
        let (center, old) = (self.center(), self.cell());
        let linear = shear_matrix(slopes)
            * DMat3::from_diagonal(size / old.size)
            * shear_matrix(old.slopes()).inverse();
        for particle in &mut self.particles {
            particle.position = center + linear * (particle.position - center);
        }
        self.reframe(size, slopes);
    }

    pub fn stretch_to(&mut self, size: DVec3) {
        self.deform(size, self.cell().slopes());
    }

    /// The same change of the box, leaving the positions alone.
    pub fn reframe(&mut self, size: DVec3, slopes: DVec3) {
        let from_centre = Cell::around(DVec3::ZERO, self.size, self.cell().slopes());
        let new = Cell::around(DVec3::ZERO, size, slopes);
        self.set_cell(Cell { origin: self.origin + (new.origin - from_centre.origin), ..new });
    }

    /// Their ids must rise from above the highest.
    pub fn extend(&mut self, particles: impl IntoIterator<Item = Particle>) {
        let before = self.particles.len();
        self.particles.extend(particles);
        self.columns.rearrange((0..self.particles.len()).map(|index| (index < before).then_some(index)));
    }

    /// For each particle, whether its id lies in one of these ranges, ends included.
    pub fn are_among(&self, ranges: &[[u64; 2]]) -> Vec<bool> {
        let mut marks = vec![false; self.particles.len()];
        for &[first, last] in ranges {
            let from = self.particles.partition_point(|particle| particle.id < first);
            marks[from..][..self.particles[from..].partition_point(|particle| particle.id <= last)]
                .fill(true);
        }
        marks
    }

    pub fn index_of(&self, id: u64) -> Option<usize> {
        self.particles.binary_search_by_key(&id, |particle| particle.id).ok()
    }

    /// Removes the other particles, and every bond, angle and dihedral that they are part of.
    pub fn retain(&mut self, stays: impl Fn(&Particle) -> bool) {
        fn prune<const N: usize>(terms: &mut Vec<BondedTerm<N>>, moved: &[Option<u32>]) {
            terms.retain_mut(|term| {
                term.members.iter_mut().all(|member| moved[*member as usize].map(|to| *member = to).is_some())
            });
        }
        let mut places = 0..;
        let moved: Vec<_> = self
            .particles
            .iter()
            .map(|particle| if stays(particle) { places.next() } else { None })
            .collect();
        self.particles.retain(stays);
        self.columns.rearrange((0..moved.len()).filter(|&index| moved[index].is_some()).map(Some));
        let left = &self.particles;
        self.molecule_ids.retain(|[id, _]| left.binary_search_by_key(id, |particle| particle.id).is_ok());
        prune(&mut self.topology.bonds, &moved);
        prune(&mut self.topology.angles, &moved);
        prune(&mut self.topology.dihedrals, &moved);
        prune(&mut self.topology.impropers, &moved);
    }
}

impl Topology {
    pub fn is_empty(&self) -> bool {
        self.counts() == [0; 4]
    }

    /// Of bonds, angles, dihedrals and impropers.
    pub fn counts(&self) -> [usize; 4] {
        [self.bonds.len(), self.angles.len(), self.dihedrals.len(), self.impropers.len()]
    }
}

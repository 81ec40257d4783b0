//! The force field one pair and one term at a time, on the host and in double precision.

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

use super::exclusions::Exclusions;
use super::molecules::{self, Molecules, Term};
use super::potential::Potential;
use super::term_laws::TermLaws;
use crate::base::error::Result;
use crate::base::real::Precision;
use crate::base::scalar::Value;
use crate::base::turns;
use crate::base::vector::Vector;
use crate::laws::pair::Interaction;
use crate::scene::particles::{Bonded, Pair};
use crate::system::System;

/// Particles are named by their indices.
pub(crate) struct Interactions {
    potential: Potential,
    kinds: Vec<u32>,
    molecules: Option<Arc<Molecules>>,
    pair_scale: [f64; 3],
    exclusions: Option<Exclusions>,
    term_laws: TermLaws,
    /// The longest of any two types.
    pub cutoff: f64,
    periodic: [bool; 3],
}

impl Interactions {
    pub fn new(pair: &Pair, bonded: &Bonded, system: &System, periodic: [bool; 3]) -> Result<Self> {
        let (types, folder) = (system.masses.len(), Path::new(""));
        let potential = Potential::new(pair, types, folder, Precision::Double)?;
        molecules::require_types(system, bonded)?;
        let molecules = turns::at_once(Molecules::of(system))?;
        Ok(Self {
            cutoff: potential.longest_cutoff(&vec![1; types]),
            potential,
            kinds: system.particles.iter().map(|particle| particle.kind).collect(),
            pair_scale: bonded.pair_scale(),
            exclusions: Exclusions::new(pair, system, molecules.as_deref()),
            molecules,
            term_laws: TermLaws::new(bonded, folder)?,
            periodic,
        })
    }

    pub fn cutoff(&self) -> f64 {
        self.cutoff
    }

    /// Between two types, from 0.
    pub fn cutoff_between(&self, a: usize, b: usize) -> f64 {
        self.potential.cutoff_between(a, b)
    }

    fn is_excluded(&self, own: usize, other: usize) -> bool {
        self.potential.is_excluded([self.kinds[own], self.kinds[other]])
            || self.exclusions.as_ref().is_some_and(|all| all.has(own, other))
    }

    /// The factor on the pair potential of two particles, at their nearest images.
    pub fn weight(&self, own: usize, other: usize) -> f64 {
        let scale = self.molecules.as_ref().map_or(1.0, |all| all.pair_scale(own, other, &self.pair_scale));
        if self.is_excluded(own, other) { 0.0 } else { scale }
    }

    /// With their [`Self::weight`].
    pub fn pair(&self, own: usize, other: usize, r2: f64) -> Interaction<f64> {
        match self.weight(own, other) {
            0.0 => Value::zeros(),
            weight => self.further_image(own, other, r2).convert(&mut |part| weight * part),
        }
    }

    /// Bonds do not weigh any image but the nearest. `other` may be `own`.
    pub fn further_image(&self, own: usize, other: usize, r2: f64) -> Interaction<f64> {
        if self.is_excluded(own, other) {
            Value::zeros()
        } else {
            self.between_types(self.kinds[own], self.kinds[other], r2)
        }
    }

    /// Types count from 0.
    pub fn between_types(&self, a: u32, b: u32, r2: f64) -> Interaction<f64> {
        self.potential.laws().single(a as usize, b as usize, r2)
    }

    /// The energy of a type of bond at this length, and the force that would lengthen it.
    pub fn bond(&self, type_index: u32, length: f64) -> [f64; 2] {
        let term = Term { members: [0; 4], size: 2, role: 1, kind: molecules::BOND, type_index };
        let share = self.term_laws.share(&term, |_| Vector::new(length, 0.0, 0.0));
        [share.energy, share.force.x]
    }

    /// Visits each bond, angle, dihedral and improper with its kind, its type, its members, its energy, the force on
    /// each member, and their places at the images that are nearest along it.
    pub fn bonded(
        &self,
        system: &System,
        mut visit: impl FnMut(usize, u32, &[u32], f64, &[DVec3], &[DVec3]),
    ) {
        let (cell, periodic) = (system.cell(), DVec3::from(self.periodic.map(f64::from)));
        for term in Term::all(&system.topology) {
            let (members, mut energy) = (&term.members[..term.size as usize], 0.0);
            let mut places = term.members.map(|index| system.particles[index as usize].position);
            for k in 1..members.len() {
                let turns = cell.in_edges(places[k] - places[k - 1]).round() * periodic;
                places[k] -= cell.along_edges(turns);
            }
            let mut forces = [DVec3::ZERO; 4];
            for (role, force) in (0..term.size).zip(&mut forces) {
                let share =
                    self.term_laws.share(&Term { role, ..term }, |k| Vector::of(places[k + 1] - places[k]));
                *force = share.force.wide();
                energy = share.energy;
            }
            let size = members.len();
            visit(term.kind as usize, term.type_index, members, energy, &forces[..size], &places[..size]);
        }
    }
}

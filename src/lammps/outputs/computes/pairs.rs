//! The neighbours of each atom, and what it shares of the energies and virials.

use glam::DVec3;
use rayon::prelude::*;

use crate::base::error::Result;
use crate::base::vector::Vector;
use crate::lammps::{Array, Look, Script, Values};
use crate::laws::dynamics::sums::outer;
use crate::laws::pair::Interaction;
use crate::particles::Interactions;
use crate::system::neighbours::Neighbours;

/// An energy and a virial.
pub(super) const SHARE: usize = 7;

#[derive(Clone, Copy)]
pub(super) struct Neighbour {
    pub index: usize,
    /// The way to it.
    pub separation: DVec3,
    /// Only the nearest image of an atom counts as its bonded partner.
    is_nearest: bool,
}

/// As LAMMPS lists them: without those that `special_bonds` or `neigh_modify` exclude.
pub(super) struct Pairs<'a> {
    pub interactions: Interactions,
    pub reach: f64,
    neighbours: Neighbours,
    positions: &'a [DVec3],
    /// Of the box, or infinite where it is open.
    half: DVec3,
}

impl<'a> Pairs<'a> {
    /// Without a `reach` it is the longest cutoff of the pair style.
    pub fn new(script: &Script, look: &'a Look, reach: Option<f64>) -> Result<Self> {
        let atoms = look.atoms()?;
        let (interactions, cell) = (script.interactions(&atoms.system)?, atoms.system.cell());
        let (reach, mut periodic) = (reach.unwrap_or(interactions.cutoff()), atoms.periodic);
        periodic[2] &= script.world.dimension == 3;
        let neighbours = Neighbours::new(cell, periodic, atoms.positions(), reach)?;
        let half = DVec3::select(periodic.into(), 0.5 * cell.size, DVec3::INFINITY);
        Ok(Self { interactions, reach, neighbours, positions: atoms.positions(), half })
    }

    pub fn around(&self, own: usize, mut visit: impl FnMut(Neighbour)) {
        self.neighbours.around(self.positions[own], |index, separation| {
            let is_nearest = separation.abs().cmple(self.half).all();
            if !is_nearest || (index != own && self.interactions.weight(own, index) != 0.0) {
                visit(Neighbour { index, separation, is_nearest });
            }
        });
    }

    /// The nearest first.
    pub fn sorted(&self, own: usize) -> Vec<Neighbour> {
        let mut all = Vec::new();
        self.around(own, |other| all.push(other));
        all.sort_by(|a, b| a.separation.length_squared().total_cmp(&b.separation.length_squared()));
        all
    }

    pub fn interaction(&self, own: usize, other: Neighbour) -> Interaction<f64> {
        let square = other.separation.length_squared();
        match other.is_nearest {
            true => self.interactions.pair(own, other.index, square),
            false => self.interactions.further_image(own, other.index, square),
        }
    }
}

/// A row for each atom, which `fill` finds zeroed and is only asked for the `members`.
pub(super) fn for_members(
    members: &[bool],
    columns: usize,
    fill: impl Fn(usize, &mut [f64]) + Sync,
) -> Values {
    let mut numbers = vec![0.0; members.len() * columns];
    let rows = numbers.par_chunks_mut(columns).enumerate().with_min_len(256);
    rows.filter(|(index, _)| members[*index]).for_each(|(index, row)| fill(index, row));
    Values::of_each(columns, numbers)
}

/// For each atom a [`SHARE`] of its pairs, and in a system of molecules one each of its bonds, angles,
/// dihedrals and impropers. Every member of a term has an equal part in it.
pub(super) fn shares(script: &Script, look: &Look) -> Result<Array> {
    let evaluate = || {
        look.forces()?;
        let (pairs, system) = (Pairs::new(script, look, None)?, &*look.atoms()?.system);
        let columns = SHARE * if system.topology.is_empty() { 1 } else { 5 };
        let add = |share: &mut [f64], part: f64, energy: f64, place: DVec3, force: DVec3| {
            let terms = std::iter::once(energy).chain(outer(Vector::of(place), Vector::of(force)));
            share.iter_mut().zip(terms).for_each(|(sum, term): (_, f64)| *sum += part * term);
        };
        let of_pairs = for_members(&vec![true; system.particles.len()], columns, |own, row| {
            pairs.around(own, |other| {
                let Interaction { energy, force_over_r } = pairs.interaction(own, other);
                add(row, 0.5, energy, other.separation, other.separation * force_over_r);
            });
        });
        let mut numbers = of_pairs.each.numbers.to_vec();
        pairs.interactions.bonded(system, |kind, _, members, energy, forces, places| {
            let part = (members.len() as f64).recip();
            for &member in members {
                let share = &mut numbers[member as usize * columns + SHARE * (kind + 1)..];
                for (&place, &force) in places.iter().zip(forces) {
                    add(share, part, part * energy, place - places[0], force);
                }
            }
        });
        Ok(Values::of_each(columns, numbers))
    };
    // No compute can have this ID.
    Ok(look.computed(" shares", evaluate)?.each)
}

//! Adding, moving and removing atoms.
//!
//! A `System` has unwrapped positions in order of id, where LAMMPS has places and images in an order of its
//! own. Its random numbers and new ids follow from both, so both are remembered.

use std::collections::BTreeMap;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::terms::{self, TERMS};
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::force_field::MOST_PARTICLES;
use crate::lammps::World;
use crate::system::columns::{CHARGE, Column, GROUPS};
use crate::system::{Particle, Topology};

/// Ids of atoms and molecules, like LAMMPS's, fit 32 bits with a sign.
pub(super) const LAST_ID: u64 = i32::MAX as u64;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Storage {
    /// By id, the places that wrapping would not give to the bit. One counts until its atom moves.
    places: BTreeMap<u64, DVec3>,
    /// Ids. Atoms that are not listed follow in order of id.
    order: Vec<u64>,
}

#[derive(Clone, Copy)]
pub(super) struct Atom {
    pub particle: Particle,
    /// In the box, if its very bits are known.
    pub place: Option<DVec3>,
    pub molecule: u64,
    pub charge: f64,
    pub groups: u32,
}

/// Atoms that are about to be added, with the terms among them.
#[derive(Default)]
pub(super) struct Batch {
    pub atoms: Vec<Atom>,
    pub topology: Topology,
}

impl Atom {
    pub fn at(id: u64, kind: u32, position: DVec3) -> Self {
        let particle = Particle { id, kind, position, velocity: DVec3::ZERO };
        Self { particle, place: None, molecule: 0, charge: 0.0, groups: 0 }
    }
}

impl World {
    /// The place of an atom, and its image.
    pub fn wrapped(&self, index: usize) -> (DVec3, DVec3) {
        let (Particle { id, position, .. }, cell) = (self.system.particles[index], self.system.cell());
        let remembered = self.storage.places.get(&id).and_then(|&place| {
            let image = self.boundary.along_periodic(cell.in_edges(position - place).round());
            (place + cell.along_edges(image) == position).then_some((place, image))
        });
        remembered.unwrap_or_else(|| self.boundary.wrapped(&cell, position))
    }

    /// Forgets the places of atoms that have moved.
    pub(super) fn prune_places(&mut self) {
        let mut places = self.storage.places.clone();
        places.retain(|&id, place| {
            self.system.index_of(id).is_some_and(|index| self.wrapped(index).0 == *place)
        });
        self.storage.places = places;
    }

    pub(super) fn places(&self) -> Vec<DVec3> {
        (0..self.system.particles.len()).map(|index| self.wrapped(index).0).collect()
    }

    /// The place may be outside the box.
    pub(super) fn put(&mut self, index: usize, place: DVec3, image: DVec3) {
        let (cell, atom) = (self.system.cell(), &mut self.system.particles[index]);
        atom.position = place + cell.along_edges(self.boundary.along_periodic(image));
        if self.boundary.wrapped(&cell, atom.position).0 == place {
            self.storage.places.remove(&atom.id);
        } else {
            self.storage.places.insert(atom.id, place);
        }
    }

    /// The same, for a place that is first brought into the box.
    pub(super) fn put_wrapped(&mut self, index: usize, place: DVec3, image: DVec3) {
        let (place, further) = self.remapped(place);
        self.put(index, place, image + further);
    }

    /// Brings a place into the box, and tells by how many images. One that is in it stays, however near a face.
    pub(super) fn remapped(&self, place: DVec3) -> (DVec3, DVec3) {
        let ([low, high], (wrapped, image)) =
            (self.corners(), self.boundary.wrapped(&self.system.cell(), place));
        if self.boundary.is_triclinic {
            return (wrapped, image);
        }
        let stays = place.cmpge(low) & place.cmplt(high);
        (DVec3::select(stays, place, wrapped), DVec3::select(stays, DVec3::ZERO, image))
    }

    /// All indices, in the order that LAMMPS has on one process until a run sorts its atoms.
    pub(super) fn order(&self) -> Vec<usize> {
        let mut is_left = vec![true; self.system.particles.len()];
        let listed = self.storage.order.iter().filter_map(|&id| self.system.index_of(id));
        listed.chain(0..is_left.len()).filter(|&index| std::mem::take(&mut is_left[index])).collect()
    }

    fn ids_in_order(&self) -> Vec<u64> {
        self.order().into_iter().map(|index| self.system.particles[index].id).collect()
    }

    fn set_order(&mut self, ids: Vec<u64>) {
        self.storage.order = if ids.is_sorted() { Vec::new() } else { ids };
    }

    pub(super) fn last_id(&self) -> u64 {
        self.system.particles.last().map_or(0, |atom| atom.id)
    }

    pub(super) fn last_molecule(&self) -> u64 {
        self.system.molecule_ids.iter().map(|member| member[1]).max().unwrap_or(0)
    }

    pub(super) fn set_molecules(&mut self, molecules: impl IntoIterator<Item = u64>) {
        let members = self.system.particles.iter().zip(molecules).map(|(atom, molecule)| [atom.id, molecule]);
        self.system.molecule_ids = members.filter(|member| member[1] > 0).collect();
    }

    /// Refuses so many more atoms before they are made, unless they fit.
    pub(super) fn require_room(&self, more: f64) -> Result<()> {
        let total = self.system.particles.len() as f64 + more;
        if total.is_nan() || total > MOST_PARTICLES as f64 {
            return Err(Error::input(format!(
                "{total:.3e} atoms are more than the limit of {MOST_PARTICLES}"
            )));
        }
        memory::require_on_host(more * 3.0 * size_of::<Atom>() as f64, 1, "these atoms")
    }

    /// Fails unless the script has declared all types of the batch.
    fn require_types(&self, batch: &Batch) -> Result<()> {
        let kinds = batch.atoms.iter().map(|atom| atom.particle.kind).max();
        let terms = (0..4).map(|which| terms::all(&batch.topology, which).iter().map(|term| term.0).max());
        let names = ["atom"].into_iter().chain(TERMS);
        for ((name, types), highest) in names.zip(&self.types).zip([kinds].into_iter().chain(terms)) {
            if let Some(kind) =
                highest.map(|kind| u64::from(kind) + 1).filter(|&kind| kind > types.count as u64)
            {
                return Err(Error::input(format!(
                    "there is no {name} type {kind}; the box has {}",
                    types.count
                )));
            }
        }
        Ok(())
    }

    /// They follow the others in LAMMPS's order. Their ids must be new.
    pub(super) fn absorb(&mut self, batch: Batch) -> Result<()> {
        self.require_types(&batch)?;
        let (Batch { atoms, topology }, before) = (batch, self.system.particles.len());
        let new_ids = || atoms.iter().map(|atom| atom.particle.id);
        if let Some(id) = new_ids().find(|&id| self.system.index_of(id).is_some()) {
            return Err(Error::input(format!("there is an atom with id {id} already")));
        } else if atoms.iter().any(|atom| atom.particle.id.max(atom.molecule) > LAST_ID) {
            return Err(Error::input(format!("the ids of atoms and molecules end at {LAST_ID}")));
        }
        let order = self.ids_in_order().into_iter().chain(new_ids()).collect();
        self.system.extend(atoms.iter().map(|atom| atom.particle));
        self.fill_column(CHARGE, atoms.iter().map(|atom| atom.charge).collect());
        self.fill_column(GROUPS, atoms.iter().map(|atom| atom.groups.into()).collect());
        terms::append(&mut self.system.topology, &topology, |member| member + before as u32);
        let cell = self.system.cell();
        for (index, Atom { particle, place, molecule, .. }) in (before..).zip(&atoms) {
            self.system.molecule_ids.extend((*molecule > 0).then_some([particle.id, *molecule]));
            if let Some(place) = *place {
                self.put(index, place, cell.in_edges(particle.position - place).round());
            }
        }
        self.sort();
        self.set_order(order);
        Ok(())
    }

    /// Gives the last atoms these values. A column of zeros stays absent.
    fn fill_column(&mut self, column: Column<f64>, last: Vec<f64>) {
        if last.iter().any(|&value| value != 0.0) {
            let (columns, before) = (&mut self.system.columns, self.system.particles.len() - last.len());
            let old = columns.0[column.number()].take();
            columns
                .set(column, (0..before).map(|index| old.as_ref().map_or(0.0, |old| old[index])).chain(last));
        }
    }

    fn sort(&mut self) {
        let system = &mut self.system;
        if system.particles.is_sorted_by_key(|atom| atom.id) {
            return;
        }
        let mut sources: Vec<usize> = (0..system.particles.len()).collect();
        sources.sort_by_key(|&index| system.particles[index].id);
        let mut moved = vec![0; sources.len()];
        (0..).zip(&sources).for_each(|(to, &from)| moved[from] = to);
        system.particles = sources.iter().map(|&index| system.particles[index]).collect();
        system.columns.rearrange(sources.iter().copied().map(Some));
        system.molecule_ids.sort_unstable();
        let unsorted = std::mem::take(&mut system.topology);
        terms::append(&mut system.topology, &unsorted, |member| moved[member as usize]);
    }

    /// Removes the marked atoms, with every term that they are in. The last atom takes the place of each.
    pub fn remove(&mut self, marks: &[bool]) {
        let (mut order, mut at) = (self.order(), 0);
        while let Some(&index) = order.get(at) {
            if marks[index] {
                order.swap_remove(at);
            } else {
                at += 1;
            }
        }
        let ids: Vec<u64> = order.into_iter().map(|index| self.system.particles[index].id).collect();
        let mut kept = ids.clone();
        kept.sort_unstable();
        self.system.retain(|atom| kept.binary_search(&atom.id).is_ok());
        self.storage.places.retain(|id, _| kept.binary_search(id).is_ok());
        self.set_order(ids);
    }

    /// Gives the atoms the ids from 1 on, in LAMMPS's order.
    pub(super) fn renumber(&mut self) {
        let (molecules, order, old) = (self.molecules(), self.order(), std::mem::take(&mut self.storage));
        for (id, index) in (1..).zip(order) {
            let old_id = std::mem::replace(&mut self.system.particles[index].id, id);
            self.storage.places.extend(old.places.get(&old_id).map(|&place| (id, place)));
        }
        self.set_molecules(molecules);
        self.sort();
    }
}

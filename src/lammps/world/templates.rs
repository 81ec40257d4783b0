//! The command `molecule`, and copies of its molecules.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use super::storage::{Atom, Batch};
use super::terms;
use crate::base::error::Result;
use crate::formats::lammps_molecule;
use crate::formats::text::{TextFile, shortened};
use crate::lammps::{Script, Words, World};
use crate::system::System;
use crate::system::columns::CHARGE;

/// Where copies of molecules go, with the ids that the last atom and the last molecule have.
pub(super) struct Stamp {
    pub batch: Batch,
    pub last_id: u64,
    pub last_molecule: u64,
}

/// About a random axis by a random angle, or about `axis` if there is one.
pub(super) fn random_rotation(
    dimension: usize,
    axis: Option<DVec3>,
    mut uniform: impl FnMut() -> f64,
) -> DQuat {
    let axis = match (dimension, axis) {
        (2, _) => DVec3::Z,
        (_, Some(axis)) => axis,
        _ => DVec3::from([(); 3].map(|()| uniform() - 0.5)),
    };
    DQuat::from_axis_angle(axis.normalize_or(DVec3::Z), TAU * uniform())
}

/// Of the atoms of a molecule that is turned about its middle, and put with that at `center`.
pub(super) fn positions(molecule: &System, center: DVec3, rotation: DQuat) -> Vec<DVec3> {
    let given = || molecule.particles.iter().map(|atom| atom.position);
    let middle = given().sum::<DVec3>() / molecule.particles.len() as f64;
    given().map(|position| center + rotation * (position - middle)).collect()
}

impl World {
    /// The template that the next word names, with that name.
    pub(super) fn template<'a>(&self, words: &mut Words<'a>) -> Result<(&'a str, &[System])> {
        let name = words.word("the template")?;
        let found = self.templates.get(name).map(|molecules| (name, molecules.as_slice()));
        found.ok_or_else(|| words.error(format!("there is no molecule template `{}`", shortened(name))))
    }

    pub(super) fn stamp(&self) -> Stamp {
        Stamp { batch: Batch::default(), last_id: self.last_id(), last_molecule: self.last_molecule() }
    }
}

impl Stamp {
    pub fn add_atom(&mut self, kind: u32, position: DVec3) -> &mut Atom {
        self.last_id += 1;
        self.batch.atoms.push_mut(Atom::at(self.last_id, kind, position))
    }

    /// `offset` is added to its types. What the atom style lacks is left out.
    pub fn add_molecule(&mut self, world: &World, molecule: &System, positions: &[DVec3], offset: u32) {
        let (before, style) = (self.batch.atoms.len() as u32, &world.atom_style);
        let charges = molecule.columns.get(CHARGE).filter(|_| style.has_charges);
        let (first_molecule, mut molecules) = (self.last_molecule, 1);
        for (index, (own, &position)) in molecule.particles.iter().zip(positions).enumerate() {
            let number = molecule.molecule_ids.get(index).map_or(1, |member| member[1]);
            molecules = molecules.max(number);
            let atom = self.add_atom(own.kind.saturating_add(offset), position);
            atom.charge = charges.map_or(0.0, |charges| charges[index]);
            atom.molecule = if style.term_kinds > 0 { first_molecule + number } else { 0 };
        }
        self.last_molecule += molecules;
        terms::append(&mut self.batch.topology, &molecule.topology, |member| member + before);
    }
}

impl Script {
    pub(super) async fn read_template(&mut self, words: &mut Words<'_>) -> Result<()> {
        const OFFSETS: [&str; 5] = ["toff", "boff", "aoff", "doff", "ioff"];
        let name = words.id("the name")?;
        words
            .require(!self.world.templates.contains_key(name), "there is a template of this name already")?;
        let mut molecules = Vec::new();
        while molecules.is_empty() || words.peek().is_some() {
            let (file, mut offsets, mut scale) = (words.word("the file")?, [0u32; 5], 1.0);
            loop {
                if words.take("offset") {
                    for offset in &mut offsets {
                        *offset = words.whole("an offset")?;
                    }
                } else if words.take("scale") {
                    scale = words.positive("the scale")?;
                } else if let Some(which) = OFFSETS.iter().position(|keyword| words.take(keyword)) {
                    offsets[which] = words.whole("an offset")?;
                } else {
                    break;
                }
            }
            let read = async {
                let text = TextFile::read_long(&self.find_file(file)?).await?;
                lammps_molecule::parse(&text, &self.world.types).await
            };
            let mut molecule = read.await.map_err(|error| words.error(error))?;
            let [atoms, of_terms @ ..] = offsets;
            for atom in &mut molecule.particles {
                atom.kind = atom.kind.saturating_add(atoms);
                atom.position *= scale;
            }
            terms::shift_types(&mut molecule.topology, of_terms);
            molecules.push(molecule);
        }
        self.world.templates.insert(name.into(), molecules);
        Ok(())
    }
}

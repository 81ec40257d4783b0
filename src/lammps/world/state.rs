//! What a script knows of its box and its atoms.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::boundary::{Boundary, Side};
use super::groups::{DynamicGroup, Group};
use super::lattice::Lattice;
use super::region::Region;
use super::storage::Storage;
use crate::base::cell::Cell;
use crate::base::error::{Error, Result};
use crate::formats::lammps_data::Types;
use crate::formats::text::shortened;
use crate::lammps::Words;
use crate::system::System;
use crate::system::columns::CHARGE;

const NO_BOX: &str = "there is no box yet; `create_box` or `read_data` makes one";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct World {
    /// With unwrapped positions, in the script's own box. A mass that has not been set is 1.
    pub system: System,
    pub dimension: usize,
    pub boundary: Boundary,
    pub has_box: bool,
    pub atom_style: AtomStyle,
    /// Of atoms, bonds, angles, dihedrals and impropers.
    pub types: [Types; 5],
    /// For each type.
    pub has_mass: Vec<bool>,
    /// The lengths of a lattice unit: `xlat`, `ylat` and `zlat`.
    pub spacings: DVec3,
    pub(super) lattice: Option<Lattice>,
    pub(super) regions: BTreeMap<String, Region>,
    /// The molecules of each, with their atoms' ids from 1.
    pub(super) templates: BTreeMap<String, Vec<System>>,
    pub(super) dynamic_groups: Vec<DynamicGroup>,
    /// The high corner as it was given, which the origin and the size may round.
    pub(super) high: DVec3,
    pub(super) storage: Storage,
    /// The run and the step at which a fix has last taken the atoms from the engine.
    pub(super) taken_at: Option<(u64, u64)>,
    /// The name of each group, by its bit. That of a deleted one is empty.
    pub(super) groups: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct AtomStyle {
    pub name: String,
    pub has_charges: bool,
    /// How many it has of bonds, angles, dihedrals and impropers, from the first on. With any, it has molecules.
    pub term_kinds: usize,
    /// The molecules of the style `template`.
    pub(super) template: Option<String>,
}

impl Default for World {
    fn default() -> Self {
        Self {
            system: System { origin: DVec3::splat(-0.5), size: DVec3::ONE, ..System::default() },
            dimension: 3,
            boundary: Boundary::default(),
            has_box: false,
            atom_style: AtomStyle {
                name: "atomic".into(),
                has_charges: false,
                term_kinds: 0,
                template: None,
            },
            types: Default::default(),
            has_mass: Vec::new(),
            spacings: DVec3::ONE,
            lattice: None,
            regions: BTreeMap::new(),
            templates: BTreeMap::new(),
            dynamic_groups: Vec::new(),
            high: DVec3::splat(0.5),
            storage: Storage::default(),
            taken_at: None,
            groups: vec!["all".into()],
        }
    }
}

/// The next word as a type, counted from 0.
pub(crate) fn one_type(words: &mut Words, types: &Types) -> Result<u32> {
    words.word("a type").and_then(|word| types.find(&words.line, word))
}

/// The next word as types, counted from 0: a number, a label, or a range such as `*` or `2*`.
pub(crate) fn type_range(words: &mut Words, types: &Types) -> Result<RangeInclusive<usize>> {
    words.require(types.count > 0, "there are no such types; `create_box` or `read_data` declares them")?;
    let word = words.word("a type")?;
    let (first, last) = word.split_once('*').unwrap_or((word, word));
    let end = |word: &str, open| {
        if word.is_empty() { Ok(open) } else { types.find(&words.line, word).map(|kind| kind as usize) }
    };
    Ok(end(first, 0)?..=end(last, types.count - 1)?)
}

impl World {
    pub fn require_box(&self, words: &Words) -> Result<()> {
        words.require(self.has_box, NO_BOX)
    }

    pub fn require_masses(&self, words: &Words) -> Result<()> {
        self.require_box(words)?;
        let lacking = self.has_mass.iter().position(|has| !has);
        lacking.map_or(Ok(()), |kind| Err(words.error(format!("type {} has no mass", kind + 1))))
    }

    pub fn periodic(&self) -> [bool; 3] {
        self.boundary.periodic()
    }

    /// The low and the high corner of the box without its tilt.
    pub fn corners(&self) -> [DVec3; 2] {
        let System { origin, size, .. } = self.system;
        [origin, DVec3::select((self.high - origin).cmpeq(size), self.high, origin + size)]
    }

    /// Makes this the box. Sides that shrink get their margin.
    pub(super) fn set_box(&mut self, [low, high]: [DVec3; 2], tilt: DVec3) {
        self.high = high;
        self.system.set_cell(self.boundary.enclose(Cell::between([low, high], tilt)));
    }

    /// Ends a command that has changed the box or the atoms, unless it has left them out of range.
    pub(super) fn validate(&self, words: &Words) -> Result<()> {
        self.check().map_err(|error| words.error(error))
    }

    /// The same without a line.
    pub(super) fn check(&self) -> Result<()> {
        let (cell, atoms) = (self.system.cell(), &self.system.particles);
        let is_below = |vector: DVec3, most| vector.abs().cmplt(DVec3::splat(most)).all();
        let is_finite = [cell.origin, cell.size, cell.tilt].iter().all(|one| is_below(*one, 1e19));
        let cause = if !is_finite || cell.size.min_element() <= 0.0 {
            "the box must be finite, and not flat".into()
        } else if self.dimension == 2 && cell.tilt.with_x(0.0) != DVec3::ZERO {
            "in two dimensions a box can tilt only by xy".into()
        } else if let Some(atom) = atoms.iter().find(|atom| !is_below(cell.fractions(atom.position), 1e9)) {
            format!("atom {} would be more than a billion boxes away", atom.id)
        } else if let Some(atom) = atoms.iter().find(|atom| !is_below(atom.velocity, 1e150)) {
            format!("the velocity of atom {} would not be finite", atom.id)
        } else if let Some(pair) = atoms.windows(2).find(|pair| pair[0].id == pair[1].id) {
            format!("two atoms would have the id {}", pair[0].id)
        } else {
            return Ok(());
        };
        Err(Error::input(cause))
    }

    /// What a run needs of the box and the atoms.
    pub fn prepare(&mut self) -> Result<()> {
        if !self.has_box {
            return Err(Error::input(NO_BOX));
        } else if let Some(kind) = self.has_mass.iter().position(|has| !has) {
            return Err(Error::input(format!("type {} has no mass", kind + 1)));
        }
        if self.dimension == 2 {
            let (atoms, rounding) = (&self.system.particles, 1e-9 * self.system.size.x);
            if let Some(pair) =
                atoms.windows(2).find(|pair| (pair[0].position.z - pair[1].position.z).abs() > rounding)
            {
                let cause = format!("the atoms {} and {} differ in z", pair[0].id, pair[1].id);
                return Err(Error::input(format!(
                    "{cause}, but in two dimensions all must lie in one plane"
                )));
            }
        }
        self.prune_places();
        self.shrink_wrap();
        Ok(())
    }

    /// For the particles of a scene, which has so many `types` of bonds, angles, dihedrals and impropers.
    pub fn around(system: System, dimension: usize, periodic: [bool; 3], types: [usize; 4]) -> Self {
        let (mut world, name) = (Self::default(), if types == [0; 4] { "atomic" } else { "molecular" });
        world.atom_style.name = name.into();
        world.atom_style.term_kinds = if types == [0; 4] { 0 } else { 4 };
        for (kind, count) in [system.masses.len()].into_iter().chain(types).enumerate() {
            world.types[kind] = Types { count, labels: system.labels.get(kind).cloned().unwrap_or_default() };
        }
        world.boundary.sides = periodic.map(|is| [if is { Side::Periodic } else { Side::Fixed }; 2]);
        world.boundary.is_triclinic = system.tilt != DVec3::ZERO;
        let (has_mass, high) = (vec![true; system.masses.len()], system.origin + system.size);
        Self { system, dimension, has_box: true, has_mass, high, ..world }
    }

    /// What a restart file keeps.
    pub fn restarted(&self) -> Self {
        let Self { lattice, spacings, regions, dynamic_groups, .. } = Self::default();
        let mut kept = Self { lattice, spacings, regions, dynamic_groups, ..self.clone() };
        kept.templates.retain(|name, _| self.atom_style.template.as_ref() == Some(name));
        kept
    }

    /// The box and the atoms of a restart file, among the lattice, regions and molecules that there are.
    pub fn restart_from(&mut self, stored: Self) {
        let Self { lattice, spacings, regions, mut templates, .. } = std::mem::replace(self, stored);
        templates.append(&mut self.templates);
        *self = Self { lattice, spacings, regions, templates, ..std::mem::take(self) };
    }

    /// The lengths of a unit in a command, by the keyword `units` anywhere in the rest of it.
    pub fn length_units(&self, words: &Words) -> DVec3 {
        let in_box_units = words.remaining().windows(2).any(|pair| pair == ["units", "box"]);
        if in_box_units { DVec3::ONE } else { self.spacings }
    }

    /// Brings the sides that shrink up to the atoms.
    pub fn shrink_wrap(&mut self) {
        if self.boundary.shrinks() {
            let positions = self.system.particles.iter().map(|atom| atom.position);
            self.system.set_cell(self.boundary.shrink_wrapped(self.system.cell(), positions));
        }
    }

    /// The molecule of each atom, or 0.
    pub fn molecules(&self) -> Vec<u64> {
        let mut members = self.system.molecule_ids.iter().peekable();
        let molecule = |id| members.next_if(|member| member[0] == id).map_or(0, |member| member[1]);
        self.system.particles.iter().map(|atom| atom.id).map(molecule).collect()
    }

    pub fn charges(&self) -> Vec<f64> {
        self.system
            .columns
            .get(CHARGE)
            .map_or_else(|| vec![0.0; self.system.particles.len()], <[f64]>::to_vec)
    }

    /// The group that the next word names.
    pub fn group(&self, words: &mut Words) -> Result<Group> {
        let name = words.word("the group")?;
        self.group_named(name).map_err(|error| words.error(error))
    }

    pub fn group_named(&self, name: &str) -> Result<Group> {
        let found = self.groups().find(|(own, _)| *own == name).map(|(_, group)| group);
        found.ok_or_else(|| Error::input(format!("there is no group `{}`", shortened(name))))
    }

    pub fn groups(&self) -> impl Iterator<Item = (&str, Group)> {
        self.groups
            .iter()
            .map(String::as_str)
            .zip((0..=u8::MAX).map(Group))
            .filter(|(name, _)| !name.is_empty())
    }

    pub fn group_name(&self, group: Group) -> &str {
        self.groups.get(usize::from(group.0)).map_or("", String::as_str)
    }

    /// For each atom, whether it is in the group.
    pub fn members(&self, group: Group) -> Vec<bool> {
        group.members(&self.system)
    }

    /// The region that the next word names, with that name.
    pub fn region<'a>(&self, words: &mut Words<'a>) -> Result<(&'a str, &Region)> {
        let name = words.word("the region")?;
        Ok((name, self.region_named(name).map_err(|error| words.error(error))?))
    }

    pub fn region_named(&self, name: &str) -> Result<&Region> {
        self.regions
            .get(name)
            .ok_or_else(|| Error::input(format!("there is no region `{}`", shortened(name))))
    }
}

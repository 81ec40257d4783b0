//! `reset_atoms`, and the older names of its forms.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use crate::base::error::Result;
use crate::lammps::{Group, Linking, Script, Words};

impl Script {
    pub(super) fn reset_atoms(&mut self, words: &mut Words) -> Result<()> {
        self.world.require_box(words)?;
        let property = match words.command {
            "reset_atoms" => words.choice("what to reset", &["id", "image", "mol"])?,
            "reset_mol_ids" => "mol",
            _ => "id",
        };
        if property == "id" {
            if words.take("sort") {
                words.flag("sort").and_then(|sorts| words.require(!sorts, "`sort yes` is not supported"))?;
            }
            self.renumber(words)?;
        } else {
            self.world.require_molecules(words)?;
            let group = self.world.group(words)?;
            if property == "mol" { self.reset_molecules(group, words)? } else { self.reset_images(group)? }
        }
        self.world.validate(words)
    }

    pub(super) fn renumber(&mut self, words: &Words) -> Result<()> {
        let (world, anchoring) = (&mut self.world, ["move", "spring/self", "store/state"]);
        let are_kept =
            self.computes.remember_atoms() || self.fixes.iter().any(|fix| anchoring.contains(&&*fix.style));
        let would_change =
            || !(1..).zip(world.order()).all(|(id, index)| world.system.particles[index].id == id);
        let why = "new ids are not supported while a compute or a fix remembers atoms by theirs; `compress no` keeps them";
        words.require(!(are_kept && would_change()), why).map(|()| world.renumber())
    }

    /// Moves each set of bonded atoms as a whole, so that the middle of its images is the box itself.
    fn reset_images(&mut self, group: Group) -> Result<()> {
        let fragments = Linking::Bonded { counts_single: true }.clusters(self, &self.look(), Group::ALL)?;
        if self.computes.remember_atoms() {
            self.control.notice(
                "`reset_atoms image` moves atoms by whole boxes, which a compute such as `msd` counts",
            );
        }
        let mut ranges = BTreeMap::<u64, [DVec3; 2]>::new();
        for (index, &fragment) in fragments.iter().enumerate() {
            let (_, image) = self.world.wrapped(index);
            let [low, high] = ranges.entry(fragment).or_insert([image; 2]);
            (*low, *high) = (low.min(image), high.max(image));
        }
        for (index, _) in self.world.members(group).into_iter().enumerate().filter(|(_, is_in)| *is_in) {
            let ((place, image), [low, high]) = (self.world.wrapped(index), ranges[&fragments[index]]);
            self.world.put(index, place, image - low.midpoint(high).floor());
        }
        Ok(())
    }

    /// Makes a molecule of each set of bonded atoms in the group.
    fn reset_molecules(&mut self, group: Group, words: &mut Words) -> Result<()> {
        let (mut compresses, mut counts_single, mut offset) = (true, false, None);
        while words.peek().is_some() {
            match words.choice("the keyword", &["compress", "single", "offset"])? {
                "compress" => compresses = words.flag("compress")?,
                "single" => counts_single = words.flag("single")?,
                _ if words.take("-1") => offset = None,
                _ => offset = Some(words.whole::<u32>("the offset")?.into()),
            }
        }
        let fragments = Linking::Bonded { counts_single }.clusters(self, &self.look(), group)?;
        let old: Vec<_> = self.world.molecules().into_iter().zip(self.world.members(group)).collect();
        let others = old.iter().filter(|(_, is_in)| !is_in).map(|(molecule, _)| *molecule);
        let offset = offset.or(others.max()).unwrap_or(0);
        let distinct = Vec::from_iter(BTreeSet::from_iter(fragments.iter().copied().filter(|&id| id > 0)));
        let new = old.iter().zip(fragments).map(|(&(old, is_in), fragment)| {
            match distinct.binary_search(&fragment) {
                _ if !is_in => old,
                Ok(rank) if compresses => offset.saturating_add(1 + rank as u64),
                _ => fragment,
            }
        });
        self.world.set_molecules(new);
        Ok(())
    }
}

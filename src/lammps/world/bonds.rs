//! The commands `create_bonds` and `delete_bonds`.

use std::collections::BTreeSet;

use super::state::{one_type, type_range};
use super::terms::{self, SIZES, TERMS};
use crate::base::error::Result;
use crate::base::turns;
use crate::force_field::MOST_PARTICLES;
use crate::lammps::{Script, Words, World};
use crate::system::BondedTerm;

impl World {
    fn create_term(&mut self, words: &mut Words, which: usize) -> Result<()> {
        let (kind, mut members) = (one_type(words, &self.types[which + 1])?, Vec::new());
        for _ in 0..SIZES[which] {
            let id = words.whole("an id")?;
            let index = self
                .system
                .index_of(id)
                .ok_or_else(|| words.error(format!("there is no atom with id {id}")))?;
            words.require(!members.contains(&index), format_args!("atom {id} stands twice"))?;
            members.push(index);
        }
        terms::push(&mut self.system.topology, which, kind, |at| members[at] as u32);
        Ok(())
    }

    /// Between atoms of two groups that have no bond yet.
    async fn create_many(&mut self, words: &mut Words<'_>) -> Result<()> {
        let (first, second) = (self.members(self.group(words)?), self.members(self.group(words)?));
        let kind = one_type(words, &self.types[1])?;
        let (shortest, longest) = (words.not_negative("a distance")?, words.not_negative("a distance")?);
        words.require(shortest <= longest, "the longest distance is below the shortest")?;
        let places = self.places();
        let neighbours =
            self.neighbours(&places, longest * (1.0 + 1e-12)).map_err(|error| words.error(error))?;
        let bonds = &mut self.system.topology.bonds;
        let mut bonded: BTreeSet<_> =
            bonds.iter().map(|&BondedTerm { members: [a, b], .. }| [a.min(b), a.max(b)]).collect();
        for (index, &place) in places.iter().enumerate() {
            turns::tick().await;
            neighbours.around(place, |other, separation| {
                let (members, square) = ([index as u32, other as u32], separation.length_squared());
                let are_meant = (first[index] && second[other]) || (second[index] && first[other]);
                let is_within = (shortest * shortest..=longest * longest).contains(&square);
                if index < other && are_meant && is_within && bonded.insert(members) {
                    bonds.push(BondedTerm { kind, members });
                }
            });
            let why = "an atom would have more than 100 bonds on average";
            words.require(bonds.len() <= (50 * places.len()).min(MOST_PARTICLES), why)?;
        }
        Ok(())
    }
}

impl Script {
    pub(super) async fn create_bonds(&mut self, words: &mut Words<'_>) -> Result<()> {
        const STYLES: [&str; 5] =
            ["single/bond", "single/angle", "single/dihedral", "single/improper", "many"];
        self.world.require_box(words)?;
        self.world.require_molecules(words)?;
        let (style, before) = (words.choice("the style", &STYLES)?, self.world.system.topology.bonds.len());
        match STYLES[..4].iter().position(|own| *own == style) {
            Some(which) => self.world.create_term(words, which)?,
            None => {
                self.world.create_many(words).await?;
                let total = self.world.system.topology.bonds.len();
                self.say(&format!("Added {} bonds, new total = {total}\n", total - before));
            }
        }
        // `special no` only puts off work that a later command must do.
        if words.take("special") {
            words.flag("special")?;
        }
        Ok(())
    }

    pub(super) fn delete_bonds(&mut self, words: &mut Words) -> Result<()> {
        let world = &mut self.world;
        world.require_box(words)?;
        world.require_molecules(words)?;
        let members = world.members(world.group(words)?);
        let style = words
            .choice("the style", &["bond", "angle", "dihedral", "improper", "atom", "multi", "stats"])?;
        let only = TERMS.iter().position(|own| *own == style);
        let kinds = match style {
            "multi" | "stats" => 0..=0,
            _ => type_range(words, &world.types[only.map_or(0, |which| which + 1)])?,
        };
        let mut keywords = Vec::new();
        while words.peek().is_some() {
            keywords.push(words.choice("the keyword", &["any", "remove", "special"])?);
        }
        let (mut topology, atoms) = (world.system.topology.clone(), &world.system.particles);
        for which in (0..4).filter(|&which| style != "stats" && only.is_none_or(|only| only == which)) {
            terms::edit(&mut topology, which, |kind, own| {
                let within = own.iter().filter(|&&member| members[member as usize]).count();
                let is_named = match style {
                    "multi" => true,
                    "atom" => {
                        own.iter().any(|&member| kinds.contains(&(atoms[member as usize].kind as usize)))
                    }
                    _ => kinds.contains(&(*kind as usize)),
                };
                !(is_named && within >= if keywords.contains(&"any") { 1 } else { own.len() })
            });
        }
        let frees_pairs = (keywords.contains(&"remove") && keywords.contains(&"special"))
            || self.special_weights() == [1.0; 3];
        let why =
            "bonds need both `remove` and `special`, since only a bond that is there can weigh its pair";
        words.require(frees_pairs || topology.bonds.len() == self.world.system.topology.bonds.len(), why)?;
        let counts =
            TERMS.iter().zip(topology.counts()).map(|(name, count)| format!("  {count} total {name}s\n"));
        self.say(&format!("Deleting bonds ...\n{}", counts.collect::<String>()));
        self.world.system.topology = topology;
        Ok(())
    }
}

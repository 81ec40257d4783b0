//! `delete_atoms`.

use glam::DVec3;

use super::subset::{fraction, generator, subset};
use crate::base::error::Result;
use crate::base::turns;
use crate::lammps::{Script, Words, World};
use crate::system::neighbours::Neighbours;

impl World {
    pub(super) fn neighbours(&self, places: &[DVec3], reach: f64) -> Result<Neighbours> {
        let [x, y, z] = self.periodic();
        Neighbours::new(self.system.cell(), [x, y, z && self.dimension == 3], places, reach)
    }
}

impl Script {
    /// Of two atoms that overlap, that of the first group goes. In LAMMPS's order, the earlier of two that
    /// both could; across a periodic side, that with the lower id.
    async fn overlapping(&self, words: &mut Words<'_>) -> Result<Vec<bool>> {
        let (world, reach) = (&self.world, words.not_negative("the distance")?);
        let (first, second) = (world.members(world.group(words)?), world.members(world.group(words)?));
        let places: Vec<_> = world.places().into_iter().map(|place| world.remapped(place).0).collect();
        let neighbours = world.neighbours(&places, reach).map_err(|error| words.error(error))?;
        let interactions = self.interactions(&world.system).map_err(|error| words.error(error))?;
        let mut marks = vec![false; places.len()];
        for index in world.order().into_iter().filter(|&index| first[index]) {
            turns::tick().await;
            let mut overlaps = false;
            neighbours.around(places[index], |other, separation| {
                let images = world.system.cell().in_edges(places[other] - places[index] - separation).round();
                let counts = match images == DVec3::ZERO {
                    true => other != index && !marks[other],
                    false => !(second[index] && first[other] && index > other),
                };
                overlaps |= counts && second[other] && interactions.weight(index, other) != 0.0;
            });
            marks[index] = overlaps;
        }
        Ok(marks)
    }

    /// The atoms of the group that comes next if there is one, in the region after it or `NULL`.
    fn eligible(&self, words: &mut Words, has_group: bool) -> Result<Vec<usize>> {
        let members =
            self.world.members(if has_group { self.world.group(words)? } else { Default::default() });
        let inside = if words.take("NULL") { members.clone() } else { self.in_region(words)? };
        Ok(self.world.order().into_iter().filter(|&index| members[index] && inside[index]).collect())
    }

    fn at_random(&self, words: &mut Words, style: &str) -> Result<Vec<bool>> {
        let (eligible, chance, count);
        if style == "porosity" {
            // Since 2021 a group stands before the region.
            let has_group = words
                .remaining()
                .get(1)
                .is_some_and(|word| *word == "NULL" || self.world.region_named(word).is_ok());
            (eligible, chance, count) = (self.eligible(words, has_group)?, fraction(words)?, None);
        } else if words.choice("the kind of choice", &["fraction", "count"])? == "fraction" {
            chance = fraction(words)?;
            let is_exact = words.flag("whether it is exact")?;
            eligible = self.eligible(words, true)?;
            count = is_exact.then_some((chance * eligible.len() as f64) as usize);
        } else {
            let (wanted, is_strict): (usize, _) =
                (words.whole("the count")?, words.flag("whether too few are an error")?);
            (eligible, chance, count) = (self.eligible(words, true)?, 0.0, Some(wanted));
            words.require(
                !is_strict || wanted <= eligible.len(),
                format_args!("there are only {} such atoms", eligible.len()),
            )?;
        }
        let (mut random, mut marks) = (generator(words)?, vec![false; self.world.system.particles.len()]);
        let chosen = match count {
            Some(count) => subset(eligible.len(), count, &mut random),
            None => eligible.iter().map(|_| random.uniform() <= chance).collect(),
        };
        eligible.into_iter().zip(chosen).for_each(|(index, is_chosen)| marks[index] = is_chosen);
        Ok(marks)
    }

    pub(super) async fn delete_atoms(&mut self, words: &mut Words<'_>) -> Result<()> {
        self.world.require_box(words)?;
        let mut marks = match words
            .choice("the style", &["group", "region", "overlap", "porosity", "random", "variable"])?
        {
            "group" => self.world.members(self.world.group(words)?),
            "region" => self.in_region(words)?,
            "overlap" => self.overlapping(words).await?,
            "variable" => self.where_true(words)?,
            style => self.at_random(words, style)?,
        };
        let mut compresses = true;
        while words.peek().is_some() {
            let keyword = words.choice("the keyword", &["compress", "bond", "mol"])?;
            match (keyword, words.flag(keyword)?) {
                ("compress", does) => compresses = does,
                ("mol", true) => {
                    marks =
                        self.world.require_molecules(words).map(|()| self.world.whole_molecules(&marks))?
                }
                _ => {}
            }
        }
        self.world.remove(&marks);
        if compresses && self.world.atom_style.term_kinds == 0 {
            self.renumber(words)?;
        }
        let left = self.world.system.particles.len();
        self.say(&format!("Deleted {} atoms, new total = {left}\n", marks.len() - left));
        self.world.validate(words)
    }
}

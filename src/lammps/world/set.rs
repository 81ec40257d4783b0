//! The command `set`.

use super::state::{one_type, type_range};
use super::storage::LAST_ID;
use super::subset::{fraction, generator, subset};
use super::terms::{self, TERMS};
use crate::base::error::Result;
use crate::base::random::park_miller::ParkMiller;
use crate::lammps::{Script, Value, Words};
use crate::system::columns::CHARGE;

const KEYWORDS: [&str; 17] = [
    "type",
    "type/fraction",
    "type/ratio",
    "type/subset",
    "mol",
    "charge",
    "x",
    "y",
    "z",
    "vx",
    "vy",
    "vz",
    "image",
    "bond",
    "angle",
    "dihedral",
    "improper",
];

impl Script {
    /// A number, or the value of a variable, for each atom.
    pub(super) fn for_each_atom(&self, words: &Words, value: &Value) -> Result<Vec<f64>> {
        match value {
            Value::Number(number) => Ok(vec![*number; self.world.system.particles.len()]),
            Value::Variable(name) => {
                self.variable_atoms(name, &self.look()).map_err(|error| words.error(error))
            }
        }
    }

    fn selection(&self, words: &mut Words) -> Result<Vec<bool>> {
        let (world, atoms) = (&self.world, self.world.system.particles.iter());
        Ok(match words.choice("the style", &["atom", "type", "mol", "group", "region"])? {
            "atom" => {
                let ids = words.range("the id", LAST_ID as usize)?;
                atoms.map(|atom| ids.contains(&(atom.id as usize))).collect()
            }
            "type" => {
                let kinds = type_range(words, &world.types[0])?;
                atoms.map(|atom| kinds.contains(&(atom.kind as usize))).collect()
            }
            "mol" => {
                world.require_molecules(words)?;
                let ids =
                    if words.take("0") { 0..=0 } else { words.range("the molecule", LAST_ID as usize)? };
                world.molecules().into_iter().map(|molecule| ids.contains(&(molecule as usize))).collect()
            }
            "group" => world.members(world.group(words)?),
            _ => self.in_region(words)?,
        })
    }

    pub(super) fn set_atoms(&mut self, words: &mut Words) -> Result<()> {
        self.world.require_box(words)?;
        let marks = self.selection(words)?;
        let chosen: Vec<usize> = self.world.order().into_iter().filter(|&index| marks[index]).collect();
        words.require(words.peek().is_some(), "a keyword is missing")?;
        self.say("Setting atom values ...\n");
        while words.peek().is_some() {
            let keyword = words.choice("the keyword", &KEYWORDS)?;
            let count = match TERMS.iter().position(|own| *own == keyword) {
                Some(which) => self.set_term_types(words, which, &marks)?,
                None if keyword.starts_with("type/") => self.set_some_types(words, keyword, &chosen)?,
                None => self.set_values(words, keyword, &chosen).map(|()| chosen.len())?,
            };
            self.world.validate(words)?;
            self.say(&format!("  {count} settings made for {keyword}\n"));
        }
        Ok(())
    }

    /// Of the terms whose atoms are all marked. Like the next, it tells how many there are.
    fn set_term_types(&mut self, words: &mut Words, which: usize, marks: &[bool]) -> Result<usize> {
        let (new, mut count) = (one_type(words, &self.world.types[which + 1])?, 0);
        terms::edit(&mut self.world.system.topology, which, |kind, members| {
            if members.iter().all(|&member| marks[member as usize]) {
                *kind = new;
                count += 1;
            }
            true
        });
        Ok(count)
    }

    fn set_some_types(&mut self, words: &mut Words, keyword: &str, chosen: &[usize]) -> Result<usize> {
        let kind = one_type(words, &self.world.types[0])?;
        let marks = if keyword == "type/fraction" {
            let (fraction, seed) = (fraction(words)?, words.seed()?);
            chosen
                .iter()
                .map(|&index| ParkMiller::at(seed, self.world.wrapped(index).0).uniform() <= fraction)
                .collect()
        } else {
            let wanted = match keyword {
                "type/ratio" => (fraction(words)? * chosen.len() as f64) as usize,
                _ => words.whole("the count")?,
            };
            words.require(
                wanted <= chosen.len(),
                format_args!("there are only {} such atoms", chosen.len()),
            )?;
            subset(chosen.len(), wanted, &mut generator(words)?)
        };
        let marked = chosen.iter().zip(marks).filter(|(_, is_marked)| *is_marked);
        Ok(marked.inspect(|&(&index, _)| self.world.system.particles[index].kind = kind).count())
    }

    fn set_values(&mut self, words: &mut Words, keyword: &str, chosen: &[usize]) -> Result<()> {
        if keyword == "image" {
            for axis in 0..3 {
                let Some(value) = words.value_or_null("an image flag")? else { continue };
                let values = self.for_each_atom(words, &value)?;
                for &index in chosen {
                    let (place, mut image) = self.world.wrapped(index);
                    image[axis] = values[index].trunc();
                    let is_possible = self.world.periodic()[axis] || image[axis] == 0.0;
                    words.require(is_possible, "an axis that is not periodic has no images")?;
                    self.world.put(index, place, image);
                }
            }
            return Ok(());
        }
        let value = match words.peek() {
            Some(word) if keyword == "type" && !word.starts_with("v_") => {
                Value::Number(f64::from(one_type(words, &self.world.types[0])? + 1))
            }
            _ => words.value("the value")?,
        };
        let (values, world) = (self.for_each_atom(words, &value)?, &mut self.world);
        let axis = keyword.chars().last().and_then(|letter| "xyz".find(letter)).unwrap_or_default();
        let are_within = |least: f64, most: f64| {
            chosen.iter().all(|&index| (least..=most).contains(&values[index].trunc()))
        };
        match keyword {
            "type" => {
                let most = world.types[0].count;
                words
                    .require(are_within(1.0, most as f64), format_args!("a type must be from 1 to {most}"))?;
                chosen
                    .iter()
                    .for_each(|&index| world.system.particles[index].kind = values[index] as u32 - 1);
            }
            "mol" => {
                world.require_molecules(words)?;
                words.require(
                    are_within(0.0, LAST_ID as f64),
                    format_args!("a molecule's id must be from 0 to {LAST_ID}"),
                )?;
                let mut molecules = world.molecules();
                chosen.iter().for_each(|&index| molecules[index] = values[index] as u64);
                world.set_molecules(molecules);
            }
            "charge" => {
                let why = format_args!("the atom style `{}` has no charges", world.atom_style.name);
                words.require(world.atom_style.has_charges, why)?;
                words.require(are_within(f64::MIN, f64::MAX), "a charge must be finite")?;
                let mut charges = world.charges();
                chosen.iter().for_each(|&index| charges[index] = values[index]);
                world.system.columns.set(CHARGE, charges);
            }
            "x" | "y" | "z" => {
                for &index in chosen {
                    let (mut place, image) = world.wrapped(index);
                    place[axis] = values[index];
                    world.put(index, place, image);
                }
            }
            _ => {
                chosen.iter().for_each(|&index| world.system.particles[index].velocity[axis] = values[index])
            }
        }
        Ok(())
    }
}

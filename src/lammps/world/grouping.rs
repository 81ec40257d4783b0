//! The command `group`, and groups whose members change during a run.

use std::collections::BTreeSet;

use super::groups::{DynamicGroup, Group, MOST_GROUPS};
use crate::base::error::Result;
use crate::formats::text::is_number;
use crate::lammps::{Look, Script, Words, World};

const STYLES: [&str; 14] = [
    "region",
    "type",
    "id",
    "molecule",
    "variable",
    "include",
    "subtract",
    "union",
    "intersect",
    "dynamic",
    "static",
    "empty",
    "clear",
    "delete",
];

/// For each value, whether the rest of the command names it: by a comparison, or in a list.
fn matching(
    words: &mut Words,
    values: &[u64],
    mut label: impl FnMut(&Words, &str) -> Result<i64>,
) -> Result<Vec<bool>> {
    let mut number = |words: &Words, word: &str| match is_number(word) {
        true => words.line.integer::<i32>(word, "a value").map(i64::from),
        false => label(words, word),
    };
    let each = |test: &dyn Fn(i64) -> bool| values.iter().map(|&value| test(value as i64)).collect();
    if let Some(operator) = ["<", "<=", ">", ">=", "==", "!=", "<>"].into_iter().find(|own| words.take(own)) {
        let mut bound = || words.word("a value").and_then(|word| number(words, word));
        let (first, last) = (bound()?, if operator == "<>" { bound()? } else { 0 });
        return Ok(each(&|value| match operator {
            "<" => value < first,
            "<=" => value <= first,
            ">" => value > first,
            ">=" => value >= first,
            "==" => value == first,
            "!=" => value != first,
            _ => (first..=last).contains(&value),
        }));
    }
    words.require(words.peek().is_some(), "a value is missing")?;
    let (mut singles, mut sequences) = (BTreeSet::new(), Vec::new());
    for word in words.rest() {
        match word.split(':').map(|part| number(words, part)).collect::<Result<Vec<_>>>()?[..] {
            [single] => _ = singles.insert(single),
            [first, last] => sequences.push((first, last, 1)),
            [first, last, step] if step > 0 => sequences.push((first, last, step)),
            _ => return Err(words.error("a sequence is first:last, or first:last:step with a step above 0")),
        }
    }
    let is_in = |value: i64, &(first, last, step): &(i64, i64, i64)| {
        (first..=last).contains(&value) && (value - first) % step == 0
    };
    Ok(each(&|value| singles.contains(&value) || sequences.iter().any(|sequence| is_in(value, sequence))))
}

impl World {
    /// The group of this name, which is made if there is none.
    pub(super) fn group_or_new(&mut self, words: &Words, name: &str) -> Result<Group> {
        if let Ok(group) = self.group_named(name) {
            return Ok(group);
        }
        let free = self.groups.iter().position(String::is_empty).unwrap_or(self.groups.len());
        words.require(!name.is_empty(), "the name is missing")?;
        words.require(
            free < MOST_GROUPS,
            format_args!("there can be at most {MOST_GROUPS} groups, with `all`"),
        )?;
        self.groups.resize(self.groups.len().max(free + 1), String::new());
        self.groups[free] = name.into();
        Ok(Group(free as u8))
    }

    pub fn is_dynamic(&self, group: Group) -> bool {
        self.dynamic_groups.iter().any(|dynamic| dynamic.group == group)
    }

    /// For each atom, whether it or another atom of its molecule is marked.
    pub(super) fn whole_molecules(&self, marks: &[bool]) -> Vec<bool> {
        let molecules = self.molecules();
        let marked: BTreeSet<_> =
            molecules.iter().zip(marks).filter(|(id, is)| **is && **id > 0).map(|(id, _)| id).collect();
        molecules
            .iter()
            .zip(marks)
            .map(|(molecule, &is_marked)| is_marked || marked.contains(molecule))
            .collect()
    }

    pub(super) fn require_molecules(&self, words: &Words) -> Result<()> {
        let why = format_args!("the atom style `{}` has no molecules", self.atom_style.name);
        words.require(self.atom_style.term_kinds > 0, why)
    }

    fn combined(&self, words: &mut Words, join: fn(bool, bool) -> bool) -> Result<Vec<bool>> {
        let mut members = self.members(self.group(words)?);
        while words.peek().is_some() {
            let other = self.members(self.group(words)?);
            members.iter_mut().zip(other).for_each(|(own, other)| *own = join(*own, other));
        }
        Ok(members)
    }

    fn dynamic(&self, words: &mut Words, group: Group) -> Result<DynamicGroup> {
        let mut dynamic =
            DynamicGroup { group, parent: self.group(words)?, region: None, variable: None, every: 1 };
        let is_fit = group != Group::ALL && dynamic.parent != group && !self.is_dynamic(dynamic.parent);
        words.require(is_fit, "a dynamic group cannot be `all`, and needs a parent that is static")?;
        while words.peek().is_some() {
            match words.choice("the keyword", &["region", "var", "every"])? {
                "region" => dynamic.region = Some(self.region(words)?.0.into()),
                "var" => dynamic.variable = Some(words.word("the variable")?.into()),
                _ => dynamic.every = words.count("the interval")?,
            }
        }
        Ok(dynamic)
    }
}

impl Script {
    /// For each atom, whether the variable that the next word names is other than 0.
    pub(super) fn where_true(&self, words: &mut Words) -> Result<Vec<bool>> {
        let values = self.variable_atoms(words.word("the variable")?, &self.look());
        Ok(values.map_err(|error| words.error(error))?.into_iter().map(|value| value != 0.0).collect())
    }

    pub(super) fn read_group(&mut self, words: &mut Words) -> Result<()> {
        self.world.require_box(words)?;
        let (name, style) = (words.word("the name")?, words.choice("the style", &STYLES)?);
        let group = match style {
            "delete" | "clear" | "static" | "include" => {
                self.world.group_named(name).map_err(|error| words.error(error))?
            }
            _ => self.world.group_or_new(words, name)?,
        };
        let (world, mut members) = (&self.world, self.world.members(group));
        let numbers_only = |words: &Words, word: &str| words.line.integer(word, "a value");
        let atoms = world.system.particles.iter();
        let joining = match style {
            "region" => self.in_region(words)?,
            "type" => {
                let kinds: Vec<u64> = atoms.map(|atom| u64::from(atom.kind) + 1).collect();
                matching(words, &kinds, |words, label| {
                    world.types[0].find(&words.line, label).map(|kind| i64::from(kind) + 1)
                })?
            }
            "id" => matching(words, &atoms.map(|atom| atom.id).collect::<Vec<_>>(), numbers_only)?,
            "molecule" => world
                .require_molecules(words)
                .and_then(|()| matching(words, &world.molecules(), numbers_only))?,
            "variable" => self.where_true(words)?,
            "include" => {
                words.choice("what to include", &["molecule"]).map(|_| world.whole_molecules(&members))?
            }
            "subtract" => world.combined(words, |own, other| own && !other)?,
            "union" => world.combined(words, |own, other| own || other)?,
            "intersect" => world.combined(words, |own, other| own && other)?,
            "empty" => Vec::new(),
            "dynamic" | "static" => {
                let dynamic = (style == "dynamic").then(|| world.dynamic(words, group)).transpose()?;
                self.world.dynamic_groups.retain(|other| other.group != group);
                self.world.dynamic_groups.extend(dynamic);
                Vec::new()
            }
            _ => {
                words.require(group != Group::ALL, format_args!("cannot {style} the group `all`"))?;
                members.fill(false);
                Vec::new()
            }
        };
        if style == "delete" {
            let is_used = self.fixes.uses_group(group)
                || self.computes.uses_group(group)
                || self.outputs.dumps_group(group);
            words.require(!is_used, "a fix, a compute or a dump still uses this group")?;
            self.world.dynamic_groups.retain(|other| other.group != group);
            self.world.groups[usize::from(group.0)].clear();
        }
        members.iter_mut().zip(joining).for_each(|(member, joins)| *member |= joins);
        group.set(&mut self.world.system, &members);
        match style {
            "delete" | "clear" => {}
            _ if self.world.is_dynamic(group) => self.say(&format!("dynamic group {name} defined\n")),
            _ => self.say(&format!("{} atoms in group {name}\n", group.count(&self.world.system))),
        }
        Ok(())
    }

    /// The next step at which a dynamic group is renewed.
    pub(crate) fn next_regrouping(&self) -> u64 {
        let next =
            |dynamic: &DynamicGroup| (self.clock.step / dynamic.every + 1).saturating_mul(dynamic.every);
        self.world.dynamic_groups.iter().map(next).min().unwrap_or(u64::MAX)
    }

    /// The dynamic groups that are due and would change, with their new members. All are due as a run begins.
    pub(super) fn regrouped(&self, look: &Look) -> Result<Vec<(Group, Vec<bool>)>> {
        let (step, mut changed) = (self.clock.step, Vec::new());
        for dynamic in self
            .world
            .dynamic_groups
            .iter()
            .filter(|one| step == self.clock.first || step.is_multiple_of(one.every))
        {
            let atoms = look.atoms()?;
            let mut members = dynamic.parent.members(&atoms.system);
            if let Some(name) = &dynamic.region {
                let region = self.world.region_named(name)?.placed(&mut |name| self.variable(name, look))?;
                members
                    .iter_mut()
                    .zip(atoms.positions())
                    .for_each(|(member, &place)| *member &= region.holds(place));
            }
            if let Some(name) = &dynamic.variable {
                members
                    .iter_mut()
                    .zip(self.variable_atoms(name, look)?)
                    .for_each(|(member, value)| *member &= value != 0.0);
            }
            if members != dynamic.group.members(&atoms.system) {
                changed.push((dynamic.group, members));
            }
        }
        Ok(changed)
    }
}

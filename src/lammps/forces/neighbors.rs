//! `neighbor` and `neigh_modify`. The engine finds every pair, whatever they say; only exclusions change a force.

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::lammps::{Group, Script, Words, one_type};
use crate::scene::particles::{Exclusion, Kinship, MOST_EXCLUSIONS};

/// When LAMMPS would make its lists anew, which is also when it shrink-wraps the box.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Neighbors {
    pub every: u64,
    pub delay: u64,
    pub check: bool,
    pub once: bool,
    pub(super) skin: Option<f64>,
    /// Counted from 1.
    excluded_types: Vec<[u32; 2]>,
    excluded_groups: Vec<([Group; 2], Option<Kinship>)>,
}

impl Default for Neighbors {
    fn default() -> Self {
        let (excluded_types, excluded_groups) = Default::default();
        Self { every: 1, delay: 10, check: true, once: false, skin: None, excluded_types, excluded_groups }
    }
}

impl Script {
    pub(crate) fn skin(&self) -> f64 {
        self.forces.reneighbor.skin.unwrap_or(self.world.system.units.skin())
    }

    pub(super) fn neighbor(&mut self, words: &mut Words) -> Result<()> {
        self.forces.reneighbor.skin = Some(words.not_negative("the skin")?);
        words.choice("the style", &["bin", "nsq", "multi", "multi/old"]).map(drop)
    }

    pub(super) fn neigh_modify(&mut self, words: &mut Words) -> Result<()> {
        let keywords =
            ["every", "delay", "check", "once", "exclude", "include", "one", "page", "binsize", "cluster"];
        while let Some(keyword) = words.optional() {
            let own = &mut self.forces.reneighbor;
            match words.among(keyword, "the keyword", &keywords)? {
                "every" => own.every = words.count("the interval")?,
                "delay" => own.delay = words.whole("the delay")?,
                "check" => own.check = words.flag("check")?,
                "once" => own.once = words.flag("once")?,
                "exclude" => self.exclude(words)?,
                "include" => _ = words.choice("the group", &["all"])?,
                "cluster" => _ = words.flag("cluster")?,
                _ => _ = words.not_negative(keyword)?,
            }
        }
        Ok(())
    }

    fn exclude(&mut self, words: &mut Words) -> Result<()> {
        let (own, world) = (&mut self.forces.reneighbor, &self.world);
        let choices = ["type", "group", "molecule/intra", "molecule/inter", "molecule", "none"];
        let rule = match words.choice("the exclusion", &choices)? {
            "none" => {
                own.excluded_types.clear();
                own.excluded_groups.clear();
                return Ok(());
            }
            "type" => {
                // The box, and so the types, may come later.
                let mut kind = || match world.has_box {
                    true => one_type(words, &world.types[0]).map(|kind| kind + 1),
                    false => words.count("a type"),
                };
                let types = [kind()?, kind()?];
                own.excluded_types.extend(Some(types).filter(|types| !own.excluded_types.contains(types)));
                return Ok(());
            }
            "group" => ([world.group(words)?, world.group(words)?], None),
            "molecule/inter" => ([world.group(words)?; 2], Some(Kinship::Different)),
            _ => ([world.group(words)?; 2], Some(Kinship::Same)),
        };
        if !own.excluded_groups.contains(&rule) {
            let why = format_args!("there can be {MOST_EXCLUSIONS} exclusions of groups and molecules");
            words.require(own.excluded_groups.len() < MOST_EXCLUSIONS, why)?;
            own.excluded_groups.push(rule);
        }
        Ok(())
    }

    /// With the present members of the groups.
    pub(super) fn exclusions(&self) -> Vec<Exclusion> {
        let (own, system) = (&self.forces.reneighbor, &self.world.system);
        let ranges = |group: Group| {
            let atoms: Vec<_> =
                system.particles.iter().map(|atom| atom.id).zip(group.members(system)).collect();
            let runs = atoms.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1);
            runs.map(|run| [run[0].0, run[run.len() - 1].0]).collect()
        };
        // To LAMMPS, atoms without a molecule are all in one.
        let has_molecules = !system.molecule_ids.is_empty();
        let rules =
            own.excluded_groups.iter().filter(|rule| has_molecules || rule.1 != Some(Kinship::Different));
        let of_groups = rules.map(|&([first, second], molecules)| Exclusion {
            types: None,
            members: (first != Group::ALL).then(|| ranges(first)),
            others: (second != first).then(|| ranges(second)),
            molecules: molecules.filter(|_| has_molecules),
        });
        let of_types =
            own.excluded_types.iter().map(|&types| Exclusion { types: Some(types), ..Exclusion::default() });
        of_types.chain(of_groups).collect()
    }
}

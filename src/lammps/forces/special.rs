//! `special_bonds`.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::turns;
use crate::lammps::{Script, Words};
use crate::particles::Molecules;
use crate::system::System;

pub(super) const KEYWORDS: &str = "`lj`, `lj/coul`, `coul`, `fene`, `amber`, `charmm`, `dreiding`; `angle` and `dihedral`, for all pairs or none";
const TERMS: [&str; 2] = ["angle", "dihedral"];

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Special {
    /// Those of `lj`.
    pub weights: [f64; 3],
    /// Whether the last two hold only for pairs that share an angle or a dihedral.
    needs_term: [bool; 2],
}

impl Special {
    pub fn of(weights: [f64; 3]) -> Self {
        Self { weights, needs_term: [false; 2] }
    }

    /// The engine weighs a pair by the bonds between its atoms alone.
    pub fn weights_in(self, system: &System) -> Result<[f64; 3]> {
        let mut weights = self.weights;
        for level in (1..3).filter(|&level| self.needs_term[level - 1] && self.weights[level] < 1.0) {
            let Some(molecules) = turns::at_once(Molecules::of(system))? else { break };
            let angles = system.topology.angles.iter().map(|term| &term.members[..]);
            let terms = angles.chain(system.topology.dihedrals.iter().map(|term| &term.members[..]));
            let ends =
                terms.flat_map(|members| members.windows(level + 2)).map(|way| (way[0], way[level + 1]));
            let ends: HashSet<_> = ends.flat_map(|(a, b)| [(a, b), (b, a)]).collect();
            let mut found = [false; 2];
            for own in 0..system.particles.len() {
                for other in molecules.relatives.of(own).iter().filter(|other| other.level as usize == level)
                {
                    found[usize::from(ends.contains(&(own as u32, other.index)))] = true;
                }
            }
            if found == [true; 2] {
                let (term, last) = (TERMS[level - 1], level + 2);
                return Err(Error::input(format!(
                    "`special_bonds {term} yes` is not supported where only some of the 1-{last} pairs have such a term"
                )));
            } else if found[0] {
                weights[level] = 1.0;
            }
        }
        Ok(weights)
    }
}

impl Script {
    pub(super) fn special_bonds(&mut self, words: &mut Words) -> Result<()> {
        let Special { mut weights, mut needs_term } = Special::default();
        let keywords =
            ["lj", "lj/coul", "coul", "fene", "amber", "charmm", "dreiding", "angle", "dihedral", "extra"];
        while let Some(keyword) = words.optional() {
            match words.among(keyword, "the keyword", &keywords)? {
                "lj" | "lj/coul" => weights = words.vector("a weight")?.into(),
                "coul" => _ = words.vector("a weight")?,
                "fene" => weights = [0.0, 1.0, 1.0],
                "amber" => weights = [0.0, 0.0, 0.5],
                "charmm" => weights = [0.0; 3],
                "dreiding" => weights = [0.0, 0.0, 1.0],
                "extra" => _ = words.whole::<u32>("the room")?,
                term => needs_term[usize::from(term != TERMS[0])] = words.flag(term)?,
            }
        }
        let why = "weights lie between 0 and 1";
        words.require(weights.iter().all(|weight| (0.0..=1.0).contains(weight)), why)?;
        self.forces.special = Special { weights, needs_term };
        Ok(())
    }

    pub(crate) fn special_weights(&self) -> [f64; 3] {
        self.forces.special.weights
    }
}

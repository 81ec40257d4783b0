//! Styles and coefficients of the force field, kept as the script states them until a run needs their scene keys.

mod adapt;
mod neighbors;
mod pair;
mod pair_keys;
mod shake;
mod special;
mod tables;
mod terms;
mod writing;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Command, Part, Script, Styles, Words};
use crate::base::error::Result;
use crate::base::units::Units;
pub(crate) use crate::particles::Interactions;
use crate::scene::particles::{AngleStyle, BondStyle, Bonded, DihedralStyle, ImproperStyle, Pair};
use crate::system::System;
pub(crate) use adapt::Adapt;
use neighbors::Neighbors;
use pair::PairForces;
pub(crate) use shake::Shake;
use special::Special;
use terms::Terms;

const COEFFICIENTS: &str = "Types as numbers, ranges or labels";

pub(super) const PART: Part = Part {
    title: "Forces",
    commands: &[
        Command::new("pair_style", "", Script::pair_style),
        Command::new("pair_coeff", COEFFICIENTS, |script, words| script.pair_coeff(words, 2)),
        Command::new("pair_modify", "`mix`, `shift`, `tail`, `compute`, `pair`", Script::pair_modify),
        Command::new("bond_style", "", Script::term_style::<BondStyle>),
        Command::new("bond_coeff", COEFFICIENTS, Script::term_coeff::<BondStyle>),
        Command::new("angle_style", "", Script::term_style::<AngleStyle>),
        Command::new("angle_coeff", COEFFICIENTS, Script::term_coeff::<AngleStyle>),
        Command::new("dihedral_style", "", Script::term_style::<DihedralStyle>),
        Command::new("dihedral_coeff", COEFFICIENTS, Script::term_coeff::<DihedralStyle>),
        Command::new("improper_style", "", Script::term_style::<ImproperStyle>),
        Command::new("improper_coeff", COEFFICIENTS, Script::term_coeff::<ImproperStyle>),
        Command::new("kspace_style", "`none`", |_, words| words.choice("the style", &["none"]).map(drop)),
        Command::new("special_bonds", special::KEYWORDS, Script::special_bonds),
        Command::new("neighbor", "`bin`, `nsq`, `multi`", Script::neighbor),
        Command::new(
            "neigh_modify",
            "`exclude`, `every`, `delay`, `check`, `once`, and those that tune memory",
            Script::neigh_modify,
        ),
        Command::new("suffix", "Changes no force", Script::suffix),
        Command::new("pair_write", "`r`, `rsq`", Script::pair_write),
        Command::new("bond_write", "", Script::bond_write),
        Command::new("write_coeff", "", Script::write_coeff),
    ],
    styles: &[
        Styles { command: "pair_style", after: 0, rows: pair::rows },
        Styles { command: "bond_style", after: 0, rows: terms::rows::<BondStyle> },
        Styles { command: "angle_style", after: 0, rows: terms::rows::<AngleStyle> },
        Styles { command: "dihedral_style", after: 0, rows: terms::rows::<DihedralStyle> },
        Styles { command: "improper_style", after: 0, rows: terms::rows::<ImproperStyle> },
    ],
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Forces {
    pair: PairForces,
    /// Bonds, angles, dihedrals and impropers.
    terms: [Terms; 4],
    special: Special,
    pub reneighbor: Neighbors,
    /// What `suffix` appends to the names of styles, and whether it is switched off.
    suffix: Option<String>,
    is_suffix_off: bool,
    /// A scene's, which hold where the script has named no style.
    given: Option<Arc<(Pair, Bonded)>>,
    /// What `fix adapt` goes back to when the run ends.
    before_run: Option<Box<Self>>,
}

impl Forces {
    pub fn given(pair: Pair, bonded: Bonded) -> Self {
        Self {
            special: Special::of(bonded.pair_scale()),
            given: Some(Arc::new((pair, bonded))),
            ..Self::default()
        }
    }

    /// Takes on what a restart file keeps.
    pub fn restore(&mut self, stored: Self) {
        Self { pair: self.pair, terms: self.terms, special: self.special, given: self.given, .. } = stored;
    }

    pub fn has_only_pair_style(&self, name: &str) -> bool {
        !self.pair.is_hybrid() && !self.pair.named(name).is_empty()
    }

    pub fn end_run(&mut self) {
        if let Some(lasting) = self.before_run.take() {
            Self { pair: self.pair, terms: self.terms, .. } = *lasting;
        }
    }

    pub fn reset_skin(&mut self) {
        self.reneighbor.skin = None;
    }
}

impl Script {
    /// `[pair]` and `[bonded]` as they stand for the run in `words`.
    pub(crate) fn force_field(&self, words: &Words) -> Result<(Pair, Bonded)> {
        self.force_keys().map_err(|error| words.error(error))
    }

    fn force_keys(&self) -> Result<(Pair, Bonded)> {
        let mut pair = self.pair_keys()?;
        pair.exclude.extend(self.exclusions());
        // The engine's own skin is a share of the smallest atom, which in a real force field may be tiny.
        if self.world.system.units != Units::Lj {
            pair.skin = pair.skin.or(Some(self.skin()).filter(|&skin| skin > 0.0));
        }
        let mut bonded = self.bonded_keys()?;
        self.fixes.shake().map_or(Ok(()), |shake| shake.hold(self, &mut bonded))?;
        Ok((pair, bonded))
    }

    fn bonded_keys(&self) -> Result<Bonded> {
        let given = self.forces.given.as_deref().map(|(_, bonded)| bonded);
        Ok(Bonded {
            bonds: self.term_types(given.map(|all| &all.bonds))?,
            angles: self.term_types(given.map(|all| &all.angles))?,
            dihedrals: self.term_types(given.map(|all| &all.dihedrals))?,
            impropers: self.term_types(given.map(|all| &all.impropers))?,
            pair_scale: (self.world.types[1].count > 0)
                .then_some(self.forces.special.weights_in(&self.world.system)?),
        })
    }

    /// For whatever is computed pair by pair, or term by term.
    pub(crate) fn interactions(&self, system: &System) -> Result<Interactions> {
        let (pair, bonded) = self.force_keys()?;
        let mut all = Interactions::new(&pair, &bonded, system, self.world.boundary.periodic())?;
        all.cutoff = all.cutoff.max(self.forces.pair.idle_cutoff());
        Ok(all)
    }

    /// One row of a data file's `Coeffs` section.
    pub(crate) fn read_coefficients(&mut self, section: &str, words: &mut Words) -> Result<()> {
        match section {
            "Pair Coeffs" => self.pair_coeff(words, 1),
            "PairIJ Coeffs" => self.pair_coeff(words, 2),
            "Bond Coeffs" => self.term_coeff::<BondStyle>(words),
            "Angle Coeffs" => self.term_coeff::<AngleStyle>(words),
            "Dihedral Coeffs" => self.term_coeff::<DihedralStyle>(words),
            "Improper Coeffs" => self.term_coeff::<ImproperStyle>(words),
            _ => Err(words.unsupported(section)),
        }?;
        words.end()
    }

    fn suffix(&mut self, words: &mut Words) -> Result<()> {
        let forces = &mut self.forces;
        match words.word("the suffix")? {
            "on" | "yes" | "true" => forces.is_suffix_off = false,
            "off" | "no" | "false" => forces.is_suffix_off = true,
            first => {
                let suffix = if first == "hybrid" { words.word("the suffix")? } else { first };
                forces.suffix = Some(suffix.into());
                forces.is_suffix_off = false;
                words.skip();
            }
        }
        Ok(())
    }
}

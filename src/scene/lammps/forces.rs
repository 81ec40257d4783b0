//! The commands that set pair and bonded forces.

use std::collections::BTreeMap;

use super::Script;
use super::source::Words;
use super::system::type_range;
use crate::base::error::Result;
use crate::formats::lammps_data::{Types, coefficients, without_suffix};
use crate::formats::lammps_table;
use crate::scene::particles::{
    AngleType, BondStyle, BondType, Bonded, DihedralType, Mixing, Pair, PairEntry, PairStyle, Shift,
};

const PAIR_STYLES: [&str; 8] =
    ["lj/cut", "lj/smooth/linear", "morse", "morse/smooth/linear", "yukawa", "table", "zero", "none"];
const SLACK_BOND: BondType =
    BondType { style: BondStyle::Harmonic, k: 0.0, r0: 1.0, ..BondType::KREMER_GREST };

#[derive(Default)]
pub(super) struct Forces {
    pair: PairForces,
    pub bonds: Terms<BondType>,
    pub angles: Terms<AngleType>,
    pub dihedrals: Terms<DihedralType>,
    pair_scale: [f64; 3],
    pub skin: Option<f64>,
    /// What `suffix` appends to the names of styles, and whether it is switched off.
    suffix: Option<String>,
    is_suffix_off: bool,
}

/// What a new pair style resets.
#[derive(Default)]
struct PairForces {
    /// With its suffix, since to LAMMPS `lj/cut/opt` is another style than `lj/cut`.
    name: String,
    style: Option<&'static str>,
    cutoff: f64,
    kappa: Option<f64>,
    shifted: bool,
    tail: bool,
    mixing: Option<&'static str>,
    /// By their types, from 1, each with its line.
    entries: BTreeMap<[u32; 2], (PairEntry, usize)>,
}

/// Bonds, angles or dihedrals.
pub(super) struct Terms<T> {
    style: Option<&'static str>,
    /// By type, from 0, each with its line.
    entries: BTreeMap<usize, (T, usize)>,
}

impl<T> Default for Terms<T> {
    fn default() -> Self {
        Self { style: None, entries: BTreeMap::new() }
    }
}

impl<T: Clone> Terms<T> {
    pub fn style(&mut self, words: &mut Words, choices: &[&'static str]) -> Result<()> {
        let style = without_suffix(words.word("the style")?);
        *self = Self { style: Some(words.among(style, "the style", choices)?), ..Self::default() };
        Ok(())
    }

    /// `entry` is given the style and the numbers.
    fn set(
        &mut self,
        words: &mut Words,
        types: &Types,
        entry: &dyn Fn(&str, &[f64]) -> Result<T>,
    ) -> Result<()> {
        let style = self
            .style
            .filter(|style| *style != "none")
            .ok_or_else(|| words.error("must come after its style"))?;
        let kinds = type_range(words, types)?;
        let entry = entry(style, &words.numbers()?)?;
        self.entries.extend(kinds.map(|kind| (kind, (entry.clone(), words.line.number))));
        Ok(())
    }

    /// An entry for every type, each with its line. Without a style they are `slack`.
    fn all(&self, words: &Words, name: &str, types: &Types, slack: T) -> Result<Vec<(T, usize)>> {
        let entry = |kind: usize| match (self.style, self.entries.get(&kind)) {
            (None | Some("none"), _) => Ok((slack.clone(), words.line.number)),
            (_, Some(entry)) => Ok(entry.clone()),
            (_, None) => Err(words.error(format!("{name} type {} has no coefficients", kind + 1))),
        };
        (0..types.count).map(entry).collect()
    }
}

impl Forces {
    pub fn special_bonds(&mut self, words: &mut Words) -> Result<()> {
        self.pair_scale = [0.0; 3];
        let keywords = ["lj", "lj/coul", "coul", "fene", "amber", "charmm", "dreiding", "angle", "dihedral"];
        while let Some(keyword) = words.optional() {
            self.pair_scale = match words.among(keyword, "the keyword", &keywords)? {
                "lj" | "lj/coul" => words.vector("a weight")?.into(),
                "coul" => words.vector("a weight").map(|_| self.pair_scale)?,
                "fene" => [0.0, 1.0, 1.0],
                "amber" => [0.0, 0.0, 0.5],
                "charmm" => [0.0; 3],
                "dreiding" => [0.0, 0.0, 1.0],
                _ => words.choice("the value", &["no"]).map(|_| self.pair_scale)?,
            };
        }
        words.require(
            self.pair_scale.iter().all(|scale| (0.0..=1.0).contains(scale)),
            "weights lie between 0 and 1",
        )
    }

    pub fn suffix(&mut self, words: &mut Words) -> Result<()> {
        match words.word("the suffix")? {
            "on" | "yes" | "true" => self.is_suffix_off = false,
            "off" | "no" | "false" => self.is_suffix_off = true,
            first => {
                let suffix = if first == "hybrid" { words.word("the suffix")? } else { first };
                (self.suffix, self.is_suffix_off) = (Some(suffix.into()), false);
                words.skip();
            }
        }
        Ok(())
    }

    pub fn neighbor(&mut self, words: &mut Words) -> Result<()> {
        self.skin = Some(words.not_negative("the skin")?);
        words.choice("the style", &["bin", "nsq", "multi", "multi/old"]).map(drop)
    }

    /// For the entries of a data file, whose own lines mean nothing in the script.
    pub fn place_all_at(&mut self, line: usize) {
        self.pair.entries.values_mut().for_each(|entry| entry.1 = line);
        self.bonds.entries.values_mut().for_each(|entry| entry.1 = line);
        self.angles.entries.values_mut().for_each(|entry| entry.1 = line);
        self.dihedrals.entries.values_mut().for_each(|entry| entry.1 = line);
    }
}

impl PairForces {
    fn form(&self) -> PairStyle {
        match self.style {
            Some("morse" | "morse/smooth/linear") => PairStyle::Morse,
            Some("yukawa") => PairStyle::Yukawa,
            Some("table") => PairStyle::Table,
            _ => PairStyle::Lj,
        }
    }

    fn exerts_none(&self) -> bool {
        matches!(self.style, None | Some("zero" | "none"))
    }

    /// Whether a type is switched off for its like by a length, and so not for all others.
    fn has_only_strength(&self, kind: u32) -> bool {
        self.entries
            .get(&[kind; 2])
            .is_some_and(|(entry, _)| entry.epsilon != 0.0 && coefficients::has_no_reach(entry))
    }

    /// The entry of unlike types by the rule `sixthpower`, which scenes do not have.
    fn sixth_power_mix(&self, types: [u32; 2]) -> Option<PairEntry> {
        let [a, b] = [&self.entries.get(&[types[0]; 2])?.0, &self.entries.get(&[types[1]; 2])?.0];
        let length = |a: f64, b: f64| (0.5 * (a.powi(6) + b.powi(6))).powf(1.0 / 6.0);
        let sigma = length(a.sigma, b.sigma);
        Some(PairEntry {
            types,
            epsilon: (a.epsilon * b.epsilon).sqrt() * (a.sigma * b.sigma / (sigma * sigma)).powi(3),
            sigma,
            cutoff: Some(length(a.cutoff.unwrap_or(self.cutoff), b.cutoff.unwrap_or(self.cutoff))),
            ..a.clone()
        })
    }
}

impl Script<'_> {
    pub(super) fn pair_style(&mut self, words: &mut Words) -> Result<()> {
        let (written, forces) = (words.word("the style")?, &mut self.forces);
        let (style, pair) =
            (words.among(without_suffix(written), "the style", &PAIR_STYLES)?, &mut forces.pair);
        let suffix = forces.suffix.as_ref().filter(|_| !forces.is_suffix_off && written == style);
        let name = suffix.map_or(written.into(), |suffix| format!("{style}/{suffix}"));
        // The same style again keeps the coefficients, but not their cutoffs.
        if (pair.name != written && pair.name != name) || style == "table" {
            *pair = PairForces { name, style: Some(style), ..PairForces::default() };
        }
        pair.entries.values_mut().for_each(|(entry, _)| entry.cutoff = None);
        match style {
            "none" => {}
            "table" => {
                words.choice("the interpolation", &["lookup", "linear", "spline"])?;
                words.whole::<u32>("the number of points")?;
            }
            "yukawa" => {
                (pair.kappa, pair.cutoff) = (Some(words.positive("kappa")?), words.positive("the cutoff")?)
            }
            _ => pair.cutoff = words.positive("the cutoff")?,
        }
        self.lines.note("pair", words.line.number);
        Ok(())
    }

    /// A row of `Pair Coeffs` names one type, and the command two.
    pub(super) fn pair_coeff(&mut self, words: &mut Words, named: usize) -> Result<()> {
        let (pair, types) = (&self.forces.pair, &self.system.types[0]);
        words.require(!matches!(pair.style, None | Some("none")), "must come after `pair_style`")?;
        let mut first = type_range(words, types)?;
        let mut second = if named == 1 { first.clone() } else { type_range(words, types)? };
        if first.start() == first.end() && second.start() == second.end() && first.start() > second.start() {
            (first, second) = (second, first);
        }
        let entry = match pair.form() {
            _ if pair.exerts_none() => words.numbers().map(|_| PairEntry::default())?,
            PairStyle::Table => {
                let (file, keyword) = (words.word("the file")?, words.word("the table's keyword")?);
                // `pair_write` appends, so LAMMPS too would read a table that is there already.
                let is_unwritten = self.unwritten.iter().any(|other| other == file);
                let hint = if is_unwritten { "; `pair_write` is skipped, and does not make it" } else { "" };
                let file = self.find(file);
                let rows = lammps_table::read(&self.folder().join(&file), Some(keyword));
                let end = rows
                    .map_err(|error| words.error(format!("{error}{hint}")))?
                    .last()
                    .map(|row| row.distance);
                let cutoff =
                    if words.remaining().is_empty() { end } else { Some(words.positive("the cutoff")?) };
                PairEntry { file: Some(file), keyword: Some(keyword.into()), cutoff, ..PairEntry::default() }
            }
            form => {
                words.numbers().and_then(|numbers| coefficients::pair(&words.line, Some(form), &numbers))?
            }
        };
        let all = first
            .flat_map(|a| second.clone().filter(move |&b| a <= b).map(move |b| [a as u32 + 1, b as u32 + 1]));
        let all: Vec<_> =
            all.map(|types| (types, (PairEntry { types, ..entry.clone() }, words.line.number))).collect();
        words.require(!all.is_empty(), "names no pair of types; the lower ones come first")?;
        self.forces.pair.entries.extend(all);
        Ok(())
    }

    pub(super) fn pair_modify(&mut self, words: &mut Words) -> Result<()> {
        let pair = &mut self.forces.pair;
        words.require(pair.style.is_some(), "must come after `pair_style`")?;
        while let Some(keyword) = words.optional() {
            match words.among(keyword, "the keyword", &["shift", "tail", "mix", "table", "tabinner"])? {
                "shift" => pair.shifted = words.flag("shift")?,
                "tail" => pair.tail = words.flag("tail")?,
                "mix" => {
                    pair.mixing = Some(words.choice("the rule", &["geometric", "arithmetic", "sixthpower"])?)
                }
                // These concern charges only.
                _ => drop(words.real("a number")?),
            }
        }
        self.lines.note("pair.tail", words.line.number);
        Ok(())
    }

    pub(super) fn neigh_modify(&mut self, words: &mut Words) -> Result<()> {
        let keywords = ["every", "delay", "check", "once", "one", "page", "binsize", "cluster"];
        while let Some(keyword) = words.optional() {
            let keyword = words.among(keyword, "the keyword", &keywords)?;
            if let ("check", "no") | ("once", "yes") = (keyword, words.word("a value")?) {
                self.notice("neighbour lists are checked on every step, so pairs that the script's `neigh_modify` lets LAMMPS miss are counted");
            }
        }
        Ok(())
    }

    pub(super) fn bond_coeff(&mut self, words: &mut Words) -> Result<()> {
        let line = words.line;
        self.forces.bonds.set(words, &self.system.types[1], &|style, numbers| match style {
            "zero" => Ok(BondType { r0: numbers.first().copied().unwrap_or(SLACK_BOND.r0), ..SLACK_BOND }),
            _ => coefficients::bond(&line, Some(style), numbers),
        })
    }

    pub(super) fn angle_coeff(&mut self, words: &mut Words) -> Result<()> {
        let (line, slack) = (words.line, AngleType::SLACK);
        self.forces.angles.set(words, &self.system.types[2], &|style, numbers| match style {
            "zero" => Ok(AngleType { theta0: numbers.first().copied().unwrap_or(slack.theta0), ..slack }),
            _ => coefficients::angle(&line, numbers),
        })
    }

    pub(super) fn dihedral_coeff(&mut self, words: &mut Words) -> Result<()> {
        let line = words.line;
        self.forces.dihedrals.set(words, &self.system.types[3], &|style, numbers| match style {
            "zero" => Ok(DihedralType::SLACK),
            _ => coefficients::dihedral(&line, Some(style), numbers),
        })
    }

    /// `[pair]` as it stands for the run in `words`.
    pub(super) fn pair(&mut self, words: &Words) -> Result<Pair> {
        let (own, count) = (&self.forces.pair, self.system.types[0].count as u32);
        let mut pair =
            Pair { style: own.form(), cutoff: Some(own.cutoff), skin: self.forces.skin, ..Pair::default() };
        if own.exerts_none() {
            let entry = |kind| PairEntry { types: [kind; 2], epsilon: 0.0, ..PairEntry::default() };
            return Ok(Pair { cutoff: Some(1.0), coefficients: (1..=count).map(entry).collect(), ..pair });
        }
        if pair.style == PairStyle::Table {
            pair.cutoff =
                Some(own.entries.values().filter_map(|(entry, _)| entry.cutoff).fold(0.0, f64::max));
        }
        for types in (1..=count).flat_map(|a| (a..=count).map(move |b| [a, b])) {
            let mixes = types[0] != types[1] && matches!(pair.style, PairStyle::Lj | PairStyle::Yukawa);
            let (entry, line) = match own.entries.get(&types).cloned() {
                Some(given) => given,
                None if !mixes => {
                    return Err(
                        words.error(format!("types {} and {} have no `pair_coeff`", types[0], types[1]))
                    );
                }
                None if own.mixing == Some("arithmetic")
                    && types.iter().any(|&kind| own.has_only_strength(kind)) =>
                {
                    let [a, b] = types;
                    return Err(words.error(format!("types {a} and {b} need a `pair_coeff`, since a length of 0 is not mixed arithmetically here")));
                }
                None => match own.sixth_power_mix(types).filter(|_| own.mixing == Some("sixthpower")) {
                    Some(mixed) => (mixed, words.line.number),
                    None => continue,
                },
            };
            let entry = coefficients::without_zero_lengths(entry);
            let cutoff = entry.cutoff.filter(|&cutoff| cutoff != pair.common_cutoff());
            pair.coefficients.push(PairEntry { cutoff, kappa: own.kappa.unwrap_or(entry.kappa), ..entry });
            self.lines.note(format!("pair.coefficients.{}", pair.coefficients.len()), line);
        }
        // As in LAMMPS, only some styles heed `shift` and `tail`.
        pair.shift = match own.style {
            Some("lj/smooth/linear" | "morse/smooth/linear") => Shift::Force,
            _ if own.shifted && pair.style != PairStyle::Table => Shift::Energy,
            _ => Shift::None,
        };
        pair.tail = own.tail && own.style == Some("lj/cut");
        pair.mix = if own.mixing == Some("arithmetic") { Mixing::Arithmetic } else { Mixing::Geometric };
        Ok(pair)
    }

    /// `[bonded]` as it stands for the run in `words`, before any constraint.
    pub(super) fn bonded(&mut self, words: &Words) -> Result<Bonded> {
        fn noted<T>(lines: &mut super::Lines, name: &str, all: Vec<(T, usize)>) -> Vec<T> {
            (1..).zip(&all).for_each(|(kind, (_, line))| lines.note(format!("bonded.{name}.{kind}"), *line));
            all.into_iter().map(|(entry, _)| entry).collect()
        }
        let (forces, [_, bonds, angles, dihedrals], lines) =
            (&self.forces, &self.system.types, &mut self.lines);
        Ok(Bonded {
            bonds: noted(lines, "bonds", forces.bonds.all(words, "bond", bonds, SLACK_BOND)?),
            angles: noted(lines, "angles", forces.angles.all(words, "angle", angles, AngleType::SLACK)?),
            dihedrals: noted(
                lines,
                "dihedrals",
                forces.dihedrals.all(words, "dihedral", dihedrals, DihedralType::SLACK)?,
            ),
            pair_scale: (bonds.count > 0).then_some(forces.pair_scale),
        })
    }

    /// Whether bonds and angles have lengths and angles for a constraint to hold.
    pub(super) fn has_rest_shape(&self) -> [bool; 2] {
        [self.forces.bonds.style, self.forces.angles.style].map(|style| !matches!(style, None | Some("none")))
    }
}

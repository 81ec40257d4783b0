//! The commands that set pair and bonded forces.

use std::collections::BTreeMap;

use super::Script;
use super::source::Words;
use super::system::type_range;
use crate::base::error::Result;
use crate::formats::lammps_data::{Types, coefficients, without_suffix};
use crate::formats::lammps_table;
use crate::formats::text::TextFile;
use crate::laws::parameter::{Bound, EPSILON};
use crate::scene::particles::{
    AngleStyle, BondStyle, Bonded, DihedralStyle, Mixing, Pair, PairEntry, PairStyle, Shift, Style,
    TermStyle, TermType,
};

/// With more types, a scene does not list the pairs that mixing gives too: `pair_coeff * *` can name 500,000.
const LISTED_TYPES: u32 = 32;

#[derive(Default)]
pub(super) struct Forces {
    pair: PairForces,
    pub bonds: Terms<BondStyle>,
    pub angles: Terms<AngleStyle>,
    pub dihedrals: Terms<DihedralStyle>,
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
    /// What stands before the cutoff.
    common: Vec<f64>,
    shifted: bool,
    tail: bool,
    mixing: Mixing,
    /// By their types, from 1, each with its line.
    entries: BTreeMap<[u32; 2], (PairEntry, usize)>,
}

/// Bonds, angles or dihedrals.
pub(super) struct Terms<S> {
    /// Absent for `none` too.
    style: Option<&'static str>,
    /// By type, from 0, each with its line.
    entries: BTreeMap<usize, (TermType<S>, usize)>,
}

impl<S> Default for Terms<S> {
    fn default() -> Self {
        Self { style: None, entries: BTreeMap::new() }
    }
}

impl<S: TermStyle> Terms<S> {
    pub fn style(&mut self, words: &mut Words) -> Result<()> {
        let choices = [&coefficients::term_styles::<S>()[..], &["zero", "none"]].concat();
        let style = without_suffix(words.word("the style")?);
        let style = words.among(style, "the style", &choices)?;
        *self = Self { style: Some(style).filter(|&style| style != "none"), ..Self::default() };
        Ok(())
    }

    pub fn coeff(&mut self, words: &mut Words, types: &Types) -> Result<()> {
        let style = self.style.ok_or_else(|| words.error("must come after its style"))?;
        let kinds = type_range(words, types)?;
        let entry = match (style, &words.numbers()?[..]) {
            // It takes a length or an angle, for a constraint.
            ("zero", &[rest, ..]) if S::ALL[0].law().may_be_rigid => TermType::new(S::ALL[0], &[0.0, rest]),
            ("zero", _) => TermType::SLACK,
            (_, numbers) => coefficients::term(&words.line, Some(style), numbers)?,
        };
        self.entries.extend(kinds.map(|kind| (kind, (entry.clone(), words.line.number))));
        Ok(())
    }

    /// An entry for every type. Without a style they exert no force.
    fn all(&self, words: &Words, types: &Types, lines: &mut super::Lines) -> Result<Vec<TermType<S>>> {
        let entry = |kind: usize| {
            let (entry, line) = match (self.style, self.entries.get(&(kind - 1))) {
                (None, _) => (TermType::SLACK, words.line.number),
                (_, Some(entry)) => entry.clone(),
                (_, None) => return Err(words.error(format!("{} type {kind} has no coefficients", S::KIND))),
            };
            lines.note(format!("bonded.{}s.{kind}", S::KIND), line);
            Ok(entry)
        };
        (1..=types.count).map(entry).collect()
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
        let why = "weights lie between 0 and 1";
        words.require(self.pair_scale.iter().all(|scale| (0.0..=1.0).contains(scale)), why)
    }

    pub fn suffix(&mut self, words: &mut Words) -> Result<()> {
        match words.word("the suffix")? {
            "on" | "yes" | "true" => self.is_suffix_off = false,
            "off" | "no" | "false" => self.is_suffix_off = true,
            first => {
                let suffix = if first == "hybrid" { words.word("the suffix")? } else { first };
                self.suffix = Some(suffix.into());
                self.is_suffix_off = false;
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
    /// With whether its force is shifted.
    fn form(&self) -> (PairStyle, bool) {
        let other = if self.style == Some("table") { PairStyle::Table } else { PairStyle::Lj };
        let named = PairStyle::lammps_names().find(|(name, ..)| Some(*name) == self.style);
        named.map_or((other, false), |(_, style, is_smooth)| (style, is_smooth))
    }

    fn exerts_none(&self) -> bool {
        matches!(self.style, None | Some("zero" | "none"))
    }
}

impl Script {
    pub(super) fn pair_style(&mut self, words: &mut Words) -> Result<()> {
        let (written, forces) = (words.word("the style")?, &mut self.forces);
        let names: Vec<_> =
            PairStyle::lammps_names().map(|own| own.0).chain(["table", "zero", "none"]).collect();
        let (style, pair) = (words.among(without_suffix(written), "the style", &names)?, &mut forces.pair);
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
            _ => {
                let common =
                    pair.form().0.lammps_parameters().1.iter().map(|parameter| match parameter.bound {
                        Bound::Positive => words.positive(parameter.key),
                        _ => words.real(parameter.key),
                    });
                pair.common = common.collect::<Result<_>>()?;
                pair.cutoff = words.positive("the cutoff")?;
            }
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
        let entry = match pair.form().0 {
            _ if pair.exerts_none() => words.numbers().map(|_| PairEntry::default())?,
            PairStyle::Table => {
                let (file, keyword) = (words.word("the file")?, words.word("the table's keyword")?);
                // `pair_write` appends, so LAMMPS too would read a table that is there already.
                let is_unwritten = self.unwritten.iter().any(|other| other == file);
                let hint = if is_unwritten { "; `pair_write` is skipped, and does not make it" } else { "" };
                let file = self.find(file);
                let rows = TextFile::read(&self.folder().join(&file))
                    .and_then(|text| lammps_table::parse(&text, Some(keyword)));
                let end = rows
                    .map_err(|error| words.error(format!("{error}{hint}")))?
                    .last()
                    .map(|row| row.distance);
                let cutoff =
                    if words.remaining().is_empty() { end } else { Some(words.positive("the cutoff")?) };
                PairEntry { file: Some(file), keyword: Some(keyword.into()), cutoff, ..PairEntry::default() }
            }
            form => words
                .numbers()
                .and_then(|numbers| coefficients::pair(&words.line, form, &numbers, &pair.common))?,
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
                    pair.mixing =
                        match words.choice("the rule", &["geometric", "arithmetic", "sixthpower"])? {
                            "geometric" => Mixing::Geometric,
                            "arithmetic" => Mixing::Arithmetic,
                            _ => Mixing::SixthPower,
                        }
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

    /// `[pair]` as it stands for the run in `words`.
    pub(super) fn pair(&mut self, words: &Words) -> Result<Pair> {
        let (own, count) = (&self.forces.pair, self.system.types[0].count as u32);
        let ((style, is_smooth), skin) = (own.form(), self.forces.skin);
        let mut pair = Pair { style, cutoff: Some(own.cutoff), skin, mix: own.mixing, ..Pair::default() };
        if own.exerts_none() {
            let values = || [(&EPSILON, 0.0)].into_iter().collect();
            let entry = |kind| PairEntry { types: [kind; 2], values: values(), ..PairEntry::default() };
            return Ok(Pair {
                cutoff: Some(1.0),
                mix: Mixing::Geometric,
                coefficients: (1..=count).map(entry).collect(),
                ..pair
            });
        }
        if pair.style == PairStyle::Table {
            pair.cutoff =
                Some(own.entries.values().filter_map(|(entry, _)| entry.cutoff).fold(0.0, f64::max));
        }
        // A type that a length of 0 switches off for its like is not so for all others.
        let has_only_strength =
            |entry| coefficients::has_strength(style, entry) && coefficients::has_no_reach(entry);
        // Scenes do not have this rule.
        let is_stated = own.mixing == Mixing::SixthPower;
        for types in (1..=count).flat_map(|a| (a..=count).map(move |b| [a, b])) {
            let mixes = types[0] != types[1] && style != PairStyle::Table && style.law().lammps.mixes;
            let like = types.map(|kind| own.entries.get(&[kind; 2]).map(|(entry, _)| entry));
            let mixed = like[0].zip(like[1]).filter(|_| mixes).map(|like| pair.mixed(like.into()));
            let [a, b] = types;
            let (entry, line) = match (own.entries.get(&types), mixed) {
                (Some(given), mixed)
                    if count <= LISTED_TYPES || is_stated || mixed.as_ref() != Some(&given.0) =>
                {
                    given.clone()
                }
                (None, _) if !mixes => {
                    return Err(words.error(format!("types {a} and {b} have no `pair_coeff`")));
                }
                (None, _)
                    if own.mixing == Mixing::Arithmetic
                        && like.into_iter().flatten().any(has_only_strength) =>
                {
                    let why = "since a length of 0 is not mixed arithmetically here";
                    return Err(words.error(format!("types {a} and {b} need a `pair_coeff`, {why}")));
                }
                (None, Some(mixed)) if is_stated => (mixed, words.line.number),
                _ => continue,
            };
            let mut entry = coefficients::without_zero_lengths(style, entry);
            entry.cutoff.take_if(|cutoff| Some(*cutoff) == pair.cutoff);
            // A later `pair_style` may have changed them.
            let common = style.lammps_parameters().1.iter().zip(&own.common);
            common.for_each(|(parameter, value)| entry.values.set(parameter, *value));
            pair.coefficients.push(entry);
            self.lines.note(format!("pair.coefficients.{}", pair.coefficients.len()), line);
        }
        // As in LAMMPS, only some styles heed `shift` and `tail`.
        pair.shift = match () {
            () if is_smooth => Shift::Force,
            () if own.shifted && style != PairStyle::Table => Shift::Energy,
            () => Shift::None,
        };
        pair.tail = own.tail && !is_smooth && style.law().lammps.has_tail;
        if is_stated {
            pair.mix = Mixing::Geometric;
        }
        Ok(pair)
    }

    /// `[bonded]` as it stands for the run in `words`, before any constraint.
    pub(super) fn bonded(&mut self, words: &Words) -> Result<Bonded> {
        let (forces, [_, bonds, angles, dihedrals], lines) =
            (&self.forces, &self.system.types, &mut self.lines);
        Ok(Bonded {
            bonds: forces.bonds.all(words, bonds, lines)?,
            angles: forces.angles.all(words, angles, lines)?,
            dihedrals: forces.dihedrals.all(words, dihedrals, lines)?,
            impropers: Vec::new(),
            pair_scale: (bonds.count > 0).then_some(forces.pair_scale),
        })
    }

    /// Whether bonds and angles have lengths and angles for a constraint to hold.
    pub(super) fn has_rest_shape(&self) -> [bool; 2] {
        [self.forces.bonds.style.is_some(), self.forces.angles.style.is_some()]
    }
}

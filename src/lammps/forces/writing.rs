//! The force field in files: tables, commands, and the sections of a data file.

use std::fmt::Write;

use super::pair::SubStyle;
use super::tables;
use super::terms::KINDS;
use crate::base::error::Result;
use crate::formats::text::TextFile;
use crate::lammps::{Script, Words, general, one_type};
use crate::particles::Interactions;
use crate::scene::particles::{Bonded, Pair, PairStyle};
use crate::system::System;

/// Each after a space, as LAMMPS prints them unless that would lose digits.
fn columns(numbers: impl IntoIterator<Item = f64>) -> String {
    let exact = |number| {
        [6, 15, 16, 17]
            .map(|digits| general(number, digits))
            .into_iter()
            .find(|text| text.parse() == Ok(number))
    };
    numbers.into_iter().map(|number| format!(" {}", exact(number).unwrap_or_default())).collect()
}

impl SubStyle {
    /// Those of `pair_coeff`, with the cutoffs if they are `whole`.
    fn row(&self, types: [u32; 2], is_whole: bool) -> Option<String> {
        let entry = self.entry_of(types)?;
        let parameters = if is_whole { self.style().0.lammps_parameters().0 } else { self.required() };
        let numbers = parameters.iter().map(|parameter| entry.values.get(parameter));
        let core = if entry.style == Some(PairStyle::CosineWca) { " wca" } else { "" };
        Some(columns(numbers.chain(entry.cutoff.filter(|_| is_whole))) + core)
    }
}

impl Script {
    /// The kind, the style and the rows of all that has one style and no table.
    fn coefficient_rows(&self, is_pair_ij: bool) -> Vec<(&'static str, &str, Vec<String>)> {
        let (pair, count) = (&self.forces.pair, self.world.types[0].count as u32);
        let plain = pair.parts.first().filter(|part| !pair.is_hybrid() && !part.style().0.has_file());
        let of_pairs = plain.and_then(|part| {
            let types =
                (1..=count).flat_map(|a| (a..=if is_pair_ij { count } else { a }).map(move |b| [a, b]));
            let start = |[a, b]: [u32; 2]| if is_pair_ij { format!("{a} {b}") } else { a.to_string() };
            let rows = types.map(|types| Some(start(types) + &part.row(types, is_pair_ij)?));
            Some(("pair", &*part.name, rows.collect::<Option<_>>()?))
        });
        let all = KINDS.into_iter().zip(&self.forces.terms).zip(&self.world.types[1..]);
        let of_terms = all.filter_map(|((kind, terms), types)| {
            let is_whole = types.count > 0 && terms.entries.len() == types.count;
            let rows = terms
                .entries
                .iter()
                .map(|(kind, own)| format!("{}{}", kind + 1, columns(own.numbers.clone())));
            (is_whole && !["hybrid", "table"].contains(&&*terms.name))
                .then(|| (kind, &*terms.name, rows.collect()))
        });
        of_pairs.into_iter().chain(of_terms).collect()
    }

    /// Of a data file, each after an empty line. `pairs` is `ii` or `ij`.
    pub(crate) fn coefficient_sections(&self, pairs: &str) -> String {
        let is_pair_ij = pairs == "ij";
        let section = |(kind, style, rows): (&str, &str, Vec<String>)| {
            let ending = if kind == "pair" && is_pair_ij { "IJ" } else { "" };
            format!(
                "\n{}{}{ending} Coeffs # {style}\n\n{}\n",
                kind[..1].to_uppercase(),
                &kind[1..],
                rows.join("\n")
            )
        };
        self.coefficient_rows(is_pair_ij).into_iter().map(section).collect()
    }

    pub(super) fn write_coeff(&mut self, words: &mut Words) -> Result<()> {
        self.world.require_box(words)?;
        self.force_field(words)?;
        let (file, mut text) =
            (words.word("the file")?, "# LAMMPS coeff file via write_coeff, from Mesoscope\n".to_owned());
        for (kind, style, rows) in self.coefficient_rows(true) {
            let commands: String = rows.iter().map(|row| format!("{kind}_coeff {row}\n")).collect();
            _ = writeln!(text, "# {kind}_style {style}\n{commands}");
        }
        self.outbox.save(file, text).map_err(|error| words.error(error))
    }

    /// Of no atoms, for asking about types.
    fn laws(&self, pair: &Pair, bonded: &Bonded, words: &Words) -> Result<Interactions> {
        let system = System { masses: self.world.system.masses.clone(), ..System::default() };
        Interactions::new(pair, bonded, &system, [false; 3]).map_err(|error| words.error(error))
    }

    pub(super) fn pair_write(&mut self, words: &mut Words) -> Result<()> {
        words.require(!self.forces.pair.parts.is_empty(), "must come after `pair_style`")?;
        let [a, b] = [one_type(words, &self.world.types[0])?, one_type(words, &self.world.types[0])?];
        let (points, spacing) = (tables::points(words)?, words.choice("the spacing", &["r", "rsq"])?);
        let [inner, outer] = [words.positive("the inner distance")?, words.positive("the outer distance")?];
        words.require(inner < outer, "the inner distance comes first")?;
        let pair = self.pair_keys().map_err(|error| words.error(error))?;
        let laws = self.laws(&pair, &Bonded::default(), words)?;
        let row = |k: usize| {
            let between = |from: f64, to: f64| from + (to - from) * k as f64 / (points - 1) as f64;
            let r2 = if spacing == "r" {
                between(inner, outer).powi(2)
            } else {
                between(inner * inner, outer * outer)
            };
            let own = laws.between_types(a, b, r2);
            [r2.sqrt(), own.energy, own.force_over_r * r2.sqrt()]
        };
        let title = format!("Pair potential {} for atom types {} {}", self.forces.pair.name, a + 1, b + 1);
        let range = format!("{} {} {}", spacing.to_uppercase(), general(inner, 15), general(outer, 15));
        self.append_table(words, [&title, &range], (0..points).map(row).collect())?;
        // Charges, which no style has.
        words.numbers().map(drop)
    }

    pub(super) fn bond_write(&mut self, words: &mut Words) -> Result<()> {
        let (kind, points) = (one_type(words, &self.world.types[1])?, tables::points(words)?);
        let [inner, outer] = [words.positive("the inner distance")?, words.positive("the outer distance")?];
        words.require(inner < outer, "the inner distance comes first")?;
        let rest = self.rest_of(0, kind).ok_or_else(|| words.error("must come after `bond_coeff`"))?;
        let bonded = self.bonded_keys().map_err(|error| words.error(error))?;
        let laws = self.laws(&Pair::default(), &bonded, words)?;
        let row = |k: usize| {
            let r = inner + (outer - inner) / (points - 1) as f64 * k as f64;
            let [energy, force] = laws.bond(kind, r);
            [r, energy, force]
        };
        let title = format!("Bond potential {} for bond type {}", self.forces.terms[0].name, kind + 1);
        self.append_table(
            words,
            [&title, &format!("EQ {}", general(rest, 15))],
            (0..points).map(row).collect(),
        )?;
        words.numbers().map(drop)
    }

    /// To the file, and under the keyword, that the next words name. A file from before this script is begun anew,
    /// since its tables of the same keyword would be found first.
    fn append_table(
        &mut self,
        words: &mut Words,
        [title, parameters]: [&str; 2],
        rows: Vec<[f64; 3]>,
    ) -> Result<()> {
        let (file, keyword) = (words.word("the file")?, words.word("the table's keyword")?);
        let lack = rows.iter().find(|row| !row.iter().all(|number| number.is_finite()));
        lack.map_or(Ok(()), |[r, ..]| {
            Err(words.error(format!("the potential has no finite value at r = {r}")))
        })?;
        let earlier = || TextFile::read(&self.find_file(file)?).map(|earlier| earlier.text().to_owned());
        let mut text = match self.outbox.has_saved(file) {
            true => earlier().map_err(|error| words.error(error))?,
            false => format!("# UNITS: {} Created by {}\n", self.world.system.units.name(), words.command),
        };
        _ = writeln!(text, "# {title}: i,r,energy,force\n\n{keyword}\nN {} {parameters}\n", rows.len());
        for (number, row) in (1..).zip(rows) {
            _ = writeln!(text, "{number} {}", row.map(|number| general(number, 15)).join(" "));
        }
        self.outbox.save(file, text).map_err(|error| words.error(error))
    }
}

//! From `[pair]` to a [`Law`] for every two types.

mod fit;
mod formula;
pub(crate) mod law;

use std::f64::consts::PI;
use std::path::Path;

pub(crate) use fit::Segment;
use formula::Formula;
pub(crate) use law::Law;

use crate::base::error::{Error, Result, require};
use crate::compute::Precision;
use crate::formats::lammps_table::{self, Row};
use crate::formats::text::TextFile;
use crate::frame::PotentialCurve;
use crate::scene::particles::{Algorithm, LJ_MINIMUM, Mixing, Pair, PairEntry, PairStyle, Shift};

#[derive(Clone)]
pub(crate) struct Potential {
    pub types: usize,
    /// Row-major over two types.
    pub laws: Vec<Law<f64>>,
    pub tables: Vec<Segment<f64>>,
    /// How large each type is.
    pub diameters: Vec<f64>,
    pub notices: Vec<String>,
}

/// The entry for two types, and the scene key that its errors belong to.
struct Source<'a> {
    pair: &'a Pair,
    entry: PairEntry,
    key: String,
}

impl Potential {
    pub fn new(pair: &Pair, types: usize, folder: &Path, precision: Precision) -> Result<Self> {
        for (number, entry) in (1..).zip(&pair.coefficients) {
            let exists = entry.types.iter().all(|&kind| kind as usize <= types);
            require(
                exists,
                &format!("pair.coefficients.{number}.types"),
                format_args!("the system has only {types} type(s)"),
            )?;
        }
        let diameters = diameters(pair, types);
        let mut potential = Self {
            types,
            laws: vec![Law::default(); types * types],
            tables: Vec::new(),
            diameters,
            notices: Vec::new(),
        };
        for (a, b) in type_pairs(types) {
            let law = potential.build(&Source::of(pair, [a as u32 + 1, b as u32 + 1]), folder, precision)?;
            (potential.laws[a * types + b], potential.laws[b * types + a]) = (law, law);
        }
        Ok(potential)
    }

    /// The longest cutoff between types that are present; infinite without a cutoff.
    pub fn cutoff(&self, populations: &[usize]) -> f64 {
        let present = type_pairs(self.types).filter(|&(a, b)| populations[a] > 0 && populations[b] > 0);
        present.map(|(a, b)| self.laws[a * self.types + b].cutoff_squared.sqrt()).fold(0.0, f64::max)
    }

    /// The energy and the virial of all pairs beyond their cutoffs in a uniform fluid, times the volume.
    pub fn tail(&self, populations: &[usize], dimension: usize) -> (f64, f64) {
        const INTERVALS: u32 = 4000;
        let sphere = if dimension == 3 { 4.0 * PI } else { 2.0 * PI };
        let (mut energy, mut virial) = (0.0, 0.0);
        for (index, law) in self.laws.iter().enumerate() {
            // WCA, the one law that is shifted when tails are on, ends at its cutoff.
            if law.energy_shift != 0.0 || law.cutoff_squared.is_infinite() {
                continue;
            }
            let pairs = 0.5 * populations[index / self.types] as f64 * populations[index % self.types] as f64;
            // Simpson's rule in x = cutoff / r; the integrand vanishes at x = 0.
            for point in 1..=INTERVALS {
                let x = f64::from(point) / f64::from(INTERVALS);
                let r = law.cutoff_squared.sqrt() / x;
                let simpson = if point == INTERVALS { 1.0 } else { f64::from(2 + 2 * (point % 2)) }
                    / f64::from(3 * INTERVALS);
                let weight = pairs * sphere * simpson * r.powi(dimension as i32) / x;
                let (u, force_over_r) = law.evaluate(r * r, &[]);
                (energy, virial) = (energy + weight * u, virial + weight * force_over_r * r * r);
            }
        }
        (energy, virial)
    }

    /// Each law as the kernels compute it, from well inside the core to a little past its cutoff.
    pub fn curves(&self) -> Vec<PotentialCurve> {
        const POINTS: u32 = 400;
        let curve = |(a, b): (usize, usize)| {
            let law = &self.laws[a * self.types + b];
            let (cutoff, contact) =
                (law.cutoff_squared.sqrt(), 0.5 * (self.diameters[a] + self.diameters[b]));
            let (from, to) =
                (0.5 * contact.min(cutoff), if cutoff.is_finite() { 1.2 * cutoff } else { 4.0 * contact });
            let point = |index| {
                let r = from + (to - from) * f64::from(index) / f64::from(POINTS);
                let (energy, force_over_r) =
                    if r < cutoff { law.evaluate(r * r, &self.tables) } else { (0.0, 0.0) };
                [r, energy, force_over_r * r]
            };
            PotentialCurve {
                types: [a as u32 + 1, b as u32 + 1],
                cutoff,
                points: (0..=POINTS).map(point).collect(),
            }
        };
        type_pairs(self.types).map(curve).collect()
    }

    fn build(&mut self, source: &Source, folder: &Path, precision: Precision) -> Result<Law<f64>> {
        let (pair, entry) = (source.pair, &source.entry);
        let mut cutoff = source.cutoff();
        let mut law = match source.style() {
            PairStyle::Wca => return Ok(Law::wca(entry.epsilon, entry.sigma)),
            PairStyle::Lj => Law::lennard_jones(entry.epsilon, entry.sigma),
            PairStyle::Morse => {
                Law { form: law::MORSE, a: entry.epsilon, b: entry.alpha, c: source.r0(), ..Law::default() }
            }
            PairStyle::Yukawa => {
                Law { form: law::YUKAWA, a: entry.epsilon, b: entry.kappa, ..Law::default() }
            }
            PairStyle::Table | PairStyle::Formula => {
                require(!pair.tail, "pair.tail", "a tabulated potential is not known beyond its cutoff")?;
                let law;
                (law, cutoff) = self.tabulate(source, cutoff, folder, precision)?;
                law
            }
        };
        if pair.kernel.parts().0 == Algorithm::NoCutoff && law.form != law::TABULATED {
            return Ok(Law { cutoff_squared: f64::INFINITY, ..law });
        }
        law.cutoff_squared = cutoff * cutoff;
        let (energy, force_over_r) = law.evaluate(law.cutoff_squared, &self.tables);
        match pair.shift {
            Shift::None => {}
            Shift::Energy => law.energy_shift = energy,
            Shift::Force => {
                (law.force_shift, law.energy_shift) =
                    (force_over_r * cutoff, energy + force_over_r * law.cutoff_squared)
            }
        }
        Ok(law)
    }

    /// The law, and its cutoff, which a table may bring nearer.
    fn tabulate(
        &mut self,
        source: &Source,
        mut cutoff: f64,
        folder: &Path,
        precision: Precision,
    ) -> Result<(Law<f64>, f64)> {
        let (pair, entry) = (source.pair, &source.entry);
        let tolerance = pair.tolerance.unwrap_or(if precision == Precision::Single { 1e-6 } else { 1e-9 });
        let cutoff_key = source.key("cutoff", entry.cutoff.is_some());
        let (key, inner, fit, mut rows);
        if source.style() == PairStyle::Formula {
            key = source.key("formula", entry.formula.is_some());
            let constants = [
                ("epsilon", entry.epsilon),
                ("sigma", entry.sigma),
                ("alpha", entry.alpha),
                ("r0", source.r0()),
                ("kappa", entry.kappa),
                ("rc", cutoff),
            ];
            let formula = Formula::parse(entry.formula.as_ref().unwrap_or(&pair.formula), &constants)
                .map_err(|why| Error::key(&key, why))?;
            (inner, rows) = (pair.inner * entry.sigma, Vec::new());
            require(
                cutoff > inner,
                &cutoff_key,
                format_args!("must be above {inner}, where the formula's table starts (pair.inner)"),
            )?;
            let outer_energy = formula.at(cutoff).0;
            fit = if outer_energy.is_finite() {
                fit::fit(|r| -formula.at(r).1, inner, cutoff, outer_energy, tolerance)
            } else {
                Err(cutoff)
            };
        } else {
            key = source.key("file", entry.file.is_some());
            let file = entry
                .file
                .as_ref()
                .or(pair.file.as_ref())
                .ok_or_else(|| Error::key(&key, "the style `table` needs a LAMMPS table file"))?;
            let path = folder.join(file);
            rows = lammps_table::read(
                &path,
                entry.keyword.as_ref().or(pair.keyword.as_ref()).map(String::as_str),
            )?;
            let table = TextFile::read(&path)?;
            let unended = table.unended(table.text().contains("Created by pair_write"))?;
            self.notices.extend(unended.filter(|notice| !self.notices.contains(notice)));
            inner = rows[0].distance;
            let end = rows[rows.len() - 1].distance;
            cutoff = entry.cutoff.or(pair.cutoff).unwrap_or(end);
            require(
                cutoff > inner && cutoff <= end * (1.0 + 1e-12),
                &cutoff_key,
                format_args!("must lie within the table, which runs from {inner} to {end}"),
            )?;
            cutoff = lammps_table::cut_at_drop(&mut rows).map_or(cutoff, |drop| drop.min(cutoff));
            fit = fit::fit(
                |r| fit::force_between_rows(&rows, r),
                inner,
                cutoff,
                fit::energy_between_rows(&rows, cutoff),
                tolerance,
            );
        }
        let fit = fit.map_err(|r| Error::key(&key, format!("has no finite value at r = {r:.4}")))?;
        if fit.error > tolerance {
            let what = format!(
                "the force is not smooth enough to be fitted to {tolerance:e}; the best fit is within {:.1e}",
                fit.error
            );
            require(pair.tolerance.is_none(), "pair.tolerance", &what)?;
            self.notices.push(format!("{key}: {what}"));
        }
        let segments = fit.segments.len() as u32;
        let law = Law {
            form: law::TABULATED,
            a: inner,
            b: f64::from(segments) / (cutoff - inner),
            first_segment: self.tables.len() as u32,
            segments,
            ..Law::default()
        };
        self.tables.extend(fit.segments);
        let disagrees = |row: &&Row| {
            (law.evaluate(row.distance.powi(2), &self.tables).0 - row.energy).abs()
                > 0.01 * row.energy.abs().max(1.0)
        };
        if let Some(row) = rows.iter().rev().filter(|row| row.distance <= cutoff).find(disagrees) {
            self.notices.push(format!("{key}: the forces are not the slope of the energies, from r = {} inwards; the forces are used", row.distance));
        }
        Ok((law, cutoff))
    }
}

/// How large each type is drawn and kept apart at the start: where Lennard-Jones crosses zero.
pub(crate) fn diameters(pair: &Pair, types: usize) -> Vec<f64> {
    (1..=types as u32).map(|kind| pair.diameter(&Source::of(pair, [kind; 2]).entry)).collect()
}

/// The entry of every two types, with its style, cutoff and `r0` stated.
pub(super) fn entries(pair: &Pair, types: usize) -> Vec<PairEntry> {
    let entry = |(a, b): (usize, usize)| {
        let types = [a as u32 + 1, b as u32 + 1];
        let source = Source::of(pair, types);
        let cutoff = match source.style() {
            PairStyle::Wca => LJ_MINIMUM * source.entry.sigma,
            _ => source.cutoff(),
        };
        PairEntry {
            types,
            style: Some(source.style()),
            cutoff: Some(cutoff),
            r0: Some(source.r0()),
            ..source.entry
        }
    };
    type_pairs(types).map(entry).collect()
}

/// An entry for `types` that changes nothing. What is common to all pairs, it leaves common.
pub(crate) fn mixed_entry(pair: &Pair, types: [u32; 2]) -> PairEntry {
    let source = Source::of(pair, types);
    let r0 = source.entry.r0.filter(|_| source.style() == PairStyle::Morse);
    PairEntry { cutoff: source.entry.cutoff.filter(|&own| Some(own) != pair.cutoff), r0, ..source.entry }
}

fn type_pairs(types: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..types).flat_map(move |a| (a..types).map(move |b| (a, b)))
}

impl<'a> Source<'a> {
    /// The scene's entry for `types`, or else the defaults for like types and a mixture for unlike.
    fn of(pair: &'a Pair, types: [u32; 2]) -> Self {
        let listed = pair
            .coefficients
            .iter()
            .position(|entry| entry.types == types || entry.types == [types[1], types[0]]);
        if let Some(index) = listed {
            return Self {
                pair,
                entry: pair.coefficients[index].clone(),
                key: format!("pair.coefficients.{}", index + 1),
            };
        }
        let mut entry = PairEntry { types, ..PairEntry::default() };
        if types[0] != types[1] {
            let [first, second] = types.map(|kind| Self::of(pair, [kind; 2]));
            let length = |a: f64, b: f64| match pair.mix {
                _ if a == b => a,
                Mixing::Geometric => (a * b).sqrt(),
                Mixing::Arithmetic => 0.5 * (a + b),
            };
            let (a, b) = (&first.entry, &second.entry);
            entry = PairEntry {
                epsilon: (a.epsilon * b.epsilon).abs().sqrt().copysign(a.epsilon + b.epsilon),
                sigma: length(a.sigma, b.sigma),
                cutoff: a.cutoff.or(b.cutoff).map(|_| length(first.cutoff(), second.cutoff())),
                alpha: 0.5 * (a.alpha + b.alpha),
                r0: Some(length(first.r0(), second.r0())),
                kappa: 0.5 * (a.kappa + b.kappa),
                style: a.style.filter(|_| a.style == b.style),
                ..entry
            };
        }
        Self { pair, entry, key: "pair".into() }
    }

    fn style(&self) -> PairStyle {
        self.entry.style.unwrap_or(self.pair.style)
    }

    fn cutoff(&self) -> f64 {
        self.entry.cutoff.unwrap_or(self.pair.usual_cutoff(&self.entry))
    }

    fn r0(&self) -> f64 {
        self.entry.r0.unwrap_or(LJ_MINIMUM * self.entry.sigma)
    }

    fn key(&self, name: &str, in_entry: bool) -> String {
        format!("{}.{name}", if in_entry { &self.key } else { "pair" })
    }
}

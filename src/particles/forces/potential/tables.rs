//! Tables and formulas, fitted once for all the pairs of types that share them.

use std::collections::HashMap;
use std::path::Path;

use super::fit;
use crate::base::error::{Error, Result, require};
use crate::compute::Precision;
use crate::formats::lammps_table::{self, Row};
use crate::formats::text::TextFile;
use crate::laws::formula::Formula;
use crate::laws::pair::CUTOFF;
use crate::laws::pair::table::{self, Segment, Table};
use crate::laws::parameter::SIGMA;
use crate::particles::forces::resample::{self, MOST_SEGMENTS};
use crate::scene::particles::{Pair, PairEntry, PairStyle, Style};

pub(super) struct Tables<'a> {
    pair: &'a Pair,
    folder: &'a Path,
    tolerance: f64,
    fitted: HashMap<String, (Table<f64>, f64)>,
    pub segments: Vec<Segment<f64>>,
    pub notices: Vec<String>,
}

impl<'a> Tables<'a> {
    pub fn new(pair: &'a Pair, folder: &'a Path, precision: Precision) -> Self {
        let tolerance = pair.tolerance.unwrap_or(if precision == Precision::Single { 1e-6 } else { 1e-9 });
        Self { pair, folder, tolerance, fitted: HashMap::new(), segments: Vec::new(), notices: Vec::new() }
    }

    /// The table of an entry that is this `section` of the scene, and its cutoff, which a file may bring nearer.
    pub fn of(&mut self, entry: &PairEntry, section: Option<&str>) -> Result<(Table<f64>, f64)> {
        let substance = format!("{:?}", PairEntry { types: [0; 2], ..entry.clone() });
        if !self.fitted.contains_key(&substance) {
            let key =
                |name: &str, is_own: bool| format!("{}.{name}", section.filter(|_| is_own).unwrap_or("pair"));
            let cutoff_key = key("cutoff", entry.cutoff.is_some());
            let fitted = match self.pair.style_of(entry) {
                PairStyle::Formula => {
                    self.of_formula(entry, &key("formula", entry.formula.is_some()), &cutoff_key)
                }
                _ => self.of_file(entry, section, &key("file", entry.file.is_some()), &cutoff_key),
            };
            self.fitted.insert(substance.clone(), fitted?);
        }
        Ok(self.fitted[&substance])
    }

    fn of_formula(&mut self, entry: &PairEntry, key: &str, cutoff_key: &str) -> Result<(Table<f64>, f64)> {
        let values = self.pair.values(entry);
        let parameters = PairStyle::Formula.parameters().iter().chain([&CUTOFF]);
        let constants = parameters.map(|parameter| (parameter.key, values.get(parameter)));
        let (names, numbers): (Vec<_>, Vec<_>) = [("r", 0.0)].into_iter().chain(constants).unzip();
        let formula = Formula::parse(entry.formula.as_ref().unwrap_or(&self.pair.formula), &names)
            .map_err(|why| Error::key(key, why))?;
        let (inner, cutoff) = (self.pair.inner * values.get(&SIGMA), values.get(&CUTOFF));
        let why = format_args!("must be above {inner}, where the formula's table starts (pair.inner)");
        require(cutoff > inner, cutoff_key, why)?;
        let at = |r| formula.with_slope(&[&[r], &numbers[1..]].concat(), 0);
        Ok((self.add(key, |r| -at(r).1.unwrap_or(0.0), [inner, cutoff], at(cutoff).0)?, cutoff))
    }

    fn of_file(
        &mut self,
        entry: &PairEntry,
        section: Option<&str>,
        key: &str,
        cutoff_key: &str,
    ) -> Result<(Table<f64>, f64)> {
        let pair = self.pair;
        let file = entry.file.as_ref().or(pair.file.as_ref());
        let file = file.ok_or_else(|| Error::key(key, "the style `table` needs a LAMMPS table file"))?;
        let text = TextFile::read(&self.folder.join(file))?;
        let table = lammps_table::section(&text, entry.keyword.as_deref().or(pair.keyword.as_deref()))?;
        let unended = text.unended(text.text().contains("Created by pair_write"))?;
        self.notices.extend(unended.filter(|notice| !self.notices.contains(notice)));
        let (inner, end) = (table.rows[0].distance, table.rows[table.rows.len() - 1].distance);
        let cutoff = entry.cutoff.or(pair.cutoff).unwrap_or(end);
        let why = format_args!("must lie within the table, which runs from {inner} to {end}");
        require(cutoff > inner && cutoff <= end * (1.0 + 1e-12), cutoff_key, why)?;
        if pair.style_of(entry) == PairStyle::Resampled {
            let section = section.unwrap_or("pair");
            return Ok((
                resample::of_pair(&table, cutoff, &entry.values, section, &mut self.segments)?,
                cutoff,
            ));
        }
        let mut rows = table.rows;
        let cutoff = lammps_table::cut_at_drop(&mut rows).map_or(cutoff, |drop| drop.min(cutoff));
        let force = |r| fit::between_rows(&rows, r, |row| row.force);
        let law =
            self.add(key, force, [inner, cutoff], fit::between_rows(&rows, cutoff, |row| row.energy))?;
        let disagrees = |row: &&Row| {
            let r2 = row.distance.powi(2);
            let energy = table::evaluate(law, self.segments[table::segment(law, r2) as usize], r2).energy;
            (energy - row.energy).abs() > 0.01 * row.energy.abs().max(1.0)
        };
        if let Some(Row { distance, .. }) =
            rows.iter().rev().filter(|row| row.distance <= cutoff).find(disagrees)
        {
            let what = format!("the forces are not the slope of the energies, from r = {distance} inwards");
            self.notices.push(format!("{key}: {what}; the forces are used"));
        }
        Ok((law, cutoff))
    }

    fn add(
        &mut self,
        key: &str,
        force: impl Fn(f64) -> f64,
        [inner, outer]: [f64; 2],
        outer_energy: f64,
    ) -> Result<Table<f64>> {
        let tolerance = self.tolerance;
        let fit = fit::fit(force, inner, outer, outer_energy, tolerance)
            .map_err(|r| Error::key(key, format!("has no finite value at r = {r:.4}")))?;
        if fit.error > tolerance {
            let what = format!(
                "the force is not smooth enough to be fitted to {tolerance:e}; the best fit is within {:.1e}",
                fit.error
            );
            require(self.pair.tolerance.is_none(), "pair.tolerance", &what)?;
            self.notices.push(format!("{key}: {what}"));
        }
        let (first, count) = (self.segments.len() as f64, fit.segments.len() as f64);
        self.segments.extend(fit.segments);
        let why = format_args!("the tables of all pairs of types need more than {MOST_SEGMENTS} segments");
        require(self.segments.len() <= MOST_SEGMENTS, "pair.tolerance", why)?;
        Ok(Table { inner, segments_per_length: count / (outer - inner), first, last: count - 1.0 })
    }
}

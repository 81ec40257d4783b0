//! The time series as CSV, with one more file beside it for each curve.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::output::write_failed;
use crate::error::Result;
use crate::frame::{Curve, Sample};

/// `run.csv` gets a row per sample; `run.rdf.csv` gets a row per point of the curve `rdf`.
pub(crate) struct Log {
    series: Table,
    curves: BTreeMap<&'static str, Table>,
}

impl Log {
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self { series: Table::create(path)?, curves: BTreeMap::new() })
    }

    pub fn record(&mut self, sample: &Sample, curves: &[Curve]) -> Result<()> {
        let step = ("step".to_owned(), sample.step() as f64);
        self.series.append(std::iter::once(step.clone()).chain(sample.columns()).collect())?;
        self.series.flush()?;
        for curve in curves {
            let table = match self.curves.entry(curve.name) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry
                    .insert(Table::create(&self.series.path.with_extension(format!("{}.csv", curve.name)))?),
            };
            for (point, &x) in curve.x.iter().enumerate() {
                let values = curve.series.iter().map(|(name, values)| (name.to_string(), values[point]));
                table.append(
                    [step.clone(), (curve.x_name.to_owned(), x)].into_iter().chain(values).collect(),
                )?;
            }
            table.flush()?;
        }
        Ok(())
    }
}

/// A CSV file whose columns can grow, as when an event adds an object.
struct Table {
    path: PathBuf,
    names: Vec<String>,
    writer: csv::Writer<File>,
}

impl Table {
    fn create(path: &Path) -> Result<Self> {
        let writer = csv::Writer::from_path(path).map_err(|error| write_failed(path, error))?;
        Ok(Self { path: path.to_owned(), names: Vec::new(), writer })
    }

    fn append(&mut self, row: Vec<(String, f64)>) -> Result<()> {
        self.try_append(&row).map_err(|error| write_failed(&self.path, error))
    }

    fn flush(&mut self) -> Result<()> {
        self.writer.flush().map_err(|error| write_failed(&self.path, error))
    }

    fn try_append(&mut self, row: &[(String, f64)]) -> csv::Result<()> {
        let new: Vec<String> =
            row.iter().map(|(name, _)| name).filter(|name| !self.names.contains(name)).cloned().collect();
        if !new.is_empty() {
            self.widen(new)?;
        }
        let cell = |name: &String| {
            row.iter().find(|(other, _)| other == name).map_or(String::new(), |(_, value)| number(*value))
        };
        self.writer.write_record(self.names.iter().map(cell))
    }

    fn widen(&mut self, new: Vec<String>) -> csv::Result<()> {
        let mut rows: Vec<csv::StringRecord> = Vec::new();
        if !self.names.is_empty() {
            self.writer.flush()?;
            rows = csv::Reader::from_path(&self.path)?.records().collect::<csv::Result<_>>()?;
            self.writer = csv::Writer::from_path(&self.path)?;
        }
        let blanks = new.len();
        self.names.extend(new);
        self.writer.write_record(&self.names)?;
        rows.iter()
            .try_for_each(|row| self.writer.write_record(row.iter().chain(std::iter::repeat_n("", blanks))))
    }
}

/// The shortest digits that read back exactly; whole numbers have no point.
fn number(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e15 { value.to_string() } else { format!("{value:?}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_that_appears_later_leaves_earlier_rows_blank() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("run.csv");
        let mut log = Log::create(&path).unwrap();
        log.record(&Sample::at(0).with("energy", 1.5), &[]).unwrap();
        log.record(&Sample::at(10).with("energy", 1e-20).with("push", [1.0, 2.0, 3.0]), &[]).unwrap();
        let expected = "step,energy,push_x,push_y,push_z\n0,1.5,,,\n10,1e-20,1,2,3\n";
        assert_eq!(std::fs::read_to_string(path).unwrap(), expected);
    }
}

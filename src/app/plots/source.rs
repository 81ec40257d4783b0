//! The numbers that the names in a plot's formulas stand for.

use std::cell::OnceCell;
use std::ops::Range;

use crate::app::units::Dimension;
use crate::base::error::suggest;
use crate::engine::live::Status;
use crate::frame::{Curve, History};
use crate::laws::formula::{Formula, Function};
use crate::scene::plot::Line;

/// Columns of equal length.
#[derive(Clone)]
pub(super) enum Table<'a> {
    /// These rows, of the run itself or of its twin.
    Run {
        history: &'a History,
        rows: Range<usize>,
        of_twin: bool,
    },
    Curve(&'a Curve),
}

impl<'a> Table<'a> {
    pub fn since(history: &'a History, step: u64, of_twin: bool) -> Self {
        let rows = history.rows().partition_point(|row| row.step < step)..history.rows().len();
        Self::Run { history, rows, of_twin }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Run { rows, .. } => rows.len(),
            Self::Curve(curve) => curve.x.len(),
        }
    }
}

type Keys = Box<dyn Fn(&str) -> Option<f64>>;

pub(super) struct Source<'a> {
    pub status: &'a Status,
    /// With their present values.
    pub readings: Vec<(String, f64)>,
    keys: OnceCell<Keys>,
}

impl<'a> Source<'a> {
    pub fn new(status: &'a Status) -> Self {
        let sample = status.frame.sample.clone();
        let sample = status.twin.iter().fold(sample, |sample, twin| twin.add_readings(sample));
        let readings = [("step".into(), sample.step() as f64)].into_iter().chain(sample.columns()).collect();
        Self { status, readings, keys: OnceCell::new() }
    }

    pub fn curve(&self, name: &str) -> Option<&'a Curve> {
        self.status.frame.curves.iter().find(|curve| curve.name == name)
    }

    /// What readings are plotted against, unless a plot says otherwise.
    pub fn clock(&self) -> &'static str {
        match self.reading("frame") {
            Some(_) => "frame",
            // A script's time stands still in a minimisation, and may begin again.
            None if self.status.frame.settings.script.is_some() => "step",
            None if self.status.frame.settings.has_time() => "time",
            None => "step",
        }
    }

    fn reading(&self, name: &str) -> Option<f64> {
        self.readings.iter().find(|(own, _)| own == name).map(|(_, value)| *value)
    }

    pub fn column(&self, name: &str, table: &Table) -> Option<Vec<f64>> {
        match table {
            Table::Run { history, rows, .. } if is_key(name) => {
                self.constant(name, table).ok().map(|_| history.column(name)[rows.clone()].to_vec())
            }
            Table::Run { history, rows, of_twin } => {
                let name = if *of_twin && name != "step" { &format!("twin_{name}") } else { name };
                self.reading(name).map(|_| history.column(name)[rows.clone()].to_vec())
            }
            Table::Curve(curve) => curve.columns().find(|(own, _)| *own == name).map(|(_, it)| it.to_vec()),
        }
    }

    /// A present reading, a key of the scene, or `first_` and a column. An error says why there is none.
    pub fn constant(&self, name: &str, table: &Table) -> Result<f64, String> {
        let first = || {
            let column = self.column(name.strip_prefix("first_")?, table)?;
            Some(column.into_iter().find(|value| value.is_finite()).unwrap_or(f64::NAN))
        };
        if is_key(name) {
            let keys = self.keys.get_or_init(|| Box::new(self.status.frame.settings.numbers()));
            let number = keys(name).map(|number| number * self.status.frame.settings.factor_of_key(name));
            return number.ok_or_else(|| format!("The scene has no number under {name}."));
        }
        self.reading(name).or_else(first).ok_or_else(|| {
            let mut known: Vec<&str> = self.readings.iter().map(|(name, _)| name.as_str()).collect();
            if let Table::Curve(curve) = table {
                known.extend(curve.columns().map(|(name, _)| name));
            }
            not_measured(name, known)
        })
    }

    /// One for each row of `table`. The constants are those of `main`.
    pub fn values(&self, line: &Line, table: &Table, main: &Table) -> Result<Vec<f64>, String> {
        let column = |name: &String| match self.column(name, table) {
            Some(column) => Ok(column),
            None => self.constant(name, main).map(|constant| vec![constant; table.len()]),
        };
        let mut columns: Vec<_> = line.names.iter().map(column).collect::<Result<_, _>>()?;
        if line.lone_name().is_some() {
            return Ok(columns.remove(0));
        }
        let at = |row: usize| line.formula.at(&columns.iter().map(|column| column[row]).collect::<Vec<_>>());
        Ok((0..table.len()).map(at).collect())
    }

    /// Known for a name, and for sums and differences with one.
    pub fn dimension(&self, line: &Line, table: &Table) -> Option<Dimension> {
        fn leader(formula: &Formula) -> Option<usize> {
            match formula {
                Formula::Variable(place) => Some(*place),
                Formula::Call(Function::Add | Function::Subtract, terms) => terms.iter().find_map(leader),
                _ => None,
            }
        }
        let name = &line.names[leader(&line.formula)?];
        let name = name.strip_prefix("first_").unwrap_or(name);
        let of_curve = if let Table::Curve(curve) = table { curve.dimension(name) } else { None };
        let of_run = || match name {
            "step" => Some(Dimension::Number),
            "twin_distance" => Some(Dimension::Length),
            _ => self.status.frame.sample.dimension(name.strip_prefix("twin_").unwrap_or(name)),
        };
        of_curve.or_else(of_run).or_else(|| Dimension::of_key(name))
    }
}

fn is_key(name: &str) -> bool {
    name.contains('.') && !name.starts_with("first_")
}

pub(super) fn not_measured(name: &str, known: Vec<&str>) -> String {
    match suggest(name, known).strip_prefix("did") {
        Some(hint) => format!("`{name}` is not measured now. Did{hint}"),
        None => format!("`{name}` is not measured now."),
    }
}

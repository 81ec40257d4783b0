//! Named measurements of one step.

use serde::Serialize;

/// What a simulation measured at one step, by the names that `--json` and `--log` use.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    step: u64,
    readings: Vec<(String, Reading)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Reading {
    Number(f64),
    Vector([f64; 3]),
    Flag(bool),
}

impl Sample {
    /// The step at which this was measured.
    pub fn step(&self) -> u64 {
        self.step
    }

    /// A number such as `potential_energy`. A flag such as `converged` reads as 0 or 1.
    pub fn number(&self, name: &str) -> Option<f64> {
        match self.reading(name)? {
            Reading::Number(value) => Some(value),
            Reading::Flag(flag) => Some(f64::from(flag)),
            Reading::Vector(_) => None,
        }
    }

    /// A vector such as `momentum`.
    pub fn vector(&self, name: &str) -> Option<[f64; 3]> {
        match self.reading(name)? {
            Reading::Vector(value) => Some(value),
            _ => None,
        }
    }

    /// The names of all readings, in the order of the summary.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.readings.iter().map(|(name, _)| name.as_str())
    }

    pub(crate) fn at(step: u64) -> Self {
        Self { step, readings: Vec::new() }
    }

    pub(crate) fn with(mut self, name: impl Into<String>, reading: impl Into<Reading>) -> Self {
        self.readings.push((name.into(), reading.into()));
        self
    }

    pub(crate) fn zeroed_but(mut self, kept: &[&str]) -> Self {
        for (_, reading) in self.readings.iter_mut().filter(|(name, _)| !kept.contains(&name.as_str())) {
            match reading {
                Reading::Number(value) => *value = 0.0,
                Reading::Vector(value) => *value = [0.0; 3],
                Reading::Flag(_) => {}
            }
        }
        self
    }

    pub(crate) fn readings(&self) -> &[(String, Reading)] {
        &self.readings
    }

    /// Everything as numbers, a vector `v` as `v_x`, `v_y` and `v_z`.
    pub(crate) fn columns(&self) -> impl Iterator<Item = (String, f64)> {
        self.readings.iter().flat_map(|(name, reading)| match *reading {
            Reading::Number(value) => vec![(name.clone(), value)],
            Reading::Flag(flag) => vec![(name.clone(), f64::from(flag))],
            Reading::Vector(value) => {
                "xyz".chars().zip(value).map(|(axis, value)| (format!("{name}_{axis}"), value)).collect()
            }
        })
    }

    fn reading(&self, name: &str) -> Option<Reading> {
        self.readings.iter().find(|(other, _)| other == name).map(|(_, reading)| *reading)
    }
}

impl From<f64> for Reading {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

impl From<[f64; 3]> for Reading {
    fn from(value: [f64; 3]) -> Self {
        Self::Vector(value)
    }
}

impl From<bool> for Reading {
    fn from(value: bool) -> Self {
        Self::Flag(value)
    }
}

/// Functions of one variable other than time, such as g(r).
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Curve {
    /// Names the curve's log file.
    pub name: &'static str,
    pub x_name: &'static str,
    pub x: Vec<f64>,
    /// Each as long as `x`.
    pub series: Vec<(&'static str, Vec<f64>)>,
    /// Whether the run gathers it point by point, as a scan. Otherwise it is of the present step.
    pub is_result: bool,
}

impl Curve {
    /// `x`, and then each series.
    pub fn columns(&self) -> impl Iterator<Item = (&'static str, &[f64])> {
        let series = self.series.iter().map(|(name, values)| (*name, &values[..]));
        std::iter::once((self.x_name, &self.x[..])).chain(series)
    }
}

//! Named measurements of one step.

use serde::Serialize;

use crate::base::units::Dimension;

/// What a simulation measured at one step, by the names that `--json` and `--log` use.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    step: u64,
    readings: Vec<(String, Dimension, Reading)>,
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
        self.readings.iter().map(|(name, ..)| name.as_str())
    }

    pub(crate) fn at(step: u64) -> Self {
        Self { step, readings: Vec::new() }
    }

    /// `reading` is a flag, a pure number, or such as `Length.of(2.5)`.
    pub(crate) fn with(mut self, name: impl Into<String>, reading: impl Quantity) -> Self {
        let (dimension, reading) = reading.parts();
        self.readings.push((name.into(), dimension, reading));
        self
    }

    /// From the engine's units to the user's.
    pub(crate) fn stated_in(mut self, factor: impl Fn(Dimension) -> f64) -> Self {
        for (_, dimension, reading) in &mut self.readings {
            let factor = factor(*dimension);
            match reading {
                Reading::Number(value) => *value *= factor,
                Reading::Vector(value) => *value = value.map(|part| part * factor),
                Reading::Flag(_) => {}
            }
        }
        self
    }

    pub(crate) fn zeroed_but(mut self, kept: &[&str]) -> Self {
        for (.., reading) in self.readings.iter_mut().filter(|(name, ..)| !kept.contains(&name.as_str())) {
            match reading {
                Reading::Number(value) => *value = 0.0,
                Reading::Vector(value) => *value = [0.0; 3],
                Reading::Flag(_) => {}
            }
        }
        self
    }

    pub(crate) fn readings(&self) -> impl Iterator<Item = (&String, Reading)> {
        self.readings.iter().map(|(name, _, reading)| (name, *reading))
    }

    /// That of a reading, or of one of its [`Self::columns`].
    pub(crate) fn dimension(&self, column: &str) -> Option<Dimension> {
        let vector = ["_x", "_y", "_z"].into_iter().find_map(|axis| column.strip_suffix(axis));
        let found = self.readings.iter().find(|(name, ..)| name == column || Some(name.as_str()) == vector);
        found.map(|(_, dimension, _)| *dimension)
    }

    /// Everything as numbers, a vector `v` as `v_x`, `v_y` and `v_z`.
    pub(crate) fn columns(&self) -> impl Iterator<Item = (String, f64)> {
        self.readings().flat_map(|(name, reading)| match reading {
            Reading::Number(value) => vec![(name.clone(), value)],
            Reading::Flag(flag) => vec![(name.clone(), f64::from(flag))],
            Reading::Vector(value) => {
                "xyz".chars().zip(value).map(|(axis, value)| (format!("{name}_{axis}"), value)).collect()
            }
        })
    }

    fn reading(&self, name: &str) -> Option<Reading> {
        self.readings().find(|(other, _)| *other == name).map(|(_, reading)| reading)
    }
}

/// A value, and what it measures.
pub(crate) trait Quantity {
    fn parts(self) -> (Dimension, Reading);
}

impl Quantity for f64 {
    fn parts(self) -> (Dimension, Reading) {
        (Dimension::Number, Reading::Number(self))
    }
}

impl Quantity for [f64; 3] {
    fn parts(self) -> (Dimension, Reading) {
        (Dimension::Number, Reading::Vector(self))
    }
}

impl Quantity for bool {
    fn parts(self) -> (Dimension, Reading) {
        (Dimension::Number, Reading::Flag(self))
    }
}

impl<T: Quantity> Quantity for (Dimension, T) {
    fn parts(self) -> (Dimension, Reading) {
        (self.0, self.1.parts().1)
    }
}

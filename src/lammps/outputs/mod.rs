//! Computes, thermo, the log and dumps.

mod look;

pub(crate) use look::{Array, Atoms, Look, Moment, Provider, Shape, Totals, Values};
use serde::{Deserialize, Serialize};

use super::{Part, Script, Style, Words};
use crate::base::error::{Error, Result};
use crate::base::units::Dimension;

pub(super) const PART: Part = Part { title: "Outputs", commands: &[], styles: &[] };

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Computes {}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Outputs {}

/// A fix that only records: `print`, `vector` or one of `ave/*`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Recorder {}

/// It takes the fix's ID and group.
type ReadRecorder = fn(&mut Script, &mut Words, &str, &str) -> Result<Recorder>;
pub(crate) const RECORDERS: &[Style<ReadRecorder>] = &[];

impl Recorder {
    pub fn shape(&self) -> Shape {
        Shape::default()
    }

    pub fn values(&self, _script: &Script, _look: &Look) -> Result<Values> {
        Ok(Values::default())
    }
}

pub(crate) fn is_thermo_keyword(_name: &str) -> bool {
    false
}

impl Outputs {
    /// After `clear`, which keeps only the log.
    pub fn cleared(self) -> Self {
        Self::default()
    }
}

impl Script {
    pub fn say(&mut self, text: &str) {
        self.outbox.show(text);
    }

    pub fn write_log(&mut self, _text: &str) {}

    /// Between runs.
    pub fn look(&self) -> Look {
        Look::new(Totals::default())
    }

    pub fn thermo_keyword(&self, name: &str, _look: &Look) -> Result<f64> {
        Err(Error::input(format!("`{name}` is not supported")))
    }

    pub fn thermo_row(&self, _look: &Look) -> Result<Vec<(String, Dimension, f64)>> {
        Ok(Vec::new())
    }

    pub fn shape_of(&self, provider: Provider) -> Result<Shape> {
        Err(Error::input(format!("there is no {provider}")))
    }

    pub fn values_of(&self, _look: &Look, provider: Provider) -> Result<Values> {
        Err(Error::input(format!("there is no {provider}")))
    }

    pub fn begin_outputs(&mut self) -> Result<()> {
        Ok(())
    }

    /// The next step of the run at which an output is due.
    pub fn next_output(&self) -> u64 {
        u64::MAX
    }

    /// May be called again for the same step, once the look has its atoms.
    pub fn serve_outputs(&mut self, _look: &Look, _moment: Moment) -> Result<()> {
        Ok(())
    }

    pub fn end_outputs(&mut self, _look: &Look) -> Result<()> {
        Ok(())
    }
}

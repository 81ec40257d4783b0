//! `fix vector`, which keeps every sample.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{Kind, Outcome, Recorder};
use crate::base::error::{Error, Result};
use crate::lammps::outputs::computes::MOST_NUMBERS;
use crate::lammps::outputs::inputs::{Form, Input, take_references};
use crate::lammps::outputs::schedule::Sampling;
use crate::lammps::{Array, Script, Shape, Values, Words};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Series {
    columns: usize,
    /// Beyond so many rows, the oldest go.
    most: Option<usize>,
    numbers: VecDeque<f64>,
}

pub(super) fn read(script: &mut Script, words: &mut Words, _: &str, group: &str) -> Result<Recorder> {
    let (every, names) = (words.count::<u32>("Nevery")?.into(), take_references(words)?);
    let inputs = Input::read_all(script, words, &names, Form::Scalar)?;
    let most = if words.take("nmax") { Some(words.count("nmax")?) } else { None };
    let shape =
        Shape::of_columns(inputs.iter().map(|input| input.is_extensive(script, Form::Scalar)).collect());
    let kind = Kind::Vector(Series { columns: inputs.len(), most, numbers: VecDeque::new() });
    Ok(Recorder {
        inputs,
        ..Recorder::new(script, words, group, Sampling::new(every, 1, every), shape, kind)?
    })
}

impl Series {
    pub fn record(&mut self, row: &[f64]) -> Result<Outcome> {
        if self.most == Some(self.numbers.len() / self.columns) {
            self.numbers.drain(..self.columns);
        } else if self.numbers.len() >= MOST_NUMBERS {
            return Err(Error::input(format!(
                "it would hold more than {MOST_NUMBERS} numbers; `nmax` drops the oldest"
            )));
        }
        self.numbers.extend(row);
        Ok(Some(Default::default()))
    }

    pub fn values(&self) -> Values {
        Values::of_array(Array::new(self.columns, self.numbers.iter().copied()))
    }
}

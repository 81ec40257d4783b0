//! `fix ave/atom`.

use serde::{Deserialize, Serialize};

use super::{Kind, Outcome, Recorder, Turn};
use crate::base::error::Result;
use crate::lammps::outputs::computes::Kept;
use crate::lammps::outputs::inputs::{Form, Input, take_names};
use crate::lammps::outputs::schedule::Sampling;
use crate::lammps::{Array, Group, Script, Shape, Values, Words};
use crate::system::System;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct OverAtoms {
    columns: usize,
    sums: Kept,
    means: Kept,
}

pub(super) fn read(script: &mut Script, words: &mut Words, _: &str, group: &str) -> Result<Recorder> {
    let (sampling, names) = (Sampling::read_average(words)?, take_names(words)?);
    let inputs = Input::read_all(script, words, &names, Form::PerAtom)?;
    let (shape, own) =
        (Shape::of_atoms(inputs.len()), OverAtoms { columns: inputs.len(), ..OverAtoms::default() });
    Ok(Recorder {
        inputs,
        form: Form::PerAtom,
        ..Recorder::new(script, words, group, sampling, shape, Kind::Atom(own))?
    })
}

impl OverAtoms {
    pub fn record(&mut self, columns: &[Vec<f64>], system: &System, group: Group, turn: Turn) -> Outcome {
        if turn.is_first() {
            self.sums = Kept::default();
        }
        let (members, latest) = (group.members(system), Array::of_columns(columns).numbers);
        let divisor = if turn.is_complete { turn.sampling.repeats as f64 } else { 1.0 };
        let added = |(at, sum): (usize, &f64)| {
            (sum + if members[at / self.columns] { latest[at] } else { 0.0 }) / divisor
        };
        let sums = Array::new(
            self.columns,
            self.sums.array(system, self.columns).numbers.iter().enumerate().map(added),
        );
        *if turn.is_complete { &mut self.means } else { &mut self.sums } = Kept::new(system, sums);
        turn.is_complete.then(Default::default)
    }

    pub fn values(&self, system: &System) -> Values {
        Values { each: self.means.array(system, self.columns), ..Values::default() }
    }
}

//! `fix ave/time`.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::average::{Options, Results, changed_length, formatted, names};
use super::{Kind, Outcome, Recorder, Turn};
use crate::base::error::Result;
use crate::lammps::outputs::inputs::{Form, Input, take_references};
use crate::lammps::outputs::schedule::Sampling;
use crate::lammps::{Array, Format, Script, Shape, Values, Words};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct OverTime {
    has_rows: bool,
    /// The columns that keep their latest value.
    off: BTreeSet<usize>,
    format: String,
    sums: Vec<f64>,
    results: Results,
}

pub(super) fn read(script: &mut Script, words: &mut Words, id: &str, group: &str) -> Result<Recorder> {
    let (mut sampling, given) = (Sampling::read_average(words)?, take_references(words)?);
    let (mut has_rows, mut off) = (false, BTreeSet::new());
    let options = Options::read(words, |keyword, words| {
        match keyword {
            "mode" => has_rows = words.choice(keyword, &["scalar", "vector"])? == "vector",
            "off" => _ = off.insert(words.count::<usize>(keyword)? - 1),
            _ => return Err(words.unsupported(keyword)),
        }
        Ok(())
    })?;
    let form = if has_rows { Form::Vector } else { Form::Scalar };
    let inputs = Input::read_all(script, words, &given, form)?;
    words.require(off.iter().all(|&column| column < inputs.len()), "`off` names no value")?;
    let first = format!("# Time-averaged data for fix {id}");
    let titles = match has_rows {
        true => vec![first, "# TimeStep Number-of-rows".into(), format!("# Row{}", names(&inputs))],
        false => vec![first, format!("# TimeStep{}", names(&inputs))],
    };
    let file = options.report(&mut script.outbox, words, &titles)?;
    let extensive = inputs.iter().map(|input| input.is_extensive(script, form)).collect();
    let shape = if has_rows { Shape::of_columns(extensive) } else { Shape::of_numbers(extensive) };
    sampling.start = options.start;
    let kind = Kind::Time(OverTime {
        has_rows,
        off,
        format: options.format,
        sums: Vec::new(),
        results: options.results,
    });
    Ok(Recorder { inputs, form, file, ..Recorder::new(script, words, group, sampling, shape, kind)? })
}

impl OverTime {
    pub fn record(&mut self, columns: &[Vec<f64>], turn: Turn) -> Result<Outcome> {
        let latest = Array::of_columns(columns).numbers;
        if turn.is_first() {
            self.sums = vec![0.0; latest.len()];
        } else if self.sums.len() != latest.len() {
            return Err(changed_length());
        }
        self.sums.iter_mut().zip(&*latest).for_each(|(sum, own)| *sum += own);
        if !turn.is_complete {
            return Ok(None);
        }
        let means =
            self.results.mean(self.sums.iter().map(|sum| sum / turn.sampling.repeats as f64).collect())?;
        let shown = |(at, mean)| if self.off.contains(&(at % columns.len())) { latest[at] } else { mean };
        let array = Array::new(columns.len(), means.into_iter().enumerate().map(shown));
        let (format, step) = (Format::parse(&self.format)?, turn.step);
        if !self.has_rows {
            let text = format!("{step}{}\n", formatted(&format, &array.numbers));
            return Ok(Some((
                Values { scalar: array.numbers[0], vector: array.numbers, ..Values::default() },
                text,
            )));
        }
        let rows = (1..).zip(array.rows()).filter(|_| turn.has_file);
        let rows: String =
            rows.map(|(number, row)| format!("{number}{}\n", formatted(&format, row))).collect();
        let text = format!("{step} {}\n{rows}", array.rows().len());
        Ok(Some((Values::of_array(array), text)))
    }
}

//! `fix ave/histo` and `ave/histo/weight`.

use serde::{Deserialize, Serialize};

use super::average::{Options, Results, plain};
use super::{Kind, Outcome, Recorder, Turn};
use crate::base::error::Result;
use crate::lammps::outputs::inputs::{Form, Input, take_names};
use crate::lammps::outputs::schedule::Sampling;
use crate::lammps::{Array, Look, Script, Shape, Values, Words};

/// What stands before the bins in a tally: the weight in them and beside them, the least value and the greatest.
const EMPTY: [f64; 4] = [0.0, 0.0, 1e20, -1e20];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Beyond {
    Ignore,
    /// In the first and the last bin.
    End,
    /// In two more.
    Extra,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Histogram {
    range: [f64; 2],
    /// Within the range.
    bins: usize,
    beyond: Beyond,
    /// Whether the second input weighs the first.
    is_weighted: bool,
    tally: Vec<f64>,
    results: Results,
}

fn join(at: usize, a: f64, b: f64) -> f64 {
    match at {
        2 => a.min(b),
        3 => a.max(b),
        _ => a + b,
    }
}

pub(super) fn read(
    script: &mut Script,
    words: &mut Words,
    id: &str,
    group: &str,
    is_weighted: bool,
) -> Result<Recorder> {
    let (mut sampling, range) = (Sampling::read_average(words)?, [words.real("lo")?, words.real("hi")?]);
    words.require(range[0] < range[1], "lo must be below hi")?;
    let (bins, given) = (words.count::<u32>("the number of bins")? as usize, take_names(words)?);
    let (mut has_rows, mut kind, mut beyond) = (false, "", Beyond::Ignore);
    let options = Options::read(words, |keyword, words| {
        match keyword {
            "mode" => has_rows = words.choice(keyword, &["scalar", "vector"])? == "vector",
            "kind" => kind = words.choice(keyword, &["global", "peratom", "local"])?,
            "beyond" => {
                beyond = match words.choice(keyword, &["ignore", "end", "extra"])? {
                    "ignore" => Beyond::Ignore,
                    "end" => Beyond::End,
                    _ => Beyond::Extra,
                }
            }
            _ => return Err(words.unsupported(keyword)),
        }
        Ok(())
    })?;
    options.results.make_room(bins.saturating_mul(4)).map_err(|error| words.error(error))?;
    let global = if has_rows { Form::Vector } else { Form::Scalar };
    let form = match kind {
        "global" => global,
        "peratom" => Form::PerAtom,
        "local" => Form::Local,
        _ => Input::form_of(script, given[0], &[global, Form::PerAtom, Form::Local]),
    };
    let inputs = Input::read_all(script, words, &given, form)?;
    words.require(!is_weighted || inputs.len() == 2, "it takes a value and its weight")?;
    let titles = [
        format!("# Histogrammed data for fix {id}"),
        "# TimeStep Number-of-bins Total-counts Missing-counts Min-value Max-value".into(),
        "# Bin Coord Count Count/Total".into(),
    ];
    let file = options.report(&mut script.outbox, words, &titles)?;
    sampling.start = options.start;
    let own = Histogram { range, bins, beyond, is_weighted, tally: Vec::new(), results: options.results };
    let shape = Shape { array: Some(3), ..Shape::of_numbers(vec![false; 4]) };
    let values = own.values(&vec![0.0; own.empty().len()]);
    Ok(Recorder {
        inputs,
        form,
        file,
        values,
        ..Recorder::new(script, words, group, sampling, shape, Kind::Histogram(own))?
    })
}

impl Histogram {
    fn extra(&self) -> usize {
        usize::from(self.beyond == Beyond::Extra)
    }

    fn empty(&self) -> Vec<f64> {
        [EMPTY.to_vec(), vec![0.0; self.bins + 2 * self.extra()]].concat()
    }

    fn width(&self) -> f64 {
        (self.range[1] - self.range[0]) / self.bins as f64
    }

    /// The tally of one step.
    pub fn sample(&self, recorder: &Recorder, script: &Script, look: &Look) -> Result<Vec<f64>> {
        let Recorder { inputs, form, group, .. } = recorder;
        let members = if *form == Form::PerAtom { Some(group.members(&look.atoms()?.system)) } else { None };
        let (mut tally, [low, high]) = (self.empty(), self.range);
        let last = tally.len() - EMPTY.len() - 1;
        for inputs in inputs.chunks(1 + usize::from(self.is_weighted)) {
            let columns = Input::columns(inputs, script, look, *form)?;
            for (at, &value) in
                columns[0].iter().enumerate().filter(|(at, _)| members.as_ref().is_none_or(|all| all[*at]))
            {
                let weight = columns.get(1).map_or(1.0, |weights| weights[at]);
                [2, 3].into_iter().for_each(|at| tally[at] = join(at, tally[at], value));
                let bin = match (low..=high).contains(&value) {
                    true => (((value - low) * self.width().recip()) as usize + self.extra()).min(last),
                    false if self.beyond == Beyond::Ignore => {
                        tally[1] += weight;
                        continue;
                    }
                    false => last * usize::from(value > high),
                };
                tally[0] += weight;
                tally[EMPTY.len() + bin] += weight;
            }
        }
        Ok(tally)
    }

    pub fn record(&mut self, sample: Vec<f64>, turn: Turn) -> Outcome {
        if turn.is_first() {
            self.tally = self.empty();
        }
        self.tally.iter_mut().zip(sample).enumerate().for_each(|(at, (sum, own))| *sum = join(at, *sum, own));
        if !turn.is_complete {
            return None;
        }
        let whole = self.results.joined(std::mem::take(&mut self.tally), join);
        let values = self.values(&whole);
        let rows: String =
            (1..).zip(values.array.rows()).map(|(bin, row)| format!("{bin}{}\n", plain(row))).collect();
        let text = format!("{} {}{}\n{rows}", turn.step, values.array.rows().len(), plain(&values.vector));
        Some((values, text))
    }

    fn values(&self, tally: &[f64]) -> Values {
        let (summary, counts) = tally.split_at(EMPTY.len());
        let row = |(bin, &count): (usize, &f64)| {
            let middle = self.range[0] + (bin as f64 - self.extra() as f64 + 0.5) * self.width();
            [
                middle.clamp(self.range[0], self.range[1]),
                count,
                if summary[0] == 0.0 { 0.0 } else { count / summary[0] },
            ]
        };
        Values {
            vector: summary.into(),
            array: Array::new(3, counts.iter().enumerate().flat_map(row)),
            ..Values::default()
        }
    }
}

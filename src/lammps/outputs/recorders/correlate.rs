//! `fix ave/correlate`.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::average::{Options, plain};
use super::{Kind, Outcome, Recorder, Turn};
use crate::base::error::Result;
use crate::lammps::outputs::computes::MOST_NUMBERS;
use crate::lammps::outputs::inputs::{Form, Input, take_references};
use crate::lammps::outputs::schedule::Sampling;
use crate::lammps::{Array, Script, Shape, Values, Words};

const MOST_INPUTS: usize = 1000;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Correlation {
    pub period: u64,
    /// The earlier and the later input of each product.
    pairs: Vec<[usize; 2]>,
    prefactor: f64,
    is_running: bool,
    /// The latest first.
    samples: VecDeque<Vec<f64>>,
    /// For each delay, how many products there have been, and the sum for each pair.
    counts: Vec<u64>,
    sums: Vec<f64>,
}

pub(super) fn read(script: &mut Script, words: &mut Words, id: &str, group: &str) -> Result<Recorder> {
    const TYPES: [&str; 7] = ["auto", "upper", "lower", "auto/upper", "auto/lower", "full", "first"];
    let (Sampling { every, repeats, period, .. }, given) = (Sampling::read(words)?, take_references(words)?);
    let (mut kind, mut prefactor) = ("auto", 1.0);
    let options = Options::read(words, |keyword, words| {
        match keyword {
            "type" => kind = words.choice(keyword, &TYPES)?,
            "prefactor" => prefactor = words.real(keyword)?,
            _ => return Err(words.unsupported(keyword)),
        }
        Ok(())
    })?;
    let is_running = options.results.is_running();
    words.require(is_running || options.results.is_single(), "`ave` must be `one` or `running`")?;
    words
        .require(is_running || (repeats - 1) * every <= period, "the longest delay must not exceed Nfreq")?;
    let inputs = Input::read_all(script, words, &given, Form::Scalar)?;
    words.require(inputs.len() <= MOST_INPUTS, format_args!("there are over {MOST_INPUTS} values"))?;
    let counts = |&[a, b]: &[usize; 2]| match kind {
        "full" => true,
        "first" => a == 0,
        _ => kind.contains(["upper", "auto", "lower"][(a.cmp(&b) as i8 + 1) as usize]),
    };
    let pairs = (0..inputs.len()).flat_map(|a| (0..inputs.len()).map(move |b| [a, b])).filter(counts);
    let room = MOST_NUMBERS / repeats as usize / 4;
    let (pairs, delays): (Vec<_>, _) = (pairs.take(room.min(1 << 16)).collect(), repeats as usize);
    words.require(pairs.len() < room.min(1 << 16), "there are too many pairs or delays")?;
    let names: String =
        pairs.iter().map(|&[a, b]| format!(" {}*{}", inputs[a].name, inputs[b].name)).collect();
    let titles = [
        format!("# Time-correlated data for fix {id}"),
        "# Timestep Number-of-time-windows".into(),
        format!("# Index TimeDelta Ncount{names}"),
    ];
    let file = options.report(&mut script.outbox, words, &titles)?;
    let (shape, sums) = (Shape::of_columns(vec![false; 2 + pairs.len()]), vec![0.0; delays * pairs.len()]);
    let own = Correlation {
        period,
        pairs,
        prefactor,
        is_running,
        samples: VecDeque::new(),
        counts: vec![0; delays],
        sums,
    };
    let (mut sampling, values) = (Sampling::new(every, 1, every), own.values(every));
    sampling.start = options.start;
    sampling.is_punctual = true;
    Ok(Recorder {
        inputs,
        file,
        values,
        ..Recorder::new(script, words, group, sampling, shape, Kind::Correlate(own))?
    })
}

impl Correlation {
    pub fn record(&mut self, sample: Vec<f64>, turn: Turn) -> Outcome {
        self.samples.truncate(self.counts.len() - 1);
        self.samples.push_front(sample);
        self.accumulate();
        if !turn.step.is_multiple_of(self.period) {
            return None;
        }
        let values = self.values(turn.sampling.every);
        let line = |(delay, row): (usize, &[f64])| {
            let numbers = if row[1] > 0.0 { plain(&row[2..]) } else { " 0.0".repeat(self.pairs.len()) };
            format!("{} {} {}{numbers}\n", delay + 1, row[0], row[1])
        };
        let rows: String = values.array.rows().enumerate().filter(|_| turn.has_file).map(line).collect();
        if !self.is_running {
            self.counts.fill(0);
            self.sums.fill(0.0);
            self.samples.truncate(1);
            self.accumulate();
        }
        Some((values, format!("{} {}\n{rows}", turn.step, self.counts.len())))
    }

    /// The products of the latest sample with all that are kept.
    fn accumulate(&mut self) {
        for (delay, earlier) in self.samples.iter().enumerate() {
            self.counts[delay] += 1;
            for (sum, &[a, b]) in self.sums[delay * self.pairs.len()..].iter_mut().zip(&self.pairs) {
                *sum += earlier[a] * self.samples[0][b];
            }
        }
    }

    fn values(&self, every: u64) -> Values {
        let rows = self.counts.iter().enumerate().flat_map(|(delay, &count)| {
            let sums = self.sums[delay * self.pairs.len()..][..self.pairs.len()].iter();
            let means = sums.map(move |sum| self.prefactor * sum / count.max(1) as f64);
            [(delay as u64 * every) as f64, count as f64].into_iter().chain(means)
        });
        Values::of_array(Array::new(2 + self.pairs.len(), rows))
    }
}

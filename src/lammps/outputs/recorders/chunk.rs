//! `fix ave/chunk`.

use serde::{Deserialize, Serialize};

use super::average::{Options, Results, changed_length, formatted, plain};
use super::{Kind, Outcome, Recorder, Turn};
use crate::base::error::Result;
use crate::lammps::outputs::attributes::is_attribute;
use crate::lammps::outputs::computes::Lock;
use crate::lammps::outputs::inputs::{Form, Input, is_reference};
use crate::lammps::outputs::schedule::Sampling;
use crate::lammps::{Array, Format, Look, Script, Shape, Values, Words};

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Column {
    /// By its place among the recorder's.
    Input(usize),
    Temperature,
    NumberDensity,
    MassDensity,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Norm {
    /// Sums are divided by the atoms of all samples together.
    All,
    Sample,
    None,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct OverChunks {
    chunks: String,
    columns: Vec<Column>,
    norm: Norm,
    bias: Option<String>,
    /// Of each atom, and of each chunk.
    freedoms: [f64; 2],
    format: String,
    lock: Option<Lock>,
    /// For each chunk, its atoms and then its columns.
    sums: Vec<f64>,
    results: Results,
}

pub(super) struct Sample {
    lock: Lock,
    /// As [`OverChunks::sums`].
    sums: Vec<f64>,
    /// Of each chunk.
    labels: Vec<Vec<f64>>,
    volumes: Vec<f64>,
}

pub(super) fn read(script: &mut Script, words: &mut Words, id: &str, group: &str) -> Result<Recorder> {
    let (mut sampling, chunks) = (Sampling::read_average(words)?, words.word("the compute chunk/atom")?);
    let labels = script.chunk_labels(chunks).map_err(|error| words.error(error))?;
    let (mut columns, mut inputs, mut names) = (Vec::new(), Vec::new(), String::new());
    while let Some(word) = words.peek() {
        let own = match word {
            "temp" => Column::Temperature,
            "density/number" => Column::NumberDensity,
            "density/mass" => Column::MassDensity,
            _ if is_reference(word) || is_attribute(word) => {
                for input in Input::read_all(script, words, &[word], Form::PerAtom)? {
                    names += &format!(" {}", input.name);
                    columns.push(Column::Input(inputs.len()));
                    inputs.push(input);
                }
                words.optional();
                continue;
            }
            _ => break,
        };
        names += &format!(" {}", words.word("a value")?);
        columns.push(own);
    }
    words.require(!columns.is_empty(), "a value is missing")?;
    let (mut norm, mut bias, mut freedoms) = (Norm::All, None, [script.world.dimension as f64, 0.0]);
    let options = Options::read(words, |keyword, words| {
        match keyword {
            "norm" => {
                norm = match words.choice(keyword, &["all", "sample", "none"])? {
                    "all" => Norm::All,
                    "sample" => Norm::Sample,
                    _ => Norm::None,
                }
            }
            "bias" => {
                let id = words.word("the temperature")?;
                script.computes.temperature(id).map_err(|error| words.error(error))?;
                bias = Some(id.to_owned());
            }
            "adof" | "cdof" => freedoms[usize::from(keyword == "cdof")] = words.real(keyword)?,
            _ => return Err(words.unsupported(keyword)),
        }
        Ok(())
    })?;
    let titles = [
        format!("# Chunk-averaged data for fix {id} and group {group}"),
        "# Timestep Number-of-chunks Total-count".into(),
        format!(
            "# Chunk{} Ncount{names}",
            labels.iter().map(|label| format!(" {label}")).collect::<String>()
        ),
    ];
    let file = options.report(&mut script.outbox, words, &titles)?;
    let shape = Shape::of_columns(vec![false; labels.len() + 1 + columns.len()]);
    let Options { format, results, start, .. } = options;
    sampling.start = start;
    let own = OverChunks {
        chunks: chunks.into(),
        columns,
        norm,
        bias,
        freedoms,
        format,
        lock: None,
        sums: Vec::new(),
        results,
    };
    Ok(Recorder {
        inputs,
        form: Form::PerAtom,
        file,
        ..Recorder::new(script, words, group, sampling, shape, Kind::Chunk(own))?
    })
}

impl OverChunks {
    pub fn sample(&self, recorder: &Recorder, script: &Script, look: &Look) -> Result<Sample> {
        let is_locked = recorder.sampling.taken > 0 || !self.results.is_single();
        let chunks = script.chunks(look, &self.chunks, self.lock.as_ref().filter(|_| is_locked))?;
        self.results.make_room(chunks.count().saturating_mul(4 + self.columns.len()))?;
        let (system, inputs) =
            (&*look.atoms()?.system, Input::columns(&recorder.inputs, script, look, Form::PerAtom)?);
        let thermal = |id: &String| script.computes.temperature(id)?.thermal_velocities(script, look);
        let velocities = self.bias.as_ref().map(thermal).transpose()?;
        let term = |column: Column, index: usize| {
            let atom = &system.particles[index];
            let velocity = velocities.as_ref().map_or(atom.velocity, |all| all[index]);
            match column {
                Column::Input(at) => inputs[at][index],
                Column::Temperature => {
                    system.inertia(atom) * velocity.length_squared() / system.units.boltz()
                }
                Column::NumberDensity => 1.0,
                Column::MassDensity => system.mass(atom) * system.units.mv2d(),
            }
        };
        let row = |list: &Vec<usize>| {
            let sums = self
                .columns
                .iter()
                .map(|&column| list.iter().fold(0.0, |sum, &index| sum + term(column, index)));
            std::iter::once(list.len() as f64).chain(sums).collect::<Vec<_>>()
        };
        Ok(Sample {
            lock: chunks.lock(look)?,
            sums: chunks.lists(&recorder.group.members(system)).iter().flat_map(row).collect(),
            labels: (0..chunks.count()).map(|chunk| chunks.labels(chunk)).collect(),
            volumes: (0..chunks.count()).map(|chunk| chunks.volume(chunk, script, look)).collect(),
        })
    }

    /// From sums over so many `samples` to means.
    fn normalize(&self, sums: &mut [f64], volumes: &[f64], samples: f64) {
        for (row, volume) in
            sums.chunks_exact_mut(1 + self.columns.len()).zip(volumes).filter(|(row, _)| row[0] > 0.0)
        {
            let atoms = row[0];
            row[0] /= samples;
            for (sum, column) in row[1..].iter_mut().zip(&self.columns) {
                *sum /= match column {
                    Column::Temperature => self.freedoms[0] * atoms + self.freedoms[1] * samples,
                    Column::NumberDensity | Column::MassDensity => volume * samples,
                    Column::Input(_) if self.norm == Norm::None => samples,
                    Column::Input(_) => atoms,
                };
            }
        }
    }

    pub fn record(
        &mut self,
        Sample { lock, mut sums, labels, volumes }: Sample,
        turn: Turn,
    ) -> Result<Outcome> {
        if self.norm != Norm::All {
            self.normalize(&mut sums, &volumes, 1.0);
        }
        if !turn.is_first() {
            if sums.len() != self.sums.len() {
                return Err(changed_length());
            }
            sums.iter_mut().zip(&self.sums).for_each(|(sum, before)| *sum += before);
        }
        if !turn.is_complete {
            self.lock = Some(lock);
            self.sums = sums;
            return Ok(None);
        }
        self.lock = Some(lock.of_layout());
        match self.norm {
            Norm::All => self.normalize(&mut sums, &volumes, turn.sampling.repeats as f64),
            _ => sums.iter_mut().for_each(|sum| *sum /= turn.sampling.repeats as f64),
        }
        let (means, format) = (self.results.mean(sums)?, Format::parse(&self.format)?);
        let rows = labels.iter().zip(means.chunks_exact(1 + self.columns.len()));
        // LAMMPS adds up the counts of all the averages that it takes together.
        let total = rows.clone().fold(0.0, |sum, (_, row)| sum + row[0]) * self.results.count as f64;
        let mut text = format!("{} {}{}\n", turn.step, labels.len(), plain(&[total]));
        for (number, (labels, row)) in (1..).zip(rows.clone()).filter(|_| turn.has_file) {
            text += &format!(
                "  {number}{}{}{}\n",
                plain(labels),
                plain(&row[..1]),
                formatted(&format, &row[1..])
            );
        }
        let columns = labels.first().map_or(0, Vec::len) + 1 + self.columns.len();
        let array = Array::new(columns, rows.flat_map(|(labels, row)| labels.iter().chain(row)).copied());
        Ok(Some((Values::of_array(array), text)))
    }
}

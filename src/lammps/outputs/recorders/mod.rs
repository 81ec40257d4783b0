//! The fixes that only record. Each first takes a sample, which changes nothing and may be tried again, and
//! then adds that to what it has.

mod atom;
mod average;
mod chunk;
mod correlate;
mod histogram;
mod print;
mod time;
mod vector;

use serde::{Deserialize, Serialize};

use super::inputs::{Form, Input};
use super::look::{Look, Moment, Shape, Values};
use super::schedule::Sampling;
use crate::base::error::Result;
use crate::lammps::{Group, Origin, Outbox, Script, Style, Words};

/// A fix `print`, `vector` or `ave/*`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Recorder {
    origin: Origin,
    group: Group,
    inputs: Vec<Input>,
    form: Form,
    sampling: Sampling,
    file: Option<average::Report>,
    shape: Shape,
    /// The latest that it has worked out.
    values: Values,
    kind: Kind,
}

#[derive(Clone, Serialize, Deserialize)]
enum Kind {
    Print(print::Print),
    Vector(vector::Series),
    Time(time::OverTime),
    Correlate(correlate::Correlation),
    Histogram(histogram::Histogram),
    Chunk(chunk::OverChunks),
    Atom(atom::OverAtoms),
}

/// New values, and their text for the file.
type Outcome = Option<(Values, String)>;

/// It takes the fix's ID and group.
type Read = fn(&mut Script, &mut Words, &str, &str) -> Result<Recorder>;

pub(crate) const RECORDERS: &[Style<Read>] = &[
    Style::new("print", "file, append, screen, title", print::read),
    Style::new("vector", "nmax", vector::read),
    Style::new("ave/time", "mode, ave, start, off, file, append, overwrite, format, title1 to 3", time::read),
    Style::new(
        "ave/chunk",
        "norm, ave, bias, adof, cdof, file, append, overwrite, format, title1 to 3",
        chunk::read,
    ),
    Style::new("ave/correlate", "type, ave, start, prefactor, file, overwrite, title1 to 3", correlate::read),
    Style::new(
        "ave/histo",
        "mode, kind, beyond, ave, start, file, append, overwrite, title1 to 3",
        |script, words, id, group| histogram::read(script, words, id, group, false),
    ),
    Style::new("ave/histo/weight", "as `ave/histo`", |script, words, id, group| {
        histogram::read(script, words, id, group, true)
    }),
    Style::new("ave/atom", "", atom::read),
];

impl Recorder {
    fn new(
        script: &Script,
        words: &Words,
        group: &str,
        sampling: Sampling,
        shape: Shape,
        kind: Kind,
    ) -> Result<Self> {
        let group = script.world.group_named(group).map_err(|error| words.error(error))?;
        let values = Values::of_vector(vec![0.0; shape.vector.unwrap_or(0)]);
        let (origin, inputs) = (words.origin(), Vec::new());
        Ok(Self { origin, group, inputs, form: Form::Scalar, sampling, file: None, shape, values, kind })
    }

    pub fn shape(&self) -> Shape {
        self.shape.clone()
    }

    /// Zeros until the first average is complete.
    pub fn values(&self, _: &Script, look: &Look) -> Result<Values> {
        Ok(match &self.kind {
            Kind::Vector(series) => series.values(),
            Kind::Atom(own) => own.values(&look.atoms()?.system),
            _ => self.values.clone(),
        })
    }

    /// Every how many steps its values change.
    pub fn period(&self) -> u64 {
        if let Kind::Correlate(own) = &self.kind { own.period } else { self.sampling.period }
    }

    pub(super) fn file(&self) -> Option<String> {
        self.file.as_ref().map(|file| file.name.clone())
    }

    pub(super) fn check(&self, script: &Script) -> Result<()> {
        let checked = self.inputs.iter().try_for_each(|input| input.check(script, self.form));
        checked.map_err(|error| self.origin.locate(error))
    }

    pub(super) fn after(&self, step: u64) -> u64 {
        if let Kind::Print(print) = &self.kind {
            print.every.after(step)
        } else {
            self.sampling.next.max(step + 1)
        }
    }

    fn sample(&self, script: &Script, look: &Look) -> Result<Sample> {
        let columns = |inputs| Input::columns(inputs, script, look, self.form);
        Ok(match &self.kind {
            Kind::Histogram(own) => Sample::Numbers(own.sample(self, script, look)?),
            Kind::Chunk(own) => Sample::Chunks(own.sample(self, script, look)?),
            _ => Sample::Columns(columns(&self.inputs)?),
        })
    }

    fn record(&mut self, sample: Sample, look: &Look, outbox: &mut Outbox) -> Result<()> {
        let (step, is_complete, has_file) = (self.sampling.next, self.sampling.count(), self.file.is_some());
        let turn = Turn { step, is_complete, has_file, sampling: &self.sampling };
        let outcome = match (&mut self.kind, sample) {
            (Kind::Vector(own), Sample::Columns(columns)) => own.record(&columns.concat())?,
            (Kind::Time(own), Sample::Columns(columns)) => own.record(&columns, turn)?,
            (Kind::Correlate(own), Sample::Columns(columns)) => own.record(columns.concat(), turn),
            (Kind::Atom(own), Sample::Columns(columns)) => {
                own.record(&columns, &look.atoms()?.system, self.group, turn)
            }
            (Kind::Histogram(own), Sample::Numbers(numbers)) => own.record(numbers, turn),
            (Kind::Chunk(own), Sample::Chunks(sample)) => own.record(sample, turn)?,
            _ => None,
        };
        if let Some((values, text)) = outcome {
            self.values = values;
            look.forget();
            self.file.iter().try_for_each(|file| file.write(outbox, &text))?;
        }
        Ok(())
    }
}

enum Sample {
    /// One for each input.
    Columns(Vec<Vec<f64>>),
    Numbers(Vec<f64>),
    Chunks(chunk::Sample),
}

/// Where a sample stands in its average.
#[derive(Clone, Copy)]
struct Turn<'a> {
    step: u64,
    is_complete: bool,
    has_file: bool,
    sampling: &'a Sampling,
}

impl Turn<'_> {
    fn is_first(&self) -> bool {
        self.sampling.taken == 1 % self.sampling.repeats
    }
}

impl Script {
    /// LAMMPS takes a sample in the order of the fixes, and we after them all.
    pub(super) fn notice_late_samples(&mut self) {
        const LATE: [&str; 6] = ["heat", "ehex", "thermal/conductivity", "viscosity", "momentum", "temp/"];
        let mut fixes =
            self.fixes.iter().skip_while(|fix| RECORDERS.iter().all(|style| style.name != fix.style));
        let (first, late) =
            (fixes.next(), fixes.find(|fix| LATE.iter().any(|start| fix.style.starts_with(start))));
        let notice = first.zip(late).map(|(first, late)| {
            let (id, other) = (&first.id, &late.id);
            let why = format!(
                "`{id}` sees the velocities after fix `{other}` has acted in a step, and in LAMMPS before"
            );
            first.origin.error(why).to_string()
        });
        drop(fixes);
        notice.into_iter().for_each(|notice| self.control.notice(notice));
    }

    pub(super) fn serve_recorder(&mut self, at: usize, look: &Look, moment: Moment) -> Result<()> {
        let step = self.clock.step;
        if let Some(recorder) = self.fixes.recorders_mut().nth(at) {
            recorder.sampling.align(step);
        }
        let Some(recorder) = self.fixes.recorders().nth(at) else { return Ok(()) };
        if let Kind::Print(print) = &recorder.kind {
            let (file, shows) = (recorder.file(), print.is_on_screen);
            let (line, every) = print.sample(self, look, moment, &recorder.origin)?;
            if let Some(Recorder { kind: Kind::Print(print), .. }) = self.fixes.recorders_mut().nth(at) {
                print.every = every;
            }
            file.iter().for_each(|file| self.outbox.write(file, &line));
            if shows && !line.is_empty() {
                self.say(&line);
            }
        } else if recorder.sampling.next == step {
            let sample = recorder.sample(self, look).map_err(|error| recorder.origin.locate(error))?;
            if let Some(recorder) = self.fixes.recorders_mut().nth(at) {
                recorder
                    .record(sample, look, &mut self.outbox)
                    .map_err(|error| recorder.origin.locate(error))?;
            }
        }
        Ok(())
    }
}

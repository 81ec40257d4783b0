//! The files that a run writes, on the way and at its end.
//!
//! On the way, a thread writes from a copy of the run while the run goes on. There is one such copy
//! at a time, so a disk that is too slow holds the run up instead of filling the memory.

mod files;
mod log;
mod plan;
mod policy;
mod script;
mod sweep;

pub(crate) use log::Log;
pub(crate) use plan::Request;
#[cfg(feature = "gui")]
pub(crate) use policy::claim;
pub(crate) use policy::{Care, Policy};
pub(crate) use script::ScriptFiles;
pub(crate) use sweep::SweepFile;

#[cfg(feature = "gui")]
use std::path::Path;
use std::path::PathBuf;
use std::sync::Arc;

use pollster::block_on;

use super::Simulation;
use crate::base::error::{Error, Result};
use crate::base::platform::files::identity;
use crate::base::platform::lock::Lock;
use crate::base::platform::thread::{self, JoinHandle};
use crate::formats::checkpoint;
use crate::formats::text::{format_extension, is_gzipped};
use crate::ranks;
use crate::scene::OutputState;
use crate::storage::continuation::Past;
use crate::storage::kind::Kind;
use crate::storage::output::curve_path;
use crate::storage::trajectory::{Start, Writer};
use files::{Due, Files};
use plan::{Output, Plan, is_one_file, key};

const COARSE_FORMATS: [&str; 4] = [checkpoint::EXTENSION, "vti", "txt", "npy"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Finished,
    /// Before its end, by a signal or a breakpoint.
    Stopped,
    Failed,
}

impl Ending {
    fn care(self) -> Care {
        match self {
            Self::Finished => Care::Usual,
            Self::Stopped => Care::Keep,
            Self::Failed => Care::Spare,
        }
    }
}

pub(crate) struct Outputs {
    /// Each with the step that it was last written at.
    outputs: Vec<(Output, Option<u64>)>,
    /// Of the trajectories, by their place among the outputs, until they begin.
    starts: Vec<(usize, Start)>,
    /// Every rank takes the samples, and the first has the `log`.
    logs: bool,
    log: Option<Log>,
    /// Until they begin.
    of_script: Option<Arc<ScriptFiles>>,
    policy: Policy,
    /// The thread has these while there is one.
    files: Option<Files>,
    writing: Option<JoinHandle<(Files, Result<()>)>>,
    _locks: Vec<Lock>,
}

impl Outputs {
    /// Makes sure that all can be written, and that no other run will. It touches none. `moves` says
    /// whether the run takes any step, and `end` where it ends if no key says so.
    pub fn check(
        request: &Request,
        moves: bool,
        end: Option<u64>,
        simulation: &mut Simulation,
    ) -> Result<Self> {
        let scene = simulation.scene().clone();
        let plan = Plan::of(request, moves, &scene)?;
        let mut policy = simulation.policy().clone();
        policy.backups.overwrites = request.overwrites;
        let curves =
            if plan.flags.log.is_some() { block_on(simulation.request_curves())? } else { Vec::new() };
        let beside =
            |log: &PathBuf| curves.iter().map(|curve| curve_path(log, &curve.name)).collect::<Vec<_>>();
        let tables = plan.flags.log.iter().flat_map(|log| std::iter::once(log.clone()).chain(beside(log)));
        let locks = ranks::agree(claim_all(&plan, tables, &request.pictures, &policy, simulation))?;

        let of_script = ScriptFiles::new(&policy, request.screen);
        of_script.check(&simulation.script_names()[0])?;

        let marks = scene.remembered().map(|past| past.growing.values().copied().collect());
        let past = scene.resumption.as_ref().map(|_| Past { step: simulation.step(), marks });
        // Without marks, a file's record of the present step is all that can tell whose it is.
        let compares = scene.has_forgotten_outputs() && !scene.is_steered();
        let sample = (compares && plan.flags.log.is_some()).then(|| simulation.sample()).transpose()?;
        let log = plan.flags.log.as_ref().filter(|_| ranks::is_first());
        let mut log = log.map(|path| Log::new(path, past.clone(), &policy.backups));
        ranks::agree(log.iter_mut().try_for_each(|log| log.check(&curves, sample.as_ref())))?;

        let mut starts = Vec::new();
        let snapshot =
            plan.outputs.iter().any(Output::is_trajectory).then(|| simulation.snapshot()).transpose()?;
        for (place, output) in plan.outputs.iter().enumerate().filter(|(_, output)| output.is_trajectory()) {
            let (path, snapshot) = (&output.save.file, snapshot.as_ref().expect("taken above"));
            let find = |past| Start::find(path, past, compares.then_some(snapshot));
            starts.push((place, past.as_ref().map_or(Ok(Start::Anew), find)?));
            // Other files tell when they are saved.
            snapshot.omissions(path).into_iter().for_each(|note| policy.backups.note(note));
        }
        plan.notes(&scene).into_iter().for_each(|note| policy.backups.note(note));
        let old = scene.remembered().cloned().unwrap_or_default();
        let has_ended = old.has_ended && !moves;
        let flags = if moves { plan.flags.clone() } else { old.flags };
        let remembered = OutputState { flags, end: end.or(old.end), has_ended, ..old };
        let files = Files {
            policy: policy.clone(),
            trajectories: Default::default(),
            remembered,
            moves,
            checkpoint: None,
            reported: Vec::new(),
        };
        // The run that saved the checkpoint has written the numbered files of that step.
        let written = |output: &Output| {
            past.as_ref().filter(|_| output.save.is_numbered() && !output.is_named).map(|past| past.step)
        };
        Ok(Self {
            outputs: plan.outputs.iter().map(|output| (output.clone(), written(output))).collect(),
            starts,
            logs: plan.flags.log.is_some(),
            log,
            of_script: Some(of_script.into()),
            policy,
            files: Some(files),
            writing: None,
            _locks: locks,
        })
    }

    /// Whether anything is written before the end.
    pub fn has_series(&self) -> bool {
        self.logs || self.outputs.iter().any(|(output, _)| output.save.repeats())
    }

    /// Opens the trajectories and a script's files, once the run has shown that it starts.
    pub fn begin(&mut self, simulation: &mut Simulation) -> Result<()> {
        simulation.write_script_files(self.of_script.take())?;
        for (place, start) in std::mem::take(&mut self.starts) {
            let writer = Writer::begin(&self.outputs[place].0.save.file, start, &self.policy.backups)?;
            self.outputs[place].1 = writer.step;
            self.files().trajectories.insert(place, writer);
        }
        Ok(())
    }

    /// The next step after the present one at which something is due.
    pub fn next(&self, simulation: &Simulation) -> Option<u64> {
        let (step, every) = (simulation.step() + 1, simulation.scene().settings.run.log_every);
        let row = self.logs.then(|| step.next_multiple_of(every));
        self.outputs.iter().filter_map(|(output, _)| output.save.next(step)).chain(row).min()
    }

    /// Gives the log its rows, if they are due or the step `is_last`.
    pub fn log(&mut self, simulation: &mut Simulation, is_last: bool) -> Result<()> {
        let regular = simulation.step().is_multiple_of(simulation.scene().settings.run.log_every);
        if self.logs && (regular || is_last) {
            let (sample, curves) = (simulation.sample()?, block_on(simulation.request_curves())?);
            self.log.iter_mut().try_for_each(|log| log.record(&sample, &curves, regular))?;
        }
        Ok(())
    }

    /// Starts on what is due at the present step, and reports a failure of what came before.
    pub fn write_due(&mut self, simulation: &mut Simulation) -> Result<()> {
        let (step, first) = (simulation.step(), simulation.scene().first_step());
        // A start is no reason to replace a file, least of all the checkpoint of a longer run.
        let is_series = |output: &Output| output.save.is_numbered() || output.is_trajectory();
        let due = self
            .take(step, |output| output.save.next(step) == Some(step) && (step > first || is_series(output)));
        if !due.is_empty() || self.writing.as_ref().is_some_and(JoinHandle::is_finished) {
            self.wait()?;
        }
        if due.is_empty() {
            return Ok(());
        }
        self.mark_log(simulation, &due)?;
        // Ranks write together, which takes their main threads.
        let Some(Ok(mut copy)) = (ranks::count() == 1).then(|| simulation.fork()) else {
            return self.files().write(simulation, &due, None);
        };
        let mut files = self.files.take().expect("no thread has them");
        self.writing = Some(thread::spawn(move || {
            let written = files.write(&mut copy, &due, None);
            (files, written)
        }));
        Ok(())
    }

    /// Writes the final state, and returns whether that went into any file. A trajectory keeps its
    /// even spacing, and what a failed run has saved on the way is worth more than its wreck. A run
    /// that has not started has no `ending`.
    pub fn finish(&mut self, simulation: &mut Simulation, ending: Option<Ending>) -> Result<bool> {
        let (earlier, step) = (self.wait(), simulation.step());
        let Some(ending) = ending else { return earlier.map(|()| false) };
        let due = self.take(step, |output| match output.save.repeats() {
            true => {
                ending != Ending::Failed && (!output.is_trajectory() || output.save.next(step) == Some(step))
            }
            false => true,
        });
        let marked = self.mark_log(simulation, &due);
        let mut outcome = earlier.and(marked).and(self.files().write(simulation, &due, Some(ending)));
        // Frames that lie further on are left to a run that was stopped, which may yet write the same.
        if ending == Ending::Finished && outcome.is_ok() {
            let logs = self.log.iter_mut().try_for_each(Log::cut);
            let logs = logs.and(simulation.script_files().map_or(Ok(()), ScriptFiles::cut));
            outcome = logs.and_then(|()| self.files().trajectories.values_mut().try_for_each(Writer::cut));
        }
        outcome.map(|()| !due.is_empty())
    }

    /// Has `write` make one of the pictures.
    #[cfg(feature = "gui")]
    pub fn save(&self, path: &Path, ending: Ending, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        self.policy.replace(path, ending.care(), write).map(drop)
    }

    /// The step and the path of the latest checkpoint that is whole.
    pub fn checkpoint(&mut self) -> Option<(u64, PathBuf)> {
        self.files().checkpoint.clone()
    }

    fn files(&mut self) -> &mut Files {
        self.files.as_mut().expect("the thread has been waited for")
    }

    fn mark_log(&mut self, simulation: &Simulation, due: &[Due]) -> Result<()> {
        if !due.iter().any(|(_, output)| output.is_checkpoint()) {
            return Ok(());
        }
        simulation.script_files().map_or(Ok(()), ScriptFiles::sync)?;
        if let Some(log) = &mut self.log {
            let marks = log.marks()?.into_iter().map(|(path, mark)| (key(&path), mark));
            self.files().remembered.growing.extend(marks);
        }
        Ok(())
    }

    /// Those that are `wanted` and lack this step, which they now count as having.
    fn take(&mut self, step: u64, wanted: impl Fn(&Output) -> bool) -> Vec<Due> {
        let mut due = Vec::new();
        for (place, (output, written)) in self.outputs.iter_mut().enumerate() {
            if wanted(output) && written.replace(step) != Some(step) {
                due.push((place, output.clone()));
            }
        }
        due
    }

    fn wait(&mut self) -> Result<()> {
        let Some(thread) = self.writing.take() else { return Ok(()) };
        let (files, written) = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.files = Some(files);
        written
    }
}

/// `tables` are the log and its curves.
fn claim_all(
    plan: &Plan,
    tables: impl Iterator<Item = PathBuf>,
    pictures: &[PathBuf],
    policy: &Policy,
    simulation: &Simulation,
) -> Result<Vec<Lock>> {
    let mut locks = Vec::new();
    for output in &plan.outputs {
        let (save, path) = (&output.save, output.save.path(simulation.step()));
        simulation.require_format(&path)?;
        let lists_sites = COARSE_FORMATS.contains(&format_extension(&path).as_str());
        if save.is_coarse() && !(lists_sites && simulation.scene().settings.nematic.is_some()) {
            let formats = COARSE_FORMATS.join(", .");
            return Err(Error::in_file(
                &save.file,
                format!("only a lattice can be saved coarse, as .{formats}"),
            ));
        }
        locks.extend(match output.is_trajectory() {
            true => policy.claim_trajectory(&path)?,
            false => policy.claim_series(&save.file, &path)?,
        });
    }
    for table in tables {
        if is_gzipped(&table) {
            return Err(Error::in_file(&table, "a log is not gzipped; leave out the .gz"));
        } else if plan
            .outputs
            .iter()
            .map(|output| &output.save.file)
            .chain(pictures)
            .any(|file| is_one_file(file, &table))
        {
            return Err(Error::in_file(&table, "is named both as the log and as a file to save"));
        }
        locks.extend(policy.claim_table(&table, Some(Kind::LOG))?);
    }
    let mut seen = std::collections::HashSet::new();
    for picture in pictures.iter().filter(|picture| seen.insert(identity(picture))) {
        locks.extend(policy.claim_single(picture)?);
    }
    Ok(locks)
}

//! `mesoscope run`: a scene without a window.

mod cluster;
mod outputs;
mod summary;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::flags::{ComputeFlags, SceneFlags, count_above_zero, whole_number};
use super::interrupt;
use super::terminal::{note, progress_bar, show_share};
use crate::compute::Compute;
use crate::engine::Simulation;
use crate::engine::doctor::{Diagnosis, Doctor};
use crate::engine::timeline::Timeline;
use crate::error::{Error, Result};
use crate::formats::output::require_writable;
use crate::formats::text::is_gzipped;
use crate::frame::Log;
use crate::model::Progress;
use crate::ranks;
use crate::scene::Save;
use outputs::{Outputs, identity};

/// How far dynamics runs past its last event when neither the flags nor the scene say.
const DEFAULT_STEPS: u64 = 1000;
/// A relaxation that has not converged after this many iterations has failed.
const ITERATION_LIMIT: u64 = 1_000_000;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A built-in name, a TOML scene, a checkpoint, or a file of LAMMPS, ASE, HOOMD or open-Qmin
    pub scene: PathBuf,
    #[command(flatten)]
    pub compute: ComputeFlags,
    #[command(flatten)]
    pub changes: SceneFlags,
    /// Steps or iterations to take; 0 only evaluates the start
    #[arg(long, value_name = "N", value_parser = whole_number)]
    pub steps: Option<u64>,
    /// Write the final state; the extension picks the format; repeatable
    #[arg(long, value_name = "FILE")]
    pub save: Vec<PathBuf>,
    /// Write every N steps: a trajectory, a checkpoint, or a file each if the name has {step}; repeatable
    #[arg(long, num_args = 2, value_names = ["N", "FILE"], value_hint = clap::ValueHint::FilePath)]
    pub save_every: Vec<PathBuf>,
    /// Write every N-th site of a lattice along each axis, for a look at a huge run; repeatable
    #[arg(long, num_args = 2, value_names = ["N", "FILE"], value_hint = clap::ValueHint::FilePath)]
    pub save_coarse: Vec<PathBuf>,
    /// Write the time series
    #[arg(long, value_name = "FILE.csv")]
    pub log: Option<PathBuf>,
    /// Rerun with one thing changed at a time, and say what makes the energy drift
    #[arg(long)]
    pub diagnose: bool,
    /// Print one summary object on standard output
    #[arg(long)]
    pub json: bool,
}

impl Arguments {
    /// `finals` are those of `--save` that hold a state.
    fn saves(&self, finals: &[PathBuf]) -> Result<Vec<Save>> {
        let mut saves: Vec<Save> =
            finals.iter().map(|file| Save { file: file.clone(), ..Save::default() }).collect();
        let count = |flag: &str, text: &PathBuf, of: &str, example: &str| {
            count_above_zero(&text.to_string_lossy()).map_err(|_| {
                let text = text.display();
                Error::input(format!(
                    "{flag} {text}: expected a number of {of} above 0, as in {flag} {example}"
                ))
            })
        };
        for [steps, file] in self.save_every.as_chunks().0 {
            let every = count("--save-every", steps, "steps", "1000 run.ckpt")?;
            saves.push(Save { file: file.clone(), every: Some(every), ..Save::default() });
        }
        for [sites, file] in self.save_coarse.as_chunks().0 {
            let stride = count("--save-coarse", sites, "sites", "8 small.ckpt")?.min(u32::MAX.into()) as u32;
            saves.push(Save { file: file.clone(), stride: Some(stride), ..Save::default() });
        }
        Ok(saves)
    }
}

/// Something to do with the run at every multiple of a number of steps, and at its first.
pub(super) type Visitor<'a> = (u64, &'a mut dyn FnMut(&mut Simulation) -> Result<()>);

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let mut job = Job::start(arguments, &arguments.save)?;
    let outcome = job.take_steps(arguments, None);
    job.finish(arguments, outcome)
}

/// A headless run between its start and its outputs.
pub(super) struct Job {
    timeline: Timeline,
    pub compute: Compute,
    outputs: Outputs,
    stepping: Duration,
    /// The step at which the run is to end.
    goal: u64,
    interrupted: bool,
}

impl Job {
    /// Builds the start, and makes sure that the outputs can be written before any time is spent.
    pub fn start(arguments: &Arguments, saves: &[PathBuf]) -> Result<Self> {
        let (saves, mut scene) = (arguments.saves(saves)?, arguments.changes.load(&arguments.scene)?);
        if let Some(steps) = arguments.steps {
            // As a key, so that a checkpoint knows where its run was to end.
            let end = scene.first_step().saturating_add(steps).min(i64::MAX as u64);
            scene.end_at(end);
        }
        if ranks::count() > 1 && scene.settings.particles.is_some() {
            return Err(Error::input(
                "only a lattice can be split over MPI ranks; start particles without mpirun",
            ));
        }
        let compute = arguments.compute.select_for(&scene)?;
        cluster::require_one_backend(&compute)?;
        if arguments.diagnose {
            Doctor::admit(&scene.settings)?;
        }
        let mut simulation = Simulation::on(&scene, &compute, arguments.compute.precision)?;
        let outputs = Outputs::check([&scene.settings.run.save[..], &saves].concat(), &simulation)?;
        if let Some(log) = &arguments.log {
            require_writable(log)?;
            if is_gzipped(log) {
                return Err(Error::in_file(log, "a log is not gzipped; leave out the .gz"));
            }
            if arguments.scene.is_file() && identity(log) == identity(&arguments.scene) {
                return Err(Error::in_file(log, "is the scene itself; give the log a name such as run.csv"));
            }
            if simulation.scene().starts_from(log) || simulation.scene().draws_on(log) {
                return Err(Error::in_file(
                    log,
                    "is a file that the scene reads; give the log a name such as run.csv",
                ));
            }
            if outputs.names(log) {
                return Err(Error::in_file(log, "is named both as the log and as a file to save"));
            }
        }
        outputs.omissions(&mut simulation)?.into_iter().for_each(note);
        let timeline = Timeline::new(simulation, false);
        Ok(Self { timeline, compute, outputs, stepping: Duration::ZERO, goal: 0, interrupted: false })
    }

    pub fn simulation(&mut self) -> &mut Simulation {
        self.timeline.look()
    }

    pub fn take_steps(&mut self, arguments: &Arguments, mut visitor: Option<Visitor>) -> Result<()> {
        let settings = self.simulation().settings().clone();
        let first = self.simulation().step();
        let asked = arguments.steps.map(|steps| first.saturating_add(steps)).or(settings.run.steps);
        if first > 0 && arguments.steps.is_none() && asked.is_some_and(|end| end <= first) {
            note(format_args!("this run has ended at step {first}; --steps N takes N more"));
        }
        let last_event = settings.event.iter().map(|event| event.step).fold(first, u64::max);
        let end_now = |progress| {
            asked.unwrap_or(
                last_event + if progress == Progress::Evolving { DEFAULT_STEPS } else { ITERATION_LIMIT },
            )
        };
        let (logs, path) = (arguments.log.is_some(), arguments.log.as_deref().filter(|_| ranks::is_first()));
        let mut log = path.map(|path| Log::open(path, first)).transpose()?;
        self.outputs.begin(first)?;
        interrupt::catch()?;
        let bar = progress_bar(match asked.is_some() || self.simulation().progress() == Progress::Evolving {
            true => "{wide_bar} step {pos}/{len}, {eta} left",
            false => "{spinner} iteration {pos}, {elapsed}",
        });
        let (mut batch, mut is_fast) = (1, false);
        loop {
            let (step, progress) = (self.simulation().step(), self.simulation().progress());
            let end = end_now(progress);
            self.goal = end;
            // The only decisions that depend on the clock or on the outside.
            let (interrupted, grows) = (ranks::any(interrupt::has_come()), !ranks::any(!is_fast));
            batch *= if grows { 4 } else { 1 };
            let done = step >= end
                || progress == Progress::Converged
                || (progress == Progress::Stalled && arguments.steps.is_none());
            if logs && (done || interrupted || step % settings.run.log_every == 0) {
                let (sample, curves) = (self.simulation().sample()?, self.simulation().curves()?);
                log.iter_mut().try_for_each(|log| log.record(&sample, &curves))?;
            }
            for notice in self.simulation().take_notices() {
                bar.suspend(|| note(notice));
            }
            if let Some((_, visit)) = visitor.as_mut().filter(|(every, _)| step == first || step % every == 0)
            {
                visit(self.timeline.look())?;
            }
            if done {
                return match progress {
                    Progress::Relaxing if asked.is_none() => Err(Error::run(format!(
                        "no convergence in {step} iterations; raise the force target, or choose a length with --steps"
                    ))),
                    _ => self.simulation().shortfall().map_or(Ok(()), |cause| Err(Error::run(cause))),
                };
            }
            if interrupted {
                self.interrupted = true;
                return Ok(());
            }
            self.outputs.write_due(self.timeline.look())?;
            let intervals =
                [logs.then_some(settings.run.log_every), visitor.as_ref().map(|(every, _)| *every)];
            let stops = intervals.into_iter().flatten().map(|every| (step + 1).next_multiple_of(every));
            let until = stops.chain(self.outputs.next(step)).fold(end.min(step + batch), u64::min);
            let started = Instant::now();
            let outcome = self.timeline.advance_towards(until);
            self.stepping += started.elapsed();
            match outcome {
                Ok(()) => {}
                Err(stop) if stop.failed => return Err(stop.error),
                Err(breakpoint) => {
                    bar.suspend(|| note(breakpoint.error));
                    return Ok(());
                }
            }
            // Long enough to hide the wait at its end, short enough for the bar to move.
            is_fast = until == step + batch && started.elapsed() < Duration::from_millis(50);
            bar.set_length(end);
            bar.set_position(self.simulation().step());
        }
    }

    /// Writes the outputs. After a failed run they hold the last good state.
    pub fn finish(mut self, arguments: &Arguments, outcome: Result<()>) -> Result<()> {
        let (step, outcome) = (self.simulation().step(), outcome.inspect_err(ranks::confirm));
        let saved = self.outputs.finish(self.timeline.look(), outcome.is_err());
        self.simulation().take_notices().into_iter().for_each(note);
        if outcome.is_err() && saved == Ok(true) {
            note(format_args!("the files saved hold step {step}, where the run stopped"));
        }
        let way_on = self
            .outputs
            .checkpoint()
            .map(|(step, path)| (step, format!("`mesoscope run {}`", path.display())));
        if let Some(breakdown) = self.compute.breakdown() {
            note(match way_on {
                Some((step, command)) => format!("{command} goes on from step {step}"),
                None => "the state is lost with the device; --save-every N run.ckpt keeps one to go on from"
                    .into(),
            });
            return Err(breakdown);
        }
        if self.interrupted {
            outcome.and(saved).and_then(|_| self.summarise(arguments, None))?;
            let hint = way_on.map(|(_, command)| format!("; {command} goes on")).unwrap_or_default();
            return Err(Error::interruption(format!("interrupted at step {step}{hint}")));
        }
        // A run that blew up is what the doctor is wanted for most.
        let diagnosis = (arguments.diagnose && saved.is_ok()).then(|| self.diagnose());
        let Some(Ok(diagnosis)) = diagnosis else {
            outcome.and(saved).and(diagnosis.transpose())?;
            return self.summarise(arguments, None);
        };
        outcome.and(self.summarise(arguments, Some(&diagnosis)))
    }

    /// Looks at the run from its last event to where it was to end.
    fn diagnose(&mut self) -> Result<Diagnosis> {
        let reached = self.simulation().step();
        let first = self.timeline.last_change_until(reached.min(self.goal.saturating_sub(1)));
        let steps = Some(self.goal.saturating_sub(first)).filter(|&steps| steps > 0).unwrap_or(DEFAULT_STEPS);
        let mut doctor = Doctor::new(self.timeline.copy_at(first)?, steps)?;
        let bar = progress_bar("{wide_bar} diagnosing");
        while doctor.work()? {
            if interrupt::has_come() {
                return Err(Error::interruption("the diagnosis was interrupted"));
            }
            show_share(&bar, doctor.diagnosis().done);
        }
        Ok(doctor.diagnosis().clone())
    }
}

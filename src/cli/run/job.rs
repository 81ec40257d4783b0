//! A headless run between its start and its outputs.

use std::path::PathBuf;
use std::time::Duration;

use super::{Arguments, cluster};
use crate::base::error::{Error, Result};
use crate::base::platform::Instant;
use crate::cli::interrupt;
use crate::cli::terminal::{note, progress_bar, show_share};
use crate::compute::Compute;
use crate::engine::Simulation;
use crate::engine::doctor::{Diagnosis, Doctor};
use crate::engine::outputs::{Ending, Outputs, Request};
use crate::engine::timeline::Timeline;
use crate::formats::output::shell_word;
use crate::model::Progress;
use crate::ranks;

/// How far dynamics runs past its last event when neither the flags nor the scene say.
const DEFAULT_STEPS: u64 = 1000;
/// A relaxation that has not converged after this many iterations has failed.
const ITERATION_LIMIT: u64 = 1_000_000;
/// A run has shown that it starts once it has taken so many steps.
const TRIAL_STEPS: u64 = 10;

/// Something to do with the run at every multiple of a number of steps, and at its first.
pub(in crate::cli) type Visitor<'a> = (u64, &'a mut dyn FnMut(&mut Simulation) -> Result<()>);

pub(in crate::cli) struct Job {
    timeline: Timeline,
    pub compute: Compute,
    pub outputs: Outputs,
    pub(super) stepping: Duration,
    length: Length,
    /// The step at which the run is to end.
    goal: u64,
    /// Why the run does not start.
    false_start: Option<Error>,
    is_done: bool,
    interrupted: bool,
}

#[derive(Clone, Copy)]
struct Length {
    /// The last step, if a flag or a key says.
    asked: Option<u64>,
    /// Otherwise, that of dynamics and that of a relaxation.
    evolving: u64,
    relaxing: u64,
    /// Whether a relaxation that stalls goes on to the last step.
    is_fixed: bool,
}

impl Length {
    fn of(arguments: &Arguments, simulation: &mut Simulation) -> Self {
        let (first, planned) = (simulation.step(), simulation.scene().remembered().and_then(|past| past.end));
        let settings = simulation.settings();
        let last_event = settings.event.iter().map(|event| event.step).fold(first, u64::max);
        Self {
            asked: arguments.steps.map(|steps| first.saturating_add(steps)).or(settings.run.steps),
            evolving: planned.filter(|&end| end > last_event).unwrap_or(last_event + DEFAULT_STEPS),
            relaxing: last_event + ITERATION_LIMIT,
            is_fixed: arguments.steps.is_some(),
        }
    }

    fn end(self, simulation: &Simulation) -> u64 {
        self.asked.unwrap_or(if simulation.progress() == Progress::Evolving {
            self.evolving
        } else {
            self.relaxing
        })
    }

    fn is_reached(self, simulation: &Simulation) -> bool {
        let progress = simulation.progress();
        simulation.step() >= self.end(simulation)
            || progress == Progress::Converged
            || (progress == Progress::Stalled && !self.is_fixed)
    }
}

impl Job {
    /// Builds the start, and makes sure that the outputs can be written before any time is spent.
    /// `pictures` are those of `--save` that the caller writes.
    pub fn start(arguments: &Arguments, pictures: Vec<PathBuf>) -> Result<Self> {
        let (flags, mut scene) = (arguments.outputs(&pictures)?, arguments.changes.load(&arguments.scene)?);
        // As a key, so that a checkpoint knows where its run was to end. A mere conversion leaves that.
        if let Some(steps) = arguments.steps.filter(|&steps| steps > 0) {
            scene.end_at(scene.first_step().saturating_add(steps).min(i64::MAX as u64));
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
        let build = || Simulation::on(&scene, &compute, arguments.compute.precision);
        let mut simulation = build()?;
        let length = Length::of(arguments, &mut simulation);
        let has_ended = scene.resumption.is_some() && length.is_reached(&simulation);
        if has_ended && arguments.steps.is_none() {
            note(format_args!("this run has ended at step {}; --steps N takes N more", simulation.step()));
        }
        let request = Request {
            flags,
            pictures,
            has_length: arguments.steps.is_some(),
            moves: arguments.steps != Some(0) && !has_ended,
            end: length.asked.is_none().then_some(length.evolving),
            overwrites: arguments.overwrite,
        };
        interrupt::catch(crate::cli::note)?;
        let outputs = Outputs::check(&request, &mut simulation)?;
        simulation.take_notices().into_iter().for_each(note);
        let (timeline, false_start) = match outputs.has_series() && !length.is_reached(&simulation) {
            true => try_out(simulation, length, build)?,
            false => (Timeline::new(simulation, false), None),
        };
        let goal = length.end(timeline.present());
        let stepping = Duration::ZERO;
        Ok(Self {
            timeline,
            compute,
            outputs,
            stepping,
            length,
            goal,
            false_start,
            is_done: false,
            interrupted: false,
        })
    }

    pub fn simulation(&mut self) -> &mut Simulation {
        self.timeline.look()
    }

    pub fn take_steps(&mut self, mut visitor: Option<Visitor>) -> Result<()> {
        self.false_start.take().map_or(Ok(()), Err)?;
        let (first, length) = (self.simulation().step(), self.length);
        self.outputs.begin()?;
        let bar = progress_bar(
            match length.asked.is_some() || self.simulation().progress() == Progress::Evolving {
                true => "{wide_bar} step {pos}/{len}, {eta} left",
                false => "{spinner} iteration {pos}, {elapsed}",
            },
        );
        let (mut batch, mut is_fast) = (1, false);
        loop {
            let step = self.simulation().step();
            self.goal = length.end(self.simulation());
            self.is_done = length.is_reached(self.simulation());
            // The only decisions that depend on the clock or on the outside.
            self.interrupted = ranks::any(interrupt::has_come()) && !self.is_done;
            batch *= if ranks::any(!is_fast) { 1 } else { 4 };
            self.outputs.log(self.timeline.look(), self.is_done || self.interrupted)?;
            for notice in self.take_notices() {
                bar.suspend(|| note(notice));
            }
            if let Some((_, visit)) =
                visitor.as_mut().filter(|(every, _)| step == first || step.is_multiple_of(*every))
            {
                visit(self.timeline.look())?;
            }
            if self.is_done {
                return self.require_converged();
            } else if self.interrupted {
                return Ok(());
            }
            self.outputs.write_due(self.timeline.look())?;
            let visit = visitor.as_ref().map(|(every, _)| (step + 1).next_multiple_of(*every));
            let stops = visit.into_iter().chain(self.outputs.next(self.timeline.present()));
            let until = stops.fold(self.goal.min(step.saturating_add(batch)), u64::min);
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
            is_fast = until - step == batch
                && batch < u64::MAX / 4
                && started.elapsed() < Duration::from_millis(50);
            bar.set_length(self.goal);
            bar.set_position(self.simulation().step());
        }
    }

    fn require_converged(&mut self) -> Result<()> {
        let simulation = self.timeline.look();
        if simulation.progress() == Progress::Relaxing && self.length.asked.is_none() {
            let step = simulation.step();
            return Err(Error::run(format!(
                "no convergence in {step} iterations; raise the force target, or choose a length with --steps"
            )));
        }
        simulation.shortfall().map_or(Ok(()), |cause| Err(Error::run(cause)))
    }

    fn take_notices(&mut self) -> Vec<String> {
        let mut notices = [self.simulation().take_notices(), self.outputs.take_notes()].concat();
        // This one is about to be the error.
        let shortfall = self.simulation().shortfall().filter(|_| self.is_done);
        notices.retain(|notice| Some(notice) != shortfall.as_ref());
        notices
    }

    /// Nothing if the run has failed without taking a step, and so has nothing to save.
    pub fn ending(&self, outcome: &Result<()>) -> Option<Ending> {
        let simulation = self.timeline.present();
        match outcome {
            Ok(()) => Some(if self.is_done { Ending::Finished } else { Ending::Stopped }),
            Err(_) => (simulation.step() > simulation.scene().first_step()).then_some(Ending::Failed),
        }
    }

    /// Writes the outputs. After a failed run they hold the last good state.
    pub fn finish(mut self, arguments: &Arguments, outcome: Result<()>) -> Result<()> {
        let (step, outcome) = (self.simulation().step(), outcome.inspect_err(ranks::confirm));
        let ending = self.ending(&outcome);
        let saved = self.outputs.finish(self.timeline.look(), ending);
        self.take_notices().into_iter().for_each(note);
        if outcome.is_err() && saved == Ok(true) {
            note(format_args!("the files saved hold step {step}, where the run stopped"));
        }
        let way_on = self.outputs.checkpoint().map(|(step, path)| {
            (step, format!("`mesoscope run {}{}`", shell_word(&path), arguments.compute.device_flags()))
        });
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

/// Takes the first steps on a copy, or else on the run itself, which `build` then makes anew. Returns the
/// run at its start, or the one that has failed with its error.
fn try_out(
    simulation: Simulation,
    length: Length,
    build: impl FnOnce() -> Result<Simulation>,
) -> Result<(Timeline, Option<Error>)> {
    let until = length.end(&simulation).min(simulation.step() + TRIAL_STEPS);
    let (mut trial, start) = match ranks::agree(simulation.fork(None)) {
        Ok(copy) => (copy, Some(simulation)),
        Err(_) => (simulation, None),
    };
    while trial.step() < until && !length.is_reached(&trial) {
        if let Err(error) = trial.advance_towards(until) {
            return Ok((Timeline::new(trial, false), Some(error)));
        }
    }
    drop(trial);
    let rebuilt = || {
        let mut simulation = build()?;
        // They have been given.
        simulation.take_notices();
        Result::Ok(simulation)
    };
    Ok((Timeline::new(start.map_or_else(rebuilt, Ok)?, false), None))
}

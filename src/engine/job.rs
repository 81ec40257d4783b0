//! A headless run from its start to its end, with its outputs.

use std::time::Duration;

use pollster::block_on;

use super::Simulation;
use super::doctor::Doctor;
use super::outputs::{Ending, Outputs, Request};
use super::timeline::Timeline;
use crate::base::error::{Error, Result};
use crate::base::platform::{Instant, interrupt};
use crate::compute::Options;
use crate::model::Progress;
use crate::ranks;
use crate::scene::Scene;

/// How far dynamics runs past its last event when neither the flags nor the scene say.
const DEFAULT_STEPS: u64 = 1000;
/// A relaxation that has not converged after this many iterations has failed.
const ITERATION_LIMIT: u64 = 1_000_000;
/// A run has shown that it starts once it has taken so many steps.
const TRIAL_STEPS: u64 = 10;

pub(crate) struct Job {
    timeline: Timeline,
    pub outputs: Outputs,
    /// The time spent on steps.
    pub stepping: Duration,
    length: Length,
    /// The step at which the run is to end.
    pub goal: u64,
    /// Why the run does not start.
    false_start: Option<Error>,
    is_done: bool,
    pub interrupted: bool,
    notices: Vec<String>,
}

#[derive(Clone, Copy)]
struct Length {
    /// The last step, if a flag or a key says.
    asked: Option<u64>,
    /// Otherwise, that of dynamics and that of a relaxation.
    evolving: u64,
    relaxing: u64,
    /// A script ends no sooner.
    last_event: u64,
    /// Whether a relaxation that stalls goes on to the last step.
    is_fixed: bool,
}

impl Length {
    fn of(steps: Option<u64>, simulation: &Simulation) -> Self {
        let (first, planned) = (simulation.step(), simulation.scene().remembered().and_then(|past| past.end));
        let settings = simulation.settings();
        let last_event = settings.event.iter().map(|event| event.step).fold(first, u64::max);
        Self {
            asked: steps.map(|steps| first.saturating_add(steps)).or(settings.run.steps),
            evolving: planned.filter(|&end| end > last_event).unwrap_or(last_event + DEFAULT_STEPS),
            relaxing: last_event + ITERATION_LIMIT,
            last_event,
            is_fixed: steps.is_some(),
        }
    }

    fn end(self, simulation: &Simulation) -> u64 {
        self.asked.unwrap_or(match simulation.script_goes_on() {
            Some(true) => i64::MAX as u64,
            Some(false) => self.last_event.max(simulation.step()),
            None if simulation.progress() == Progress::Evolving => self.evolving,
            None => self.relaxing,
        })
    }

    fn is_reached(self, simulation: &Simulation) -> bool {
        let progress = simulation.progress();
        simulation.step() >= self.end(simulation)
            || progress == Progress::Converged
            || (progress == Progress::Stalled && !self.is_fixed)
    }
}

impl Simulation {
    /// Runs a scene to its end as the program does, with the length and the files of its section `[run]`.
    pub fn run(scene: &Scene, options: &Options) -> Result<Self> {
        let mut job = Job::start(Self::new(scene, options)?, &Request::default())?;
        let outcome = job.take_steps(None, |_| Ok(()));
        let saved = job.finish(&outcome);
        outcome.and(saved)?;
        let notices = job.take_notices();
        let mut simulation = job.timeline.into_present();
        simulation.notices = notices;
        Ok(simulation)
    }
}

impl Job {
    /// Makes sure that the outputs can be written before any time is spent.
    pub fn start(mut simulation: Simulation, request: &Request) -> Result<Self> {
        let length = Length::of(request.steps, &simulation);
        let is_reached = length.is_reached(&simulation);
        let has_ended = simulation.scene().resumption.is_some() && is_reached;
        let moves = request.steps != Some(0) && !has_ended;
        let end = length.asked.is_none().then_some(length.evolving);
        let outputs = Outputs::check(request, moves, end, &mut simulation)?;
        let mut notices = simulation.take_notices();
        if has_ended && request.steps.is_none() {
            notices.push(format!("this run has ended at step {}; --steps N takes N more", simulation.step()));
        }
        let (simulation, false_start) =
            if outputs.has_series() && !is_reached && simulation.require_sound_script().is_ok() {
                try_out(simulation, length)?
            } else {
                (simulation, None)
            };
        Ok(Self {
            goal: length.end(&simulation),
            timeline: Timeline::new(simulation, false),
            outputs,
            stepping: Duration::ZERO,
            length,
            false_start,
            is_done: false,
            interrupted: false,
            notices,
        })
    }

    /// Whether it ends at a known step, as opposed to on converging.
    pub fn has_length(&self) -> bool {
        let present = self.timeline.present();
        self.length.asked.is_some()
            || (present.progress() == Progress::Evolving && present.script_goes_on().is_none())
    }

    pub fn simulation(&mut self) -> &mut Simulation {
        self.timeline.look()
    }

    /// `visit` is called at the first and the last step, a few times a second, and at each multiple of `every`.
    pub fn take_steps(
        &mut self,
        every: Option<u64>,
        mut visit: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.false_start.take().map_or(Ok(()), Err)?;
        self.outputs.begin(self.timeline.look())?;
        self.simulation().require_sound_script()?;
        let (mut batch, mut is_fast) = (1, false);
        loop {
            let step = self.simulation().step();
            self.goal = self.length.end(self.timeline.present());
            self.is_done = self.length.is_reached(self.timeline.present());
            // The only decisions that depend on the clock or on the outside.
            self.interrupted = ranks::any(interrupt::has_come()) && !self.is_done;
            batch *= if ranks::any(!is_fast) { 1 } else { 4 };
            self.outputs.log(self.timeline.look(), self.is_done || self.interrupted)?;
            visit(self)?;
            if self.is_done {
                return self.require_converged();
            } else if self.interrupted {
                return Ok(());
            }
            self.outputs.write_due(self.timeline.look())?;
            let visit = every.map(|every| (step + 1).next_multiple_of(every));
            let stops = visit.into_iter().chain(self.outputs.next(self.timeline.present()));
            let until = stops.fold(self.goal.min(step.saturating_add(batch)), u64::min);
            let started = Instant::now();
            let outcome = block_on(self.timeline.advance_until(until));
            self.stepping += started.elapsed();
            match outcome {
                Ok(()) => {}
                Err(stop) if stop.failed => return Err(stop.error),
                Err(breakpoint) => {
                    self.notices.push(breakpoint.error.to_string());
                    return Ok(());
                }
            }
            // Long enough to hide the wait at its end, short enough for a progress bar to move.
            is_fast = until - step == batch
                && batch < u64::MAX / 4
                && started.elapsed() < Duration::from_millis(50);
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

    pub fn take_notices(&mut self) -> Vec<String> {
        let mut notices = [std::mem::take(&mut self.notices), self.simulation().take_notices()].concat();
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

    /// Writes the outputs, which after a failed run hold the last good state. Returns whether any was due.
    pub fn finish(&mut self, outcome: &Result<()>) -> Result<bool> {
        let ending = self.ending(outcome);
        self.outputs.finish(self.timeline.look(), ending)
    }

    /// For the run from its last event to where it was to end.
    pub fn doctor(&mut self) -> Result<Doctor> {
        let reached = self.simulation().step();
        let dynamics = self.simulation().script_dynamics().unwrap_or(0..self.goal);
        let goal = dynamics.end.min(self.goal);
        let first = self.timeline.last_change_until(reached.min(goal.saturating_sub(1))).max(dynamics.start);
        let steps = Some(goal.saturating_sub(first)).filter(|&steps| steps > 0).unwrap_or(DEFAULT_STEPS);
        block_on(async { Doctor::new(self.timeline.copy_at(first).await?, steps).await })
    }
}

/// Takes the first steps on a copy, or else on the run itself, which is then made anew. Returns the
/// run at its start, or the one that has failed with its error.
fn try_out(simulation: Simulation, length: Length) -> Result<(Simulation, Option<Error>)> {
    let until = length.end(&simulation).min(simulation.step() + TRIAL_STEPS);
    let restart = simulation.restarter();
    let (mut trial, start) = match ranks::agree(simulation.fork()) {
        Ok(copy) => (copy, Some(simulation)),
        Err(_) => (simulation, None),
    };
    while trial.step() < until && !length.is_reached(&trial) {
        if let Err(error) = block_on(trial.advance_until(until)) {
            return Ok((trial, Some(error)));
        }
    }
    drop(trial);
    let mut start = start.map_or_else(|| block_on(restart()), Ok)?;
    // They have been given.
    start.take_notices();
    Ok((start, None))
}

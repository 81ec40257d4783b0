//! The live run's turns: its requests, then a batch of steps or of other work, then a look.

mod inspecting;
mod keeping;
mod publishing;
pub(super) mod requests;
mod sweeping;

use std::time::Duration;

use super::autosave::Autosave;
use super::edits::Edits;
use super::pacing::{Pacing, Speedometer};
use super::polling::{Inbox, without_unwinding};
use super::{Message, SavedRun, Shared, Start, Status};
use crate::base::error::{Error, Result};
use crate::base::platform::Instant;
use crate::compute::{Compute, Precision};
use crate::engine::Simulation;
use crate::engine::doctor::Doctor;
use crate::engine::sweep::Sweep;
use crate::engine::timeline::{Stop, Timeline};
use crate::engine::twin::Twin;
use crate::model::Progress;
use inspecting::Inspector;
use keeping::Left;

/// A hidden window fetches no messages; it gets only the latest when it returns.
const MOST_MESSAGES: usize = 16;

pub(super) struct Worker {
    timeline: Timeline,
    doctor: Option<Doctor>,
    twin: Option<Twin>,
    inspector: Option<Inspector>,
    sweep: Option<Sweep>,
    sweep_is_unsaved: bool,
    edits: Edits,
    left: Option<Left>,
    autosave: Autosave,
    /// Counts the requests and the sweep's points, which change a run without a step.
    revision: u64,
    /// The answer to a request to close, until another request comes.
    kept_on_closing: Option<Option<SavedRun>>,
    /// Whether the user knows that the recovery folder cannot be written.
    has_warned: bool,
    compute: Compute,
    precision: Option<Precision>,
    /// What the window gets with the next publication.
    status: Status,
    handled: u64,
    pause_at: Option<u64>,
    /// When a trajectory may show its next frame.
    frame_due: Instant,
    shared: Shared,
    wake: Box<dyn Fn() + Send>,
    pacing: Pacing,
    speedometer: Speedometer,
}

impl Worker {
    pub fn new(start: Start, status: Status, shared: Shared, wake: Box<dyn Fn() + Send>) -> Self {
        let Start { simulation, compute, precision, recovery, .. } = start;
        let mut worker = Self {
            pacing: Pacing::new(Instant::now()),
            speedometer: Speedometer::new(simulation.step()),
            timeline: Timeline::new(simulation.holding_files(), true),
            doctor: None,
            twin: None,
            inspector: None,
            sweep: None,
            sweep_is_unsaved: false,
            edits: Edits::new(true),
            left: None,
            autosave: Autosave::new(recovery),
            revision: 0,
            kept_on_closing: None,
            has_warned: false,
            compute,
            precision,
            status,
            handled: 0,
            pause_at: None,
            frame_due: Instant::now(),
            shared,
            wake,
        };
        worker.edits = Edits::new(worker.take_up(&worker.status.scene));
        worker.shared.lock().status.unsaved = worker.is_unsaved();
        worker
    }

    /// Takes turns until the window's end of the channel closes, or until it cannot go on.
    pub async fn serve(mut self, inbox: Inbox) {
        let error = match without_unwinding(self.work(&inbox)).await {
            Some(Ok(())) => return,
            Some(Err(breakdown)) => breakdown,
            None => Error::run("an internal error has ended the simulation; the terminal has its details"),
        };
        let rescue = Some(self.autosave.keep_keyframe(self.metadata(true)).await);
        let stop = Some(error.into());
        self.shared.lock().status =
            Status { stop, rescue, playing: false, loading: false, seeking: None, ..self.status };
        (self.wake)();
    }

    async fn work(&mut self, inbox: &Inbox) -> Result<()> {
        self.pacing.latency = self.latency().await;
        self.guard_against_crash();
        while let Some(requests) = inbox.within(self.spare_time()).await {
            if !requests.is_empty() {
                self.handle(requests).await;
            }
            if let Some(&rung) = self.status.race.waiting.first() {
                self.publish().await?;
                let time =
                    async { self.timeline.look().of_particles()?.time_kernel(rung.name()).await }.await;
                self.status.race.times.push((rung, time));
                self.status.race.waiting.remove(0);
            } else if let Some(step) = self.status.seeking {
                self.seek(step).await;
            } else if self.doctor.is_some() {
                self.diagnose().await;
            } else if self.is_running() && self.sweep.is_some() {
                self.continue_sweep(self.next_batch()).await;
            } else if self.is_running() {
                self.advance(self.next_batch()).await;
            }
            // Every frame of a trajectory is shown, however long that takes.
            let is_stepping = self.is_running() && !self.plays_trajectory();
            if !(is_stepping || self.is_busy()) || self.pacing.left_of_frame(Instant::now()).is_zero() {
                self.publish().await?;
            }
        }
        Ok(())
    }

    /// See [`Pacing::latency`]. A failure shows in the first step.
    async fn latency(&self) -> Duration {
        let Compute::Gpu(gpu) = &self.compute else { return Duration::ZERO };
        let mut least = Duration::from_millis(100);
        for _ in 0..4 {
            let began = Instant::now();
            let _ = gpu.finished().await;
            least = least.min(began.elapsed());
        }
        least
    }

    fn is_running(&self) -> bool {
        let at_rest = matches!(self.timeline.present().progress(), Progress::Converged | Progress::Stalled)
            && self.sweep.is_none();
        self.status.playing && !at_rest && self.status.race.waiting.is_empty() && !self.is_busy()
    }

    fn is_busy(&self) -> bool {
        self.status.seeking.is_some() || self.doctor.is_some()
    }

    fn plays_trajectory(&self) -> bool {
        self.timeline.present().frames().is_some()
    }

    fn next_batch(&self) -> u64 {
        if self.plays_trajectory() {
            return u64::from(Instant::now() >= self.frame_due);
        }
        let limit = self.status.frame.settings.view.steps_per_frame;
        self.pacing.next_batch((limit > 0 && self.sweep.is_none()).then_some(limit))
    }

    /// How long there is nothing to do but wait for a request.
    fn spare_time(&self) -> Duration {
        match self.is_running() {
            true if self.plays_trajectory() => self.frame_due.saturating_duration_since(Instant::now()),
            true if self.next_batch() == 0 => self.pacing.left_of_frame(Instant::now()),
            false if self.status.race.waiting.is_empty() && !self.is_busy() => {
                self.autosave.spare_time(self.metadata_to_guard().as_ref())
            }
            _ => Duration::ZERO,
        }
    }

    /// Tells of a refusal.
    fn accepted<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.inspect_err(|error| self.tell(Message::Refusal(error.to_string()))).ok()
    }

    /// A twin that cannot follow is dropped; the run itself goes on.
    async fn with_twin<T>(
        &mut self,
        work: impl AsyncFnOnce(&mut Twin, &mut Simulation) -> Result<T>,
    ) -> Option<T> {
        let outcome = work(self.twin.as_mut()?, self.timeline.look()).await;
        if let Err(error) = &outcome {
            self.twin = None;
            self.tell(Message::Notice(format!("The twin has ended: {error}")));
        }
        outcome.ok()
    }

    async fn seek(&mut self, step: u64) {
        let (from, began) = (self.timeline.present().step(), Instant::now());
        let outcome = self.timeline.replay_until(step.min(from + self.pacing.next_batch(None))).await;
        let present = self.timeline.present();
        self.pacing.took(present.step() - from, began.elapsed());
        if outcome.is_err() || present.step() >= step || present.progress() == Progress::Converged {
            self.status.seeking = None;
        }
        self.stop_on_error(outcome.map_err(Stop::from));
    }

    async fn diagnose(&mut self) {
        let Some(mut doctor) = self.doctor.take() else { return };
        let more = self.accepted(doctor.work().await);
        self.status.diagnosis = more.map(|_| doctor.diagnosis().clone());
        self.doctor = (more == Some(true)).then_some(doctor);
    }

    async fn advance(&mut self, steps: u64) {
        if steps == 0 {
            return;
        }
        let (from, began) = (self.timeline.present().step(), Instant::now());
        let steps = self.pause_at.map_or(steps, |step| steps.min(step.saturating_sub(from)));
        self.frame_due =
            began + Duration::from_secs_f64(self.status.frame.settings.view.trajectory_rate.recip());
        let event_is_due = self.timeline.next_change().is_some_and(|step| step <= from + steps);
        let went_on = self.timeline.present().script_goes_on() == Some(true);
        let outcome = self.timeline.advance_until(from + steps).await;
        self.status.playing &= !went_on || self.timeline.present().script_goes_on() != Some(false);
        self.with_twin(async |twin, original| twin.catch_up(original.step()).await).await;
        self.pacing.took(self.timeline.present().step() - from, began.elapsed());
        let now = self.timeline.present().step();
        self.status.playing &= self.pause_at.take_if(|step| *step <= now).is_none();
        if event_is_due {
            self.pacing.forget_speed();
        }
        self.stop_on_error(outcome);
        self.status.playing &= self.timeline.present().frames() != Some(self.timeline.present().step() + 1);
    }

    /// Plays or pauses, and forgets why the run had stopped.
    fn go_on(&mut self, playing: bool) {
        self.status.playing = playing;
        self.status.stop = None;
    }

    fn stop_on_error(&mut self, outcome: std::result::Result<(), Stop>) {
        if let Err(stop) = outcome {
            self.status.playing = false;
            self.status.stop.get_or_insert(stop);
        }
    }

    fn tell(&self, message: Message) {
        let messages = &mut self.shared.lock().messages;
        if messages.len() == MOST_MESSAGES {
            messages.remove(0);
        }
        messages.push(message);
    }
}

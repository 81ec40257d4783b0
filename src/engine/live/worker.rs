//! The simulation's thread.

mod inspecting;
mod keeping;
mod sweeping;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use super::edits::Edits;
use super::pacing::{Pacing, Speedometer};
use super::rescue::Reserve;
use super::{History, Kept, Message, Race, Request, Shared, Start, Status, saved_step};
use crate::base::error::{Error, Result};
use crate::base::platform::Instant;
use crate::compute::{Compute, Precision};
use crate::engine::Simulation;
use crate::engine::doctor::Doctor;
use crate::engine::sweep::Sweep;
use crate::engine::timeline::{Stop, Timeline};
use crate::engine::twin::Twin;
use crate::frame::Frame;
use crate::model::Progress;
use crate::scene::{Change, Command, Scene};
use inspecting::Inspector;
use keeping::{Left, Run, title_of};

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
    reserve: Reserve,
    /// Counts the requests and the sweep's points, which change a run without a step.
    revision: u64,
    /// The answer to a request to close, until another request comes.
    kept_on_closing: Option<Option<Kept>>,
    /// Whether the user knows that the refuge cannot be written.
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
        let Start { simulation, compute, precision, refuge, .. } = start;
        let (pacing, speedometer) = (Pacing::new(Instant::now()), Speedometer::new(simulation.step()));
        let (timeline, doctor, twin) = (Timeline::new(simulation, true), None, None);
        let mut worker = Self {
            timeline,
            doctor,
            twin,
            inspector: None,
            sweep: None,
            sweep_is_unsaved: false,
            edits: Edits::new(true),
            left: None,
            reserve: Reserve::new(refuge),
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
            pacing,
            speedometer,
        };
        worker.edits = Edits::new(worker.take_up(&worker.status.scene));
        worker.shared.lock().status.unsaved = worker.is_unsaved();
        worker
    }

    /// Runs until the window's end of the channel closes, or until it cannot go on.
    pub fn serve(mut self, requests: &Receiver<Request>) {
        let error = match catch_unwind(AssertUnwindSafe(|| self.work(requests))) {
            Ok(Ok(())) => return,
            Ok(Err(breakdown)) => breakdown,
            Err(_) => Error::run("an internal error has ended the simulation; the terminal has its details"),
        };
        let rescue = Some(self.reserve.keep_keyframe(self.particulars(true)));
        let (stop, playing, loading, seeking) = (Some(error.into()), false, false, None);
        self.shared.lock().status = Status { stop, rescue, playing, loading, seeking, ..self.status };
        (self.wake)();
    }

    fn work(&mut self, requests: &Receiver<Request>) -> Result<()> {
        self.guard_against_crash();
        loop {
            match requests.recv_timeout(self.spare_time()) {
                Ok(first) => self.handle(std::iter::once(first).chain(requests.try_iter()).collect()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            if let Some(&rung) = self.status.race.waiting.first() {
                self.publish()?;
                let time = self.timeline.look().time_kernel(rung.name());
                self.status.race.times.push((rung, time));
                self.status.race.waiting.remove(0);
            } else if let Some(step) = self.status.seeking {
                self.seek(step);
            } else if self.doctor.is_some() {
                self.diagnose();
            } else if self.is_running() && self.sweep.is_some() {
                self.continue_sweep(self.next_batch());
            } else if self.is_running() {
                self.advance(self.next_batch());
            }
            // Every frame of a trajectory is shown, however long that takes.
            let is_stepping = self.is_running() && !self.plays_trajectory();
            if !(is_stepping || self.is_busy()) || self.pacing.left_of_frame(Instant::now()).is_zero() {
                self.publish()?;
            }
        }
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
                self.reserve.spare_time(self.particulars_to_guard().as_ref())
            }
            _ => Duration::ZERO,
        }
    }

    fn handle(&mut self, requests: Vec<Request>) {
        if !self.is_running() {
            self.speedometer = Speedometer::new(self.timeline.present().step());
        }
        self.handled += requests.len() as u64;
        self.pacing.forget_speed();
        for request in coalesced(requests) {
            if !matches!(request, Request::Close(_)) {
                self.revision += 1;
                self.kept_on_closing = None;
            }
            match request {
                Request::Apply(command) => self.apply(&command, true),
                Request::Demonstrate(command) => self.apply(&command, false),
                Request::EndEdit => self.edits.end_edit(),
                Request::Undo if self.edits.can_undo(&self.timeline) => {
                    let step = self.edits.undo(&mut self.timeline);
                    self.replay_up_to(step);
                }
                Request::Redo if self.edits.can_redo() => {
                    let step = self.edits.redo(&mut self.timeline);
                    self.replay_up_to(step);
                }
                Request::Redo => {}
                Request::Undo | Request::GoBack => {
                    let outcome = self.go_back();
                    self.accepted(outcome);
                }
                // A trajectory that has ended plays again from its start.
                Request::Play
                    if self.timeline.present().frames() == Some(self.timeline.present().step() + 1) =>
                {
                    let rewound = self.timeline.jump_towards(0);
                    (self.status.playing, self.status.stop) = (self.accepted(rewound).is_some(), None);
                }
                Request::Play => (self.status.playing, self.status.stop) = (true, None),
                Request::PlayFor(steps) => {
                    (self.status.playing, self.status.stop) = (true, None);
                    self.pause_at = steps.map(|steps| self.timeline.present().step().saturating_add(steps));
                }
                Request::Pause => self.status.playing = false,
                Request::Step => {
                    (self.status.playing, self.status.stop) = (false, None);
                    if self.sweep.is_some() { self.continue_sweep(1) } else { self.advance(1) }
                }
                Request::Reset => {
                    // A run that stopped by failing was not paused by anyone.
                    let playing =
                        self.status.playing || self.status.stop.as_ref().is_some_and(|stop| stop.failed);
                    self.load(self.status.scene.original(), playing, self.edits.scene_is_saved);
                }
                Request::Load(scene) => self.open(*scene),
                Request::LoadUnsaved(scene) => _ = self.load(scene.for_window().into(), true, false),
                Request::Race(waiting) => {
                    self.status.race.times.retain(|(rung, _)| !waiting.contains(rung));
                    self.status.race.waiting = waiting;
                }
                Request::Seek(step) => {
                    let step = step.min(self.timeline.end()).max(self.status.scene.first_step());
                    let jumped = self.timeline.jump_towards(step);
                    self.replay_up_to(jumped.map(|()| Some(step)));
                }
                Request::Save(path) => self.tell_if_failed(|worker| worker.save(&path)),
                Request::SaveRecording(path) => self.tell_if_failed(|worker| worker.save_recording(&path)),
                Request::SaveSweep(path, reading) => {
                    self.tell_if_failed(|worker| worker.save_sweep(&path, &reading))
                }
                Request::Diagnose(steps) => {
                    let doctor = steps.map(|steps| self.call_doctor(steps));
                    (self.doctor, self.status.diagnosis) =
                        (doctor.and_then(|doctor| self.accepted(doctor)), None);
                }
                Request::Inspect(subject) => self.inspector = subject.map(Inspector::of),
                Request::Sweep(Some(plan)) => self.start_sweep(&plan),
                Request::Sweep(None) => self.status.playing &= self.sweep.take().is_none(),
                Request::Branch(asker) => _ = asker.send(self.timeline.branch()),
                Request::Rescue(asker) => {
                    let kept =
                        self.keep(true).or_else(|_| self.reserve.keep_keyframe(self.particulars(true)));
                    _ = asker.send(kept);
                }
                Request::Close(asker) => _ = asker.send(self.close()),
                #[cfg(test)]
                Request::BreakDown => self.compute.break_down(),
                Request::Twin(variation) => {
                    let twin = variation.map(|variation| Twin::of(self.timeline.look(), variation));
                    self.twin = twin.and_then(|twin| self.accepted(twin));
                }
            }
        }
    }

    /// Tells of a refusal.
    fn accepted<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.inspect_err(|error| self.tell(Message::Refusal(error.to_string()))).ok()
    }

    /// Pauses after a jump on the timeline, and sets out for the step that it was made for.
    fn replay_up_to(&mut self, step: Result<Option<u64>>) {
        (self.status.playing, self.status.stop, self.twin) = (false, None, None);
        self.sweep = None;
        self.status.seeking = self.accepted(step).flatten();
        self.speedometer = Speedometer::new(self.timeline.present().step());
    }

    fn apply(&mut self, command: &Command, by_user: bool) {
        let applied = self.edits.apply(&mut self.timeline, command, by_user);
        if self.accepted(applied).is_some() && command.changes_physics() {
            self.status.seeking = None;
            self.with_twin(|twin, _| twin.apply(command));
        }
    }

    /// A twin that cannot follow is dropped; the run itself goes on.
    fn with_twin<T>(&mut self, work: impl FnOnce(&mut Twin, &mut Simulation) -> Result<T>) -> Option<T> {
        let outcome = work(self.twin.as_mut()?, self.timeline.look());
        if let Err(error) = &outcome {
            self.twin = None;
            self.tell(Message::Notice(format!("The twin has ended: {error}")));
        }
        outcome.ok()
    }

    fn seek(&mut self, step: u64) {
        let (from, began) = (self.timeline.present().step(), Instant::now());
        let outcome = self.timeline.replay_towards(step.min(from + self.pacing.next_batch(None)));
        let present = self.timeline.present();
        self.pacing.took(present.step() - from, began.elapsed());
        if outcome.is_err() || present.step() >= step || present.progress() == Progress::Converged {
            self.status.seeking = None;
        }
        self.stop_on_error(outcome.map_err(Stop::from));
    }

    /// The stretch begins no earlier than the last change, and so may reach past the present.
    fn call_doctor(&mut self, steps: u64) -> Result<Doctor> {
        Doctor::admit(&self.timeline.present().settings())?;
        let now = self.timeline.present().step();
        let first = self.timeline.last_change_until(now).max(now.saturating_sub(steps));
        Doctor::new(self.timeline.copy_at(first)?, steps)
    }

    fn diagnose(&mut self) {
        let Some(mut doctor) = self.doctor.take() else { return };
        let more = self.accepted(doctor.work());
        self.status.diagnosis = more.map(|_| doctor.diagnosis().clone());
        self.doctor = (more == Some(true)).then_some(doctor);
    }

    fn open(&mut self, scene: Scene) {
        let scene = Arc::new(scene.for_window());
        // A lesson's button starts from the start.
        let step = saved_step(&scene).filter(|_| Arc::ptr_eq(&scene, &scene.original()));
        let (playing, is_saved) = (scene.starts_playing() && step.is_none(), self.take_up(&scene));
        if self.load(scene, playing, is_saved) {
            self.status.seeking = step;
        }
    }

    /// Returns whether the scene has started.
    fn load(&mut self, scene: Arc<Scene>, playing: bool, is_saved: bool) -> bool {
        self.shared.lock().status.loading = true;
        (self.wake)();
        let start = || {
            let mut simulation = Simulation::on(&scene, &self.compute, self.precision)?;
            Ok((simulation.frame()?, simulation))
        };
        // The run to go back to may hold the memory that is wanted.
        let started = start().or_else(|error: Error| {
            let freed = self.left.take_if(|left| left.is_dispensable && !error.is_bad_input()).is_some();
            if freed { start() } else { Err(error) }
        });
        let Some((frame, simulation)) = self.accepted(started) else { return false };
        let mut history = History::default();
        history.record(&frame.sample, 0);
        let (timeline, edits) = (Timeline::new(simulation, true), Edits::new(is_saved));
        self.replace_run(Run { scene, timeline, edits, history, sweep: (None, false) }, frame);
        self.status.playing = playing;
        true
    }

    /// Forgets what belonged to the run before.
    fn begin_run(&mut self, frame: Frame) {
        self.speedometer = Speedometer::new(self.timeline.present().step());
        (self.doctor, self.twin, self.inspector, self.sweep) = (None, None, None, None);
        self.pause_at = None;
        self.pacing = Pacing::new(Instant::now());
        self.reserve.clear();
        self.status.run += 1;
        self.status.frame = frame;
        self.status.race = Race::default();
        (self.status.stop, self.status.seeking, self.status.diagnosis) = (None, None, None);
    }

    fn advance(&mut self, steps: u64) {
        if steps == 0 {
            return;
        }
        let (from, began) = (self.timeline.present().step(), Instant::now());
        let steps = self.pause_at.map_or(steps, |step| steps.min(step.saturating_sub(from)));
        self.frame_due =
            began + Duration::from_secs_f64(self.status.frame.settings.view.trajectory_rate.recip());
        let event_is_due = self.timeline.next_change().is_some_and(|step| step <= from + steps);
        let outcome = self.timeline.advance_towards(from + steps);
        self.with_twin(|twin, original| twin.catch_up(original.step()));
        self.pacing.took(self.timeline.present().step() - from, began.elapsed());
        let now = self.timeline.present().step();
        self.status.playing &= self.pause_at.take_if(|step| *step <= now).is_none();
        if event_is_due {
            self.pacing.forget_speed();
        }
        self.stop_on_error(outcome);
        self.status.playing &= self.timeline.present().frames() != Some(self.timeline.present().step() + 1);
    }

    fn stop_on_error(&mut self, outcome: std::result::Result<(), Stop>) {
        if let Err(stop) = outcome {
            self.status.playing = false;
            self.status.stop.get_or_insert(stop);
        }
    }

    /// Fails if the device has.
    fn publish(&mut self) -> Result<()> {
        let began = Instant::now();
        let outcome = self.look().map_err(Stop::from);
        if let Some(breakdown) = self.compute.breakdown() {
            return Err(breakdown);
        }
        self.stop_on_error(outcome);
        self.guard_against_crash();
        self.pacing.looked(began, Instant::now());
        for notice in self.timeline.look().take_notices() {
            self.tell(Message::Notice(notice));
        }
        let rate = self.speedometer.read(self.timeline.present().step());
        self.status.steps_per_second = if self.is_running() { rate } else { 0.0 };
        self.status.handled = self.handled;
        self.status.unsaved = self.is_unsaved();
        self.status.can_undo = self.edits.can_undo(&self.timeline);
        self.status.can_redo = self.edits.can_redo();
        self.status.left = self.left.as_ref().map(|left| title_of(&left.run.scene));
        self.status.sweeping = self.sweep.as_ref().map(|sweep| sweep.done(self.timeline.present().step()));
        self.status.progress = self.timeline.present().progress();
        self.status.precision = self.timeline.present().precision();
        // The old picture is freed after the lock has been released.
        let _old = std::mem::replace(&mut self.shared.lock().status, self.status.clone());
        (self.wake)();
        Ok(())
    }

    /// Takes a sample for the plots, and a whole frame if the window will show it.
    fn look(&mut self) -> Result<()> {
        let wanted = std::mem::take(&mut self.shared.lock().seen);
        let sample = if wanted || !self.is_running() || self.status.handled < self.handled {
            self.show_timeline();
            self.status.frame = self.timeline.look().frame()?;
            let inspection = self.inspector.as_mut().map(|inspector| inspector.look(self.timeline.look()));
            self.status.inspection = inspection.transpose()?.flatten().map(Arc::new);
            self.inspector.take_if(|_| self.status.inspection.is_none());
            self.status.frame.sample.clone()
        } else {
            self.timeline.look().sample()?
        };
        self.status.twin = self.with_twin(Twin::compare);
        let sample =
            self.status.twin.iter().fold(sample, |sample, twin| sample.with("twin_distance", twin.distance));
        self.shared.lock().history.record(&sample, self.timeline.end());
        Ok(())
    }

    /// A dragged slider leaves thousands of marks, so they are copied only when they may have changed.
    fn show_timeline(&mut self) {
        let new_steps = self.status.end + 1..=self.timeline.end();
        let passed_event =
            self.status.scene.settings.event.iter().any(|event| new_steps.contains(&event.step));
        if passed_event || self.status.handled < self.handled {
            self.status.marks = self.timeline.marks().into();
        }
        self.status.end = self.timeline.end();
    }

    fn tell(&self, message: Message) {
        let messages = &mut self.shared.lock().messages;
        if messages.len() == MOST_MESSAGES {
            messages.remove(0);
        }
        messages.push(message);
    }
}

/// Drops each assignment or seek that the very next request makes again, as a dragged slider's do.
pub(super) fn coalesced(mut requests: Vec<Request>) -> Vec<Request> {
    requests.reverse();
    requests.dedup_by(|earlier, later| match (earlier, later) {
        (Request::Apply(Command(Change::Set(earlier))), Request::Apply(Command(Change::Set(later)))) => {
            earlier.keys().eq(later.keys())
        }
        (Request::Seek(_), Request::Seek(_)) => true,
        _ => false,
    });
    requests.reverse();
    requests
}

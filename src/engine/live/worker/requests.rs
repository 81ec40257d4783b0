//! Doing what the window asks for.

use super::Worker;
use super::inspecting::Inspector;
use crate::base::error::Result;
use crate::engine::doctor::Doctor;
use crate::engine::live::Request;
use crate::engine::live::edits::Author;
use crate::engine::live::pacing::Speedometer;
use crate::engine::twin::Twin;
use crate::scene::{Change, Command};

impl Worker {
    pub(super) async fn handle(&mut self, requests: Vec<Request>) {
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
                Request::Apply(command) => self.apply(&command, Author::User).await,
                Request::Demonstrate(command) => self.apply(&command, Author::Lesson).await,
                Request::EndEdit => self.edits.end_edit(),
                Request::Undo if self.edits.to_undo(&self.timeline).is_some() => {
                    let step = self.edits.undo(&mut self.timeline, &mut self.status.history).await;
                    self.follow_edits(step);
                }
                Request::Redo if self.edits.can_redo() => {
                    let step = self.edits.redo(&mut self.timeline, &mut self.status.history).await;
                    self.follow_edits(step);
                }
                Request::Revisit(number) => {
                    let step = self.edits.revisit(number, &mut self.timeline, &mut self.status.history).await;
                    self.follow_edits(step);
                }
                Request::ForgetOldFutures => self.edits.forget_old_futures(),
                Request::Undo if self.left.as_ref().is_some_and(|left| left.is_ahead) => {}
                Request::Redo if !self.left.as_ref().is_some_and(|left| left.is_ahead) => {}
                Request::Undo | Request::Redo | Request::GoBack => {
                    let outcome = self.go_back().await;
                    self.accepted(outcome);
                }
                // A trajectory that has ended plays again from its start.
                Request::Play
                    if self.timeline.present().frames() == Some(self.timeline.present().step() + 1) =>
                {
                    let rewound = self.timeline.jump_towards(0).await;
                    let playing = self.accepted(rewound).is_some();
                    self.go_on(playing);
                }
                Request::Play => self.go_on(true),
                Request::PlayFor(steps) => {
                    self.go_on(true);
                    self.pause_at = steps.map(|steps| self.timeline.present().step().saturating_add(steps));
                }
                Request::Pause => self.status.playing = false,
                Request::Step => {
                    self.go_on(false);
                    if self.sweep.is_some() { self.continue_sweep(1).await } else { self.advance(1).await }
                }
                // What was built in an empty box is the experiment's start.
                Request::Reset if self.status.scene.is_empty_box() && self.timeline.present().step() > 0 => {
                    let jumped = self.timeline.jump_towards(0).await;
                    self.replay_up_to(jumped.map(|()| Some(0)));
                }
                Request::Reset => {
                    // A run that stopped by failing was not paused by anyone.
                    let playing =
                        self.status.playing || self.status.stop.as_ref().is_some_and(|stop| stop.failed);
                    self.load(self.status.scene.original(), playing, self.edits.scene_is_saved).await;
                }
                Request::Load(scene) => self.open(*scene).await,
                Request::LoadUnsaved(mut scene) => {
                    // They were cleared at steps of the run that ends here.
                    scene.settings.plot.iter_mut().for_each(|plot| plot.since = 0);
                    let plays = scene.starts_playing();
                    self.load(scene.for_window().await.into(), plays, false).await;
                }
                Request::Race(waiting) => {
                    self.status.race.times.retain(|(rung, _)| !waiting.contains(rung));
                    self.status.race.waiting = waiting;
                }
                Request::Seek(step) => {
                    let step = step.min(self.timeline.end()).max(self.status.scene.first_step());
                    let jumped = self.timeline.jump_towards(step).await;
                    self.replay_up_to(jumped.map(|()| Some(step)));
                }
                Request::Save(path) => self.tell_if_failed(async |worker| worker.save(&path).await).await,
                Request::SaveRecording(path) => {
                    self.tell_if_failed(async |worker| worker.save_recording(&path)).await
                }
                Request::SaveSweep(path, reading) => {
                    self.tell_if_failed(async |worker| worker.save_sweep(&path, &reading)).await
                }
                Request::AllowFiles => {
                    self.tell_if_failed(async |worker| worker.timeline.present().allow_files()).await
                }
                Request::Diagnose(steps) => {
                    self.status.diagnosis = None;
                    self.doctor = None;
                    if let Some(steps) = steps {
                        let doctor = self.call_doctor(steps).await;
                        self.doctor = self.accepted(doctor);
                    }
                }
                Request::Inspect(subject) => self.inspector = subject.map(Inspector::of),
                Request::Sweep(Some(plan)) => self.start_sweep(&plan),
                Request::Sweep(None) => self.status.playing &= self.sweep.take().is_none(),
                Request::Branch(asker) => _ = asker.send(self.timeline.branch()),
                #[cfg(target_family = "wasm")]
                Request::Link(asker) => _ = asker.send(self.timeline.link().await),
                Request::Rescue(asker) => {
                    let kept = match self.keep(true).await {
                        Err(_) => self.autosave.keep_keyframe(self.metadata(true)).await,
                        kept => kept,
                    };
                    _ = asker.send(kept);
                }
                Request::Close(asker) => _ = asker.send(self.close().await),
                #[cfg(test)]
                Request::BreakDown => self.compute.break_down(),
                Request::Twin(None) => self.twin = None,
                Request::Twin(Some(variation)) => {
                    let twin = Twin::of(self.timeline.present(), variation).await;
                    self.twin = self.accepted(twin);
                }
            }
        }
    }

    /// Pauses after a jump on the timeline, and sets out for the step that it was made for.
    fn replay_up_to(&mut self, step: Result<Option<u64>>) {
        self.go_on(false);
        self.twin = None;
        self.sweep = None;
        self.status.seeking = self.accepted(step).flatten();
        self.speedometer = Speedometer::new(self.timeline.present().step());
    }

    /// An edit of the plots leaves the run as it is.
    fn follow_edits(&mut self, step: Result<Option<u64>>) {
        if !matches!(step, Ok(None)) {
            self.replay_up_to(step);
        }
    }

    async fn apply(&mut self, command: &Command, author: Author) {
        let applied = self.edits.apply(&mut self.timeline, &mut self.status.history, command, author).await;
        if self.accepted(applied).is_some()
            && let Some(command) = command.split_off_plots().1.filter(Command::changes_physics)
        {
            self.status.seeking = None;
            self.left.iter_mut().for_each(|left| left.is_ahead = false);
            self.with_twin(async |twin, _| twin.apply(&command).await).await;
        }
    }

    /// The stretch begins no earlier than the last change, and so may reach past the present.
    async fn call_doctor(&mut self, steps: u64) -> Result<Doctor> {
        Doctor::admit(&self.timeline.present().settings())?;
        let now = self.timeline.present().step();
        let first = self.timeline.last_change_until(now).max(now.saturating_sub(steps));
        Doctor::new(self.timeline.copy_at(first).await?, steps).await
    }
}

/// Drops each assignment or seek that the very next request makes again, as a dragged slider's do.
pub(in crate::engine::live) fn coalesced(mut requests: Vec<Request>) -> Vec<Request> {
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

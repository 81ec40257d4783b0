//! Looking at the run, and handing the window what there is to see.

use std::sync::Arc;

use super::Worker;
use super::keeping::title_of;
use crate::base::error::Result;
use crate::base::platform::Instant;
use crate::engine::live::{Message, ScriptStatus};
use crate::engine::timeline::Stop;
use crate::engine::twin::Twin;

impl Worker {
    /// Fails if the device has.
    pub(super) async fn publish(&mut self) -> Result<()> {
        let began = Instant::now();
        let outcome = self.look().await.map_err(Stop::from);
        self.stop_on_error(outcome);
        // This waits for the device, whose failure shows in a step or a look first.
        if let Some(breakdown) = self.status.stop.as_ref().and_then(|_| self.compute.breakdown()) {
            return Err(breakdown);
        }
        self.guard_against_crash();
        self.pacing.looked(began, Instant::now());
        for notice in self.timeline.look().take_notices() {
            self.tell(Message::Notice(notice));
        }
        let rate = self.speedometer.read(self.timeline.present().step());
        self.status.steps_per_second = if self.is_running() { rate } else { 0.0 };
        self.status.handled = self.handled;
        self.status.unsaved = self.is_unsaved();
        self.status.is_guarded =
            self.autosave.arrived == Some(self.revision) || self.metadata_to_guard().is_none();
        self.status.to_undo = self.edits.to_undo(&self.timeline);
        self.status.can_undo = self.status.to_undo.is_some();
        self.status.left_is_ahead = self.left.as_ref().is_some_and(|left| left.is_ahead);
        self.status.can_redo = self.edits.can_redo() || self.status.left_is_ahead;
        self.status.old_futures = self.edits.old_futures();
        self.status.left = self.left.as_ref().map(|left| title_of(&left.run.scene));
        self.status.sweeping = self.sweep.as_ref().map(|sweep| sweep.done(self.timeline.present().step()));
        self.status.progress = self.timeline.present().progress();
        self.status.precision = self.timeline.present().precision();
        self.status.backend = self.timeline.present().place().backend();
        // The old picture is freed after the lock has been released.
        let _old = std::mem::replace(&mut self.shared.lock().status, self.status.clone());
        (self.wake)();
        Ok(())
    }

    /// Takes a sample for the plots, and a whole frame if the window will show it.
    async fn look(&mut self) -> Result<()> {
        let wanted = std::mem::take(&mut self.shared.lock().seen);
        let sample = if wanted || !self.is_running() || self.status.handled < self.handled {
            self.show_timeline();
            self.status.frame = self.timeline.look().request_frame().await?;
            self.status.script = ScriptStatus::of(self.timeline.present());
            self.status.inspection = match &mut self.inspector {
                Some(inspector) => inspector.look(self.timeline.look()).await?.map(Arc::new),
                None => None,
            };
            self.inspector.take_if(|_| self.status.inspection.is_none());
            self.status.frame.sample.clone()
        } else {
            self.timeline.look().request_sample().await?
        };
        self.status.twin = self.with_twin(Twin::compare).await;
        let sample = self.status.twin.iter().fold(sample, |sample, twin| twin.add_readings(sample));
        let keys = self.timeline.present().settings().plotted_keys();
        let sample = keys.into_iter().fold(sample, |sample, (key, value)| sample.with(key, value));
        self.status.history.record(&sample, self.timeline.end());
        self.timeline.look().history = self.status.history.clone();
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
}

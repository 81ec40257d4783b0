//! The simulation's thread.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::pacing::{Pacing, Speedometer};
use super::{History, Message, Race, Request, Shared, Start, Status};
use crate::compute::{Compute, Precision};
use crate::engine::Simulation;
use crate::error::Result;
use crate::model::Progress;
use crate::scene::{Change, Command, Scene};

/// A hidden window fetches no messages; it gets only the latest when it returns.
const MOST_MESSAGES: usize = 16;

pub(super) struct Worker {
    simulation: Simulation,
    compute: Compute,
    precision: Option<Precision>,
    /// What the window gets with the next publication.
    status: Status,
    handled: u64,
    shared: Shared,
    wake: Box<dyn Fn() + Send>,
    pacing: Pacing,
    speedometer: Speedometer,
}

impl Worker {
    pub fn new(start: Start, status: Status, shared: Shared, wake: Box<dyn Fn() + Send>) -> Self {
        let Start { simulation, compute, precision, .. } = start;
        let (pacing, speedometer) = (Pacing::new(Instant::now()), Speedometer::new(simulation.step()));
        Self { simulation, compute, precision, status, handled: 0, shared, wake, pacing, speedometer }
    }

    /// Runs until the window's end of the channel closes.
    pub fn serve(mut self, requests: &Receiver<Request>) {
        loop {
            match requests.recv_timeout(self.spare_time()) {
                Ok(first) => self.handle(std::iter::once(first).chain(requests.try_iter()).collect()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            if let Some(&rung) = self.status.race.waiting.first() {
                self.publish();
                let time = self.simulation.time_kernel(rung.name());
                self.status.race.times.push((rung, time));
                self.status.race.waiting.remove(0);
            } else if self.is_running() {
                self.advance(self.next_batch());
            }
            if !self.is_running() || self.pacing.left_of_frame(Instant::now()).is_zero() {
                self.publish();
            }
        }
    }

    fn is_running(&self) -> bool {
        let at_rest = matches!(self.simulation.progress(), Progress::Converged | Progress::Stalled);
        self.status.playing && !at_rest && self.status.race.waiting.is_empty()
    }

    fn next_batch(&self) -> u64 {
        let limit = self.status.frame.settings.view.steps_per_frame;
        self.pacing.next_batch((limit > 0).then_some(limit))
    }

    /// How long there is nothing to do but wait for a request.
    fn spare_time(&self) -> Duration {
        match self.is_running() {
            true if self.next_batch() == 0 => self.pacing.left_of_frame(Instant::now()),
            false if self.status.race.waiting.is_empty() => Duration::MAX,
            _ => Duration::ZERO,
        }
    }

    fn handle(&mut self, requests: Vec<Request>) {
        if !self.is_running() {
            self.speedometer = Speedometer::new(self.simulation.step());
        }
        self.handled += requests.len() as u64;
        self.pacing.forget_speed();
        for request in coalesced(requests) {
            match request {
                Request::Apply(command) => {
                    if let Err(error) = self.simulation.apply(&command) {
                        self.tell(Message::Refusal(error.to_string()));
                    }
                }
                Request::Play => (self.status.playing, self.status.failure) = (true, None),
                Request::Pause => self.status.playing = false,
                Request::Step => {
                    (self.status.playing, self.status.failure) = (false, None);
                    self.advance(1);
                }
                Request::Reset => {
                    // A run that stopped by failing was not paused by anyone.
                    let playing = self.status.playing || self.status.failure.is_some();
                    self.load(self.status.scene.clone(), playing);
                }
                Request::Load(scene) => self.load(scene.into(), true),
                Request::Race(waiting) => {
                    self.status.race.times.retain(|(rung, _)| !waiting.contains(rung));
                    self.status.race.waiting = waiting;
                }
            }
        }
    }

    fn load(&mut self, scene: Arc<Scene>, playing: bool) {
        self.shared.lock().status.loading = true;
        (self.wake)();
        let started = Simulation::on(&scene, &self.compute, self.precision)
            .and_then(|mut simulation| Ok((simulation.frame()?, simulation)));
        match started {
            Ok((frame, simulation)) => {
                self.speedometer = Speedometer::new(simulation.step());
                self.simulation = simulation;
                let mut history = History::default();
                history.record(&frame.sample);
                self.shared.lock().history = history;
                let (run, race) = (self.status.run + 1, Race::default());
                self.status = Status { scene, run, frame, playing, failure: None, race, ..self.status };
            }
            Err(error) => self.tell(Message::Refusal(error.to_string())),
        }
    }

    fn advance(&mut self, steps: u64) {
        if steps == 0 {
            return;
        }
        let (from, began) = (self.simulation.step(), Instant::now());
        let event_is_due = self.simulation.next_event().is_some_and(|step| step <= from + steps);
        let outcome = self.simulation.advance_towards(from + steps);
        self.pacing.took(self.simulation.step() - from, began.elapsed());
        if event_is_due {
            self.pacing.forget_speed();
        }
        self.stop_on_error(outcome);
    }

    fn stop_on_error(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.status.playing = false;
            self.status.failure.get_or_insert(error.to_string());
        }
    }

    fn publish(&mut self) {
        let began = Instant::now();
        let outcome = self.look();
        self.stop_on_error(outcome);
        self.pacing.looked(began, Instant::now());
        for notice in self.simulation.take_notices() {
            self.tell(Message::Notice(notice));
        }
        let rate = self.speedometer.read(self.simulation.step());
        self.status.steps_per_second = if self.is_running() { rate } else { 0.0 };
        self.status.handled = self.handled;
        self.status.progress = self.simulation.progress();
        self.status.precision = self.simulation.precision();
        // The old picture is freed after the lock has been released.
        let _old = std::mem::replace(&mut self.shared.lock().status, self.status.clone());
        (self.wake)();
    }

    /// Takes a sample for the plots, and a whole frame if the window will show it.
    fn look(&mut self) -> Result<()> {
        let wanted = std::mem::take(&mut self.shared.lock().seen);
        let sample = if wanted || !self.is_running() || self.status.handled < self.handled {
            self.status.frame = self.simulation.frame()?;
            self.status.frame.sample.clone()
        } else {
            self.simulation.sample()?
        };
        self.shared.lock().history.record(&sample);
        Ok(())
    }

    fn tell(&self, message: Message) {
        let messages = &mut self.shared.lock().messages;
        if messages.len() == MOST_MESSAGES {
            messages.remove(0);
        }
        messages.push(message);
    }
}

/// Drops each assignment that the very next request makes again, as a dragged slider's do.
pub(super) fn coalesced(mut requests: Vec<Request>) -> Vec<Request> {
    requests.reverse();
    requests.dedup_by(|earlier, later| match (earlier, later) {
        (Request::Apply(Command(Change::Set(earlier))), Request::Apply(Command(Change::Set(later)))) => {
            earlier.keys().eq(later.keys())
        }
        _ => false,
    });
    requests.reverse();
    requests
}

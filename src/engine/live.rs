//! A simulation that runs beside the window. It never waits for the screen, nor the screen for it.
//!
//! Requests go in through a channel. What comes out lies under one lock, which either side holds
//! only to copy or swap.

mod autosave;
mod branches;
mod edits;
mod pacing;
mod polling;
mod recovery;
mod script;
#[cfg(test)]
mod tests;
mod worker;

pub(crate) use branches::OldFuture;
pub(crate) use recovery::{RecoveryFolder, SavedRun};
pub(crate) use script::{RunningLine, ScriptStatus};

use std::path::PathBuf;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::time::Duration;

use super::Simulation;
use super::doctor::Diagnosis;
use super::sweep::Report;
use super::timeline::{Stop, Timeline};
use super::twin::{Comparison, Variation};
use crate::base::error::{Error, Result};
use crate::base::platform::Instant;
use crate::base::platform::task::{self, Alarm, Task};
use crate::compute::{Compute, Precision};
use crate::frame::{Frame, History, Inspection, Subject};
use crate::model::Progress;
use crate::scene::particles::Rung;
use crate::scene::sweep::Plan;
use crate::scene::{Command, Scene};
use polling::Runner;

/// What the window can ask for.
pub(crate) enum Request {
    /// A command of the user's own.
    Apply(Command),
    /// The command of a lesson's button, which is no work to be kept.
    Demonstrate(Command),
    /// Parts the commands of one click, drag or key from those of the next.
    EndEdit,
    /// Pauses just before the last edit, and takes it back. Without one, it is [`Self::GoBack`].
    Undo,
    Redo,
    /// Goes to where the [`OldFuture`] of this number parts from the present one, with it ahead.
    Revisit(u64),
    ForgetOldFutures,
    /// Returns to the run that a reset or another scene has replaced.
    GoBack,
    Play,
    /// Plays, and pauses after so many steps if it is given any.
    PlayFor(Option<u64>),
    Pause,
    /// Pauses, and takes one step.
    Step,
    /// Starts the scene again, as it was loaded.
    Reset,
    /// Starts another scene. If that fails, the present one goes on.
    Load(Box<Scene>),
    /// The same for a scene that was put together in the window, and so is in no file.
    LoadUnsaved(Box<Scene>),
    /// Times these rungs one after another, in place of any that still wait.
    Race(Vec<Rung>),
    /// Pauses, and goes to this step of the timeline.
    Seek(u64),
    /// Writes the present state; the extension picks the format.
    Save(PathBuf),
    SaveRecording(PathBuf),
    /// With the reading that a plot is to show.
    SaveSweep(PathBuf, String),
    /// Has a script's files written, those so far and all to come.
    AllowFiles,
    /// Has the doctor look at the last so many steps; `None` sends the doctor away.
    Diagnose(Option<u64>),
    /// Forks a twin from the present step, or drops it.
    Twin(Option<Variation>),
    /// Follows a particle or a site from frame to frame, or none.
    Inspect(Option<Subject>),
    /// Starts a sweep, or ends one.
    Sweep(Option<Box<Plan>>),
    /// Sends back a copy of the run, to go on elsewhere.
    Branch(Sender<Result<Timeline>>),
    /// Sends back the fragment of an address that opens the scene with the user's changes.
    #[cfg(target_family = "wasm")]
    Link(Sender<Result<String>>),
    /// Saves what can be saved, for a window that cannot go on.
    Rescue(Sender<Result<SavedRun>>),
    /// Pauses, and leaves the run in the recovery folder. Sends back what was kept of unsaved work.
    Close(Sender<Result<Option<SavedRun>>>),
    #[cfg(test)]
    BreakDown,
}

/// The latest of everything that the window shows.
#[derive(Clone)]
pub(crate) struct Status {
    pub scene: Arc<Scene>,
    /// Counts the starts: each reset and each load begins another run.
    pub run: u64,
    pub frame: Frame,
    /// The number of requests whose effect `frame` shows.
    pub handled: u64,
    pub playing: bool,
    pub loading: bool,
    pub progress: Progress,
    pub precision: Precision,
    /// The one that takes the steps now.
    pub backend: &'static str,
    /// Why the run stopped. The frame holds its last good state.
    pub stop: Option<Stop>,
    /// What has been saved, once the reason in `stop` has ended the simulation's thread.
    pub rescue: Option<Result<SavedRun>>,
    /// Whether the run has edits or results that no file of the user's holds.
    pub unsaved: bool,
    /// Whether the recovery folder has the effect of every request.
    #[cfg_attr(not(target_family = "wasm"), allow(dead_code, reason = "a window saves as it closes"))]
    pub is_guarded: bool,
    pub can_undo: bool,
    /// The first command of the edit that would be undone.
    pub to_undo: Option<Arc<Command>>,
    pub can_redo: bool,
    /// The title of the run to go back to, and whether it is Redo that leads there and not Undo.
    pub left: Option<String>,
    pub left_is_ahead: bool,
    /// The readings along the timeline.
    pub history: History,
    pub old_futures: Vec<OldFuture>,
    /// The latest step of the timeline, and the commands on it.
    pub end: u64,
    pub marks: Arc<[(u64, Command)]>,
    /// The step that a replay is on its way to.
    pub seeking: Option<u64>,
    pub diagnosis: Option<Diagnosis>,
    pub twin: Option<Comparison>,
    /// At the frame's step.
    pub inspection: Option<Arc<Inspection>>,
    pub script: Option<Arc<ScriptStatus>>,
    /// The results of the latest sweep, and while it goes on the share of it that is done.
    pub sweep: Option<Arc<Report>>,
    pub sweeping: Option<f64>,
    pub steps_per_second: f64,
    pub race: Race,
}

#[derive(Clone, Default)]
pub(crate) struct Race {
    /// Seconds per step, or why the rung was not timed.
    pub times: Vec<(Rung, Result<f64>)>,
    /// The first of these is being timed.
    pub waiting: Vec<Rung>,
}

/// Something to tell the user once.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Message {
    Notice(String),
    Refusal(String),
    NotSaved(String),
    /// A scene or a file, with a line for each cause.
    NotOpened(String),
    /// Unsaved work has been left, and one can go back to it.
    Left(String),
}

/// A simulation that is ready to go live, and what it takes to start another like it.
pub(crate) struct Start {
    pub scene: Scene,
    pub simulation: Simulation,
    pub frame: Frame,
    pub compute: Compute,
    pub precision: Option<Precision>,
    /// Without a folder at first, so that only the real window writes to the user's.
    pub recovery: RecoveryFolder,
}

impl Start {
    pub fn new(scene: Scene, compute: Compute, precision: Option<Precision>) -> Result<Self> {
        pollster::block_on(Self::request(scene, compute, precision))
    }

    pub async fn request(scene: Scene, compute: Compute, precision: Option<Precision>) -> Result<Self> {
        let scene = scene.for_window().await;
        let mut simulation = Simulation::request_start(&scene, &compute, precision).await?;
        let frame = simulation.request_frame().await?;
        Ok(Self { simulation, frame, scene, compute, precision, recovery: RecoveryFolder::default() })
    }

    /// What was saved waits, so that it can be seen.
    pub fn plays(&self) -> bool {
        self.scene.starts_playing() && saved_step(&self.scene).is_none()
    }
}

/// The step that a scene was saved at in the window, and that it is replayed up to on opening.
fn saved_step(scene: &Scene) -> Option<u64> {
    scene.settings.recorded.as_ref()?.step
}

struct Published {
    status: Status,
    /// Whether the window has fetched this frame. Until it has, another picture would be wasted.
    seen: bool,
    messages: Vec<Message>,
    /// See [`Live::hold`].
    held_until: Instant,
}

#[derive(Clone)]
struct Shared(Arc<Mutex<Published>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Published> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn time_held(&self) -> Option<Duration> {
        self.lock().held_until.checked_duration_since(Instant::now())
    }
}

/// The window's end of a running simulation.
pub(crate) struct Live {
    shared: Shared,
    sent: u64,
    /// Taken on dropping: the worker ends when its channel closes.
    requests: Option<Sender<Request>>,
    /// Has the runner polled.
    waker: Waker,
    task: Option<Task<()>>,
}

impl Live {
    /// Starts paused, as a task of its own. That calls `wake` whenever there is something new.
    pub fn new(start: Start, wake: impl Fn() + Send + 'static) -> Self {
        let (alarm, waker) = Alarm::new();
        let (mut live, runner) = Self::to_be_polled(start, Box::new(wake), waker.clone());
        let shared = live.shared.clone();
        live.task = Some(task::spawn(async move || {
            let mut runner = runner();
            while let Some(spare) = runner.poll(&waker) {
                alarm.sleep(spare).await;
                while let Some(left) = shared.time_held() {
                    alarm.sleep(left).await;
                }
            }
        }));
        live
    }

    /// With what makes its runner, on the thread that is to poll it. Each request wakes `waker`.
    fn to_be_polled(
        start: Start,
        wake: Box<dyn Fn() + Send>,
        waker: Waker,
    ) -> (Self, impl FnOnce() -> Runner + Send) {
        let mut history = start.simulation.history.clone();
        history.record(&start.frame.sample, 0);
        let status = Status {
            scene: Arc::new(start.scene.clone()),
            run: 0,
            frame: start.frame.clone(),
            handled: 0,
            playing: false,
            loading: false,
            progress: start.simulation.progress(),
            precision: start.simulation.precision(),
            backend: start.simulation.place().backend(),
            stop: None,
            rescue: None,
            unsaved: false,
            is_guarded: false,
            can_undo: false,
            to_undo: None,
            can_redo: false,
            left: None,
            left_is_ahead: false,
            history,
            old_futures: Vec::new(),
            end: 0,
            marks: Arc::default(),
            seeking: saved_step(&start.scene),
            diagnosis: None,
            twin: None,
            inspection: None,
            script: ScriptStatus::of(&start.simulation),
            sweep: None,
            sweeping: None,
            steps_per_second: 0.0,
            race: Race::default(),
        };
        let published = Published {
            status: status.clone(),
            seen: false,
            messages: Vec::new(),
            held_until: Instant::now(),
        };
        let shared = Shared(Arc::new(Mutex::new(published)));
        let (sender, requests) = channel();
        let worker = worker::Worker::new(start, status, shared.clone(), wake);
        let runner = move || Runner::new(requests, async |inbox| worker.serve(inbox).await);
        (Self { shared, sent: 0, requests: Some(sender), waker, task: None }, runner)
    }

    pub fn send(&mut self, request: Request) {
        if self.requests.as_ref().is_some_and(|sender| sender.send(request).is_ok()) {
            self.sent += 1;
            self.waker.wake_by_ref();
        }
    }

    /// Keeps the run from giving its device more work for so long, in place of any earlier time.
    pub fn hold(&self, time: Duration) {
        self.shared.lock().held_until = Instant::now() + time;
        self.waker.wake_by_ref();
    }

    /// Whether `status` shows the effect of every request sent so far.
    pub fn is_answered_by(&self, status: &Status) -> bool {
        status.handled >= self.sent || status.rescue.is_some()
    }

    pub fn status(&self) -> Status {
        let mut published = self.shared.lock();
        published.seen = true;
        published.status.clone()
    }

    /// Waits until the run has been saved as a checkpoint: its present, or else its last keyframe.
    pub fn rescue(&mut self) -> Result<SavedRun> {
        let (sender, answer) = channel();
        self.send(Request::Rescue(sender));
        answer.recv().unwrap_or_else(|_| {
            // A thread that is ending drops the request, and saves by itself.
            self.end();
            self.status().rescue.unwrap_or_else(|| Err(Error::run("nothing of the run could be saved")))
        })
    }

    /// Waits until the run is in the recovery folder. It fails only if unsaved work could not be kept.
    pub fn close(&mut self) -> Result<Option<SavedRun>> {
        let (sender, answer) = channel();
        self.send(Request::Close(sender));
        // A thread that has ended has saved what it could.
        answer.recv().unwrap_or(Ok(None))
    }

    fn end(&mut self) {
        self.requests = None;
        self.waker.wake_by_ref();
        self.task = None;
    }

    pub fn take_messages(&self) -> Vec<Message> {
        std::mem::take(&mut self.shared.lock().messages)
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.end();
    }
}

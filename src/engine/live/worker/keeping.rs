//! Loading and saving runs, and keeping one that is left unsaved: in memory to go back to, and in the recovery folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Worker;
use crate::base::error::Result;
use crate::base::platform::{IS_BROWSER, Instant, files};
use crate::engine::Simulation;
use crate::engine::live::autosave::Metadata;
use crate::engine::live::edits::Edits;
use crate::engine::live::pacing::Speedometer;
use crate::engine::live::recovery::{Label, SavedRun};
use crate::engine::live::{Message, Race, saved_step};
use crate::engine::outputs::{Policy, SweepFile};
use crate::engine::sweep::Report;
use crate::engine::timeline::{MOST_BYTES, Timeline};
use crate::formats::checkpoint;
use crate::formats::text::format_extension;
use crate::frame::{Frame, History};
use crate::scene::Scene;
use crate::scene::plot::Plot;
use crate::storage::output::shell_word;

/// A run that is not in the window: one about to be, or one that has been left.
pub(super) struct Run {
    pub scene: Arc<Scene>,
    pub timeline: Timeline,
    pub edits: Edits,
    pub history: History,
    /// The results of a sweep, and whether they are unsaved.
    pub sweep: (Option<Arc<Report>>, bool),
}

/// The run to go back to.
pub(super) struct Left {
    pub run: Run,
    had_work: bool,
    /// Whether nothing is lost with it.
    pub is_dispensable: bool,
    /// Whether it was left by going back, so that Redo returns to it.
    pub is_ahead: bool,
}

impl Worker {
    pub(super) fn is_unsaved(&self) -> bool {
        self.edits.are_unsaved() || self.sweep_is_unsaved
    }

    pub(super) async fn tell_if_failed(&mut self, saving: impl AsyncFnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = saving(self).await {
            self.tell(Message::NotSaved(error.to_string()));
        }
    }

    pub(super) async fn save(&mut self, path: &Path) -> Result<()> {
        let (step, whole) = (self.timeline.present().step(), absolute(path));
        let whole = whole.display();
        let text = match format_extension(path).as_str() {
            "toml" => {
                let copies = self.timeline.save_scene(path)?;
                self.edits.note_saving(&self.timeline);
                format!(
                    "Saved step {step} as {whole}{}. It holds the start and every change, which are \
                     replayed when it is opened.",
                    beside(&copies)
                )
            }
            checkpoint::EXTENSION => {
                self.timeline.look().request_save(path).await?;
                self.edits.note_saving(&self.timeline);
                format!("Saved step {step} as {whole}")
            }
            _ => {
                self.timeline.look().request_save(path).await?;
                format!(
                    "Wrote {whole} from step {step}. This format holds only a part of the run; to open \
                     all of it again, save a checkpoint."
                )
            }
        };
        self.tell(Message::Notice(text));
        Ok(())
    }

    pub(super) fn save_recording(&mut self, path: &Path) -> Result<()> {
        let copies = self.timeline.save_recording(path)?;
        self.edits.note_saving(&self.timeline);
        let (copies, path) = (beside(&copies), shell_word(&absolute(path)));
        self.tell(Message::Notice(format!("Saved{copies}. Replay it with: mesoscope run {path}")));
        Ok(())
    }

    pub(super) fn save_sweep(&mut self, path: &Path, reading: &str) -> Result<()> {
        let Some(report) = &self.status.sweep else { return Ok(()) };
        // A policy of its own, so that an earlier sweep of this run is kept too.
        let policy = Policy::of(&self.status.scene, self.status.precision);
        SweepFile::claim(path, &policy)?.write(report, reading)?;
        policy.backups.take_notes().into_iter().for_each(|note| self.tell(Message::Notice(note)));
        // A plot holds one reading only.
        self.sweep_is_unsaved &= format_extension(path) != "csv";
        self.tell(Message::Notice(format!("Saved {}", absolute(path).display())));
        Ok(())
    }

    /// Whether opening its scene again would not bring the run back.
    fn has_moved(&self) -> bool {
        self.edits.any() || self.timeline.present().step() != self.status.scene.first_step()
    }

    /// Whether it has work that is in no file, not even one of the recovery folder.
    fn has_work(&self) -> bool {
        self.edits.are_unsaved() && (self.has_moved() || self.status.scene.resumption.is_none())
    }

    pub(super) fn metadata(&self, on_offer: bool) -> Metadata {
        let (title, step) = (title_of(&self.status.scene), self.timeline.present().step());
        Metadata {
            label: Label { title, step, unsaved: self.is_unsaved(), on_offer },
            sweep: self.status.sweep.clone().filter(|_| self.sweep_is_unsaved),
            revision: self.revision,
        }
    }

    /// Those of a run that a crash must not take.
    pub(super) fn metadata_to_guard(&self) -> Option<Metadata> {
        let matters = self.has_moved() || self.has_work() || self.sweep_is_unsaved;
        // A page never closes in order, so there that is no reason to offer the run.
        (matters && self.kept_on_closing.is_none()).then(|| self.metadata(!IS_BROWSER || self.is_unsaved()))
    }

    /// Tells once that the recovery folder cannot be written, as soon as there is something to lose.
    pub(super) fn guard_against_crash(&mut self) {
        self.autosave.consider(self.timeline.present(), self.revision, self.metadata_to_guard());
        if let Some(error) = self.autosave.failure.as_ref().filter(|_| self.is_unsaved() && !self.has_warned)
        {
            self.tell(Message::Notice(format!(
                "Your changes would not outlast a {}: {error}",
                if IS_BROWSER { "reload" } else { "crash" }
            )));
            self.has_warned = true;
        }
    }

    /// Pauses, and leaves the run in the recovery folder. Gives what was kept of unsaved work.
    pub(super) async fn close(&mut self) -> Result<Option<SavedRun>> {
        self.status.playing = false;
        self.status.seeking = None;
        if let Some(kept) = &self.kept_on_closing {
            return Ok(kept.clone());
        }
        let has_work = self.has_work() || self.sweep_is_unsaved;
        let kept = if has_work {
            Some(self.keep(true).await?)
        } else {
            if !(self.has_moved() && self.keep(false).await.is_ok()) {
                self.autosave.discard().await;
            }
            None
        };
        Ok(self.kept_on_closing.insert(kept).clone())
    }

    pub(super) async fn keep(&mut self, on_offer: bool) -> Result<SavedRun> {
        let metadata = self.metadata(on_offer);
        self.autosave.keep(self.timeline.look(), metadata).await
    }

    /// Whether the scene is that of a file of the user's, as opposed to unsaved work in the recovery folder.
    pub(super) fn take_up(&self, scene: &Scene) -> bool {
        let kept =
            scene.resumption.as_ref().and_then(|from| self.autosave.recovery.take_up(from.reader.path()));
        if let Some(table) = kept.as_ref().and_then(SavedRun::sweep) {
            self.tell(Message::Notice(format!("The results of its sweep are in {}", table.display())));
        }
        kept.is_none_or(|kept| !kept.label.unsaved)
    }

    pub(super) async fn open(&mut self, scene: Scene) {
        let scene = Arc::new(scene.for_window().await);
        // A lesson's button starts from the start.
        let step = saved_step(&scene).filter(|_| Arc::ptr_eq(&scene, &scene.original()));
        let (playing, is_saved) = (scene.starts_playing() && step.is_none(), self.take_up(&scene));
        if self.load(scene, playing, is_saved).await {
            self.status.seeking = step;
        }
    }

    /// Returns whether the scene has started.
    pub(super) async fn load(&mut self, scene: Arc<Scene>, playing: bool, is_saved: bool) -> bool {
        self.shared.lock().status.loading = true;
        (self.wake)();
        let plots = self.plots_to_keep_in(&scene);
        let start = async || {
            let mut simulation = Simulation::request_start(&scene, &self.compute, self.precision).await?;
            if let Some(plots) = &plots {
                simulation.request_edit(|settings| settings.plot.clone_from(plots)).await?;
            }
            Ok((simulation.request_frame().await?, simulation))
        };
        // The run to go back to may hold the memory that is wanted.
        let mut started: Result<_> = start().await;
        if started.as_ref().is_err_and(|error| !error.is_bad_input())
            && self.left.take_if(|left| left.is_dispensable).is_some()
        {
            started = start().await;
        }
        let started = started.inspect_err(|error| self.tell(Message::NotOpened(error.to_string())));
        let Ok((frame, simulation)) = started else { return false };
        let mut history = simulation.history.clone();
        history.record(&frame.sample, 0);
        let (timeline, mut edits) = (Timeline::new(simulation.holding_files(), true), Edits::new(is_saved));
        edits.has_own_plots = plots.is_some();
        self.edits.forget_undone();
        self.replace_run(Run { scene, timeline, edits, history, sweep: (None, false) }, frame, false).await;
        self.status.playing = playing;
        true
    }

    /// The user's plots outlast a new start of their scene, unless a lesson's button brings its own.
    fn plots_to_keep_in(&self, scene: &Arc<Scene>) -> Option<Vec<Plot>> {
        let original = self.status.scene.original();
        let is_the_same =
            Arc::ptr_eq(&scene.original(), &original) && scene.settings.plot == original.settings.plot;
        let mut plots =
            (is_the_same && self.edits.has_own_plots).then(|| self.timeline.present().settings().plot)?;
        for plot in &mut plots {
            let stated = scene.settings.plot.iter().find(|own| (&own.name, &own.y) == (&plot.name, &plot.y));
            plot.since = stated.map_or(0, |stated| stated.since);
        }
        Some(plots)
    }

    /// Forgets what belonged to the run before.
    async fn begin_run(&mut self, frame: Frame) {
        self.speedometer = Speedometer::new(self.timeline.present().step());
        self.doctor = None;
        self.twin = None;
        self.inspector = None;
        self.sweep = None;
        self.pause_at = None;
        self.pacing.begin_again(Instant::now());
        self.autosave.clear().await;
        self.status.run += 1;
        self.status.frame = frame;
        self.status.race = Race::default();
        self.status.stop = None;
        self.status.seeking = None;
        self.status.diagnosis = None;
    }

    /// Puts another run in the window. `frame` shows it. One that `is_earlier` is being gone back to.
    async fn replace_run(&mut self, mut next: Run, frame: Frame, is_earlier: bool) {
        // A scene that starts again keeps its sweep, and one that is in no file is not lost.
        let same_scene = Arc::ptr_eq(&next.scene.original(), &self.status.scene.original());
        if same_scene && next.sweep.0.is_none() {
            next.sweep = (self.status.sweep.take(), std::mem::take(&mut self.sweep_is_unsaved));
        }
        let had_work = self.sweep_is_unsaved || (self.has_work() && (self.edits.any() || !same_scene));
        let has_moved = self.has_moved();
        let kept = if had_work { Some(self.keep(false).await) } else { None };
        if had_work {
            self.autosave.release().await;
        }

        let mut run = Run {
            scene: std::mem::replace(&mut self.status.scene, next.scene),
            timeline: std::mem::replace(&mut self.timeline, next.timeline),
            edits: std::mem::replace(&mut self.edits, next.edits),
            history: std::mem::replace(&mut self.status.history, next.history),
            sweep: (
                std::mem::replace(&mut self.status.sweep, next.sweep.0),
                std::mem::replace(&mut self.sweep_is_unsaved, next.sweep.1),
            ),
        };
        self.begin_run(frame).await;

        run.timeline.drop_keyframes();
        let room = self.compute.room().map_or(0.0, |room| room.bytes);
        let fits = run.timeline.present().bytes() <= MOST_BYTES.min(0.25 * room);
        let is_dispensable = !matches!(kept, Some(Err(_)));
        let title = title_of(&run.scene);
        match kept {
            Some(Ok(_)) if fits => self.tell(Message::Left(format!("Your work on “{title}” is kept."))),
            Some(Ok(_)) => {
                self.tell(Message::Notice(format!("Your work on “{title}” is kept under File, Recover.")));
            }
            Some(Err(error)) => self.tell(Message::Left(format!(
                "Your work on “{title}” is kept only until you leave other work, or quit: {error}"
            ))),
            None => {}
        }
        // Work that was left stays within reach while one leafs through other scenes.
        if had_work || is_earlier || (has_moved && !self.left.as_ref().is_some_and(|left| left.had_work)) {
            self.left =
                (fits || !is_dispensable).then_some(Left { run, had_work, is_dispensable, is_ahead: false });
        }
        self.left.iter_mut().for_each(|left| left.is_ahead = is_earlier);
    }

    /// Goes to the run that was left, also if that lies ahead.
    pub(super) async fn go_back(&mut self) -> Result<()> {
        let Some(left) = &mut self.left else { return Ok(()) };
        let frame = left.run.timeline.look().request_frame().await?;
        let Left { run, is_ahead, .. } = self.left.take().expect("it has just been looked at");
        self.replace_run(run, frame, !is_ahead).await;
        self.status.playing = false;
        Ok(())
    }
}

pub(super) fn title_of(scene: &Scene) -> String {
    if scene.settings.title.is_empty() { scene.name.clone() } else { scene.settings.title.clone() }
}

fn absolute(path: &Path) -> PathBuf {
    files::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn beside(copies: &[String]) -> String {
    if copies.is_empty() {
        String::new()
    } else {
        format!(", with a copy of {} beside it", copies.join(" and "))
    }
}

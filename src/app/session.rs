//! The window's side of a running simulation.
//!
//! Panels edit [`Session::draft`] as plain data, and what they changed goes out as one command.

use std::mem::discriminant;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use eframe::egui::Context;

use crate::base::error::Result;
use crate::base::platform::Instant;
use crate::compute::Compute;
use crate::engine::live::{Live, Message, Request, SavedRun, Start, Status};
use crate::scene::{Action, Command, Scene, Settings};

pub(super) struct Session {
    /// Shared with what saves the run if the window fails.
    live: Arc<Mutex<Live>>,
    pub status: Status,
    /// The settings as the controls show them: the frame's, plus edits that are still on their way.
    pub draft: Settings,
    /// The draft when it was last sent. Only what differs from this is an edit, so keys that the
    /// model moves by itself are never set back to what an old frame said.
    sent: Settings,
    /// Whether a button or a key has gone down since the last command.
    pub edit_has_ended: bool,
    pub compute: Compute,
    pub device: String,
    pub messages: Messages,
    /// The title of the scene that was last asked for.
    pub asked_for: String,
}

impl Session {
    /// Starts playing.
    pub fn new(start: Start, context: Context) -> Self {
        let (compute, plays) = (start.compute.clone(), start.plays());
        let wake = move || {
            #[cfg(not(target_family = "wasm"))]
            if super::failure::is_abandoned() {
                return;
            }
            context.request_repaint();
        };
        let mut live = Live::new(start, wake);
        let status = live.status();
        if plays {
            live.send(Request::Play);
        }
        let draft = Settings::clone(&status.frame.settings);
        let (live, device) = (Arc::new(Mutex::new(live)), compute.device());
        Self {
            live,
            status,
            sent: draft.clone(),
            draft,
            edit_has_ended: false,
            compute,
            device,
            messages: Messages::default(),
            asked_for: String::new(),
        }
    }

    fn live(&self) -> MutexGuard<'_, Live> {
        self.live.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn run(&self) -> Weak<Mutex<Live>> {
        Arc::downgrade(&self.live)
    }

    /// Fetches the news, and says whether another scene has been loaded.
    ///
    /// Frames lag behind the controls, so the draft follows them only once they show every edit,
    /// and never during a drag: a refused value would flicker under the pointer.
    pub fn refresh(&mut self, dragging: bool) -> bool {
        let (status, news) = {
            let live = self.live();
            (live.status(), live.take_messages())
        };
        let earlier = std::mem::replace(&mut self.status, status);
        if earlier.run != self.status.run || (self.is_answered() && !dragging) {
            self.draft.clone_from(&self.status.frame.settings);
            self.sent.clone_from(&self.draft);
        }
        news.into_iter().for_each(|message| self.messages.push(message));
        !Arc::ptr_eq(&earlier.scene, &self.status.scene)
    }

    /// Whether the status shows the effect of everything sent.
    pub fn is_answered(&self) -> bool {
        self.live().is_answered_by(&self.status)
    }

    /// Sends the edits made to the draft.
    pub fn commit(&mut self) {
        if self.draft != self.sent {
            if let Some(command) = Command::between(&self.sent, &self.draft) {
                self.pass_on(Request::Apply(command));
            }
            self.sent.clone_from(&self.draft);
        }
    }

    pub fn send(&mut self, request: Request) {
        self.commit();
        self.pass_on(request);
    }

    fn pass_on(&mut self, request: Request) {
        match &request {
            Request::Load(scene) | Request::LoadUnsaved(scene) => {
                self.messages.0.retain(|(message, _)| !matches!(message, Message::NotOpened(_)));
                self.asked_for = title(&scene.settings, scene).into()
            }
            Request::Reset => self.asked_for = self.title().into(),
            _ => {}
        }
        if matches!(request, Request::Apply(_) | Request::Demonstrate(_))
            && std::mem::take(&mut self.edit_has_ended)
        {
            self.live().send(Request::EndEdit);
        }
        self.live().send(request);
    }

    /// Waits until the run is in the recovery folder. It fails only if unsaved work could not be kept.
    #[cfg(not(target_family = "wasm"))]
    pub fn close(&mut self) -> Result<Option<SavedRun>> {
        self.commit();
        self.live().close()
    }

    /// See [`Live::hold`].
    pub fn hold(&self, time: std::time::Duration) {
        self.live().hold(time);
    }

    pub fn title(&self) -> &str {
        title(&self.draft, &self.status.scene)
    }

    pub fn act(&mut self, action: Action) {
        self.send(Request::Apply(action.into()));
    }

    pub fn toggle_play(&mut self) {
        self.send(if self.status.playing { Request::Pause } else { Request::Play });
    }

    /// Opens a built-in scene or a file.
    pub fn open(&mut self, name: &Path) {
        match Scene::load(name) {
            Ok(scene) => self.send(Request::Load(scene.into())),
            Err(error) => self.messages.push(Message::NotOpened(error.to_string())),
        }
    }
}

fn title<'a>(settings: &'a Settings, scene: &'a Scene) -> &'a str {
    if settings.title.is_empty() { &scene.name } else { &settings.title }
}

/// What the user is being told, each with the time from which it has been shown.
#[derive(Default)]
pub(super) struct Messages(pub Vec<(Message, Instant)>);

impl Messages {
    /// A refusal replaces the last one, since a slider dragged too far brings one with every move.
    /// So does word of work that was left, since only the last can be gone back to.
    pub fn push(&mut self, message: Message) {
        const MOST_SHOWN: usize = 3;
        self.0.retain(|(old, _)| {
            *old != message
                && (discriminant(old) != discriminant(&message) || matches!(old, Message::Notice(_)))
        });
        if self.0.len() == MOST_SHOWN {
            self.0.remove(0);
        }
        self.0.push((message, Instant::now()));
    }
}

//! Opening a file and saving the state: two small dialogs, and files dropped on the window.

use std::path::{Path, PathBuf};

use eframe::egui::{Align2, Button, Context, Grid, Id, LayerId, Order, Ui};

use super::path_field::{PathField, Purpose};
use super::recent::Recent;
use super::session::Session;
use super::{theme, trajectory, widgets};
use crate::base::error::Result;
use crate::base::platform::{IS_BROWSER, files};
#[cfg(not(target_family = "wasm"))]
use crate::base::turns;
use crate::engine::live::{Message, Request};
use crate::formats::text::format_extension;
use crate::render::style;
use crate::scene::Scene;
use crate::storage::output::require_writable;

pub(super) const OPENS: &str = "A scene or a checkpoint; a LAMMPS script, data file or dump; extended XYZ or GSD; \
    an open-Qmin state, boundary or field file. You can also drop it on the window.";

/// An extension, its name, and what it is good for.
type Format = (&'static str, &'static str, &'static str);

const CHECKPOINT: Format = ("ckpt", "Checkpoint", "The scene and the whole state, to go on from here");
const SCENE: Format = ("toml", "Scene", "The start and your changes as text, replayed on opening");
const FOR_PARTICLES: &[Format] = &[
    ("data", "LAMMPS data", "To go on in LAMMPS, with bonds and coefficients"),
    ("dump", "LAMMPS dump", "Positions, velocities and forces, for OVITO or VMD"),
    ("xyz", "Extended XYZ", "For ASE or OVITO"),
    ("gsd", "GSD", "For HOOMD-blue"),
];
const FOR_LATTICES: &[Format] = &[
    ("vti", "VTK image", "Q, director, order, measures and objects, for ParaView"),
    ("npy", "NumPy array", "Q on every site"),
    ("txt", "open-Qmin state", "Q on every site, as text"),
    ("boundary", "open-Qmin boundary", "The objects and their anchoring"),
    ("vtk", "Defect lines", "For ParaView"),
    ("csv", "Defect table", "The points of every line"),
];

#[derive(Default)]
pub(super) struct Files {
    showing: Option<Purpose>,
    opening: PathField,
    saving: PathField,
    /// The scene that `saving` was named after.
    named_for: String,
    refusal: Option<String>,
    pub recent: Recent,
    /// The name of the scene that has last been looked at for `recent`.
    noted: String,
    #[cfg(target_family = "wasm")]
    arrivals: super::arrivals::Arrivals,
}

impl Files {
    pub fn is_showing(&self) -> bool {
        self.showing.is_some()
    }

    pub fn ask(&mut self, purpose: Purpose, session: &Session) {
        #[cfg(target_family = "wasm")]
        if purpose == Purpose::Open {
            return self.arrivals.pick();
        }
        let scene = &session.status.scene.name;
        if purpose == Purpose::Save && self.named_for != *scene {
            let (extension, ..) =
                if trajectory::frame_and_count(&session.status).is_some() { SCENE } else { CHECKPOINT };
            self.saving = PathField::new(&format!("{}.{extension}", stem(scene)));
            self.named_for.clone_from(scene);
        }
        self.showing = Some(purpose);
        self.prompt(None);
    }

    fn prompt(&mut self, refusal: Option<String>) {
        self.refusal = refusal;
        self.opening.wants_focus = true;
        self.saving.wants_focus = true;
    }

    pub fn show(&mut self, context: &Context, session: &mut Session) {
        self.take_drops(context, session);
        self.note_scene(session);
        let Some(purpose) = self.showing else { return };
        let dialog = match purpose {
            Purpose::Open => widgets::dialog(context, "Open a file", 520.0, |ui| self.open(ui, session)),
            Purpose::Save => widgets::dialog(context, "Save the state", 520.0, |ui| self.save(ui, session)),
        };
        if dialog.should_close() {
            self.showing = None;
        }
    }

    /// However it was opened. Runs that were kept for recovery have a menu of their own.
    fn note_scene(&mut self, session: &Session) {
        let name = &session.status.scene.name;
        if self.noted != *name {
            self.noted.clone_from(name);
            let is_kept = |path: &Path| {
                files::data_local_dir().is_some_and(|folder| path.starts_with(folder.join("mesoscope")))
            };
            if files::is_file(Path::new(name)) && !is_kept(Path::new(name)) {
                self.recent.note(Path::new(name));
            }
        }
    }

    fn open(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.weak(OPENS);
        ui.add_space(4.0);
        let entered = self.opening.show(ui, "File to open", Purpose::Open, &[]);
        if self.buttons(ui, "Open", !self.opening.is_empty()) || entered {
            let request = Scene::load(self.opening.path()).map(|scene| Request::Load(scene.into()));
            self.close_with(request, session);
        }
    }

    fn save(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.add_space(4.0);
        let formats = if session.draft.nematic.is_some() { FOR_LATTICES } else { FOR_PARTICLES };
        // A trajectory has no checkpoint, and no scene can start from one.
        let whole = match (trajectory::frame_and_count(&session.status), &session.status.scene.resumption) {
            (Some(_), _) => &[SCENE][..],
            (_, Some(_)) => &[CHECKPOINT],
            _ => &[CHECKPOINT, SCENE],
        };
        Grid::new("formats").spacing([12.0, 2.0]).show(ui, |ui| {
            self.formats(ui, "The whole run", whole);
            self.formats(ui, "A part of it", formats);
        });
        ui.add_space(4.0);
        let entered = self.saving.show(ui, "File to save", Purpose::Save, &[]);
        let path = self.saving.path();
        if let Some(folder) =
            files::absolute(&path).ok().as_deref().and_then(Path::parent).filter(|_| !IS_BROWSER)
        {
            ui.weak(format!("In {}", folder.display()));
        }
        let exists = files::is_file(&path);
        if exists {
            let warning = "A file of this name exists. Click Replace, or choose another.";
            ui.colored_label(theme::of(ui).warning, warning);
            self.saving.wants_focus |= entered;
        }
        if self.buttons(
            ui,
            if exists {
                "Replace"
            } else if IS_BROWSER {
                "Download"
            } else {
                "Save"
            },
            !self.saving.is_empty(),
        ) || (entered && !exists)
        {
            let is_whole = whole.iter().any(|(extension, ..)| format_extension(&path) == *extension);
            let writable = require_writable(&path);
            if is_whole && writable.is_ok() {
                self.recent.note(&path);
            }
            self.close_with(writable.map(|()| Request::Save(path)), session);
        }
    }

    /// Rows of a grid.
    fn formats(&mut self, ui: &mut Ui, title: &str, formats: &[Format]) {
        ui.label(widgets::caption(ui, title));
        ui.end_row();
        let path = self.saving.path();
        for &(extension, name, about) in formats {
            if ui.radio(format_extension(&path) == extension, name).clicked() {
                let name = format!("{}.{extension}", stem(&path.to_string_lossy()));
                self.saving.set(&path.with_file_name(name));
            }
            ui.weak(about);
            ui.end_row();
        }
    }

    /// The last refusal, and the row that ends a dialog. Returns whether its main button was clicked.
    fn buttons(&mut self, ui: &mut Ui, label: &str, enabled: bool) -> bool {
        if let Some(refusal) = &self.refusal {
            ui.colored_label(theme::of(ui).failure, refusal);
        }
        ui.add_space(4.0);
        widgets::from_right(ui, |ui| {
            let clicked = ui.add_enabled(enabled, Button::new(label).selected(enabled)).clicked();
            if widgets::button(ui, "Cancel", "Or press Escape") {
                self.showing = None;
            }
            clicked
        })
    }

    fn close_with(&mut self, request: Result<Request>, session: &mut Session) {
        match request {
            Ok(request) => {
                session.send(request);
                self.showing = None;
            }
            Err(error) => self.prompt(Some(error.to_string())),
        }
    }

    fn take_drops(&mut self, context: &Context, session: &mut Session) {
        if context.input(|input| !input.raw.hovered_files.is_empty()) {
            let painter = context.layer_painter(LayerId::new(Order::Foreground, Id::unique("drop")));
            let (area, visuals) = (context.content_rect(), &context.global_style().visuals);
            painter.rect_filled(area, 0.0, visuals.panel_fill.gamma_multiply(0.85));
            let (font, colour) = (style::bold(24.0), visuals.strong_text_color());
            painter.text(area.center(), Align2::CENTER_CENTER, "Drop to open", font, colour);
        }
        let opened = cfg_select! {
            target_family = "wasm" => self.arrivals.scene(context),
            _ => dropped_scene(context),
        };
        if let Some(opened) = opened {
            self.showing = None;
            match opened {
                Ok(scene) => session.send(Request::Load(scene.into())),
                Err(error) => session.messages.push(Message::NotOpened(error.to_string())),
            }
        }
    }
}

#[cfg(not(target_family = "wasm"))]
fn dropped_scene(context: &Context) -> Option<Result<Scene>> {
    let dropped: Vec<PathBuf> =
        context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
    (!dropped.is_empty()).then(|| turns::at_once(Scene::load_together(&dropped)))
}

/// A file's name without its folder and its format.
fn stem(name: &str) -> String {
    let stem = Path::new(name.strip_suffix(".gz").unwrap_or(name)).file_stem();
    stem.map_or("state".into(), |stem| stem.to_string_lossy().into_owned())
}

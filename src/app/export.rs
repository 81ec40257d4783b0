//! The Export window: a picture, a film, or the plots' numbers.

use std::path::{Path, PathBuf};
use std::sync::mpsc::channel;
use std::time::Duration;

use eframe::egui::{Button, Context, ProgressBar, Ui, Vec2, Window};

use super::path_field::{PathField, Purpose};
use super::session::Session;
use super::widgets::{button, check, counted, logarithmic, row, short};
use super::{picture, theme};
use crate::base::error::Result;
use crate::base::platform::{IS_BROWSER, files};
use crate::engine::live::{Message, Request};
use crate::export::{
    FASTEST_FILM, Job, LARGEST_FILM_SIDE, LARGEST_SIDE, Length, Order, SMALLEST_SIDE, Sheet, Subject,
    USUAL_RATE, usual_steps_per_frame,
};
use crate::render::style::Theme;
use crate::render::{Bounds, Camera};

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Png,
    Gif,
    Mp4,
    Csv,
}

/// Each is named after its extension.
const FORMATS: [(Format, &str); 4] =
    [(Format::Png, "PNG"), (Format::Gif, "GIF"), (Format::Mp4, "MP4"), (Format::Csv, "CSV")];

impl Format {
    fn extension(self) -> String {
        FORMATS[self as usize].1.to_lowercase()
    }

    fn is_offered(self) -> bool {
        !IS_BROWSER || self != Self::Mp4
    }

    fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        FORMATS
            .iter()
            .find(|(_, name)| extension.eq_ignore_ascii_case(name))
            .map(|(format, _)| *format)
            .filter(|format| format.is_offered())
    }
}

pub(super) struct ExportWindow {
    pub is_open: bool,
    format: Format,
    /// By format.
    sizes: [[u32; 2]; 4],
    /// That of the window, until the user chooses.
    theme: Option<Theme>,
    with_key: bool,
    frames: u32,
    /// That of the window, until the user chooses.
    steps_per_frame: Option<u64>,
    rate: u32,
    file: PathField,
    job: Option<Job>,
    outcome: Option<Result<String>>,
}

impl Default for ExportWindow {
    fn default() -> Self {
        Self {
            is_open: false,
            format: Format::Png,
            sizes: [[2400, 1800], [640, 480], [1280, 720], [0; 2]],
            theme: None,
            with_key: true,
            frames: 100,
            steps_per_frame: None,
            rate: USUAL_RATE,
            file: PathField::new("mesoscope.png"),
            job: None,
            outcome: None,
        }
    }
}

impl ExportWindow {
    pub fn show(&mut self, context: &Context, session: &mut Session, camera: &Camera) {
        if let Some(outcome) = self.job.as_mut().and_then(Job::outcome) {
            if !self.is_open {
                let text = outcome.clone().unwrap_or_else(|error| format!("The export failed: {error}"));
                session.messages.push(Message::Notice(text));
            }
            self.job = None;
            self.outcome = Some(outcome);
        }
        if self.job.is_some() {
            context.request_repaint_after(Duration::from_millis(200));
        }
        let mut is_open = self.is_open;
        let window = Window::new("Export").open(&mut is_open).collapsible(false).resizable(false);
        window.default_pos(context.content_rect().min + Vec2::new(4.0, 44.0)).show(context, |ui| {
            ui.set_width(306.0);
            let entered = ui.add_enabled_ui(self.job.is_none(), |ui| self.choices(ui, session)).inner;
            ui.separator();
            if self.buttons(ui) || entered {
                self.start(session, camera, Theme::of(ui.visuals()));
            }
        });
        self.is_open = is_open;
    }

    /// Returns whether the name of a new file was entered.
    fn choices(&mut self, ui: &mut Ui, session: &mut Session) -> bool {
        let tip = match IS_BROWSER {
            true => "A picture, a film that loops, or the numbers of the plots",
            false => {
                "A picture, a film that loops, a video (which needs ffmpeg), or the numbers of the plots"
            }
        };
        let formats: Vec<_> = FORMATS.into_iter().filter(|(format, _)| format.is_offered()).collect();
        if row("Format", tip).switch(ui, &mut self.format, &formats) && !self.file.is_empty() {
            self.file.set(&self.path().with_extension(self.format.extension()));
        }
        match self.format {
            Format::Png => self.sheet(ui, session, LARGEST_SIDE),
            Format::Gif | Format::Mp4 => {
                self.sheet(ui, session, LARGEST_FILM_SIDE);
                self.length(ui, session);
            }
            Format::Csv => drop(ui.weak(
                "Every reading at the steps that the plots hold, in the scene's units. Each curve, such as g(r), \
                 gets a file beside it.",
            )),
        }
        let before = self.file.text.clone();
        let entered = self.file.show(ui, "Export to", Purpose::Save, &[&self.format.extension()]);
        if self.file.text != before {
            self.format = Format::of(&self.file.path()).unwrap_or(self.format);
            self.outcome = None;
        }
        entered && !files::exists(&self.path())
    }

    fn sheet(&mut self, ui: &mut Ui, session: &mut Session, largest: u32) {
        let size = &mut self.sizes[self.format as usize];
        let tip = format!("In pixels, from {SMALLEST_SIDE} to {} each way", counted(largest.into()));
        row("Size", &tip).numbers(ui, size, &["across", "down"], 8.0);
        *size = size.map(|side| side.clamp(SMALLEST_SIDE, largest));
        let mut theme = self.theme.unwrap_or(Theme::of(ui.visuals()));
        let grounds = [(Theme::Dark, "Dark"), (Theme::Light, "White")];
        if row("Background", "White suits print").switch(ui, &mut theme, &grounds) {
            self.theme = Some(theme);
        }
        picture::quality(ui, &mut session.draft.view, Bounds::of(&session.status.frame).flat);
        check(ui, "Colour bar, key and axes", "Leave them out to set your own", &mut self.with_key);
    }

    fn length(&mut self, ui: &mut Ui, session: &Session) {
        row("Frames", "The length of the film").slider(ui, &mut self.frames, logarithmic(2.0, 3000.0));
        let mut steps = self.length_for(session).steps_per_frame;
        let tip = "The steps from one frame to the next";
        if row("Steps between", tip).slider(ui, &mut steps, logarithmic(1.0, 1000.0)) {
            self.steps_per_frame = Some(steps.max(1));
        }
        row("Frame rate", "Frames that the film shows in a second").number(ui, &mut self.rate, 0.2);
        self.frames = self.frames.max(2);
        self.rate = self.rate.clamp(1, FASTEST_FILM);
        ui.weak(format!(
            "{} s, of the next {} steps of a copy of the run. To film what you did, go back on the timeline first.",
            short((f64::from(self.frames) / f64::from(self.rate) * 10.0).round() / 10.0),
            counted(steps.saturating_mul(u64::from(self.frames - 1))),
        ));
    }

    /// Returns whether to start.
    fn buttons(&self, ui: &mut Ui) -> bool {
        if let Some(job) = &self.job {
            ui.horizontal(|ui| {
                if button(ui, "Stop", "A film keeps the frames that it has") {
                    job.stop();
                }
                ui.add(ProgressBar::new(job.share()).show_percentage());
            });
            return false;
        }
        let label = if files::is_file(&self.path()) {
            "Replace the file"
        } else if IS_BROWSER {
            "Download"
        } else {
            "Write the file"
        };
        let start = ui.add_enabled(!self.file.is_empty(), Button::new(label).selected(true));
        match &self.outcome {
            Some(Ok(text)) => drop(ui.label(text)),
            Some(Err(error)) => drop(ui.colored_label(theme::of(ui).failure, error.to_string())),
            None => {}
        }
        start.on_hover_text("The run and the controls go on meanwhile").clicked()
    }

    /// A name without the format's extension gets it.
    fn path(&self) -> PathBuf {
        let path = self.file.path();
        if Format::of(&path).is_some() || files::is_dir(&path) {
            path
        } else {
            path.with_added_extension(self.format.extension())
        }
    }

    fn length_for(&self, session: &Session) -> Length {
        let steps_per_frame = self.steps_per_frame.unwrap_or(usual_steps_per_frame(&session.draft.view));
        Length { frames: self.frames, steps_per_frame, rate: self.rate }
    }

    fn start(&mut self, session: &mut Session, camera: &Camera, theme: Theme) {
        let mut frame = session.status.frame.clone();
        let subject = match self.format {
            Format::Png => {
                // The frame may not show the last click yet.
                let view = &mut std::sync::Arc::make_mut(&mut frame.settings).view;
                view.antialiasing = session.draft.view.antialiasing;
                view.occlusion = session.draft.view.occlusion;
                Subject::Picture(frame)
            }
            Format::Gif | Format::Mp4 => {
                let (sender, branch) = channel();
                session.send(Request::Branch(sender));
                Subject::Film(branch, self.length_for(session))
            }
            Format::Csv => Subject::Plots(session.status.history.samples(&frame.sample), frame.curves),
        };
        let size = self.sizes[self.format as usize];
        let sheet = Sheet { size, theme: self.theme.unwrap_or(theme), bare: !self.with_key };
        self.job = Some(Job::start(Order {
            path: self.path(),
            sheet,
            camera: *camera,
            subject,
            compute: session.compute.clone(),
        }));
        self.outcome = None;
    }
}

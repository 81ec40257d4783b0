//! The transport bar above the picture, and the status line below it.

use std::collections::VecDeque;
use std::time::Duration;

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{
    Align, Button, Label, Layout, PopupCloseBehavior, RichText, Shape, Stroke, Ui, ViewportCommand, vec2,
};

use super::path_field::Purpose;
use super::trajectory;
use super::units::{Dimension, Units};
use super::widgets::{self, counted, logarithmic, short};
use super::{App, Tab, keys, symbols, theme};
use crate::base::platform::IS_BROWSER;
use crate::engine::live::{Request, Status};
use crate::model::Progress;
use crate::render::style;
use crate::scene::view::View;

/// When the window drew its frames of the last second.
#[derive(Default)]
pub(super) struct FrameRate(VecDeque<f64>);

impl FrameRate {
    fn tick(&mut self, now: f64) -> f64 {
        self.0.push_back(now);
        while self.0.len() > 2 && now - self.0[0] > 1.0 {
            self.0.pop_front();
        }
        (self.0.len() - 1) as f64 / (now - self.0[0]).max(1e-3)
    }
}

impl App {
    pub(super) fn transport_bar(&mut self, ui: &mut Ui) {
        let presenting = self.is_presenting();
        ui.horizontal(|ui| {
            ui.set_min_height(28.0);
            let session = &mut self.session;
            let (symbol, name) = if session.status.playing { (PAUSE, "Pause") } else { (PLAY, "Play") };
            if transport_button(ui, symbol, name, "Play or pause (Space)", true) {
                session.toggle_play();
            }
            if !presenting && transport_button(ui, STEP, "Step", "Pause, and take one step (.)", false) {
                session.send(Request::Step);
            }
            if transport_button(ui, RESET, "Reset", "Start the scene again, with its own settings (R)", false)
            {
                session.send(Request::Reset);
            }
            ui.add_space(8.0);
            if !presenting && trajectory::frame_and_count(&session.status).is_none() {
                pace(ui, &mut session.draft.view.steps_per_frame, ui.available_width() > 960.0);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let (label, tip) = match presenting {
                    true => ("End", "End the presentation (P or Escape)"),
                    false => ("Present", "Large text, and only the lesson's controls (P)"),
                };
                if widgets::button(ui, label, tip) {
                    self.toggle_presentation(ui.ctx());
                }
                if !presenting {
                    self.shows_help |= widgets::button(ui, "Help", "Keys and mouse (H)");
                }
                if !(self.shows_plots(ui) || self.is_browsing())
                    && widgets::button(ui, "Plots", "Show them at the right; the View menu hides them")
                {
                    self.show_plots = Some(true);
                }
                let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
                MenuButton::new("View").config(stays_open).ui(ui, |ui| self.view_menu(ui));
                match presenting {
                    true => ui.menu_button("Scenes", |ui| self.gallery.list(ui, &mut self.session)),
                    false => ui.menu_button("File", |ui| self.file_menu(ui)),
                };
                ui.add_space(8.0);
                self.unit_switch(ui);
                if presenting {
                    let speed = format!("{} steps/s", rate(&self.session.status));
                    ui.add_sized([104.0, 16.0], Label::new(RichText::new(speed).weak()))
                        .on_hover_text(&self.session.status.frame.kernel);
                }
                ui.add_space(8.0);
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| self.title(ui));
            });
        });
    }

    fn title(&self, ui: &mut Ui) {
        let (presenting, unsaved) = (self.is_presenting(), self.session.status.unsaved);
        ui.add_space(if presenting { 0.0 } else { 12.0 });
        let mark = if presenting || ui.available_width() < 220.0 { "●" } else { "● modified" };
        ui.scope(|ui| {
            let room = if unsaved { 14.0 + 6.0 * mark.chars().count() as f32 } else { 0.0 };
            ui.set_max_width((ui.available_width() - room).max(0.0));
            let title =
                RichText::new(self.session.title()).font(style::bold(if presenting { 18.0 } else { 15.0 }));
            ui.add(Label::new(title).truncate());
        });
        if unsaved {
            let tip = "No file of yours holds this work; Ctrl+S saves it. If you leave it, it is kept under File, Recover";
            ui.label(RichText::new(mark).size(12.0).color(theme::of(ui).warning))
                .on_hover_text(super::keys::localised(ui, tip));
        }
    }

    fn file_menu(&mut self, ui: &mut Ui) {
        if item(ui, "New…", "Ctrl+N", "An empty box or lattice, to build an experiment in") {
            self.new_scene.is_open = true;
        }
        if item(ui, "Gallery", "", "The built-in scenes") {
            self.tab = Tab::Scenes;
        }
        if item(ui, "Open…", "Ctrl+O", super::files::OPENS) {
            self.files.ask(Purpose::Open, &self.session);
        }
        if !IS_BROWSER {
            ui.menu_button("Recent", |ui| self.files.recent.menu(ui, &mut self.session))
                .response
                .accessible_name("Recent");
        }
        ui.menu_button("Recover", |ui| self.recovery.menu(ui, &mut self.session))
            .response
            .accessible_name("Recover");
        if item(ui, "Save…", "Ctrl+S", "A checkpoint to go on from, or the state for another program") {
            self.files.ask(Purpose::Save, &self.session);
        }
        if item(ui, "Export…", "Ctrl+E", "A picture, a film, or the plots as CSV") {
            self.export.is_open = true;
        }
        #[cfg(target_family = "wasm")]
        if item(ui, "Copy link", "", "An address that starts this scene with your changes, to hand to others")
        {
            self.wants_link = true;
        }
        ui.separator();
        let Status { can_undo, can_redo, left, left_is_ahead, .. } = self.session.status.clone();
        let back = left.as_ref().map_or("Go back".into(), |title| format!("Go back to “{title}”"));
        let back_key = if can_undo || left_is_ahead || left.is_none() { "" } else { "Ctrl+Z" };
        for (is_possible, label, key, tip, request) in [
            (can_undo, "Undo", "Ctrl+Z", "Go back to just before your last change", Request::Undo),
            (can_redo, "Redo", "Ctrl+Shift+Z", "Return to where you were before Undo", Request::Redo),
            (left.is_some(), &back, back_key, "The run before the last reset or new scene", Request::GoBack),
        ] {
            if ui.add_enabled_ui(is_possible, |ui| item(ui, label, key, tip)).inner {
                self.session.send(request);
            }
        }
        if IS_BROWSER {
            return;
        }
        ui.separator();
        if item(ui, "Quit", "Ctrl+Q", "Close the window. The run is kept for the next time") {
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
    }

    fn view_menu(&mut self, ui: &mut Ui) {
        ui.set_width(300.0);
        ui.scope(|ui| self.camera_controls(ui));
        ui.separator();
        if item(ui, "Fit view", "F", "Bring the whole box back into view") {
            self.viewport.fit(&self.session.status.frame);
        }
        let plots = self.shows_plots(ui);
        if item(ui, if plots { "Hide the plots" } else { "Show the plots" }, "", "The panel on the right") {
            self.show_plots = Some(!plots);
        }
        let other = if ui.visuals().dark_mode { "Light theme" } else { "Dark theme" };
        if item(ui, other, "T", "A light theme suits a projector in a bright room") {
            theme::toggle(ui.ctx());
        }
        if item(ui, "Full screen", "F11", "Fill the screen, or leave it") {
            keys::toggle_full_screen(ui.ctx());
        }
    }

    /// Laid out from the right.
    fn unit_switch(&mut self, ui: &mut Ui) {
        if let Some(system) = self.units.stated() {
            let shown = [Dimension::Length, Dimension::Time, Dimension::Energy, Dimension::Pressure];
            let symbols = shown.map(|of| self.units.unit(Some(of)).symbol).join(", ");
            ui.weak(format!("{} units", system.name()))
                .on_hover_text(format!("The scene and all its values are in LAMMPS's: {symbols}, K"));
        }
        if self.units.is_laboratory() {
            ui.weak("laboratory units")
                .on_hover_text("The scene has a spacing, so its values are a real cell's");
        }
        let Some(substance) = self.units.substance() else { return };
        let tip = "Show values in the model's own units, or in those of a real substance (U)";
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (physical, name) in [(true, substance), (false, "Reduced")] {
                let button = Button::new(name).selected(self.units.physical == physical);
                let symbols = if substance == "Argon" { "σετ" } else { "" };
                if ui.add(button).on_hover_text(symbols::explained(tip, symbols)).clicked() {
                    self.units.physical = physical;
                }
            }
        });
    }

    pub(super) fn status_line(&mut self, ui: &mut Ui) {
        let frames_per_second = self.frame_rate.tick(ui.input(|input| input.time));
        let (session, status) = (&self.session, &self.session.status);
        if status.steps_per_second > 0.0 {
            // Steps may be so slow that nothing else redraws the window.
            ui.ctx().request_repaint_after(Duration::from_millis(500));
        }
        ui.spacing_mut().interact_size.y = 16.0;
        ui.horizontal(|ui| {
            let (state, colour) = state(status, theme::of(ui));
            ui.label(RichText::new("●").small().color(colour));
            ui.label(state);
            ui.separator();
            let of_frame = status.frame.sample.number("frame_step").map(|step| step as u64);
            ui.weak(format!("step {}", counted(of_frame.unwrap_or(status.frame.sample.step()))));
            if let Some(time) = status.frame.sample.number("time").filter(|&time| time > 0.0) {
                ui.separator();
                let time = Units::of(ui).of_readings().show(Dimension::Time, time);
                ui.weak(format!("time {time}")).on_hover_text(symbols::explained("Since the start", &time));
            }
            if let Some(size) = session.draft.nematic.as_ref().and_then(|keys| keys.size) {
                let unit = Units::of(ui).unit(Some(Dimension::Length));
                let sides = size.map(|side| short(unit.shown(side.into())));
                ui.separator();
                ui.weak(format!("{} {}", sides.join(" × "), unit.symbol));
            }
            if let Some(count) = status.frame.sample.number("particles") {
                ui.separator();
                ui.weak(format!("{} particles", counted(count as u64)));
            }
            if let Some(place) = status.script.as_deref().and_then(super::script::place) {
                ui.separator();
                ui.weak(place);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                // Fixed widths, so that changing digits move nothing else.
                ui.add_sized([84.0, 16.0], Label::new(format!("{frames_per_second:.0} frames/s")))
                    .on_hover_text(self.viewport.route());
                ui.add_sized([104.0, 16.0], Label::new(format!("{} steps/s", rate(status))));
                ui.separator();
                let is_handed_over = status.backend != session.compute.backend();
                let backend = status.backend.to_uppercase();
                let device = if is_handed_over { "in place of wgpu" } else { &session.device };
                let (precision, kernel) = (status.precision, &status.frame.kernel);
                let hardware = format!("{backend}  ·  {device}  ·  {precision} precision  ·  {kernel}");
                ui.add(Label::new(RichText::new(hardware).weak()).truncate()).on_hover_ui(|ui| {
                    ui.label(session.compute.announcement());
                });
            });
        });
    }
}

/// Of steps in a second.
fn rate(status: &Status) -> String {
    let rate = status.steps_per_second;
    if rate < 10.0 { short((rate * 10.0).round() / 10.0) } else { counted(rate as u64) }
}

/// Polygons, in points from the middle of the symbol. The fonts lack these signs.
type Symbol = &'static [&'static [[f32; 2]]];
const PLAY: Symbol = &[&[[-4.0, -5.5], [5.0, 0.0], [-4.0, 5.5]]];
const PAUSE: Symbol = &[
    &[[-4.0, -5.0], [-1.0, -5.0], [-1.0, 5.0], [-4.0, 5.0]],
    &[[1.0, -5.0], [4.0, -5.0], [4.0, 5.0], [1.0, 5.0]],
];
const STEP: Symbol =
    &[&[[-5.0, -5.0], [3.0, 0.0], [-5.0, 5.0]], &[[3.0, -5.0], [5.0, -5.0], [5.0, 5.0], [3.0, 5.0]]];
const RESET: Symbol =
    &[&[[5.0, -5.0], [5.0, 5.0], [-3.0, 0.0]], &[[-5.0, -5.0], [-3.0, -5.0], [-3.0, 5.0], [-5.0, 5.0]]];

fn transport_button(ui: &mut Ui, symbol: Symbol, name: &str, tip: &str, lit: bool) -> bool {
    let button = ui.add_sized(vec2(76.0, 28.0), Button::new(format!("     {name}")).selected(lit));
    let middle = (button.rect.left_center() + vec2(16.0, 0.0)).round();
    let colour = if lit { ui.visuals().selection.stroke.color } else { theme::of(ui).text };
    for polygon in symbol {
        let corners = polygon.iter().map(|&[x, y]| middle + vec2(x, y)).collect();
        ui.painter().add(Shape::convex_polygon(corners, colour, Stroke::NONE));
    }
    button.accessible_name(name).on_hover_text(tip).clicked()
}

/// An entry of a menu, with its key. Returns whether it was clicked.
fn item(ui: &mut Ui, label: &str, key: &str, tip: &str) -> bool {
    let key = super::keys::localised(ui, key);
    let item = ui.add(Button::new(label).shortcut_text(key)).accessible_name(label).on_hover_text(tip);
    if item.clicked() {
        ui.close();
    }
    item.clicked()
}

/// `steps_per_frame` is 0 at full speed.
fn pace(ui: &mut Ui, steps_per_frame: &mut u64, is_roomy: bool) {
    const NAME: &str = "Steps per frame";
    let tip = "The most steps taken in a sixtieth of a second";
    let id = ui.make_persistent_id("last pace");
    let mut full_speed = *steps_per_frame == 0;
    let last = ui.data(|data| data.get_temp(id)).unwrap_or(View::default().steps_per_frame);
    let mut pace = if full_speed { last } else { *steps_per_frame };
    if is_roomy {
        ui.label(NAME).on_hover_text(tip);
    }
    ui.spacing_mut().slider_width = if is_roomy { 90.0 } else { 60.0 };
    ui.add_enabled_ui(!full_speed, |ui| {
        widgets::row(NAME, tip).bare_slider(ui, &mut pace, logarithmic(1.0, 1000.0))
    });
    widgets::check(ui, "Full speed", "Take steps as fast as the hardware can", &mut full_speed);
    ui.data_mut(|data| data.insert_temp(id, pace.max(1)));
    *steps_per_frame = if full_speed { 0 } else { pace.max(1) };
}

fn state(status: &Status, colours: &theme::Colours) -> (&'static str, eframe::egui::Color32) {
    let is_trajectory = trajectory::frame_and_count(status).is_some();
    match status.progress {
        _ if status.loading => ("Loading", colours.accent),
        _ if status.stop.is_some() => ("Stopped", colours.failure),
        _ if is_trajectory && status.playing => ("Playing", colours.good),
        _ if is_trajectory => ("Paused", colours.warning),
        _ if status.seeking.is_some() => ("Replaying", colours.accent),
        _ if status.diagnosis.as_ref().is_some_and(|diagnosis| diagnosis.cause.is_none()) => {
            ("Diagnosing", colours.accent)
        }
        _ if !status.race.waiting.is_empty() => ("Racing", colours.accent),
        Progress::Converged => ("Converged", colours.accent),
        Progress::Stalled => ("Stalled", colours.warning),
        _ if !status.playing => ("Paused", colours.warning),
        Progress::Relaxing => ("Relaxing", colours.good),
        Progress::Evolving => ("Running", colours.good),
    }
}

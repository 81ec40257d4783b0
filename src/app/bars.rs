//! The transport bar above the picture, and the status line below it.

use std::collections::VecDeque;
use std::time::Duration;

use eframe::egui::{Align, Button, Label, Layout, RichText, Shape, Stroke, Ui, vec2};

use super::widgets::{self, counted, logarithmic, short};
use super::{App, theme};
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
        let mut plots = self.shows_plots(ui);
        let session = &mut self.session;
        ui.horizontal(|ui| {
            ui.set_min_height(28.0);
            let (symbol, name) = if session.status.playing { (PAUSE, "Pause") } else { (PLAY, "Play") };
            if transport_button(ui, symbol, name, "Play or pause (Space)", true) {
                session.toggle_play();
            }
            if transport_button(ui, STEP, "Step", "Pause, and take one step (.)", false) {
                session.send(Request::Step);
            }
            if transport_button(ui, RESET, "Reset", "Start the scene again, with its own settings (R)", false)
            {
                session.send(Request::Reset);
            }
            ui.add_space(12.0);
            pace(ui, &mut session.draft.view.steps_per_frame);

            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if widgets::check(ui, "Plots", "Show the live plots", &mut plots) {
                    self.show_plots = Some(plots);
                }
                if widgets::button(
                    ui,
                    "Fit view",
                    "Bring the whole box back into view (F, or a double click)",
                ) {
                    self.viewport.fit(&session.status.frame);
                }
                ui.add_space(8.0);
                let title = Some(&session.draft.title).filter(|title| !title.is_empty());
                let title =
                    RichText::new(title.unwrap_or(&session.status.scene.name)).font(style::bold(15.0));
                ui.add(Label::new(title).truncate());
            });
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
            let (state, colour) = state(status);
            ui.label(RichText::new("●").small().color(colour));
            ui.label(state);
            ui.separator();
            ui.weak(format!("step {}", counted(status.frame.sample.step())));
            if let Some(count) = status.frame.sample.number("particles") {
                ui.separator();
                ui.weak(format!("{} particles", counted(count as u64)));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let rate = status.steps_per_second;
                let steps =
                    if rate < 10.0 { short((rate * 10.0).round() / 10.0) } else { counted(rate as u64) };
                // Fixed widths, so that changing digits move nothing else.
                ui.add_sized([84.0, 16.0], Label::new(format!("{frames_per_second:.0} frames/s")))
                    .on_hover_text(self.viewport.route());
                ui.add_sized([104.0, 16.0], Label::new(format!("{steps} steps/s")));
                ui.separator();
                let backend = session.compute.backend().to_uppercase();
                let (device, precision, kernel) = (&session.device, status.precision, &status.frame.kernel);
                let hardware = format!("{backend}  ·  {device}  ·  {precision} precision  ·  {kernel}");
                ui.add(Label::new(RichText::new(hardware).weak()).truncate()).on_hover_ui(|ui| {
                    ui.label(session.compute.announcement());
                });
            });
        });
    }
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
    for polygon in symbol {
        let corners = polygon.iter().map(|&[x, y]| middle + vec2(x, y)).collect();
        ui.painter().add(Shape::convex_polygon(corners, style::TEXT, Stroke::NONE));
    }
    button.accessible_name(name).on_hover_text(tip).clicked()
}

/// `steps_per_frame` is 0 at full speed.
fn pace(ui: &mut Ui, steps_per_frame: &mut u64) {
    const NAME: &str = "Steps per frame";
    let tip = "The most steps taken in a sixtieth of a second";
    let id = ui.make_persistent_id("last pace");
    let mut full_speed = *steps_per_frame == 0;
    let last = ui.data(|data| data.get_temp(id)).unwrap_or(View::default().steps_per_frame);
    let mut pace = if full_speed { last } else { *steps_per_frame };
    ui.label(NAME).on_hover_text(tip);
    ui.spacing_mut().slider_width = 110.0;
    ui.add_enabled_ui(!full_speed, |ui| {
        widgets::row(NAME, tip).bare_slider(ui, &mut pace, logarithmic(1.0, 1000.0))
    });
    widgets::check(ui, "Full speed", "Take steps as fast as the hardware can", &mut full_speed);
    ui.data_mut(|data| data.insert_temp(id, pace.max(1)));
    *steps_per_frame = if full_speed { 0 } else { pace.max(1) };
}

fn state(status: &Status) -> (&'static str, eframe::egui::Color32) {
    match status.progress {
        _ if status.loading => ("Loading", theme::ACCENT),
        _ if status.stop.is_some() => ("Stopped", theme::FAILURE),
        _ if status.seeking.is_some() => ("Replaying", theme::ACCENT),
        _ if status.diagnosis.as_ref().is_some_and(|diagnosis| diagnosis.cause.is_none()) => {
            ("Diagnosing", theme::ACCENT)
        }
        _ if !status.race.waiting.is_empty() => ("Racing", theme::ACCENT),
        Progress::Converged => ("Converged", theme::ACCENT),
        Progress::Stalled => ("Stalled", theme::WARNING),
        _ if !status.playing => ("Paused", theme::WARNING),
        Progress::Relaxing => ("Relaxing", theme::GOOD),
        Progress::Evolving => ("Running", theme::GOOD),
    }
}

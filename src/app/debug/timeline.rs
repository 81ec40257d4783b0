//! The timeline below the picture: drag it to go back, and see where commands were given.

use eframe::egui::{Rangef, Rect, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};

use crate::app::session::Session;
use crate::app::theme;
use crate::app::widgets::counted;
use crate::engine::live::Request;

const TIP: &str =
    "Drag to go back in time. Play replays what came next; a change starts a new future from there";
/// How near to a mark the pointer must be to read it, in points.
const REACH: f32 = 4.0;
const MOST_NAMED: usize = 4;

pub(in crate::app) fn show(ui: &mut Ui, session: &mut Session) {
    let status = session.status.clone();
    let now = status.seeking.unwrap_or(status.frame.sample.step());
    let (first, end) = (status.scene.first_step(), status.end.max(now));
    let length = end.saturating_sub(first);
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding.y = 1.0;
        if ui.small_button("Step back").on_hover_text("Go back one step (,)").clicked() {
            step_back(session);
        }
        let (area, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 18.0), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::slider(true, now as f64, "Timeline"));
        let track = area.x_range().shrink(7.0);
        let x_of =
            |step: u64| track.min + track.span() * step.saturating_sub(first) as f32 / length.max(1) as f32;
        let step_at = |x: f32| {
            first + (((x - track.min) / track.span()).clamp(0.0, 1.0) as f64 * length as f64).round() as u64
        };

        let (painter, y) = (ui.painter(), area.center().y);
        let bar = |to: f32| Rect::from_x_y_ranges(Rangef::new(track.min, to), Rangef::point(y).expand(2.0));
        painter.rect_filled(bar(track.max), 2.0, ui.visuals().widgets.inactive.bg_fill);
        painter.rect_filled(bar(x_of(status.frame.sample.step())), 2.0, theme::of(ui).accent);
        let mut places: Vec<f32> = status.marks.iter().map(|(step, _)| x_of(*step).round()).collect();
        places.dedup();
        for x in places {
            painter.vline(x, Rangef::point(y).expand(7.0), Stroke::new(1.5, theme::of(ui).warning));
        }
        let rim = Stroke::new(1.5, theme::of(ui).accent);
        painter.circle(pos2(x_of(now), y), 6.0, ui.visuals().strong_text_color(), rim);

        let moved = response.clicked() || response.drag_started() || response.drag_delta().x != 0.0;
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| moved) {
            session.send(Request::Seek(step_at(pointer.x)));
        }
        let Some(pointer) = response.hover_pos() else { return };
        response.on_hover_ui_at_pointer(|ui| {
            ui.label(format!("step {} of {}", counted(step_at(pointer.x)), counted(end)));
            let near: Vec<_> =
                status.marks.iter().filter(|(step, _)| (x_of(*step) - pointer.x).abs() <= REACH).collect();
            for (step, command) in &near[near.len().saturating_sub(MOST_NAMED)..] {
                let text = format!("step {}: {:.80}", counted(*step), command.to_string());
                ui.colored_label(theme::of(ui).warning, text);
            }
            ui.weak(TIP);
        });
    });
}

pub(in crate::app) fn step_back(session: &mut Session) {
    let now = session.status.seeking.unwrap_or(session.status.frame.sample.step());
    session.send(Request::Seek(now.saturating_sub(1)));
}

//! The timeline below the picture: drag it to go back, and see where commands were given.

use eframe::egui::{
    Align2, Button, FontId, Key, KeyboardShortcut, Modifiers, Rangef, Rect, Sense, Stroke, Ui, WidgetInfo,
    pos2, vec2,
};

use crate::app::plots::round_marks;
use crate::app::session::Session;
use crate::app::theme;
use crate::app::units::{Dimension, Units};
use crate::app::widgets::{button, counted};
use crate::engine::live::{Request, Status};

const TIP: &str =
    "Drag to go back in time. Play replays what came next; a change starts a new future from there";
/// How near to a mark the pointer must be to read it, in points.
const REACH: f32 = 4.0;
const MOST_NAMED: usize = 4;

/// The steps along the track.
#[derive(Clone, Copy)]
struct Scale {
    track: Rangef,
    first: u64,
    length: u64,
}

impl Scale {
    fn x_of(self, step: u64) -> f32 {
        self.track.min
            + self.track.span() * step.saturating_sub(self.first) as f32 / self.length.max(1) as f32
    }

    fn step_at(self, x: f32) -> u64 {
        let share = ((x - self.track.min) / self.track.span()).clamp(0.0, 1.0);
        self.first + (f64::from(share) * self.length as f64).round() as u64
    }
}

pub(in crate::app) fn show(ui: &mut Ui, session: &mut Session) {
    let status = session.status.clone();
    let now = status.seeking.unwrap_or(status.frame.sample.step());
    let (first, end) = (status.scene.first_step(), status.end.max(now));
    let last = status.old_futures.iter().fold(end, |last, old| last.max(old.end));
    ui.horizontal(|ui| {
        ui.set_min_height(28.0);
        ui.spacing_mut().button_padding = vec2(6.0, 1.0);
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.spacing_mut().interact_size.y = 16.0;
        undo_and_redo(ui, session);
        if ui.small_button("Step back").on_hover_text("Go back one step (,)").clicked() {
            step_back(session);
        }
        old_futures(ui, session);
        let (area, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 28.0), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::slider(true, now as f64, "Timeline"));
        let scale = Scale { track: area.x_range().shrink(9.0), first, length: last.saturating_sub(first) };
        paint(ui, area, scale, &status, [now, end]);

        let moved = response.clicked() || response.drag_started() || response.drag_delta().x != 0.0;
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| moved) {
            session.send(Request::Seek(scale.step_at(pointer.x)));
        }
        let Some(pointer) = response.hover_pos() else { return };
        response.on_hover_ui_at_pointer(|ui| {
            let step = scale.step_at(pointer.x).min(end);
            let time = status.history.interpolated("time", step).filter(|&time| time > 0.0);
            let time = time.map_or(String::new(), |time| {
                format!(", time {}", Units::of(ui).of_readings().show(Dimension::Time, time))
            });
            ui.label(format!("step {} of {}{time}", counted(step), counted(end)));
            let near: Vec<_> = status
                .marks
                .iter()
                .filter(|(step, _)| (scale.x_of(*step) - pointer.x).abs() <= REACH)
                .collect();
            for (step, command) in &near[near.len().saturating_sub(MOST_NAMED)..] {
                let text = format!("step {}: {:.80}", counted(*step), crate::app::words::command(command));
                ui.colored_label(theme::of(ui).warning, text);
            }
            ui.weak(TIP);
        });
    });
}

fn paint(ui: &Ui, area: Rect, scale: Scale, status: &Status, [now, end]: [u64; 2]) {
    let (painter, colours, y) = (ui.painter(), theme::of(ui), area.top() + 9.0);
    let steps = (scale.first as f64, (scale.first + scale.length.max(1)) as f64);
    for (index, mark) in
        round_marks(steps, f64::from(scale.track.span() / 90.0).max(1.0), 1.0).iter().enumerate()
    {
        let (step, font) = (mark.value as u64, FontId::proportional(10.5));
        let x = scale.x_of(step).round();
        painter.vline(x, Rangef::new(y, y + 16.0), Stroke::new(1.0, colours.faint.gamma_multiply(0.5)));
        let text = if index == 0 { format!("step {}", counted(step)) } else { counted(step) };
        let label = painter.layout_no_wrap(text, font, colours.faint);
        let place = Align2::LEFT_BOTTOM.anchor_size(pos2(x + 3.0, area.bottom() + 1.0), label.size());
        if place.right() <= area.right() + 6.0 {
            painter.galley(place.min, label, colours.faint);
        }
    }
    let bar = |from: u64, to: u64, heights| {
        Rect::from_x_y_ranges(Rangef::new(scale.x_of(from), scale.x_of(to)), heights)
    };
    for (old, above) in status.old_futures.iter().rev().zip([4.5, 7.0, 9.5]) {
        painter.rect_filled(
            bar(old.from, old.end, Rangef::point(y - above).expand(0.8)),
            1.0,
            colours.accent.gamma_multiply(0.45),
        );
    }
    let rail = Rangef::point(y).expand(2.0);
    painter.rect_filled(
        bar(scale.first, end.max(scale.first + 1), rail),
        2.0,
        ui.visuals().widgets.inactive.bg_fill,
    );
    painter.rect_filled(bar(scale.first, status.frame.sample.step(), rail), 2.0, colours.accent);
    let mut places: Vec<f32> = status.marks.iter().map(|(step, _)| scale.x_of(*step).round()).collect();
    places.dedup();
    for x in places {
        painter.vline(x, Rangef::point(y).expand(6.0), Stroke::new(1.5, colours.warning));
    }
    let rim = Stroke::new(1.5, colours.accent);
    painter.circle(pos2(scale.x_of(now), y), 6.0, ui.visuals().strong_text_color(), rim);
}

fn undo_and_redo(ui: &mut Ui, session: &mut Session) {
    let Status { to_undo, can_redo, left, left_is_ahead, .. } = &session.status;
    let undone = match (to_undo, left) {
        (Some(command), _) => Some(format!("Take back {:.80}", crate::app::words::command(command))),
        (None, Some(title)) if !left_is_ahead => Some(format!("Go back to “{title}”")),
        _ => None,
    };
    let redone = can_redo.then(|| "Return to where you were before Undo".to_owned());
    for (label, tip, shift, request) in
        [("Undo", undone, Modifiers::NONE, Request::Undo), ("Redo", redone, Modifiers::SHIFT, Request::Redo)]
    {
        let button = ui.add_enabled(tip.is_some(), Button::new(label).small());
        let key = ui.ctx().format_shortcut(&KeyboardShortcut::new(Modifiers::COMMAND | shift, Key::Z));
        let tip = format!("{} ({key})", tip.unwrap_or_default());
        if button.on_hover_text(tip).clicked() {
            session.send(request);
        }
    }
}

fn old_futures(ui: &mut Ui, session: &mut Session) {
    if session.status.old_futures.is_empty() {
        return;
    }
    let menu = ui.menu_button("Old futures", |ui| {
        for old in session.status.old_futures.clone().iter().rev() {
            let label = format!("Back to the one of steps {} to {}", counted(old.from), counted(old.end));
            if button(
                ui,
                &label,
                "Go to where it parts from this one, with it ahead. This one is kept in its place",
            ) {
                session.send(Request::Revisit(old.number));
            }
        }
        ui.separator();
        if button(ui, "Forget them", "Take their faint curves off the plots") {
            session.send(Request::ForgetOldFutures);
        }
    });
    menu.response.on_hover_text("How the run went before you changed its past. The plots show it faintly");
}

pub(in crate::app) fn step_back(session: &mut Session) {
    let now = session.status.seeking.unwrap_or(session.status.frame.sample.step());
    session.send(Request::Seek(now.saturating_sub(1)));
}

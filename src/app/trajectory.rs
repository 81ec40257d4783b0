//! The bar below a trajectory that is played: its frames, its pace, and the way from there to a run.

use eframe::egui::{DragValue, Label, Slider, Ui};

use super::session::Session;
use super::widgets::{button, counted, from_right};
use crate::engine::live::{Request, Status};

/// The frame that is shown, from 1, and how many there are, if a trajectory is played.
pub(super) fn frame_and_count(status: &Status) -> Option<(u64, u64)> {
    let sample = &status.frame.sample;
    Some((sample.number("frame")? as u64, sample.number("frames")? as u64))
}

pub(super) fn bar(ui: &mut Ui, session: &mut Session, (shown, frames): (u64, u64)) {
    // Reading a frame takes a while, and the handle must not spring back meanwhile.
    let asked = ui.make_persistent_id("frame asked for");
    let waiting = ui.data(|data| data.get_temp(asked)).filter(|_| !session.is_answered());
    let mut frame = waiting.unwrap_or(shown);
    from_right(ui, |ui| {
        ui.spacing_mut().button_padding.y = 1.0;
        let tip = "Start a simulation from these particles, with the forces and dynamics under Controls";
        if button(ui, "Run from this frame", tip) {
            run_from(session, shown);
        }
        let rate = DragValue::new(&mut session.draft.view.trajectory_rate).range(0.5..=60.0).speed(0.2);
        ui.add(rate.max_decimals(1).suffix(" /s")).on_hover_text("Frames played in a second");
        let total = counted(frames);
        let text = format!("frame {} of {total}", counted(frame));
        ui.add_sized([64.0 + 16.0 * total.len() as f32, 18.0], Label::new(text));
        ui.spacing_mut().slider_width = ui.available_width().max(40.0);
        let slider =
            Slider::new(&mut frame, 1..=frames).show_value(false).smart_aim(false).trailing_fill(true);
        let tip = "Drag to a frame, or step with the keys , and .";
        if ui.add(slider).accessible_name("Frame").on_hover_text(tip).changed() {
            session.send(Request::Seek(frame - 1));
        }
    });
    ui.data_mut(|data| data.insert_temp(asked, frame));
}

fn run_from(session: &mut Session, frame: u64) {
    let mut settings = session.draft.clone();
    settings.simulation_box.size = None;
    settings.simulation_box.density = None;
    settings.simulation_box.tilt = None;
    settings.event = Default::default();
    settings.title = format!("{}, from frame {}", settings.title, counted(frame));
    settings.about.clear();
    if let Some(keys) = &mut settings.particles {
        keys.play = false;
        keys.frame = Some(frame as i64);
    }
    let scene = &session.status.scene;
    let scene = scene.with_settings(&scene.name, settings);
    session.send(Request::LoadUnsaved(scene.into()));
}

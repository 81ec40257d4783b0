//! The debugger's tab: breakpoints, the drift doctor, a twin and the recording.

mod doctor;
pub(super) mod timeline;
mod twin;
pub(super) mod view;

use eframe::egui::Ui;

use super::path_field::PathField;
use super::session::Session;
use super::widgets::{check, group, logarithmic, row};
use crate::engine::live::Request;

pub(super) struct DebugPanel {
    doctor: doctor::DoctorPanel,
    twin: twin::TwinPanel,
    recording: PathField,
}

impl Default for DebugPanel {
    fn default() -> Self {
        Self {
            doctor: Default::default(),
            twin: Default::default(),
            recording: PathField::new("recording.toml"),
        }
    }
}

impl DebugPanel {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        if session.draft.particles.is_some() {
            group(ui, "Drift doctor", |ui| self.doctor.show(ui, session));
            ui.separator();
            group(ui, "Deliberate faults", |ui| doctor::faults(ui, session));
            ui.separator();
            group(ui, "Twin", |ui| self.twin.show(ui, session));
            ui.separator();
        }
        group(ui, "Breakpoints", |ui| breakpoints(ui, session));
        ui.separator();
        group(ui, "Recording", |ui| {
            ui.weak("The scene with every command so far, which replays bit for bit.");
            let words = ["File", "Save recording", "Write it, up to the present step"];
            if let Some(path) = self.recording.save(ui, words, &["toml"]) {
                session.send(Request::SaveRecording(path));
            }
        });
    }
}

fn breakpoints(ui: &mut Ui, session: &mut Session) {
    ui.weak("Pause one step before, and point at the culprit. A NaN always does.");
    let (lattice, now) = (session.draft.nematic.is_some(), session.status.frame.sample.number("max_force"));
    let limits = &mut session.draft.breakpoints;
    let mut limit = |name: &str, label: &str, tip: &str, value: &mut Option<f64>, usual: f64, span| {
        let mut armed = value.is_some();
        if check(ui, name, tip, &mut armed) {
            *value = armed.then_some(usual);
        }
        if let Some(value) = value {
            row(label, tip).slider(ui, value, span);
        }
    };
    let tip = match lattice {
        true => "The largest rise of the energy per site between two checks",
        false => "The largest change of the energy's error between two checks, per particle",
    };
    limit("On an energy jump", "Largest jump", tip, &mut limits.energy_jump, 1e-3, logarithmic(1e-6, 1.0));
    let usual = now.filter(|&force| force > 1e-3).map_or(1.0, |force| 10f64.powf(force.log10().ceil()));
    let tip = "The largest component of any force";
    limit("On a large force", "Force limit", tip, &mut limits.force, usual, logarithmic(1e-2, 1e5));
    if lattice {
        let tip = "When a defect is born or dies, or lines reconnect";
        check(ui, "On a change of defects", tip, &mut limits.defects);
    }
    if limits.any() {
        let tip = "Steps between two checks, each of which costs about two steps";
        row("Check every", tip).slider(ui, &mut limits.every, logarithmic(1.0, 1000.0));
    }
}

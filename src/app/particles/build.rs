//! The tab Build: all that makes an experiment, in the order of making one.

use eframe::egui::Ui;

use super::{groups, measure, simulation_box, species, walls};
use crate::app::session::Session;
use crate::app::tools::Tools;
use crate::app::widgets::{open_section, section};
use crate::frame::ParticlePicture;

pub(in crate::app) fn show(ui: &mut Ui, session: &mut Session, picture: &ParticlePicture, tools: &mut Tools) {
    // Its sections fold apart from their namesakes in Controls.
    ui.push_id("build", |ui| sections(ui, session, picture, tools));
}

fn sections(ui: &mut Ui, session: &mut Session, picture: &ParticlePicture, tools: &mut Tools) {
    ui.weak("Choose a species and a state, draw it into the box, and press Play.");
    open_section(ui, "Species", |ui| species::show(ui, session, picture, &mut tools.kind));
    open_section(ui, "Fill", |ui| tools.fill_panel(ui, session, picture));
    open_section(ui, "Walls", |ui| walls::show(ui, session));
    open_section(ui, "Select", |ui| tools.selection_panel(ui, session, picture));
    if !super::is_made_by_script(session) {
        open_section(ui, "Groups", |ui| groups::show(ui, &mut session.draft, picture));
    }
    section(ui, "Box", |ui| simulation_box::show(ui, &mut session.draft));
    section(ui, "Measure", |ui| measure::show(ui, session, picture));
}

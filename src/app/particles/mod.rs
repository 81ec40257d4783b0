//! The controls of particles, one file per section of the panel.

mod additions;
mod bonded;
pub(super) mod build;
mod dynamics;
mod groups;
pub(super) mod handles;
mod ladder;
mod laws;
mod listing;
mod measure;
mod new_start;
mod population;
mod potential;
mod simulation_box;
mod species;
pub(super) mod view;
pub(super) mod walls;

use eframe::egui::{Context, Ui};

use super::session::Session;
use super::widgets::{linear, row, section};
use crate::frame::ParticlePicture;
use crate::render::bead_scale;
use crate::scene::Settings;

/// What the panel remembers beside the scene's keys.
#[derive(Default)]
pub(super) struct ParticlePanel {
    ladder: ladder::Ladder,
    population: population::Population,
    new_start: new_start::NewStart,
}

impl ParticlePanel {
    /// Drops what was typed for the last scene.
    pub fn forget_scene(&mut self) {
        self.population = Default::default();
        self.new_start = Default::default();
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, picture: &ParticlePicture) {
        view::show(ui, session, picture);
        let has_fixes = is_made_by_script(session);
        if !has_fixes {
            dynamics::essentials(ui, &mut session.draft);
        }
        dynamics::time_step(ui, &mut session.draft);
        simulation_box::density(ui, &mut session.draft.simulation_box, &session.status.scene.settings);
        potential::cutoff(ui, &mut session.draft.pair);
        ui.add_space(4.0);

        if !has_fixes {
            section(ui, "Dynamics and drift", |ui| dynamics::details(ui, session));
        }
        section(ui, "Pair potential", |ui| potential::show(ui, session, picture));
        section(ui, "Kernel", |ui| self.ladder.controls(ui, session));
        section(ui, "Box", |ui| simulation_box::show(ui, &mut session.draft));
        section(ui, "Walls", |ui| walls::show(ui, session));
        if !session.draft.bonded.bonds.is_empty() {
            section(ui, "Molecules", |ui| bonded::show(ui, &mut session.draft.bonded));
        }
        section(ui, "Measure", |ui| measure::show(ui, session, picture));
        section(ui, "Particles", |ui| {
            let usual = f64::from(bead_scale(picture, &session.draft.view));
            let tip = "Scales the spheres in the picture only; shrink them to see inside";
            let size = &mut session.draft.view.particle_size;
            row("Drawn size", tip).slider_or(ui, size, usual, linear(0.1, 1.5));
            view::colour_range(ui, &mut session.draft.view, picture);
            self.population.show(ui, session, picture);
        });
        super::picture::show(ui, &mut session.draft.view, picture.extent[2] == 0.0);
        if session.draft.script.is_none() {
            section(ui, "New start", |ui| self.new_start.show(ui, session));
        }
    }

    /// Returns whether one was open.
    pub fn close_window(&mut self) -> bool {
        self.ladder.close_window()
    }

    pub fn show_windows(&mut self, context: &Context, session: &mut Session) {
        if session.draft.particles.is_some() {
            self.ladder.show_windows(context, session);
        }
    }
}

/// Then fixes move the particles, and `[dynamics]` has only the time step.
fn is_made_by_script(session: &Session) -> bool {
    session.status.scene.settings.particles.is_none()
}

fn dimension(settings: &Settings) -> usize {
    settings.particles.as_ref().map_or(3, |particles| particles.dimension())
}

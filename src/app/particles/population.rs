//! Adding and deleting single particles, by numbers.

use eframe::egui::Ui;
use glam::{DVec3, Vec3};

use crate::app::session::Session;
use crate::app::tools::{gap, species_menu};
use crate::app::units::{Dimension, Units};
use crate::app::widgets::{button, check, group, row};
use crate::frame::ParticlePicture;
use crate::render::Bounds;
use crate::scene::Action;
use crate::scene::touch::Choice;

pub(super) struct Population {
    kind: u32,
    /// The middle of the box until it is edited.
    position: Option<[f64; 3]>,
    /// In reduced units.
    velocity: [f64; 3],
    into_gap: bool,
    to_delete: u64,
}

impl Default for Population {
    fn default() -> Self {
        Self { kind: 1, position: None, velocity: [1.0, 0.0, 0.0], into_gap: true, to_delete: 1 }
    }
}

impl Population {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, picture: &ParticlePicture) {
        let dimension = super::dimension(&session.draft);
        group(ui, "Add one", |ui| {
            if picture.types > 1 {
                species_menu(ui, row("Species", "The tab Build makes others"), &mut self.kind, picture);
            }
            let origin = DVec3::from(picture.origin);
            let middle = origin + 0.5 * Vec3::from(picture.extent).as_dvec3();
            let mut position = self.position.unwrap_or(middle.into());
            if row("Position", "In σ").unit(Dimension::Length).vector(ui, &mut position[..dimension], 0.05) {
                self.position = Some(position);
            }
            let tip = "In σ/τ. It shows in the net momentum";
            let speed = Units::of(ui).natural(Dimension::Speed);
            let mut velocity = self.velocity.map(|part| part * speed);
            if row("Velocity", tip).unit(Dimension::Speed).vector(ui, &mut velocity[..dimension], 0.02) {
                self.velocity = velocity.map(|part| part / speed);
            }
            let tip = "Use the roomiest place near the position, since an overlap would blow the run up";
            check(ui, "Into the nearest gap", tip, &mut self.into_gap);
            if button(ui, "Add particle", "It gets the next free id") {
                if self.into_gap {
                    let near = (DVec3::from(position) - origin).as_vec3();
                    let (place, _) = gap(picture, &Bounds::of(&session.status.frame), near, self.kind);
                    position = (origin + place.as_dvec3()).into();
                }
                session.act(Action::AddParticle { kind: self.kind, position, velocity });
            }
        });
        group(ui, "Delete one", |ui| {
            row("Id", "Ids count from 1, or come from the data file").number(ui, &mut self.to_delete, 0.2);
            if button(ui, "Delete particle", "Its momentum goes with it") {
                session.act(Action::DeleteParticles(Choice::one(self.to_delete)));
                self.to_delete = self.to_delete.saturating_add(1);
            }
        });
    }
}

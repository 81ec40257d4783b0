//! The tool Fill: what it fills with, and from a drag to the zone that is filled.

use eframe::egui::{Button, Pos2, Ui};
use glam::{DVec3, Vec3};

use super::picker::{Picker, rounded};
use super::{Tool, Tools};
use crate::app::session::Session;
use crate::app::units::{Dimension, Units};
use crate::app::widgets::{button, linear, logarithmic, row};
use crate::frame::{ParticlePicture, Picture};
use crate::scene::Action;
use crate::scene::particles::{Insert, Molecule, Phase, Region, letter_of};

const MOLECULES: [(Molecule, &str, &str); 5] = [
    (Molecule::Atom, "Single atoms", "Of the species that is chosen above"),
    (Molecule::Dimer, "Dimers", "Two particles on a bond, like oxygen"),
    (Molecule::Bent, "Bent trimers", "Three particles at an angle, like water"),
    (Molecule::Rod, "Rods", "Particles in a stiff line"),
    (Molecule::Chain, "Chains", "Flexible polymers. As a liquid they are a melt"),
];

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Outline {
    #[default]
    Box,
    Ball,
    Brush,
}

#[derive(Default)]
pub(super) struct Filler {
    /// But for its type and its zone.
    matter: Insert,
    pub outline: Outline,
    /// The drag so far, in the picture's coordinates. Only a brush keeps more than its ends.
    pub path: Vec<Vec3>,
}

impl Tools {
    pub fn fill_panel(&mut self, ui: &mut Ui, session: &mut Session, picture: &ParticlePicture) {
        let (matter, is_flat) = (&mut self.filler.matter, picture.extent[2] == 0.0);
        let phases = [(Phase::Gas, "Gas"), (Phase::Liquid, "Liquid"), (Phase::Crystal, "Crystal")];
        let tip = "How it starts. A liquid or a crystal lasts only if it attracts, and is cold enough";
        if row("State", tip).switch(ui, &mut matter.phase, &phases) {
            let (molecule, sequence) = (matter.molecule, matter.sequence.take());
            *matter = Insert { phase: matter.phase, ..Insert::default() };
            if matter.phase != Phase::Crystal {
                (matter.molecule, matter.sequence) = (molecule, sequence);
            }
        }
        matter.kind = self.kind;
        let mut molecule = matter.molecule();
        let made_of = |ui: &mut Ui| {
            row("Made of", "Atoms or molecules. A crystal is of atoms").menu(ui, &mut molecule, &MOLECULES)
        };
        if ui.add_enabled_ui(matter.phase != Phase::Crystal, made_of).inner {
            (matter.molecule, matter.sequence) = (Some(molecule), None);
        }
        if molecule != Molecule::Atom {
            sequence(ui, matter, picture);
        }
        let (kinds, dimension) = (matter.kinds("").unwrap_or(vec![0]), if is_flat { 2 } else { 3 });
        let usual = matter.usual_density(&session.draft.pair, &kinds, dimension);
        let span = if matter.phase == Phase::Gas {
            logarithmic(0.05 * usual, 6.0 * usual)
        } else {
            linear(0.6 * usual, 1.2 * usual)
        };
        let density =
            row("At density", "Particles per σ³, or per σ² in two dimensions").unit(Dimension::Density);
        density.slider_or(ui, &mut matter.density, usual, span.unscaled());
        let usual = usual_temperature(matter.phase, is_flat, session);
        let temperature =
            row("At temperature", "That of the new particles, in ε/k").unit(Dimension::Temperature);
        temperature.slider_or(ui, &mut matter.temperature, usual, linear(0.0, 4.5));

        row("Draw with", "Take one, and drag in the picture").with(ui, |ui| {
            for (outline, label, tip) in [
                (
                    Outline::Box,
                    "Box",
                    "Drag from corner to corner in the picture. In space it goes all the way through",
                ),
                (
                    Outline::Ball,
                    if is_flat { "Disc" } else { "Ball" },
                    "Drag from its centre outwards in the picture",
                ),
                (Outline::Brush, "Brush", "Paint in the picture, and let go"),
            ] {
                let is_taken = self.tool == Tool::Fill && self.filler.outline == outline;
                let entry =
                    ui.add(Button::new(label).selected(is_taken)).accessible_name(format!("Fill by {label}"));
                if entry.on_hover_text(tip).clicked() {
                    self.filler.outline = outline;
                    self.take(if is_taken { Tool::Inspect } else { Tool::Fill }, session);
                }
            }
        });
        if row("Or at once", "Without drawing")
            .with(ui, |ui| button(ui, "Fill everything", "All of the box that is free"))
        {
            self.fill(None, is_flat, session);
        }
    }

    fn fill(&self, zone: Option<Region>, is_flat: bool, session: &mut Session) {
        let matter = self.filler.matter.clone();
        let temperature = matter.temperature.or(Some(usual_temperature(matter.phase, is_flat, session)));
        session.act(Action::Insert(Box::new(Insert { kind: self.kind, zone, temperature, ..matter })));
    }

    /// Returns where the drag begins.
    pub(super) fn begin_filling(&mut self, picker: &Picker, place: Pos2) -> Vec3 {
        self.filler.path = vec![on_canvas(picker, place)];
        self.filler.path[0]
    }

    /// Fills when the button is no longer `down`.
    pub(super) fn go_on_filling(&mut self, picker: &Picker, place: Pos2, down: bool, session: &mut Session) {
        let (radius, point) = (self.radius(&picker.frame), on_canvas(picker, place));
        let Filler { outline, path, .. } = &mut self.filler;
        if let [.., before, last] = path[..]
            && (*outline != Outline::Brush || before.distance(last) < 0.5 * radius as f32)
        {
            path.pop();
        }
        path.push(point);
        if down {
            return;
        }
        let (outline, path) = (*outline, std::mem::take(path));
        let in_scene = |point: Vec3| picker.in_scene(point).into();
        let zone = match outline {
            Outline::Brush => Region::Path { points: path.into_iter().map(in_scene).collect(), radius },
            _ if path[0].distance(point) < 0.1 => return,
            Outline::Ball => {
                let radius = rounded(DVec3::splat(path[0].distance(point).into())).x;
                Region::Sphere { center: in_scene(path[0]), radius }
            }
            Outline::Box => {
                let [low, high] = block(picker, path[0], point).map(in_scene);
                Region::Block { low, high }
            }
        };
        self.fill(Some(zone), picker.bounds.flat, session);
    }
}

/// A thermostat's, or else one at which Lennard-Jones particles stay in this state.
fn usual_temperature(phase: Phase, is_flat: bool, session: &Session) -> f64 {
    let dynamics = &session.draft.dynamics;
    let [flat, solid] = match phase {
        Phase::Gas => [1.5, 1.5],
        Phase::Liquid => [0.45, 0.75],
        Phase::Crystal => [0.2, 0.4],
    };
    let target = dynamics.temperature.filter(|_| dynamics.integrator.is_thermostat());
    let degree = Units::fitted(&session.status.frame).natural(Dimension::Temperature);
    target.unwrap_or(degree * if is_flat { flat } else { solid })
}

fn sequence(ui: &mut Ui, matter: &mut Insert, picture: &ParticlePicture) {
    let usual =
        letter_of(matter.kind as usize - 1).into_iter().cycle().take(matter.molecule().usual_length());
    let shown = matter.sequence.clone().unwrap_or_else(|| usual.collect());
    let tip = "A letter for each particle, such as AAAABBBB, or shorter A4B4. Press Enter";
    if let Some(text) = row("Sequence", tip).text(ui, &shown) {
        matter.sequence = Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    }
    if let Err(error) = matter.kinds("") {
        let why = error.to_string();
        let why = why.split_once(": ").map_or(&*why, |(_, why)| why);
        ui.colored_label(crate::app::theme::of(ui).failure, format!("This sequence will not do: {why}."));
    }
    let letters = picture.names.iter().enumerate().filter_map(|(kind, name)| Some((letter_of(kind)?, name)));
    let key: Vec<_> = letters
        .filter(|(letter, name)| **name != letter.to_string())
        .map(|(letter, name)| format!("{letter} is {name}"))
        .collect();
    if !key.is_empty() {
        ui.weak(key.join(", "));
    }
}

/// The axis that is nearest to the line of sight.
fn depth_axis(picker: &Picker) -> usize {
    picker.axes().z_axis.abs().max_position()
}

/// Where `place` lies on the plane through the middle of the box that faces the eye best.
fn on_canvas(picker: &Picker, place: Pos2) -> Vec3 {
    picker.ray(place).on_plane(picker.bounds.middle(), depth_axis(picker))
}

/// The lowest and the highest corner, between two points of that plane and through the whole depth.
pub(super) fn block(picker: &Picker, from: Vec3, to: Vec3) -> [Vec3; 2] {
    let (mut low, mut high, axis) = (from.min(to), from.max(to), depth_axis(picker));
    if let Picture::Particles(picture) = &*picker.frame.picture {
        let extent = Vec3::from(picture.extent);
        (low[axis], high[axis]) = (f32::MIN, f32::MAX);
        // A tilted box reaches beyond its extent.
        let overhang =
            Vec3::from(picture.slopes).abs().element_sum() * extent.max_element() * extent.signum();
        return [low, high].map(|corner| corner.clamp(-overhang, extent + overhang));
    }
    [low, high]
}

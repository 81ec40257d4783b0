//! Starting again from another model, size or first state, with the present constants.

use std::path::PathBuf;

use eframe::egui::Ui;
use glam::{DVec3, UVec3};

use super::keys;
use crate::app::session::Session;
use crate::app::units::Dimension;
use crate::app::widgets::{button, check, linear, row};
use crate::engine::live::Request;
use crate::frame::LatticePicture;
use crate::scene::Settings;
use crate::scene::nematic::{
    BluePhase, Component, DefectPair, Field, Helix, Nematic, Object, Spins, Start, Symmetry, Toron,
};

/// By the components of a spin.
const MODELS: [(Option<u32>, &str, &str); 3] = [
    (None, "Nematic Q-tensor", "Rods without a head, whose defects have half-integer charges"),
    (Some(2), "Spins in a plane", "The XY model, with vortices"),
    (Some(3), "Spins in space", "The Heisenberg model, with hedgehogs"),
];

#[derive(Clone, Copy, PartialEq)]
enum Pattern {
    Random,
    Director,
    Angles,
    Helix,
    Dipole,
    Formula,
    Pair,
    BluePhase,
    Toron,
    File,
}

const PATTERNS: [(Pattern, &str, &str); 10] = [
    (Pattern::Random, "Random", "A quench from the isotropic phase, which leaves a tangle of defects"),
    (Pattern::Director, "Aligned by direction", "The same director everywhere"),
    (Pattern::Angles, "Aligned by two angles", "The same director everywhere"),
    (Pattern::Helix, "Helix", "The director turns evenly about an axis"),
    (Pattern::Dipole, "Dipole", "A hedgehog beside each sphere, in place of a ring round it"),
    (Pattern::Formula, "Formula", "The director as three formulas of the place"),
    (Pattern::Pair, "Defect pair", "Two opposite defects, which draw each other in"),
    (Pattern::BluePhase, "Blue phase", "A cubic crystal of defect lines. The material needs a short pitch"),
    (Pattern::Toron, "Toron", "A knot of twist between homeotropic walls, about a pitch apart"),
    (Pattern::File, "Saved state", "A file in open-Qmin's columns, a .npy or a .vti"),
];

/// Empty until the section is first shown for a scene.
#[derive(Default)]
pub(super) struct NewStart(Option<Recipe>);

struct Recipe {
    components: Option<u32>,
    size: [u32; 3],
    pattern: Pattern,
    /// The director, or the axis of a helix.
    direction: [f64; 3],
    angles: [f64; 2],
    pitch: f64,
    formula: [Component; 3],
    pair: DefectPair,
    blue_phase: BluePhase,
    toron: Toron,
    file: Option<PathBuf>,
    /// Of the random pattern, and of the noise on any other.
    amplitudes: [f64; 2],
    seed: u64,
    keeps_objects: bool,
}

impl NewStart {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, picture: &LatticePicture) {
        let recipe = self.0.get_or_insert_with(|| Recipe::of(keys(&mut session.draft), picture));
        recipe.edit(ui, !session.draft.object.is_empty());
        if button(ui, "Start from these", "Restart with this lattice, keeping the constants and the fields") {
            let settings = recipe.applied_to(&session.draft, picture.size);
            session
                .send(Request::LoadUnsaved(session.status.scene.with_settings("new start", settings).into()));
        }
    }
}

impl Recipe {
    fn of(keys: &Nematic, picture: &LatticePicture) -> Self {
        let Start { director, angles, helix, dipole, formula, defect_pair, blue_phase, toron, file, random } =
            keys.start.clone();
        let given = [
            (director.is_some(), Pattern::Director),
            (angles.is_some(), Pattern::Angles),
            (helix.is_some(), Pattern::Helix),
            (dipole.is_some(), Pattern::Dipole),
            (formula.is_some(), Pattern::Formula),
            (defect_pair.is_some(), Pattern::Pair),
            (blue_phase.is_some(), Pattern::BluePhase),
            (toron.is_some(), Pattern::Toron),
            (file.is_some(), Pattern::File),
            (random.is_some(), Pattern::Random),
        ];
        let pattern =
            given.into_iter().find(|(given, _)| *given).map_or(Pattern::Director, |(_, pattern)| pattern);
        let mut amplitudes = [1.0, 0.0];
        amplitudes[usize::from(pattern != Pattern::Random)] = random.unwrap_or(0.0);
        Self {
            components: keys.spins.as_ref().map(|spins| spins.components),
            size: picture.size,
            pattern,
            direction: director
                .or(dipole)
                .or(helix.as_ref().map(|helix| helix.axis))
                .unwrap_or(DVec3::Z.into()),
            angles: angles.unwrap_or([90.0, 45.0]),
            pitch: helix
                .and_then(|helix| helix.pitch)
                .or(picture.constants.pitch)
                .unwrap_or(picture.size[2].max(8).into()),
            formula: formula.unwrap_or_else(super::turning_director),
            pair: defect_pair.unwrap_or_default(),
            blue_phase: blue_phase.unwrap_or_default(),
            toron: toron.unwrap_or_default(),
            file,
            amplitudes,
            seed: keys.seed,
            keeps_objects: true,
        }
    }

    fn edit(&mut self, ui: &mut Ui, has_objects: bool) {
        row("Model", "What each site holds").menu(ui, &mut self.components, &MODELS);
        row("First state", "How the field starts").menu(ui, &mut self.pattern, &PATTERNS);
        if self.pattern == Pattern::File {
            row("State file", "It brings its own size").optional_text(ui, &mut self.file);
        } else {
            row("Size", "Sites along each axis; 1 along z makes a single layer").vector(
                ui,
                &mut self.size,
                0.3,
            );
        }
        match self.pattern {
            Pattern::Director => {
                _ = row("Director", "Its length does not matter").vector(ui, &mut self.direction, 0.02)
            }
            Pattern::Dipole => {
                _ = row("Director", "The hedgehogs lie on the side that it points to").vector(
                    ui,
                    &mut self.direction,
                    0.02,
                )
            }
            Pattern::Angles => {
                _ = row("Angles", "In degrees").numbers(ui, &mut self.angles, &["from z", "round z"], 0.5)
            }
            Pattern::Helix => {
                row("Helix axis", "Its length does not matter").vector(ui, &mut self.direction, 0.02);
                row("Helix pitch", "Sites per whole turn; positive is right-handed").number(
                    ui,
                    &mut self.pitch,
                    0.2,
                );
            }
            Pattern::Formula => {
                super::director_formulas(ui, "Director", "from the box's corner", &mut self.formula)
            }
            Pattern::Pair => {
                let side = f64::from(self.size[0]);
                let distance = row("Distance", "Between the two, along x").unit(Dimension::Length);
                distance.slider_or(ui, &mut self.pair.distance, 0.25 * side, linear(1.0, 0.5 * side));
            }
            Pattern::BluePhase => {
                let phase = row("Phase", "I is body-centred, and II simple cubic");
                phase.switch(ui, &mut self.blue_phase.phase, &[(Symmetry::I, "I"), (Symmetry::II, "II")]);
            }
            Pattern::Random | Pattern::Toron | Pattern::File => {}
        }
        let amplitude = &mut self.amplitudes[usize::from(self.pattern != Pattern::Random)];
        row("Randomness", "The amplitude of a random director at each site").slider(
            ui,
            amplitude,
            linear(0.0, 1.0),
        );
        row("Seed", "The same seed gives the same start").number(ui, &mut self.seed, 0.1);
        if has_objects {
            check(ui, "Keep the objects", "They are scaled with the lattice", &mut self.keeps_objects);
        }
    }

    fn start(&self) -> Start {
        let is = |pattern| self.pattern == pattern;
        Start {
            director: is(Pattern::Director).then_some(self.direction),
            angles: is(Pattern::Angles).then_some(self.angles),
            helix: is(Pattern::Helix).then_some(Helix { axis: self.direction, pitch: Some(self.pitch) }),
            dipole: is(Pattern::Dipole).then_some(self.direction),
            formula: is(Pattern::Formula).then(|| self.formula.clone()),
            defect_pair: is(Pattern::Pair).then(|| self.pair.clone()),
            blue_phase: is(Pattern::BluePhase).then(|| self.blue_phase.clone()),
            toron: is(Pattern::Toron).then(|| self.toron.clone()),
            file: is(Pattern::File).then(|| self.file.clone().unwrap_or_default()),
            random: Some(self.amplitudes[usize::from(!is(Pattern::Random))])
                .filter(|&amplitude| amplitude > 0.0 || is(Pattern::Random)),
        }
    }

    /// `present` with this start, less what belonged to the old one.
    fn applied_to(&self, present: &Settings, old_size: [u32; 3]) -> Settings {
        let mut settings = Settings {
            title: "Your own start".into(),
            about: String::new(),
            lesson: None,
            event: Default::default(),
            ..present.clone()
        };
        let mut old = settings.nematic.take().unwrap_or_default();
        let size = (self.pattern != Pattern::File).then_some(self.size);
        if let Some(components) = self.components {
            let spins = Some(Spins { components, ..old.spins.unwrap_or_default() });
            old = Nematic {
                spins,
                magnetic: Field { susceptibility: None, ..old.magnetic },
                ..Nematic::default()
            };
        }
        let spins = self.components.and(old.spins.clone());
        settings.nematic = Some(Nematic { size, start: self.start(), seed: self.seed, spins, ..old });
        settings.relax.scan = None;
        settings.view.slice = None;
        if !self.keeps_objects {
            settings.object.clear();
        }
        if let Some(size) = size.filter(|&size| size != old_size) {
            settings.object.iter_mut().for_each(|object| scale(object, old_size.into(), size.into()));
        }
        settings
    }
}

fn scale(object: &mut Object, from: UVec3, to: UVec3) {
    let factors = to.as_dvec3() / from.as_dvec3();
    let place = |point: &mut [f64; 3]| {
        let scaled =
            DVec3::select(from.cmpeq(UVec3::ONE), to.as_dvec3() / 2.0, DVec3::from(*point) * factors);
        *point = DVec3::select(to.cmpeq(UVec3::ONE), DVec3::ZERO, scaled).into();
    };
    let waypoints = object.waypoints.iter_mut().flat_map(|path| &mut path.points);
    object
        .center
        .iter_mut()
        .chain(object.orbit.iter_mut().map(|orbit| &mut orbit.center))
        .chain(waypoints)
        .for_each(place);
    let least =
        (0..3).filter(|&axis| from[axis] > 1 && to[axis] > 1).map(|axis| factors[axis]).reduce(f64::min);
    for length in [&mut object.radius, &mut object.length, &mut object.tube_radius].into_iter().flatten() {
        *length *= least.unwrap_or(1.0);
    }
}

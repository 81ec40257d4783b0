//! File, New: an empty box or an empty lattice to build in.

use eframe::egui::{Button, Context, Ui};

use super::session::Session;
use super::units::restate_as_argon;
use super::widgets::{button, dialog, from_right, row};
use crate::base::units::Units;
use crate::engine::live::Request;
use crate::scene::Settings;
use crate::scene::nematic::{Nematic, Object, Shape, Start};
use crate::scene::particles::{Particles, Shift, Side};

pub(super) struct NewScene {
    pub is_open: bool,
    is_lattice: bool,
    dimension: usize,
    size: [f64; 3],
    sides: Side,
    units: Units,
}

impl Default for NewScene {
    fn default() -> Self {
        Self {
            is_open: false,
            is_lattice: false,
            dimension: 2,
            size: usual_size(false, 2),
            sides: Side::Wall,
            units: Units::Lj,
        }
    }
}

/// Filled with a liquid, it still runs smoothly on a CPU.
fn usual_size(is_lattice: bool, dimension: usize) -> [f64; 3] {
    match (is_lattice, dimension) {
        (false, 2) => [50.0, 50.0, 1.0],
        (false, _) => [20.0; 3],
        (true, 2) => [128.0, 128.0, 1.0],
        (true, _) => [48.0; 3],
    }
}

impl NewScene {
    pub fn show(&mut self, context: &Context, session: &mut Session) {
        if !self.is_open {
            return;
        }
        let dialog = dialog(context, "New experiment", 400.0, |ui| {
            self.edit(ui);
            ui.add_space(4.0);
            from_right(ui, |ui| {
                let creates = ui.add(Button::new("Create").selected(true)).clicked();
                self.is_open = !button(ui, "Cancel", "Or press Escape") && !creates;
                creates
            })
        });
        self.is_open &= !dialog.should_close();
        if dialog.inner {
            let scene = session.status.scene.with_settings("experiment", self.settings());
            session.send(Request::LoadUnsaved(scene.into()));
        }
    }

    fn edit(&mut self, ui: &mut Ui) {
        ui.weak(match self.is_lattice {
            false => "An empty box, to fill with gases, liquids, crystals and molecules.",
            true => "An aligned liquid crystal, to put colloids, walls and fields into.",
        });
        ui.add_space(4.0);
        let models = [(false, "Particles"), (true, "Liquid crystal")];
        let is_other = row("Model", "Single particles, or their order on a lattice").switch(
            ui,
            &mut self.is_lattice,
            &models,
        );
        let dimensions = row("Space", "A flat system is seen face on, and is the easiest to draw in");
        if dimensions.switch(ui, &mut self.dimension, &[(2, "2-D"), (3, "3-D")]) || is_other {
            self.size = usual_size(self.is_lattice, self.dimension);
        }
        if !self.is_lattice {
            let choices = [(Units::Lj, "Reduced"), (Units::Real, "real"), (Units::Metal, "metal")];
            let tip = "In LAMMPS's real or metal units, the first species is argon";
            row("Units", tip).switch(ui, &mut self.units, &choices);
        }
        let (size, tip) = match self.is_lattice {
            false => (row("Sides", "In diameters of a particle"), "Walls all round"),
            true => (row("Sides", "In sites of the lattice"), "A plate at the bottom and at the top"),
        };
        size.vector(ui, &mut self.size[..self.dimension], 0.2);
        self.size = self.size.map(|side| if self.is_lattice { side.round() } else { side }.max(1.0));
        let tip = format!("{tip}; or else what leaves by one side comes back through the opposite one");
        row("Boundary", &tip).switch(
            ui,
            &mut self.sides,
            &[(Side::Wall, "Walls"), (Side::Periodic, "Periodic")],
        );
    }

    fn settings(&self) -> Settings {
        let mut settings = Settings { title: "Your experiment".into(), ..Settings::default() };
        if self.is_lattice {
            // Up is y in a plane, and z in space.
            let up = glam::DVec3::AXES[self.dimension - 1].into();
            let start = Start { director: Some(up), ..Start::default() };
            let size = Some(self.size.map(|side| side as u32));
            settings.nematic = Some(Nematic { size, start, ..Nematic::default() });
            let plates = Object { shape: Some(Shape::Wall), axis: up, ..Object::default() };
            settings.object.extend((self.sides == Side::Wall).then_some(plates));
            return settings;
        }
        let (dimension, names) = (Some(self.dimension), vec!["A".into()]);
        settings.particles = Some(Particles { dimension, count: Some(0), names, ..Particles::default() });
        settings.simulation_box.size = Some(self.size[..self.dimension].to_vec());
        settings.simulation_box.sides[..self.dimension].fill(self.sides);
        // The total energy then does not jump as pairs cross the cutoff.
        settings.pair.shift = Shift::Energy;
        if !self.units.is_reduced() {
            restate_as_argon(&mut settings, self.units);
        }
        settings
    }
}

//! Starting again from another lattice, size, mixture or chains, with the present forces.

use eframe::egui::Ui;

use crate::app::session::Session;
use crate::app::units::Dimension;
use crate::app::widgets::{button, group, linear, logarithmic, row};
use crate::engine::live::Request;
use crate::scene::Settings;
use crate::scene::particles::{Bonded, Lattice, Particles, Side};

const SOLID: [(Lattice, &str, &str); 5] = [
    (Lattice::Fcc, "Face-centred cubic", "Four particles a cell"),
    (Lattice::Bcc, "Body-centred cubic", "Two particles a cell"),
    (Lattice::Sc, "Simple cubic", "One particle a cell"),
    (Lattice::Hexagonal, "Hexagonal close-packed", "Four particles a cell"),
    (Lattice::Gas, "Random gas", "Placed at random without overlaps, which needs a low density"),
];
const FLAT: [(Lattice, &str, &str); 3] = [
    (Lattice::Hexagonal, "Triangular", "Two particles a cell"),
    (Lattice::Sc, "Square", "One particle a cell"),
    SOLID[4],
];

/// Empty until the section is first shown for a scene.
#[derive(Default)]
pub(super) struct NewStart(Option<Recipe>);

struct Recipe {
    dimension: usize,
    lattice: Lattice,
    cells: [u32; 3],
    count: u64,
    density: f64,
    temperature: f64,
    fractions: Vec<f64>,
    chain_length: u32,
    seed: u64,
}

impl NewStart {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let recipe = self.0.get_or_insert_with(|| Recipe::of(&session.draft));
        recipe.edit(ui, &session.draft);
        let tip = "Restart with these particles, keeping the potential and the dynamics";
        if button(ui, "Start from these", tip) {
            let scene = session.status.scene.with_settings("new start", recipe.applied_to(&session.draft));
            session.send(Request::LoadUnsaved(scene.into()));
        }
    }
}

impl Recipe {
    fn of(settings: &Settings) -> Self {
        let particles = settings.particles.clone().unwrap_or_default();
        let cells = particles.cells.clone().unwrap_or_default();
        Self {
            dimension: particles.dimension(),
            lattice: particles.lattice(),
            cells: [0, 1, 2].map(|axis| cells.get(axis).copied().unwrap_or(10)),
            count: particles.count.filter(|&count| count > 0).unwrap_or(2000),
            density: particles.density.or(settings.simulation_box.density).unwrap_or(0.8),
            temperature: particles.temperature.or(settings.dynamics.temperature).unwrap_or(1.0),
            fractions: if particles.fractions.is_empty() { vec![1.0] } else { particles.fractions },
            chain_length: particles.chain_length.unwrap_or(1),
            seed: particles.seed.unwrap_or(1),
        }
    }

    fn edit(&mut self, ui: &mut Ui, settings: &Settings) {
        let dimensions = [(2, "2-D"), (3, "3-D")];
        if row("Dimensions", "A flat system is seen face on").switch(ui, &mut self.dimension, &dimensions) {
            self.cells = if self.dimension == 2 { [42, 24, 1] } else { [10; 3] };
            if self.lattice != Lattice::Gas {
                self.lattice = if self.dimension == 2 { Lattice::Hexagonal } else { Lattice::Fcc };
            }
        }
        let lattices = if self.dimension == 2 { &FLAT[..] } else { &SOLID[..] };
        if row("Arrangement", "Where the particles start").menu(ui, &mut self.lattice, lattices)
            && self.lattice == Lattice::Gas
        {
            self.density = self.density.min(0.3);
        }
        if self.lattice == Lattice::Gas {
            row("Count", "The number of particles").slider(ui, &mut self.count, logarithmic(10.0, 1e6));
        } else {
            row("Cells", "Unit cells along each axis").vector(ui, &mut self.cells[..self.dimension], 0.1);
        }
        let density = row("Start density", "Particles per σ³, or per σ²").unit(Dimension::Density);
        density.slider(ui, &mut self.density, linear(0.02, 1.3));
        let heat = row("Start heat", "The temperature of the starting velocities");
        heat.unit(Dimension::Temperature).slider(ui, &mut self.temperature, linear(0.0, 3.0));
        let tip = "Joins the particles of a simple lattice or a gas into polymers; 1 leaves them single";
        if row("Chain length", tip).slider(ui, &mut self.chain_length, logarithmic(1.0, 100.0))
            && self.chain_length > 1
            && self.lattice != Lattice::Gas
        {
            self.lattice = Lattice::Sc;
        }
        row("Seed", "The same seed gives the same start").number(ui, &mut self.seed, 0.1);
        let mut types = self.fractions.len();
        if row("Types", "More than one makes a mixture").slider(ui, &mut types, linear(1.0, 4.0)) {
            self.fractions.resize(types.clamp(1, crate::scene::particles::MOST_TYPES), self.fractions[0]);
        }
        if self.fractions.len() > 1 {
            group(ui, "Mixture", |ui| {
                for (number, share) in (1..).zip(&mut self.fractions) {
                    let label = format!("Share of {}", settings.type_name(number));
                    row(&label, "Relative to the others").slider(ui, share, linear(0.0, 1.0));
                }
            });
        }
    }

    /// `present` with this start, less what belonged to the old one.
    fn applied_to(&self, present: &Settings) -> Settings {
        let (gas, types, chains) =
            (self.lattice == Lattice::Gas, self.fractions.len(), self.chain_length > 1);
        let mut settings = present.clone();
        let old = settings.particles.take().unwrap_or_default();
        let mut masses = old.masses.clone();
        masses.resize(types, 1.0);
        settings.particles = Some(Particles {
            dimension: Some(self.dimension),
            lattice: Some(self.lattice),
            cells: (!gas).then(|| self.cells[..self.dimension].to_vec()),
            count: gas.then_some(self.count),
            density: Some(self.density),
            temperature: Some(self.temperature),
            seed: Some(self.seed),
            fractions: if types > 1 { self.fractions.clone() } else { Vec::new() },
            masses,
            names: old.names.iter().take(types).cloned().collect(),
            chain_length: chains.then_some(self.chain_length),
            ..Particles::default()
        });
        settings.title = "Your own start".into();
        settings.about.clear();
        settings.event = Default::default();
        settings.lesson = None;
        let simulation_box = &mut settings.simulation_box;
        simulation_box.size = None;
        simulation_box.density = None;
        simulation_box.tilt = None;
        simulation_box.sides.truncate(self.dimension);
        simulation_box.sides.resize(3, Side::Periodic);
        simulation_box.gravity.truncate(self.dimension);
        simulation_box.gravity.resize(3, 0.0);
        let exist = |kinds: &[u32]| kinds.iter().all(|&kind| kind as usize <= types);
        settings.pair.keep_types(types as u32);
        settings.dynamics.groups.retain(|group| exist(&group.types) && group.members.is_none());
        if !(chains && old.chain_length.is_some()) {
            settings.bonded = Bonded::default();
        }
        settings
    }
}

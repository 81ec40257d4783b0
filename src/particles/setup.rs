//! Everything that a backend needs beside the particles, derived once from the settings.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::forces::bodies::Bodies;
use super::forces::exclusions::Exclusions;
use super::forces::molecules::{Molecules, require_types};
use super::forces::outside::{self, Grip, OutsideForces};
use super::forces::potential::Potential;
use super::forces::term_laws::TermLaws;
use super::grid::Grid;
use super::methods::constraints::{self, Constraints};
use super::methods::globals::Globals;
use super::methods::{self, Integration};
use super::position::Tags;
use super::routine::{self, Detail, Recipe, Registers, Routine};
use super::space::Space;
use crate::base::cell::Cell;
use crate::base::error::{Result, require};
use crate::compute::{Compute, Precision};
use crate::laws::geometry::half_skin;
use crate::scene::Settings;
use crate::scene::particles::{Algorithm, Dynamics, Integrator, Layout, Rung, TableMemory};
use crate::system::columns::{Columns, PINNED, PULLED};
use crate::system::{Particle, System};

/// The operations that a GPU spends on the distance of one pair.
pub(super) const PAIR_TEST: f64 = 64.0;

#[derive(Clone)]
pub(crate) struct Setup {
    pub precision: Precision,
    pub count: usize,
    /// The number of particles of each type.
    pub populations: Vec<usize>,
    pub tags: Tags,
    /// The system's, and those that follow from the settings.
    pub columns: Columns,
    pub space: Space,
    /// The smallest diameter, which sets the scale of lengths.
    pub diameter: f64,

    pub potential: Potential,
    pub tables_in: TableMemory,
    /// Times the volume.
    pub tail_energy: f64,
    pub molecules: Option<Arc<Molecules>>,
    pub term_laws: TermLaws,
    /// Whether their constants change from step to step, which does work that nothing counts.
    pub has_changing_laws: bool,
    pub pair_scale: [f64; 3],
    pub exclusions: Option<Exclusions>,
    /// How many images of a particle another may feel beyond the nearest, each way along each axis.
    pub images: [u32; 3],
    pub outside: OutsideForces,
    pub bodies: Bodies,

    pub constraints: Option<Arc<Constraints>>,
    pub integration: Integration,
    /// It takes the place of the integration, of which it has only the time step.
    pub routine: Option<Arc<Routine>>,

    pub algorithm: Algorithm,
    pub layout: Layout,
    pub cutoff: f64,
    pub skin: f64,
    /// See `pair.stale_lists`; 0 for a kernel without lists.
    pub rebuild_every: u64,
}

/// What actions have left behind, beside the system's columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Interventions {
    pub grip: Option<Grip>,
    /// Counts those of the heat brush, so that each draws other random numbers.
    pub strokes: u64,
    /// Whether anything has happened that can make a flow, which may outlast its cause.
    pub stirred: bool,
}

/// What a [`Setup`] is made from.
pub(super) struct Ingredients<'a> {
    pub settings: &'a Settings,
    pub folder: &'a Path,
    pub compute: &'a Compute,
    pub precision: Precision,
    /// Its box and positions are not read.
    pub system: &'a System,
    pub space: Space,
    pub molecules: Option<Arc<Molecules>>,
    pub interventions: Interventions,
    pub steering: Option<Steering<'a>>,
}

/// What a routine is made from.
#[derive(Clone, Copy)]
pub(super) struct Steering<'a> {
    pub recipe: &'a Recipe,
    pub registers: &'a Registers,
    /// The recipe's own box, which counts along open axes.
    pub bounds: Option<Cell>,
}

impl Setup {
    pub(super) fn new(from: Ingredients) -> Result<Self> {
        let Ingredients { settings, system, compute, precision, space, .. } = from;
        let (pair, count) = (&settings.pair, system.particles.len());
        settings.simulation_box.require_axes(space.dimension)?;
        space.require_upright_walls()?;
        let mut populations = vec![0; system.masses.len()];
        system.particles.iter().for_each(|particle| populations[particle.kind as usize] += 1);

        let potential = Potential::new(pair, populations.len(), from.folder, precision)?;
        let (tail_energy, tail_virial) =
            if pair.tail { potential.tail(&populations, space.dimension)? } else { (0.0, 0.0) };
        // An empty box is made ready for every type.
        let expected = if count == 0 { vec![1; populations.len()] } else { populations.clone() };
        let present = potential.diameters.iter().zip(&expected).filter(|(_, population)| **population > 0);
        let diameter = present.fold(f64::INFINITY, |smallest, (diameter, _)| smallest.min(*diameter));
        require_types(system, &settings.bonded)?;
        let constraints = Constraints::new(&system.topology, &settings.bonded, count)?;
        let grip = from.interventions.grip;
        let outside = OutsideForces::new(&outside::Given { settings, space: &space, system, grip, diameter });
        let bodies = Bodies::new(settings, system, &space, &potential.diameters, diameter)?;

        let mut columns = system.columns.clone();
        columns.mark(PINNED, count, constraints::pinned(system, constraints.as_ref()));
        columns.mark(PULLED, count, grip.and_then(|grip| system.index_of(grip.id)));
        let plain = Dynamics { dt: settings.dynamics.dt, drift_is_heat: true, ..Dynamics::default() };
        let dynamics = if from.steering.is_some() { &plain } else { &settings.dynamics };
        methods::assign(dynamics, settings.wall.len(), system, constraints.as_ref(), &mut columns)?;
        let integration = Integration::new(methods::Given {
            dynamics,
            seed: settings.particles.as_ref().and_then(|keys| keys.seed).unwrap_or(1),
            system,
            space: &space,
            columns: &columns,
            constraints: constraints.as_ref(),
            outside: outside.effects + bodies.effects,
            stirred: from.interventions.stirred,
            tail_virial,
            longest_step: longest_step(diameter, &space),
        })?;

        let (algorithm, layout) = pair.kernel.nearest_on(compute).parts();
        let keeps_lists = matches!(algorithm, Algorithm::Verlet | Algorithm::PseudoVerlet | Algorithm::Tuned);
        let skin =
            pair.skin.unwrap_or(default_skin(compute, count) * diameter).min(0.25 * space.shortest_period());
        let mut setup = Self {
            precision,
            count,
            tags: Tags::new(count, populations.len())?,
            cutoff: potential.cutoff(&expected),
            populations,
            columns,
            space,
            diameter,
            potential,
            tables_in: pair.tables_in,
            tail_energy,
            exclusions: Exclusions::new(pair, system, from.molecules.as_deref()),
            images: [0; 3],
            molecules: from.molecules,
            term_laws: TermLaws::new(&settings.bonded, from.folder)?,
            has_changing_laws: false,
            pair_scale: settings.bonded.pair_scale(),
            outside,
            bodies,
            constraints: constraints.map(Arc::new),
            integration,
            routine: None,
            algorithm,
            layout,
            skin: if keeps_lists { skin } else { 0.0 },
            rebuild_every: if keeps_lists { pair.stale_lists } else { 0 },
        };
        setup.routine = setup.traced(&from.steering, system)?;
        if setup.routine.is_some() {
            setup.integration.conserved = glam::DVec3::ZERO;
            let why = "friction with walls or the mouse cannot act beside a script's fixes";
            require(!setup.bodies.have_friction(), "wall", why)?;
        }
        // Only this kernel can search in the box that the run began with.
        if setup.reshapes() {
            setup.algorithm = Algorithm::Tuned;
            setup.skin = skin.max(0.1 * diameter);
        }
        setup.images = setup.images_for(pair)?;
        setup.require_room(1.0, pair.cutoff)?;
        Ok(setup)
    }

    pub(super) fn traced(
        &self,
        steering: &Option<Steering>,
        system: &System,
    ) -> Result<Option<Arc<Routine>>> {
        let Some(Steering { recipe, registers, bounds }) = *steering else { return Ok(None) };
        let (space, all) = (&self.space, &self.integration);
        let given = routine::Given {
            system,
            dimension: space.dimension,
            periodic: [0, 1, 2].map(|axis| !space.walls[axis] || axis >= space.dimension),
            dt: all.dt,
            constraints: &self.constraints.as_ref().map_or(Vec::new(), |constraints| constraints.ends()),
            tail: [self.tail_energy, all.barostat.tail_virial],
            registers,
        };
        let frame = system.cell();
        let is_same = (frame.size, frame.slopes()) == (space.size, space.slopes);
        let frame = if is_same { frame } else { Cell::around(system.center(), space.size, space.slopes) };
        Ok(Some(
            Routine::new(recipe, given, space, space.with_open_sides(frame, bounds.unwrap_or(frame)))?.into(),
        ))
    }

    pub fn reshapes(&self) -> bool {
        self.routine.as_ref().is_some_and(|routine| routine.reshapes)
    }

    /// How much of the forces' sums a step reads.
    pub fn detail(&self) -> Detail {
        let own = if self.integration.barostat.is_on() { Detail::Pressure } else { Detail::Forces };
        self.routine.as_ref().map_or(own, |routine| routine.detail)
    }

    pub fn space_under(&self, globals: &Globals<f64>) -> Space {
        self.space.under(globals.scale, globals.frame)
    }

    /// The largest error of a constraint's length, relative to it.
    pub fn constraint_tolerance(&self) -> f64 {
        if self.precision == Precision::Single { 1e-8 } else { 1e-13 }
    }

    /// Whether a thermostat or an outside force acts half way through the drift.
    pub fn has_friction(&self) -> bool {
        let all = &self.integration;
        !all.minimises() && (all.uses(Integrator::Langevin) || self.outside.effects.drags)
    }

    /// Whether a step under `other` is the same as under this.
    pub fn moves_like(&self, other: &Self) -> bool {
        self.potential == other.potential
            && self.term_laws == other.term_laws
            && self.outside == other.outside
            && self.bodies == other.bodies
            && self.integration == other.integration
    }

    pub fn kernel(&self) -> &'static str {
        Rung::On(self.algorithm, self.layout).name()
    }

    /// How far neighbours are looked for. The margin covers the rounding of single-precision searches.
    pub fn reach(&self) -> f64 {
        // Searches read only the upper 32 bits of a coordinate, which matters in a vast box.
        let unread = if self.precision == Precision::Double { 4.0 / 2f64.powi(32) } else { 0.0 };
        (self.cutoff + self.skin) * self.space.search_margin() * (1.0 + 1e-5)
            + unread * (self.space.period() * self.space.axes()).max_element()
    }

    /// The mean number of particles within reach of one.
    pub fn neighbours(&self) -> f64 {
        self.space.share_within(self.reach()) * self.count as f64
    }

    /// How far a particle may be from its anchor before neighbours must be looked for again;
    /// `stretch` is the barostat's doing since then. Without neighbours, anchors only count images.
    pub fn half_skin(&self, stretch: f64) -> f64 {
        match self.algorithm {
            Algorithm::NoCutoff | Algorithm::AllPairs => 0.125 * self.space.shortest_period(),
            Algorithm::CellPairs => -1.0,
            _ => half_skin(self.cutoff, self.skin, stretch),
        }
    }

    /// A particle that would go further in one step has blown up.
    pub fn longest_step(&self) -> f64 {
        longest_step(self.diameter, &self.space)
    }

    /// The cells for the box at `scale`, and the range of scales that they serve.
    pub fn grid(&self, scale: f64) -> (Grid, [f64; 2]) {
        let give = if self.integration.barostat.is_on() { 0.95 } else { 1.0 };
        let grid = Grid::new(&self.space.scaled(scale * give), self.reach(), self.count, self.algorithm);
        if self.reshapes() {
            // These bound the frame's stretch, which may use up a quarter of the skin.
            let least = 1.0 - 0.25 * self.skin / (self.cutoff + self.skin);
            return (grid, [least.max(self.smallest_scale()), 1.1]);
        }
        (grid, [(scale * give).max(self.smallest_scale()), scale * 1.2])
    }

    /// A rough guess at the seconds that a step spends on testing all pairs.
    pub fn all_pairs_seconds(&self, compute: &Compute) -> f64 {
        let tests_per_second = match &compute.for_precision(self.precision) {
            Compute::Cpu { .. } => 1.5e9 * rayon::current_num_threads() as f64,
            Compute::Gpu(gpu) => gpu.pace().seconds(PAIR_TEST, self.precision).recip(),
        };
        let all_pairs =
            matches!(self.algorithm, Algorithm::NoCutoff | Algorithm::AllPairs | Algorithm::Verlet);
        if all_pairs { (self.count as f64).powi(2) / tests_per_second } else { 0.0 }
    }

    /// The memory that a backend needs for this setup.
    pub fn bytes(&self) -> f64 {
        self.count as f64 * bytes_per_particle(self.precision, self.algorithm, self.neighbours())
    }

    pub fn require_memory(&self, compute: &Compute) -> Result<()> {
        compute.require_memory(self.bytes(), &format!("{} particles with this cutoff", self.count))
    }
}

fn longest_step(diameter: f64, space: &Space) -> f64 {
    diameter.min(0.25 * space.shortest_period())
}

/// Refuses `count` particles in `space` before they are made, if a run of them cannot fit.
pub(super) fn foresee_memory(
    settings: &Settings,
    compute: &Compute,
    precision: Precision,
    count: f64,
    space: &Space,
) -> Result<()> {
    let compute = &compute.for_precision(precision);
    let (pair, algorithm) = (&settings.pair, settings.pair.kernel.nearest_on(compute).parts().0);
    let types = settings.particles.as_ref().map_or(1, |keys| keys.fractions.len().max(1));
    let cutoff = pair.entries(types).map(|(entry, _)| pair.reach(&entry)).fold(0.0, f64::max);
    let diameter = pair.diameters(types).into_iter().fold(f64::INFINITY, f64::min);
    let reach = cutoff + pair.skin.unwrap_or(default_skin(compute, count as usize) * diameter);
    // The model keeps a list of its own beside the backend's.
    let own = if matches!(compute, Compute::Cpu { .. }) { size_of::<Particle>() as f64 } else { 0.0 };
    let each = own + bytes_per_particle(precision, algorithm, count * space.share_within(reach));
    compute.require_memory(count * each, &format!("{count:.0} particles with this cutoff"))
}

fn bytes_per_particle(precision: Precision, algorithm: Algorithm, neighbours: f64) -> f64 {
    let quad = if precision == Precision::Single { 16.0 } else { 32.0 };
    let lists = match algorithm {
        Algorithm::Verlet | Algorithm::Tuned => 5.0 * neighbours,
        Algorithm::CellPairs | Algorithm::PseudoVerlet => 27.0 * 2.75 * quad,
        _ => 0.0,
    };
    8.0 * quad + 40.0 + lists
}

/// In diameters. A wider skin means fewer searches and longer lists.
fn default_skin(compute: &Compute, count: usize) -> f64 {
    match compute {
        Compute::Cpu { .. } => 0.4,
        Compute::Gpu(_) if count < 50_000 => 0.5,
        Compute::Gpu(_) => 0.35,
    }
}

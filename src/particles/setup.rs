//! Everything that a backend needs beside the particles, derived once from the settings.

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

use super::constraints::Constraints;
use super::flow;
use super::grid::Grid;
use super::hands::{Hands, Holds, Tether};
use super::molecules::{Molecules, TermLaws};
use super::potential::Potential;
use super::space::Space;
use super::steering::Method;
use crate::base::error::{Error, Result, require};
use crate::compute::{Compute, Precision};
use crate::scene::Settings;
use crate::scene::particles::{Algorithm, Bonded, Integrator, Layout, Rung, TableMemory};
use crate::system::{Particle, System};

/// The operations that a GPU spends on the distance of one pair.
pub(super) const PAIR_TEST: f64 = 64.0;

#[derive(Clone)]
pub(crate) struct Setup {
    pub precision: Precision,
    pub count: usize,
    /// Those that are not pinned.
    pub mobile: usize,
    /// The number of particles of each type.
    pub populations: Vec<usize>,
    pub space: Space,
    pub potential: Potential,
    pub tables_in: TableMemory,
    /// Times the volume.
    pub tail_energy: f64,
    pub molecules: Option<Arc<Molecules>>,
    pub term_laws: TermLaws,
    pub pair_scale: [f64; 3],
    pub constraints: Option<Constraints>,
    pub holds: Holds,
    pub integrator: Integrator,
    pub method: Method,
    /// 1 along each axis whose momentum the integrator conserves.
    pub conserved: DVec3,
    /// The cells that a flow is fitted in, if one is to be told from heat.
    pub flow_grid: Option<Grid>,
    pub algorithm: Algorithm,
    pub layout: Layout,
    pub cutoff: f64,
    pub skin: f64,
    /// The smallest diameter, which sets the scale of lengths.
    pub diameter: f64,
}

/// What a [`Setup`] is made from.
pub(super) struct Ingredients<'a> {
    pub settings: &'a Settings,
    pub folder: &'a Path,
    pub compute: &'a Compute,
    pub precision: Precision,
    /// Its box and positions are not read.
    pub system: &'a System,
    pub size: DVec3,
    pub molecules: Option<Arc<Molecules>>,
    pub hands: &'a Hands,
}

/// The largest error of a constraint's length, relative to it.
pub(crate) fn constraint_tolerance(precision: Precision) -> f64 {
    if precision == Precision::Single { 1e-8 } else { 1e-13 }
}

impl Setup {
    pub(super) fn new(from: Ingredients) -> Result<Self> {
        let Ingredients { settings, system, compute, precision, .. } = from;
        let (pair, dynamics, count) = (&settings.pair, &settings.dynamics, system.particles.len());
        let start = settings.particles.as_ref().expect("a particle scene");
        settings.simulation_box.require_axes(start.dimension())?;
        let space = Space::new(&settings.simulation_box, start.dimension(), from.size);
        let mut populations = vec![0; system.masses.len()];
        system.particles.iter().for_each(|particle| populations[particle.kind as usize] += 1);

        let potential = Potential::new(pair, populations.len(), from.folder, precision)?;
        let (tail_energy, tail_virial) =
            if pair.tail { potential.tail(&populations, space.dimension)? } else { (0.0, 0.0) };
        require_types(system, &settings.bonded)?;
        let constraints = Constraints::new(&system.topology, &settings.bonded, count)?;

        let mut holds = Holds::pins(from.hands, system, constraints.as_ref());
        let mut mobile = populations.clone();
        holds.pinned_indices().for_each(|index| mobile[system.particles[index].kind as usize] -= 1);

        let scales_drift = dynamics.drift_is_heat && dynamics.integrator.is_thermostat();
        let loses_momentum =
            dynamics.integrator == Integrator::Langevin || scales_drift || !holds.pinned.is_empty();
        let conserved = if loses_momentum { DVec3::ZERO } else { space.periodic() };
        let removed = if dynamics.remove_drift_every == 1 { space.axes() } else { conserved };
        let rods: usize = constraints.as_ref().map_or(0, |Constraints { members, rods, .. }| {
            let moves = |cluster: &usize| !holds.is_pinned(members.of(*cluster)[0] as usize);
            (0..rods.owners()).filter(moves).map(|cluster| rods.of(cluster).len()).sum()
        });
        let temperature = dynamics.temperature.unwrap_or(1.0);
        require(
            temperature > 0.0 || dynamics.integrator != Integrator::NoseHoover,
            "dynamics.temperature",
            "Nosé-Hoover needs a temperature above 0",
        )?;
        let (algorithm, layout) = pair.kernel.parts();
        let keeps_lists = matches!(algorithm, Algorithm::Verlet | Algorithm::PseudoVerlet | Algorithm::Tuned);
        let present = potential.diameters.iter().zip(&populations).filter(|(_, population)| **population > 0);
        let diameter = present.fold(f64::INFINITY, |smallest, (diameter, _)| smallest.min(*diameter));
        // A move that is long beside a rod would leave it no way back to its length.
        let rod_lengths = constraints.iter().flat_map(|constraints| &constraints.rods.items);
        let shortest =
            rod_lengths.fold(longest_step(diameter, &space), |shortest, rod| shortest.min(rod.length));
        let method = Method {
            dt: dynamics.dt,
            temperature,
            damping: dynamics.damping,
            retained: (-dynamics.dt / dynamics.damping).exp(),
            freedoms: (space.dimension * mobile.iter().sum::<usize>()) as f64
                - rods as f64
                - removed.element_sum(),
            removed: removed.element_sum(),
            mass: mobile
                .iter()
                .zip(&system.masses)
                .map(|(&population, mass)| population as f64 * mass)
                .sum::<f64>()
                .max(f64::MIN_POSITIVE),
            spared: if dynamics.drift_is_heat { [0.0; 3] } else { conserved.to_array() },
            pressure: dynamics.pressure.unwrap_or(0.0),
            piston: dynamics.pressure.map_or(0.0, |_| dynamics.dt / dynamics.pressure_damping),
            compressibility: dynamics.pressure.map_or(0.0, |_| dynamics.compressibility),
            volume: space.volume(),
            tail_virial,
            dimension: space.dimension as f64,
            max_force: dynamics.max_force,
            longest_descent: 0.1 * shortest,
            driven: (space.gravity * space.periodic() != DVec3::ZERO).into(),
            seed: start.seed.unwrap_or(1),
            remove_drift_every: dynamics.remove_drift_every,
            rebuild_every: if keeps_lists { pair.stale_lists } else { 0 },
        };
        // Without a cause, long sound waves could pass for one: they cool last when a crystal melts.
        let may_flow =
            from.hands.stirred || from.hands.grip.is_some() || holds.any() || space.gravity != DVec3::ZERO;
        let tells_flow = may_flow && !dynamics.drift_is_heat && dynamics.integrator != Integrator::Fire;

        holds.tether = from.hands.grip.and_then(|grip| Tether::new(&grip, system, diameter, dynamics.dt));
        let skin = match algorithm {
            Algorithm::NoCutoff | Algorithm::AllPairs | Algorithm::CellPairs => 0.0,
            _ => pair
                .skin
                .unwrap_or(default_skin(compute, count) * diameter)
                .min(0.25 * space.shortest_period()),
        };
        let setup = Self {
            precision,
            count,
            mobile: mobile.iter().sum(),
            conserved,
            flow_grid: flow::grid(&space, method.freedoms).filter(|_| tells_flow),
            cutoff: potential.cutoff(&populations),
            populations,
            space,
            potential,
            tables_in: pair.tables_in,
            tail_energy,
            molecules: from.molecules,
            term_laws: TermLaws::new(&settings.bonded),
            pair_scale: settings.bonded.pair_scale(),
            constraints,
            holds,
            integrator: dynamics.integrator,
            method,
            algorithm,
            layout: if matches!(compute, Compute::Cuda(_)) { layout } else { Layout::Registers },
            skin,
            diameter,
        };
        setup.require_room(1.0, pair.cutoff)?;
        Ok(setup)
    }

    pub fn kernel(&self) -> &'static str {
        Rung::On(self.algorithm, self.layout).name()
    }

    /// Refuses a periodic side below two cutoffs, where a particle would meet two images of another.
    pub fn require_room(&self, scale: f64, common_cutoff: Option<f64>) -> Result<()> {
        if scale >= self.smallest_scale() {
            return Ok(());
        }
        let common_cutoff = common_cutoff.unwrap_or(self.cutoff);
        let side = scale * self.space.shortest_periodic_side();
        // Rounded down, so that the value named does fit.
        let fitting = (common_cutoff * 0.5 * side / self.cutoff * 1e4 * (1.0 + 1e-13)).floor() / 1e4;
        let cutoff = (self.cutoff * 1e6).round() / 1e6;
        Err(Error::key(
            "pair.cutoff",
            format!(
                "a periodic side of {} is shorter than two cutoffs of {cutoff}; the largest cutoff that fits is {fitting}",
                (side * 1e6).round() / 1e6
            ),
        ))
    }

    fn smallest_scale(&self) -> f64 {
        if self.algorithm == Algorithm::NoCutoff {
            0.0
        } else {
            2.0 * self.cutoff / self.space.shortest_periodic_side() * (1.0 - 1e-12)
        }
    }

    /// How far neighbours are looked for. The margin covers the rounding of single-precision searches.
    pub fn reach(&self) -> f64 {
        // Searches read only the upper 32 bits of a coordinate, which matters in a vast box.
        let unread = if self.precision == Precision::Double { 4.0 / 2f64.powi(32) } else { 0.0 };
        (self.cutoff + self.skin) * (1.0 + 1e-5)
            + unread * (self.space.period() * self.space.axes()).max_element()
    }

    /// The mean number of particles within reach of one.
    pub fn neighbours(&self) -> f64 {
        self.space.share_within(self.reach()) * self.count as f64
    }

    /// How far a particle may be from its anchor before neighbours must be looked for again;
    /// `stretch` is the barostat's doing since then. Without neighbours, anchors only count images.
    pub fn leash(&self, stretch: f64) -> f64 {
        match self.algorithm {
            Algorithm::NoCutoff | Algorithm::AllPairs => 0.125 * self.space.shortest_period(),
            Algorithm::CellPairs => -1.0,
            _ => 0.5 * ((self.cutoff + self.skin) * stretch - self.cutoff),
        }
    }

    /// The spread of the random velocity that a Langevin step gives a particle of unit mass.
    pub fn noise(&self) -> DVec3 {
        self.space.axes() * ((1.0 - self.method.retained.powi(2)) * self.method.temperature).sqrt()
    }

    /// A particle that would go further in one step has blown up.
    pub fn longest_step(&self) -> f64 {
        longest_step(self.diameter, &self.space)
    }

    /// The cells for the box at `scale`, and the range of scales that they serve.
    pub fn grid(&self, scale: f64) -> (Grid, [f64; 2]) {
        let give = if self.method.piston > 0.0 { 0.95 } else { 1.0 };
        let grid = Grid::new(&self.space.scaled(scale * give), self.reach(), self.count, self.algorithm);
        (grid, [(scale * give).max(self.smallest_scale()), scale * 1.2])
    }

    /// A rough guess at the seconds that a step spends on testing all pairs.
    pub fn all_pairs_seconds(&self, compute: &Compute) -> f64 {
        let tests_per_second = match compute {
            Compute::Cpu { .. } => 1.5e9 * rayon::current_num_threads() as f64,
            Compute::Cuda(gpu) => gpu.pace().seconds(PAIR_TEST, self.precision).recip(),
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
    let (pair, algorithm) = (&settings.pair, settings.pair.kernel.parts().0);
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
        Algorithm::CellPairs | Algorithm::PseudoVerlet => 27.0 * 1.5 * quad,
        _ => 0.0,
    };
    8.0 * quad + 40.0 + lists
}

/// In diameters. A wider skin means fewer searches and longer lists.
fn default_skin(compute: &Compute, count: usize) -> f64 {
    match compute {
        Compute::Cpu { .. } => 0.4,
        Compute::Cuda(_) if count < 50_000 => 0.5,
        Compute::Cuda(_) => 0.35,
    }
}

pub(super) fn require_types(system: &System, bonded: &Bonded) -> Result<()> {
    let topology = &system.topology;
    let needs = [
        ("bonds", topology.bonds.iter().map(|group| group.kind).max(), bonded.bonds.len(), "k = 30, r0 = 1"),
        (
            "angles",
            topology.angles.iter().map(|group| group.kind).max(),
            bonded.angles.len(),
            "k = 5, theta0 = 120",
        ),
        (
            "dihedrals",
            topology.dihedrals.iter().map(|group| group.kind).max(),
            bonded.dihedrals.len(),
            "k = 1, n = 3",
        ),
    ];
    needs.into_iter().try_for_each(|(name, highest, given, example)| {
        let needed = highest.map_or(0, |kind| kind as usize + 1);
        require(
            given >= needed,
            &format!("bonded.{name}"),
            format_args!("the system has {needed} type(s) of {name}, but constants are given for {given}; list them under [bonded], as in `{name} = [{{ {example} }}]`"),
        )
    })
}

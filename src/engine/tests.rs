//! A short tour of every kernel, for compute-sanitizer to watch. Its racecheck is slow, so
//! `MESOSCOPE_TEST_TASK=N` makes only one visit, for a process each.

use std::collections::BTreeSet;

use pollster::block_on;
use rayon::prelude::*;

use super::Simulation;
use crate::base::error::Result;
use crate::compute::{Compute, Precision};
use crate::device::{Gpu, LAUNCHED, SOURCES};
use crate::frame::{Bead, Inspection, Picture, Subject};
use crate::nematic;
use crate::scene::particles::Rung;
use crate::scene::{Command, Scene};
use crate::testing::task;

/// For tests, which can wait.
impl Simulation {
    pub(crate) fn advance_towards(&mut self, until: u64) -> Result<()> {
        block_on(self.advance_until(until))
    }

    pub(crate) fn edit(&mut self, change: impl FnOnce(&mut crate::scene::Settings)) -> Result<()> {
        block_on(self.request_edit(change))
    }

    pub(crate) fn inspect(&mut self, subject: Subject) -> Result<Option<Inspection>> {
        block_on(self.request_inspection(subject))
    }

    pub(crate) fn into_model(self) -> Box<dyn crate::model::Model> {
        self.model
    }

    pub(crate) fn picture(&mut self) -> Result<Picture> {
        block_on(self.request_picture())
    }

    pub(crate) fn positions(&mut self) -> Result<Vec<glam::DVec3>> {
        block_on(self.of_particles()?.request_positions())
    }

    pub(crate) fn beads_by_id(&mut self) -> Result<Vec<Bead>> {
        block_on(self.of_particles()?.request_beads_by_id())
    }
}

/// Hot enough for the lists to be built again within a few steps.
const MELT: &str = "particles = { cells = [6, 6, 6], temperature = 20 }\ndynamics.dt = 0.003";
const CHAINS: &str = "particles = { lattice = 'gas', count = 402, density = 0.3, chain_length = 6 }";
const COLLOID: &str = "nematic.size = [21, 18, 19]\nnematic.start = 'random'
    object = [{ shape = 'sphere', center = [10, 9, 9], radius = 4, velocity = [0.4, 0.2, 0] }]";

const TOUCHES: &[&str] = &[
    "observe = { rdf = true, speeds = true, msd = true, structure = true, profile = true }",
    "observe = { msd = true, by_species = true, diffusion = true, clusters = true }",
    "view.colour = 'structure'",
    "view.colour = 'displacement'",
    "{ heat = { center = [3, 3, 3], radius = 2, temperature = 2 } }",
    "{ pin = { nearest = [1, 1, 1] } }",
    "{ pull = { id = 300, to = [5, 5, 5] } }",
    "{ delete_particles = { center = [7, 7, 7], radius = 1 } }",
];
const LOOKS: &[&str] = &[
    "view.defects = 'surfaces'",
    "view.slice_colour = 'disclination'",
    "view.microscope = {}",
    "{ melt = { center = [3, 3, 3], radius = 3 } }",
];

/// The start of a scene, more of its keys, and settings or actions to apply one by one.
const STOPS: &[(&str, &str, &[&str])] = &[
    (MELT, "", TOUCHES),
    (MELT, "dynamics.integrator = 'langevin'\nbox.sides = ['wall', 'periodic', 'periodic']", &[]),
    (MELT, "dynamics.integrator = 'nose_hoover'\ndynamics.pressure = 5", &[]),
    (
        MELT,
        "wall = [{ type = 1, temperature = 2, free = true }]\ndynamics.groups = [{ ids = [1, 9], velocity = [0, 1] }]",
        &[],
    ),
    (
        "particles = { lattice = 'gas', count = 700, density = 0.4, fractions = [3, 1] }",
        "dynamics.integrator = 'fire'",
        &[],
    ),
    (MELT, "pair.style = 'formula'", &["pair.tables_in = 'shared'", "pair.style = 'morse'"]),
    (
        "particles = { dimension = 2, cells = [20, 12] }",
        "view.colour = 'structure'",
        &["pair.kernel = 'cell-pairs'"],
    ),
    (CHAINS, "bonded.angles = [{ k = 1, theta0 = 120 }]\nbonded.dihedrals = [{ k = 1, n = 3 }]", &[]),
    (
        CHAINS,
        "bonded.bonds = [{ r0 = 1, rigid = true }]\nobserve = { gyration = true, diffusion = true, correlate_every = 2 }",
        &[],
    ),
    (MELT, "script.text = 'fix 1 all npt temp 20 20 0.5 aniso 50 50 5'", &[]),
    (MELT, "script.text = 'minimize 0 0 100 1000'", &[]),
    (
        CHAINS,
        "bonded.bonds = [{ r0 = 1, rigid = true }]\nscript.text = 'fix 1 all nvt temp 1 1 0.5'",
        &["{ lammps = 'fix 2 all langevin 1 1 1 1 zero yes' }"],
    ),
    (COLLOID, "relax.method = 'model_a'\nrelax.noise = 0.001", LOOKS),
    (COLLOID, "nematic.elastic = { L1 = 4.64, L2 = 2.32, L3 = 1.16, L4 = 0.3, L6 = 1.0 }", &[]),
    (COLLOID, "relax.method = 'lbfgs'", &["relax.method = 'nesterov'"]),
    (COLLOID, "nematic.spins.components = 3", &[]),
    ("nematic = { size = [70, 33, 1], start = 'random' }", "view.microscope = {}", &[]),
    // At rest in single precision, so that it finishes in double.
    ("nematic.size = [9, 9, 9]", "relax.max_force = 1e-13", &[]),
];

fn visit(scene: &str, changes: &[&str], compute: &Compute, precision: Option<Precision>) -> Result<()> {
    let mut simulation = Simulation::on(&Scene::parse(scene)?, compute, precision)?;
    simulation.advance(8)?;
    for change in changes {
        simulation.apply(&match change.split_once(" = ").filter(|_| !change.starts_with('{')) {
            Some((key, value)) => Command::set(key, value)?,
            None => Command::action(change)?,
        })?;
        simulation.advance(2)?;
        simulation.frame()?;
    }
    simulation.frame()?;
    simulation.inspect(Subject::Near([2.0; 3].into()))?;
    block_on(simulation.checkpoint())?;
    simulation.fork()?.advance(1)
}

/// Also particles on a card so slow that every step is cut into slices.
fn visit_a_block(compute: &Compute) -> Result<()> {
    visit(MELT, &[], &Compute::Gpu(Gpu::open(0)?.with_launch_seconds(1e-6)), None)?;
    let settings = Scene::parse("nematic = { size = [20, 17, 18], start = 'random' }")?.settings;
    block_on(block_on(nematic::start_as_block(&settings, compute, None))?.request_steps(&mut 0, 3))
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn cuda_tour_launches_every_kernel() {
    let stops = STOPS.iter().map(|&(start, more, changes)| (format!("{start}\n{more}"), changes));
    let mut visits: Vec<_> =
        stops.flat_map(|stop| [(stop.clone(), None), (stop, Some(Precision::Double))]).collect();
    let on_rung = |rung: Rung| ((format!("{MELT}\npair.kernel = '{}'", rung.name()), &[][..]), None);
    visits.extend(Rung::ALL.map(on_rung));
    let launched_by = |number: usize| {
        let gpu = Compute::Gpu(Gpu::open(0).unwrap());
        let outcome = match visits.get(number) {
            Some(((scene, changes), precision)) => {
                visit(scene, changes, &gpu, *precision).map_err(|error| error.within(scene))
            }
            None => visit_a_block(&gpu),
        };
        outcome.map(|()| LAUNCHED.take()).unwrap()
    };
    if let Some(number) = task() {
        return assert!(!launched_by(number.parse().unwrap()).is_empty());
    }
    println!("The visits are numbered 0 to {}.", visits.len());
    let launched: BTreeSet<_> = (0..=visits.len()).into_par_iter().flat_map_iter(launched_by).collect();

    let declarations =
        SOURCES.iter().flat_map(|(_, text)| text.lines()).filter(|line| line.starts_with("KERNEL"));
    let mut declared: Vec<_> =
        declarations.filter_map(|line| line.rsplit_once('(')?.0.rsplit(' ').next()).collect();
    let mut launched: Vec<_> = launched.iter().map(|(_, name)| &**name).collect();
    declared.sort_unstable();
    launched.sort_unstable();
    // One that a header declares is part of several programs.
    launched.dedup();
    assert_eq!(launched, declared);
}

//! The particle model.

mod ensembles;
mod forces;
mod lammps;
mod nist;
mod observables;
mod pitfalls;
mod reproducibility;
mod starts;
mod steering;

use std::fmt::Write as _;

use glam::DVec3;
use mesoscope::{Backend, Command, Simulation};
use tempfile::TempDir;

use crate::support::{Target, assert_near, saved_rows};

const NO_CUTOFF: [&str; 3] = ["no-cutoff", "no-cutoff-shared", "no-cutoff-tiles"];
/// One kernel for each algorithm with a cutoff.
const ALGORITHMS: [&str; 5] = ["tuned", "all-pairs", "verlet", "cell-pairs", "pseudo-verlet"];
const LAYOUTS: [&str; 7] = [
    "all-pairs-global",
    "all-pairs-shared",
    "all-pairs-tiles",
    "all-pairs-shared-tiles",
    "verlet-global",
    "verlet-tiles",
    "verlet-shared",
];

/// Every kernel with a cutoff that the target has.
fn rungs(target: Target) -> impl Iterator<Item = &'static str> {
    ALGORITHMS.into_iter().chain(LAYOUTS.into_iter().filter(move |_| target.backend == Backend::Cuda))
}

/// A row of a dump.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Atom {
    id: u64,
    kind: usize,
    position: DVec3,
    velocity: DVec3,
    force: DVec3,
}

fn atoms(simulation: &mut Simulation) -> Vec<Atom> {
    let rows = saved_rows(simulation, "state.dump").into_iter().filter(|row| row.len() == 11);
    let atom = |row: Vec<f64>| {
        let [position, velocity, force] = [2, 5, 8].map(|first| DVec3::from_slice(&row[first..]));
        Atom { id: row[0] as u64, kind: row[1] as usize, position, velocity, force }
    };
    rows.map(atom).collect()
}

fn box_size(simulation: &mut Simulation) -> DVec3 {
    let rows = saved_rows(simulation, "state.dump");
    DVec3::from_slice(
        &rows.iter().filter(|row| row.len() == 2).map(|row| row[1] - row[0]).collect::<Vec<_>>(),
    )
}

fn momentum(simulation: &mut Simulation) -> DVec3 {
    simulation.sample().unwrap().vector("momentum").unwrap().into()
}

fn act(simulation: &mut Simulation, action: &str) {
    simulation.apply(&Command::action(action).unwrap()).unwrap_or_else(|error| panic!("{error}"));
}

/// A data file of one type, in a cube unless `size` is changed.
#[derive(Clone, Default)]
struct Data {
    origin: DVec3,
    size: DVec3,
    positions: Vec<DVec3>,
    velocities: Vec<DVec3>,
    /// Ids, from 1, of bonds, angles and dihedrals.
    groups: Vec<Vec<usize>>,
}

impl Data {
    fn new(side: f64, positions: impl IntoIterator<Item = DVec3>) -> Self {
        Self { size: DVec3::splat(side), positions: positions.into_iter().collect(), ..Self::default() }
    }

    /// Starts a scene of these particles and `rest`, which continues the section `[particles]`.
    fn try_start(&self, target: Target, rest: &str) -> mesoscope::Result<Simulation> {
        let sections = [(2, "bond", "Bonds"), (3, "angle", "Angles"), (4, "dihedral", "Dihedrals")];
        let of_size = |size| self.groups.iter().filter(move |group: &&Vec<usize>| group.len() == size);
        let mut text = format!("made by a test\n\n{} atoms\n1 atom types\n", self.positions.len());
        for (size, name, _) in sections {
            writeln!(text, "{} {name}s\n1 {name} types", of_size(size).count()).unwrap();
        }
        for (axis, name) in ["x", "y", "z"].iter().enumerate() {
            writeln!(text, "{} {} {name}lo {name}hi", self.origin[axis], self.origin[axis] + self.size[axis])
                .unwrap();
        }
        for (title, kind, vectors) in
            [("Atoms # atomic", "1", &self.positions), ("Velocities", "", &self.velocities)]
        {
            text += &if vectors.is_empty() { String::new() } else { format!("\n{title}\n\n") };
            (1..)
                .zip(vectors)
                .for_each(|(id, v)| writeln!(text, "{id} {kind} {} {} {}", v.x, v.y, v.z).unwrap());
        }
        for (size, _, title) in sections.into_iter().filter(|section| of_size(section.0).count() > 0) {
            writeln!(text, "\n{title}\n").unwrap();
            for (id, group) in (1..).zip(of_size(size)) {
                writeln!(text, "{id} 1 {}", group.iter().map(usize::to_string).collect::<Vec<_>>().join(" "))
                    .unwrap();
            }
        }
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("system.data");
        std::fs::write(&path, text).unwrap();
        target.try_start(&format!("[particles]\nfile = {path:?}\n{rest}"))
    }

    fn start(&self, target: Target, rest: &str) -> Simulation {
        self.try_start(target, rest).unwrap_or_else(|error| panic!("{error}"))
    }
}

/// Seeded numbers in [0, 1).
fn uniform(seed: u64) -> impl FnMut() -> f64 {
    let mut generator = rand_philox::Philox::from_u64_seed(seed);
    move || rand_philox::u32_to_unit_f64(generator.next_u32())
}

/// `count` sites of a simple cubic lattice that fills `size`, each shaken by up to a tenth of its spacing.
fn shaken_lattice(count: usize, size: DVec3, seed: u64) -> Data {
    let mut cells = (size * (count as f64 / size.element_product()).cbrt()).floor().max(DVec3::ONE);
    while cells.element_product() < count as f64 {
        let widest = (size / cells).max_position();
        cells[widest] += 1.0;
    }
    let mut random = uniform(seed);
    let mut vector = move || DVec3::new(random(), random(), random()) - 0.5;
    let site =
        |index: f64| (DVec3::new(index, index / cells.x, index / cells.x / cells.y) + 1e-9).floor() % cells;
    let positions =
        (0..count).map(|index| (site(index as f64) + 0.5 + 0.2 * vector()) * size / cells).collect();
    Data { size, positions, velocities: (0..count).map(|_| 4.0 * vector()).collect(), ..Data::default() }
}

/// The energy and forces of plain Lennard-Jones by a direct sum over nearest images.
fn direct_sum(atoms: &[Atom], size: DVec3, cutoff: f64) -> (f64, Vec<DVec3>) {
    let (mut energy, mut forces) = (0.0, vec![DVec3::ZERO; atoms.len()]);
    for (i, j) in (0..atoms.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
        let mut separation = atoms[i].position - atoms[j].position;
        separation -= (separation / size).round() * size;
        let r = separation.length();
        if r < cutoff {
            energy += 4.0 * (r.powi(-12) - r.powi(-6));
            let force = (48.0 * r.powi(-14) - 24.0 * r.powi(-8)) * separation;
            (forces[i], forces[j]) = (forces[i] + force, forces[j] - force);
        }
    }
    (energy, forces)
}

/// Checks the present forces against [`direct_sum`]. The scene should have `shift = "force"` off.
#[track_caller]
fn assert_forces_are_direct(simulation: &mut Simulation, target: Target, cutoff: f64, what: &str) {
    let (atoms, size) = (atoms(simulation), box_size(simulation));
    // A pair within rounding of the cutoff may fall on either side of it.
    let blur = target.pick(1e-6, 1e-12);
    let [(_, inner), (energy, outer)] =
        [1.0 - blur, 1.0 + blur].map(|factor| direct_sum(&atoms, size, cutoff * factor));
    for (atom, (inner, outer)) in atoms.iter().zip(inner.iter().zip(&outer)) {
        let error = atom.force.distance(*inner).min(atom.force.distance(*outer));
        assert_near(
            error,
            0.0,
            target.pick(2e-3, 1e-9) * (1.0 + outer.length() / 100.0),
            format_args!("{what}: force on {}", atom.id),
        );
    }
    if inner == outer {
        let found = simulation.sample().unwrap().number("pair_energy").unwrap();
        assert_near(
            found,
            energy,
            target.pick(1e-5, 1e-11) * (atoms.len() as f64 + energy.abs()),
            format_args!("{what}: energy"),
        );
    }
}

/// The mean of a correlated series and its standard error, from twenty blocks.
fn block_mean(series: &[f64]) -> (f64, f64) {
    let means: Vec<f64> = series
        .chunks_exact(series.len() / 20)
        .map(|block| block.iter().sum::<f64>() / block.len() as f64)
        .collect();
    let count = means.len() as f64;
    let mean = means.iter().sum::<f64>() / count;
    (mean, (means.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count * (count - 1.0))).sqrt())
}

/// `count` values of each named reading, `every` steps apart.
fn series<const N: usize>(
    simulation: &mut Simulation,
    names: [&str; N],
    count: usize,
    every: u64,
) -> [Vec<f64>; N] {
    let mut all = names.map(|_| Vec::new());
    for _ in 0..count {
        simulation.advance(every).unwrap();
        let sample = simulation.sample().unwrap();
        all.iter_mut().zip(names).for_each(|(values, name)| values.push(sample.number(name).unwrap()));
    }
    all
}

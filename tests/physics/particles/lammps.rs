//! The cases computed with LAMMPS: forces, energies, pressure, and the state after 100 steps.

use glam::DVec3;

use super::{ALGORITHMS, NO_CUTOFF, assert_forces_are_direct, atoms, rungs};
use crate::support::{Target, assert_near, numeric_rows, reference, set};

on_every_target!(
    lj_liquid,
    kob_andersen,
    lj_2d,
    odd_box,
    morse_table,
    soft,
    lj_expand,
    mie,
    buckingham,
    gauss,
    cosine_angles,
    fene_melt,
    chains,
    rigid_triatomic,
    without_a_cutoff
);

/// A scene of the case's data file, with the constants of its `in.lammps` in `rest`.
fn scene(case: &str, rest: &str) -> String {
    format!("[particles]\nfile = {:?}\n{rest}", reference(&format!("particles/{case}/system.data.gz")))
}

/// `single` has the errors of a plain float32 program in a force, an energy per particle, a
/// coordinate and a velocity; three times those are allowed.
fn matches(
    target: Target,
    case: &str,
    rest: &str,
    kernels: impl IntoIterator<Item = &'static str>,
    single: [f64; 4],
    double: f64,
) {
    let [force, energy, position, velocity] = target.pick(single.map(|error| 3.0 * error), [double; 4]);
    let rows = |file: &str| numeric_rows(&reference(&format!("particles/{case}/{file}")));
    let (forces, thermo, last) = (rows("forces.txt.gz"), rows("thermo.txt"), rows("final.txt.gz"));
    let count = forces.len() as f64;
    for kernel in kernels {
        let mut simulation = target.start(&scene(case, rest));
        set(&mut simulation, "pair.kernel", kernel);
        let start = atoms(&mut simulation);
        assert_eq!(start.len(), forces.len());
        for (atom, row) in start.iter().zip(&forces) {
            assert_eq!(atom.id as f64, row[0]);
            assert_near(
                (atom.force - DVec3::from_slice(&row[1..])).abs().max_element(),
                0.0,
                force,
                format_args!("{kernel}: force on {}", atom.id),
            );
        }
        assert_eq!(thermo.len(), 11);
        for row in &thermo {
            simulation.advance(row[0] as u64 - simulation.step()).unwrap();
            let sample = simulation.sample().unwrap();
            let names = [
                "potential_energy",
                "kinetic_energy",
                "pair_energy",
                "bond_energy",
                "angle_energy",
                "dihedral_energy",
            ];
            for (name, expected) in names.iter().zip(&row[1..]) {
                // LAMMPS counts the tail as pair energy.
                let tail = sample.number("tail_energy").filter(|_| *name == "pair_energy").unwrap_or(0.0);
                assert_near(
                    (sample.number(name).unwrap() + tail) / count,
                    expected / count,
                    energy,
                    format_args!("{kernel}: {name} at {}", row[0]),
                );
            }
            // The last column leaves out constraints, where there are any. LAMMPS takes their virial from
            // the next step's correction, so it is another estimate of ours.
            let pressure = sample.number("pressure").unwrap() - sample.number("constraint_pressure").unwrap();
            assert_near(
                pressure,
                row[row.len() - 1],
                target.pick(10.0 * energy, double),
                format_args!("{kernel}: pressure at {}", row[0]),
            );
        }
        for (atom, row) in atoms(&mut simulation).iter().zip(&last) {
            assert_near(
                (atom.position - DVec3::from_slice(&row[1..])).abs().max_element(),
                0.0,
                position,
                format_args!("{kernel}: position of {}", atom.id),
            );
            assert_near(
                (atom.velocity - DVec3::from_slice(&row[4..])).abs().max_element(),
                0.0,
                velocity,
                format_args!("{kernel}: velocity of {}", atom.id),
            );
        }
    }
}

fn lj_liquid(target: Target) {
    matches(
        target,
        "lj_liquid",
        "[pair]\ncoefficients = [{ types = [1, 1] }]",
        rungs(target),
        [9e-4, 8e-6, 5e-5, 2e-4],
        1e-8,
    );
}

fn kob_andersen(target: Target) {
    let rest = "[pair]\nshift = 'energy'\ncoefficients = [{ types = [1, 1] },\
        { types = [1, 2], epsilon = 1.5, sigma = 0.8, cutoff = 2.0 }, { types = [2, 2], epsilon = 0.5, sigma = 0.88, cutoff = 2.2 }]";
    matches(target, "kob_andersen", rest, rungs(target), [2e-3, 2e-6, 2e-5, 4e-4], 1e-8);
    // The data file has the same coefficients.
    matches(target, "kob_andersen", "[pair]\nshift = 'energy'", ["auto"], [2e-3, 2e-6, 2e-5, 4e-4], 1e-8);
}

fn lj_2d(target: Target) {
    matches(target, "lj_2d", "dimension = 2", rungs(target), [2e-3, 6e-6, 7e-5, 7e-4], 1e-8);
}

fn odd_box(target: Target) {
    let rest = "[dynamics]\ndt = 0.004\n[pair]\ncoefficients = [\
        { types = [1, 3], epsilon = 0.8, sigma = 1.05, cutoff = 2.3 }, { types = [3, 3], epsilon = 1.2, sigma = 1.1, cutoff = 2.6 }]";
    matches(target, "odd_box", rest, rungs(target), [4e-3, 4e-5, 9e-5, 6e-4], 1e-8);
}

/// LAMMPS's own spline is 7e-8 from the function that it tabulates, so double precision gets three times that.
fn morse_table(target: Target) {
    let single = [5e-4, 5e-6, 2e-5, 2e-4];
    let table = format!(
        "[pair]\ncutoff = 2.8\nstyle = 'table'\nfile = {:?}\n",
        reference("particles/morse_table/morse.table.gz")
    );
    matches(target, "morse_table", &table, rungs(target), single, 2.1e-7);
    matches(
        target,
        "morse_table",
        &(table + "keyword = 'MORSE'\ntables_in = 'shared'"),
        ["tuned", "cell-pairs"],
        single,
        2.1e-7,
    );
    let constants = "[pair]\ncutoff = 2.8\ncoefficients = [{ types = [1, 1], alpha = 4, r0 = 1.15 }]\n";
    for style in
        ["style = 'morse'", "style = 'formula'\nformula = 'exp(-2*alpha*(r - r0)) - 2*exp(-alpha*(r - r0))'"]
    {
        matches(target, "morse_table", &format!("{constants}{style}"), ["tuned"], single, 2.1e-7);
    }
}

/// Three types with the entries of the case's `in.lammps`, within the errors that Lennard-Jones is allowed.
fn three_types(target: Target, case: &str, keys: &str, entries: &[&str]) {
    let entries: String = entries.iter().map(|entry| format!("{{ types = {entry} }},")).collect();
    let rest = format!("[dynamics]\ndt = 0.004\n[pair]\n{keys}\ncoefficients = [{entries}]");
    matches(target, case, &rest, ["tuned", "cell-pairs"], [9e-4, 8e-6, 5e-5, 2e-4], 1e-8);
}

fn soft(target: Target) {
    let entries = [
        "[1, 1], epsilon = 10",
        "[2, 2], epsilon = 25, cutoff = 1.7",
        "[3, 3], epsilon = 4, cutoff = 1.2",
        "[1, 3], epsilon = -3, cutoff = 1.5",
    ];
    three_types(target, "soft", "style = 'soft'\ncutoff = 1.4", &entries);
}

fn lj_expand(target: Target) {
    let entries = [
        "[1, 1], sigma = 0.8, delta = 0.2",
        "[2, 2], epsilon = 0.6, sigma = 1.1, delta = -0.15, cutoff = 2.6",
        "[3, 3], epsilon = 1.3, sigma = 0.7, delta = 0.3, cutoff = 1.8",
    ];
    let keys = "style = 'lj/expand'\ncutoff = 2.2\nmix = 'arithmetic'\nshift = 'energy'";
    three_types(target, "lj_expand", keys, &entries);
}

fn mie(target: Target) {
    let entries = [
        "[1, 1], gamma_r = 14, gamma_a = 7",
        "[2, 2], epsilon = 0.7, sigma = 0.95, gamma_r = 10.5, gamma_a = 3.8, cutoff = 2.2",
        "[3, 3], epsilon = 1.2, sigma = 1.02, gamma_r = 18",
    ];
    three_types(target, "mie", "style = 'mie'\ncutoff = 2.5\ntail = true", &entries);
}

/// The other pairs have the defaults.
fn buckingham(target: Target) {
    let entries = [
        "[1, 2], a = 4e4, rho = 0.1, c = 2, cutoff = 2.2",
        "[3, 3], a = 2000, rho = 0.15, c = 0",
        "[1, 3]",
        "[2, 3]",
    ];
    three_types(target, "buckingham", "style = 'buck'\ntail = true", &entries);
}

fn gauss(target: Target) {
    let entries = [
        "[1, 1], epsilon = -8",
        "[2, 2], epsilon = 0.5, b = 2.5, cutoff = 2",
        "[3, 3], epsilon = 0.2, b = 0.7",
    ];
    three_types(target, "gauss", "style = 'gauss'\ncutoff = 2.5\nshift = 'energy'", &entries);
}

fn cosine_angles(target: Target) {
    let rest = "[pair]\nshift = 'energy'\n[bonded]\npair_scale = [0, 0, 0.5]\nbonds = [{ k = 200, r0 = 1 }, { k = 200, r0 = 1 }]\n\
        angles = [{ style = 'cosine', k = 5 }, { style = 'cosine', k = 1.5 }]\n[dynamics]\ndt = 0.002";
    matches(target, "cosine_angles", rest, ["tuned"], [7e-4, 3e-6, 7e-6, 1e-4], 1e-8);
}

fn fene_melt(target: Target) {
    let rest = "[pair]\nstyle = 'wca'\n[bonded]\nbonds = [{ style = 'fene', k = 30, r0 = 1.5 }]";
    matches(target, "fene_melt", rest, ALGORITHMS, [1e-3, 3e-6, 2e-5, 2e-4], 1e-8);
}

/// The data file has the constants.
fn chains(target: Target) {
    let rest = "[pair]\nshift = 'energy'\n[bonded]\npair_scale = [0, 0, 0.5]\n[dynamics]\ndt = 0.002";
    matches(target, "chains", rest, ALGORITHMS, [7e-4, 3e-6, 7e-6, 1e-4], 1e-8);
}

const RIGID: &str = "[pair]\nshift = 'energy'\n[bonded]\nbonds = [{ r0 = 1, rigid = true }]\nangles = [{ theta0 = 75, rigid = true }]\n[dynamics]\ndt = 0.004\n";

pub(super) fn rigid_scene(more_dynamics: &str) -> String {
    scene("rigid_triatomic", &format!("{RIGID}{more_dynamics}"))
}

fn rigid_triatomic(target: Target) {
    matches(target, "rigid_triatomic", RIGID, ["tuned", "all-pairs"], [3e-3, 9e-5, 3e-4, 3e-3], 1e-8);
}

fn without_a_cutoff(target: Target) {
    for kernel in NO_CUTOFF {
        let mut simulation = target.start(&scene("lj_liquid", &format!("[pair]\nkernel = '{kernel}'")));
        simulation.advance(3).unwrap();
        assert_forces_are_direct(&mut simulation, target, f64::INFINITY, kernel);
    }
}

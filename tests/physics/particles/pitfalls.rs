//! Inputs that have broken other simulators. Awkward counts are in `ladder`.

use glam::DVec3;
use mesoscope::{Command, Simulation};

use super::forces::twisted;
use super::lammps::rigid_scene;
use super::{
    ALGORITHMS, Data, DirectSum, PLAIN, THERMOSTATS, act, assert_forces_are_direct, atoms, box_bounds,
    box_size, largest_move, momentum, nearest_image, positions, rungs, series, shaken_lattice,
};
use crate::support::{Target, assert_near, reading, set};

on_every_target!(
    a_gas_condenses,
    short_and_long_cutoffs_in_a_dense_system,
    sides_of_two_cells_and_of_two_cutoffs,
    a_side_below_two_cutoffs_is_refused,
    hot_particles_cross_the_edge,
    a_slab_far_from_the_origin,
    a_lattice_at_rest_under_a_thermostat,
    deleting_and_adding_a_particle,
    an_overlap_stops_the_run,
    a_broken_fene_bond_stops_the_run,
    a_dihedral_with_a_phase,
    rigid_molecules_across_the_edge,
    masses_out_of_order
);

fn a_gas_condenses(target: Target) {
    for kernel in ["tuned", "verlet", "cell-pairs", "pseudo-verlet"] {
        let mut simulation = target.start(&format!(
            "[particles]\ncount = 200\ndensity = 0.06\ntemperature = 0.5\n[pair]\nkernel = '{kernel}'\n\
             coefficients = [{{ epsilon = 1.5 }}]\n[dynamics]\nintegrator = 'rescale'\ndt = 0.01\ndamping = 0.2"
        ));
        simulation.advance(3000).unwrap();
        set(&mut simulation, "pair.coefficients.1.epsilon", "1");
        let energy = reading(&mut simulation, "pair_energy") / 200.0;
        assert!(energy < -3.0, "{kernel}: no droplet, at an energy of {energy}");
        simulation.advance(100).unwrap();
        assert_forces_are_direct(&mut simulation, target, 2.5, kernel);
    }
}

fn short_and_long_cutoffs_in_a_dense_system(target: Target) {
    let mut simulation =
        target.start("[particles]\ncells = [11, 11, 11]\ndensity = 1.2\n[pair]\ncutoff = 1.122");
    simulation.advance(30).unwrap();
    let sums = [1.122, 8.0].map(|cutoff| (cutoff, DirectSum::of(&mut simulation, target, cutoff)));
    for kernel in ALGORITHMS {
        for (cutoff, sum) in &sums {
            set(&mut simulation, "pair.cutoff", &cutoff.to_string());
            set(&mut simulation, "pair.kernel", kernel);
            sum.assert_matches(&mut simulation, target, &format!("{kernel} at {cutoff}"));
        }
    }
}

fn sides_of_two_cells_and_of_two_cutoffs(target: Target) {
    for size in [[5.9; 3], [5.0; 3], [5.0, 12.0, 5.9]].map(DVec3::from_array) {
        let mut simulation =
            shaken_lattice((0.5 * size.element_product()) as usize, size, 1).start(target, "");
        for kernel in rungs(target) {
            set(&mut simulation, "pair.kernel", kernel);
            simulation.advance(30).unwrap();
            assert_forces_are_direct(&mut simulation, target, 2.5, &format!("{size} on {kernel}"));
        }
    }
}

fn a_side_below_two_cutoffs_is_refused(target: Target) {
    let names = |error: mesoscope::Error, cutoff: &str| {
        let named = error.to_string().ends_with(&format!("the largest cutoff that fits is {cutoff}"));
        assert!(error.is_bad_input() && named, "{error}");
    };
    let narrow = shaken_lattice(100, DVec3::new(7.0, 4.9, 7.0), 1);
    names(narrow.try_start(target, "").err().unwrap(), "2.45");

    let [mut refused, mut untouched] = [(); 2].map(|()| narrow.start(target, "[pair]\ncutoff = 2.45"));
    let eightfold = (800.0 / narrow.size.element_product()).to_string();
    for (key, value, fits) in [
        ("pair.cutoff", "2.6", "2.45"),
        ("box.size", "[7, 7, 4.2]", "2.1"),
        ("box.density", &eightfold, "1.225"),
    ] {
        names(refused.apply(&Command::set(key, value).unwrap()).unwrap_err(), fits);
        refused.advance(10).unwrap();
        untouched.advance(10).unwrap();
        assert!(atoms(&mut refused) == atoms(&mut untouched), "{key}");
    }
}

fn hot_particles_cross_the_edge(target: Target) {
    for kernel in ["tuned", "verlet", "pseudo-verlet"] {
        let mut simulation = target.start(&format!(
            "[particles]\ncells = [4, 4, 4]\ndensity = 0.3\ntemperature = 60\n[pair]\nkernel = '{kernel}'\n[dynamics]\ndt = 0.0005"
        ));
        let (start, energy) = (positions(&mut simulation), reading(&mut simulation, "total_energy"));
        for _ in 0..12 {
            simulation.advance(173).unwrap();
            assert_forces_are_direct(&mut simulation, target, 2.5, kernel);
        }
        assert!(largest_move(&start, &positions(&mut simulation)) > 0.7 * box_size(&mut simulation).x);
        assert_near(reading(&mut simulation, "total_energy") / energy, 1.0, 5e-4, kernel);
        assert_near(momentum(&mut simulation).length(), 0.0, target.pick(5e-3, 1e-10), kernel);
    }
}

fn a_slab_far_from_the_origin(target: Target) {
    let size = DVec3::new(8.0, 8.0, 256.0);
    let slab = Data { size, ..shaken_lattice(343, DVec3::splat(8.0), 1) };
    let exact = DirectSum::new(&slab.positions, size, 2.5, PLAIN);
    let error = |origin: DVec3, offset: DVec3| {
        let positions = slab.positions.iter().map(|at| *at + offset).collect();
        let mut simulation = Data { origin, positions, ..slab.clone() }.start(target, "");
        let forces: Vec<DVec3> = atoms(&mut simulation).iter().map(|atom| atom.force).collect();
        largest_move(&forces, &exact.forces)
    };
    let at_the_origin = error(-0.5 * size, DVec3::ZERO);
    assert_near(at_the_origin, 0.0, target.pick(5e-4, 1e-9), "at the origin");
    let far = DVec3::new(3e4, -2e4, 5e4);
    // The file's own digits limit double precision there.
    let allowed = target.pick(2.0 * at_the_origin, 1e-7);
    assert_near(error(far, far + 240.0 * DVec3::Z), 0.0, allowed, "in a box far away");
    assert_near(error(DVec3::ZERO, 240.0 * DVec3::Z), 0.0, allowed, "at the far end of the box");
}

fn a_lattice_at_rest_under_a_thermostat(target: Target) {
    for thermostat in THERMOSTATS {
        let mut simulation = target.start(&format!(
            "[particles]\ncells = [3, 3, 3]\ntemperature = 0\n[dynamics]\nintegrator = '{thermostat}'\ntemperature = 1\ndamping = 0.2"
        ));
        // Langevin's noise gives the centre of mass its thermal share, and no more.
        let allowed = if thermostat == "langevin" { 5.0 * 108f64.sqrt() } else { target.pick(2e-3, 1e-9) };
        for _ in 0..30 {
            simulation.advance(100).unwrap();
            assert_near(momentum(&mut simulation).length(), 0.0, allowed, thermostat);
        }
        // Nosé-Hoover multiplies velocities gradually, and here has only rounding errors to start from.
        if thermostat == "nose_hoover" {
            assert!((0.0..2.0).contains(&reading(&mut simulation, "temperature")));
            continue;
        }
        let [temperatures] = series(&mut simulation, ["temperature"], 50, 20);
        assert_near(temperatures.iter().sum::<f64>() / 50.0, 1.0, 0.1, thermostat);
    }
}

fn deleting_and_adding_a_particle(target: Target) {
    let mut simulation = target.start("[particles]\ncells = [4, 4, 4]\nfractions = [1, 1]\nmasses = [1, 3]");
    let shows = |simulation: &mut Simulation, expected: DVec3, what: &str| {
        assert_near(momentum(simulation).distance(expected), 0.0, target.pick(2e-4, 1e-11), what);
    };
    simulation.advance(5).unwrap();
    let gone = atoms(&mut simulation)[40];
    act(&mut simulation, "{ delete_particle = { id = 41 } }");
    let left = atoms(&mut simulation);
    assert!(left.len() == 255 && left.iter().all(|atom| atom.id != 41));
    shows(&mut simulation, -gone.velocity * [1.0, 3.0][gone.kind - 1], "after deleting");
    act(&mut simulation, "remove_drift");
    shows(&mut simulation, DVec3::ZERO, "cleared");

    let place = gone.position.rem_euclid(box_size(&mut simulation));
    act(
        &mut simulation,
        &format!("{{ add_particle = {{ type = 2, position = {place}, velocity = [1, 0, -2] }} }}"),
    );
    simulation.advance(20).unwrap();
    assert_eq!(atoms(&mut simulation).last().map(|atom| (atom.id, atom.kind)), Some((257, 2)));
    shows(&mut simulation, DVec3::new(3.0, 0.0, -6.0), "after adding");
    assert_forces_are_direct(&mut simulation, target, 2.5, "after adding");
    act(&mut simulation, "remove_drift");
    simulation.advance(20).unwrap();
    shows(&mut simulation, DVec3::ZERO, "cleared again");
}

/// Runs into a blow-up, whose message must have these words and whose state must be a sound one.
fn assert_stops(simulation: &mut Simulation, words: &[&str]) {
    let error = simulation.advance(1000).unwrap_err();
    assert!(!error.is_bad_input() && words.iter().all(|word| error.to_string().contains(word)), "{error}");
    assert!(atoms(simulation).iter().all(|atom| atom.position.is_finite() && atom.velocity.is_finite()));
}

fn an_overlap_stops_the_run(target: Target) {
    let mut data = shaken_lattice(64, DVec3::splat(6.0), 1);
    data.positions[29] = data.positions[6] + 0.1 * DVec3::Y;
    for kernel in ALGORITHMS {
        let mut simulation = data.start(target, &format!("[pair]\nkernel = '{kernel}'"));
        assert_stops(&mut simulation, &["step 0", "particles 7 and 30 overlap, 0.100 apart"]);
        assert_eq!(simulation.step(), 0);
        assert_near(largest_move(&data.positions, &positions(&mut simulation)), 0.0, 1e-8, kernel);
        // The way out that the message names.
        set(&mut simulation, "dynamics.integrator", "fire");
        simulation.advance(100).unwrap();
        assert!(reading(&mut simulation, "potential_energy") < 0.0);
    }
}

fn a_broken_fene_bond_stops_the_run(target: Target) {
    let keys = "[pair]\nstyle = 'wca'\n[bonded]\nbonds = [{ style = 'fene', k = 30, r0 = 1.5 }]";
    let chain = |length: f64| Data {
        groups: vec![vec![1, 2], vec![2, 3]],
        ..Data::new(9.0, [2.0, 3.0, 3.0 + length].map(|x| x * DVec3::X))
    };
    assert_stops(
        &mut chain(1.6).start(target, keys),
        &["step 0", "FENE bond between particles 2 and 3 is 1.600"],
    );

    // A fifth of a length per step takes the bond to 1.2, 1.4 and past its limit.
    let torn = Data { velocities: vec![DVec3::ZERO, DVec3::ZERO, 40.0 * DVec3::X], ..chain(1.0) };
    let (mut stopped, mut sound) = (torn.start(target, keys), torn.start(target, keys));
    assert_stops(&mut stopped, &["step 3", "FENE bond between particles 2 and 3"]);
    sound.advance(2).unwrap();
    assert_eq!(stopped.step(), 2);
    assert_near(largest_move(&positions(&mut sound), &positions(&mut stopped)), 0.0, 1e-8, "the state kept");
    assert_near(
        reading(&mut stopped, "total_energy"),
        reading(&mut sound, "total_energy"),
        1e-3,
        "its energy",
    );
}

fn a_dihedral_with_a_phase(target: Target) {
    let keys =
        "[pair]\ncoefficients = [{ epsilon = 0 }]\n[bonded]\ndihedrals = [{ k = 2, n = 1, phase = 60 }]";
    for (degrees, expected) in [(60.0f64, 4.0), (-60.0, 1.0), (-120.0, 0.0), (180.0, 1.0)] {
        let data = Data { groups: vec![vec![1, 2, 3, 4]], ..Data::new(9.0, twisted(degrees.to_radians())) };
        assert_near(reading(&mut data.start(target, keys), "dihedral_energy"), expected, 1e-5, degrees);
    }
}

fn rigid_molecules_across_the_edge(target: Target) {
    let base = 2.0 * 37.5f64.to_radians().sin();
    for more in ["", "integrator = 'langevin'", "integrator = 'rescale'\npressure = 1"] {
        let mut simulation = target.start(&rigid_scene(more));
        simulation.advance(150).unwrap();
        let (atoms, size) = (atoms(&mut simulation), box_size(&mut simulation));
        let origin = box_bounds(&mut simulation)[0];
        let mut straddling = 0;
        for molecule in atoms.chunks(3) {
            let mut lengths = [(0, 1), (1, 2), (2, 0)].map(|(a, b)| {
                let (a, b) = (molecule[a], molecule[b]);
                let link = nearest_image(a.position - b.position, size);
                let wrapped = (a.position - origin).rem_euclid(size) - (b.position - origin).rem_euclid(size);
                straddling += usize::from(wrapped.length() > 2.0);
                assert_near(
                    link.dot(a.velocity - b.velocity),
                    0.0,
                    target.pick(5e-6, 1e-11),
                    "speed along a rod",
                );
                link.length()
            });
            lengths.sort_by(f64::total_cmp);
            let error = DVec3::from_array(lengths).distance(DVec3::new(1.0, 1.0, base));
            assert_near(error, 0.0, target.pick(1e-6, 1e-11), format_args!("lengths with `{more}`"));
        }
        assert!(straddling > 50);
    }
}

fn masses_out_of_order(target: Target) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("system.data");
    let text = "title\n\n3 atoms\n3 atom types\n0 20 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n\nMasses\n\n3 7\n1 2\n2 5\n\n\
        Atoms\n\n1 1 1 1 1\n2 2 6 1 1\n3 3 11 1 1\n\nVelocities\n\n3 0 0 1\n1 1 0 0\n2 0 1 0\n";
    std::fs::write(&path, text).unwrap();
    let mut simulation = target.start(&format!("[particles]\nfile = {path:?}"));
    assert_near(momentum(&mut simulation).distance(DVec3::new(2.0, 5.0, 7.0)), 0.0, 1e-6, "momentum");
}

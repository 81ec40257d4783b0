//! FIRE: known minima, and starts that overlap.

use glam::DVec3;

use super::lammps::rigid_scene;
use super::{Data, atoms, uniform};
use crate::support::{Target, assert_near, reading, set};

on_every_target!(
    the_icosahedron_of_thirteen,
    random_points_are_pushed_apart,
    rigid_molecules_settle,
    overlapping_chains_keep_their_bonds,
    overlaps_break_no_bond_beside_a_rigid_one
);

/// Hoare and Pal, Adv. Phys. 20, 161 (1971): the lowest energy of 13 atoms is -44.326801.
fn the_icosahedron_of_thirteen(target: Target) {
    let (golden, mut random) = (0.5 + 1.25f64.sqrt(), uniform(1));
    let corners = (0..12).map(|index| {
        let mut corner = [0.0, [1.0, -1.0][index % 2], [golden, -golden][index / 2 % 2]];
        corner.rotate_left(index / 4);
        0.62 * DVec3::from_array(corner) + 0.15 * DVec3::new(random(), random(), random())
    });
    let goal = target.pick(1e-3, 1e-9);
    let mut simulation = Data::new(12.0, corners.chain([DVec3::ZERO]))
        .start(target, &format!("[pair]\ncutoff = 5\n[dynamics]\nintegrator = 'fire'\nmax_force = {goal}"));
    simulation.advance(5000).unwrap();
    assert!(simulation.step() < 1000 && reading(&mut simulation, "converged") == 1.0);
    assert!(atoms(&mut simulation).iter().all(|atom| atom.force.abs().max_element() <= goal));
    assert_near(reading(&mut simulation, "potential_energy"), -44.326801, target.pick(3e-5, 1e-6), "energy");
}

fn random_points_are_pushed_apart(target: Target) {
    let mut random = uniform(2);
    let mut data = Data::new(7.0, (0..280).map(|_| 7.0 * DVec3::new(random(), random(), random())));
    data.positions[1] = data.positions[0] + 0.01 * DVec3::X;
    let mut simulation =
        data.start(target, "[pair]\nshift = 'force'\n[dynamics]\nintegrator = 'fire'\nmax_force = 0.01");
    assert!(reading(&mut simulation, "potential_energy") > 1e20);
    simulation.advance(10_000).unwrap();
    assert_eq!(reading(&mut simulation, "converged"), 1.0);
    assert!(reading(&mut simulation, "potential_energy") < -4.5 * 280.0);

    // Dynamics takes over from rest.
    set(&mut simulation, "dynamics.integrator", "langevin");
    assert_eq!(reading(&mut simulation, "kinetic_energy"), 0.0);
    simulation.advance(600).unwrap();
    assert_near(reading(&mut simulation, "temperature"), 1.0, 0.2, "temperature");
}

fn rigid_molecules_settle(target: Target) {
    let mut simulation = target.start(&rigid_scene("integrator = 'fire'"));
    let [energy, force] = ["potential_energy", "max_force"].map(|name| reading(&mut simulation, name));
    simulation.advance(300).unwrap();
    assert!(reading(&mut simulation, "potential_energy") < energy - 0.5 * 768.0);
    assert!(reading(&mut simulation, "max_force") < 0.05 * force);
}

/// Random walks of 20 beads, which pass through each other and themselves.
fn random_walks(chains: usize, side: f64, bond: f64, seed: u64) -> Data {
    let mut random = uniform(seed);
    let mut vector = move || DVec3::new(random(), random(), random());
    let mut data = Data::new(side, []);
    for bead in 0..20 * chains {
        let place = match data.positions.last().filter(|_| bead % 20 > 0) {
            Some(&last) => {
                data.groups.push(vec![bead, bead + 1]);
                last + bond * (vector() - 0.5).normalize()
            }
            None => side * vector(),
        };
        data.positions.push(place);
    }
    data
}

const FENE: &str = "[pair]\nstyle = 'wca'\n[dynamics]\nintegrator = 'fire'\n[bonded]\nbonds = [{ style = 'fene', k = 30, r0 = 1.5 }]";

fn overlapping_chains_keep_their_bonds(target: Target) {
    // A bond at rest has the energy 20.20258, at the length 0.9609.
    let places = [
        [11.317, 6.136, 11.715],
        [11.678, 5.236, 11.712],
        [11.329, 5.319, 10.811],
        [11.474, 5.461, 11.759],
        [11.665, 5.768, 10.86],
    ];
    let walk = Data {
        groups: (1..5).map(|id| vec![id, id + 1]).collect(),
        ..Data::new(12.0, places.map(DVec3::from))
    };
    let mut simulation = walk.start(target, FENE);
    simulation.advance(1000).unwrap();
    assert_near(reading(&mut simulation, "potential_energy"), 80.8103, 1e-4, "five beads");

    for (seed, bond) in (1..).zip([0.97, 0.97, 0.97, 0.5, 1.3, 1.49]) {
        let mut simulation = random_walks(15, 7.07, bond, seed).start(target, FENE);
        assert!(reading(&mut simulation, "pair_energy") > 1e8);
        simulation.advance(600).unwrap_or_else(|error| panic!("bonds of {bond}: {error}"));
        assert!(reading(&mut simulation, "potential_energy") < 21.0 * 285.0, "bonds of {bond}");
    }
}

fn overlaps_break_no_bond_beside_a_rigid_one(target: Target) {
    for (seed, rod) in (1..).zip([1.0, 1.0, 0.3]) {
        let mut data = random_walks(10, 7.0, 1.0, seed);
        // Every other bond is of the second type, whose ends are moved to its length.
        for pair in data.positions.chunks_mut(2) {
            let (middle, half) = (0.5 * (pair[0] + pair[1]), 0.5 * rod * (pair[1] - pair[0]));
            let shift = if rod < 1.0 { 0.4 * middle } else { DVec3::ZERO };
            pair.copy_from_slice(&[middle - half - shift, middle + half - shift]);
        }
        data.second_type = (0..190).filter(|bond| bond % 19 % 2 == 0).collect();
        let scene =
            FENE.replace("}]", &format!("}}, {{ r0 = {rod}, rigid = true }}]\npair_scale = [0, 1, 1]"));
        let mut simulation = data.start(target, &scene);
        simulation.advance(600).unwrap_or_else(|error| panic!("rods of {rod}: {error}"));
        assert!(reading(&mut simulation, "potential_energy") < 25.0 * 90.0, "rods of {rod}");
    }
}

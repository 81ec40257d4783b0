//! FIRE: known minima, and starts that overlap.

use glam::DVec3;

use super::lammps::rigid_scene;
use super::{Data, atoms, uniform};
use crate::support::{Target, assert_near, reading, set};

on_every_target!(the_icosahedron_of_thirteen, random_points_are_pushed_apart, rigid_molecules_settle);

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

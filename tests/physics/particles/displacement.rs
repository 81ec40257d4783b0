//! The mean-square displacement: unwrapped, in lengths, and about the centre of mass.

use glam::DVec3;

use super::{act, atoms, box_size, positions};
use crate::support::{Target, assert_near, reading, set};

on_every_target!(
    displacements_are_unwrapped,
    free_particles_diffuse_as_langevin_predicts,
    the_centre_is_that_of_the_mobile_masses,
    a_drifting_crystal_does_not_diffuse,
    a_changing_box_keeps_the_lengths_travelled
);

fn displacements_are_unwrapped(target: Target) {
    let mut simulation =
        target.start("[particles]\ncount = 100\ndensity = 0.2\ntemperature = 9\n[dynamics]\ndt = 0.002");
    simulation.advance(50).unwrap();
    assert_eq!(simulation.sample().unwrap().number("msd"), None);
    set(&mut simulation, "observe.msd", "true");
    for _ in 0..2 {
        let start = positions(&mut simulation);
        simulation.advance(2000).unwrap();
        set(&mut simulation, "pair.cutoff", "2.2");
        simulation.advance(500).unwrap();
        let squares =
            start.iter().zip(positions(&mut simulation)).map(|(start, now)| start.distance_squared(now));
        let expected = squares.sum::<f64>() / 100.0;
        assert!(expected > 40.0, "{expected}");
        assert_near(reading(&mut simulation, "msd"), expected, target.pick(1e-4, 1e-10), "msd");
        act(&mut simulation, "reset_displacement");
    }
}

/// Ornstein and Uhlenbeck: `6 T τ² (t/τ - 1 + exp(-t/τ)) / m`.
fn free_particles_diffuse_as_langevin_predicts(target: Target) {
    let mut simulation = target.start(
        "[particles]\ncount = 4000\ntemperature = 1.5\nmasses = [2]\n[pair]\ncutoff = 1\ncoefficients = [{ epsilon = 0 }]\n\
         [dynamics]\nintegrator = 'langevin'\ndamping = 0.4\ndt = 0.02\n[observe]\nmsd = true",
    );
    for steps in [5, 30, 200] {
        simulation.advance(steps - simulation.step()).unwrap();
        let t = steps as f64 * 0.02 / 0.4;
        let expected = 6.0 * 1.5 * 0.16 * (t - 1.0 + (-t).exp()) / 2.0;
        // Four standard errors of the mean of 12,000 squared normal numbers.
        assert_near(reading(&mut simulation, "msd") / expected, 1.0, 4.0 * (2.0f64 / 12_000.0).sqrt(), steps);
    }
}

fn the_centre_is_that_of_the_mobile_masses(target: Target) {
    let mut simulation = target.start(
        "[particles]\ncount = 60\ndensity = 0.05\nfractions = [1, 1, 1]\nmasses = [1, 5, 2]\n[observe]\nmsd = true",
    );
    act(&mut simulation, "{ pin = { type = 3 } }");
    act(&mut simulation, "{ add_velocity = [2, 0, 1] }");
    let start = positions(&mut simulation);
    simulation.advance(500).unwrap();
    // The particles stay the same, and so do their origins.
    act(&mut simulation, "{ retype = { type = 2, center = [0, 0, 0], radius = 3 } }");
    act(&mut simulation, "{ unpin = {} }");
    act(&mut simulation, "{ pin = { type = 3 } }");
    let mobile = atoms(&mut simulation).into_iter().zip(start).filter(|(atom, _)| atom.kind < 3);
    let moves: Vec<_> =
        mobile.map(|(atom, start)| (atom.position - start, [1.0, 5.0][atom.kind - 1])).collect();
    let centre = moves.iter().map(|(step, mass)| *step * *mass).sum::<DVec3>()
        / moves.iter().map(|(_, mass)| mass).sum::<f64>();
    let expected =
        moves.iter().map(|(step, _)| step.distance_squared(centre)).sum::<f64>() / moves.len() as f64;
    assert!(centre.length() > 2.0);
    assert_near(reading(&mut simulation, "msd"), expected, target.pick(1e-4, 1e-10), "msd");
}

/// A deleted particle takes its momentum along.
fn a_drifting_crystal_does_not_diffuse(target: Target) {
    let mut simulation =
        target.start("[particles]\ncells = [4, 4, 4]\ndensity = 1\ntemperature = 0.4\n[observe]\nmsd = true");
    simulation.advance(100).unwrap();
    act(&mut simulation, "{ delete_particles = { id = 5 } }");
    act(&mut simulation, "{ add_velocity = [0.1, 0, 0] }");
    simulation.advance(1000).unwrap();
    let msd = reading(&mut simulation, "msd");
    assert_near(msd, 0.004, 0.001, "from the sites of the lattice");
    act(&mut simulation, "{ add_particle = { position = [0.79, 0.01, 0.01] } }");
    assert_near(
        reading(&mut simulation, "msd") / msd,
        255.0 / 256.0,
        1e-4,
        "with a particle that has not moved",
    );
}

/// Free particles go `∫ v dt` through the gas around them, however the box stretches meanwhile.
fn a_changing_box_keeps_the_lengths_travelled(target: Target) {
    let mut simulation = target.start(
        "[particles]\ncount = 2000\ndensity = 0.1\ntemperature = 1\n[pair]\ncutoff = 1\ncoefficients = [{ epsilon = 0 }]\n[observe]\nmsd = true",
    );
    let speed_squared = reading(&mut simulation, "kinetic_energy") / 1000.0;
    simulation.advance(200).unwrap();
    set(&mut simulation, "box.size", "[40, 20, 60]");
    simulation.advance(200).unwrap();
    assert_near(reading(&mut simulation, "msd") / (4.0 * speed_squared), 1.0, 1e-4, "across a command");

    act(&mut simulation, "reset_displacement");
    for (key, value) in
        [("integrator", "rescale"), ("damping", "0.02"), ("pressure", "0.004"), ("pressure_damping", "10")]
    {
        set(&mut simulation, &format!("dynamics.{key}"), value);
    }
    let mut way = 0.0;
    for _ in 0..400 {
        simulation.advance(5).unwrap();
        way += 0.025 * (reading(&mut simulation, "kinetic_energy") / 1000.0).sqrt();
    }
    assert!(box_size(&mut simulation).x > 60.0);
    assert_near(reading(&mut simulation, "msd") / (way * way), 1.0, 0.03, "under the barostat");
}

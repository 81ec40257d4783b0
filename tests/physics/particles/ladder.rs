//! Every kernel gives the same forces, for any count and any box, and when switched in mid-run.

use glam::DVec3;

use super::{
    ALGORITHMS, DirectSum, NO_CUTOFF, assert_forces_are_direct, box_size, largest_move, positions, rungs,
    shaken_lattice, uniform,
};
use crate::support::{Target, assert_near, set};

on_every_target!(any_count, any_box, switching_between_steps, molecules_without_a_cutoff);

fn any_count(target: Target) {
    for count in [1, 2, 31, 33, 257] {
        let data = shaken_lattice(count, DVec3::splat(if count < 100 { 5.5 } else { 8.5 }), count as u64);
        let with_cutoff = rungs(target).map(|kernel| (kernel, 2.5));
        for (kernel, cutoff) in with_cutoff.chain(NO_CUTOFF.map(|kernel| (kernel, f64::INFINITY))) {
            let mut simulation = data.start(target, &format!("[pair]\nkernel = '{kernel}'"));
            simulation.advance(25).unwrap();
            assert_forces_are_direct(&mut simulation, target, cutoff, &format!("{count} on {kernel}"));
        }
    }
}

/// Seeded shapes from two cells a side upwards, with and without walls, at several skins.
fn any_box(target: Target) {
    let mut random = uniform(5);
    for case in 0..12 {
        let cutoff = 1.2 + 1.6 * random();
        let size = DVec3::from_array([(); 3].map(|()| 2.0 * cutoff + 0.5 + 12.0 * random().powi(2)));
        let count = (size.element_product() * (0.05 + 0.6 * random())).clamp(2.0, 600.0) as usize;
        let (walls, skin) =
            ([0, 1, 2].map(|axis| case % 3 == 2 && (case >> axis) % 2 == 1), random().powi(2));
        let sides = walls.map(|wall| if wall { "wall" } else { "periodic" });
        let images = DVec3::select(walls.into(), 100.0 * size, size);
        let mut simulation = shaken_lattice(count, size, case)
            .start(target, &format!("[box]\nsides = {sides:?}\n[pair]\ncutoff = {cutoff}\nskin = {skin}"));
        for kernel in ALGORITHMS {
            set(&mut simulation, "pair.kernel", kernel);
            simulation.advance(30).unwrap();
            let what = format!("{count} in {size:.2} with {sides:?}, skin {skin:.2}, on {kernel}");
            let positions = positions(&mut simulation);
            let mut sum = DirectSum::new(&positions, images, cutoff, target);
            for (force, at) in sum.forces.iter_mut().zip(positions) {
                *force -= 400.0 * (at - at.clamp(DVec3::ZERO, size)) * DVec3::from(glam::BVec3::from(walls));
            }
            sum.assert_matches(&mut simulation, target, &what);
        }
    }
}

fn switching_between_steps(target: Target) {
    let scene = "[particles]\ncells = [5, 5, 6]\ntemperature = 2\n[pair]\nshift = 'force'";
    let (mut switched, mut steady) = (target.start(scene), target.start(scene));
    for kernel in rungs(target) {
        set(&mut switched, "pair.kernel", kernel);
        switched.advance(7).unwrap();
        steady.advance(7).unwrap();
        let apart = largest_move(&positions(&mut steady), &positions(&mut switched));
        assert_near(apart, 0.0, target.pick(1e-4, 1e-11), kernel);
    }
}

/// In a walled box smaller than the cutoff, every pair counts either way.
fn molecules_without_a_cutoff(target: Target) {
    let run = |kernel: &str| {
        let mut simulation = target.start(&format!(
            "[particles]\ncells = [4, 3, 3]\nchain_length = 6\n[box]\nsides = ['wall', 'wall', 'wall']\n\
             [pair]\ncutoff = 8\nkernel = '{kernel}'"
        ));
        assert!(box_size(&mut simulation).length() < 7.0);
        simulation.advance(50).unwrap();
        positions(&mut simulation)
    };
    let expected = run("tuned");
    for kernel in NO_CUTOFF {
        assert_near(largest_move(&expected, &run(kernel)), 0.0, target.pick(1e-4, 1e-11), kernel);
    }
}

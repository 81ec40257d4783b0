//! The same scene gives the same bits, however it is run and whoever looks.

use mesoscope::{Backend, Sample, Simulation};

use super::{ALGORITHMS, Atom, atoms};
use crate::support::{Target, set};

on_every_target!(on_every_algorithm, under_every_integrator, with_molecules, another_seed_is_another_run);

const STEPS: u64 = 60;
/// Several chunks of work for the threads, and several rebuilds of the lists.
const LIQUID: &str = "[particles]\ncells = [7, 7, 7]\ntemperature = 3\nfractions = [2, 1]\nmasses = [1, 2]\n";

fn outcome(target: Target, scene: &str, run: impl Fn(&mut Simulation)) -> (Vec<Atom>, Sample) {
    let mut simulation = target.start(scene);
    run(&mut simulation);
    assert_eq!(simulation.step(), STEPS);
    (atoms(&mut simulation), simulation.sample().unwrap())
}

fn assert_reproducible(target: Target, scene: &str) {
    let at_once = |simulation: &mut Simulation| simulation.advance(STEPS).unwrap();
    let watched = |simulation: &mut Simulation| {
        for batch in [1, 1, 2, 0, 3, 17, 1, 8, 27] {
            simulation.sample().unwrap();
            simulation.advance(batch).unwrap();
            if batch > 2 {
                atoms(simulation);
                set(simulation, "view.colour", "speed");
                set(simulation, "observe.msd", "true");
                simulation.sample().unwrap();
                set(simulation, "observe.msd", "false");
            }
        }
    };
    let expected = if target.backend == Backend::Cpu {
        let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let [alone, shared] = [1, 3].map(|threads| pool(threads).install(|| outcome(target, scene, at_once)));
        assert!(alone == shared, "the number of threads changed {scene}");
        alone
    } else {
        outcome(target, scene, at_once)
    };
    assert!(outcome(target, scene, watched) == expected, "batches or looks changed {scene}");
}

fn on_every_algorithm(target: Target) {
    for kernel in ALGORITHMS {
        let cells = if kernel == "all-pairs" { "[5, 5, 5]" } else { "[7, 7, 7]" };
        assert_reproducible(
            target,
            &format!("{}[pair]\nkernel = '{kernel}'", LIQUID.replace("[7, 7, 7]", cells)),
        );
    }
}

fn under_every_integrator(target: Target) {
    for keys in [
        "integrator = 'langevin'\nremove_drift_every = 7",
        "integrator = 'rescale'\npressure = 20\npressure_damping = 0.5",
        "integrator = 'nose_hoover'\n[[event]]\nstep = 30\nset = { dynamics.integrator = 'fire' }",
    ] {
        assert_reproducible(target, &format!("{LIQUID}[dynamics]\n{keys}"));
    }
}

fn with_molecules(target: Target) {
    assert_reproducible(target, &super::lammps::rigid_scene("integrator = 'rescale'"));
    assert_reproducible(
        target,
        "[particles]\ncount = 1200\ndensity = 0.3\nchain_length = 12\n[box]\nsides = ['periodic', 'periodic', 'wall']\n\
         gravity = [0, 0, -1]\n[bonded]\nangles = [{ k = 2, theta0 = 120 }]\ndihedrals = [{ k = 0.2, n = 3 }]",
    );
}

fn another_seed_is_another_run(target: Target) {
    let run = |seed: u32| {
        let scene = format!(
            "[particles]\ncells = [3, 3, 3]\ntemperature = 0\nseed = {seed}\n[dynamics]\nintegrator = 'langevin'"
        );
        outcome(target, &scene, |simulation| simulation.advance(STEPS).unwrap()).0
    };
    assert!(run(1).iter().zip(run(2)).all(|(first, second)| first.position != second.position));
}

//! A run that resumes from a checkpoint goes on as if it had never stopped.

use std::path::Path;

use mesoscope::{Backend, Options, Precision, Scene, Simulation};

use super::{NO_CUTOFF, act, atoms, rungs};
use crate::support::{Target, assert_near, reading, reference, set};

on_every_target!(
    on_every_rung,
    under_every_integrator,
    after_a_barostat_has_moved_the_cells,
    after_lists_have_overflowed,
    with_molecules_and_walls,
    after_commands_and_before_events,
    when_the_files_of_the_scene_are_gone,
    a_converged_run_stays_converged,
    on_the_cpu_and_in_the_other_precision,
);

const LIQUID: &str = "[particles]\ncells = [6, 6, 6]\ntemperature = 3\nfractions = [2, 1]\nmasses = [1, 2]\n";

fn resumed(path: &Path, options: &Options) -> Simulation {
    Simulation::new(&Scene::load(path).unwrap(), options).unwrap_or_else(|error| panic!("{error}"))
}

/// Takes 60 steps, and so does a copy that resumes from here.
pub(super) fn assert_copy_goes_on_alike(target: Target, simulation: &mut Simulation) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.ckpt");
    simulation.save(&path).unwrap();
    let [first, second] = [simulation, &mut resumed(&path, &target.options())].map(|run| {
        run.advance(60).unwrap();
        (run.sample().unwrap(), run.particles().unwrap())
    });
    assert_eq!(first, second);
}

/// Stops twice on the way, each time in the middle of the lists' life, and compares everything.
fn assert_resumes(target: Target, mut straight: Simulation, what: &str) {
    let folder = tempfile::tempdir().unwrap();
    let [path, other] = ["a.ckpt", "b.ckpt"].map(|name| folder.path().join(name));
    let mut options = target.options();
    options.precision = None;
    straight.save(&path).unwrap();
    for steps in [13, 17] {
        let mut again = resumed(&path, &options);
        assert!(again.sample().unwrap() == straight.sample().unwrap(), "{what}");
        straight.advance(steps).unwrap();
        again.advance(steps).unwrap();
        assert!(again.sample().unwrap() == straight.sample().unwrap(), "{what}");
        assert!(atoms(&mut again) == atoms(&mut straight), "{what}");
        again.save(&path).unwrap();
    }
    straight.save(&other).unwrap();
    assert!(std::fs::read(path).unwrap() == std::fs::read(other).unwrap(), "{what}");
}

fn assert_resumes_after(target: Target, steps: u64, scene: &str) {
    let mut simulation = target.start(scene);
    simulation.advance(steps).unwrap();
    assert_resumes(target, simulation, scene);
}

fn on_every_rung(target: Target) {
    for kernel in
        rungs(target).chain(NO_CUTOFF.into_iter().take(if target.backend == Backend::Cuda { 3 } else { 1 }))
    {
        assert_resumes_after(target, 11, &format!("{LIQUID}[pair]\nkernel = '{kernel}'"));
    }
    assert_resumes_after(target, 0, &format!("{LIQUID}[pair]\nstale_lists = 9"));
}

fn under_every_integrator(target: Target) {
    for keys in [
        "integrator = 'langevin'\nremove_drift_every = 7\n[observe]\nmsd = true",
        "integrator = 'rescale'",
        "integrator = 'nose_hoover'",
        "integrator = 'nose_hoover'\n[[event]]\nstep = 5\nset = { dynamics.integrator = 'fire' }",
    ] {
        assert_resumes_after(target, 22, &format!("{LIQUID}[dynamics]\n{keys}"));
    }
}

fn after_a_barostat_has_moved_the_cells(target: Target) {
    for kernel in ["tuned", "pseudo-verlet"] {
        let mut simulation = target.start(&format!(
            "[particles]\ncells = [6, 6, 6]\ndensity = 0.3\n[pair]\nkernel = '{kernel}'\n\
             [dynamics]\nintegrator = 'rescale'\npressure = 20\npressure_damping = 0.05"
        ));
        simulation.advance(45).unwrap();
        assert!(reading(&mut simulation, "density") > 0.3 / 0.95f64.powi(3));
        assert_resumes(target, simulation, kernel);
    }
}

/// A drop in a large box has far more neighbours than the mean density allows for.
fn after_lists_have_overflowed(target: Target) {
    for kernel in ["tuned", "verlet", "cell-pairs"] {
        assert_resumes_after(
            target,
            11,
            &format!("{LIQUID}[box]\nsize = [40, 40, 40]\n[pair]\nkernel = '{kernel}'"),
        );
    }
}

fn with_molecules_and_walls(target: Target) {
    assert_resumes_after(target, 11, &super::lammps::rigid_scene("integrator = 'rescale'"));
    // The second kernel leaves the particles in the order that the first gave them.
    assert_resumes_after(
        target,
        11,
        "[particles]\ncount = 600\ndensity = 0.3\nchain_length = 12\n[box]\nsides = ['periodic', 'periodic', 'wall']\n\
         gravity = [0, 0, -1]\n[bonded]\nangles = [{ k = 2, theta0 = 120 }]\ndihedrals = [{ k = 0.2, n = 3 }]\n\
         [[event]]\nstep = 20\nset = { pair.kernel = 'verlet' }",
    );
    assert_resumes_after(target, 11, "[particles]\ncells = [16, 10]");
}

fn after_commands_and_before_events(target: Target) {
    let events = "[[event]]\nstep = 5\naction = { add_velocity = [1, 0, 0] }\n\
                  [[event]]\nstep = 12\naction = { delete_particle = { id = 9 } }\n\
                  [[event]]\nstep = 15\nset = { box.density = 0.8 }\n\
                  [[event]]\nstep = 30\nset = { pair.cutoff = 2, particles.masses = [3, 1] }\naction = 'remove_drift'";
    let mut simulation = target.start(&format!("{LIQUID}[observe]\nmsd = true\n{events}"));
    simulation.advance(7).unwrap();
    act(&mut simulation, "{ delete_particle = { id = 100 } }");
    set(&mut simulation, "dynamics.dt", "0.004");
    set(&mut simulation, "box.density", "0.83");
    simulation.advance(5).unwrap();
    assert_resumes(target, simulation, "commands");
}

fn when_the_files_of_the_scene_are_gone(target: Target) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("later")).unwrap();
    for (from, to) in
        [("system.data.gz", "s.data.gz"), ("morse.table.gz", "é t.gz"), ("morse.table.gz", "later/é t.gz")]
    {
        std::fs::copy(reference("particles/morse_table").join(from), folder.path().join(to)).unwrap();
    }
    let scene = "[particles]\nfile = 's.data.gz'\n[pair]\nstyle = 'table'\nfile = 'é t.gz'\n\
                 [[event]]\nstep = 20\nset = { pair.file = 'later/é t.gz' }";
    std::fs::write(folder.path().join("scene.toml"), scene).unwrap();
    let start = || resumed(&folder.path().join("scene.toml"), &target.options());
    let (mut straight, mut orphan) = (start(), start());
    straight.advance(30).unwrap();
    drop(folder);

    let kept = tempfile::tempdir().unwrap();
    let path = kept.path().join("a.ckpt");
    orphan.advance(7).unwrap();
    orphan.save(&path).unwrap();
    let mut again = resumed(&path, &target.options());
    again.advance(23).unwrap();
    assert!(atoms(&mut again) == atoms(&mut straight));
    assert_resumes(target, resumed(&path, &target.options()), "tables");
}

fn a_converged_run_stays_converged(target: Target) {
    let scene =
        "[particles]\ncells = [3, 3, 3]\nfractions = [1]\n[dynamics]\nintegrator = 'fire'\nmax_force = 0.01";
    assert_resumes_after(target, 100, scene);
}

fn on_the_cpu_and_in_the_other_precision(target: Target) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.ckpt");
    let scene = format!("{LIQUID}[dynamics]\nintegrator = 'langevin'\n[observe]\nmsd = true");
    for precision in [Precision::Single, Precision::Double] {
        let other = Target { backend: Backend::Cpu, precision };
        for (from, to) in [(target, other), (other, target)] {
            let mut first = from.start(&scene);
            first.advance(21).unwrap();
            first.save(&path).unwrap();
            let mut second = resumed(&path, &to.options());
            for simulation in [&mut first, &mut second] {
                simulation.advance(10).unwrap();
            }
            for (one, other) in atoms(&mut first).iter().zip(atoms(&mut second)) {
                assert_near(one.position.distance(other.position), 0.0, 1e-5, "position");
                assert_near(one.velocity.distance(other.velocity), 0.0, 1e-3, "velocity");
            }
            for (name, tolerance) in [("time", 0.0), ("msd", 1e-6), ("heat", 1e-2), ("energy_error", 1e-2)] {
                assert_near(reading(&mut second, name), reading(&mut first, name), tolerance, name);
            }
        }
    }
}

//! Keys that follow a formula of time.

use mesoscope::{Options, Scene, Simulation};

use crate::support::{Target, set};

on_every_target!(
    a_formula_gives_the_bits_of_the_commands_that_it_stands_for,
    a_run_with_formulas_resumes_and_is_saved,
    a_relaxation_follows_a_field_that_rises_with_the_step,
);

const MELT: &str = "formula_every = 8
[particles]\ncells = [4, 4, 4]\ndensity = 0.8
[dynamics]\nintegrator = 'langevin'\ndt = 0.00390625";
const LATTICE: &str = "formula_every = 8
[nematic]\nsize = [6, 5, 4]\nstart = 'random'
[relax]\nmethod = 'model_a'\ndt = 0.00390625";

/// A scene, a key, a formula, and the same as a function of the step. No rounding tells the two apart.
type Case = (&'static str, &'static str, &'static str, fn(f64) -> f64);

const CASES: [Case; 4] = [
    (MELT, "dynamics.temperature", "1.5 - 4 * t", |step| 1.5 - step / 64.0),
    (MELT, "box.density", "0.75 + step / 1024", |step| 0.75 + step / 1024.0),
    (MELT, "dynamics.remove_drift_every", "1 + floor(step / 10)", |step| 1.0 + (step / 10.0).floor()),
    (LATTICE, "nematic.electric.field.3", "8 * t", |step| step / 32.0),
];

fn a_formula_gives_the_bits_of_the_commands_that_it_stands_for(target: Target) {
    for (scene, key, formula, value) in CASES {
        let [mut followed, mut steered] = [scene; 2].map(|scene| target.start(scene));
        set(&mut followed, key, formula);
        [3, 13, 1, 19].into_iter().for_each(|steps| followed.advance(steps).unwrap());
        set(&mut steered, key, &value(0.0).to_string());
        for step in (0..36).step_by(8) {
            set(&mut steered, key, &value(step as f64).to_string());
            steered.advance(8.min(36 - step)).unwrap();
        }
        assert_eq!(followed.sample(), steered.sample(), "{key}");

        // A number ends the formula.
        for simulation in [&mut followed, &mut steered] {
            set(simulation, key, &value(32.0).to_string());
            simulation.advance(20).unwrap();
        }
        assert_eq!(followed.sample(), steered.sample(), "{key}");
    }
}

fn a_run_with_formulas_resumes_and_is_saved(target: Target) {
    let folder = tempfile::tempdir().unwrap();
    for (text, key, formula, _) in CASES {
        let mut scene = Scene::parse(text).unwrap();
        scene.set(key, formula).unwrap();
        let mut unbroken = Simulation::new(&scene, &target.options()).unwrap();
        // Between two evaluations, and at one.
        let files = [("a.toml", 0), ("b.ckpt", 11), ("c.ckpt", 5)].map(|(name, steps)| {
            unbroken.advance(steps).unwrap();
            unbroken.save(folder.path().join(name)).unwrap();
            folder.path().join(name)
        });
        unbroken.advance(14).unwrap();
        assert!(std::fs::read_to_string(&files[0]).unwrap().contains(formula));
        for file in files {
            let mut resumed = Simulation::new(&Scene::load(&file).unwrap(), &target.options()).unwrap();
            resumed.advance(30 - resumed.step()).unwrap();
            assert_eq!(resumed.sample(), unbroken.sample(), "{key}: {file:?}");
        }
    }
}

/// It starts converged, and without a formula it would take no step.
fn a_relaxation_follows_a_field_that_rises_with_the_step(target: Target) {
    let scene = |field: &str| {
        format!("[nematic]\nsize = [2, 2, 2]\nstart.director = [0, 0, 1]\nelectric.field = [0, 0, {field}]")
    };
    let (mut ramp, mut last) =
        (target.start(&scene("'min(1, floor(step / 200) / 2)'")), target.start(&scene("1")));
    let before = ramp.sample().unwrap().number("order").unwrap();
    ramp.advance(1000).unwrap();
    last.advance(1000).unwrap();
    let [found, expected] = [&mut ramp, &mut last].map(|run| run.sample().unwrap().number("order").unwrap());
    assert_eq!(ramp.step(), 1000);
    assert!((found - expected).abs() < 1e-4 && expected > before + 1e-3, "{before} {found} {expected}");
    assert!(target.start(&scene("'t'")).take_notices().iter().any(|notice| notice.contains("stands still")));
}

#[test]
fn a_value_that_becomes_invalid_stops_the_run_until_the_key_is_set() {
    let scene = Scene::parse(&format!("{MELT}\ntemperature = '1 - step / 20'")).unwrap();
    let mut simulation = Simulation::new(&scene, &Options::default()).unwrap();
    for _ in 0..2 {
        let error = simulation.advance(100).unwrap_err().to_string();
        let place =
            "at step 24, under dynamics.temperature = \"1 - step / 20\": scene:8: dynamics.temperature: must";
        assert!(error.starts_with(place) && simulation.step() == 24, "{error}");
    }
    set(&mut simulation, "dynamics.temperature", "0.1");
    simulation.advance(10).unwrap();
}

#[test]
fn mistakes_in_formulas_are_named() {
    for (key, formula, words) in [
        ("dynamics.temperature", "2 * time", "unknown name `time`"),
        ("dynamics.temperature", "2 t", "expected an operator"),
        ("dynamics.temperature", "2 * T", "a formula of `t` or `step`"),
        ("box.gravity", "[0, 0, 0.1 * t]", "needs quotes"),
        ("dynamics.temperature", "1 / t", "must be a finite number"),
        ("dynamics.remove_drift_every", "1 + t", "expected a whole number"),
        ("particles.temperature", "1 + t", "particles"),
        ("view.zoom", "1 + t", "expected a number"),
        ("formula_every", "0", "must be at least 1"),
    ] {
        let mut scene = Scene::parse(MELT).unwrap();
        let run =
            scene.set(key, formula).and_then(|()| Simulation::new(&scene, &Options::default())?.advance(9));
        let error = run.unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(words), "{formula}: {error}");
    }
}

#[test]
fn a_formula_that_is_set_on_a_checkpoint_counts_from_the_start_of_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = Simulation::new(&Scene::parse(MELT).unwrap(), &Options::default()).unwrap();
    first.advance(5).unwrap();
    first.save(folder.path().join("a.ckpt")).unwrap();
    let mut scene = Scene::load(folder.path().join("a.ckpt")).unwrap();
    scene.set("box.density", "step / 8").unwrap();
    let mut resumed = Simulation::new(&scene, &Options::default()).unwrap();
    assert!((resumed.sample().unwrap().number("density").unwrap() - 0.625).abs() < 1e-12);
}

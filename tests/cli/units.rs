//! A run in physical units is the reduced run of the same substance.

use serde_json::Value;

use crate::{Desk, number};

/// Argon's σ, ε/k and mass, in metres, kelvins and kilograms.
const ARGON: [f64; 3] = [3.405e-10, 119.8, 39.948 * DALTON];
const DALTON: f64 = 1.660_539e-27;
const BOLTZMANN: f64 = 1.380_649e-23;

/// The units of length, time, mass, energy and pressure in SI, from their definitions.
const SYSTEMS: [(&str, [f64; 5]); 6] = [
    ("real", [1e-10, 1e-15, DALTON, 4184.0 / 6.022_141e23, 101_325.0]),
    ("metal", [1e-10, 1e-12, DALTON, 1.602_177e-19, 1e5]),
    ("si", [1.0; 5]),
    ("cgs", [1e-2, 1.0, 1e-3, 1e-7, 0.1]),
    ("micro", [1e-6, 1e-6, 1e-15, 1e-15, 1e3]),
    ("nano", [1e-9, 1e-9, 1e-21, 1e-21, 1e6]),
];

/// What 1 in reduced units is in a scene's.
#[derive(Clone, Copy)]
struct Scales {
    length: f64,
    time: f64,
    mass: f64,
    energy: f64,
    degree: f64,
    pressure: f64,
}

impl Scales {
    const REDUCED: Self = Self { length: 1.0, time: 1.0, mass: 1.0, energy: 1.0, degree: 1.0, pressure: 1.0 };

    fn of_argon([length, time, mass, energy, pressure]: [f64; 5]) -> Self {
        let ([sigma, degree, own], epsilon) = (ARGON, ARGON[1] * BOLTZMANN);
        Self {
            length: sigma / length,
            time: sigma * (own / epsilon).sqrt() / time,
            mass: own / mass,
            energy: epsilon / energy,
            degree,
            pressure: epsilon / sigma.powi(3) / pressure,
        }
    }

    fn argon(self, units: &str, more: &str) -> String {
        let Self { length, time, mass, energy, degree, .. } = self;
        format!(
            "units = '{units}'
            particles = {{ cells = [3, 3, 3], density = {:e}, masses = [{mass:e}], temperature = {degree:e} }}
            pair = {{ coefficients = [{{ epsilon = {energy:e}, sigma = {length:e} }}], shift = 'force' }}
            {more}\n[dynamics]\ndt = {:e}\ndamping = {:e}\ntemperature = {:e}\n",
            0.8 / length.powi(3),
            0.004 * time,
            0.1 * time,
            1.5 * degree,
        )
    }

    /// The barostat, or else a heavy piston under a load, a brush and a start's new velocities.
    fn scenes(self, units: &str) -> [String; 2] {
        let Self { length, time, mass, degree, pressure, .. } = self;
        let barostat = format!(
            "integrator = 'nose_hoover'\npressure = {:e}\npressure_damping = {time:e}\ncompressibility = {:e}",
            2.0 * pressure,
            0.1 / pressure
        );
        let piston = format!(
            "box.wall_stiffness = {:e}
            wall = [{{ free = true, thickness = {length:e}, mass = {:e}, load = {pressure:e}, temperature = {degree:e}, damping = {time:e}, averaging = {time:e} }}]
            event = [{{ step = 5, action.heat = {{ temperature = {:e}, share = 0.5 }} }}]",
            400.0 * self.energy / (length * length),
            30.0 * mass,
            3.0 * degree
        );
        [self.argon(units, "") + &barostat, self.argon(units, &piston) + "integrator = 'langevin'"]
    }
}

fn after(scene: &str) -> Value {
    Desk::new().with("a.toml", scene).summary("a.toml --steps 30 --precision double")
}

#[test]
fn argon_takes_the_same_course_in_every_system_of_units() {
    let reduced = Scales::REDUCED.scenes("lj").map(|scene| after(&scene));
    for (units, definition) in SYSTEMS {
        let scales = Scales::of_argon(definition);
        for (scene, reduced) in scales.scenes(units).iter().zip(&reduced) {
            let summary = after(scene);
            assert_eq!(summary["units"], units);
            for (name, scale) in [
                ("time", scales.time),
                ("temperature", scales.degree),
                ("pressure", scales.pressure),
                ("potential_energy", scales.energy),
                ("kinetic_energy", scales.energy),
                ("density", scales.length.powi(-3)),
            ] {
                // LAMMPS's constants are of an older SI, and differ in the sixth digit.
                let ratio = number(&summary, name) / (scale * number(reduced, name));
                assert!(
                    (ratio - 1.0).abs() < 1e-4,
                    "{units}: {name} is {ratio} of the reduced one in\n{scene}"
                );
            }
        }
    }
}

#[test]
fn a_saved_file_names_its_units_and_opens_in_them() {
    let scene = Scales::of_argon(SYSTEMS[1].1).argon("metal", "");
    let desk = Desk::new().with("a.toml", scene);
    for file in ["a.data", "a.xyz", "a.gsd", "a.ckpt", "b.toml"] {
        let saved = desk.summary(&format!("a.toml --steps 0 --save {file}"));
        let opened = desk.summary(&format!("{file} --steps 0"));
        assert_eq!(opened["units"], "metal", "{file}");
        for name in ["temperature", "pressure"] {
            assert!((number(&opened, name) / number(&saved, name) - 1.0).abs() < 1e-4, "{file}: {name}");
        }
    }
    desk.summary("a.toml --steps 0 --save a.dump");
    assert_eq!(desk.summary("a.dump --steps 0")["units"], "metal");
    let reduced = desk.run("a.data --steps 0 --set units=lj");
    assert!(reduced.errors.contains("is in `metal` units, but its numbers are taken as `lj` ones"));
}

#[test]
fn defaults_follow_the_units() {
    let desk = Desk::new().with("a.toml", include_str!("../reference/scenes/0.2-units.toml"));
    let summary = desk.summary("a.toml --set dynamics.integrator=rescale --set dynamics.pressure=1");
    assert_eq!(number(&summary, "time"), 20.0);
    assert!((number(&summary, "density") * 3.405f64.powi(3) / 0.8442 - 1.0).abs() < 0.05, "{summary}");
}

#[test]
fn what_is_saved_tells_a_chosen_time_step_from_a_default() {
    let argon = include_str!("../reference/scenes/0.2-units.toml").replace("version = 1", "");
    let readings = |summary: Value| ["time", "temperature"].map(|name| number(&summary, name));
    // The second is the default of reduced units.
    for (keys, dt) in [("", 1.0), ("dynamics.dt = 0.005", 0.005)] {
        let desk = Desk::new().with("a.toml", format!("{keys}\n{argon}"));
        desk.summary("a.toml --steps 0 --save b.toml --save a.data");
        desk.summary("a.data --steps 0 --save c.toml");
        assert_eq!(desk.run("b.toml").errors, desk.run("a.toml").errors);
        let flags = "--steps 20 --precision double --set dynamics.integrator=nose_hoover";
        let [time, temperature] = readings(desk.summary(&format!("a.toml {flags}")));
        assert_eq!(time, 20.0 * dt);
        for file in ["b.toml", "a.data", "c.toml"] {
            let again = readings(desk.summary(&format!("{file} {flags}")));
            assert!(again[0] == time && (again[1] / temperature - 1.0).abs() < 1e-9, "{file}: {again:?}");
        }
    }
    let desk = Desk::new().with("a.toml", argon);
    desk.summary("a.toml --steps 0 --save a.data");
    desk.summary("a.data --steps 0 --set units=lj --save b.toml");
    assert_eq!(desk.summary("b.toml --steps 0")["units"], Value::Null);
    let first = desk.with("first.toml", "version = 1\nparticles.file = 'a.data'");
    assert_eq!(first.summary("first.toml --steps 0")["units"], Value::Null);
}

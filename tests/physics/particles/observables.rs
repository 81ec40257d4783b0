//! g(r), the speed distribution, the density profile and the mean-square displacement.

use std::f64::consts::PI;

use mesoscope::Command;

use super::{act, atoms, box_bounds, box_size, nearest_image, positions};
use crate::support::{Target, assert_near, reading};

on_every_target!(
    the_radial_distribution_counts_pairs,
    a_large_ideal_gas_has_no_structure,
    speeds_follow_maxwell,
    the_profile_and_the_layers_count_particles,
    a_centred_profile_follows_its_slab
);

/// Curves reach users through `--log`. Returns the rows of the last one, without their step.
fn logged_curve(target: Target, scene: &str, steps: u32, name: &str) -> Vec<Vec<f64>> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::write(path("scene.toml"), format!("run.log_every = 1000\nobserve.{name} = true\n{scene}"))
        .unwrap();
    let program = std::env::var_os("MESOSCOPE_BIN").unwrap_or(env!("CARGO_BIN_EXE_mesoscope").into());
    let flags = format!("--backend {:?} --precision {} --steps {steps}", target.backend, target.precision);
    let mut command = std::process::Command::new(program);
    command.arg("run").arg(path("scene.toml")).arg("--log").arg(path("run.csv")).args(flags.split(' '));
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut table = csv::Reader::from_path(path(&format!("run.{name}.csv"))).unwrap();
    let rows = table.deserialize::<Vec<f64>>().map(Result::unwrap);
    rows.filter(|row| row[0] == f64::from(steps)).map(|row| row[1..].to_vec()).collect()
}

fn the_radial_distribution_counts_pairs(target: Target) {
    for (cells, flat) in [("[4, 5, 5]", false), ("[16, 10]", true)] {
        let scene = format!("[particles]\ncells = {cells}\ntemperature = 2");
        let mut simulation = target.start(&scene);
        simulation.advance(100).unwrap();
        let (positions, size) = (positions(&mut simulation), box_size(&mut simulation));
        let pairs = (0..positions.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
        let distances: Vec<f64> =
            pairs.map(|(i, j)| nearest_image(positions[i] - positions[j], size).length()).collect();
        let ball = |r: f64| if flat { PI * r * r * size.z } else { 4.0 / 3.0 * PI * r.powi(3) };

        let curve = logged_curve(target, &scene, 100, "rdf");
        let half = curve[0][0];
        assert_near(curve[curve.len() - 1][0] + half, (0.5 * size.x).min(4.0), 1e-9, "range");
        for row in curve {
            let (inner, outer) = (row[0] - half, row[0] + half);
            let ideal = distances.len() as f64 * (ball(outer) - ball(inner)) / size.element_product();
            let count = distances.iter().filter(|distance| (inner..outer).contains(*distance)).count();
            assert_near(
                row[1] * ideal,
                count as f64,
                target.pick(1.001, 1e-6),
                format_args!("pairs at {}", row[0]),
            );
        }
    }
}

/// So many that the CPU looks from only some of them.
fn a_large_ideal_gas_has_no_structure(target: Target) {
    let scene = "[particles]\ncount = 9001\ndensity = 0.9\n[pair]\ncutoff = 0.5\ncoefficients = [{ epsilon = 0, sigma = 0.001 }]";
    let curve = logged_curve(target, scene, 0, "rdf");
    let outer: Vec<f64> = curve.iter().filter(|row| row[0] > 2.0).map(|row| row[1]).collect();
    assert_near(outer.iter().sum::<f64>() / outer.len() as f64, 1.0, 0.012, "mean of g");
}

fn speeds_follow_maxwell(target: Target) {
    for (cells, dimension) in [("[17, 17, 17]", 3.0), ("[130, 75]", 2.0)] {
        let scene =
            format!("[particles]\ncells = {cells}\ntemperature = 1.7\nfractions = [3, 1]\nmasses = [1, 4]");
        let speeds: Vec<f64> =
            atoms(&mut target.start(&scene)).iter().map(|atom| atom.velocity.length()).collect();
        let curve = logged_curve(target, &scene, 0, "speeds");
        let half = curve[0][0];
        let per_density = 2.0 * half * speeds.len() as f64;
        for row in &curve {
            let count =
                speeds.iter().filter(|speed| (row[0] - half..row[0] + half).contains(*speed)).count() as f64;
            assert_near(row[1] * per_density, count, target.pick(1.001, 1e-6), "measured");
            assert_near(row[2] * per_density, count, 4.0 * (row[2] * per_density + 1.0).sqrt(), "Maxwell's");
        }
        let mean_square: f64 = curve.iter().map(|row| row[0].powi(2) * row[2] * 2.0 * half).sum();
        assert_near(mean_square, dimension * 1.7 * (0.75 + 0.25 / 4.0), 5e-3, "Maxwell's mean square");
    }
}

fn the_profile_and_the_layers_count_particles(target: Target) {
    let layers = [[-0.2, 0.13], [0.4, 0.9]];
    for (keys, axis, walled) in [
        ("box.size = [9, 30, 11]\nparticles.count = 700", 1, false),
        ("box.density = 0.3\nparticles.cells = [6, 4, 4]\nobserve.profile_axis = 'z'", 2, false),
        (
            "box = { size = [50, 30], sides = ['wall', 'periodic'] }\nparticles = { dimension = 2, count = 500 }",
            0,
            true,
        ),
    ] {
        let scene = format!("observe.layers = {layers:?}\n{keys}");
        let mut simulation = target.start(&scene);
        simulation.advance(200).unwrap();
        let ([low, high], all) = (box_bounds(&mut simulation), positions(&mut simulation));
        let (side, volume) = ((high - low)[axis], (high - low).element_product());
        let images = if walled { 0..=0 } else { -2..=2 };
        let places: Vec<f64> =
            images.flat_map(|image| all.iter().map(move |at| at[axis] + f64::from(image) * side)).collect();
        let direct = |from: f64, to: f64| {
            places.iter().filter(|at| (from..to).contains(*at)).count() as f64 * side / (volume * (to - from))
        };
        let curve = logged_curve(target, &scene, 200, "profile");
        let half = 0.5 * side / curve.len() as f64;
        assert_near(curve[0][0], low[axis] + half, 1e-9, "the first slice");
        curve.iter().for_each(|row| assert_near(row[1], direct(row[0] - half, row[0] + half), 1e-9, keys));
        for (number, layer) in (1..).zip(layers) {
            let [from, to] = layer.map(|end| low[axis] + (0.5 + end) * side);
            let found = reading(&mut simulation, &format!("layer_{number}_density"));
            assert_near(found, direct(from, to), 1e-9, keys);
        }
        let along_z = simulation.apply(&Command::set("observe.profile_axis", "z").unwrap());
        assert_eq!(along_z.is_err(), keys.contains("dimension = 2"));
    }
}

/// Eight planes that do not interact, a unit apart, fly across the periodic side.
fn a_centred_profile_follows_its_slab(target: Target) {
    let mut simulation = target.start(
        "[particles]\nlattice = 'sc'\ncells = [6, 6, 8]\ndensity = 1\ntemperature = 0\n[box]\nsize = [6, 6, 20]\n\
         [pair]\ncoefficients = [{ epsilon = 0 }]\n\
         [observe]\nprofile_centered = true\nlayers = [[-0.2, 0.2], [0.2, 0.8], [0.15, 0.25]]",
    );
    act(&mut simulation, "{ add_velocity = [0, 0, 7] }");
    for _ in 0..8 {
        simulation.advance(77).unwrap();
        for (number, expected) in (1..).zip([1.0, 0.0, 0.5]) {
            assert_near(
                reading(&mut simulation, &format!("layer_{number}_density")),
                expected,
                1e-12,
                number,
            );
        }
    }
}

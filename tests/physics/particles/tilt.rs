//! Tilted boxes and the pressure tensor.

use glam::{DMat3, DVec3};
use mesoscope::Simulation;

use super::checkpoints::assert_copy_goes_on_alike;
use super::{Data, rungs};
use crate::support::{Target, assert_near, reading, set};

on_every_target!(
    every_kernel_matches_a_sum_over_images,
    a_whole_tilt_changes_nothing,
    the_tensor_is_the_slope_of_the_energy,
    a_turning_rod_pulls_along_itself,
    a_tilted_gas_starts_apart_and_resumes_to_the_bit,
    what_cannot_be_is_refused,
);

const COMPONENTS: [(&str, usize, usize); 6] =
    [("xx", 0, 0), ("yy", 1, 1), ("zz", 2, 2), ("xy", 0, 1), ("xz", 0, 2), ("yz", 1, 2)];

fn pressure(simulation: &mut Simulation, axes: &str) -> f64 {
    reading(simulation, &format!("pressure_{axes}"))
}

fn every_kernel_matches_a_sum_over_images(target: Target) {
    let [xy, xz, yz] = [0.6, -0.35, 0.45];
    for kernel in rungs(target) {
        let mut simulation = target.start(&format!(
            "particles = {{ cells = [6, 5, 5], density = 0.4, temperature = 2 }}\nbox.tilt = [{xy}, {xz}, {yz}]\n\
             pair = {{ kernel = '{kernel}', shift = 'force' }}\nobserve.pressure_tensor = true\ndynamics.dt = 0.002"
        ));
        simulation.advance(150).unwrap();
        let state = simulation.particles().unwrap();
        let [x, y, z] = state.size;
        let edges = DMat3::from_cols_array(&[x, 0.0, 0.0, xy * y, y, 0.0, xz * z, yz * z, z]);
        let slope = |r: f64| 48.0 * r.powi(-13) - 24.0 * r.powi(-7);
        let mut flux = DMat3::ZERO;
        let outer = |a: DVec3, b: DVec3| DMat3::from_cols(a * b.x, a * b.y, a * b.z);
        for ((own, velocity), found) in state.positions.iter().zip(&state.velocities).zip(&state.forces) {
            let mut force = DVec3::ZERO;
            for other in &state.positions {
                let sides = edges.inverse() * (DVec3::from(*own) - DVec3::from(*other));
                let images =
                    (0..27).map(|at| DVec3::new((at % 3) as f64, (at / 3 % 3) as f64, (at / 9) as f64) - 1.0);
                for link in images.map(|image| edges * (sides.fract_gl() + image)) {
                    if (1e-9..2.5).contains(&link.length()) {
                        let pull = link.normalize() * (slope(link.length()) - slope(2.5));
                        force += pull;
                        flux += outer(link, pull) * 0.5;
                    }
                }
            }
            flux += outer((*velocity).into(), (*velocity).into());
            assert_near(force.distance((*found).into()), 0.0, target.pick(2e-3, 1e-9), kernel);
        }
        for (axes, row, column) in COMPONENTS {
            let expected = flux.col(column)[row] / (x * y * z);
            assert_near(
                pressure(&mut simulation, axes),
                expected,
                target.pick(1e-5, 1e-11),
                format_args!("{kernel}: {axes}"),
            );
        }
        assert_near(reading(&mut simulation, "energy_error") / 600.0, 0.0, 5e-4, kernel);
    }
}

/// Shifting each image by whole sides of the box gives the same images, and so the same motion.
fn a_whole_tilt_changes_nothing(target: Target) {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["upright.data", "tilted.data"].map(|name| folder.path().join(name));
    let mut source = target.start("particles = { cells = [6, 6, 6], density = 1.0, temperature = 0.8 }");
    source.advance(50).unwrap();
    source.save(&paths[0]).unwrap();
    let side = source.particles().unwrap().size[0];
    let text = std::fs::read_to_string(&paths[0]).unwrap();
    std::fs::write(
        &paths[1],
        text.replacen("zlo zhi\n", &format!("zlo zhi\n{side} 0 {} xy xz yz\n", -side), 1),
    )
    .unwrap();
    let [upright, tilted] = paths.map(|path| {
        let scene = format!(
            "particles.file = {path:?}\npair.shift = 'force'\nobserve = {{ msd = true, structure = true }}"
        );
        let mut simulation = target.start(&scene);
        simulation.advance(40).unwrap();
        simulation.sample().unwrap()
    });
    assert!(upright.number("fcc").unwrap() > 0.9);
    for name in ["potential_energy", "kinetic_energy", "pressure", "msd", "fcc"] {
        let expected = upright.number(name).unwrap();
        assert_near(tilted.number(name).unwrap(), expected, target.pick(1e-4, 1e-10) * expected.abs(), name);
    }
}

/// At rest, the tensor times the volume is minus the slope of the energy against each strain.
fn the_tensor_is_the_slope_of_the_energy(target: Target) {
    const STRAIN: f64 = 2e-4;
    let scene = "particles = { lattice = 'gas', count = 240, density = 0.3, chain_length = 6, temperature = 0 }\n\
        pair.shift = 'force'\nobserve.pressure_tensor = true\n[bonded]\npair_scale = [0, 0.5, 0.5]\n\
        bonds = [{ style = 'harmonic', k = 50, r0 = 1 }]\nangles = [{ k = 4, theta0 = 120 }]\ndihedrals = [{ k = 2, n = 3 }]";
    let mut simulation = target.start(scene);
    // The start has its bonds at rest.
    set(&mut simulation, "box.size", "[9.6, 9.0, 9.9]");
    let size = DVec3::from(simulation.particles().unwrap().size);
    for (axes, row, column) in COMPONENTS {
        let mut energy_at = |strain: f64| {
            let (mut sides, mut tilt) = (size, [0.0; 3]);
            if row == column {
                sides[row] *= 1.0 + strain
            } else {
                tilt[row + column - 1] = strain
            }
            set(&mut simulation, "box.size", &format!("{:?}", sides.to_array()));
            set(&mut simulation, "box.tilt", &format!("{tilt:?}"));
            reading(&mut simulation, "potential_energy")
        };
        let [above, below, _] = [STRAIN, -STRAIN, 0.0].map(&mut energy_at);
        let expected = (below - above) / (2.0 * STRAIN * size.element_product());
        assert!(expected.abs() > 0.005, "{axes}: {expected}");
        assert_near(pressure(&mut simulation, axes), expected, target.pick(2e-3, 1e-5), axes);
    }
}

/// Two unit masses, 1 apart along `n`, at speeds of 1 along `t`: the flux is 2 t ⊗ t, and the tension is 2.
fn a_turning_rod_pulls_along_itself(target: Target) {
    let (n, t) = (DVec3::new(1.0, 2.0, 2.0) / 3.0, DVec3::new(2.0, 1.0, -2.0) / 3.0);
    let rod = Data {
        velocities: vec![t, -t],
        groups: vec![vec![1, 2]],
        ..Data::new(10.0, [0.5, -0.5].map(|end| 5.0 + end * n))
    };
    let mut simulation =
        rod.start(target, "[bonded]\nbonds = [{ r0 = 1, rigid = true }]\n[observe]\npressure_tensor = true");
    for (axes, row, column) in COMPONENTS {
        let expected = 2.0 * (t[row] * t[column] - n[row] * n[column]);
        assert_near(1000.0 * pressure(&mut simulation, axes), expected, target.pick(1e-5, 1e-11), axes);
    }
}

fn a_tilted_gas_starts_apart_and_resumes_to_the_bit(target: Target) {
    let mut simulation = target.start(
        "particles = { lattice = 'gas', count = 600, density = 0.4, chain_length = 3 }\nobserve.msd = true\n\
         box = { tilt = [1, 0.5, 0], sides = ['periodic', 'periodic', 'wall'], gravity = [0, 0, -0.1] }",
    );
    // Neither overlaps nor stretched bonds: the usual FENE bond has 20.2 at rest.
    assert!(reading(&mut simulation, "pair_energy") < 0.0);
    assert_near(reading(&mut simulation, "bond_energy") / 400.0, 20.24, 0.01, "bond energy");
    simulation.advance(30).unwrap();
    set(&mut simulation, "box.tilt", "[0.99, 0.5, 0]");
    simulation.advance(17).unwrap();
    assert_copy_goes_on_alike(target, &mut simulation);
    assert_near(reading(&mut simulation, "energy_error") / 600.0, 0.0, 0.02, "energy error");
}

fn what_cannot_be_is_refused(target: Target) {
    for (keys, cause) in [
        (
            "particles.cells = [6, 6, 6]\nbox = { tilt = [0, 0, 0.1], sides = ['periodic', 'wall', 'periodic'] }",
            "wall lean",
        ),
        ("particles.cells = [9, 9]\nbox.tilt = [0, 0.1, 0]", "only in xy"),
        // The side is 6.7, but its images are 4.75 apart.
        ("particles.cells = [4, 4, 4]\nbox.tilt = [1, 0, 0]", "shorter than two cutoffs"),
    ] {
        let error = target.try_start(keys).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

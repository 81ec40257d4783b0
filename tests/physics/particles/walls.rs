//! Inner walls, pistons, and groups that are pushed or moved.

use glam::DVec3;
use mesoscope::{Command, Scene, Simulation};

use super::{Data, PLAIN, act};
use crate::support::{Target, assert_near, reading, set};

on_every_target!(
    each_shape_pushes_out_what_is_inside_and_feels_the_opposite_force,
    the_books_balance_with_walls_of_every_kind,
    walls_keep_their_bits_through_any_split_of_steps_and_a_checkpoint,
    a_free_piston_and_the_gas_share_their_momentum,
    the_pressure_is_that_of_the_room_which_the_gas_fills,
    a_group_is_pushed_or_moved_and_reports_the_force_on_it,
);
on_every_target!(longest:
    a_slow_piston_follows_the_adiabat,
    a_gas_that_expands_freely_does_not_cool,
    a_loaded_piston_over_a_warm_wall_obeys_the_gas_law,
);

fn vector(run: &mut Simulation, name: &str) -> DVec3 {
    run.sample().unwrap().vector(name).unwrap_or_else(|| panic!("no reading {name}")).into()
}

/// The mean of some readings over `samples` stretches of `steps`.
fn means<const N: usize>(run: &mut Simulation, names: [&str; N], samples: u32, steps: u64) -> [f64; N] {
    (0..samples).fold([0.0; N], |sums, _| {
        run.advance(steps).unwrap();
        let sample = run.sample().unwrap();
        std::array::from_fn(|k| sums[k] + sample.number(names[k]).unwrap() / f64::from(samples))
    })
}

fn each_shape_pushes_out_what_is_inside_and_feels_the_opposite_force(target: Target) {
    // Each wall starts clear of the particle, and moves 0.5 along x in its first step.
    let cases = [
        ("thickness = 3", DVec3::new(7.1, 2.0, 3.0), DVec3::X, 1.5 - 1.3),
        ("shape = 'sphere'\nradius = 2.1", DVec3::new(7.0, 5.0, 6.6), DVec3::new(0.6, 0.0, 0.8), 0.1),
        (
            "shape = 'cylinder'\naxis = 'y'\nradius = 2.1",
            DVec3::new(7.0, 1.0, 6.6),
            DVec3::new(0.6, 0.0, 0.8),
            0.1,
        ),
        (
            "shape = 'sphere'\nradius = 1.9\nhollow = true",
            DVec3::new(4.6, 5.0, 3.4),
            DVec3::new(0.6, 0.0, 0.8),
            0.1,
        ),
    ];
    for (keys, place, normal, depth) in cases {
        let wall =
            format!("[[wall]]\ncenter = [5.3, 5, 5]\ngoal = [5.8, 5, 5]\nspeed = 1e3\naveraging = 0\n{keys}");
        let mut run = Data::new(10.0, [place]).try_start(target, &wall).unwrap();
        run.advance(1).unwrap();
        let force = DVec3::from(run.particles().unwrap().forces[0]);
        assert_near(force.distance(normal * 400.0 * depth), 0.0, 2e-3, keys);
        assert_near(reading(&mut run, "potential_energy"), 200.0 * depth * depth, 1e-3, keys);
        run.advance(1).unwrap();
        assert_near(vector(&mut run, "wall_1_force").distance(-force), 0.0, 2e-3, keys);
    }
}

/// A gas with a hot sphere that is free, a spinning cylinder, a sliding wall of particles, a piston that is
/// driven, and two groups.
const BUSY: &str = "
    particles = { lattice = 'gas', count = 400 }
    box = { size = [24, 12, 12], sides = ['wall', 'periodic', 'periodic'], gravity = [-0.02, 0, 0] }
    pair.style = 'wca'
    dynamics.dt = 0.002
    dynamics.groups = [{ ids = [1, 3], velocity = [0, 0.3, 0] }, { members = [[10, 20], [30, 30]], force = [0, 0, 0.5] }]
    wall = [
        { center = [23, 0, 0], goal = [20, 0, 0], speed = 1 },
        { center = [0.5, 0, 0], type = 1, slide = [0, 0.5, 0], temperature = 0.5 },
        { shape = 'sphere', center = [8, 6, 6], radius = 2, temperature = 3, free = true },
        { shape = 'cylinder', center = [15, 0, 0], radius = 1.5, spin = 1 },
    ]";

fn the_books_balance_with_walls_of_every_kind(target: Target) {
    let mut run = target.start(BUSY);
    let start = reading(&mut run, "total_energy");
    run.advance(800).unwrap();
    let [heat, work, error] = ["heat", "work", "energy_error"].map(|name| reading(&mut run, name));
    assert_near(reading(&mut run, "total_energy") - start, heat + work, 1.0, "the energy's gain");
    assert!(error.abs() < 1.0 && work > 30.0, "{error} beside {heat} and {work}");
    let [hot, cold] = ["wall_3_heat", "wall_2_heat"].map(|name| reading(&mut run, name));
    assert!(hot > 10.0 && cold < hot, "{hot} and {cold}");
    assert_near(vector(&mut run, "wall_1_position").x, 23.0 - 1.6, 1e-5, "the piston");
}

fn walls_keep_their_bits_through_any_split_of_steps_and_a_checkpoint(target: Target) {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut whole, mut split) =
        (folder.path().join("run.ckpt"), target.start(BUSY), target.start(BUSY));
    whole.advance(90).unwrap();
    for steps in [1, 32, 7] {
        split.advance(steps).unwrap();
        split.sample().unwrap();
    }
    split.save(&path).unwrap();
    let mut resumed = Simulation::new(&Scene::load(&path).unwrap(), &target.options()).unwrap();
    resumed.advance(50).unwrap();
    assert_eq!(resumed.sample().unwrap(), whole.sample().unwrap());
    assert_eq!(resumed.particles().unwrap().positions, whole.particles().unwrap().positions);
}

fn a_free_piston_and_the_gas_share_their_momentum(target: Target) {
    let scene = "particles = { lattice = 'gas', count = 200, density = 0.1 }\npair.style = 'wca'";
    let mut run = target.start(&format!("{scene}\n[[wall]]\nfree = true\nmass = 50"));
    act(&mut run, "{ add_velocity = [1, 0, 0] }");
    let start = vector(&mut run, "momentum").x;
    run.advance(399).unwrap();
    let before = vector(&mut run, "wall_1_position").x;
    run.advance(1).unwrap();
    let gas = vector(&mut run, "momentum").x;
    run.advance(1).unwrap();
    let piston = 50.0 * (vector(&mut run, "wall_1_position").x - before) / 0.01;
    assert!(piston > 20.0, "{piston}");
    assert_near(gas + piston, start, 1e-3, "the momentum");
}

fn a_group_is_pushed_or_moved_and_reports_the_force_on_it(target: Target) {
    let liquid = "particles = { cells = [4, 4, 4], density = 0.7 }\n[[dynamics.groups]]\nids = [1, 40]";
    let mut run = target.start(&format!("{liquid}\nforce = [0, 0.25, 0]"));
    run.advance(200).unwrap();
    assert_near(vector(&mut run, "momentum").distance(DVec3::Y * 40.0 * 0.25), 0.0, 1e-3, "the momentum");

    // The others take up the opposite of the force on the group.
    let mut run = target.start(&format!("{liquid}\nvelocity = [0.5, 0, 0]"));
    let places = |run: &mut Simulation| run.particles().unwrap().positions.into_iter().map(DVec3::from);
    let (start, mut average, mut weight) = (places(&mut run).collect::<Vec<_>>(), DVec3::ZERO, 0.0);
    for _ in 0..60 {
        let others: DVec3 = run.particles().unwrap().forces[40..].iter().copied().map(DVec3::from).sum();
        let kept = f64::exp(-0.005 / 5.0);
        (average, weight) = (average * kept - others, weight * kept + 1.0);
        run.advance(1).unwrap();
    }
    assert!(average.length() > weight, "{average}");
    assert_near(vector(&mut run, "group_1_force").distance(average / weight), 0.0, 2e-3, "the force");
    for (now, then) in places(&mut run).zip(start).take(40) {
        assert_near((now - then).distance(DVec3::X * 0.15), 0.0, 1e-6, "the way");
    }
}

/// So thin that it is ideal to a percent, and yet it collides.
fn thin_gas(dimension: usize, walls: &str) -> String {
    let size = if dimension == 3 { "[60, 30, 30]" } else { "[200, 200]" };
    format!(
        "particles = {{ lattice = 'gas', count = 600, dimension = {dimension} }}
        box = {{ size = {size}, sides = ['wall', 'periodic', 'periodic'] }}
        pair = {{ style = 'wca', coefficients = [{{ sigma = {} }}] }}
        {walls}",
        if dimension == 3 { 0.6 } else { 0.5 }
    )
}

fn a_slow_piston_follows_the_adiabat(target: Target) {
    for (dimension, side, speed) in [(3, 60.0, 0.04), (2, 200.0, 0.1)] {
        let wall = format!("[[wall]]\ncenter = [{side}, 0]\ngoal = [{}, 0]\nspeed = {speed}", side / 2.0);
        let mut run = target.start(&thin_gas(dimension, &wall));
        let state = |run: &mut Simulation| ["temperature", "wall_1_volume"].map(|name| reading(run, name));
        let ([first, volume], exponent) = (state(&mut run), 2.0 / dimension as f64);
        let energy = reading(&mut run, "total_energy");
        for _ in 0..3 {
            run.advance((side / 6.0 / speed / 0.005) as u64).unwrap();
            let [temperature, now] = state(&mut run);
            assert_near(
                temperature / first * (now / volume).powf(exponent),
                1.0,
                0.025,
                format!("{dimension}D at {now}"),
            );
        }
        let gain = reading(&mut run, "total_energy") - energy;
        assert_near(reading(&mut run, "wall_1_work") / gain, 1.0, 0.005, "the piston's work");
    }
}

fn a_gas_that_expands_freely_does_not_cool(target: Target) {
    let mut run = target.start(&thin_gas(3, "[[wall]]\ncenter = [60, 0]\ngoal = [30, 0]"));
    run.advance(12_000).unwrap();
    act(&mut run, "{ draw_velocities = { temperature = 1, draw = { seed = 3 } } }");
    let [before] = means(&mut run, ["temperature"], 20, 200);
    set(&mut run, "wall", "[]");
    run.advance(100_000).unwrap();
    let [after] = means(&mut run, ["temperature"], 20, 200);
    let beyond = run.particles().unwrap().positions.iter().filter(|position| position[0] > 30.0).count();
    assert!((250..350).contains(&beyond), "{beyond}");
    assert_near(after / before, 1.0, 0.01, "the temperature");
}

fn a_loaded_piston_over_a_warm_wall_obeys_the_gas_law(target: Target) {
    let walls = "wall = [{ center = [60, 0], free = true, mass = 100, load = 0.03 }, { center = [0, 0], temperature = 1.5 }]";
    let mut run = target.start(&thin_gas(3, walls));
    run.advance(100_000).unwrap();
    let names =
        ["temperature", "wall_1_pressure", "wall_2_pressure_above", "wall_1_volume", "wall_1_pressure_above"];
    let [temperature, below, on_floor, volume, above] = means(&mut run, names, 400, 1000);
    assert_near(temperature, 1.5, 0.03, "the temperature");
    assert_near(below, 0.03, 3e-4, "the pressure on the piston");
    assert_near(on_floor, 0.03, 6e-4, "that on the floor");
    assert_near(above, 0.0, 1e-9, "that of the vacuum");
    assert_near(0.03 * volume / (600.0 * temperature), 1.0, 0.02, "pV / NT");
}

fn the_pressure_is_that_of_the_room_which_the_gas_fills(target: Target) {
    let gas = "particles.insert = [{ count = 50, zone.block = { low = [0, 0, 0], high = [8, 10, 10] } }]
        box = { size = [30, 10, 10], sides = ['wall', 'periodic', 'periodic'] }
        pair.coefficients = [{ epsilon = 0 }]
        wall = [{ center = [11.25, 0, 0] }, { shape = 'sphere', center = [5, 5, 5], radius = 2 }]";
    let mut run = target.start(gas);
    run.advance(100).unwrap();
    let volume = 1000.0 - 4.0 / 3.0 * std::f64::consts::PI * 8.0;
    assert_near(reading(&mut run, "volume"), volume, 1e-3, "the volume");
    assert_near(reading(&mut run, "density") * volume, 50.0, 1e-4, "the density");
    let ideal = 2.0 / 3.0 * reading(&mut run, "kinetic_energy") / volume;
    assert_near(reading(&mut run, "pressure") / ideal, 1.0, 1e-5, "the pressure");
    act(&mut run, "{ add_particle = { position = [20, 5, 5] } }");
    assert_near(reading(&mut run, "volume"), volume + 1750.0, 1e-3, "both sides");
}

#[test]
fn a_new_wall_moves_a_gas_aside_and_cuts_into_a_liquid() {
    for (start, keeps_all) in
        [("lattice = 'gas', count = 500, density = 0.15", true), ("cells = [6, 6, 6]", false)]
    {
        let mut run = PLAIN.start(&format!("particles = {{ {start} }}\nobserve.msd = true"));
        run.advance(100).unwrap();
        let [count, temperature] = ["particles", "temperature"].map(|name| reading(&mut run, name));
        set(&mut run, "wall", "[{ axis = 'y' }, { shape = 'sphere', center = [0, 0, 0], radius = 2 }]");
        assert_near(reading(&mut run, "external_energy"), 0.0, 0.0, "nothing is left inside");
        assert_near(reading(&mut run, "msd"), 0.0, 1e-12, "making room is no displacement");
        assert_eq!(reading(&mut run, "particles") == count, keeps_all);
        assert_eq!(run.take_notices().iter().any(|notice| notice.contains("found no room")), !keeps_all);
        run.advance(100).unwrap();
        assert_near(reading(&mut run, "temperature"), temperature, 0.2, start);
    }
}

#[test]
fn deleting_a_wall_takes_its_particles_and_leaves_the_others_as_they_are() {
    let mut run = PLAIN.start(BUSY);
    run.advance(200).unwrap();
    let [place, heat] = [vector(&mut run, "wall_3_position"), DVec3::splat(reading(&mut run, "wall_3_heat"))];
    let count = reading(&mut run, "particles");
    set(
        &mut run,
        "wall",
        "[{ shape = 'sphere', center = [8, 6, 6], radius = 2, temperature = 3, free = true }]",
    );
    assert_eq!(
        [vector(&mut run, "wall_1_position"), DVec3::splat(reading(&mut run, "wall_1_heat"))],
        [place, heat]
    );
    // Its other face lies outside the box.
    assert_eq!(count - reading(&mut run, "particles"), 100.0);
}

#[test]
fn a_wall_that_cannot_be_is_refused_and_changes_nothing() {
    let mut run = PLAIN.start(BUSY);
    let before = run.sample().unwrap();
    let cases = [
        ("wall.1.slide", "[1, 0, 0]", "along the surface"),
        ("wall.2.type", "2", "only 1 type"),
        ("wall.2.thickness", "0.5", "at least 1.2"),
        ("wall.3.radius", "7", "periodic image"),
        ("wall.3.mass", "0.001", "at least"),
        ("wall.4.load", "1", "for a plane"),
        ("wall", "[{}, {}, {}, {}, {}, {}, {}, {}]", "8 walls and groups"),
        ("box.tilt", "[0, 0, 0.1]", "inner walls"),
    ];
    for (key, value, cause) in cases {
        let error = run.apply(&Command::set(key, value).unwrap()).unwrap_err().to_string();
        assert!(error.contains(cause), "{key}: {error}");
    }
    assert_eq!(run.sample().unwrap(), before);
}

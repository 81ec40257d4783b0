//! A liquid that flows between walls, against the solutions of Navier and Stokes.

use glam::{DMat3, DVec3};
use mesoscope::Simulation;

use super::act;
use crate::support::{Target, assert_near, reading};

on_every_target!(longest: both_flows_have_their_shapes_and_green_and_kubos_viscosity);

const HEIGHT: f64 = 20.0;
const WIDTH: f64 = 10.0;
const STEPS: u64 = 100_000;

/// The coefficients of 1, z and z² that fit best, and the root mean square of what is left.
fn parabola(points: &[(f64, f64)]) -> (DVec3, f64) {
    let powers = |z: f64| DVec3::new(1.0, z, z * z);
    let square = |p: DVec3| DMat3::from_cols(p * p.x, p * p.y, p * p.z);
    let normal: DMat3 = points.iter().map(|&(z, _)| square(powers(z))).sum();
    let fit = normal.inverse() * points.iter().map(|&(z, value)| powers(z) * value).sum::<DVec3>();
    let squares: f64 = points.iter().map(|&(z, value)| (value - fit.dot(powers(z))).powi(2)).sum();
    (fit, (squares / points.len() as f64).sqrt())
}

/// A column of a profile where the walls make no layers, with z from the middle.
fn bulk(run: &mut Simulation, curve: &str, column: &str) -> Vec<(f64, f64)> {
    let curve = run.curves().unwrap().into_iter().find(|other| other.name() == curve).unwrap();
    let heights = curve.column("z").unwrap().iter().map(|z| z - HEIGHT / 2.0);
    heights.zip(curve.column(column).unwrap().iter().copied()).filter(|(z, _)| z.abs() < 6.0).collect()
}

fn bulk_mean(run: &mut Simulation, curve: &str, column: &str) -> f64 {
    let points = bulk(run, curve, column);
    points.iter().map(|(_, value)| value).sum::<f64>() / points.len() as f64
}

/// Only the walls are thermostats. Returns it after a steady stretch, and the mean drag on each wall.
fn channel(target: Target, walls: [&str; 2], dynamics: &str) -> (Simulation, [f64; 2]) {
    let [lower, upper] = walls;
    let mut run = target.start(&format!(
        "particles = {{ count = 0, insert = [{{ phase = 'liquid', density = 0.75 }}] }}
        box = {{ size = [{WIDTH}, {WIDTH}, {HEIGHT}], sides = ['periodic', 'periodic', 'wall'] }}
        wall = [
            {{ axis = 'z', center = [0, 0, 0], temperature = 1, {lower} }},
            {{ axis = 'z', center = [0, 0, {HEIGHT}], temperature = 1, {upper} }},
        ]
        pair.style = 'wca'
        dynamics = {{ temperature = 1, {dynamics} }}
        [observe]
        profile = true
        velocity_profile = true
        temperature_profile = true
        profile_slices = 20
        average = true
        settle = 0"
    ));
    run.advance(30_000).unwrap();
    act(&mut run, "reset_averages");
    let mut drags = [0.0; 2];
    for _ in 0..STEPS / 250 {
        run.advance(250).unwrap();
        let sample = run.sample().unwrap();
        for (drag, name) in drags.iter_mut().zip(["wall_1_force", "wall_2_force"]) {
            *drag += sample.vector(name).unwrap()[0] / (STEPS / 250) as f64;
        }
    }
    (run, drags)
}

/// Of the liquid at rest in a periodic box, at the density and temperature of the channel's middle.
fn green_kubo(target: Target, channel: &mut Simulation) -> [f64; 2] {
    let density = bulk_mean(channel, "profile", "density");
    let temperature = bulk_mean(channel, "temperature_profile", "temperature");
    let mut run = target.start(&format!(
        "particles = {{ cells = [4, 4, 4], density = {density}, temperature = 4 }}
        pair.style = 'wca'
        dynamics = {{ integrator = 'rescale', temperature = {temperature} }}
        observe = {{ viscosity = true, correlation_time = 1.0 }}
        event = [{{ step = 5000, action = 'reset_averages' }}]"
    ));
    run.advance(4 * STEPS).unwrap();
    ["viscosity", "viscosity_error"].map(|name| reading(&mut run, name))
}

fn both_flows_have_their_shapes_and_green_and_kubos_viscosity(target: Target) {
    let (mut run, [lower, upper]) = channel(target, ["slide = [-1.5, 0]", "slide = [1.5, 0]"], "dt = 0.005");
    let (line, scatter) = parabola(&bulk(&mut run, "velocity_profile", "velocity_x"));
    assert_near(line.z * 6.0 / line.y, 0.0, 0.05, "the bend of Couette's line");
    assert_near(scatter / (6.0 * line.y), 0.0, 0.015, "the scatter round it");
    let couette = 0.5 * (lower - upper) / WIDTH.powi(2) / line.y;
    let [expected, error] = green_kubo(target, &mut run);
    println!("Couette: {couette:.3}; Green-Kubo: {expected:.3} ± {error:.3}");
    assert!(error < 0.04 * expected, "{expected} ± {error}");
    assert_near(couette / expected, 1.0, 0.1, "the viscosity in shear");

    let (mut run, [lower, upper]) = channel(target, ["damping = 0.1"; 2], "groups = [{ force = [0.06, 0] }]");
    assert_near((lower + upper) / reading(&mut run, "particles") / 0.06, 1.0, 0.025, "what the walls bear");
    let (curve, scatter) = parabola(&bulk(&mut run, "velocity_profile", "velocity_x"));
    assert_near(0.5 * curve.y / curve.z, 0.0, 0.4, "the place of the peak");
    assert_near(scatter / (36.0 * curve.z), 0.0, 0.03, "the scatter round Poiseuille's parabola");
    let poiseuille = -0.06 * bulk_mean(&mut run, "profile", "density") / (2.0 * curve.z);
    let [expected, _] = green_kubo(target, &mut run);
    println!("Poiseuille: {poiseuille:.3}; Green-Kubo: {expected:.3}");
    assert_near(poiseuille / expected, 1.0, 0.1, "the viscosity in the channel");
}

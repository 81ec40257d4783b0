//! From a backend's sums and counts to the readings and curves that users see.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::backend::{BINS, Backend};
use super::setup::Setup;
use super::space::Space;
use super::steering::{Globals, Sums};
use crate::base::error::Result;
use crate::compute::Compute;
use crate::frame::{Curve, Sample};

fn thermal_energy(setup: &Setup, sums: &Sums, globals: &Globals) -> f64 {
    let thermal = setup.method.thermal(sums, globals.flowing != 0);
    setup.method.thermal_energy(setup.integrator, sums, thermal, globals.last_kick())
}

fn temperature(setup: &Setup, kinetic: f64) -> f64 {
    2.0 * kinetic / setup.method.freedoms.max(1.0)
}

/// How far the centre of mass of the mobile particles has moved. A lone one has only the box to go by.
pub(super) fn common_displacement(setup: &Setup, sums: &Sums) -> DVec3 {
    if setup.mobile > 1 { DVec3::from(sums.mass_displacement) / setup.method.mass } else { DVec3::ZERO }
}

/// About that centre.
pub(super) fn mean_square_displacement(setup: &Setup, sums: &Sums) -> f64 {
    let (common, count) = (common_displacement(setup, sums), setup.mobile.max(1) as f64);
    let mean = DVec3::from(sums.displacement) / count;
    (sums.displacement_squared / count - common.dot(2.0 * mean - common)).max(0.0)
}

pub(super) fn potential_energy(setup: &Setup, space: &Space, sums: &Sums) -> f64 {
    sums.pair + setup.tail_energy / space.volume() + sums.bonded.iter().sum::<f64>() + sums.external
}

/// Adds the thermodynamic readings. Energies are totals.
pub(super) fn readings(sample: Sample, setup: &Setup, sums: &Sums, globals: &Globals) -> Sample {
    let space = &setup.space.scaled(globals.scale);
    let (volume, thermal) = (space.volume(), thermal_energy(setup, sums, globals));
    // At constant energy the pressure is the whole flux of momentum, as in LAMMPS.
    let pressing = if setup.integrator.is_thermostat() { thermal } else { sums.kinetic };
    let tail = setup.tail_energy / volume;
    let potential = potential_energy(setup, space, sums);
    sample
        .with("particles", setup.count as f64)
        .with("potential_energy", potential)
        .with("kinetic_energy", sums.kinetic)
        .with("total_energy", potential + sums.kinetic)
        .with("temperature", temperature(setup, thermal))
        .with("pressure", setup.method.pressure_of(sums, pressing, volume))
        .with("constraint_pressure", sums.constraint_virial / (setup.method.dimension * volume))
        .with("density", setup.count as f64 / volume)
        .with("momentum", sums.momentum)
        .with("max_force", sums.max_force)
        .with("pair_energy", sums.pair)
        .with("tail_energy", tail)
        .with("bond_energy", sums.bonded[0])
        .with("angle_energy", sums.bonded[1])
        .with("dihedral_energy", sums.bonded[2])
        .with("external_energy", sums.external)
}

/// Of g(r): four diameters. Point-like particles go by their spacing, up to the unit of length.
pub(super) fn usual_range(setup: &Setup, space: &Space) -> f64 {
    let spacing = (space.volume() / setup.count as f64).powf(setup.method.dimension.recip());
    let present = setup.potential.diameters.iter().zip(&setup.populations).filter(|(_, count)| **count > 0);
    4.0 * present.fold(spacing.min(1.0), |widest, (diameter, _)| diameter.max(widest))
}

/// g(r). A large system is seen from evenly spread particles only, as many as take a few milliseconds.
pub(super) fn radial_distribution(
    backend: &mut dyn Backend,
    compute: &Compute,
    count: usize,
    space: &Space,
    range: f64,
) -> Result<Curve> {
    let affordable_pairs: usize = if matches!(compute, Compute::Cuda(_)) { 1 << 31 } else { 1 << 22 };
    let stride = (count * count).div_ceil(affordable_pairs).min(count.div_ceil(16));
    let range = range.min(0.5 * space.shortest_periodic_side());
    let counts = backend.count_distances(stride, range)?;
    let pairs_per_volume = (count.div_ceil(stride) * (count - 1).max(1)) as f64 / space.volume();
    let edge = |bin: usize| range * bin as f64 / BINS as f64;
    let g = counts.iter().enumerate().map(|(bin, &found)| {
        found as f64 / (pairs_per_volume * (space.ball(edge(bin + 1)) - space.ball(edge(bin))))
    });
    Ok(Curve {
        name: "rdf",
        x_name: "r",
        x: centres(range, BINS),
        series: vec![("g", g.collect())],
        is_result: false,
    })
}

/// The probability density of speeds, and Maxwell's for the same masses and temperature.
pub(super) fn speed_distribution(backend: &mut dyn Backend, setup: &Setup, masses: &[f64]) -> Result<Curve> {
    // Fewer, wider bins keep the bars of a few thousand particles steady.
    const MERGED: usize = 2;
    let sums = backend.measure()?;
    let [temperature, with_flow] = [thermal_energy(setup, &sums, &backend.globals()), sums.kinetic]
        .map(|kinetic| temperature(setup, kinetic).max(1e-12));
    let types = || masses.iter().zip(&setup.populations).filter(|(_, population)| **population > 0);
    let lightest = types().fold(f64::INFINITY, |lightest, (mass, _)| lightest.min(*mass));
    // In steps of √2, so that the axis does not breathe with the temperature.
    let range = 2f64.powf(0.5 * (25.0 * with_flow / lightest).log2().ceil());
    let speeds = centres(range, BINS / MERGED);
    let per_particle = speeds.len() as f64 / (range * setup.count as f64);
    let measured = backend
        .count_speeds(range)?
        .chunks(MERGED)
        .map(|bins| bins.iter().sum::<u64>() as f64 * per_particle)
        .collect();
    let maxwell = |speed: &f64| -> f64 {
        let shell = if setup.space.dimension == 3 { 4.0 * PI * speed * speed } else { TAU * speed };
        let of_type = |(mass, population): (&f64, &usize)| {
            let gaussian = (mass / (TAU * temperature)).powf(0.5 * setup.method.dimension)
                * (-0.5 * mass * speed * speed / temperature).exp();
            shell * gaussian * *population as f64 / setup.count as f64
        };
        types().map(of_type).sum()
    };
    let series = vec![("measured", measured), ("maxwell", speeds.iter().map(maxwell).collect())];
    Ok(Curve { name: "speeds", x_name: "speed", x: speeds, series, is_result: false })
}

fn centres(range: f64, bins: usize) -> Vec<f64> {
    (0..bins).map(|bin| range * (bin as f64 + 0.5) / bins as f64).collect()
}

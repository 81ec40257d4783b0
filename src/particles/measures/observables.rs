//! From a backend's sums and counts to the readings and curves that users see.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::subject::Subject;
use crate::base::error::Result;
use crate::base::units::Dimension::*;
use crate::base::vector::Vector;
use crate::frame::{Curve, Sample};
use crate::laws::dynamics::barostat::Barostat;
use crate::laws::dynamics::sums::{Sums, Symmetric, outer, trace};
use crate::laws::dynamics::thermostat::BathState;
use crate::particles::backend::{Backend, Measurement};
use crate::particles::methods::Method;
use crate::particles::methods::globals::Globals;
use crate::particles::setup::Setup;
use crate::particles::space::Space;
use crate::particles::tally::Tally;

/// Of each method.
fn thermal_energies(setup: &Setup, sums: &Measurement, globals: &Globals<f64>) -> Vec<f64> {
    let methods = setup.integration.methods.iter().zip(sums.0).zip(globals.baths);
    let energy = |((method, sums), state): ((&Method, _), BathState<f64>)| {
        method.bath.thermal_energy(sums, method.bath.thermal(sums, state.flowing), globals.last_kick())
    };
    methods.map(energy).collect()
}

fn temperature(methods: &[Method], kinetic: f64) -> f64 {
    2.0 * kinetic / methods.iter().map(|method| method.bath.freedoms).sum::<f64>().max(1.0)
}

pub(super) fn thermal_temperature(setup: &Setup, sums: &Measurement, globals: &Globals<f64>) -> f64 {
    temperature(&setup.integration.methods, thermal_energies(setup, sums, globals).iter().sum())
}

/// How far the centre of mass of the mobile particles has moved. A lone one has only the box to go by.
pub(crate) fn common_displacement(setup: &Setup, sums: &Sums<f64>) -> DVec3 {
    let all = &setup.integration;
    if all.mobile > 1 { sums.displacement.weighted.wide() / all.mass() } else { DVec3::ZERO }
}

/// About that centre.
pub(crate) fn mean_square_displacement(setup: &Setup, sums: &Sums<f64>) -> f64 {
    let (common, count) = (common_displacement(setup, sums), setup.integration.mobile.max(1) as f64);
    let mean = sums.displacement.plain.wide() / count;
    (sums.displacement.squared / count - common.dot(2.0 * mean - common)).max(0.0)
}

/// The same of each species that has particles which are not pinned, with its number from 1.
pub(crate) async fn mean_square_displacements(
    backend: &mut dyn Backend,
    subject: Subject<'_>,
    sums: &Sums<f64>,
) -> Result<Vec<(usize, f64)>> {
    let (common, species, mobile) =
        (common_displacement(subject.setup, sums), subject.species(), subject.mobile());
    if species == 0 {
        return Ok(Vec::new());
    }
    let bound = 2.0 * (sums.displacement.squared + mobile[0] * common.length_squared());
    let squares = backend.tally(Tally::Displacements { common, species }, bound).await?;
    Ok((1..=species)
        .filter(|&kind| mobile[kind] > 0.0)
        .map(|kind| (kind, squares[kind] / mobile[kind]))
        .collect())
}

pub(super) fn potential_energy(setup: &Setup, space: &Space, Sums { forces, .. }: &Sums<f64>) -> f64 {
    forces.pair + setup.tail_energy / space.volume() + forces.bonded.iter().sum::<f64>() + forces.outside
}

/// Adds the thermodynamic readings. Energies are totals, and pressures those of the share of the box that is `filled`.
pub(crate) fn readings(
    sample: Sample,
    setup: &Setup,
    measured: &Measurement,
    globals: &Globals<f64>,
    filled: f64,
    tensor: bool,
) -> Sample {
    let (space, all, sums) = (&setup.space_under(globals), &setup.integration, measured.all());
    let (Sums { forces, motion, .. }, volume) = (sums, space.volume() * filled);
    let (thermal, potential) =
        (thermal_energies(setup, measured, globals), potential_energy(setup, space, &sums));
    // At constant energy the pressure is the whole flux of momentum, as in LAMMPS.
    let has_thermostat = all.methods.iter().any(|method| method.integrator.is_thermostat());
    let pressing = if has_thermostat { thermal.iter().sum() } else { motion.kinetic };
    let pressure =
        Barostat { volume: space.volume(), ..all.barostat }.pressure_of(forces, pressing, 1.0) / filled;
    let mut sample = sample
        .with("particles", setup.count as f64)
        .with("potential_energy", TotalEnergy.of(potential))
        .with("kinetic_energy", TotalEnergy.of(motion.kinetic))
        .with("total_energy", TotalEnergy.of(potential + motion.kinetic))
        .with("temperature", Temperature.of(temperature(&all.methods, thermal.iter().sum())))
        .with("pressure", Pressure.of(pressure))
        .with(
            "constraint_pressure",
            Pressure.of(trace(forces.constraint_virial) / (space.dimension as f64 * volume)),
        )
        .with("density", Density.of(setup.count as f64 / volume))
        .with("momentum", Momentum.of(motion.momentum.to_array()))
        .with("max_force", Force.of(motion.max_force))
        .with("pair_energy", TotalEnergy.of(forces.pair))
        .with("tail_energy", TotalEnergy.of(setup.tail_energy / space.volume()))
        .with("bond_energy", TotalEnergy.of(forces.bonded[0]))
        .with("angle_energy", TotalEnergy.of(forces.bonded[1]))
        .with("dihedral_energy", TotalEnergy.of(forces.bonded[2]))
        .with("external_energy", TotalEnergy.of(forces.outside));
    if setup.term_laws.has_impropers() {
        sample = sample.with("improper_energy", TotalEnergy.of(forces.bonded[3]));
    }
    if !setup.bodies.walls().is_empty() {
        sample = sample.with("volume", Volume.of(volume));
    }
    for (number, &energy) in thermal.iter().enumerate().skip(1) {
        let own = temperature(&all.methods[number..=number], energy);
        sample = sample.with(format!("group_{number}_temperature"), Temperature.of(own));
    }
    // The tail, and what the pressure leaves out of the motion, are the same in all directions.
    let flux: [f64; 6] =
        std::array::from_fn(|k| (motion.flux[k] + forces.virial[k] + forces.constraint_virial[k]) / volume);
    let isotropic = pressure - trace(flux) / space.dimension as f64;
    let components = ["xx", "yy", "zz", "xy", "xz", "yz"].into_iter().zip(flux).enumerate();
    for (k, (axes, flux)) in
        components.filter(|(_, (axes, _))| tensor && (space.dimension == 3 || !axes.contains('z')))
    {
        sample =
            sample.with(format!("pressure_{axes}"), Pressure.of(flux + if k < 3 { isotropic } else { 0.0 }));
    }
    sample
}

/// The pressure tensor, less some multiple of the unit tensor, in the frame of the centre of mass.
pub(super) fn stress_at_rest(
    subject: Subject,
    sums @ Sums { forces, motion, .. }: &Sums<f64>,
) -> Symmetric<f64> {
    let carried = outer(motion.momentum, Vector::of(subject.drift(sums)));
    std::array::from_fn(|k| {
        (motion.flux[k] - carried[k] + forces.virial[k] + forces.constraint_virial[k])
            / subject.space.volume()
    })
}

/// Kirkwood and Buff's, of each of a slab's two faces: half the box times the normal less the tangential pressure.
pub(super) fn surface_tension(subject: Subject, sums: &Sums<f64>) -> f64 {
    let (stress, axis, dimension) = (stress_at_rest(subject, sums), subject.axis(), subject.space.dimension);
    let tangential = (stress[..dimension].iter().sum::<f64>() - stress[axis]) / (dimension - 1) as f64;
    0.5 * subject.space.size[axis] * (stress[axis] - tangential)
}

/// The probability density of speeds, and Maxwell's for the same masses and temperature.
pub(super) async fn speed_distribution(
    backend: &mut dyn Backend,
    setup: &Setup,
    masses: &[f64],
) -> Result<Curve> {
    // Few, wide bins keep the bars of a few thousand particles steady.
    const BINS: usize = 64;
    let sums = backend.measure().await?;
    let [temperature, with_flow] =
        [thermal_energies(setup, &sums, &backend.globals()).iter().sum(), sums.all().motion.kinetic]
            .map(|kinetic| temperature(&setup.integration.methods, kinetic).max(1e-12));
    let types = || masses.iter().zip(&setup.populations).filter(|(_, population)| **population > 0);
    let lightest = types().fold(f64::INFINITY, |lightest, (mass, _)| lightest.min(*mass));
    // In steps of √2, so that the axis does not breathe with the temperature.
    let range = 2f64.powf(0.5 * (25.0 * with_flow / lightest).log2().ceil());
    let speeds = (0..BINS).map(|bin| range * (bin as f64 + 0.5) / BINS as f64).collect::<Vec<_>>();
    let per_particle = speeds.len() as f64 / (range * setup.count as f64);
    let counts = backend.tally(Tally::Speeds { range, bins: BINS }, 0.0).await?;
    let measured = counts.into_iter().map(|count| count * per_particle).collect();
    let maxwell = |speed: &f64| -> f64 {
        let shell = if setup.space.dimension == 3 { 4.0 * PI * speed * speed } else { TAU * speed };
        let of_type = |(mass, population): (&f64, &usize)| {
            let gaussian = (mass / (TAU * temperature)).powf(0.5 * setup.space.dimension as f64)
                * (-0.5 * mass * speed * speed / temperature).exp();
            shell * gaussian * *population as f64 / setup.count as f64
        };
        types().map(of_type).sum()
    };
    let maxwell = speeds.iter().map(maxwell).collect();
    Ok(Curve::new("speeds", "speed", Speed.of(speeds))
        .with("measured", Other.of(measured))
        .with("maxwell", Other.of(maxwell)))
}

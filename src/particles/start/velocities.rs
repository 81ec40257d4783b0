//! Drawing velocities, and scaling them to a temperature.

use glam::{DMat3, DVec3};

use crate::base::error::Result;
use crate::base::random::{self, park_miller::ParkMiller};
use crate::base::turns;
use crate::particles::methods::constraints::{self, Constraints};
use crate::particles::space::Space;
use crate::particles::stream;
use crate::scene::particles::{Distribution, Draw, DrawOrder};
use crate::system::System;

fn drift(system: &System) -> DVec3 {
    let masses = || system.particles.iter().map(|particle| system.mass(particle));
    masses().zip(&system.particles).map(|(mass, particle)| mass * particle.velocity).sum::<DVec3>()
        / masses().sum::<f64>()
}

/// Maxwell's distribution at a temperature of about 1, without net momentum.
pub(super) async fn draw_normal(system: &mut System, space: &Space, seed: u64) {
    for particle in &mut system.particles {
        turns::tick().await;
        let normal = DVec3::from_slice(&random::normal(seed, stream::VELOCITIES, 0, particle.id));
        particle.velocity = normal * space.axes() / system.masses[particle.kind as usize].sqrt();
    }
    // A lone particle would be left with nothing.
    let drift = if system.particles.len() > 1 { drift(system) } else { DVec3::ZERO };
    system.particles.iter_mut().for_each(|particle| particle.velocity -= drift);
}

/// Brings velocities within the constraints and pins, and scales them to exactly `temperature` if there
/// is one. Returns the temperature of the motion about the centre of mass.
pub(crate) fn settle(
    system: &mut System,
    space: &Space,
    constraints: Option<&Constraints>,
    temperature: Option<f64>,
    draw: Option<&Draw>,
) -> Result<f64> {
    // As a temperature.
    let twice_kinetic = |system: &System, drift: DVec3| -> f64 {
        let each = system.particles.iter().map(|one| system.mass(one) * one.velocity.distance_squared(drift));
        each.sum::<f64>() / system.thermal_square(1.0)
    };
    let scale = |system: &mut System, freedoms: usize| {
        let (Some(temperature), found) = (temperature, twice_kinetic(system, DVec3::ZERO)) else { return };
        let factor = if found > 1e-20 { (temperature * freedoms as f64 / found).sqrt() } else { 0.0 };
        system.particles.iter_mut().for_each(|particle| particle.velocity *= factor);
    };
    // Freedoms are counted as LAMMPS does.
    let all = space.dimension * (system.particles.len().max(2) - 1);
    let is_early = draw.is_some_and(|draw| draw.before_constraints);
    if is_early {
        scale(system, all);
    }
    constraints.iter().try_for_each(|constraints| constraints.impose(system, space))?;
    let pinned = constraints::pinned(system, constraints);
    pinned.iter().for_each(|&index| system.particles[index].velocity = DVec3::ZERO);
    let held = constraints.map_or(0, |all| all.distances.items.len())
        + space.dimension * pinned.len().saturating_sub(1);
    if !is_early {
        scale(system, all.saturating_sub(held));
    }
    Ok(twice_kinetic(system, drift(system)) / all.saturating_sub(held) as f64)
}

/// From the random numbers of LAMMPS's `velocity create`. They have yet to be scaled.
pub(crate) async fn draw_like_lammps(system: &mut System, space: &Space, draw: &Draw) {
    let (mut random, cell) = (ParkMiller::new(draw.seed), system.cell());
    for particle in &mut system.particles {
        turns::tick().await;
        if draw.by == DrawOrder::Position {
            // A site on a side of the box keeps its very bits.
            let images = (cell.in_edges(particle.position - cell.center()) / (1.0 + 1e-5)).round();
            random = ParkMiller::at(draw.seed, particle.position - cell.along_edges(images));
        }
        let parts = [(); 3].map(|()| match draw.distribution {
            Distribution::Uniform => random.uniform() - 0.5,
            Distribution::Gaussian => random.normal(),
        });
        particle.velocity = DVec3::from(parts) * space.axes() / system.masses[particle.kind as usize].sqrt();
    }
    let weighted = |part: &dyn Fn(usize) -> DVec3| -> DVec3 {
        system.particles.iter().enumerate().map(|(index, particle)| system.mass(particle) * part(index)).sum()
    };
    let mass = weighted(&|_| DVec3::ONE);
    let middle = weighted(&|index| system.particles[index].position) / mass;
    let arm = |index: usize| system.particles[index].position - middle;
    let inertia = DVec3::AXES.map(|axis| weighted(&|index| arm(index).cross(axis.cross(arm(index)))));
    let inertia = DMat3::from_cols(inertia[0], inertia[1], inertia[2]);
    let turning = inertia.inverse() * weighted(&|index| arm(index).cross(system.particles[index].velocity));
    let drift = if draw.keep_drift { DVec3::ZERO } else { drift(system) };
    // Particles on one line have no inertia about it.
    let turning = if draw.remove_rotation && turning.is_finite() { turning } else { DVec3::ZERO };
    for particle in &mut system.particles {
        particle.velocity -= drift + turning.cross(particle.position - middle);
    }
}

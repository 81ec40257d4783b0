//! Velocities from the random numbers of LAMMPS's `velocity create`.

use glam::{DMat3, DVec3};

use crate::base::random::park_miller::ParkMiller;
use crate::particles::space::Space;
use crate::scene::particles::{Distribution, Draw, DrawOrder};
use crate::system::System;

/// The velocities have yet to be scaled to their temperature.
pub(in crate::particles) fn draw_like_lammps(system: &mut System, space: &Space, draw: &Draw) {
    let (mut random, cell) = (ParkMiller::new(draw.seed), system.cell());
    for particle in &mut system.particles {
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
    let drift = weighted(&|index| system.particles[index].velocity) / mass;
    let middle = weighted(&|index| system.particles[index].position) / mass;
    let arm = |index: usize| system.particles[index].position - middle;
    let inertia = DVec3::AXES.map(|axis| weighted(&|index| arm(index).cross(axis.cross(arm(index)))));
    let inertia = DMat3::from_cols(inertia[0], inertia[1], inertia[2]);
    let turning = inertia.inverse() * weighted(&|index| arm(index).cross(system.particles[index].velocity));
    let drift = if draw.keep_drift { DVec3::ZERO } else { drift };
    // Particles on one line have no inertia about it.
    let turning = if draw.remove_rotation && turning.is_finite() { turning } else { DVec3::ZERO };
    for particle in &mut system.particles {
        particle.velocity -= drift + turning.cross(particle.position - middle);
    }
}

//! Says in plain words why a run blew up.

use super::setup::Setup;
use super::space::Space;
use crate::formats::system::System;
use crate::scene::particles::{BondStyle, Bonded};

/// The likely cause, from the state in which the particle at `culprit` could not take a step.
pub(super) fn cause(
    system: &System,
    space: &Space,
    setup: &Setup,
    bonded: &Bonded,
    culprit: usize,
) -> String {
    let own = &system.particles[culprit];
    let distance = |a: usize, b: usize| {
        space.nearest_image(system.particles[a].position - system.particles[b].position).length()
    };
    let smaller_step = format!("lower dynamics.dt (now {})", setup.method.dt);

    for bond in &system.topology.bonds {
        let (kind, [a, b]) = (&bonded.bonds[bond.kind as usize], bond.members.map(|member| member as usize));
        let length = distance(a, b);
        if kind.style == BondStyle::Fene
            && length > kind.r0 * if a == culprit || b == culprit { 0.99 } else { 1.0 }
        {
            let (a, b) = (system.particles[a].id, system.particles[b].id);
            return format!(
                "the FENE bond between particles {a} and {b} is {length:.3} long, and its limit is {}; {smaller_step}, or start with shorter bonds",
                kind.r0
            );
        }
    }
    let interacts = |&other: &usize| {
        other != culprit
            && setup
                .molecules
                .as_ref()
                .is_none_or(|molecules| molecules.pair_scale(culprit, other, &setup.pair_scale) > 0.0)
    };
    let nearest = (0..system.particles.len())
        .filter(interacts)
        .map(|other| (distance(culprit, other), other))
        .min_by(|a, b| a.0.total_cmp(&b.0));
    if let Some((distance, other)) = nearest {
        let other = &system.particles[other];
        let contact = 0.5
            * (setup.potential.diameters[own.kind as usize] + setup.potential.diameters[other.kind as usize]);
        if distance < 0.8 * contact {
            return format!(
                "particles {} and {} overlap, {distance:.3} apart; {smaller_step}, or relax an overlapping start with the integrator `fire`",
                own.id, other.id
            );
        }
    }
    let beyond_wall = ((own.position - system.center()).abs() - 0.5 * space.size) * (1.0 - space.periodic());
    if beyond_wall.max_element() > 0.25 * setup.diameter {
        return format!(
            "particle {} went through a wall; raise box.wall_stiffness, or {smaller_step}",
            own.id
        );
    }
    let rigid = setup
        .constraints
        .as_ref()
        .is_some_and(|constraints| constraints.members.items.contains(&(culprit as u32)));
    let trouble = if rigid { "for its rigid bonds to hold" } else { "for this time step" };
    format!("particle {} moves too fast {trouble}; {smaller_step}", own.id)
}

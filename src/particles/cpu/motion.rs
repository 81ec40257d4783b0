//! Moving the particles by one step, within their constraints.

use glam::DVec3;
use rayon::prelude::*;

use super::descent::Descent;
use super::{CHUNK, Chunk, Cpu, Vectorised};
use crate::base::random;
use crate::particles::constraints::{Cluster, Constraints, across};
use crate::particles::flow::Flow;
use crate::particles::setup::constraint_tolerance;
use crate::particles::space::{Position, Quad, parts, quad};
use crate::particles::steering::{Globals, Halt, Steering, Sums, stream};
use crate::scene::particles::Integrator;

/// Whether lists must be rebuilt, or the lowest index of a particle that blew up.
type Verdict = Result<bool, usize>;

fn worse(a: Verdict, b: Verdict) -> Verdict {
    match (a, b) {
        (Ok(a), Ok(b)) => Ok(a || b),
        (Err(a), Err(b)) => Err(a.min(b)),
        (Err(index), _) | (_, Err(index)) => Err(index),
    }
}

impl<R: Vectorised> Cpu<R> {
    /// From whole velocities and forces to the whole of `next`. Returns whether neighbours are stale.
    pub(super) fn take_drift(
        &mut self,
        step: u64,
        steering: &Steering,
        flow: Option<&Flow>,
        globals: Globals,
    ) -> Result<bool, Halt> {
        let Self { setup, now, next, forces, anchors, slots, .. } = self;
        let (method, space) = (&setup.method, setup.space.scaled(globals.scale));
        let (unit, dt, longest) = (Self::unit(&space), steering.dt, setup.longest_step());
        let leash = setup.leash(globals.scale / globals.built_scale);
        let (noise, holds) = (setup.noise(), Some(&setup.holds).filter(|holds| holds.any()));
        let (per_length, escape) = (
            unit.recip(),
            DVec3::select(
                glam::BVec3::from_array(space.walls),
                DVec3::splat(0.25 * R::SPAN),
                DVec3::INFINITY,
            ),
        );
        let strays = |position: &Position<R>, anchor: &Position<R>| {
            leash < 0.0 || (position.since(anchor) * unit).length_squared() > leash * leash
        };
        let descent = Descent { setup, positions: &now.positions, slots, unit };
        let flow = flow.filter(|_| steering.spare != 0.0);

        let work = |(chunk, (positions, velocities)): Chunk<Position<R>, Quad<R>>| {
            let (mut verdict, mut heat) = (Ok(false), 0.0);
            for (slot, (position, stored)) in (chunk * CHUNK..).zip(positions.iter_mut().zip(velocities)) {
                let ((whole, inverse_mass), (force, _), own) =
                    (parts(stored), parts(&forces[slot]), now.positions[slot]);
                if holds.is_some_and(|holds| holds.is_pinned(own.index())) {
                    *position = own;
                    verdict = worse(verdict, Ok(strays(position, &anchors[slot])));
                    continue;
                }
                let mut steered = steering.keep * whole + steering.shift + steering.mix * force;
                if let Some(flow) = flow {
                    steered +=
                        steering.spare * flow.at(Self::place_in_flow(setup, &now.positions, slots, &own));
                }
                let mut velocity = steered + 0.5 * dt * inverse_mass * force;
                let mut shift = dt * velocity;
                match setup.integrator {
                    // BAOAB: the friction and the noise act half way through the drift.
                    Integrator::Langevin => {
                        let (random, _) = parts(&random::normal_in::<R>(
                            method.seed,
                            stream::LANGEVIN,
                            step,
                            own.index() as u64,
                        ));
                        let before = velocity.length_squared();
                        velocity = method.retained * velocity + inverse_mass.sqrt() * noise * random;
                        heat += 0.5 * (velocity.length_squared() - before) / inverse_mass;
                        shift = 0.5 * (shift + dt * velocity);
                    }
                    Integrator::Fire => {
                        velocity = (steered + dt * inverse_mass * force)
                            .clamp_length_max(method.longest_descent / dt);
                        velocity *= descent.safe_share(own.index(), dt * velocity);
                        shift = dt * velocity;
                    }
                    _ => {}
                }
                // The spring's damper, too, acts half way through the drift.
                if let Some(tether) = holds.and_then(|holds| holds.tether_of(own.index()))
                    && setup.integrator != Integrator::Fire
                {
                    let lost = (1.0 - tether.retained) * velocity;
                    heat -= lost.dot(velocity - 0.5 * lost) / inverse_mass;
                    (velocity, shift) = (velocity - lost, shift - 0.5 * dt * lost);
                }
                (*position, *stored) = (own.moved(shift * per_length), quad(velocity, inverse_mass));
                let sound = shift.length_squared() <= longest * longest
                    && position.fractions().abs().cmplt(escape).all();
                verdict = worse(
                    verdict,
                    if sound { Ok(strays(position, &anchors[slot])) } else { Err(own.index()) },
                );
            }
            (verdict, heat)
        };
        let chunks =
            next.positions.par_chunks_mut(CHUNK).zip(next.velocities.par_chunks_mut(CHUNK)).enumerate();
        let (verdicts, heats): (Vec<Verdict>, Vec<f64>) = chunks.with_min_len(4).map(work).unzip();
        let mut stale = verdicts.into_iter().fold(Ok(false), worse).map_err(Halt::Fault)?;
        let kick = if setup.integrator == Integrator::Fire { 0.0 } else { 0.5 * dt };
        next.globals = Globals { kick, heat: globals.heat + heats.iter().sum::<f64>(), ..globals };

        let setup = setup.clone();
        if let Some(constraints) = &setup.constraints {
            for (slot, shift) in self.shake(constraints, unit)? {
                let (position, (velocity, inverse_mass)) =
                    (&mut self.next.positions[slot], parts(&self.next.velocities[slot]));
                (*position, self.next.velocities[slot]) =
                    (position.moved(shift * per_length), quad(velocity + shift / dt, inverse_mass));
                stale |= strays(position, &self.anchors[slot]);
            }
        }
        Ok(stale)
    }

    /// For each constrained slot, the move that restores its rods after the drift.
    fn shake(&self, constraints: &Constraints, unit: DVec3) -> Result<Vec<(usize, DVec3)>, Halt> {
        let solve = |index| {
            let (slots, cluster) = self.cluster(constraints, index, unit);
            let after = |end: u32| &self.next.positions[slots[end as usize]];
            let unconstrained: Vec<DVec3> =
                cluster.rods.iter().map(|rod| after(rod.ends[0]).since(after(rod.ends[1])) * unit).collect();
            let moves = cluster.shake(&unconstrained, constraint_tolerance(R::PRECISION));
            let moves =
                moves.filter(|moves| moves.iter().all(|shift| shift.length() <= self.setup.longest_step()));
            moves
                .map(|moves| slots.into_iter().zip(moves).collect::<Vec<_>>())
                .ok_or(Halt::Fault(constraints.members.of(index)[0] as usize))
        };
        let solved: Vec<_> =
            (0..constraints.rods.owners()).into_par_iter().with_min_len(32).map(solve).collect();
        Ok(solved.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Removes the whole velocities along the rods. Sums what the constraints' forces add if `with_virial`.
    /// Under FIRE, `net` also adds their forces to `forces`.
    pub(super) fn constrain_velocities(&mut self, with_virial: bool, net: bool) -> Sums {
        let setup = self.setup.clone();
        let Some(constraints) = &setup.constraints else { return Sums::default() };
        let (unit, tolerance, minimising) = (
            Self::unit(&self.space()),
            constraint_tolerance(R::PRECISION),
            setup.integrator == Integrator::Fire,
        );
        let solve = |index| {
            let (slots, cluster) = self.cluster(constraints, index, unit);
            let mut velocities: Vec<DVec3> =
                slots.iter().map(|&slot| parts(&self.next.velocities[slot]).0).collect();
            cluster.project(&mut velocities, |_| 0.0, tolerance);
            let mut accelerations: Vec<DVec3> = slots
                .iter()
                .zip(&cluster.inverse_masses)
                .map(|(&slot, &w)| parts(&self.forces[slot]).0 * w)
                .collect();
            // A turning rod needs a centripetal pull; a minimiser's velocities do not count.
            let turning = |rod: &_| if minimising { 0.0 } else { -across(rod, &velocities).length_squared() };
            let virial = if with_virial || minimising {
                cluster.project(&mut accelerations, turning, tolerance)
            } else {
                0.0
            };
            (slots, velocities, accelerations, virial)
        };
        let solved: Vec<_> =
            (0..constraints.rods.owners()).into_par_iter().with_min_len(32).map(solve).collect();
        let mut total = Sums::default();
        for (slots, velocities, accelerations, virial) in solved {
            for (member, slot) in slots.into_iter().enumerate() {
                let inverse_mass = parts(&self.next.velocities[slot]).1;
                self.next.velocities[slot] = quad(velocities[member], inverse_mass);
                total.force_squared_per_mass += accelerations[member].length_squared() / inverse_mass
                    - parts(&self.forces[slot]).0.length_squared() * inverse_mass;
                if minimising && net {
                    self.forces[slot] =
                        quad(accelerations[member] / inverse_mass, parts(&self.forces[slot]).1);
                }
            }
            total.constraint_virial += virial;
        }
        total
    }

    /// A cluster at the present positions, and its members' slots.
    fn cluster<'a>(
        &self,
        constraints: &'a Constraints,
        index: usize,
        unit: DVec3,
    ) -> (Vec<usize>, Cluster<'a>) {
        let slots: Vec<usize> = constraints
            .members
            .of(index)
            .iter()
            .map(|&member| self.slots[member as usize] as usize)
            .collect();
        let (rods, at) = (constraints.rods.of(index), |end: u32| &self.now.positions[slots[end as usize]]);
        let links = rods.iter().map(|rod| at(rod.ends[0]).since(at(rod.ends[1])) * unit).collect();
        let inverse_masses = slots.iter().map(|&slot| parts(&self.now.velocities[slot]).1).collect();
        (slots, Cluster { rods, inverse_masses, links })
    }
}

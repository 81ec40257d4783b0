//! The stages that move the particles, within their constraints.

use rayon::prelude::*;

use super::lanes::Vectorised;
use super::particles::{Chunk, Particles, Step};
use crate::base::random;
use crate::base::vector::Vector;
use crate::laws::dynamics::fire::{safe_rigid_share, safe_share};
use crate::laws::dynamics::rattle::centripetal;
use crate::laws::dynamics::sums::plus;
use crate::laws::dynamics::verlet::{drifted, kicked};
use crate::laws::geometry::Geometry;
use crate::particles::backend::Halt;
use crate::particles::methods::constraints::{Cluster, Constraints};
use crate::particles::methods::globals::Globals;
use crate::particles::position::{Position, Quad};
use crate::particles::stream;
use crate::scene::particles::Integrator;

impl<R: Vectorised> Particles<R> {
    fn time_step(&self, step: &Step) -> f64 {
        step.scalings.first().map_or(self.setup.integration.dt, |scaling| scaling.dt)
    }

    /// Tells whether a new position in a slot makes the lists stale.
    pub(super) fn stray_test(
        &self,
        globals: &Globals<f64>,
        cell: Geometry<f64>,
    ) -> impl Fn(usize, &Position<R>) -> bool + use<'_, R> {
        // A routine's lists are those of the box that it began with.
        let (limit, cell) = match (self.setup.reshapes(), globals.frame.stretch) {
            (true, stretch) => (self.setup.half_skin(stretch) / stretch, self.setup.space.geometry::<R>()),
            _ => (self.setup.half_skin(globals.scale / globals.built_scale), cell),
        };
        move |slot, position| {
            limit < 0.0 || cell.lengths(position.since(&self.anchors[slot])).length_squared() > limit * limit
        }
    }

    /// Tells whether a particle that has come to a position by a shift has blown up, or is far beyond a wall.
    pub(super) fn loss_test(&self) -> impl Fn(Vector<f64>, &Position<R>) -> bool + use<R> {
        let (longest, walls, has_walls) =
            (self.setup.longest_step(), self.setup.space.walls, self.setup.space.has_walls());
        move |shift, position| {
            let escapes = || {
                position
                    .coarse()
                    .iter()
                    .zip(walls)
                    .any(|(at, is_wall)| is_wall && at.unsigned_abs() >= 1 << 30)
            };
            !(shift.length_squared() <= longest * longest && !(has_walls && escapes()))
        }
    }

    pub(super) fn scale_velocity(&self, step: &Step, chunk: &mut Chunk<R>) {
        let marks = self.marks();
        for (slot, stored) in (chunk.first..).zip(&mut *chunk.velocities) {
            let (method, (velocity, inverse_mass)) = (marks.method(self.index(slot)), stored.parts());
            let flow = step.flows[method].as_ref().filter(|_| step.scalings[method].spare != 0.0);
            let flow = flow.map_or(Vector::default(), |flow| flow.at(self.place_in_flow(slot)));
            *stored = Quad::new(step.scalings[method].applied(velocity, flow), inverse_mass);
        }
    }

    pub(super) fn descend(&self, step: &Step, chunk: &mut Chunk<R>) {
        let (fire, scaling) = (self.setup.integration.fire, step.scalings[0]);
        for (slot, (stored, force)) in (chunk.first..).zip(chunk.velocities.iter_mut().zip(&*chunk.forces)) {
            let (velocity, inverse_mass) = stored.parts();
            let velocity = fire.velocity(scaling, velocity, inverse_mass, force.parts().0);
            let share = self.share_within_bonds(self.index(slot), &chunk.cell, velocity * scaling.dt);
            *stored = Quad::new(velocity * share, inverse_mass);
        }
    }

    /// The share of `shift` that the particle at `index` may take without breaking a bond.
    fn share_within_bonds(&self, index: usize, cell: &Geometry<f64>, shift: Vector<f64>) -> f64 {
        let Some(molecules) = &self.setup.molecules else { return 1.0 };
        let (own, fellows) =
            ([index as u32], self.setup.constraints.as_ref().and_then(|all| all.fellows(index)));
        let terms = fellows.unwrap_or(&own).iter().flat_map(|&member| molecules.terms.of(member as usize));
        let shares = terms.filter_map(|term| {
            let limit = self.setup.term_laws.longest(term)?;
            let [end, other] =
                [term.role, 1 - term.role].map(|role| self.position_at(term.members[role as usize]));
            let link = cell.lengths(end.since(other));
            Some(if fellows.is_some() {
                safe_rigid_share(link, limit, shift)
            } else {
                safe_share(link, limit, shift)
            })
        });
        shares.fold(1.0, f64::min)
    }

    /// The first half kick, and the drift.
    pub(super) fn drift(&self, step: &Step, chunk: &mut Chunk<R>) {
        let (setup, all, cell, marks) = (&*self.setup, &self.setup.integration, chunk.cell, self.marks());
        let (dt, is_lost, strays) =
            (self.time_step(step), self.loss_test(), self.stray_test(&step.globals, cell));
        let (minimises, has_friction) = (all.minimises(), setup.has_friction());
        let particles = chunk.positions.iter_mut().zip(&mut *chunk.velocities).zip(&*chunk.forces);
        for (slot, ((position, stored), force)) in (chunk.first..).zip(particles) {
            let (index, (whole, inverse_mass)) = (self.index(slot), stored.parts());
            let mut velocity =
                if minimises { whole } else { kicked(whole, inverse_mass, force.parts().0, 0.5 * dt) };
            let mut shift = velocity * dt;
            if marks.is_pinned(index) {
                (velocity, shift) = (Vector::default(), self.carried(index));
            } else if has_friction {
                let (method, mut change) = (&all.methods[marks.method(index)], Vector::default());
                if method.integrator == Integrator::Langevin {
                    let [x, y, z, _] =
                        random::normal_in::<R>(all.seed, stream::LANGEVIN, step.number, index as u64);
                    change = method.friction.change(velocity, inverse_mass, [x, y, z].map(R::wide).into());
                }
                let drag =
                    if setup.outside.effects.drags { self.push_on(slot, cell, false).drag } else { 0.0 };
                let slowed = drifted(velocity, inverse_mass, dt, change, drag);
                velocity = slowed.velocity;
                shift = slowed.shift;
                chunk.outcome.heat += slowed.heat;
            }
            *position = self.now.positions[slot].moved(cell.fractions(shift));
            *stored = Quad::new(velocity, inverse_mass);
            if is_lost(shift, position) {
                chunk.outcome.blame(index);
            } else {
                chunk.outcome.is_stale |= strays(slot, position);
            }
        }
    }

    /// Has `solve` work on each cluster at the present positions, with its members' slots.
    fn each_cluster<T: Send>(
        &self,
        cell: Geometry<f64>,
        solve: impl Fn(Vec<usize>, Cluster) -> T + Sync,
    ) -> Vec<T> {
        let Some(Constraints { members, distances, .. }) = self.setup.constraints.as_deref() else {
            return Vec::new();
        };
        let work = |number| {
            let slots: Vec<usize> =
                members.of(number).iter().map(|&at| self.slots[at as usize] as usize).collect();
            let constraints = distances.of(number);
            let links =
                constraints.iter().map(|one| link(&self.now.positions, &slots, one.ends, cell)).collect();
            let inverse_masses = slots.iter().map(|&slot| self.now.velocities[slot].w.wide()).collect();
            solve(
                slots,
                Cluster { constraints, inverse_masses, links, tolerance: self.setup.constraint_tolerance() },
            )
        };
        (0..distances.owners()).into_par_iter().with_min_len(32).map(work).collect()
    }

    /// Removes the whole velocities along the constraints. Where sums are wanted it finds their forces too.
    pub(super) fn constrain_velocities(&mut self, step: &mut Step) {
        let minimises = self.setup.integration.minimises();
        let wants_forces = minimises || self.wants_sums(step);
        let solved = self.each_cluster(self.space().geometry::<R>(), |slots, cluster| {
            let mut velocities: Vec<_> =
                slots.iter().map(|&slot| self.next.velocities[slot].parts().0).collect();
            cluster.project(&mut velocities, |_| 0.0);
            let forces = slots.iter().map(|&slot| self.forces[slot].parts().0);
            let mut accelerations: Vec<_> =
                forces.zip(&cluster.inverse_masses).map(|(force, &w)| force * w).collect();
            // A minimiser's velocities do not count.
            let goal = |k: usize| {
                let [first, second] = cluster.constraints[k].ends.map(|end| velocities[end as usize]);
                if minimises { 0.0 } else { centripetal(first, second) }
            };
            let virial =
                if wants_forces { cluster.project(&mut accelerations, goal) } else { Default::default() };
            (slots, velocities, accelerations, virial)
        });
        for (slots, velocities, accelerations, virial) in solved {
            let method = self.marks().method(self.index(slots[0]));
            for (member, slot) in slots.into_iter().enumerate() {
                let (inverse_mass, (force, energy)) =
                    (self.next.velocities[slot].w.wide(), self.forces[slot].parts());
                let net_force = accelerations[member] * inverse_mass.recip();
                self.next.velocities[slot] = Quad::new(velocities[member], inverse_mass);
                step.sums.0[method].motion.force_squared_per_mass +=
                    (net_force.length_squared() - force.length_squared()) * inverse_mass;
                if minimises && step.net_forces {
                    self.forces[slot] = Quad::new(net_force, energy);
                }
            }
            let sums = &mut step.sums.0[0].forces;
            sums.constraint_virial = plus::<f64, _>(sums.constraint_virial, virial);
        }
    }

    /// Moves the drifted particles along the old links, until the new ones have their lengths back.
    pub(super) fn constrain_positions(&mut self, step: &mut Step) -> Result<(), Halt> {
        let (cell, dt) = (self.setup.space_under(&step.globals).geometry::<R>(), self.time_step(step));
        let solved = self.each_cluster(cell, |slots, cluster| {
            let drifted: Vec<_> = cluster
                .constraints
                .iter()
                .map(|one| link(&self.next.positions, &slots, one.ends, cell))
                .collect();
            let is_sound =
                |moves: &Vec<Vector<f64>>| moves.iter().all(|one| one.length() <= self.setup.longest_step());
            let moves = cluster.shake(&drifted).filter(is_sound).ok_or(Halt::Fault(self.index(slots[0])))?;
            let strays = self.stray_test(&step.globals, cell);
            let correct = |(slot, shift): (usize, Vector<f64>)| {
                let position = self.next.positions[slot].moved(cell.fractions(shift));
                let (velocity, inverse_mass) = self.next.velocities[slot].parts();
                (
                    slot,
                    position,
                    Quad::new(velocity + shift * dt.recip(), inverse_mass),
                    strays(slot, &position),
                )
            };
            Ok(slots.into_iter().zip(moves).map(correct).collect::<Vec<_>>())
        });
        for corrected in solved {
            for (slot, position, velocity, strays) in corrected? {
                self.next.positions[slot] = position;
                self.next.velocities[slot] = velocity;
                step.is_stale |= strays;
            }
        }
        Ok(())
    }
}

/// From the second of two members of a cluster to the first.
fn link<R: Vectorised>(
    positions: &[Position<R>],
    slots: &[usize],
    ends: [u32; 2],
    cell: Geometry<f64>,
) -> Vector<f64> {
    let [first, second] = ends.map(|end| &positions[slots[end as usize]]);
    cell.lengths(first.since(second))
}

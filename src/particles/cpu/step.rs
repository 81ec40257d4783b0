//! Going through the stages of a step, and those that work on sums over all particles.

use rayon::prelude::*;

use super::lanes::Vectorised;
use super::lists::CHUNK;
use super::particles::{Chunk, Particles, Step};
use crate::base::random;
use crate::base::vector::Vector;
use crate::laws::dynamics::sums::{Motion, Sums, plus};
use crate::laws::dynamics::thermostat::{ChainStep, Totals};
use crate::laws::noise::try_chi_squared;
use crate::particles::backend::Halt;
use crate::particles::methods::Method;
use crate::particles::methods::flow::{Flow, WATCH_EVERY};
use crate::particles::position::Quad;
use crate::particles::stages::{Purpose, Stage, passes};
use crate::particles::stream;
use crate::scene::particles::Integrator;
use crate::system::columns::ORIGINS;

/// Fewer pair tests than this are not worth waking a thread for.
const SMALLEST_JOB: f64 = 20_000.0;

impl<R: Vectorised> Particles<R> {
    /// Fills `forces` and `next`.
    pub(super) fn run(&mut self, step: &mut Step) -> Result<(), Halt> {
        for pass in passes(&self.setup.stages(step.purpose)) {
            match pass[0] {
                Stage::ConstrainVelocities => self.constrain_velocities(step),
                Stage::Reduce => self.reduce(step),
                Stage::FitFlow => self.fit_flow(step),
                Stage::Control => self.control(step),
                Stage::Fire => self.fire(step)?,
                Stage::ConstrainPositions => self.constrain_positions(step)?,
                Stage::MoveBodies => self.move_bodies(step),
                Stage::Common(number) => self.common_pass(number, step)?,
                Stage::Reshape => step.globals.frame = self.routine().conclusion(&step.values).frame,
                _ => self.each_chunk(pass, step)?,
            }
        }
        Ok(())
    }

    fn each_chunk(&mut self, stages: &[Stage], step: &mut Step) -> Result<(), Halt> {
        let mut forces = std::mem::take(&mut self.forces);
        let mut positions = std::mem::take(&mut self.next.positions);
        let mut velocities = std::mem::take(&mut self.next.velocities);
        let cell = self.setup.space_under(&step.globals).geometry::<R>();
        let work = |(number, (forces, positions, velocities))| {
            let chunk = &mut Chunk {
                first: number * CHUNK,
                cell,
                forces,
                positions,
                velocities,
                outcome: Default::default(),
            };
            for stage in stages {
                match stage {
                    Stage::Pairs => self.pairs(step, chunk),
                    Stage::BondedTerms if self.wants_sums(step) => self.bonded_terms::<true>(chunk),
                    Stage::BondedTerms => self.bonded_terms::<false>(chunk),
                    Stage::OutsideForces => self.outside_forces(step, chunk),
                    Stage::BodyForces => self.body_forces(step, chunk),
                    Stage::Kick => self.kick(chunk),
                    Stage::ScaleVelocity => self.scale_velocity(step, chunk),
                    Stage::Descend => self.descend(step, chunk),
                    Stage::BodyFriction => self.body_friction(step, chunk),
                    Stage::Drift => self.drift(step, chunk),
                    &Stage::Own(number) | &Stage::Move(number) => self.local_pass(number, step, chunk),
                    _ => unreachable!("{stage:?} is not local"),
                }
            }
            std::mem::take(&mut chunk.outcome)
        };
        let partners = if stages[0] == Stage::Pairs { self.partners_each() } else { 0.0 };
        let job = (SMALLEST_JOB / (partners + 20.0)) as usize / CHUNK;
        let chunks =
            (forces.par_chunks_mut(CHUNK), positions.par_chunks_mut(CHUNK), velocities.par_chunks_mut(CHUNK));
        let outcomes: Vec<_> =
            chunks.into_par_iter().enumerate().with_min_len(job.max(1)).map(work).collect();
        self.forces = forces;
        self.next.positions = positions;
        self.next.velocities = velocities;
        for outcome in &outcomes {
            step.sums.0[0].forces = plus::<f64, _>(step.sums.0[0].forces, outcome.sums);
            for (total, tally) in step.tallies.iter_mut().zip(&outcome.tallies) {
                *total = plus::<f64, _>(*total, *tally);
            }
            step.globals.heat += outcome.heat;
            step.is_stale |= outcome.is_stale;
            step.memories.extend(&outcome.memories);
        }
        outcomes
            .iter()
            .filter_map(|outcome| outcome.culprit)
            .min()
            .map_or(Ok(()), |index| Err(Halt::Fault(index)))
    }

    fn reduce(&self, step: &mut Step) {
        let origins = self.setup.columns.get(ORIGINS).filter(|_| step.purpose == Purpose::Measurement);
        let (cell, marks) = (self.space().geometry::<R>(), self.marks());
        for (method, total) in step.sums.0.iter_mut().enumerate().take(self.setup.integration.methods.len()) {
            let work = |(chunk, velocities): (usize, &[Quad<R>])| {
                let mut sums = Sums::default();
                for (slot, (velocity, inverse_mass)) in
                    (chunk * 4 * CHUNK..).zip(velocities.iter().map(Quad::parts))
                {
                    let index = self.index(slot);
                    if marks.method(index) != method {
                        continue;
                    }
                    sums.motion = sums.motion.with(velocity, inverse_mass, self.forces[slot].parts().0);
                    if let Some(origins) = origins.filter(|_| !marks.is_pinned(index)) {
                        let displacement = cell.displacement(self.unwrapped(slot), origins[index]);
                        sums.displacement = sums.displacement.with(displacement, inverse_mass);
                    }
                }
                sums
            };
            let chunks: Vec<_> = self.next.velocities.par_chunks(4 * CHUNK).enumerate().map(work).collect();
            *total = chunks.into_iter().fold(*total, Sums::merge);
        }
    }

    fn fit_flow(&self, step: &mut Step) {
        let (all, marks) = (&self.setup.integration, self.marks());
        for (number, method) in all.methods.iter().enumerate() {
            // There is no kick to make up for just after a command.
            let is_due = method.bath.driven != 0.0
                || step.globals.baths[number].flowing != 0.0
                || step.globals.kick == 0.0
                || step.number.is_multiple_of(WATCH_EVERY);
            let is_wanted = step.purpose == Purpose::Measurement || all.watches(method) && is_due;
            let Some(grid) = method.flow_grid.filter(|_| is_wanted) else { continue };
            let is_member = |&slot: &usize| {
                marks.method(self.index(slot)) == number && !marks.is_pinned(self.index(slot))
            };
            let members = (0..self.setup.count).filter(is_member).map(|slot| {
                let (velocity, inverse_mass) = self.next.velocities[slot].parts();
                (self.place_in_flow(slot), velocity, inverse_mass.recip())
            });
            step.sums.0[number].flow =
                step.flows[number].insert(Flow::fit(grid, method.bath.dimension, members)).parts;
        }
    }

    fn control(&self, step: &mut Step) {
        let (all, mut totals) = (&self.setup.integration, Totals::default());
        for (number, Method { bath, .. }) in all.methods.iter().enumerate() {
            let sums = step.sums.0[number];
            let thermal = bath.thermal(sums, step.globals.baths[number].flowing);
            step.globals.baths[number].flowing = thermal.flowing;
            let scaling =
                bath.scaling(sums.motion.momentum, thermal, self.thermostat(step, number, thermal.motion));
            totals = totals.with(*bath, sums, thermal, scaling, step.globals.last_kick());
            step.scalings.push(scaling);
        }
        let drift = if all.removes_drift(step.number) { totals.drift() } else { Vector::default() };
        let (globals, mut stretch) = (&mut step.globals, 1.0);
        globals.heat += totals.all_heat(drift);
        if all.barostat.is_on() {
            let pressure =
                all.barostat.pressure_of(step.sums.0[0].forces, totals.thermal_energy, globals.scale);
            let normal = random::normal(all.seed, stream::BAROSTAT, step.number, 0)[0];
            globals.barostat = all.barostat.strained(globals.barostat, pressure, globals.scale, normal);
            stretch = all.barostat.stretch(globals.barostat);
            globals.scale *= stretch;
        }
        step.scalings.iter_mut().for_each(|scaling| *scaling = scaling.concluded(drift, stretch));
    }

    /// The factor on the thermal velocities of one method.
    fn thermostat(&self, step: &mut Step, number: usize, motion: Motion<f64>) -> f64 {
        let (Method { integrator, bath, .. }, seed) =
            (self.setup.integration.methods[number], self.setup.integration.seed);
        match integrator {
            Integrator::NoseHoover => {
                let ChainStep { chain, keep } = bath.nose_hoover(motion, step.globals.baths[number].chain);
                step.globals.baths[number].chain = chain;
                keep
            }
            Integrator::Rescale => {
                let first = (number as u64) << 32;
                let normal = |draw| random::normal(seed, stream::RESCALE, step.number, draw)[0];
                let uniform = |draw| random::uniform(seed, stream::RESCALE, step.number, draw)[3];
                let mut tries = (first + 1..)
                    .map(|draw| try_chi_squared(motion.freedoms - 1.0, normal(draw), uniform(draw)));
                bath.rescale(
                    motion,
                    normal(first),
                    tries.find(|&tried| tried >= 0.0).expect("most tries succeed"),
                )
            }
            _ => 1.0,
        }
    }

    fn fire(&self, step: &mut Step) -> Result<(), Halt> {
        let next = self.setup.integration.fire.step(step.globals.fire, step.sums.0[0].motion);
        step.globals.fire = next.state;
        step.scalings.push(next.scaling);
        let halts = [(next.converged, Halt::Converged), (next.stalled, Halt::Stalled)];
        halts.into_iter().find(|(flag, _)| *flag != 0.0).map_or(Ok(()), |(_, halt)| Err(halt))
    }
}

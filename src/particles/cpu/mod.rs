//! Particles on all cores of the CPU.
//!
//! Work is cut into chunks of a fixed size and sums are merged in their order, so the number of
//! threads changes no bit.

mod bodies;
mod cell_pairs;
mod drift;
mod forces;
mod lanes;
mod lists;
mod looks;
mod pairs;
mod particles;
mod routine;
mod step;
mod tallies;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use super::backend::{Backend, BeadRequest, Found, Halt, Measurement};
use super::methods::globals::Globals;
use super::position::Quad;
use super::setup::Setup;
use super::stages::Purpose;
use super::state::{Notes, Packed, State, Stored};
use super::structure::Classifier;
use super::tally::{Members, Tally, Velocities};
use crate::base::error::Result;
use crate::base::platform::task;
use crate::base::vector::Vector;
use crate::frame::{Beads, Census};
use crate::laws::brush::{Ball, Brush};
use crate::model::Pending;
pub(super) use lanes::Vectorised;
use particles::{Particles, Phase};

#[derive(Clone)]
pub(super) struct Cpu<R: Vectorised> {
    particles: Particles<R>,
    before: Phase<R>,
    has_before: bool,
    measured: Option<Measurement>,
    /// A routine's, after the last look.
    values: Vec<f64>,
}

/// The CPU never keeps a request waiting.
fn ready<'a, T: 'a>(answer: T) -> Pending<'a, T> {
    Box::pin(std::future::ready(Ok(answer)))
}

impl<R: Vectorised> Cpu<R> {
    pub fn new(setup: Arc<Setup>, packed: Packed<R>) -> Self {
        let particles = Particles::new(setup, packed);
        Self {
            before: particles.now.clone(),
            particles,
            has_before: false,
            measured: None,
            values: Vec::new(),
        }
    }

    fn take_step(&mut self, number: u64) -> std::result::Result<(), Halt> {
        self.measured = None;
        let (setup, particles) = (self.particles.setup.clone(), &mut self.particles);
        let is_controlled = setup.is_always_controlled() || setup.integration.removes_drift(number);
        let mut step = particles.step(
            if is_controlled { Purpose::ControlledStep } else { Purpose::PlainStep },
            number,
            true,
        );
        particles.run(&mut step).inspect_err(|halt| {
            if *halt == Halt::Stalled {
                particles.now.globals = step.globals;
            }
        })?;
        let kick = if setup.integration.minimises() { 0.0 } else { 0.5 * setup.integration.dt };
        particles.keep(&step);
        particles.next.globals = step.globals;
        particles.next.globals.kick = kick;
        std::mem::swap(&mut self.before, &mut particles.now);
        std::mem::swap(&mut particles.now, &mut particles.next);
        self.has_before = true;
        if (setup.rebuild_every == 0 && step.is_stale) || (number + 1).is_multiple_of(setup.rebuild_every) {
            particles.find_neighbours();
        }
        Ok(())
    }

    /// Forces, whole velocities and all sums.
    fn evaluate(&mut self, net_forces: bool) -> Measurement {
        let mut step = self.particles.step(Purpose::Measurement, 0, net_forces);
        self.particles.run(&mut step).expect("only a step can halt");
        self.measured = (net_forces || self.particles.setup.routine.is_some()).then_some(step.sums);
        self.values = step.values;
        step.sums
    }

    /// The particles after a measurement of the present step.
    fn measured(&mut self) -> &mut Particles<R> {
        if self.measured.is_none() {
            self.evaluate(true);
        }
        &mut self.particles
    }

    fn packed(&self, phase: &Phase<R>, velocities: &[Quad<R>]) -> Packed<R> {
        let Particles { anchors, images, grid_scale, kept, .. } = &self.particles;
        Packed {
            positions: phase.positions.clone(),
            velocities: velocities.to_vec(),
            anchors: anchors.clone(),
            images: images.clone(),
            kept: kept.clone(),
            notes: Notes { grid_scale: *grid_scale, ..Notes::of(phase.globals) },
        }
    }

    fn forget_past(&mut self) {
        self.has_before = false;
        self.measured = None;
    }
}

impl<R: Vectorised> Backend for Cpu<R> {
    fn advance<'a>(&'a mut self, step: &'a mut u64, until: u64) -> Pending<'a, Halt> {
        // From inside the pool, handing out work is far cheaper than from outside.
        let steps = move |_: &rayon::Scope| {
            while *step < until {
                if let Err(halt) = self.take_step(*step) {
                    return halt;
                }
                *step += 1;
                let [smallest, largest] = self.particles.scales;
                let Globals { scale, frame, .. } = self.particles.now.globals;
                if !(smallest..=largest).contains(if self.particles.setup.reshapes() {
                    &frame.stretch
                } else {
                    &scale
                }) {
                    return Halt::Resized;
                } else if task::is_overdue() {
                    break;
                }
            }
            Halt::Done
        };
        Box::pin(async {
            task::give_way().await;
            Ok(rayon::scope(steps))
        })
    }

    fn globals(&self) -> Globals<f64> {
        self.particles.now.globals
    }

    fn fork(&self) -> Result<Box<dyn Backend>> {
        Ok(Box::new(self.clone()))
    }

    fn stored(&self) -> Pending<'_, Stored> {
        let Particles { now, setup, .. } = &self.particles;
        ready(self.packed(now, &now.velocities).stored(setup.tags))
    }

    fn regrid(&mut self) -> Pending<'_, ()> {
        self.measured = None;
        self.particles.regrid();
        ready(())
    }

    fn reconfigure(&mut self, setup: Arc<Setup>, shift: DVec3) -> Pending<'_, ()> {
        let particles = self.measured();
        particles.brush(Brush::linear(1.0, Vector::of(shift)), 0);
        particles.now.globals = particles.now.globals.reconfigured(&setup.integration.barostat);
        particles.setup = setup;
        particles.regrid();
        self.forget_past();
        ready(())
    }

    fn amend(&mut self, setup: Arc<Setup>) -> Result<()> {
        self.has_before &= setup.moves_like(&self.particles.setup);
        self.measured = None;
        self.particles.setup = setup;
        Ok(())
    }

    fn brush(&mut self, brush: Brush<f64>, stroke: u64) -> Pending<'_, ()> {
        let particles = self.measured();
        particles.brush(brush, stroke);
        particles.now.globals = particles.now.globals.brushed(brush.keep);
        self.forget_past();
        ready(())
    }

    fn find(&mut self, ball: Ball<f64>, index: Option<usize>) -> Pending<'_, Vec<Found>> {
        ready(self.measured().find(ball, index))
    }

    fn measure(&mut self) -> Pending<'_, Measurement> {
        ready(self.measured.unwrap_or_else(|| self.evaluate(true)))
    }

    fn look(&mut self) -> Pending<'_, (State, Vec<DVec3>)> {
        if self.measured.is_none() || self.particles.setup.routine.is_none() {
            self.evaluate(false);
        }
        let Particles { now, next, forces, setup, .. } = &self.particles;
        let forces = setup.tags.in_id_order(&now.positions, forces.iter().map(|force| force.xyz.wide()));
        let mut packed = self.packed(now, &next.velocities);
        if let Some(routine) = &setup.routine {
            packed.positions.clone_from(&next.positions);
            packed.notes.globals.frame = routine.frame(&self.values);
        }
        ready((packed.unpack(setup), forces))
    }

    fn state(&self) -> Pending<'_, State> {
        let Particles { now, setup, .. } = &self.particles;
        ready(self.packed(now, &now.velocities).unpack(setup))
    }

    fn routine_values(&mut self) -> Pending<'_, Vec<f64>> {
        self.measured();
        ready(self.values.clone())
    }

    fn previous(&mut self) -> Pending<'_, Option<State>> {
        let before = self.has_before.then(|| self.packed(&self.before, &self.before.velocities));
        ready(before.map(|before| before.unpack(&self.particles.setup)))
    }

    fn beads(&mut self, request: BeadRequest) -> Pending<'_, (Beads, Option<Census>)> {
        ready(self.measured().beads(&request))
    }

    fn census(&mut self, classifier: Classifier) -> Pending<'_, Census> {
        let Particles { now, setup, .. } = &self.particles;
        ready(classifier.take(setup.tags, &setup.potential.diameters, &now.positions).1)
    }

    fn clusters<'a>(
        &'a mut self,
        classifier: Classifier,
        members: &'a Members,
    ) -> Pending<'a, BTreeMap<u32, u32>> {
        Box::pin(async move {
            let (Particles { now, setup, .. }, members) = (&self.particles, members.numbers.on_host().await?);
            Ok(classifier.clusters(setup.tags, &setup.potential.diameters, &now.positions, members))
        })
    }

    fn tally<'a>(&'a mut self, tally: Tally<'a>, _bound: f64) -> Pending<'a, Vec<f64>> {
        if tally.needs_velocities() {
            self.measured();
        }
        Box::pin(self.particles.tally(tally))
    }

    fn velocities(&mut self, drift: DVec3) -> Pending<'_, Velocities> {
        ready(self.measured().velocities(drift))
    }
}

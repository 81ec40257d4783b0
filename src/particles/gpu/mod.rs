//! Particles on a GPU. On CUDA one launch of `kernels/particles/step.cu` takes many steps; wgpu takes them in [`turns`].

mod arguments;
mod look;
mod measured;
mod nearby;
mod pacing;
mod packing;
mod particles;
mod plan;
mod program;
mod routine;
mod shape;
mod slices;
mod tallies;
#[cfg(test)]
mod tests;
mod turns;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use super::backend::{Backend, BeadRequest, Found, Halt, Measurement};
use super::methods::globals::Globals;
use super::position::Coordinate;
use super::setup::Setup;
use super::state::{State, Stored};
use super::structure::Classifier;
use super::tally::{Members, Tally, Velocities};
use crate::base::error::Result;
use crate::base::vector::Vector;
use crate::frame::{Beads, Census};
use crate::laws::brush::{Ball, Brush};
use crate::model::Pending;
use arguments::NO_COPY;
pub(super) use particles::Particles;
use plan::Plan;

impl<R: Coordinate> Backend for Particles<R> {
    fn advance<'a>(&'a mut self, step: &'a mut u64, until: u64) -> Pending<'a, Halt> {
        Box::pin(self.take_steps(step, until))
    }

    fn globals(&self) -> Globals<f64> {
        self.with_all_heat(self.globals_now())
    }

    fn fork(&self) -> Result<Box<dyn Backend>> {
        Ok(Box::new(self.duplicate()?))
    }

    fn stored(&self) -> Pending<'_, Stored> {
        Box::pin(async move {
            let now = self.last.progress.now;
            Ok(self.packed(now, now).await?.stored(self.plan.setup.tags))
        })
    }

    fn regrid(&mut self) -> Pending<'_, ()> {
        Box::pin(async {
            let scale = self.globals_now().scale;
            self.plan = Plan::new(&self.gpu, &mut self.loaded, self.plan.setup.clone(), scale, 0)?;
            self.find_neighbours().await
        })
    }

    fn reconfigure(&mut self, setup: Arc<Setup>, shift: DVec3) -> Pending<'_, ()> {
        Box::pin(async move {
            let plan = Plan::new(&self.gpu, &mut self.loaded, setup, 1.0, 0)?;
            self.apply_brush(Brush::linear(1.0, Vector::of(shift)), 0).await?;
            let (old_plan, old_globals) = (std::mem::replace(&mut self.plan, plan), self.globals_now());
            self.looks = None;
            self.last.globals = [old_globals.reconfigured(&self.plan.setup.integration.barostat); 3];
            self.last.progress.before = NO_COPY;
            self.steps_per_launch = 1;
            if let Err(refusal) = self.find_neighbours().await {
                self.plan = old_plan;
                self.last.globals = [Globals { kick: 0.0, ..old_globals }; 3];
                return self.find_neighbours().await.and(Err(refusal));
            }
            self.friction_heat = 0;
            Ok(())
        })
    }

    fn amend(&mut self, setup: Arc<Setup>) -> Result<()> {
        if !setup.moves_like(&self.plan.setup) {
            // The unit of the heat in fixed point follows the temperature.
            self.last.globals = [self.globals(); 3];
            self.friction_heat = 0;
            self.last.progress.before = NO_COPY;
        }
        if let (Some(buffers), Some(new), Some(old)) =
            (&mut self.routine, &setup.routine, &self.plan.setup.routine)
            && !Arc::ptr_eq(new, old)
        {
            buffers.amend(new, old)?;
        }
        self.is_measured = false;
        self.plan.amend(setup)
    }

    fn brush(&mut self, brush: Brush<f64>, stroke: u64) -> Pending<'_, ()> {
        Box::pin(async move {
            self.apply_brush(brush, stroke).await?;
            self.last.globals = [self.globals_now().brushed(brush.keep); 3];
            self.last.progress.before = NO_COPY;
            self.is_measured = false;
            Ok(())
        })
    }

    fn find(&mut self, ball: Ball<f64>, index: Option<usize>) -> Pending<'_, Vec<Found>> {
        Box::pin(self.find_particles(ball, index))
    }

    fn measure(&mut self) -> Pending<'_, Measurement> {
        Box::pin(async {
            self.ensure_measured().await?;
            let (mut measurement, methods) =
                (Measurement::default(), self.plan.setup.integration.methods.len());
            measurement.0[..methods].copy_from_slice(&self.last.sums[..methods]);
            Ok(measurement)
        })
    }

    fn look(&mut self) -> Pending<'_, (State, Vec<DVec3>)> {
        Box::pin(async {
            let (setup, mut frame) = (self.plan.setup.clone(), None);
            match &setup.routine {
                Some(routine) => frame = Some(routine.frame(&self.routine_values().await?)),
                None => self.evaluate(false).await?,
            }
            let progress = self.last.progress;
            let mut packed =
                self.packed(frame.map_or(progress.now, |_| progress.free()), progress.free()).await?;
            packed.notes.globals = Globals { frame: frame.unwrap_or_default(), ..self.globals_now() };
            let forces = self.forces.fetch(0..setup.count).await?;
            let forces =
                setup.tags.in_id_order(&packed.positions, forces.iter().map(|force| force.xyz.wide()));
            Ok((packed.unpack(&setup), forces))
        })
    }

    fn state(&self) -> Pending<'_, State> {
        Box::pin(self.state_of(self.last.progress.now))
    }

    fn routine_values(&mut self) -> Pending<'_, Vec<f64>> {
        Box::pin(async {
            self.ensure_measured().await?;
            let Some(routine::Buffers { values, .. }) = &self.routine else { return Ok(Vec::new()) };
            values.fetch(0..values.len()).await
        })
    }

    fn previous(&mut self) -> Pending<'_, Option<State>> {
        Box::pin(async move {
            let before = self.last.progress.before;
            if before == NO_COPY {
                return Ok(None);
            }
            self.state_of(before).await.map(Some)
        })
    }

    fn beads(&mut self, request: BeadRequest) -> Pending<'_, (Beads, Option<Census>)> {
        Box::pin(self.make_beads(request))
    }

    fn census(&mut self, classifier: Classifier) -> Pending<'_, Census> {
        Box::pin(async move { Ok(self.classify(classifier).await?.1) })
    }

    fn clusters<'a>(
        &'a mut self,
        classifier: Classifier,
        members: &'a Members,
    ) -> Pending<'a, BTreeMap<u32, u32>> {
        Box::pin(self.find_clusters(classifier, members))
    }

    fn tally<'a>(&'a mut self, tally: Tally<'a>, bound: f64) -> Pending<'a, Vec<f64>> {
        Box::pin(self.make_tally(tally, bound))
    }

    fn velocities(&mut self, drift: DVec3) -> Pending<'_, Velocities> {
        Box::pin(self.copy_velocities(drift))
    }
}

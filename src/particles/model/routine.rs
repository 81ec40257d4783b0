//! Runs whose step is a routine, and boxes that outgrow what their backend was laid out for.

use std::sync::Arc;

use glam::DVec3;

use super::environment::Environment;
use super::{ParticleModel, space_of};
use crate::base::cell::Cell;
use crate::base::error::{Error, Result};
use crate::laws::dynamics::sums::Sums;
use crate::model::Progress;
use crate::particles::forces::molecules::Molecules;
use crate::particles::measures::ledger::Ledger;
use crate::particles::methods::globals::Globals;
use crate::particles::routine::{Recipe, Reported};
use crate::particles::space::Space;
use crate::particles::state::State;
use crate::scene::Settings;
use crate::system::System;

/// A particle is lost a whole side from the centre. From so far on, one that fails to step is taken to be leaving.
const LEAVING: f64 = 0.75;

impl ParticleModel {
    /// Starts from a system as it is, with the recipe and the registers of the `environment`.
    pub(super) async fn hand_over(
        mut environment: Environment,
        settings: Arc<Settings>,
        mut system: System,
        bodies: super::walls::States,
    ) -> Result<Self> {
        environment.bounds = Some(system.cell());
        let molecules = Molecules::of(&system).await?;
        enclose(&mut system, &settings);
        let setup = environment.setup(&settings, &system, space_of(&settings, &system), molecules)?;
        setup.constraints.iter().try_for_each(|constraints| constraints.impose(&mut system, &setup.space))?;
        let state = State::of(&system, setup.space.dimension, Globals { bodies, ..Globals::start() });
        let backend = environment.start(&setup, &system, &state).await?;
        let mut model = Self::around(environment, settings, system, setup, backend);
        model.open_books().await?;
        Ok(model)
    }

    pub(super) async fn open_books(&mut self) -> Result<()> {
        self.reset_origins().await?;
        let sums = self.sums().await?;
        self.ledger = Ledger::opened(&self.setup, &self.space(), &sums);
        self.heat_booked = self.counted_heat(&sums).await?;
        Ok(())
    }

    /// Goes on in mid-step with another recipe, also after a halt.
    pub(super) async fn renew(&mut self, recipe: Recipe) -> Result<()> {
        self.environment.recipe = Some(recipe);
        self.progress = Progress::Evolving;
        let routine = self.setup.traced(&self.environment.steering(), &self.system)?;
        match routine.as_ref().zip(self.setup.routine.as_ref()).is_some_and(|(new, old)| new.is_like(old)) {
            true => self.amend(|setup| setup.routine = routine),
            false => self.rebase().await,
        }
    }

    /// What the routine finds at the present step, or its failure.
    pub(super) async fn reported(&mut self) -> Result<Reported> {
        let Some(routine) = self.setup.routine.clone() else {
            let cell = Cell::around(self.system.center(), self.space().size, self.space().slopes);
            let cell = if self.space() == self.setup.space { self.system.cell() } else { cell };
            return Ok(Reported {
                registers: self.environment.registers.clone(),
                readings: Default::default(),
                cell,
            });
        };
        let values = self.backend.routine_values().await?;
        routine.failure(&values).map_or(Ok(()), |message| Err(Error::run(message)))?;
        let reported = routine.reported(&values);
        let mut registers = self.environment.registers.clone();
        registers.extend(reported.registers);
        Ok(Reported { registers, ..reported })
    }

    /// The system in the routine's own box, and its forces.
    pub(super) async fn take_back(&mut self) -> Result<(System, Vec<DVec3>)> {
        let (mut system, forces) = self.present().await?;
        if self.setup.space.dimension == 2 {
            system.particles.iter_mut().for_each(|particle| particle.position.z = 0.0);
        }
        system.set_cell(self.reported().await?.cell);
        Ok((system, forces))
    }

    /// For a backend that is to start from what a look shows.
    pub(super) async fn note_routine(&mut self) -> Result<()> {
        if let Some(routine) = self.setup.routine.clone() {
            let Reported { registers, cell, .. } = routine.reported(&self.backend.routine_values().await?);
            self.environment.registers.extend(registers);
            self.environment.bounds = Some(cell);
        }
        Ok(())
    }

    /// Finishes the step that a routine is in, which the backend cannot do by itself.
    pub(super) async fn finish_step(&mut self) -> Result<()> {
        if self.setup.routine.is_some() && self.backend.globals().kick > 0.0 {
            self.take_on_precision().await
        } else {
            Ok(())
        }
    }

    /// What has been added to the kinetic energy by anything but the forces, up to a constant.
    pub(super) async fn counted_heat(&mut self, sums: &Sums<f64>) -> Result<f64> {
        let counted = self.backend.globals().heat;
        let Some(routine) = self.setup.routine.clone() else { return Ok(counted) };
        Ok(sums.motion.kinetic - counted - routine.conclusion(&self.backend.routine_values().await?).work)
    }

    /// Whether this particle has failed to step because it leaves through an open side.
    pub(super) async fn is_leaving(&mut self, index: usize) -> Result<bool> {
        let open = DVec3::from(self.setup.space.open.map(f64::from));
        Ok(open != DVec3::ZERO
            && (self.backend.state().await?.places[index] * open).abs().max_element() > LEAVING)
    }

    /// Goes on in mid-step with a backend for the box as it is now: its tilts flipped, its open sides round all particles.
    pub(super) async fn rebase(&mut self) -> Result<()> {
        let mut state = self.backend.state().await?;
        let mut system = self.system_in(&state);
        if let Some(routine) = &self.setup.routine {
            let registers = routine.named(&state.kept.registers);
            self.environment.bounds = self.environment.bounds.map(|bounds| routine.cell(&registers, bounds));
            self.environment.registers.extend(registers);
            if let Some(beyond) = routine.flips_beyond {
                system.set_cell(self.setup.space.flipped(system.cell(), beyond));
            }
        }
        enclose(&mut system, &self.settings);
        let space = space_of(&self.settings, &system);
        let setup = self.environment.setup(&self.settings, &system, space, self.setup.molecules.clone())?;
        let memories = |setup: &super::Setup| setup.routine.as_ref().map(|routine| routine.memories.clone());
        if memories(&setup) != memories(&self.setup) {
            state.kept.memories.clear();
        }
        state.kept.registers.clear();
        let globals = Globals { scale: 1.0, frame: Default::default(), ..state.globals };
        let state = State { places: State::of(&system, space.dimension, globals).places, globals, ..state };
        self.backend = self.environment.start(&setup, &system, &state).await?;
        self.system = Arc::new(system);
        self.setup = setup;
        Ok(())
    }
}

/// Makes the box hold every particle along its open axes, and at least two cutoffs there.
pub(super) fn enclose(system: &mut System, settings: &Settings) {
    let (space, mut cell): (Space, _) = (space_of(settings, system), system.cell());
    if !space.open.contains(&true) {
        return;
    }
    let fractions = system.particles.iter().map(|particle| cell.fractions(particle.position));
    let [low, high] =
        fractions.fold([DVec3::ZERO, DVec3::ONE], |[low, high], at| [low.min(at), high.max(at)]);
    let (pair, types) = (&settings.pair, system.masses.len());
    let entries = pair.entries(types).map(|(entry, _)| entry).chain(pair.overlay.iter().cloned());
    let reaches = entries.map(|entry| pair.reach(&entry)).chain(pair.diameters(types));
    let least = 2.0 * reaches.filter(|reach| reach.is_finite()).fold(0.0, f64::max);
    let padding = 0.5 * (least / cell.size - (high - low)).max(DVec3::ZERO);
    let open = glam::BVec3::from(space.open);
    let (low, high) =
        (DVec3::select(open, low - padding, DVec3::ZERO), DVec3::select(open, high + padding, DVec3::ONE));
    if (low, high) != (DVec3::ZERO, DVec3::ONE) {
        cell = Cell::around(cell.position(0.5 * (low + high)), cell.size * (high - low), cell.slopes());
        system.set_cell(cell);
    }
}

#[cfg(test)]
mod tests;

//! The particle model's door for scripts, which have a system of their own between runs.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec3;

use super::ParticleModel;
use super::environment::Environment;
use crate::base::cell::Cell;
use crate::base::error::{Error, Result};
use crate::compute::{Compute, Precision};
use crate::formats::checkpoint::Reader;
use crate::laws::dynamics::sums::Sums;
use crate::model::{Model, Progress};
use crate::particles::methods::globals::Globals;
use crate::particles::routine::{Recipe, Registers, Reported};
use crate::scene::Settings;
use crate::system::System;

#[derive(Clone)]
pub(crate) struct Hardware {
    pub compute: Compute,
    /// What the names of files count from.
    pub folder: PathBuf,
    pub precision: Option<Precision>,
}

/// What moves the particles, and the numbers that it begins with.
pub(crate) struct Drive {
    pub recipe: Option<Recipe>,
    pub registers: Registers,
}

/// What a step tells without its particles.
pub(crate) struct Glance {
    pub cell: Cell,
    pub count: usize,
    pub sums: Sums<f64>,
    /// What pairs beyond their cutoffs add to the energy, and to each diagonal term of the virial.
    pub tail: [f64; 2],
    pub registers: Registers,
    pub readings: Registers,
}

impl ParticleModel {
    pub async fn handed(
        hardware: &Hardware,
        settings: Arc<Settings>,
        system: System,
        drive: Drive,
    ) -> Result<Self> {
        Self::hand_over(driven(hardware, drive), settings, system, Globals::start().bodies).await
    }

    /// The same, with what the user's hands and the inner walls are doing here.
    pub async fn succeed(
        &mut self,
        hardware: &Hardware,
        settings: Arc<Settings>,
        system: System,
        drive: Drive,
    ) -> Result<()> {
        let environment =
            Environment { interventions: self.environment.interventions, ..driven(hardware, drive) };
        let mut next = Self::hand_over(environment, settings, system, self.backend.globals().bodies).await?;
        // The books go on, with the change as work.
        if self.setup.count > 0
            && let Ok(sums) = self.sums().await
            && let Ok(before) = self.books(&sums).await
        {
            let sums = next.sums().await?;
            next.ledger = before.after_change(&next.setup, &next.space(), &sums);
            next.ledger.bodies = next.backend.globals().given_by_bodies();
        }
        next.notices.retain(|notice| !self.standing_notices.contains(notice));
        next.notices.splice(..0, self.take_notices());
        *self = next;
        Ok(())
    }

    pub async fn resumed(
        hardware: &Hardware,
        settings: &Arc<Settings>,
        reader: &Reader,
        recipe: Option<Recipe>,
    ) -> Result<Self> {
        let Hardware { compute, folder, precision } = hardware;
        super::stored::resume_with(settings, folder, compute, *precision, reader, recipe).await
    }

    pub fn of(model: Box<dyn Model>) -> Result<Self> {
        match (model as Box<dyn Any>).downcast::<Self>() {
            Ok(model) if model.playback.is_none() => Ok(*model),
            _ => Err(Error::input("only a run of particles takes commands of LAMMPS")),
        }
    }

    pub fn copy(&self) -> Result<Self> {
        self.fork().and_then(Self::of)
    }

    pub fn hardware(&self) -> Hardware {
        let Environment { compute, folder, precision, .. } = self.environment.clone();
        Hardware { compute, folder, precision }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn set_time(&mut self, time: f64) {
        self.earlier_time = time;
        self.recent_steps = 0;
    }

    pub fn is_driven(&self) -> bool {
        self.environment.recipe.is_some()
    }

    pub fn has_halted(&self) -> bool {
        self.progress == Progress::Converged
    }

    /// Goes on in mid-step, with other numbers in its formulas.
    pub async fn retrace(&mut self, recipe: Recipe) -> Result<()> {
        self.renew(recipe).await
    }

    pub async fn glance(&mut self) -> Result<Glance> {
        let (sums, Reported { registers, readings, cell }) = (self.sums().await?, self.reported().await?);
        let dimension = self.setup.space.dimension;
        let volume: f64 = cell.size.to_array().iter().take(dimension).product();
        let tail = [self.setup.tail_energy, self.setup.integration.barostat.tail_virial / dimension as f64];
        let tail = tail.map(|term| term / volume);
        Ok(Glance { cell, count: self.setup.count, sums, tail, registers, readings })
    }

    /// The system in the script's box, and its forces.
    pub async fn atoms(&mut self) -> Result<(System, Vec<DVec3>)> {
        self.take_back().await
    }
}

fn driven(hardware: &Hardware, Drive { recipe, registers }: Drive) -> Environment {
    let environment = Environment::new(&hardware.compute, &hardware.folder, hardware.precision);
    Environment { recipe, registers, ..environment }
}

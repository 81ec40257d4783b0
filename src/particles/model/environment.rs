//! Making setups and backends on the hardware at hand.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::cell::Cell;
use crate::base::error::{Error, Result};
use crate::base::turns;
use crate::compute::{Compute, Precision};
use crate::particles::backend::Backend;
use crate::particles::cpu::{Cpu, Vectorised};
use crate::particles::forces::molecules::Molecules;
use crate::particles::gpu;
use crate::particles::routine::{Recipe, Registers};
use crate::particles::setup::{Ingredients, Interventions, Setup, Steering};
use crate::particles::space::Space;
use crate::particles::state::{Packed, State};
use crate::scene::Settings;
use crate::scene::particles::Integrator;
use crate::system::System;

/// A minimisation to a smaller force than this needs double precision.
const SINGLE_RESOLVES: f64 = 1e-3;
/// The longest period, in diameters, whose 2³² parts are fine enough. Rounding to them heats a
/// crystal as the square of their size, and visibly from a million diameters.
const SINGLE_SPANS: f64 = 16_384.0;
/// The diameters whose twelfth powers single precision holds with room to spare.
const SINGLE_DIAMETERS: std::ops::RangeInclusive<f64> = 0.01..=100.0;
/// An all-pairs kernel is refused from this many seconds per step.
const FROZEN_STEP: f64 = 3.0;

/// Where the model runs and reads its files, and what actions have left behind.
#[derive(Clone)]
pub(super) struct Environment {
    pub compute: Compute,
    pub folder: PathBuf,
    pub precision: Option<Precision>,
    pub interventions: Interventions,
    /// These three are its [`Steering`], as of the last start of a backend.
    pub recipe: Option<Recipe>,
    pub registers: Registers,
    pub bounds: Option<Cell>,
}

impl Environment {
    pub fn new(compute: &Compute, folder: &Path, precision: Option<Precision>) -> Self {
        let (interventions, recipe, registers, bounds) = Default::default();
        Self {
            compute: compute.clone(),
            folder: folder.into(),
            precision,
            interventions,
            recipe,
            registers,
            bounds,
        }
    }

    pub fn steering(&self) -> Option<Steering<'_>> {
        self.recipe.as_ref().map(|recipe| Steering {
            recipe,
            registers: &self.registers,
            bounds: self.bounds,
        })
    }

    pub fn precision_for(&self, settings: &Settings) -> Precision {
        let fine =
            settings.dynamics.integrator == Integrator::Fire && settings.dynamics.max_force < SINGLE_RESOLVES;
        self.precision.unwrap_or(if fine { Precision::Double } else { Precision::Single })
    }

    /// Whether a run that is left to choose must go on in double precision, now that its box is `space`.
    pub fn outgrows(&self, setup: &Setup, space: &Space) -> bool {
        self.precision.is_none()
            && setup.precision == Precision::Single
            && !single_resolves(space, &setup.potential.diameters)
    }

    pub fn setup(
        &self,
        settings: &Settings,
        system: &System,
        space: Space,
        molecules: Option<Arc<Molecules>>,
    ) -> Result<Arc<Setup>> {
        let diameters = settings.pair.diameters(system.masses.len());
        let resolves = single_resolves(&space, &diameters);
        let needed = if resolves { self.precision_for(settings) } else { Precision::Double };
        let precision = self.precision.unwrap_or(needed);
        let mut setup = Setup::new(Ingredients {
            settings,
            folder: &self.folder,
            compute: &self.compute.for_precision(precision),
            precision,
            system,
            space,
            molecules,
            interventions: self.interventions,
            steering: self.steering(),
        })?;
        if setup.all_pairs_seconds(&self.compute) > FROZEN_STEP {
            return Err(Error::key("pair.kernel", self.slow_warning(&setup)));
        }
        if !resolves && setup.precision == Precision::Single {
            let notice = "single precision cannot resolve particles of this size in this box; take double";
            setup.potential.notices.push(notice.into());
        }
        Ok(Arc::new(setup))
    }

    pub async fn start(
        &self,
        setup: &Arc<Setup>,
        system: &System,
        state: &State,
    ) -> Result<Box<dyn Backend>> {
        match setup.precision {
            Precision::Single => self.backend(setup, || Ok(Packed::<f32>::new(setup, system, state))).await,
            Precision::Double => self.backend(setup, || Ok(Packed::<f64>::new(setup, system, state))).await,
        }
    }

    /// The particles are packed only if there is memory for the run.
    pub async fn backend<R: Vectorised>(
        &self,
        setup: &Arc<Setup>,
        pack: impl FnOnce() -> Result<Packed<R>>,
    ) -> Result<Box<dyn Backend>> {
        let compute = self.compute.for_precision(setup.precision);
        setup.require_memory(&compute)?;
        turns::give_way().await;
        let packed = pack()?;
        turns::give_way().await;
        Ok(match &compute {
            // A GPU has no empty buffers, and would have nothing to do.
            Compute::Gpu(gpu) if setup.count > 0 => {
                Box::new(Box::pin(gpu::Particles::new(gpu, setup.clone(), &packed)).await?)
            }
            _ => Box::new(Cpu::new(setup.clone(), packed)),
        })
    }

    pub fn slow_warning(&self, setup: &Setup) -> String {
        let (kernel, seconds) = (setup.kernel(), setup.all_pairs_seconds(&self.compute));
        format!(
            "`{kernel}` tests all pairs of {} particles, which takes about {seconds:.1} s each time; use fewer particles, or `tuned`",
            setup.count
        )
    }
}

fn single_resolves(space: &Space, diameters: &[f64]) -> bool {
    let longest = (space.period() * space.axes()).max_element();
    diameters.iter().all(|diameter| SINGLE_DIAMETERS.contains(diameter) && longest <= SINGLE_SPANS * diameter)
}

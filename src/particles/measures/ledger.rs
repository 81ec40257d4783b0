//! The books on energy and momentum. What thermostats and commands add is entered, so that what is
//! left over is the error of the simulation.

use glam::DVec3;

use super::observables;
use crate::base::units::Dimension::{Momentum, TotalEnergy};
use crate::frame::Sample;
use crate::laws::dynamics::sums::Sums;
use crate::particles::setup::Setup;
use crate::particles::space::Space;

/// The state of the books at one step. Checkpoints store the fields by name.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct Ledger {
    energy: f64,
    momentum: DVec3,
    /// These are totals since the start.
    heat: f64,
    work: f64,
    energy_error: f64,
    momentum_error: DVec3,
    /// The heat and the work that the bodies had counted then.
    pub bodies: [f64; 2],
}

/// Whether the backends can tell the heat of this setup from its error. A barostat's work, and the
/// part of Langevin's noise or of the spring's damping that constraints take away again, are known
/// only to first order.
pub(crate) fn balances(setup: &Setup) -> bool {
    let is_constrained = (setup.has_friction() || setup.bodies.have_friction() || setup.routine.is_some())
        && setup.constraints.is_some();
    !(setup.integration.barostat.is_on()
        || setup.integration.minimises()
        || is_constrained
        || setup.has_changing_laws
        || setup.reshapes())
}

impl Ledger {
    pub fn opened(setup: &Setup, space: &Space, sums: &Sums<f64>) -> Self {
        let energy = observables::potential_energy(setup, space, sums) + sums.motion.kinetic;
        Self { energy, momentum: sums.motion.momentum.wide(), ..Self::default() }
    }

    /// After steps in which thermostats and drift removal added `heat`, and the count of the bodies came to `bodies`.
    pub fn after_steps(
        &self,
        setup: &Setup,
        space: &Space,
        sums: &Sums<f64>,
        heat: f64,
        bodies: [f64; 2],
    ) -> Self {
        let (now, work) = (Self::opened(setup, space, sums), bodies[1] - self.bodies[1]);
        let gain = now.energy - self.energy - work;
        let heat = if balances(setup) { heat + bodies[0] - self.bodies[0] } else { gain };
        let left_alone = setup.integration.remove_drift_every == 0 && balances(setup);
        let unstirred = DVec3::from(setup.outside.effects.stirred.cmpeq(DVec3::ZERO));
        let conserved = setup.integration.conserved * f64::from(left_alone) * unstirred;
        Self {
            heat: self.heat + heat,
            work: self.work + work,
            energy_error: self.energy_error + gain - heat,
            momentum_error: self.momentum_error + (now.momentum - self.momentum) * conserved,
            ..now
        }
    }

    /// After a command. One that mends a state of infinite energy opens the books anew.
    pub fn after_change(&self, setup: &Setup, space: &Space, sums: &Sums<f64>) -> Self {
        let now = Self::opened(setup, space, sums);
        let work = self.work + now.energy - self.energy;
        if work.is_finite() {
            Self { energy: now.energy, momentum: now.momentum, work, ..*self }
        } else {
            now
        }
    }

    /// After a stroke of the heat brush.
    pub fn after_heating(&self, setup: &Setup, space: &Space, sums: &Sums<f64>) -> Self {
        let now = self.after_change(setup, space, sums);
        Self { heat: self.heat + (now.work - self.work), work: self.work, ..now }
    }

    pub fn add_readings(&self, sample: Sample, setup: &Setup) -> Sample {
        let sample = sample.with("heat", TotalEnergy.of(self.heat)).with("work", TotalEnergy.of(self.work));
        if !balances(setup) {
            return sample;
        }
        sample
            .with("energy_error", TotalEnergy.of(self.energy_error))
            .with("momentum_error", Momentum.of(self.momentum_error.length()))
    }
}

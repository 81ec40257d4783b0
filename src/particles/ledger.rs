//! The books on energy and momentum. What thermostats and commands add is entered, so that what is
//! left over is the error of the simulation.

use glam::DVec3;

use super::observables;
use super::setup::Setup;
use super::space::Space;
use super::steering::Sums;
use crate::frame::Sample;
use crate::scene::particles::Integrator;

/// The state of the books at one step. Checkpoints store the fields by name.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(super) struct Ledger {
    energy: f64,
    momentum: DVec3,
    /// These are totals since the start.
    heat: f64,
    work: f64,
    energy_error: f64,
    momentum_error: DVec3,
}

/// Whether the backends can tell the heat of this setup from its error. A barostat's work, and the
/// part of Langevin's noise or of the spring's damping that constraints take away again, are known
/// only to first order.
pub(super) fn balances(setup: &Setup) -> bool {
    let has_friction = setup.integrator == Integrator::Langevin || setup.holds.tether.is_some();
    setup.method.piston == 0.0
        && setup.integrator != Integrator::Fire
        && !(has_friction && setup.constraints.is_some())
}

impl Ledger {
    pub fn opened(setup: &Setup, space: &Space, sums: &Sums) -> Self {
        let energy = observables::potential_energy(setup, space, sums) + sums.kinetic;
        Self { energy, momentum: sums.momentum.into(), ..Self::default() }
    }

    /// After steps in which thermostats and drift removal added `heat`.
    pub fn after_steps(&self, setup: &Setup, space: &Space, sums: &Sums, heat: f64) -> Self {
        let now = Self::opened(setup, space, sums);
        let gain = now.energy - self.energy;
        let heat = if balances(setup) { heat } else { gain };
        let left_alone = setup.method.remove_drift_every == 0 && !setup.holds.any() && balances(setup);
        let conserved = setup.conserved
            * f64::from(left_alone)
            * DVec3::from(space.gravity.to_array().map(|pull| f64::from(pull == 0.0)));
        Self {
            heat: self.heat + heat,
            work: self.work,
            energy_error: self.energy_error + gain - heat,
            momentum_error: self.momentum_error + (now.momentum - self.momentum) * conserved,
            ..now
        }
    }

    /// After a command. One that mends a state of infinite energy opens the books anew.
    pub fn after_change(&self, setup: &Setup, space: &Space, sums: &Sums) -> Self {
        let now = Self::opened(setup, space, sums);
        let work = self.work + now.energy - self.energy;
        if work.is_finite() {
            Self { energy: now.energy, momentum: now.momentum, work, ..*self }
        } else {
            now
        }
    }

    /// After a dab of the heat brush.
    pub fn after_heating(&self, setup: &Setup, space: &Space, sums: &Sums) -> Self {
        let now = self.after_change(setup, space, sums);
        Self { heat: self.heat + (now.work - self.work), work: self.work, ..now }
    }

    pub fn add_readings(&self, sample: Sample, setup: &Setup) -> Sample {
        let sample = sample.with("heat", self.heat).with("work", self.work);
        if !balances(setup) {
            return sample;
        }
        sample.with("energy_error", self.energy_error).with("momentum_error", self.momentum_error.length())
    }
}

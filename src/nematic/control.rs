//! What decides between two passes. `kernels/nematic/control.cuh` is the same for CUDA.
//!
//! A pass computes the force F on Q and writes `Q + momentum (Q - previous Q) + reach F` over the
//! previous Q. The velocity is never stored. The sums of one pass steer the next.

use bytemuck::{Pod, Zeroable};

use super::goal::epsilon;
use super::physics::Physics;
use crate::base::error::Result;
use crate::compute::Precision;
use crate::scene::nematic::Method;

/// Why the passes stopped. The numbers are those of the kernels.
pub(crate) mod halt {
    pub const NONE: u32 = 0;
    pub const CONVERGED: u32 = 1;
    pub const STALLED: u32 = 2;
    /// The force has come down to where double precision takes over.
    pub const HAND_OVER: u32 = 3;
    pub const DIVERGED: u32 = 4;
}

/// FIRE's mixing after a restart, its decay per iteration, and where that decay ends.
const FIRST_MIXING: f64 = 0.15;
const MIXING_DECAY: f64 = 0.99;
const LEAST_MIXING: f64 = 0.002;
/// Iterations without a restart, after which the mixing falls further as Nesterov's friction does, or a
/// thick cell would creep.
const LONG_WAY: f64 = 1500.0;
/// Iterations without a visible move or a smaller force, after which a relaxation has stalled.
const PATIENCE: u32 = 200;
/// The same for iterations that clamp Q, which never comes to rest at the edge of its range.
const PATIENCE_AT_EDGE: u32 = 2000;

/// The sums of one pass, where d is the last displacement.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sums {
    /// F·d
    pub power: f64,
    pub force2: f64,
    pub move2: f64,
    pub clamped: f64,
    pub max_force: f64,
    pub max_move: f64,
}

impl Sums {
    pub fn joined(self, other: Self) -> Self {
        Self {
            power: self.power + other.power,
            force2: self.force2 + other.force2,
            move2: self.move2 + other.move2,
            max_force: self.max_force.max(other.max_force),
            max_move: self.max_move.max(other.max_move),
            clamped: self.clamped + other.clamped,
        }
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable, serde::Serialize, serde::Deserialize)]
#[repr(C)]
pub(crate) struct Control {
    /// The force that counts as converged; 0 for never.
    pub target: f64,
    /// The force at which to stop for double precision; 0 for never.
    pub hand_over: f64,
    /// A move that rounding alone could cause.
    pub resolution: f64,
    /// The `reach` of a step without momentum.
    pub plain_reach: f64,

    pub momentum: f64,
    pub reach: f64,
    /// FIRE's squared time step as a share of the stable one, and its mixing.
    pace: f64,
    mixing: f64,
    pub lowest_force: f64,
    /// The number of the next step.
    pub step: u64,
    /// How often a site has been put back into the physical range.
    pub clamped: u64,
    /// The steps in which that happened: in all, and since the force was last seen to fall.
    pub clamping_steps: u32,
    held: u32,
    /// Iterations since the last restart, and since the last sign of progress.
    downhill: u32,
    idle: u32,
    #[serde(skip)]
    pub halt: u32,
    /// Which of the two arrays holds Q. Only the GPU keeps this up to date.
    #[serde(skip)]
    pub current: u32,
}

impl Control {
    /// Takes on new constants or another precision, and keeps the momentum.
    pub fn tune(&mut self, physics: &Physics, precision: Precision) {
        let real_time = physics.method == Method::ModelA;
        let plain_reach = if real_time { physics.dt / 2.0 } else { 1.0 / physics.stiffness.bulk };
        self.reach =
            if self.momentum > 0.0 { self.reach * plain_reach / self.plain_reach } else { plain_reach };
        self.plain_reach = plain_reach;
        self.resolution = 16.0 * epsilon(precision);
        self.wake();
    }

    /// Forgets how far the relaxation had come, since something has disturbed it.
    pub fn wake(&mut self) {
        (self.lowest_force, self.idle, self.held, self.halt) = (f64::MAX, 0, 0, halt::NONE);
    }

    pub fn restart(&mut self) {
        (self.momentum, self.reach, self.downhill) = (0.0, self.plain_reach, 0);
        (self.pace, self.mixing) = (1.0, FIRST_MIXING);
    }

    /// Whether the state whose pass gave `sums` is to be left for the next one.
    pub fn accepts(&mut self, sums: &Sums) -> bool {
        if !sums.force2.is_finite() {
            self.halt = halt::DIVERGED;
        } else if self.target > 0.0 && sums.max_force <= self.target {
            self.halt = halt::CONVERGED;
        }
        self.halt == halt::NONE
    }

    /// Takes steps until `until` or a halt. `pass` returns its sums, and keeps its result if this [`Self::accepts`] them.
    pub fn take_steps(
        &mut self,
        method: Method,
        until: u64,
        mut pass: impl FnMut(&mut Self) -> Result<Sums>,
    ) -> Result<()> {
        while self.step < until && self.halt == halt::NONE {
            let sums = pass(self)?;
            if self.halt == halt::NONE {
                self.conclude(method, &sums);
            }
        }
        Ok(())
    }

    /// Counts an accepted step, and plans the next.
    pub fn conclude(&mut self, method: Method, sums: &Sums) {
        self.step += 1;
        self.clamped += sums.clamped as u64;
        self.clamping_steps = self.clamping_steps.saturating_add(u32::from(sums.clamped > 0.0));
        if self.target > 0.0 {
            self.watch(sums);
        }
        if matches!(method, Method::Fire | Method::Nesterov) {
            self.steer(method, sums);
        }
    }

    fn watch(&mut self, sums: &Sums) {
        let lower = sums.max_force < 0.9 * self.lowest_force;
        if lower {
            self.lowest_force = sums.max_force;
        }
        self.idle = if lower || sums.max_move > self.resolution { 0 } else { self.idle + 1 };
        self.held = if lower { 0 } else { self.held + u32::from(sums.clamped > 0.0) };
        if sums.max_force <= self.hand_over {
            self.halt = halt::HAND_OVER;
        } else if self.idle >= PATIENCE || self.held >= PATIENCE_AT_EDGE {
            self.halt = halt::STALLED;
        }
    }

    /// FIRE (Bitzek and others 2006) with its step held below the stability limit of a damped
    /// leapfrog, or Nesterov's method with the restart of O'Donoghue and Candès (2015).
    fn steer(&mut self, method: Method, sums: &Sums) {
        if self.momentum > 0.0 && sums.power < 0.0 {
            let pace = (0.5 * self.pace).max(0.01);
            self.restart();
            self.pace = pace;
            return;
        }
        self.downhill = self.downhill.saturating_add(1);
        if method == Method::Nesterov {
            self.momentum = f64::from(self.downhill) / (f64::from(self.downhill) + 3.0);
            return;
        }
        // The first step after a restart moves stiff sites a long way, which must not become momentum.
        if self.downhill < 2 {
            return;
        }
        self.pace = (1.21 * self.pace).min(1.0);
        let least_mixing = LEAST_MIXING * (LONG_WAY / f64::from(self.downhill)).min(1.0);
        self.mixing = (self.mixing * MIXING_DECAY).max(least_mixing);
        self.momentum = 1.0 - self.mixing;
        let limit = 1.96 * (1.0 + self.momentum) * self.plain_reach;
        let turned = if sums.force2 > 0.0 { self.mixing * (sums.move2 / sums.force2).sqrt() } else { 0.0 };
        self.reach = (self.pace * limit + turned).min(limit);
    }
}

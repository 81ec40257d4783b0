//! The script's own count of steps and of time.

use serde::{Deserialize, Serialize};

use crate::base::units::Units;

/// The last step that a double holds with room to spare.
pub(crate) const LAST_STEP: u64 = 1 << 52;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Clock {
    pub step: u64,
    /// See [`Self::set_dt`].
    pub dt: f64,
    /// The steps at which the present or the latest run begins and ends.
    pub first: u64,
    pub last: u64,
    /// Those of its `start` and `stop`, between which ramps go.
    pub begin: u64,
    pub end: u64,
    /// From the start of a run or a minimisation to its end.
    pub is_running: bool,
    pub is_minimizing: bool,
    /// How many runs and minimisations have begun.
    pub runs: u64,
    /// The time at a step, since which `dt` has not changed.
    known: (u64, f64),
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            step: 0,
            dt: Units::Lj.dt(),
            first: 0,
            last: 0,
            begin: 0,
            end: 0,
            is_running: false,
            is_minimizing: false,
            runs: 0,
            known: (0, 0.0),
        }
    }
}

impl Clock {
    pub fn time(&self) -> f64 {
        self.known.1 + (self.step as f64 - self.known.0 as f64) * self.dt
    }

    /// Keeps the time that has passed.
    pub fn set_dt(&mut self, dt: f64) {
        self.known = (self.step, self.time());
        self.dt = dt;
    }

    /// The time stays as it is, unless it is given.
    pub fn reset(&mut self, step: u64, time: Option<f64>) {
        self.known = (step, time.unwrap_or(self.time()));
        self.step = step;
    }
}

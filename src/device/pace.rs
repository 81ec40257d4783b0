//! How much work fits in one launch.
//!
//! A card that also drives a display is reset when a kernel holds it too long: after 2 s on Windows.

use crate::base::real::Precision;

/// A twentieth of the watchdog's time, since costs are rough and a laptop's card throttles.
const WATCHED_LAUNCH_SECONDS: f64 = 0.1;
const UNWATCHED_LAUNCH_SECONDS: f64 = 1.0;

/// A card's speed by its specification, never by a timing, so that launches are the same on every run.
///
/// Work is counted in operations: what one thread does in one instruction at the card's peak rate, of
/// which an H100 does 3e13 a second in single precision. A cost includes the time lost waiting for
/// memory, so it is best found as the seconds that a kernel takes on a known card times that card's rate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    single_per_second: f64,
    /// 2 on most data-centre cards, 32 or 64 on the others.
    double_slowdown: f64,
    pub(super) launch_seconds: f64,
}

impl Pace {
    /// `watched` says whether the card has a watchdog.
    pub(super) fn new(single_per_second: f64, slowdown: f64, watched: bool) -> Self {
        Self {
            single_per_second,
            double_slowdown: slowdown.max(1.0),
            launch_seconds: if watched { WATCHED_LAUNCH_SECONDS } else { UNWATCHED_LAUNCH_SECONDS },
        }
    }

    /// The time that the whole card needs for so many operations.
    pub fn seconds(&self, operations: f64, precision: Precision) -> f64 {
        let slowdown = if precision == Precision::Double { self.double_slowdown } else { 1.0 };
        operations * slowdown / self.single_per_second
    }

    /// How many items (steps, particles, rays) of `operations_each` one launch may take: at least one.
    pub fn items_per_launch(&self, operations_each: f64, precision: Precision) -> usize {
        ((self.launch_seconds / self.seconds(operations_each, precision)) as usize).max(1)
    }
}

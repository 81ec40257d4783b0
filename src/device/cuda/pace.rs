//! How much work fits in one launch.
//!
//! A card that also drives a display is reset when a kernel holds it too long: after 2 s on Windows.

use cudarc::driver::CudaContext;
use cudarc::driver::sys::CUdevice_attribute as Attribute;

use crate::base::error::Result;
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
    pub(super) fn of(context: &CudaContext, architecture: u32) -> Result<Self> {
        let attribute = |which| context.attribute(which).map(f64::from);
        Ok(Self::new(
            architecture,
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_CLOCK_RATE)?,
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO)?,
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT)? != 0.0,
        ))
    }

    fn new(architecture: u32, multiprocessors: f64, kilohertz: f64, slowdown: f64, watched: bool) -> Self {
        let lanes = if architecture <= 80 { 64.0 } else { 128.0 };
        Self {
            single_per_second: multiprocessors * lanes * 1e3 * kilohertz.max(1e5),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn launches_stay_far_below_the_watchdog_at_the_published_rates() {
        // The rates are in teraflops, which count a fused multiply-add twice.
        for (card, pace, single, double) in [
            ("GTX 1650", Pace::new(75, 14.0, 1.665e6, 32.0, true), 2.984, 0.0932),
            ("RTX 3060", Pace::new(86, 28.0, 1.777e6, 64.0, true), 12.74, 0.199),
            ("A100", Pace::new(80, 108.0, 1.41e6, 2.0, true), 19.5, 9.7),
        ] {
            for (precision, teraflops) in [(Precision::Single, single), (Precision::Double, double)] {
                let seconds = pace.items_per_launch(1e6, precision) as f64 * 1e6 / (0.5e12 * teraflops);
                assert!((0.09..0.11).contains(&seconds), "{card} in {precision}: {seconds} s");
            }
            assert_eq!(pace.items_per_launch(1e20, Precision::Single), 1);
        }
    }
}

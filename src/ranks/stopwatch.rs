//! The time that this rank has spent on being one of several.

use std::cell::Cell;

use crate::base::platform::Instant;

#[derive(Clone, Copy)]
pub(crate) enum Chore {
    /// Collecting the sites that the neighbours need.
    Packing,
    /// Between the GPU and pinned memory, both ways.
    Copying,
    /// Sending and receiving, with the wait for slower neighbours.
    Exchange,
    /// Sums over all ranks, with the wait for the slowest.
    Reduction,
}

const NAMES: [&str; 4] = ["packing", "copying", "exchange", "reduction"];

thread_local!(static SECONDS: Cell<[f64; 4]> = const { Cell::new([0.0; 4]) });

pub(crate) fn timed<T>(chore: Chore, work: impl FnOnce() -> T) -> T {
    let clock = Instant::now();
    let outcome = work();
    let mut seconds = SECONDS.get();
    seconds[chore as usize] += clock.elapsed().as_secs_f64();
    SECONDS.set(seconds);
    outcome
}

/// By the name of each chore, since the last call.
pub(crate) fn seconds_spent() -> impl Iterator<Item = (&'static str, f64)> {
    NAMES.into_iter().zip(SECONDS.take())
}

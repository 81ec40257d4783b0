//! How much memory there is, so that what cannot fit is refused before it is built.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use indicatif::HumanBytes;

use crate::base::error::{Error, Result};
use crate::base::platform::machine;

/// Kept back for threads and the buffers of files.
const SPARE: u64 = 16 << 20;

/// The memory that can still be taken, by the tightest of its limits.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    pub bytes: f64,
    kind: &'static str,
    /// Ends a sentence on what is free.
    limit: &'static str,
}

impl Room {
    pub fn on_gpu(bytes: f64) -> Self {
        Self { bytes, kind: "GPU memory", limit: "" }
    }

    pub fn on_host() -> Self {
        Self::on_host_among(1)
    }

    /// One share of it, where so many processes of the machine are about to take as much.
    pub fn on_host_among(processes: usize) -> Self {
        let (bytes, limit) = machine::free_memory(processes);
        Self { bytes: bytes.saturating_sub(SPARE) as f64, kind: "memory", limit }
    }

    pub fn require(self, bytes: f64, what: &str) -> Result<()> {
        if bytes <= self.bytes {
            return Ok(());
        }
        let Self { kind, limit, .. } = self;
        let [needed, free] = [bytes, self.bytes].map(|bytes| HumanBytes(bytes as u64));
        Err(Error::run(format!("{what} would need about {needed} of {kind}, but {free} are free{limit}")))
    }
}

/// Refuses `what` unless one share of the main memory holds its `bytes`. Asking the system costs more
/// than forking a small run, so small needs come out of the spare until they add up.
pub(crate) fn require_on_host(bytes: f64, processes: usize, what: &str) -> Result<()> {
    static UNCHECKED: AtomicU64 = AtomicU64::new(0);
    let small = bytes.min(SPARE as f64) as u64;
    if UNCHECKED.fetch_add(small, Relaxed) + small < SPARE / 2 {
        return Ok(());
    }
    Room::on_host_among(processes).require(bytes, what).inspect(|()| UNCHECKED.store(0, Relaxed))
}

//! How much memory there is, so that what cannot fit is refused before it is built.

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
        let ([needed, free], Self { kind, limit, .. }) =
            ([bytes, self.bytes].map(|bytes| HumanBytes(bytes as u64)), self);
        Err(Error::run(format!("{what} would need about {needed} of {kind}, but {free} are free{limit}")))
    }
}

//! Copies to the host. One into pinned memory returns at once, and an event tells when it is over.

use std::sync::{Mutex, PoisonError};
use std::task::Poll;
use std::time::Duration;

use cudarc::driver::{CudaEvent, CudaStream, PinnedHostSlice, result};

use crate::base::error::Result;
use crate::base::platform::Instant;

/// Pinning memory takes far longer than filling it. So a longer read only awaits the work before it, and
/// then goes straight to its place.
const SLOT_BYTES: usize = 1 << 18;

/// The slots that no read is using.
#[derive(Default)]
pub(super) struct Slots(Mutex<Vec<Slot>>);

struct Slot {
    host: PinnedHostSlice<u8>,
    filled: CudaEvent,
}

impl Slots {
    /// # Safety
    /// `from` must lead to as many bytes as `into` takes, until the future ends.
    pub async unsafe fn read(&self, stream: &CudaStream, from: u64, into: &mut [u8]) -> Result<()> {
        let spare = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let mut slot = match spare {
            Some(slot) => slot,
            None => Slot { host: pinned(stream, SLOT_BYTES)?, filled: stream.context().new_event(None)? },
        };
        if (1..=SLOT_BYTES).contains(&into.len()) {
            let host = &mut slot.host.as_mut_slice()?[..into.len()];
            // SAFETY: the caller vouches for the source, and a slot is not freed before it is filled.
            unsafe { queue_download(stream, from, host) }?;
        }
        slot.filled.record(stream)?;
        passed(&slot.filled).await?;
        match slot.host.as_slice()?.get(..into.len()) {
            Some(arrived) => into.copy_from_slice(arrived),
            // SAFETY: the caller vouches for the source.
            None => unsafe { download(stream, from, into) }?,
        }
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(slot);
        Ok(())
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.filled.context().record_err(self.filled.synchronize());
    }
}

/// Asks to be polled again at once, and so spins, as the driver's own waits do.
async fn passed(event: &CudaEvent) -> Result<()> {
    let began = Instant::now();
    std::future::poll_fn(|task| {
        if event.try_is_complete()? {
            return Poll::Ready(Ok(()));
        }
        // A long wait asks less often, which leaves the driver to other threads.
        let again = Instant::now() + (began.elapsed() / 256).min(Duration::from_micros(20));
        while Instant::now() < again {
            std::hint::spin_loop();
        }
        task.waker().wake_by_ref();
        Poll::Pending
    })
    .await
}

pub(super) fn pinned(stream: &CudaStream, bytes: usize) -> Result<PinnedHostSlice<u8>> {
    // SAFETY: the bytes are written before they are read. Without flags the memory is cached, where
    // cudarc's default of write-combining would make reading it slow.
    Ok(unsafe { stream.context().alloc_pinned_with_flags(bytes, 0) }?)
}

/// # Safety
/// `from` must lead to as many bytes as `to` takes, and both must last until the stream has got there.
pub(super) unsafe fn queue_download(stream: &CudaStream, from: u64, to: &mut [u8]) -> Result<()> {
    stream.context().bind_to_thread()?;
    // SAFETY: the caller vouches for both.
    Ok(unsafe { result::memcpy_dtoh_async(to, from, stream.cu_stream()) }?)
}

/// # Safety
/// `from` must lead to as many bytes as `to` takes.
pub(super) unsafe fn download(stream: &CudaStream, from: u64, to: &mut [u8]) -> Result<()> {
    // SAFETY: the stream is waited for below.
    unsafe { queue_download(stream, from, to) }?;
    Ok(stream.synchronize()?)
}

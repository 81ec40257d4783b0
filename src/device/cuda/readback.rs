//! Copies to the host. One into pinned memory returns at once, and an event tells when it is over.

use std::sync::{Arc, Mutex, PoisonError};

use cudarc::driver::{CudaEvent, CudaStream, PinnedHostSlice, result};

use crate::base::error::Result;
use crate::device::interface::Transfer;

/// The bytes of a slot that is kept. Pinning memory takes far longer than filling it, so a longer read
/// that is waited for anyway goes straight to its place.
pub(super) const SMALL: usize = 1 << 16;

/// The slots that no transfer is using.
#[derive(Clone, Default)]
pub(super) struct Inbox(Arc<Mutex<Vec<Slot>>>);

struct Slot {
    host: PinnedHostSlice<u8>,
    filled: CudaEvent,
}

pub(super) struct Pending {
    /// Present until it is dropped.
    slot: Option<Slot>,
    bytes: usize,
    home: Inbox,
}

impl Inbox {
    /// # Safety
    /// `from` must lead to so many `bytes`, and `stream` must be the same in every call.
    pub unsafe fn request(&self, stream: &CudaStream, from: u64, bytes: usize) -> Result<Pending> {
        let spare = (bytes <= SMALL).then(|| self.0.lock().unwrap_or_else(PoisonError::into_inner).pop());
        let mut slot = match spare.flatten() {
            Some(slot) => slot,
            None => {
                Slot { host: pinned(stream, bytes.max(SMALL))?, filled: stream.context().new_event(None)? }
            }
        };
        stream.context().bind_to_thread()?;
        if bytes > 0 {
            // SAFETY: the slot is not freed before it is filled. If an abandoned copy into it is still
            // queued, this one follows it.
            unsafe {
                result::memcpy_dtoh_async(&mut slot.host.as_mut_slice()?[..bytes], from, stream.cu_stream())
            }?;
        }
        slot.filled.record(stream)?;
        Ok(Pending { slot: Some(slot), bytes, home: self.clone() })
    }
}

impl Pending {
    fn slot(&self) -> &Slot {
        self.slot.as_ref().expect("it is not dropped")
    }
}

impl Transfer for Pending {
    fn is_ready(&self) -> Result<bool> {
        self.slot().filled.context().bind_to_thread()?;
        Ok(self.slot().filled.try_is_complete()?)
    }

    fn wait(&self) -> Result<&[u8]> {
        self.slot().filled.synchronize()?;
        Ok(&self.slot().host.as_slice()?[..self.bytes])
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        if self.bytes <= SMALL {
            self.home.0.lock().unwrap_or_else(PoisonError::into_inner).extend(self.slot.take());
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.filled.context().record_err(self.filled.synchronize());
    }
}

pub(super) fn pinned(stream: &CudaStream, bytes: usize) -> Result<PinnedHostSlice<u8>> {
    // SAFETY: the bytes are written before they are read. Without flags the memory is cached, where
    // cudarc's default of write-combining would make reading it slow.
    Ok(unsafe { stream.context().alloc_pinned_with_flags(bytes, 0) }?)
}

/// Copies, and waits for the stream.
///
/// # Safety
/// `from` must lead to as many bytes as `to` takes.
pub(super) unsafe fn download(stream: &CudaStream, from: u64, to: &mut [u8]) -> Result<()> {
    stream.context().bind_to_thread()?;
    // SAFETY: both ranges are live until the stream has finished, which is awaited below.
    unsafe { result::memcpy_dtoh_async(to, from, stream.cu_stream()) }?;
    Ok(stream.synchronize()?)
}

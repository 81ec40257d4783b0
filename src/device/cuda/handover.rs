//! Memory in which a frame leaves CUDA: shared with the graphics API where that draws on the same
//! GPU, and pinned host memory elsewhere.
//!
//! The two sides need no semaphores. CUDA finishes a [`Parcel`] before handing it out, and writes
//! into it again only when every reader has dropped it.

use std::any::Any;
use std::borrow::Cow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cudarc::driver::{CudaSlice, CudaStream, DevicePtr as _, MappedBuffer, PinnedHostSlice};

use super::readback::{download, pinned, queue_download};
use crate::base::error::Result;
use crate::base::parcel::Parcel;
use crate::base::platform::files::File;
use crate::device::interface::Fill;
use crate::device::layout::Address;

/// Allocates so many bytes of graphics memory for CUDA to write into.
pub(crate) type Exporter = Box<dyn Fn(usize) -> Result<Exported> + Send>;

pub(crate) struct Exported {
    /// Stands for the memory, as Vulkan's opaque file descriptor.
    pub file: File,
    /// The size of the allocation, which may exceed what was asked for.
    pub allocated: u64,
    /// What the graphics API knows the memory by.
    pub buffer: Box<dyn Any + Send + Sync>,
}

/// A device's parcels, kept for reuse since making one takes far longer than filling it.
#[derive(Default)]
pub(super) struct Outbox(Mutex<Stock>);

#[derive(Default)]
struct Stock {
    exporter: Option<Exporter>,
    parcels: Vec<Arc<Finished>>,
}

struct Finished {
    stream: Arc<CudaStream>,
    bytes: usize,
    memory: Memory,
}

enum Memory {
    /// CUDA's mapping comes first, so that it goes before the memory does.
    Shared(MappedBuffer, Box<dyn Any + Send + Sync>),
    Pinned(CudaSlice<u8>, PinnedHostSlice<u8>),
}

// SAFETY: the raw handle in `MappedBuffer` is only used to free it, which CUDA allows on any thread.
unsafe impl Send for Finished {}
// SAFETY: nothing changes a parcel through a shared reference.
unsafe impl Sync for Finished {}

impl Outbox {
    /// Has later parcels lie in the exporter's memory, which must be on this device.
    pub fn share_through(&self, exporter: Option<Exporter>) {
        *self.stock() = Stock { exporter, parcels: Vec::new() };
    }

    pub fn parcel(
        &self,
        stream: &Arc<CudaStream>,
        bytes: usize,
        for_host: bool,
        fill: Fill,
    ) -> Result<Arc<dyn Parcel>> {
        stream.context().bind_to_thread()?;
        let mut stock = self.stock();
        let pinned = for_host || stock.exporter.is_none();
        stock.parcels.retain(|old| old.bytes == bytes && matches!(old.memory, Memory::Pinned(..)) == pinned);
        let mut handle = match stock.parcels.iter().position(|parcel| Arc::strong_count(parcel) == 1) {
            Some(free) => stock.parcels.swap_remove(free),
            None => {
                let memory = match pinned {
                    true => allocate(stream, bytes, &mut None)?,
                    false => allocate(stream, bytes, &mut stock.exporter)?,
                };
                Arc::new(Finished { stream: stream.clone(), bytes, memory })
            }
        };
        let parcel = Arc::get_mut(&mut handle).expect("it has no other holder");
        let address = parcel.address();
        fill(Address(address))?;
        if let Memory::Pinned(_, host) = &mut parcel.memory {
            // SAFETY: both sides were allocated with so many bytes, and the stock keeps them.
            unsafe { queue_download(stream, address, &mut host.as_mut_slice()?[..bytes]) }?;
        }
        stock.parcels.push(handle.clone());
        Ok(handle)
    }

    fn stock(&self) -> MutexGuard<'_, Stock> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An exporter that fails is dropped, since pinned memory serves everywhere.
fn allocate(stream: &Arc<CudaStream>, bytes: usize, exporter: &mut Option<Exporter>) -> Result<Memory> {
    // CUDA and Vulkan both refuse an allocation of no bytes.
    let bytes = bytes.max(4);
    let import = |Exported { file, allocated, buffer }| -> Result<Memory> {
        // SAFETY: `allocated` is the size of the memory that `file` stands for.
        let memory = unsafe { stream.context().import_external_memory(file, allocated) }?;
        Ok(Memory::Shared(memory.map_all()?, buffer))
    };
    if let Some(Ok(shared)) = exporter.as_ref().map(|export| import(export(bytes)?)) {
        return Ok(shared);
    }
    *exporter = None;
    Ok(Memory::Pinned(stream.alloc_zeros(bytes)?, pinned(stream, bytes)?))
}

impl Finished {
    fn address(&self) -> u64 {
        match &self.memory {
            Memory::Shared(mapping, _) => mapping.device_ptr(&self.stream).0,
            Memory::Pinned(device, _) => device.device_ptr(&self.stream).0,
        }
    }
}

impl Parcel for Finished {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn shared(&self) -> Option<&dyn Any> {
        match &self.memory {
            Memory::Shared(_, buffer) => Some(&**buffer),
            Memory::Pinned(..) => None,
        }
    }

    fn words(&self) -> Result<Cow<'_, [u32]>> {
        match &self.memory {
            Memory::Pinned(_, host) => Ok(bytemuck::cast_slice(&host.as_slice()?[..self.bytes]).into()),
            Memory::Shared(..) => {
                let mut words = vec![0; self.bytes / 4];
                // SAFETY: the parcel has so many bytes.
                unsafe { download(&self.stream, self.address(), bytemuck::cast_slice_mut(&mut words)) }?;
                Ok(words.into())
            }
        }
    }
}

//! Memory in which a frame leaves CUDA: shared with the graphics API where that draws on the same
//! GPU, and pinned host memory elsewhere.
//!
//! The two sides need no semaphores. CUDA finishes a [`Parcel`] before handing it out, and writes
//! into it again only when every reader has dropped it.

use std::any::Any;
use std::borrow::Cow;
use std::fs::File;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytemuck::Pod;
use cudarc::driver::{CudaStream, DevicePtr as _, MappedBuffer, PinnedHostSlice, result};

use super::{Buffer, DevicePointer, Gpu};
use crate::base::error::Result;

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
    parcels: Vec<Arc<Parcel>>,
}

/// An array that kernels have finished writing.
pub(crate) struct Parcel {
    stream: Arc<CudaStream>,
    bytes: usize,
    memory: Memory,
}

enum Memory {
    /// CUDA's mapping comes first, so that it goes before the memory does.
    Shared(MappedBuffer, Box<dyn Any + Send + Sync>),
    Pinned(Buffer<u8>, PinnedHostSlice<u8>),
}

// SAFETY: the raw handle in `MappedBuffer` is only used to free it, which CUDA allows on any thread.
unsafe impl Send for Parcel {}
// SAFETY: nothing changes a parcel through a shared reference.
unsafe impl Sync for Parcel {}

impl Gpu {
    /// Graphics APIs give the same number for the same device.
    pub fn uuid(&self) -> Result<[u8; 16]> {
        Ok(bytemuck::cast(self.context().uuid()?.bytes))
    }

    /// Has later parcels lie in the exporter's memory, which must be on this device.
    pub fn share_through(&self, exporter: Option<Exporter>) {
        *self.stock() = Stock { exporter, parcels: Vec::new() };
    }

    /// Has `fill` queue the kernels that write `bytes` at a pointer, and waits for them. A parcel
    /// `for_host` can be read without the GPU.
    pub fn parcel(
        &self,
        bytes: usize,
        for_host: bool,
        fill: impl FnOnce(DevicePointer) -> Result<()>,
    ) -> Result<Arc<Parcel>> {
        self.context().bind_to_thread()?;
        let mut stock = self.stock();
        let pinned = for_host || stock.exporter.is_none();
        stock.parcels.retain(|old| old.bytes == bytes && matches!(old.memory, Memory::Pinned(..)) == pinned);
        let mut handle = match stock.parcels.iter().position(|parcel| Arc::strong_count(parcel) == 1) {
            Some(free) => stock.parcels.swap_remove(free),
            None => {
                let memory = match pinned {
                    true => self.allocate(bytes, &mut None)?,
                    false => self.allocate(bytes, &mut stock.exporter)?,
                };
                Arc::new(Parcel { stream: self.stream().clone(), bytes, memory })
            }
        };
        let parcel = Arc::get_mut(&mut handle).expect("it has no other holder");
        let pointer = parcel.pointer();
        fill(pointer)?;
        if let Memory::Pinned(_, host) = &mut parcel.memory {
            download(self.stream(), pointer, &mut host.as_mut_slice()?[..bytes])?;
        }
        self.synchronize()?;
        stock.parcels.push(handle.clone());
        Ok(handle)
    }

    /// An exporter that fails is dropped, since pinned memory serves everywhere.
    fn allocate(&self, bytes: usize, exporter: &mut Option<Exporter>) -> Result<Memory> {
        // CUDA and Vulkan both refuse an allocation of no bytes.
        let bytes = bytes.max(4);
        if let Some(Ok(shared)) = exporter.as_ref().map(|export| self.import(export(bytes)?)) {
            return Ok(shared);
        }
        *exporter = None;
        // SAFETY: the bytes are written before they are read. Without flags the memory is cached,
        // where cudarc's default of write-combining would make reading it slow.
        let host = unsafe { self.context().alloc_pinned_with_flags(bytes, 0) }?;
        Ok(Memory::Pinned(self.zeros(bytes)?, host))
    }

    fn import(&self, Exported { file, allocated, buffer }: Exported) -> Result<Memory> {
        // SAFETY: `allocated` is the size of the memory that `file` stands for.
        let memory = unsafe { self.context().import_external_memory(file, allocated) }?;
        Ok(Memory::Shared(memory.map_all()?, buffer))
    }

    fn stock(&self) -> MutexGuard<'_, Stock> {
        self.outbox().0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Parcel {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The exporter's buffer, unless the parcel is in host memory.
    pub fn shared<B: Any>(&self) -> Option<&B> {
        match &self.memory {
            Memory::Shared(_, buffer) => buffer.downcast_ref(),
            Memory::Pinned(..) => None,
        }
    }

    /// The contents. Fetching those of a shared parcel waits for the device's stream.
    pub fn read<T: Pod>(&self) -> Result<Cow<'_, [T]>> {
        match &self.memory {
            Memory::Pinned(_, host) => Ok(bytemuck::cast_slice(&host.as_slice()?[..self.bytes]).into()),
            Memory::Shared(..) => {
                let mut values: Vec<T> = bytemuck::zeroed_vec(self.bytes / size_of::<T>());
                download(&self.stream, self.pointer(), bytemuck::cast_slice_mut(&mut values))?;
                Ok(values.into())
            }
        }
    }

    fn pointer(&self) -> DevicePointer {
        match &self.memory {
            Memory::Shared(mapping, _) => mapping.device_ptr(&self.stream).0,
            Memory::Pinned(device, _) => device.pointer(),
        }
    }
}

/// `from` must lead to as many bytes as `to` takes.
pub(super) fn download(stream: &CudaStream, from: DevicePointer, to: &mut [u8]) -> Result<()> {
    stream.context().bind_to_thread()?;
    // SAFETY: both ranges are live until the stream has finished, which is awaited below.
    unsafe { result::memcpy_dtoh_async(to, from, stream.cu_stream()) }?;
    Ok(stream.synchronize()?)
}

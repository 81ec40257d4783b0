//! Bytes on their way from one GPU to another, through pinned memory and on a stream of their own.

use std::sync::Arc;

use cudarc::driver::{CudaStream, PinnedHostSlice, result};

use super::{Buffer, DevicePointer, Gpu};
use crate::base::error::Result;

pub(crate) struct Staging {
    stream: Arc<CudaStream>,
    device: Buffer<u8>,
    /// What leaves, and what arrives.
    host: [PinnedHostSlice<u8>; 2],
}

impl Staging {
    pub fn new(gpu: &Gpu, bytes: usize) -> Result<Self> {
        // SAFETY: the bytes are written before they are read.
        let pinned = || unsafe { gpu.context().alloc_pinned_with_flags(bytes, 0) };
        Ok(Self {
            stream: gpu.context().new_stream()?,
            device: gpu.zeros(bytes)?,
            host: [pinned()?, pinned()?],
        })
    }

    pub fn len(&self) -> usize {
        self.device.len()
    }

    pub fn pointer(&self) -> DevicePointer {
        self.device.pointer()
    }

    /// The first `bytes` of the device's buffer, and room for as many in return. This and
    /// [`Self::upload`] do not wait for kernels, so none that uses the buffer may be queued.
    pub fn download(&mut self, bytes: usize) -> Result<(&[u8], &mut [u8])> {
        let [out, into] = &mut self.host;
        let out = &mut out.as_mut_slice()?[..bytes];
        super::handover::download(&self.stream, self.device.pointer(), out)?;
        Ok((out, &mut into.as_mut_slice()?[..bytes]))
    }

    pub fn upload(&mut self, bytes: usize) -> Result<()> {
        let arrived = &self.host[1].as_slice()?[..bytes];
        // SAFETY: the device's buffer is as long as the host's, and both outlive the copy.
        unsafe { result::memcpy_htod_async(self.device.pointer(), arrived, self.stream.cu_stream()) }?;
        Ok(self.stream.synchronize()?)
    }
}

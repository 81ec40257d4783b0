//! Bytes on their way from one GPU to another, through pinned memory and on a stream of their own.

use std::sync::Arc;

use cudarc::driver::{CudaStream, PinnedHostSlice, result};

use super::readback::{download, pinned};
use crate::base::error::Result;
use crate::device::{Buffer, Gpu, Pointer};

pub(crate) struct Staging {
    stream: Arc<CudaStream>,
    device: Buffer<u8>,
    /// What leaves, and what arrives.
    host: [PinnedHostSlice<u8>; 2],
}

impl Staging {
    pub fn new(gpu: &Gpu, bytes: usize) -> Result<Self> {
        let stream = gpu.require_cuda("a run on several GPUs")?.context().new_stream()?;
        let host = [pinned(&stream, bytes)?, pinned(&stream, bytes)?];
        Ok(Self { stream, device: gpu.zeros(bytes)?, host })
    }

    pub fn len(&self) -> usize {
        self.device.len()
    }

    pub fn address<T>(&self) -> Pointer<T> {
        Pointer::at(self.device.start())
    }

    /// The first `bytes` of the device's buffer, and room for as many in return. This and
    /// [`Self::upload`] do not wait for kernels, so none that uses the buffer may be queued.
    pub fn download(&mut self, bytes: usize) -> Result<(&[u8], &mut [u8])> {
        let [out, into] = &mut self.host;
        let out = &mut out.as_mut_slice()?[..bytes];
        // SAFETY: the device's buffer is as long as the host's.
        unsafe { download(&self.stream, self.device.start().0, out) }?;
        Ok((out, &mut into.as_mut_slice()?[..bytes]))
    }

    pub fn upload(&mut self, bytes: usize) -> Result<()> {
        let arrived = &self.host[1].as_slice()?[..bytes];
        // SAFETY: the device's buffer is as long as the host's, and both outlive the copy.
        unsafe { result::memcpy_htod_async(self.device.start().0, arrived, self.stream.cu_stream()) }?;
        Ok(self.stream.synchronize()?)
    }
}

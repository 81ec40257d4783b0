//! Reading a buffer through the texture unit.

use bytemuck::Pod;
use cudarc::driver::sys;

use crate::base::error::Result;
use crate::device::{Buffer, Gpu};

/// A buffer that kernels can also read with `tex1Dfetch<uint4>`.
pub(crate) struct Texture<T> {
    gpu: Gpu,
    pub handle: u64,
    pub buffer: Buffer<T>,
}

impl Gpu {
    /// Lets kernels read `buffer` through the texture unit, 16 bytes per fetch.
    pub fn texture<T: Pod>(&self, buffer: Buffer<T>) -> Result<Texture<T>> {
        self.require_cuda("a texture")?.context().bind_to_thread()?;
        let mut handle = 0;
        // SAFETY: zero is a valid value of every field left alone (the two enums that lack a
        // zero are set before the value is used), and the texture owns the memory that it reads.
        unsafe {
            let mut resource = std::mem::MaybeUninit::<sys::CUDA_RESOURCE_DESC>::zeroed();
            let description = resource.as_mut_ptr();
            (*description).resType = sys::CUresourcetype::CU_RESOURCE_TYPE_LINEAR;
            (*description).res.linear.devPtr = buffer.start().0;
            (*description).res.linear.format = sys::CUarray_format::CU_AD_FORMAT_UNSIGNED_INT32;
            (*description).res.linear.numChannels = 4;
            (*description).res.linear.sizeInBytes = buffer.len() * size_of::<T>();
            let mut sampling: sys::CUDA_TEXTURE_DESC = std::mem::zeroed();
            sampling.flags = sys::CU_TRSF_READ_AS_INTEGER;
            sys::cuTexObjectCreate(&mut handle, description, &sampling, std::ptr::null()).result()?;
        }
        Ok(Texture { gpu: self.clone(), handle, buffer })
    }
}

impl<T> Drop for Texture<T> {
    fn drop(&mut self) {
        // A failed context has no texture left to destroy.
        if self.gpu.synchronize().is_ok() {
            // SAFETY: the handle is ours, and no queued kernel uses it any more.
            unsafe { sys::cuTexObjectDestroy(self.handle) };
        }
    }
}

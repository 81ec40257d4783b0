//! Loading and launching kernels.

use std::ffi::c_void;
use std::sync::Arc;

use bytemuck::Pod;
use cudarc::driver::{CudaFunction, CudaModule, result, sys};
use cudarc::nvrtc::Ptx;

use super::{Buffer, Gpu, Program};
use crate::base::error::{Error, Result};

type Extent = (u32, u32, u32);
type Launcher = unsafe fn(
    sys::CUfunction,
    Extent,
    Extent,
    u32,
    sys::CUstream,
    &mut [*mut c_void],
) -> std::result::Result<(), result::DriverError>;

/// A compiled [`Program`] on a device.
#[derive(Clone)]
pub(crate) struct Module {
    gpu: Gpu,
    module: Arc<CudaModule>,
    file: &'static str,
}

/// An entry point that takes one struct by value.
#[derive(Clone)]
pub(crate) struct Kernel {
    pub(super) gpu: Gpu,
    pub(super) function: CudaFunction,
    /// Its file and its name.
    pub(super) origin: (&'static str, Arc<str>),
}

#[cfg(test)]
thread_local! {
    /// The origins of the kernels that this thread has launched outside a graph.
    pub(crate) static LAUNCHED: std::cell::RefCell<Vec<(&'static str, Arc<str>)>> = Default::default();
}

/// The shape of a launch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Launch {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// Dynamic shared memory per block, in bytes.
    pub shared: u32,
}

impl Launch {
    pub fn blocks(blocks: u32, threads_each: u32) -> Self {
        Self { grid: [blocks.max(1), 1, 1], block: [threads_each, 1, 1], shared: 0 }
    }

    /// Enough blocks of `threads_each` for `threads` threads.
    pub fn covering(threads: usize, threads_each: u32) -> Self {
        Self::blocks(threads.div_ceil(threads_each as usize) as u32, threads_each)
    }

    pub fn with_shared(self, shared: u32) -> Self {
        Self { shared, ..self }
    }
}

impl Gpu {
    pub fn load(&self, program: &Program) -> Result<Module> {
        let cubin = Ptx::from_binary(program.cubin(self.nvrtc(), self.architecture())?);
        Ok(Module { gpu: self.clone(), module: self.context().load_module(cubin)?, file: program.file })
    }

    /// Lets kernels read `buffer` through the texture unit, 16 bytes per fetch.
    pub fn texture<T: Pod>(&self, buffer: Buffer<T>) -> Result<Texture<T>> {
        self.context().bind_to_thread()?;
        let mut handle = 0;
        // SAFETY: zero is a valid value of every field left alone (the two enums that lack a
        // zero are set before the value is used), and the texture owns the memory that it reads.
        unsafe {
            let mut resource = std::mem::MaybeUninit::<sys::CUDA_RESOURCE_DESC>::zeroed();
            let description = resource.as_mut_ptr();
            (*description).resType = sys::CUresourcetype::CU_RESOURCE_TYPE_LINEAR;
            (*description).res.linear.devPtr = buffer.pointer();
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

impl Module {
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        Ok(Kernel {
            gpu: self.gpu.clone(),
            function: self.module.load_function(name)?,
            origin: (self.file, name.into()),
        })
    }
}

impl Kernel {
    /// Queues the kernel on its device's stream.
    ///
    /// # Safety
    /// `arguments` must have the layout of the kernel's one parameter, and every pointer in it
    /// must lead to as much live memory as the kernel touches in a launch of this shape.
    pub unsafe fn launch<A: Copy>(&self, shape: Launch, arguments: &A) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { self.launch_by(result::launch_kernel, shape, arguments) }
    }

    /// Like [`Self::launch`], but all blocks run at once, so that they can wait for each other.
    /// There can be no more of them than [`Self::resident_blocks`].
    ///
    /// # Safety
    /// As for [`Self::launch`].
    pub unsafe fn launch_cooperative<A: Copy>(&self, shape: Launch, arguments: &A) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { self.launch_by(result::launch_cooperative_kernel, shape, arguments) }
    }

    unsafe fn launch_by<A: Copy>(&self, launcher: Launcher, shape: Launch, arguments: &A) -> Result<()> {
        self.gpu.context().bind_to_thread()?;
        let mut parameters = [std::ptr::from_ref(arguments).cast_mut().cast::<c_void>()];
        let (function, stream) = (self.function.cu_function(), self.gpu.stream().cu_stream());
        // SAFETY: the caller vouches for the arguments, which the driver copies before it returns.
        let launched = unsafe {
            launcher(function, shape.grid.into(), shape.block.into(), shape.shared, stream, &mut parameters)
        };
        #[cfg(test)]
        LAUNCHED.with_borrow_mut(|launched| {
            if !launched.contains(&self.origin) {
                launched.push(self.origin.clone());
            }
        });
        let (file, name) = &self.origin;
        launched.map_err(|error| Error::from(error).within(format_args!("launching `{name}` of {file}")))
    }

    /// Lets a launch ask for this much dynamic shared memory; the default limit is 48 KiB.
    pub fn allow_shared(&self, bytes: u32) -> Result<()> {
        let limit = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        Ok(self.function.set_attribute(limit, bytes as i32)?)
    }

    /// How many such blocks the whole device runs at once.
    pub fn resident_blocks(&self, threads_each: u32, shared: u32) -> Result<u32> {
        let each = self.function.occupancy_max_active_blocks_per_multiprocessor(
            threads_each,
            shared as usize,
            None,
        )?;
        Ok(each * self.gpu.multiprocessors())
    }
}

/// A buffer that kernels can also read with `tex1Dfetch<uint4>`.
pub(crate) struct Texture<T> {
    gpu: Gpu,
    pub handle: u64,
    pub buffer: Buffer<T>,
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

//! A chain of launches that starts as one, at about a quarter of the cost each.
//!
//! It is built node by node. Capturing a stream instead would fail whenever another thread makes
//! the device wait, and would swallow what that thread queues meanwhile.

use std::ffi::c_void;
use std::ptr::{from_ref, null, null_mut};

use cudarc::driver::sys;

use super::{Kernel, Launch};
use crate::base::error::Result;

pub(crate) struct Graph {
    /// Keeps the code loaded.
    kernel: Kernel,
    executable: sys::CUgraphExec,
}

// SAFETY: CUDA only forbids using a graph from two threads at once, and `Graph` is not `Sync`.
unsafe impl Send for Graph {}

impl Graph {
    /// `count` launches of `kernel`, each after the one before. None runs yet.
    ///
    /// # Safety
    /// `arguments` must have the layout of the kernel's one parameter.
    pub unsafe fn repeating<A: Copy>(
        kernel: &Kernel,
        shape: Launch,
        arguments: &A,
        count: u64,
    ) -> Result<Self> {
        kernel.gpu.context().bind_to_thread()?;
        let mut parameters = [from_ref(arguments).cast_mut().cast::<c_void>()];
        let launch = sys::CUDA_KERNEL_NODE_PARAMS {
            func: kernel.function.cu_function(),
            gridDimX: shape.grid[0],
            gridDimY: shape.grid[1],
            gridDimZ: shape.grid[2],
            blockDimX: shape.block[0],
            blockDimY: shape.block[1],
            blockDimZ: shape.block[2],
            sharedMemBytes: shape.shared,
            kernelParams: parameters.as_mut_ptr(),
            extra: null_mut(),
            kern: null_mut(),
            ctx: null_mut(),
        };
        let (mut graph, mut node, mut executable) = (null_mut(), null_mut(), null_mut());
        // SAFETY: each node copies the arguments, and the executable does not need the graph.
        unsafe {
            sys::cuGraphCreate(&mut graph, 0).result()?;
            let built = (0..count)
                .try_for_each(|index| {
                    let before = node;
                    let (earlier, count) = if index > 0 { (from_ref(&before), 1) } else { (null(), 0) };
                    sys::cuGraphAddKernelNode_v2(&mut node, graph, earlier, count, &launch).result()
                })
                .and_then(|()| sys::cuGraphInstantiateWithFlags(&mut executable, graph, 0).result());
            sys::cuGraphDestroy(graph);
            built?;
        }
        Ok(Self { kernel: kernel.clone(), executable })
    }

    /// # Safety
    /// As for [`Kernel::launch`], with the arguments that the graph was made of.
    pub unsafe fn launch(&self) -> Result<()> {
        let gpu = &self.kernel.gpu;
        gpu.context().bind_to_thread()?;
        // SAFETY: the caller vouches for the memory.
        Ok(unsafe { sys::cuGraphLaunch(self.executable, gpu.stream().cu_stream()) }.result()?)
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // A failed context has no graph left to destroy.
        if self.kernel.gpu.context().bind_to_thread().is_ok() {
            // SAFETY: the handle is ours, and CUDA lets a queued launch finish.
            unsafe { sys::cuGraphExecDestroy(self.executable) };
        }
    }
}

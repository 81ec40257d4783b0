//! A chain of launches as a CUDA graph.
//!
//! It is built node by node. Capturing a stream instead would fail whenever another thread makes
//! the device wait, and would swallow what that thread queues meanwhile.

use std::ffi::c_void;
use std::ptr::{from_ref, null, null_mut};
use std::sync::Arc;

use cudarc::driver::{CudaFunction, CudaStream, sys};

use crate::base::error::Result;
use crate::device::interface::{Launch, Replay};

pub(super) struct Graph {
    stream: Arc<CudaStream>,
    /// Keeps the code loaded.
    _function: CudaFunction,
    executable: sys::CUgraphExec,
}

// SAFETY: CUDA only forbids using a graph from two threads at once, and `Graph` is not `Sync`.
unsafe impl Send for Graph {}

impl Graph {
    /// # Safety
    /// `arguments` must lead to a value of the type of the function's one parameter.
    pub unsafe fn repeating(
        stream: &Arc<CudaStream>,
        function: &CudaFunction,
        shape: Launch,
        arguments: *mut c_void,
        count: u64,
    ) -> Result<Self> {
        stream.context().bind_to_thread()?;
        let mut parameters = [arguments];
        let launch = sys::CUDA_KERNEL_NODE_PARAMS {
            func: function.cu_function(),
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
        Ok(Self { stream: stream.clone(), _function: function.clone(), executable })
    }
}

impl Replay for Graph {
    unsafe fn replay(&self) -> Result<()> {
        self.stream.context().bind_to_thread()?;
        // SAFETY: the caller vouches for the memory.
        Ok(unsafe { sys::cuGraphLaunch(self.executable, self.stream.cu_stream()) }.result()?)
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // A failed context has no graph left to destroy.
        if self.stream.context().bind_to_thread().is_ok() {
            // SAFETY: the handle is ours, and CUDA lets a queued launch finish.
            unsafe { sys::cuGraphExecDestroy(self.executable) };
        }
    }
}

//! Whether NVIDIA's driver is there, and has what this program needs.

use cudarc::driver::{CudaContext, sys};

use crate::base::error::{Error, Result};

/// The functions that this program calls, all of which are in CUDA 12.0. cudarc would panic at the
/// first call of one that is absent.
const FUNCTIONS: &str = "
    cuCtxDestroy_v2 cuCtxGetCurrent cuCtxSetCurrent cuCtxSynchronize cuDestroyExternalMemory cuDeviceGet
    cuDeviceGetAttribute cuDeviceGetCount cuDeviceGetName cuDeviceGetUuid_v2 cuDevicePrimaryCtxRelease_v2
    cuDevicePrimaryCtxRetain cuDriverGetVersion cuEventCreate cuEventDestroy_v2 cuEventQuery cuEventRecord
    cuEventSynchronize cuExternalMemoryGetMappedBuffer cuFuncSetAttribute cuGetErrorString
    cuGraphAddKernelNode_v2 cuGraphCreate cuGraphDestroy cuGraphExecDestroy cuGraphInstantiateWithFlags
    cuGraphLaunch cuImportExternalMemory cuInit cuLaunchCooperativeKernel cuLaunchKernel cuMemAllocAsync
    cuMemAlloc_v2 cuMemFreeAsync cuMemFreeHost cuMemFree_v2 cuMemGetInfo_v2 cuMemHostAlloc
    cuMemcpyDtoDAsync_v2 cuMemcpyDtoHAsync_v2 cuMemcpyHtoDAsync_v2 cuMemsetD8Async
    cuModuleGetFunction cuModuleLoadData cuModuleUnload cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
    cuStreamCreate cuStreamDestroy_v2 cuStreamSynchronize cuStreamWaitEvent cuTexObjectCreate
    cuTexObjectDestroy";

/// The major version of the newest CUDA that the driver runs. Call this before any other use of it.
pub(super) fn cuda_major() -> Result<u32> {
    // SAFETY: only tries to open the driver library, whose initialisers are sound to run.
    if !unsafe { sys::is_culib_present() } {
        return Err(Error::run(
            "no NVIDIA driver was found; CUDA needs an NVIDIA GPU and its driver (525 or later)",
        ));
    }
    // SAFETY: the library is present, and what is looked up is not used.
    let require = |name: &str| match unsafe { sys::culib().get::<*const ()>(name) } {
        Ok(_) => Ok(()),
        Err(_) => Err(Error::run(format!("the NVIDIA driver lacks `{name}`; install driver 525 or later"))),
    };
    require("cuDriverGetVersion")?;
    let mut version = 0;
    // SAFETY: the function is present, and only writes `version`.
    unsafe { sys::cuDriverGetVersion(&mut version) }.result().map_err(|error| unusable(error.0))?;
    let (major, minor) = (version / 1000, version % 1000 / 10);
    if major < 12 {
        return Err(Error::run(format!(
            "the NVIDIA driver is for CUDA {major}.{minor}, and 12 is needed; install driver 525 or later"
        )));
    }
    FUNCTIONS.split_whitespace().try_for_each(require)?;
    Ok(major as u32)
}

/// The number of CUDA devices, or what to install to get one.
pub(crate) fn device_count() -> Result<usize> {
    cuda_major()?;
    match CudaContext::device_count().map_err(|error| unusable(error.0))? {
        count if count > 0 => Ok(count as usize),
        _ => Err(Error::run("the NVIDIA driver found no GPU")),
    }
}

fn unusable(cause: sys::CUresult) -> Error {
    Error::run(format!("the NVIDIA driver found no usable GPU ({cause:?}); see what nvidia-smi says"))
}

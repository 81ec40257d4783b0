//! A CUDA device with one stream.

use std::sync::Arc;
use std::time::Instant;

use cudarc::driver::sys::CUdevice_attribute as Attribute;
use cudarc::driver::{CudaContext, CudaStream, result};
use cudarc::nvrtc::Ptx;

use super::handover::Outbox;
use super::nvrtc::{self, Card, Choice, Nvrtc};
use super::{Pace, compile, device_count, driver};
use crate::base::error::{Error, Result};

/// A device and the stream that all work given to this value and its clones runs on, in order.
#[derive(Clone)]
pub(crate) struct Gpu(Arc<Inner>);

struct Inner {
    stream: Arc<CudaStream>,
    name: String,
    architecture: u32,
    multiprocessors: u32,
    shared_limit: u32,
    pace: Pace,
    compiler: Choice<'static>,
    outbox: Outbox,
}

/// What device `ordinal` asks of a compiler.
pub(crate) fn card(ordinal: usize) -> Result<Card> {
    let count = device_count()?;
    if ordinal >= count {
        return Err(Error::input(format!(
            "there is no CUDA device {ordinal}; the devices are numbered 0 to {}",
            count - 1
        )));
    }
    let device = result::device::get(ordinal as i32)?;
    // SAFETY: the device is the driver's own.
    let attribute = |which| unsafe { result::device::get_attribute(device, which) };
    let major = attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
    let minor = attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    Ok(Card { architecture: (10 * major + minor) as u32, driver: driver::cuda_major()? })
}

impl Gpu {
    /// Opens device `ordinal`, with a compiler whose code it has been seen to load.
    pub fn open(ordinal: usize) -> Result<Self> {
        let card @ Card { architecture, .. } = card(ordinal)?;
        let context = CudaContext::new(ordinal)?;
        // SAFETY: buffers are used on one stream only, which orders their uses by itself.
        unsafe { context.disable_event_tracking() };
        let compiler = card.choose(nvrtc::installed(), |nvrtc| {
            let cubin = compile::trial_cubin(nvrtc, architecture)
                .map_err(|log| format!("does not work ({})", log.lines().next().unwrap_or_default()))?;
            // The driver may put off loading a module until one of its kernels is asked for.
            let loaded =
                context.load_module(Ptx::from_binary(cubin)).and_then(|module| module.load_function("trial"));
            loaded
                .map(drop)
                .map_err(|error| format!("makes code that the driver cannot load ({:?})", error.0))
        })?;
        let attribute = |which| context.attribute(which).map(|value| value as u32);
        Ok(Self(Arc::new(Inner {
            stream: context.new_stream()?,
            name: context.name()?,
            architecture,
            pace: Pace::of(&context, architecture)?,
            compiler,
            outbox: Outbox::default(),
            multiprocessors: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            shared_limit: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
        })))
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn ordinal(&self) -> usize {
        self.context().ordinal()
    }

    /// The compute capability times ten: 90 on an H100.
    pub fn architecture(&self) -> u32 {
        self.0.architecture
    }

    pub fn multiprocessors(&self) -> u32 {
        self.0.multiprocessors
    }

    /// The most shared memory that a block can have, in bytes.
    pub fn shared_limit(&self) -> u32 {
        self.0.shared_limit
    }

    pub fn nvrtc(&self) -> &'static Nvrtc {
        self.0.compiler.nvrtc
    }

    /// Why `MESOSCOPE_NVRTC` was not followed, if it was not.
    pub fn remark(&self) -> Option<&str> {
        self.0.compiler.remark.as_deref()
    }

    pub fn pace(&self) -> Pace {
        self.0.pace
    }

    /// The device just opened, with launches so short that a large card splits them as a small one does.
    #[cfg(test)]
    pub fn with_launch_seconds(mut self, seconds: f64) -> Self {
        Arc::get_mut(&mut self.0).expect("nothing uses the device yet").pace.launch_seconds = seconds;
        self
    }

    pub fn free_memory(&self) -> Result<usize> {
        // A dropped buffer only goes back to the device when its stream is waited for.
        self.synchronize()?;
        Ok(self.context().mem_get_info()?.0)
    }

    /// Waits for everything queued so far.
    pub fn synchronize(&self) -> Result<()> {
        Ok(self.0.stream.synchronize()?)
    }

    /// The error that every call now gives, if one has left CUDA unusable until the process ends.
    pub fn breakdown(&self) -> Option<Error> {
        // The first call may only report what went wrong in dropping something.
        self.synchronize().or_else(|_| self.synchronize()).err()
    }

    /// Runs a kernel that fails, as one does on faulty hardware or at a display's time limit.
    #[cfg(test)]
    pub fn break_down(&self) {
        let code = ".version 6.0\n.target sm_70\n.address_size 64\n.entry fail(.param .u32 unused) { trap; }";
        let module = self.context().load_module(code.into()).unwrap();
        let kernel = super::Kernel {
            gpu: self.clone(),
            function: module.load_function("fail").unwrap(),
            origin: ("", "fail".into()),
        };
        // SAFETY: the kernel touches no memory.
        unsafe { kernel.launch(super::Launch::blocks(1, 1), &0u32) }.unwrap();
        assert!(self.breakdown().is_some());
    }

    /// Bytes read plus bytes written per second, in a copy far larger than the cache.
    pub fn copy_bandwidth(&self) -> Result<f64> {
        const COPIES: u32 = 20;
        let bytes = (self.free_memory()? / 8).min(1 << 30);
        let (from, mut to) = (self.zeros::<u8>(bytes)?, self.zeros::<u8>(bytes)?);
        to.copy_from(&from)?;
        self.synchronize()?;
        let start = Instant::now();
        for _ in 0..COPIES {
            to.copy_from(&from)?;
        }
        self.synchronize()?;
        Ok(2.0 * bytes as f64 * f64::from(COPIES) / start.elapsed().as_secs_f64())
    }

    pub(super) fn outbox(&self) -> &Outbox {
        &self.0.outbox
    }

    pub(super) fn stream(&self) -> &Arc<CudaStream> {
        &self.0.stream
    }

    pub(super) fn context(&self) -> &Arc<CudaContext> {
        self.0.stream.context()
    }
}

//! The CUDA device, its memory, and kernels compiled at run time. No physics.

mod buffer;
mod compile;
mod device;
mod driver;
mod graph;
mod handover;
mod kernel;
mod nvrtc;
mod pace;
mod staging;

pub(crate) use buffer::{Buffer, DevicePointer};
pub(crate) use compile::{Program, source};
pub(crate) use device::{Gpu, card};
pub(crate) use driver::device_count;
pub(crate) use graph::Graph;
pub(crate) use handover::Parcel;
#[cfg(all(feature = "gui", target_os = "linux"))]
pub(crate) use handover::{Exported, Exporter};
pub(crate) use kernel::{Kernel, Launch, Module, Texture};
pub(crate) use nvrtc::{Card, Nvrtc, installed as installed_nvrtcs};
pub(crate) use pace::Pace;
pub(crate) use staging::Staging;
#[cfg(test)]
pub(crate) use {compile::SOURCES, kernel::LAUNCHED};

use cudarc::driver::DriverError;

use crate::base::error::Error;

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        let text = error.error_string().map_or("unknown error".into(), |text| text.to_string_lossy());
        Error::run(format!("CUDA failed: {text} ({:?})", error.0))
    }
}

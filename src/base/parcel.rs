//! How a picture holds an array that a GPU has made, without knowing of devices.

use std::any::Any;
use std::borrow::Cow;

use super::error::Result;

/// An array that kernels have finished writing, and that is left where it is best drawn from.
#[cfg_attr(not(feature = "gui"), allow(dead_code, reason = "only the window shares memory"))]
pub(crate) trait Parcel: Send + Sync {
    fn bytes(&self) -> usize;

    /// The graphics API's buffer that holds it, unless it is in host memory.
    fn shared(&self) -> Option<&dyn Any>;

    /// The contents. Fetching those of a shared parcel waits for the device.
    fn words(&self) -> Result<Cow<'_, [u32]>>;
}

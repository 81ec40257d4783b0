//! A GPU, its memory, and kernels compiled at run time. No physics.

mod cuda;
mod layout;

pub(crate) use cuda::*;
pub(crate) use layout::{Declarations, Layout, Pointer, ReadOnly, layout};

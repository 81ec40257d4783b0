//! Regions of space, which variables may move, turn and resize.

mod shape;
mod surface;

pub(super) use shape::{Amount, Motion, Rotation, Shape};
pub(crate) use shape::{Placed, Region};
pub(crate) use surface::Contact;

//! Regions of space, which variables may move, turn and resize.

mod command;
mod shape;
mod surface;

pub(crate) use shape::{Placed, Region};

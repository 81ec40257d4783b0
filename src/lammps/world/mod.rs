//! The box and the atoms, and the commands that make and change them.

mod boundary;
mod groups;
mod region;
mod state;

pub(crate) use boundary::{Boundary, Side};
pub(crate) use groups::Group;
pub(crate) use region::{Contact, Placed, Region};
pub(crate) use state::{AtomStyle, World, one_type, type_range};

use super::Part;

pub(super) const PART: Part = Part { title: "Systems", commands: &[], styles: &[] };

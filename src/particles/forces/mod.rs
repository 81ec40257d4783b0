//! The forces on particles, from a scene's keys to what the backends compute with.

pub(super) mod bodies;
pub(super) mod exclusions;
pub(super) mod interactions;
pub(super) mod molecules;
pub(super) mod outside;
pub(super) mod potential;
mod resample;
pub(super) mod term_laws;

//! Owns a running simulation: commands in, frames and samples out.

pub(crate) mod doctor;
pub(crate) mod job;
#[cfg(feature = "gui")]
pub(crate) mod live;
pub(crate) mod outputs;
mod simulation;
pub(crate) mod sweep;
#[cfg(test)]
mod tests;
pub(crate) mod timeline;
#[cfg(any(test, feature = "gui"))]
pub(crate) mod twin;

pub use simulation::Simulation;

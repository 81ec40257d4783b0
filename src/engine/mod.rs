//! Owns a running simulation: commands in, frames and samples out.

#[cfg(feature = "gui")]
pub(crate) mod live;
mod simulation;

pub use simulation::Simulation;

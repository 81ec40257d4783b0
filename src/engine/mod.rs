//! Owns a running simulation: commands in, frames and samples out.

mod simulation;

pub use simulation::Simulation;

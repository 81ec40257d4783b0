//! How particles move: integrators, thermostats, the barostat and constraints, and the sums that they read.

pub(crate) mod barostat;
pub(crate) mod fire;
pub(crate) mod flow;
pub(crate) mod rattle;
pub(crate) mod sums;
pub(crate) mod thermostat;
pub(crate) mod verlet;

//! One file per file format. Parsing stays out of the physics.

pub(crate) mod log;
pub(crate) mod output;
pub(crate) mod text;

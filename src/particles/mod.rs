//! Classical particles in a box, in the reduced units and conventions of LAMMPS.

mod backend;
mod barostat;
mod constraints;
mod cpu;
mod diagnosis;
mod flow;
mod gpu;
mod grid;
mod hands;
mod ledger;
mod model;
mod molecules;
mod observables;
mod playback;
mod potential;
mod profile;
mod setup;
mod space;
mod start;
mod steering;
mod stored;
mod structure;

pub(crate) use model::{resume, start};

//! One file per file format. Parsing stays out of the physics.

pub(crate) mod attachment;
pub(crate) mod backup;
pub(crate) mod checkpoint;
mod columns;
pub(crate) mod continuation;
mod elements;
mod gsd;
pub(crate) mod kind;
pub(crate) mod lammps_data;
mod lammps_dump;
pub(crate) mod lammps_table;
pub(crate) use crate::base::platform::lock;
pub(crate) mod npy;
pub(crate) mod output;
pub(crate) mod qmin_boundary;
pub(crate) mod qmin_field;
pub(crate) mod qmin_state;
pub(crate) mod qmin_text;
pub(crate) mod recognition;
mod rows;
pub(crate) mod snapshot;
pub(crate) mod text;
pub(crate) mod trajectory;
pub(crate) mod vtk_image;
mod xyz;

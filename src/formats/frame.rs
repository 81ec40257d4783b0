//! What a dump, an XYZ file or a GSD file says of one moment.

use super::snapshot::Physics;
use crate::system::System;

/// One frame of a file.
#[derive(Clone, Default)]
pub(crate) struct FileFrame {
    /// Masses that the file lacks are 1, and velocities 0.
    pub system: System,
    pub step: Option<u64>,
    pub time: Option<f64>,
    pub dimension: Option<usize>,
    pub walls: [bool; 3],
    /// One for each type; empty for a type that has none.
    pub names: Vec<String>,
    pub units: Option<String>,
    pub has_velocities: bool,
    pub has_masses: bool,
    /// Whether it gives radii or diameters.
    pub has_sizes: bool,
    /// Whether it gives shapes, orientations, spins or dipoles.
    pub has_shapes: bool,
    /// The line of the first particle that is not to move.
    pub first_fixed: Option<usize>,
    /// False if particles may jump when they cross a periodic side.
    pub unwrapped: bool,
    /// Whether all has been turned, to bring the edges of the cell into LAMMPS's triangular form.
    pub is_rotated: bool,
    /// Only in an XYZ or GSD file of ours.
    pub physics: Option<Physics>,
}

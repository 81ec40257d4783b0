//! A picture of particles.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

pub(crate) struct ParticlePicture {
    /// The box spans from the origin to here. In two dimensions its depth is 0.
    pub extent: [f32; 3],
    /// In order of id, wrapped into the box.
    pub beads: Vec<Bead>,
    /// Pairs of indices into `beads`. A bond may cross a periodic side.
    pub bonds: Arc<[[u32; 2]]>,
    pub types: usize,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Bead {
    pub position: [f32; 3],
    pub radius: f32,
    /// What `view.colour` asks for: the type counted from 1, the speed, or the potential energy.
    pub value: f32,
}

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
    pub potentials: Arc<[PotentialCurve]>,
}

/// The potential between two types, as the kernels compute it.
pub(crate) struct PotentialCurve {
    /// Counted from 1.
    pub types: [u32; 2],
    /// Infinite for the kernels without a cutoff.
    pub cutoff: f64,
    /// Distance, energy and force.
    pub points: Vec<[f64; 3]>,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Bead {
    pub position: [f32; 3],
    pub radius: f32,
    /// What `view.colour` asks for: the type counted from 1, the speed, or the potential energy.
    pub value: f32,
}

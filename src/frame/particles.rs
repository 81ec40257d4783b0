//! A picture of particles.

use std::borrow::Cow;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::Census;
use crate::base::parcel::Parcel;

pub(crate) struct ParticlePicture {
    /// The box spans from the origin to here. In two dimensions its depth is 0.
    pub extent: [f32; 3],
    /// Those of [`crate::base::cell::shear`], by which that box is tilted about its centre.
    pub slopes: [f32; 3],
    /// What the scene's own coordinates call that origin.
    pub origin: [f64; 3],
    /// Wrapped into the box. Where there are bonds, in order of id and in host memory.
    pub beads: Beads,
    /// Pairs of indices into `beads`. A bond may cross a periodic side.
    pub bonds: Arc<[[u32; 2]]>,
    /// Only if the view has a selection, even an empty one. The beads are then as if there were bonds.
    pub members: Option<Arc<[Member]>>,
    pub types: usize,
    /// These three are of each type.
    pub names: Vec<String>,
    pub populations: Vec<usize>,
    pub diameters: Vec<f32>,
    pub held: Held,
    /// Only if the view needs the local structure.
    pub census: Option<Census>,
    /// What the beads' values are, if not what `view.colour` asks for.
    pub quantity: Option<String>,
    /// Unless it is empty, the beads' values count these from 1.
    pub groups: Vec<String>,
    pub potentials: Arc<[PotentialCurve]>,
}

/// Who a bead is.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub id: u64,
    /// Counted from 1.
    pub kind: u32,
    pub is_selected: bool,
}

/// What holds particles.
#[derive(Default)]
pub(crate) struct Held {
    pub any_pinned: bool,
    /// The particle that is pulled, and the nearest image of the spring's far end.
    pub spring: Option<[glam::Vec3; 2]>,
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
    /// Negative if the bead is hidden as part of the perfect crystal.
    pub radius: f32,
    /// What `view.colour` asks for. Types and structures count from 1.
    pub value: f32,
}

impl Bead {
    /// The value of a pinned particle in any colouring. `look.cu` and `spheres.wgsl` know it too.
    pub const PINNED: f32 = -1e30;
    /// Likewise that of a selected one, pinned or not.
    pub const SELECTED: f32 = -1e32;
}

pub(crate) enum Beads {
    Host(Vec<Bead>),
    Device { parcel: Arc<dyn Parcel>, sample: Vec<Bead> },
}

impl Beads {
    /// `sample` is what [`Self::sample`] gives.
    pub fn on_device(parcel: Arc<dyn Parcel>, sample: Vec<Bead>) -> Self {
        Self::Device { parcel, sample }
    }

    /// Odd, so as not to pick the same place in every unit cell.
    pub fn sample_stride(count: usize) -> usize {
        (count / 4096) | 1
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Host(beads) => beads.len(),
            Self::Device { parcel, .. } => parcel.bytes() / size_of::<Bead>(),
        }
    }

    /// A few thousand beads that stand for all: one in every [`Self::sample_stride`], in order of id.
    pub fn sample(&self) -> Cow<'_, [Bead]> {
        match self {
            Self::Host(beads) => beads.iter().step_by(Self::sample_stride(beads.len())).copied().collect(),
            Self::Device { sample, .. } => sample.into(),
        }
    }

    pub fn parcel(&self) -> Option<&Arc<dyn Parcel>> {
        match self {
            Self::Host(_) => None,
            Self::Device { parcel, .. } => Some(parcel),
        }
    }

    /// All beads, fetched from the GPU if need be. A GPU that has failed has none, and its
    /// simulation reports the failure.
    pub fn on_host(&self) -> Cow<'_, [Bead]> {
        match self {
            Self::Host(beads) => beads.into(),
            Self::Device { parcel, .. } => match parcel.words().unwrap_or_default() {
                Cow::Borrowed(words) => bytemuck::cast_slice(words).into(),
                Cow::Owned(words) => bytemuck::cast_vec(words).into(),
            },
        }
    }
}

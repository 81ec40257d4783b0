//! Pictures of a lattice. Everything here only reads the sites, through a [`Source`].

mod cpu;

use glam::IVec3;

use super::grid::Grid;
use super::material::Material;
use super::tensor::Q;
use crate::error::Result;
use crate::frame::{Body, LatticePicture, Pose};
use crate::scene::view::{Axis, View};

/// The most glyphs along one side of a slice.
const MOST_GLYPHS: u32 = 96;
/// The most core sites in a picture. Beyond that, as in a hot bulk, they are thinned evenly.
const MOST_CORES: usize = 200_000;

/// The present sites, wherever they are kept.
pub(crate) enum Source<'a> {
    Host(&'a dyn HostSites),
    Device(super::cuda::DeviceSites<'a>),
}

/// Sites in main memory. Each method takes any periodic image of a site.
pub(crate) trait HostSites: Sync {
    /// Q or a spin; inside an object, its anchoring data.
    fn q(&self, site: IVec3) -> Q<f64>;

    /// See [`super::grid::links`].
    fn links(&self, site: IVec3) -> u8;
}

/// A lattice as it stands at one step.
pub(crate) struct Subject<'a> {
    pub grid: Grid,
    pub material: &'a Material,
    pub source: Source<'a>,
}

/// The sites of a slice that get a glyph: `first + i across + j up`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Slice {
    first: IVec3,
    across: IVec3,
    up: IVec3,
    counts: [i32; 2],
}

/// What is kept from one picture to the next.
#[derive(Default)]
pub(crate) struct Seeing {}

impl Seeing {
    pub fn picture(
        &mut self,
        subject: &Subject,
        view: &View,
        (bodies, poses): (Vec<Body>, Vec<Pose>),
    ) -> Result<LatticePicture> {
        let size = subject.grid.size;
        // A single layer has only one slice worth seeing.
        let flat = (0..3).rev().find(|&axis| size[axis] == 1);
        let normal = flat.unwrap_or(match view.slice_axis {
            Axis::X => 0,
            Axis::Y => 1,
            Axis::Z => 2,
        });
        let (across, up) = ((normal + 1) % 3, (normal + 2) % 3);
        let layer = view.slice.map_or(size[normal] / 2, |layer| layer.min(size[normal] as u32 - 1) as i32);
        let spacing = (size[across].max(size[up]) as u32).div_ceil(MOST_GLYPHS);
        let slice = Slice {
            first: IVec3::AXES[normal] * layer,
            across: IVec3::AXES[across] * spacing as i32,
            up: IVec3::AXES[up] * spacing as i32,
            counts: [across, up].map(|axis| (size[axis] as u32).div_ceil(spacing) as i32),
        };
        let threshold = view.core_threshold * subject.material.bulk_order();
        let (glyphs, cores) = match &subject.source {
            Source::Device(_) => (Vec::new(), Vec::new()),
            Source::Host(sites) => {
                (cpu::glyphs(subject, *sites, slice), cpu::cores(subject, *sites, threshold))
            }
        };
        let thinning = cores.len().div_ceil(MOST_CORES).max(1);
        Ok(LatticePicture {
            size: size.as_uvec3().into(),
            bulk_order: subject.material.nematic_order() as f32,
            glyphs,
            glyph_spacing: spacing,
            cores: cores.into_iter().step_by(thinning).collect(),
            bodies,
            poses,
        })
    }
}

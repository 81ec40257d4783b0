//! A picture of a lattice. Site (x, y, z) is drawn at the point (x, y, z).

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

pub(crate) struct LatticePicture {
    pub size: [u32; 3],
    /// The order parameter of the undisturbed bulk.
    pub bulk_order: f32,
    /// The liquid sites of the slice that `view` asks for, `glyph_spacing` sites apart.
    pub glyphs: Vec<Glyph>,
    pub glyph_spacing: u32,
    /// Liquid sites whose order is below `view.core_threshold` times the bulk's.
    pub cores: Vec<[f32; 3]>,
    /// One for each of the scene's objects, in order.
    pub bodies: Vec<Body>,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Glyph {
    pub position: [f32; 3],
    pub director: [f32; 3],
    /// The largest eigenvalue of Q.
    pub order: f32,
}

/// An object at its exact position. It may reach across a periodic side.
pub(crate) enum Body {
    Sphere {
        center: [f32; 3],
        radius: f32,
    },
    /// The sites of a boundary file, moved by `offset`.
    Sites {
        sites: Arc<[[i32; 3]]>,
        offset: [f32; 3],
    },
}

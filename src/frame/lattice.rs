//! A picture of a lattice. Site (x, y, z) is drawn at the point (x, y, z).

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use crate::scene::nematic::Shape;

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
    /// Likewise.
    #[allow(dead_code, reason = "not drawn yet")]
    pub poses: Vec<Pose>,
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
    /// The outermost sites of any other object, moved by `offset`. Some may lie outside the box.
    Sites {
        sites: Arc<[[i32; 3]]>,
        offset: [f32; 3],
    },
}

/// Where an object is, and what pushes it.
#[allow(dead_code, reason = "not drawn yet")]
pub(crate) struct Pose {
    /// In the box, unlike the scene key `center`.
    pub center: [f32; 3],
    /// The elastic force on the object.
    pub force: [f32; 3],
    /// None for a boundary file.
    pub outline: Option<Outline>,
}

/// The smooth shape that an object's sites stand for, round its centre.
#[allow(dead_code, reason = "not drawn yet")]
pub(crate) struct Outline {
    pub shape: Shape,
    /// A unit vector.
    pub axis: [f32; 3],
    pub radius: f32,
    /// Along the axis: the thickness of a wall, without the caps of a spherocylinder, and infinite
    /// for an endless cylinder or capillary.
    pub length: f32,
    pub tube_radius: f32,
}

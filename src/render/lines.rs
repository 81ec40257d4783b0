//! Smooth lines of a fixed width on the screen. wgpu's own are one jagged pixel wide.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Colour;
use super::batch::{Batch, Graphics, Primitive, shader};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Line {
    pub ends: [Vec3; 2],
    /// In points.
    pub width: f32,
    /// The number of gaps; 0 for a solid line.
    pub dashes: f32,
    pub colour: Colour,
}

pub(super) fn batch(graphics: &Graphics) -> Batch<Line> {
    let attributes = &const {
        wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32, 3 => Float32, 4 => Unorm8x4]
    };
    let quad = Primitive::opaque_quad(shader!("lines"), attributes);
    Batch::new(graphics, Primitive { translucent: true, ..quad })
}

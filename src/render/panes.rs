//! Translucent rectangles, for walls. Seen from outside they are fainter, so as to hide little.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Colour;
use super::batch::{Batch, Graphics, Primitive, shader};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pane {
    pub corner: Vec3,
    /// Their cross product points outwards.
    pub sides: [Vec3; 2],
    pub colour: Colour,
}

pub(super) fn batch(graphics: &Graphics) -> Batch<Pane> {
    let attributes =
        &const { wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Unorm8x4] };
    let quad = Primitive::opaque_quad(shader!("panes"), attributes);
    Batch::new(graphics, Primitive { translucent: true, ..quad })
}

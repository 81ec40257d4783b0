//! The one uniform block that every shader sees.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};

use super::colours::PALETTE_LENGTH;
use super::{Camera, Renderer, style};

/// Mirrors `Globals` in `shaders/common.wgsl`, which explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Globals {
    view: Mat4,
    projection: Mat4,
    box_low: Vec3,
    orthographic: u32,
    box_high: Vec3,
    bead_scale: f32,
    background: Vec3,
    pixels_per_point: f32,
    size: Vec2,
    haze: Vec2,
    value_to_index: Vec2,
    padding: Vec2,
    palette: [Vec4; PALETTE_LENGTH],
}

const _: () = assert!(size_of::<Globals>() == 720);

impl Globals {
    pub fn new(renderer: &Renderer, camera: &Camera, size: [u32; 2], pixels_per_point: f32) -> Self {
        let Renderer { bounds, legend, bead_scale, .. } = renderer;
        let size = UVec2::from(size).as_vec2();
        let lens = camera.lens(bounds, size);
        let depths = bounds.corners().map(|corner| -lens.view.transform_point3(corner).z);
        let front = depths.into_iter().fold(f32::INFINITY, f32::min);
        let back = depths.into_iter().fold(front + 0.5 * bounds.diagonal(), f32::max);
        let fractions = |colour: [u8; 4]| Vec4::from(colour.map(f32::from)) / 255.0;
        // A flat box must not slice the spheres in it.
        let room = if bounds.flat { Vec3::Z * bounds.diagonal() } else { Vec3::ZERO };
        Self {
            view: lens.view,
            projection: lens.projection,
            box_low: bounds.low - room,
            orthographic: bounds.flat.into(),
            box_high: bounds.high + room,
            bead_scale: *bead_scale,
            background: fractions(style::BACKGROUND.to_array()).truncate(),
            pixels_per_point,
            size,
            haze: Vec2::new(front, back),
            value_to_index: legend.value_to_index().into(),
            padding: Vec2::ZERO,
            palette: legend.palette.map(fractions),
        }
    }
}

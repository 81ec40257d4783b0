//! Ambient occlusion: each point of a surface is lit by the part of the sky that it can see.
//!
//! The scene's depth is drawn once from each of [`LAMPS`] directions, by the same pipelines as the
//! picture. `open_sky` in `shaders/common.wgsl` then asks each of these maps whether a point is in
//! its shadow. Unlike a guess from the picture's own depths, this counts what is hidden or out of
//! view, does not change as the camera moves, and has no seams between tiles.

use glam::camera::rh::proj::directx::orthographic;
use glam::{Mat3, Mat4, Vec3, Vec4};

use super::camera::Lens;
use super::{Bounds, COLOUR_FORMAT, DEPTH_FORMAT, target, texture};

pub(super) const LAMPS: usize = 48;
/// The least and the most texels along a side of a map. The largest maps take 192 MiB together.
const SIDES: [u32; 2] = [256, 1024];

/// Columns: right, up and towards the lamp. The lamps lie on a Fibonacci spiral, so that every
/// fourth of them covers the sphere evenly too.
fn axes_of(lamp: usize) -> Mat3 {
    let height = 1.0 - (2 * lamp + 1) as f32 / LAMPS as f32;
    let turn = lamp as f32 * std::f32::consts::PI * (3.0 - 5f32.sqrt());
    Mat3::from_rotation_z(turn) * Mat3::from_rotation_x(height.acos())
}

/// `lamps` in `shaders/common.wgsl`.
pub(super) fn lamps() -> [[Vec4; 3]; LAMPS] {
    std::array::from_fn(|lamp| [0, 1, 2].map(|column| axes_of(lamp).col(column).extend(0.0)))
}

/// The ball that the maps cover.
#[derive(Clone, Copy, Default)]
pub(super) struct Dome {
    pub center: Vec3,
    pub radius: f32,
    pub side: u32,
}

impl Dome {
    /// `bead` is the drawn radius of a typical bead, or 0 without beads.
    pub fn over(bounds: &Bounds, bead: f32) -> Self {
        let radius = 0.51 * bounds.diagonal() + 2.0 * bead;
        let side = ((8.0 * radius / bead) as u32).clamp(SIDES[0], SIDES[1]).next_multiple_of(128);
        Self { center: bounds.middle(), radius, side }
    }

    pub fn texel(&self) -> f32 {
        2.0 * self.radius / self.side as f32
    }

    /// Depth runs from 1/4 at the back of the ball to 3/4 at its front.
    pub fn lens(&self, lamp: usize) -> Lens {
        let (axes, radius) = (axes_of(lamp), self.radius);
        let eye = self.center + axes.z_axis * 2.0 * radius;
        Lens {
            view: Mat4::from_mat3(axes.transpose()) * Mat4::from_translation(-eye),
            projection: orthographic(-radius, radius, -radius, radius, 4.0 * radius, 0.0),
            height: 2.0 * radius,
        }
    }
}

pub(super) struct OcclusionMaps {
    pub side: u32,
    /// The depths, a layer for each lamp.
    pub maps: Vec<wgpu::TextureView>,
    /// The pipelines need somewhere to put their colours.
    pub scratch: wgpu::TextureView,
    /// Takes the place of the one without maps.
    pub bind_group: wgpu::BindGroup,
}

impl OcclusionMaps {
    pub fn new(
        device: &wgpu::Device,
        side: u32,
        bind: impl FnOnce(&wgpu::Texture) -> wgpu::BindGroup,
    ) -> Self {
        let texture = depth_layers(device, side, LAMPS as u32);
        let layer = |lamp| wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: lamp,
            array_layer_count: Some(1),
            ..Default::default()
        };
        Self {
            side,
            maps: (0..LAMPS as u32).map(|lamp| texture.create_view(&layer(lamp))).collect(),
            scratch: target(device, [side; 2], COLOUR_FORMAT),
            bind_group: bind(&texture),
        }
    }
}

pub(super) fn depth_layers(device: &wgpu::Device, side: u32, layers: u32) -> wgpu::Texture {
    texture(device, [side, side, layers], DEPTH_FORMAT, wgpu::TextureUsages::TEXTURE_BINDING)
}

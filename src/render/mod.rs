//! Draws a [`Frame`] through a [`Camera`], and knows nothing else.
//!
//! The renderer owns its colour and depth textures, so the window, its tests and `mesoscope render`
//! all get the same picture. Each primitive has a file here and a namesake in `shaders/`;
//! `particles.rs` and `lattice/` turn a picture into primitives.

mod batch;
mod camera;
mod colours;
mod crowd;
mod cubes;
mod culling;
mod globals;
mod lattice;
mod lines;
mod outline;
mod overlay;
mod panes;
mod particles;
mod rods;
#[cfg(target_os = "linux")]
mod sharing;
mod spheres;
mod still;
pub(crate) mod style;
#[cfg(test)]
mod tests;

pub(crate) use camera::Camera;
pub(crate) use lattice::{MEASURES, Pointer, character_colour};
pub(crate) use outline::Bounds;
pub(crate) use overlay::paint_overlay;
pub(crate) use particles::bead_scale;
pub(crate) use still::{LARGEST_SIDE, Studio};

use batch::{Batch, Graphics};
use colours::{Colour, Legend};
use crowd::Crowd;
use culling::Treatment;
use globals::Globals;

use crate::compute::Compute;
use crate::error::Error;
use crate::frame::{Beads, Frame, Picture};

/// Holds gamma-encoded values, as egui expects of a texture.
const COLOUR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Everything to draw but the beads, which go to the GPU straight from the picture.
#[derive(Default)]
struct Shapes {
    balls: Vec<spheres::Ball>,
    rods: Vec<rods::Rod>,
    cubes: Vec<cubes::Cube>,
    panes: Vec<panes::Pane>,
    lines: Vec<lines::Line>,
    lattice: lattice::LatticeShapes,
}

pub(crate) struct Renderer {
    graphics: Graphics,
    beads: Crowd,
    balls: Batch<spheres::Ball>,
    rods: Batch<rods::Rod>,
    cubes: Batch<cubes::Cube>,
    panes: Batch<panes::Pane>,
    lines: Batch<lines::Line>,
    lattice: lattice::LatticeLayers,
    /// Colour and depth.
    targets: Option<[wgpu::TextureView; 2]>,
    bounds: Bounds,
    bead_scale: f32,
    bonded: bool,
    legend: Legend,
    /// Off only to see what culling saves, and that it changes nothing.
    pub culls: bool,
}

impl Renderer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let graphics = Graphics::new(device, queue);
        Self {
            beads: Crowd::new(&graphics),
            balls: spheres::balls(&graphics),
            rods: rods::batch(&graphics),
            cubes: cubes::batch(&graphics),
            panes: panes::batch(&graphics),
            lines: lines::batch(&graphics),
            lattice: lattice::LatticeLayers::new(&graphics),
            graphics,
            targets: None,
            bounds: Bounds::default(),
            bead_scale: 1.0,
            bonded: false,
            legend: Legend::default(),
            culls: true,
        }
    }

    /// Whether the loaded frame can be drawn with four samples a pixel as often as a screen shows it.
    pub fn is_light(&self) -> bool {
        const MOST_BEADS: usize = 300_000;
        self.beads.count() <= MOST_BEADS
            && self.graphics.device.adapter_info().device_type != wgpu::DeviceType::Cpu
    }

    /// Whether CUDA wrote the loaded frame's beads straight into graphics memory.
    pub fn beads_are_shared(&self) -> bool {
        self.beads.is_shared()
    }

    /// Sends a frame to the GPU, for any number of draws.
    pub fn load(&mut self, frame: &Frame) {
        self.bounds = Bounds::of(frame);
        let mut shapes = Shapes::default();
        outline::add(&self.bounds, &mut shapes);
        let beads = match &*frame.picture {
            Picture::Particles(picture) => {
                self.bonded = !picture.bonds.is_empty();
                self.bead_scale = bead_scale(picture, &frame.settings.view);
                self.legend = particles::legend(picture, frame.settings.view.colour, &self.legend);
                particles::add_bonds(picture, &self.bounds, self.bead_scale, &self.legend, &mut shapes);
                &picture.beads
            }
            Picture::Lattice(picture) => {
                self.legend = lattice::add(picture, &frame.settings.view, &self.legend, &mut shapes);
                &Beads::Host(Vec::new())
            }
        };
        self.beads.load(&self.graphics, beads);
        self.balls.upload(&self.graphics, &shapes.balls);
        self.rods.upload(&self.graphics, &shapes.rods);
        self.cubes.upload(&self.graphics, &shapes.cubes);
        self.panes.upload(&self.graphics, &shapes.panes);
        self.lines.upload(&self.graphics, &shapes.lines);
        self.lattice.upload(&self.graphics, &shapes.lattice);
    }

    /// Draws the loaded frame for an area of `size` pixels.
    ///
    /// With `smooth` the texture is twice as large each way, if it may be, so that showing it with
    /// linear filtering averages four samples a pixel.
    pub fn draw(
        &mut self,
        camera: &Camera,
        size: [u32; 2],
        pixels_per_point: f32,
        smooth: bool,
    ) -> &wgpu::TextureView {
        let Graphics { device, queue, .. } = &self.graphics;
        let limit = device.limits().max_texture_dimension_2d;
        let samples = if smooth && 2 * size[0].max(size[1]) <= limit.min(LARGEST_SIDE) { 2 } else { 1 };
        let size = size.map(|side| (side * samples).clamp(1, limit));
        self.targets.take_if(|[colour, _]| [colour.texture().width(), colour.texture().height()] != size);
        let globals = Globals::new(self, camera, size, pixels_per_point * samples as f32);
        let [colour, depth] = self
            .targets
            .get_or_insert_with(|| [COLOUR_FORMAT, DEPTH_FORMAT].map(|format| target(device, size, format)));
        queue.write_buffer(&self.graphics.globals, 0, bytemuck::bytes_of(&globals));

        let mut encoder = device.create_command_encoder(&Default::default());
        let height = camera.lens(&self.bounds, glam::UVec2::from(size).as_vec2()).height;
        let radius = self.beads.radius * self.bead_scale * size[1] as f32 / height;
        // In a flat system nothing is behind anything, and shaded beads would not match their bonds.
        let (cull, shade) = (self.culls && !self.bounds.flat, !self.bonded && !self.bounds.flat);
        self.beads.prepare(&self.graphics, &mut encoder, size, Treatment { cull, shade, radius });
        let mut pass = begin_pass(&mut encoder, colour, Some(depth));
        pass.set_bind_group(0, &self.graphics.bind_group, &[]);
        self.beads.draw(&mut pass);
        self.balls.draw(&mut pass);
        self.rods.draw(&mut pass);
        self.cubes.draw(&mut pass);
        self.lattice.draw(&mut pass);
        // Translucent, so after all that may lie behind them.
        self.panes.draw(&mut pass);
        self.lines.draw(&mut pass);
        drop(pass);
        queue.submit([encoder.finish()]);
        colour
    }
}

/// Has CUDA write its frames into the memory of `device`, if the two are one GPU.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "only Linux shares memory"))]
pub(crate) fn share(device: &wgpu::Device, compute: &Compute) {
    #[cfg(target_os = "linux")]
    if let Compute::Cuda(gpu) = compute {
        gpu.share_through(sharing::exporter(device, gpu));
    }
}

/// Asks for all that the adapter can do, since wgpu's default limits are a phone's.
pub(crate) fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() }
}

pub(crate) fn no_adapter(cause: impl std::fmt::Display) -> Error {
    Error::run(format!(
        "no graphics adapter can draw here; install your GPU's Vulkan driver, or Mesa's, which also \
         draws on the CPU (on Debian and Ubuntu: mesa-vulkan-drivers and libvulkan1). \
         `mesoscope run` needs none. ({cause})"
    ))
}

fn target(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usage;
    let read = if format == DEPTH_FORMAT { Usage::empty() } else { Usage::TEXTURE_BINDING | Usage::COPY_SRC };
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("Renderer::targets"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usage::RENDER_ATTACHMENT | read,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// Clears to the background. Depth is reversed, with 0 the farthest, which floats resolve best.
fn begin_pass(
    encoder: &mut wgpu::CommandEncoder,
    colour: &wgpu::TextureView,
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'static> {
    let [r, g, b, a] = style::BACKGROUND.to_normalized_gamma_f32().map(f64::from);
    let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: colour,
            resolve_target: None,
            depth_slice: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                store: wgpu::StoreOp::Store,
            },
        })],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(0.0),
                store: wgpu::StoreOp::Discard,
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.forget_lifetime()
}

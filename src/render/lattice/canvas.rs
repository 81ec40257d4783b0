//! One periodic image on a rectangle, for a coloured slice or a micrograph.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use wgpu::util::DeviceExt as _;

use crate::render::batch::{Batch, Graphics, Primitive, bind_group, shader};
use crate::render::{COLOUR_FORMAT, Colour};

pub(super) struct Image {
    pub size: [u32; 2],
    pub pixels: Vec<Colour>,
    pub rectangle: Rectangle,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rectangle {
    pub corner: Vec3,
    pub sides: [Vec3; 2],
    /// The places in the image, from 0 to 1, of that corner and the opposite one.
    pub window: [Vec2; 2],
}

pub(super) struct Canvas {
    batch: Batch<Rectangle>,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    image: Option<wgpu::BindGroup>,
}

impl Canvas {
    pub fn new(graphics: &Graphics) -> Self {
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let entries = [(0, texture), (1, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering))]
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::FRAGMENT,
                ty,
                count: None,
            });
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some("Canvas::layout"), entries: &entries };
        let layout = graphics.device.create_bind_group_layout(&descriptor);
        let sampler = graphics.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let attributes = &const {
            wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x4]
        };
        let batch =
            Batch::new(&graphics.with_group(&layout), Primitive::opaque_quad(shader!("canvas"), attributes));
        Self { batch, layout, sampler, image: None }
    }

    pub fn upload(&mut self, graphics: &Graphics, image: Option<&Image>) {
        self.batch.upload(graphics, image.map(|image| image.rectangle).as_slice());
        self.image = image.map(|Image { size: [width, height], pixels, .. }| {
            let descriptor = wgpu::TextureDescriptor {
                label: Some("Canvas::image"),
                size: wgpu::Extent3d { width: *width, height: *height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: COLOUR_FORMAT,
                usage: wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            };
            let Graphics { device, queue, .. } = graphics;
            let texture = device.create_texture_with_data(
                queue,
                &descriptor,
                Default::default(),
                pixels.as_flattened(),
            );
            let view = texture.create_view(&Default::default());
            let entries = [
                (0, wgpu::BindingResource::TextureView(&view)),
                (1, wgpu::BindingResource::Sampler(&self.sampler)),
            ];
            bind_group(device, &self.layout, entries)
        });
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        if let Some(image) = &self.image {
            pass.set_bind_group(1, image, &[]);
            self.batch.draw(pass, false);
        }
    }
}

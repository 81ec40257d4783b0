//! Instances of one primitive on the GPU, and the pipeline that draws them.

use std::marker::PhantomData;
use std::sync::OnceLock;

use bytemuck::Pod;
use wgpu::util::DeviceExt as _;

use super::{COLOUR_FORMAT, DEPTH_FORMAT, Globals, occlusion};

/// Instances are split over buffers of at most this size, which every adapter allows.
const BUFFER_BYTES: usize = 16 << 20;

/// The text of `shaders/NAME.wgsl`, as build.rs has completed and validated it.
macro_rules! shader {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $name, ".wgsl"))
    };
}
pub(super) use shader;

/// The device, and the bindings that all primitives share.
#[derive(Clone)]
pub(super) struct Graphics {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub globals: wgpu::Buffer,
    /// Without maps of the sky.
    pub bind_group: wgpu::BindGroup,
    group_layout: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
}

impl Graphics {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let globals = buffer(device, size_of::<Globals>(), wgpu::BufferUsages::UNIFORM);
        let uniform = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let maps = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let comparison = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let entries = [(0, uniform), (7, uniform), (8, maps), (9, comparison)].map(|(binding, ty)| {
            wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty,
                count: None,
            }
        });
        let group_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("Graphics::bind_group"),
            entries: &entries,
        });
        let bind_group = bind(device, &group_layout, &globals, &occlusion::depth_layers(device, 1, 2));
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some("Graphics::layout"),
            bind_group_layouts: &[Some(&group_layout)],
            immediate_size: 0,
        });
        Self { device: device.clone(), queue: queue.clone(), globals, bind_group, group_layout, layout }
    }

    pub fn bound_to(&self, sky: &wgpu::Texture) -> wgpu::BindGroup {
        bind(&self.device, &self.group_layout, &self.globals, sky)
    }

    /// For a primitive that has a second bind group.
    pub fn with_group(&self, second: &wgpu::BindGroupLayout) -> Self {
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some("Graphics::layout"),
            bind_group_layouts: &[Some(&self.group_layout), Some(second)],
            immediate_size: 0,
        });
        Self { layout, ..self.clone() }
    }
}

fn bind(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    globals: &wgpu::Buffer,
    sky: &wgpu::Texture,
) -> wgpu::BindGroup {
    let lamps = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("Graphics::lamps"),
        contents: bytemuck::bytes_of(&occlusion::lamps()),
        usage: wgpu::BufferUsages::UNIFORM,
    });
    let maps = sky.create_view(&Default::default());
    let in_front = device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        compare: Some(wgpu::CompareFunction::Greater),
        ..Default::default()
    });
    let entries = [
        (0, globals.as_entire_binding()),
        (7, lamps.as_entire_binding()),
        (8, wgpu::BindingResource::TextureView(&maps)),
        (9, wgpu::BindingResource::Sampler(&in_front)),
    ];
    bind_group(device, layout, entries)
}

/// Each resource comes with its binding.
pub(super) fn bind_group<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = resources.into_iter().map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// How a shader draws one instance.
pub(super) struct Primitive {
    pub shader: &'static str,
    /// The vertex and the fragment function.
    pub entries: [&'static str; 2],
    /// Must cover the instance's type exactly.
    pub attributes: &'static [wgpu::VertexAttribute],
    pub topology: wgpu::PrimitiveTopology,
    pub vertices: u32,
    /// Blends, and hides nothing behind it.
    pub translucent: bool,
}

impl Primitive {
    pub fn opaque_quad(shader: &'static str, attributes: &'static [wgpu::VertexAttribute]) -> Self {
        let (entries, topology) = (["vertex", "fragment"], wgpu::PrimitiveTopology::TriangleStrip);
        Self { shader, entries, attributes, topology, vertices: 4, translucent: false }
    }
}

fn compile<T>(graphics: &Graphics, primitive: &Primitive, occluded: bool) -> wgpu::RenderPipeline {
    let label = Some(std::any::type_name::<T>());
    let covered: u64 = primitive.attributes.iter().map(|attribute| attribute.format.size()).sum();
    assert_eq!(covered, size_of::<T>() as u64, "the attributes of {label:?} do not match its fields");
    let source = wgpu::ShaderSource::Wgsl(primitive.shader.into());
    let module = &graphics.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
    graphics.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: Some(&graphics.layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(primitive.entries[0]),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<T>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: primitive.attributes,
            })],
            compilation_options: Default::default(),
        },
        primitive: wgpu::PrimitiveState { topology: primitive.topology, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(!primitive.translucent),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(primitive.entries[1]),
            targets: &[Some(wgpu::ColorTargetState {
                format: COLOUR_FORMAT,
                blend: primitive.translucent.then_some(wgpu::BlendState::ALPHA_BLENDING),
                write_mask: wgpu::ColorWrites::ALL,
            })],
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[("OCCLUDED", f64::from(occluded))],
                ..Default::default()
            },
        }),
        multiview_mask: None,
        cache: None,
    })
}

pub(super) struct Batch<T> {
    graphics: Graphics,
    primitive: Primitive,
    /// Without ambient occlusion and with it, each compiled when it is first needed. A software driver
    /// would pay for a branch that it never takes.
    pipelines: [OnceLock<wgpu::RenderPipeline>; 2],
    /// Each with the number of instances in it.
    buffers: Vec<(wgpu::Buffer, u32)>,
    instance: PhantomData<T>,
}

impl<T: Pod> Batch<T> {
    pub fn new(graphics: &Graphics, primitive: Primitive) -> Self {
        Self {
            graphics: graphics.clone(),
            primitive,
            pipelines: Default::default(),
            buffers: Vec::new(),
            instance: PhantomData,
        }
    }

    pub fn pipeline(&self, occluded: bool) -> &wgpu::RenderPipeline {
        self.pipelines[usize::from(occluded)]
            .get_or_init(|| compile::<T>(&self.graphics, &self.primitive, occluded))
    }

    /// Replaces the instances, reusing the buffers that are large enough.
    pub fn upload(&mut self, graphics: &Graphics, instances: &[T]) {
        let mut spare = std::mem::take(&mut self.buffers).into_iter().map(|(buffer, _)| buffer);
        for chunk in instances.chunks(BUFFER_BYTES / size_of::<T>()) {
            let bytes: &[u8] = bytemuck::cast_slice(chunk);
            let buffer =
                spare.next().filter(|buffer| buffer.size() >= bytes.len() as u64).unwrap_or_else(|| {
                    buffer(&graphics.device, bytes.len().next_power_of_two(), wgpu::BufferUsages::VERTEX)
                });
            graphics.queue.write_buffer(&buffer, 0, bytes);
            self.buffers.push((buffer, chunk.len() as u32));
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, occluded: bool) {
        for (buffer, count) in &self.buffers {
            pass.set_pipeline(self.pipeline(occluded));
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..self.primitive.vertices, 0..*count);
        }
    }
}

/// A buffer that can be copied into.
pub(super) fn buffer(device: &wgpu::Device, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let (size, usage) = (bytes as u64, usage | wgpu::BufferUsages::COPY_DST);
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

//! Pictures without a window. egui lays the overlay on them, just as it does on the screen.

use std::path::Path;

use eframe::{egui, egui_wgpu};

use super::{COLOUR_FORMAT, Camera, Renderer, batch, begin_pass, no_adapter, paint_overlay, style, target};
use crate::compute::Compute;
use crate::error::{Error, Result};
use crate::formats::output::write_file;
use crate::frame::Frame;

/// In pixels. Every desktop adapter allows textures of this size.
pub(crate) const LARGEST_SIDE: u32 = 8192;

/// Rows of red, green and blue from the top.
pub(crate) struct Image {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 3]>,
}

impl Image {
    pub fn save_png(&self, path: &Path) -> Result<()> {
        write_file(path, |file| {
            let mut encoder = png::Encoder::new(file, self.size[0], self.size[1]);
            encoder.set_color(png::ColorType::Rgb);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(self.pixels.as_flattened())?;
            Ok(writer.finish()?)
        })
    }
}

/// A graphics device of its own.
pub(crate) struct Studio {
    pub adapter_name: String,
    /// Leaves out the colour bar, the key and the axes.
    pub bare: bool,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Studio {
    pub fn open() -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle().with_env());
        let power_preference =
            wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(no_adapter)?;
        let (device, queue) = pollster::block_on(adapter.request_device(&super::device_descriptor(&adapter)))
            .map_err(no_adapter)?;
        Ok(Self { adapter_name: adapter.get_info().name, bare: false, device, queue })
    }

    /// See [`super::share`].
    pub fn share_with(&self, compute: &Compute) {
        super::share(&self.device, compute);
    }

    pub fn renderer(&self) -> Renderer {
        Renderer::new(&self.device, &self.queue)
    }

    /// Waits until all that was drawn is finished.
    pub fn wait(&self) -> Result<()> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(drawing_failed)
    }

    /// How many beads were left to draw last time.
    pub fn beads_drawn(&self, renderer: &Renderer) -> Result<usize> {
        let instances = |draw| {
            let bytes = self.fetch(4, |encoder, to| encoder.copy_buffer_to_buffer(draw, 4, to, 0, 4))?;
            Ok(bytemuck::pod_read_unaligned::<u32>(&bytes) as usize)
        };
        renderer.beads.draws().map(instances).sum()
    }

    pub fn picture(&self, renderer: &mut Renderer, frame: &Frame, size: [u32; 2]) -> Result<Image> {
        let memory = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let consequences = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let image = self.read(&self.compose(renderer, frame, size));
        let errors = [consequences, memory].map(|scope| pollster::block_on(scope.pop()));
        errors.into_iter().flatten().last().map_or(image, |error| Err(drawing_failed(error)))
    }

    fn compose(&self, renderer: &mut Renderer, frame: &Frame, size: [u32; 2]) -> wgpu::Texture {
        let camera = &Camera::new(&frame.settings.view);
        let Self { device, queue, .. } = self;
        // The overlay keeps its share of a larger picture.
        let pixels_per_point = (size[0].min(size[1]) as f32 / 720.0).max(0.6);
        renderer.load(frame);
        let mut compositor = egui_wgpu::Renderer::new(
            device,
            COLOUR_FORMAT,
            egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
        );
        let scene = renderer.draw(camera, size, pixels_per_point, true);
        let scene = compositor.register_native_texture(device, scene, wgpu::FilterMode::Linear);

        let context = egui::Context::default();
        style::install_fonts(&context);
        let points = egui::vec2(size[0] as f32, size[1] as f32) / pixels_per_point;
        let area = egui::Rect::from_min_size(egui::Pos2::ZERO, points);
        let mut input = egui::RawInput { screen_rect: Some(area), ..Default::default() };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(pixels_per_point);
        let mut output = context.run_ui(input, |ui| {
            let whole = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
            ui.painter().image(scene, area, whole, egui::Color32::WHITE);
            if !self.bare {
                paint_overlay(ui.painter(), area, renderer, camera);
            }
        });
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| compositor.update_texture(device, queue, id, delta));
        }
        output.textures_delta.clear();

        let meshes = context.tessellate(output.shapes, pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: size, pixels_per_point };
        let canvas = target(device, size, COLOUR_FORMAT);
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = compositor.update_buffers(device, queue, &mut encoder, &meshes, &screen);
        compositor.render(&mut begin_pass(&mut encoder, &canvas, None), &meshes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        canvas.texture().clone()
    }

    fn read(&self, texture: &wgpu::Texture) -> Result<Image> {
        let (width, height) = (texture.width(), texture.height());
        let pitch = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
        let bytes = self.fetch((pitch * height) as usize, |encoder, buffer| {
            let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        })?;
        let rows = bytes.chunks(pitch as usize).flat_map(|row| row.chunks(4).take(width as usize));
        Ok(Image {
            size: [width, height],
            pixels: rows.map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect(),
        })
    }

    /// What `copy` puts into a buffer of so many bytes.
    fn fetch(
        &self,
        bytes: usize,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u8>> {
        let buffer = batch::buffer(&self.device, bytes, wgpu::BufferUsages::MAP_READ);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        copy(&mut encoder, &buffer);
        self.queue.submit([encoder.finish()]);
        // A failure to map shows below, when the range is asked for.
        buffer.slice(..).map_async(wgpu::MapMode::Read, drop);
        self.wait()?;
        Ok(buffer.slice(..).get_mapped_range().map_err(drawing_failed)?.to_vec())
    }
}

fn drawing_failed(cause: impl std::fmt::Display) -> Error {
    Error::run(format!("drawing failed: {cause}"))
}

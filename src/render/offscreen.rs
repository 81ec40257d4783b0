//! A graphics device without a window, and reading pictures back from it.

use std::sync::{Arc, OnceLock};

use super::guard::drawing_failed;
use super::{Renderer, batch, no_adapter};
use crate::base::error::Result;
use crate::compute::Compute;

/// A graphics device of its own.
pub(crate) struct Offscreen {
    pub adapter_name: String,
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    /// The first error outside a [guard](super::guarded), such as in making a renderer.
    fault: Arc<OnceLock<String>>,
}

impl Offscreen {
    pub fn open() -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle().with_env());
        let power_preference =
            wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(no_adapter)?;
        let (device, queue) = pollster::block_on(adapter.request_device(&super::device_descriptor(&adapter)))
            .map_err(no_adapter)?;
        let fault = Arc::<OnceLock<String>>::default();
        let first = fault.clone();
        device.on_uncaptured_error(Arc::new(move |error| _ = first.set(error.to_string())));
        Ok(Self { adapter_name: adapter.get_info().name, device, queue, fault })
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
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(drawing_failed)?;
        self.fault.get().map_or(Ok(()), |fault| Err(drawing_failed(fault)))
    }

    /// How many beads were left to draw last time.
    pub fn beads_drawn(&self, renderer: &Renderer) -> Result<usize> {
        let instances = |draw| {
            let bytes = self.fetch(4, |encoder, to| encoder.copy_buffer_to_buffer(draw, 4, to, 0, 4))?;
            Ok(bytemuck::pod_read_unaligned::<u32>(&bytes) as usize)
        };
        renderer.beads.draws().map(instances).sum()
    }

    /// Rows of red, green and blue from the top.
    pub(super) fn read(&self, texture: &wgpu::Texture) -> Result<Vec<[u8; 3]>> {
        let (width, height) = (texture.width(), texture.height());
        let pitch = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
        let bytes = self.fetch((pitch * height) as usize, |encoder, buffer| {
            let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        })?;
        let rows = bytes.chunks(pitch as usize).flat_map(|row| row.chunks(4).take(width as usize));
        Ok(rows.map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect())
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

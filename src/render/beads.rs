//! The beads of a frame on the GPU: taking them over, and drawing those that can be seen.

use std::sync::Arc;

use wgpu::BufferUsages as Usage;

use super::batch::{Batch, Graphics, buffer};
use super::culling::{BeadRange, CullOptions, Culling};
use super::spheres::{self, LitBead};
use crate::base::parcel::Parcel;
use crate::frame::{Bead, Beads};

/// The most beads in one binding. They fit the 128 MiB that every adapter allows.
const CHUNK: usize = 1 << 22;
const BEAD: usize = size_of::<Bead>();

pub(super) struct BeadBuffers {
    batch: Batch<LitBead>,
    culling: Culling,
    chunks: Vec<Chunk>,
    /// Holds the beads if CUDA wrote them into a buffer of ours.
    shared: Option<Arc<dyn Parcel>>,
    count: usize,
    /// Of a typical bead.
    pub radius: f32,
}

struct Chunk {
    count: usize,
    /// Holds the beads if they came from the host.
    uploaded: Option<wgpu::Buffer>,
    visible: wgpu::Buffer,
    draw: wgpu::Buffer,
}

impl BeadBuffers {
    pub fn new(graphics: &Graphics) -> Self {
        let (batch, culling) = (spheres::beads(graphics), Culling::new(graphics));
        Self { batch, culling, chunks: Vec::new(), shared: None, count: 0, radius: 0.0 }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn is_shared(&self) -> bool {
        self.shared.is_some()
    }

    pub fn load(&mut self, Graphics { device, queue, .. }: &Graphics, beads: &Beads, shares: bool) {
        if beads.len() != self.count {
            self.count = beads.len();
            let counts = (0..self.count).step_by(CHUNK).map(|first| CHUNK.min(self.count - first));
            let chunks = counts.map(|count| Chunk {
                count,
                uploaded: None,
                visible: buffer(device, count * size_of::<LitBead>(), Usage::STORAGE | Usage::VERTEX),
                draw: buffer(device, 16, Usage::STORAGE | Usage::INDIRECT | Usage::COPY_SRC),
            });
            self.chunks = chunks.collect();
        }
        let sample = beads.sample();
        self.radius = sample.iter().map(|bead| bead.radius.abs()).sum::<f32>() / sample.len().max(1) as f32;
        self.shared = beads.parcel().filter(|parcel| shares && parcel.shared().is_some()).cloned();
        if self.shared.is_none() {
            for (chunk, beads) in self.chunks.iter_mut().zip(beads.on_host().chunks(CHUNK)) {
                let uploaded =
                    chunk.uploaded.get_or_insert_with(|| buffer(device, size_of_val(beads), Usage::STORAGE));
                queue.write_buffer(uploaded, 0, bytemuck::cast_slice(beads));
            }
        }
    }

    /// Readies the next [`Self::draw`], of a picture of `size` pixels.
    pub fn prepare(
        &mut self,
        graphics: &Graphics,
        encoder: &mut wgpu::CommandEncoder,
        size: [u32; 2],
        options: CullOptions,
    ) {
        // CUDA must not write into the buffer again while it is being read.
        let lease = self.shared.clone();
        encoder.on_submitted_work_done(move || drop(lease));
        let shared = self.shared.as_ref().and_then(|parcel| parcel.shared()?.downcast_ref::<wgpu::Buffer>());
        let ranges =
            self.chunks.iter().enumerate().filter_map(|(index, Chunk { count, uploaded, visible, draw })| {
                let (buffer, first) = match shared {
                    Some(buffer) => (buffer, index * CHUNK),
                    None => (uploaded.as_ref()?, 0),
                };
                let size = wgpu::BufferSize::new((count * BEAD) as u64);
                let beads = wgpu::BufferBinding { buffer, offset: (first * BEAD) as u64, size };
                Some(BeadRange { beads, count: *count as u32, visible, draw })
            });
        if self.count > 0 {
            self.culling.encode(graphics, encoder, &ranges.collect::<Vec<_>>(), size, options);
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, occluded: bool) {
        for chunk in &self.chunks {
            pass.set_pipeline(self.batch.pipeline(occluded));
            pass.set_vertex_buffer(0, chunk.visible.slice(..));
            pass.draw_indirect(&chunk.draw, 0);
        }
    }

    /// The arguments of the last draws.
    pub fn draws(&self) -> impl Iterator<Item = &wgpu::Buffer> {
        self.chunks.iter().map(|chunk| &chunk.draw)
    }
}

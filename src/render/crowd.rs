//! The beads of a frame on the GPU: taking them over, and drawing those that can be seen.

use std::sync::Arc;

use wgpu::BufferUsages as Usage;

use super::batch::{Batch, Graphics, buffer};
use super::culling::{Culling, Sieve};
use super::spheres;
use crate::cuda::Parcel;
use crate::frame::{Bead, Beads};

/// The most beads in one binding. They fit the 128 MiB that every adapter allows.
const CHUNK: usize = 1 << 22;
const BEAD: usize = size_of::<Bead>();

pub(super) struct Crowd {
    batch: Batch<Bead>,
    culling: Culling,
    chunks: Vec<Chunk>,
    /// Holds the beads if CUDA wrote them into a buffer of ours.
    shared: Option<Arc<Parcel>>,
    count: usize,
    /// Of a typical bead.
    pub radius: f32,
    culled: bool,
}

struct Chunk {
    count: usize,
    /// Holds the beads if they came from the host.
    uploaded: Option<wgpu::Buffer>,
    visible: wgpu::Buffer,
    draw: wgpu::Buffer,
}

impl Crowd {
    pub fn new(graphics: &Graphics) -> Self {
        let (batch, culling) = (spheres::beads(graphics), Culling::new(graphics));
        Self { batch, culling, chunks: Vec::new(), shared: None, count: 0, radius: 0.0, culled: false }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn is_shared(&self) -> bool {
        self.shared.is_some()
    }

    pub fn load(&mut self, Graphics { device, queue, .. }: &Graphics, beads: &Beads) {
        if beads.len() != self.count {
            self.count = beads.len();
            let counts = (0..self.count).step_by(CHUNK).map(|first| CHUNK.min(self.count - first));
            let chunks = counts.map(|count| Chunk {
                count,
                uploaded: None,
                visible: buffer(device, count * BEAD, Usage::STORAGE | Usage::VERTEX),
                draw: buffer(device, 16, Usage::STORAGE | Usage::INDIRECT | Usage::COPY_SRC),
            });
            self.chunks = chunks.collect();
        }
        let sample = beads.sample();
        self.radius = sample.iter().map(|bead| bead.radius).sum::<f32>() / sample.len().max(1) as f32;
        self.shared = beads.parcel().filter(|parcel| parcel.shared::<wgpu::Buffer>().is_some()).cloned();
        if self.shared.is_none() {
            for (chunk, beads) in self.chunks.iter_mut().zip(beads.on_host().chunks(CHUNK)) {
                let uploaded = chunk.uploaded.get_or_insert_with(|| {
                    buffer(device, size_of_val(beads), Usage::STORAGE | Usage::VERTEX)
                });
                queue.write_buffer(uploaded, 0, bytemuck::cast_slice(beads));
            }
        }
    }

    /// Readies the next [`Self::draw`]. It culls if given the radius of a typical bead in pixels.
    pub fn prepare(
        &mut self,
        graphics: &Graphics,
        encoder: &mut wgpu::CommandEncoder,
        size: [u32; 2],
        radius: Option<f32>,
    ) {
        // CUDA must not write into the buffer again while it is being drawn from.
        let lease = self.shared.clone();
        encoder.on_submitted_work_done(move || drop(lease));
        self.culled = radius.is_some() && self.count > 0;
        if let Some(radius) = radius.filter(|_| self.culled) {
            let sieves: Vec<_> = sources(&self.chunks, self.shared.as_deref())
                .map(|(chunk, beads)| Sieve {
                    beads: beads.try_into().expect("no chunk is empty"),
                    count: chunk.count as u32,
                    visible: &chunk.visible,
                    draw: &chunk.draw,
                })
                .collect();
            self.culling.encode(graphics, encoder, &sieves, size, radius);
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        for (chunk, beads) in sources(&self.chunks, self.shared.as_deref()) {
            pass.set_pipeline(&self.batch.pipeline);
            if self.culled {
                pass.set_vertex_buffer(0, chunk.visible.slice(..));
                pass.draw_indirect(&chunk.draw, 0);
            } else {
                pass.set_vertex_buffer(0, beads);
                pass.draw(0..4, 0..chunk.count as u32);
            }
        }
    }

    /// The arguments of the last draws, if they were culled.
    pub fn draws(&self) -> Option<impl Iterator<Item = &wgpu::Buffer>> {
        self.culled.then(|| self.chunks.iter().map(|chunk| &chunk.draw))
    }
}

/// Each chunk with its beads.
fn sources<'a>(
    chunks: &'a [Chunk],
    shared: Option<&'a Parcel>,
) -> impl Iterator<Item = (&'a Chunk, wgpu::BufferSlice<'a>)> {
    let shared = shared.and_then(Parcel::shared::<wgpu::Buffer>);
    chunks.iter().enumerate().filter_map(move |(index, chunk)| {
        let (buffer, first) = match shared {
            Some(buffer) => (buffer, index * CHUNK),
            None => (chunk.uploaded.as_ref()?, 0),
        };
        Some((chunk, buffer.slice((first * BEAD) as u64..((first + chunk.count) * BEAD) as u64)))
    })
}

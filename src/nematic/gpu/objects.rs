//! Objects on the device: their masks, their moves and the force on them.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::IVec3;

use super::tally::TallyPointers;
use super::{Cuda, Lattice};
use crate::base::error::Result;
use crate::base::real::Real;
use crate::compute::Precision;
use crate::device::{Buffer, DevicePointer, Gpu};
use crate::nematic::grid::Region;
use crate::nematic::kernels::Span;
use crate::nematic::objects::{CARRY_DISTANCE, Carry, Entry, Mask, Placed, Stamp};

/// Operations for a site, as [`Gpu::pace`] counts them: of repainting it, of looking it up in one
/// object's mask, which takes only integers, and of the stress on it.
const PAINT_COST: f64 = 1600.0;
const LOOKUP_COST: f64 = 150.0;
const STRESS_COST: f64 = 12_000.0;

/// `Placed` of `kernels/nematic/masks.cuh`.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct DevicePlaced {
    table: DevicePointer,
    entries: DevicePointer,
    stamps: DevicePointer,
    region: Region,
    bits: IVec3,
    bricks: IVec3,
    halo: i32,
    first_surface: u32,
}

struct DeviceMask {
    of: Arc<Mask>,
    table: Buffer<u32>,
    entries: Buffer<Entry>,
    stamps: Buffer<Stamp>,
}

/// A mask is uploaded once; a move only changes the list of where they are.
#[derive(Clone, Default)]
pub(super) struct Masks(Vec<Arc<DeviceMask>>);

impl Masks {
    fn place(&mut self, gpu: &Gpu, objects: &[Placed]) -> Result<Buffer<DevicePlaced>> {
        let on_device = |(index, Placed { mask, .. }): (usize, &Placed)| {
            let mut known = self.0.get(index).into_iter().chain(&self.0);
            if let Some(known) = known.find(|known| Arc::ptr_eq(&known.of, mask)) {
                return Ok(known.clone());
            }
            let (entries, stamps) = (gpu.upload(&mask.entries.entries)?, gpu.upload(&mask.stamps)?);
            Ok(Arc::new(DeviceMask {
                of: mask.clone(),
                table: gpu.upload(&mask.entries.table)?,
                entries,
                stamps,
            }))
        };
        self.0 = objects.iter().enumerate().map(on_device).collect::<Result<_>>()?;
        let placed = objects.iter().zip(&self.0).map(|(object, mask)| DevicePlaced {
            table: mask.table.pointer(),
            entries: mask.entries.pointer(),
            stamps: mask.stamps.pointer(),
            region: object.region(),
            bits: object.mask.entries.bits,
            bricks: object.mask.entries.counts,
            halo: object.mask.halo,
            first_surface: object.first_surface.into(),
        });
        gpu.upload(&placed.collect::<Vec<_>>())
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
struct RepaintArguments<T> {
    lattice: Lattice<T>,
    objects: DevicePointer,
    count: u32,
    /// In the lattice, and the local sites among which it lies.
    region: Region,
    covering: Region,
    carrier: i32,
    shift: IVec3,
    carry_distance: f32,
    span: Span,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct PushArguments<T> {
    lattice: Lattice<T>,
    tally: TallyPointers,
    objects: DevicePointer,
    shares: DevicePointer,
    count: u32,
    index: u32,
    region: Region,
    span: Span,
}

impl<T: Real> Cuda<T> {
    pub(super) fn paint(&mut self, objects: &[Placed], region: Region, carry: Option<Carry>) -> Result<()> {
        let Some(covering) = self.block.covering(region) else { return Ok(()) };
        let placed = self.masks.place(&self.kernels.gpu, objects)?;
        let arguments = |span| RepaintArguments {
            lattice: self.lattice(),
            objects: placed.pointer(),
            count: objects.len() as u32,
            region,
            covering,
            carrier: carry.map_or(-1, |carry| carry.object as i32),
            shift: carry.map_or(IVec3::ZERO, |carry| carry.shift),
            carry_distance: CARRY_DISTANCE,
            span,
        };
        let cost = PAINT_COST + LOOKUP_COST * objects.len() as f64;
        ["paint", "settle"].iter().try_for_each(|name| {
            // SAFETY: the arguments are those of both kernels, which wrap every site into the lattice.
            // A buffer is freed in the order of the stream.
            self.kernels.in_spans(covering.sites(), cost, Precision::Single, |span| unsafe {
                self.launch("nematic/repaint.cu", name, span.items(), &arguments(span))
            })
        })
    }

    pub(super) fn force_on(&mut self, objects: &[Placed], index: usize) -> Result<[f64; 3]> {
        let Some(region) = self.block.covering(objects[index].region()) else { return Ok([0.0; 3]) };
        let (placed, sites) = (self.masks.place(&self.kernels.gpu, objects)?, region.sites());
        if self.shares.len() < sites {
            self.shares = self.kernels.gpu.zeros(sites)?;
        }
        let arguments = |span| PushArguments {
            lattice: self.lattice(),
            tally: self.tally.pointers(),
            objects: placed.pointer(),
            shares: self.shares.pointer(),
            count: objects.len() as u32,
            index: index as u32,
            region,
            span,
        };
        // SAFETY: the arguments are those of both kernels, and `shares` covers the object's region.
        let launch = |name, span: Span| unsafe {
            self.launch("nematic/push.cu", name, span.items(), &arguments(span))
        };
        let lookups = LOOKUP_COST * objects.len() as f64;
        self.kernels.in_spans(sites, lookups, Precision::Single, |span| launch("find_shares", span))?;
        let mut force = [0.0; 3];
        self.kernels.in_spans(sites, STRESS_COST, T::PRECISION, |span| {
            launch("push", span)?;
            self.tally.add_to(&mut force)
        })?;
        Ok(force)
    }
}

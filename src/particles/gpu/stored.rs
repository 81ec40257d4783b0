//! A GPU's particles in a checkpoint.

use std::sync::Arc;

use super::Cuda;
use crate::base::error::Result;
use crate::device::Gpu;
use crate::particles::backend::Packed;
use crate::particles::setup::Setup;
use crate::particles::space::Coordinate;
use crate::particles::stored::{Held, Notes};

impl<R: Coordinate> Cuda<R> {
    pub(super) fn held(&self) -> Result<Held<R>> {
        let now = self.last.progress.now;
        let (positions, velocities) =
            (self.read_copy(&self.positions, now)?, self.read_copy(&self.velocities, now)?);
        Ok(Held {
            packed: Packed { positions, velocities, images: self.images.read()? },
            anchors: self.anchors.read()?,
            notes: Notes {
                globals: self.globals_now(),
                grid_scale: self.plan.scale,
                room: self.plan.needed,
                fixed_heat: ((self.langevin_heat >> 64) as i64, self.langevin_heat as u64),
            },
        })
    }

    /// Repeats the last search for neighbours, and then moves the particles on from there.
    pub fn restored(gpu: &Gpu, setup: Arc<Setup>, held: &Held<R>) -> Result<Self> {
        let ((packed, globals), notes) = (held.at_anchors(), &held.notes);
        let room = notes.room.min(setup.count as u32);
        let mut cuda = Self::planned(gpu, setup, &packed, globals, (notes.grid_scale, room))?;
        let first = cuda.last.progress.now as usize * cuda.plan.args.pitch as usize;
        cuda.positions.write(first, &held.positions_like(&cuda.anchors.read()?))?;
        cuda.last.globals = [notes.globals; 3];
        cuda.langevin_heat = i128::from(notes.fixed_heat.0) << 64 | i128::from(notes.fixed_heat.1);
        Ok(cuda)
    }
}

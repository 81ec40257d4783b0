//! Launching the kernels of `kernels/particles/hands.cuh`, which read what the last `measure` left.

use bytemuck::Zeroable;

use super::Cuda;
use super::arguments::{Measured, NO_COPY};
use crate::base::error::Result;
use crate::device::DevicePointer as Pointer;
use crate::particles::hands::{Ball, Dab, Found};
use crate::particles::space::Coordinate;

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub(super) struct Touch {
    measured: Measured,
    found: Pointer,
    found_count: Pointer,
    size: [f64; 3],
    periodic: [f64; 3],
    dab: Dab,
    room: u32,
    wanted: u32,
}

impl<R: Coordinate> Cuda<R> {
    pub(super) fn apply_dab(&mut self, dab: &Dab) -> Result<()> {
        self.launch_look("brush", 1, Touch { dab: *dab, ..self.touch() })?;
        self.last.globals = [self.globals_now().after_dab(dab); 3];
        (self.last.progress.before, self.measured) = (NO_COPY, false);
        Ok(())
    }

    pub(super) fn find_particles(&self, ball: Ball, index: Option<usize>) -> Result<Vec<Found>> {
        let mut room = 512;
        loop {
            let (found, count) = (self.gpu.zeros::<Found>(room)?, self.gpu.zeros::<u32>(1)?);
            let touch = Touch {
                found: found.pointer(),
                found_count: count.pointer(),
                dab: Dab { ball, ..Dab::zeroed() },
                room: room as u32,
                wanted: index.map_or(u32::MAX, |index| index as u32),
                ..self.touch()
            };
            self.launch_look("find_particles", 1, touch)?;
            match count.first()? as usize {
                count if count <= room => return found.read_range(0..count),
                count => room = count,
            }
        }
    }

    fn touch(&self) -> Touch {
        let (measured, space) = (self.measured(), self.space());
        Touch { measured, size: space.size.into(), periodic: space.periodic().into(), ..Touch::zeroed() }
    }
}

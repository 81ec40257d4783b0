//! Launching the kernels of `kernels/particles/structure.cu`.

use super::Cuda;
use super::arguments::program;
use super::slices::cut;
use crate::base::error::Result;
use crate::compute::Precision;
use crate::device::{Buffer, DevicePointer, Launch, Program};
use crate::frame::{Census, Structure};
use crate::particles::space::Coordinate;
use crate::particles::structure::Survey;
use crate::scene::particles::MOST_TYPES;

pub(super) fn structure_program<R: Coordinate>(flat: bool) -> Program {
    program::<R>("particles/structure.cu")
        .define("SURVEY_BYTES", size_of::<Arguments>() as u32)
        .define("FLAT", u32::from(flat))
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Arguments {
    positions: DevicePointer,
    first_of_cell: DevicePointer,
    next_of_slot: DevicePointer,
    labels: DevicePointer,
    counts: DevicePointer,
    ranges: [f32; MOST_TYPES],
    unit: [f32; 3],
    reach: f32,
    cells: [u32; 3],
    walls: [u32; 3],
    /// The first and the end of the slots to go through.
    slots: [u32; 2],
}

impl<R: Coordinate> Cuda<R> {
    /// The labels by slot, and their census.
    pub(super) fn take_survey(&mut self, survey: &Survey) -> Result<(Buffer<u32>, Census)> {
        if self.surveyor.is_none() {
            self.surveyor = Some(self.gpu.load(&structure_program::<R>(survey.flat))?);
        }
        let (gpu, count) = (&self.gpu, self.plan.setup.count);
        let (cells, chains) = (gpu.zeros::<u32>(survey.grid.len())?, gpu.zeros::<u32>(count)?);
        let (labels, counts) = (gpu.zeros(count)?, gpu.zeros::<[u64; Structure::COUNT]>(1)?);
        let arguments = Arguments {
            positions: self.copy_of(&self.positions, self.last.progress.now),
            first_of_cell: cells.pointer(),
            next_of_slot: chains.pointer(),
            labels: labels.pointer(),
            counts: counts.pointer(),
            ranges: survey.ranges,
            unit: survey.unit.into(),
            reach: survey.reach,
            cells: survey.grid.cells,
            walls: survey.grid.walls.map(u32::from),
            slots: [0, count as u32],
        };
        let launch = |name, arguments: Arguments| {
            let kernel = self.surveyor.as_ref().expect("loaded above").kernel(name)?;
            let shape = Launch::covering((arguments.slots[1] - arguments.slots[0]) as usize, 128);
            // SAFETY: the program checks the size of the arguments, whose arrays were allocated above.
            unsafe { kernel.launch(shape, &arguments) }
        };
        launch("chain_cells", arguments)?;
        // The pattern, and the particles of 27 cells. Those of the step tell how uneven the density is.
        let nearby = (27 * (count / survey.grid.len()).max(self.plan.pacing.crowd as usize)).min(count);
        let slices = cut(gpu, count, 30_000.0 + 200.0 * nearby as f64, Precision::Single, 128);
        for slice in slices {
            launch("label", Arguments { slots: [slice.start, slice.end], ..arguments })?;
            // Windows times queued launches as one.
            gpu.synchronize()?;
        }
        Ok((labels, Census { counts: counts.first()?, flat: survey.flat }))
    }
}

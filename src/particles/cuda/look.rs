//! Launching the kernels of `kernels/particles/look.cu`.

use bytemuck::Zeroable;
use glam::DVec3;

use super::Cuda;
use super::arguments::{Look, program};
use crate::cuda::{DevicePointer, Launch, Program};
use crate::error::Result;
use crate::frame::{Bead, Beads};
use crate::particles::backend::BINS;
use crate::particles::space::{Coordinate, Position};
use crate::scene::view::Colouring;

pub(super) fn look_program<R: Coordinate>() -> Program {
    program::<R>("particles/look.cu").define("BINS", BINS as u32)
}

/// For the kernel `beads`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Portrait {
    look: Look,
    /// Gets the bead of every `stride`-th particle in order of id.
    sample: DevicePointer,
    /// Otherwise the beads keep the order of the cells, which is quicker to write and to cull.
    by_id: u64,
}

/// All but `distances` read what the last `measure` left.
impl<R: Coordinate> Cuda<R> {
    pub(super) fn make_beads(&self, colouring: Colouring, by_id: bool) -> Result<Beads> {
        let setup = &self.plan.setup;
        let stride = Beads::sample_stride(setup.count);
        let sample = self.gpu.zeros::<Bead>(setup.count.div_ceil(stride))?;
        let mut look = Look { colouring: colouring as u32, stride: stride as u32, ..self.look_arguments() };
        for (radius, diameter) in look.radii.iter_mut().zip(&setup.potential.diameters) {
            *radius = 0.5 * *diameter as f32;
        }
        let parcel = self.gpu.parcel(setup.count * size_of::<Bead>(), by_id, |beads| {
            look.beads = beads;
            self.launch_look("beads", 1, Portrait { look, sample: sample.pointer(), by_id: by_id.into() })
        })?;
        Ok(Beads::Cuda { parcel, sample: sample.read()? })
    }

    /// Replaces the stored velocities by whole ones, plus `shift`.
    pub(super) fn settle(&self, shift: DVec3) -> Result<()> {
        self.launch_look("settle", 1, Look { shift: shift.to_array(), ..self.look_arguments() })
    }

    pub(super) fn speeds(&self, range: f64) -> Result<Vec<u64>> {
        let counts = self.gpu.zeros(BINS)?;
        self.launch_look(
            "count_speeds",
            1,
            Look { counts: counts.pointer(), range, ..self.look_arguments() },
        )?;
        counts.read()
    }

    pub(super) fn distances(&self, stride: usize, range: f64) -> Result<Vec<u64>> {
        let count = self.plan.setup.count;
        let (counts, centres) =
            (self.gpu.zeros(BINS)?, self.gpu.zeros::<Position<R>>(count.div_ceil(stride))?);
        let arguments = Look {
            counts: counts.pointer(),
            beads: centres.pointer(),
            stride: stride as u32,
            range,
            ..self.look_arguments()
        };
        self.launch_look("pick_centres", 1, arguments)?;
        self.launch_look("count_distances", ((1 << 18) / count).clamp(1, 32) as u32, arguments)?;
        counts.read()
    }

    fn look_arguments(&self) -> Look {
        let (progress, space) = (&self.last.progress, self.plan.setup.space.scaled(self.globals_now().scale));
        Look {
            positions: self.copy_of(&self.positions, progress.now),
            velocities: self.copy_of(&self.velocities, progress.now),
            whole_velocities: self.copy_of(&self.velocities, progress.free()),
            forces: self.forces.pointer(),
            unit: (space.period() / R::SPAN).to_array(),
            centre: (0.5 * space.size * space.axes()).to_array(),
            count: self.plan.setup.count as u32,
            ..Look::zeroed()
        }
    }

    fn launch_look(&self, name: &str, rows: u32, arguments: impl Copy) -> Result<()> {
        let mut shape = Launch::covering(self.plan.setup.count, 256);
        shape.grid = [shape.grid[0].min(8 * self.gpu.multiprocessors()), rows, 1];
        // SAFETY: the program checks the size of `Look`, and each caller passes its kernel's struct and
        // allocates what that writes.
        unsafe { self.looks.kernel(name)?.launch(shape, &arguments) }
    }
}

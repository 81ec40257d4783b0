//! Launching the kernels of `kernels/particles/look.cu`.

use bytemuck::Zeroable;
use glam::DVec3;

use super::Cuda;
use super::arguments::{Look, program};
use crate::cuda::{Launch, Program};
use crate::error::Result;
use crate::frame::Bead;
use crate::particles::backend::BINS;
use crate::particles::space::{Coordinate, Position};
use crate::scene::view::Colouring;

pub(super) fn look_program<R: Coordinate>() -> Program {
    program::<R>("particles/look.cu").define("BINS", BINS as u32)
}

/// All but `distances` read what the last `measure` left.
impl<R: Coordinate> Cuda<R> {
    pub(super) fn make_beads(&self, colouring: Colouring) -> Result<Vec<Bead>> {
        let beads = self.gpu.zeros::<Bead>(self.plan.setup.count)?;
        let mut radii = Look::zeroed().radii;
        radii
            .iter_mut()
            .zip(&self.plan.setup.potential.diameters)
            .for_each(|(radius, diameter)| *radius = 0.5 * *diameter as f32);
        self.launch_look(
            "beads",
            1,
            Look { beads: beads.pointer(), colouring: colouring as u32, radii, ..self.look_arguments() },
        )?;
        beads.read()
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

    fn launch_look(&self, name: &str, rows: u32, arguments: Look) -> Result<()> {
        let mut shape = Launch::covering(self.plan.setup.count, 256);
        shape.grid = [shape.grid[0].min(8 * self.gpu.multiprocessors()), rows, 1];
        // SAFETY: the program checks the size of `Look`, and each caller allocates what its kernel writes.
        unsafe { self.looks.kernel(name)?.launch(shape, &arguments) }
    }
}

//! Launching the kernels of `kernels/particles/look.cu`.

use bytemuck::Zeroable;
use glam::DVec3;

use super::Cuda;
use super::arguments::{Measured, program};
use super::hands::Touch;
use super::slices::cut;
use crate::base::error::Result;
use crate::device::{Buffer, DevicePointer, Launch, Program};
use crate::frame::{Bead, Beads, Census};
use crate::particles::backend::{BINS, Brief, Slices};
use crate::particles::observables::common_displacement;
use crate::particles::setup::PAIR_TEST;
use crate::particles::space::{Coordinate, Position};
use crate::scene::particles::MOST_TYPES;

pub(super) fn look_program<R: Coordinate>() -> Program {
    program::<R>("particles/look.cu")
        .define("BINS", BINS as u32)
        .define("TOUCH_BYTES", size_of::<Touch>() as u32)
        .define("LOOK_BYTES", size_of::<Look>() as u32)
        .define("PORTRAIT_BYTES", size_of::<Portrait>() as u32)
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
struct Look {
    measured: Measured,
    beads: DevicePointer,
    counts: DevicePointer,
    centre: [f64; 3],
    shift: [f64; 3],
    range: f64,
    slices: Slices,
    radii: [f32; MOST_TYPES],
    colouring: u32,
    stride: u32,
    /// The first and the end of the centres that `count_distances` goes through.
    centres: [u32; 2],
}

/// For the kernel `beads`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Portrait {
    look: Look,
    /// Gets the bead of every `stride`-th particle in order of id.
    sample: DevicePointer,
    /// By slot, after a survey.
    labels: DevicePointer,
    anchors: DevicePointer,
    images: DevicePointer,
    origins: DevicePointer,
    pinned: DevicePointer,
    size: [f64; 3],
    /// Otherwise the beads keep the order of the cells, which is quicker to write and to cull.
    by_id: u32,
    /// The structure to hide, if it is one.
    hidden: u32,
}

/// All but `distances` and `slices` read what the last `measure` left.
impl<R: Coordinate> Cuda<R> {
    pub(super) fn make_beads(&mut self, brief: &Brief) -> Result<(Beads, Option<Census>)> {
        let (labels, census) = brief.survey.map(|survey| self.take_survey(&survey)).transpose()?.unzip();
        let setup = &self.plan.setup;
        let stride = Beads::sample_stride(setup.count);
        let sample = self.gpu.zeros::<Bead>(setup.count.div_ceil(stride))?;
        let mut look =
            Look { colouring: brief.colouring as u32, stride: stride as u32, ..self.look_arguments() };
        look.shift = common_displacement(setup, &self.last.sums).into();
        for (radius, diameter) in look.radii.iter_mut().zip(&setup.potential.diameters) {
            *radius = 0.5 * *diameter as f32;
        }
        let mut portrait = Portrait {
            look,
            sample: sample.pointer(),
            labels: labels.as_ref().map_or(0, Buffer::pointer),
            anchors: self.anchors.pointer(),
            images: self.images.pointer(),
            origins: self.origins.as_ref().map_or(0, Buffer::pointer),
            pinned: self.plan.args.pinned,
            size: self.space().size.to_array(),
            by_id: brief.by_id.into(),
            hidden: brief.hidden(census).map_or(u32::MAX, |structure| structure as u32),
        };
        let parcel = self.gpu.parcel(setup.count * size_of::<Bead>(), brief.by_id, |beads| {
            portrait.look.beads = beads;
            self.launch_look("beads", 1, portrait)
        })?;
        Ok((Beads::Cuda { parcel, sample: sample.read()? }, census))
    }

    /// Replaces the stored velocities by whole ones, plus `shift`.
    pub(super) fn settle(&self, shift: DVec3) -> Result<()> {
        self.launch_look("settle", 1, Look { shift: shift.to_array(), ..self.look_arguments() })
    }

    pub(super) fn speeds(&self, range: f64) -> Result<Vec<u64>> {
        self.histogram("count_speeds", 1, Look { range, ..self.look_arguments() })
    }

    pub(super) fn slices(&self, slices: Slices) -> Result<Vec<u64>> {
        self.histogram("count_slices", 1, Look { slices, ..self.look_arguments() })
    }

    pub(super) fn distances(&self, stride: usize, range: f64) -> Result<Vec<u64>> {
        let count = self.plan.setup.count;
        let centres = self.gpu.zeros::<Position<R>>(count.div_ceil(stride))?;
        let look = Look { beads: centres.pointer(), stride: stride as u32, range, ..self.look_arguments() };
        self.launch_look("pick_centres", 1, look)?;
        let (rows, mut counts) = (((1 << 18) / count).clamp(1, 32) as u32, vec![0; BINS]);
        for slice in cut(&self.gpu, centres.len(), count as f64 * PAIR_TEST, R::PRECISION, 1) {
            let part =
                self.histogram("count_distances", rows, Look { centres: [slice.start, slice.end], ..look })?;
            counts.iter_mut().zip(part).for_each(|(count, part)| *count += part);
        }
        Ok(counts)
    }

    fn histogram(&self, name: &str, rows: u32, look: Look) -> Result<Vec<u64>> {
        let counts = self.gpu.zeros(BINS)?;
        self.launch_look(name, rows, Look { counts: counts.pointer(), ..look })?;
        counts.read()
    }

    fn look_arguments(&self) -> Look {
        let space = self.space();
        Look { measured: self.measured(), centre: (0.5 * space.size * space.axes()).into(), ..Look::zeroed() }
    }

    pub(super) fn launch_look(&self, name: &str, rows: u32, arguments: impl Copy) -> Result<()> {
        let mut shape = Launch::covering(self.plan.setup.count, 256);
        shape.grid = [shape.grid[0].min(8 * self.gpu.multiprocessors()), rows, 1];
        // SAFETY: the program checks the sizes of the structs, and each caller passes its kernel's and
        // allocates what that writes.
        unsafe { self.looks.kernel(name)?.launch(shape, &arguments) }
    }
}

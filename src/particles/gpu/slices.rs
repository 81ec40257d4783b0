//! Keeping every launch far shorter than a display's watchdog allows.
//!
//! A launch takes only as many steps as would fit if each searched for neighbours. Where not even one
//! does, the search and the sum over pairs are cut into slices, a launch each, and the step reads their
//! results. A particle's arithmetic and the order of all sums stay the same, and so do the bits.

use std::ops::Range;

use super::Cuda;
use super::arguments::{Args, Progress, Report, status};
use super::plan::{Loaded, load};
use super::shape::{Hardware, Shape};
use crate::base::error::Result;
use crate::compute::Precision;
use crate::device::{Buffer, Gpu, Kernel};
use crate::particles::setup::{PAIR_TEST, Setup};
use crate::particles::space::Coordinate;
use crate::scene::particles::Algorithm;

/// The operations for the force of one Lennard-Jones pair.
const PAIR_FORCE: f64 = 100.0;

/// Slices of particles are whole blocks of the all-pairs rungs.
const PARTICLES_AT_ONCE: usize = 128;

/// What the kernel `slice` can do.
#[derive(Clone, Copy)]
enum Stage {
    /// Counts the particles into cells, or only drops anchors. This is never cut.
    Bin,
    Rank,
    List,
    Forces,
    Energies,
}

/// A loop over `items` that cost so many operations in single precision each.
#[derive(Clone, Copy)]
struct Work {
    items: usize,
    each: f64,
    /// A slice has a multiple of so many items.
    grain: usize,
}

/// How often an operation in `precision` counts.
fn weight(gpu: &Gpu, precision: Precision) -> f64 {
    gpu.pace().seconds(1.0, precision) / gpu.pace().seconds(1.0, Precision::Single)
}

/// The slices of a loop over `items`, each a multiple of `grain` long.
pub(super) fn cut(gpu: &Gpu, items: usize, each: f64, precision: Precision, grain: usize) -> Vec<Range<u32>> {
    let length = gpu.pace().items_per_launch(each, precision).min(items).max(1).next_multiple_of(grain);
    (0..items).step_by(length).map(|first| first as u32..items.min(first + length) as u32).collect()
}

/// One warp takes all pairs between two cells, at a quarter of its multiprocessor's pace at best.
pub(super) fn fullest_cell(gpu: &Gpu, precision: Precision) -> u32 {
    let each = 2.0 * PAIR_FORCE * f64::from(gpu.multiprocessors()) * weight(gpu, precision).max(4.0);
    gpu.pace().items_per_launch(each, Precision::Single).isqrt().clamp(1024, 16_384) as u32
}

pub(super) struct Pacing {
    /// See [`Args::crowd`].
    pub crowd: u32,
    pub most_steps: u64,
    pub sliced: Option<Sliced>,
}

pub(super) struct Sliced {
    pub advance: Kernel,
    pub measure: Kernel,
    slice: Kernel,
    pub tallies: Buffer<u8>,
    /// Of ranking, listing and summing forces.
    slices: [Vec<Range<u32>>; 3],
}

impl Pacing {
    /// `fullest` is the most particles that a cell has been seen to hold, or 0.
    pub fn new(
        gpu: &Gpu,
        loaded: &mut Loaded,
        setup: &Setup,
        shape: &Shape,
        cells: usize,
        fullest: u32,
    ) -> Result<Self> {
        let crowd = (2 * fullest.max((setup.count / cells) as u32)).max(32);
        let work = work(setup, weight(gpu, setup.precision), cells, shape.capacity.into(), crowd.into());
        let step: f64 = work.iter().map(|work| work.items as f64 * work.each).sum();
        let most_steps = gpu.pace().items_per_launch(step, Precision::Single) as u64;
        if most_steps > 1 {
            return Ok(Self { crowd, most_steps, sliced: None });
        }
        let module = load(gpu, loaded, shape.program(true))?;
        let kernel = |name| -> Result<Kernel> {
            let kernel = module.kernel(name)?;
            kernel.allow_shared(Hardware::of(gpu, setup.precision).room()).map(|()| kernel)
        };
        let real = if setup.precision == Precision::Single { 4 } else { 8 };
        let sliced = Sliced {
            advance: kernel("advance")?,
            measure: kernel("measure")?,
            slice: kernel("slice")?,
            tallies: gpu.zeros(5 * real * setup.count)?,
            slices: work.map(|work| cut(gpu, work.items, work.each, Precision::Single, work.grain)),
        };
        Ok(Self { crowd, most_steps, sliced: Some(sliced) })
    }
}

/// Ranking, listing and summing forces, at their worst.
fn work(setup: &Setup, weight: f64, cells: usize, capacity: f64, crowd: f64) -> [Work; 3] {
    let plain = setup.potential.laws::<f64>().are_cheap();
    let pair = weight * PAIR_FORCE * if plain { 1.0 } else { 3.0 };
    let count = setup.count as f64;
    let particles = |each| Work { items: setup.count, each, grain: PARTICLES_AT_ONCE };
    let none = Work { items: 0, ..particles(0.0) };
    let ranking = particles(16.0 * crowd);
    match setup.algorithm {
        Algorithm::NoCutoff | Algorithm::AllPairs => [none, none, particles(count * pair)],
        Algorithm::Verlet => [none, particles(count * weight * PAIR_TEST), particles(capacity * pair)],
        // Up to 81 thin cells are searched, at 8 operations a sketch.
        Algorithm::Tuned => [ranking, particles(81.0 * 8.0 * crowd), particles(capacity * pair)],
        Algorithm::CellPairs | Algorithm::PseudoVerlet => {
            let tasks = 3usize.pow(setup.space.dimension as u32) / 2 + 1;
            let orders = Work { items: cells, each: 16.0 * tasks as f64 * capacity * capacity, grain: 1 };
            [ranking, orders, Work { items: cells * tasks, each: 2.0 * capacity * capacity * pair, grain: 1 }]
        }
    }
}

impl<R: Coordinate> Cuda<R> {
    /// What one launch of `advance` would do, up to the next search or the end of one step.
    pub(super) fn advance_in_slices(&mut self, until: u64) -> Result<Report> {
        let step = self.last.progress.step;
        let steps = self.last.progress.stale == 0 && step < until;
        if steps {
            self.sum_in_slices(self.plan.setup.method.piston > 0.0)?;
        } else if self.last.progress.stale != 0 && !self.search_in_slices()? {
            let progress = Progress { status: status::OVERFLOW, ..self.last.progress };
            return Ok(Report { progress, ..self.last });
        }
        self.launch(&self.sliced().advance, Args { until: step + u64::from(steps), ..self.arguments() })
    }

    pub(super) fn sum_in_slices(&mut self, with_energy: bool) -> Result<()> {
        self.run_stage(if with_energy { Stage::Energies } else { Stage::Forces })
    }

    /// Returns whether there was room for everything.
    fn search_in_slices(&mut self) -> Result<bool> {
        let mut globals = self.globals_now();
        globals.built_scale = globals.scale;
        self.last.globals[self.last.progress.now as usize] = globals;
        self.run_stage(Stage::Bin)?;
        if self.last.crowd > 0 {
            return Ok(false);
        }
        if !self.sliced().slices[0].is_empty() {
            self.run_stage(Stage::Rank)?;
            self.last.progress.now = self.last.progress.free();
            self.last.globals[self.last.progress.now as usize] = globals;
        }
        self.run_stage(Stage::List)?;
        self.last.progress.stale = (self.last.needed > 0).into();
        Ok(self.last.needed == 0)
    }

    fn run_stage(&mut self, stage: Stage) -> Result<()> {
        let [ranks, lists, sums] = &self.sliced().slices;
        let slices = match stage {
            Stage::Bin => std::iter::once(0..self.plan.args.count).collect(),
            Stage::Rank => ranks.clone(),
            Stage::List => lists.clone(),
            Stage::Forces | Stage::Energies => sums.clone(),
        };
        for slice in slices {
            let busy_threads = self.plan.shape.busy_threads(slice.len(), self.plan.launch.grid[0]);
            let args = Args {
                stage: stage as u32,
                slice: [slice.start, slice.end],
                busy_threads,
                ..self.arguments()
            };
            let report = self.launch(&self.sliced().slice, args)?;
            self.note(report);
        }
        Ok(())
    }

    fn sliced(&self) -> &Sliced {
        self.plan.pacing.sliced.as_ref().expect("checked by the caller")
    }
}

#[cfg(test)]
mod tests;

//! Keeping every launch far shorter than a display's watchdog allows.
//!
//! A launch takes only as many steps as would fit if each searched for neighbours. Where not even one
//! does, the search and the sum over pairs are cut into slices, a launch each, and the step reads their
//! results. A particle's arithmetic and the order of all sums stay the same, and so do the bits.

use std::ops::Range;

use super::shape::{Hardware, Loaded, PAIR_FORCE, Shape, Work, load, weight};
use super::turns::Turns;
use crate::base::error::Result;
use crate::compute::Precision;
use crate::device::{Buffer, Gpu, Kernel, Program};
use crate::particles::setup::{PAIR_TEST, Setup};
use crate::scene::particles::Algorithm;

/// Slices of particles are whole blocks of the all-pairs rungs.
const PARTICLES_AT_ONCE: usize = 128;

/// What the kernel `slice` can do.
#[derive(Clone, Copy)]
pub(super) enum Task {
    /// Counts the particles into cells, or only drops anchors. This is never cut.
    Bin,
    Rank,
    List,
    StepPairs,
    MeasuredPairs,
}

/// The slices of a loop over `items`, each a multiple of `grain` long.
pub(super) fn cut(gpu: &Gpu, items: usize, each: f64, precision: Precision, grain: usize) -> Vec<Range<u32>> {
    let length = gpu.pace().items_per_launch(each, precision).min(items).max(1).next_multiple_of(grain);
    (0..items).step_by(length).map(|first| first as u32..items.min(first + length) as u32).collect()
}

pub(super) struct Pacing {
    /// See [`super::arguments::Search::fullest_cell`].
    pub fullest_cell: u32,
    pub most_steps: u64,
    pub sliced: Option<Sliced>,
    /// Where there is no persistent kernel.
    turns: Option<Turns>,
}

pub(super) struct Sliced {
    pub advance: Kernel,
    pub measure: Kernel,
    pub slice: Kernel,
    pub pair_sums: Buffer<u8>,
    /// Of ranking, listing and summing forces.
    pub slices: [Vec<Range<u32>>; 3],
}

pub(super) fn sliced_program(shape: &Shape) -> Program {
    let tasks = [
        ("BIN", Task::Bin),
        ("RANK", Task::Rank),
        ("LIST", Task::List),
        ("STEP_PAIRS", Task::StepPairs),
        ("MEASURED_PAIRS", Task::MeasuredPairs),
    ];
    tasks.into_iter().fold(shape.program(true), |program, (name, task)| program.define(name, task as u32))
}

impl Pacing {
    pub fn turns(&self) -> &Turns {
        self.turns.as_ref().expect("a plan has turns or persistent kernels")
    }

    /// `fullest` is the most particles that a cell has been seen to hold, or 0.
    pub fn new(
        gpu: &Gpu,
        loaded: &mut Loaded,
        setup: &Setup,
        shape: &Shape,
        cells: usize,
        fullest: u32,
    ) -> Result<Self> {
        let crowded = (2 * fullest.max((setup.count / cells) as u32)).max(32);
        let work = work(setup, weight(gpu, setup.precision), cells, shape.capacity.into(), crowded.into());
        let step: f64 = work.iter().map(|work| work.items as f64 * work.each).sum();
        let most_steps = gpu.pace().items_per_launch(step, Precision::Single) as u64;
        let whole = Self { fullest_cell: crowded, most_steps, sliced: None, turns: None };
        if !gpu.is_cuda() {
            let [steps, measures] =
                [false, true].map(|measuring| load(gpu, loaded, shape.in_turns(setup, measuring)));
            return Ok(Self { turns: Some(Turns::new(setup, [&steps?, &measures?], cells, work)?), ..whole });
        } else if most_steps > 1 {
            return Ok(whole);
        }
        let module = load(gpu, loaded, sliced_program(shape))?;
        let kernel = |name| -> Result<Kernel> {
            let kernel = module.kernel(name)?;
            kernel.allow_shared(Hardware::of(gpu, setup.precision).room()).map(|()| kernel)
        };
        let real = if setup.precision == Precision::Single { 4 } else { 8 };
        let sliced = Sliced {
            advance: kernel("advance")?,
            measure: kernel("measure")?,
            slice: kernel("slice")?,
            pair_sums: gpu.zeros(10 * real * setup.count)?,
            slices: work.map(|work| cut(gpu, work.items, work.each, Precision::Single, work.grain)),
        };
        Ok(Self { sliced: Some(sliced), ..whole })
    }
}

/// Ranking, listing and summing forces, at their worst.
fn work(setup: &Setup, weight: f64, cells: usize, capacity: f64, crowded: f64) -> [Work; 3] {
    let laws = setup.potential.laws::<f64>();
    let visits =
        f64::from(setup.images.map(|count| 2 * count + 1).iter().product::<u32>()) * laws.layers as f64;
    let pair = weight * visits * PAIR_FORCE * if laws.are_cheap() { 1.0 } else { 3.0 };
    let count = setup.count as f64;
    let particles = |each| Work { items: setup.count, each, grain: PARTICLES_AT_ONCE };
    let none = Work { items: 0, ..particles(0.0) };
    let ranking = particles(16.0 * crowded);
    match setup.algorithm {
        Algorithm::NoCutoff | Algorithm::AllPairs => [none, none, particles(count * pair)],
        Algorithm::Verlet => [none, particles(count * weight * PAIR_TEST), particles(capacity * pair)],
        // Up to 81 thin cells are searched, at 8 operations a packed position.
        Algorithm::Tuned => [ranking, particles(81.0 * 8.0 * crowded), particles(capacity * pair)],
        Algorithm::CellPairs | Algorithm::PseudoVerlet => {
            let tasks = 3usize.pow(setup.space.dimension as u32) / 2 + 1;
            let orders = Work { items: cells, each: 16.0 * tasks as f64 * capacity * capacity, grain: 1 };
            [ranking, orders, Work { items: cells * tasks, each: 2.0 * capacity * capacity * pair, grain: 1 }]
        }
    }
}

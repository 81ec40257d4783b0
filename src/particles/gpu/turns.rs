//! Steps as dispatches in turn, for an API whose workgroups cannot wait for each other.
//!
//! Only the device knows when lists go stale, and asking it takes longer than a step. So rounds of some
//! steps and a search are queued on a guess, and each dispatch that is not due returns at once. The guess
//! decides how many are wasted, and nothing else.

use super::arguments::{Args, Report};
use super::program::mask;
use super::shape::{BLOCK, CELLS_EACH, Work};
use crate::base::error::Result;
use crate::base::scalar::Value;
use crate::compute::Precision;
use crate::device::{Gpu, Kernel, Launch, Module};
use crate::laws::dynamics::sums::{ForceSums, Sums};
use crate::particles::position::Coordinate;
use crate::particles::routine::Pass;
use crate::particles::setup::Setup;
use crate::particles::stages::{Purpose, Stage, passes};
use crate::scene::particles::Algorithm;

/// The workgroups along one dimension that every adapter allows.
pub(super) const MOST_GROUPS: usize = 65_535;
/// The most steps in a round.
const LONGEST_ROUND: f64 = 48.0;

/// Operations for one particle in a light pass, and for the sums of a measurement.
const LIGHT: f64 = 1000.0;
const MEASURED: f64 = 10_000.0;
/// The same for a constraint, which takes some ten sweeps in pairs of floats.
const CONSTRAINT: f64 = 20_000.0;

pub(super) struct Turns {
    enter: Dispatch,
    search: Vec<Dispatch>,
    step: Vec<Dispatch>,
    measurement: Vec<Dispatch>,
}

#[derive(Clone)]
struct Dispatch {
    kernel: Kernel,
    /// A thread for each item.
    work: Work,
    /// The workgroups' second dimension.
    methods: u32,
    /// See [`super::arguments::Turn`].
    sums: u64,
    first_row: u32,
}

/// The rows of sums that workgroups leave: those of the forces, of the motion, and of the constraints.
pub(super) fn rows(setup: &Setup) -> [usize; 3] {
    let clusters = setup.constraints.as_ref().map_or(0, |all| all.members.owners());
    [setup.count, setup.count, clusters].map(|items| items.div_ceil(BLOCK))
}

impl Dispatch {
    fn over(module: &Module, name: &str, items: usize, each: f64) -> Result<Self> {
        let work = Work { items, each, grain: BLOCK };
        Ok(Self { kernel: module.kernel(name)?, work, methods: 1, sums: 0, first_row: 0 })
    }

    /// Of one workgroup.
    fn once(module: &Module, name: &str) -> Result<Self> {
        Self::over(module, name, 1, LIGHT)
    }
}

impl Turns {
    /// `work` is that of ranking, listing and summing forces.
    pub fn new(
        setup: &Setup,
        [steps, measures]: [&Module; 2],
        cells: usize,
        work: [Work; 3],
    ) -> Result<Self> {
        let each_particle = |name, each| Dispatch::over(steps, name, setup.count, each);
        let each_cell = |name| Dispatch::over(steps, name, cells.div_ceil(CELLS_EACH), 0.0);
        let mut search = match setup.algorithm {
            Algorithm::Tuned => vec![
                each_particle("bin", LIGHT)?,
                each_cell("count_blocks")?,
                each_cell("start_cells")?,
                each_particle("gather_members", LIGHT)?,
                each_particle("rank_in_cells", work[0].each)?,
            ],
            _ => vec![each_particle("drop_anchors", LIGHT)?],
        };
        if work[1].items > 0 {
            search.push(each_particle("find_neighbours", work[1].each)?);
        }
        search.push(Dispatch::once(steps, "end_search")?);
        let mut step = staged(setup, steps, setup.purpose_of_every_step(), work[2].each)?;
        step.push(Dispatch::once(steps, "end_step")?);
        let measurement = staged(setup, measures, Purpose::Measurement, work[2].each)?;
        Ok(Self { enter: Dispatch::once(steps, "enter")?, search, step, measurement })
    }

    /// Queues work that is likely to get as far as `args` ask, with lists that last `interval` steps.
    pub fn advance<R: Coordinate>(&self, gpu: &Gpu, args: Args<R>, interval: f64) -> Result<()> {
        let (progress, mut queue) = (args.launch.progress, Queue { gpu, args, held: 0.0 });
        queue.add(std::slice::from_ref(&self.enter))?;
        if progress.stale != 0 {
            queue.add(&self.search)?;
        }
        let steps = (args.launch.until - progress.step) as f64;
        let round = (interval + 1.0).ceil().min(LONGEST_ROUND).min(steps);
        for _ in 0..(steps / interval.min(round)).ceil() as u64 + u64::from(steps > interval / 2.0 + 1.0) {
            (0..round as u64).try_for_each(|_| queue.add(&self.step))?;
            queue.add(&self.search)?;
        }
        Ok(())
    }

    pub fn measure<R: Coordinate>(&self, gpu: &Gpu, mut args: Args<R>) -> Result<()> {
        args.launch.until = !args.launch.progress.step;
        let mut queue = Queue { gpu, args, held: 0.0 };
        queue.add(std::slice::from_ref(&self.enter))?;
        queue.add(&self.measurement)
    }
}

/// The stages of a step or a measurement. `pairs` is what a particle's pairs cost.
fn staged(setup: &Setup, module: &Module, purpose: Purpose, pairs: f64) -> Result<Vec<Dispatch>> {
    let (all, is_measuring) = (&setup.integration, purpose == Purpose::Measurement);
    let (ones, none) = (Sums::<f64>::from_fn(&mut || 1.0), Sums::default());
    let flow = mask(Sums { flow: ones.flow, ..none });
    let wanted = if is_measuring { mask(ones) & !flow } else { mask(setup.step_sums()) };
    let of_forces = mask(Sums { forces: ForceSums { constraint_virial: [0.0; 6], ..ones.forces }, ..none });
    let mut of_constraints = none;
    of_constraints.forces.constraint_virial = [1.0; 6];
    of_constraints.motion.force_squared_per_mass = 1.0;
    let mut of_motion = Sums { motion: ones.motion, displacement: ones.displacement, ..none };
    of_motion.forces.outside = 1.0;

    let (methods, rows) = (all.methods.len() as u32, rows(setup).map(|rows| rows as u32));
    let total = |sums: u64| {
        let total = Dispatch::over(module, "total", BLOCK * sums.count_ones() as usize, 0.0)?;
        Result::<_>::Ok(Dispatch { methods, sums, ..total })
    };
    let each_cluster = |name| {
        let all = setup.constraints.as_ref().expect("the stage is for constraints");
        let clusters = all.members.owners();
        Dispatch::over(
            module,
            name,
            clusters,
            CONSTRAINT * all.distances.items.len() as f64 / clusters as f64,
        )
    };
    let mut list = Vec::new();
    for (number, pass) in passes(&setup.stages(purpose)).enumerate() {
        let fused = |each| Dispatch::over(module, &format!("{}_{number}", purpose.name()), setup.count, each);
        match pass[0] {
            Stage::Pairs => list.push(Dispatch { sums: wanted & of_forces, ..fused(pairs + LIGHT)? }),
            Stage::ConstrainVelocities => list.push(Dispatch {
                sums: wanted & mask(of_constraints),
                first_row: rows[0] + rows[1],
                ..each_cluster("constrain_velocities")?
            }),
            Stage::Reduce => {
                let reduce = Dispatch::over(
                    module,
                    "reduce",
                    setup.count,
                    if is_measuring { MEASURED } else { LIGHT },
                )?;
                let sums = wanted & mask(of_motion);
                list.extend([Dispatch { methods, sums, first_row: rows[0], ..reduce }, total(wanted)?]);
            }
            Stage::FitFlow => {
                let cells = all.methods.iter().filter_map(|method| Some(method.flow_grid?.len())).max();
                let fit = Dispatch::over(module, "fit_flow", cells.unwrap_or(0), MEASURED)?;
                list.push(Dispatch::over(module, "gather_flow", setup.count, MEASURED)?);
                list.extend([Dispatch { methods, sums: flow, ..fit }, total(flow)?]);
            }
            Stage::Control => list.push(Dispatch::once(module, "control")?),
            Stage::Reshape => list.push(Dispatch::once(module, "reshape")?),
            Stage::Common(number) => match setup.routine.as_ref().map(|routine| &routine.passes[number]) {
                Some(Pass::Reduce { terms, .. }) => list.extend([
                    Dispatch::over(module, &pass[0].name(), setup.count, LIGHT * (1 + terms.len()) as f64)?,
                    Dispatch::over(module, &format!("total_{number}"), BLOCK * terms.len(), 0.0)?,
                ]),
                Some(Pass::TotalForces) => list.push(total(mask(setup.step_sums()))?),
                _ => list.push(Dispatch::once(module, &pass[0].name())?),
            },
            Stage::Fire => list.push(Dispatch::once(module, "fire")?),
            Stage::MoveBodies => list.push(Dispatch::once(module, "move_bodies")?),
            Stage::ConstrainPositions => list.push(each_cluster("constrain_positions")?),
            _ => list.push(fused(LIGHT)?),
        }
    }
    Ok(list)
}

struct Queue<'a, R: Coordinate> {
    gpu: &'a Gpu,
    args: Args<R>,
    /// The work that is not yet submitted, as a share of what one submission may have.
    held: f64,
}

impl<R: Coordinate> Queue<'_, R> {
    fn add(&mut self, dispatches: &[Dispatch]) -> Result<()> {
        for &Dispatch { ref kernel, work, methods, sums, first_row } in dispatches {
            self.args.turn.sums = sums;
            self.args.turn.first_row = first_row;
            let most = self.gpu.pace().items_per_launch(work.each, Precision::Single);
            let longest = most.min(MOST_GROUPS * BLOCK).next_multiple_of(BLOCK);
            for first in (0..work.items).step_by(longest) {
                let slice = first..work.items.min(first + longest);
                let share = slice.len() as f64 / most as f64;
                if self.held + share > 1.0 {
                    self.gpu.submit()?;
                    self.held = 0.0;
                }
                self.held += share;
                self.args.launch.slice[0] = first as u32;
                let mut shape = Launch::covering(slice.len(), BLOCK as u32);
                shape.grid[1] = methods;
                // SAFETY: the program declares `Args`, and the plan sized its memory for these dispatches.
                unsafe { kernel.launch(shape, &self.args) }?;
            }
        }
        Ok(())
    }
}

/// How many steps lists have lasted of late.
#[derive(Clone, Copy)]
pub(super) struct Lifetime {
    steps: f64,
    searches: f64,
}

impl Lifetime {
    pub const GUESS: Self = Self { steps: 4.0, searches: 0.5 };

    pub fn steps(self) -> f64 {
        (self.steps / self.searches.max(0.5)).max(1.0)
    }

    pub fn learn(&mut self, before: &Report, after: &Report) {
        let (steps, searches) =
            ((after.progress.step - before.progress.step) as f64, f64::from(after.searches));
        let kept = (-searches / 8.0).exp();
        *self = Self { steps: kept * self.steps + steps, searches: kept * self.searches + searches };
    }
}

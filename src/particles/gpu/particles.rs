//! What a GPU keeps of the particles, and the launches that step and measure them.

use std::sync::Arc;
use std::time::Duration;

use bytemuck::{Pod, Zeroable};
use glam::IVec3;

use super::arguments::{Args, Launching, NO_COPY, Report, status};
use super::pacing::{Pacing, Task};
use super::plan::Plan;
use super::routine;
use super::shape::Loaded;
use super::turns::Lifetime;
use crate::base::error::{Error, Result};
use crate::base::platform::Instant;
use crate::device::{Buffer, Gpu, Kernel, Module, Pointer, Pool};
use crate::particles::backend::Halt;
use crate::particles::methods::globals::Globals;
use crate::particles::position::{Coordinate, Position, Quad};
use crate::particles::setup::Setup;
use crate::particles::space::Space;
use crate::particles::state::{Notes, Packed, State};

/// A GPU that also drives a screen resets a kernel that runs for seconds, and stutters well before. In a
/// browser the report alone may take 100 ms.
const LAUNCH_TIME: Duration = Duration::from_millis(if cfg!(target_family = "wasm") { 250 } else { 20 });

pub(in crate::particles) struct Particles<R: Coordinate> {
    pub(super) gpu: Gpu,
    pub(super) loaded: Loaded,
    pub(super) plan: Plan<R>,
    /// The kernels of `look.cu` for this plan, once one has been needed.
    pub(super) looks: Option<Module>,
    /// Three copies each, a pitch apart.
    pub(super) positions: Buffer<Position<R>>,
    pub(super) velocities: Buffer<Quad<R>>,
    pub(super) anchors: Buffer<Position<R>>,
    /// A sort borrows this memory.
    pub(super) forces: Buffer<Quad<R>>,
    pub(super) images: Buffer<IVec3>,
    pub(super) slots: Buffer<u32>,
    pub(super) routine: Option<routine::Buffers<R>>,
    report: Buffer<Report>,
    /// The report as last read, with the host's changes.
    pub(super) last: Report,
    /// [`Report::friction_heat`] since the last change of the setup, without its wrapping.
    pub(super) friction_heat: i128,
    pub(super) is_measured: bool,
    pub(super) steps_per_launch: u64,
    lifetime: Lifetime,
}

impl<R: Coordinate> Particles<R> {
    /// Repeats the last search for neighbours, and then moves the particles on from there.
    pub async fn new(gpu: &Gpu, setup: Arc<Setup>, packed: &Packed<R>) -> Result<Self> {
        let (mut loaded, tags, notes) = (Loaded::new(), setup.tags, packed.notes);
        let room = notes.room.min(setup.count as u32);
        let plan = Plan::new(gpu, &mut loaded, setup, notes.grid_scale, room)?;
        let pitch = plan.args.pitch as usize;
        let mut last = Report::zeroed();
        last.globals = [packed.globals_at_anchors(); 3];
        last.progress.before = NO_COPY;
        last.culprit = u32::MAX;
        let [mut quads, mut words] = [gpu; 2].map(Pool::new);
        let kept = packed.kept.clone().completed(&plan.setup);
        let routine =
            plan.setup.routine.as_ref().map(|routine| routine::Buffers::new(&mut words, routine, &kept));
        let mut particles = Self {
            routine: routine.transpose()?,
            gpu: gpu.clone(),
            loaded,
            plan,
            looks: None,
            positions: quads.zeros(3 * pitch)?,
            velocities: quads.zeros(3 * pitch)?,
            anchors: quads.upload(&packed.anchors)?,
            forces: quads.zeros(pitch)?,
            images: words.upload(&packed.images)?,
            slots: words.upload(&tags.in_id_order(&packed.anchors, 0u32..))?,
            report: gpu.upload(&[last])?,
            last,
            friction_heat: i128::from(notes.fixed_heat.0) << 64 | i128::from(notes.fixed_heat.1),
            is_measured: false,
            steps_per_launch: 1,
            lifetime: Lifetime::GUESS,
        };
        particles.positions.write(0, &packed.anchors)?;
        particles.velocities.write(0, &packed.velocities)?;
        particles.find_neighbours().await?;
        particles.last.globals = [notes.globals; 3];
        if !packed.is_at_anchors() {
            let positions =
                packed.positions_like(tags, &particles.anchors.fetch(0..packed.anchors.len()).await?);
            particles.positions.write(particles.last.progress.now as usize * pitch, &positions)?;
        }
        Ok(particles)
    }

    pub(super) fn duplicate(&self) -> Result<Self> {
        let mut loaded = self.loaded.clone();
        let [mut quads, mut words] = [&self.gpu; 2].map(Pool::new);
        Ok(Self {
            gpu: self.gpu.clone(),
            plan: self.plan.fork(&mut loaded)?,
            loaded,
            looks: self.looks.clone(),
            positions: quads.duplicate(&self.positions)?,
            velocities: quads.duplicate(&self.velocities)?,
            anchors: quads.duplicate(&self.anchors)?,
            forces: quads.duplicate(&self.forces)?,
            images: words.duplicate(&self.images)?,
            slots: words.duplicate(&self.slots)?,
            routine: self.routine.as_ref().map(|buffers| buffers.duplicate(&mut words)).transpose()?,
            report: self.report.duplicate()?,
            ..*self
        })
    }

    pub(super) fn globals_now(&self) -> Globals<f64> {
        self.last.globals[self.last.progress.now as usize]
    }

    pub(super) fn space(&self) -> Space {
        self.plan.setup.space_under(&self.globals_now())
    }

    pub(super) fn with_all_heat(&self, globals: Globals<f64>) -> Globals<f64> {
        Globals {
            heat: globals.heat + self.friction_heat as f64 / self.plan.args.dynamics.per_heat,
            ..globals
        }
    }

    pub(super) fn copy_of<T: Pod, const WRITTEN: bool>(
        &self,
        copies: &Buffer<T>,
        copy: u32,
    ) -> Pointer<T, WRITTEN> {
        copies.address().offset(copy as usize * self.plan.args.pitch as usize)
    }

    /// With these copies of the positions and of the velocities.
    pub(super) async fn packed(&self, positions: u32, velocities: u32) -> Result<Packed<R>> {
        let (count, pitch) = (self.plan.setup.count, self.plan.args.pitch as usize);
        let copy = |number: u32| number as usize * pitch..number as usize * pitch + count;
        let kept = match self.routine.as_ref().zip(self.plan.setup.routine.as_ref()) {
            Some((buffers, routine)) => buffers.kept(routine).await?,
            None => Default::default(),
        };
        Ok(Packed {
            kept,
            positions: self.positions.fetch(copy(positions)).await?,
            velocities: self.velocities.fetch(copy(velocities)).await?,
            anchors: self.anchors.fetch(0..count).await?,
            images: self.images.fetch(0..count).await?,
            notes: Notes {
                globals: self.last.globals[positions as usize],
                grid_scale: self.plan.scale,
                room: self.plan.needed,
                fixed_heat: ((self.friction_heat >> 64) as i64, self.friction_heat as u64),
            },
        })
    }

    pub(super) async fn state_of(&self, copy: u32) -> Result<State> {
        let state = self.packed(copy, copy).await?.unpack(&self.plan.setup);
        Ok(State { globals: self.with_all_heat(state.globals), ..state })
    }

    fn arguments(&self) -> Args<R> {
        let sliced = self.plan.pacing.sliced.as_ref();
        let mut args = Args {
            positions: self.positions.address(),
            velocities: self.velocities.address(),
            anchors: self.anchors.address(),
            forces: self.forces.address(),
            images: self.images.address(),
            slots: self.slots.address(),
            report: self.report.address(),
            launch: Launching {
                globals: self.globals_now(),
                progress: self.last.progress,
                barrier: self.last.barrier,
                barrier_turn: self.last.barrier_turn,
                net_forces: true,
                slice: [0, u32::MAX],
                pair_sums: sliced.map_or(Pointer::NULL, |sliced| sliced.pair_sums.address::<true>().cast()),
                ..self.plan.args.launch
            },
            ..self.plan.args
        };
        self.routine.iter().for_each(|buffers| buffers.point(&mut args.routine));
        args.search.cell_places = args.forces.cast();
        args.search.cell_members = args.search.cell_places.offset(args.pitch as usize).cast();
        args.search.fullest_cell = self.plan.pacing.fullest_cell;
        args
    }

    /// Launches a persistent kernel with the present arguments, as `change` leaves them.
    pub(super) async fn launch(&self, kernel: &Kernel, change: impl FnOnce(&mut Args<R>)) -> Result<Report> {
        let (mut shape, mut args) = (self.plan.launch, self.arguments());
        // The shape was chosen for the kernels that take whole steps.
        if self.plan.pacing.sliced.is_some() {
            shape.grid[0] = shape.grid[0].min(kernel.resident_blocks(shape.block[0], shape.shared)?);
        }
        change(&mut args);
        // SAFETY: the program declares `Args`, and the plan sized its memory for this launch.
        unsafe { kernel.launch_cooperative(shape, &args) }?;
        self.next_report().await
    }

    async fn next_report(&self) -> Result<Report> {
        Ok(self.report.fetch(0..1).await?[0])
    }

    /// Takes on the report of a launch that moved no particle.
    pub(super) fn note(&mut self, mut report: Report) {
        report.progress = self.last.progress;
        report.globals = self.last.globals;
        self.last = report;
    }

    /// Takes steps up to `until`, growing lists and cells whenever they overflow.
    async fn run(&mut self, until: u64) -> Result<()> {
        self.is_measured = false;
        loop {
            let report = match (&self.plan.persistent, &self.plan.pacing) {
                (_, Pacing { sliced: Some(_), .. }) => self.advance_in_slices(until).await?,
                (Some([advance, _]), pacing) => {
                    let until = until.min(self.last.progress.step.saturating_add(pacing.most_steps));
                    self.launch(advance, |args| args.launch.until = until).await?
                }
                (None, pacing) => {
                    let mut args = self.arguments();
                    args.launch.until = until;
                    pacing.turns().advance(&self.gpu, args, self.lifetime.steps())?;
                    self.next_report().await.inspect(|report| self.lifetime.learn(&self.last, report))?
                }
            };
            self.friction_heat +=
                i128::from(report.friction_heat.wrapping_sub(self.last.friction_heat) as i64);
            self.last = report;
            match report.progress.status {
                status::OVERFLOW => self.make_room()?,
                status::DONE if report.progress.stale != 0 || report.progress.step < until => {}
                _ => return Ok(()),
            }
        }
    }

    fn make_room(&mut self) -> Result<()> {
        let (needed, fullest) =
            (std::mem::take(&mut self.last.needed), std::mem::take(&mut self.last.fullest_cell));
        self.report.write(0, &[self.last])?;
        if fullest > 0 {
            return self.plan.allow_for(&mut self.loaded, fullest);
        }
        self.plan = Plan::new(&self.gpu, &mut self.loaded, self.plan.setup.clone(), self.plan.scale, needed)?;
        Ok(())
    }

    pub(super) async fn find_neighbours(&mut self) -> Result<()> {
        self.last.progress.stale = 1;
        self.run(self.last.progress.step).await
    }

    pub(super) async fn take_steps(&mut self, step: &mut u64, until: u64) -> Result<Halt> {
        self.last.progress.step = *step;
        while *step < until {
            let (planned, clock) = (self.steps_per_launch.min(until - *step), Instant::now());
            let outcome = self.run(*step + planned).await;
            *step = self.last.progress.step;
            outcome.map_err(|error| Error::run(format!("at step {step}: {error}")))?;
            match self.last.progress.status {
                status::DONE => {}
                status::CONVERGED => return Ok(Halt::Converged),
                status::STALLED => return Ok(Halt::Stalled),
                status::RESIZED => return Ok(Halt::Resized),
                status::FAULT => {
                    let culprit = std::mem::replace(&mut self.last.culprit, u32::MAX);
                    self.report.write(0, &[self.last])?;
                    return Ok(Halt::Fault(culprit as usize));
                }
                other => unreachable!("the kernel has no status {other}"),
            }
            let fitting = (planned as f64 * LAUNCH_TIME.div_duration_f64(clock.elapsed())) as u64;
            self.steps_per_launch = fitting.clamp(1, 16 * self.steps_per_launch.min(1 << 16));
        }
        Ok(Halt::Done)
    }

    /// Forces, whole velocities and all sums.
    pub(super) async fn evaluate(&mut self, net_forces: bool) -> Result<()> {
        // Lists that could not be grown are incomplete, and must not be read.
        if self.last.progress.stale != 0 {
            self.find_neighbours().await?;
        }
        if self.plan.pacing.sliced.is_some() {
            self.run_task(Task::MeasuredPairs).await?;
        }
        let report = if let Some([_, whole]) = &self.plan.persistent {
            let measure = self.plan.pacing.sliced.as_ref().map_or(whole, |sliced| &sliced.measure);
            self.launch(measure, |args| args.launch.net_forces = net_forces).await?
        } else {
            let mut args = self.arguments();
            args.launch.net_forces = net_forces;
            self.plan.pacing.turns().measure(&self.gpu, args)?;
            self.next_report().await?
        };
        self.note(report);
        self.is_measured = net_forces || self.routine.is_some();
        Ok(())
    }

    pub(super) async fn ensure_measured(&mut self) -> Result<()> {
        if self.is_measured { Ok(()) } else { self.evaluate(true).await }
    }
}

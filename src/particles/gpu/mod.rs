//! Particles on a GPU. One launch of `kernels/particles/step.cu` takes many steps.

mod arguments;
mod hands;
mod look;
mod plan;
mod shape;
mod sketch;
mod slices;
mod stored;
mod structure;

use std::sync::Arc;
use std::time::Duration;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3};

use super::backend::{Backend, Brief, Packed, Slices, State, in_id_order};
use super::hands::{Ball, Dab, Found};
use super::setup::Setup;
use super::space::{Coordinate, Position, Quad, Space, parts};
use super::steering::{Globals, Halt, Sums};
use super::stored::Stored;
use super::structure::Survey;
use crate::base::error::{Error, Result};
use crate::base::platform::Instant;
use crate::device::{Buffer, DevicePointer, Gpu, Kernel, Module};
use crate::frame::{Beads, Census};
use arguments::{Args, Measured, NO_COPY, Progress, Report, status};
use plan::{Loaded, Plan};

/// A GPU that also drives a screen resets a kernel that runs for seconds, and stutters well before.
const LAUNCH_TIME: Duration = Duration::from_millis(20);

pub(super) struct Cuda<R: Coordinate> {
    gpu: Gpu,
    loaded: Loaded,
    looks: Module,
    /// Compiled for the first survey.
    surveyor: Option<Module>,
    plan: Plan<R>,
    /// Three copies each, a pitch apart.
    positions: Buffer<Position<R>>,
    velocities: Buffer<Quad<R>>,
    anchors: Buffer<Position<R>>,
    /// A sort borrows this memory.
    forces: Buffer<Quad<R>>,
    images: Buffer<IVec3>,
    slots: Buffer<u32>,
    origins: Option<Buffer<DVec3>>,
    report: Buffer<Report>,
    /// The report as last read, with the host's changes.
    last: Report,
    /// [`Report::langevin_heat`] since the last change of the setup, without its wrapping.
    langevin_heat: i128,
    measured: bool,
    steps_per_launch: u64,
}

impl<R: Coordinate> Cuda<R> {
    pub fn new(gpu: &Gpu, setup: Arc<Setup>, packed: &Packed<R>, globals: Globals) -> Result<Self> {
        Self::planned(gpu, setup, packed, globals, (globals.scale, 0))
    }

    /// With cells laid out at `scale`, and the room that an overflow has `needed`.
    fn planned(
        gpu: &Gpu,
        setup: Arc<Setup>,
        packed: &Packed<R>,
        globals: Globals,
        (scale, needed): (f64, u32),
    ) -> Result<Self> {
        let mut loaded = Loaded::new();
        let plan = Plan::new(gpu, &mut loaded, setup, scale, needed)?;
        let pitch = plan.args.pitch as usize;
        let progress = Progress { before: NO_COPY, ..Progress::zeroed() };
        let last = Report { globals: [globals; 3], progress, culprit: u32::MAX, ..Report::zeroed() };
        let mut cuda = Self {
            gpu: gpu.clone(),
            loaded,
            looks: gpu.load(&look::look_program::<R>())?,
            surveyor: None,
            plan,
            positions: gpu.zeros(3 * pitch)?,
            velocities: gpu.zeros(3 * pitch)?,
            anchors: gpu.upload(&packed.positions)?,
            forces: gpu.zeros(pitch)?,
            images: gpu.upload(&packed.images)?,
            slots: gpu.upload(&in_id_order(&packed.positions, 0u32..))?,
            origins: None,
            report: gpu.upload(&[last])?,
            last,
            langevin_heat: 0,
            measured: false,
            steps_per_launch: 1,
        };
        cuda.positions.write(0, &packed.positions)?;
        cuda.velocities.write(0, &packed.velocities)?;
        cuda.find_neighbours()?;
        Ok(cuda)
    }

    fn globals_now(&self) -> Globals {
        self.last.globals[self.last.progress.now as usize]
    }

    fn space(&self) -> Space {
        self.plan.setup.space.scaled(self.globals_now().scale)
    }

    fn with_all_heat(&self, globals: Globals) -> Globals {
        Globals { heat: globals.heat + self.langevin_heat as f64 / self.plan.args.per_heat, ..globals }
    }

    fn copy_of<T: Pod>(&self, copies: &Buffer<T>, copy: u32) -> DevicePointer {
        copies.pointer() + u64::from(copy) * u64::from(self.plan.args.pitch) * size_of::<T>() as u64
    }

    fn measured(&self) -> Measured {
        let progress = &self.last.progress;
        Measured {
            positions: self.copy_of(&self.positions, progress.now),
            whole_velocities: self.copy_of(&self.velocities, progress.free()),
            forces: self.forces.pointer(),
            velocities: self.copy_of(&self.velocities, progress.now),
            unit: (self.space().period() / R::SPAN).into(),
            count: self.plan.setup.count as u32,
            unused: 0,
        }
    }

    fn read_copy<T: Pod>(&self, copies: &Buffer<T>, copy: u32) -> Result<Vec<T>> {
        let first = copy as usize * self.plan.args.pitch as usize;
        copies.read_range(first..first + self.plan.setup.count)
    }

    fn arguments(&self) -> Args<R> {
        Args {
            positions: self.positions.pointer(),
            anchors: self.anchors.pointer(),
            velocities: self.velocities.pointer(),
            forces: self.forces.pointer(),
            homes: self.forces.pointer(),
            tenants: self.forces.pointer() + 8 * u64::from(self.plan.args.pitch),
            images: self.images.pointer(),
            slots: self.slots.pointer(),
            origins: self.origins.as_ref().map_or(0, Buffer::pointer),
            report: self.report.pointer(),
            globals: self.globals_now(),
            progress: self.last.progress,
            barrier: self.last.barrier,
            barrier_turn: self.last.barrier_turn,
            net_forces: 1,
            tallies: self.plan.pacing.sliced.as_ref().map_or(0, |sliced| sliced.tallies.pointer()),
            crowd: self.plan.pacing.crowd,
            slice: [0, u32::MAX],
            ..self.plan.args
        }
    }

    fn launch(&self, kernel: &Kernel, args: Args<R>) -> Result<Report> {
        let mut shape = self.plan.launch;
        // The shape was chosen for the kernels that take whole steps.
        if self.plan.pacing.sliced.is_some() {
            shape.grid[0] = shape.grid[0].min(kernel.resident_blocks(shape.block[0], shape.shared)?);
        }
        // SAFETY: the program checks the size of `Args`, and the plan sized its memory for this launch.
        unsafe { kernel.launch_cooperative(shape, &args) }?;
        self.report.first()
    }

    /// Takes on the report of a launch that moved no particle.
    fn note(&mut self, report: Report) {
        self.last = Report { progress: self.last.progress, globals: self.last.globals, ..report };
    }

    /// Takes steps up to `until`, growing lists and cells whenever they overflow.
    fn run(&mut self, until: u64) -> Result<()> {
        self.measured = false;
        loop {
            let report = match self.plan.pacing.sliced {
                Some(_) => self.advance_in_slices(until)?,
                None => {
                    let until =
                        until.min(self.last.progress.step.saturating_add(self.plan.pacing.most_steps));
                    self.launch(&self.plan.advance, Args { until, ..self.arguments() })?
                }
            };
            self.langevin_heat += i128::from(report.langevin_heat.wrapping_sub(self.last.langevin_heat));
            self.last = report;
            match report.progress.status {
                status::OVERFLOW => self.make_room()?,
                status::DONE if report.progress.stale != 0 || report.progress.step < until => {}
                _ => return Ok(()),
            }
        }
    }

    fn make_room(&mut self) -> Result<()> {
        let (needed, crowd) = (std::mem::take(&mut self.last.needed), std::mem::take(&mut self.last.crowd));
        self.report.write(0, &[self.last])?;
        if crowd > 0 {
            return self.plan.allow_for(&mut self.loaded, crowd);
        }
        self.plan = Plan::new(&self.gpu, &mut self.loaded, self.plan.setup.clone(), self.plan.scale, needed)?;
        Ok(())
    }

    fn find_neighbours(&mut self) -> Result<()> {
        self.last.progress.stale = 1;
        self.run(self.last.progress.step)
    }

    fn evaluate(&mut self, net_forces: bool) -> Result<()> {
        // Lists that could not be grown are incomplete, and must not be read.
        if self.last.progress.stale != 0 {
            self.find_neighbours()?;
        }
        if self.plan.pacing.sliced.is_some() {
            self.sum_in_slices(true)?;
        }
        let measure = self.plan.pacing.sliced.as_ref().map_or(&self.plan.measure, |sliced| &sliced.measure);
        let report = self.launch(measure, Args { net_forces: net_forces.into(), ..self.arguments() })?;
        self.note(report);
        self.measured = net_forces;
        Ok(())
    }

    fn unpack(&self, positions: u32, velocities: u32, globals: Globals) -> Result<(State, Vec<Position<R>>)> {
        let (positions, velocities) =
            (self.read_copy(&self.positions, positions)?, self.read_copy(&self.velocities, velocities)?);
        let packed = Packed { positions, velocities, images: self.images.read()? };
        Ok((State::unpack(&self.plan.setup, &packed, &self.anchors.read()?, globals), packed.positions))
    }
}

impl<R: Coordinate> Backend for Cuda<R> {
    fn advance(&mut self, step: &mut u64, until: u64) -> Result<Halt> {
        self.last.progress.step = *step;
        while *step < until {
            let (planned, clock) = (self.steps_per_launch.min(until - *step), Instant::now());
            let outcome = self.run(*step + planned);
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
            self.steps_per_launch = ((planned as f64 * LAUNCH_TIME.div_duration_f64(clock.elapsed())) as u64)
                .clamp(1, 16 * self.steps_per_launch.min(1 << 16));
        }
        Ok(Halt::Done)
    }

    fn globals(&self) -> Globals {
        self.with_all_heat(self.globals_now())
    }

    fn fork(&self) -> Result<Box<dyn Backend>> {
        let mut loaded = self.loaded.clone();
        Ok(Box::new(Self {
            gpu: self.gpu.clone(),
            looks: self.looks.clone(),
            surveyor: self.surveyor.clone(),
            plan: self.plan.fork(&mut loaded)?,
            loaded,
            positions: self.positions.duplicate()?,
            velocities: self.velocities.duplicate()?,
            anchors: self.anchors.duplicate()?,
            forces: self.forces.duplicate()?,
            images: self.images.duplicate()?,
            slots: self.slots.duplicate()?,
            origins: self.origins.as_ref().map(Buffer::duplicate).transpose()?,
            report: self.report.duplicate()?,
            ..*self
        }))
    }

    fn stored(&self) -> Result<Stored> {
        Ok(self.held()?.stored())
    }

    fn regrid(&mut self) -> Result<()> {
        let scale = self.globals_now().scale;
        self.plan = Plan::new(&self.gpu, &mut self.loaded, self.plan.setup.clone(), scale, 0)?;
        self.find_neighbours()
    }

    fn reconfigure(&mut self, setup: Arc<Setup>, shift: DVec3) -> Result<()> {
        let plan = Plan::new(&self.gpu, &mut self.loaded, setup, 1.0, 0)?;
        self.measure()?;
        self.settle(shift)?;
        let (old_plan, old_globals) = (std::mem::replace(&mut self.plan, plan), self.globals_now());
        (self.last.globals, self.last.progress.before, self.steps_per_launch) =
            ([old_globals.reconfigured(&self.plan.setup.method); 3], NO_COPY, 1);
        self.find_neighbours().or_else(|refusal| {
            (self.plan, self.last.globals) = (old_plan, [Globals { kick: 0.0, ..old_globals }; 3]);
            self.find_neighbours().and(Err(refusal))
        })?;
        self.langevin_heat = 0;
        Ok(())
    }

    fn move_tether(&mut self, setup: Arc<Setup>) {
        self.plan.args.tether = setup.holds.tether.expect("both setups have one");
        (self.plan.setup, self.last.progress.before, self.measured) = (setup, NO_COPY, false);
    }

    fn brush(&mut self, dab: &Dab) -> Result<()> {
        self.measure()?;
        self.apply_dab(dab)
    }

    fn find(&mut self, ball: Ball, index: Option<usize>) -> Result<Vec<Found>> {
        self.measure()?;
        self.find_particles(ball, index)
    }

    fn set_origins(&mut self, origins: Option<&[DVec3]>) -> Result<()> {
        (self.origins, self.measured) = (origins.map(|origins| self.gpu.upload(origins)).transpose()?, false);
        Ok(())
    }

    fn has_origins(&self) -> bool {
        self.origins.is_some()
    }

    fn measure(&mut self) -> Result<Sums> {
        if !self.measured {
            self.evaluate(true)?;
        }
        Ok(self.last.sums)
    }

    fn look(&mut self) -> Result<(State, Vec<DVec3>)> {
        self.evaluate(false)?;
        let progress = self.last.progress;
        let (state, positions) =
            self.unpack(progress.now, progress.free(), Globals { kick: 0.0, ..self.globals_now() })?;
        Ok((state, in_id_order(&positions, self.forces.read()?.iter().map(|force| parts(force).0))))
    }

    fn previous(&mut self) -> Result<Option<State>> {
        let before = self.last.progress.before;
        let globals = self.last.globals.get(before as usize);
        globals.map(|&globals| Ok(self.unpack(before, before, self.with_all_heat(globals))?.0)).transpose()
    }

    fn portrait(&mut self, brief: &Brief) -> Result<(Beads, Option<Census>)> {
        self.measure()?;
        self.make_beads(brief)
    }

    fn census(&mut self, survey: &Survey) -> Result<Census> {
        Ok(self.take_survey(survey)?.1)
    }

    fn count_distances(&mut self, stride: usize, range: f64) -> Result<Vec<u64>> {
        self.distances(stride, range)
    }

    fn count_speeds(&mut self, range: f64) -> Result<Vec<u64>> {
        self.measure()?;
        self.speeds(range)
    }

    fn count_slices(&mut self, slices: Slices) -> Result<Vec<u64>> {
        self.slices(slices)
    }
}

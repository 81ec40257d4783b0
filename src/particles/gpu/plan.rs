//! A setup on the device: its kernels, its constants, and the working memory of its rung.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::UVec3;

use super::arguments::{self, Args, Dynamics, Method, Turn};
use super::pacing::Pacing;
use super::packing::Packing;
use super::shape::{BLOCK, CELLS_EACH, Hardware, Loaded, Shape, load};
use super::turns::rows;
use crate::base::error::Result;
use crate::base::scalar::narrowed;
use crate::device::{Buffer, Gpu, Kernel, Launch, Pointer, Pool, ReadOnly, Texture};
use crate::laws::dynamics::body::{Body, Tally};
use crate::laws::dynamics::sums::Sums;
use crate::laws::pair::table::Segment;
use crate::particles::forces::molecules::Lists;
use crate::particles::forces::potential::Law;
use crate::particles::forces::term_laws::TermLaw;
use crate::particles::position::Coordinate;
use crate::particles::routine::Pass;
use crate::particles::setup::Setup;
use crate::scene::particles::{Algorithm, Layout};
use crate::system::columns;

/// How far the tuned kernel may read past the last list or packed position.
const SPARE: usize = 8192;

/// In the working precision, and in double.
type BodyBuffers<R> = (Buffer<Body<R>>, Buffer<Body<f64>>);

pub(super) struct Plan<R: Coordinate> {
    pub setup: Arc<Setup>,
    /// `advance` and `measure`, where a kernel can be persistent.
    pub persistent: Option<[Kernel; 2]>,
    pub launch: Launch,
    pub shape: Shape,
    pub pacing: Pacing,
    /// Complete but for the particles' own arrays and what changes from launch to launch.
    pub args: Args<R>,
    /// By type.
    pub diameters: ReadOnly<f32>,
    /// The scale that the cells were laid out at.
    pub scale: f64,
    /// The room that the last overflow asked for.
    pub needed: u32,
    memory: Memory,
    columns: [Option<Buffer<f64>>; columns::ALL.len()],
    bodies: Option<BodyBuffers<R>>,
    /// Of pairs and of bonded terms.
    laws: (Buffer<Law<R>>, Buffer<TermLaw<R>>),
    _tables: Option<Texture<Segment<R>>>,
}

/// Owns what the pointers in the arguments lead to.
struct Memory {
    gpu: Gpu,
    /// By [`Use`].
    pools: [Pool; 4],
    buffers: Vec<Buffer<u8>>,
}

/// With the particles' two pools, the report and the columns, these make the eight that a shader can take.
enum Use {
    Constants,
    Lists,
    Atomics,
    Scratch,
}

impl Memory {
    fn zeros<T>(&mut self, usage: Use, len: usize) -> Result<Pointer<T>> {
        Ok(self
            .buffers
            .push_mut(self.pools[usage as usize].zeros(len * size_of::<T>())?)
            .address::<true>()
            .cast())
    }

    fn upload<T: Pod>(&mut self, values: &[T]) -> Result<ReadOnly<T>> {
        Ok(self
            .buffers
            .push_mut(self.pools[Use::Constants as usize].upload(bytemuck::cast_slice(values))?)
            .address::<true>()
            .cast())
    }

    fn lists<T: Pod>(&mut self, lists: &Lists<T>) -> Result<arguments::Lists<T>> {
        Ok(arguments::Lists(self.upload(&lists.starts)?, self.upload(&lists.items)?))
    }
}

impl<R: Coordinate> Plan<R> {
    pub fn new(gpu: &Gpu, loaded: &mut Loaded, setup: Arc<Setup>, scale: f64, needed: u32) -> Result<Self> {
        let (grid, scales) = setup.grid(scale);
        let hardware = Hardware::of(gpu, setup.precision);
        let shape = Shape::new::<R>(&setup, hardware, grid.len(), needed)?;
        let mut persistent = None;
        if gpu.is_cuda() {
            let module = load(gpu, loaded, shape.program(false))?;
            persistent = Some([module.kernel("advance")?, module.kernel("measure")?]);
        }
        let (pitch, directions) =
            (setup.count.next_multiple_of(32), 3usize.pow(setup.space.dimension as u32));
        let threads = match setup.algorithm {
            Algorithm::CellPairs | Algorithm::PseudoVerlet => grid.len() * (directions / 2 + 1) * 32,
            // Spread out thinly, because each multiprocessor has a cache of its own to gather from.
            Algorithm::Tuned => 4 * pitch * shape.lanes as usize,
            _ => pitch,
        };
        // Blocks wait for each other, so there can be no more than run at once.
        let mut launch = Launch::covering(threads, shape.block).with_shared(shape.shared);
        for kernel in persistent.iter().flatten() {
            kernel.allow_shared(hardware.room())?;
            launch.grid[0] = launch.grid[0].min(kernel.resident_blocks(shape.block, shape.shared)?);
        }
        if shape.global_workspace > 0 {
            launch.grid[0] = launch.grid[0].min(2 * gpu.multiprocessors());
        }

        let mut memory =
            Memory { gpu: gpu.clone(), pools: std::array::from_fn(|_| Pool::new(gpu)), buffers: Vec::new() };
        let segments = &setup.potential.laws::<R>().segments;
        let mut args = Args { count: setup.count as u32, pitch: pitch as u32, ..Args::zeroed() };
        let tables = (!segments.is_empty() && gpu.is_cuda())
            .then(|| gpu.texture(gpu.upload(segments)?))
            .transpose()?;
        if let Some(tables) = &tables {
            args.tables = tables.buffer.address();
            args.table_texture = tables.handle;
            args.table_words = (size_of_val(&segments[..]) / 16) as u32;
        } else if !segments.is_empty() {
            args.tables = memory.upload(segments)?;
        }
        args.search.grid = grid;
        args.search.scales = scales;
        let diameters: Vec<f32> = setup.potential.diameters.iter().map(|&diameter| diameter as f32).collect();
        let mut plan = Self {
            pacing: Pacing::new(gpu, loaded, &setup, &shape, grid.len(), 0)?,
            diameters: memory.upload(&diameters)?,
            laws: {
                let constants = &mut memory.pools[Use::Constants as usize];
                (
                    constants.upload(&setup.potential.laws::<R>().all)?,
                    constants.upload(&setup.term_laws.narrowed())?,
                )
            },
            setup: setup.clone(),
            persistent,
            launch,
            shape,
            args,
            scale,
            needed,
            memory,
            columns: Default::default(),
            bodies: None,
            _tables: tables,
        };
        plan.upload_forces()?;
        plan.allocate_search(directions)?;
        plan.allocate_methods()?;
        plan.allocate_turns()?;
        plan.allocate_bodies()?;
        plan.amend(setup)?;
        Ok(plan)
    }

    fn upload_forces(&mut self) -> Result<()> {
        let Self { setup, args, memory, laws, .. } = self;
        args.laws = laws.0.address();
        if let Some(exclusions) = &setup.exclusions {
            args.standings = memory.upload(&exclusions.0)?;
        }
        args.types = setup.potential.types as u32;
        args.pair_scale = narrowed(setup.pair_scale);
        args.wide_cell = setup.space.geometry::<R>();
        args.cell = narrowed(args.wide_cell);
        if let Some(molecules) = &setup.molecules {
            args.term_laws = arguments::Lists(memory.upload(&setup.term_laws.0.starts)?, laws.1.address());
            args.terms = memory.lists(&molecules.terms)?;
            args.relatives = memory.lists(&molecules.relatives)?;
        }
        Ok(())
    }

    fn allocate_search(&mut self, directions: usize) -> Result<()> {
        let Self { setup, memory, shape, args: Args { search, pitch, .. }, .. } = self;
        let (pitch, blocks, cells) = (*pitch as usize, self.launch.grid[0] as usize, search.grid.len());
        let width = setup.space.size / UVec3::from(search.grid.cells).as_dvec3();
        search.cell_width = width.as_vec3();
        search.packing =
            Packing::new(setup.space.period(), width, setup.reach() / self.scale, setup.space.dimension);
        search.capacity = shape.capacity;
        search.busy_threads = shape.busy_threads(setup.count, blocks as u32);
        search.reach = R::of(setup.reach());
        search.half_skin = R::of(setup.half_skin(1.0));
        search.cutoff = setup.cutoff;
        search.skin = setup.skin;
        search.rebuild_every = setup.rebuild_every;
        let by_cell_pairs = matches!(setup.algorithm, Algorithm::CellPairs | Algorithm::PseudoVerlet);
        if by_cell_pairs || setup.algorithm == Algorithm::Tuned {
            search.cell_counts = memory.zeros(Use::Atomics, cells)?;
            search.cell_starts = memory.zeros(Use::Scratch, cells + 1)?;
            search.block_counts =
                memory.zeros(Use::Scratch, blocks.max(cells.div_ceil(BLOCK * CELLS_EACH)))?;
            search.packed_positions = memory.zeros(Use::Scratch, pitch + SPARE)?;
        }
        match setup.algorithm {
            Algorithm::Verlet | Algorithm::Tuned => {
                search.neighbours = memory.zeros(Use::Lists, pitch * shape.capacity as usize + SPARE)?;
                search.neighbour_counts = memory.zeros(Use::Scratch, pitch)?;
            }
            Algorithm::PseudoVerlet => {
                search.neighbours = memory.zeros(Use::Lists, 2 * pitch * (directions / 2))?
            }
            Algorithm::AllPairs if setup.layout == Layout::Global => {
                search.partial_virials = memory.zeros(Use::Scratch, 10 * pitch)?
            }
            _ => {}
        }
        if by_cell_pairs {
            search.workspaces =
                memory.zeros::<u8>(Use::Scratch, blocks * shape.global_workspace as usize)?.cast();
            search.partial_forces = memory.zeros(Use::Scratch, pitch * directions)?;
            search.partial_virials = memory.zeros(Use::Scratch, 6 * pitch * directions)?;
        }
        Ok(())
    }

    fn allocate_methods(&mut self) -> Result<()> {
        let Self { setup, args, memory, .. } = self;
        let methods = &setup.integration.methods;
        args.turn.rows = if self.persistent.is_some() {
            self.launch.grid[0]
        } else {
            rows(setup).iter().sum::<usize>() as u32
        };
        args.block_sums =
            memory.zeros::<Sums<f64>>(Use::Scratch, methods.len() * args.turn.rows as usize)?.cast();
        for (method, grid) in args.methods.iter_mut().zip(methods.iter().map(|method| method.flow_grid)) {
            let Some(grid) = grid else { continue };
            method.flow_grid = grid;
            method.flow = memory.zeros(Use::Atomics, grid.len())?;
        }
        if let Some(routine) = &setup.routine {
            // CUDA's blocks run apart, so there each reduction has rows of its own.
            let terms = routine
                .passes
                .iter()
                .map(|pass| if let Pass::Reduce { terms, .. } = pass { terms.len() } else { 1 });
            let (terms, rows) = match self.persistent {
                Some(_) => (routine.values.len(), self.launch.grid[0] as usize),
                None => (terms.max().unwrap_or(1), rows(setup)[0]),
            };
            args.routine.block_sums = memory.zeros(Use::Scratch, terms * rows)?;
            args.routine.block_pairs = args.routine.block_sums.cast();
            args.routine.rows = rows as u32;
        }
        if let Some(all) = &setup.constraints {
            args.constraints = arguments::Clusters {
                members: memory.lists(&all.members)?,
                distances: memory.lists(&all.distances)?,
                cluster_of: memory.upload(&all.cluster_of)?,
                workspace: memory
                    .zeros(Use::Scratch, 2 * (all.members.items.len() + all.distances.items.len()))?,
                count: all.distances.owners() as u32,
                tolerance: setup.constraint_tolerance(),
            };
        }
        Ok(())
    }

    fn allocate_bodies(&mut self) -> Result<()> {
        let Self { setup, args, memory, .. } = self;
        let (count, constants) = (setup.bodies.all.len(), &mut memory.pools[Use::Constants as usize]);
        if count == 0 {
            return Ok(());
        }
        let (all, wide) = self.bodies.insert((constants.zeros(count)?, constants.zeros(count)?));
        let blocks = if self.persistent.is_some() { self.launch.grid[0] as usize } else { 1 };
        let tallies = memory.zeros::<Tally<f64>>(Use::Atomics, count * blocks)?.cast();
        let resolution = setup.bodies.resolution;
        args.bodies = arguments::Bodies { all: all.address(), wide: wide.address(), tallies, resolution };
        Ok(())
    }

    fn allocate_turns(&mut self) -> Result<()> {
        let Self { setup, args, memory, persistent: None, .. } = self else { return Ok(()) };
        args.turn = Turn {
            votes: memory.zeros(Use::Atomics, 1)?,
            scalings: memory.zeros(Use::Scratch, setup.integration.methods.len())?,
            lists: args.search.neighbours.cast(),
            workspace: args.constraints.workspace.cast(),
            block_sums: args.block_sums.cast(),
            kick: if setup.integration.minimises() { 0 } else { (0.5 * setup.integration.dt).to_bits() },
            ..args.turn
        };
        Ok(())
    }

    /// Takes on what [`crate::particles::backend::Backend::amend`] may change.
    pub fn amend(&mut self, setup: Arc<Setup>) -> Result<()> {
        let address = |values: &Option<Arc<[f64]>>| values.as_ref().map(Arc::as_ptr);
        let mut pool = Pool::new(&self.memory.gpu);
        let is_same = setup.columns.0.iter().map(address).eq(self.setup.columns.0.iter().map(address));
        if !is_same || self.columns.iter().all(Option::is_none) {
            for (number, values) in setup.columns.0.iter().enumerate() {
                self.columns[number] = values.as_ref().map(|values| pool.upload(values)).transpose()?;
                self.args.columns[number] =
                    self.columns[number].as_ref().map_or(Pointer::NULL, Buffer::address);
            }
        }
        if let Some((all, wide)) = &mut self.bodies {
            all.write(0, &setup.bodies.all.iter().copied().map(narrowed::<R, _>).collect::<Vec<_>>())?;
            wide.write(0, &setup.bodies.all)?;
        }
        let laws = &setup.potential.laws::<R>().all;
        if setup.potential != self.setup.potential {
            self.laws.0.write(0, laws)?;
        }
        if setup.term_laws != self.setup.term_laws {
            self.laws.1.write(0, &setup.term_laws.narrowed())?;
        }
        let (args, all) = (&mut self.args, &setup.integration);
        args.only_law = laws[0];
        args.routine.seed = setup.routine.as_ref().map_or(0, |routine| routine.seed);
        args.wide_outside = setup.outside.constants;
        args.outside = narrowed(args.wide_outside);
        let hottest = all.methods.iter().map(|method| method.bath.temperature).fold(1e-3, f64::max);
        args.dynamics = Dynamics {
            dt: R::of(all.dt),
            longest_step: R::of(setup.longest_step()),
            fire: all.fire,
            barostat: all.barostat,
            per_heat: 2f64.powi(24) / hottest,
            seed: all.seed,
            remove_drift_every: all.remove_drift_every,
        };
        for (given, method) in args.methods.iter_mut().zip(&all.methods) {
            let (friction, thermostat) = (narrowed(method.friction), method.integrator as u32);
            *given = Method {
                bath: method.bath,
                friction,
                thermostat,
                watches_flow: all.watches(method),
                ..*given
            };
        }
        self.setup = setup;
        Ok(())
    }

    /// Shortens the launches, since a cell holds so many particles.
    pub fn allow_for(&mut self, loaded: &mut Loaded, fullest: u32) -> Result<()> {
        let cells = self.args.search.grid.len();
        self.pacing = Pacing::new(&self.memory.gpu, loaded, &self.setup, &self.shape, cells, fullest)?;
        Ok(())
    }

    /// The same plan, with copies of its lists.
    pub fn fork(&self, loaded: &mut Loaded) -> Result<Self> {
        let mut fork = Self::new(&self.memory.gpu, loaded, self.setup.clone(), self.scale, self.needed)?;
        fork.memory
            .buffers
            .iter_mut()
            .zip(&self.memory.buffers)
            .try_for_each(|(to, from)| to.copy_from(from))?;
        Ok(fork)
    }
}

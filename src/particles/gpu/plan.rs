//! A setup on the device: its kernels, its constants, and the working memory of its rung.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::UVec3;

use super::arguments::{Args, FlowCell};
use super::shape::{Hardware, Shape};
use super::sketch::Sketching;
use super::slices::Pacing;
use crate::base::error::Result;
use crate::base::scalar::narrowed;
use crate::device::{Buffer, DevicePointer, Gpu, Kernel, Launch, Module, Program, Texture};
use crate::laws::pair::table::Segment;
use crate::particles::constraints::MOST_SWEEPS;
use crate::particles::hands::Tether;
use crate::particles::molecules::Lists;
use crate::particles::setup::{Setup, constraint_tolerance};
use crate::particles::space::{Coordinate, Quad};
use crate::particles::steering::Sums;
use crate::scene::particles::{Algorithm, Layout};

/// How far the tuned kernel may read past the last list or sketch.
const SPARE: usize = 8192;

/// Each program used so far, so that going back is instant.
pub(super) type Loaded = HashMap<Program, Module>;

pub(super) fn load(gpu: &Gpu, loaded: &mut Loaded, program: Program) -> Result<Module> {
    Ok(match loaded.entry(program) {
        Entry::Occupied(entry) => entry.get().clone(),
        Entry::Vacant(entry) => {
            let module = gpu.load(entry.key())?;
            entry.insert(module).clone()
        }
    })
}

pub(super) struct Plan<R: Coordinate> {
    pub setup: Arc<Setup>,
    pub advance: Kernel,
    pub measure: Kernel,
    pub launch: Launch,
    pub shape: Shape,
    pub pacing: Pacing,
    /// Complete but for the particles' own arrays and what changes from launch to launch.
    pub args: Args<R>,
    /// The scale that the cells were laid out at.
    pub scale: f64,
    /// The room that the last overflow asked for.
    pub needed: u32,
    memory: Memory,
    _tables: Option<Texture<Segment<R>>>,
}

/// Owns what the pointers in the arguments lead to.
struct Memory {
    gpu: Gpu,
    buffers: Vec<Buffer<u8>>,
}

impl Memory {
    fn keep(&mut self, buffer: Buffer<u8>) -> DevicePointer {
        self.buffers.push(buffer);
        self.buffers[self.buffers.len() - 1].pointer()
    }

    fn zeros<T>(&mut self, len: usize) -> Result<DevicePointer> {
        self.gpu.zeros(len * size_of::<T>()).map(|buffer| self.keep(buffer))
    }

    fn upload<T: Pod>(&mut self, values: &[T]) -> Result<DevicePointer> {
        self.gpu.upload(bytemuck::cast_slice(values)).map(|buffer| self.keep(buffer))
    }

    fn lists<T: Pod>(&mut self, lists: &Lists<T>) -> Result<[DevicePointer; 2]> {
        Ok([self.upload(&lists.starts)?, self.upload(&lists.items)?])
    }
}

impl<R: Coordinate> Plan<R> {
    pub fn new(gpu: &Gpu, loaded: &mut Loaded, setup: Arc<Setup>, scale: f64, needed: u32) -> Result<Self> {
        let (grid, scales) = setup.grid(scale);
        let hardware = Hardware::of(gpu, setup.precision);
        let shape = Shape::new::<R>(&setup, hardware, grid.len(), needed)?;
        let module = load(gpu, loaded, shape.program(false))?;
        let (advance, measure) = (module.kernel("advance")?, module.kernel("measure")?);
        let by_cell_pairs = matches!(setup.algorithm, Algorithm::CellPairs | Algorithm::PseudoVerlet);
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
        for kernel in [&advance, &measure] {
            kernel.allow_shared(hardware.room())?;
            launch.grid[0] = launch.grid[0].min(kernel.resident_blocks(shape.block, shape.shared)?);
        }
        if shape.global_desk > 0 {
            launch.grid[0] = launch.grid[0].min(2 * gpu.multiprocessors());
        }

        let mut memory = Memory { gpu: gpu.clone(), buffers: Vec::new() };
        let width = setup.space.size / UVec3::from(grid.cells).as_dvec3();
        let mut args = Args {
            cells: grid.cells,
            scales,
            pitch: pitch as u32,
            capacity: shape.capacity,
            busy_threads: shape.busy_threads(setup.count, launch.grid[0]),
            cell_width: width.as_vec3().into(),
            sketching: Sketching::new(
                setup.space.period(),
                width,
                setup.reach() / scale,
                setup.space.dimension,
            ),
            ..constants(&setup)
        };
        args.block_sums = memory.zeros::<Sums>(launch.grid[0] as usize)?;
        let laws = setup.potential.laws::<R>();
        args.laws = memory.upload(&laws.all)?;
        let segments = &laws.segments;
        let tables = (!segments.is_empty()).then(|| gpu.texture(gpu.upload(segments)?)).transpose()?;
        if let Some(tables) = &tables {
            (args.tables, args.table_texture) = (tables.buffer.pointer(), tables.handle);
            args.table_words = (size_of_val(&segments[..]) / 16) as u32;
        }
        if !setup.holds.pinned.is_empty() {
            args.pinned = memory.upload(&setup.holds.pinned)?;
        }
        if let Some(molecules) = &setup.molecules {
            (args.terms, args.relatives) =
                (memory.lists(&molecules.terms)?, memory.lists(&molecules.relatives)?);
            let Lists { starts, items } = &setup.term_laws.0;
            let items: Vec<_> = items.iter().map(|&law| narrowed::<R, _>(law)).collect();
            args.term_laws = [memory.upload(starts)?, memory.upload(bytemuck::cast_slice::<_, R>(&items))?];
        }
        if let Some(constraints) = &setup.constraints {
            (args.members, args.rods) =
                (memory.lists(&constraints.members)?, memory.lists(&constraints.rods)?);
            args.rattle_space = memory
                .zeros::<[f64; 3]>(2 * (constraints.members.items.len() + constraints.rods.items.len()))?;
            args.cluster_of = memory.upload(&constraints.cluster_of)?;
            args.clusters = constraints.rods.owners() as u32;
        }
        if let Some(flow) = setup.flow_grid {
            (args.flow, args.flow_cells) = (memory.zeros::<FlowCell>(flow.len())?, flow.cells);
        }

        if by_cell_pairs || setup.algorithm == Algorithm::Tuned {
            (args.cell_counts, args.cell_starts) =
                (memory.zeros::<u32>(grid.len())?, memory.zeros::<u32>(grid.len() + 1)?);
            args.block_counts = memory.zeros::<u32>(launch.grid[0] as usize)?;
            args.sketches = memory.zeros::<u32>(pitch + SPARE)?;
        }
        match setup.algorithm {
            Algorithm::Verlet | Algorithm::Tuned => {
                args.neighbours = memory.zeros::<u32>(pitch * shape.capacity as usize + SPARE)?;
                args.neighbour_counts = memory.zeros::<u32>(pitch)?;
            }
            Algorithm::PseudoVerlet => {
                args.neighbours = memory.zeros::<[u32; 2]>(pitch * (directions / 2))?
            }
            Algorithm::AllPairs if setup.layout == Layout::Global => {
                args.partial_virials = memory.zeros::<[R; 5]>(pitch)?
            }
            _ => {}
        }
        if by_cell_pairs {
            args.desks = memory.zeros::<u8>(launch.grid[0] as usize * shape.global_desk as usize)?;
            args.partial_forces = memory.zeros::<Quad<R>>(pitch * directions)?;
            args.partial_virials = memory.zeros::<R>(pitch * directions)?;
        }
        let pacing = Pacing::new(gpu, loaded, &setup, &shape, grid.len(), 0)?;
        Ok(Self {
            setup,
            advance,
            measure,
            launch,
            shape,
            pacing,
            args,
            scale,
            needed,
            memory,
            _tables: tables,
        })
    }

    /// Shortens the launches, since a cell holds so many particles.
    pub fn allow_for(&mut self, loaded: &mut Loaded, fullest: u32) -> Result<()> {
        let cells = self.args.cells.iter().product::<u32>() as usize;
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

fn constants<R: Coordinate>(setup: &Setup) -> Args<R> {
    let (space, method) = (&setup.space, setup.method);
    let narrow = |vector: glam::DVec3| vector.to_array().map(R::of);
    Args {
        only_law: setup.potential.laws().all[0],
        method,
        size: space.size.to_array(),
        period: space.period().to_array(),
        per_heat: 2f64.powi(24) / method.temperature.max(1e-3),
        cutoff: setup.cutoff,
        skin: setup.skin,
        constraint_tolerance: constraint_tolerance(R::PRECISION),
        unit: narrow(space.period() / R::SPAN),
        per_length: narrow(R::SPAN / space.period()),
        gravity: narrow(space.gravity),
        noise: narrow(setup.noise()),
        pair_scale: setup.pair_scale.map(R::of),
        wall_stiffness: R::of(space.wall_stiffness),
        leash: R::of(setup.leash(1.0)),
        longest_step: R::of(setup.longest_step()),
        reach: R::of(setup.reach()),
        dt: R::of(method.dt),
        retained: R::of(method.retained),
        count: setup.count as u32,
        types: setup.potential.types as u32,
        external: space.has_external().into(),
        most_sweeps: MOST_SWEEPS,
        walls: space.walls.map(u32::from),
        tether: setup.holds.tether.unwrap_or(Tether { index: u64::MAX, ..Tether::zeroed() }),
        ..Args::zeroed()
    }
}

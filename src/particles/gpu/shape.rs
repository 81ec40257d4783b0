//! How the step kernel is specialised and launched for a setup.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::program::step_program;
use crate::base::error::{Error, Result};
use crate::compute::Precision;
use crate::device::{Gpu, Module, Program};
use crate::laws::print::Language;
use crate::particles::position::{Coordinate, Position};
use crate::particles::routine::Detail;
use crate::particles::setup::Setup;
use crate::scene::particles::{Algorithm, TableMemory};

/// The shared memory that the kernels declare themselves, at most.
const STATIC_SHARED: u32 = 24 << 10;

/// The operations for the force of one Lennard-Jones pair.
pub(super) const PAIR_FORCE: f64 = 100.0;

/// A loop over `items` that cost so many operations in single precision each.
#[derive(Clone, Copy)]
pub(super) struct Work {
    pub items: usize,
    pub each: f64,
    /// A slice has a multiple of so many items.
    pub grain: usize,
}

/// Of dispatches in turn: the threads of a workgroup, and the cells that one thread of the sort goes through.
pub(super) const BLOCK: usize = 128;
pub(super) const CELLS_EACH: usize = 8;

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

/// How often an operation in `precision` counts.
pub(super) fn weight(gpu: &Gpu, precision: Precision) -> f64 {
    gpu.pace().seconds(1.0, precision) / gpu.pace().seconds(1.0, Precision::Single)
}

/// What a choice of shape depends on.
#[derive(Clone, Copy)]
pub(super) struct Hardware {
    pub language: Language,
    pub multiprocessors: u32,
    pub shared_limit: u32,
    /// The most particles in a cell of cell pairs.
    pub fullest_cell: u32,
}

impl Hardware {
    pub fn of(gpu: &Gpu, precision: Precision) -> Self {
        // One warp takes all pairs between two cells, at a quarter of its multiprocessor's pace at best.
        let each = 2.0 * PAIR_FORCE * f64::from(gpu.multiprocessors()) * weight(gpu, precision).max(4.0);
        Self {
            language: gpu.language(),
            multiprocessors: gpu.multiprocessors(),
            shared_limit: gpu.shared_limit(),
            fullest_cell: gpu.pace().items_per_launch(each, Precision::Single).isqrt().clamp(1024, 16_384)
                as u32,
        }
    }

    /// The dynamic shared memory that a launch can ask for.
    pub fn room(self) -> u32 {
        self.shared_limit.saturating_sub(STATIC_SHARED)
    }
}

pub(super) struct Shape {
    program: Program,
    pub block: u32,
    /// Threads per particle.
    pub lanes: u32,
    /// Dynamic shared memory per block.
    pub shared: u32,
    /// The bytes of global memory that each block needs for cells that shared memory cannot hold.
    pub global_workspace: u32,
    /// The entries per list, or particles per cell, that there is room for.
    pub capacity: u32,
}

impl Shape {
    /// `needed` is the room that an overflow asked for, or 0; `cells` the number of cells.
    pub fn new<R: Coordinate>(setup: &Setup, hardware: Hardware, cells: usize, needed: u32) -> Result<Self> {
        let potential = &setup.potential;
        let table_bytes = size_of_val(&potential.laws::<R>().segments[..]) as u32;
        let tables_shared =
            setup.tables_in == TableMemory::Shared && table_bytes > 0 && hardware.language == Language::Cuda;
        let room = hardware.room();
        let mut shared = if tables_shared { table_bytes } else { 0 };
        if shared > room {
            let sizes = format!(
                "the tables take {} KiB and this GPU's shared memory holds {}",
                shared >> 10,
                room >> 10
            );
            return Err(Error::key(
                "pair.tables_in",
                format!("{sizes}; use `texture`, or a larger pair.tolerance"),
            ));
        }

        let (mut block, mut lanes, mut capacity, mut workspace, mut global_workspace) = (128, 1, 0, 0, 0);
        let mean = setup.neighbours();
        let wanted = (mean + 2.0 * mean.sqrt() + 4.0).max(1.05 * f64::from(needed));
        let list_room = (wanted.min(setup.count as f64) as u32).next_multiple_of(4);
        let family = match setup.algorithm {
            Algorithm::NoCutoff | Algorithm::AllPairs => 0,
            Algorithm::Verlet => {
                capacity = list_room;
                1
            }
            Algorithm::CellPairs | Algorithm::PseudoVerlet => {
                capacity =
                    needed.max((1.3 * setup.count as f64 / cells as f64) as u32).max(1).next_multiple_of(32);
                let most = hardware.fullest_cell;
                if capacity > most {
                    let why =
                        format!("a cell holds {capacity} particles, and cell pairs take {most} at most");
                    return Err(Error::key("pair.kernel", format!("{why}; use `tuned`")));
                }
                workspace = capacity * (2 * size_of::<Position<R>>() as u32 + 20);
                let warps = ((room - shared) / workspace).min(8);
                block = 32 * warps.max(1);
                global_workspace = if warps > 0 { 0 } else { workspace };
                shared += warps * workspace;
                2
            }
            Algorithm::Tuned => {
                // 64 registers a thread are enough for the plain loops in single precision only.
                let light = setup.precision == Precision::Single && setup.constraints.is_none();
                block = if light { 1024 } else { 512 };
                let threads_each = f64::from(hardware.multiprocessors * block) / setup.count as f64;
                lanes = 1 << (threads_each.min(f64::from(list_room) / 6.0).clamp(1.0, 16.0) as u32).ilog2();
                if threads_each >= f64::from(2 * lanes) {
                    block = 512;
                }
                capacity = list_room;
                3
            }
        };
        if hardware.language == Language::Wgsl {
            let program = step_program::<R>(setup, hardware.language)
                .define("BLOCK", BLOCK)
                .define("CELLS_EACH", CELLS_EACH)
                .define("LISTS", capacity > 0)
                .define("SORTED", setup.algorithm == Algorithm::Tuned);
            return Ok(Self { program, block: BLOCK as u32, lanes: 1, shared, global_workspace, capacity });
        }
        let program = step_program::<R>(setup, hardware.language)
            .define("FAMILY", family)
            .define("LAYOUT", setup.layout as u32)
            .define("BLOCK", block)
            .define("LANES", lanes)
            .define("CELL_ROOM", if workspace > 0 { capacity } else { 0 })
            .define("WORKSPACE_BYTES", workspace)
            .define("WORKSPACES_SHARED", global_workspace == 0)
            .define("DIRECTIONS", if workspace > 0 && setup.space.dimension == 2 { 9 } else { 27 })
            .define("KEEP_ORDERS", setup.algorithm == Algorithm::PseudoVerlet)
            .define("TABLES_SHARED", tables_shared);
        Ok(Self { program, block, lanes, shared, global_workspace, capacity })
    }

    pub fn program(&self, sliced: bool) -> Program {
        self.program.clone().define("SLICED", sliced)
    }

    pub fn in_turns(&self, setup: &Setup, measuring: bool) -> Program {
        let program = self.program.clone().define("MEASURING", measuring);
        // Only the barostat does without energies.
        let is_whole = setup.routine.is_some() && setup.detail() > Detail::Forces;
        program
            .define("VIRIAL", measuring || setup.detail() > Detail::Forces)
            .define("TENSOR", measuring || is_whole)
    }

    /// The threads of each block that get particles, so that all blocks have as many in every round.
    pub fn busy_threads(&self, count: usize, blocks: u32) -> u32 {
        let each = (count * self.lanes as usize).div_ceil(blocks as usize).max(1) as u32;
        each.div_ceil(each.div_ceil(self.block)).next_multiple_of(32)
    }
}

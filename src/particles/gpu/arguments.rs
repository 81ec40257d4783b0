//! What the kernels of a step are given. It is passed by value, so a slider's new value reaches the
//! kernel with its next launch.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3, Vec3};

use super::packing::Packing;
use crate::base::real::Real;
use crate::device::{Field, Layout, Pointer, ReadOnly, Type, layout};
use crate::laws::dynamics::barostat::Barostat;
use crate::laws::dynamics::body::Body;
use crate::laws::dynamics::fire::Fire;
use crate::laws::dynamics::flow::FlowEquations;
use crate::laws::dynamics::sums::Sums;
use crate::laws::dynamics::thermostat::{Bath, Scaling};
use crate::laws::dynamics::verlet::Friction;
use crate::laws::geometry::Geometry;
use crate::laws::pair::table::Segment;
use crate::particles::forces::exclusions::Standing;
use crate::particles::forces::molecules::{Relative, Term};
use crate::particles::forces::outside::Outside;
use crate::particles::forces::potential::Law;
use crate::particles::forces::term_laws::TermLaw;
use crate::particles::grid::Grid;
use crate::particles::methods::constraints::Constraint;
use crate::particles::methods::globals::{Globals, MOST_METHODS};
use crate::particles::position::{Coordinate, Position, Quad};
use crate::system::columns;

pub(super) const NO_COPY: u32 = 3;

/// Why a launch ended: the values of [`Progress::status`].
pub(super) mod status {
    pub const DONE: u32 = 0;
    pub const CONVERGED: u32 = 1;
    pub const STALLED: u32 = 2;
    pub const RESIZED: u32 = 3;
    pub const FAULT: u32 = 4;
    pub const OVERFLOW: u32 = 5;
}

/// Null for a column that is absent.
pub(super) type ColumnPointers = [ReadOnly<f64>; columns::ALL.len()];

layout! {
    pub(super) struct Args<R: Coordinate> {
        pub only_law: Law<R>,
        pub laws: ReadOnly<Law<R>>,
        pub tables: ReadOnly<Segment<R>>,
        pub table_texture: u64,
        /// In units of 16 bytes.
        pub table_words: u32,
        pub types: u32,
        pub terms: Lists<Term>,
        pub term_laws: Lists<TermLaw<R>>,
        pub relatives: Lists<Relative>,
        pub pair_scale: [R; 3],
        /// By index.
        pub standings: ReadOnly<Standing>,
        pub outside: Outside<R>,
        pub wide_outside: Outside<f64>,
        pub bodies: Bodies<R>,

        /// There are three copies of these two, a pitch apart: the present one, the one before, and one
        /// to write to. So a step reads what no thread changes, and a step that fails spoils nothing.
        pub positions: Pointer<Position<R>>,
        pub velocities: Pointer<Quad<R>>,
        pub anchors: Pointer<Position<R>>,
        pub forces: Pointer<Quad<R>>,
        /// These three are by index.
        pub images: Pointer<IVec3>,
        pub slots: Pointer<u32>,
        pub columns: ColumnPointers,
        pub count: u32,
        /// The count, rounded up to 32.
        pub pitch: u32,
        /// At a scale of 1.
        pub cell: Geometry<R>,
        pub wide_cell: Geometry<f64>,

        pub search: Search<R>,
        pub constraints: Clusters,
        pub dynamics: Dynamics<R>,
        pub methods: [Method<R>; MOST_METHODS],
        pub routine: Routine<R>,
        pub launch: Launching,
        pub report: Pointer<Report>,
        pub block_sums: Pointer<f64>,
        pub turn: Turn,
    }
}

layout! {
    /// Finding neighbours, and the working memory of a rung.
    pub(super) struct Search<R: Real> {
        pub grid: Grid,
        pub cell_width: Vec3,
        pub cell_counts: Pointer<u32>,
        pub cell_starts: Pointer<u32>,
        pub block_counts: Pointer<u32>,
        /// By slot: the cell, and a place in it.
        pub cell_places: Pointer<[u32; 2]>,
        /// The tags in each cell.
        pub cell_members: Pointer<u32>,
        /// The most particles in a cell that the length of a launch allows for.
        pub fullest_cell: u32,
        pub packing: Packing,
        pub packed_positions: Pointer<u32>,
        /// Verlet lists, or the sorted orders of pseudo-Verlet.
        pub neighbours: Pointer<u32>,
        pub neighbour_counts: Pointer<u32>,
        /// The entries that each list has room for.
        pub capacity: u32,
        /// The threads of each block that the tuned kernel gives particles to.
        pub busy_threads: u32,
        pub workspaces: Pointer<()>,
        pub partial_forces: Pointer<Quad<R>>,
        /// Also where the all-global layout sums its forces.
        pub partial_virials: Pointer<R>,
        pub reach: R,
        pub half_skin: R,
        pub cutoff: f64,
        pub skin: f64,
        /// The range of the box's scale that the cells serve.
        pub scales: [f64; 2],
        pub rebuild_every: u64,
    }
}

layout! {
    pub(super) struct Bodies<R: Real> {
        pub all: ReadOnly<Body<R>>,
        pub wide: ReadOnly<Body<f64>>,
        /// The numbers of each body's tally. On CUDA each block leaves its own.
        pub tallies: Pointer<u64>,
        pub resolution: f64,
    }
}

layout! {
    /// See [`crate::particles::routine::Routine`].
    pub(super) struct Routine<R: Real> {
        pub values: Pointer<f64>,
        pub narrow_values: Pointer<R>,
        pub columns: ReadOnly<R>,
        pub memories: Pointer<R>,
        /// One memory, with a row for each term of a reduction.
        pub block_sums: Pointer<f64>,
        pub block_pairs: Pointer<[f32; 2]>,
        pub seed: u64,
        pub rows: u32,
    }
}

layout! {
    pub(super) struct Clusters {
        pub members: Lists<u32>,
        pub distances: Lists<Constraint>,
        pub cluster_of: ReadOnly<u32>,
        pub workspace: Pointer<DVec3>,
        pub count: u32,
        pub tolerance: f64,
    }
}

layout! {
    pub(super) struct Dynamics<R: Real> {
        pub dt: R,
        pub longest_step: R,
        pub fire: Fire<f64>,
        pub barostat: Barostat<f64>,
        /// The units of [`Report::friction_heat`] in one of energy.
        pub per_heat: f64,
        pub seed: u64,
        pub remove_drift_every: u64,
    }
}

layout! {
    pub(super) struct Method<R: Real> {
        pub bath: Bath<f64>,
        pub friction: Friction<R>,
        pub thermostat: u32,
        pub watches_flow: bool,
        pub flow_grid: Grid,
        /// Null unless a flow is told from heat.
        pub flow: Pointer<FlowCell>,
    }
}

layout! {
    pub(super) struct FlowCell {
        /// In fixed point. They are 0 between fits.
        equations: [u64; size_of::<FlowEquations<f64>>() / size_of::<f64>()],
        coefficients: [DVec3; 4],
    }
}

layout! {
    /// What differs from launch to launch.
    pub(super) struct Launching {
        pub globals: Globals<f64>,
        pub progress: Progress,
        pub until: u64,
        pub barrier: [u64; 2],
        pub barrier_turn: u32,
        pub net_forces: bool,
        /// What the kernel `slice` does, and to which of that task's items.
        pub task: u32,
        pub slice: [u32; 2],
        /// By slot: what slices have summed.
        pub pair_sums: Pointer<()>,
    }
}

layout! {
    /// What only dispatches in turn need. Their wide numbers are pairs of floats.
    pub(super) struct Turn {
        pub votes: Pointer<Votes>,
        /// By method: what the control has decided.
        pub scalings: Pointer<Scaling<f64>>,
        /// These three are the memory of [`Search::neighbours`], [`Clusters::workspace`] and [`Args::block_sums`].
        pub lists: Pointer<ListEntries>,
        pub workspace: Pointer<[f32; 6]>,
        pub block_sums: Pointer<[f32; 2]>,
        pub rows: u32,
        /// Where this dispatch leaves its sums, and a bit for each of those.
        pub first_row: u32,
        pub sums: u64,
        /// The bits of [`Globals::kick`] after a step.
        pub kick: u64,
    }
}

layout! {
    /// What the threads of a step or a search tell the dispatch that ends it. That resets them to 0.
    pub(super) struct Votes {
        heat: u64,
        strayed: u32,
        /// The complement of the lowest index that blew up: in the drift, and in the constraints.
        culprit: u32,
        torn: u32,
        needed: u32,
        fullest_cell: u32,
    }
}

layout! {
    #[repr(align(16))]
    pub(super) struct ListEntries {
        slots: [u32; 4],
    }
}

layout! {
    #[derive(Pod, Zeroable)]
    pub(super) struct Progress {
        pub step: u64,
        /// Which copies of positions and velocities are the present and the previous.
        pub now: u32,
        pub before: u32,
        /// Neighbours must be found before the next step.
        pub stale: u32,
        pub status: u32,
    }
}

impl Progress {
    pub fn free(&self) -> u32 {
        if self.before == NO_COPY { (self.now + 1) % 3 } else { 3 - self.now - self.before }
    }
}

layout! {
    /// What a launch leaves for the host, and for the next launch.
    #[derive(Pod, Zeroable)]
    pub(super) struct Report {
        /// Of each copy.
        pub globals: [Globals<f64>; 3],
        pub sums: [Sums<f64>; MOST_METHODS],
        pub barrier: [u64; 2],
        /// A wrapping sum of integers, so that it does not depend on how steps are split over launches.
        pub friction_heat: u64,
        pub progress: Progress,
        pub barrier_turn: u32,
        /// The lowest index that blew up.
        pub culprit: u32,
        /// The room that an overflowing list or cell needs.
        pub needed: u32,
        pub queue: u32,
        /// The fullest cell, if that is over [`Search::fullest_cell`].
        pub fullest_cell: u32,
        /// Those among the dispatches in turn.
        pub searches: u32,
    }
}

/// The starts and the items of [`crate::particles::forces::molecules::Lists`].
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Lists<T>(pub ReadOnly<u32>, pub ReadOnly<T>);

impl<T: Layout> Layout for Lists<T> {
    fn describe() -> Type {
        let starts = Field { name: "starts", offset: offset_of!(Self, 0), kind: ReadOnly::<u32>::describe() };
        let items = Field { name: "items", offset: offset_of!(Self, 1), kind: ReadOnly::<T>::describe() };
        let item = std::any::type_name::<T>()
            .rsplit([':', '<', '>'])
            .find(|name| name.starts_with(char::is_uppercase));
        Type::structure::<Self>(format!("{}Lists", item.unwrap_or("Index")), vec![starts, items])
    }
}

// SAFETY: it holds only numbers, flags and pointers, all of which may be 0.
unsafe impl<R: Coordinate> Zeroable for Args<R> {}

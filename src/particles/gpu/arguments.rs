//! The structs that the particle kernels are given. `kernels/particles/state.cuh` has their twins.

use bytemuck::{Pod, Zeroable};

use super::sketch::Sketching;
use crate::base::real::Real;
use crate::device::{Declarations, DevicePointer as Pointer, Program};
use crate::particles::hands::Tether;
use crate::particles::molecules::{Relative, Term, TermLaw};
use crate::particles::potential::Law;
use crate::particles::space::Coordinate;
use crate::particles::steering::{Globals, Method, Sums};

pub(super) const NO_COPY: u32 = 3;

/// The values of [`Progress::status`].
pub(super) mod status {
    pub const DONE: u32 = 0;
    pub const CONVERGED: u32 = 1;
    pub const STALLED: u32 = 2;
    pub const RESIZED: u32 = 3;
    pub const FAULT: u32 = 4;
    pub const OVERFLOW: u32 = 5;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Progress {
    pub step: u64,
    /// Which of the three copies of positions and velocities are the present and the previous.
    pub now: u32,
    pub before: u32,
    pub stale: u32,
    pub status: u32,
}

impl Progress {
    pub fn free(&self) -> u32 {
        if self.before == NO_COPY { (self.now + 1) % 3 } else { 3 - self.now - self.before }
    }
}

/// What a launch leaves for the host, and for the next launch.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Report {
    pub globals: [Globals; 3],
    pub sums: Sums,
    pub barrier: [u64; 2],
    /// A wrapping sum of integers, so that it does not depend on how steps are split over launches.
    pub langevin_heat: i64,
    pub progress: Progress,
    pub barrier_turn: u32,
    pub culprit: u32,
    pub needed: u32,
    pub queue: u32,
    /// The fullest cell, if that is over [`Args::crowd`].
    pub crowd: u32,
    pub unused: u32,
}

/// Passed by value, so a slider's new value reaches the kernel with its next launch.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "R: Real")]
#[repr(C)]
pub(super) struct Args<R: Copy> {
    pub only_law: Law<R>,
    pub positions: Pointer,
    pub anchors: Pointer,
    pub velocities: Pointer,
    pub forces: Pointer,
    pub images: Pointer,
    pub slots: Pointer,
    pub origins: Pointer,
    pub report: Pointer,
    pub block_sums: Pointer,

    pub laws: Pointer,
    pub tables: Pointer,
    pub table_texture: u64,
    /// These five are each the starts and the items of lists.
    pub terms: [Pointer; 2],
    pub relatives: [Pointer; 2],
    pub term_laws: [Pointer; 2],
    pub members: [Pointer; 2],
    pub rods: [Pointer; 2],
    pub rattle_space: Pointer,
    pub cluster_of: Pointer,
    /// Null unless a flow is told from heat.
    pub flow: Pointer,
    /// By slot: the pair forces that slices have summed.
    pub tallies: Pointer,

    pub cell_counts: Pointer,
    pub cell_starts: Pointer,
    pub block_counts: Pointer,
    pub homes: Pointer,
    pub tenants: Pointer,
    pub sketches: Pointer,
    /// Verlet lists, or the sorted orders of pseudo-Verlet.
    pub neighbours: Pointer,
    pub neighbour_counts: Pointer,
    pub desks: Pointer,
    pub partial_forces: Pointer,
    /// Also where the all-global layout sums its forces.
    pub partial_virials: Pointer,

    pub globals: Globals,
    pub method: Method,
    pub progress: Progress,
    pub until: u64,
    pub barrier: [u64; 2],
    /// Lengths are those at a scale of 1.
    pub size: [f64; 3],
    pub period: [f64; 3],
    /// The units of [`Report::langevin_heat`] in one of energy.
    pub per_heat: f64,
    pub cutoff: f64,
    pub skin: f64,
    pub scales: [f64; 2],
    pub constraint_tolerance: f64,
    /// The length of one fraction, and its inverse.
    pub unit: [R; 3],
    pub per_length: [R; 3],
    pub gravity: [R; 3],
    /// The spread of Langevin's random velocity at unit mass.
    pub noise: [R; 3],
    pub pair_scale: [R; 3],
    pub wall_stiffness: R,
    pub leash: R,
    pub longest_step: R,
    pub reach: R,
    pub dt: R,
    pub retained: R,
    pub unused: R,
    pub count: u32,
    /// The count, rounded up to 32.
    pub pitch: u32,
    pub types: u32,
    /// In units of 16 bytes.
    pub table_words: u32,
    pub clusters: u32,
    /// The entries that each list has room for.
    pub capacity: u32,
    pub barrier_turn: u32,
    pub external: u32,
    pub net_forces: u32,
    pub most_sweeps: u32,
    pub cells: [u32; 3],
    pub walls: [u32; 3],
    /// The threads of each block that the tuned kernel gives particles to.
    pub busy_threads: u32,
    pub cell_width: [f32; 3],
    pub sketching: Sketching,
    pub flow_cells: [u32; 3],
    /// The most particles in a cell that the length of a launch allows for.
    pub crowd: u32,
    /// What the kernel `slice` does, and to which of that stage's items.
    pub stage: u32,
    pub slice: [u32; 2],
    /// Null without pins.
    pub pinned: Pointer,
    /// Without a spring, its index is no particle's.
    pub tether: Tether,
}

/// What the kernel `measure` leaves, for those that look at it: `kernels/particles/measured.cuh`.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub(super) struct Measured {
    pub positions: Pointer,
    pub whole_velocities: Pointer,
    pub forces: Pointer,
    pub velocities: Pointer,
    pub unit: [f64; 3],
    pub count: u32,
    pub unused: u32,
}

/// The equations of one cell of a flow in fixed point, and their solution.
pub(super) type FlowCell = ([i64; 22], [[f64; 3]; 4]);

/// The structs that `kernels/particles/state.cuh` needs.
pub(super) fn declarations<R: Coordinate>() -> Declarations {
    let mut declarations = Declarations::new();
    declarations.declare::<Law<R>>().declare::<Term>().declare::<Relative>().declare::<TermLaw<R>>();
    declarations
}

/// A particle program, which refuses to compile if its structs have other sizes than these.
pub(super) fn program<R: Coordinate>(file: &'static str) -> Program {
    Program::new(file, R::PRECISION)
        .with(&declarations::<R>())
        .define("ARGS_BYTES", size_of::<Args<R>>() as u32)
        .define("REPORT_BYTES", size_of::<Report>() as u32)
}

//! What the CPU keeps of the particles, and of a step on its way.

use std::sync::Arc;

use glam::IVec3;
use rayon::prelude::*;

use super::cell_pairs::SortedCells;
use super::lists::{CHUNK, Search, VerletLists};
use crate::base::vector::Vector;
use crate::laws::dynamics::body::Tally;
use crate::laws::dynamics::sums::ForceSums;
use crate::laws::dynamics::thermostat::Scaling;
use crate::laws::geometry::Geometry;
use crate::particles::backend::Measurement;
use crate::particles::grid::Grid;
use crate::particles::methods::flow::Flow;
use crate::particles::methods::globals::{Globals, MOST_METHODS};
use crate::particles::position::{Coordinate, Position, Quad};
use crate::particles::routine::Detail;
use crate::particles::setup::Setup;
use crate::particles::space::Space;
use crate::particles::stages::Purpose;
use crate::particles::state::{Kept, Packed};
use crate::scene::particles::Algorithm;
use crate::system::columns::{METHOD, PINNED};

/// Positions and velocities by slot: in the order of the last sort.
#[derive(Clone)]
pub(super) struct Phase<R: Coordinate> {
    pub positions: Vec<Position<R>>,
    pub velocities: Vec<Quad<R>>,
    pub globals: Globals<f64>,
}

/// How a particle's partners are found.
#[derive(Clone)]
pub(super) enum Neighbours {
    All,
    Lists(VerletLists),
    Cells(SortedCells),
}

#[derive(Clone)]
pub(super) struct Particles<R: Coordinate> {
    pub setup: Arc<Setup>,
    pub now: Phase<R>,
    /// Receives the next step; between steps, a look's whole velocities.
    pub next: Phase<R>,
    /// By slot: the positions that the neighbours were found from.
    pub anchors: Vec<Position<R>>,
    /// By index.
    pub images: Vec<IVec3>,
    /// By index; kept up only for molecules.
    pub slots: Vec<u32>,
    /// By slot, each with the particle's potential energy.
    pub forces: Vec<Quad<R>>,
    grid: Grid,
    /// The scale that the cells were laid out at, and the range that they serve.
    pub grid_scale: f64,
    pub scales: [f64; 2],
    pub neighbours: Neighbours,
    pub kept: Kept,
}

/// What the stages of a step or of a measurement hand on to each other.
pub(super) struct Step {
    pub purpose: Purpose,
    pub number: u64,
    /// Whether a minimiser's forces are to include those of constraints.
    pub net_forces: bool,
    pub globals: Globals<f64>,
    pub sums: Measurement,
    /// By method.
    pub flows: [Option<Flow>; MOST_METHODS],
    pub scalings: Vec<Scaling<f64>>,
    /// By body.
    pub tallies: Vec<Tally<f64>>,
    pub is_stale: bool,
    /// A routine's, and by slot its next memories.
    pub values: Vec<f64>,
    pub memories: Vec<f64>,
}

/// The slots from `first` on, for the stages that are fused into one pass.
pub(super) struct Chunk<'a, R: Coordinate> {
    pub first: usize,
    pub cell: Geometry<f64>,
    pub forces: &'a mut [Quad<R>],
    /// Both of the next step.
    pub positions: &'a mut [Position<R>],
    pub velocities: &'a mut [Quad<R>],
    pub outcome: Outcome,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub sums: ForceSums<f64>,
    pub tallies: Vec<Tally<f64>>,
    pub heat: f64,
    pub is_stale: bool,
    /// The lowest index of a particle that blew up.
    pub culprit: Option<usize>,
    pub memories: Vec<f64>,
}

impl Outcome {
    pub fn blame(&mut self, index: usize) {
        self.culprit = Some(self.culprit.map_or(index, |lowest| lowest.min(index)));
    }
}

/// The columns that every step may ask for.
#[derive(Clone, Copy)]
pub(super) struct Marks<'a> {
    pinned: Option<&'a [f64]>,
    methods: Option<&'a [f64]>,
}

impl Marks<'_> {
    #[inline(always)]
    pub fn is_pinned(self, index: usize) -> bool {
        self.pinned.is_some_and(|pinned| pinned[index] != 0.0)
    }

    #[inline(always)]
    pub fn method(self, index: usize) -> usize {
        self.methods.map_or(0, |methods| methods[index] as usize)
    }
}

impl<R: Coordinate> Particles<R> {
    /// Repeats the last search for neighbours, and then moves the particles on from there.
    pub fn new(setup: Arc<Setup>, packed: Packed<R>) -> Self {
        let (positions, velocities) = (packed.anchors.clone(), packed.velocities.clone());
        let now = Phase { positions, velocities, globals: packed.globals_at_anchors() };
        let (grid, scales) = setup.grid(packed.notes.grid_scale);
        let mut particles = Self {
            next: now.clone(),
            anchors: now.positions.clone(),
            images: packed.images.clone(),
            slots: setup.tags.in_id_order(&now.positions, 0..),
            forces: bytemuck::zeroed_vec(setup.count),
            grid,
            grid_scale: packed.notes.grid_scale,
            scales,
            neighbours: Neighbours::All,
            kept: packed.kept.clone().completed(&setup),
            now,
            setup,
        };
        particles.find_neighbours();
        particles.now.globals = packed.notes.globals;
        if !packed.is_at_anchors() {
            particles.now.positions = packed.positions_like(particles.setup.tags, &particles.anchors);
        }
        particles
    }

    pub fn step(&self, purpose: Purpose, number: u64, net_forces: bool) -> Step {
        let (globals, sums, flows) = (self.now.globals, Measurement::default(), Default::default());
        let tallies = vec![Tally::default(); self.setup.bodies.all.len()];
        let given =
            self.setup.routine.as_ref().map_or(&[][..], |routine| &routine.values[routine.registers.len()..]);
        Step {
            values: [&self.kept.registers, given].concat(),
            memories: Vec::new(),
            purpose,
            number,
            net_forces,
            globals,
            sums,
            flows,
            scalings: Vec::new(),
            tallies,
            is_stale: false,
        }
    }

    /// Whether the energies and virials of a step are read.
    pub fn wants_sums(&self, step: &Step) -> bool {
        step.purpose == Purpose::Measurement || self.setup.detail() > Detail::Forces
    }

    pub fn space(&self) -> Space {
        self.setup.space_under(&self.now.globals)
    }

    pub fn marks(&self) -> Marks<'_> {
        Marks { pinned: self.setup.columns.get(PINNED), methods: self.setup.columns.get(METHOD) }
    }

    #[inline(always)]
    pub fn index(&self, slot: usize) -> usize {
        self.setup.tags.index(&self.now.positions[slot])
    }

    /// Only for molecules.
    #[inline(always)]
    pub fn position_at(&self, index: u32) -> &Position<R> {
        &self.now.positions[self.slots[index as usize] as usize]
    }

    /// From the centre, in fractions.
    pub fn unwrapped(&self, slot: usize) -> Vector<f64> {
        self.now.positions[slot].unwrapped(&self.anchors[slot], self.images[self.index(slot)])
    }

    /// A rigid molecule lies at its first particle.
    pub fn place_in_flow(&self, slot: usize) -> [i32; 3] {
        let fellows = self.setup.constraints.as_ref().and_then(|all| all.fellows(self.index(slot)));
        fellows.map_or(&self.now.positions[slot], |members| self.position_at(members[0])).coarse()
    }

    pub fn partners_each(&self) -> f64 {
        if matches!(self.neighbours, Neighbours::All) {
            self.setup.count as f64
        } else {
            self.setup.neighbours()
        }
    }

    pub fn regrid(&mut self) {
        self.grid_scale = self.now.globals.scale;
        (self.grid, self.scales) = self.setup.grid(self.grid_scale);
        self.find_neighbours();
    }

    pub fn find_neighbours(&mut self) {
        let tags = self.setup.tags;
        let crossed = self.now.positions.par_iter().zip(&self.anchors).with_min_len(16 * CHUNK).filter_map(
            |(position, anchor)| {
                Some((tags.index(position), position.image(anchor, IVec3::ZERO)))
                    .filter(|(_, turns)| *turns != IVec3::ZERO)
            },
        );
        crossed.collect::<Vec<_>>().into_iter().for_each(|(index, turns)| self.images[index] += turns);
        let space = self.setup.space.scaled(self.now.globals.scale);
        self.now.globals.built_scale = self.now.globals.scale;
        self.neighbours = match self.setup.algorithm {
            Algorithm::NoCutoff | Algorithm::AllPairs => Neighbours::All,
            Algorithm::Verlet | Algorithm::Tuned => {
                let starts = (self.setup.algorithm == Algorithm::Tuned).then(|| self.sort());
                let mut lists = match std::mem::replace(&mut self.neighbours, Neighbours::All) {
                    Neighbours::Lists(old) => old,
                    _ => VerletLists::default(),
                };
                let cells = starts.as_deref().map(|starts| (&self.grid, starts));
                let (setup, positions, slots) = (&*self.setup, &self.now.positions[..], &self.slots[..]);
                lists.rebuild(&Search { setup, space: &space, positions, slots, cells });
                Neighbours::Lists(lists)
            }
            Algorithm::CellPairs | Algorithm::PseudoVerlet => {
                let starts = self.sort();
                Neighbours::Cells(SortedCells::new(&self.now.positions, &space, self.grid, starts))
            }
        };
        self.anchors.clone_from(&self.now.positions);
    }

    /// A stable counting sort by cell. Returns each cell's first slot, and the end.
    fn sort(&mut self) -> Vec<u32> {
        let Self { now, next, grid, slots, .. } = self;
        let tags = self.setup.tags;
        let cells: Vec<u32> = now
            .positions
            .par_iter()
            .with_min_len(16 * CHUNK)
            .map(|at| grid.cell_of(at.coarse()) as u32)
            .collect();
        let (mut starts, mut sources) = (vec![0u32; grid.len() + 2], vec![0u32; cells.len()]);
        cells.iter().for_each(|&cell| starts[cell as usize + 2] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        for (from, &cell) in (0..).zip(&cells) {
            let to = &mut starts[cell as usize + 1];
            sources[*to as usize] = from;
            *to += 1;
        }
        let moves =
            (&mut next.positions, &mut next.velocities, &sources).into_par_iter().with_min_len(16 * CHUNK);
        moves.for_each(|(position, velocity, &from)| {
            *position = now.positions[from as usize];
            *velocity = now.velocities[from as usize];
        });
        if self.setup.molecules.is_some() {
            (0..).zip(&next.positions).for_each(|(slot, position)| slots[tags.index(position)] = slot);
        }
        next.globals = now.globals;
        std::mem::swap(now, next);
        starts.pop();
        starts
    }
}

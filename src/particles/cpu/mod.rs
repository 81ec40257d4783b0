//! Particles on all cores of the CPU.
//!
//! Work is cut into chunks of a fixed size and sums are merged in their order, so the number of
//! threads changes no bit.

mod cell_pairs;
mod descent;
mod forces;
mod hands;
mod histograms;
mod lanes;
mod lists;
mod motion;
mod pairs;
mod portrait;
mod stored;

use std::sync::Arc;

use glam::{DVec3, IVec3};
use rayon::prelude::*;

use super::backend::{Backend, Brief, Packed, Slices, State, in_id_order};
use super::grid::Grid;
use super::hands::{Ball, Dab, Found};
use super::setup::Setup;
use super::space::{Coordinate, Position, Quad, Space, parts, quad};
use super::steering::{Globals, Halt, Sums};
use super::stored::Stored;
use super::structure::Survey;
use crate::base::error::Result;
use crate::frame::{Beads, Census};
use crate::scene::particles::Algorithm;
use cell_pairs::SortedCells;
pub(super) use lanes::Vectorised;
use lists::{Search, VerletLists};

const CHUNK: usize = 256;

/// The number of a chunk, and its part of two arrays.
type Chunk<'a, A, B> = (usize, (&'a mut [A], &'a mut [B]));

/// Positions and velocities by slot: in the order of the last sort.
#[derive(Clone)]
struct Phase<R: Coordinate> {
    positions: Vec<Position<R>>,
    velocities: Vec<Quad<R>>,
    globals: Globals,
}

/// How a particle's partners are found.
#[derive(Clone)]
enum Neighbours {
    All,
    Lists(VerletLists),
    Cells(SortedCells),
}

#[derive(Clone)]
pub(super) struct Cpu<R: Coordinate> {
    setup: Arc<Setup>,
    now: Phase<R>,
    /// Receives the next step; between steps, a look's whole velocities.
    next: Phase<R>,
    before: Phase<R>,
    has_before: bool,
    /// By slot: the positions that the neighbours were found from.
    anchors: Vec<Position<R>>,
    /// By index.
    images: Vec<IVec3>,
    /// By index; kept up only for molecules.
    slots: Vec<u32>,
    origins: Option<Vec<DVec3>>,
    /// By slot, each with the particle's potential energy.
    forces: Vec<Quad<R>>,
    grid: Grid,
    /// The scale that the cells were laid out at, and the range that they serve.
    grid_scale: f64,
    scales: [f64; 2],
    neighbours: Neighbours,
    measured: Option<Sums>,
}

impl<R: Vectorised> Cpu<R> {
    pub fn new(setup: Arc<Setup>, packed: Packed<R>, globals: Globals) -> Self {
        Self::on_grid(setup, packed, globals, globals.scale)
    }

    fn on_grid(setup: Arc<Setup>, packed: Packed<R>, globals: Globals, grid_scale: f64) -> Self {
        let now = Phase { positions: packed.positions, velocities: packed.velocities, globals };
        let (grid, scales) = setup.grid(grid_scale);
        let mut cpu = Self {
            next: now.clone(),
            before: now.clone(),
            has_before: false,
            anchors: now.positions.clone(),
            images: packed.images,
            slots: in_id_order(&now.positions, 0..),
            origins: None,
            forces: bytemuck::zeroed_vec(setup.count),
            grid,
            grid_scale,
            scales,
            neighbours: Neighbours::All,
            measured: None,
            now,
            setup,
        };
        cpu.find_neighbours();
        cpu
    }

    fn space(&self) -> Space {
        self.setup.space.scaled(self.now.globals.scale)
    }

    /// The length of one fraction along each axis.
    fn unit(space: &Space) -> DVec3 {
        space.period() / R::SPAN
    }

    fn find_neighbours(&mut self) {
        let crossed = self.now.positions.par_iter().zip(&self.anchors).with_min_len(16 * CHUNK).filter_map(
            |(position, anchor)| {
                Some((position.index(), position.image(anchor, IVec3::ZERO)))
                    .filter(|(_, turns)| *turns != IVec3::ZERO)
            },
        );
        crossed.collect::<Vec<_>>().into_iter().for_each(|(index, turns)| self.images[index] += turns);
        let space = self.space();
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
        self.measured = None;
    }

    /// A stable counting sort by cell. Returns each cell's first slot, and the end.
    fn sort(&mut self) -> Vec<u32> {
        let Self { now, next, grid, slots, .. } = self;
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
            (sources[*to as usize], *to) = (from, *to + 1);
        }
        let moves =
            (&mut next.positions, &mut next.velocities, &sources).into_par_iter().with_min_len(16 * CHUNK);
        moves.for_each(|(position, velocity, &from)| {
            (*position, *velocity) = (now.positions[from as usize], now.velocities[from as usize]);
        });
        if self.setup.molecules.is_some() {
            (0..).zip(&next.positions).for_each(|(slot, position)| slots[position.index()] = slot);
        }
        next.globals = now.globals;
        std::mem::swap(now, next);
        starts.pop();
        starts
    }

    fn take_step(&mut self, step: u64) -> std::result::Result<(), Halt> {
        self.measured = None;
        let (setup, mut globals) = (self.setup.clone(), self.now.globals);
        let mut sums =
            if setup.method.piston > 0.0 { self.sum_forces::<true>() } else { self.sum_forces::<false>() };
        sums = sums.merge(self.constrain_velocities(setup.method.piston > 0.0, true));
        let watches = setup.method.needs_temperature(setup.integrator)
            && setup.method.watches_flow(step, globals.flowing != 0, globals.kick);
        let flow = watches.then(|| self.fit_flow(&mut sums)).flatten();
        let mut steering = setup.method.unsteered();
        if setup.method.is_steered(setup.integrator, step) {
            let steered =
                setup.method.steer(setup.integrator, &sums.merge(self.sum_motion()), step, &mut globals);
            steering = steered.inspect_err(|_| self.now.globals = globals)?;
        }
        let stale = self.take_drift(step, &steering, flow.as_ref(), globals)?;
        std::mem::swap(&mut self.before, &mut self.now);
        std::mem::swap(&mut self.now, &mut self.next);
        self.has_before = true;
        let every = setup.method.rebuild_every;
        if (every == 0 && stale) || (step + 1).is_multiple_of(every) {
            self.find_neighbours();
        }
        Ok(())
    }

    /// Forces, whole velocities and all sums. Under FIRE, `net` adds the constraints' forces.
    fn evaluate(&mut self, net: bool) -> Sums {
        let mut sums = self.sum_forces::<true>().merge(self.constrain_velocities(true, net));
        self.fit_flow(&mut sums);
        sums.merge(self.sum_motion()).merge(self.sum_places())
    }

    fn unpack(&self, positions: &[Position<R>], velocities: &[Quad<R>], globals: Globals) -> State {
        let packed = Packed {
            positions: positions.to_vec(),
            velocities: velocities.to_vec(),
            images: self.images.clone(),
        };
        State::unpack(&self.setup, &packed, &self.anchors, globals)
    }
}

impl<R: Vectorised> Backend for Cpu<R> {
    fn advance(&mut self, step: &mut u64, until: u64) -> Result<Halt> {
        // From inside the pool, handing out work is far cheaper than from outside.
        Ok(rayon::scope(|_| {
            while *step < until {
                if let Err(halt) = self.take_step(*step) {
                    return halt;
                }
                *step += 1;
                if !(self.scales[0]..=self.scales[1]).contains(&self.now.globals.scale) {
                    return Halt::Resized;
                }
            }
            Halt::Done
        }))
    }

    fn globals(&self) -> Globals {
        self.now.globals
    }

    fn fork(&self) -> Result<Box<dyn Backend>> {
        Ok(Box::new(self.clone()))
    }

    fn stored(&self) -> Result<Stored> {
        Ok(self.held().stored())
    }

    fn regrid(&mut self) -> Result<()> {
        self.grid_scale = self.now.globals.scale;
        (self.grid, self.scales) = self.setup.grid(self.grid_scale);
        self.find_neighbours();
        Ok(())
    }

    fn reconfigure(&mut self, setup: Arc<Setup>, shift: DVec3) -> Result<()> {
        self.measure()?;
        for (stored, whole) in self.now.velocities.iter_mut().zip(&self.next.velocities) {
            let (velocity, inverse_mass) = parts(whole);
            *stored = quad(velocity + shift, inverse_mass);
        }
        self.now.globals = self.now.globals.reconfigured(&setup.method);
        (self.setup, self.has_before) = (setup, false);
        self.regrid()
    }

    fn move_tether(&mut self, setup: Arc<Setup>) {
        (self.setup, self.has_before, self.measured) = (setup, false, None);
    }

    fn brush(&mut self, dab: &Dab) -> Result<()> {
        self.measure().map(|_| self.apply_dab(dab))
    }

    fn find(&mut self, ball: Ball, index: Option<usize>) -> Result<Vec<Found>> {
        self.measure().map(|_| self.find_particles(ball, index))
    }

    fn set_origins(&mut self, origins: Option<&[DVec3]>) -> Result<()> {
        (self.origins, self.measured) = (origins.map(<[DVec3]>::to_vec), None);
        Ok(())
    }

    fn has_origins(&self) -> bool {
        self.origins.is_some()
    }

    fn measure(&mut self) -> Result<Sums> {
        let sums = self.measured.unwrap_or_else(|| self.evaluate(true));
        Ok(*self.measured.insert(sums))
    }

    fn look(&mut self) -> Result<(State, Vec<DVec3>)> {
        self.evaluate(false);
        self.measured = None;
        let state = self.unpack(
            &self.now.positions,
            &self.next.velocities,
            Globals { kick: 0.0, ..self.now.globals },
        );
        Ok((state, in_id_order(&self.now.positions, self.forces.iter().map(|force| parts(force).0))))
    }

    fn previous(&mut self) -> Result<Option<State>> {
        Ok(self
            .has_before
            .then(|| self.unpack(&self.before.positions, &self.before.velocities, self.before.globals)))
    }

    fn portrait(&mut self, brief: &Brief) -> Result<(Beads, Option<Census>)> {
        self.measure().map(|sums| self.make_beads(brief, &sums))
    }

    fn census(&mut self, survey: &Survey) -> Result<Census> {
        Ok(survey.take(&self.now.positions).1)
    }

    fn count_distances(&mut self, stride: usize, range: f64) -> Result<Vec<u64>> {
        Ok(histograms::distances(&self.now.positions, Self::unit(&self.space()), stride, range))
    }

    fn count_speeds(&mut self, range: f64) -> Result<Vec<u64>> {
        self.measure()?;
        Ok(histograms::speeds(&self.next.velocities, range))
    }

    fn count_slices(&mut self, slices: Slices) -> Result<Vec<u64>> {
        Ok(histograms::slices(&self.now.positions, slices))
    }
}

/// Merges the sums of chunks in their order.
fn merged(sums: impl IndexedParallelIterator<Item = Sums>) -> Sums {
    sums.collect::<Vec<_>>().into_iter().fold(Sums::default(), Sums::merge)
}

//! What the particle model needs of the CPU and of CUDA.

use std::sync::Arc;

use glam::{DVec3, IVec3};

use super::hands::{Ball, Dab, Found};
use super::setup::Setup;
use super::space::{Coordinate, Position, Quad, parts, quad};
use super::steering::{Globals, Halt, Sums};
use super::stored::Stored;
use super::structure::Survey;
use super::{cpu, gpu};
use crate::base::error::Result;
use crate::compute::{Compute, Precision};
use crate::frame::{Beads, Census, Structure};
use crate::scene::view::Colouring;
use crate::system::System;

/// Particles in motion under one [`Setup`].
///
/// Between steps a backend holds positions and the velocities of half a step before, with lists
/// that are valid for those positions. So a look can compute forces, and from them whole
/// velocities, without changing anything.
pub(crate) trait Backend: Send {
    fn advance(&mut self, step: &mut u64, until: u64) -> Result<Halt>;

    fn globals(&self) -> Globals;

    /// A copy that goes on with the same bits.
    fn fork(&self) -> Result<Box<dyn Backend>>;

    /// All that a checkpoint needs to go on with the same bits.
    fn stored(&self) -> Result<Stored>;

    /// Lays out the cells anew, after [`Halt::Resized`].
    fn regrid(&mut self) -> Result<()>;

    /// Goes on under a setup with the same particles and walls, adding `shift` to every velocity.
    fn reconfigure(&mut self, setup: Arc<Setup>, shift: DVec3) -> Result<()>;

    /// Goes on under a setup that differs only in the tether, which both have.
    fn move_tether(&mut self, setup: Arc<Setup>);

    fn brush(&mut self, dab: &Dab) -> Result<()>;

    /// The particles in `ball` and the one at `index`, in any order. It only looks.
    fn find(&mut self, ball: Ball, index: Option<usize>) -> Result<Vec<Found>>;

    /// Has `measure` sum the squared displacements from these places, which are like [`State`]'s.
    fn set_origins(&mut self, origins: Option<&[DVec3]>) -> Result<()>;

    fn has_origins(&self) -> bool;

    /// The sums of the present step. The methods below that need it call it themselves.
    fn measure(&mut self) -> Result<Sums>;

    /// The present state with whole velocities, and the forces without those of constraints.
    fn look(&mut self) -> Result<(State, Vec<DVec3>)>;

    /// The state one step before the present, unless that was under another setup.
    fn previous(&mut self) -> Result<Option<State>>;

    /// The beads, and the census of the brief's survey.
    fn portrait(&mut self, brief: &Brief) -> Result<(Beads, Option<Census>)>;

    /// Plain beads, for a colouring that needs no survey.
    fn beads(&mut self, colouring: Colouring, by_id: bool) -> Result<Beads> {
        Ok(self.portrait(&Brief { colouring, by_id, survey: None, hide_perfect: false })?.0)
    }

    fn census(&mut self, survey: &Survey) -> Result<Census>;

    /// Counts the distances from every `stride`-th particle to all others, in [`BINS`] up to `range`.
    fn count_distances(&mut self, stride: usize, range: f64) -> Result<Vec<u64>>;

    fn count_speeds(&mut self, range: f64) -> Result<Vec<u64>>;

    fn count_slices(&mut self, slices: Slices) -> Result<Vec<u64>>;
}

pub(crate) const BINS: usize = 128;

/// A stretch of an axis, to be cut into [`BINS`]. Lengths are in 2⁻³² periods, and wrap round.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Slices {
    pub axis: u32,
    pub start: i32,
    pub width: u64,
}

/// What the beads of a picture are to show.
pub(crate) struct Brief {
    pub colouring: Colouring,
    /// Only then are the beads sure to be in order of id, and in host memory.
    pub by_id: bool,
    /// Needed to colour by coordination or structure, and to hide the crystal.
    pub survey: Option<Survey>,
    pub hide_perfect: bool,
}

impl Brief {
    pub fn hidden(&self, census: Option<Census>) -> Option<Structure> {
        census.filter(|_| self.hide_perfect).map(|census| census.perfect())
    }
}

pub(crate) fn start(
    compute: &Compute,
    setup: Arc<Setup>,
    system: &System,
    state: &State,
) -> Result<Box<dyn Backend>> {
    fn in_precision<R: cpu::Vectorised>(
        compute: &Compute,
        setup: Arc<Setup>,
        system: &System,
        state: &State,
    ) -> Result<Box<dyn Backend>> {
        let packed = Packed::<R>::new(&setup, system, state);
        Ok(match compute {
            Compute::Cpu { .. } => Box::new(cpu::Cpu::new(setup, packed, state.globals)),
            Compute::Cuda(gpu) => Box::new(gpu::Cuda::new(gpu, setup, &packed, state.globals)?),
        })
    }
    setup.require_memory(compute)?;
    match setup.precision {
        Precision::Single => in_precision::<f32>(compute, setup, system, state),
        Precision::Double => in_precision::<f64>(compute, setup, system, state),
    }
}

/// Where the particles are and how they move, in order of id and in no backend's form.
#[derive(Clone)]
pub(crate) struct State {
    /// Unwrapped, in sides of the box from its centre.
    pub places: Vec<DVec3>,
    pub velocities: Vec<DVec3>,
    pub globals: Globals,
}

impl State {
    pub fn of(system: &System, dimension: usize, globals: Globals) -> Self {
        let flatten = |vector: DVec3| if dimension == 2 { vector.with_z(0.0) } else { vector };
        let (center, particles) = (system.center(), system.particles.iter());
        Self {
            places: particles
                .clone()
                .map(|particle| flatten((particle.position - center) / system.size))
                .collect(),
            velocities: particles.map(|particle| flatten(particle.velocity)).collect(),
            globals,
        }
    }

    /// Unpacks a backend's arrays. `anchors` may be in another order than the rest.
    pub fn unpack<R: Coordinate>(
        setup: &Setup,
        packed: &Packed<R>,
        anchors: &[Position<R>],
        globals: Globals,
    ) -> Self {
        let anchors = in_id_order(anchors, anchors.iter().copied());
        let sides = setup.space.period() / setup.space.size;
        let places = packed
            .positions
            .iter()
            .map(|at| at.unwrapped(&anchors[at.index()], packed.images[at.index()]) * sides);
        let velocities = packed.velocities.iter().map(|velocity| parts(velocity).0);
        Self {
            places: in_id_order(&packed.positions, places),
            velocities: in_id_order(&packed.positions, velocities),
            globals,
        }
    }
}

/// A [`State`] as backends store it.
pub(crate) struct Packed<R: Coordinate> {
    pub positions: Vec<Position<R>>,
    pub velocities: Vec<Quad<R>>,
    /// By index, not by slot: the periodic image that each particle's anchor lies in.
    pub images: Vec<IVec3>,
}

impl<R: Coordinate> Packed<R> {
    fn new(setup: &Setup, system: &System, state: &State) -> Self {
        let periods = setup.space.size / setup.space.period();
        let particles = system.particles.iter();
        let (positions, images) = particles
            .clone()
            .enumerate()
            .map(|(index, particle)| Position::new(state.places[index] * periods, index, particle.kind))
            .unzip();
        let velocities = particles
            .zip(&state.velocities)
            .map(|(particle, velocity)| quad(*velocity, system.mass(particle).recip()))
            .collect();
        Self { positions, velocities, images }
    }
}

/// `values`, which are in the order of `positions`, sorted by their particles' ids.
pub(crate) fn in_id_order<R: Coordinate, T: bytemuck::Zeroable>(
    positions: &[Position<R>],
    values: impl Iterator<Item = T>,
) -> Vec<T> {
    let mut sorted = bytemuck::zeroed_vec(positions.len());
    positions.iter().zip(values).for_each(|(position, value)| sorted[position.index()] = value);
    sorted
}

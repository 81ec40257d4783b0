//! The particles' positions and velocities, on their way into and out of a backend.
//!
//! A checkpoint stores a backend's arrays as they are: fixed-point positions, velocities of half a step
//! before, and the anchors, from which the same neighbour lists can be built again.

use bytemuck::Pod;
use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

use super::methods::globals::Globals;
use super::position::{Coordinate, Position, Quad, Tags};
use super::setup::Setup;
use crate::base::error::Result;
use crate::base::vector::Vector;
use crate::compute::Precision;
use crate::formats::checkpoint::{Number, Reader, Section};
use crate::laws::geometry::Strained;
use crate::system::System;

/// Where the particles are and how they move, in order of id and in no backend's form.
#[derive(Clone)]
pub(crate) struct State {
    /// Unwrapped, in sides of the box from its centre.
    pub places: Vec<DVec3>,
    pub velocities: Vec<DVec3>,
    pub globals: Globals<f64>,
    pub kept: Kept,
}

/// What a routine carries from step to step. What is empty begins as the routine has it.
#[derive(Clone, Default)]
pub(crate) struct Kept {
    pub registers: Vec<f64>,
    /// One after the other, each in order of id.
    pub memories: Vec<f64>,
}

impl Kept {
    /// With all that the setup's routine needs, and no more.
    pub fn completed(mut self, setup: &Setup) -> Self {
        let Some(routine) = &setup.routine else { return Self::default() };
        if self.registers.len() != routine.registers.len() || ![0.0, 1.0].contains(&self.registers[1]) {
            self.registers = routine.values[..routine.registers.len()].into();
            self.registers[1] = 0.0;
        }
        self.memories.resize(routine.memories.len() * setup.count, 0.0);
        self
    }
}

impl State {
    pub fn of(system: &System, dimension: usize, globals: Globals<f64>) -> Self {
        let flatten = |vector: DVec3| if dimension == 2 { vector.with_z(0.0) } else { vector };
        let (cell, center, particles) = (system.cell(), system.center(), &system.particles);
        Self {
            places: particles.iter().map(|one| flatten(cell.in_edges(one.position - center))).collect(),
            velocities: particles.iter().map(|one| flatten(one.velocity)).collect(),
            globals,
            kept: Kept::default(),
        }
    }
}

/// A [`State`] as backends keep it, by slot: in the order of the last sort.
#[derive(Clone)]
pub(crate) struct Packed<R: Coordinate> {
    pub positions: Vec<Position<R>>,
    pub velocities: Vec<Quad<R>>,
    /// The positions that the neighbours were found from. [`Self::unpack`] takes them in any order.
    pub anchors: Vec<Position<R>>,
    /// By index, not by slot: the periodic image that each particle's anchor lies in.
    pub images: Vec<IVec3>,
    pub notes: Notes,
    pub kept: Kept,
}

/// What a backend's next steps depend on, beside its setup and its arrays.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Notes {
    pub globals: Globals<f64>,
    /// The box's scale when the cells were laid out.
    pub grid_scale: f64,
    /// On a GPU: the room that the last overflow of a list or cell asked for.
    pub room: u32,
    /// On a GPU: the heat of friction in fixed point, high word first, which `globals.heat` leaves out.
    pub fixed_heat: (i64, u64),
}

impl Notes {
    pub fn of(globals: Globals<f64>) -> Self {
        Self { globals, grid_scale: globals.scale, room: 0, fixed_heat: (0, 0) }
    }
}

/// A [`Packed`] of any precision, as sections with their records.
pub(crate) struct Stored {
    pub notes: Notes,
    pub sections: Vec<(Section, Vec<u8>)>,
}

pub(super) fn section<T: Pod>(name: &str, number: Number, width: u32, records: &[T]) -> (Section, Vec<u8>) {
    (Section::new(name, number, width, records.len()), bytemuck::cast_slice(records).to_vec())
}

/// Those of a coordinate and of a velocity.
fn numbers(precision: Precision) -> (Number, Number) {
    if precision == Precision::Single { (Number::I32, Number::F32) } else { (Number::I64, Number::F64) }
}

impl<R: Coordinate> Packed<R> {
    pub fn new(setup: &Setup, system: &System, state: &State) -> Self {
        let (periods, particles) = (setup.space.size / setup.space.period(), system.particles.iter());
        let tags = particles.clone().enumerate().map(|(index, particle)| setup.tags.of(index, particle.kind));
        let (positions, images): (Vec<_>, _) =
            state.places.iter().zip(tags).map(|(place, tag)| Position::new(place * periods, tag)).unzip();
        let velocities = particles.zip(&state.velocities);
        let velocities =
            velocities.map(|(one, &velocity)| Quad::new(Vector::of(velocity), system.inertia(one).recip()));
        let (size, slopes) = (Vector::of(setup.space.size), Vector::of(setup.space.slopes));
        let frame = Strained { size, slopes, center: Vector::default(), stretch: 1.0 };
        let frame = if state.globals.frame.size.x > 0.0 { state.globals.frame } else { frame };
        let frame = if setup.reshapes() { frame } else { Strained::default() };
        let (notes, kept) = (
            Notes::of(Globals { built_scale: state.globals.scale, frame, ..state.globals }),
            state.kept.clone(),
        );
        Self { anchors: positions.clone(), positions, velocities: velocities.collect(), images, notes, kept }
    }

    pub fn unpack(&self, setup: &Setup) -> State {
        let (tags, sides) = (setup.tags, setup.space.period() / setup.space.size / R::SPAN);
        let anchors = tags.in_id_order(&self.anchors, self.anchors.iter().copied());
        let place = |at: &Position<R>| {
            at.unwrapped(&anchors[tags.index(at)], self.images[tags.index(at)]).wide() * sides
        };
        State {
            places: tags.in_id_order(&self.positions, self.positions.iter().map(place)),
            velocities: tags
                .in_id_order(&self.positions, self.velocities.iter().map(|whole| whole.xyz.wide())),
            globals: self.notes.globals,
            kept: self.kept.clone(),
        }
    }

    /// The globals at the last search for neighbours, as far as that search depended on them.
    pub fn globals_at_anchors(&self) -> Globals<f64> {
        Globals { scale: self.notes.globals.built_scale, ..self.notes.globals }
    }

    pub fn is_at_anchors(&self) -> bool {
        bytemuck::cast_slice::<_, u8>(&self.positions) == bytemuck::cast_slice::<_, u8>(&self.anchors)
    }

    /// The present positions, in the order that a backend has given the `anchors`.
    pub fn positions_like(&self, tags: Tags, anchors: &[Position<R>]) -> Vec<Position<R>> {
        let by_index = tags.in_id_order(&self.positions, self.positions.iter().copied());
        anchors.iter().map(|anchor| by_index[tags.index(anchor)]).collect()
    }

    pub fn stored(&self, tags: Tags) -> Stored {
        let (fraction, real) = numbers(R::PRECISION);
        let order: Vec<u32> = self.positions.iter().map(|position| tags.index(position) as u32).collect();
        let bare =
            |positions: &[Position<R>]| positions.iter().map(|position| position.at).collect::<Vec<_>>();
        let mut sections = vec![
            section("order", Number::U32, 1, &order),
            section("positions", fraction, 3, &bare(&self.positions)),
            section("anchors", fraction, 3, &bare(&self.anchors)),
            section("velocities", real, 4, &self.velocities),
            section("images", Number::I32, 3, &self.images),
        ];
        let kept = [("registers", &self.kept.registers), ("memories", &self.kept.memories)].into_iter();
        sections.extend(
            kept.filter(|(_, all)| !all.is_empty()).map(|(name, all)| section(name, Number::F64, 1, all)),
        );
        Stored { notes: self.notes, sections }
    }

    pub fn read(reader: &Reader, system: &System, tags: Tags, notes: Notes) -> Result<Self> {
        let scales = [notes.globals.scale, notes.globals.built_scale, notes.grid_scale];
        if !scales.iter().all(|scale| (0.5..2.0).contains(&(scale / scales[0])) && *scale > 0.0) {
            return Err(reader.damaged("the box has an impossible scale"));
        }
        let ((fraction, real), count) = (numbers(R::PRECISION), system.particles.len());
        let order: Vec<u32> = reader.read_all("order", Number::U32, 1)?;
        let mut seen = vec![false; count];
        let is_new =
            |&index: &u32| seen.get_mut(index as usize).is_some_and(|seen| !std::mem::replace(seen, true));
        if order.len() != count || !order.iter().all(is_new) {
            return Err(reader.damaged("`order` does not name each particle once"));
        }
        let tagged = |name| -> Result<Vec<Position<R>>> {
            let tags =
                order.iter().map(|&index| tags.of(index as usize, system.particles[index as usize].kind));
            let coordinates = reader.read_all(name, fraction, 3)?.into_iter().zip(tags);
            Ok(coordinates.map(|(at, tag)| Position::tagged(at, tag)).collect())
        };
        let (positions, anchors) = (tagged("positions")?, tagged("anchors")?);
        let velocities: Vec<Quad<R>> = reader.read_all("velocities", real, 4)?;
        let images: Vec<IVec3> = reader.read_all("images", Number::I32, 3)?;
        if [positions.len(), anchors.len(), velocities.len(), images.len()] != [count; 4] {
            return Err(reader.damaged("its sections differ in the number of particles"));
        }
        let numbers =
            |name| reader.section(name).map_or(Ok(Vec::new()), |_| reader.read_all(name, Number::F64, 1));
        let kept = Kept { registers: numbers("registers")?, memories: numbers("memories")? };
        Ok(Self { positions, velocities, anchors, images, notes, kept })
    }
}

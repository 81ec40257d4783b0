//! A backend's arrays in a checkpoint.
//!
//! They are stored as they are: fixed-point positions, velocities of half a step before, and the
//! anchors, from which the same neighbour lists can be built again.

use std::sync::Arc;

use bytemuck::Pod;
use glam::IVec3;
use serde::{Deserialize, Serialize};

use super::backend::{self, Backend, Packed, State, in_id_order};
use super::setup::Setup;
use super::space::{Coordinate, Position, Quad};
use super::steering::Globals;
use super::{cpu, gpu};
use crate::base::error::Result;
use crate::compute::{Compute, Precision};
use crate::formats::checkpoint::{Number, Reader, Section};
use crate::system::System;

/// What a backend's next steps depend on, beside its setup and its arrays.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Notes {
    pub globals: Globals,
    /// The box's scale when the cells were laid out.
    pub grid_scale: f64,
    /// CUDA: the room that the last overflow of a list or cell asked for.
    pub room: u32,
    /// CUDA: Langevin's heat in fixed point, high word first, which `globals.heat` leaves out.
    pub fixed_heat: (i64, u64),
}

/// A backend's state, by slot.
pub(crate) struct Held<R: Coordinate> {
    pub packed: Packed<R>,
    pub anchors: Vec<Position<R>>,
    pub notes: Notes,
}

/// The same in any precision, as sections with their records.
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

impl<R: Coordinate> Held<R> {
    pub fn stored(self) -> Stored {
        let (fraction, real) = numbers(R::PRECISION);
        let Packed { positions, velocities, images } = &self.packed;
        let order: Vec<u32> = positions.iter().map(|position| position.index() as u32).collect();
        let bare =
            |positions: &[Position<R>]| positions.iter().map(|position| position.at).collect::<Vec<_>>();
        let sections = vec![
            section("order", Number::U32, 1, &order),
            section("positions", fraction, 3, &bare(positions)),
            section("anchors", fraction, 3, &bare(&self.anchors)),
            section("velocities", real, 4, velocities),
            section("images", Number::I32, 3, images),
        ];
        Stored { notes: self.notes, sections }
    }

    fn read(reader: &Reader, system: &System, notes: Notes) -> Result<Self> {
        let ((fraction, real), count) = (numbers(R::PRECISION), system.particles.len());
        let order: Vec<u32> = reader.read_all("order", Number::U32, 1)?;
        let mut seen = vec![false; count];
        let is_new =
            |&index: &u32| seen.get_mut(index as usize).is_some_and(|seen| !std::mem::replace(seen, true));
        if order.len() != count || !order.iter().all(is_new) {
            return Err(reader.damaged("`order` does not name each particle once"));
        }
        let tagged = |name| -> Result<Vec<Position<R>>> {
            let coordinates = reader.read_all(name, fraction, 3)?.into_iter().zip(&order);
            let tag = |(at, &index): (_, &u32)| {
                Position::tagged(at, index as usize, system.particles[index as usize].kind)
            };
            Ok(coordinates.map(tag).collect())
        };
        let (positions, anchors) = (tagged("positions")?, tagged("anchors")?);
        let velocities: Vec<Quad<R>> = reader.read_all("velocities", real, 4)?;
        let images: Vec<IVec3> = reader.read_all("images", Number::I32, 3)?;
        if [positions.len(), anchors.len(), velocities.len(), images.len()] != [count; 4] {
            return Err(reader.damaged("its sections differ in the number of particles"));
        }
        Ok(Self { packed: Packed { positions, velocities, images }, anchors, notes })
    }

    /// The state at the last search for neighbours, as far as that search depended on it.
    pub fn at_anchors(&self) -> (Packed<R>, Globals) {
        let Packed { velocities, images, .. } = &self.packed;
        let packed = Packed {
            positions: self.anchors.clone(),
            velocities: velocities.clone(),
            images: images.clone(),
        };
        (packed, Globals { scale: self.notes.globals.built_scale, ..self.notes.globals })
    }

    /// The present positions, in the order that a backend has given the `anchors`.
    pub fn positions_like(&self, anchors: &[Position<R>]) -> Vec<Position<R>> {
        let by_index = in_id_order(&self.packed.positions, self.packed.positions.iter().copied());
        anchors.iter().map(|anchor| by_index[anchor.index()]).collect()
    }
}

/// How a checkpoint's particles come back.
pub(super) enum Return {
    /// With the same bits, on the kind of backend that stored them.
    Exact,
    /// Through double precision, with new lists and with all of this heat in the globals.
    Converted { from: Precision, heat: f64 },
}

pub(super) fn restore(
    reader: &Reader,
    (compute, setup, system): (&Compute, Arc<Setup>, &System),
    notes: Notes,
    way: Return,
) -> Result<Box<dyn Backend>> {
    fn in_precision<R: cpu::Vectorised>(
        reader: &Reader,
        (compute, setup, system): (&Compute, Arc<Setup>, &System),
        notes: Notes,
        way: Return,
    ) -> Result<Box<dyn Backend>> {
        let held = Held::<R>::read(reader, system, notes)?;
        Ok(match (way, compute) {
            (Return::Exact, Compute::Cpu { .. }) => Box::new(cpu::Cpu::restored(setup, &held)),
            (Return::Exact, Compute::Cuda(gpu)) => Box::new(gpu::Cuda::restored(gpu, setup, &held)?),
            (Return::Converted { heat, .. }, _) => {
                let globals = Globals { heat, ..held.notes.globals };
                let state = State::unpack(&setup, &held.packed, &held.anchors, globals);
                backend::start(compute, setup, system, &state)?
            }
        })
    }
    let scales = [notes.globals.scale, notes.globals.built_scale, notes.grid_scale];
    if !scales.iter().all(|scale| (0.5..2.0).contains(&(scale / scales[0])) && *scale > 0.0) {
        return Err(reader.damaged("the box has an impossible scale"));
    }
    setup.require_memory(compute)?;
    let stored = if let Return::Converted { from, .. } = way { from } else { setup.precision };
    match stored {
        Precision::Single => in_precision::<f32>(reader, (compute, setup, system), notes, way),
        Precision::Double => in_precision::<f64>(reader, (compute, setup, system), notes, way),
    }
}

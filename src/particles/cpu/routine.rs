//! Interpreting the passes of a routine.

use std::ops::Range;

use glam::{DVec3, IVec3};
use num_traits::AsPrimitive;
use rayon::prelude::*;

use super::lanes::Vectorised;
use super::lists::CHUNK;
use super::particles::{Chunk, Particles, Step};
use crate::base::random;
use crate::base::scalar::narrowed;
use crate::base::vector::Vector;
use crate::particles::backend::Halt;
use crate::particles::position::Quad;
use crate::particles::routine::{self, AT_ONCE, Input, Pass, Results, Routine, Tape, result};
use crate::particles::stages::Purpose;
use crate::particles::stream;

#[inline(always)]
fn vector([x, y, z]: [&[f64; AT_ONCE]; 3], at: usize) -> Vector<f64> {
    Vector::new(x[at], y[at], z[at])
}

impl<R: Vectorised> Particles<R> {
    pub(super) fn routine(&self) -> &Routine {
        self.setup.routine.as_deref().expect("the stage is a routine's")
    }

    /// The first value counts the steps.
    fn drawn(&self, step: &Step, number: usize, index: usize) -> [f64; 4] {
        random::uniform(
            self.routine().seed,
            stream::ROUTINE + number as u16,
            step.values[0].to_bits(),
            index as u64,
        )
    }

    /// A pass that is not local.
    pub(super) fn common_pass(&self, number: usize, step: &mut Step) -> Result<(), Halt> {
        let routine = self.routine();
        match &routine.passes[number] {
            Pass::Decide(tape, slots) => {
                let mut values = step.values.clone();
                tape.decide(slots, &mut values, |input| match input {
                    Input::CommonUniform(number, k) => self.drawn(step, number, 0)[usize::from(k)],
                    Input::Kick => step.globals.kick,
                    Input::ForceSum(k, _) => bytemuck::cast_slice(&[step.sums.0[0].forces])[usize::from(k)],
                    _ => 0.0,
                });
                step.values = values;
                if number + 2 == routine.first_of_look && routine.conclusion(&step.values).halts != 0.0 {
                    return Err(Halt::Converged);
                }
            }
            &Pass::Reduce { ref terms, sums, first, due } if step.values[due] != 0.0 => {
                let work = |(chunk, (forces, velocities)): (usize, _)| {
                    let mut totals = routine::totals(terms, sums);
                    self.interpret(terms, step, chunk * 4 * CHUNK, [forces, velocities], |slots, results| {
                        (0..).zip(&mut totals).for_each(|(k, total)| {
                            routine::join(total, k < sums, &results.row(k)[..slots.len()])
                        })
                    });
                    totals
                };
                let chunks =
                    self.forces.par_chunks(4 * CHUNK).zip(self.next.velocities.par_chunks(4 * CHUNK));
                let (chunks, mut totals): (Vec<_>, _) =
                    (chunks.enumerate().map(work).collect(), routine::totals(terms, sums));
                for own in chunks {
                    (0..).zip(&mut totals).for_each(|(k, total)| routine::join(total, k < sums, &own[k..=k]));
                }
                step.values[first..][..totals.len()].copy_from_slice(&totals);
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn local_pass(&self, number: usize, step: &Step, chunk: &mut Chunk<R>) {
        let (Pass::Constrain(tape) | Pass::Finish(tape)) = &self.routine().passes[number] else { return };
        let (finishes, is_look) =
            (matches!(self.routine().passes[number], Pass::Finish(_)), step.purpose == Purpose::Measurement);
        let conclusion = self.routine().conclusion(&step.values);
        let has_jumps = finishes && conclusion.image_velocities != [Vector::default(); 3];
        let mut globals = step.globals;
        globals.frame = conclusion.frame;
        let (cell, is_lost, strays) = (chunk.cell, self.loss_test(), self.stray_test(&globals, chunk.cell));
        let (forces, velocities) = (chunk.forces.to_vec(), chunk.velocities.to_vec());
        self.interpret(tape, step, chunk.first, [&forces, &velocities], |slots, results| {
            let rows = |first: usize| [0, 1, 2].map(|axis| results.row(first + axis));
            let (within, given) =
                (slots.start - chunk.first..slots.end - chunk.first, rows(result::VELOCITY));
            let velocities = &mut chunk.velocities[within.clone()];
            velocities.iter_mut().enumerate().for_each(|(at, own)| own.xyz = narrowed(vector(given, at)));
            if !finishes {
                return;
            }
            let (olds, news, ways) =
                (&self.now.positions[slots.clone()], &mut chunk.positions[within.clone()], rows(result::WAY));
            for (at, (new, old)) in news.iter_mut().zip(olds).enumerate() {
                *new = old.moved(vector(ways, at) * R::SPAN);
            }
            for (at, velocity) in velocities.iter_mut().enumerate().filter(|_| has_jumps) {
                let jumps = conclusion
                    .image_velocities
                    .into_iter()
                    .zip(news[at].image(&olds[at], IVec3::ZERO).to_array());
                velocity.xyz = narrowed(
                    jumps.fold(vector(given, at), |own, (jump, turns)| own - jump * f64::from(turns)),
                );
            }
            if is_look {
                let shown = rows(result::FORCE);
                return chunk.forces[within]
                    .iter_mut()
                    .enumerate()
                    .for_each(|(at, own)| own.xyz = narrowed(vector(shown, at)));
            }
            let (outcome, fails) = (&mut chunk.outcome, results.row(result::FAILS));
            for (at, (slot, position)) in slots.clone().zip(&*news).enumerate() {
                if fails[at] != 0.0 || is_lost(cell.lengths(vector(ways, at) * R::SPAN), position) {
                    outcome.blame(self.index(slot));
                }
                outcome.is_stale = outcome.is_stale || strays(slot, position);
            }
            routine::join(&mut outcome.heat, true, &results.row(result::WORK)[..slots.len()]);
            (result::MEMORIES..tape.len())
                .for_each(|number| outcome.memories.extend_from_slice(results.row(number)));
        });
    }

    /// For the slots from `first` on, which have these forces and constrained velocities.
    fn interpret(
        &self,
        tape: &Tape,
        step: &Step,
        first: usize,
        [forces, constrained]: [&[Quad<R>]; 2],
        mut read: impl FnMut(Range<usize>, Results),
    ) {
        let (count, tags) = (self.setup.count, self.setup.tags);
        let mut drawn: (Option<(usize, usize)>, Vec<[f64; 4]>) = Default::default();
        let load = |input, within: Range<usize>, row: &mut [f64]| {
            let (start, slots) = (within.start, first + within.start..first + within.end);
            let (positions, velocities) =
                (&self.now.positions[slots.clone()], &self.now.velocities[slots.clone()]);
            fn fill<T>(row: &mut [f64], items: &[T], value: impl Fn(&T) -> f64) {
                row.iter_mut().zip(items).for_each(|(to, item)| *to = value(item));
            }
            let along = |row: &mut [f64], quads: &[Quad<R>], axis: u8| match axis {
                0 => fill(row, quads, |quad| quad.xyz.x.wide()),
                1 => fill(row, quads, |quad| quad.xyz.y.wide()),
                _ => fill(row, quads, |quad| quad.xyz.z.wide()),
            };
            match input {
                Input::Place(axis) => fill(row, positions, |own| {
                    AsPrimitive::<i64>::as_(own.at[usize::from(axis)]) as f64 / R::SPAN
                }),
                Input::Image(axis) => (slots.start..).zip(row).for_each(|(slot, to)| {
                    let image =
                        self.now.positions[slot].image(&self.anchors[slot], self.images[self.index(slot)]);
                    *to = DVec3::from(image)[axis.into()];
                }),
                Input::Velocity(axis) => along(row, velocities, axis),
                Input::Constrained(axis, _) => along(row, &constrained[within.clone()], axis),
                Input::Force(axis) => along(row, &forces[within.clone()], axis),
                Input::InverseMass => fill(row, velocities, |quad| quad.w.wide()),
                Input::Kind => fill(row, positions, |at| tags.kind(at) as f64),
                Input::Index => fill(row, positions, |at| tags.index(at) as f64),
                Input::Column(number) => {
                    let column = &self.routine().columns[number * count..];
                    fill(row, positions, |at| column[tags.index(at)])
                }
                Input::Memory(number) => {
                    fill(row, positions, |at| self.kept.memories[number * count + tags.index(at)])
                }
                Input::Uniform(number, k) => {
                    if drawn.0.replace((number, start)) != Some((number, start)) {
                        drawn.1 =
                            positions.iter().map(|at| self.drawn(step, number, tags.index(at))).collect();
                    }
                    fill(row, &drawn.1, |four| four[usize::from(k)])
                }
                _ => unreachable!("{input:?} is a decision's"),
            }
        };
        tape.run(forces.len(), &step.values, load, |within, results| {
            read(first + within.start..first + within.end, results)
        });
    }

    /// Takes on what a step that has succeeded leaves for the next.
    pub(super) fn keep(&mut self, step: &Step) {
        let Some(routine) = &self.setup.routine else { return };
        let (registers, width, count) = (routine.registers.len(), routine.memories.len(), self.setup.count);
        self.kept.registers.copy_from_slice(&step.values[registers..2 * registers]);
        // They lie as the rows of the tape did.
        for (positions, rows) in
            self.now.positions.chunks(AT_ONCE).zip(step.memories.chunks(AT_ONCE * width.max(1)))
        {
            for (memory, row) in self.kept.memories.chunks_mut(count).zip(rows.chunks(AT_ONCE)) {
                positions
                    .iter()
                    .zip(row)
                    .for_each(|(position, value)| memory[self.setup.tags.index(position)] = *value);
            }
        }
    }
}

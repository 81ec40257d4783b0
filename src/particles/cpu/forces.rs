//! The stages that find each particle's force.

use fearless_simd::{Level, Simd, SimdBase as _, dispatch};

use super::lanes::{LANES, Vectorised};
use super::lists::{self, CHUNK};
use super::pairs::{Batch, PairSum, Pairs};
use super::particles::{Chunk, Neighbours, Particles, Step};
use crate::base::scalar::Value;
use crate::base::vector::Vector;
use crate::laws::dynamics::sums::{ForceSums, outer, plus};
use crate::laws::dynamics::verlet::kicked;
use crate::laws::geometry::Geometry;
use crate::particles::forces::outside::{Push, Subject};
use crate::particles::position::Quad;
use crate::particles::routine::Detail;
use crate::particles::stages::Purpose;

/// Each particle of a pair has half of its energy and virial.
#[inline(always)]
fn add_half<R: Vectorised>(sums: &mut ForceSums<f64>, pairs: &PairSum<R>, scale: f64) {
    sums.pair += 0.5 * scale * pairs.energy.wide();
    sums.virial = plus::<f64, _>(sums.virial, pairs.virial.map(|component| 0.5 * scale * component.wide()));
}

impl<R: Vectorised> Particles<R> {
    /// Those whose potential is not scaled.
    pub(super) fn pairs(&self, step: &Step, chunk: &mut Chunk<R>) {
        let pairs = &Pairs::new(&self.setup, chunk.cell);
        chunk.velocities.copy_from_slice(&self.now.velocities[chunk.first..][..chunk.forces.len()]);
        match if step.purpose == Purpose::Measurement { Detail::Tensor } else { self.setup.detail() } {
            Detail::Tensor => self.dispatch_pairs::<6>(pairs, chunk),
            Detail::Pressure => self.dispatch_pairs::<1>(pairs, chunk),
            Detail::Forces => self.dispatch_pairs::<0>(pairs, chunk),
        }
        if self.setup.images != [0; 3] {
            self.further_images(pairs, chunk);
        }
    }

    /// In a short box: all images but the nearest of those that no list has, and of the particle itself.
    fn further_images(&self, pairs: &Pairs<R>, chunk: &mut Chunk<R>) {
        let (setup, positions) = (&*self.setup, &self.now.positions[..]);
        for (slot, stored) in (chunk.first..).zip(&mut *chunk.forces) {
            let (index, (mut force, mut energy)) = (self.index(slot), stored.parts());
            let relatives =
                setup.molecules.iter().flat_map(|all| all.scaled_relatives(index, &setup.pair_scale));
            let unlisted = relatives.map(|(other, _)| self.slots[other] as usize).chain([slot]);
            for other in unlisted.filter(|&other| !setup.excludes(index, self.index(other))) {
                for pair in pairs.further_images(&positions[slot], &positions[other]) {
                    force += pair.force.convert(&mut R::wide);
                    energy += 0.5 * pair.energy.wide();
                    add_half(&mut chunk.outcome.sums, &pair, 1.0);
                }
            }
            *stored = Quad::new(force, energy);
        }
    }

    fn dispatch_pairs<const VIRIALS: usize>(&self, pairs: &Pairs<R>, chunk: &mut Chunk<R>) {
        match pairs.is_simple() {
            true => dispatch!(Level::new(), simd => self.sum_pairs::<_, VIRIALS, true>(simd, pairs, chunk)),
            false => dispatch!(Level::new(), simd => self.sum_pairs::<_, VIRIALS, false>(simd, pairs, chunk)),
        }
    }

    #[inline(always)]
    fn sum_pairs<S: Simd, const VIRIALS: usize, const SIMPLE: bool>(
        &self,
        simd: S,
        pairs: &Pairs<R>,
        chunk: &mut Chunk<R>,
    ) {
        let (positions, mut found) = (&self.now.positions[..], Vec::new());
        let mut batch = Batch::filled_with(R::Lanes::<S>::splat(simd, R::zero()));
        for (within, force) in chunk.forces.iter_mut().enumerate() {
            let slot = chunk.first + within;
            let partners = self.partners(slot, &mut found);
            let sum = pairs.sum::<S, VIRIALS, SIMPLE>(positions[slot], positions, partners, &mut batch);
            *force = Quad { xyz: sum.force, w: R::of(0.5) * sum.energy };
            if VIRIALS > 0 {
                add_half(&mut chunk.outcome.sums, &sum, 1.0);
            }
        }
    }

    #[inline(always)]
    fn partners<'a>(&'a self, slot: usize, found: &'a mut Vec<u32>) -> &'a [u32] {
        match &self.neighbours {
            Neighbours::Lists(lists) => lists.chunks[slot / CHUNK].of(slot % CHUNK),
            _ => self.unlisted_partners(slot, found),
        }
    }

    /// What stands for a list in the algorithms that keep none.
    #[inline(never)]
    fn unlisted_partners<'a>(&self, slot: usize, found: &'a mut Vec<u32>) -> &'a [u32] {
        found.clear();
        match &self.neighbours {
            Neighbours::Cells(cells) => {
                cells.candidates(&self.anchors, slot, self.setup.reach() as f32, found)
            }
            _ => found.extend(0..self.setup.count as u32),
        }
        let length = found.len();
        found.extend([0; LANES]);
        let length = lists::complete(&self.setup, &self.now.positions, &self.slots, slot, found, length);
        &found[..length]
    }

    /// With the pairs whose potential they scale. `SUMS` adds energies and the virial.
    pub(super) fn bonded_terms<const SUMS: bool>(&self, chunk: &mut Chunk<R>) {
        let (setup, cell, sums) = (&*self.setup, chunk.cell, &mut chunk.outcome.sums);
        let Some(molecules) = &setup.molecules else { return };
        let pairs = Pairs::new(setup, cell);
        for (slot, stored) in (chunk.first..).zip(&mut *chunk.forces) {
            let (index, (mut force, mut energy)) = (self.index(slot), stored.parts());
            for (other, scale) in molecules
                .scaled_relatives(index, &setup.pair_scale)
                .filter(|&(other, scale)| scale > 0.0 && !setup.excludes(index, other))
            {
                let pair = pairs.single(&self.now.positions[slot], self.position_at(other as u32));
                force += pair.force.convert(&mut R::wide) * scale;
                energy += 0.5 * scale * pair.energy.wide();
                add_half(sums, &pair, scale);
            }
            for term in molecules.terms.of(index) {
                // From the first member to this one.
                let mut arm = Vector::default();
                let member = |at: usize| self.position_at(term.members[at]);
                let share = setup.term_laws.share(
                    term,
                    #[inline(always)]
                    |at| {
                        let link = cell.lengths(member(at + 1).since(member(at)));
                        if SUMS && at < term.role as usize {
                            arm += link;
                        }
                        link
                    },
                );
                force += share.force;
                if SUMS {
                    let own_energy = share.energy / f64::from(term.size);
                    energy += own_energy;
                    sums.bonded[term.kind as usize] += own_energy;
                    sums.virial = plus::<f64, _>(sums.virial, outer(arm, share.force));
                }
            }
            *stored = Quad::new(force, energy);
        }
    }

    /// Its energy along the path is right only if it is `measured`.
    #[inline(always)]
    pub(super) fn push_on(&self, slot: usize, cell: Geometry<f64>, measured: bool) -> Push<f64> {
        let (wrapped, wall) = (self.now.positions[slot].fractions(), R::SPAN / 8.0);
        let subject = Subject {
            cell,
            wrapped,
            beyond: wrapped
                .zip(cell.periodic, &mut |at, periodic| (at - at.clamp(-wall, wall)) * (1.0 - periodic)),
            unwrapped: if measured { self.unwrapped(slot) } else { wrapped },
            inverse_mass: self.now.velocities[slot].w.wide(),
            row: self.setup.columns.row(self.index(slot)),
        };
        self.setup.outside.acting.push(&self.setup.outside.constants, &subject)
    }

    pub(super) fn outside_forces(&self, step: &Step, chunk: &mut Chunk<R>) {
        let (cell, is_measured, mut total) = (chunk.cell, step.purpose == Purpose::Measurement, 0.0);
        for (slot, stored) in (chunk.first..).zip(&mut *chunk.forces) {
            let push = self.push_on(slot, cell, is_measured);
            let (force, energy) = stored.parts();
            *stored = Quad::new(force + push.force, energy + push.energy);
            if is_measured {
                total += push.energy + push.path_energy;
            }
        }
        chunk.outcome.sums.outside += total;
    }

    /// The second half kick of the last step, which waited for the new force.
    pub(super) fn kick(&self, chunk: &mut Chunk<R>) {
        let (marks, time) = (self.marks(), R::of(self.now.globals.kick));
        for (slot, (velocity, force)) in
            (chunk.first..).zip(chunk.velocities.iter_mut().zip(&mut *chunk.forces))
        {
            if marks.is_pinned(self.index(slot)) {
                force.xyz = Vector::zeros();
                velocity.xyz = Vector::zeros();
            }
            // No kick times a force that is not a number must leave the velocity alone.
            if time > R::zero() {
                velocity.xyz = kicked(velocity.xyz, velocity.w, force.xyz, time);
            }
        }
    }
}

//! All forces on every particle, and the sums that a look or a thermostat needs.

use fearless_simd::{Level, Simd, SimdBase as _, dispatch};
use glam::DVec3;
use rayon::prelude::*;

use super::lanes::{LANES, Vectorised};
use super::pairs::{Batch, Pairs};
use super::{CHUNK, Chunk, Cpu, Neighbours, lists, merged};
use crate::particles::flow::Flow;
use crate::particles::molecules::BOND;
use crate::particles::setup::Setup;
use crate::particles::space::{Position, Quad, Space, parts, quad};
use crate::particles::steering::Sums;

/// Fewer pair tests than this are not worth waking a thread for.
const SMALLEST_JOB: f64 = 20_000.0;

impl<R: Vectorised> Cpu<R> {
    /// Fills `forces`, and `next.velocities` with whole velocities. `ENERGY` also sums energies and virials.
    pub(super) fn sum_forces<const ENERGY: bool>(&mut self) -> Sums {
        let (mut forces, mut whole) =
            (std::mem::take(&mut self.forces), std::mem::take(&mut self.next.velocities));
        let (space, level, kick) = (self.space(), Level::new(), R::of(self.now.globals.kick));
        let pairs = Pairs::new(&self.setup, Self::unit(&space));
        let work = |(chunk, (forces, whole)): Chunk<Quad<R>, Quad<R>>| {
            let mut sums = match pairs.laws.are_simple() {
                true => {
                    dispatch!(level, simd => self.sum_pairs::<_, ENERGY, true>(simd, &pairs, chunk, forces))
                }
                false => {
                    dispatch!(level, simd => self.sum_pairs::<_, ENERGY, false>(simd, &pairs, chunk, forces))
                }
            };
            if self.setup.molecules.is_some() || space.has_external() {
                self.add_other_forces(&pairs, &space, chunk, forces, &mut sums);
            }
            whole.copy_from_slice(&self.now.velocities[chunk * CHUNK..][..whole.len()]);
            if self.setup.holds.any() {
                self.hold(&space, chunk, (forces, whole), &mut sums);
            }
            // No kick times a force that is not a number must leave the velocity alone.
            if kick > R::zero() {
                for (velocity, force) in whole.iter_mut().zip(&*forces) {
                    let [x, y, z, inverse_mass] = *velocity;
                    let factor = kick * inverse_mass;
                    *velocity =
                        [x + factor * force[0], y + factor * force[1], z + factor * force[2], inverse_mass];
                }
            }
            sums
        };
        let partners = if matches!(self.neighbours, Neighbours::All) {
            self.setup.count as f64
        } else {
            self.setup.neighbours()
        };
        let job = (SMALLEST_JOB / (partners + 30.0)) as usize / CHUNK;
        let chunks = forces.par_chunks_mut(CHUNK).zip(whole.par_chunks_mut(CHUNK)).enumerate();
        let sums = merged(chunks.with_min_len(job.max(1)).map(work));
        (self.forces, self.next.velocities) = (forces, whole);
        sums
    }

    /// The pairs of one chunk whose potential is not scaled.
    #[inline(always)]
    fn sum_pairs<S: Simd, const ENERGY: bool, const SIMPLE: bool>(
        &self,
        simd: S,
        pairs: &Pairs<R>,
        chunk: usize,
        forces: &mut [Quad<R>],
    ) -> Sums {
        let (positions, mut sums, mut found) = (&self.now.positions[..], Sums::default(), Vec::new());
        let mut batch = Batch::filled_with(R::Lanes::<S>::splat(simd, R::zero()));
        for (within, force) in forces.iter_mut().enumerate() {
            let slot = chunk * CHUNK + within;
            let partners = match &self.neighbours {
                Neighbours::Lists(lists) => lists.chunks[chunk].of(within),
                _ => self.unlisted_partners(slot, &mut found),
            };
            let sum = pairs.sum::<S, ENERGY, SIMPLE>(positions[slot], positions, partners, &mut batch);
            *force = [sum.force[0], sum.force[1], sum.force[2], R::of(0.5) * sum.energy];
            if ENERGY {
                (sums.pair, sums.virial) =
                    (sums.pair + 0.5 * sum.energy.wide(), sums.virial + 0.5 * sum.virial.wide());
            }
        }
        sums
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
        let length =
            lists::complete(&self.setup, &self.slots, self.now.positions[slot].index(), slot, found, length);
        &found[..length]
    }

    /// Scaled pairs, bonds, angles, dihedrals, walls and gravity.
    fn add_other_forces(
        &self,
        pairs: &Pairs<R>,
        space: &Space,
        chunk: usize,
        forces: &mut [Quad<R>],
        sums: &mut Sums,
    ) {
        let (setup, unit, external) = (&*self.setup, Self::unit(space), space.has_external());
        let position = |index: usize| &self.now.positions[self.slots[index] as usize];
        for (slot, stored) in (chunk * CHUNK..).zip(forces) {
            let (own, (mut force, mut energy)) = (&self.now.positions[slot], parts(stored));
            if let Some(molecules) = &setup.molecules {
                let scaled = molecules.scaled_relatives(own.index(), &setup.pair_scale);
                for (relative, scale) in scaled.filter(|(_, scale)| *scale > 0.0) {
                    let pair = pairs.single(own, position(relative));
                    force += scale * DVec3::from_array(pair.force.map(R::wide));
                    energy += 0.5 * scale * pair.energy.wide();
                    sums.pair += 0.5 * scale * pair.energy.wide();
                    sums.virial += 0.5 * scale * pair.virial.wide();
                }
                for term in molecules.terms.of(own.index()) {
                    let member = |at: usize| position(term.members[at] as usize);
                    let link = |at| member(at + 1).since(member(at)) * unit;
                    let share = setup.term_laws.share(term, link);
                    let size = f64::from(term.size);
                    (force, energy) = (force + share.force, energy + share.energy / size);
                    sums.bonded[term.kind as usize] += share.energy / size;
                    // Angles do not change with scale.
                    if term.kind == BOND && term.role == 1 {
                        sums.virial += share.force.dot(link(0));
                    }
                }
            }
            if external {
                let mass = parts(&self.now.velocities[slot]).1.recip();
                let (push, wall_energy) = space.external(own.fractions() * unit, mass);
                (force, energy, sums.external) =
                    (force + push, energy + wall_energy, sums.external + wall_energy);
            }
            *stored = quad(force, energy);
        }
    }

    /// The sums over whole velocities and forces.
    pub(super) fn sum_motion(&self) -> Sums {
        let work = |(velocities, forces): (&[Quad<R>], &[Quad<R>])| {
            let (mut sums, mut momentum) = (Sums::default(), DVec3::ZERO);
            for ((velocity, inverse_mass), (force, _)) in
                velocities.iter().map(parts).zip(forces.iter().map(parts))
            {
                momentum += velocity / inverse_mass;
                sums.kinetic += 0.5 * velocity.length_squared() / inverse_mass;
                sums.power += force.dot(velocity);
                sums.speed_squared += velocity.length_squared();
                sums.force_squared += force.length_squared();
                sums.force_squared_per_mass += force.length_squared() * inverse_mass;
                sums.max_force = sums.max_force.max(force.abs().max_element());
            }
            Sums { momentum: momentum.to_array(), ..sums }
        };
        merged(self.next.velocities.par_chunks(4 * CHUNK).zip(self.forces.par_chunks(4 * CHUNK)).map(work))
    }

    /// Fits the flow to the whole velocities, if the setup has cells for that, and enters it in `sums`.
    pub(super) fn fit_flow(&self, sums: &mut Sums) -> Option<Flow> {
        let (setup, positions) = (&*self.setup, &self.now.positions);
        let mobile = positions
            .iter()
            .zip(&self.next.velocities)
            .filter(|(own, _)| !setup.holds.is_pinned(own.index()));
        let particles = mobile.map(|(own, whole)| {
            let (velocity, inverse_mass) = parts(whole);
            (Self::place_in_flow(setup, positions, &self.slots, own), velocity, inverse_mass.recip())
        });
        let flow = Flow::fit(setup.flow_grid?, setup.method.dimension, particles);
        sums.flow = flow.parts;
        Some(flow)
    }

    pub(super) fn place_in_flow(
        setup: &Setup,
        positions: &[Position<R>],
        slots: &[u32],
        own: &Position<R>,
    ) -> [i32; 3] {
        let fellows = setup.constraints.as_ref().and_then(|constraints| constraints.fellows(own.index()));
        fellows.map_or(own, |members| &positions[slots[members[0] as usize] as usize]).coarse()
    }

    /// The sums over unwrapped positions: gravity's energy from the box's lowest corner, and displacements.
    pub(super) fn sum_places(&self) -> Sums {
        let (space, mut sums) = (self.space(), Sums::default());
        if self.origins.is_none() && space.gravity == DVec3::ZERO {
            return sums;
        }
        let (mut moved, mut mass_moved) = (DVec3::ZERO, DVec3::ZERO);
        for ((position, anchor), velocity) in
            self.now.positions.iter().zip(&self.anchors).zip(&self.now.velocities)
        {
            let place = position.unwrapped(anchor, self.images[position.index()]) * space.period();
            sums.external -= space.gravity.dot(place + 0.5 * space.size) / parts(velocity).1;
            if let Some(origins) = &self.origins
                && !self.setup.holds.is_pinned(position.index())
            {
                let displacement = place - origins[position.index()] * space.size;
                sums.displacement_squared += displacement.length_squared();
                moved += displacement;
                mass_moved += displacement / parts(velocity).1;
            }
        }
        Sums { displacement: moved.into(), mass_displacement: mass_moved.into(), ..sums }
    }
}

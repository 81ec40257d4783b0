//! All forces on every particle, and the sums that a look or a thermostat needs.

use fearless_simd::{Level, dispatch};
use glam::DVec3;
use rayon::prelude::*;

use super::pairs::{Batch, Neighbours, Pairs};
use super::{CHUNK, Chunk, Cpu, merged};
use crate::particles::space::{Coordinate, Quad, parts, quad};
use crate::particles::steering::Sums;

impl<R: Coordinate> Cpu<R> {
    /// Fills `forces`, and `next.velocities` with whole velocities. `ENERGY` also sums energies and virials.
    pub(super) fn sum_forces<const ENERGY: bool>(&mut self) -> Sums {
        let space = self.space();
        let Self { setup, now, next, forces, neighbours, anchors, slots, .. } = self;
        let (unit, level, positions) = (Self::unit(&space), Level::new(), &now.positions[..]);
        let pairs = Pairs::new(setup, unit);
        let everyone: Vec<u32> =
            (0..if matches!(neighbours, Neighbours::All) { setup.count as u32 } else { 0 }).collect();
        let external = space.has_external();

        let work = |(chunk, (forces, velocities)): Chunk<Quad<R>, Quad<R>>| {
            let (mut sums, mut batch, mut found) = (Sums::default(), Batch::new(), Vec::new());
            dispatch!(level, _simd => for (within, slot) in (chunk * CHUNK..).take(forces.len()).enumerate() {
                let own = &positions[slot];
                let partners = match &*neighbours {
                    Neighbours::All => &everyone[..],
                    Neighbours::Lists(lists) => lists[chunk].of(within),
                    Neighbours::Cells(cells) => {
                        found.clear();
                        cells.candidates(anchors, slot, setup.reach() as f32, &mut found);
                        &found[..]
                    }
                };
                let pair = pairs.sum::<ENERGY>(own, positions, partners, &mut batch);
                let (mut force, mut energy) = (pair.force, 0.5 * pair.energy);
                (sums.pair, sums.virial) = (sums.pair + energy, sums.virial + 0.5 * pair.virial);

                for term in setup.molecules.as_ref().map_or(&[][..], |molecules| molecules.terms.of(own.index())) {
                    let member = |at: usize| &positions[slots[term.members[at] as usize] as usize];
                    let share = term.share(&setup.springs, |at| member(at + 1).since(member(at)) * unit);
                    let size = f64::from(term.size);
                    (force, energy) = (force + share.force, energy + share.energy / size);
                    sums.bonded[term.size as usize - 2] += share.energy / size;
                    sums.virial += share.virial / size;
                }
                let (velocity, inverse_mass) = parts(&now.velocities[slot]);
                if external {
                    let (push, wall_energy) = space.external(own.fractions() * unit, inverse_mass.recip());
                    (force, energy, sums.external) = (force + push, energy + wall_energy, sums.external + wall_energy);
                }
                // No kick times a force that is not a number must leave the velocity alone.
                let kick = if now.globals.kick > 0.0 { now.globals.kick * inverse_mass * force } else { DVec3::ZERO };
                (forces[within], velocities[within]) = (quad(force, energy), quad(velocity + kick, inverse_mass));
            });
            sums
        };
        merged(forces.par_chunks_mut(CHUNK).zip(next.velocities.par_chunks_mut(CHUNK)).enumerate().map(work))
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
                sums.max_force = sums.max_force.max(force.abs().max_element());
            }
            Sums { momentum: momentum.to_array(), ..sums }
        };
        merged(self.next.velocities.par_chunks(4 * CHUNK).zip(self.forces.par_chunks(4 * CHUNK)).map(work))
    }

    /// The sums over unwrapped positions: gravity's energy from the box's lowest corner, and displacements.
    pub(super) fn sum_places(&self) -> Sums {
        let (space, mut sums) = (self.space(), Sums::default());
        if self.origins.is_none() && space.gravity == DVec3::ZERO {
            return sums;
        }
        for ((position, anchor), velocity) in
            self.now.positions.iter().zip(&self.anchors).zip(&self.now.velocities)
        {
            let place = position.unwrapped(anchor, self.images[position.index()]) * space.period();
            sums.external -= space.gravity.dot(place + 0.5 * space.size) / parts(velocity).1;
            if let Some(origins) = &self.origins {
                sums.displacement_squared += place.distance_squared(origins[position.index()] * space.size);
            }
        }
        sums
    }
}

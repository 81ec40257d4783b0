//! What is made of a measured step: beads to draw, particles that were asked for, and brushed velocities.

use rayon::prelude::*;

use super::lanes::Vectorised;
use super::lists::CHUNK;
use super::particles::Particles;
use crate::base::random;
use crate::frame::{Bead, Beads, Census};
use crate::laws::brush::{Ball, Brush};
use crate::particles::backend::{BeadRequest, Found};
use crate::particles::position::{Position, Quad};
use crate::particles::stream;
use crate::scene::view::Colouring;
use crate::system::columns::ORIGINS;

impl<R: Vectorised> Particles<R> {
    pub(super) fn beads(&self, request: &BeadRequest) -> (Beads, Option<Census>) {
        let (setup, space, positions, marks) =
            (&*self.setup, self.space(), &self.now.positions, self.marks());
        let (cell, center) = (space.geometry::<R>(), 0.5 * space.size * space.axes());
        let (labels, census) =
            request.classifier.map(|one| one.take(setup.tags, &setup.potential.diameters, positions)).unzip();
        let (labels, hidden) = (labels.unwrap_or_default(), request.hidden(census));
        let displacement = |slot: usize| {
            let origin = setup.columns.get(ORIGINS)?[self.index(slot)];
            Some(cell.displacement(self.unwrapped(slot), origin).wide().distance(request.common_displacement))
        };
        let bead = |(slot, position): (usize, &Position<R>)| {
            let (is_hidden, kind) = (
                hidden.is_some_and(|hidden| labels[slot].structure() == hidden as u32),
                setup.tags.kind(position),
            );
            Bead {
                position: (center + cell.lengths(position.fractions()).wide()).as_vec3().to_array(),
                radius: if is_hidden { -0.5 } else { 0.5 } * setup.potential.diameters[kind] as f32,
                value: match request.colouring {
                    _ if marks.is_pinned(self.index(slot)) => Bead::PINNED,
                    Colouring::Type | Colouring::Molecule => kind as f32 + 1.0,
                    Colouring::Speed => self.next.velocities[slot].parts().0.length() as f32,
                    Colouring::Energy => self.forces[slot].w.wide() as f32,
                    Colouring::Force => self.forces[slot].parts().0.length() as f32,
                    Colouring::Displacement => displacement(slot).unwrap_or(0.0) as f32,
                    Colouring::Coordination => labels[slot].coordination() as f32,
                    Colouring::Structure => labels[slot].structure() as f32 + 1.0,
                },
            }
        };
        (Beads::Host(setup.tags.in_id_order(positions, positions.iter().enumerate().map(bead))), census)
    }

    /// Replaces the stored velocities by whole ones, changed within the brush's ball.
    pub(super) fn brush(&mut self, brush: Brush<f64>, stroke: u64) {
        let (cell, setup) = (self.space().geometry::<R>(), &*self.setup);
        let particles = (&mut self.now.velocities, &self.next.velocities, &self.now.positions);
        particles.into_par_iter().with_min_len(16 * CHUNK).for_each(|(stored, whole, own)| {
            *stored = *whole;
            if brush.ball.depth(cell, own.fractions()) >= 0.0 {
                let ((velocity, inverse_mass), index) = (whole.parts(), setup.tags.index(own) as u64);
                let is_random = brush.spread != Default::default();
                let normal =
                    is_random.then(|| random::normal(setup.integration.seed, stream::BRUSH, stroke, index));
                let [x, y, z, _] = normal.unwrap_or_default();
                *stored = Quad::new(brush.applied(velocity, inverse_mass, [x, y, z].into()), inverse_mass);
            }
        });
    }

    pub(super) fn find(&self, ball: Ball<f64>, index: Option<usize>) -> Vec<Found> {
        let (cell, positions) = (self.space().geometry::<R>(), &self.now.positions);
        let is_wanted = |&slot: &usize| {
            Some(self.index(slot)) == index || ball.depth(cell, positions[slot].fractions()) >= 0.0
        };
        let found = |slot: usize| Found {
            index: self.index(slot) as u64,
            at: cell.lengths(positions[slot].fractions()).wide(),
            velocity: self.next.velocities[slot].xyz.wide(),
            force: self.forces[slot].xyz.wide(),
            energy: self.forces[slot].w.wide(),
        };
        (0..positions.len()).filter(is_wanted).map(found).collect()
    }
}

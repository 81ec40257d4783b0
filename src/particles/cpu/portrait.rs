//! The beads of a picture.

use super::{Cpu, Vectorised};
use crate::frame::{Bead, Beads, Census};
use crate::particles::backend::{Brief, in_id_order};
use crate::particles::observables::common_displacement;
use crate::particles::space::{Position, parts};
use crate::particles::steering::Sums;
use crate::scene::view::Colouring;

impl<R: Vectorised> Cpu<R> {
    /// Reads what the last `measure` left.
    pub(super) fn make_beads(&self, brief: &Brief, sums: &Sums) -> (Beads, Option<Census>) {
        let (space, positions) = (self.space(), &self.now.positions);
        let (unit, center) = (Self::unit(&space), 0.5 * space.size * space.axes());
        let (labels, census) = brief.survey.map(|survey| survey.take(positions)).unzip();
        let (labels, hidden) = (labels.unwrap_or_default(), brief.hidden(census));
        let common = common_displacement(&self.setup, sums);
        let displacement = |slot: usize, position: &Position<R>| {
            let place =
                position.unwrapped(&self.anchors[slot], self.images[position.index()]) * space.period();
            self.origins
                .as_ref()
                .map_or(0.0, |origins| place.distance(origins[position.index()] * space.size + common))
        };
        let bead = |(slot, position): (usize, &Position<R>)| {
            let is_hidden = hidden.is_some_and(|hidden| labels[slot].structure() == hidden as u32);
            Bead {
                position: (center + position.fractions() * unit).as_vec3().to_array(),
                radius: if is_hidden { -0.5 } else { 0.5 }
                    * self.setup.potential.diameters[position.kind()] as f32,
                value: match brief.colouring {
                    _ if self.setup.holds.is_pinned(position.index()) => Bead::PINNED,
                    Colouring::Type | Colouring::Molecule => position.kind() as f32 + 1.0,
                    Colouring::Speed => parts(&self.next.velocities[slot]).0.length() as f32,
                    Colouring::Energy => parts(&self.forces[slot]).1 as f32,
                    Colouring::Force => parts(&self.forces[slot]).0.length() as f32,
                    Colouring::Displacement => displacement(slot, position) as f32,
                    Colouring::Coordination => labels[slot].coordination() as f32,
                    Colouring::Structure => labels[slot].structure() as f32 + 1.0,
                },
            }
        };
        (Beads::Host(in_id_order(positions, positions.iter().enumerate().map(bead))), census)
    }
}

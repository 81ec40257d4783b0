//! Keeps a minimiser's moves from breaking FENE bonds. `kernels/particles/descent.cuh` does the same.
//!
//! An overlap can push harder than any bond pulls. So each end of a bond stays within a ball about its
//! middle, whose diameter lies half way from the bond's length to its limit. The ends need not know of
//! each other's moves, and a move that shortens the bond is never held back.

use glam::DVec3;

use crate::particles::setup::Setup;
use crate::particles::space::{Coordinate, Position};

/// The share of its limit that a bond may approach: as near as single precision can tell the two apart.
const CEILING: f64 = 1.0 - 1e-5;

pub(super) struct Descent<'a, R: Coordinate> {
    pub setup: &'a Setup,
    pub positions: &'a [Position<R>],
    pub slots: &'a [u32],
    pub unit: DVec3,
}

impl<R: Coordinate> Descent<'_, R> {
    /// The share of `shift` that the particle at `index` may take.
    pub fn safe_share(&self, index: usize, shift: DVec3) -> f64 {
        // Constraints pass a move on to the whole cluster, in any direction.
        if let Some(members) = self.setup.constraints.as_ref().and_then(|all| all.fellows(index)) {
            let bonds = members.iter().flat_map(|&member| self.bonds(member as usize));
            return bonds
                .map(|(link, limit)| (limit - link.length()) / (8.0 * shift.length()))
                .fold(1.0, f64::min);
        }
        let share = |(link, limit): (DVec3, f64)| {
            let (length, outward) = (link.length(), 0.5 * link.dot(shift));
            let growth = 0.5 * (CEILING * limit - length).max(0.0);
            let room = 0.25 * growth * (2.0 * length + growth);
            ((outward * outward + shift.length_squared() * room).sqrt() - outward) / shift.length_squared()
        };
        self.bonds(index).map(share).fold(1.0, f64::min)
    }

    /// For each FENE bond of a particle, the vector from its partner, and the limit of its length.
    fn bonds(&self, index: usize) -> impl Iterator<Item = (DVec3, f64)> {
        let terms = self.setup.molecules.iter().flat_map(move |molecules| molecules.terms.of(index));
        terms.filter_map(|term| {
            let longest = self.setup.term_laws.longest(term)?;
            let end = |role: u32| &self.positions[self.slots[term.members[role as usize] as usize] as usize];
            Some((end(term.role).since(end(1 - term.role)) * self.unit, longest))
        })
    }
}

//! The sum over one particle's partners.

use fearless_simd::prelude::*;
use glam::DVec3;

use super::lanes::{LANES, Partners, Vectorised};
use crate::laws::pair::Interaction;
use crate::particles::potential::Laws;
use crate::particles::setup::Setup;
use crate::particles::space::Position;

const BATCH: usize = 16;

/// One thread's working space.
pub(super) struct Batch<V>([Distances<V>; BATCH]);

#[derive(Clone, Copy)]
struct Distances<V> {
    separation: [V; 3],
    /// Infinite for the own particle.
    r2: V,
    kind: V,
}

impl<V: Copy> Batch<V> {
    #[inline(always)]
    pub fn filled_with(value: V) -> Self {
        Self([Distances { separation: [value; 3], r2: value, kind: value }; BATCH])
    }
}

/// A particle's force, and the whole energy and virial of its pairs.
#[derive(Default)]
pub(super) struct PairSum<R> {
    pub force: [R; 3],
    pub energy: R,
    pub virial: R,
}

/// The potential in the working precision.
pub(super) struct Pairs<'a, R: Copy> {
    pub laws: &'a Laws<R>,
    unit: [R; 3],
}

impl<'a, R: Vectorised> Pairs<'a, R> {
    pub fn new(setup: &'a Setup, unit: DVec3) -> Self {
        Self { laws: setup.potential.laws(), unit: unit.to_array().map(R::of) }
    }

    /// `partners` are slots, filled up to whole vectors with that of `own`.
    ///
    /// Distances are found for a batch first and forces after, since the processor overlaps the
    /// rounds of two short loops better than those of one long one.
    #[inline(always)]
    pub fn sum<S: Simd, const ENERGY: bool, const SIMPLE: bool>(
        &self,
        own: Position<R>,
        positions: &[Position<R>],
        partners: &[u32],
        batch: &mut Batch<R::Lanes<S>>,
    ) -> PairSum<R> {
        let laws = self.laws.of(if SIMPLE { 0 } else { own.kind() });
        let (simd, unit) = (batch.0[0].r2.token(), self.unit);
        let zero = R::Lanes::<S>::splat(simd, R::zero());
        let (mut force, mut energy, mut virial) = ([zero; 3], zero, zero);
        for vectors in partners.as_chunks::<LANES>().0.chunks(BATCH) {
            for (slots, found) in vectors.iter().zip(&mut batch.0) {
                let partners = std::array::from_fn(|lane| &positions[slots[lane] as usize]);
                let Partners { separation: [x, y, z], kind, other } = R::gather(simd, &own, partners);
                let (x, y, z) = (x * unit[0], y * unit[1], z * unit[2]);
                found.separation = [x, y, z];
                found.r2 = other.select(
                    x.mul_add(x, y.mul_add(y, z * z)),
                    R::Lanes::<S>::splat(simd, R::of(f64::INFINITY)),
                );
                if !SIMPLE {
                    found.kind = kind;
                }
            }
            for &Distances { separation: [x, y, z], r2, kind } in &batch.0[..vectors.len()] {
                let Interaction { energy: u, force_over_r } =
                    self.laws.in_lanes::<S, _, SIMPLE>(laws, kind, r2);
                force = [
                    force_over_r.mul_add(x, force[0]),
                    force_over_r.mul_add(y, force[1]),
                    force_over_r.mul_add(z, force[2]),
                ];
                if ENERGY {
                    energy += u;
                    virial = force_over_r.mul_add(r2.simd_lt(R::of(f64::INFINITY)).select(r2, zero), virial);
                }
            }
        }
        PairSum {
            force: [force[0].reduce_sum(), force[1].reduce_sum(), force[2].reduce_sum()],
            energy: energy.reduce_sum(),
            virial: virial.reduce_sum(),
        }
    }

    /// One pair by itself.
    pub fn single(&self, own: &Position<R>, partner: &Position<R>) -> PairSum<R> {
        let fractions = own.since(partner);
        let [x, y, z] = [0, 1, 2].map(|axis| R::of(fractions[axis]) * self.unit[axis]);
        let r2 = x * x + y * y + z * z;
        let Interaction { energy, force_over_r } = self.laws.single(own.kind(), partner.kind(), r2);
        PairSum { force: [x, y, z].map(|along| force_over_r * along), energy, virial: force_over_r * r2 }
    }
}

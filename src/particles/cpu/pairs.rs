//! The sum over one particle's partners.

use fearless_simd::prelude::*;
use glam::DVec3;

use super::lanes::{LANES, Partners, Vectorised};
use crate::particles::potential::{Law, Segment, law};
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
pub(super) struct Pairs<R> {
    types: usize,
    laws: Vec<Law<R>>,
    tables: Vec<Segment<R>>,
    unit: [R; 3],
    lennard_jones: bool,
    shifted_force: bool,
}

impl<R: Vectorised> Pairs<R> {
    pub fn new(setup: &Setup, unit: DVec3) -> Self {
        let potential = &setup.potential;
        Self {
            types: potential.types,
            laws: potential.laws.iter().map(Law::narrowed).collect(),
            tables: potential.tables.iter().map(|segment| segment.map(R::of)).collect(),
            unit: unit.to_array().map(R::of),
            lennard_jones: potential.laws.iter().all(|law| law.form == law::LENNARD_JONES),
            shifted_force: potential.laws.iter().any(|law| law.force_shift != 0.0),
        }
    }

    /// One type under Lennard-Jones without a shifted force, for which `sum` has a loop of its own.
    pub fn is_simple(&self) -> bool {
        self.types == 1 && self.lennard_jones && !self.shifted_force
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
        let laws = if SIMPLE { &self.laws[..1] } else { &self.laws[own.kind() * self.types..][..self.types] };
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
                let counts = r2.simd_lt(by_kind(laws, kind, |law| law.cutoff_squared));
                let (u, force_over_r) = if SIMPLE || self.lennard_jones {
                    let (u, force_over_r) = self.lennard_jones::<S, SIMPLE>(laws, kind, r2);
                    (counts.select(u, zero), counts.select(force_over_r, zero))
                } else {
                    let ([mut u, mut force_over_r], mut left) = ([zero; 2], counts.to_bitmask());
                    while left != 0 {
                        let lane = left.trailing_zeros() as usize % LANES;
                        (u[lane], force_over_r[lane]) =
                            laws[kind[lane].wide() as usize].evaluate(r2[lane], &self.tables);
                        left &= left - 1;
                    }
                    (u, force_over_r)
                };
                force = [
                    force_over_r.mul_add(x, force[0]),
                    force_over_r.mul_add(y, force[1]),
                    force_over_r.mul_add(z, force[2]),
                ];
                if ENERGY {
                    (energy, virial) = (energy + u, force_over_r.mul_add(counts.select(r2, zero), virial));
                }
            }
        }
        PairSum {
            force: [force[0].reduce_sum(), force[1].reduce_sum(), force[2].reduce_sum()],
            energy: energy.reduce_sum(),
            virial: virial.reduce_sum(),
        }
    }

    #[inline(always)]
    fn lennard_jones<S: Simd, const SIMPLE: bool>(
        &self,
        laws: &[Law<R>],
        kind: R::Lanes<S>,
        r2: R::Lanes<S>,
    ) -> (R::Lanes<S>, R::Lanes<S>) {
        let (a, b) = (by_kind(laws, kind, |law| law.a), by_kind(laws, kind, |law| law.b));
        let (energy, force_over_r) = law::lennard_jones_of_inverse::<R, _>(a, b, r2.recip());
        let energy = energy - by_kind(laws, kind, |law| law.energy_shift);
        if SIMPLE || !self.shifted_force {
            return (energy, force_over_r);
        }
        let (shift, r) = (by_kind(laws, kind, |law| law.force_shift), r2.sqrt());
        (energy + shift * r, force_over_r - shift / r)
    }

    /// One pair by itself.
    pub fn single(&self, own: &Position<R>, partner: &Position<R>) -> PairSum<R> {
        let fractions = own.since(partner);
        let [x, y, z] = [0, 1, 2].map(|axis| R::of(fractions[axis]) * self.unit[axis]);
        let (r2, law) = (x * x + y * y + z * z, &self.laws[own.kind() * self.types + partner.kind()]);
        if r2 >= law.cutoff_squared {
            return PairSum::default();
        }
        let (energy, force_over_r) = law.evaluate(r2, &self.tables);
        PairSum { force: [x, y, z].map(|along| force_over_r * along), energy, virial: force_over_r * r2 }
    }
}

/// For each lane, a constant of the law with its kind.
#[inline(always)]
fn by_kind<S: Simd, R: Vectorised>(
    laws: &[Law<R>],
    kind: R::Lanes<S>,
    constant: impl Fn(&Law<R>) -> R,
) -> R::Lanes<S> {
    let (simd, mut number) = (kind.token(), R::zero());
    let mut values = R::Lanes::<S>::splat(simd, constant(&laws[0]));
    for law in &laws[1..] {
        number += R::one();
        values = kind.simd_eq(number).select(R::Lanes::<S>::splat(simd, constant(law)), values);
    }
    values
}

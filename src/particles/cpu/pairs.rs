//! The sum over one particle's partners.

use fearless_simd::prelude::*;
use glam::{DVec3, IVec3};

use super::lanes::{LANES, Partners, Vectorised};
use crate::base::cell::shear;
use crate::base::lanes::Lanes;
use crate::base::scalar::narrowed;
use crate::base::vector::Vector;
use crate::laws::dynamics::sums::{Symmetric, outer};
use crate::laws::geometry::Geometry;
use crate::laws::pair::Interaction;
use crate::particles::forces::potential::Laws;
use crate::particles::position::{Position, Tags};
use crate::particles::setup::Setup;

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
pub(super) struct PairSum<R> {
    pub force: Vector<R>,
    pub energy: R,
    pub virial: Symmetric<R>,
}

/// The potential in the working precision.
pub(super) struct Pairs<'a, R: Copy> {
    laws: &'a Laws<R>,
    tags: Tags,
    cell: Geometry<R>,
    is_tilted: bool,
    /// In a short box: from the nearest image of a partner to each other one that may be within the cutoff.
    shifts: Vec<DVec3>,
    /// Surely beyond every cutoff's square.
    far_r2: R,
}

impl<'a, R: Vectorised> Pairs<'a, R> {
    pub fn new(setup: &'a Setup, cell: Geometry<f64>) -> Self {
        let is_tilted = cell.slopes != Vector::default();
        let [xs, ys, zs] = setup.images.map(|most| -(most as i32)..=most as i32);
        let turns = zs.flat_map(|z| ys.clone().map(move |y| (y, z)));
        let turns = turns.flat_map(|(y, z)| xs.clone().map(move |x| IVec3::new(x, y, z)));
        let shifts =
            turns.filter(|turn| *turn != IVec3::ZERO).map(|turn| cell.offset(Vector::of(turn.into())).wide());
        Self {
            laws: setup.potential.laws(),
            tags: setup.tags,
            cell: narrowed(cell),
            is_tilted,
            shifts: shifts.collect(),
            far_r2: R::of(1.001 * setup.cutoff * setup.cutoff),
        }
    }

    /// The commonest case, for which `sum` has a loop of its own.
    pub fn is_simple(&self) -> bool {
        self.laws.are_simple() && !self.is_tilted && self.shifts.is_empty()
    }

    /// `partners` are slots, filled up to whole vectors with that of `own`. `VIRIALS` is 0 for the force
    /// alone, 1 to add the energy and the virial's trace, and 6 for the whole tensor.
    ///
    /// Distances are found for a batch first and forces after, since the processor overlaps the
    /// rounds of two short loops better than those of one long one.
    #[inline(always)]
    pub fn sum<S: Simd, const VIRIALS: usize, const SIMPLE: bool>(
        &self,
        own: Position<R>,
        positions: &[Position<R>],
        partners: &[u32],
        batch: &mut Batch<R::Lanes<S>>,
    ) -> PairSum<R> {
        let (layers, own_kind) = if SIMPLE { (1, 0) } else { (self.laws.layers, self.tags.kind(&own)) };
        let (simd, unit) = (batch.0[0].r2.token(), self.cell.unit);
        let zero = R::Lanes::<S>::splat(simd, R::zero());
        let (mut force, mut energy, mut virial) = ([zero; 3], zero, [zero; 6]);
        let slopes = Vector::<Lanes<S, R::Lanes<S>>>::of(self.cell.slopes.wide());
        for vectors in partners.as_chunks::<LANES>().0.chunks(BATCH) {
            for (slots, found) in vectors.iter().zip(&mut batch.0) {
                let partners = std::array::from_fn(|lane| &positions[slots[lane] as usize]);
                let Partners { separation: [x, y, z], kind, other } =
                    R::gather(simd, self.tags, &own, partners);
                let upright = Vector::new(
                    Lanes::<S, _>::new(x * unit.x),
                    Lanes::new(y * unit.y),
                    Lanes::new(z * unit.z),
                );
                let separation = if !SIMPLE && self.is_tilted { shear(slopes, upright) } else { upright };
                let (x, y, z) = (separation.x.0, separation.y.0, separation.z.0);
                found.separation = [x, y, z];
                found.r2 = other.select(
                    x.mul_add(x, y.mul_add(y, z * z)),
                    R::Lanes::<S>::splat(simd, R::of(f64::INFINITY)),
                );
                if !SIMPLE {
                    found.kind = kind;
                }
            }
            for pass in 0..if SIMPLE { 1 } else { layers * (1 + self.shifts.len()) } {
                let (image, layer) = if pass < layers { (0, pass) } else { (pass / layers, pass % layers) };
                let laws = self.laws.of(layer, own_kind);
                for &Distances { separation: [mut x, mut y, mut z], mut r2, kind } in
                    &batch.0[..vectors.len()]
                {
                    if image > 0 {
                        let (shift, far) =
                            (self.shifts[image - 1], R::Lanes::<S>::splat(simd, R::of(f64::INFINITY)));
                        (x, y, z) = (x + R::of(shift.x), y + R::of(shift.y), z + R::of(shift.z));
                        r2 = r2.simd_lt(far).select(x.mul_add(x, y.mul_add(y, z * z)), far);
                        // Partners that lie together are mostly out of reach together.
                        if !r2.simd_lt(self.far_r2).any_true() {
                            continue;
                        }
                    }
                    let Interaction { energy: u, force_over_r } =
                        self.laws.in_lanes::<S, _, SIMPLE>(laws, kind, r2);
                    force = [
                        force_over_r.mul_add(x, force[0]),
                        force_over_r.mul_add(y, force[1]),
                        force_over_r.mul_add(z, force[2]),
                    ];
                    if VIRIALS > 0 {
                        energy += u;
                    }
                    if VIRIALS == 1 {
                        virial[0] = force_over_r
                            .mul_add(r2.simd_lt(R::of(f64::INFINITY)).select(r2, zero), virial[0]);
                    } else if VIRIALS == 6 {
                        let separation = Vector::new(Lanes::<S, _>::new(x), Lanes::new(y), Lanes::new(z));
                        let terms = outer(separation, separation * Lanes::new(force_over_r));
                        for component in 0..VIRIALS {
                            virial[component] += terms[component].0;
                        }
                    }
                }
            }
        }
        let force = Vector::new(force[0].reduce_sum(), force[1].reduce_sum(), force[2].reduce_sum());
        let mut sum = PairSum { force, energy: energy.reduce_sum(), virial: Symmetric::default() };
        for (total, lanes) in sum.virial.iter_mut().zip(&virial[..VIRIALS]) {
            *total = lanes.reduce_sum();
        }
        sum
    }

    /// One pair by itself.
    pub fn single(&self, own: &Position<R>, partner: &Position<R>) -> PairSum<R> {
        self.image(own, partner, DVec3::ZERO)
    }

    /// What the images of `partner` do to `own`, but for the nearest.
    pub fn further_images(
        &self,
        own: &Position<R>,
        partner: &Position<R>,
    ) -> impl Iterator<Item = PairSum<R>> {
        self.shifts.iter().map(|&shift| self.image(own, partner, shift))
    }

    fn image(&self, own: &Position<R>, partner: &Position<R>, shift: DVec3) -> PairSum<R> {
        let separation = self.cell.lengths(narrowed(own.since(partner))) + Vector::of(shift);
        let pair =
            self.laws.single(self.tags.kind(own), self.tags.kind(partner), separation.length_squared());
        let force = separation * pair.force_over_r;
        PairSum { force, energy: pair.energy, virial: outer(separation, force) }
    }
}

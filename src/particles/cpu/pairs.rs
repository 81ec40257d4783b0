//! The sum over one particle's partners.

use glam::DVec3;
use num_traits::{AsPrimitive, WrappingSub};

use super::cell_pairs::SortedCells;
use super::lists::ChunkLists;
use crate::particles::potential::{Law, Segment, law};
use crate::particles::setup::Setup;
use crate::particles::space::{Coordinate, Position};

const LANES: usize = 8;
/// Partners are copied side by side this many at a time, so that the arithmetic can be vectorised.
const BATCH: usize = 128;

/// How a particle's partners are found.
pub(super) enum Neighbours {
    All,
    Lists(ChunkLists),
    Cells(SortedCells),
}

/// A particle's force, and the whole energy and virial of its pairs.
#[derive(Default)]
pub(super) struct PairSum {
    pub force: DVec3,
    pub energy: f64,
    pub virial: f64,
}

/// The potential in the working precision.
pub(super) struct Pairs<'a, R: Coordinate> {
    setup: &'a Setup,
    laws: Vec<Law<R>>,
    tables: Vec<Segment<R>>,
    unit: [R; 3],
    plain: bool,
}

/// One thread's working space.
pub(super) struct Batch<R: Coordinate> {
    partners: [Position<R>; BATCH],
    /// The squared cutoff, `a`, `b` and energy shift of each partner's law.
    constants: [[R; BATCH]; 4],
    /// Force, energy and virial.
    results: [[R; BATCH]; 5],
}

impl<R: Coordinate> Batch<R> {
    pub fn new() -> Self {
        Self {
            partners: [bytemuck::Zeroable::zeroed(); BATCH],
            constants: [[R::zero(); BATCH]; 4],
            results: [[R::zero(); BATCH]; 5],
        }
    }
}

impl<'a, R: Coordinate> Pairs<'a, R> {
    pub fn new(setup: &'a Setup, unit: DVec3) -> Self {
        let potential = &setup.potential;
        Self {
            setup,
            laws: potential.laws.iter().map(Law::narrowed).collect(),
            tables: potential.tables.iter().map(|segment| segment.map(R::of)).collect(),
            unit: unit.to_array().map(R::of),
            plain: potential.is_plain() && setup.molecules.is_none(),
        }
    }

    /// `partners` are slots, and may include that of `own`.
    #[inline(always)]
    pub fn sum<const ENERGY: bool>(
        &self,
        own: &Position<R>,
        positions: &[Position<R>],
        partners: &[u32],
        batch: &mut Batch<R>,
    ) -> PairSum {
        let types = self.setup.potential.types;
        let laws = &self.laws[own.kind() * types..][..types];
        if !self.plain {
            return self.sum_any(own, laws, partners.iter().map(|&slot| &positions[slot as usize]));
        }
        let mut sum = PairSum::default();
        for slots in partners.chunks(BATCH) {
            let filled = slots.len().next_multiple_of(LANES);
            batch.partners[filled - LANES..filled].fill(*own);
            batch
                .partners
                .iter_mut()
                .zip(slots)
                .for_each(|(partner, &slot)| *partner = positions[slot as usize]);
            let constants = |law: &Law<R>| [law.cutoff_squared, law.a, law.b, law.energy_shift];
            if let [only] = laws {
                self.lennard_jones::<ENERGY>(own, &batch.partners[..filled], &mut batch.results, |_| {
                    constants(only)
                });
            } else {
                for (at, partner) in batch.partners[..filled].iter().enumerate() {
                    batch
                        .constants
                        .iter_mut()
                        .zip(constants(&laws[partner.kind()]))
                        .for_each(|(column, value)| column[at] = value);
                }
                let [cutoffs, a, b, shifts] = &batch.constants;
                self.lennard_jones::<ENERGY>(own, &batch.partners[..filled], &mut batch.results, |at| {
                    [cutoffs[at], a[at], b[at], shifts[at]]
                });
            }
            let total = |column: usize| lane_sum(&batch.results[column][..filled]);
            sum.force += DVec3::new(total(0), total(1), total(2));
            if ENERGY {
                (sum.energy, sum.virial) = (sum.energy + total(3), sum.virial + total(4));
            }
        }
        sum
    }

    /// Free of branches, for the vectoriser.
    #[inline(always)]
    fn lennard_jones<const ENERGY: bool>(
        &self,
        own: &Position<R>,
        partners: &[Position<R>],
        results: &mut [[R; BATCH]; 5],
        constants: impl Fn(usize) -> [R; 4],
    ) {
        let own = *own;
        for (at, partner) in partners.iter().enumerate().take(BATCH) {
            let ([x, y, z], r2) = self.separation(&own, partner);
            let [cutoff_squared, a, b, energy_shift] = constants(at);
            let (energy, force_over_r) = law::lennard_jones(a, b, r2);
            let counts = (r2 < cutoff_squared) & (partner.tag() != own.tag());
            let force_over_r = if counts { force_over_r } else { R::zero() };
            (results[0][at], results[1][at], results[2][at]) =
                (force_over_r * x, force_over_r * y, force_over_r * z);
            if ENERGY {
                (results[3][at], results[4][at]) =
                    (if counts { energy - energy_shift } else { R::zero() }, force_over_r * r2);
            }
        }
    }

    fn sum_any<'b>(
        &self,
        own: &Position<R>,
        laws: &[Law<R>],
        partners: impl Iterator<Item = &'b Position<R>>,
    ) -> PairSum {
        let mut sum = PairSum::default();
        for partner in partners {
            let ((separation, r2), law) = (self.separation(own, partner), &laws[partner.kind()]);
            if r2 >= law.cutoff_squared || partner.tag() == own.tag() {
                continue;
            }
            let molecules = self.setup.molecules.as_ref();
            let scale = molecules.map_or(1.0, |molecules| {
                molecules.pair_scale(own.index(), partner.index(), &self.setup.pair_scale)
            });
            if scale > 0.0 {
                let (energy, force_over_r) = law.evaluate(r2, &self.tables);
                sum.force += scale * force_over_r.wide() * DVec3::from_array(separation.map(R::wide));
                sum.energy += scale * energy.wide();
                sum.virial += scale * (force_over_r * r2).wide();
            }
        }
        sum
    }

    /// From the nearest image of `partner` to `own`, and its square.
    #[inline(always)]
    fn separation(&self, own: &Position<R>, partner: &Position<R>) -> ([R; 3], R) {
        let along = |axis: usize| {
            AsPrimitive::<R>::as_(own.at[axis].wrapping_sub(&partner.at[axis])) * self.unit[axis]
        };
        let (x, y, z) = (along(0), along(1), along(2));
        ([x, y, z], x * x + y * y + z * z)
    }
}

/// A sum in a fixed order that every vector width can follow.
#[inline(always)]
fn lane_sum<R: Coordinate>(values: &[R]) -> f64 {
    let mut lanes = [R::zero(); LANES];
    for block in values.as_chunks::<LANES>().0 {
        lanes.iter_mut().zip(block).for_each(|(lane, value)| *lane += *value);
    }
    (((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]))).wide()
}

//! Eight partners side by side. Every instruction set keeps these eight lanes, in one register or
//! in several, so the order of a sum does not depend on the processor.

use fearless_simd::prelude::*;
use fearless_simd::{SimdFloatElement, f32x8, f64x8, i32x8, i64x8};

pub(super) use crate::base::lanes::LANES;
use crate::particles::position::{Coordinate, Position, Tags};

/// A precision with its vectors.
pub(crate) trait Vectorised: Coordinate + SimdFloatElement {
    type Lanes<S: Simd>: SimdFloat<S, Element = Self>;

    fn gather<S: Simd>(
        simd: S,
        tags: Tags,
        own: &Position<Self>,
        partners: [&Position<Self>; LANES],
    ) -> Partners<S, Self::Lanes<S>>;
}

pub(crate) struct Partners<S: Simd, V: SimdFloat<S>> {
    /// From the nearest image of each to the own particle, in fractions.
    pub separation: [V; 3],
    pub kind: V,
    /// Which lanes hold another particle than the own.
    pub other: V::Mask,
}

macro_rules! vectorised {
    ($real:ty, $reals:ident, $integers:ident, $transposed:ident) => {
        impl Vectorised for $real {
            type Lanes<S: Simd> = $reals<S>;

            #[inline(always)]
            fn gather<S: Simd>(
                simd: S,
                tags: Tags,
                own: &Position<Self>,
                partners: [&Position<Self>; LANES],
            ) -> Partners<S, $reals<S>> {
                let own: &[_; 4] = bytemuck::cast_ref(own);
                let [x, y, z, tag]: [$integers<S>; 4] = $transposed(simd, partners.map(bytemuck::cast_ref));
                let [own_x, own_y, own_z, own_tag] = own.map(
                    #[inline(always)]
                    |word| $integers::splat(simd, word),
                );
                Partners {
                    separation: [(own_x - x).to_float(), (own_y - y).to_float(), (own_z - z).to_float()],
                    kind: (tag & $integers::splat(simd, Self::fraction(tags.type_mask().into()))).to_float(),
                    other: tag.simd_ne(own_tag),
                }
            }
        }
    };
}

vectorised!(f32, f32x8, i32x8, transposed_narrow);
vectorised!(f64, f64x8, i64x8, transposed);

#[inline(always)]
fn transposed<S: Simd, V: SimdBase<S>>(simd: S, rows: [&[V::Element; 4]; LANES]) -> [V; 4] {
    [
        V::from_fn(simd, |lane| rows[lane][0]),
        V::from_fn(simd, |lane| rows[lane][1]),
        V::from_fn(simd, |lane| rows[lane][2]),
        V::from_fn(simd, |lane| rows[lane][3]),
    ]
}

#[inline(always)]
fn transposed_narrow<S: Simd>(simd: S, rows: [&[i32; 4]; LANES]) -> [i32x8<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [x, y, z, tag] = transposed_avx2(avx2, rows);
        return [x.simd_into(simd), y.simd_into(simd), z.simd_into(simd), tag.simd_into(simd)];
    }
    transposed(simd, rows)
}

// Eight loads and eight shuffles within halves, which portable operations cannot express.
#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn transposed_avx2(_avx2: Avx2, rows: [&[i32; 4]; LANES]) -> [[i32; LANES]; 4] {
        use std::arch::x86_64::*;
        let joined =
            |row: usize| _mm256_set_m128i(bytemuck::cast(*rows[row + 4]), bytemuck::cast(*rows[row]));
        let (a, b, c, d) = (joined(0), joined(1), joined(2), joined(3));
        let (low, high) = (
            [_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d)],
            [_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d)],
        );
        [
            bytemuck::cast(_mm256_unpacklo_epi64(low[0], low[1])),
            bytemuck::cast(_mm256_unpackhi_epi64(low[0], low[1])),
            bytemuck::cast(_mm256_unpacklo_epi64(high[0], high[1])),
            bytemuck::cast(_mm256_unpackhi_epi64(high[0], high[1])),
        ]
    }
);

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(16))]

        #[test]
        fn every_instruction_set_transposes_alike(rows: [[i32; 4]; LANES]) {
            for level in [Level::baseline(), Level::new()] {
                let columns = dispatch!(level, simd => transposed_narrow(simd, rows.each_ref()).map(<[i32; LANES]>::from));
                prop_assert_eq!(columns, [0, 1, 2, 3].map(|word| rows.map(|row| row[word])));
            }
        }
    }
}

//! SIMD vectors as a [`Scalar`].
//!
//! Every function here is made of operations that IEEE 754 rounds exactly, and none is fused. So a
//! lane's bits depend neither on the instruction set nor on the other lanes.
//!
//! Whatever touches lanes must be `#[inline(always)]`, closures too, or it is compiled without the
//! instructions and calls a function for each. A closure takes that attribute only as an argument.

use std::convert::identity;
use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, PI};
use std::marker::PhantomData;
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use fearless_simd::{Select, Simd, SimdFloat};

use super::real::{Precision, Real};
use super::scalar::{Scalar, Value};

pub(crate) const LANES: usize = 8;

/// Name it only with the `S` that `dispatch!` gives, since a constant is made without a token.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<S, V>(pub V, PhantomData<S>);

impl<S: Simd, V: SimdFloat<S, Element: Real>> Lanes<S, V> {
    const IS_DOUBLE: bool = matches!(V::Element::PRECISION, Precision::Double);
    const FRACTION_BITS: u32 = if Self::IS_DOUBLE { 52 } else { 23 };
    const BIAS: f64 = if Self::IS_DOUBLE { 1023.0 } else { 127.0 };
    /// Adding it rounds to a whole number, and leaves that number in the lowest bits.
    const ROUNDER: f64 = (3u64 << (Self::FRACTION_BITS - 1)) as f64;

    #[inline(always)]
    pub fn new(vector: V) -> Self {
        Self(vector, PhantomData)
    }

    /// The item that each lane numbers, or else the last.
    #[inline(always)]
    pub fn pick<T>(self, items: &[T]) -> [&T; LANES] {
        let rounded = (self + Self::of(Self::ROUNDER)).0;
        let mut picked = [&items[0]; LANES];
        for (item, &lane) in picked.iter_mut().zip(rounded.as_slice()) {
            let bits =
                if Self::IS_DOUBLE { bytemuck::cast::<_, u64>(lane) as u32 } else { bytemuck::cast(lane) };
            *item = &items[usize::min(bits as usize % (1 << 22), items.len() - 1)];
        }
        picked
    }

    /// A number of each lane's item.
    #[inline(always)]
    pub fn gather<T>(items: &[&T; LANES], number: impl Fn(&T) -> V::Element) -> Self {
        let mut numbers = Self::zero();
        for (lane, item) in numbers.0.as_mut_slice().iter_mut().zip(items) {
            *lane = number(item);
        }
        numbers
    }

    /// The first terms of a power series in `self`, as many as the precision needs.
    #[inline(always)]
    fn series(self, [single, double]: [usize; 2], coefficient: impl Fn(usize) -> f64) -> Self {
        let terms = if Self::IS_DOUBLE { double } else { single };
        let mut sum = Self::of(coefficient(terms - 1));
        for power in (0..terms - 1).rev() {
            sum = sum * self + Self::of(coefficient(power));
        }
        sum
    }

    /// For the functions that no law needs in a hurry.
    #[inline(always)]
    fn by_lane(self, other: Self, function: fn(V::Element, V::Element) -> V::Element) -> Self {
        Self::new(V::from_fn(self.0.token(), |lane| function(self.0[lane], other.0[lane])))
    }
}

const INVERSE_FACTORIALS: [f64; 24] = {
    let (mut all, mut n) = ([1.0; 24], 1);
    while n < all.len() {
        all[n] = all[n - 1] / n as f64;
        n += 1;
    }
    all
};

macro_rules! operators {
    ($($trait:ident $method:ident $(, $assign_trait:ident $assign:ident)?;)*) => {$(
        impl<S: Simd, V: SimdFloat<S>> $trait for Lanes<S, V> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(<V as $trait>::$method(self.0, other.0), PhantomData)
            }
        }

        $(impl<S: Simd, V: SimdFloat<S>> $assign_trait for Lanes<S, V> {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = $trait::$method(*self, other);
            }
        })?
    )*};
}
operators!(Add add, AddAssign add_assign; Sub sub, SubAssign sub_assign; Mul mul, MulAssign mul_assign; Div div;);

impl<S: Simd, V: SimdFloat<S>> Neg for Lanes<S, V> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0, PhantomData)
    }
}

macro_rules! methods {
    ($result:ty: $($name:ident($own:ident $(, $other:ident)?) $body:block)*) => {$(
        #[inline(always)]
        fn $name($own $(, $other: Self)?) -> $result $body
    )*};
}

impl<S: Simd, V: SimdFloat<S, Element: Real>> Scalar for Lanes<S, V> {
    type Mask = V::Mask;

    methods! { V::Mask:
        below(self, other) { self.0.simd_lt(other.0) }
        at_most(self, other) { self.0.simd_le(other.0) }
        equals(self, other) { self.0.simd_eq(other.0) }
    }

    methods! { Self:
        abs(self) { Self::new(self.0.abs()) }
        floor(self) { Self::new(self.0.floor()) }
        sqrt(self) { Self::new(self.0.sqrt()) }
        min(self, other) { Self::select(self.below(other) | !other.equals(other), self, other) }
        max(self, other) { Self::select(self.above(other) | !other.equals(other), self, other) }
        powf(self, other) { self.by_lane(other, Scalar::powf) }
        atan2(self, other) { self.by_lane(other, Scalar::atan2) }
        acos(self) { self.by_lane(self, |x, _| Scalar::acos(x)) }
    }

    #[inline(always)]
    fn of(x: f64) -> Self {
        const { assert!(size_of::<S>() == 0) };
        // SAFETY: a token has no bytes. It says that the processor has these instructions, which
        // `dispatch!` has found before it gave `S` to the code that names this type.
        let token: S = unsafe { std::mem::zeroed() };
        Self::new(V::splat(token, Scalar::of(x)))
    }

    #[inline(always)]
    fn select<W: Value<Self>>(mask: V::Mask, yes: W, no: W) -> W {
        yes.zip(
            no,
            &mut identity(
                #[inline(always)]
                |yes: Self, no: Self| Self::new(mask.select(yes.0, no.0)),
            ),
        )
    }

    /// 2^k e^rest. Near the ends of the range it goes straight to 0 and to infinity.
    #[inline(always)]
    fn exp(self) -> Self {
        // So short that its product with k is exact.
        const LN_2_HIGH: f64 = 355.0 / 512.0;
        const LN_2_LOW: f64 = -2.121_944_400_546_905_8e-4;
        let [lowest, highest] = [Self::of(-Self::BIAS * LN_2), Self::of((Self::BIAS + 1.0) * LN_2)];
        let x = Self::select(self.below(lowest), lowest, Self::select(self.above(highest), highest, self));
        let rounded = x * Self::of(LOG2_E) + Self::of(Self::ROUNDER);
        let k = rounded - Self::of(Self::ROUNDER);
        let rest = x - k * Self::of(LN_2_HIGH) - k * Self::of(LN_2_LOW);
        let cosh = rest.squared().series([4, 7], |n| INVERSE_FACTORIALS[2 * n]);
        let sinh = rest.squared().series([4, 7], |n| INVERSE_FACTORIALS[2 * n + 1]) * rest;
        let power = (rounded.0.to_bits() << Self::FRACTION_BITS) + Self::one().0.to_bits();
        (cosh + sinh) * Self::new(V::from_bits(power))
    }

    /// k ln 2 + ln(rest), with the rest near 1. Not for subnormal numbers.
    #[inline(always)]
    fn ln(self) -> Self {
        let (bits, one) = (self.0.to_bits(), Self::one().0.to_bits());
        let exponent = (bits + one - Self::of(FRAC_1_SQRT_2).0.to_bits()) >> Self::FRACTION_BITS;
        let rest = Self::new(V::from_bits(bits + one - (exponent << Self::FRACTION_BITS)));
        let rounded = Self::new(V::from_bits(exponent + Self::of(Self::ROUNDER).0.to_bits()));
        let k = rounded - Self::of(Self::ROUNDER + Self::BIAS);
        let ratio = (rest - Self::one()) / (rest + Self::one());
        let ln = k * Self::of(LN_2) + ratio * ratio.squared().series([5, 11], |n| 2.0 / (2 * n + 1) as f64);
        let infinity = Self::of(f64::INFINITY);
        let undefined = Self::select(self.equals(Self::zero()), -infinity, Self::of(f64::NAN));
        Self::select(self.above(Self::zero()), Self::select(self.below(infinity), ln, infinity), undefined)
    }

    /// For fewer half turns than a quarter of the whole numbers that the precision holds.
    #[inline(always)]
    fn sin_cos_pi(self) -> (Self, Self) {
        let rounded = self + Self::of(Self::ROUNDER);
        let rest = (self - (rounded - Self::of(Self::ROUNDER))) * Self::of(PI);
        let is_odd = rounded.0.to_bits() << (8 * size_of::<V::Element>() as u32 - 1);
        let sign = Self::new(V::from_bits(is_odd + Self::one().0.to_bits()));
        let square = -rest.squared();
        let sine = square.series([7, 11], |n| INVERSE_FACTORIALS[2 * n + 1]) * rest;
        (sign * sine, sign * square.series([7, 11], |n| INVERSE_FACTORIALS[2 * n]))
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch, f32x8, f64x8};

    use super::*;

    fn functions<T: Scalar>(x: T) -> [T; 4] {
        [x.exp(), x.ln(), x.sin_cos_pi().0, x.sin_cos_pi().1]
    }

    fn both<S: Simd>(_: S, x: f64) -> [[f64; 4]; 2] {
        let single = functions(Lanes::<S, f32x8<S>>::of(x)).map(|lanes| lanes.0[3].into());
        [single, functions(Lanes::<S, f64x8<S>>::of(x)).map(|lanes| lanes.0[3])]
    }

    #[test]
    fn functions_are_accurate_and_alike_on_every_instruction_set() {
        let special = [0.0, 1e-30, 1e30, -1e30, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        for x in (-400..400).map(|n| f64::from(n as f32 * 0.2013)).chain(special) {
            let [plain, best] =
                [Level::baseline(), Level::new()].map(|level| dispatch!(level, simd => both(simd, x)));
            assert_eq!(format!("{plain:?}"), format!("{best:?}"));
            let [exp, ln, ..] = functions(x);
            let [.., sin, cos] = functions(x % 2.0);
            for (found, epsilon) in best.into_iter().zip([f32::EPSILON.into(), f64::EPSILON]) {
                let checks = [(exp, exp), (ln, ln.abs()), (sin, 2.0), (cos, 2.0)];
                for (found, (exact, size)) in
                    found.into_iter().zip(checks).take(if x.abs() < 1e6 { 4 } else { 2 })
                {
                    let is_same = found == exact || (found.is_nan() && exact.is_nan());
                    assert!(
                        is_same || (found - exact).abs() <= 2.0 * epsilon * size,
                        "{x}: {found} for {exact}"
                    );
                }
            }
        }
    }
}

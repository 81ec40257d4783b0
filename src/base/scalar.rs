//! What a formula may do with a number, so that one text serves every backend.

use std::f64::consts::PI;
use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, MulAssign, Neg, Not, Sub, SubAssign};

/// `f32`, `f64`, SIMD lanes of them, or an expression that is printed as a kernel's code.
///
/// A formula cannot branch on a scalar. It computes both sides and takes one with [`Self::select`].
pub(crate) trait Scalar:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
{
    /// What a comparison gives.
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;

    /// The nearest value to `x`.
    fn of(x: f64) -> Self;

    fn below(self, other: Self) -> Self::Mask;
    fn at_most(self, other: Self) -> Self::Mask;
    fn equals(self, other: Self) -> Self::Mask;
    fn select<V: Value<Self>>(mask: Self::Mask, yes: V, no: V) -> V;

    fn abs(self) -> Self;
    /// Like [`Self::max`], it passes over what is not a number.
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn floor(self) -> Self;
    fn sqrt(self) -> Self;
    fn exp(self) -> Self;
    fn ln(self) -> Self;
    fn powf(self, exponent: Self) -> Self;
    fn acos(self) -> Self;
    fn atan2(self, x: Self) -> Self;
    /// The sine and the cosine of π times `self`.
    fn sin_cos_pi(self) -> (Self, Self);

    /// On a GPU it is much cheaper than a division, and within one unit in the last place. Not for 0.
    #[inline(always)]
    fn recip(self) -> Self {
        Self::one() / self
    }

    /// Gives the value a name in printed code.
    #[inline(always)]
    fn named(self, _name: &'static str) -> Self {
        self
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::of(0.0)
    }

    #[inline(always)]
    fn one() -> Self {
        Self::of(1.0)
    }

    #[inline(always)]
    fn above(self, other: Self) -> Self::Mask {
        other.below(self)
    }

    #[inline(always)]
    fn at_least(self, other: Self) -> Self::Mask {
        other.at_most(self)
    }

    #[inline(always)]
    fn squared(self) -> Self {
        self * self
    }
}

macro_rules! float {
    ($float:ty: $($unary:ident)*; $($binary:ident)*) => {
        impl Scalar for $float {
            type Mask = bool;

            #[inline(always)]
            fn of(x: f64) -> Self {
                x as $float
            }

            #[inline(always)]
            fn below(self, other: Self) -> bool {
                self < other
            }

            #[inline(always)]
            fn at_most(self, other: Self) -> bool {
                self <= other
            }

            #[inline(always)]
            fn equals(self, other: Self) -> bool {
                self == other
            }

            #[inline(always)]
            fn select<V: Value<Self>>(mask: bool, yes: V, no: V) -> V {
                if mask { yes } else { no }
            }

            #[inline(always)]
            fn sin_cos_pi(self) -> (Self, Self) {
                (self * Self::of(PI)).sin_cos()
            }

            $(#[inline(always)] fn $unary(self) -> Self { <$float>::$unary(self) })*
            $(#[inline(always)] fn $binary(self, other: Self) -> Self { <$float>::$binary(self, other) })*
        }
    };
}
float!(f32: abs floor sqrt exp ln acos; min max powf atan2);
float!(f64: abs floor sqrt exp ln acos; min max powf atan2);

/// What a formula takes and gives: a scalar, an array of values, or a [`record!`] of them.
pub(crate) trait Value<S: Scalar>: Copy {
    /// The same kind of value, of other scalars.
    type Of<T: Scalar>: Value<T>;

    fn shape() -> Shape;

    /// Asks for the scalars in the order of their declaration, which the others keep too.
    fn from_fn(next: &mut impl FnMut() -> S) -> Self;

    fn zip(self, other: Self, join: &mut impl FnMut(S, S) -> S) -> Self;

    fn convert<T: Scalar>(self, each: &mut impl FnMut(S) -> T) -> Self::Of<T>;

    /// With every scalar 0.
    #[inline(always)]
    fn zeros() -> Self {
        Self::from_fn(&mut S::zero)
    }
}

/// `value` in the working precision, or as constants of a printed formula.
#[inline(always)]
pub(crate) fn narrowed<S: Scalar, V: Value<f64>>(value: V) -> V::Of<S> {
    value.convert(&mut S::of)
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    Scalar,
    Array(Box<Shape>, usize),
    Record(&'static str, Vec<(&'static str, Shape)>),
}

impl<S: Scalar> Value<S> for S {
    type Of<T: Scalar> = T;

    fn shape() -> Shape {
        Shape::Scalar
    }

    #[inline(always)]
    fn from_fn(next: &mut impl FnMut() -> S) -> S {
        next()
    }

    #[inline(always)]
    fn zip(self, other: S, join: &mut impl FnMut(S, S) -> S) -> S {
        join(self, other)
    }

    #[inline(always)]
    fn convert<T: Scalar>(self, each: &mut impl FnMut(S) -> T) -> T {
        each(self)
    }
}

impl<S: Scalar, V: Value<S>, const N: usize> Value<S> for [V; N] {
    type Of<T: Scalar> = [V::Of<T>; N];

    fn shape() -> Shape {
        Shape::Array(Box::new(V::shape()), N)
    }

    #[inline(always)]
    fn from_fn(next: &mut impl FnMut() -> S) -> Self {
        std::array::from_fn(|_| V::from_fn(next))
    }

    #[inline(always)]
    fn zip(self, other: Self, join: &mut impl FnMut(S, S) -> S) -> Self {
        std::array::from_fn(|index| self[index].zip(other[index], join))
    }

    #[inline(always)]
    fn convert<T: Scalar>(self, each: &mut impl FnMut(S) -> T) -> Self::Of<T> {
        self.map(|value| value.convert(each))
    }
}

/// Declares a struct that is a [`Value`]. Kernels get it as a template of the same name and layout.
macro_rules! record {
    ($(#[$meta:meta])* $vis:vis struct $name:ident<$s:ident> {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C)]
        $vis struct $name<$s> {
            $($(#[$field_meta])* $field_vis $field: $type),*
        }

        const _: () = {
            use $crate::base::scalar::{Record, Scalar, Shape, Value};

            // SAFETY: every field is a `Value`, so the struct is scalars of one type without gaps.
            unsafe impl<$s: bytemuck::Pod> bytemuck::Zeroable for $name<$s> {}
            // SAFETY: as above.
            unsafe impl<$s: bytemuck::Pod> bytemuck::Pod for $name<$s> {}

            impl<$s: Scalar> Record for $name<$s> {
                type Scalar = $s;
            }

            impl<$s: Scalar> Value<$s> for $name<$s> {
                type Of<Other: Scalar> = $name<Other>;

                fn shape() -> Shape {
                    let fields = vec![$((stringify!($field), <$type as Value<$s>>::shape())),*];
                    Shape::Record(stringify!($name), fields)
                }

                #[inline(always)]
                fn from_fn(next: &mut impl FnMut() -> $s) -> Self {
                    Self { $($field: Value::from_fn(next)),* }
                }

                #[inline(always)]
                fn zip(self, other: Self, join: &mut impl FnMut($s, $s) -> $s) -> Self {
                    Self { $($field: Value::zip(self.$field, other.$field, join)),* }
                }

                #[inline(always)]
                fn convert<Other: Scalar>(self, each: &mut impl FnMut($s) -> Other) -> $name<Other> {
                    $name { $($field: Value::convert(self.$field, each)),* }
                }
            }
        };
    };
}
pub(crate) use record;

/// Made by [`record!`].
pub(crate) trait Record: Value<Self::Scalar> {
    type Scalar: Scalar;
}

//! Symmetric traceless tensors.

use std::f64::consts::PI;
use std::ops::{Add, Mul, Sub};

use crate::base::real::Real;
use crate::base::scalar::{Scalar, Value, record};
use crate::base::vector::Vector;

record! {
    /// What a site holds. A vector fills the first three and leaves the others zero.
    pub(crate) struct Q<S> {
        pub xx: S,
        pub xy: S,
        pub xz: S,
        pub yy: S,
        pub yz: S,
    }
}

impl<S> From<[S; 5]> for Q<S> {
    #[inline(always)]
    fn from([xx, xy, xz, yy, yz]: [S; 5]) -> Self {
        Self { xx, xy, xz, yy, yz }
    }
}

impl<S: Scalar> Add for Q<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, &mut S::add)
    }
}

impl<S: Scalar> Sub for Q<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, &mut S::sub)
    }
}

impl<S: Scalar> Mul<S> for Q<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: S) -> Self {
        Self::by_component(|c| self.to_array()[c] * factor)
    }
}

impl<S: Scalar> Q<S> {
    #[inline(always)]
    pub fn zero() -> Self {
        [S::zero(); 5].into()
    }

    /// Spelled out, so that a loop over sites is left with nothing to unroll before it is vectorised.
    #[inline(always)]
    pub fn by_component(value: impl Fn(usize) -> S) -> Self {
        [value(0), value(1), value(2), value(3), value(4)].into()
    }

    #[inline(always)]
    pub fn to_array(self) -> [S; 5] {
        [self.xx, self.xy, self.xz, self.yy, self.yz]
    }

    #[inline(always)]
    pub fn of_vector(Vector { x, y, z }: Vector<S>) -> Self {
        [x, y, z, S::zero(), S::zero()].into()
    }

    #[inline(always)]
    pub fn vector(self) -> Vector<S> {
        self.column(0)
    }

    /// The traceless part of the symmetric matrix with these entries.
    #[inline(always)]
    fn traceless(xx: S, xy: S, xz: S, yy: S, yz: S, zz: S) -> Self {
        let third = (xx + yy + zz) * S::of(1.0 / 3.0);
        Self { xx: xx - third, xy, xz, yy: yy - third, yz }
    }

    /// The symmetric traceless part of the matrix whose columns are `x`, `y` and `z`.
    #[inline(always)]
    pub fn of_columns([x, y, z]: [[S; 3]; 3]) -> Self {
        let half = S::of(0.5);
        Self::traceless(x[0], (x[1] + y[0]) * half, (x[2] + z[0]) * half, y[1], (y[2] + z[1]) * half, z[2])
    }

    /// The symmetric traceless part of `u ⊗ v`.
    #[inline(always)]
    pub fn outer(u: Vector<S>, v: Vector<S>) -> Self {
        Self::of_columns([(u * v.x).to_array(), (u * v.y).to_array(), (u * v.z).to_array()])
    }

    /// `(3S/2)(nn - I/3)` for a unit director.
    pub fn uniaxial(director: Vector<S>, order: S) -> Self {
        Self::outer(director, director) * (S::of(1.5) * order)
    }

    #[inline(always)]
    pub fn column(self, axis: usize) -> Vector<S> {
        let Self { xx, xy, xz, yy, yz } = self;
        match axis {
            0 => Vector::new(xx, xy, xz),
            1 => Vector::new(xy, yy, yz),
            _ => Vector::new(xz, yz, -xx - yy),
        }
    }

    #[inline(always)]
    pub fn entry(self, i: usize, j: usize) -> S {
        self.column(i).to_array()[j]
    }

    #[inline(always)]
    pub fn times(self, v: Vector<S>) -> Vector<S> {
        Vector::new(self.column(0).dot(v), self.column(1).dot(v), self.column(2).dot(v))
    }

    /// Its anisotropy in the plane of `u` and `v`, as a vector at twice the angle of the longer axis.
    #[inline(always)]
    pub fn in_plane(self, u: Vector<S>, v: Vector<S>) -> [S; 2] {
        [u.dot(self.times(u)) - v.dot(self.times(v)), S::of(2.0) * u.dot(self.times(v))]
    }

    /// `tr(self other)`; for vectors, twice their scalar product.
    #[inline(always)]
    pub fn dot(self, b: Self) -> S {
        let (a, two) = (self, S::of(2.0));
        let off_diagonal = a.xy * b.xy + a.xz * b.xz + a.yz * b.yz;
        two * off_diagonal + a.xx * b.xx + a.yy * b.yy + (a.xx + a.yy) * (b.xx + b.yy)
    }

    #[inline(always)]
    pub fn norm2(self) -> S {
        self.dot(self).named("norm2")
    }

    /// The traceless part of Q².
    #[inline(always)]
    pub fn squared(self) -> Self {
        let (x, y, z) = (self.column(0), self.column(1), self.column(2));
        Self::traceless(x.dot(x), x.dot(y), x.dot(z), y.dot(y), y.dot(z), z.dot(z))
    }

    /// A third of `tr Q³`.
    #[inline(always)]
    pub fn determinant(self) -> S {
        let (Self { xx, xy, xz, yy, yz }, zz) = (self, self.entry(2, 2));
        xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz)
    }

    /// Whether no eigenvalue is below -1/2, and so none above 1: the characteristic polynomial of
    /// `Q + I/2` then has alternating signs.
    #[inline(always)]
    pub fn is_physical(self) -> S::Mask {
        let norm2 = self.norm2();
        norm2.at_most(S::of(1.5)) & self.determinant().at_least(norm2 * S::of(0.25) - S::of(0.125))
    }

    /// The scalar order S.
    pub fn largest_eigenvalue(self) -> S {
        let size = (self.norm2() * S::of(2.0 / 3.0)).sqrt();
        let cosine = (self * (S::one() / size)).determinant() * S::of(4.0);
        let angle = cosine.max(-S::one()).min(S::one()).acos() * S::of(1.0 / (3.0 * PI));
        let vanishes = size.at_most(S::of(f64::from(f32::MIN_POSITIVE).sqrt()));
        S::select(vanishes, S::zero(), size * angle.sin_cos_pi().1)
    }

    /// Scaled to the edge of the physical range.
    pub fn clamped(self) -> Self {
        self * (S::of(0.5) / (self * -S::one()).largest_eigenvalue())
    }
}

impl<R: Real> Q<R> {
    #[inline(always)]
    pub fn cast<U: Real>(self) -> Q<U> {
        self.convert(&mut |value| U::of(value.wide()))
    }
}

/// Unlike `max`, one vector instruction.
#[inline(always)]
pub(crate) fn larger<S: Scalar>(a: S, b: S) -> S {
    S::select(a.above(b), a, b)
}

#[cfg(test)]
mod tests {
    use glam::{DMat3, DQuat, DVec3};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn eigenvalues_and_range_survive_a_rotation(
            [first, second] in [-0.9..1.2f64, -0.9..1.2f64],
            turn in [-3.0..3.0f64, -3.0..3.0f64, -3.0..3.0f64],
        ) {
            let values = DVec3::new(first, second, -first - second);
            let rotation = DMat3::from_quat(DQuat::from_scaled_axis(turn.into()));
            let q = Q::of_columns((rotation * DMat3::from_diagonal(values) * rotation.transpose()).to_cols_array_2d());
            prop_assert!((q.largest_eigenvalue() - values.max_element()).abs() < 1e-7);
            prop_assert_eq!(q.is_physical(), values.min_element() >= -0.5);
            prop_assert!((q.clamped().xy - q.xy * -0.5 / values.min_element()).abs() < 1e-7);
        }
    }
}

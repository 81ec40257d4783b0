//! Symmetric traceless tensors. `kernels/nematic/tensor.cuh` is the same for CUDA.

use std::ops::{Add, Mul, Sub};

use glam::DVec3;

use crate::base::real::Real;

/// `Qxx, Qxy, Qxz, Qyy, Qyz`. A spin fills the first three and leaves the others zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub(crate) struct Q<T>(pub [T; 5]);

/// Spelled out, so that a loop over sites is left with nothing to unroll before it is vectorised.
macro_rules! each {
    ($c:ident => $value:expr) => {
        Q([
            {
                let $c = 0;
                $value
            },
            {
                let $c = 1;
                $value
            },
            {
                let $c = 2;
                $value
            },
            {
                let $c = 3;
                $value
            },
            {
                let $c = 4;
                $value
            },
        ])
    };
}
pub(super) use each;

impl<T: Real> Add for Q<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        each!(c => self.0[c] + other.0[c])
    }
}

impl<T: Real> Sub for Q<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        each!(c => self.0[c] - other.0[c])
    }
}

impl<T: Real> Mul<T> for Q<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        each!(c => self.0[c] * factor)
    }
}

impl<T: Real> Q<T> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self([T::zero(); 5])
    }

    #[inline(always)]
    pub fn cast<U: Real>(self) -> Q<U> {
        each!(c => U::of(self.0[c].wide()))
    }

    /// The traceless part of the symmetric matrix with these entries.
    #[inline(always)]
    fn traceless(xx: T, xy: T, xz: T, yy: T, yz: T, zz: T) -> Self {
        let third = (xx + yy + zz) * T::of(1.0 / 3.0);
        Self([xx - third, xy, xz, yy - third, yz])
    }

    /// The symmetric traceless part of the matrix whose columns are `x`, `y` and `z`.
    #[inline(always)]
    pub fn of_columns([x, y, z]: [[T; 3]; 3]) -> Self {
        let half = T::of(0.5);
        Self::traceless(x[0], (x[1] + y[0]) * half, (x[2] + z[0]) * half, y[1], (y[2] + z[1]) * half, z[2])
    }

    /// The symmetric traceless part of `u ⊗ v`.
    #[inline(always)]
    pub fn outer(u: [T; 3], v: [T; 3]) -> Self {
        Self::of_columns([scaled(u, v[0]), scaled(u, v[1]), scaled(u, v[2])])
    }

    #[inline(always)]
    pub fn column(self, axis: usize) -> [T; 3] {
        let [xx, xy, xz, yy, yz] = self.0;
        match axis {
            0 => [xx, xy, xz],
            1 => [xy, yy, yz],
            _ => [xz, yz, -xx - yy],
        }
    }

    #[inline(always)]
    pub fn times(self, v: [T; 3]) -> [T; 3] {
        [dot3(self.column(0), v), dot3(self.column(1), v), dot3(self.column(2), v)]
    }

    /// `tr(self other)`; for spins, twice their scalar product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        let (a, b) = (self.0, other.0);
        let off_diagonal = a[1] * b[1] + a[2] * b[2] + a[4] * b[4];
        off_diagonal + off_diagonal + a[0] * b[0] + a[3] * b[3] + (a[0] + a[3]) * (b[0] + b[3])
    }

    #[inline(always)]
    pub fn norm2(self) -> T {
        self.dot(self)
    }

    /// The traceless part of Q².
    #[inline(always)]
    pub fn squared(self) -> Self {
        let (x, y, z) = (self.column(0), self.column(1), self.column(2));
        Self::traceless(dot3(x, x), dot3(x, y), dot3(x, z), dot3(y, y), dot3(y, z), dot3(z, z))
    }

    /// A third of `tr Q³`.
    #[inline(always)]
    pub fn determinant(self) -> T {
        let [xx, xy, xz, yy, yz] = self.0;
        let zz = -xx - yy;
        xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz)
    }

    #[inline(always)]
    pub fn largest_component(self) -> T {
        let q = self.0;
        larger(larger(larger(q[0].abs(), q[1].abs()), larger(q[2].abs(), q[3].abs())), q[4].abs())
    }

    /// Whether no eigenvalue is below -1/2, and so none above 1: the characteristic polynomial of
    /// `Q + I/2` then has alternating signs.
    #[inline(always)]
    pub fn is_physical(self) -> bool {
        let norm2 = self.norm2();
        (norm2 <= T::of(1.5)) & (self.determinant() >= norm2 * T::of(0.25) - T::of(0.125))
    }

    /// The order parameter S.
    pub fn largest_eigenvalue(self) -> T {
        let order = (self.norm2() * T::of(2.0 / 3.0)).sqrt();
        if order <= T::of(f32::MIN_POSITIVE.into()).sqrt() {
            return T::zero();
        }
        let cosine = (self * order.recip()).determinant() * T::of(4.0);
        order
            * (cosine.max(-T::one()).min(T::one()).acos() / T::of(3.0 * std::f64::consts::PI)).sin_cos_pi().1
    }

    /// Scaled to the edge of the physical range.
    pub fn clamped(self) -> Self {
        self * (T::of(0.5) / (self * -T::one()).largest_eigenvalue())
    }

    /// As a unit spin, or as a Q in the physical range; and whether that took clamping.
    #[inline]
    pub fn confined(self, spins: bool) -> (Self, bool) {
        match spins {
            true => (self.unit_spin(), false),
            false if self.is_physical() => (self, false),
            false => (self.clamped(), true),
        }
    }

    #[inline(always)]
    pub fn vector(self) -> [T; 3] {
        [self.0[0], self.0[1], self.0[2]]
    }

    #[inline(always)]
    pub fn of_vector([x, y, z]: [T; 3]) -> Self {
        Self([x, y, z, T::zero(), T::zero()])
    }

    /// As a spin, scaled to length 1. One without a direction points along x.
    pub fn unit_spin(self) -> Self {
        let length = dot3(self.vector(), self.vector()).sqrt();
        let along_x = [T::one(), T::zero(), T::zero()];
        Self::of_vector(if length > T::of(1e-12) { scaled(self.vector(), length.recip()) } else { along_x })
    }
}

impl Q<f64> {
    /// `(3S/2)(nn - I/3)` for a unit director.
    pub fn uniaxial(director: DVec3, order: f64) -> Self {
        Self::outer(director.into(), director.into()) * (1.5 * order)
    }
}

/// Unlike `max`, one vector instruction.
#[inline(always)]
pub(super) fn larger<T: Real>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

#[inline(always)]
pub(super) fn dot3<T: Real>(u: [T; 3], v: [T; 3]) -> T {
    u[0] * v[0] + u[1] * v[1] + u[2] * v[2]
}

#[inline(always)]
pub(super) fn scaled<T: Real>(v: [T; 3], factor: T) -> [T; 3] {
    [v[0] * factor, v[1] * factor, v[2] * factor]
}

#[cfg(test)]
mod tests {
    use glam::{DMat3, DQuat};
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
            prop_assert!((q.clamped().0[1] - q.0[1] * -0.5 / values.min_element()).abs() < 1e-7);
        }
    }
}

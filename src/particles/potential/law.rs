//! The energy and force of one pair. `kernels/particles/potential.cuh` has the same formulas.

use std::ops::{Mul, Sub};

use bytemuck::{Pod, Zeroable};

use super::fit::{self, Segment};
use crate::base::real::Real;

pub(crate) const LENNARD_JONES: u32 = 0;
pub(crate) const MORSE: u32 = 1;
pub(crate) const YUKAWA: u32 = 2;
pub(crate) const TABULATED: u32 = 3;

/// The potential between two types, as both backends read it.
///
/// | form | `a` | `b` | `c` |
/// |---|---|---|---|
/// | Lennard-Jones | 48 ε σ¹² | 24 ε σ⁶ | |
/// | Morse | ε | α | r₀ |
/// | Yukawa | ε | κ | |
/// | tabulated | the inner distance | segments per length | |
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(16))]
pub(crate) struct Law<R> {
    pub cutoff_squared: R,
    pub a: R,
    pub b: R,
    /// Subtracted from the force; times r, it is added to the energy.
    pub force_shift: R,
    pub c: R,
    /// Subtracted from the energy.
    pub energy_shift: R,
    pub unused: [R; 2],
    pub form: u32,
    pub first_segment: u32,
    pub segments: u32,
    pub padding: u32,
}

// SAFETY: plain numbers, which fill a multiple of 16 bytes without gaps in either precision.
unsafe impl<R: Real> Zeroable for Law<R> {}
// SAFETY: as above.
unsafe impl<R: Real> Pod for Law<R> {}

impl Law<f64> {
    pub fn lennard_jones(epsilon: f64, sigma: f64) -> Self {
        Self {
            form: LENNARD_JONES,
            a: 48.0 * epsilon * sigma.powi(12),
            b: 24.0 * epsilon * sigma.powi(6),
            ..Self::default()
        }
    }

    /// The repulsive part of Lennard-Jones, raised to end at 0.
    pub fn wca(epsilon: f64, sigma: f64) -> Self {
        Self {
            cutoff_squared: 2f64.cbrt() * sigma * sigma,
            energy_shift: -epsilon,
            ..Self::lennard_jones(epsilon, sigma)
        }
    }

    pub fn narrowed<R: Real>(&self) -> Law<R> {
        Law {
            cutoff_squared: R::of(self.cutoff_squared),
            a: R::of(self.a),
            b: R::of(self.b),
            force_shift: R::of(self.force_shift),
            c: R::of(self.c),
            energy_shift: R::of(self.energy_shift),
            form: self.form,
            first_segment: self.first_segment,
            segments: self.segments,
            ..Law::default()
        }
    }
}

impl<R: Real> Law<R> {
    /// The energy, and the repulsive force over the distance, whatever the cutoff.
    #[inline(always)]
    pub fn evaluate(&self, r2: R, tables: &[Segment<R>]) -> (R, R) {
        let r = r2.sqrt();
        let (energy, force) = match self.form {
            LENNARD_JONES => {
                let (energy, force_over_r) = lennard_jones(self.a, self.b, r2);
                (energy, force_over_r * r)
            }
            MORSE => {
                let decay = (self.b * (self.c - r)).exp();
                (
                    self.a * decay * (decay - R::of(2.0)),
                    R::of(2.0) * self.a * self.b * decay * (decay - R::one()),
                )
            }
            YUKAWA => {
                let energy = self.a * (-self.b * r).exp() / r;
                (energy, energy * (self.b + r.recip()))
            }
            _ => {
                // Below the table, the force stays what it is at the table's start.
                let place = (r - self.a) * self.b;
                let within = place.max(R::zero());
                let index = (within.wide() as u32).min(self.segments - 1);
                let (energy, slope) = fit::evaluate(
                    &tables[(self.first_segment + index) as usize],
                    within - R::of(index.into()),
                );
                (energy + slope * (place - within), -slope * self.b)
            }
        };
        (energy - self.energy_shift + self.force_shift * r, (force - self.force_shift) / r)
    }
}

/// The energy, and the repulsive force over the distance. Needs no square root.
#[inline(always)]
pub(crate) fn lennard_jones<R: Real>(a: R, b: R, r2: R) -> (R, R) {
    lennard_jones_of_inverse::<R, R>(a, b, r2.recip())
}

/// The same from `1 / r²`, for numbers or for vectors of them.
#[inline(always)]
pub(crate) fn lennard_jones_of_inverse<R: Real, T>(a: T, b: T, inverse2: T) -> (T, T)
where
    T: Copy + Sub<Output = T> + Mul<T, Output = T> + Mul<R, Output = T>,
{
    let inverse6 = inverse2 * inverse2 * inverse2;
    (
        inverse6 * (a * R::of(1.0 / 12.0) * inverse6 - b * R::of(1.0 / 6.0)),
        inverse6 * inverse2 * (a * inverse6 - b),
    )
}

//! What can be measured at one site, or on one cell.

use std::f64::consts::TAU;

use super::energy::{Stencil, gradient};
use super::order::OrderParameter;
use super::tensor::Q;
use crate::base::scalar::{Scalar, Value as _};
use crate::base::vector::Vector;

/// By columns.
pub(crate) type Matrix<S> = [Vector<S>; 3];

pub(crate) fn degeneracy<S: Scalar>(q: Q<S>) -> S {
    (q.norm2().squared() * q.norm2() - S::of(54.0) * q.determinant().squared()).max(S::zero())
}

pub(crate) fn biaxiality<S: Scalar>(q: Q<S>) -> S {
    S::select(q.norm2().above(S::of(1e-12)), degeneracy(q * (S::one() / q.norm2().sqrt())), S::zero())
}

/// `D_ij = ε_iμν ε_jlk ∂_l Q_μα ∂_k Q_να` of Schimming and Viñals (2022), without α for a vector.
/// On a line it is a multiple of `Ω ⊗ T`: the axis about which the field turns, and the tangent.
pub(crate) fn disclination_density<S: Scalar>(order: OrderParameter, stencil: &impl Stencil<S>) -> Matrix<S> {
    let d = gradient(stencil).map(|derivative| order.columns(derivative));
    [0, 1, 2].map(|j| {
        let turns = (0..3).map(|alpha| d[(j + 1) % 3][alpha].cross(d[(j + 2) % 3][alpha]));
        turns.fold(Vector::zeros(), |sum, turn| sum + turn) * S::of(2.0)
    })
}

pub(crate) fn frobenius_norm<S: Scalar>(matrix: Matrix<S>) -> S {
    (matrix[0].length_squared() + matrix[1].length_squared() + matrix[2].length_squared()).sqrt()
}

pub(crate) fn trace<S: Scalar>(matrix: Matrix<S>) -> S {
    matrix[0].x + matrix[1].y + matrix[2].z
}

/// `Ω·T`, from the disclination density.
pub(crate) fn character(density: Matrix<f64>) -> f64 {
    let norm = frobenius_norm(density);
    if norm > 0.0 { (trace(density) / norm).clamp(-1.0, 1.0) } else { 0.0 }
}

/// The share of the sphere that the unit vectors round a face cover (Berg and Lüscher 1981).
pub(crate) fn coverage<S: Scalar>(face: [Vector<S>; 4]) -> S {
    let half_angle = |u: Vector<S>, v: Vector<S>, w: Vector<S>| {
        u.dot(v.cross(w)).atan2(S::one() + u.dot(v) + v.dot(w) + w.dot(u))
    };
    (half_angle(face[0], face[1], face[2]) + half_angle(face[0], face[2], face[3])) * S::of(1.0 / TAU)
}

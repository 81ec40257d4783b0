//! Laws of the angle between the planes of the first and the last three of four members. Trans is at π.

use super::*;

styles! {
    DihedralStyle: Description, fn dihedral_law(phi) -> Bend;
    "charmm" => charmm::Charmm,
    "opls" => opls::Opls,
    "multi/harmonic" => multi_harmonic::MultiHarmonic,
    "fourier" => fourier::Fourier,
}

/// Each link leads from a member to the next, and `role` counts the members from 0.
#[inline(always)]
pub(crate) fn dihedral_of<S: Scalar>(b1: Vector<S>, b2: Vector<S>, b3: Vector<S>, role: S) -> Angle<S> {
    let (m, n, axis) = (b1.cross(b2), b2.cross(b3), b2.length().named("axis"));
    let (first, last) = (m * (-axis / m.length_squared()), n * (axis / n.length_squared()));
    let lever = (last * b3.dot(b2) - first * b1.dot(b2)) * (S::one() / b2.length_squared());
    let early = S::select(role.equals(S::zero()), first, lever - first);
    let late = S::select(role.equals(S::of(2.0)), -lever - last, last);
    let gradient = S::select(role.below(S::of(2.0)), early, late);
    // With three members in a line the angle has no gradient.
    let is_bent = m.length_squared().above(S::zero()) & n.length_squared().above(S::zero());
    Angle {
        radians: (axis * b1.dot(n)).atan2(m.dot(n)),
        gradient: S::select(is_bent, gradient, Value::zeros()),
    }
}

//! Laws of the angle at the middle one of three members.

use super::*;

styles! {
    AngleStyle: Description, fn angle_law(theta) -> Bend;
    "harmonic" => harmonic_angle::HarmonicAngle,
    "cosine" => cosine_angle::CosineAngle,
    "cosine/squared" => cosine_squared_angle::CosineSquaredAngle,
    "cosine/delta" => cosine_delta::CosineDelta,
    "quartic" => quartic_angle::QuarticAngle,
    ;
    "table" => Table = TABLE,
}

#[inline(always)]
pub(crate) fn tabulated_angle<S: Scalar>(law: Table<S>, segment: Segment<S>, theta: S) -> Bend<S> {
    let [energy, torque] = resampled::evaluate(law, segment, theta);
    Bend { energy, torque }
}

/// Each link leads from a member to the next, and `role` counts the members from 0.
#[inline(always)]
pub(crate) fn angle_of<S: Scalar>(b1: Vector<S>, b2: Vector<S>, role: S) -> Angle<S> {
    let normal = b2.cross(b1);
    let area = normal.length().named("area");
    // A straight angle has no gradient.
    let normal = normal * S::select(area.above(S::zero()), S::one() / area, S::zero());
    let first = normal.cross(b1) * (S::one() / b1.length_squared());
    let last = normal.cross(b2) * (S::one() / b2.length_squared());
    let others = S::select(role.equals(S::one()), -first - last, last);
    Angle { radians: area.atan2(-b1.dot(b2)), gradient: S::select(role.equals(S::zero()), first, others) }
}

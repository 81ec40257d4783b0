//! A cosine hump that stays finite at r = 0, for pushing overlapping particles apart.

use std::f64::consts::PI;

use super::*;

pub const LAW: Description = Description {
    title: "Soft",
    equation: "ε (1 + cos(π r / cutoff))",
    parameters: &[Parameter { meaning: "Half the height at r = 0", ..EPSILON.range(Bound::Any, 0.0, 100.0) }],
    lammps: Lammps::named("soft"),
    usual_cutoff: |_, diameter| diameter,
    is_soft: true,
    ..Description::USUAL
};

record! {
    pub struct Soft<S> { epsilon: S, inverse_cutoff: S }
}

pub fn constants(values: &Values) -> Soft<f64> {
    Soft { epsilon: values.get(&EPSILON), inverse_cutoff: values.get(&CUTOFF).recip() }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(Soft { epsilon, inverse_cutoff }: Soft<S>, r2: S) -> Interaction<S> {
    let r = r2.sqrt().named("r");
    // Kernels without a cutoff must not find a second hump.
    let (sine, cosine) = (r * inverse_cutoff).min(S::one()).sin_cos_pi();
    let force = epsilon * inverse_cutoff * S::of(PI) * sine;
    let force_over_r = S::select(r.above(S::zero()), force * r.recip(), S::zero());
    Interaction { energy: epsilon * (S::one() + cosine), force_over_r }
}

//! A screened charge.

use super::*;

pub const KAPPA: Parameter = Parameter::new("kappa", "Screening κ", "The inverse screening length, per σ")
    .default(1.0)
    .unit(Dimension::InverseLength)
    .range(Bound::Positive, 0.2, 6.0);

pub const LAW: Description = Description {
    title: "Yukawa",
    equation: "A screened charge: ε exp(−κ r) / r",
    parameters: &[EPSILON.range(Bound::Any, 0.0, 200.0), KAPPA],
    lammps: Lammps { common: 1, ..Lammps::named("yukawa") },
    usual_cutoff: |values, diameter| USUAL_CUTOFF * diameter.max(values.get(&KAPPA).recip()),
    ..Description::USUAL
};

record! {
    pub struct Yukawa<S> { epsilon: S, kappa: S }
}

pub fn constants(values: &Values) -> Yukawa<f64> {
    Yukawa { epsilon: values.get(&EPSILON), kappa: values.get(&KAPPA) }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(Yukawa { epsilon, kappa }: Yukawa<S>, r2: S) -> Interaction<S> {
    let r = r2.sqrt().named("r");
    let inverse = r.recip().named("inverse");
    let energy = (epsilon * (-kappa * r).exp() * inverse).named("energy");
    Interaction { energy, force_over_r: energy * (kappa + inverse) * inverse }
}

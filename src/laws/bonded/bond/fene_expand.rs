//! The FENE bond, moved outwards.

use super::fene::{CORE_EPSILON, CORE_SIGMA, Fene, LEAST_SLACK, R0};
use super::harmonic_bond::K;
use super::*;

const DELTA: Parameter = Parameter::new("delta", "Expansion Δ", "How far the bond is moved outwards, in σ")
    .default(0.0)
    .unit(Dimension::Length)
    .range(Bound::Any, -0.3, 3.0);

pub const LAW: Description = Description {
    title: "Expanded FENE",
    equation: "FENE of r − Δ",
    parameters: &[K, R0, CORE_EPSILON, CORE_SIGMA, DELTA, LEAST_SLACK],
    lammps: "fene/expand",
    rest: |values| (fene::LAW.rest)(values) + values.get(&DELTA),
    breaks_at: |values| Some((fene::LAW.breaks_at)(values)? + values.get(&DELTA)),
    ..fene::LAW
};

record! {
    pub struct FeneExpand<S> { plain: Fene<S>, delta: S }
}

pub fn constants(values: &Values) -> FeneExpand<f64> {
    FeneExpand { plain: fene::constants(values), delta: values.get(&DELTA) }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(FeneExpand { plain, delta }: FeneExpand<S>, r2: S) -> Interaction<S> {
    let r = r2.sqrt().named("r");
    let gap = (r - delta).named("gap");
    let bond = fene::evaluate(plain, gap.squared());
    Interaction { force_over_r: bond.force_over_r * gap / r, ..bond }
}

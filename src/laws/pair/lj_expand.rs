//! Lennard-Jones about a hard core. As in LAMMPS, the cutoff is counted from that core.

use super::lennard_jones::Lj;
use super::*;

pub const DELTA: Parameter =
    Parameter::new("delta", "Expansion Δ", "How far the potential is moved outwards, in σ")
        .default(0.0)
        .unit(Dimension::Length)
        .range(Bound::Any, -0.4, 3.0);

pub const LAW: Description = Description {
    title: "Expanded LJ",
    equation: "4ε ((σ/(r − Δ))¹² − (σ/(r − Δ))⁶), up to the cutoff plus Δ",
    parameters: &[EPSILON, SIGMA, DELTA],
    lammps: Lammps { has_tail: true, ..Lammps::named("lj/expand") },
    diameter,
    usual_cutoff: |values, _| USUAL_CUTOFF * values.get(&SIGMA),
    reach: |values| values.get(&CUTOFF) + values.get(&DELTA),
    fault: |values| (diameter(values) <= 0.0).then_some([DELTA.key, "must be above minus sigma"]),
    ..Description::USUAL
};

fn diameter(values: &Values) -> f64 {
    values.get(&SIGMA) + values.get(&DELTA)
}

record! {
    pub struct LjExpand<S> { plain: Lj<S>, delta: S }
}

pub fn constants(values: &Values) -> LjExpand<f64> {
    LjExpand { plain: lennard_jones::constants(values), delta: values.get(&DELTA) }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(LjExpand { plain, delta }: LjExpand<S>, r2: S) -> Interaction<S> {
    let r = r2.sqrt().named("r");
    let gap = (r - delta).named("gap");
    let pair = lennard_jones::evaluate(plain, gap.squared());
    Interaction { force_over_r: pair.force_over_r * gap * r.recip(), ..pair }
}

//! Lennard-Jones up to an inner cutoff, and from there a cubic force that ends at 0 with a slope of 0.

use super::lennard_jones::{Lj, derivatives};
use super::*;

pub const INNER: Parameter = Parameter {
    default: Fallback::Sigmas(2.0),
    ..Parameter::new("r_inner", "Inner cutoff r₁", "Where the smoothing begins, in σ").length().range(
        Bound::Positive,
        1.2,
        2.5,
    )
};

pub const LAW: Description = Description {
    title: "LJ, smoothed",
    equation: "Lennard-Jones up to r₁, then a cubic force that ends smoothly",
    parameters: &[EPSILON, SIGMA, INNER],
    lammps: Lammps { defaults: 1, ..Lammps::named("lj/smooth") },
    usual_cutoff: |values, diameter| (USUAL_CUTOFF * diameter).max(1.25 * values.get(&INNER)),
    fault: |values| {
        (values.get(&INNER) > values.get(&CUTOFF)).then_some([INNER.key, "must not be above the cutoff"])
    },
    ..Description::USUAL
};

record! {
    /// Beyond `inner` the energy is a polynomial in the distance from there, with these rising powers.
    pub struct LjSmooth<S> { pub plain: Lj<S>, pub inner: S, pub powers: [S; 5] }
}

pub fn constants(values: &Values) -> LjSmooth<f64> {
    let (plain, inner) = (lennard_jones::constants(values), values.get(&INNER));
    let width = values.get(&CUTOFF) - inner;
    let [energy, slope, curvature] = derivatives(plain, inner);
    let per_width = if width > 0.0 { width.recip() } else { 0.0 };
    let cubic = -(slope + 2.0 / 3.0 * curvature * width) * per_width.powi(2);
    let quartic = (slope / 2.0 + curvature * width / 4.0) * per_width.powi(3);
    LjSmooth { plain, inner, powers: [energy, slope, curvature / 2.0, cubic, quartic] }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(LjSmooth { plain, inner, powers }: LjSmooth<S>, r2: S) -> Interaction<S> {
    let r = r2.sqrt().named("r");
    let (energy, slope) = polynomial(&powers, (r - inner).named("t"));
    let beyond = Interaction { energy, force_over_r: -slope * r.recip() };
    S::select(r.below(inner), lennard_jones::evaluate(plain, r2), beyond)
}

//! The potential of Born, Mayer and Huggins. By default it is Buckingham's.

use super::buckingham::{A, C, RHO};
use super::lj_expand::DELTA;
use super::*;

const D: Parameter = Parameter::new("d", "Correction D", "The strength of the term in r⁻⁸, in ε σ⁸")
    .default(0.0)
    .strength(Dimension::Other)
    .range(Bound::Any, -5.0, 5.0);

pub const LAW: Description = Description {
    title: "Born",
    equation: "A exp((Δ − r)/ρ) − C / r⁶ + D / r⁸",
    parameters: &[A, RHO, DELTA.range(Bound::Any, -0.2, 0.2), C, D],
    lammps: Lammps { mixes: false, has_tail: true, ..Lammps::named("born") },
    ..Description::USUAL
};

record! {
    pub struct Born<S> { a: S, inverse_rho: S, delta: S, c: S, d: S }
}

pub fn constants(values: &Values) -> Born<f64> {
    let [a, rho, delta, c, d] = [A, RHO, DELTA, C, D].map(|parameter| values.get(&parameter));
    Born { a, inverse_rho: rho.recip(), delta, c, d }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(Born { a, inverse_rho, delta, c, d }: Born<S>, r2: S) -> Interaction<S> {
    let r = r2.sqrt().named("r");
    let inverse2 = r2.recip().named("inverse2");
    let inverse6 = (inverse2 * inverse2 * inverse2).named("inverse6");
    let wall = (a * ((delta - r) * inverse_rho).exp()).named("wall");
    let virial = r * inverse_rho * wall + inverse6 * (S::of(8.0) * d * inverse2 - S::of(6.0) * c);
    Interaction { energy: wall + inverse6 * (d * inverse2 - c), force_over_r: virial * inverse2 }
}

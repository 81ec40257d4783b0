//! Buckingham's potential. Its defaults come close to Lennard-Jones with ε = σ = 1.

use super::*;

pub const A: Parameter = Parameter::new("a", "Repulsion A", "The height of the wall at r = 0, in ε")
    .default(9e5)
    .strength(Dimension::Energy)
    .range(Bound::Any, 1e4, 1e7);
pub const RHO: Parameter = Parameter::new("rho", "Decay length ρ", "Over which the wall falls by e, in σ")
    .default(0.08)
    .length()
    .range(Bound::Positive, 0.05, 0.15);
pub const C: Parameter = Parameter::new("c", "Dispersion C", "The strength of the attraction, in ε σ⁶")
    .default(3.5)
    .strength(Dimension::Other)
    .range(Bound::Any, 0.0, 10.0);

pub const LAW: Description = Description {
    title: "Buckingham",
    equation: "A exp(−r/ρ) − C / r⁶",
    parameters: &[A, RHO, C],
    lammps: Lammps { mixes: false, has_tail: true, ..Lammps::named("buck") },
    ..Description::USUAL
};

record! {
    pub struct Buckingham<S> { a: S, inverse_rho: S, c: S }
}

pub fn constants(values: &Values) -> Buckingham<f64> {
    Buckingham { a: values.get(&A), inverse_rho: values.get(&RHO).recip(), c: values.get(&C) }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(Buckingham { a, inverse_rho, c }: Buckingham<S>, r2: S) -> Interaction<S> {
    let steepness = (r2.sqrt() * inverse_rho).named("steepness");
    let inverse2 = r2.recip().named("inverse2");
    let wall = (a * (-steepness).exp()).named("wall");
    let dispersion = (c * inverse2 * inverse2 * inverse2).named("dispersion");
    let force_over_r = (steepness * wall - S::of(6.0) * dispersion) * inverse2;
    Interaction { energy: wall - dispersion, force_over_r }
}

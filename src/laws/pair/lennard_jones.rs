//! The 12-6 potential of Lennard-Jones.

use super::*;

/// In units of sigma.
pub const MINIMUM: f64 = 1.122_462_048_309_373;

pub const LAW: Description = Description {
    title: "Lennard-Jones",
    equation: "4ε ((σ/r)¹² − (σ/r)⁶)",
    parameters: &[EPSILON, SIGMA],
    lammps: Lammps { smooth: Some("lj/smooth/linear"), has_tail: true, ..Lammps::named("lj/cut") },
    ..Description::USUAL
};

record! {
    /// 48 ε σ¹² and 24 ε σ⁶.
    pub struct Lj<S> { a: S, b: S }
}

pub fn constants(values: &Values) -> Lj<f64> {
    let (epsilon, sigma) = (values.get(&EPSILON), values.get(&SIGMA));
    Lj { a: 48.0 * epsilon * sigma.powi(12), b: 24.0 * epsilon * sigma.powi(6) }
}

/// The energy at `r`, and its first two derivatives.
pub fn derivatives(law: Lj<f64>, r: f64) -> [f64; 3] {
    let pair = evaluate(law, r * r);
    [pair.energy, -pair.force_over_r * r, 13.0 * law.a / r.powi(14) - 7.0 * law.b / r.powi(8)]
}

#[inline(always)]
pub fn evaluate<S: Scalar>(Lj { a, b }: Lj<S>, r2: S) -> Interaction<S> {
    let inverse2 = r2.recip().named("inverse2");
    let inverse6 = (inverse2 * inverse2 * inverse2).named("inverse6");
    Interaction {
        energy: inverse6 * (a * S::of(1.0 / 12.0) * inverse6 - b * S::of(1.0 / 6.0)),
        force_over_r: inverse6 * inverse2 * (a * inverse6 - b),
    }
}

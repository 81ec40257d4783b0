//! Mie's potential: Lennard-Jones with any two exponents.

use super::*;

const fn exponent(key: &'static str, label: &'static str, meaning: &'static str) -> Parameter {
    Parameter { mix: as_length, ..Parameter::new(key, label, meaning) }
}
pub const N: Parameter = exponent("gamma_r", "Repulsion n", "The exponent of the wall").default(12.0).range(
    Bound::Positive,
    9.0,
    30.0,
);
pub const M: Parameter = exponent("gamma_a", "Attraction m", "The exponent of the tail").default(6.0).range(
    Bound::Positive,
    4.0,
    8.0,
);

pub const LAW: Description = Description {
    title: "Mie",
    equation: "C ε ((σ/r)ⁿ − (σ/r)ᵐ), where C makes ε the depth",
    parameters: &[EPSILON, SIGMA, N, M],
    lammps: Lammps { has_tail: true, ..Lammps::named("mie/cut") },
    fault: |values| (values.get(&N) <= values.get(&M)).then_some([N.key, "must be above gamma_a"]),
    ..Description::USUAL
};

record! {
    pub struct Mie<S> { pub c_epsilon: S, pub sigma_squared: S, pub n: S, pub m: S }
}

pub fn constants(values: &Values) -> Mie<f64> {
    let [epsilon, sigma, n, m] = [EPSILON, SIGMA, N, M].map(|parameter| values.get(&parameter));
    Mie { sigma_squared: sigma * sigma, ..with_minimum(epsilon, 1.0, n, m) }
}

/// The one whose well of this depth is at `r0`.
pub fn with_minimum(epsilon: f64, r0: f64, n: f64, m: f64) -> Mie<f64> {
    let sigma = r0 * (m / n).powf((n - m).recip());
    Mie { c_epsilon: n / (n - m) * (n / m).powf(m / (n - m)) * epsilon, sigma_squared: sigma * sigma, n, m }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(Mie { c_epsilon, sigma_squared, n, m }: Mie<S>, r2: S) -> Interaction<S> {
    let inverse2 = r2.recip().named("inverse2");
    let logarithm = (S::of(0.5) * (sigma_squared * inverse2).ln()).named("logarithm");
    let (wall, tail) = ((n * logarithm).exp().named("wall"), (m * logarithm).exp().named("tail"));
    Interaction {
        energy: c_epsilon * (wall - tail),
        force_over_r: c_epsilon * (n * wall - m * tail) * inverse2,
    }
}

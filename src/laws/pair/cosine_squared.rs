//! The attraction of Cooke and Deserno's lipids: flat up to σ, and then a squared cosine.

use std::f64::consts::FRAC_PI_2;

use super::lennard_jones::Lj;
use super::*;

pub const LAW: Description = Description {
    title: "Squared cosine",
    equation: "−ε up to σ, then −ε cos²(π (r − σ) / 2 (cutoff − σ))",
    parameters: &[EPSILON, SIGMA],
    lammps: Lammps { mixes: false, ..Lammps::named("cosine/squared") },
    is_soft: true,
    fault: |values| {
        (values.get(&SIGMA) > values.get(&CUTOFF)).then_some([SIGMA.key, "must not be above the cutoff"])
    },
    ..Description::USUAL
};

record! {
    /// `floor` is what the energy has up to σ, beside that of the `core`.
    pub struct CosineSquared<S> { pub core: Lj<S>, pub floor: S, pub epsilon: S, pub sigma: S, pub per_width: S }
}

pub fn constants(values: &Values) -> CosineSquared<f64> {
    let (epsilon, sigma) = (values.get(&EPSILON), values.get(&SIGMA));
    let width = values.get(&CUTOFF) - sigma;
    let per_width = if width > 0.0 { width.recip() } else { 0.0 };
    CosineSquared { core: Value::zeros(), floor: -epsilon, epsilon, sigma, per_width }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(law: CosineSquared<S>, r2: S) -> Interaction<S> {
    let r = r2.sqrt().named("r");
    // Without a core, particles may coincide.
    let core = lennard_jones::evaluate(law.core, r2.max(S::of(1e-4) * law.sigma.squared()));
    let (sine, cosine) = ((r - law.sigma) * law.per_width).min(S::one()).sin_cos_pi();
    let well = Interaction {
        energy: S::of(-0.5) * law.epsilon * (S::one() + cosine),
        force_over_r: S::of(-FRAC_PI_2) * law.epsilon * law.per_width * sine * r.recip(),
    };
    S::select(r.at_most(law.sigma), Interaction { energy: core.energy + law.floor, ..core }, well)
}

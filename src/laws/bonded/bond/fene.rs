//! The finitely extensible bond of Kremer and Grest, with its own WCA core.

use super::harmonic_bond::K;
use super::*;
use crate::laws::pair::lennard_jones::{self, Lj};

pub const R0: Parameter =
    Parameter::new("r0", "Longest length", "r₀, in σ").length().range(Bound::Positive, 1.1, 3.0);
pub const CORE_EPSILON: Parameter =
    Parameter { label: "Core ε", meaning: "The strength of the bond's own repulsion", ..EPSILON };
pub const CORE_SIGMA: Parameter =
    Parameter { label: "Core σ", meaning: "Its range; 0 for no core", bound: Bound::NotNegative, ..SIGMA };
pub const LEAST_SLACK: Parameter = Parameter::new(
    "least_slack",
    "Least slack",
    "Above 0, 1 − (r/r₀)² counts as at least this, and the bond holds up to 2 r₀. LAMMPS has 0.1",
)
.default(0.0)
.range(Bound::NotNegative, 0.0, 0.2);

pub const LAW: Description = Description {
    title: "FENE",
    equation: "−k r₀² ln(1 − (r/r₀)²) / 2, plus WCA",
    parameters: &[K, R0, CORE_EPSILON, CORE_SIGMA, LEAST_SLACK],
    lammps: "fene",
    // The mean length of the usual bond.
    rest: |values| {
        let diameter = Some(values.get(&SIGMA)).filter(|&core| core > 0.0).unwrap_or(1.0);
        (0.97 * diameter).min(0.9 * values.get(&R0))
    },
    longest: Some(R0),
    breaks_at: |values| Some(values.get(&R0) * (1.0 - slack_at_break(values)).sqrt()),
    unspoken: 1,
    ..Description::USUAL
};

fn slack_at_break(values: &Values) -> f64 {
    if values.get(&LEAST_SLACK) > 0.0 { -3.0 } else { 0.0 }
}

record! {
    pub struct Fene<S> {
        k: S,
        r0_squared: S,
        core: Lj<S>,
        epsilon: S,
        core_end_squared: S,
        least_slack: S,
        slack_at_break: S,
    }
}

pub fn constants(values: &Values) -> Fene<f64> {
    Fene {
        k: values.get(&K),
        r0_squared: values.get(&R0).powi(2),
        core: lennard_jones::constants(values),
        epsilon: values.get(&EPSILON),
        core_end_squared: (lennard_jones::MINIMUM * values.get(&SIGMA)).powi(2),
        least_slack: values.get(&LEAST_SLACK),
        slack_at_break: slack_at_break(values),
    }
}

/// At or past its limit it gives no number, which stops the run.
#[inline(always)]
pub fn evaluate<S: Scalar>(law: Fene<S>, r2: S) -> Interaction<S> {
    let slack = S::one() - r2 / law.r0_squared;
    let slack = S::select(slack.above(law.slack_at_break), slack.max(law.least_slack), S::of(f64::NAN));
    let slack = slack.named("slack");
    let core = lennard_jones::evaluate(law.core, r2).shifted(-law.epsilon, None, r2);
    let core = S::select(r2.below(law.core_end_squared), core, Value::zeros());
    Interaction {
        energy: core.energy - S::of(0.5) * law.k * law.r0_squared * slack.ln(),
        force_over_r: core.force_over_r - law.k / slack,
    }
}

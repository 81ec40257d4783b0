//! Morse's potential.

use super::lennard_jones::MINIMUM;
use super::*;

pub const ALPHA: Parameter = Parameter::new("alpha", "Narrowness α", "The inverse width of the well, per σ")
    .default(5.0)
    .unit(Dimension::InverseLength)
    .range(Bound::Positive, 1.0, 15.0);
pub const R0: Parameter = Parameter {
    default: Fallback::Sigmas(MINIMUM),
    ..Parameter::new("r0", "Minimum r₀", "Where the well is deepest").length().range(
        Bound::Positive,
        0.5,
        2.0,
    )
};

pub const LAW: Description = Description {
    title: "Morse",
    equation: "ε (exp(−2α (r − r₀)) − 2 exp(−α (r − r₀)))",
    parameters: &[EPSILON, ALPHA, R0],
    lammps: Lammps { smooth: Some("morse/smooth/linear"), mixes: false, ..Lammps::named("morse") },
    diameter: |values| values.stated(R0.key).map_or(values.get(&SIGMA), |r0| r0 / MINIMUM),
    ..Description::USUAL
};

record! {
    pub struct Morse<S> { pub epsilon: S, pub alpha: S, pub r0: S }
}

pub fn constants(values: &Values) -> Morse<f64> {
    Morse { epsilon: values.get(&EPSILON), alpha: values.get(&ALPHA), r0: values.get(&R0) }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(Morse { epsilon, alpha, r0 }: Morse<S>, r2: S) -> Interaction<S> {
    let r = r2.sqrt().named("r");
    let decay = (alpha * (r0 - r)).exp().named("decay");
    Interaction {
        energy: epsilon * decay * (decay - S::of(2.0)),
        force_over_r: S::of(2.0) * epsilon * alpha * decay * (decay - S::one()) * r.recip(),
    }
}

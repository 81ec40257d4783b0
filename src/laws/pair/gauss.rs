//! A Gaussian well. With a negative ε it is the Gaussian core of polymer coils.

use super::*;

/// If either type repels its like, the two repel each other.
const DEPTH: Parameter = Parameter {
    mix: |mix| mix.rule.energy(mix.own, widths(mix)).copysign(mix.own[0].min(mix.own[1])),
    ..EPSILON.range(Bound::Any, -20.0, 5.0)
};
const B: Parameter = Parameter {
    mix: |mix| mix.rule.length(widths(mix)[0], widths(mix)[1]).powi(-2),
    ..Parameter::new("b", "Narrowness B", "The inverse square of the width, per σ²")
        .default(1.0)
        .unit(Dimension::Other)
        .range(Bound::Positive, 0.3, 5.0)
};

fn widths(mix: &Mix) -> [f64; 2] {
    mix.like.map(|values| values.get(&B).sqrt().recip())
}

pub const LAW: Description = Description {
    title: "Gaussian",
    equation: "−ε exp(−B r²)",
    parameters: &[DEPTH, B],
    lammps: Lammps::named("gauss"),
    usual_cutoff: |values, _| 3.0 / values.get(&B).sqrt(),
    is_soft: true,
    ..Description::USUAL
};

record! {
    pub struct Gauss<S> { epsilon: S, b: S }
}

pub fn constants(values: &Values) -> Gauss<f64> {
    Gauss { epsilon: values.get(&DEPTH), b: values.get(&B) }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(Gauss { epsilon, b }: Gauss<S>, r2: S) -> Interaction<S> {
    let energy = (-epsilon * (-b * r2).exp()).named("energy");
    Interaction { energy, force_over_r: S::of(2.0) * b * energy }
}

//! The 9-6 potential of class II force fields, with the σ of its minimum. It mixes by sixth powers.

pub use super::mie::{Mie as LjClass2, evaluate};
use super::*;

fn sigmas(mix: &Mix) -> [f64; 2] {
    mix.like.map(|values| values.get(&SIGMA))
}

pub const LAW: Description = Description {
    title: "LJ, class II",
    equation: "ε (2 (σ/r)⁹ − 3 (σ/r)⁶)",
    parameters: &[
        Parameter { mix: |mix| Mixing::SixthPower.energy(mix.own, sigmas(mix)), ..EPSILON },
        Parameter { mix: |mix| Mixing::SixthPower.length(mix.own[0], mix.own[1]), ..SIGMA },
    ],
    lammps: Lammps { has_tail: true, ..Lammps::named("lj/class2") },
    evaluated_as: Some(PairStyle::Mie),
    ..Description::USUAL
};

pub fn constants(values: &Values) -> LjClass2<f64> {
    mie::with_minimum(values.get(&EPSILON), values.get(&SIGMA), 9.0, 6.0)
}

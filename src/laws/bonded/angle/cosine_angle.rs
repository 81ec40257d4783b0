//! The bending energy of a worm-like chain, which is straight at rest.

use std::f64::consts::FRAC_1_PI;

use super::*;

const K: Parameter = stiffness("Angle stiffness", "k in k (1 + cos θ)", Dimension::Energy, [0.0, 20.0]);

pub const LAW: Description = Description {
    title: "Cosine",
    equation: "k (1 + cos θ)",
    parameters: &[K],
    lammps: "cosine",
    ..Description::USUAL
};

record! {
    pub struct CosineAngle<S> { k: S }
}

pub fn constants(values: &Values) -> CosineAngle<f64> {
    CosineAngle { k: values.get(&K) }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(CosineAngle { k }: CosineAngle<S>, theta: S) -> Bend<S> {
    let (sine, cosine) = (theta * S::of(FRAC_1_PI)).sin_cos_pi();
    Bend { energy: k * (S::one() + cosine), torque: k * sine }
}

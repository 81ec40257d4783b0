//! A spring with terms of the third and the fourth order.

use super::harmonic_bond::R0;
use super::*;

pub const K4: Parameter = coefficient("k4", "k₄", Dimension::Other);
const K3: Parameter = coefficient("k3", "k₃", Dimension::Other);
const K2: Parameter = coefficient("k2", "k₂", Dimension::Stiffness);

pub const LAW: Description = Description {
    title: "Class II",
    equation: "k₂ (r − r₀)² + k₃ (r − r₀)³ + k₄ (r − r₀)⁴",
    parameters: &[R0, K2, K3, K4],
    lammps: "class2",
    rest: |values| values.get(&R0),
    ..Description::USUAL
};

record! {
    pub struct Class2Bond<S> { r0: S, k: [S; 3] }
}

pub fn constants(values: &Values) -> Class2Bond<f64> {
    Class2Bond { r0: values.get(&R0), k: [K2, K3, K4].map(|k| values.get(&k)) }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(Class2Bond { r0, k }: Class2Bond<S>, r2: S) -> Interaction<S> {
    let r = r2.sqrt().named("r");
    let Bend { energy, torque } = quartic(k, (r - r0).named("stretch"));
    Interaction { energy, force_over_r: S::select(r.above(S::zero()), torque / r, S::zero()) }
}

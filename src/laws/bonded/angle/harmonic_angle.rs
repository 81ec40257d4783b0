//! A spring in the angle. As in LAMMPS, `k` includes the half.

use super::*;

const K: Parameter =
    stiffness("Angle stiffness", "k in k (θ − θ₀)², per radian²", Dimension::Energy, [0.0, 100.0]);
pub const THETA0: Parameter =
    Parameter::new("theta0", "Rest angle", "θ₀ in degrees").range(Bound::Degrees, 0.0, 180.0);

pub const LAW: Description = Description {
    title: "Harmonic",
    equation: "k (θ − θ₀)²",
    parameters: &[K, THETA0],
    lammps: "harmonic",
    rest: |values| values.get(&THETA0),
    may_be_rigid: true,
    ..Description::USUAL
};

record! {
    pub struct HarmonicAngle<S> { k: S, theta0: S }
}

pub fn constants(values: &Values) -> HarmonicAngle<f64> {
    HarmonicAngle { k: values.get(&K), theta0: values.get(&THETA0).to_radians() }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(HarmonicAngle { k, theta0 }: HarmonicAngle<S>, theta: S) -> Bend<S> {
    let excess = (theta - theta0).named("excess");
    Bend { energy: k * excess * excess, torque: S::of(-2.0) * k * excess }
}

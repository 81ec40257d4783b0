//! A spring in the angle between two planes, whatever its sign. As in LAMMPS, `k` includes the half.

use super::*;

pub const K: Parameter = stiffness("Improper stiffness", "k, per radian²", Dimension::Energy, [0.0, 100.0]);
const CHI0: Parameter =
    Parameter::new("chi0", "Rest angle", "χ₀ in degrees").range(Bound::Degrees, 0.0, 180.0);

pub const LAW: Description = Description {
    title: "Harmonic",
    equation: "k (|χ| − χ₀)²",
    parameters: &[K, CHI0],
    lammps: "harmonic",
    ..Description::USUAL
};

record! {
    pub struct HarmonicImproper<S> { k: S, chi0: S }
}

pub fn constants(values: &Values) -> HarmonicImproper<f64> {
    HarmonicImproper { k: values.get(&K), chi0: values.get(&CHI0).to_radians() }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(HarmonicImproper { k, chi0 }: HarmonicImproper<S>, chi: S) -> Bend<S> {
    let excess = (chi - S::select(chi.below(S::zero()), -chi0, chi0)).named("excess");
    Bend { energy: k * excess * excess, torque: S::of(-2.0) * k * excess }
}

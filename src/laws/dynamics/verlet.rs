//! Velocity Verlet, with friction and noise half way through the drift: the BAOAB splitting of
//! Leimkuhler and Matthews, J. Chem. Phys. 138, 174102 (2013).

use crate::base::scalar::{Scalar, Value, record};
use crate::base::vector::Vector;
use crate::laws::print::{Expr, Listing, formula};

record! {
    /// What one step of Langevin's thermostat does to a velocity. Without one, all is 0.
    pub(crate) struct Friction<S> {
        /// The share that is lost.
        pub loss: S,
        /// The spread of the random part, at unit mass.
        pub noise: Vector<S>,
    }
}

record! {
    pub(crate) struct Move<S> {
        pub velocity: Vector<S>,
        pub shift: Vector<S>,
        /// What friction and noise have added to the kinetic energy.
        pub heat: S,
    }
}

impl Friction<f64> {
    /// Keeps the share `retained` of a velocity, and makes up for it at this temperature along the `axes`.
    pub fn new(retained: f64, temperature: f64, axes: Vector<f64>) -> Self {
        Self { loss: 1.0 - retained, noise: axes * ((1.0 - retained * retained) * temperature).sqrt() }
    }
}

impl<S: Scalar> Friction<S> {
    /// What it adds to a velocity, given standard normal numbers.
    #[inline(always)]
    pub fn change(self, velocity: Vector<S>, inverse_mass: S, normal: Vector<S>) -> Vector<S> {
        normal.times(self.noise) * inverse_mass.sqrt() - velocity * self.loss
    }
}

#[inline(always)]
pub(crate) fn kicked<S: Scalar>(
    velocity: Vector<S>,
    inverse_mass: S,
    force: Vector<S>,
    time: S,
) -> Vector<S> {
    velocity + force * (time * inverse_mass)
}

/// The drift after the first half kick. Half way, the thermostat makes its `change` to the velocity,
/// and outside forces take the share `drag` of it.
#[inline(always)]
pub(crate) fn drifted<S: Scalar>(
    velocity: Vector<S>,
    inverse_mass: S,
    dt: S,
    change: Vector<S>,
    drag: S,
) -> Move<S> {
    let change = change - (velocity + change) * drag;
    let mean = velocity + change * S::of(0.5);
    let after = velocity + change;
    // The change as it is rounded, which in a steady flow errs the same way on every step.
    Move { velocity: after, shift: mean * dt, heat: (after - velocity).dot(mean) * inverse_mass.recip() }
}

/// The kernels leave out what there is none of.
pub(crate) fn print(listing: &mut Listing, has_friction: bool) {
    formula!(listing, kicked(velocity, inverse_mass, force, time));
    formula!(
        listing,
        friction_change = |friction: Friction<Expr>, velocity, inverse_mass, normal| {
            friction.change(velocity, inverse_mass, normal)
        }
    );
    formula!(
        listing,
        drifted = |velocity, inverse_mass, dt, change, drag| {
            let (change, drag) = if has_friction { (change, drag) } else { (Vector::zeros(), Expr::zero()) };
            drifted(velocity, inverse_mass, dt, change, drag)
        }
    );
}

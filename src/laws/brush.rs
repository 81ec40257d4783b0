//! Changing the velocities within a ball.

use super::geometry::Geometry;
use super::print::{Expr, Listing, formula};
use crate::base::scalar::{Scalar, record};
use crate::base::vector::Vector;

record! {
    /// The points within `radius` of one, across periodic sides too.
    pub(crate) struct Ball<S> {
        /// From the centre of the box.
        pub center: Vector<S>,
        pub radius: S,
    }
}

record! {
    /// Makes each velocity in a ball `keep v + shift`, plus a normal number of size `spread` at unit mass.
    pub(crate) struct Brush<S> {
        pub ball: Ball<S>,
        pub keep: S,
        pub shift: Vector<S>,
        pub spread: Vector<S>,
    }
}

impl Ball<f64> {
    pub fn everywhere() -> Self {
        Self { radius: f64::INFINITY, ..Self::default() }
    }
}

impl Brush<f64> {
    /// One that changes every velocity alike.
    pub fn linear(keep: f64, shift: Vector<f64>) -> Self {
        Self { ball: Ball::everywhere(), keep, shift, ..Self::default() }
    }
}

impl<S: Scalar> Ball<S> {
    /// How far inside it a particle lies, given in fractions; negative outside.
    pub fn depth(self, cell: Geometry<S>, fractions: Vector<S>) -> S {
        self.radius - cell.nearest_image(cell.lengths(fractions) - self.center).length()
    }
}

impl<S: Scalar> Brush<S> {
    pub fn applied(self, velocity: Vector<S>, inverse_mass: S, normal: Vector<S>) -> Vector<S> {
        velocity * self.keep + self.shift + normal.times(self.spread) * inverse_mass.sqrt()
    }
}

pub(crate) fn print(listing: &mut Listing) {
    formula!(listing, depth_in = |ball: Ball<Expr>, cell, fractions| ball.depth(cell, fractions));
    formula!(
        listing,
        brushed = |brush: Brush<Expr>, velocity, inverse_mass, normal| {
            brush.applied(velocity, inverse_mass, normal)
        }
    );
}

//! The corrections of RATTLE (Andersen, J. Comput. Phys. 52, 24, 1983) to one fixed distance.
//!
//! Each is a multiple of the constraint's link: an impulse on its first end, and the opposite on its second.

use crate::base::scalar::{Scalar, record};
use crate::base::vector::Vector;
use crate::laws::print::{Expr, Listing, formula};

record! {
    pub(crate) struct Link<S> {
        /// From the second end to the first, before the step.
        pub vector: Vector<S>,
        pub length: S,
        /// The sum of both ends'.
        pub inverse_mass: S,
        /// Relative to the length.
        pub tolerance: S,
    }
}

impl<S: Scalar> Link<S> {
    /// For the velocities or accelerations of the ends, so that their difference times the link is
    /// `goal`. It is 0 if that holds already.
    #[inline(always)]
    pub fn projection(self, first: Vector<S>, second: Vector<S>, goal: S) -> S {
        let magnitude = |value: Vector<S>| value.x.abs() + value.y.abs() + value.z.abs();
        let shortfall = (goal - self.vector.dot(first - second)).named("shortfall");
        let allowed = self.tolerance * self.length * (S::one() + magnitude(first) + magnitude(second));
        let needed = shortfall / (self.inverse_mass * self.vector.length_squared());
        S::select(shortfall.abs().above(allowed), needed, S::zero())
    }

    /// For the moves of the ends, so that the link, which is `now`, gets its length back. It is 0 if that
    /// holds already, and not a number if `now` is none.
    #[inline(always)]
    pub fn shake(self, now: Vector<S>) -> S {
        let shortfall = (self.length.squared() - now.length_squared()).named("shortfall");
        let allowed = S::of(2.0) * self.tolerance * self.length.squared();
        let needed = shortfall / (S::of(2.0) * now.dot(self.vector) * self.inverse_mass);
        S::select(shortfall.abs().at_most(allowed), S::zero(), needed)
    }
}

/// The goal for the accelerations of ends with these velocities: a turning link needs a centripetal pull.
#[inline(always)]
pub(crate) fn centripetal<S: Scalar>(first: Vector<S>, second: Vector<S>) -> S {
    -(first - second).length_squared()
}

pub(crate) fn print(listing: &mut Listing) {
    formula!(
        listing,
        projection = |link: Link<Expr>, first, second, goal| link.projection(first, second, goal)
    );
    formula!(listing, shake = |link: Link<Expr>, now| link.shake(now));
    formula!(listing, centripetal(first, second));
}

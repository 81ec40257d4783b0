//! One side of a particle's Voronoi cell in the plane. Neighbours are given as separations from the particle.

use super::print::{Expr, Listing, formula};
use crate::base::scalar::{Scalar, record};
use crate::base::vector::Vector;

record! {
    /// The points `own/2 + t own⊥` towards the neighbour `own`, for `t` between two ends.
    pub(crate) struct VoronoiSide<S> {
        low: S,
        high: S,
    }
}

impl<S: Scalar> VoronoiSide<S> {
    pub fn uncut() -> Self {
        Self { low: S::of(-1e6), high: S::of(1e6) }
    }

    /// Without the part that `other` is nearer to.
    pub fn cut(self, own: Vector<S>, other: Vector<S>) -> Self {
        let slope = own.cross(other).z.named("slope");
        let end = (S::of(0.5) * other.dot(other - own) * slope.abs().max(S::of(1e-20)).recip()).named("end");
        let ahead = Self { high: self.high.min(end), ..self };
        S::select(slope.at_least(S::zero()), ahead, Self { low: self.low.max(-end), ..self })
    }

    /// Twice the distance of its farther end from the particle, squared; or 0 if nothing of it is left.
    pub fn reach_squared(self, own: Vector<S>) -> S {
        let reach =
            own.length_squared() * (S::one() + S::of(4.0) * self.low.squared().max(self.high.squared()));
        S::select((self.high - self.low).above(S::of(1e-3)), reach, S::zero())
    }
}

pub(crate) fn print(listing: &mut Listing) {
    listing.function("uncut_side", |_| VoronoiSide::<Expr>::uncut());
    formula!(listing, cut_side = |side: VoronoiSide<Expr>, own, other| side.cut(own, other));
    formula!(listing, reach_squared = |side: VoronoiSide<Expr>, own| side.reach_squared(own));
}

//! Between lengths and the fixed-point fractions that positions are kept in.

use super::print::{Expr, Listing, formula};
use crate::base::cell::{shear, unshear};
use crate::base::scalar::{Scalar, Value, record};
use crate::base::vector::Vector;

record! {
    pub(crate) struct Geometry<S> {
        pub size: Vector<S>,
        /// 1 for each periodic axis, else 0.
        pub periodic: Vector<S>,
        /// See [`shear`].
        pub slopes: Vector<S>,
        /// The length of one fraction along each axis of the upright cell, and its inverse.
        pub unit: Vector<S>,
        pub per_length: Vector<S>,
    }
}

impl<S: Scalar> Geometry<S> {
    #[inline(always)]
    pub fn lengths(&self, fractions: Vector<S>) -> Vector<S> {
        shear(self.slopes, fractions.times(self.unit))
    }

    #[inline(always)]
    pub fn fractions(&self, lengths: Vector<S>) -> Vector<S> {
        unshear(self.slopes, lengths).times(self.per_length)
    }

    /// The vector from the centre to a place that is given in sides of the cell.
    #[inline(always)]
    pub fn offset(&self, place: Vector<S>) -> Vector<S> {
        shear(self.slopes, place.times(self.size))
    }

    #[inline(always)]
    pub fn place(&self, offset: Vector<S>) -> Vector<S> {
        unshear(self.slopes, offset).zip(self.size, &mut S::div)
    }

    /// In a tilted cell this is the nearest image of whatever is within half the cell's least width.
    #[inline(always)]
    pub fn nearest_image(&self, separation: Vector<S>) -> Vector<S> {
        let turns = self.place(separation).convert(&mut |sides| (sides + S::of(0.5)).floor());
        separation - self.offset(turns.times(self.periodic))
    }

    /// The way that a particle has come to these unwrapped `fractions`, from a place in sides of the cell.
    #[inline(always)]
    pub fn displacement(&self, fractions: Vector<S>, origin: Vector<S>) -> Vector<S> {
        self.lengths(fractions) - self.offset(origin)
    }

    pub fn scaled(self, scale: S, inverse: S) -> Self {
        Self {
            size: self.size * scale,
            unit: self.unit * scale,
            per_length: self.per_length * inverse,
            ..self
        }
    }
}

/// How far a particle may go before its neighbours must be found again, if the cell has been stretched
/// by this factor since.
pub(crate) fn half_skin<S: Scalar>(cutoff: S, skin: S, stretch: S) -> S {
    S::of(0.5) * ((cutoff + skin) * stretch - cutoff)
}

/// Unless the cell is `tilted`, the kernels leave the shear out.
pub(crate) fn print(listing: &mut Listing, tilted: bool) {
    let known =
        |cell: Geometry<Expr>| if tilted { cell } else { Geometry { slopes: Vector::zeros(), ..cell } };
    formula!(listing, to_lengths = |cell, fractions| known(cell).lengths(fractions));
    formula!(listing, to_fractions = |cell, lengths| known(cell).fractions(lengths));
    formula!(listing, displacement = |cell, fractions, origin| known(cell).displacement(fractions, origin));
    formula!(listing, half_skin(cutoff, skin, stretch));
    formula!(listing, scaled = |cell, scale, inverse| known(cell).scaled(scale, inverse));
}

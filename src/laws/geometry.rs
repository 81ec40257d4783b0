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

    pub fn scaled(self, scale: S, inverse: S) -> Self {
        Self {
            size: self.size * scale,
            unit: self.unit * scale,
            per_length: self.per_length * inverse,
            ..self
        }
    }
}

/// Unless the cell is `tilted`, the kernels leave the shear out.
pub(crate) fn print(listing: &mut Listing, tilted: bool) {
    let known =
        |cell: Geometry<Expr>| if tilted { cell } else { Geometry { slopes: Vector::zeros(), ..cell } };
    formula!(listing, to_lengths = |cell, fractions| known(cell).lengths(fractions));
    formula!(listing, to_fractions = |cell, lengths| known(cell).fractions(lengths));
    formula!(listing, to_offset = |cell, place| known(cell).offset(place));
    formula!(listing, nearest_image = |cell, separation| known(cell).nearest_image(separation));
    formula!(listing, scaled = |cell, scale, inverse| known(cell).scaled(scale, inverse));
}

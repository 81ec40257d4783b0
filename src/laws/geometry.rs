//! Between lengths and the fixed-point fractions that positions are kept in.

use super::print::{Expr, Listing, formula};
use crate::base::cell::{Cell, shear, unshear};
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

record! {
    /// A box as LAMMPS gives it: see [`Cell`].
    pub(crate) struct Prism<S> {
        pub origin: Vector<S>,
        pub size: Vector<S>,
        /// xy, xz and yz.
        pub tilt: Vector<S>,
    }
}

record! {
    /// The box that a routine has made of the one that its run began with.
    #[derive(serde::Serialize, serde::Deserialize)]
    pub(crate) struct Strained<S> {
        pub size: Vector<S>,
        pub slopes: Vector<S>,
        /// How far that has moved.
        pub center: Vector<S>,
        /// No length has been multiplied by less.
        pub stretch: S,
    }
}

impl From<Cell> for Prism<f64> {
    fn from(Cell { origin, size, tilt }: Cell) -> Self {
        Self { origin: Vector::of(origin), size: Vector::of(size), tilt: Vector::of(tilt) }
    }
}

impl From<Prism<f64>> for Cell {
    fn from(Prism { origin, size, tilt }: Prism<f64>) -> Self {
        Self { origin: origin.wide(), size: size.wide(), tilt: tilt.wide() }
    }
}

impl<S: Scalar> Prism<S> {
    /// The vector that goes so many times along each edge.
    pub fn along_edges(&self, times: Vector<S>) -> Vector<S> {
        let Vector { x: xy, y: xz, z: yz } = self.tilt;
        times.times(self.size) + Vector::new(xy * times.y + xz * times.z, yz * times.z, S::zero())
    }

    /// The inverse of [`Self::along_edges`].
    pub fn in_edges(&self, vector: Vector<S>) -> Vector<S> {
        unshear(self.slopes(), vector).times(self.size.convert(&mut |side| S::one() / side))
    }

    pub fn slopes(&self) -> Vector<S> {
        self.tilt.zip(Vector::new(self.size.y, self.size.z, self.size.z), &mut S::div)
    }

    pub fn center(&self) -> Vector<S> {
        self.origin + self.along_edges([S::of(0.5); 3].into())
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

    pub fn reshaped(self, Strained { size, slopes, .. }: Strained<S>) -> Self {
        let factors = size.zip(self.size, &mut S::div);
        Self {
            size,
            slopes,
            unit: self.unit.times(factors),
            per_length: self.per_length.zip(factors, &mut S::div),
            ..self
        }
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
    formula!(listing, reshaped = |cell: Geometry<Expr>, frame| cell.reshaped(frame));
    formula!(listing, half_skin(cutoff, skin, stretch));
    formula!(listing, scaled = |cell, scale, inverse| known(cell).scaled(scale, inverse));
}

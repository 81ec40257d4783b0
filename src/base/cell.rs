//! The cell that particles lie in: a box, which may tilt.
//!
//! A tilted cell is an upright one, sheared. Its `slopes` are `xy`, `xz` and `yz`: how far the first
//! axis shifts for each unit along the second.

use glam::{DMat3, DVec3};

use super::scalar::Scalar;
use super::vector::Vector;

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Cell {
    /// The corner where the three edges meet.
    pub origin: DVec3,
    pub size: DVec3,
    /// `xy`, `xz` and `yz`, as in LAMMPS: the edges are `(size.x, 0, 0)`, `(xy, size.y, 0)` and `(xz, yz, size.z)`.
    pub tilt: DVec3,
}

#[inline(always)]
pub(crate) fn shear<S: Scalar>(slopes: Vector<S>, upright: Vector<S>) -> Vector<S> {
    let Vector { x, y, z } = upright;
    Vector::new(x + slopes.x * y + slopes.y * z, y + slopes.z * z, z)
}

#[inline(always)]
pub(crate) fn unshear<S: Scalar>(slopes: Vector<S>, tilted: Vector<S>) -> Vector<S> {
    let y = tilted.y - slopes.z * tilted.z;
    Vector::new(tilted.x - slopes.x * y - slopes.y * tilted.z, y, tilted.z)
}

/// The matrix of [`shear`].
pub(crate) fn shear_matrix(slopes: DVec3) -> DMat3 {
    let [x, y, z] = DVec3::AXES.map(|axis| shear::<f64>(Vector::of(slopes), Vector::of(axis)).wide());
    DMat3::from_cols(x, y, z)
}

/// How far the corners of a tilted cell lie below and above the upright one.
pub(crate) fn protrusion(tilt: DVec3) -> [DVec3; 2] {
    [-tilt, tilt].map(|tilt| tilt.max(DVec3::ZERO)).map(|by| DVec3::new(by.x + by.y, by.z, 0.0))
}

impl Cell {
    pub fn around(center: DVec3, size: DVec3, slopes: DVec3) -> Self {
        let cell = Self { origin: DVec3::ZERO, size, tilt: slopes * DVec3::new(size.y, size.z, size.z) };
        Self { origin: center - cell.center(), ..cell }
    }

    /// `corners` are the lowest and the highest before it is tilted.
    pub fn between([low, high]: [DVec3; 2], tilt: DVec3) -> Self {
        Self { origin: low, size: high - low, tilt }
    }

    pub fn slopes(&self) -> DVec3 {
        let heights = DVec3::new(self.size.y, self.size.z, self.size.z);
        DVec3::select(self.tilt.cmpeq(DVec3::ZERO), DVec3::ZERO, self.tilt / heights)
    }

    pub fn center(&self) -> DVec3 {
        self.position(DVec3::splat(0.5))
    }

    /// The lowest and the highest corner of the upright box that holds it.
    pub fn extent(&self) -> [DVec3; 2] {
        let [below, above] = protrusion(self.tilt);
        [self.origin - below, self.origin + self.size + above]
    }

    /// Along each edge from the origin: from 0 to 1 within the cell.
    pub fn fractions(&self, position: DVec3) -> DVec3 {
        self.in_edges(position - self.origin)
    }

    pub fn position(&self, fractions: DVec3) -> DVec3 {
        self.origin + self.along_edges(fractions)
    }

    /// Splits an unwrapped position into one in the cell and its image, which is whole numbers.
    pub fn wrapped(&self, periodic: [bool; 3], position: DVec3) -> (DVec3, DVec3) {
        // A particle that was put on a lower face comes back from a backend a rounding error below it.
        const ON_THE_FACE: f64 = 1e-14;
        let image =
            DVec3::select(periodic.into(), (self.fractions(position) + ON_THE_FACE).floor(), DVec3::ZERO);
        let (place, is_upright) = (position - self.along_edges(image), self.tilt == DVec3::ZERO);
        // Not `max`, which may turn 0 into an origin of −0: the bits of a place seed `velocity … loop geom`.
        let is_below = place.cmplt(self.origin) & glam::BVec3::from(periodic.map(|is| is && is_upright));
        (DVec3::select(is_below, self.origin, place), image)
    }

    /// The vector that goes so many times along each edge.
    pub fn along_edges(&self, times: DVec3) -> DVec3 {
        let Self { size, tilt, .. } = *self;
        times * size + DVec3::new(tilt.x * times.y + tilt.y * times.z, tilt.z * times.z, 0.0)
    }

    /// The inverse of [`Self::along_edges`].
    pub fn in_edges(&self, vector: DVec3) -> DVec3 {
        unshear::<f64>(Vector::of(self.slopes()), Vector::of(vector)).wide() / self.size
    }
}

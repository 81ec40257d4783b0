//! The shapes of regions, and what lies in them.

use std::f64::consts::FRAC_1_PI;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::base::cell::{Cell, unshear};
use crate::base::error::Result;
use crate::base::scalar::Scalar;
use crate::base::vector::Vector;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Region {
    pub(super) shape: Shape,
    pub(super) is_outside: bool,
    /// The faces that are no surface, by LAMMPS's numbers less 1.
    pub(super) open: [bool; 6],
    pub(super) motion: Motion,
    /// The names of those that its own [`Amount`]s follow.
    pub(super) variables: Vec<String>,
}

/// A number, or that many times one of the region's variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Amount(pub f64, pub Option<usize>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Shape {
    Block {
        low: [Amount; 3],
        high: [Amount; 3],
    },
    Prism {
        corners: [DVec3; 2],
        tilt: DVec3,
    },
    Sphere {
        center: [Amount; 3],
        radius: Amount,
    },
    Ellipsoid {
        center: [Amount; 3],
        radii: [Amount; 3],
    },
    /// Or a cylinder. The radii are those at the ends, and the centre is 0 along the axis.
    Cone {
        axis: usize,
        center: [Amount; 3],
        radii: [Amount; 2],
        ends: [Amount; 2],
    },
    /// All on the side that the unit vector `normal` points to.
    Plane {
        point: [Amount; 3],
        normal: DVec3,
    },
    Union(Vec<Region>),
    Intersection(Vec<Region>),
}

/// The region is first turned, and then shifted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Motion {
    pub shift: Option<[Amount; 3]>,
    pub rotation: Option<Rotation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Rotation {
    pub angle: Amount,
    pub point: DVec3,
    /// A unit vector.
    pub axis: DVec3,
}

/// A region at one moment, with the values of its variables.
pub(crate) struct Placed<'a, S> {
    pub(super) region: &'a Region,
    values: Vec<S>,
    pub(super) parts: Vec<Self>,
}

impl Region {
    /// `value` gives a variable by its name.
    pub fn placed<S: Scalar>(&self, value: &mut dyn FnMut(&str) -> Result<S>) -> Result<Placed<'_, S>> {
        let values = self.variables.iter().map(|name| value(name)).collect::<Result<_>>()?;
        let parts = self.parts().iter().map(|part| part.placed(value)).collect::<Result<_>>()?;
        Ok(Placed { region: self, values, parts })
    }

    pub(super) fn parts(&self) -> &[Self] {
        match &self.shape {
            Shape::Union(parts) | Shape::Intersection(parts) => parts,
            _ => &[],
        }
    }
}

pub(super) fn truth<S: Scalar>(holds: bool) -> S::Mask {
    S::of(f64::from(holds)).above(S::zero())
}

/// A vector's part along an axis, and what is left of it.
pub(super) fn split<S: Scalar>(vector: Vector<S>, axis: usize) -> (S, Vector<S>) {
    let mut parts = vector.to_array();
    (std::mem::replace(&mut parts[axis], S::zero()), parts.into())
}

impl<S: Scalar> Placed<'_, S> {
    pub(super) fn get(&self, Amount(factor, variable): Amount) -> S {
        variable.and_then(|at| self.values.get(at)).map_or(S::of(factor), |&value| S::of(factor) * value)
    }

    pub(super) fn vector(&self, parts: [Amount; 3]) -> Vector<S> {
        parts.map(|part| self.get(part)).into()
    }

    /// A direction turned with the region, or for a `sign` of -1 against it.
    pub(super) fn turned(&self, vector: Vector<S>, sign: f64) -> Vector<S> {
        let Some(rotation) = &self.region.motion.rotation else { return vector };
        let (sine, cosine) = (self.get(rotation.angle) * S::of(sign * FRAC_1_PI)).sin_cos_pi();
        let axis = Vector::of(rotation.axis);
        let along = axis * axis.dot(vector);
        along + (vector - along) * cosine + axis.cross(vector) * sine
    }

    /// Where a place would be if the region had not moved.
    pub(super) fn at_rest(&self, place: Vector<S>) -> Vector<S> {
        let Motion { shift, rotation } = &self.region.motion;
        let place = shift.map_or(place, |shift| place - self.vector(shift));
        let point = rotation.as_ref().map(|rotation| Vector::of(rotation.point));
        point.map_or(place, |point| point + self.turned(place - point, -1.0))
    }

    /// `place` is a position wrapped into the box. The surface belongs to the inside.
    pub fn contains(&self, place: Vector<S>) -> S::Mask {
        self.matches(place, false)
    }

    /// The same, or the same of the region with its side swapped.
    pub(super) fn matches(&self, place: Vector<S>, is_swapped: bool) -> S::Mask {
        if self.region.open.contains(&true) {
            return truth::<S>(true);
        }
        let is_inside = self.encloses(self.at_rest(place));
        if self.region.is_outside == is_swapped { is_inside } else { !is_inside }
    }

    pub(super) fn encloses(&self, place: Vector<S>) -> S::Mask {
        let between = |place: Vector<S>, low: Vector<S>, high: Vector<S>| {
            let [place, low, high] = [place, low, high].map(Vector::to_array);
            let [x, y, z] =
                [0, 1, 2].map(|axis| place[axis].at_least(low[axis]) & place[axis].at_most(high[axis]));
            x & y & z
        };
        let in_parts = self.parts.iter().map(|part| part.contains(place));
        match self.region.shape {
            Shape::Block { low, high } => between(place, self.vector(low), self.vector(high)),
            Shape::Prism { corners, tilt } => {
                let cell = Cell::between(corners, tilt);
                let upright = unshear(Vector::of(cell.slopes()), place - Vector::of(cell.origin));
                between(upright, Vector::of(DVec3::ZERO), Vector::of(cell.size))
            }
            Shape::Sphere { center, radius } => {
                (place - self.vector(center)).length().at_most(self.get(radius))
            }
            Shape::Ellipsoid { center, radii } => {
                let inverse = radii.map(|radius| S::one() / self.get(radius)).into();
                (place - self.vector(center)).times(inverse).length_squared().at_most(S::one())
            }
            Shape::Cone { axis, center, radii, ends } => {
                let (along, across) = split(place - self.vector(center), axis);
                let [low, high] = ends.map(|end| self.get(end));
                let radius = self.radius_at(along, radii, ends);
                across.length().at_most(radius) & along.at_least(low) & along.at_most(high)
            }
            Shape::Plane { point, normal } => {
                (place - self.vector(point)).dot(Vector::of(normal)).at_least(S::zero())
            }
            Shape::Union(_) => in_parts.fold(truth::<S>(false), |any, one| any | one),
            Shape::Intersection(_) => in_parts.fold(truth::<S>(true), |all, one| all & one),
        }
    }

    fn radius_at(&self, along: S, radii: [Amount; 2], ends: [Amount; 2]) -> S {
        let [[first, last], [low, high]] = [radii, ends].map(|pair| pair.map(|one| self.get(one)));
        if radii[0] == radii[1] { first } else { first + (along - low) * (last - first) / (high - low) }
    }
}

impl Placed<'_, f64> {
    pub fn holds(&self, place: DVec3) -> bool {
        self.contains(Vector::of(place))
    }

    /// The lowest and the highest corner of a box round it, unless it is endless or moves.
    pub fn extent(&self) -> Option<[DVec3; 2]> {
        if self.region.is_outside || self.region.motion != Motion::default() {
            return None;
        }
        let vector = |parts| self.vector(parts).wide();
        let around = |center, radii: DVec3| [vector(center) - radii, vector(center) + radii];
        let parts = self.parts.iter().map(Self::extent);
        match self.region.shape {
            Shape::Block { low, high } => Some([vector(low), vector(high)]),
            Shape::Prism { corners, tilt } => Some(Cell::between(corners, tilt).extent()),
            Shape::Sphere { center, radius } => Some(around(center, DVec3::splat(self.get(radius)))),
            Shape::Ellipsoid { center, radii } => Some(around(center, vector(radii))),
            Shape::Cone { axis, center, radii, ends } => {
                let [mut low, mut high] =
                    around(center, DVec3::splat(self.get(radii[0]).max(self.get(radii[1]))));
                [low[axis], high[axis]] = ends.map(|end| self.get(end));
                Some([low, high])
            }
            Shape::Plane { .. } => None,
            Shape::Union(_) => {
                parts.reduce(|a, b| a.zip(b).map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]))?
            }
            Shape::Intersection(_) => parts.flatten().reduce(|a, b| [a[0].max(b[0]), a[1].min(b[1])]),
        }
    }
}

//! The nearest points on a region's surface, from which `fix wall/region` pushes.

use glam::DVec3;

use super::shape::{Placed, Region, Shape, split, truth};
use crate::base::cell::Cell;
use crate::base::scalar::Scalar;
use crate::base::vector::Vector;

#[derive(Clone, Copy)]
pub(crate) struct Contact<S: Scalar> {
    /// Whether this piece of the surface faces the place. The rest means nothing otherwise.
    pub counts: S::Mask,
    /// From the surface to the place.
    pub offset: Vector<S>,
}

/// The faces of a shape as seen from a place, in the order of LAMMPS's numbers.
struct Faces<S> {
    /// From the nearest point of each, if it went on without end. Only places inside use them.
    from_planes: Vec<Vector<S>>,
    /// From the nearest point of each.
    from_faces: Vec<Vector<S>>,
}

impl Region {
    /// Whether [`Placed::contacts`] knows all of its surface.
    pub fn has_contacts(&self) -> bool {
        !matches!(self.shape, Shape::Ellipsoid { .. }) && self.parts().iter().all(Self::has_contacts)
    }
}

fn clamped<S: Scalar>(value: S, low: S, high: S) -> S {
    value.max(low).min(high)
}

fn shorter<S: Scalar>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    S::select(b.length_squared().below(a.length_squared()), b, a)
}

/// From the nearest point of the line between 0 and `way`.
fn from_segment<S: Scalar>(offset: Vector<S>, way: Vector<S>) -> Vector<S> {
    let share = offset.dot(way) / way.length_squared().max(S::of(1e-30));
    offset - way * clamped(share, S::zero(), S::one())
}

fn along<S: Scalar>(axis: usize, length: S) -> Vector<S> {
    Vector::of(DVec3::AXES[axis]) * length
}

impl<S: Scalar> Placed<'_, S> {
    /// From within a shape there is one for each face, and from without only the nearest.
    pub fn contacts(&self, place: Vector<S>) -> Vec<Contact<S>> {
        self.contacts_of_side(place, false)
    }

    fn contacts_of_side(&self, place: Vector<S>, is_swapped: bool) -> Vec<Contact<S>> {
        let (place, is_outside) = (self.at_rest(place), self.region.is_outside != is_swapped);
        let contacts = match self.parts.is_empty() {
            true => self.own_contacts(place, is_outside),
            false => self.joint_contacts(place, is_outside),
        };
        contacts.into_iter().map(|one| Contact { offset: self.turned(one.offset, 1.0), ..one }).collect()
    }

    /// The outside of a union is the intersection of the outsides, and the other way round.
    fn joint_contacts(&self, place: Vector<S>, is_outside: bool) -> Vec<Contact<S>> {
        let is_union = matches!(self.region.shape, Shape::Union(_)) != is_outside;
        let mut contacts = Vec::new();
        for (number, part) in self.parts.iter().enumerate() {
            for Contact { mut counts, offset } in part.contacts_of_side(place, is_outside) {
                let others = self.parts.iter().enumerate().filter(|(other, _)| *other != number);
                for (_, other) in others.filter(|(_, other)| !other.region.open.contains(&true)) {
                    let is_within = other.matches(place - offset, is_outside);
                    counts = counts & if is_union { !is_within } else { is_within };
                }
                contacts.push(Contact { counts, offset });
            }
        }
        contacts
    }

    fn own_contacts(&self, place: Vector<S>, is_outside: bool) -> Vec<Contact<S>> {
        let (Faces { from_planes, from_faces }, open) = (self.faces(place), self.region.open);
        let closed = |faces: Vec<Vector<S>>| faces.into_iter().zip(open).filter(|(_, is_open)| !is_open);
        let (is_inside, is_open, mut contacts) = (self.encloses(place), open.contains(&true), Vec::new());
        if is_outside || is_open {
            let nearest = closed(from_faces).map(|(offset, _)| offset).reduce(shorter);
            contacts.extend(nearest.map(|offset| Contact { counts: !is_inside, offset }));
        }
        if !is_outside || is_open {
            // On the axis of a cone, and at the centre of a sphere, no point of the round face is nearest.
            let is_directed = |face: usize, offset: Vector<S>| match self.region.shape {
                Shape::Cone { axis, center, .. } if face == 2 => {
                    split(place - self.vector(center), axis).1.length_squared().above(S::zero())
                }
                Shape::Sphere { center, .. } => {
                    (place - self.vector(center)).length_squared().above(S::zero())
                }
                // A face at `INF` is out of reach, and its distance could overflow.
                _ => offset
                    .to_array()
                    .into_iter()
                    .fold(truth::<S>(true), |all, part| all & part.abs().below(S::of(1e15))),
            };
            let faces = from_planes.into_iter().enumerate().filter(|(face, _)| !open[*face]);
            contacts.extend(
                faces.map(|(face, offset)| Contact { counts: is_inside & is_directed(face, offset), offset }),
            );
        }
        contacts
    }

    fn faces(&self, place: Vector<S>) -> Faces<S> {
        let outwards = |offset: Vector<S>| offset * (S::one() / offset.length().max(S::of(1e-30)));
        let single = |offset| Faces { from_planes: vec![offset], from_faces: vec![offset] };
        match self.region.shape {
            Shape::Block { low, high } => {
                let [place, low, high] = [place, self.vector(low), self.vector(high)].map(Vector::to_array);
                let beyond = [0, 1, 2].map(|axis| place[axis] - clamped(place[axis], low[axis], high[axis]));
                let from_plane =
                    |face: usize| along(face / 2, place[face / 2] - [low, high][face % 2][face / 2]);
                Faces {
                    from_planes: (0..6).map(from_plane).collect(),
                    from_faces: (0..6)
                        .map(|face| from_plane(face) + split(beyond.into(), face / 2).1)
                        .collect(),
                }
            }
            Shape::Prism { corners, tilt } => prism_faces(&Cell::between(corners, tilt), place),
            Shape::Sphere { center, radius } => {
                let offset = place - self.vector(center);
                single(offset - outwards(offset) * self.get(radius))
            }
            Shape::Plane { point, normal } => {
                single(Vector::of(normal) * (place - self.vector(point)).dot(Vector::of(normal)))
            }
            Shape::Cone { axis, center, radii, ends } => {
                let (height, across) = split(place - self.vector(center), axis);
                let (is_cylinder, outwards) = (radii[0] == radii[1], outwards(across));
                let [radii, ends] = [radii, ends].map(|pair| pair.map(|one| self.get(one)));
                let [low, high] = ends.map(|end| along(axis, height - end));
                let beyond = |radius: S| outwards * (across.length() - radius).max(S::zero());
                let from_rim = across - outwards * radii[0];
                let round = match is_cylinder {
                    true => from_rim + along(axis, height - clamped(height, ends[0], ends[1])),
                    false => from_segment(
                        from_rim + low,
                        outwards * (radii[1] - radii[0]) + along(axis, ends[1] - ends[0]),
                    ),
                };
                Faces {
                    from_planes: vec![low, high, round],
                    from_faces: vec![low + beyond(radii[0]), high + beyond(radii[1]), round],
                }
            }
            Shape::Ellipsoid { .. } | Shape::Union(_) | Shape::Intersection(_) => {
                Faces { from_planes: Vec::new(), from_faces: Vec::new() }
            }
        }
    }
}

/// Its faces are numbered from the two across z to the two across x.
fn prism_faces<S: Scalar>(cell: &Cell, place: Vector<S>) -> Faces<S> {
    let edges = DVec3::AXES.map(|axis| cell.along_edges(axis));
    let face = |face: usize| {
        let axis = 2 - face / 2;
        let (a, b) = (edges[(axis + 1) % 3], edges[(axis + 2) % 3]);
        let offset = place - Vector::of(cell.origin + (face % 2) as f64 * edges[axis]);
        let normal = a.cross(b) / a.cross(b).length_squared();
        let from_plane = Vector::of(normal.normalize()) * offset.dot(Vector::of(normal.normalize()));
        let [first, second] = [b.cross(normal), normal.cross(a)].map(|dual| {
            let share = offset.dot(Vector::of(dual));
            share.at_least(S::zero()) & share.at_most(S::one())
        });
        let [a, b] = [a, b].map(Vector::of);
        let from_edges = shorter(
            shorter(from_segment(offset, a), from_segment(offset - b, a)),
            shorter(from_segment(offset, b), from_segment(offset - a, b)),
        );
        (from_plane, S::select(first & second, from_plane, from_edges))
    };
    let (from_planes, from_faces) = (0..6).map(face).unzip();
    Faces { from_planes, from_faces }
}

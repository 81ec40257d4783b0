//! The smooth shapes, as signed distances.

use glam::{DVec2, DVec3, IVec3};

use crate::nematic::fields::{Cuboid, Grid};
use crate::scene::nematic::{Object, Shape};

/// A shape with all its lengths filled in, round the origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Solid {
    pub shape: Shape,
    pub axis: DVec3,
    pub radius: f64,
    /// Along the axis: the thickness of a wall, infinite for an endless cylinder.
    pub length: f64,
    pub tube_radius: f64,
}

impl Solid {
    pub fn new(shape: Shape, keys: &Object, grid: Grid) -> Self {
        let axis = DVec3::from(keys.axis).normalize();
        let across =
            |which: &usize| grid.size[*which] > 1 && (shape != Shape::Capillary || axis[*which] == 0.0);
        let shortest = f64::from((0..3).filter(across).map(|which| grid.size[which]).min().unwrap_or(5));

        let radius = keys.radius.unwrap_or(if shape.is_container() {
            (shortest / 2.0 - 1.0).max(1.0)
        } else {
            shortest / 5.0
        });
        let length = match shape {
            Shape::Wall => f64::from(keys.thickness),
            Shape::Spherocylinder => keys.length.unwrap_or(2.0 * radius),
            _ => keys.length.unwrap_or(f64::INFINITY),
        };
        Self { shape, axis, radius, length, tube_radius: keys.tube_radius.unwrap_or(radius / 3.0) }
    }

    /// The distance of `point` from the surface, negative inside, and the outward normal there.
    /// Where the normal is undefined, as at the centre of a sphere, it is some unit vector.
    pub fn distance(&self, point: DVec3) -> (f64, DVec3) {
        let height = point.dot(self.axis);
        let radial = point - self.axis * height;
        let round = |offset: DVec3, radius: f64| (offset.length() - radius, offset.normalize_or(self.axis));
        let outward = || radial.try_normalize().unwrap_or_else(|| self.axis.any_orthonormal_vector());
        let cylinder = || {
            let beyond = DVec2::new(radial.length() - self.radius, height.abs() - self.length / 2.0);
            let (side, cap) = (outward(), self.axis * height.signum());
            match beyond.min_element() > 0.0 {
                true => round(side * beyond.x + cap * beyond.y, 0.0),
                false => (beyond.max_element(), if beyond.x > beyond.y { side } else { cap }),
            }
        };
        let inverted = |(distance, normal): (f64, DVec3)| (-distance - f64::MIN_POSITIVE, -normal);
        match self.shape {
            Shape::Wall => {
                // Of two layers that are equally near, the lower one belongs to the wall.
                let height = height * self.axis.element_sum() + 1e-6;
                (height.abs() - self.length / 2.0, self.axis.abs() * height.signum())
            }
            Shape::Sphere => round(point, self.radius),
            Shape::Cavity => inverted(round(point, self.radius)),
            Shape::Cylinder => cylinder(),
            Shape::Capillary => inverted(cylinder()),
            Shape::Spherocylinder => {
                round(point - self.axis * height.clamp(-self.length / 2.0, self.length / 2.0), self.radius)
            }
            Shape::Torus => round(point - outward() * self.radius, self.tube_radius),
        }
    }

    /// Bounds on the distance of `sites` and of their neighbours, when the shape lies at `center`.
    pub fn distances(&self, grid: Grid, center: DVec3, sites: Cuboid) -> Option<(f64, f64)> {
        let size = (sites.size + 1) * IVec3::from(grid.size.cmpgt(IVec3::ONE));
        // Each site must see the same periodic image of the shape as one of the corners does.
        if size.cmpge(grid.size).any() {
            return None;
        }
        let (middle, half) =
            (sites.corner.as_dvec3() + (sites.size - 1).as_dvec3() / 2.0 - center, size.as_dvec3() / 2.0);
        let corners = Cuboid { corner: IVec3::ZERO, size: IVec3::splat(2) }.each_site();
        let found = corners.map(|corner| {
            let offset = half * (2 * corner - 1).as_dvec3();
            self.distance(grid.nearest_image(middle + offset) - offset).0
        });
        let (least, most) =
            found.fold((f64::MAX, f64::MIN), |(least, most), one| (least.min(one), most.max(one)));
        // A distance changes no faster than the point moves.
        Some((least - half.length(), most + half.length()))
    }

    /// How far the shape reaches along each axis of the lattice, at most.
    pub fn extent(&self) -> DVec3 {
        let along = self.axis.abs();
        let across = (DVec3::ONE - along * along).max(DVec3::ZERO).map(f64::sqrt);
        let ends = along.map(|share| if share > 0.0 { share * self.length / 2.0 } else { 0.0 });
        match self.shape {
            Shape::Wall => along.map(|share| if share > 0.0 { self.length / 2.0 } else { f64::INFINITY }),
            Shape::Sphere => DVec3::splat(self.radius),
            Shape::Cavity | Shape::Capillary => DVec3::INFINITY,
            Shape::Cylinder => ends + across * self.radius,
            Shape::Spherocylinder => ends + self.radius,
            Shape::Torus => across * self.radius + self.tube_radius,
        }
    }
}

//! What lies under the mouse in the picture of a lattice.

use glam::{IVec3, Mat3, Vec2, Vec3};

use super::objects::{images, is_glass};
use super::{size_of, wrapped};
use crate::frame::{Body, LatticePicture};
use crate::render::{Bounds, Camera};

/// The ray through one point of the picture, in the lattice's frame.
pub(crate) struct Pointer {
    origin: Vec3,
    direction: Vec3,
}

impl Pointer {
    /// `place` is from the top left corner of a picture of `size`.
    pub fn new(picture: &LatticePicture, bounds: &Bounds, camera: &Camera, size: Vec2, place: Vec2) -> Self {
        let lens = camera.lens(bounds, size);
        let clip = (2.0 * place / size - 1.0) * Vec2::new(1.0, -1.0);
        let [near, far] =
            [1.0, 0.02].map(|depth| lens.projection.inverse().project_point3(clip.extend(depth)));
        let to_lattice = picture.micrograph.as_ref().map_or(Mat3::IDENTITY, |micrograph| {
            let [right, up] = micrograph.axis.plane().map(|axis| Vec3::AXES[axis]);
            Mat3::from_cols(right, up, right.cross(up))
        });
        let to_world = lens.view.inverse();
        Self {
            origin: to_lattice * to_world.transform_point3(near),
            direction: to_lattice * to_world.transform_vector3(far - near).normalize(),
        }
    }

    /// The nearest object on the ray, and where it is hit. Walls and containers count only if asked
    /// for, since they would cover the whole picture.
    pub fn object(&self, picture: &LatticePicture, with_glass: bool) -> Option<(usize, Vec3)> {
        let size = size_of(picture);
        let to_ball = |center: Vec3, radius: f32| {
            let nearest = (center - self.origin).dot(self.direction);
            let miss = self.at(nearest).distance(center);
            (miss < radius).then(|| nearest - (radius * radius - miss * miss).sqrt())
        };
        let to_body = |body: &Body| match body {
            &Body::Sphere { center, radius } => images(center.into(), Vec3::splat(radius), size)
                .filter_map(|center| to_ball(center, radius))
                .reduce(f32::min),
            Body::Sites { sites, offset } => {
                let centers = sites
                    .iter()
                    .map(|&site| wrapped(IVec3::from(site).as_vec3() + Vec3::from(*offset), size));
                centers.filter_map(|center| to_ball(center, 1.0)).reduce(f32::min)
            }
        };
        let bodies = picture.bodies.iter().zip(&picture.poses).enumerate();
        let hits = bodies
            .filter(|(_, (_, pose))| with_glass || !is_glass(pose))
            .filter_map(|(index, (body, _))| Some((index, to_body(body)?)));
        hits.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, way)| (index, self.at(way)))
    }

    /// The axis of the lattice that the ray follows most nearly.
    pub fn line_of_sight(&self) -> usize {
        self.direction.abs().max_position()
    }

    /// Where the ray meets the plane through `point` that is normal to `axis`.
    pub fn on_plane(&self, point: Vec3, axis: usize) -> Vec3 {
        let mut hit = self.at((point[axis] - self.origin[axis]) / self.direction[axis]);
        hit[axis] = point[axis];
        hit
    }

    fn at(&self, way: f32) -> Vec3 {
        self.origin + way * self.direction
    }
}

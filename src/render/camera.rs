//! A camera that circles the box. It is placed relative to the box, so it follows when that changes.

use std::f32::consts::FRAC_PI_2;

use glam::camera::rh::proj::directx::{orthographic, perspective_infinite_reverse};
use glam::{Mat3, Mat4, Vec2, Vec3};

use super::Bounds;
use crate::scene::view::View;

/// The tangent of half the angle that the picture's diagonal spans. Fixing that angle, and not the
/// vertical one, keeps spheres round to 3% in the corners of a window of any shape.
const HALF_DIAGONAL: f32 = 0.24;
/// The box at zoom 1 fills this share of the picture.
const FILL: f32 = 0.88;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    /// In radians. A flat system is seen face on whatever they are.
    azimuth: f32,
    elevation: f32,
    /// The angles at which the box was fitted. Fitting at the present ones would pump the zoom.
    fitted_at: [f32; 2],
    zoom: f32,
    /// The point looked at, from the middle of the box, in box diagonals.
    target: Vec3,
    /// The shares of the picture, at its left and at its bottom, that the fitted box keeps clear of.
    margins: Vec2,
}

/// A camera worked out for one box and one shape of picture.
pub(super) struct Lens {
    pub view: Mat4,
    pub projection: Mat4,
    /// The length that the picture's height spans at the target.
    pub height: f32,
}

impl Camera {
    pub fn new(view: &View) -> Self {
        let [azimuth, elevation] = [view.azimuth, view.elevation].map(|angle| angle.to_radians() as f32);
        Self {
            azimuth,
            elevation,
            fitted_at: [azimuth, elevation],
            zoom: view.zoom as f32,
            target: Vec3::ZERO,
            margins: Vec2::ZERO,
        }
    }

    /// Fits the box beside a margin at the left and above one at the bottom of a picture of `size`.
    pub fn with_margins(self, margins: Vec2, size: Vec2) -> Self {
        Self { margins: (margins / size).min(Vec2::splat(0.25)), ..self }
    }

    /// Turns the box with a drag of so many points, y downwards.
    pub fn orbit(&mut self, drag: Vec2) {
        self.azimuth -= 0.007 * drag.x;
        self.elevation = (self.elevation + 0.007 * drag.y).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Moves the box with a drag, y downwards, in a picture of `size`.
    pub fn pan(&mut self, drag: Vec2, bounds: &Bounds, size: Vec2) {
        let shift = Vec3::new(-drag.x, drag.y, 0.0) * self.lens(bounds, size).height / size.y;
        self.target += self.axes(bounds) * shift / bounds.diagonal();
    }

    /// Magnifies about a point that lies `offset` from the middle of the picture.
    pub fn zoom(&mut self, factor: f32, offset: Vec2, bounds: &Bounds, size: Vec2) {
        let offset = offset - 0.5 * self.margins * size * Vec2::new(1.0, -1.0);
        self.pan(-offset, bounds, size);
        self.zoom = (self.zoom * factor).clamp(0.1, 500.0);
        self.pan(offset, bounds, size);
    }

    /// Brings a point to the middle of the picture, and goes closer.
    pub fn look_at(&mut self, point: Vec3, bounds: &Bounds) {
        self.target = (point - bounds.middle()) / bounds.diagonal();
        self.zoom = self.zoom.max(2.0);
    }

    /// Where a point appears, from the top left corner of a picture of `size`; nowhere if behind.
    pub fn place_of(&self, point: Vec3, bounds: &Bounds, size: Vec2) -> Option<Vec2> {
        let lens = self.lens(bounds, size);
        let clip = lens.projection * lens.view * point.extend(1.0);
        (clip.w > 0.0).then(|| 0.5 * size * (1.0 + Vec2::new(clip.x, -clip.y) / clip.w))
    }

    /// Columns: the directions right, up and towards the eye.
    pub fn axes(&self, bounds: &Bounds) -> Mat3 {
        axes_at([self.azimuth, self.elevation], bounds)
    }

    pub(super) fn lens(&self, bounds: &Bounds, size: Vec2) -> Lens {
        let tangents = size.normalize() * HALF_DIAGONAL;
        let (middle, room) = (bounds.middle(), FILL * tangents * (1.0 - self.margins));
        let to_fitted = axes_at(self.fitted_at, bounds).transpose();
        let fitting = bounds.corners().map(|corner| {
            let corner = to_fitted * (corner - middle);
            corner.z + ((corner.truncate().abs() + bounds.overhang) / room).max_element()
        });
        let distance = fitting.into_iter().fold(0.0, f32::max) / self.zoom;
        let half = tangents * distance;
        let diagonal = bounds.diagonal();
        let (projection, eye_distance) = if bounds.flat {
            // Far and near are swapped, for reversed depth.
            let reach = diagonal + bounds.overhang;
            (orthographic(-half.x, half.x, -half.y, half.y, 4.0 * reach, 0.0), 2.0 * reach)
        } else {
            let (angle, aspect) = (2.0 * tangents.y.atan(), size.x / size.y);
            (perspective_infinite_reverse(angle, aspect, 0.02 * distance), distance)
        };
        let axes = self.axes(bounds);
        let eye = middle + self.target * diagonal + axes * (-self.margins * half).extend(eye_distance);
        let view = Mat4::from_mat3(axes.transpose()) * Mat4::from_translation(-eye);
        Lens { view, projection, height: 2.0 * half.y }
    }
}

fn axes_at([azimuth, elevation]: [f32; 2], bounds: &Bounds) -> Mat3 {
    match bounds.flat {
        true => Mat3::IDENTITY,
        false => Mat3::from_rotation_z(azimuth) * Mat3::from_rotation_x(FRAC_PI_2 - elevation),
    }
}

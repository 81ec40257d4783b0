//! The box: dashed edges where it is periodic, solid edges and panes where it has walls.

use glam::{BVec3, Vec3};

use super::clipping::Kept;
use super::lines::Line;
use super::panes::Pane;
use super::{Colour, Shapes};
use crate::frame::{Bead, Frame, Picture};
use crate::scene::particles::Side;

/// On the dark theme and on the light one.
const PERIODIC: [Colour; 2] = [[150, 165, 190, 190], [70, 82, 104, 220]];
const WALL_EDGE: [Colour; 2] = [[240, 200, 130, 255], [150, 104, 30, 255]];
const WALL_PANE: [Colour; 2] = [[240, 210, 160, 36], [190, 150, 80, 40]];

#[derive(Clone, Copy, Default)]
pub(crate) struct Bounds {
    pub(super) low: Vec3,
    pub(super) high: Vec3,
    /// How far particles reach out of the box.
    pub(super) overhang: f32,
    pub(super) walls: [bool; 3],
    /// Lies in the xy plane, and is seen face on.
    pub flat: bool,
    pub(super) kept: Kept,
}

impl Bounds {
    pub fn of(frame: &Frame) -> Self {
        let bounds = match &*frame.picture {
            Picture::Particles(picture) => Self {
                low: Vec3::ZERO,
                high: picture.extent.into(),
                overhang: 0.5,
                walls: [0, 1, 2]
                    .map(|axis| frame.settings.simulation_box.sides.get(axis) == Some(&Side::Wall)),
                flat: picture.extent[2] == 0.0,
                kept: Kept::default(),
            },
            Picture::Lattice(picture) => Self {
                low: Vec3::splat(-0.5),
                high: super::lattice::drawn_size(picture) - 0.5,
                flat: super::lattice::drawn_size(picture).z == 1.0,
                ..Self::default()
            },
        };
        match &*frame.picture {
            // Its light has passed through the whole sample.
            Picture::Lattice(picture) if picture.micrograph.is_some() => bounds,
            _ => Self { kept: Kept::new(&frame.settings.view.clip, &bounds), ..bounds },
        }
    }

    /// Whether a point lies within the clipping planes.
    pub fn keeps(&self, point: Vec3) -> bool {
        self.kept.holds(point)
    }

    /// Whether a bead is neither clipped nor hidden.
    pub fn shows(&self, bead: &Bead) -> bool {
        bead.radius > 0.0 && self.keeps(bead.position.into())
    }

    pub fn middle(&self) -> Vec3 {
        self.low.midpoint(self.high)
    }

    pub(super) fn diagonal(&self) -> f32 {
        self.low.distance(self.high)
    }

    /// Bit n of a corner's index says whether it is at the high end of axis n.
    pub(super) fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|index| {
            Vec3::select(BVec3::from([1, 2, 4].map(|bit| index & bit != 0)), self.high, self.low)
        })
    }

    /// The shortest of the periodic images of a separation.
    pub fn nearest_image(&self, separation: Vec3) -> Vec3 {
        let sides = self.high - self.low;
        let periodic = !BVec3::from(self.walls) & sides.cmpgt(Vec3::ZERO);
        Vec3::select(periodic, separation - sides * (separation / sides).round(), separation)
    }
}

pub(super) fn add(bounds: &Bounds, shapes: &mut Shapes) {
    let [periodic, edge, pane] =
        [PERIODIC, WALL_EDGE, WALL_PANE].map(|[dark, light]| shapes.theme.pick(dark, light));
    let dimension = if bounds.flat { 2 } else { 3 };
    let (corners, sides) = (bounds.corners(), bounds.high - bounds.low);
    for axis in 0..dimension {
        let on_wall = (0..dimension).any(|other| other != axis && bounds.walls[other]);
        let dashes = (48.0 * sides[axis] / bounds.diagonal()).ceil();
        for start in (0..1 << dimension).filter(|corner| corner >> axis & 1 == 0) {
            let ends = [corners[start], corners[start | 1 << axis]];
            shapes.lines.push(match on_wall {
                true => Line { ends, width: if bounds.flat { 4.0 } else { 2.2 }, dashes: 0.0, colour: edge },
                false => Line { ends, width: 1.2, dashes, colour: periodic },
            });
        }
        if bounds.walls[axis] && !bounds.flat {
            let [first, second] = [1, 2].map(|turn| sides * Vec3::AXES[(axis + turn) % 3]);
            shapes.panes.push(Pane { corner: corners[0], sides: [second, first], colour: pane });
            shapes.panes.push(Pane { corner: corners[1 << axis], sides: [first, second], colour: pane });
        }
    }
}

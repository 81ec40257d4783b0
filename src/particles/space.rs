//! The box that particles move in.

use glam::{DMat3, DVec3};

use super::position::Coordinate;
use crate::base::cell::{Cell, shear_matrix};
use crate::base::error::{Result, require};
use crate::base::vector::Vector;
use crate::laws::geometry::{Geometry, Strained};
use crate::scene::particles::{Side, SimulationBox};
use crate::system::System;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Space {
    pub dimension: usize,
    /// In two dimensions the depth has no meaning, and every particle is at its centre.
    pub size: DVec3,
    /// See [`Cell`].
    pub slopes: DVec3,
    /// The depth of a flat system counts as walled.
    pub walls: [bool; 3],
    /// Those of the walls that exert no force.
    pub open: [bool; 3],
}

impl Space {
    pub fn upright(keys: &SimulationBox, dimension: usize, size: DVec3) -> Self {
        let side = |axis: usize| {
            if axis < dimension {
                keys.sides.get(axis).copied().unwrap_or(Side::Periodic)
            } else {
                Side::Wall
            }
        };
        let (walls, open) = (
            [0, 1, 2].map(|axis| side(axis) != Side::Periodic),
            [0, 1, 2].map(|axis| side(axis) == Side::Open),
        );
        Self { dimension, size, slopes: DVec3::ZERO, walls, open }
    }

    /// With the box that `system` has.
    pub fn of(keys: &SimulationBox, dimension: usize, system: &System) -> Self {
        Self { slopes: system.cell().slopes(), ..Self::upright(keys, dimension, system.size) }
    }

    pub fn require_upright_walls(&self) -> Result<()> {
        let [xy, xz, yz] = self.slopes.to_array().map(|slope| slope != 0.0);
        require(self.dimension == 3 || !(xz || yz), "box.tilt", "a flat system can tilt only in xy")?;
        let leans = self.solid().x != 0.0 && (xy || xz) || self.solid().y != 0.0 && yz;
        require(
            !leans,
            "box.tilt",
            "would make a wall lean; walls in x need xy = xz = 0, and walls in y need yz = 0",
        )
    }

    /// The same space with every side times `scale`.
    pub fn scaled(&self, scale: f64) -> Self {
        Self { size: self.size * (DVec3::ONE + (scale - 1.0) * self.axes()), ..*self }
    }

    /// As the barostat or a routine has left it.
    pub fn under(&self, scale: f64, frame: Strained<f64>) -> Self {
        match frame.size.x == 0.0 {
            true => self.scaled(scale),
            false => Self { size: frame.size.wide(), slopes: frame.slopes.wide(), ..*self },
        }
    }

    /// 1 for each axis that has walls which push.
    pub fn solid(&self) -> DVec3 {
        self.axes() - self.periodic() - DVec3::from(self.open.map(f64::from))
    }

    /// The `frame`, with the sides of `bounds` along the open axes.
    pub fn with_open_sides(&self, frame: Cell, bounds: Cell) -> Cell {
        if !self.open.contains(&true) {
            return frame;
        }
        let mut origin = frame.origin;
        for axis in (0..3).rev().filter(|&axis| self.open[axis]) {
            origin += shear_matrix(self.slopes).col(axis) * (bounds.origin[axis] - origin[axis]);
        }
        let open = glam::BVec3::from(self.open);
        let size = DVec3::select(open, bounds.size, frame.size);
        Cell {
            origin: DVec3::select(open, bounds.origin, origin),
            ..Cell::around(DVec3::ZERO, size, self.slopes)
        }
    }

    /// Each tilt factor that can change by a period, with the axis of that.
    pub fn flippable(&self) -> impl Iterator<Item = (usize, usize)> {
        [(2, 1, 2), (1, 0, 2), (0, 0, 1)].into_iter().filter_map(|(factor, along, by)| {
            (!self.walls[along] && !self.walls[by]).then_some((factor, along))
        })
    }

    /// The same lattice of images, with no tilt of more than the share `beyond` of a side.
    pub fn flipped(&self, mut cell: Cell, beyond: f64) -> Cell {
        for (factor, along) in self.flippable() {
            let share = cell.tilt[factor] / cell.size[along];
            let turns = if share.abs() > beyond { share.round() } else { 0.0 };
            cell.tilt[factor] -= turns * cell.size[along];
            cell.tilt.y -= if factor == 2 { turns * cell.tilt.x } else { 0.0 };
        }
        cell
    }

    /// Scaled evenly until `count` particles have this number density.
    pub fn at_density(&self, count: f64, density: f64) -> Self {
        self.scaled((count / density / self.volume()).powf(1.0 / self.dimension as f64))
    }

    /// 1 for each axis along which particles move, else 0.
    pub fn axes(&self) -> DVec3 {
        DVec3::new(1.0, 1.0, f64::from(self.dimension == 3))
    }

    /// 1 for each periodic axis, else 0.
    pub fn periodic(&self) -> DVec3 {
        DVec3::from_array(self.walls.map(|wall| f64::from(!wall)))
    }

    pub fn sides(&self) -> impl Iterator<Item = f64> {
        self.size.to_array().into_iter().take(self.dimension)
    }

    /// The area, in two dimensions.
    pub fn volume(&self) -> f64 {
        self.sides().product()
    }

    /// The volume within `radius` of a point.
    pub fn ball(&self, radius: f64) -> f64 {
        std::f64::consts::PI * radius * radius * if self.dimension == 3 { 4.0 / 3.0 * radius } else { 1.0 }
    }

    /// The share of the box within `radius` of a point.
    pub fn share_within(&self, radius: f64) -> f64 {
        (self.ball(radius) / self.volume()).min(1.0)
    }

    pub fn period(&self) -> DVec3 {
        self.size * (4.0 - 3.0 * self.periodic())
    }

    /// The distances between opposite sides, which a tilt shortens.
    pub fn widths(&self) -> DVec3 {
        let unshear = self.unshear();
        self.size / DVec3::from_array([0, 1, 2].map(|axis| unshear.row(axis).length()))
    }

    fn unshear(&self) -> DMat3 {
        shear_matrix(self.slopes).inverse()
    }

    /// Searches work as if the cell were upright. No distance is longer there by more than this factor:
    /// Gershgorin's bound on the largest singular value.
    pub fn search_margin(&self) -> f64 {
        let square = self.unshear().transpose() * self.unshear();
        (square.abs() * DVec3::ONE).max_element().sqrt()
    }

    pub fn shortest_period(&self) -> f64 {
        let periods = self.widths() * (4.0 - 3.0 * self.periodic());
        periods.to_array().into_iter().take(self.dimension).fold(f64::INFINITY, f64::min)
    }

    /// Infinite between walls on every axis.
    pub fn shortest_periodic_side(&self) -> f64 {
        DVec3::select(self.walls.into(), DVec3::INFINITY, self.widths()).min_element()
    }

    pub fn has_walls(&self) -> bool {
        self.walls[..self.dimension].contains(&true)
    }

    /// About its own centre.
    pub fn cell(&self) -> Cell {
        Cell::around(DVec3::ZERO, self.size, self.slopes)
    }

    /// For positions in the precision `R`.
    pub fn geometry<R: Coordinate>(&self) -> Geometry<f64> {
        Geometry {
            size: Vector::of(self.size),
            periodic: Vector::of(self.periodic()),
            slopes: Vector::of(self.slopes),
            unit: Vector::of(self.period() / R::SPAN),
            per_length: Vector::of(R::SPAN / self.period()),
        }
    }

    pub fn nearest_image(&self, separation: DVec3) -> DVec3 {
        self.geometry::<f64>().nearest_image(Vector::of(separation)).wide()
    }
}

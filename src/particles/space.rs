//! The box, and positions as fixed-point fractions of it.
//!
//! A coordinate is a signed fraction of the axis's period, measured from the centre of the box. The
//! difference of two wraps to the nearest image by itself, its accuracy is the same everywhere,
//! and resizing the box touches no particle. Between walls the period is four times the side, so
//! that no image is ever the nearest.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3};
use num_traits::{AsPrimitive, PrimInt, WrappingAdd, WrappingSub};

use crate::base::real::Real;
use crate::scene::particles::{Side, SimulationBox, TYPE_BITS};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Space {
    pub dimension: usize,
    /// In two dimensions the depth has no meaning, and every particle is at its centre.
    pub size: DVec3,
    /// The depth of a flat system counts as walled.
    pub walls: [bool; 3],
    pub wall_stiffness: f64,
    pub gravity: DVec3,
}

impl Space {
    pub fn new(region: &SimulationBox, dimension: usize, size: DVec3) -> Self {
        let walls =
            std::array::from_fn(|axis| axis >= dimension || region.sides.get(axis) == Some(&Side::Wall));
        let gravity = std::array::from_fn(|axis| {
            region.gravity.get(axis).filter(|_| axis < dimension).copied().unwrap_or(0.0)
        });
        Self {
            dimension,
            size,
            walls,
            wall_stiffness: region.wall_stiffness,
            gravity: DVec3::from_array(gravity),
        }
    }

    /// The same space with every side times `scale`.
    pub fn scaled(&self, scale: f64) -> Self {
        Self { size: self.size * (DVec3::ONE + (scale - 1.0) * self.axes()), ..self.clone() }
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

    pub fn shortest_period(&self) -> f64 {
        self.period().to_array().into_iter().take(self.dimension).fold(f64::INFINITY, f64::min)
    }

    /// Infinite between walls on every axis.
    pub fn shortest_periodic_side(&self) -> f64 {
        self.sides()
            .zip(self.walls)
            .filter(|(_, wall)| !wall)
            .fold(f64::INFINITY, |shortest, (side, _)| shortest.min(side))
    }

    pub fn nearest_image(&self, separation: DVec3) -> DVec3 {
        separation - (separation / self.size).round() * self.size * self.periodic()
    }

    /// The force of walls and gravity on a particle at `place` from the centre, and the walls' energy.
    pub fn external(&self, place: DVec3, mass: f64) -> (DVec3, f64) {
        let beyond = (place - place.clamp(-0.5 * self.size, 0.5 * self.size)) * (1.0 - self.periodic());
        (
            mass * self.gravity - self.wall_stiffness * beyond,
            0.5 * self.wall_stiffness * beyond.length_squared(),
        )
    }

    pub fn has_external(&self) -> bool {
        self.walls[..self.dimension].contains(&true) || self.gravity != DVec3::ZERO
    }
}

/// A precision, with the integer that holds a coordinate in it.
pub(crate) trait Coordinate: Real + crate::device::Layout {
    type Fraction: PrimInt
        + WrappingAdd
        + WrappingSub
        + Pod
        + Send
        + Sync
        + AsPrimitive<Self>
        + AsPrimitive<i64>;
    const BITS: u32;
    /// Fractions per period.
    const SPAN: f64 = (1u128 << Self::BITS) as f64;

    /// The low bits of `value`.
    fn fraction(value: i64) -> Self::Fraction;
}

impl Coordinate for f32 {
    type Fraction = i32;
    const BITS: u32 = 32;

    #[inline(always)]
    fn fraction(value: i64) -> i32 {
        value as i32
    }
}

impl Coordinate for f64 {
    type Fraction = i64;
    const BITS: u32 = 64;

    #[inline(always)]
    fn fraction(value: i64) -> i64 {
        value
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Position<R: Coordinate> {
    pub at: [R::Fraction; 3],
    /// The particle's index in order of id, above its type.
    tag: R::Fraction,
}

// SAFETY: four integers of one type.
unsafe impl<R: Coordinate> Zeroable for Position<R> {}
// SAFETY: as above.
unsafe impl<R: Coordinate> Pod for Position<R> {}

impl<R: Coordinate> Position<R> {
    /// The position `periods` from the centre, and the periodic image that it lies in.
    pub fn new(periods: DVec3, index: usize, kind: u32) -> (Self, IVec3) {
        let image = periods.round();
        let largest = (0.5 * R::SPAN - 1.0) as i64;
        let at = ((periods - image) * R::SPAN)
            .round()
            .to_array()
            .map(|value| R::fraction((value as i64).min(largest)));
        (Self::tagged(at, index, kind), image.as_ivec3())
    }

    pub fn tagged(at: [R::Fraction; 3], index: usize, kind: u32) -> Self {
        Self { at, tag: R::fraction((index as i64) << TYPE_BITS | i64::from(kind)) }
    }

    #[inline(always)]
    pub fn tag(&self) -> u32 {
        AsPrimitive::<i64>::as_(self.tag) as u32
    }

    #[inline(always)]
    pub fn index(&self) -> usize {
        (self.tag() >> TYPE_BITS) as usize
    }

    #[inline(always)]
    pub fn kind(&self) -> usize {
        self.tag() as usize % (1 << TYPE_BITS)
    }

    /// From the centre, in fractions.
    pub fn fractions(&self) -> DVec3 {
        DVec3::from_array(self.at.map(|at| AsPrimitive::<i64>::as_(at) as f64))
    }

    /// From the nearest image of `other` to here, in fractions.
    #[inline(always)]
    pub fn since(&self, other: &Self) -> DVec3 {
        Self { at: std::array::from_fn(|axis| self.at[axis].wrapping_sub(&other.at[axis])), ..*self }
            .fractions()
    }

    /// The upper 32 bits of each coordinate, which is enough to find neighbours by.
    #[inline(always)]
    pub fn coarse(&self) -> [i32; 3] {
        self.at.map(|at| (AsPrimitive::<i64>::as_(at) >> (R::BITS - 32)) as i32)
    }

    #[inline(always)]
    pub fn moved(&self, fractions: DVec3) -> Self {
        let step = |axis: usize| R::fraction((fractions[axis] + 0.5f64.copysign(fractions[axis])) as i64);
        Self { at: std::array::from_fn(|axis| self.at[axis].wrapping_add(&step(axis))), ..*self }
    }

    /// The image that this lies in, given a recent position of the particle and the image of that.
    #[inline(always)]
    pub fn image(&self, anchor: &Self, anchor_image: IVec3) -> IVec3 {
        // A coordinate that went up yet ended lower has passed the edge.
        let turns = |axis: usize| {
            let (now, before) = (self.at[axis], anchor.at[axis]);
            i32::from(now < before) - i32::from(now.wrapping_sub(&before) < R::fraction(0))
        };
        anchor_image + IVec3::new(turns(0), turns(1), turns(2))
    }

    /// From the centre, in periods.
    pub fn unwrapped(&self, anchor: &Self, anchor_image: IVec3) -> DVec3 {
        self.fractions() / R::SPAN + self.image(anchor, anchor_image).as_dvec3()
    }
}

/// A vector and one more number: a velocity and the inverse mass, or a force and the energy.
pub(crate) type Quad<R> = [R; 4];

#[inline(always)]
pub(crate) fn quad<R: Real>(vector: DVec3, fourth: f64) -> Quad<R> {
    vector.extend(fourth).to_array().map(R::of)
}

#[inline(always)]
pub(crate) fn parts<R: Real>(quad: &Quad<R>) -> (DVec3, f64) {
    (DVec3::new(quad[0].wide(), quad[1].wide(), quad[2].wide()), quad[3].wide())
}

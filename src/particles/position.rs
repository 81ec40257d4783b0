//! Positions as fixed-point fractions of the box.
//!
//! A coordinate is a signed fraction of the axis's period, measured from the centre of the box. The
//! difference of two wraps to the nearest image by itself, its accuracy is the same everywhere,
//! and resizing the box touches no particle. Between walls the period is four times the side, so
//! that no image is ever the nearest.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3};
use num_traits::{AsPrimitive, PrimInt, WrappingAdd, WrappingSub};

use crate::base::error::{Result, require};
use crate::base::real::Real;
use crate::base::scalar::{Value, narrowed};
use crate::base::vector::Vector;
use crate::device::{Layout, layout};

/// A precision, with the integer that holds a coordinate in it.
pub(crate) trait Coordinate: Real + Layout {
    type Fraction: PrimInt
        + WrappingAdd
        + WrappingSub
        + Pod
        + Layout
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

layout! {
    #[repr(align(16))]
    pub(crate) struct Position<R: Coordinate> {
        pub at: [R::Fraction; 3],
        /// See [`Tags`].
        tag: R::Fraction,
    }
}

// SAFETY: four integers of one type.
unsafe impl<R: Coordinate> Zeroable for Position<R> {}
// SAFETY: as above.
unsafe impl<R: Coordinate> Pod for Position<R> {}

impl<R: Coordinate> Position<R> {
    /// The position `periods` from the centre, and the periodic image that it lies in.
    pub fn new(periods: DVec3, tag: u32) -> (Self, IVec3) {
        // What lies on a lower face, or a rounding error below it, is in the box.
        let image = (periods + (0.5 + 1e-14)).floor();
        let largest = (0.5 * R::SPAN - 1.0) as i64;
        let at = ((periods - image) * R::SPAN)
            .round()
            .to_array()
            .map(|value| R::fraction((value as i64).min(largest)));
        (Self::tagged(at, tag), image.as_ivec3())
    }

    pub fn tagged(at: [R::Fraction; 3], tag: u32) -> Self {
        Self { at, tag: R::fraction(tag.into()) }
    }

    #[inline(always)]
    pub fn tag(&self) -> u32 {
        AsPrimitive::<i64>::as_(self.tag) as u32
    }

    /// From the centre, in fractions.
    #[inline(always)]
    pub fn fractions(&self) -> Vector<f64> {
        self.at.map(|at| AsPrimitive::<i64>::as_(at) as f64).into()
    }

    /// From the nearest image of `other` to here, in fractions.
    #[inline(always)]
    pub fn since(&self, other: &Self) -> Vector<f64> {
        Self { at: std::array::from_fn(|axis| self.at[axis].wrapping_sub(&other.at[axis])), ..*self }
            .fractions()
    }

    /// The upper 32 bits of each coordinate, which is enough to find neighbours by.
    #[inline(always)]
    pub fn coarse(&self) -> [i32; 3] {
        self.at.map(|at| (AsPrimitive::<i64>::as_(at) >> (R::BITS - 32)) as i32)
    }

    #[inline(always)]
    pub fn moved(&self, fractions: Vector<f64>) -> Self {
        let fractions = fractions.to_array();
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

    /// From the centre, in fractions.
    pub fn unwrapped(&self, anchor: &Self, anchor_image: IVec3) -> Vector<f64> {
        self.fractions() + Vector::of(self.image(anchor, anchor_image).as_dvec3()) * R::SPAN
    }
}

/// How one word holds a particle's index in order of id, above its type.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Tags {
    pub type_bits: u32,
}

impl Tags {
    pub fn new(count: usize, types: usize) -> Result<Self> {
        // Systems of up to 32 types share their compiled kernels.
        let type_bits = types.next_power_of_two().ilog2().max(5);
        let most = u32::MAX >> type_bits;
        require(
            count <= most as usize,
            "particles",
            format_args!("with {types} types there can be {most} at most"),
        )?;
        Ok(Self { type_bits })
    }

    pub fn of(self, index: usize, kind: u32) -> u32 {
        (index as u32) << self.type_bits | kind
    }

    #[inline(always)]
    pub fn index<R: Coordinate>(self, position: &Position<R>) -> usize {
        (position.tag() >> self.type_bits) as usize
    }

    #[inline(always)]
    pub fn kind<R: Coordinate>(self, position: &Position<R>) -> usize {
        (position.tag() & self.type_mask()) as usize
    }

    #[inline(always)]
    pub fn type_mask(self) -> u32 {
        (1 << self.type_bits) - 1
    }

    /// `values`, which are in the order of `positions`, sorted by their particles' ids.
    pub fn in_id_order<R: Coordinate, T: Zeroable>(
        self,
        positions: &[Position<R>],
        values: impl Iterator<Item = T>,
    ) -> Vec<T> {
        let mut sorted = bytemuck::zeroed_vec(positions.len());
        positions.iter().zip(values).for_each(|(position, value)| sorted[self.index(position)] = value);
        sorted
    }
}

layout! {
    /// A velocity and the inverse mass, or a force and the energy.
    #[repr(align(16))]
    pub(crate) struct Quad<R: Real> {
        pub xyz: Vector<R>,
        pub w: R,
    }
}

// SAFETY: four numbers of one type.
unsafe impl<R: Real> Zeroable for Quad<R> {}
// SAFETY: as above.
unsafe impl<R: Real> Pod for Quad<R> {}

impl<R: Real> Quad<R> {
    #[inline(always)]
    pub fn new(vector: Vector<f64>, w: f64) -> Self {
        Self { xyz: narrowed(vector), w: R::of(w) }
    }

    #[inline(always)]
    pub fn parts(&self) -> (Vector<f64>, f64) {
        (self.xyz.convert(&mut R::wide), self.w.wide())
    }
}

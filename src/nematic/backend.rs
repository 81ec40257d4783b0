//! What a lattice needs of the hardware that holds one block of its sites.
//!
//! Rows and sites are local ones, and regions and objects lie in the lattice. Sums cover the block's
//! own sites, and rely on a halo that is up to date.

use std::ops::Range;

use glam::IVec3;

use super::control::{Control, Sums};
use super::grid::Region;
use super::halo::Halo;
use super::objects::{Carry, Placed};
use super::physics::Physics;
use super::seeding::Seeding;
use super::source::Source;
use super::tensor::Q;
use crate::base::error::Result;
use crate::compute::Precision;

/// The names of the terms of the energy.
pub(crate) const TERMS: [&str; 5] = ["phase", "distortion", "anchoring", "electric", "magnetic"];

/// Totals over the liquid sites.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Totals {
    /// In the order of [`TERMS`].
    pub energy: [f64; 5],
    pub sites: f64,
    /// The sum of Q, or of the spins.
    pub sum: [f64; 5],
    pub max_force: f64,
}

impl Totals {
    pub fn total_energy(&self) -> f64 {
        self.energy.iter().sum()
    }
}

/// Names one of the extra arrays of a tensor per site that some minimisers need.
pub(crate) type Vector = usize;

/// The most arrays that are combined, or multiplied with another, at once.
pub(crate) const MOST_TERMS: usize = 12;

/// A tensor for each site.
#[derive(Clone, Copy)]
pub(crate) enum Array {
    Q,
    Previous,
    Extra(Vector),
}

pub(crate) trait Backend: Send {
    fn precision(&self) -> Precision;

    /// The same sites and momentum in the other precision, without extra arrays.
    fn converted(&self) -> Result<Box<dyn Backend>>;

    /// A copy of everything, which goes on with the same bits.
    fn fork(&self) -> Result<Box<dyn Backend>>;

    fn physics(&self) -> &Physics;

    fn set_physics(&mut self, physics: &Physics) -> Result<()>;

    /// Sets every site, at rest.
    fn fill(&mut self, value: &(dyn Fn(IVec3) -> Q<f64> + Sync)) -> Result<()>;

    /// Makes the previous Q equal to Q.
    fn come_to_rest(&mut self) -> Result<()>;

    /// Gives liquid sites the Q that `seeding` has for them, at rest.
    fn nucleate(&mut self, seeding: &Seeding) -> Result<()>;

    /// The type column of a saved state, for rows that are counted with y changing fastest.
    fn kinds(&self, rows: Range<usize>) -> Result<Vec<i32>>;

    fn array(&self, array: Array, rows: Range<usize>) -> Result<Vec<Q<f64>>>;

    /// Overwrites whole rows.
    fn set_array(&mut self, array: Array, first_row: usize, values: &[Q<f64>]) -> Result<()>;

    /// Makes the sites of `region` agree with `objects`, and leaves them at rest. A site that is
    /// uncovered takes the mean of the nearest liquid sites along the axes, or is isotropic if there
    /// are none within the depth of a halo.
    fn repaint(&mut self, objects: &[Placed], region: Region, carry: Option<Carry>) -> Result<()>;

    /// Takes fused passes until `control` is at step `until` or halts. For a block without a halo.
    fn iterate(&mut self, control: &mut Control, until: u64) -> Result<()>;

    /// Brings the halo of Q up to date.
    fn exchange(&mut self, halo: &Halo) -> Result<()>;

    /// One pass, with the exchange that it needs. Q stays as it is until [`Self::accept`].
    fn attempt(&mut self, control: &Control, halo: &Halo) -> Result<Sums>;

    fn accept(&mut self);

    fn totals(&mut self) -> Result<Totals>;

    /// The elastic force on `objects[index]`.
    fn push(&mut self, objects: &[Placed], index: usize) -> Result<[f64; 3]>;

    /// Keeps exactly `count` extra arrays. Nesterov's method uses the first.
    fn keep_vectors(&mut self, count: usize) -> Result<()>;

    /// Stores the force, with the sums of a pass.
    fn store_force(&mut self, target: Vector) -> Result<Sums>;

    /// Stores a weighted sum of other arrays.
    fn combine(&mut self, target: Vector, terms: &[(f64, Vector)]) -> Result<()>;

    fn dots(&mut self, vector: Vector, others: &[Vector]) -> Result<Vec<f64>>;

    /// Moves each site by `by`, but no farther than `limit`, and stores in `by` how it did move.
    /// Returns the number of sites that were clamped.
    fn displace(&mut self, by: Vector, limit: f64) -> Result<f64>;

    fn source(&mut self) -> Result<Source<'_>>;
}

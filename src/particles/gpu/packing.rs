//! Positions in one word each, for the tuned kernel's search. `kernels/particles/sort.cuh` makes them.

use glam::DVec3;

use crate::device::layout;

layout! {
    /// How coordinates are folded into short periods, and how distances follow from the folded ones.
    pub(super) struct Packing {
        /// The short periods that each period of the box holds.
        folds: [u32; 3],
        /// The search measures in units of 2⁻³² short periods along x.
        per_length: f32,
        /// The squares of the units along y and z, in those.
        weights: [f32; 2],
        /// The most that rounding to 11, 11 and 10 bits moves a particle.
        error: f32,
    }
}

impl Packing {
    /// `width` is that of a cell.
    pub fn new(period: DVec3, width: DVec3, reach: f64, dimension: usize) -> Self {
        // A search meets particles up to a reach and a cell away, and those should not fold into
        // reach. In very wide cells a few may, rather than let the rounding grow.
        let shortest = (2.0 * reach + width).min(DVec3::splat(16.0 * reach));
        let folds = (period / shortest).floor().max(DVec3::ONE).as_uvec3();
        let short = period / folds.as_dvec3();
        let units = short / short.x * DVec3::new(1.0, 1.0, if dimension == 3 { 1.0 } else { 0.0 });
        let half_steps = DVec3::new(20f64.exp2(), 20f64.exp2(), 21f64.exp2());
        Self {
            folds: folds.into(),
            per_length: (32f64.exp2() / short.x) as f32,
            weights: [units.y, units.z].map(|unit| (unit * unit) as f32),
            error: (units * half_steps).length() as f32,
        }
    }
}

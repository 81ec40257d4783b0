//! Giving sites a small random order, from which domains or an instability grow: after a quench, under
//! the brush, or to test a state at rest.
//!
//! `nucleate` in `kernels/nematic/vectors.cu` does the same.

use glam::{DVec3, IVec3};

use super::energy;
use super::grid::Grid;
use super::material::{Kind, Material};
use super::tensor::Q;

/// The order with which an isotropic liquid starts when it is cooled below its limit of stability.
const NUCLEUS: f64 = 1e-3;
/// The size of the tensors in a molten patch, as a share of the bulk's order.
const MOLTEN: f64 = 0.2;
/// Noise from site to site is mostly smoothed away before it grows, which leaves few defects. So
/// cubes of this side share their random numbers.
const MOLTEN_GRAIN: i32 = 4;
/// The sizes of a nudge as shares of a site's Q, or of [`FAINTEST`] if that is more: from site to
/// site, from one third of the box to the next, and for all sites alike. It is too small to take a
/// metastable state over its barrier. The last has a part along every turn about an axis or a diagonal.
const FINE_NUDGE: f64 = 0.001;
const COARSE_NUDGE: f64 = 0.01;
const EVEN_NUDGE: Q<f64> = Q([0.012, 0.024, 0.016, -0.012, 0.008]);
/// Beside the even nudge, the coarse one is too small to cancel any of those parts.
const COARSE_BESIDE_EVEN: f64 = 0.003;
const FAINTEST: f64 = 0.05;

/// Acts on the liquid sites in a ball whose Q is smaller than `below`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Seeding {
    center: [f64; 3],
    radius: f64,
    below: f64,
    amplitude: f64,
    /// What all sites get besides their random part.
    offset: Q<f64>,
    /// Above 0, a site keeps its Q and adds the new value times the size of that, or times this if it is more.
    least_size: f64,
    /// The sites of a box of this size share their random numbers.
    grain: IVec3,
    unused: u32,
    seed: u64,
    step: u64,
}

impl Seeding {
    fn everywhere(amplitude: f64, seed: u64, step: u64) -> Self {
        Self {
            center: [0.0; 3],
            radius: f64::INFINITY,
            below: f64::INFINITY,
            amplitude,
            offset: Q::zero(),
            least_size: 0.0,
            grain: IVec3::ONE,
            unused: 0,
            seed,
            step,
        }
    }

    pub fn quench(seed: u64, step: u64) -> Self {
        Self { below: NUCLEUS, ..Self::everywhere(NUCLEUS, seed, step) }
    }

    pub fn melt(center: DVec3, radius: f64, material: &Material, seed: u64, step: u64) -> Self {
        let everywhere = Self::everywhere(MOLTEN * material.nematic_order().min(1.0), seed, step);
        Self { center: center.into(), radius, grain: IVec3::splat(MOLTEN_GRAIN), ..everywhere }
    }

    /// Together they break every symmetry. Fine noise alone would have next to nothing in the long waves.
    pub fn nudges(grid: Grid, turns: bool, seed: u64) -> [Self; 2] {
        let nudge =
            |amplitude, step| Self { least_size: FAINTEST, ..Self::everywhere(amplitude, seed, step) };
        let (offset, coarse) =
            if turns { (EVEN_NUDGE, COARSE_BESIDE_EVEN) } else { (Q::zero(), COARSE_NUDGE) };
        [nudge(FINE_NUDGE, 0), Self { offset, grain: (grid.size + 2) / 3, ..nudge(coarse, 1) }]
    }

    /// What becomes of the `q` of a liquid site of the whole `grid`, if anything.
    pub fn value(&self, grid: Grid, kind: Kind, site: IVec3, q: Q<f64>) -> Option<Q<f64>> {
        let distance = grid.nearest_image(site.as_dvec3() - DVec3::from(self.center)).length();
        if distance > self.radius || q.norm2() >= self.below * self.below {
            return None;
        }
        let corner = grid.index(site / self.grain * self.grain);
        let mut value = energy::noise(kind.is_spins(), self.seed, self.step, corner as u64) * self.amplitude;
        if self.least_size > 0.0 {
            value = q + (value + self.offset) * q.norm2().sqrt().max(self.least_size);
        }
        if kind == Kind::PlaneSpins {
            value.0[2] = 0.0;
        }
        Some(value.confined(kind.is_spins()).0)
    }
}

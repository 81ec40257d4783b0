//! Giving sites a small random order, from which domains or an instability grow: after a quench, under
//! the brush, or to test a state at rest.

use glam::{DVec3, IVec3};

use super::fields::Grid;
use super::material::Material;
use crate::base::random::normal;
use crate::base::vector::Vector;
use crate::device::layout;
use crate::laws::nematic::relax::Nucleus;
use crate::laws::nematic::{OrderParameter, Q};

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
const EVEN_NUDGE: Q<f64> = Q { xx: 0.012, xy: 0.024, xz: 0.016, yy: -0.012, yz: 0.008 };
/// Beside the even nudge, the coarse one is too small to cancel any of those parts.
const COARSE_BESIDE_EVEN: f64 = 0.003;
const FAINTEST: f64 = 0.05;

/// The random stream of seeds and of thermal noise, and the next one.
pub(super) const NOISE_STREAM: u16 = 0x4e10;

/// Standard normal noise for the site with this `number` in the whole lattice.
pub(super) fn noise(order: OrderParameter, seed: u64, step: u64, number: u64) -> Q<f64> {
    let [a, b, c, d] = normal(seed, NOISE_STREAM, step, number);
    let e = if order.components() > 4 { normal(seed, NOISE_STREAM + 1, step, number)[0] } else { 0.0 };
    order.noise([a, b, c, d, e])
}

layout! {
    pub(crate) struct Seeding {
        nucleus: Nucleus<f64>,
        /// The sites of a box of this size share their random numbers.
        grain: IVec3,
        seed: u64,
        step: u64,
    }
}

fn everywhere(amplitude: f64) -> Nucleus<f64> {
    Nucleus { radius: f64::INFINITY, below: f64::INFINITY, amplitude, ..Nucleus::default() }
}

impl Seeding {
    pub fn quench(seed: u64, step: u64) -> Self {
        Self { nucleus: Nucleus { below: NUCLEUS, ..everywhere(NUCLEUS) }, grain: IVec3::ONE, seed, step }
    }

    pub fn melt(center: DVec3, radius: f64, material: &Material, seed: u64, step: u64) -> Self {
        let amplitude = MOLTEN * material.nematic_order().min(1.0);
        let nucleus = Nucleus { center: Vector::of(center), radius, ..everywhere(amplitude) };
        Self { nucleus, grain: IVec3::splat(MOLTEN_GRAIN), seed, step }
    }

    /// Together they break every symmetry. Fine noise alone would have next to nothing in the long waves.
    pub fn nudges(grid: Grid, turns: bool, seed: u64) -> [Self; 2] {
        let nudge = |amplitude, offset| Nucleus { offset, least_size: FAINTEST, ..everywhere(amplitude) };
        let coarse =
            if turns { nudge(COARSE_BESIDE_EVEN, EVEN_NUDGE) } else { nudge(COARSE_NUDGE, Q::zero()) };
        [
            Self { nucleus: nudge(FINE_NUDGE, Q::zero()), grain: IVec3::ONE, seed, step: 0 },
            Self { nucleus: coarse, grain: (grid.size + 2) / 3, seed, step: 1 },
        ]
    }

    /// What becomes of the `q` of a liquid site of the whole `grid`, if anything.
    pub fn value(&self, grid: Grid, order: OrderParameter, site: IVec3, q: Q<f64>) -> Option<Q<f64>> {
        self.nucleus.reaches(Vector::of(grid.size.as_dvec3()), Vector::of(site.as_dvec3()), q).then(|| {
            let corner = grid.index(site / self.grain * self.grain) as u64;
            order.confined(self.nucleus.value(order, noise(order, self.seed, self.step, corner), q)).0
        })
    }
}

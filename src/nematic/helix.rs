//! The helix that a chiral material takes on the lattice.
//!
//! Along its axis Q has the eigenvalue u, and across it `-u/2 ± r`. If it turns by q from site to site,
//! a site has the elastic energy `r² (2 K (1 - cos 2q) + L4 sin 2q)`, with `K = L1 + L6 u`. That is least
//! at `tan 2q = -L4/2K`, where a continuum has `2q = -L4/2K`.

use std::f64::consts::TAU;

/// Steps downhill for u and r. Next to a spinodal they leave an error, but there u is small.
const STEPS: usize = 2000;

pub(super) struct Helix {
    /// a, b and c.
    pub phase: [f64; 3],
    /// The S that u and r start from.
    pub order: f64,
    pub l1: f64,
    pub l6: f64,
}

impl Helix {
    /// For more than 8 sites a turn.
    pub fn l4(&self, pitch: f64) -> f64 {
        let tangent = (2.0 * TAU / pitch).tan();
        -2.0 * self.modulus(|_| tangent) * tangent
    }

    pub fn pitch(&self, l4: f64) -> f64 {
        let tangent = |modulus: f64| -l4 / (2.0 * modulus);
        2.0 * TAU / tangent(self.modulus(tangent)).atan()
    }

    /// K of the relaxed helix, given `tan 2q` as a function of K.
    fn modulus(&self, tangent: impl Fn(f64) -> f64) -> f64 {
        let Self { phase: [a, b, c], order, l1, l6 } = *self;
        let (mut u, mut r) = (-order / 2.0, 0.75 * order);
        for _ in 0..if l6 == 0.0 { 0 } else { STEPS } {
            let modulus = l1 + l6 * u;
            let secant = tangent(modulus).hypot(1.0);
            let quadratic = a + c * (1.5 * u * u + 2.0 * r * r);
            let slope_u =
                1.5 * quadratic * u + b * (0.75 * u * u - r * r) + 2.0 * l6 * r * r * (1.0 - 1.0 / secant);
            let slope_r = 2.0 * r * (quadratic - b * u + 2.0 * modulus * (1.0 - secant));
            let step = 0.5 / (a.abs() - b + 4.5 * c);
            u = (u - step * slope_u).clamp(-0.5, 0.0);
            r = (r - step * slope_r).clamp(0.0, 0.5 - u / 2.0);
        }
        l1 + l6 * u
    }
}

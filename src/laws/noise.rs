//! From uniform random numbers to other distributions.

use super::print::{Listing, formula};
use crate::base::random::box_muller;
use crate::base::scalar::Scalar;

/// One try at the sum of `n` squared normal numbers, from a normal and a uniform one. It is negative
/// if the try fails, which under 5% do. Marsaglia and Tsang, ACM Trans. Math. Softw. 26, 363 (2000).
pub(crate) fn try_chi_squared<S: Scalar>(n: S, normal: S, uniform: S) -> S {
    let d = (S::of(0.5) * n - S::of(1.0 / 3.0)).named("d");
    let root = (S::one() + normal / (S::of(9.0) * d).sqrt()).named("root");
    let v = (root * root * root).named("v");
    let limit = S::of(0.5) * normal.squared() + d * (S::one() - v + v.ln());
    let tried = S::select(v.above(S::zero()) & uniform.ln().below(limit), S::of(2.0) * d * v, -S::one());
    S::select(n.at_least(S::of(2.0)), tried, n.max(S::zero()) * normal.squared())
}

/// What `kernels/common/noise.cuh` needs.
pub(crate) fn print(listing: &mut Listing) {
    formula!(listing, box_muller(radial, angular));
}

//! Lennard-Jones plus a polynomial, which brings the energy and its first two derivatives to 0 at the cutoff.

use super::lennard_jones::{Lj, derivatives};
use super::lj_smooth::INNER;
use super::*;

pub const LAW: Description = Description {
    title: "LJ, switched",
    equation: "Lennard-Jones, plus a polynomial from r₁ on that ends it smoothly",
    lammps: Lammps { defaults: 1, ..Lammps::named("lj/gromacs") },
    ..lj_smooth::LAW
};

record! {
    /// The polynomial is `offset + cubic t³ + quartic t⁴`, where t is the distance beyond `inner`.
    pub struct LjGromacs<S> { plain: Lj<S>, inner: S, offset: S, cubic: S, quartic: S }
}

pub fn constants(values: &Values) -> LjGromacs<f64> {
    let (plain, inner) = (lennard_jones::constants(values), values.get(&INNER));
    let width = values.get(&CUTOFF) - inner;
    let [energy, slope, curvature] = derivatives(plain, values.get(&CUTOFF));
    let per_width = if width > 0.0 { width.recip() } else { 0.0 };
    LjGromacs {
        plain,
        inner,
        offset: -energy + width * (slope / 2.0 - width * curvature / 12.0),
        cubic: (width * curvature / 3.0 - slope) * per_width.powi(2),
        quartic: (slope / 2.0 - width * curvature / 4.0) * per_width.powi(3),
    }
}

#[inline(always)]
pub fn evaluate<S: Scalar>(law: LjGromacs<S>, r2: S) -> Interaction<S> {
    let r = r2.sqrt().named("r");
    let t = (r - law.inner).max(S::zero()).named("t");
    let pair = lennard_jones::evaluate(law.plain, r2);
    let slope = t * t * (S::of(3.0) * law.cubic + S::of(4.0) * law.quartic * t);
    Interaction {
        energy: pair.energy + law.offset + t * t * t * (law.cubic + law.quartic * t),
        force_over_r: pair.force_over_r - slope * r.recip(),
    }
}

//! The topology of one lattice cell. `kernels/nematic/seeing_winding.cuh` is the same for CUDA.
//!
//! Each link is either flipped or not, and a line pierces the faces with an odd number of flipped
//! links. So every cell is left as often as it is entered, and lines end only on objects or
//! where the order fades away.

use std::f64::consts::TAU;

use glam::DVec3;

use super::eyes::Mark;
use super::measures::director;
use crate::nematic::material::Kind;
use crate::nematic::tensor::Q;

/// Bit n of a corner's number says whether it is at the high end of axis n. None is in an object.
pub(super) type Corners<'a> = [&'a Option<Q<f64>>; 8];

/// Calls `mark` with what the cell's lowest corner owns, if tr Q² reaches `least_norm2` at some corner.
pub(super) fn inspect(kind: Kind, corners: Corners, least_norm2: f64, mut mark: impl FnMut(usize)) {
    let Some(first) = *corners[0] else { return };
    if is_calm(kind, first, corners) || corners.into_iter().flatten().all(|q| q.norm2() < least_norm2) {
        return;
    }
    let directors = corners.map(|q| q.map(|q| director(kind, q)));
    if kind == Kind::Spins {
        if !directors.contains(&None) {
            let charge = hedgehog_charge(directors.map(Option::unwrap_or_default));
            (0..charge.abs())
                .for_each(|_| mark(if charge > 0 { Mark::HEDGEHOG } else { Mark::ANTI_HEDGEHOG }));
        }
        return;
    }
    for normal in 0..3 {
        let (a, b) = (1 << ((normal + 1) % 3), 1 << ((normal + 2) % 3));
        if let [Some(low), Some(along_a), Some(along_b), Some(high)] =
            [0, a, b, a | b].map(|corner| directors[corner])
        {
            let links = [(low, along_a), (low, along_b), (along_a, high), (along_b, high)];
            if links.iter().filter(|&&(from, to)| is_flipped(kind, from, to)).count() % 2 == 1 {
                mark(normal);
            }
        }
    }
}

/// True only if nothing can wind here, which spares most cells their eigenvectors.
fn is_calm(kind: Kind, first: Q<f64>, corners: Corners) -> bool {
    let mut others = corners[1..].iter().filter_map(|q| **q);
    if kind.is_spins() {
        return others.all(|spin| DVec3::from(spin.vector()).dot(first.vector().into()) > 0.1);
    }
    // The largest eigenvalue then stands so far apart that, by the theorem of Davis and Kahan, all
    // directors lie within 45° of the first.
    let (norm2, determinant) = (first.norm2(), first.determinant());
    determinant > 0.0
        && 216.0 * determinant * determinant > norm2 * norm2 * norm2
        && others.all(|q| (q - first).norm2() < 0.25 * norm2)
}

/// Whether two directors point apart, or the short way between two plane spins passes -x.
fn is_flipped(kind: Kind, from: DVec3, to: DVec3) -> bool {
    match kind.is_spins() {
        true => (from.y < 0.0) != (to.y < 0.0) && (from.y * to.x < from.x * to.y) == (to.y < 0.0),
        false => from.dot(to) < 0.0,
    }
}

/// How often the spins on the cell's surface cover the sphere (Berg and Lüscher 1981).
fn hedgehog_charge(spins: [DVec3; 8]) -> i32 {
    let half_angle =
        |u: DVec3, v: DVec3, w: DVec3| u.dot(v.cross(w)).atan2(1.0 + u.dot(v) + v.dot(w) + w.dot(u));
    let through = |normal: usize, low: usize| {
        let (a, b) = (1 << ((normal + 1) % 3), 1 << ((normal + 2) % 3));
        half_angle(spins[low], spins[low | a], spins[low | a | b])
            + half_angle(spins[low], spins[low | a | b], spins[low | b])
    };
    ((0..3).map(|normal| through(normal, 1 << normal) - through(normal, 0)).sum::<f64>() / TAU).round() as i32
}

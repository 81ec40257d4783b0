//! The topology of one lattice cell.
//!
//! Each link is either flipped or not, and a line pierces the faces with an odd number of flipped
//! links. So every cell is left as often as it is entered, and lines end only on objects or
//! where the order fades away.

use crate::laws::nematic::measures::coverage;
use crate::laws::nematic::{OrderParameter, Q, Topology};
use crate::nematic::optics::Mark;

/// Bit n of a corner's number says whether it is at the high end of axis n. None is in an object.
pub(super) type Corners<'a> = [&'a Option<Q<f64>>; 8];

/// Calls `mark` with what the cell's lowest corner owns, if tr Q² reaches `least_norm2` at some corner.
#[inline]
pub(super) fn inspect(
    order: OrderParameter,
    corners: Corners,
    least_norm2: f64,
    mut mark: impl FnMut(usize),
) {
    let Some(first) = *corners[0] else { return };
    // This spares most cells their eigenvectors.
    let is_calm = corners[1..].iter().filter_map(|q| **q).all(|q| order.is_near(first, q));
    if is_calm || corners.into_iter().flatten().all(|q| q.norm2() < least_norm2) {
        return;
    }
    let directors = corners.map(|q| q.map(|q| order.director(q)));
    // Those round the face with this normal and this lowest corner.
    let face = |normal: usize, low: usize| {
        let (a, b) = (1 << ((normal + 1) % 3), 1 << ((normal + 2) % 3));
        Some([directors[low]?, directors[low | a]?, directors[low | a | b]?, directors[low | b]?])
    };
    if order.topology() == Topology::Hedgehogs {
        let through = |normal| Some(coverage(face(normal, 1 << normal)?) - coverage(face(normal, 0)?));
        let charge = (0..3).map(through).sum::<Option<f64>>().unwrap_or(0.0).round() as i32;
        return (0..charge.abs())
            .for_each(|_| mark(if charge > 0 { Mark::HEDGEHOG } else { Mark::ANTI_HEDGEHOG }));
    }
    for normal in 0..3 {
        let Some([low, along_a, high, along_b]) = face(normal, 0) else { continue };
        let links = [(low, along_a), (low, along_b), (along_a, high), (along_b, high)];
        if links.iter().filter(|&&(from, to)| order.is_flipped(from, to)).count() % 2 == 1 {
            mark(normal);
        }
    }
}

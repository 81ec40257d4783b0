//! Counts of distances, speeds and places.

use rayon::prelude::*;

use crate::laws::geometry::Geometry;
use crate::particles::backend::{BINS, Slices};
use crate::particles::position::{Coordinate, Position, Quad, Tags};

pub(super) fn distances<R: Coordinate>(
    positions: &[Position<R>],
    tags: Tags,
    cell: Geometry<f64>,
    stride: usize,
    range: f64,
) -> Vec<u64> {
    let around = |counts, own: &Position<R>| {
        let others = positions.iter().filter(|other| other.tag() != own.tag());
        binned(counts, others.map(|other| cell.lengths(other.since(own)).length_squared()), range)
    };
    let centres = positions.par_iter().filter(|position| tags.index(position).is_multiple_of(stride));
    centres
        .fold(|| vec![0; BINS], around)
        .reduce(|| vec![0; BINS], |a, b| a.iter().zip(b).map(|(a, b)| a + b).collect())
}

pub(super) fn speeds<R: Coordinate>(velocities: &[Quad<R>], range: f64) -> Vec<u64> {
    binned(vec![0; BINS], velocities.iter().map(|velocity| velocity.parts().0.length_squared()), range)
}

pub(super) fn slices<R: Coordinate>(positions: &[Position<R>], slices: Slices) -> Vec<u64> {
    let mut counts = vec![0; BINS];
    let depth = |at: &Position<R>| at.coarse()[slices.axis as usize].wrapping_sub(slices.start) as u32;
    for depth in positions.iter().map(depth).map(u64::from).filter(|&depth| depth < slices.width) {
        counts[(depth * BINS as u64 / slices.width) as usize] += 1;
    }
    counts
}

fn binned(mut counts: Vec<u64>, squares: impl Iterator<Item = f64>, range: f64) -> Vec<u64> {
    for square in squares.filter(|&square| square < range * range) {
        counts[((square.sqrt() / range * BINS as f64) as usize).min(BINS - 1)] += 1;
    }
    counts
}

//! Joins the places where lines cross faces into smooth polylines.

use glam::{DVec3, IVec3};

use crate::frame::{DefectLine, LinePoint};
use crate::nematic::fields::Grid;

/// Passes of a 1-2-1 filter over a line. Each shrinks a ring of radius R by about `1/8R`.
const SMOOTHING: usize = 2;

/// Where a line passes through a face of the lattice.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    /// The face's lowest corner.
    pub site: IVec3,
    pub normal: usize,
    /// From `site`.
    pub offset: DVec3,
    pub character: f64,
}

/// One side of a crossing: twice its number for the cell above the face, plus one for that below.
type End = usize;

/// The longest first.
pub(super) fn lines(grid: Grid, crossings: &[Crossing]) -> Vec<DefectLine> {
    let to_face = |end: End| IVec3::AXES[crossings[end / 2].normal] * (end % 2) as i32;
    let in_cell = |end: End| to_face(end).as_dvec3() + crossings[end / 2].offset;
    let mut ends: Vec<(usize, End)> = (0..2 * crossings.len())
        .map(|end| (grid.index(crossings[end / 2].site - to_face(end)), end))
        .collect();
    ends.sort_unstable();
    let mut partners = vec![None; ends.len()];
    for cell in ends.chunk_by(|a, b| a.0 == b.0) {
        // Where two lines share a cell, the nearest ends belong together.
        for _ in 0..cell.len() / 2 {
            let free = || cell.iter().map(|&(_, end)| end).filter(|&end| partners[end].is_none());
            let pairs = free().flat_map(|a| free().filter(move |&b| a < b).map(move |b| (a, b)));
            let gap = |&(a, b): &(End, End)| in_cell(a).distance_squared(in_cell(b));
            let (a, b) = pairs.min_by(|a, b| gap(a).total_cmp(&gap(b))).expect("two ends are free");
            partners[a] = Some(b);
            partners[b] = Some(a);
        }
    }

    let (mut lines, mut visited) = (Vec::new(), vec![false; crossings.len()]);
    let loose = (0..ends.len()).filter(|&end| partners[end].is_none());
    for start in loose.chain((0..ends.len()).step_by(2)) {
        if visited[start / 2] {
            continue;
        }
        let (mut entry, mut site, mut points) = (start, crossings[start / 2].site, Vec::new());
        let closed = loop {
            let Crossing { offset, character, .. } = crossings[entry / 2];
            points.push(LinePoint { position: site.as_dvec3() + offset, character });
            if std::mem::replace(&mut visited[entry / 2], true) {
                break true;
            }
            let Some(next) = partners[entry ^ 1] else { break false };
            site += to_face(next) - to_face(entry ^ 1);
            entry = next;
        };
        if points.len() > 1 {
            lines.push(smoothed(points, closed));
        }
    }
    lines.sort_by(|a, b| b.length.total_cmp(&a.length));
    lines
}

fn smoothed(mut points: Vec<LinePoint>, closed: bool) -> DefectLine {
    let last = points.len() - 1;
    let period = points[last].position - points[0].position;
    let shifted = |point: LinePoint, by: DVec3| LinePoint { position: point.position + by, ..point };
    let mean = |before: LinePoint, point: LinePoint, after: LinePoint| LinePoint {
        position: 0.25 * (before.position + after.position) + 0.5 * point.position,
        character: 0.25 * (before.character + after.character) + 0.5 * point.character,
    };
    for _ in 0..SMOOTHING {
        let old = points.clone();
        (1..last).for_each(|index| points[index] = mean(old[index - 1], old[index], old[index + 1]));
        if closed {
            points[0] = mean(shifted(old[last - 1], -period), old[0], old[1]);
            points[last] = shifted(points[0], period);
        }
    }
    let length = points.windows(2).map(|pair| pair[0].position.distance(pair[1].position)).sum();
    DefectLine { points, length, closed }
}

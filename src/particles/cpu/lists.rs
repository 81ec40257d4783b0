//! Verlet lists, built from all pairs or from nearby cells.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::CHUNK;
use crate::particles::grid::Grid;
use crate::particles::molecules::Lists;
use crate::particles::space::{Coordinate, Position, Space};

const LANES: usize = 16;

/// One [`Lists`] of slots per chunk of particles. A particle is in its own list.
pub(super) type ChunkLists = Vec<Lists<u32>>;

pub(super) fn from_all_pairs<R: Coordinate>(
    positions: &[Position<R>],
    space: &Space,
    reach: f64,
) -> ChunkLists {
    build(positions, space, reach, |_, runs| runs.push(0..positions.len()))
}

/// `starts` holds the first slot of each cell, and the end.
pub(super) fn from_cells<R: Coordinate>(
    positions: &[Position<R>],
    space: &Space,
    reach: f64,
    grid: &Grid,
    starts: &[u32],
) -> ChunkLists {
    let per_length: [f32; 3] =
        std::array::from_fn(|axis| (f64::from(grid.cells[axis]) / space.size[axis]) as f32);
    let width = per_length.map(f32::recip);
    let reach = reach as f32;
    build(positions, space, reach.into(), |coarse, runs| {
        let along = grid.along(coarse);
        let place: [f32; 3] =
            std::array::from_fn(|axis| along[axis] as f32 * (grid.cells[axis] as f32 / 4_294_967_296.0));
        let span = |axis: usize, length: f32| {
            Span::new(place[axis], length * per_length[axis], grid.cells[axis] as i32, grid.walls[axis])
        };
        let (layers, rows, nx) = (span(2, reach), span(1, reach), grid.cells[0] as i32);
        for z in layers.first..=layers.last {
            for y in rows.first..=rows.last {
                let left =
                    reach * reach - (layers.gap(z) * width[2]).powi(2) - (rows.gap(y) * width[1]).powi(2);
                if left <= 0.0 {
                    continue;
                }
                let row =
                    &starts[(layers.wrapped(z) * rows.cells as usize + rows.wrapped(y)) * nx as usize..];
                let Span { first, last, .. } = span(0, left.sqrt());
                let slots =
                    |first: i32, last: i32| row[first as usize] as usize..row[last as usize + 1] as usize;
                runs.push(slots(first.max(0), last.min(nx - 1)));
                if first < 0 {
                    runs.push(slots(first + nx, nx - 1));
                } else if last >= nx {
                    runs.push(slots(0, last - nx));
                }
            }
        }
    })
}

/// The cells along one axis within some reach of a place, all in units of cells.
struct Span {
    /// These may lie beyond a periodic side, but never name a cell twice.
    first: i32,
    last: i32,
    cells: i32,
    place: f32,
    /// The span went all the way round, so its cells' numbers say nothing about distance.
    whole: bool,
}

impl Span {
    /// Covers the rounding of places in a grid of up to 65,536 cells.
    const MARGIN: f32 = 0.02;

    #[inline(always)]
    fn new(place: f32, reach: f32, cells: i32, walls: bool) -> Self {
        let reach = reach.min(cells as f32) + Self::MARGIN;
        let (first, last) = ((place - reach).floor() as i32, (place + reach) as i32);
        let whole = !walls && last - first >= cells;
        if walls || whole {
            let clipped = |cell: i32, end| if whole { end } else { cell.clamp(0, cells - 1) };
            return Self { first: clipped(first, 0), last: clipped(last, cells - 1), cells, place, whole };
        }
        Self { first, last, cells, place, whole }
    }

    /// The least distance from the place to anything in `cell`.
    #[inline(always)]
    fn gap(&self, cell: i32) -> f32 {
        if self.whole { 0.0 } else { ((cell as f32 + 0.5 - self.place).abs() - 0.5 - Self::MARGIN).max(0.0) }
    }

    #[inline(always)]
    fn wrapped(&self, cell: i32) -> usize {
        (if cell < 0 {
            cell + self.cells
        } else if cell >= self.cells {
            cell - self.cells
        } else {
            cell
        }) as usize
    }
}

/// Keeps those within `reach` of the runs of slots that `candidates` names for each particle.
fn build<R: Coordinate>(
    positions: &[Position<R>],
    space: &Space,
    reach: f64,
    candidates: impl Fn([i32; 3], &mut Vec<Range<usize>>) + Sync,
) -> ChunkLists {
    // Padded, so that a full vector can be read from any slot.
    let columns: [Vec<i32>; 3] =
        std::array::from_fn(|axis| positions.iter().map(|at| at.coarse()[axis]).chain([0; LANES]).collect());
    let unit = (space.period() / 4_294_967_296.0).as_vec3().to_array();
    // Coarse coordinates are off by up to one fraction.
    let reach_squared = (reach as f32 + unit.iter().sum::<f32>()).powi(2);
    let level = Level::new();
    let lists = |chunk: &[Position<R>]| {
        let (mut lists, mut runs) = (Lists { starts: vec![0], items: Vec::new() }, Vec::new());
        let mut length = 0;
        dispatch!(level, _simd => for position in chunk {
            let own = position.coarse();
            runs.clear();
            candidates(own, &mut runs);
            let room = length + runs.iter().map(Range::len).sum::<usize>() + LANES;
            if lists.items.len() < room {
                lists.items.resize(2 * room, 0);
            }
            for run in &runs {
                for first in run.clone().step_by(LANES) {
                    let mut near = within(&columns, first, own, unit, reach_squared) & ((1u32 << (run.end - first).min(LANES)) - 1);
                    while near != 0 {
                        lists.items[length] = first as u32 + near.trailing_zeros();
                        (length, near) = (length + 1, near & (near - 1));
                    }
                }
            }
            lists.starts.push(length as u32);
        });
        lists.items.truncate(length);
        lists.items.shrink_to_fit();
        lists
    };
    positions.par_chunks(CHUNK).map(lists).collect()
}

/// A bit for each of the slots from `first` on that is near `own`.
#[inline(always)]
fn within(columns: &[Vec<i32>; 3], first: usize, own: [i32; 3], unit: [f32; 3], reach_squared: f32) -> u32 {
    let mut squares = [0.0; LANES];
    for axis in 0..3 {
        for (square, other) in squares.iter_mut().zip(&columns[axis][first..first + LANES]) {
            *square += (other.wrapping_sub(own[axis]) as f32 * unit[axis]).powi(2);
        }
    }
    squares
        .iter()
        .enumerate()
        .fold(0, |near, (lane, &square)| near | u32::from(square < reach_squared) << lane)
}

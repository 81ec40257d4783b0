//! Cells sorted along the axes to their neighbours (Gonnet, J. Comput. Chem. 28, 570, 2007).

use glam::{DVec3, IVec3};
use rayon::prelude::*;

use crate::particles::grid::Grid;
use crate::particles::position::{Coordinate, Position};
use crate::particles::space::Space;

/// A particle's place along an axis from the centre of its cell, and its slot.
type Entry = (f32, u32);

#[derive(Clone)]
pub(super) struct SortedCells {
    grid: Grid,
    /// The first slot of each cell, and the end.
    starts: Vec<u32>,
    /// One of each two opposite directions.
    axes: Vec<SortedAlong>,
}

#[derive(Clone)]
struct SortedAlong {
    direction: IVec3,
    /// From a cell's centre to that of its neighbour in this direction.
    gap: f32,
    /// By slot.
    keys: Vec<f32>,
    /// Each cell's range of slots, by rising key.
    sorted: Vec<Entry>,
}

impl SortedCells {
    /// `positions` are sorted by cell.
    pub fn new<R: Coordinate>(
        positions: &[Position<R>],
        space: &Space,
        grid: Grid,
        starts: Vec<u32>,
    ) -> Self {
        let width = space.size / DVec3::from_array(grid.cells.map(f64::from));
        let from_centre = |position: &Position<R>| {
            let cell = IVec3::from_array(grid.cell_at(grid.cell_of(position.coarse()))).as_dvec3();
            position.fractions().wide() / R::SPAN * space.period() - ((cell + 0.5) * width - 0.5 * space.size)
        };
        let places: Vec<DVec3> = positions.iter().map(from_centre).collect();
        let along = |direction: IVec3| {
            let (axis, gap) = (direction.as_dvec3() * width).normalize_and_length();
            let keys: Vec<f32> = places.iter().map(|place| place.dot(axis) as f32).collect();
            let mut sorted: Vec<Entry> = keys.iter().copied().zip(0..).collect();
            starts.windows(2).for_each(|cell| {
                sorted[cell[0] as usize..cell[1] as usize].sort_by(|a, b| a.0.total_cmp(&b.0))
            });
            SortedAlong { direction, gap: gap as f32, keys, sorted }
        };
        let directions = (0..13).into_par_iter().map(|at| IVec3::new(at % 3, at / 3 % 3, at / 9) - 1);
        // Along an axis with one cell there are no neighbours, only nearest images within the cell.
        let axes = directions
            .filter(|direction| (0..3).all(|axis| direction[axis] == 0 || grid.cells[axis] > 1))
            .map(along)
            .collect();
        Self { grid, starts, axes }
    }

    /// Appends the slots whose anchors may be within `reach` of that of `slot`, at the scale of the sort.
    pub fn candidates<R: Coordinate>(
        &self,
        anchors: &[Position<R>],
        slot: usize,
        reach: f32,
        found: &mut Vec<u32>,
    ) {
        let own_cell = self.grid.cell_of(anchors[slot].coarse());
        found.extend(self.starts[own_cell]..self.starts[own_cell + 1]);
        let (cell, cells) = (
            IVec3::from_array(self.grid.cell_at(own_cell)),
            IVec3::from_array(self.grid.cells.map(|n| n as i32)),
        );
        // With two cells along a periodic axis, the other one lies both ways; a pair counts the shorter.
        let both_ways = cells.cmpeq(IVec3::splat(2)) & !glam::BVec3::from_array(self.grid.walls);
        for (along, sign) in self.axes.iter().flat_map(|along| [(along, 1), (along, -1)]) {
            let direction = sign * along.direction;
            let other = cell + direction;
            if (0..3).any(|axis| self.grid.walls[axis] && !(0..cells[axis]).contains(&other[axis])) {
                continue;
            }
            let index = self.grid.index(other.to_array());
            let entries = &along.sorted[self.starts[index] as usize..self.starts[index + 1] as usize];
            let near = |entry: &&Entry| {
                sign as f32 * (entry.0 - along.keys[slot]) + along.gap < reach + 1e-5 * along.gap
            };
            let this_way = |other: &u32| {
                !both_ways.any() || {
                    let separation = anchors[*other as usize].since(&anchors[slot]).to_array();
                    (0..3).all(|axis| {
                        !both_ways.test(axis)
                            || separation[axis] * f64::from(direction[axis]) > 0.0
                            || direction[axis] == 0
                    })
                }
            };
            if sign > 0 {
                found.extend(entries.iter().take_while(near).map(|entry| entry.1).filter(this_way));
            } else {
                found.extend(entries.iter().rev().take_while(near).map(|entry| entry.1).filter(this_way));
            }
        }
    }
}

//! Each particle's coordination and local structure, from the positions of one step.
//!
//! A classifier has cells of its own, so it works under every kernel and leaves the run's lists alone.
//! This is the CPU's search; `kernels/particles/structure.cu` has a GPU's.

mod patterns;
#[cfg(test)]
mod tests;

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::grid::Grid;
use super::position::{Coordinate, Position, Tags};
use super::setup::Setup;
use super::space::Space;
use crate::base::scalar::narrowed;
use crate::device::layout;
use crate::frame::{Census, Structure};
use crate::laws::geometry::Geometry;
use crate::scene::particles::Algorithm;
use patterns::NEAREST;

layout! {
    /// What to find out about each particle.
    pub(crate) struct Classifier {
        pub grid: Grid,
        /// For coarse fractions.
        cell: Geometry<f32>,
        /// The structure is that of the neighbours within this distance. At 0 none is looked for.
        reach: f32,
        /// Two particles count towards each other's coordination within this times their mean diameter.
        range: f32,
        pub flat: bool,
    }
}

/// A particle's [`Structure`] in the low byte, and its coordination above that.
#[derive(Clone, Copy)]
pub(crate) struct Label(u32);

impl Label {
    pub fn structure(self) -> u32 {
        self.0 & 255
    }

    pub fn coordination(self) -> u32 {
        self.0 >> 8
    }
}

impl Classifier {
    /// `neighbour_range` is in diameters, and absent if coordination is not wanted.
    pub fn new(setup: &Setup, space: &Space, structure: bool, neighbour_range: Option<f64>) -> Self {
        let (diameters, flat) = (&setup.potential.diameters, space.dimension == 2);
        let widest = diameters.iter().copied().fold(0.0, f64::max);
        // Enough for the second shell of a hot bcc crystal, or for the Voronoi cells of a liquid. In
        // a mostly empty box the mean spacing says nothing, but what holds together is within the cutoff.
        let spacing = (space.volume() / setup.count as f64).powf(1.0 / space.dimension as f64);
        let reach = (if flat { 2.4 } else { 1.6 } * spacing).min(setup.cutoff.max(2.0 * widest));
        let (reach, range) = (if structure { reach } else { 0.0 }, neighbour_range.unwrap_or(0.0));
        let width = reach.max(range * widest).max(0.5 * spacing.min(widest)) * space.search_margin();
        Self {
            grid: Grid::new(space, width, setup.count, Algorithm::CellPairs),
            cell: narrowed(space.geometry::<f32>()),
            reach: reach as f32,
            range: range as f32,
            flat,
        }
    }

    /// The labels in the order of `positions`, and their census.
    pub fn take<R: Coordinate>(
        &self,
        tags: Tags,
        diameters: &[f64],
        positions: &[Position<R>],
    ) -> (Vec<Label>, Census) {
        let spot = |position: &Position<R>| Spot {
            at: position.coarse().into(),
            range: 0.5 * self.range * diameters[tags.kind(position)] as f32,
        };
        let labels = self.label_all(&positions.iter().map(spot).collect::<Vec<_>>());
        let mut census = Census { counts: [0; Structure::COUNT], flat: self.flat };
        labels.iter().for_each(|label| census.counts[label.structure() as usize] += 1);
        (labels, census)
    }

    fn label_all(&self, spots: &[Spot]) -> Vec<Label> {
        let cells: Vec<usize> = spots.iter().map(|spot| self.grid.cell_of(spot.at.into())).collect();
        let mut starts = vec![0; self.grid.len() + 1];
        cells.iter().for_each(|&cell| starts[cell] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        let mut sorted = spots.to_vec();
        for (spot, &cell) in spots.iter().zip(&cells) {
            starts[cell] -= 1;
            sorted[starts[cell]] = *spot;
        }
        let label = |near: &mut Vec<(f32, Vec3)>, (own, &cell): (&Spot, &usize)| {
            let others = self.cells_around(cell).flat_map(|cell| &sorted[starts[cell]..starts[cell + 1]]);
            self.label(own, others, near)
        };
        spots.par_iter().zip(&cells).with_min_len(256).map_init(Vec::new, label).collect()
    }

    /// Each once, even where the box is fewer than three cells wide.
    fn cells_around(&self, cell: usize) -> impl Iterator<Item = usize> {
        let (middle, cells) = (self.grid.cell_at(cell), self.grid.cells.map(|cells| cells as usize));
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            let along = [cells[axis] - 1, 0, 1].map(|step| (middle[axis] as usize + step) % cells[axis]);
            along.into_iter().take(cells[axis])
        });
        let rows = zs.flat_map(move |z| ys.clone().map(move |y| (z * cells[1] + y) * cells[0]));
        rows.flat_map(move |row| xs.clone().map(move |x| row + x))
    }

    fn label<'a>(
        &self,
        own: &Spot,
        others: impl Iterator<Item = &'a Spot>,
        near: &mut Vec<(f32, Vec3)>,
    ) -> Label {
        let mut coordination = 0;
        near.clear();
        others.for_each(|other| {
            let fractions = other.at.wrapping_sub(own.at).as_vec3().to_array().into();
            let separation = Vec3::from(self.cell.lengths(fractions).to_array());
            let square = separation.length_squared();
            coordination += u32::from(square > 0.0 && square < (own.range + other.range).powi(2));
            if square < self.reach * self.reach && square > 0.0 {
                near.push((square, separation));
            }
        });
        near.sort_unstable_by_key(|(square, _)| square.to_bits());
        let nearest: [Vec3; NEAREST] =
            std::array::from_fn(|rank| near.get(rank).map_or(Vec3::ZERO, |near| near.1));
        let nearest = &nearest[..near.len().min(NEAREST)];
        let structure =
            if self.flat { patterns::in_plane(nearest, self.reach) } else { patterns::in_space(nearest) };
        Label(structure as u32 | coordination << 8)
    }
}

#[derive(Clone, Copy)]
struct Spot {
    at: IVec3,
    range: f32,
}

//! The particles near a point, in all their periodic images. The cell may be tilted, open, or shorter than the reach.

use glam::{DMat3, DVec3, IVec3};

use crate::base::cell::Cell;
use crate::base::error::{Error, Result};

/// That one search may look through.
const MOST_IMAGES: f64 = 20_000.0;

pub(crate) struct Neighbours {
    cell: Cell,
    periodic: [bool; 3],
    reach: f64,
    bins: IVec3,
    /// How many bins away a neighbour can be.
    span: IVec3,
    /// Indices and wrapped positions by bin, and where each bin begins among them.
    sorted: Vec<(usize, DVec3)>,
    starts: Vec<usize>,
}

impl Neighbours {
    /// Positions need not be wrapped. In two dimensions `z` does not count as `periodic`.
    pub fn new(cell: Cell, periodic: [bool; 3], positions: &[DVec3], reach: f64) -> Result<Self> {
        let [x, y, z] = DVec3::AXES.map(|axis| cell.in_edges(axis));
        let normals = DMat3::from_cols(x, y, z).transpose();
        // As a share of the distance between two faces.
        let share = reach * DVec3::from([0, 1, 2].map(|axis| normals.col(axis).length()));
        let images = DVec3::select(periodic.into(), 2.0 * share + 1.0, DVec3::ONE).element_product();
        if !(reach >= 0.0 && images <= MOST_IMAGES) {
            return Err(Error::input(format!("a cutoff of {reach} is too long for the box")));
        }
        let mut bins = share.recip().floor().clamp(DVec3::ONE, DVec3::splat(1024.0));
        while bins.element_product() > positions.len().max(1) as f64 {
            bins = (0.8 * bins).floor().max(DVec3::ONE);
        }
        let span = (share * bins).ceil();
        let span = DVec3::select(periodic.into(), span, span.min(bins)).as_ivec3();
        let starts = vec![0; bins.element_product() as usize + 1];
        let mut all = Self { cell, periodic, reach, bins: bins.as_ivec3(), span, sorted: Vec::new(), starts };
        let placed: Vec<_> = positions.iter().map(|&position| all.place(position)).collect();
        let numbers: Vec<_> = placed.iter().map(|&(_, bin)| all.number(bin)).collect();
        numbers.iter().for_each(|&number| all.starts[number] += 1);
        (1..all.starts.len()).for_each(|number| all.starts[number] += all.starts[number - 1]);
        all.sorted = vec![(0, DVec3::ZERO); positions.len()];
        for (index, &number) in numbers.iter().enumerate().rev() {
            all.starts[number] -= 1;
            all.sorted[all.starts[number]] = (index, placed[index].0);
        }
        Ok(all)
    }

    /// Visits each image within the reach, with its index and the way from `point` to it. For a particle
    /// at `point` itself that is exactly zero.
    pub fn around(&self, point: DVec3, mut visit: impl FnMut(usize, DVec3)) {
        let (point, middle) = self.place(point);
        let along = |axis: usize| {
            let (first, last) = (middle[axis] - self.span[axis], middle[axis] + self.span[axis]);
            if self.periodic[axis] { first..=last } else { first.max(0)..=last.min(self.bins[axis] - 1) }
        };
        for bin in along(2)
            .flat_map(|z| along(1).map(move |y| (y, z)))
            .flat_map(|(y, z)| along(0).map(move |x| IVec3::new(x, y, z)))
        {
            let shift = self.cell.along_edges(bin.div_euclid(self.bins).as_dvec3());
            let number = self.number(bin.rem_euclid(self.bins));
            for &(index, position) in &self.sorted[self.starts[number]..self.starts[number + 1]] {
                let separation = position - point + shift;
                if separation.length_squared() < self.reach * self.reach {
                    visit(index, separation);
                }
            }
        }
    }

    /// Wrapped, and with its bin. Beyond an open side that is the outermost.
    fn place(&self, position: DVec3) -> (DVec3, IVec3) {
        let fractions = self.cell.fractions(position);
        let image = DVec3::select(self.periodic.into(), fractions.floor(), DVec3::ZERO);
        let bin = ((fractions - image) * self.bins.as_dvec3()).as_ivec3();
        (position - self.cell.along_edges(image), bin.clamp(IVec3::ZERO, self.bins - 1))
    }

    fn number(&self, bin: IVec3) -> usize {
        ((bin.z * self.bins.y + bin.y) * self.bins.x + bin.x) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_images_are_found_in_short_tilted_and_open_cells() {
        let cell = Cell {
            origin: DVec3::splat(-1.0),
            size: DVec3::new(9.0, 2.0, 6.0),
            tilt: DVec3::new(3.0, -2.0, 0.7),
        };
        let scattered = |k: i32| (f64::from(k) * DVec3::new(0.819, 0.671, 0.549)).fract() * 1.4 - 0.2;
        let positions: Vec<_> = (0..60).map(|k| cell.position(scattered(k))).collect();
        for periodic in [[true; 3], [true, true, false], [false, true, false], [false; 3]] {
            let neighbours = Neighbours::new(cell, periodic, &positions, 2.3).unwrap();
            let [xs, ys, zs] = periodic.map(|is| if is { -3..=3 } else { 0..=0 });
            for &point in &positions[..10] {
                let (mut found, mut expected) = (vec![0; 60], vec![0; 60]);
                neighbours.around(point, |index, _| found[index] += 1);
                for (x, y) in xs.clone().flat_map(|x| ys.clone().map(move |y| (x, y))) {
                    for (z, index) in zs.clone().flat_map(|z| (0..60).map(move |index| (z, index))) {
                        let image = positions[index] + cell.along_edges(IVec3::new(x, y, z).as_dvec3());
                        expected[index] += i32::from(image.distance(point) < 2.3);
                    }
                }
                assert_eq!(found, expected, "{periodic:?}");
            }
        }
    }
}

//! A tensor per site in main memory, laid out for vector instructions.

use glam::IVec3;
use rayon::prelude::*;

use crate::base::real::Real;
use crate::nematic::grid::Grid;
use crate::nematic::tensor::{Q, each};

/// Rows along x, with y changing fastest. A row holds one component after the other, each between
/// copies of its last and first site, so that a loop over x never meets the periodic side.
#[derive(Clone)]
pub(super) struct Field<T> {
    grid: Grid,
    pub values: Vec<T>,
}

/// One row of a [`Field`].
pub(super) struct Row<S>(pub S);

impl<T: Real> Field<T> {
    pub fn zeros(grid: Grid) -> Self {
        let rows = grid.sites() / grid.size.x as usize;
        Self { grid, values: bytemuck::zeroed_vec(rows * row_length(grid)) }
    }

    pub fn cast<U: Real>(&self) -> Field<U> {
        Field { grid: self.grid, values: self.values.par_iter().map(|value| U::of(value.wide())).collect() }
    }

    #[inline(always)]
    pub fn row(&self, number: usize) -> Row<&[T]> {
        Row(&self.values[number * row_length(self.grid)..][..row_length(self.grid)])
    }

    /// Of a site that lies in the box.
    #[inline(always)]
    pub fn at(&self, site: IVec3) -> Q<T> {
        self.row((site.y + self.grid.size.y * site.z) as usize).get(site.x as usize)
    }

    pub fn set(&mut self, site: IVec3, value: Q<T>) {
        let (row, length) = ((site.y + self.grid.size.y * site.z) as usize, row_length(self.grid));
        Row(&mut self.values[row * length..][..length]).set(site.x as usize, value);
    }

    pub fn par_rows_mut(&mut self) -> impl IndexedParallelIterator<Item = Row<&mut [T]>> {
        self.values.par_chunks_mut(row_length(self.grid)).with_min_len(rows_per_task(self.grid)).map(Row)
    }
}

#[inline(always)]
pub(super) fn row_length(grid: Grid) -> usize {
    5 * (grid.size.x as usize + 2)
}

/// It depends on the lattice alone, so that sums have the same bits on any number of threads.
pub(super) fn rows_per_task(grid: Grid) -> usize {
    4096usize.div_ceil(grid.size.x as usize)
}

/// The coordinates behind, at and ahead of `at` on a periodic side.
#[inline(always)]
pub(super) fn around(at: i32, side: i32) -> [i32; 3] {
    [if at == 0 { side } else { at } - 1, at, if at + 1 == side { 0 } else { at + 1 }]
}

/// The site at x = 0 of a row.
pub(super) fn row_start(grid: Grid, number: usize) -> IVec3 {
    IVec3::new(0, (number % grid.size.y as usize) as i32, (number / grid.size.y as usize) as i32)
}

impl<T: Real, S: std::ops::Deref<Target = [T]>> Row<S> {
    #[inline(always)]
    pub fn get(&self, x: usize) -> Q<T> {
        let stride = self.0.len() / 5;
        each!(c => self.0[c * stride + x + 1])
    }

    /// The sum of [`Q::dot`] over the sites.
    pub fn dot(&self, other: &Self) -> f64 {
        let stride = self.0.len() / 5;
        let product = |a: usize, b: usize| {
            let (own, own_rest) = self.0[a * stride + 1..][..stride - 2].as_chunks::<4>();
            let (others, other_rest) = other.0[b * stride + 1..][..stride - 2].as_chunks::<4>();
            let mut lanes = [0.0; 4];
            for (a, b) in own.iter().zip(others) {
                (0..4).for_each(|lane| lanes[lane] += a[lane].wide() * b[lane].wide());
            }
            let rest = own_rest.iter().zip(other_rest).map(|(a, b)| a.wide() * b.wide());
            lanes.into_iter().chain(rest).sum::<f64>()
        };
        2.0 * (0..5).map(|c| product(c, c)).sum::<f64>() + product(0, 3) + product(3, 0)
    }
}

impl<T: Real> Row<&mut [T]> {
    /// Also keeps the copies at the ends in step.
    #[inline(always)]
    pub fn set(&mut self, x: usize, value: Q<T>) {
        let stride = self.0.len() / 5;
        for (component, value) in self.0.chunks_exact_mut(stride).zip(value.0) {
            component[x + 1] = value;
            if x == 0 {
                component[stride - 1] = value;
            }
            if x + 3 == stride {
                component[0] = value;
            }
        }
    }

    /// Brings the copies at the ends up to date.
    #[inline(always)]
    pub fn mirror(&mut self) {
        let stride = self.0.len() / 5;
        for component in self.0.chunks_exact_mut(stride) {
            (component[0], component[stride - 1]) = (component[stride - 2], component[1]);
        }
    }
}

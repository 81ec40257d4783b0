//! The cells that particles are sorted into. x runs fastest.

use super::space::Space;
use crate::device::layout;
use crate::scene::particles::Algorithm;

layout! {
    #[derive(Debug, PartialEq, bytemuck::Zeroable)]
    pub(crate) struct Grid {
        pub cells: [u32; 3],
        pub walls: [bool; 3],
    }
}

impl Grid {
    /// Cells for finding the pairs within `reach` among `count` particles, were the box upright.
    ///
    /// Cell pairs need cells at least `reach` wide. The tuned kernel reads whole rows along x, so
    /// there thin slices along x cost nothing and trim each row closely. A mostly empty box gets
    /// fewer, larger cells.
    pub fn new(space: &Space, reach: f64, count: usize, algorithm: Algorithm) -> Self {
        let (mut slices, most) = match algorithm {
            Algorithm::Tuned => (4.0, 8 * count + 4096),
            Algorithm::CellPairs | Algorithm::PseudoVerlet => (1.0, count / 4 + 27),
            _ => return Self { cells: [1; 3], walls: space.walls },
        };
        let mut width = reach;
        loop {
            let along = |axis: usize| if axis < space.dimension { space.size[axis] / width } else { 1.0 };
            let cells = [along(0) * slices, along(1), along(2)].map(|cells| cells.floor().max(1.0));
            if cells.iter().product::<f64>() <= most as f64 && cells.iter().all(|&cells| cells <= 65_536.0) {
                return Self { cells: cells.map(|cells| cells as u32), walls: space.walls };
            }
            if slices > 1.0 { slices /= 2.0 } else { width *= 1.1 }
        }
    }

    pub fn len(&self) -> usize {
        self.cells.iter().map(|&cells| cells as usize).product()
    }

    /// How far along each side a position lies, as a fraction of 2³². Beyond a wall is at the wall.
    pub fn along(&self, coarse: [i32; 3]) -> [u32; 3] {
        std::array::from_fn(|axis| {
            let centred = if self.walls[axis] { coarse[axis].saturating_mul(4) } else { coarse[axis] };
            centred as u32 ^ 1 << 31
        })
    }

    pub fn cell_of(&self, coarse: [i32; 3]) -> usize {
        let along = self.along(coarse);
        self.index(std::array::from_fn(|axis| {
            ((u64::from(along[axis]) * u64::from(self.cells[axis])) >> 32) as i32
        }))
    }

    /// The index of a cell, or of its periodic image.
    pub fn index(&self, cell: [i32; 3]) -> usize {
        (0..3).rev().fold(0, |index, axis| {
            index * self.cells[axis] as usize + cell[axis].rem_euclid(self.cells[axis] as i32) as usize
        })
    }

    pub fn cell_at(&self, index: usize) -> [i32; 3] {
        let [nx, ny, _] = self.cells.map(|cells| cells as usize);
        [index % nx, index / nx % ny, index / nx / ny].map(|at| at as i32)
    }
}

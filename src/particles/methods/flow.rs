//! The cells that a flow is fitted in, and the fit on the CPU: see [`crate::laws::dynamics::flow`].

use crate::base::vector::Vector;
use crate::laws::dynamics::flow::{FlowEquations, flow_at};
use crate::laws::dynamics::sums::{Motion, plus};
use crate::particles::grid::Grid;
use crate::particles::space::Space;

/// The steps between a thermostat's looks for a flow, while it knows of none.
pub(crate) const WATCH_EVERY: u64 = 100;

/// Cells whose fits take about an eighth of the freedoms, and never over a quarter. A system that is too
/// small for one has none.
pub(super) fn grid(space: &Space, freedoms: f64) -> Option<Grid> {
    const MOST_CELLS: f64 = 65_536.0;
    let dimension = space.dimension as f64;
    let most = (freedoms / (4.0 * dimension * (dimension + 1.0))).min(MOST_CELLS);
    if most < 1.0 {
        return None;
    }
    let mut width = (space.volume() / (0.5 * most)).powf(dimension.recip());
    loop {
        let cells = (space.size * space.axes() / width).ceil().to_array().map(|cells| cells.max(1.0));
        if cells.iter().product::<f64>() <= most {
            return Some(Grid { cells: cells.map(|cells| cells as u32), walls: space.walls });
        }
        width = (1.05 * width).max(f64::MIN_POSITIVE);
    }
}

/// A cell, and the offset from its centre in its widths.
fn locate(grid: &Grid, coarse: [i32; 3]) -> (usize, Vector<f64>) {
    let along = grid.along(coarse);
    let offset = |axis: usize| f64::from(along[axis].wrapping_mul(grid.cells[axis])) / 2f64.powi(32) - 0.5;
    (grid.cell_of(coarse), [0, 1, 2].map(offset).into())
}

/// The fitted velocity field.
pub(crate) struct Flow {
    grid: Grid,
    coefficients: Vec<[Vector<f64>; 4]>,
    /// The motion of the cells' means, and that of the whole fit.
    pub parts: [Motion<f64>; 2],
}

impl Flow {
    /// From each mobile particle's coarse position, velocity and mass.
    pub fn fit(
        grid: Grid,
        dimension: f64,
        particles: impl Iterator<Item = ([i32; 3], Vector<f64>, f64)>,
    ) -> Self {
        let mut cells = vec![FlowEquations::default(); grid.len()];
        for (coarse, velocity, mass) in particles {
            let (cell, offset) = locate(&grid, coarse);
            cells[cell] = plus::<f64, _>(cells[cell], FlowEquations::of(offset, mass, velocity * mass));
        }
        let fits: Vec<_> = cells.into_iter().map(|cell| cell.solve(dimension)).collect();
        let parts = fits.iter().map(|fit| fit.parts).fold(Default::default(), plus::<f64, _>);
        Self { grid, coefficients: fits.iter().map(|fit| fit.coefficients).collect(), parts }
    }

    pub fn at(&self, coarse: [i32; 3]) -> Vector<f64> {
        let (cell, offset) = locate(&self.grid, coarse);
        flow_at(self.coefficients[cell], offset)
    }
}

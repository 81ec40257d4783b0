//! Telling flow from heat.
//!
//! The flow is fitted cell by cell as a linear function of position, by least squares weighted with
//! mass. That is an orthogonal projection, so the kinetic energy and the freedoms both split exactly
//! into the flow's and the rest, which is thermal. A rigid molecule counts as lying at its first
//! particle, so that the fit obeys its constraints. `kernels/particles/flow.cuh` has the same formulas.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::grid::Grid;
use super::setup::Setup;
use super::space::{Position, Space};
use super::steering::{Method, Sums};
use crate::system::System;

/// The steps between a thermostat's looks for a flow, while it knows of none.
const WATCH_EVERY: u64 = 100;

/// A part of the motion.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Motion {
    pub kinetic: f64,
    pub freedoms: f64,
}

/// The motion that is heat.
#[derive(Clone, Copy)]
pub(crate) struct Thermal {
    pub motion: Motion,
    /// Whether the fitted flow is left out, and not only the drift of the centre of mass.
    pub flowing: bool,
}

impl Method {
    /// Whether this step fits the flow. There is no `kick` to make up for just after a command.
    pub fn watches_flow(&self, step: u64, was_flowing: bool, kick: f64) -> bool {
        self.driven != 0 || was_flowing || kick == 0.0 || step.is_multiple_of(WATCH_EVERY)
    }

    /// A fit always finds some flow in thermal noise. It counts if a force drives one, or if it holds
    /// more energy than noise could.
    pub fn thermal(&self, sums: &Sums, was_flowing: bool) -> Thermal {
        let momentum = DVec3::from(sums.momentum);
        let spared = 0.5 * (momentum * DVec3::from(self.spared)).length_squared() / self.mass;
        let all = Motion { kinetic: (sums.kinetic - spared).max(0.0), freedoms: self.freedoms };
        // Noise passes this with a chance below exp(-x): Laurent and Massart, Ann. Statist. 28, 1302 (2000).
        let x = if was_flowing { 1.0 } else { 12.0 };
        let stands_out = |part: Motion| {
            let n = part.freedoms - self.removed;
            n > 0.0
                && (part.kinetic - spared) * all.freedoms > all.kinetic * (n + 2.0 * (n * x).sqrt() + 2.0 * x)
        };
        let drift = Motion { kinetic: 0.5 * momentum.length_squared() / self.mass, freedoms: self.dimension };
        let [means, fit] = sums.flow;
        let flowing =
            fit.freedoms > 0.0 && (self.driven != 0 || [drift, means, fit].into_iter().any(stands_out));
        let rest = Motion {
            kinetic: (sums.kinetic - fit.kinetic).max(0.0),
            freedoms: self.freedoms + self.removed - fit.freedoms,
        };
        Thermal { motion: if flowing { rest } else { all }, flowing }
    }
}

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

/// Whether the velocities of a start hold a flow.
pub(super) fn is_in(system: &System, setup: &Setup) -> bool {
    let (space, method) = (&setup.space, &setup.method);
    let Some(grid) = grid(space, method.freedoms) else { return false };
    let (center, periods) = (system.center(), space.axes() / space.period());
    let mut sums = Sums::default();
    let particles = system.particles.iter().map(|particle| {
        let (velocity, mass) = (particle.velocity * space.axes(), system.mass(particle));
        sums.kinetic += 0.5 * mass * velocity.length_squared();
        sums.momentum = (DVec3::from(sums.momentum) + mass * velocity).into();
        (Position::<f32>::new((particle.position - center) * periods, 0, 0).0.coarse(), velocity, mass)
    });
    sums.flow = Flow::fit(grid, method.dimension, particles).parts;
    method.thermal(&sums, false).flowing
}

/// A cell, and the functions that are fitted: 1, and the coordinates from its centre in its widths.
fn locate(grid: &Grid, coarse: [i32; 3]) -> (usize, [f64; 4]) {
    let along = grid.along(coarse);
    let offset = |axis: usize| f64::from(along[axis].wrapping_mul(grid.cells[axis])) / 2f64.powi(32) - 0.5;
    (grid.cell_of(coarse), [1.0, offset(0), offset(1), offset(2)])
}

/// The normal equations of one cell. Only the upper triangle of `mass` is used.
#[derive(Clone, Copy, Default)]
struct Equations {
    mass: [[f64; 4]; 4],
    momentum: [DVec3; 4],
}

impl Equations {
    /// The coefficients. Adds the motion of the cell's mean, and that of its whole fit, to `parts`.
    fn solve(self, dimension: f64, parts: &mut [Motion; 2]) -> [DVec3; 4] {
        let Self { mut mass, mut momentum } = self;
        let mut inverse = [0.0; 4];
        for k in 0..4 {
            // A few particles, or those of one plane, do not fix every slope.
            if mass[k][k] <= 1e-7 * mass[0][0] {
                continue;
            }
            inverse[k] = mass[k][k].recip();
            for part in &mut parts[k.min(1)..] {
                part.kinetic += 0.5 * momentum[k].length_squared() * inverse[k];
                part.freedoms += dimension;
            }
            for row in k + 1..4 {
                let factor = mass[k][row] * inverse[k];
                (row..4).for_each(|column| mass[row][column] -= factor * mass[k][column]);
                momentum[row] -= factor * momentum[k];
            }
        }
        for k in (0..4).rev() {
            let known: DVec3 = (k + 1..4).map(|column| mass[k][column] * momentum[column]).sum();
            momentum[k] = (momentum[k] - known) * inverse[k];
        }
        momentum
    }
}

/// The fitted velocity field.
pub(crate) struct Flow {
    grid: Grid,
    coefficients: Vec<[DVec3; 4]>,
    /// See [`Sums::flow`].
    pub parts: [Motion; 2],
}

impl Flow {
    /// From each mobile particle's coarse position, velocity and mass.
    pub fn fit(grid: Grid, dimension: f64, particles: impl Iterator<Item = ([i32; 3], DVec3, f64)>) -> Self {
        let mut cells = vec![Equations::default(); grid.len()];
        for (coarse, velocity, mass) in particles {
            let (cell, basis) = locate(&grid, coarse);
            let cell = &mut cells[cell];
            for (row, weight) in basis.map(|function| mass * function).into_iter().enumerate() {
                (row..4).for_each(|column| cell.mass[row][column] += weight * basis[column]);
                cell.momentum[row] += weight * velocity;
            }
        }
        let mut parts = [Motion::default(); 2];
        let coefficients = cells.into_iter().map(|cell| cell.solve(dimension, &mut parts)).collect();
        Self { grid, coefficients, parts }
    }

    pub fn at(&self, coarse: [i32; 3]) -> DVec3 {
        let (cell, basis) = locate(&self.grid, coarse);
        self.coefficients[cell].iter().zip(basis).map(|(coefficient, function)| *coefficient * function).sum()
    }
}

//! Piecewise polynomials for tabulated potentials.
//!
//! The force is interpolated on equal segments, at Chebyshev-Lobatto nodes, and the energy is its
//! integral inwards from the cutoff. So both are continuous, and one is exactly the other's slope.

use std::f64::consts::PI;

use crate::formats::lammps_table::Row;
use crate::laws::pair::polynomial;
use crate::laws::pair::table::Segment;

const NODES: usize = 7;
const MOST_SEGMENTS: usize = 2048;

pub(crate) struct Fit {
    pub segments: Vec<Segment<f64>>,
    /// The largest error of the force, relative to its size or to 1, whichever is larger.
    pub error: f64,
}

/// The fewest segments, by doubling, that meet `tolerance`; failing that, the most that are allowed.
/// The error is the distance at which `force` is not finite, if there is one.
pub(crate) fn fit(
    force: impl Fn(f64) -> f64,
    inner: f64,
    outer: f64,
    outer_energy: f64,
    tolerance: f64,
) -> Result<Fit, f64> {
    let finite = |r: f64| Some(force(r)).filter(|force| force.is_finite()).ok_or(r);
    if !outer_energy.is_finite() {
        return Err(outer);
    }
    let mut count = 8;
    loop {
        let width = (outer - inner) / count as f64;
        let mut fit = Fit { segments: vec![[0.0; 8]; count], error: 0.0 };
        let mut energy = outer_energy;
        for (index, segment) in fit.segments.iter_mut().enumerate().rev() {
            let distance = |t: f64| inner + (index as f64 + t) * width;
            let nodes: [f64; NODES] = std::array::from_fn(|node| lobatto(node as f64));
            let mut values = [0.0; NODES];
            for (value, t) in values.iter_mut().zip(nodes) {
                *value = finite(distance(t))?;
            }
            for (power, coefficient) in (1..).zip(interpolate(nodes, values)) {
                segment[power] = -coefficient * width / power as f64;
            }
            energy -= segment.iter().sum::<f64>();
            segment[0] = energy;
            for t in (0..NODES - 1).map(|node| lobatto(node as f64 + 0.5)) {
                let exact = finite(distance(t))?;
                fit.error =
                    fit.error.max((polynomial(segment, t).1 / width + exact).abs() / exact.abs().max(1.0));
            }
        }
        if fit.error <= tolerance || count == MOST_SEGMENTS {
            return Ok(fit);
        }
        count *= 2;
    }
}

/// A column of a table at any distance, from the polynomial through the nearest six rows.
pub(crate) fn between_rows(rows: &[Row], r: f64, column: fn(&Row) -> f64) -> f64 {
    let count = rows.len().min(6);
    let first =
        rows.partition_point(|row| row.distance < r).saturating_sub(count / 2).min(rows.len() - count);
    let near = &rows[first..first + count];
    let weight = |row: &Row| -> f64 {
        let others = near.iter().filter(|other| other.distance != row.distance);
        others.map(|other| (r - other.distance) / (row.distance - other.distance)).product()
    };
    near.iter().map(|row| column(row) * weight(row)).sum()
}

fn lobatto(node: f64) -> f64 {
    0.5 - 0.5 * (PI * node / (NODES - 1) as f64).cos()
}

/// The coefficients in rising powers of the polynomial through the points, by Newton's form.
fn interpolate(nodes: [f64; NODES], mut values: [f64; NODES]) -> [f64; NODES] {
    for order in 1..NODES {
        for k in (order..NODES).rev() {
            values[k] = (values[k] - values[k - 1]) / (nodes[k] - nodes[k - order]);
        }
    }
    for order in (0..NODES - 1).rev() {
        for k in order..NODES - 1 {
            values[k] -= nodes[order] * values[k + 1];
        }
    }
    values
}

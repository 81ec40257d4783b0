//! Tables as LAMMPS makes them from a file: cubic splines through its rows, sampled at even intervals.

use crate::base::error::{Result, require};
use crate::formats::lammps_table::Section;
use crate::laws::pair::table::{Segment, Table};
use crate::laws::parameter::Values;
use crate::laws::resampled::{ORDER, POINTS};

/// With its slopes at both ends.
type Curve<'a> = (&'a dyn Fn(f64) -> f64, [f64; 2]);

/// Of the tables of all pairs, and of those of all bonded terms: 64 MiB in double precision.
pub(super) const MOST_SEGMENTS: usize = 1 << 20;

struct Spline {
    x: Vec<f64>,
    y: Vec<f64>,
    curvatures: Vec<f64>,
}

impl Spline {
    /// Through at least two points, with these slopes at its ends.
    fn new(x: Vec<f64>, y: Vec<f64>, [first, last]: [f64; 2]) -> Self {
        let count = x.len();
        let width = |k: usize| if (1..count).contains(&k) { x[k] - x[k - 1] } else { 0.0 };
        let slope = |k: usize| match k {
            0 => first,
            _ if k == count => last,
            _ => (y[k] - y[k - 1]) / width(k),
        };
        // The equations of the curvatures are tridiagonal.
        let (mut upper, mut curvatures) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut above, mut known) = (0.0, 0.0);
        for k in 0..count {
            let pivot = 2.0 * (width(k) + width(k + 1)) - width(k) * above;
            above = *upper.push_mut(width(k + 1) / pivot);
            known = *curvatures.push_mut((6.0 * (slope(k + 1) - slope(k)) - width(k) * known) / pivot);
        }
        (1..count).rev().for_each(|k| curvatures[k - 1] -= upper[k - 1] * curvatures[k]);
        Self { x, y, curvatures }
    }

    /// Rising powers of the position within an interval, from 0 to 1.
    fn cubic(&self, k: usize) -> [f64; 4] {
        let [near, far] =
            [k, k + 1].map(|at| self.curvatures[at] * (self.x[k + 1] - self.x[k]).powi(2) / 6.0);
        [self.y[k], self.y[k + 1] - self.y[k] - 2.0 * near - far, 3.0 * near, far - near]
    }

    fn at(&self, x: f64) -> f64 {
        let k = self.x.partition_point(|&knot| knot <= x).clamp(1, self.x.len() - 1) - 1;
        let t = (x - self.x[k]) / (self.x[k + 1] - self.x[k]);
        self.cubic(k).iter().rev().fold(0.0, |sum, power| sum * t + power)
    }
}

/// The energy and the force of a file's rows, whose first column is in `unit`s; and the force's slopes at its ends.
fn splines(section: &Section, unit: f64) -> (Spline, Spline, [f64; 2]) {
    let rows = &section.rows;
    let x: Vec<f64> = rows.iter().map(|row| row.distance * unit).collect();
    let forces: Vec<f64> = rows.iter().map(|row| row.force / unit).collect();
    let secants = [1, x.len() - 1].map(|k| (forces[k] - forces[k - 1]) / (x[k] - x[k - 1]));
    let slopes = section.force_slopes.map_or(secants, |slopes| slopes.map(|slope| slope / (unit * unit)));
    let ends = [-forces[0], -forces[x.len() - 1]];
    let energy = Spline::new(x.clone(), rows.iter().map(|row| row.energy).collect(), ends);
    (energy, Spline::new(x, forces, slopes), slopes)
}

/// Where a table is sampled, and how it is interpolated.
struct Sampling {
    range: [f64; 2],
    intervals: usize,
    order: f64,
}

impl Sampling {
    fn new(range: [f64; 2], values: &Values, key: &str, earlier: usize) -> Result<Self> {
        let (points, order) = (values.get(&POINTS), values.get(&ORDER));
        require([0.0, 1.0, 3.0].contains(&order), &format!("{key}.order"), "must be 0, 1 or 3")?;
        let why = format_args!("a table needs 2 at least, and all together may have {MOST_SEGMENTS}");
        require(
            points >= 2.0 && points + earlier as f64 <= MOST_SEGMENTS as f64,
            &format!("{key}.points"),
            why,
        )?;
        Ok(Self { range, intervals: points as usize - 1, order })
    }

    fn width(&self) -> f64 {
        (self.range[1] - self.range[0]) / self.intervals as f64
    }

    /// The energy and the force each come with their slopes at the ends.
    fn add(&self, curves: [Curve; 2], segments: &mut Vec<Segment<f64>>) -> Table<f64> {
        let place = |k: f64| self.range[0] + k * self.width();
        let cubics = curves.map(|(curve, slopes)| -> Vec<[f64; 4]> {
            let x: Vec<f64> = (0..=self.intervals).map(|k| place(k as f64)).collect();
            let spline = Spline::new(x.clone(), x.into_iter().map(curve).collect(), slopes);
            let cubic = |k: usize| match self.order {
                0.0 => [curve(place(k as f64 + 0.5)), 0.0, 0.0, 0.0],
                1.0 => [spline.y[k], spline.y[k + 1] - spline.y[k], 0.0, 0.0],
                _ => spline.cubic(k),
            };
            (0..self.intervals).map(cubic).collect()
        });
        let first = segments.len() as f64;
        segments.extend(
            (0..self.intervals).map(|k| bytemuck::cast::<_, Segment<f64>>([cubics[0][k], cubics[1][k]])),
        );
        let last = self.intervals as f64 - 1.0;
        Table { inner: self.range[0], segments_per_length: self.width().recip(), first, last }
    }
}

/// Even in r², with the force over the distance. `key` is that of the scene's entry with these `values`.
pub(super) fn of_pair(
    section: &Section,
    cutoff: f64,
    values: &Values,
    key: &str,
    segments: &mut Vec<Segment<f64>>,
) -> Result<Table<f64>> {
    let (energy, force, slopes) = splines(section, 1.0);
    let ends = [force.x[0], cutoff];
    require(ends[0] > 0.0, &format!("{key}.file"), "the table must start above r = 0")?;
    let sampling = Sampling::new(ends.map(|r| r * r), values, key, segments.len())?;
    let over_r = |r2: f64| force.at(r2.sqrt()) / r2.sqrt();
    let slope = |end: usize| {
        let (r, inwards) = (ends[end], [0.1, -0.1][end] * sampling.width());
        match section.force_slopes.is_some() && (end == 0 || Some(&r) == force.x.last()) {
            true => (slopes[end] - over_r(r * r)) / (2.0 * r * r),
            false => (over_r(r * r + inwards) - over_r(r * r)) / inwards,
        }
    };
    let of_energy = ends.map(|r| -0.5 * over_r(r * r));
    Ok(sampling.add([(&|r2| energy.at(r2.sqrt()), of_energy), (&over_r, [0, 1].map(slope))], segments))
}

/// Even in the length or the angle, of which the file's first column counts `unit`s.
pub(super) fn of_term(
    section: &Section,
    unit: f64,
    values: &Values,
    key: &str,
    segments: &mut Vec<Segment<f64>>,
) -> Result<Table<f64>> {
    let (energy, force, slopes) = splines(section, unit);
    let ends = [0, force.x.len() - 1];
    let sampling = Sampling::new(ends.map(|k| force.x[k]), values, key, segments.len())?;
    Ok(sampling.add([(&|x| energy.at(x), ends.map(|k| -force.y[k])), (&|x| force.at(x), slopes)], segments))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spline_through_a_cubic_is_that_cubic() {
        let (cubic, slope) = (|x: f64| x * x * x - 2.0 * x + 1.0, |x: f64| 3.0 * x * x - 2.0);
        let x = vec![-1.0, -0.2, 0.1, 1.5, 2.0];
        let spline = Spline::new(x.clone(), x.into_iter().map(cubic).collect(), [-1.0, 2.0].map(slope));
        for x in [-1.0, -0.7, 0.0, 0.9, 1.9, 2.0] {
            assert!((spline.at(x) - cubic(x)).abs() < 1e-13, "at {x}");
        }
    }
}

//! Telling flow from heat.
//!
//! The flow is fitted cell by cell as a linear function of position, by least squares weighted with
//! mass. That is an orthogonal projection, so the kinetic energy and the freedoms both split exactly
//! into the flow's and the rest, which is thermal. A rigid molecule counts as lying at its first
//! particle, so that the fit obeys its constraints.

use super::sums::Motion;
use crate::base::scalar::{Scalar, Value, record};
use crate::base::vector::Vector;
use crate::laws::print::{Expr, Listing, formula};

record! {
    /// The normal equations of one cell, for the functions 1, x, y and z.
    pub(crate) struct FlowEquations<S> {
        /// The upper triangle, row by row.
        mass: [S; 10],
        momentum: [Vector<S>; 4],
    }
}

record! {
    pub(crate) struct FlowFit<S> {
        pub coefficients: [Vector<S>; 4],
        /// The motion of the cell's mean, and that of its whole fit.
        pub parts: [Motion<S>; 2],
    }
}

/// The place of an entry in the upper triangle.
fn at(row: usize, column: usize) -> usize {
    row * (7 - row) / 2 + column
}

impl<S: Scalar> FlowEquations<S> {
    /// One particle's terms. `offset` is from the cell's centre, in its widths.
    #[inline(always)]
    pub fn of(offset: Vector<S>, mass: S, momentum: Vector<S>) -> Self {
        let basis = [S::one(), offset.x, offset.y, offset.z];
        let mut terms = Self { mass: Value::zeros(), momentum: basis.map(|function| momentum * function) };
        for row in 0..4 {
            (row..4).for_each(|column| terms.mass[at(row, column)] = mass * basis[row] * basis[column]);
        }
        terms
    }

    pub fn solve(self, dimension: S) -> FlowFit<S> {
        let Self { mut mass, mut momentum } = self;
        let (mut inverse, mut parts) = ([S::zero(); 4], <[Motion<S>; 2]>::zeros());
        for k in 0..4 {
            // A few particles, or those of one plane, do not fix every slope.
            let is_fixed = mass[at(k, k)].above(S::of(1e-7) * mass[0]);
            inverse[k] = S::select(is_fixed, S::one() / mass[at(k, k)], S::zero()).named("inverse");
            for part in &mut parts[k.min(1)..] {
                part.kinetic += S::of(0.5) * momentum[k].length_squared() * inverse[k];
                part.freedoms += S::select(is_fixed, dimension, S::zero());
            }
            for row in k + 1..4 {
                let factor = (mass[at(k, row)] * inverse[k]).named("factor");
                (row..4).for_each(|column| mass[at(row, column)] -= factor * mass[at(k, column)]);
                momentum[row] = momentum[row] - momentum[k] * factor;
            }
        }
        for k in (0..4).rev() {
            let known = (k + 1..4).map(|column| momentum[column] * mass[at(k, column)]);
            momentum[k] = known.fold(momentum[k], |rest, known| rest - known) * inverse[k];
        }
        FlowFit { coefficients: momentum, parts }
    }
}

#[inline(always)]
pub(crate) fn flow_at<S: Scalar>([mean, x, y, z]: [Vector<S>; 4], offset: Vector<S>) -> Vector<S> {
    mean + x * offset.x + y * offset.y + z * offset.z
}

pub(crate) fn print(listing: &mut Listing) {
    formula!(
        listing,
        flow_terms = |offset, mass, momentum| FlowEquations::<Expr>::of(offset, mass, momentum)
    );
    formula!(listing, solve_flow = |equations: FlowEquations<Expr>, dimension| equations.solve(dimension));
    formula!(listing, flow_at(coefficients, offset));
}

//! Small formulas that many fixes use.

use glam::DVec3;

use crate::base::scalar::{Scalar, Value};
use crate::base::vector::Vector;
use crate::laws::geometry::Prism;
use crate::laws::print::{Condition, Expr};
use crate::particles::routine::Trace;

pub(super) fn of(number: f64) -> Expr {
    Expr::of(number)
}

/// Zeros wherever it does not hold.
pub(super) fn only<V: Value<Expr>>(holds: Condition, value: V) -> V {
    Expr::select(holds, value, V::zeros())
}

/// 0 unless the divisor is above 0.
pub(super) fn ratio(dividend: Expr, divisor: Expr) -> Expr {
    only(divisor.above(of(0.0)), dividend / divisor)
}

pub(super) fn along(axis: usize, length: Expr) -> Vector<Expr> {
    Vector::of(DVec3::AXES[axis]) * length
}

/// 1 along these axes, and 0 along the others.
pub(super) fn ones(axes: [bool; 3]) -> Vector<Expr> {
    axes.map(|is| of(is.into())).into()
}

pub(super) fn total(terms: impl IntoIterator<Item = Expr>) -> Expr {
    terms.into_iter().fold(of(0.0), |sum, term| sum + term)
}

pub(super) fn rounded(value: Expr) -> Expr {
    (value + of(0.5)).floor()
}

/// Of a whole number. It does not rely on an exact division.
pub(super) fn is_multiple(count: Expr, every: u64) -> Condition {
    let interval = of(every as f64);
    let rest = count - interval * ((count + of(0.5)) / interval).floor();
    Condition::of(every == 1) | rest.below(of(0.5))
}

/// How many times a separation spans each periodic edge.
pub(super) fn images(trace: &Trace, cell: Prism<Expr>, separation: Vector<Expr>) -> Vector<Expr> {
    cell.in_edges(separation).convert(&mut rounded).times(ones(trace.given.periodic))
}

pub(super) fn nearest_image(trace: &Trace, separation: Vector<Expr>) -> Vector<Expr> {
    separation - trace.cell().along_edges(images(trace, trace.cell(), separation))
}

/// The mean of `value` over some atoms, weighted by mass, and their inertia.
pub(super) fn weighted_mean(
    trace: &Trace,
    due: Condition,
    counts: Condition,
    value: Vector<Expr>,
) -> (Vector<Expr>, Expr) {
    let sum = |term| trace.sum_if(due, only(counts, term));
    let mass = sum(trace.mass);
    ((value * trace.mass).convert(&mut |part| sum(part)) * ratio(of(1.0), mass), mass)
}

/// A register for each number of `first`, which holds constants.
pub(super) fn registers<V: Value<Expr>>(trace: &Trace, name: &str, first: V) -> V {
    let mut part = 0;
    first.zip(first, &mut |first, _| {
        part += 1;
        trace.register(&format!("{name} {part}"), first.constant().unwrap_or(0.0))
    })
}

pub(super) fn set_registers<V: Value<Expr>>(trace: &Trace, name: &str, values: V) {
    let mut part = 0;
    values.zip(values, &mut |value, _| {
        part += 1;
        trace.set(&format!("{name} {part}"), value);
        value
    });
}

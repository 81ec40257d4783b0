//! Conjugate gradients by Polak and Ribière, and steepest descent, with LAMMPS's two searches along a line.
//!
//! A search first tries the longest step allowed. Where the energy looks like a parabola, it goes on to where the
//! slope would vanish. Otherwise it halves the step until the energy has fallen by enough.

use super::relax::Relaxation;
use super::{Evaluation, Stop, Style, first_of, largest_part};
use crate::base::scalar::Scalar;
use crate::base::vector::Vector;
use crate::lammps::fixes::act::Fix;
use crate::lammps::fixes::barostat::BoxRelax;
use crate::lammps::fixes::formulas::{is_multiple, of, only, total};
use crate::laws::print::{Condition, Expr};

/// The share of the fall along the first slope that a step must achieve.
const ENOUGH: f64 = 0.4;
/// The relative error of the energy within which it is a parabola.
const PARABOLA: f64 = 0.1;
/// An energy and a slope that count as 0.
const LEAST_ENERGY: f64 = 1e-8;
const LEAST_SLOPE: f64 = 1e-28;

/// What the last move was for.
const TRIAL: f64 = 1.0;
const VERTEX: f64 = 2.0;
const RETREAT: f64 = 3.0;

/// A force or a direction: an atom's part, and that of the box.
#[derive(Clone)]
struct Direction(Vector<Expr>, Vec<Expr>);

impl Direction {
    fn recalled(at: &Evaluation, name: &str, extras: usize) -> Self {
        let own = [0, 1, 2].map(|axis| at.trace.memory(&format!("{name} {axis}")));
        Self(own.into(), (0..extras).map(|part| at.get(&format!("{name} {part}"), 0.0)).collect())
    }

    fn keep(&self, at: &Evaluation, name: &str) {
        (0..)
            .zip(self.0.to_array())
            .for_each(|(axis, part): (u8, _)| at.trace.remember(&format!("{name} {axis}"), part));
        self.1.iter().enumerate().for_each(|(part, value)| at.set(&format!("{name} {part}"), *value));
    }

    fn dot(&self, other: &Self, at: &Evaluation) -> Expr {
        at.trace.sum(self.0.dot(other.0))
            + total(self.1.iter().zip(&other.1).map(|(&own, &other)| own * other))
    }

    fn zip(&self, other: &Self, join: impl Fn(Expr, Expr) -> Expr) -> Self {
        let own = crate::base::scalar::Value::zip(self.0, other.0, &mut |own, other| join(own, other));
        Self(own, self.1.iter().zip(&other.1).map(|(&own, &other)| join(own, other)).collect())
    }
}

pub(super) fn trace(at: &mut Evaluation, energy: Expr, relax: Option<(&Fix, &BoxRelax)>) {
    let relaxation = relax.map(|(fix, keys)| Relaxation::new(at, fix, keys));
    let enthalpy = |at: &Evaluation| {
        let (work, forces) = relaxation.as_ref().map_or((of(0.0), Vec::new()), |own| own.work_and_forces(at));
        ((energy + work) * at.scale, Direction(at.trace.force, forces))
    };
    let (energy, force) = enthalpy(at);
    let [direction, old_force] =
        ["direction", "force"].map(|name| Direction::recalled(at, name, force.1.len()));
    let names = ["phase", "alpha", "offset", "longest", "start", "start slope", "trial slope", "failure"];
    let [phase, alpha, offset, longest, start, start_slope, trial_slope, failure] =
        names.map(|name| at.get(name, 0.0));
    let [last_alpha, last_energy, last_slope] =
        ["last alpha", "last energy", "last slope"].map(|name| at.get(name, 0.0));

    // After a change to the run, the search begins anew.
    let is_fresh = at.trace.is_setup;
    let [is_trial, is_vertex, is_retreat] =
        [TRIAL, VERTEX, RETREAT].map(|own| !is_fresh & phase.equals(of(own)));
    let slope = force.dot(&direction, at) * at.scale;
    let (fits, stride) = (is_trial & Condition::of(at.keys.is_quadratic), alpha - last_alpha);
    let is_flat =
        fits & (slope.abs().below(of(LEAST_SLOPE)) | (slope - last_slope).abs().below(of(LEAST_SLOPE)));
    let misfit = (of(1.0) - (of(0.5) * stride * (slope + last_slope) + energy) / last_energy).abs();
    let vertex = alpha - stride * slope / (slope - last_slope);
    let projects =
        fits & !is_flat & misfit.at_most(of(PARABOLA)) & vertex.above(of(0.0)) & vertex.below(longest);
    let (fall, wanted) = (start - energy, of(ENOUGH) * alpha * start_slope);
    let is_judged = is_trial & !is_flat & !projects | is_vertex;
    let succeeds = is_judged & fall.at_least(wanted) | is_vertex & fall.above(of(-LEAST_ENERGY));
    let gives_up = is_judged & !succeeds & wanted.at_most(of(LEAST_ENERGY));
    let halves = is_judged & !succeeds & !gives_up;
    let arrives = is_fresh | succeeds | is_retreat;

    let renews = relaxation.as_ref().is_some_and(|own| own.renew_reference(at, succeeds));
    let (energy, force) = if renews { enthalpy(at) } else { (energy, force) };
    let tolerances = first_of([
        (at.evaluations.above(of(at.goal.max_evaluations as f64 - 0.25)), Stop::Evaluations),
        (at.has_settled(energy, Expr::select(is_fresh, energy, start)), Stop::Energy),
        (at.has_small_forces(&force.1), Stop::Force),
    ]);
    let squared = force.dot(&force, at);
    at.report("alpha", alpha);
    at.close(
        arrives,
        Expr::select(is_retreat, failure, only(succeeds, tolerances)),
        first_of([(squared.at_most(of(0.0)), Stop::Uphill)]),
    );

    // The direction starts afresh after as many iterations as there are coordinates, and where it would lead uphill.
    let freedoms = 3 * at.trace.given.system.particles.len() + force.1.len();
    let is_conjugate = Condition::of(at.keys.style == Style::ConjugateGradients) & !is_fresh;
    let ratio = ((squared - force.dot(&old_force, at)) / at.get("squared", 1.0)).max(of(0.0));
    let along = force.dot(&direction, at);
    let keeps = is_conjugate
        & !is_multiple(at.iterations + of(1.0), freedoms.max(1) as u64)
        & (squared + ratio * along).above(of(0.0));
    let ratio = only(keeps, ratio);
    let next = force.zip(&direction, |force, old| Expr::select(arrives, force + ratio * old, old));
    let reach = of(at.keys.longest_move) / at.trace.largest_if(arrives, largest_part(next.0)).max(of(1e-30));
    let reach = relaxation.iter().fold(reach.min(of(1.0)), |reach, own| reach.min(own.longest_step(&next.1)));
    let new_slope = (squared + ratio * along) * at.scale;

    let new_alpha = Expr::select(arrives, reach, Expr::select(halves | gives_up, of(0.5) * alpha, alpha));
    let new_offset = only(!(is_flat | gives_up), Expr::select(projects, vertex, new_alpha));
    let offset = only(!arrives, offset);
    match &relaxation {
        // The box takes along where the atoms were when the search began.
        Some(own) => {
            at.trace.shift(-next.0 * offset);
            own.deform(at, arrives, &next.1, new_offset);
            at.trace.shift(next.0 * new_offset);
        }
        None => at.trace.shift(next.0 * (new_offset - offset)),
    }

    next.keep(at, "direction");
    force.zip(&old_force, |new, old| Expr::select(arrives, new, old)).keep(at, "force");
    let fresh = [("longest", reach), ("start", energy), ("start slope", new_slope), ("squared", squared)];
    fresh.into_iter().for_each(|(name, new)| at.set(name, Expr::select(arrives, new, at.get(name, 0.0))));
    let lasts = [
        ("last alpha", of(0.0), alpha),
        ("last energy", energy, energy),
        ("last slope", new_slope, Expr::select(is_vertex, trial_slope, slope)),
    ];
    for (name, first, later) in lasts {
        at.set(name, Expr::select(arrives, first, Expr::select(halves, later, at.get(name, 0.0))));
    }
    let has_fallen = Condition::of(!at.keys.is_quadratic) & fall.above(of(0.0));
    at.set(
        "failure",
        first_of([(is_flat, Stop::Flat), (has_fallen, Stop::Energy), (gives_up, Stop::NoStep)]),
    );
    at.set(
        "phase",
        Expr::select(projects, of(VERTEX), Expr::select(is_flat | gives_up, of(RETREAT), of(TRIAL))),
    );
    [("alpha", new_alpha), ("offset", new_offset), ("trial slope", slope)]
        .into_iter()
        .for_each(|(name, new)| at.set(name, new));
}

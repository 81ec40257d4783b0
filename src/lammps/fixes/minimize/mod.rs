//! `minimize`, `min_style` and `min_modify`.
//!
//! A minimiser is a routine whose every step is one evaluation of the forces. It halts at the end of an
//! iteration if outputs are due, and when it has ended.

mod damped;
mod relax;
mod search;

use serde::{Deserialize, Serialize};

use super::formulas::{of, only, total};
use crate::base::error::{Error, Result};
use crate::base::scalar::Scalar;
use crate::base::vector::Vector;
use crate::lammps::{Script, Words, general};
use crate::laws::print::{Condition, Expr};
use crate::particles::routine::{Registers, Trace};

const PREFIX: &str = "minimize ";

/// What `min_style` and `min_modify` have set.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Minimizer {
    style: Style,
    /// The most that a coordinate may change at once.
    longest_move: f64,
    is_quadratic: bool,
    norm: Norm,
    fire: damped::Fire,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Style {
    ConjugateGradients,
    SteepestDescent,
    Fire,
    OldFire,
    QuickMin,
}

/// Of all forces together, of the largest on an atom, or of the largest component.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Norm {
    Two,
    Max,
    Inf,
}

/// One `minimize`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Minimization {
    energy_tolerance: f64,
    force_tolerance: f64,
    pub max_iterations: u64,
    max_evaluations: u64,
}

pub(crate) struct Progress {
    pub iterations: u64,
    pub has_ended: bool,
}

/// Why it has ended, counted from 1, in LAMMPS's words since programs look for those in the log.
#[derive(Clone, Copy)]
enum Stop {
    Evaluations = 1,
    Energy,
    Force,
    Uphill,
    NoStep,
    Flat,
    Stuck,
}

const STOPS: [&str; 8] = [
    "max iterations",
    "max force evaluations",
    "energy tolerance",
    "force tolerance",
    "search direction is not downhill",
    "linesearch alpha is zero",
    "quadratic factors are zero",
    "max iterations with v.f negative",
];

/// The number of the first that holds, or 0.
fn first_of<const N: usize>(stops: [(Condition, Stop); N]) -> Expr {
    stops
        .into_iter()
        .rev()
        .fold(of(0.0), |later, (holds, stop)| Expr::select(holds, of(f64::from(stop as u8)), later))
}

impl Default for Minimizer {
    fn default() -> Self {
        let style = Style::ConjugateGradients;
        Self { style, longest_move: 0.1, is_quadratic: true, norm: Norm::Two, fire: damped::Fire::default() }
    }
}

impl Minimizer {
    /// It forgets what `min_modify` has set.
    pub fn min_style(&mut self, words: &mut Words) -> Result<()> {
        let style = match words.choice("the style", &["cg", "sd", "fire", "fire/old", "quickmin"])? {
            "cg" => Style::ConjugateGradients,
            "sd" => Style::SteepestDescent,
            "fire" => Style::Fire,
            "fire/old" => Style::OldFire,
            _ => Style::QuickMin,
        };
        *self = Self { style, ..Self::default() };
        Ok(())
    }

    pub fn min_modify(&mut self, words: &mut Words) -> Result<()> {
        while let Some(keyword) = words.optional() {
            match keyword {
                "dmax" => self.longest_move = words.positive("dmax")?,
                "line" => {
                    self.is_quadratic =
                        words.choice("the line search", &["quadratic", "backtrack"])? == "quadratic"
                }
                "norm" => {
                    self.norm = match words.choice("the norm", &["two", "max", "inf"])? {
                        "two" => Norm::Two,
                        "max" => Norm::Max,
                        _ => Norm::Inf,
                    }
                }
                _ => self.fire.read(keyword, words)?,
            }
        }
        Ok(())
    }

    fn searches(&self) -> bool {
        matches!(self.style, Style::ConjugateGradients | Style::SteepestDescent)
    }
}

/// One evaluation, as the formulas of each style see it.
struct Evaluation<'a, 'b> {
    trace: &'a mut Trace<'b>,
    keys: &'a Minimizer,
    goal: &'a Minimization,
    /// The iterations that have begun, and the evaluations before this one.
    iterations: Expr,
    evaluations: Expr,
    /// Outputs are due once these iterations are done.
    is_due: Condition,
    /// 1, or one over the number of atoms if thermo prints energies for each.
    scale: Expr,
}

impl Evaluation<'_, '_> {
    fn get(&self, name: &str, first: f64) -> Expr {
        self.trace.register(&format!("{PREFIX}{name}"), first)
    }

    fn set(&self, name: &str, value: Expr) {
        self.trace.set(&format!("{PREFIX}{name}"), value);
    }

    fn report(&self, name: &str, value: Expr) {
        self.trace.report(&format!("{PREFIX}{name}"), value);
    }

    /// Whether the forces on the atoms and the `others` are within the tolerance. It reports their norms.
    fn has_small_forces(&self, others: &[Expr]) -> Condition {
        let (trace, force) = (&*self.trace, self.trace.force);
        let widest =
            |own: Expr| others.iter().fold(trace.largest(own), |most, other| most.max(other.squared()));
        let two = trace.sum(force.length_squared()) + total(others.iter().map(|other| other.squared()));
        let inf = widest(largest_part(force).squared());
        for (name, squared) in [("two-norm", two), ("component", inf)] {
            self.report_with_first(name, squared.sqrt());
        }
        let squared = match self.keys.norm {
            Norm::Two => two,
            Norm::Max => widest(force.length_squared()),
            Norm::Inf => inf,
        };
        squared.below(of(self.goal.force_tolerance.powi(2)))
    }

    /// Whether the energy has changed by less than the tolerance. It reports both.
    fn has_settled(&self, energy: Expr, previous: Expr) -> Condition {
        self.report_with_first("energy", energy);
        self.report("previous energy", previous);
        let size = energy.abs() + previous.abs() + of(1e-8);
        (energy - previous).abs().below(of(0.5 * self.goal.energy_tolerance) * size)
    }

    fn report_with_first(&self, name: &str, value: Expr) {
        let first = format!("first {name}");
        self.set(&first, Expr::select(self.evaluations.equals(of(0.0)), value, self.get(&first, 0.0)));
        self.report(&first, self.get(&first, 0.0));
        self.report(name, value);
    }

    /// An iteration has ended if it `arrives`, for good unless `stop` is 0. The next one begins unless it is
    /// `refused` for such a reason.
    fn close(&mut self, arrives: Condition, stop: Expr, refused: Expr) {
        let goes_on = arrives & stop.equals(of(0.0)) & !self.is_due;
        let (stop, refused) = (only(arrives, stop), only(goes_on, refused));
        self.trace.halt_if(arrives & !(goes_on & refused.equals(of(0.0))));
        self.report("stop", stop + refused);
        self.report("iterations", self.iterations + refused.min(of(1.0)));
        self.report("evaluations", self.evaluations);
        self.trace.close();
        self.set("iterations", self.iterations + arrives.number());
        self.set("evaluations", self.evaluations + of(1.0));
    }
}

fn largest_part(vector: Vector<Expr>) -> Expr {
    vector.x.abs().max(vector.y.abs()).max(vector.z.abs())
}

impl Minimization {
    pub fn parse(words: &mut Words) -> Result<Self> {
        Ok(Self {
            energy_tolerance: words.not_negative("the tolerance of the energy")?,
            force_tolerance: words.not_negative("the tolerance of the force")?,
            max_iterations: words.whole::<u32>("the number of iterations")?.into(),
            max_evaluations: words.whole("the number of evaluations")?,
        })
    }

    /// It halts after `until` iterations.
    pub fn trace_step(&self, script: &Script, trace: &mut Trace, until: u64) -> Result<()> {
        let (keys, energy) = (&script.fixes.minimizer, script.trace_forces(trace)?);
        let count = trace.given.system.particles.len().max(1) as f64;
        let [iterations, evaluations] =
            ["iterations", "evaluations"].map(|name| trace.register(&format!("{PREFIX}{name}"), 0.0));
        let energy = energy + trace.potential_energy();
        let mut evaluation = Evaluation {
            trace,
            keys,
            goal: self,
            iterations,
            evaluations,
            // A whole number could be one of those that are compiled in.
            is_due: iterations.above(of(until as f64 - 0.25)),
            scale: of(if script.is_thermo_normalized() { 1.0 / count } else { 1.0 }),
        };
        match keys.searches() {
            true => search::trace(&mut evaluation, energy, script.fixes.box_relax()),
            false => damped::trace(&mut evaluation, energy),
        }
        let begun = evaluation.get("iterations", 0.0);
        trace.set("step", of(script.clock.first as f64) + begun);
        Ok(())
    }

    /// From the readings at a halt.
    pub fn progress(&self, readings: &Registers) -> Progress {
        let iterations = reading(readings, "iterations") as u64;
        Progress {
            iterations,
            has_ended: reading(readings, "stop") > 0.0 || iterations >= self.max_iterations,
        }
    }

    /// For the log, at its end.
    pub fn statistics(&self, readings: &Registers) -> String {
        let read = |name| reading(readings, name);
        let [first, previous, last] =
            ["first energy", "previous energy", "energy"].map(|name| general(read(name), 15));
        let pair = |one: f64, other: f64| format!("{} {}", general(one, 8), general(other, 8));
        format!(
            "Minimization stats:
  Stopping criterion = {}
  Energy initial, next-to-last, final = \n    {first:>18} {previous:>18} {last:>18}
  Force two-norm initial, final = {}
  Force max component initial, final = {}
  Final line search alpha, max atom move = {}
  Iterations, force evaluations = {} {}\n\n",
            STOPS.get(read("stop") as usize).unwrap_or(&STOPS[0]),
            pair(read("first two-norm"), read("two-norm")),
            pair(read("first component"), read("component")),
            pair(read("alpha"), read("alpha") * read("component")),
            read("iterations"),
            read("evaluations"),
        )
    }
}

fn reading(readings: &Registers, name: &str) -> f64 {
    readings.get(&format!("{PREFIX}{name}")).copied().unwrap_or(0.0)
}

impl Script {
    pub fn begin_minimization(&mut self) -> Result<()> {
        self.registers.retain(|name, _| !name.starts_with(PREFIX));
        match self.fixes.box_relax() {
            Some((fix, _)) if !self.fixes.minimizer.searches() => {
                Err(Error::input(format!("the fix `{}` needs `min_style cg` or `sd`", fix.id)))
            }
            _ => Ok(()),
        }
    }
}

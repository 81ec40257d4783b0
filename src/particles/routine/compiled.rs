//! A traced step, ready for a backend.

use std::sync::Arc;

use glam::DVec3;

use super::schedule::{Pass, Schedule};
use super::tape::{Input, Operation, Tape};
use super::trace::{Given, Moment, Notes, Registers, Trace};
use crate::base::cell::Cell;
use crate::base::error::{Error, Result};
use crate::base::scalar::{Scalar, Value, record};
use crate::base::vector::Vector;
use crate::laws::dynamics::sums::{ForceSums, Sums};
use crate::laws::geometry::{Prism, Strained};
use crate::laws::print::{Condition, Expr, traced};
use crate::particles::space::Space;
use crate::system::columns::PINNED;

/// It is traced anew whenever the run changes, so it must depend on nothing but itself and the trace.
pub(crate) type Recipe = Arc<dyn Fn(&mut Trace) -> Result<()> + Send + Sync>;

/// CUDA keeps them in shared memory.
const MOST_VALUES: usize = 1_400;

/// The first two registers: the count of steps, which picks random numbers, and the copy of the memories to read.
const OWN_REGISTERS: [&str; 2] = ["tick", "turn"];

record! {
    /// What the last decision of a step or of a look leaves, after the next values of the registers.
    pub(crate) struct Conclusion<S> {
        pub image_velocities: [Vector<S>; 3],
        pub frame: Strained<S>,
        pub halts: S,
        pub cell: Prism<S>,
        /// Of a look: the part of [`result::WORK`] that its half has done.
        pub work: S,
    }
}

/// Where the last pass has what, among its results.
pub(crate) mod result {
    pub const VELOCITY: usize = 0;
    /// In periods of the frame.
    pub const WAY: usize = 3;
    /// Of a look.
    pub const FORCE: usize = 6;
    /// Of a step from here on. What the forces of pairs and bonds have done, by which the books are kept.
    pub const WORK: usize = 6;
    pub const FAILS: usize = 7;
    pub const MEMORIES: usize = 8;
}

/// How much of the forces' sums a step reads.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Detail {
    Forces,
    /// Energies, and the virial's trace.
    Pressure,
    Tensor,
}

pub(crate) struct Routine {
    /// Those of a step, and from `first_of_look` on those of a look.
    pub passes: Vec<Pass>,
    pub first_of_look: usize,
    /// The registers, their next values, the [`Conclusion`], what a look reports, and what passes hand on.
    pub values: Vec<f64>,
    pub registers: Vec<String>,
    readings: Vec<String>,
    failures: Vec<String>,
    pub memories: Vec<String>,
    /// One after the other, each in order of id.
    pub columns: Vec<f64>,
    pub seed: u64,
    pub detail: Detail,
    pub reshapes: bool,
    pub tilts: bool,
    pub flips_beyond: Option<f64>,
}

/// What a look has found.
pub(crate) struct Reported {
    pub registers: Registers,
    pub readings: Registers,
    pub cell: Cell,
}

/// The cell and the frame.
type Boxes<S> = [Prism<S>; 2];
const BOX_NUMBERS: usize = size_of::<Boxes<f64>>() / size_of::<f64>();

/// All that a trace has left, as nodes of its graph.
struct Traced {
    notes: Notes,
    /// Of a step and of a look: the values from the registers' next ones on, and the results of the last pass.
    ends: [(Vec<Expr>, Vec<Expr>); 2],
    has_changed: [bool; BOX_NUMBERS],
    flips_beyond: Option<f64>,
}

impl Routine {
    /// `cell` is the recipe's box, and `space` the backend's, whose centre is the system's.
    pub(in crate::particles) fn new(
        recipe: &Recipe,
        given: Given,
        space: &Space,
        cell: Cell,
    ) -> Result<Self> {
        let frame = Cell { origin: given.system.center(), ..space.cell() };
        // What the step leaves alone is a constant, so that its zeros vanish.
        let mut varies = [false; BOX_NUMBERS];
        loop {
            let (outcome, nodes) =
                traced(|| trace(recipe, given, space, [cell.into(), frame.into()], varies));
            let Traced { notes, ends, has_changed, flips_beyond } = outcome?;
            if (0..BOX_NUMBERS).any(|at| has_changed[at] && !varies[at]) {
                varies = std::array::from_fn(|at| varies[at] || has_changed[at]);
                continue;
            }
            let (registers, mut values): (Vec<_>, Vec<_>) =
                notes.registers.into_iter().map(|(name, first, _)| (name, first)).unzip();
            values.resize(registers.len() + ends[1].0.len(), 0.0);
            let reads_tensor = notes.inputs.contains(&Input::Tensor);
            let mut schedule = Schedule::new(nodes, notes.inputs, values);
            if ends.iter().flat_map(|(common, _)| common).any(|&value| schedule.is_own(value)) {
                return Err(Error::input(
                    "a value that must be the same for all atoms differs from atom to atom",
                ));
            }
            let [step, look] = ends.map(|(common, own)| {
                schedule.passes(&(registers.len()..).zip(common).collect::<Vec<_>>(), &own)
            });
            if schedule.values.len() > MOST_VALUES {
                let count = schedule.values.len();
                return Err(Error::input(format!(
                    "a step of these fixes keeps {count} numbers, and {MOST_VALUES} is the most"
                )));
            }
            let detail = if reads_tensor { Detail::Tensor } else { Detail::Pressure };
            let seeds = bytemuck::cast_slice(&notes.seeds);
            return Ok(Self {
                detail: if step.contains(&Pass::TotalForces) { detail } else { Detail::Forces },
                first_of_look: step.len(),
                passes: [step, look].concat(),
                values: schedule.values,
                registers,
                readings: notes.readings.into_iter().map(|(name, _)| name).collect(),
                failures: notes.failures.into_iter().map(|(message, _)| message).collect(),
                memories: notes.memories.into_iter().map(|(name, _)| name).collect(),
                columns: notes.columns.concat(),
                seed: xxhash_rust::xxh3::xxh3_64(seeds),
                reshapes: varies[BOX_NUMBERS / 2..].contains(&true),
                tilts: varies[BOX_NUMBERS - 3..].contains(&true),
                flips_beyond,
            });
        }
    }

    /// Whether a backend can take this in the place of `other`, with nothing but new numbers.
    pub fn is_like(&self, other: &Self) -> bool {
        let lengths = |own: &Self| (own.values.len(), own.columns.len(), own.reshapes, own.tilts);
        (&self.passes, &self.registers, &self.memories) == (&other.passes, &other.registers, &other.memories)
            && (lengths(self), self.detail) == (lengths(other), other.detail)
    }

    /// The slot of the [`Conclusion`].
    pub fn concluded(&self) -> usize {
        2 * self.registers.len()
    }

    pub fn conclusion(&self, values: &[f64]) -> Conclusion<f64> {
        let mut numbers = values[self.concluded()..].iter().copied();
        Value::from_fn(&mut || numbers.next().unwrap_or_default())
    }

    /// For the globals.
    pub fn frame(&self, values: &[f64]) -> Strained<f64> {
        if self.reshapes { self.conclusion(values).frame } else { Strained::default() }
    }

    /// Not 0 at each sum of the forces that a decision reads.
    pub fn force_sums(&self) -> Sums<f64> {
        let mut read = ForceSums::default();
        let decisions = self
            .passes
            .iter()
            .filter_map(|pass| if let Pass::Decide(tape, _) = pass { Some(tape) } else { None });
        for operation in decisions.flat_map(|tape: &Tape| &tape.operations) {
            if let Operation::Input(Input::ForceSum(number, _)) = *operation {
                bytemuck::cast_slice_mut(std::slice::from_mut(&mut read))[usize::from(number)] = 1.0f64;
            }
        }
        Sums { forces: read, ..Sums::default() }
    }

    pub fn named(&self, registers: &[f64]) -> Registers {
        self.registers.iter().cloned().zip(registers.iter().copied()).collect()
    }

    /// The recipe's box, if it began as `first` and now has these registers.
    pub fn cell(&self, registers: &Registers, first: Cell) -> Cell {
        let mut names = (0..).map(box_register).map(|name| registers.get(&name).copied());
        Prism::from(first).convert(&mut |number| names.next().flatten().unwrap_or(number)).into()
    }

    /// From the values that a look has left.
    pub fn reported(&self, values: &[f64]) -> Reported {
        Reported {
            registers: self.named(&values[self.registers.len()..]),
            readings: self.readings.iter().cloned().zip(self.after_conclusion(values)).collect(),
            cell: self.conclusion(values).cell.into(),
        }
    }

    /// The same for the first failure.
    pub fn failure(&self, values: &[f64]) -> Option<&str> {
        let mut failures = self.failures.iter().zip(self.after_conclusion(values).skip(self.readings.len()));
        failures.find(|(_, fails)| *fails > 0.0).map(|(message, _)| &message[..])
    }

    fn after_conclusion(&self, values: &[f64]) -> impl Iterator<Item = f64> {
        values[self.concluded() + size_of::<Conclusion<f64>>() / size_of::<f64>()..].iter().copied()
    }
}

fn box_register(number: usize) -> String {
    format!("box {number}")
}

fn numbers<V: Value<Expr>>(value: V) -> Vec<Expr> {
    let mut all = Vec::new();
    value.convert(&mut |number| *all.push_mut(number));
    all
}

fn trace(
    recipe: &Recipe,
    given: Given,
    space: &Space,
    boxes: Boxes<f64>,
    varies: [bool; BOX_NUMBERS],
) -> Result<Traced> {
    let mut trace = Trace::new(given);
    let [tick, turn] = OWN_REGISTERS.map(|name| trace.register(name, 0.0));
    // The box begins as it is given, whatever an earlier run has left.
    let mut places = 0..;
    let first: Boxes<Expr> = boxes.convert(&mut |number| {
        let at = places.next().filter(|&at| varies[at]);
        at.map_or(Expr::of(number), |at| trace.fresh_register(&box_register(at), number))
    });
    let (axes, per_period) = (Vector::of(space.axes()), space.period() / space.size);
    [trace.cell, trace.frame] = first;
    trace.place = trace.inputs(Input::Place).times(Vector::of(per_period * space.axes()));
    trace.position = (trace.frame.origin + trace.frame.along_edges(trace.place)).times(axes);
    let (velocity, force, kick) =
        (trace.velocity.times(axes), trace.force.times(axes), trace.input(Input::Kick));
    (trace.velocity, trace.force) = (velocity, force);
    trace.is_setup = kick.equals(Expr::zero());
    if let [mass, others @ ..] = &given.system.inertias()[..]
        && others.iter().all(|other| other == mass)
    {
        (trace.mass, trace.inverse_mass) = (Expr::of(*mass), Expr::of(mass.recip()));
    }

    recipe(&mut trace)?;
    trace.constrain();
    let closed = trace.closed.take().unwrap_or_else(|| trace.moment());
    trace.set(OWN_REGISTERS[0], tick + Expr::one());
    trace.set(OWN_REGISTERS[1], Expr::one() - turn);
    let mut opened = trace.moment();
    let has_changed: Vec<bool> = (0..BOX_NUMBERS)
        .map(|at| {
            [&closed, &opened].iter().any(|end| numbers([end.cell, end.frame])[at] != numbers(first)[at])
        })
        .collect();

    let pinned: Vec<bool> =
        given.system.columns.get(PINNED).unwrap_or_default().iter().map(|mark| *mark != 0.0).collect();
    let is_pinned = trace.flag(&pinned);
    let free = |vector: Vector<Expr>| Expr::select(is_pinned, Vector::zeros(), vector.times(axes));
    let moved =
        |end: &Moment| numbers([free(end.velocity), free(end.way).times(Vector::of(per_period.recip()))]);
    // Velocity Verlet's own error is what this leaves of the change in the potential energy.
    let (half, shift) = (Expr::of(0.5), free(trace.frame.along_edges(opened.way)));
    let moves = shift.length_squared().above(Expr::zero()).number();
    let closing_work = force.dot(velocity) * kick * moves;
    let half_kick = force.length_squared() * trace.inverse_mass * Expr::of(given.dt * given.dt / 8.0) * moves;
    let work_of_look = trace.sum(closing_work + half_kick);

    let notes = trace.notes.take();
    let fails = notes.failures.iter().fold(Condition::of(false), |any, (_, holds)| any | *holds);
    let halts = notes.halts.iter().fold(Condition::of(false), |any, holds| any | *holds);
    let step_results =
        [moved(&opened), vec![closing_work + half * force.dot(shift), fails.number()]].concat();
    let step_results = [step_results, notes.memories.iter().map(|(_, value)| *value).collect()].concat();
    let look_results = [moved(&closed), numbers(free(closed.force))].concat();
    opened.registers = notes.registers.iter().map(|(.., value)| *value).collect();
    let reported: Vec<Expr> = notes.readings.iter().map(|(_, value)| *value).collect();
    let failed: Vec<Expr> = notes.failures.iter().map(|(_, holds)| trace.largest(holds.number())).collect();
    let names: Vec<String> = notes.registers.iter().map(|(name, ..)| name.clone()).collect();
    trace.notes.replace(notes);

    let common = |end: &Moment, halts: Condition, work| {
        let boxes = numbers([end.cell, end.frame]);
        let next = names.iter().enumerate().map(|(number, own)| {
            let of_box = (0..BOX_NUMBERS).find(|&at| box_register(at) == *own).map(|at| boxes[at]);
            of_box
                .or(end.registers.get(number).copied())
                .unwrap_or_else(|| trace.input(Input::Register(number)))
        });
        let frame = strained(end.frame, space, trace.flips_beyond, given.system.center());
        let Moment { image_velocities, cell, .. } = *end;
        next.chain(numbers(Conclusion { image_velocities, frame, halts: halts.number(), cell, work }))
            .collect::<Vec<_>>()
    };
    let of_look = [common(&closed, Condition::of(false), work_of_look), reported, failed].concat();
    let ends = [(common(&opened, halts, Expr::zero()), step_results), (of_look, look_results)];
    let has_changed = std::array::from_fn(|at| has_changed[at]);
    Ok(Traced { notes: trace.notes.take(), ends, has_changed, flips_beyond: trace.flips_beyond })
}

/// The `frame` as seen from `space`. A tilt that is due to flip gives it a stretch of 0, which ends the steps.
fn strained(frame: Prism<Expr>, space: &Space, flips_beyond: Option<f64>, center: DVec3) -> Strained<Expr> {
    let first = Prism::<f64>::from(space.cell());
    let [x, y, z] =
        DVec3::AXES.map(|axis| frame.along_edges(Vector::of(first.in_edges(Vector::of(axis)).wide())));
    // No length shrinks more than by the least eigenvalue of the symmetric part, which Gershgorin's discs bound.
    let [xy, xz, yz] = [y.x, z.x, z.y].map(|shear| Expr::of(0.5) * shear.abs());
    let flat = (x.x - xy - xz).min(y.y - xy - yz);
    let stretch = if space.dimension == 3 { flat.min(z.z - xz - yz) } else { flat };
    let (tilt, size) = (frame.tilt.to_array(), frame.size.to_array());
    let flips = space.flippable().filter_map(|(factor, along)| {
        Some(tilt[factor].abs().above(size[along] * Expr::of(flips_beyond? * (1.0 + 1e-9))))
    });
    Strained {
        size: frame.size,
        slopes: frame.slopes(),
        center: frame.origin - Vector::of(center),
        stretch: Expr::select(flips.fold(Condition::of(false), |any, own| any | own), Expr::zero(), stretch),
    }
}

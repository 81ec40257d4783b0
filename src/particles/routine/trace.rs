//! Writing down a step, as formulas for one particle.
//!
//! ```text
//! let inside = trace.flag(&members);
//! let mean = trace.sum(Expr::select(inside, trace.force.x, Expr::zero())) / count;
//! trace.force.x = Expr::select(inside, mean, trace.force.x);
//! ```
//!
//! A value is the same for all particles unless it depends on a particle's own, and is then computed once and in
//! double precision. Every number becomes an argument of the kernels, so only a new shape of formula is compiled.
//!
//! A step begins with the forces of pairs and bonds at the present positions. Its first half finishes the last
//! step, up to [`Trace::close`], and is all that a look does. Its second half starts the next step.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::tape::Input;
use crate::base::scalar::{Scalar, Value};
use crate::base::vector::Vector;
use crate::laws::dynamics::sums::Symmetric;
use crate::laws::geometry::Prism;
use crate::laws::print::{Condition, Expr, Node};
use crate::system::System;

/// Numbers by name: what lasts from step to step and from run to run, and what a look reports.
pub(crate) type Registers = BTreeMap<String, f64>;

/// So many flags share a column, whose numbers single precision holds exactly.
const FLAGS_IN_COLUMN: usize = 16;

/// What is known before a step is traced.
#[derive(Clone, Copy)]
pub(crate) struct Given<'a> {
    /// Its ids, types, masses, bonds and columns. In a run its box, positions and velocities are old.
    pub system: &'a System,
    pub dimension: usize,
    pub periodic: [bool; 3],
    /// The run's own, which the panel and the drift doctor may have changed.
    pub dt: f64,
    /// The two ends of each rigid bond, by index.
    pub constraints: &'a [[u32; 2]],
    /// The tail corrections of the energy and of the virial's trace, times the volume.
    pub tail: [f64; 2],
    pub registers: &'a Registers,
}

/// The values of a particle and of the box, as the step has left them so far.
pub(crate) struct Trace<'a> {
    pub given: Given<'a>,
    pub velocity: Vector<Expr>,
    pub force: Vector<Expr>,
    /// The inertia, so that `force / mass` is the acceleration and `mass v² / 2` an energy.
    pub mass: Expr,
    pub inverse_mass: Expr,
    /// The type, counted from 1.
    pub kind: Expr,
    /// There is no step to finish, and velocities are whole: at the start of a run, and after a change to it.
    pub is_setup: Condition,
    /// What a particle loses of its velocity on leaving through the upper side of each axis.
    pub image_velocities: [Vector<Expr>; 3],
    /// A tilt of more than this share of a periodic side is flipped, between two steps.
    pub flips_beyond: Option<f64>,

    pub(super) position: Vector<Expr>,
    pub(super) cell: Prism<Expr>,
    /// The box of the backend, which along an open axis need not be the cell. Its origin is its centre.
    pub(super) frame: Prism<Expr>,
    /// In sides of the frame: from its centre at the start, and the way since.
    pub(super) place: Vector<Expr>,
    pub(super) way: Vector<Expr>,
    pub(super) constrained: Option<Expr>,
    pub(super) closed: Option<Moment>,
    pub(super) notes: RefCell<Notes>,
}

/// The state at the end of either half.
#[derive(Clone)]
pub(super) struct Moment {
    pub velocity: Vector<Expr>,
    pub force: Vector<Expr>,
    pub way: Vector<Expr>,
    pub cell: Prism<Expr>,
    pub frame: Prism<Expr>,
    pub image_velocities: [Vector<Expr>; 3],
    /// Those that are known by then.
    pub registers: Vec<Expr>,
}

#[derive(Default)]
pub(super) struct Notes {
    pub inputs: Vec<Input>,
    /// Each with its first value and its present one.
    pub registers: Vec<(String, f64, Expr)>,
    pub readings: Vec<(String, Expr)>,
    pub memories: Vec<(String, Expr)>,
    pub columns: Vec<Vec<f64>>,
    /// Each with its column and its bit.
    flags: Vec<(Vec<bool>, usize, usize)>,
    pub failures: Vec<(String, Condition)>,
    pub halts: Vec<Condition>,
    pub seeds: Vec<u64>,
}

impl<'a> Trace<'a> {
    /// With a box of zeros.
    pub(super) fn new(given: Given<'a>) -> Self {
        let (zero, one) = (Vector::zeros(), Expr::one());
        let mut trace = Self {
            given,
            velocity: zero,
            force: zero,
            mass: one,
            inverse_mass: one,
            kind: one,
            is_setup: Condition::of(true),
            image_velocities: [zero; 3],
            flips_beyond: None,
            position: zero,
            cell: Value::zeros(),
            frame: Value::zeros(),
            place: zero,
            way: zero,
            constrained: None,
            closed: None,
            notes: RefCell::default(),
        };
        trace.velocity = trace.inputs(Input::Velocity);
        trace.force = trace.inputs(Input::Force);
        trace.inverse_mass = trace.input(Input::InverseMass);
        trace.mass = one / trace.inverse_mass;
        trace.kind = trace.input(Input::Kind) + one;
        trace
    }

    pub(super) fn input(&self, input: Input) -> Expr {
        let inputs = &mut self.notes.borrow_mut().inputs;
        let number = inputs.iter().position(|known| *known == input).unwrap_or(inputs.len());
        inputs.extend((number == inputs.len()).then_some(input));
        Node::Input(number.to_string()).add()
    }

    pub(super) fn inputs(&self, along: impl Fn(u8) -> Input) -> Vector<Expr> {
        [0, 1, 2].map(|axis| self.input(along(axis))).into()
    }

    /// Within the periodic sides when the step began.
    pub fn position(&self) -> Vector<Expr> {
        self.position
    }

    pub fn image(&self) -> Vector<Expr> {
        self.inputs(Input::Image).times(self.given.periodic.map(|is| Expr::of(is.into())).into())
    }

    pub fn unwrapped(&self) -> Vector<Expr> {
        self.position + self.frame.along_edges(self.image())
    }

    /// Moves the particle. Give the way itself: a difference of positions has few digits in single precision.
    pub fn shift(&mut self, by: Vector<Expr>) {
        self.position += by;
        self.way += self.frame.in_edges(by);
    }

    pub fn cell(&self) -> Prism<Expr> {
        self.cell
    }

    /// The area, in two dimensions.
    pub fn volume(&self) -> Expr {
        let size = self.cell.size;
        size.x * size.y * if self.given.dimension == 3 { size.z } else { Expr::one() }
    }

    /// Gives the box a new shape. A particle that `follows` keeps its fractions of it, and another its position.
    pub fn deform(&mut self, to: Prism<Expr>, follows: Condition) {
        let (old, frame) = (self.cell, self.frame);
        let change = to.zip(old, &mut |new, old| if new == old { Expr::zero() } else { new - old });
        // How far a point goes, as a small number by itself.
        let per_axis = glam::DVec3::AXES.map(|axis| change.along_edges(old.in_edges(Vector::of(axis))));
        let strain = |of: Vector<Expr>| per_axis[0] * of.x + per_axis[1] * of.y + per_axis[2] * of.z;
        let [x, y, z] = glam::DVec3::AXES.map(|axis| strain(frame.along_edges(Vector::of(axis))));
        let of_center = change.origin + strain(frame.origin - old.origin);
        self.frame = Prism {
            origin: frame.origin + of_center,
            size: frame.size + Vector::new(x.x, y.y, z.z),
            tilt: frame.tilt + Vector::new(y.x, z.x, z.y),
        };
        self.cell = to;
        let place = self.place + self.way;
        let carried = |[center, x, y, z]: [Vector<Expr>; 4]| center + x * place.x + y * place.y + z * place.z;
        let (moves, none) = ([of_center, x, y, z], Vector::zeros());
        self.position += Expr::select(follows, carried(moves), none);
        self.way += Expr::select(follows, none, -carried(moves.map(|one| self.frame.in_edges(one))));
    }

    /// Moves the sides of an axis that is not periodic, and no particle.
    pub fn set_sides(&mut self, axis: usize, [low, high]: [Expr; 2]) {
        let (mut origin, mut size) = (self.cell.origin.to_array(), self.cell.size.to_array());
        origin[axis] = low;
        size[axis] = high - low;
        self.cell = Prism { origin: origin.into(), size: size.into(), ..self.cell };
    }

    /// Removes the velocities along rigid bonds. Call it once, after the last kick of the first half. Rigid bonds get
    /// their lengths back after the second half by themselves.
    pub fn constrain(&mut self) {
        if !self.given.constraints.is_empty() && self.constrained.is_none() {
            let cut =
                *self.constrained.insert(Node::Call("constrain", self.velocity.to_array().into()).add());
            self.velocity = self.inputs(|axis| Input::Constrained(axis, cut.0));
        }
    }

    /// Ends the first half. Looks show the velocities, forces, positions, box and registers of this moment.
    pub fn close(&mut self) {
        self.constrain();
        self.closed = Some(self.moment());
    }

    pub(super) fn moment(&self) -> Moment {
        let Self { velocity, force, way, cell, frame, image_velocities, .. } = *self;
        let registers = self.notes.borrow().registers.iter().map(|(.., value)| *value).collect();
        Moment { velocity, force, way, cell, frame, image_velocities, registers }
    }

    /// Over all particles. Sums that do not depend on each other share a pass.
    pub fn sum(&self, term: Expr) -> Expr {
        self.sum_if(Condition::of(true), term)
    }

    /// For a sum that only some steps need. On those where it is not `due`, which is the same for all
    /// particles, it may be anything finite and its pass may be left out.
    pub fn sum_if(&self, due: Condition, term: Expr) -> Expr {
        if term == Expr::zero() { term } else { Node::Call("sum", vec![term, due.0]).add() }
    }

    /// Over all particles. Give those that do not count `Expr::of(-FAR)`.
    pub fn largest(&self, term: Expr) -> Expr {
        self.largest_if(Condition::of(true), term)
    }

    pub fn largest_if(&self, due: Condition, term: Expr) -> Expr {
        Node::Call("largest", vec![term, due.0]).add()
    }

    /// Holds for the one `eligible` particle with the largest `key`, or for none. Keys within 1e-6 count as
    /// equal, since each pass rounds in its own way, and then the lowest id wins.
    pub fn winner(&self, due: Condition, eligible: Condition, key: Expr) -> Condition {
        let (none, rank) = (Expr::of(-super::FAR), -self.input(Input::Index));
        let best = self.largest_if(due, Expr::select(eligible, key, none));
        let ties = eligible & key.at_least(best - Expr::of(1e-6) * best.abs());
        due & eligible & rank.equals(self.largest_if(due, Expr::select(ties, rank, none)))
    }

    fn force_sum(&self, number: u8) -> Expr {
        self.input(Input::ForceSum(number, self.constrained.map(|cut| cut.0)))
    }

    /// Of pairs and bonded terms at the start of the step, with the tail. A step that reads it or a virial is slower.
    pub fn potential_energy(&self) -> Expr {
        let tail = Expr::of(self.given.tail[0]) / self.volume();
        Input::ENERGIES.map(|number| self.force_sum(number)).fold(tail, |sum, part| sum + part)
    }

    /// Σ r ⊗ f of the same, and after [`Self::constrain`] of rigid bonds too.
    pub fn virial(&self) -> Symmetric<Expr> {
        self.input(Input::Tensor);
        std::array::from_fn(|k| self.virial_part(k))
    }

    /// It costs less than the whole tensor.
    pub fn virial_trace(&self) -> Expr {
        (0..self.given.dimension).fold(Expr::zero(), |sum, k| sum + self.virial_part(k))
    }

    fn virial_part(&self, k: usize) -> Expr {
        let [own, rigid] = Input::VIRIALS.map(|first| first + k as u8);
        let tail =
            if k < self.given.dimension { self.given.tail[1] / self.given.dimension as f64 } else { 0.0 };
        let rigid = self.constrained.map_or(Expr::zero(), |_| self.force_sum(rigid));
        self.force_sum(own) + rigid + Expr::of(tail) / self.volume()
    }

    /// The present value of a number that lasts. It begins as [`Given::registers`] has it, or else as `first`.
    pub fn register(&self, name: &str, first: f64) -> Expr {
        let count = self.notes.borrow().registers.len();
        if let Some((.., value)) = self.notes.borrow().registers.iter().find(|(own, ..)| own == name) {
            return *value;
        }
        let (first, value) =
            (self.given.registers.get(name).unwrap_or(&first), self.input(Input::Register(count)));
        self.notes.borrow_mut().registers.push((name.into(), *first, value));
        value
    }

    /// The same, whatever [`Given::registers`] has.
    pub fn fresh_register(&self, name: &str, first: f64) -> Expr {
        let value = self.register(name, first);
        self.notes
            .borrow_mut()
            .registers
            .iter_mut()
            .filter(|(own, ..)| own == name)
            .for_each(|own| own.1 = first);
        value
    }

    /// The value must be the same for all particles.
    pub fn set(&self, name: &str, value: Expr) {
        self.register(name, 0.0);
        let registers = &mut self.notes.borrow_mut().registers;
        registers.iter_mut().filter(|(own, ..)| own == name).for_each(|register| register.2 = value);
    }

    /// A value for looks to report beside the registers. Steps do not compute it.
    pub fn report(&self, name: &str, value: Expr) {
        self.notes.borrow_mut().readings.push((name.into(), value));
    }

    /// What has been reported under this name so far.
    pub fn reported(&self, name: &str) -> Option<Expr> {
        self.notes.borrow().readings.iter().find(|(own, _)| own == name).map(|(_, value)| *value)
    }

    /// The present value of a number that lasts for each particle. It is 0 or old under [`Self::is_setup`].
    pub fn memory(&self, name: &str) -> Expr {
        let count = self.notes.borrow().memories.len();
        if let Some((_, value)) = self.notes.borrow().memories.iter().find(|(own, _)| own == name) {
            return *value;
        }
        let value = self.input(Input::Memory(count));
        self.notes.borrow_mut().memories.push((name.into(), value));
        value
    }

    pub fn remember(&self, name: &str, value: Expr) {
        self.memory(name);
        let memories = &mut self.notes.borrow_mut().memories;
        memories.iter_mut().filter(|(own, _)| own == name).for_each(|memory| memory.1 = value);
    }

    /// One number for each particle, in order of id.
    pub fn column(&self, values: Vec<f64>) -> Expr {
        if values.iter().all(|value| *value == values[0]) {
            return Expr::of(values.first().copied().unwrap_or(0.0));
        }
        let count = self.notes.borrow().columns.len();
        self.notes.borrow_mut().columns.push(values);
        self.input(Input::Column(count))
    }

    /// The same for a truth. Asking again for the same, or for all particles or none, costs nothing.
    pub fn flag(&self, values: &[bool]) -> Condition {
        if !values.contains(&true) || !values.contains(&false) {
            return Condition::of(values.contains(&true));
        }
        let (column, bit) = self.notes.borrow_mut().place_of(values);
        let shifted = self.input(Input::Column(column)) * Expr::of(0.5f64.powi(bit as i32 + 1));
        (shifted - shifted.floor()).at_least(Expr::of(0.5))
    }

    fn random(&self, seed: u64, input: impl Fn(usize, u8) -> Input) -> [Expr; 4] {
        let stream = self.notes.borrow().seeds.len();
        self.notes.borrow_mut().seeds.push(seed);
        [0, 1, 2, 3].map(|k| self.input(input(stream, k)))
    }

    /// Four numbers between 0 and 1 for each particle, new with each call and each step.
    pub fn uniform(&self, seed: u64) -> [Expr; 4] {
        self.random(seed, Input::Uniform)
    }

    /// The same, with one draw for all particles.
    pub fn common_uniform(&self, seed: u64) -> [Expr; 4] {
        self.random(seed, Input::CommonUniform)
    }

    /// Four standard normal numbers for each particle.
    pub fn normal(&self, seed: u64) -> [Expr; 4] {
        normals(self.uniform(seed))
    }

    pub fn common_normal(&self, seed: u64) -> [Expr; 4] {
        normals(self.common_uniform(seed))
    }

    /// Ends the run with this message if it holds for any particle.
    pub fn fail_if(&self, holds: Condition, message: impl Into<String>) {
        self.notes.borrow_mut().failures.push((message.into(), holds));
    }

    /// Takes no step while this holds. It must be the same for all particles.
    pub fn halt_if(&self, holds: Condition) {
        self.notes.borrow_mut().halts.push(holds);
    }
}

impl Notes {
    /// The column and the bit of a flag.
    fn place_of(&mut self, values: &[bool]) -> (usize, usize) {
        if let Some((_, column, bit)) = self.flags.iter().find(|(known, ..)| known == values) {
            return (*column, *bit);
        }
        let (column, bit) = match self.flags.last() {
            Some((_, column, bit)) if bit + 1 < FLAGS_IN_COLUMN => (*column, bit + 1),
            _ => (self.columns.len(), 0),
        };
        self.columns.extend((bit == 0).then(|| vec![0.0; values.len()]));
        for (number, &is) in self.columns[column].iter_mut().zip(values) {
            *number += f64::from(u32::from(is) << bit);
        }
        self.flags.push((values.into(), column, bit));
        (column, bit)
    }
}

fn normals([a, b, c, d]: [Expr; 4]) -> [Expr; 4] {
    let ([a, b], [c, d]) = (crate::base::random::box_muller(a, b), crate::base::random::box_muller(c, d));
    [a, b, c, d]
}

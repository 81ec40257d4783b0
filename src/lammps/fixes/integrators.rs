//! Velocity Verlet, Brownian dynamics, and `fix move`.

use std::f64::consts::PI;
use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::act::{Act, Fix, Role, Step, extensive};
use super::formulas::{of, ones, only};
use crate::base::error::Result;
use crate::base::scalar::{Scalar, Value as _};
use crate::base::vector::Vector;
use crate::lammps::{Array, Look, Script, Shape, Value, Values, Words};
use crate::laws::print::{Condition, Expr};
use crate::particles::routine::Trace;
use crate::system::System;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Nve {
    Plain,
    /// No atom goes further than this in a step.
    Limit(f64),
    NoForce,
}

impl Nve {
    fn kick(&self, step: &mut Step, dt: Expr) {
        if *self != Self::NoForce {
            step.kick(step.inside, dt);
        }
        if let Self::Limit(way) = *self {
            let (velocity, most) = (step.trace.velocity, of(way) / step.dt());
            let is_fast = step.inside & dt.above(of(0.0)) & velocity.length_squared().above(most.squared());
            step.set_velocity(is_fast, velocity * (most / velocity.length()));
            // Each atom keeps its own count, so that steps need no sum.
            let name = step.fix.register("limited");
            let so_far = only(dt.above(of(0.0)), step.trace.memory(&name));
            step.trace.remember(&name, so_far + is_fast.number());
        }
    }
}

impl Act for Nve {
    fn role(&self) -> Role {
        Role::Integrator
    }

    fn shape(&self) -> Shape {
        extensive(matches!(self, Self::Limit(_)), None)
    }

    fn final_kick(&self, step: &mut Step) -> Result<()> {
        self.kick(step, step.last_dt());
        if let Self::Limit(_) = self {
            step.report(step.trace.sum(step.trace.memory(&step.fix.register("limited"))));
        }
        Ok(())
    }

    fn initial_integrate(&self, step: &mut Step) -> Result<()> {
        self.kick(step, step.dt());
        step.drift();
        Ok(())
    }
}

/// Overdamped motion. The velocity is merely the last move divided by the time step.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Brownian {
    temperature: f64,
    friction: f64,
    seed: u64,
    is_gaussian: bool,
}

impl Brownian {
    pub fn read(_: &mut Script, words: &mut Words, _: &mut Fix) -> Result<Self> {
        let (temperature, seed) = (words.positive("the temperature")?, words.seed()?);
        let (mut friction, mut noise) = (None, "uniform");
        while let Some(keyword) = words.optional() {
            match words.among(keyword, "the keyword", &["gamma_t", "rng"])? {
                "gamma_t" => friction = Some(words.positive(keyword)?),
                _ => noise = words.choice(keyword, &["uniform", "gaussian", "none"])?,
            }
        }
        let friction = friction.ok_or_else(|| words.error("`gamma_t` is missing"))?;
        let temperature = if noise == "none" { 0.0 } else { temperature };
        Ok(Self { temperature, friction, seed, is_gaussian: noise == "gaussian" })
    }
}

impl Act for Brownian {
    fn role(&self) -> Role {
        Role::Integrator
    }

    fn initial_integrate(&self, step: &mut Step) -> Result<()> {
        let [x, y, z, _] = match self.is_gaussian {
            true => step.trace.normal(self.seed),
            false => step.trace.uniform(self.seed).map(|uniform| (uniform - of(0.5)) * of(12f64.sqrt())),
        };
        let mobility = of(1.0 / (self.friction * step.trace.given.system.units.mvv2e()));
        let spread = (of(2.0 * self.temperature) * step.boltz() * mobility / step.dt()).sqrt();
        let noise = Vector::new(x, y, z).times(ones([true, true, step.trace.given.dimension == 3]));
        step.set_velocity(step.inside, step.trace.force * mobility + noise * spread);
        step.drift();
        Ok(())
    }
}

/// The unwrapped positions that the atoms of a group had when a fix was defined, by rising id.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Anchors(Arc<[(u64, DVec3)]>);

impl Anchors {
    pub fn new(script: &Script, fix: &Fix) -> Self {
        let atoms = script.world.system.particles.iter().zip(script.world.members(fix.group));
        Self(atoms.filter(|(_, is_in)| *is_in).map(|(atom, _)| (atom.id, atom.position)).collect())
    }

    fn of(&self, system: &System) -> Vec<Option<DVec3>> {
        let find = |id| self.0.binary_search_by_key(&id, |(id, _)| *id).ok().map(|at| self.0[at].1);
        system.particles.iter().map(|atom| find(atom.id)).collect()
    }

    /// Whether the atom has one, which those that came later do not, and where.
    pub fn traced(&self, trace: &Trace) -> (Condition, Vector<Expr>) {
        let anchors = self.of(trace.given.system);
        let part =
            |axis: usize| trace.column(anchors.iter().map(|at| at.unwrap_or_default()[axis]).collect());
        (trace.flag(&anchors.iter().map(Option::is_some).collect::<Vec<_>>()), [0, 1, 2].map(part).into())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Move {
    motion: Motion,
    anchors: Anchors,
    first_step: u64,
}

/// An axis without a value is integrated as by `fix nve`.
#[derive(Clone, Serialize, Deserialize)]
enum Motion {
    Linear([Option<f64>; 3]),
    Wiggle {
        amplitudes: [Option<f64>; 3],
        period: f64,
    },
    /// About an axis that moves with `velocity`.
    Rotate {
        velocity: DVec3,
        point: DVec3,
        axis: DVec3,
        period: f64,
    },
    Variable {
        ways: [Option<Value>; 3],
        velocities: [Option<Value>; 3],
    },
}

/// Three numbers, each of which may be `NULL`.
pub(super) fn optional_vector(words: &mut Words, unit: DVec3) -> Result<[Option<f64>; 3]> {
    let mut part =
        |unit| if words.take("NULL") { Ok(None) } else { words.real("a component").map(|x| Some(x * unit)) };
    Ok([part(unit.x)?, part(unit.y)?, part(unit.z)?])
}

pub(super) fn optional_values(words: &mut Words) -> Result<[Option<Value>; 3]> {
    let mut part = || words.value_or_null("a component");
    Ok([part()?, part()?, part()?])
}

impl Move {
    pub fn read(script: &mut Script, words: &mut Words, fix: &mut Fix) -> Result<Self> {
        let unit = script.world.length_units(words);
        let period = |words: &mut Words| {
            let period = words.real("the period")?;
            words.require(period != 0.0, "the period must not be 0").map(|()| period)
        };
        let motion = match words
            .choice("the style", &["linear", "wiggle", "rotate", "transrot", "variable"])?
        {
            "linear" => Motion::Linear(optional_vector(words, unit)?),
            "wiggle" => Motion::Wiggle { amplitudes: optional_vector(words, unit)?, period: period(words)? },
            "variable" => {
                Motion::Variable { ways: optional_values(words)?, velocities: optional_values(words)? }
            }
            style => {
                let velocity =
                    if style == "rotate" { DVec3::ZERO } else { words.vector("a velocity")? * unit };
                let point = words.vector("a coordinate")? * unit;
                let axis = words.vector("the axis")?.try_normalize();
                let axis = axis.ok_or_else(|| words.error("the axis has no length"))?;
                let is_flat = axis.x == 0.0 && axis.y == 0.0;
                words.require(script.world.dimension == 3 || is_flat, "in 2d the axis must be z")?;
                Motion::Rotate { velocity, point, axis, period: period(words)? }
            }
        };
        if words.take("units") {
            words.choice("the units", &["box", "lattice"])?;
        }
        Ok(Self { motion, anchors: Anchors::new(script, fix), first_step: script.clock.step })
    }

    /// Along each axis, the way from the anchor and the velocity, as far as they are prescribed.
    fn prescribed(&self, step: &mut Step, anchor: Vector<Expr>) -> Result<[[Option<Expr>; 2]; 3]> {
        let time = (step.number() - of(self.first_step as f64)) * step.dt();
        let phase = |period: f64| {
            let turns = time / of(period);
            (of(2.0) * (turns - turns.floor())).sin_cos_pi()
        };
        Ok(match &self.motion {
            Motion::Linear(speeds) => speeds.map(|speed| [time, of(1.0)].map(|by| Some(of(speed?) * by))),
            &Motion::Wiggle { amplitudes, period } => {
                let (sine, cosine) = phase(period);
                amplitudes.map(|size| [sine, cosine * of(2.0 * PI / period)].map(|by| Some(of(size?) * by)))
            }
            &Motion::Rotate { velocity, point, axis, period } => {
                let ((sine, cosine), axis, velocity) =
                    (phase(period), Vector::of(axis), Vector::of(velocity));
                let arm = anchor - Vector::of(point);
                let across = arm - axis * arm.dot(axis);
                let turned = across * cosine + axis.cross(across) * sine;
                let way = (turned - across + velocity * time).to_array();
                let speed = (axis.cross(turned) * of(2.0 * PI / period) + velocity).to_array();
                [0, 1, 2].map(|axis| [Some(way[axis]), Some(speed[axis])])
            }
            Motion::Variable { ways, velocities } => {
                let mut parts = [[None; 2]; 3];
                for (axis, parts) in parts.iter_mut().enumerate() {
                    for (part, value) in parts.iter_mut().zip([&ways[axis], &velocities[axis]]) {
                        *part = value.as_ref().map(|value| step.own(value)).transpose()?;
                    }
                }
                parts
            }
        })
    }

    fn kick(&self, step: &mut Step, dt: Expr) {
        let is_free = |axis: usize| match &self.motion {
            Motion::Linear(parts) | Motion::Wiggle { amplitudes: parts, .. } => parts[axis].is_none(),
            Motion::Rotate { .. } => false,
            Motion::Variable { ways, velocities } => ways[axis].is_none() && velocities[axis].is_none(),
        };
        let before = step.trace.velocity.to_array();
        step.kick(step.inside, dt);
        let after = step.trace.velocity.to_array();
        step.trace.velocity =
            [0, 1, 2].map(|axis| if is_free(axis) { after[axis] } else { before[axis] }).into();
    }
}

impl Act for Move {
    fn role(&self) -> Role {
        Role::Integrator
    }

    fn shape(&self) -> Shape {
        Shape { per_atom: Some(3), ..Shape::default() }
    }

    fn values(&self, _: &Script, _: &Fix, look: &Look) -> Result<Values> {
        let anchors = self.anchors.of(&look.atoms()?.system).into_iter();
        let each = Array::new(3, anchors.flat_map(|at| at.unwrap_or_default().to_array()));
        Ok(Values { each, ..Values::default() })
    }

    fn final_kick(&self, step: &mut Step) -> Result<()> {
        self.kick(step, step.last_dt());
        Ok(())
    }

    fn initial_integrate(&self, step: &mut Step) -> Result<()> {
        let (has_anchor, anchor) = self.anchors.traced(step.trace);
        let prescribed = self.prescribed(step, anchor)?;
        self.kick(step, step.dt());
        let back = (anchor - step.trace.unwrapped()).to_array();
        let (mut velocity, mut shift) = (step.trace.velocity.to_array(), <[Expr; 3]>::zeros());
        for (axis, [way, speed]) in prescribed.into_iter().enumerate().take(step.trace.given.dimension) {
            let way = way.map(|way| back[axis] + way);
            velocity[axis] = speed.unwrap_or(velocity[axis]);
            shift[axis] = way.unwrap_or(velocity[axis] * step.dt());
        }
        step.set_velocity(step.inside & has_anchor, velocity.into());
        step.trace.shift(only(step.inside & has_anchor, shift.into()));
        Ok(())
    }
}

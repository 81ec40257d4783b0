//! The fixes that keep a group from drifting.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::act::{Act, Fix, Role, Step, extensive};
use super::formulas::{of, ones, only, ratio, weighted_mean};
use super::temperature::axes;
use crate::base::error::Result;
use crate::base::scalar::{Scalar, Value};
use crate::base::vector::Vector;
use crate::lammps::{Group, Script, Shape, Words};
use crate::laws::dynamics::sums::outer;
use crate::laws::print::{Condition, Expr};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Momentum {
    every: u64,
    linear: [bool; 3],
    angular: bool,
    keeps_energy: bool,
}

impl Momentum {
    pub fn read(_: &mut Script, words: &mut Words, _: &mut Fix) -> Result<Self> {
        let mut all = Self {
            every: words.count("the interval")?,
            linear: [false; 3],
            angular: false,
            keeps_energy: false,
        };
        while let Some(keyword) = words.optional() {
            match words.among(keyword, "the keyword", &["linear", "angular", "rescale"])? {
                "linear" => all.linear = axes(words)?,
                "angular" => all.angular = true,
                _ => all.keeps_energy = true,
            }
        }
        words.require(all.angular || all.linear.contains(&true), "`linear` or `angular` is missing")?;
        Ok(all)
    }
}

/// The angular velocity of the group, where `arm` is from its centre of mass.
fn spin(step: &Step, due: Condition, arm: Vector<Expr>) -> Vector<Expr> {
    let weighted = arm * step.trace.mass;
    let momentum = step.sum_if(due, step.inside, weighted.cross(step.trace.velocity));
    let [xx, yy, zz, xy, xz, yz] = step.sum_if(due, step.inside, outer(weighted, arm));
    // A straight molecule has no moment of inertia about its axis, and no angular momentum either.
    let least = of(1e-12) * (xx + yy + zz);
    let a = Vector::new(yy + zz + least, -xy, -xz);
    let b = Vector::new(-xy, xx + zz + least, -yz);
    let c = Vector::new(-xz, -yz, xx + yy + least);
    let solved = Vector::new(momentum.dot(b.cross(c)), momentum.dot(c.cross(a)), momentum.dot(a.cross(b)));
    solved * ratio(of(1.0), a.dot(b.cross(c)))
}

impl Act for Momentum {
    fn role(&self) -> Role {
        Role::Other
    }

    fn end_of_step(&self, step: &mut Step) -> Result<()> {
        let (due, before) = (step.is_due(self.every), step.trace.velocity);
        let acts = due & step.inside;
        let (drift, _) = weighted_mean(step.trace, due, step.inside, before.times(ones(self.linear)));
        step.set_velocity(acts, before - drift);
        if self.angular {
            let arm = step.trace.unwrapped()
                - weighted_mean(step.trace, due, step.inside, step.trace.unwrapped()).0;
            step.set_velocity(acts, step.trace.velocity - spin(step, due, arm).cross(arm));
        }
        if self.keeps_energy {
            let energy = |velocity: Vector<Expr>| {
                step.sum_if(due, step.inside, step.trace.mass * velocity.length_squared())
            };
            let factor = ratio(energy(before), energy(step.trace.velocity)).sqrt();
            step.set_velocity(acts, step.trace.velocity * factor);
        }
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Recenter {
    aims: [Aim; 3],
    /// Whether the places are fractions of the box.
    in_fractions: bool,
    shifted: Group,
    /// The centre of mass at the start of the run.
    first: DVec3,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Aim {
    Free,
    First,
    Place(f64),
}

impl Recenter {
    pub fn read(script: &mut Script, words: &mut Words, fix: &mut Fix) -> Result<Self> {
        let in_fractions = words.remaining().windows(2).any(|pair| pair == ["units", "fraction"]);
        let unit = if in_fractions { DVec3::ONE } else { script.world.length_units(words) };
        let mut aim = |unit: f64| match () {
            () if words.take("NULL") => Ok(Aim::Free),
            () if words.take("INIT") => Ok(Aim::First),
            () => words.real("a coordinate").map(|place| Aim::Place(place * unit)),
        };
        let (aims, mut shifted) = ([aim(unit.x)?, aim(unit.y)?, aim(unit.z)?], fix.group);
        while let Some(keyword) = words.optional() {
            match words.among(keyword, "the keyword", &["shift", "units"])? {
                "shift" => shifted = script.world.group(words)?,
                _ => drop(words.choice("the units", &["box", "lattice", "fraction"])?),
            }
        }
        words.require(fix.group.count(&script.world.system) > 0, "the group has no atoms")?;
        Ok(Self { aims, in_fractions, shifted, first: DVec3::ZERO })
    }
}

impl Act for Recenter {
    fn role(&self) -> Role {
        Role::Other
    }

    fn shape(&self) -> Shape {
        extensive(true, Some(3))
    }

    fn begin(&mut self, script: &mut Script, fix: &Fix) -> Result<()> {
        let center = script.on_host(&script.look(), |trace| {
            let inside = trace.flag(&fix.group.members(trace.given.system));
            Ok(weighted_mean(trace, Condition::of(true), inside, trace.unwrapped()).0.to_array().into())
        })?;
        self.first = DVec3::from_array([0, 1, 2].map(|axis| center[axis].at(0)));
        Ok(())
    }

    fn end_of_step(&self, step: &mut Step) -> Result<()> {
        let shift: Vector<Expr> = step.get("shift", Value::zeros());
        step.report(shift.length());
        step.report_vector(shift.to_array());
        Ok(())
    }

    fn initial_integrate(&self, step: &mut Step) -> Result<()> {
        let (center, _) = weighted_mean(step.trace, Condition::of(true), step.inside, step.trace.unwrapped());
        let [center, origin, size] =
            [center, step.trace.cell().origin, step.trace.cell().size].map(Vector::to_array);
        let shift = Vector::from([0, 1, 2].map(|axis| match self.aims[axis] {
            _ if axis >= step.trace.given.dimension => of(0.0),
            Aim::Free => of(0.0),
            Aim::First => of(self.first[axis]) - center[axis],
            Aim::Place(share) if self.in_fractions => origin[axis] + of(share) * size[axis] - center[axis],
            Aim::Place(place) => of(place) - center[axis],
        }));
        step.set("shift", shift);
        let is_shifted = step.trace.flag(&self.shifted.members(step.trace.given.system));
        step.trace.shift(only(is_shifted, shift));
        Ok(())
    }
}

//! The fixes that set, add or project the force on each atom.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::act::{Act, Fix, Role, Step, extensive};
use super::formulas::{is_multiple, nearest_image, of, ones, only, ratio};
use super::integrators::{optional_values, optional_vector};
use super::thermostats::Scales;
use crate::base::error::Result;
use crate::base::scalar::Scalar;
use crate::base::units::Units;
use crate::base::vector::Vector;
use crate::lammps::{Script, Shape, Value, Words};
use crate::laws::print::Expr;
use crate::system::columns::CHARGE;

/// `setforce`, `addforce`, `aveforce` and `efield`.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Applied {
    manner: Manner,
    parts: [Option<Value>; 3],
    region: Option<String>,
    every: u64,
    /// The potential of a force that is a variable.
    energy: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Manner {
    Set,
    Average,
    Add,
    /// The same, times the charge.
    Electric,
}

/// The force on a unit of charge in a unit of electric field.
fn force_per_field(units: Units) -> f64 {
    match units {
        Units::Real => 23.060549,
        Units::Electron => 1.94469051e-10,
        _ => 1.0,
    }
}

impl Applied {
    pub fn read(script: &mut Script, words: &mut Words, fix: &mut Fix) -> Result<Self> {
        let manner = match &*fix.style {
            "setforce" => Manner::Set,
            "aveforce" => Manner::Average,
            "addforce" => Manner::Add,
            _ => Manner::Electric,
        };
        let mut all = Self { manner, parts: optional_values(words)?, region: None, every: 1, energy: None };
        words.require(!all.adds() || !all.parts.contains(&None), "it takes no `NULL`")?;
        let has_charges = manner != Manner::Electric || script.world.atom_style.has_charges;
        words.require(has_charges, "it needs an atom style with charges")?;
        while let Some(keyword) = words.optional() {
            match keyword {
                "region" => all.region = Some(script.world.region(words)?.0.into()),
                "every" if manner == Manner::Add => all.every = words.count("the interval")?,
                "energy" if all.adds() => all.energy = Some(words.value("the energy")?),
                _ => return Err(words.unsupported(keyword)),
            }
        }
        Ok(all)
    }

    fn adds(&self) -> bool {
        matches!(self.manner, Manner::Add | Manner::Electric)
    }
}

impl Act for Applied {
    fn role(&self) -> Role {
        if self.adds() { Role::Potential } else { Role::Force }
    }

    fn shape(&self) -> Shape {
        extensive(self.adds(), Some(3))
    }

    fn post_force(&self, step: &mut Step) -> Result<()> {
        let (acts, before) = (step.within(&self.region)?, step.trace.force);
        let mut given = [None; 3];
        for (given, part) in given.iter_mut().zip(&self.parts) {
            *given = part.as_ref().map(|part| step.own(part)).transpose()?;
        }
        let mut reported = step.sum(acts, before);
        if !self.adds() {
            let mean = match self.manner {
                Manner::Average => (reported * ratio(of(1.0), step.sum(acts, of(1.0)))).to_array(),
                _ => [of(0.0); 3],
            };
            let part = |axis: usize| given[axis].map_or(before.to_array()[axis], |given| given + mean[axis]);
            step.trace.force = Expr::select(acts, [0, 1, 2].map(part).into(), before);
            step.report_vector(reported.to_array());
            return Ok(());
        }
        let mut force: Vector<Expr> = given.map(|part| part.unwrap_or(of(0.0))).into();
        if self.manner == Manner::Electric {
            let system = step.trace.given.system;
            let charge = step.trace.column(system.columns.get(CHARGE).unwrap_or_default().into());
            force = force * (charge * of(force_per_field(system.units)));
            reported = step.sum(acts, force);
        }
        let is_constant = self.parts.iter().all(|part| matches!(part, Some(Value::Number(_))));
        let energy = match &self.energy {
            Some(energy) => step.own(energy)?,
            None if is_constant => -force.dot(step.trace.unwrapped()),
            None if step.script.clock.is_minimizing => {
                return Err(crate::base::error::Error::input(
                    "a variable force needs `energy` in a minimisation",
                ));
            }
            None => of(0.0),
        };
        let now = acts & is_multiple(step.number(), self.every);
        step.add_force(now, force);
        step.add_virial(now, step.trace.unwrapped(), force);
        step.report(step.sum(acts, energy));
        step.report_vector(reported.to_array());
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Gravity {
    acceleration: Value,
    direction: Direction,
}

/// Angles are in degrees.
#[derive(Clone, Serialize, Deserialize)]
enum Direction {
    Chute(Value),
    Spherical { azimuth: Value, polar: Value },
    Vector([Value; 3]),
}

pub(super) fn values(words: &mut Words, what: &str) -> Result<[Value; 3]> {
    Ok([words.value(what)?, words.value(what)?, words.value(what)?])
}

impl Gravity {
    pub fn read(_: &mut Script, words: &mut Words, _: &mut Fix) -> Result<Self> {
        let acceleration = words.value("the magnitude")?;
        let direction = match words.choice("the style", &["chute", "spherical", "vector"])? {
            "chute" => Direction::Chute(words.value("the angle")?),
            "spherical" => {
                Direction::Spherical { azimuth: words.value("phi")?, polar: words.value("theta")? }
            }
            _ => Direction::Vector(values(words, "a component")?),
        };
        Ok(Self { acceleration, direction })
    }
}

impl Act for Gravity {
    fn role(&self) -> Role {
        Role::Potential
    }

    fn shape(&self) -> Shape {
        extensive(true, None)
    }

    fn post_force(&self, step: &mut Step) -> Result<()> {
        // LAMMPS's gravity rests while it minimises.
        if step.script.clock.is_minimizing {
            return Ok(());
        }
        let is_flat = step.trace.given.dimension == 2;
        let towards = |azimuth: Expr, polar: Expr| {
            let [(y, x), (across, up)] = [azimuth, polar].map(|degrees| (degrees / of(180.0)).sin_cos_pi());
            if is_flat { Vector::new(across, up, of(0.0)) } else { Vector::new(across * x, across * y, up) }
        };
        let direction = match &self.direction {
            Direction::Chute(angle) => towards(of(0.0), of(180.0) - step.common(angle)?),
            Direction::Spherical { azimuth, polar } => towards(step.common(azimuth)?, step.common(polar)?),
            Direction::Vector([x, y, z]) => {
                let vector = Vector::new(step.common(x)?, step.common(y)?, step.common(z)?);
                let vector = vector.times(ones([true, true, !is_flat]));
                vector * ratio(of(1.0), vector.length())
            }
        };
        let weight = direction * step.common(&self.acceleration)? * step.mass();
        step.add_force(step.inside, weight);
        step.report(step.sum(step.inside, -weight.dot(step.trace.position())));
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Viscous {
    friction: f64,
    scales: Scales,
}

impl Viscous {
    pub fn read(script: &mut Script, words: &mut Words, _: &mut Fix) -> Result<Self> {
        let mut all = Self { friction: words.real("gamma")?, scales: Scales::default() };
        while words.take("scale") {
            all.scales.read(script, words)?;
        }
        Ok(all)
    }
}

impl Act for Viscous {
    fn role(&self) -> Role {
        Role::Force
    }

    fn post_force(&self, step: &mut Step) -> Result<()> {
        let friction = self.scales.traced(step, |scale| -scale * self.friction);
        step.add_force(step.inside, step.trace.velocity * friction);
        Ok(())
    }
}

/// `lineforce` keeps the part of the force along a direction, and `planeforce` the rest.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Projection {
    direction: DVec3,
    is_line: bool,
}

impl Projection {
    pub fn read(_: &mut Script, words: &mut Words, fix: &mut Fix) -> Result<Self> {
        let direction = words.vector("the direction")?.try_normalize();
        let direction = direction.ok_or_else(|| words.error("the direction has no length"))?;
        Ok(Self { direction, is_line: fix.style == "lineforce" })
    }
}

impl Act for Projection {
    fn role(&self) -> Role {
        Role::Force
    }

    fn post_force(&self, step: &mut Step) -> Result<()> {
        let (force, direction) = (step.trace.force, Vector::of(self.direction));
        let along = direction * force.dot(direction);
        step.trace.force = Expr::select(step.inside, if self.is_line { along } else { force - along }, force);
        Ok(())
    }
}

/// A force of one size towards a point, on atoms that are not near it yet.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Drag {
    point: [Option<f64>; 3],
    force: f64,
    near: f64,
}

impl Drag {
    pub fn read(_: &mut Script, words: &mut Words, _: &mut Fix) -> Result<Self> {
        let point = optional_vector(words, DVec3::ONE)?;
        Ok(Self { point, force: words.real("the force")?, near: words.not_negative("delta")? })
    }
}

impl Act for Drag {
    fn role(&self) -> Role {
        Role::Other
    }

    fn shape(&self) -> Shape {
        extensive(false, Some(3))
    }

    fn post_force(&self, step: &mut Step) -> Result<()> {
        let point: Vector<Expr> = self.point.map(|part| of(part.unwrap_or(0.0))).into();
        let way = (point - step.trace.position()).times(ones(self.point.map(|part| part.is_some())));
        let way = nearest_image(step.trace, way);
        let force = only(way.length().above(of(self.near)), way * (of(self.force) / way.length()));
        step.add_force(step.inside, force);
        step.report_vector(step.sum(step.inside, force).to_array());
        Ok(())
    }
}

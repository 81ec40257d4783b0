//! The fixes that drive a flux of heat or of momentum.

use serde::{Deserialize, Serialize};

use super::act::{Act, Fix, Role, Step, intensive};
use super::formulas::{of, ones, only, ratio, weighted_mean};
use super::temperature::axis;
use crate::base::error::Result;
use crate::base::scalar::Scalar;
use crate::lammps::{Script, Shape, Value, Words};
use crate::laws::print::{Condition, Expr};

/// Each swap takes passes of its own over the atoms.
const MOST_SWAPS: usize = 20;

/// `fix heat` and `fix ehex` scale the velocities about those of the centre of mass.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Heat {
    every: u64,
    power: Value,
    region: Option<String>,
    is_ehex: bool,
    /// Whether positions get the correction of third order that keeps the energy from drifting.
    corrects: bool,
}

impl Heat {
    pub fn read(script: &mut Script, words: &mut Words, fix: &mut Fix) -> Result<Self> {
        let (every, power, is_ehex) =
            (words.count("the interval")?, words.value("the flux")?, fix.style == "ehex");
        let mut all = Self { every, power, region: None, is_ehex, corrects: is_ehex };
        while let Some(keyword) = words.optional() {
            match keyword {
                "region" => all.region = Some(script.world.region(words)?.0.into()),
                "hex" if is_ehex => all.corrects = false,
                _ => return Err(words.unsupported(keyword)),
            }
        }
        Ok(all)
    }
}

impl Act for Heat {
    fn role(&self) -> Role {
        Role::Other
    }

    fn shape(&self) -> Shape {
        intensive(true, None)
    }

    fn end_of_step(&self, step: &mut Step) -> Result<()> {
        let (due, velocity, dt) = (step.is_due(self.every), step.trace.velocity, step.dt());
        let counts = match &self.region {
            Some(name) if self.is_ehex => {
                step.inside & step.script.traced_region(name, step.trace)?.contains(step.trace.position())
            }
            region => step.within(region)?,
        };
        let (drift, mass) = weighted_mean(step.trace, due, counts, velocity);
        let twice = step.sum_if(due, counts, step.trace.mass * velocity.length_squared());
        let kinetic = of(0.5) * (twice - mass * drift.length_squared());
        let power = of(self.every as f64)
            * if self.is_ehex { step.common(&self.power)? } else { step.own(&self.power)? };
        let scale = (of(1.0) + ratio(power * dt, kinetic)).max(of(0.0)).sqrt();
        step.fail_if(due & kinetic.at_most(of(0.0)), "there are no atoms with thermal motion to scale");
        step.fail_if(
            due & counts & (kinetic + power * dt).below(of(0.0)),
            "the kinetic energy would be negative",
        );

        if self.corrects {
            let force = step.trace.force;
            let all_forces = step.sum_if(due, counts, force);
            let work = step.sum_if(due, counts, force.dot(velocity)) - drift.dot(all_forces);
            let rate = ratio(power, kinetic);
            let along_velocity = of(0.5) * rate * ratio(power / of(48.0) + work / of(6.0), kinetic);
            let acceleration = force * step.trace.inverse_mass - all_forces * ratio(of(1.0), mass);
            let error = (velocity - drift) * along_velocity - acceleration * (rate / of(12.0));
            step.trace.shift(only(due & counts, error * -(dt * dt * dt)));
        }
        let (gain, mean_scale) = match step.is_per_atom(&self.power)? {
            true => {
                let mean = ratio(step.sum_if(due, counts, scale), step.sum_if(due, counts, of(1.0)));
                (weighted_mean(step.trace, due, counts, velocity * (scale - of(1.0))).0, mean)
            }
            false => (drift * (scale - of(1.0)), scale),
        };
        step.set_velocity(due & counts, velocity * scale - gain);
        let last = Expr::select(due, mean_scale, step.get("scale", of(1.0)));
        step.set("scale", last);
        step.report(last);
        Ok(())
    }
}

/// Müller-Plathe's method: atoms of the first slab and of the middle one collide elastically, however far apart.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Swap {
    every: u64,
    /// The axis of the momentum for `fix viscosity`. `fix thermal/conductivity` swaps all of it.
    momentum: Option<usize>,
    across: usize,
    slabs: u32,
    swaps: usize,
    /// The speed of the atoms to swap, if not the highest.
    speed: Option<f64>,
}

impl Swap {
    pub fn read(script: &mut Script, words: &mut Words, fix: &mut Fix) -> Result<Self> {
        let every = words.count("the interval")?;
        let momentum = (fix.style == "viscosity").then(|| axis(script, words)).transpose()?;
        let (across, slabs): (_, u32) = (axis(script, words)?, words.count("the number of bins")?);
        words.require(slabs > 2 && slabs.is_multiple_of(2), "the number of bins must be even and above 2")?;
        let mut all = Self { every, momentum, across, slabs, swaps: 1, speed: None };
        while let Some(keyword) = words.optional() {
            match keyword {
                "swap" => all.swaps = words.count("the number of swaps")?,
                "vtarget" if momentum.is_some() && words.take("INF") => all.speed = None,
                "vtarget" if momentum.is_some() => all.speed = Some(words.positive(keyword)?),
                _ => return Err(words.unsupported(keyword)),
            }
        }
        words.require(all.swaps <= MOST_SWAPS, format_args!("there can be up to {MOST_SWAPS} swaps"))?;
        Ok(all)
    }
}

impl Act for Swap {
    fn role(&self) -> Role {
        Role::Other
    }

    fn shape(&self) -> Shape {
        intensive(true, None)
    }

    fn end_of_step(&self, step: &mut Step) -> Result<()> {
        let (due, cell, mass) = (step.is_due(self.every), step.trace.cell(), step.trace.mass);
        let height = (step.trace.position() - cell.origin).to_array()[self.across];
        let slab = (height * (of(self.slabs.into()) / cell.size.to_array()[self.across])).floor();
        let axes = ones([0, 1, 2].map(|axis| self.momentum.is_none_or(|own| own == axis)));
        let velocity = step.trace.velocity.times(axes);
        // For each slab: which atoms may be taken, and how much they are wanted.
        let mut choices = [(0, 1.0), (self.slabs / 2, -1.0)].map(|(number, sign)| {
            let is_in = step.inside & slab.equals(of(number.into()));
            let speed = of(sign) * velocity.dot(axes);
            match self.momentum {
                None => (is_in, of(sign) * mass * velocity.length_squared()),
                Some(_) => (
                    is_in & speed.at_least(of(0.0)),
                    self.speed.map_or(speed, |aim| -(speed - of(aim)).abs()),
                ),
            }
        });
        let mut moved = of(0.0);
        for _ in 0..self.swaps {
            let pair: [Condition; 2] = choices.map(|(eligible, key)| step.trace.winner(due, eligible, key));
            let [(first, first_mass), (second, second_mass)] =
                pair.map(|is| weighted_mean(step.trace, due, is, velocity));
            let swaps = due & first_mass.min(second_mass).above(of(0.0));
            let center =
                (first * first_mass + second * second_mass) * ratio(of(1.0), first_mass + second_mass);
            step.set_velocity(
                swaps & (pair[0] | pair[1]),
                step.trace.velocity + (center - velocity) * of(2.0),
            );
            let gained = (center - second) * (of(2.0) * second_mass);
            moved += only(
                swaps,
                match self.momentum {
                    None => gained.dot(center),
                    Some(_) => -gained.dot(axes) / of(step.trace.given.system.units.mvv2e()),
                },
            );
            choices = [0, 1].map(|end| (choices[end].0 & !pair[end], choices[end].1));
        }
        step.tally(moved);
        Ok(())
    }
}

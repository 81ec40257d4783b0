//! The command `velocity`.

use glam::{DMat3, DVec3};

use super::displace::Ramp;
use super::wording::skip_units;
use crate::base::error::{Error, Result};
use crate::base::random::park_miller::ParkMiller;
use crate::lammps::{Group, Script, Temperature, Value, Words, World};

enum Change {
    Create { temperature: f64, seed: u64 },
    Scale(f64),
    Set([Option<Value>; 3]),
    Ramp(Ramp),
    ZeroLinear,
    ZeroAngular,
}

struct Keywords {
    is_gaussian: bool,
    adds: bool,
    removes_drift: bool,
    removes_rotation: bool,
    /// The compute that measures it.
    temperature: Option<Temperature>,
    keeps_bias: bool,
    /// The word after `loop`.
    order: &'static str,
}

impl World {
    /// Over these atoms, of what `part` makes of the position and the velocity of each.
    fn mass_weighted(&self, members: &[usize], part: impl Fn(DVec3, DVec3) -> DVec3) -> DVec3 {
        let atoms = members.iter().map(|&index| &self.system.particles[index]);
        atoms.map(|atom| self.system.mass(atom) * part(atom.position, atom.velocity)).sum()
    }

    fn remove_drift(&mut self, members: &[usize]) {
        let drift = self.mass_weighted(members, |_, velocity| velocity)
            / self.mass_weighted(members, |_, _| DVec3::ONE);
        members.iter().for_each(|&index| self.system.particles[index].velocity -= drift);
    }

    fn remove_rotation(&mut self, members: &[usize]) {
        let middle = self.mass_weighted(members, |position, _| position)
            / self.mass_weighted(members, |_, _| DVec3::ONE);
        let [x, y, z] = DVec3::AXES
            .map(|axis| self.mass_weighted(members, |at, _| (at - middle).cross(axis.cross(at - middle))));
        let (size, momentum) =
            (x.x + y.y + z.z, self.mass_weighted(members, |at, velocity| (at - middle).cross(velocity)));
        if size > 0.0 {
            // Atoms on one line have no inertia about it, and the same about all axes across it.
            let inertia = DMat3::from_cols(x, y, z) / size;
            let turning =
                if inertia.determinant() > 1e-12 { inertia.inverse() * momentum } else { 2.0 * momentum }
                    / size;
            for &index in members {
                let atom = &mut self.system.particles[index];
                atom.velocity -= turning.cross(atom.position - middle);
            }
        }
    }

    /// With LAMMPS's random numbers. They have yet to be scaled.
    fn draw_velocities(&mut self, marks: &[bool], seed: u64, keywords: &Keywords) {
        let (mut random, order) = match keywords.order {
            "local" => (ParkMiller::new(seed).after(100), self.order()),
            _ => (ParkMiller::new(seed), (0..marks.len()).collect()),
        };
        for index in order.into_iter().filter(|&index| marks[index] || keywords.order == "all") {
            if keywords.order == "geom" {
                random = ParkMiller::at(seed, self.wrapped(index).0);
            }
            let parts =
                [(); 3].map(|()| if keywords.is_gaussian { random.normal() } else { random.uniform() - 0.5 });
            let velocity = DVec3::from(parts) / self.system.mass(&self.system.particles[index]).sqrt();
            if marks[index] {
                self.system.particles[index].velocity =
                    if self.dimension == 3 { velocity } else { velocity.with_z(0.0) };
            }
        }
    }

    fn velocities(&self) -> Vec<DVec3> {
        self.system.particles.iter().map(|atom| atom.velocity).collect()
    }

    fn set_velocities(&mut self, members: &[usize], new: impl Fn(usize, DVec3) -> DVec3) {
        for &index in members {
            let velocity = &mut self.system.particles[index].velocity;
            *velocity = new(index, *velocity);
        }
    }
}

impl Script {
    fn velocity_keywords(&self, words: &mut Words) -> Result<Keywords> {
        let mut all = Keywords {
            is_gaussian: false,
            adds: false,
            removes_drift: true,
            removes_rotation: false,
            temperature: None,
            keeps_bias: false,
            order: "all",
        };
        while words.peek().is_some() {
            match words
                .choice("the keyword", &["dist", "sum", "mom", "rot", "temp", "bias", "loop", "units"])?
            {
                "dist" => {
                    all.is_gaussian =
                        words.choice("the distribution", &["uniform", "gaussian"])? == "gaussian"
                }
                "sum" => all.adds = words.flag("sum")?,
                "mom" => all.removes_drift = words.flag("mom")?,
                "rot" => all.removes_rotation = words.flag("rot")?,
                "temp" => {
                    let compute = self.computes.temperature(words.word("the compute")?);
                    all.temperature = Some(compute.map_err(|error| words.error(error))?.clone());
                }
                "bias" => all.keeps_bias = words.flag("bias")?,
                "loop" => all.order = words.choice("the loop", &["all", "local", "geom"])?,
                _ => skip_units(words)?,
            }
        }
        let has_bias = all.temperature.as_ref().is_some_and(Temperature::has_bias);
        words
            .require(has_bias || !all.keeps_bias, "`bias yes` needs `temp` with a compute that has a bias")?;
        Ok(all)
    }

    /// What takes the velocities to the `wanted` temperature.
    fn factor(&self, compute: &Temperature, wanted: f64) -> Result<f64> {
        match compute.values(self, &self.look())?.scalar {
            found if found > 0.0 => Ok((wanted / found).sqrt()),
            _ if wanted == 0.0 => Ok(0.0),
            _ => Err(Error::input("the temperature is 0, so no scaling can change it")),
        }
    }

    fn change_velocities(&mut self, change: Change, group: Group, keywords: &Keywords) -> Result<()> {
        let (marks, old, plain) =
            (self.world.members(group), self.world.velocities(), Temperature::of_group(group));
        let members: Vec<usize> = self.world.order().into_iter().filter(|&index| marks[index]).collect();
        let compute = keywords.temperature.as_ref().unwrap_or(&plain);
        let thermal =
            keywords.keeps_bias.then(|| compute.thermal_velocities(self, &self.look())).transpose()?;
        let bias = |index: usize| thermal.as_ref().map_or(DVec3::ZERO, |thermal| old[index] - thermal[index]);
        let kept = |index: usize| if keywords.adds { old[index] } else { DVec3::ZERO };
        match change {
            Change::Create { temperature, seed } => {
                self.world.draw_velocities(&marks, seed, keywords);
                if keywords.removes_drift {
                    self.world.remove_drift(&members);
                }
                if keywords.removes_rotation {
                    self.world.remove_rotation(&members);
                }
                let factor = self.factor(if keywords.keeps_bias { &plain } else { compute }, temperature)?;
                let axes = if keywords.keeps_bias { compute.counted_axes() } else { DVec3::ONE };
                self.world
                    .set_velocities(&members, |index, own| own * factor * axes + bias(index) + kept(index));
            }
            Change::Scale(temperature) => {
                let factor = self.factor(compute, temperature)?;
                self.world.set_velocities(&members, |index, own| (own - bias(index)) * factor + bias(index));
            }
            Change::Set(parts) => {
                // All are evaluated before any is set, since a variable may read the velocities.
                let values = |part: &Value| match part {
                    Value::Number(number) => Ok(vec![*number; marks.len()]),
                    Value::Variable(name) => self.variable_atoms(name, &self.look()),
                };
                let parts: Vec<_> =
                    parts.iter().map(|part| part.as_ref().map(values).transpose()).collect::<Result<_>>()?;
                self.world.set_velocities(&members, |index, own| {
                    [0, 1, 2]
                        .map(|axis| {
                            parts[axis].as_ref().map_or(own[axis], |part| part[index] + kept(index)[axis])
                        })
                        .into()
                });
            }
            Change::Ramp(ramp) => {
                let places = self.world.places();
                self.world.set_velocities(&members, |index, mut own| {
                    own[ramp.axis] = ramp.at(places[index]) + kept(index)[ramp.axis];
                    own
                });
            }
            Change::ZeroLinear => self.world.remove_drift(&members),
            Change::ZeroAngular => self.world.remove_rotation(&members),
        }
        Ok(())
    }

    pub(super) fn velocity(&mut self, words: &mut Words) -> Result<()> {
        self.world.require_masses(words)?;
        words.require(
            !self.world.system.particles.is_empty(),
            "there are no atoms; `create_atoms` or `read_data` makes them",
        )?;
        let (group, units) = (self.world.group(words)?, self.world.length_units(words));
        let change = match words.choice("the style", &["create", "scale", "set", "ramp", "zero"])? {
            "create" => {
                Change::Create { temperature: words.not_negative("the temperature")?, seed: words.seed()? }
            }
            "scale" => Change::Scale(words.not_negative("the temperature")?),
            "set" => {
                let mut part = |unit: f64| -> Result<Option<Value>> {
                    Ok(match words.value_or_null("a velocity")? {
                        Some(Value::Number(number)) => Some(Value::Number(number * unit)),
                        // No lattice scales a variable.
                        other => other,
                    })
                };
                Change::Set([part(units.x)?, part(units.y)?, part(units.z)?])
            }
            "ramp" => Change::Ramp(Ramp::read(words, ["vx", "vy", "vz"], units)?),
            _ if words.choice("the momentum", &["linear", "angular"])? == "linear" => Change::ZeroLinear,
            _ => Change::ZeroAngular,
        };
        let leaves_plane = match &change {
            Change::Set([_, _, z]) => z.as_ref().is_some_and(|z| *z != Value::Number(0.0)),
            Change::Ramp(ramp) => ramp.axis == 2,
            _ => false,
        };
        words
            .require(self.world.dimension == 3 || !leaves_plane, "in two dimensions nothing moves along z")?;
        let keywords = self.velocity_keywords(words)?;
        self.change_velocities(change, group, &keywords).map_err(|error| words.error(error))?;
        self.world.validate(words)
    }
}

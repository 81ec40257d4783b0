//! The fixes that watch a value from the host: `halt` and `controller`.

use serde::{Deserialize, Serialize};

use super::act::{Act, Fix, Intervention, Role, intensive};
use crate::base::error::{Error, Result};
use crate::lammps::{Look, Provider, Script, Shape, Value, Values, Words, general};

/// The next multiple of `every` after `step`, put off by `delay`.
pub(super) fn after(step: u64, every: u64, delay: u64) -> u64 {
    step.checked_sub(delay).map_or(0, |step| step / every + 1).saturating_mul(every).saturating_add(delay)
}

/// A number that is read every so many steps.
#[derive(Clone, Serialize, Deserialize)]
struct Watched {
    every: u64,
    /// Such as `c_ID[2]`.
    name: String,
    /// 1 if it comes from a fix such as `ave/time`, which takes its turn after ours.
    delay: u64,
}

impl Watched {
    fn new(script: &Script, every: u64, name: &str) -> Self {
        let ids = match name.split_once('_') {
            Some(("v", name)) => script.fixes_read_by(&Value::Variable(name.into())),
            Some(("f", rest)) => rest.split('[').take(1).map(Into::into).collect(),
            _ => Vec::new(),
        };
        Self { every, name: name.into(), delay: ids.iter().any(|id| script.fixes.is_recorder(id)).into() }
    }

    fn is_due(&self, script: &Script) -> bool {
        let step = script.clock.step.saturating_sub(self.delay);
        step > script.clock.first && step.is_multiple_of(self.every)
    }

    fn value(&self, script: &Script, look: &Look) -> Result<f64> {
        let (name, index) = self.name.split_once('[').unwrap_or((&self.name, ""));
        let provider = match name.split_once('_') {
            Some(("v", name)) => return script.variable(name, look),
            Some(("c", id)) => Provider::Compute(id),
            Some(("f", id)) => Provider::Fix(id),
            _ => {
                return Err(Error::input(format!(
                    "`{name}` is not supported; it must begin with c_, f_ or v_"
                )));
            }
        };
        let (shape, values) = (script.shape_of(provider)?, script.values_of(look, provider)?);
        let element =
            || values.vector.get(index.strip_suffix(']')?.parse::<usize>().ok()?.checked_sub(1)?).copied();
        let value = if index.is_empty() { shape.scalar.then_some(values.scalar) } else { element() };
        value.ok_or_else(|| Error::input(format!("{provider} has no value `{}`", self.name)))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Halt {
    watched: Watched,
    operator: String,
    limit: f64,
    /// `hard`, `soft` or `continue`.
    error: String,
    tells: bool,
}

impl Halt {
    pub fn read(script: &mut Script, words: &mut Words, _: &mut Fix) -> Result<Self> {
        let (every, name) = (words.count("the interval")?, words.word("the attribute")?);
        match name.strip_prefix("v_") {
            Some(name) => drop(script.variable_kind(name).map_err(|error| words.error(error))?),
            None => drop(words.among(name, "the attribute", &["bondmax", "tlimit"])?),
        }
        let operator = words.choice("the operator", &["<", "<=", ">", ">=", "==", "!=", "|^"])?.into();
        let (watched, limit) = (Watched::new(script, every, name), words.real("the value")?);
        let mut all = Self { watched, operator, limit, error: "soft".into(), tells: true };
        while let Some(keyword) = words.optional() {
            match words.among(keyword, "the keyword", &["error", "message"])? {
                "error" => all.error = words.choice(keyword, &["hard", "soft", "continue"])?.into(),
                _ => all.tells = words.flag(keyword)?,
            }
        }
        Ok(all)
    }
}

fn longest_bond(script: &Script, look: &Look) -> Result<f64> {
    let system = &look.atoms()?.system;
    let lengths = system.topology.bonds.iter().map(|bond| {
        let [a, b] = bond.members.map(|end| system.particles[end as usize].position);
        script.world.boundary.nearest_image(&system.cell(), a - b).length()
    });
    Ok(lengths.fold(0.0, f64::max))
}

impl Act for Halt {
    fn role(&self) -> Role {
        Role::Bystander
    }

    fn next_intervention(&self, script: &Script) -> u64 {
        after(script.clock.step, self.watched.every, self.watched.delay)
    }

    fn intervene(&mut self, script: &mut Script, fix: &Fix, look: &Look) -> Result<Intervention> {
        if !self.watched.is_due(script) {
            return Ok(Intervention::default());
        }
        let value = match &*self.watched.name {
            "bondmax" => longest_bond(script, look)?,
            "tlimit" => look.totals.seconds,
            _ => self.watched.value(script, look)?,
        };
        let halts = match &*self.operator {
            "<" => value < self.limit,
            "<=" => value <= self.limit,
            ">" => value > self.limit,
            ">=" => value >= self.limit,
            "==" => value == self.limit,
            "!=" => value != self.limit,
            _ => (value == 0.0) != (self.limit == 0.0),
        };
        if halts {
            let (step, value) = (script.clock.step, general(value, 15));
            let message = format!("`{}` halts the run at step {step}, where its value is {value}", fix.id);
            if self.error == "hard" {
                return Err(Error::run(message));
            }
            if self.tells {
                script.say(&format!("{message}\n"));
            }
            script.fixes.has_timed_out |= self.error == "soft";
        }
        Ok(Intervention { halts, ..Intervention::default() })
    }
}

/// A PID controller, which steers a variable of the style `internal`.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Controller {
    watched: Watched,
    /// Proportional, integral and derivative, each times alpha.
    gains: [f64; 3],
    setpoint: f64,
    steered: String,
    control: f64,
    /// The last error, and the sum of all.
    errors: Option<[f64; 2]>,
    terms: [f64; 3],
    /// The step from which the forces feel the latest change.
    takes_effect: Option<u64>,
}

impl Controller {
    pub fn read(script: &mut Script, words: &mut Words, _: &mut Fix) -> Result<Self> {
        let (every, alpha) = (words.count("the interval")?, words.real("alpha")?);
        let gains = (words.vector("a gain")? * alpha).to_array();
        let watched = Watched::new(script, every, words.word("the process variable")?);
        let (setpoint, steered) = (words.real("the setpoint")?, words.word("the control variable")?);
        words.require(
            script.variables.is_internal(steered),
            "the control variable must be of the style `internal`",
        )?;
        let control = script.variable(steered, &script.look()).map_err(|error| words.error(error))?;
        let steered = steered.into();
        Ok(Self {
            watched,
            gains,
            setpoint,
            steered,
            control,
            errors: None,
            terms: [0.0; 3],
            takes_effect: None,
        })
    }
}

impl Act for Controller {
    fn role(&self) -> Role {
        Role::Bystander
    }

    fn shape(&self) -> Shape {
        intensive(false, Some(3))
    }

    fn values(&self, _: &Script, _: &Fix, _: &Look) -> Result<Values> {
        Ok(Values { vector: self.terms.into(), ..Values::default() })
    }

    fn next_intervention(&self, script: &Script) -> u64 {
        let pending = self.takes_effect.filter(|step| *step > script.clock.step);
        pending.unwrap_or(after(script.clock.step, self.watched.every, self.watched.delay))
    }

    fn intervene(&mut self, script: &mut Script, _: &Fix, look: &Look) -> Result<Intervention> {
        let step = script.clock.step;
        let mut routine = self.takes_effect == Some(step);
        if self.watched.is_due(script) && !script.clock.is_minimizing {
            let error = self.watched.value(script, look)? - self.setpoint;
            let [change, sum] = self.errors.map_or([0.0, error], |[last, sum]| [error - last, sum + error]);
            let (time, [p, i, d]) = (self.watched.every as f64 * script.clock.dt, self.gains);
            self.errors = Some([error, sum]);
            self.terms = [-p * time * error, -i * time * time * sum, -d * change];
            self.control += self.terms.iter().sum::<f64>();
            script.variables.set_internal(&self.steered, self.control);
            self.takes_effect = Some(step + 1 - self.watched.delay);
            routine |= self.watched.delay > 0;
        }
        Ok(Intervention { routine, ..Intervention::default() })
    }
}

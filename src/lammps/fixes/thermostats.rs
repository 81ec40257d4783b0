//! The thermostats that move no atom: Langevin's, and those that rescale velocities.

use serde::{Deserialize, Serialize};

use super::act::{Act, Fix, Role, Step, extensive};
use super::formulas::{of, ones, only, ratio};
use super::temperature::{Temperature, Thermal};
use crate::base::error::Result;
use crate::base::scalar::Scalar;
use crate::base::vector::Vector;
use crate::lammps::{Script, Shape, Value, Words, one_type};
use crate::laws::noise::try_chi_squared;
use crate::laws::print::{Condition, Expr};

/// A temperature that ramps, or a variable.
#[derive(Clone, Serialize, Deserialize)]
struct Target(Value, f64);

impl Target {
    fn read(words: &mut Words) -> Result<Self> {
        let (start, stop) = (words.value("a temperature")?, words.real("a temperature")?);
        let is_negative = matches!(start, Value::Number(start) if start.min(stop) < 0.0);
        words.require(!is_negative, "a temperature must not be negative").map(|()| Self(start, stop))
    }

    /// Times Boltzmann's constant.
    fn kt(&self, step: &mut Step, may_be_per_atom: bool) -> Result<Expr> {
        let temperature = match self.0 {
            Value::Number(start) => return Ok((of(start) + step.ramp() * of(self.1 - start)) * step.boltz()),
            _ if may_be_per_atom => step.own(&self.0)?,
            _ => step.common(&self.0)?,
        };
        step.fail_if(step.inside & temperature.below(of(0.0)), "the variable gives a negative temperature");
        Ok(temperature * step.boltz())
    }
}

/// A factor for each of some types, from the keyword `scale`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Scales(Vec<(u32, f64)>);

impl Scales {
    pub fn read(&mut self, script: &Script, words: &mut Words) -> Result<()> {
        self.0.push((one_type(words, &script.world.types[0])?, words.not_negative("the ratio")?));
        Ok(())
    }

    pub fn traced(&self, step: &Step, factor: impl Fn(f64) -> f64) -> Expr {
        self.0.iter().fold(of(factor(1.0)), |other, &(kind, scale)| {
            Expr::select(step.trace.kind.equals(of(f64::from(kind) + 1.0)), of(factor(scale)), other)
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Langevin {
    target: Target,
    damping: f64,
    seed: u64,
    scales: Scales,
    tallies: bool,
    /// Whether the random forces add up to nothing.
    is_balanced: bool,
}

impl Langevin {
    pub fn read(script: &mut Script, words: &mut Words, _: &mut Fix) -> Result<Self> {
        let (target, damping, seed) = (Target::read(words)?, words.positive("the damping")?, words.seed()?);
        let mut all =
            Self { target, damping, seed, scales: Scales::default(), tallies: false, is_balanced: false };
        while let Some(keyword) = words.optional() {
            match keyword {
                "scale" => all.scales.read(script, words)?,
                "tally" => all.tallies = words.flag(keyword)?,
                "zero" => all.is_balanced = words.flag(keyword)?,
                "gjf" | "omega" | "angmom" => drop(words.choice(keyword, &["no"])?),
                _ => return Err(words.unsupported(keyword)),
            }
        }
        words.require(all.scales.0.iter().all(|(_, scale)| *scale > 0.0), "a ratio must be above 0")?;
        Ok(all)
    }
}

impl Act for Langevin {
    fn role(&self) -> Role {
        Role::Thermostat
    }

    fn shape(&self) -> Shape {
        extensive(true, None)
    }

    fn post_force(&self, step: &mut Step) -> Result<()> {
        let (kt, thermal) = (self.target.kt(step, true)?, step.thermal(Condition::of(true))?);
        let friction = step.trace.mass * self.scales.traced(step, |scale| 1.0 / (scale * self.damping));
        // Uniform numbers of the right variance do as well as normal ones, and cost less.
        let [x, y, z, _] = step.trace.uniform(self.seed).map(|uniform| uniform - of(0.5));
        let axes = thermal.axes.times(ones([true, true, step.trace.given.dimension == 3]));
        let mut noise = Vector::new(x, y, z).times(axes) * (friction * (of(24.0) * kt / step.dt())).sqrt();
        if self.is_balanced {
            let count = step.fix.group.count(step.trace.given.system).max(1);
            noise = noise - step.sum(step.inside, noise) * of(1.0 / count as f64);
        }
        let force = noise - thermal.velocity * friction;
        step.add_force(step.inside, force);
        step.keep(&force.to_array());
        Ok(())
    }

    /// The work is integrated by the trapezoidal rule, from the start of the run.
    fn end_of_step(&self, step: &mut Step) -> Result<()> {
        if self.tallies {
            let power = step.sum(step.inside, step.kept::<Vector<Expr>>().dot(step.trace.velocity));
            let [work, last_power] = step.get("work", [of(0.0); 2]);
            let begins = step.trace.is_setup & step.number().equals(of(step.script.clock.begin as f64));
            let work = only(!begins, work + of(0.5) * step.last_dt() * (last_power + power));
            step.set("work", [work, power]);
            step.report(-work);
        }
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Rescale {
    target: Target,
    rule: Rule,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Rule {
    /// Goes a fraction of the way, if the temperature is outside a window.
    Window {
        every: u64,
        window: f64,
        fraction: f64,
    },
    Berendsen {
        damping: f64,
    },
    /// Stochastic rescaling, `temp/csvr`.
    Bussi {
        damping: f64,
        seed: u64,
    },
    /// A Langevin kick for each atom, `temp/csld`.
    Mixing {
        damping: f64,
        seed: u64,
    },
}

impl Rescale {
    pub fn read(script: &mut Script, words: &mut Words, fix: &mut Fix) -> Result<Self> {
        let every = if fix.style == "temp/rescale" { words.count("the interval")? } else { 1 };
        let target = Target::read(words)?;
        let rule = match &*fix.style {
            "temp/rescale" => Rule::Window {
                every,
                window: words.real("the window")?,
                fraction: words.real("the fraction")?,
            },
            "temp/berendsen" => Rule::Berendsen { damping: words.positive("the damping")? },
            "temp/csvr" => Rule::Bussi { damping: words.positive("the damping")?, seed: words.seed()? },
            _ => Rule::Mixing { damping: words.positive("the damping")?, seed: words.seed()? },
        };
        fix.make_temperature(script, Temperature::of_group(fix.group));
        Ok(Self { target, rule })
    }
}

/// The sum of `count` squared normal numbers. All six tries fail less than once in 10⁸, and it is then the mean.
fn chi_squared(step: &Step, count: Expr, seed: u64) -> Expr {
    let draws = |_| step.trace.common_normal(seed).into_iter().zip(step.trace.common_uniform(seed)).take(3);
    (0..2).flat_map(draws).fold(count, |other, (normal, uniform)| {
        let tried = try_chi_squared(count, normal, uniform);
        Expr::select(tried.at_least(of(0.0)), tried, other)
    })
}

impl Act for Rescale {
    fn role(&self) -> Role {
        Role::Thermostat
    }

    fn shape(&self) -> Shape {
        extensive(true, None)
    }

    fn end_of_step(&self, step: &mut Step) -> Result<()> {
        let due = step.is_due(if let Rule::Window { every, .. } = self.rule { every } else { 1 });
        let (target, thermal) = (self.target.kt(step, false)?, step.thermal(due)?);
        let (kt, acts) = (thermal.kt(step.trace, due), due & thermal.dof.at_least(of(1.0)));
        let retained = |damping: f64| of((-step.trace.given.dt / damping).exp());
        let new = match self.rule {
            Rule::Window { window, fraction, .. } => {
                kt + only((kt - target).abs().above(of(window) * step.boltz()), of(fraction) * (target - kt))
            }
            Rule::Berendsen { damping } => kt + step.dt() / of(damping) * (target - kt),
            Rule::Bussi { damping, seed } => {
                let (kept, fresh) =
                    (retained(damping), ratio((of(1.0) - retained(damping)) * target, thermal.dof));
                let first = (kept * kt).sqrt() + step.trace.common_normal(seed)[0] * fresh.sqrt();
                first.squared() + fresh * chi_squared(step, thermal.dof - of(1.0), seed)
            }
            Rule::Mixing { damping, seed } => {
                let (kept, [x, y, z, _]) = (retained(damping), step.trace.normal(seed));
                let axes = thermal.axes.times(ones([true, true, step.trace.given.dimension == 3]));
                let spread = ((of(1.0) - kept.squared()) * target * step.trace.inverse_mass).sqrt();
                let mixed = thermal.velocity * kept + Vector::new(x, y, z).times(axes) * spread;
                let after =
                    Thermal { velocity: Expr::select(step.inside, mixed, thermal.velocity), ..thermal };
                step.set_velocity(step.inside & due, thermal.bias + mixed);
                step.tally(only(due, of(0.5) * thermal.dof * (kt - after.kt(step.trace, due))));
                return Ok(());
            }
        };
        step.fail_if(acts & kt.at_most(of(0.0)), "the temperature is 0, so there is no motion to scale");
        step.fail_if(acts & new.below(of(0.0)), "the new temperature would be negative");
        step.scale(thermal, Expr::select(acts, ratio(new, kt).sqrt(), of(1.0)));
        step.tally(only(acts, of(0.5) * thermal.dof * (kt - new)));
        Ok(())
    }
}

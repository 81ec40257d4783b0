//! The commands `fix` and `unfix`, and the dynamics that the fixes of a run add up to.

use super::Script;
use super::shake::Shake;
use super::source::Words;
use crate::base::error::{Error, Result};
use crate::formats::lammps_data::without_suffix;
use crate::formats::text::shortened;
use crate::scene::particles::{Bonded, Dynamics, Integrator};

const STYLES: [&str; 8] = ["nve", "nvt", "npt", "langevin", "shake", "rattle", "momentum", "enforce2d"];

#[derive(Default)]
pub(super) struct Fixes {
    /// Each with its name and line.
    active: Vec<(String, usize, Fix)>,
    of_last_run: Vec<(String, usize, Fix)>,
    /// Whether one that is no output has been defined since the last run.
    has_new: bool,
    /// That of the first Langevin thermostat, and that of the latest once there has been another.
    pub first_seed: Option<u64>,
    pub later_seed: Option<u64>,
}

#[derive(Clone)]
enum Fix {
    Nve,
    NoseHoover {
        temperature: Target,
        pressure: Option<Target>,
    },
    Langevin {
        temperature: Target,
        without_drift: bool,
        seed: u64,
    },
    Shake(Shake),
    Momentum {
        every: u64,
    },
    /// One that leaves the motion as it is.
    Idle,
}

/// Goes evenly from `first` to `last` during each run.
#[derive(Clone, Copy)]
struct Target {
    first: f64,
    last: f64,
    damping: f64,
}

impl Target {
    fn read(words: &mut Words, what: &str) -> Result<Self> {
        Ok(Self {
            first: words.real(what)?,
            last: words.real(what)?,
            damping: words.positive("the damping")?,
        })
    }

    fn at(self, share: f64) -> f64 {
        self.first + share * (self.last - self.first)
    }
}

impl Fixes {
    pub fn begin_run(&mut self) {
        self.of_last_run = self.active.clone();
        self.has_new = false;
    }

    /// An `unfix` after the last run only tidies up, so those fixes go on unless the script has defined
    /// new ones. Returns how far their targets have come.
    pub fn end_script(&mut self) -> f64 {
        if self.has_new {
            return 0.0;
        }
        // Constraints are part of the state, since they take their share of any new velocities.
        let is_shake = |(.., fix): &(String, usize, Fix)| matches!(fix, Fix::Shake(_));
        self.active.retain(is_shake);
        self.active.extend(self.of_last_run.iter().filter(|fix| !is_shake(fix)).cloned());
        1.0
    }

    pub fn has_shake(&self) -> bool {
        self.active.iter().any(|(.., fix)| matches!(fix, Fix::Shake(_)))
    }

    /// `nvt` and `npt` measure with computes that are named after them.
    pub fn require_unsteered(&self, words: &Words, compute: &str) -> Result<()> {
        let owner = compute.strip_suffix("_temp").or(compute.strip_suffix("_press"));
        let steers = |(name, _, fix): &(String, usize, Fix)| {
            Some(name.as_str()) == owner && matches!(fix, Fix::NoseHoover { .. })
        };
        let (compute, owner) = (shortened(compute), shortened(owner.unwrap_or_default()));
        let why = format_args!("`{compute}` steers the fix `{owner}`, and changing it is not supported");
        words.require(!self.active.iter().any(steers), why)
    }
}

pub(super) fn is_output(words: &Words) -> bool {
    let style = words.remaining().get(2).unwrap_or(&"");
    style.starts_with("ave/") || ["print", "vector", "store/state"].contains(style)
}

impl Script {
    pub(super) fn fix(&mut self, words: &mut Words) -> Result<()> {
        let is_output = is_output(words);
        let name = words.word("the name")?;
        let fix = if is_output {
            self.skip(&format!("fix {}", shortened(words.remaining()[1])), words);
            Fix::Idle
        } else {
            let (group, style) = (words.word("the group")?, without_suffix(words.word("the style")?));
            let style = words.among(style, "the style", &STYLES)?;
            words.among(group, "the group", &["all"])?;
            self.fixes.has_new = true;
            self.read_fix(words, name, style)?
        };
        self.fixes.active.retain(|(other, ..)| other != name);
        self.fixes.active.push((name.to_owned(), words.line.number, fix));
        Ok(())
    }

    pub(super) fn unfix(&mut self, words: &mut Words) -> Result<()> {
        let (name, active) = (words.word("the name")?, &mut self.fixes.active);
        let at = active.iter().position(|(other, ..)| other == name);
        active.remove(at.ok_or_else(|| words.error(format!("there is no fix `{}`", shortened(name))))?);
        Ok(())
    }

    fn read_fix(&mut self, words: &mut Words, name: &str, style: &str) -> Result<Fix> {
        Ok(match style {
            "nve" => Fix::Nve,
            "nvt" | "npt" => self.nose_hoover(words, style == "npt")?,
            "langevin" => {
                let (temperature, mut without_drift) = (Target::read(words, "a temperature")?, false);
                let seed = words.seed()?;
                while let Some(keyword) = words.optional() {
                    match words.among(keyword, "the keyword", &["zero", "tally"])? {
                        "zero" => without_drift = words.flag("zero")?,
                        _ => drop(words.flag("tally")?),
                    }
                }
                Fix::Langevin { temperature, without_drift, seed }
            }
            "shake" | "rattle" => {
                let mut others = self.fixes.active.iter().filter(|(other, ..)| other != name);
                let is_first = !others.any(|(.., fix)| matches!(fix, Fix::Shake(_)));
                words.require(is_first, "there can be only one `shake` or `rattle`")?;
                Fix::Shake(Shake::read(words, &self.system, &self.masses(words)?)?)
            }
            "momentum" => {
                let every = words.whole("the interval")?;
                words.choice("the momentum", &["linear"])?;
                let axes = [words.flag("an axis")?, words.flag("an axis")?, words.flag("an axis")?];
                let why = "`momentum` is supported along all axes only";
                words.require(!axes[..self.system.dimension].contains(&false), why)?;
                words.require(every > 0, "the interval must be above 0")?;
                Fix::Momentum { every }
            }
            _ => words
                .require(self.system.dimension == 2, "`enforce2d` needs `dimension 2`")
                .map(|()| Fix::Idle)?,
        })
    }

    fn nose_hoover(&mut self, words: &mut Words, has_barostat: bool) -> Result<Fix> {
        let (mut temperature, mut pressure) = (None, None);
        let keywords = ["temp", "iso", "tchain", "pchain", "tloop", "ploop", "mtk", "drag", "nreset"];
        while let Some(keyword) = words.optional() {
            match words.among(keyword, "the keyword", &keywords)? {
                "temp" => temperature = Some(Target::read(words, "a temperature")?),
                "iso" => pressure = Some(Target::read(words, "a pressure")?),
                keyword => {
                    words.word("a value")?;
                    self.notice(&format!(
                        "`{keyword}` is not used: the thermostat is a plain Nosé-Hoover chain of three"
                    ));
                }
            }
        }
        words.require(pressure.is_some() == has_barostat, "`npt` needs `iso`, and `nvt` takes none")?;
        if has_barostat {
            self.notice(
                "`fix npt` becomes stochastic cell rescaling: the same ensemble, reached by another path",
            );
        }
        let temperature = temperature.ok_or_else(|| words.error("`temp` is missing"))?;
        Ok(Fix::NoseHoover { temperature, pressure })
    }

    /// Marks the types that the fixes hold.
    pub(super) fn constrain(&mut self, bonded: &mut Bonded) -> Result<()> {
        for (_, line, fix) in &self.fixes.active {
            if let Fix::Shake(shake) = fix {
                let held = shake.hold(bonded, self.has_rest_shape());
                held.map_err(|cause| Error::at_line(&self.path, *line, cause))?;
                shake.keys().for_each(|key| self.lines.note(key, *line));
            }
        }
        Ok(())
    }

    /// `[dynamics]` once `share` of the run in `words` has passed. Unless it `moves`, it needs no integrator.
    pub(super) fn dynamics(&mut self, words: &Words, share: f64, moves: bool) -> Result<Dynamics> {
        let mut dynamics = Dynamics { dt: self.runs.dt, ..Dynamics::default() };
        let (mut integrators, mut thermostats, mut intervals) = (0, 0, Vec::new());
        for (_, line, fix) in &self.fixes.active {
            integrators += u32::from(matches!(fix, Fix::Nve | Fix::NoseHoover { .. }));
            let (integrator, temperature) = match *fix {
                Fix::NoseHoover { temperature, pressure } => {
                    dynamics.pressure = pressure.map(|pressure| pressure.at(share));
                    dynamics.pressure_damping =
                        pressure.map_or(dynamics.pressure_damping, |pressure| pressure.damping);
                    (Integrator::NoseHoover, temperature)
                }
                Fix::Langevin { temperature, without_drift, seed } => {
                    if *self.fixes.first_seed.get_or_insert(seed) != seed || self.fixes.later_seed.is_some() {
                        self.fixes.later_seed = Some(seed);
                    }
                    intervals.extend(without_drift.then_some(1));
                    (Integrator::Langevin, temperature)
                }
                Fix::Momentum { every } => {
                    intervals.push(every);
                    continue;
                }
                Fix::Nve | Fix::Shake(_) | Fix::Idle => continue,
            };
            thermostats += 1;
            dynamics.integrator = integrator;
            dynamics.damping = temperature.damping;
            dynamics.temperature = Some(temperature.at(share));
            self.lines.note("dynamics", *line);
        }
        words.require(integrators > 0 || !moves, "no fix moves the atoms; add `fix 1 all nve`")?;
        words.require(integrators < 2, "two fixes move the atoms; `unfix` one of them")?;
        words.require(thermostats < 2, "two thermostats act at once; `unfix` one of them")?;
        dynamics.remove_drift_every = intervals.into_iter().min().unwrap_or(0);
        // LAMMPS's temperature and pressure hold the motion of the centre of mass.
        dynamics.drift_is_heat = self.system.drifts() && dynamics.remove_drift_every == 0;
        if moves && self.system.drifts() {
            if dynamics.remove_drift_every > 0 {
                self.notice("the atoms have a net momentum, which is removed sooner here than in LAMMPS: `fix momentum` and `zero yes` act from step 0");
            } else if dynamics.integrator == Integrator::NoseHoover {
                self.notice("the atoms have a net momentum, and the thermostat counts it as heat, as in LAMMPS; `velocity all zero linear` removes it");
            }
        }
        Ok(dynamics)
    }
}

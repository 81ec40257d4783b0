//! The drift doctor: reruns a stretch with one thing changed at a time, and names what matters.

use std::fmt;

use serde::Serialize;

use super::Simulation;
use crate::base::error::{Error, Result};
use crate::compute::Precision;
use crate::scene::Settings;
use crate::scene::particles::{Integrator, Shift};

/// The largest error of the energy that is healthy, in ε per particle.
pub(crate) const HEALTHY: f64 = 1e-4;
/// The looks at the energy in each stretch. Only those of its second half count: a crystal that
/// starts to melt shakes the energy at first, and that is no drift.
const LOOKS: u64 = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cause {
    None,
    TimeStep,
    Cutoff,
    StaleLists,
    Rounding,
}

impl Cause {
    /// What the trial for this cause changes.
    pub fn trial(self) -> &'static str {
        match self {
            Self::None => "as it is",
            Self::TimeStep => "half the time step",
            Self::Cutoff => "a smooth cutoff",
            Self::StaleLists => "fresh lists",
            Self::Rounding => "double precision",
        }
    }

    /// Changes the settings as the trial does.
    pub fn remedy(self, settings: &mut Settings) {
        match self {
            Self::TimeStep => {
                settings.dynamics.dt /= 2.0;
                settings.pair.stale_lists *= 2;
            }
            Self::Cutoff => {
                settings.pair.shift = Shift::Force;
                settings.pair.tail = false;
            }
            Self::StaleLists => settings.pair.stale_lists = 0,
            Self::None | Self::Rounding => {}
        }
    }
}

/// One rerun of the stretch.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Trial {
    /// The cause that it removes.
    pub without: Cause,
    /// The root mean square of the energy's error, in ε per particle. Infinite if the run blew up.
    pub error: f64,
    /// The same for the momentum, per particle.
    pub momentum_error: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Diagnosis {
    pub first_step: u64,
    pub steps: u64,
    /// The run as it is comes first.
    pub trials: Vec<Trial>,
    /// Absent until the last trial is done.
    pub cause: Option<Cause>,
    /// The share of all the work that is done.
    #[serde(skip)]
    pub done: f64,
    /// Whether the reruns did without a thermostat and barostat whose heat cannot be booked.
    pub isolated: bool,
    #[serde(skip)]
    dt: f64,
    #[serde(skip)]
    is_on_wgpu: bool,
    #[serde(skip)]
    is_of_script: bool,
}

/// A diagnosis under way. It works in slices, so that a window can show its progress.
pub(crate) struct Doctor {
    patient: Simulation,
    /// ε times the number of particles, and that number.
    energy_unit: f64,
    particles: f64,
    planned: Vec<Cause>,
    running: Option<Rerun>,
    diagnosis: Diagnosis,
}

struct Rerun {
    simulation: Simulation,
    looks: u64,
    /// The errors that the books showed at its start.
    opening: [f64; 2],
    trial: Trial,
}

async fn errors(simulation: &mut Simulation) -> Result<Option<[f64; 2]>> {
    let sample = simulation.request_sample().await?;
    Ok(sample.number("energy_error").zip(sample.number("momentum_error")).map(Into::into))
}

impl Doctor {
    /// Says whether a run is one that the doctor can look at.
    pub fn admit(settings: &Settings) -> Result<()> {
        if settings.particles.as_ref().map_or(settings.script.is_none(), |keys| keys.play)
            || settings.dynamics.integrator == Integrator::Fire
        {
            return Err(Error::input(
                "only particle dynamics conserves an energy whose drift can be diagnosed",
            ));
        }
        Ok(())
    }

    /// Will look at the next `steps` steps of `patient`, without its events.
    pub async fn new(mut patient: Simulation, steps: u64) -> Result<Self> {
        Self::admit(&patient.settings())?;
        patient.drop_events();
        let of_fixes = patient.keep_script_to_its_run().await?;
        let isolated = errors(&mut patient).await?.is_none();
        if isolated {
            patient
                .request_edit(|settings| {
                    settings.dynamics.integrator = Integrator::Nve;
                    settings.dynamics.pressure = None;
                })
                .await?;
        }
        let particles = patient.request_sample().await?.number("particles").unwrap_or(1.0);
        if particles == 0.0 {
            return Err(Error::input("an empty box has no drift to diagnose"));
        }
        let first_step = patient.step();
        let Settings { pair, dynamics, .. } = patient.settings();
        let epsilon = pair.coefficients.iter().map(|entry| entry.epsilon().abs()).reduce(f64::max);
        let candidates = [
            (Cause::None, true),
            (Cause::TimeStep, true),
            (Cause::Cutoff, pair.shift != Shift::Force),
            (Cause::StaleLists, pair.stale_lists > 0),
            (Cause::Rounding, patient.precision() == Precision::Single),
        ];
        let (trials, dt) = (Vec::new(), dynamics.dt);
        Ok(Self {
            energy_unit: particles * epsilon.filter(|&epsilon| epsilon > 0.0).unwrap_or(1.0),
            particles,
            planned: candidates
                .into_iter()
                .filter_map(|(cause, possible)| possible.then_some(cause))
                .collect(),
            running: None,
            diagnosis: Diagnosis {
                first_step,
                steps,
                trials,
                cause: None,
                done: 0.0,
                isolated: isolated || of_fixes,
                dt,
                is_on_wgpu: patient.compute().backend() == "wgpu",
                is_of_script: patient.script().is_some(),
            },
            patient,
        })
    }

    pub fn diagnosis(&self) -> &Diagnosis {
        &self.diagnosis
    }

    /// Does a fiftieth of a trial. False once the diagnosis has its cause.
    pub async fn work(&mut self) -> Result<bool> {
        let mut rerun = match self.running.take() {
            Some(rerun) => rerun,
            None => self.begin().await?,
        };
        let diagnosis = &mut self.diagnosis;
        rerun.looks += 1;
        let finer = if rerun.trial.without == Cause::TimeStep { 2 } else { 1 };
        let until = diagnosis.first_step
            + finer * (diagnosis.steps as f64 * rerun.looks as f64 / LOOKS as f64) as u64;
        let simulation = &mut rerun.simulation;
        let look = async {
            simulation.request_steps(until - simulation.step()).await?;
            errors(simulation).await
        };
        match look.await {
            Ok(Some(_)) if rerun.looks <= LOOKS / 2 => {}
            Ok(Some([energy, momentum])) => {
                let (trial, root) = (&mut rerun.trial, ((LOOKS / 2) as f64).sqrt());
                trial.error = trial.error.hypot((energy - rerun.opening[0]) / (root * self.energy_unit));
                trial.momentum_error =
                    trial.momentum_error.hypot((momentum - rerun.opening[1]) / (root * self.particles));
            }
            _ => {
                rerun.trial.error = f64::INFINITY;
                rerun.looks = LOOKS;
            }
        }
        diagnosis.done =
            (diagnosis.trials.len() as f64 + rerun.looks as f64 / LOOKS as f64) / self.planned.len() as f64;
        if rerun.looks < LOOKS {
            self.running = Some(rerun);
            return Ok(true);
        }
        diagnosis.trials.push(rerun.trial);
        if diagnosis.trials[0].error < HEALTHY || diagnosis.trials.len() == self.planned.len() {
            diagnosis.cause = Some(verdict(&diagnosis.trials));
            diagnosis.done = 1.0;
        }
        Ok(diagnosis.cause.is_none())
    }

    async fn begin(&mut self) -> Result<Rerun> {
        let without = self.planned[self.diagnosis.trials.len()];
        let mut simulation = match without {
            Cause::Rounding => self.patient.fork_in(Precision::Double).await?,
            _ => self.patient.fork()?,
        };
        simulation.request_edit(|settings| without.remedy(settings)).await?;
        let opening = errors(&mut simulation).await?.unwrap_or_default();
        Ok(Rerun { simulation, looks: 0, opening, trial: Trial { without, error: 0.0, momentum_error: 0.0 } })
    }
}

/// The cause without which the least error is left. A shorter step also eases what a rough cutoff
/// does, so it is blamed only if nothing else halves the error.
fn verdict(trials: &[Trial]) -> Cause {
    let as_it_is = trials[0].error;
    let halves = |trial: &&Trial| {
        trial.without != Cause::TimeStep && as_it_is.is_finite() && trial.error < 0.5 * as_it_is
    };
    let by_error = |a: &&Trial, b: &&Trial| a.error.total_cmp(&b.error);
    let best = trials.iter().filter(halves).min_by(by_error).or(trials[1..].iter().min_by(by_error));
    best.map_or(Cause::None, |trial| trial.without)
}

impl Diagnosis {
    /// What is wrong and what to change, in a few sentences. Empty until the cause is known.
    pub fn advice(&self) -> String {
        let Some(cause) = self.cause else { return String::new() };
        let mut advice = match cause {
            Cause::None => format!("Healthy: the energy's error is below {HEALTHY:e} ε per particle."),
            Cause::TimeStep => format!(
                "The time step is too long: particles move so far in one step that the force changes on the \
                 way. The error falls with the square of the step, so set {} to {} or less.",
                if self.is_of_script { "the `timestep`" } else { "dynamics.dt" },
                self.dt / 2.0
            ),
            Cause::Cutoff if self.is_of_script => {
                "The cutoff dominates: the energy or the force jumps each time that a pair crosses it. \
                 `pair_modify shift yes` ends the jump of the energy, and a style such as lj/smooth/linear both."
                    .into()
            }
            Cause::Cutoff => {
                "The cutoff dominates: the energy or the force jumps each time that a pair crosses \
                              it. Set pair.shift to \"force\", or take a longer pair.cutoff."
                    .into()
            }
            Cause::StaleLists => {
                "The neighbour lists are stale: pairs come within the cutoff unseen, and their \
                                  energy appears all at once. Set pair.stale_lists to 0."
                    .into()
            }
            Cause::Rounding => format!(
                "Rounding dominates: single precision cannot resolve what one step changes. Run {}with \
                 --precision double, or in a smaller box.",
                if self.is_on_wgpu { "the desktop program on the CPU or CUDA " } else { "" }
            ),
        };
        if self.trials.iter().any(|trial| trial.without == cause && trial.error >= HEALTHY) {
            advice += " That alone will not make the run healthy: diagnose again afterwards.";
        }
        if self.isolated {
            advice += " The reruns were without thermostat and barostat.";
        }
        advice
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (first, last) = (self.first_step, self.first_step + self.steps);
        writeln!(f, "Errors per particle over steps {first} to {last}:")?;
        writeln!(f, "  {:<22}{:>10}{:>10}", "", "energy/ε", "momentum")?;
        for Trial { without, error, momentum_error } in &self.trials {
            match error.is_finite() {
                true => writeln!(f, "  {:<22}{error:>10.1e}{momentum_error:>10.1e}", without.trial())?,
                false => writeln!(f, "  {:<22}{:>10}", without.trial(), "blows up")?,
            }
        }
        f.write_str(&self.advice())
    }
}

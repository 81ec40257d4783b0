//! Steps a scene key through values, waits at each, and averages every reading.
//!
//! A sweep only says what it needs next, so that the window can do that between its frames.

mod blocks;
mod curves;
mod files;

pub(crate) use blocks::{Estimate, Series};
#[cfg(feature = "gui")]
pub(crate) use files::FORMATS;

use std::sync::Arc;

use super::Simulation;
use crate::base::error::{Error, Result};
use crate::model::Progress;
use crate::scene::sweep::Plan;
use crate::scene::{Action, Command, Scene};
use curves::Averaged;

/// A sudden compression would press particles into each other. So the density rises by at most this
/// factor at a time, with so many steps between.
const SQUEEZE: f64 = 1.04;
const SQUEEZE_STEPS: u64 = 20;

pub(crate) enum Need {
    Command(Command),
    Restart(Box<Scene>),
    /// Steps towards this one; fewer will do.
    Step(u64),
    Nothing,
}

/// The results so far.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Report {
    pub key: String,
    pub points: Vec<Point>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Point {
    pub value: f64,
    pub samples: u64,
    pub readings: Vec<(String, Estimate)>,
    curves: Vec<Averaged<Estimate>>,
}

impl Point {
    pub fn reading(&self, name: &str) -> Option<Estimate> {
        self.readings.iter().find(|(other, _)| other == name).map(|(_, estimate)| *estimate)
    }
}

impl Report {
    /// One reading against the values.
    pub fn curve(&self, reading: &str) -> Vec<(f64, Estimate)> {
        self.points.iter().filter_map(|point| Some((point.value, point.reading(reading)?))).collect()
    }

    /// Of the readings that any point has.
    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for (name, _) in self.points.iter().flat_map(|point| &point.readings) {
            if !names.contains(&name.as_str()) {
                names.push(name);
            }
        }
        names
    }
}

pub(crate) struct Sweep {
    plan: Plan,
    values: Vec<f64>,
    /// Turns those into the units of the readings.
    factor: f64,
    scene: Arc<Scene>,
    stage: Stage,
    report: Report,
    /// Whether curves are averaged too, which costs time.
    pub with_curves: bool,
}

enum Stage {
    /// The key is to be set, but not before this step.
    Setting(u64),
    Set,
    /// The key has had its value since this step.
    Measuring(u64, Tally),
}

#[derive(Default)]
struct Tally {
    /// How many of displacements and averages have been reset, which is due when the wait is over.
    resets: usize,
    samples: u64,
    columns: Vec<(String, Series)>,
    curves: Vec<Averaged<Series>>,
    /// The latest of what the model averages itself. Samples of those would be far from independent.
    averaged_readings: Vec<(String, Estimate)>,
    averaged_curves: Vec<Averaged<Estimate>>,
}

impl Tally {
    async fn add(&mut self, simulation: &mut Simulation, with_curves: bool) -> Result<()> {
        let sample = simulation.request_sample().await?;
        self.samples += 1;
        self.averaged_readings.clear();
        for (name, value) in sample.columns() {
            if let Some(error) = sample.number(&format!("{name}_error")) {
                self.averaged_readings.push((name, Estimate { mean: value, error, settled: true }));
            } else if name.strip_suffix("_error").is_none_or(|of| sample.number(of).is_none()) {
                let column = self.columns.iter().position(|(other, _)| *other == name).unwrap_or_else(|| {
                    self.columns.push((name, Series::default()));
                    self.columns.len() - 1
                });
                self.columns[column].1.add(value);
            }
        }
        if with_curves {
            self.averaged_curves.clear();
            for curve in simulation.request_curves().await? {
                if curve.has_errors() {
                    self.curves.retain(|own| own.name != curve.name);
                    self.averaged_curves.push(Averaged::of(&curve));
                } else if !curve.is_result && !curve.x.is_empty() {
                    Averaged::add(&mut self.curves, &curve);
                }
            }
        }
        Ok(())
    }

    fn point(self, value: f64) -> Point {
        let readings = self.columns.into_iter().map(|(name, series)| (name, series.estimate()));
        Point {
            value,
            samples: self.samples,
            readings: readings.chain(self.averaged_readings).collect(),
            curves: self.curves.into_iter().map(Averaged::estimate).chain(self.averaged_curves).collect(),
        }
    }
}

impl Sweep {
    /// `simulation` is a run of `scene`.
    pub fn new(plan: &Plan, scene: Arc<Scene>, simulation: &Simulation) -> Result<Self> {
        if simulation.frames().is_some() {
            return Err(Error::input(
                "a trajectory has nothing to sweep; start a run from one of its frames",
            ));
        }
        let values =
            plan.checked_values(&scene, &simulation.settings()).map_err(|error| scene.locate(error))?;
        let report = Report { key: plan.key.clone(), points: Vec::new() };
        let factor = simulation.settings().factor_of_key(&plan.key);
        Ok(Self {
            plan: plan.clone(),
            values,
            factor,
            scene,
            stage: Stage::Setting(0),
            report,
            with_curves: false,
        })
    }

    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The share of the work that is done when the run is at `step`.
    pub fn done(&self, step: u64) -> f64 {
        let of_point = match self.stage {
            Stage::Measuring(since, _) => {
                step.saturating_sub(since) as f64 / (self.plan.wait + self.plan.steps) as f64
            }
            _ => 0.0,
        };
        (self.report.points.len() as f64 + of_point.min(1.0)) / self.values.len() as f64
    }

    /// Takes the samples that are due, and says what must be done before it is asked again.
    pub async fn need(&mut self, simulation: &mut Simulation) -> Result<Need> {
        let Plan { wait, steps, every, .. } = self.plan;
        while let Some(&value) = self.values.get(self.report.points.len()) {
            let (now, progress) = (simulation.step(), simulation.progress());
            match &mut self.stage {
                Stage::Setting(_) if self.plan.restart => {
                    self.stage = Stage::Set;
                    return Ok(Need::Restart(self.plan.scene(&self.scene, value)?.into()));
                }
                &mut Stage::Setting(due) if now < due && progress == Progress::Evolving => {
                    return Ok(Need::Step(due));
                }
                &mut Stage::Setting(_) => {
                    let settings = simulation.settings();
                    // A barostat could undo each squeeze, for ever.
                    let squeezes = self.plan.key.ends_with(".density")
                        && progress == Progress::Evolving
                        && settings.dynamics.pressure.is_none();
                    let density = settings.simulation_box.density.filter(|_| squeezes);
                    let next = density.map_or(value, |density| value.min(SQUEEZE * density));
                    self.stage = if next < value { Stage::Setting(now + SQUEEZE_STEPS) } else { Stage::Set };
                    return Ok(Need::Command(self.plan.command(next)));
                }
                Stage::Set => self.stage = Stage::Measuring(now, Tally::default()),
                Stage::Measuring(since, tally) if progress == Progress::Evolving => {
                    let observe = simulation.settings().observe;
                    let resets = [
                        (observe.msd, Action::ResetDisplacement),
                        (observe.accumulates(), Action::ResetAverages),
                    ];
                    if let Some((_, reset)) =
                        resets.into_iter().filter(|(is_due, _)| *is_due).nth(tally.resets)
                    {
                        if now < *since + wait {
                            return Ok(Need::Step(*since + wait));
                        }
                        tally.resets += 1;
                        return Ok(Need::Command(reset.into()));
                    }
                    let due = *since + wait + (tally.samples + 1) * every;
                    if now < due {
                        return Ok(Need::Step(due));
                    }
                    tally.add(simulation, self.with_curves).await?;
                    if tally.samples == steps / every {
                        let point = std::mem::take(tally).point(value);
                        self.conclude(point);
                    }
                }
                &mut Stage::Measuring(since, _)
                    if progress == Progress::Relaxing && now < since + wait + steps =>
                {
                    return Ok(Need::Step(since + wait + steps));
                }
                // A relaxation has one answer, and no scatter.
                Stage::Measuring(..) => {
                    let mut tally = Tally::default();
                    tally.add(simulation, self.with_curves).await?;
                    let mut point = tally.point(value);
                    let settled = progress != Progress::Relaxing;
                    point.readings.iter_mut().for_each(|(_, estimate)| estimate.settled = settled);
                    self.conclude(point);
                }
            }
        }
        Ok(Need::Nothing)
    }

    fn conclude(&mut self, mut point: Point) {
        if self.factor != 1.0 {
            point.value = format!("{:.9e}", point.value * self.factor).parse().unwrap_or(point.value);
        }
        self.report.points.push(point);
        self.stage = Stage::Setting(0);
    }
}

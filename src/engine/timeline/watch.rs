//! Breakpoints. A run is checked every few steps; when a check fails, that stretch is taken again
//! step by step to find the last good one.

use glam::DVec3;

use super::Timeline;
use crate::base::error::Error;
use crate::engine::Simulation;
use crate::frame::{Inspection, Sample, Subject};
use crate::model::Culprit;
use crate::scene::Breakpoints;

/// Why a run stopped by itself.
#[derive(Clone, Debug)]
pub(crate) struct Stop {
    pub error: Error,
    /// False for a breakpoint, which the run can go on from.
    pub failed: bool,
    pub culprit: Option<Culprit>,
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self { error, failed: true, culprit: None }
    }
}

impl Stop {
    /// The particle that the error names, or else the place of the largest force.
    pub(super) async fn with_culprit(self, simulation: &mut Simulation) -> Self {
        let culprit = match self.error.blamed() {
            Some(id) => match simulation.request_inspection(Subject::Particle(id)).await {
                Ok(Some(Inspection::Particle(facts))) => {
                    Some(Culprit { name: format!("particle {id}"), position: facts.place.into() })
                }
                _ => None,
            },
            None if self.culprit.is_some() => self.culprit,
            None => most_strained(simulation).await.unwrap_or_default(),
        };
        Self { culprit, ..self }
    }
}

#[derive(Default)]
pub(super) struct Watch {
    /// The last check.
    last: Option<Sample>,
    /// The step that a breakpoint stopped short of, which going on must be able to take.
    excused: Option<u64>,
    /// Whether the force has been reported, and not been below its limit since.
    force_known: bool,
}

/// A breakpoint that a step has met.
enum Breach {
    Energy(f64),
    Force(f64),
    Defects(f64, f64),
}

impl Watch {
    pub fn forget(&mut self) {
        self.last = None;
    }

    fn breach(&self, limits: &Breakpoints, last: &Sample, now: &Sample) -> Option<Breach> {
        let both = |name| last.number(name).zip(now.number(name));
        let per = |name, items| Some(both(name).map(|(last, now)| now - last)? / now.number(items)?);
        let jump = per("energy_error", "particles").map(f64::abs).or_else(|| per("energy", "liquid_sites"));
        let beyond = |value: Option<f64>, limit: Option<f64>| {
            value.filter(|&value| Some(value) > limit && limit.is_some())
        };
        let force = beyond(now.number("max_force"), limits.force).filter(|_| !self.force_known);
        let defects = both("defects").filter(|(last, now)| limits.defects && last != now);
        (force.map(Breach::Force))
            .or(beyond(jump, limits.energy_jump).map(Breach::Energy))
            .or(defects.map(|(last, now)| Breach::Defects(last, now)))
    }
}

impl Timeline {
    pub(super) async fn advance_watched(&mut self, until: u64) -> Result<(), Stop> {
        let mut limits = self.present.breakpoints().clone();
        if !limits.any() {
            return Ok(self.replay_until(until).await?);
        }
        if let Some(jump) = &mut limits.energy_jump {
            *jump *= self.present.settings().factor_of_key("breakpoints.energy_jump");
        }
        let last = match self.watch.last.take() {
            Some(last) => last,
            None => self.present.request_sample().await?,
        };
        let excused = self.watch.excused.filter(|&step| step == last.step() + 1);
        // What a command does is no jump, so the check before one comes a step sooner.
        let change = self.next_change().unwrap_or(u64::MAX);
        let check = (last.step() + 1).next_multiple_of(limits.every).min((change - 1).max(last.step() + 1));
        let check = excused.unwrap_or(check);
        let outcome = self.replay_until(until.min(check)).await;
        let reached = self.present.step();
        if outcome.is_ok() && reached < check && reached == until {
            self.watch.last = Some(last);
            return Ok(());
        }
        let now = async {
            outcome?;
            self.present.request_sample().await
        }
        .await
        .inspect_err(crate::ranks::confirm);
        let suspect = now.as_ref().map_or(true, |now| self.watch.breach(&limits, &last, now).is_some());
        if suspect && excused.is_none() && reached < change {
            self.find_breach(&limits, &last, reached).await?;
        }
        let now = now?;
        self.watch.force_known &= now.number("max_force") > limits.force;
        self.watch.last = Some(now);
        Ok(())
    }

    /// Goes from `last` to `until` again, and stops before the first step that breaches a limit.
    async fn find_breach(&mut self, limits: &Breakpoints, last: &Sample, until: u64) -> Result<(), Stop> {
        self.replay_to(last.step()).await?;
        for step in last.step() + 1..=until {
            let before = self.present.fork()?;
            self.replay_until(step).await?;
            let now = self.present.request_sample().await?;
            let Some(breach) = self.watch.breach(limits, last, &now) else { continue };
            let mut after = self.present.give_way_to(before)?;
            self.watch.excused = Some(step);
            self.watch.force_known |= matches!(breach, Breach::Force(_));
            let (what, culprit) = match breach {
                Breach::Energy(jump) => (
                    format!("the energy jumps by {jump:.2e} per particle or site"),
                    most_strained(&mut after).await?,
                ),
                Breach::Force(force) => {
                    (format!("a force reaches {force:.2e}"), most_strained(&mut after).await?)
                }
                Breach::Defects(from, to) => (
                    format!("the number of defects goes from {from} to {to}"),
                    changed_defect(
                        &self.present.of_lattice()?.defect_positions().await?,
                        &after.of_lattice()?.defect_positions().await?,
                    ),
                ),
            };
            let place = culprit.as_ref().map_or(String::new(), |culprit| format!(", at {}", culprit.name));
            let error =
                Error::run(format!("breakpoint at step {}: in the next step {what}{place}", step - 1));
            return Err(Stop { error, failed: false, culprit });
        }
        Ok(())
    }
}

/// A lattice has no such particle.
async fn most_strained(simulation: &mut Simulation) -> Result<Option<Culprit>, Error> {
    let Ok(particles) = simulation.of_particles() else { return Ok(None) };
    particles.most_strained().await.map(Some)
}

/// The point of either set that is farthest from the other set.
fn changed_defect(before: &[DVec3], after: &[DVec3]) -> Option<Culprit> {
    let loneliness = |places: &[DVec3], others: &[DVec3]| -> Vec<(f64, DVec3)> {
        let nearest = |place: &DVec3| {
            others.iter().fold(f64::MAX, |least, other| least.min(place.distance_squared(*other)))
        };
        places.iter().map(|place| (nearest(place), *place)).collect()
    };
    let all = loneliness(before, after).into_iter().chain(loneliness(after, before));
    all.max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, place)| Culprit { name: format!("site {:.0}", place), position: place.as_vec3().into() })
}

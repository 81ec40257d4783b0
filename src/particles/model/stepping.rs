//! Taking steps, and stopping where a run cannot go on.

use glam::DVec3;

use super::ParticleModel;
use crate::base::error::{Error, Result};
use crate::model::{Culprit, Progress};
use crate::particles::backend::Halt;
use crate::particles::measures::diagnosis;

impl ParticleModel {
    pub(super) async fn take_steps(&mut self, step: &mut u64, until: u64) -> Result<()> {
        while *step < until && self.progress != Progress::Converged {
            self.setup.require_room(self.backend.globals().scale, self.settings.pair.cutoff).map_err(
                |error| {
                    Error::run(format!("at step {step} the barostat has made the box too small: {error}"))
                },
            )?;
            let (before, look) = (*step, self.next_look_at_box(*step));
            let sample = self.next_sample(*step);
            let halt = self.backend.advance(step, until.min(look).min(sample)).await?;
            self.recent_steps += (*step - before) as i64;
            if *step == look {
                self.follow_barostat().await?;
            }
            match halt {
                Halt::Done => {}
                Halt::Resized if self.setup.reshapes() => {
                    self.rebase().await.map_err(|error| error.within(format_args!("at step {step}")))?
                }
                Halt::Fault(culprit) if self.is_leaving(culprit).await? => self.rebase().await?,
                Halt::Resized => self.resize(*step).await?,
                Halt::Converged => self.progress = Progress::Converged,
                Halt::Stalled if self.progress == Progress::Stalled => {}
                Halt::Stalled => {
                    self.progress = Progress::Stalled;
                    self.notices.push(format!(
                        "the minimisation stalled with a largest force of {:.1e}; a force that jumps at the cutoff (try pair.shift = \"force\") or single precision can cause that",
                        self.backend.globals().fire.lowest_force
                    ));
                    break;
                }
                Halt::Fault(culprit) => {
                    self.reported().await?;
                    let error = self.blown_up(*step, Some(culprit)).await?;
                    self.step_back(step).await?;
                    return Err(error);
                }
            }
            if *step == sample {
                self.add_to_averages(*step).await?;
            }
        }
        Ok(())
    }

    /// After the barostat has outgrown the cells.
    async fn resize(&mut self, step: u64) -> Result<()> {
        /// Of the volume: a gas that has come this far is not coming back.
        const LEAST_FILLED: f64 = 1e-9;
        self.backend.regrid().await?;
        let needs_images =
            self.settings.pair.images && self.backend.globals().scale < self.setup.smallest_scale();
        if needs_images || self.environment.outgrows(&self.setup, &self.space()) {
            self.booked(Self::take_on_precision).await?;
        }
        let (space, target) =
            (self.space(), self.setup.integration.barostat.pressure * self.system.units.nktv2p());
        let filled = self.setup.count as f64 * space.ball(0.5 * self.setup.diameter) / space.volume();
        if target <= 0.0 && filled < LEAST_FILLED {
            return Err(Error::run(format!(
                "at step {step} the box grows without end: this system cannot hold a pressure of {target}; raise dynamics.pressure"
            )));
        }
        Ok(())
    }

    /// The error for a state that cannot take a step. Without a `culprit`, one is looked for.
    pub(super) async fn blown_up(&mut self, step: u64, culprit: Option<usize>) -> Result<Error> {
        let (system, forces) = self.present().await?;
        if system.particles.is_empty() {
            return Ok(Error::run(format!("at step {step} a reading of the empty box is not finite")));
        }
        let culprit = culprit.unwrap_or_else(|| strongest(&forces));
        Ok(diagnosis::blow_up(step, &system, &self.space(), &self.setup, &self.settings.bonded, culprit))
    }

    /// The state that cannot take a step is already wrecked, so the one before it is kept.
    async fn step_back(&mut self, step: &mut u64) -> Result<()> {
        if let Some(state) = self.backend.previous().await?.filter(|_| self.setup.routine.is_none()) {
            self.backend = self.environment.start(&self.setup, &self.system, &state).await?;
            *step -= 1;
            self.recent_steps -= 1;
        }
        Ok(())
    }

    /// The particle under the largest force.
    pub(super) async fn culprit(&mut self) -> Result<Culprit> {
        let (system, forces) = self.present().await?;
        let particle =
            system.particles.get(strongest(&forces)).ok_or_else(|| Error::run("the box is empty"))?;
        let space = self.space();
        let wrapped = space.nearest_image(particle.position - system.center()) + 0.5 * space.size;
        let position = (wrapped * space.axes()).as_vec3().into();
        Ok(Culprit { name: format!("particle {}", particle.id), position })
    }
}

/// The index of the largest force, or of the first that is not finite.
fn strongest(forces: &[DVec3]) -> usize {
    let strength = |index: &usize| {
        Some(forces[*index].length()).filter(|force| force.is_finite()).unwrap_or(f64::INFINITY)
    };
    (0..forces.len()).rev().max_by(|a, b| strength(a).total_cmp(&strength(b))).unwrap_or(0)
}

//! The readings and curves of the present step, as `[observe]` asks for them.

use super::ParticleModel;
use crate::base::error::Result;
use crate::base::units::Dimension::{Area, Time};
use crate::frame::{Curve, Sample};
use crate::model::{Model as _, Progress};
use crate::particles::measures::{bodies, observables};

impl ParticleModel {
    pub(super) async fn take_sample(&mut self, step: u64) -> Result<Sample> {
        let measured = self.backend.measure().await?;
        let (sums, filled) =
            (measured.all(), bodies::filled_share(self.backend.as_mut(), &self.setup).await?);
        let mut sample = Sample::at(step).with("time", Time.of(self.time()));
        sample = observables::readings(
            sample,
            &self.setup,
            &measured,
            &self.backend.globals(),
            filled,
            self.settings.observe.pressure_tensor,
        );
        sample = match &self.playback {
            Some(playback) => playback.add_readings(sample),
            None => self.books(&sums).await?.add_readings(sample, &self.setup),
        };
        let states = self.backend.globals().bodies;
        sample =
            bodies::readings(sample, &self.setup, &states, &self.settings.dynamics, self.system.center());
        if self.origins().is_some() {
            sample = sample.with("msd", Area.of(self.mean_square_displacement(&sums)));
            let (stretch, (_, backend, subject)) = (self.unfollowed_stretch(), self.measuring());
            for (kind, msd) in observables::mean_square_displacements(backend, subject, &sums).await? {
                sample = sample.with(format!("msd_{kind}"), Area.of(msd / stretch.powi(2)));
            }
        }
        if self.setup.integration.minimises() {
            let converged = self.progress == Progress::Converged
                || sums.motion.max_force <= self.setup.integration.fire.max_force;
            sample = sample.with("converged", converged);
        }
        if sample.columns().any(|(_, value)| !value.is_finite()) {
            return Err(self.blown_up(step, None).await?);
        }
        let (observer, backend, subject) = self.measuring();
        let sample = observer
            .add_readings(sample, backend, subject)
            .await?
            .stated_in(|of| self.system.units.per_engine_unit(of));
        Ok(self.playback.iter().fold(sample, |sample, playback| playback.heed_vacancy(sample)))
    }

    pub(super) async fn take_curves(&mut self) -> Result<Vec<Curve>> {
        if self.setup.count == 0 || self.playback.as_ref().is_some_and(|playback| playback.vacant.is_some()) {
            return Ok(Vec::new());
        }
        let (observer, backend, subject) = self.measuring();
        let curves = observer.curves(backend, subject).await?;
        Ok(curves
            .into_iter()
            .map(|curve| curve.stated_in(|of| self.system.units.per_engine_unit(of)))
            .collect())
    }
}

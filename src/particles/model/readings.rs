//! The readings and curves of the present step, as `[observe]` asks for them.

use super::ParticleModel;
use crate::base::error::Result;
use crate::frame::{Curve, Sample};
use crate::model::Progress;
use crate::particles::observables;
use crate::particles::profile::Profile;
use crate::particles::structure::Survey;
use crate::scene::particles::Integrator;

impl ParticleModel {
    pub(super) fn take_sample(&mut self, step: u64) -> Result<Sample> {
        let (sums, space) = (self.backend.measure()?, self.space());
        let mut sample = Sample::at(step).with("time", self.time());
        sample = observables::readings(sample, &self.setup, &sums, &self.backend.globals());
        sample = match &self.playback {
            Some(playback) => playback.add_readings(sample),
            None => self.books()?.add_readings(sample, &self.setup),
        };
        if self.origins.is_some() {
            sample = sample.with("msd", self.mean_square_displacement(&sums));
        }
        if self.setup.integrator == Integrator::Fire {
            let converged =
                self.progress == Progress::Converged || sums.max_force <= self.setup.method.max_force;
            sample = sample.with("converged", converged);
        }
        if sample.columns().any(|(_, value)| !value.is_finite()) {
            return Err(self.blown_up(step, None)?);
        }
        let observe = &self.settings.observe;
        if observe.structure {
            let census = self.backend.census(&Survey::new(&self.setup, &space, true, None))?;
            for (structure, _) in census.entries() {
                sample = sample.with(structure.name(), census.share(structure));
            }
        }
        if !observe.layers.is_empty() {
            let mut profile = Profile::new(self.backend.as_mut(), &space, observe)?;
            for (number, &layer) in (1..).zip(&observe.layers) {
                sample = sample.with(format!("layer_{number}_density"), profile.density(layer)?);
            }
        }
        Ok(self.playback.iter().fold(sample, |sample, playback| playback.heed_vacancy(sample)))
    }

    pub(super) fn take_curves(&mut self) -> Result<Vec<Curve>> {
        if self.playback.as_ref().is_some_and(|playback| playback.vacant.is_some()) {
            return Ok(Vec::new());
        }
        let (observe, space, mut curves) = (&self.settings.observe, self.space(), Vec::new());
        let (backend, compute, count) = (self.backend.as_mut(), &self.place.compute, self.setup.count);
        if observe.rdf {
            let range = observe.rdf_range.unwrap_or_else(|| observables::usual_range(&self.setup, &space));
            curves.push(observables::radial_distribution(backend, compute, count, &space, range)?);
        }
        if observe.speeds {
            curves.push(observables::speed_distribution(backend, &self.setup, &self.system.masses)?);
        }
        if observe.profile {
            curves.push(Profile::new(backend, &space, observe)?.curve(self.system.center().into())?);
        }
        Ok(curves)
    }
}

//! All that `[observe]` asks for, and what is gathered for it over time.
//!
//! Samples are taken on arriving at fixed steps, so they do not depend on when anybody looks.

mod stored;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::blocks::Blocks;
use super::clusters::{self, Sizes};
use super::measure::Measure;
use super::profile::Profile;
use super::subject::Subject;
use super::transport::{StressHistory, VelocityHistory};
use super::{observables, pairs};
use crate::base::error::Result;
use crate::base::units::Dimension::{Density, Length};
use crate::frame::{Curve, Sample};
use crate::particles::backend::Backend;
use crate::particles::structure::Classifier;
use crate::particles::tally::{Members, Tally, Walks};
use crate::scene::particles::Observe;

/// The default has gathered nothing.
#[derive(Clone, Default)]
pub(crate) struct Observer {
    averages: BTreeMap<Measure, Blocks>,
    velocities: VelocityHistory,
    stresses: StressHistory,
    /// These two follow from the particles' types and bonds, and are made when first needed.
    walks: Option<Arc<Walks>>,
    members: Option<Arc<Members>>,
}

impl Observer {
    /// Drops what other keys of `[observe]` have made worthless.
    pub fn heed(&mut self, old: &Observe, new: &Observe) {
        self.averages.retain(|measure, _| measure.goes_on(old, new));
        if !Measure::Diffusion.goes_on(old, new) {
            self.velocities = Default::default();
        }
        if !Measure::Viscosity.goes_on(old, new) {
            self.stresses = Default::default();
        }
        self.members.take_if(|_| old.cluster_types != new.cluster_types);
    }

    /// A minimiser has no time to average over.
    fn averaged(subject: Subject) -> impl Iterator<Item = Measure> {
        let moves = !subject.setup.integration.minimises() && subject.setup.count > 0;
        Measure::ALL.into_iter().filter(move |measure| moves && measure.is_averaged(subject.observe))
    }

    /// The next step after `step` at which [`Self::sample`] is due.
    pub fn next_sample(subject: Subject, step: u64) -> u64 {
        let next = |measure: Measure| (step + 1).checked_next_multiple_of(measure.every(subject));
        Self::averaged(subject).filter_map(next).fold(u64::MAX, u64::min)
    }

    pub async fn sample(&mut self, backend: &mut dyn Backend, subject: Subject<'_>, step: u64) -> Result<()> {
        for measure in Self::averaged(subject).filter(|measure| step.is_multiple_of(measure.every(subject))) {
            let row = match measure {
                Measure::Diffusion => self.velocities.sample(backend, subject).await?,
                Measure::Viscosity => self.stresses.sample(backend, subject).await?,
                _ => Some(self.present_row(measure, backend, subject).await?),
            };
            // A run that is about to blow up is told so by its next step.
            if let Some(row) = row.filter(|row| row.iter().all(|value| value.is_finite())) {
                let first = || Blocks::new(row.len(), measure.shortest_block(subject));
                self.averages.entry(measure).or_insert_with(first).add(&row);
            }
        }
        Ok(())
    }

    pub async fn add_readings(
        &mut self,
        mut sample: Sample,
        backend: &mut dyn Backend,
        subject: Subject<'_>,
    ) -> Result<Sample> {
        let Subject { setup, observe, space, .. } = subject;
        if observe.structure {
            let census = backend.census(Classifier::new(setup, &space, true, None)).await?;
            for (structure, _) in census.entries() {
                sample = sample.with(structure.name(), census.share(structure));
            }
        }
        if !observe.layers.is_empty() {
            let mut profile = Profile::new(backend, subject).await?;
            for (number, &layer) in (1..).zip(&observe.layers) {
                sample =
                    sample.with(format!("layer_{number}_density"), Density.of(profile.density(layer).await?));
            }
        }
        if let Some(molecules) = setup.molecules.as_ref().filter(|_| observe.gyration) {
            let walks = self.walks.get_or_insert_with(|| Walks::new(molecules).into());
            if walks.molecules > 0 {
                let longest = walks.largest as f64 * space.size.length();
                let squares =
                    backend.tally(Tally::Gyration(walks), walks.molecules as f64 * longest * longest).await?;
                sample = sample.with(
                    "gyration_radius",
                    Length.of((squares[0] / walks.molecules as f64).max(0.0).sqrt()),
                );
            }
        }
        if observe.clusters {
            sample = self.cluster_sizes(backend, subject).await?.add_readings(sample);
        }
        // Such a number without its error would only mislead.
        for (&measure, blocks) in self.averages.iter().filter(|(measure, _)| measure.has_readings()) {
            let Some(curve) = estimated(measure, blocks, subject).pop().filter(Curve::has_errors) else {
                continue;
            };
            for ((name, values), dimension) in curve.series.iter().zip(&curve.dimensions[1..]) {
                sample = values
                    .last()
                    .into_iter()
                    .fold(sample, |sample, &end| sample.with(name, dimension.of(end)));
            }
        }
        Ok(sample)
    }

    /// Until an average has its first sample, it is the present curve.
    pub async fn curves(&mut self, backend: &mut dyn Backend, subject: Subject<'_>) -> Result<Vec<Curve>> {
        let mut curves = Vec::new();
        let is_drawn =
            |measure: &Measure| measure.is_on(subject.observe) && *measure != Measure::SurfaceTension;
        for measure in Measure::ALL.into_iter().filter(is_drawn) {
            if let Some(blocks) = self.averages.get(&measure) {
                curves.extend(estimated(measure, blocks, subject));
            } else {
                let row = self.present_row(measure, backend, subject).await?;
                curves.extend(measure.curves(subject, &row).into_iter().map(Curve::without_gaps));
            }
        }
        if subject.observe.speeds {
            curves.push(
                observables::speed_distribution(backend, subject.setup, &subject.system.inertias()).await?,
            );
        }
        Ok(curves)
    }

    async fn present_row(
        &mut self,
        measure: Measure,
        backend: &mut dyn Backend,
        subject: Subject<'_>,
    ) -> Result<Vec<f64>> {
        match measure {
            Measure::Rdf => pairs::rdf_row(backend, subject).await,
            Measure::StructureFactor => pairs::structure_factor_row(backend, subject).await,
            Measure::Profile => Profile::new(backend, subject).await?.row().await,
            Measure::ClusterSizes => Ok(self.cluster_sizes(backend, subject).await?.row(subject)),
            Measure::SurfaceTension => {
                Ok(vec![observables::surface_tension(subject, &backend.measure().await?.all())])
            }
            // One step has no correlation.
            Measure::Diffusion | Measure::Viscosity => Ok(vec![f64::NAN; measure.width(subject)]),
        }
    }

    async fn cluster_sizes(&mut self, backend: &mut dyn Backend, subject: Subject<'_>) -> Result<Sizes> {
        Sizes::find(backend, subject, self.members.get_or_insert_with(|| clusters::members(subject).into()))
            .await
    }
}

/// The curves of the mean. Once that is known, the error of each series `y` follows them all as `y_error`.
fn estimated(measure: Measure, blocks: &Blocks, subject: Subject) -> Vec<Curve> {
    let settle = subject.observe.settle;
    let flattened = |row: &[f64]| {
        measure.curves(subject, row).into_iter().flat_map(|curve| curve.series).flat_map(|(_, y)| y).collect()
    };
    let mut curves = measure.curves(subject, &blocks.mean(settle));
    if let Some(errors) = blocks.errors(settle, flattened) {
        let mut errors = errors.into_iter();
        for curve in &mut curves {
            for place in 0..curve.series.len() {
                let own = errors.by_ref().take(curve.x.len()).collect();
                curve.series.push((format!("{}_error", curve.series[place].0), own));
                curve.dimensions.push(curve.dimensions[1 + place]);
            }
        }
    }
    curves.into_iter().map(Curve::without_gaps).collect()
}

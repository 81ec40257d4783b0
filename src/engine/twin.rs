//! A fork of a run with one thing changed, kept in step with it.

use std::sync::Arc;

use super::Simulation;
use crate::base::error::{Error, Result};
use crate::base::units::Dimension;
use crate::compute::Precision;
use crate::frame::{Beads, Curve, Picture, Sample};
use crate::scene::Command;

/// Distances below this are coloured alike.
pub(crate) const NEAREST: f64 = 1e-12;

/// How a twin differs.
#[derive(Clone, Debug)]
pub(crate) enum Variation {
    Precision(Precision),
    /// Such as another kernel or cutoff.
    Command(Command),
}

impl std::fmt::Display for Variation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Precision(precision) => write!(f, "{precision} precision"),
            Self::Command(command) => command.fmt(f),
        }
    }
}

pub(crate) struct Twin {
    simulation: Simulation,
    variation: Variation,
}

/// A run and its twin at one step.
#[derive(Clone)]
pub(crate) struct Comparison {
    pub variation: Variation,
    /// The root mean square of the distance between a particle and its twin.
    pub distance: f64,
    /// The run and the twin. A bead's value is log₁₀ of that distance, from [`NEAREST`] up.
    pub pictures: [Arc<Picture>; 2],
    /// The twin's own.
    pub sample: Sample,
    pub curves: Vec<Curve>,
}

impl Comparison {
    /// Adds the distance, and each of the twin's readings with `twin_` before its name.
    pub fn add_readings(&self, sample: Sample) -> Sample {
        let sample = sample.with("twin_distance", Dimension::Length.of(self.distance));
        self.sample.columns().fold(sample, |sample, (name, value)| sample.with(format!("twin_{name}"), value))
    }
}

impl Twin {
    pub async fn of(original: &Simulation, variation: Variation) -> Result<Self> {
        if original.settings().particles.is_none() {
            return Err(Error::input("a twin needs a scene with [particles]"));
        }
        let simulation = match &variation {
            Variation::Precision(precision) => original.fork_in(*precision).await?,
            Variation::Command(command) => {
                let mut fork = original.fork()?;
                fork.request_change(command).await.map(|()| fork)?
            }
        };
        Ok(Self { simulation, variation })
    }

    /// Gives the twin a command that the original has had.
    pub async fn apply(&mut self, command: &Command) -> Result<()> {
        self.simulation.request_change(command).await
    }

    pub async fn catch_up(&mut self, step: u64) -> Result<()> {
        self.simulation.request_steps(step.saturating_sub(self.simulation.step())).await
    }

    pub async fn compare(&mut self, original: &mut Simulation) -> Result<Comparison> {
        let (theirs, ours) = (
            original.of_particles()?.request_positions().await?,
            self.simulation.of_particles()?.request_positions().await?,
        );
        let distances: Vec<f64> = theirs.iter().zip(&ours).map(|(a, b)| a.distance(*b)).collect();
        let coloured = async |simulation: &mut Simulation| -> Result<_> {
            let mut picture = simulation.request_picture().await?;
            if let Picture::Particles(particles) = &mut picture {
                let mut beads = simulation.of_particles()?.request_beads_by_id().await?;
                for (bead, distance) in beads.iter_mut().zip(&distances) {
                    bead.value = distance.max(NEAREST).log10() as f32;
                }
                particles.beads = Beads::Host(beads);
                particles.quantity = Some("log₁₀ distance".into());
            }
            Ok(Arc::new(picture))
        };
        Ok(Comparison {
            variation: self.variation.clone(),
            distance: (distances.iter().map(|distance| distance * distance).sum::<f64>()
                / ours.len().max(1) as f64)
                .sqrt(),
            pictures: [coloured(original).await?, coloured(&mut self.simulation).await?],
            sample: self.simulation.request_sample().await?,
            curves: self.simulation.request_curves().await?,
        })
    }
}

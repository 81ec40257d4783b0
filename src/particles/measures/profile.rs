//! The density along an axis: as a curve, and as the means of chosen layers.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::base::error::{Result, require};
use crate::base::units::Dimension::{Density, Length};
use crate::frame::Curve;
use crate::particles::backend::{BINS, Backend, Histogram, Slices};
use crate::particles::space::Space;
use crate::scene::particles::Observe;

pub(crate) fn require_axis(observe: &Observe, dimension: usize) -> Result<()> {
    let exists = observe.profile_axis.is_none_or(|axis| (axis as usize) < dimension);
    require(exists, "observe.profile_axis", "a flat system has only x and y")
}

/// The present particles, seen along one axis. Places are in sides of the box from its middle.
pub(crate) struct Profile<'a> {
    backend: &'a mut dyn Backend,
    space: &'a Space,
    axis: usize,
    /// The place that is shown as the middle.
    middle: f64,
}

impl<'a> Profile<'a> {
    pub async fn new(backend: &'a mut dyn Backend, space: &'a Space, observe: &Observe) -> Result<Self> {
        let longest = (0..space.dimension).max_by(|&a, &b| space.size[a].total_cmp(&space.size[b]));
        let axis = observe.profile_axis.map_or(longest.unwrap_or(0), |axis| axis as usize);
        let mut profile = Self { backend, space, axis, middle: 0.0 };
        if observe.profile_centered && !space.walls[axis] {
            // Round a ring, the centre of the particles is the direction of their mean.
            let pulls = places().zip(profile.densities([-0.5, 0.5]).await?);
            let mean: DVec2 = pulls.map(|(place, density)| density * DVec2::from_angle(TAU * place)).sum();
            profile.middle = mean.to_angle() / TAU;
        }
        Ok(profile)
    }

    /// `center` is that of the box, in the scene's coordinates.
    pub async fn curve(&mut self, center: [f64; 3]) -> Result<Curve> {
        let x = places().map(|place| center[self.axis] + place * self.space.size[self.axis]).collect();
        let densities = self.densities([-0.5, 0.5]).await?;
        Ok(Curve::new("profile", ["x", "y", "z"][self.axis], Length.of(x))
            .with("density", Density.of(densities)))
    }

    pub async fn density(&mut self, layer: [f64; 2]) -> Result<f64> {
        Ok(self.densities(layer).await?.iter().sum::<f64>() / BINS as f64)
    }

    /// In [`BINS`] equal slices between two places.
    async fn densities(&mut self, [low, high]: [f64; 2]) -> Result<Vec<f64>> {
        let per_side = 32f64.exp2() * self.space.size[self.axis] / self.space.period()[self.axis];
        let counts = self
            .backend
            .count(Histogram::Places(Slices {
                axis: self.axis as u32,
                start: ((self.middle + low) * per_side) as i64 as i32,
                width: ((high - low) * per_side) as u64,
            }))
            .await?;
        let volume = (high - low) * self.space.volume() / BINS as f64;
        Ok(counts.into_iter().map(|count| count as f64 / volume).collect())
    }
}

/// Of the slices of the whole box.
fn places() -> impl Iterator<Item = f64> {
    (0..BINS).map(|bin| (bin as f64 + 0.5) / BINS as f64 - 0.5)
}

//! Where displacements are measured from.
//!
//! Origins are kept in sides of the box, so a stretch of the box moves nobody. To keep it from also
//! stretching the way that a particle has come, the origins are moved whenever the box has changed.

use super::ParticleModel;
use crate::error::Result;
use crate::particles::observables;
use crate::particles::steering::Sums;

/// Under a barostat the box is looked at every so many steps, and followed if a side has changed by so much.
const FOLLOW_EVERY: u64 = 50;
const FOLLOWED_STRAIN: f64 = 0.005;

impl ParticleModel {
    pub(super) fn reset_origins(&mut self) -> Result<()> {
        self.origins = if self.settings.observe.msd { Some(self.backend.look()?.0.places) } else { None };
        self.origin_size = self.space().size;
        self.backend.set_origins(self.origins.as_deref())
    }

    /// Keeps the length of every displacement in the present box.
    pub(super) fn follow_box(&mut self) -> Result<()> {
        let size = self.space().size;
        let shrink = std::mem::replace(&mut self.origin_size, size) / size;
        let Some(origins) = &mut self.origins else { return Ok(()) };
        for (origin, place) in origins.iter_mut().zip(self.backend.look()?.0.places) {
            *origin = place - (place - *origin) * shrink;
        }
        self.backend.set_origins(self.origins.as_deref())
    }

    /// The next step after `step` at which [`Self::follow_barostat`] is due.
    pub(super) fn next_look_at_box(&self, step: u64) -> u64 {
        let follows = self.origins.is_some() && self.setup.method.piston > 0.0;
        if follows { (step + 1).next_multiple_of(FOLLOW_EVERY) } else { u64::MAX }
    }

    pub(super) fn follow_barostat(&mut self) -> Result<()> {
        if (self.unfollowed_stretch() - 1.0).abs() > FOLLOWED_STRAIN { self.follow_box() } else { Ok(()) }
    }

    pub(super) fn mean_square_displacement(&self, sums: &Sums) -> f64 {
        observables::mean_square_displacement(&self.setup, sums) / self.unfollowed_stretch().powi(2)
    }

    /// The barostat's. A trajectory brings origins for the box of each frame.
    fn unfollowed_stretch(&self) -> f64 {
        if self.playback.is_some() { 1.0 } else { self.space().size.x / self.origin_size.x }
    }
}

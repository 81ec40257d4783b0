//! Where displacements are measured from.
//!
//! Origins are kept in sides of the box, so a stretch of the box moves nobody. To keep it from also
//! stretching the way that a particle has come, the origins are moved whenever the box has changed.

use glam::DVec3;

use super::ParticleModel;
use crate::base::error::Result;
use crate::particles::observables;
use crate::particles::steering::Sums;
use crate::system::{Particle, System};

/// Under a barostat the box is looked at every so many steps, and followed if a side has changed by so much.
const FOLLOW_EVERY: u64 = 50;
const FOLLOWED_STRAIN: f64 = 0.005;

impl ParticleModel {
    pub(super) fn reset_origins(&mut self) -> Result<()> {
        self.origins = if self.settings.observe.msd { Some(self.backend.look()?.0.places) } else { None };
        self.origin_size = self.space().size;
        self.backend.set_origins(self.origins.as_deref())
    }

    /// The origins of the present particles after an edit. A new one has come as far as the centre of mass.
    pub(super) fn origins_for(&mut self, edited: &System) -> Result<Option<Vec<DVec3>>> {
        let Some(origins) = &self.origins else { return Ok(None) };
        let common = observables::common_displacement(&self.setup, &self.backend.measure()?);
        let origin = |particle: &Particle| match self.system.index_of(particle.id) {
            Some(index) => origins[index],
            None => (particle.position - edited.center() - common) * self.setup.space.axes() / edited.size,
        };
        Ok(Some(edited.particles.iter().map(origin).collect()))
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

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::compute::Compute;
    use crate::device::Gpu;
    use crate::frame::Picture;
    use crate::scene::{Action, Scene};

    fn assert_colours_agree(compute: &Compute) {
        let scene = "particles.cells = [3, 3, 3]\nobserve.msd = true\nview.colour = 'displacement'";
        let settings = Scene::parse(scene).unwrap().settings;
        let mut model = crate::particles::start(&settings, Path::new(""), compute, None, &|_| true).unwrap();
        model.act(&Action::AddVelocity([3.0, 0.0, -1.0])).unwrap();
        model.advance(&mut 0, 20).unwrap();
        let Picture::Particles(picture) = model.picture(&settings).unwrap() else { unreachable!() };
        let squares: f64 = picture.beads.on_host().iter().map(|bead| f64::from(bead.value).powi(2)).sum();
        let msd = model.sample(20).unwrap().number("msd").unwrap();
        assert!(msd < 0.05 && (squares / 108.0 / msd - 1.0).abs() < 1e-5, "{squares} and {msd}");
    }

    #[test]
    fn colours_show_displacements_about_the_centre_of_mass() {
        assert_colours_agree(&Compute::Cpu { instead_of_cuda: None });
    }

    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn cuda_colours_show_displacements_about_the_centre_of_mass() {
        assert_colours_agree(&Compute::Cuda(Gpu::open(0).unwrap()));
    }
}

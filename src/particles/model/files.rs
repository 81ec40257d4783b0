//! The particle model's dealings with files: snapshots for them, and frames from them.

use glam::DVec3;

use super::ParticleModel;
use crate::base::error::Result;
use crate::formats::snapshot::{Physics, Snapshot};
use crate::model::Model as _;
use crate::particles::forces::molecules::Molecules;
use crate::particles::playback::Playback;
use crate::particles::space::Space;
use crate::scene::Settings;
use crate::scene::particles::Integrator;
use crate::system::System;
use crate::system::columns::PINNED;

impl ParticleModel {
    pub(super) async fn take_snapshot(&mut self, step: u64) -> Result<Snapshot> {
        let (mut system, forces) =
            match self.playback.as_ref().and_then(|playback| playback.vacant.as_deref()) {
                Some(vacant) => (
                    System { units: self.system.units, masses: self.system.masses.clone(), ..vacant.clone() },
                    Vec::new(),
                ),
                None => self.present().await?,
            };
        if self.settings.dynamics.integrator == Integrator::Fire && self.playback.is_none() {
            // A minimiser's velocities are only its way of going downhill.
            system.particles.iter_mut().for_each(|particle| particle.velocity = DVec3::ZERO);
        }
        let mut physics = Physics {
            keys: self.settings.physics_keys(),
            wrapped: self.playback.as_ref().is_some_and(|playback| !playback.unwrapped),
            ..Physics::default()
        };
        physics.pin(self.system.columns.marked(PINNED).map(|index| self.system.particles[index].id));
        physics.lacks.extend(
            self.environment.interventions.grip.map(|grip| format!("the spring on particle {}", grip.id)),
        );
        let (space, Settings { pair, bonded, particles, .. }) = (&self.setup.space, &*self.settings);
        let played = self.playback.as_ref().map(|playback| playback.moment(self.setup.integration.dt));
        Ok(Snapshot {
            step: played.map_or(step, |(step, _)| step),
            time: self.time(),
            dimension: space.dimension,
            walls: std::array::from_fn(|axis| space.walls[axis] && axis < space.dimension),
            names: particles.iter().flat_map(|keys| keys.names.clone()).collect(),
            molecules: self
                .setup
                .molecules
                .as_ref()
                .map_or_else(Vec::new, |molecules| molecules.numbers.clone()),
            pair: pair.table(system.masses.len()),
            bonded: bonded.clone(),
            system,
            forces,
            physics,
        })
    }

    /// Goes to the frame with the index `wanted`, forwards or back, or else to the last.
    pub(super) async fn show_frame(&mut self, step: &mut u64, wanted: u64) -> Result<()> {
        let Some(playback) = &self.playback else { return Ok(()) };
        let index = wanted.min(playback.frames() as u64 - 1);
        if index != playback.index as u64 {
            // Boxes differ from frame to frame, so origins travel as positions.
            let (center, cell) = (self.system.center(), self.system.cell());
            let mut origins: Option<Vec<DVec3>> = self
                .origins()
                .map(|places| places.iter().map(|place| center + cell.along_edges(place.wide())).collect());
            let (system, playback) = match &mut origins {
                Some(origins) => {
                    playback.follow(&self.system, index as usize, &self.setup.space, origins).await?
                }
                None => playback.at(index as usize).await?,
            };
            if playback.vacant.is_none() {
                self.take_frame(system)
                    .await
                    .map_err(|error| error.within(format_args!("frame {}", index + 1)))?;
                self.set_origins(self.places_of(origins.unwrap_or_default()))?;
            }
            self.playback = Some(playback);
        }
        *step = index;
        Ok(())
    }

    async fn take_frame(&mut self, mut system: System) -> Result<()> {
        let mut settings = Settings::clone(&self.settings);
        system.units = self.system.units;
        // The scene's masses hold for the types that it knows.
        let new_types = system.masses.iter().skip(self.system.masses.len());
        system.masses = self.system.masses.iter().chain(new_types).copied().collect();
        settings.particles.iter_mut().for_each(|keys| keys.masses.clone_from(&system.masses));
        let space = Space::of(&settings.simulation_box, self.setup.space.dimension, &system);
        self.notices.extend(Playback::fit_cutoff(&mut settings, system.masses.len(), &space));
        let molecules = Molecules::of(&system).await?;
        self.restart(settings.into(), system, molecules).await
    }

    /// Positions in sides of the frame's box from its centre.
    pub(super) fn places_of(&self, positions: Vec<DVec3>) -> Vec<DVec3> {
        let (center, cell) = (self.system.center(), self.system.cell());
        positions
            .into_iter()
            .map(|position| cell.in_edges(position - center) * self.setup.space.axes())
            .collect()
    }
}

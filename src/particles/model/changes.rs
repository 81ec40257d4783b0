//! Changes to a running particle model.
//!
//! Most only hand the backend a new setup. Those that move, add or remove particles go through
//! the host and start a new backend, which replaces the old one only once it stands.

use std::sync::Arc;

use glam::DVec3;

use super::ParticleModel;
use crate::base::error::{Error, Result, require, require_not_negative};
use crate::compute::Precision;
use crate::particles::hands::{Dab, Hands};
use crate::particles::molecules::Molecules;
use crate::particles::profile;
use crate::particles::setup::Setup;
use crate::particles::space::Space;
use crate::particles::start::{
    confine, draw_like_lammps, set_masses, set_temperature, size_at_density, size_from,
};
use crate::scene::particles::{Draw, Integrator, MOST_PARTICLES};
use crate::scene::{Action, Settings};
use crate::system::{Particle, System};

impl ParticleModel {
    pub(super) fn change_settings(&mut self, old: &Settings, new: &Settings) -> Result<()> {
        let (Some(before), Some(after)) = (&old.particles, &new.particles) else {
            return Err(Error::key("particles", "cannot be removed while the scene runs"));
        };
        profile::require_axis(&new.observe, self.setup.space.dimension)?;
        if (before, &old.simulation_box, &old.pair, &old.bonded, &old.dynamics)
            != (after, &new.simulation_box, &new.pair, &new.bonded, &new.dynamics)
        {
            let density = after.density.filter(|_| after.density != before.density);
            let density = density.or(new
                .simulation_box
                .density
                .filter(|_| new.simulation_box.density != old.simulation_box.density));
            let size = self.space().size;
            self.booked(|model| {
                model.change_physics(old, new, density).and_then(|()| model.widen_for_overlaps())
            })?;
            if self.space().size != size && self.playback.is_none() {
                self.follow_box()?;
            }
        }
        self.settings.observe = new.observe.clone();
        if new.observe.msd != old.observe.msd {
            self.reset_origins()?;
        }
        Ok(())
    }

    fn change_physics(&mut self, old: &Settings, new: &Settings, density: Option<f64>) -> Result<()> {
        let space = self.space();
        let mut size = size_from(&new.simulation_box, space.dimension, space.size.z)?.unwrap_or(space.size);
        if let Some(density) = density {
            size = size_at_density(&self.system, size, space.dimension, density);
        }
        let masses = &new.particles.as_ref().expect("checked by the caller").masses;
        let walls = Space::new(&new.simulation_box, space.dimension, size).walls;
        let minimises = |settings: &Settings| settings.dynamics.integrator == Integrator::Fire;

        if walls == space.walls && *masses == self.system.masses && minimises(old) == minimises(new) {
            let setup = self.place.setup(new, &self.system, size, self.setup.molecules.clone())?;
            let moves_constraints =
                setup.constraints.is_some() && (old.bonded != new.bonded || size != space.size);
            if setup.precision == self.setup.precision && !moves_constraints {
                return self.reconfigure(new.clone(), setup, DVec3::ZERO);
            }
        }
        let (mut system, _) = self.present()?;
        system.stretch_to(size);
        set_masses(&mut system, masses)?;
        let mut kept = self.kept_velocities.clone();
        if minimises(old) != minimises(new) {
            let keeps = minimises(new) && new.dynamics.keep_velocities;
            let present =
                system.particles.iter().filter(|_| keeps).map(|particle| (particle.id, particle.velocity));
            let earlier = std::mem::replace(&mut kept, present.collect());
            // A minimiser's velocities have no physical meaning.
            for particle in &mut system.particles {
                let found = earlier.binary_search_by_key(&particle.id, |(id, _)| *id);
                particle.velocity = found.map_or(DVec3::ZERO, |at| earlier[at].1);
            }
        }
        if walls != space.walls {
            // Particles at opposite walls would land on each other when the side opens.
            let opened =
                DVec3::from_array(std::array::from_fn(|axis| f64::from(space.walls[axis] && !walls[axis])));
            let widest = self.setup.potential.diameters.iter().copied().fold(0.0, f64::max);
            system.reframe(size + opened * widest);
            let walled = Space::new(&new.simulation_box, space.dimension, system.size);
            confine(&mut system, &walled, space.walls)?;
        }
        let keeps_origins = walls == space.walls;
        self.restart(new.clone(), system, self.setup.molecules.clone())?;
        self.kept_velocities = kept;
        if keeps_origins { self.backend.set_origins(self.origins.as_deref()) } else { self.reset_origins() }
    }

    pub(super) fn perform(&mut self, action: &Action) -> Result<()> {
        match action {
            Action::Heat(heat) => self.heat(heat),
            _ => self.booked(|model| model.work(action)),
        }
    }

    fn work(&mut self, action: &Action) -> Result<()> {
        match *action {
            Action::RemoveDrift => {
                let drift = DVec3::from_array(self.backend.measure()?.momentum) / self.setup.method.mass;
                self.add_velocity(-drift)
            }
            Action::AddVelocity(velocity) => {
                let velocity = DVec3::from(velocity) * self.setup.space.axes();
                let hands = Hands { stirred: true, ..self.place.hands.clone() };
                self.with_hands(hands, |model| model.add_velocity(velocity))
            }
            Action::DrawVelocities { temperature, ref draw } => self.set_temperature(temperature, Some(draw)),
            Action::ScaleVelocities { temperature } => self.set_temperature(temperature, None),
            Action::ResetDisplacement => self.reset_origins(),
            Action::AddParticle { kind, position, velocity } => self.add_particle(kind, position, velocity),
            Action::DeleteParticles(choice) => self.delete(&choice),
            Action::Retype(retype) => self.retype(&retype),
            Action::ReverseVelocities => self.backend.brush(&Dab::REVERSAL),
            Action::Pin(choice) => self.pin(&choice),
            Action::Unpin(choice) => self.unpin(&choice),
            Action::Pull(pull) => self.pull(&pull),
            Action::Release => self.release(),
            Action::Melt(_) => Err(Error::input("this action belongs to a scene with [nematic]")),
            Action::Heat(_) => unreachable!("heat is no work"),
        }
    }

    /// Scales the velocities, after drawing new ones if there is a `draw`.
    fn set_temperature(&mut self, temperature: f64, draw: Option<&Draw>) -> Result<()> {
        require_not_negative(temperature, "temperature")?;
        let ((mut system, _), space) = (self.present()?, self.space());
        let constraints = self.setup.constraints.as_ref();
        if let Some(draw) = draw {
            draw_like_lammps(&mut system, &space, draw);
            if draw.before_constraints {
                set_temperature(&mut system, space.dimension, 0, temperature);
            }
            constraints.iter().try_for_each(|constraints| constraints.impose(&mut system, &space))?;
        }
        let pinned: Vec<usize> = self.setup.holds.pinned_indices().collect();
        pinned.iter().for_each(|&index| system.particles[index].velocity = DVec3::ZERO);
        if draw.is_some_and(|draw| draw.before_constraints) {
            return self.go_on_from(system);
        }
        let moves = system.particles.iter().any(|particle| particle.velocity != DVec3::ZERO);
        require(
            moves || temperature == 0.0,
            "temperature",
            "particles at rest cannot be scaled to one above 0",
        )?;
        let rods = constraints.map_or(0, |constraints| constraints.rods.items.len());
        set_temperature(
            &mut system,
            space.dimension,
            rods + space.dimension * pinned.len().saturating_sub(1),
            temperature,
        );
        self.go_on_from(system)
    }

    fn add_particle(&mut self, kind: u32, position: [f64; 3], velocity: [f64; 3]) -> Result<()> {
        let kind = self.kind(kind, "add_particle")?;
        self.edit_particles(|system, setup| {
            require(
                system.particles.len() < MOST_PARTICLES,
                "add_particle",
                "the system has as many particles as there can be",
            )?;
            let position = DVec3::from_array(position);
            let inside =
                ((position - system.center()).abs() * setup.space.axes()).cmple(0.5 * system.size).all();
            require(
                inside,
                "add_particle.position",
                format_args!(
                    "lies outside the box, which spans {:.3} to {:.3}",
                    system.origin,
                    system.origin + system.size
                ),
            )?;
            let id = system.particles.last().map_or(1, |last| last.id + 1);
            system.particles.push(Particle { id, kind, position, velocity: velocity.into() });
            Ok(())
        })
    }

    pub(super) fn add_velocity(&mut self, velocity: DVec3) -> Result<()> {
        let setup = self.place.setup(
            &self.settings,
            &self.system,
            self.space().size,
            self.setup.molecules.clone(),
        )?;
        if setup.precision != self.setup.precision {
            self.take_on_precision()?;
        }
        self.reconfigure(self.settings.clone(), setup, velocity)
    }

    /// Particles a thousandth of a diameter apart have forces beyond the range of single precision.
    pub(super) fn widen_for_overlaps(&mut self) -> Result<()> {
        let may_widen = self.place.precision.is_none() && self.setup.precision == Precision::Single;
        if may_widen
            && self.setup.integrator == Integrator::Fire
            && !self.backend.measure()?.force_squared.is_finite()
        {
            self.place.precision = Some(Precision::Double);
            self.take_on_precision()?;
            self.notices
                .push("the forces are too large for single precision, so the run takes double".into());
        }
        Ok(())
    }

    /// Goes on in the precision that the place asks for.
    pub(super) fn take_on_precision(&mut self) -> Result<()> {
        let (system, _) = self.present()?;
        self.go_on_from(system)
    }

    /// With the same particles and keys.
    fn go_on_from(&mut self, system: System) -> Result<()> {
        self.restart(self.settings.clone(), system, self.setup.molecules.clone())?;
        self.backend.set_origins(self.origins.as_deref())
    }

    pub(super) fn edit_particles(
        &mut self,
        edit: impl FnOnce(&mut System, &Setup) -> Result<()>,
    ) -> Result<()> {
        let (mut system, _) = self.present()?;
        edit(&mut system, &self.setup)?;
        let (molecules, origins) = (Molecules::of(&system)?, self.origins_for(&system)?);
        self.restart(self.settings.clone(), system, molecules)?;
        self.origins = origins;
        self.backend.set_origins(self.origins.as_deref())
    }

    fn reconfigure(&mut self, settings: Settings, setup: Arc<Setup>, shift: DVec3) -> Result<()> {
        // Only a large growth is worth asking the system about.
        if setup.bytes() > 1.1 * self.setup.bytes() {
            self.place.compute.require_memory(setup.bytes(), "this change")?;
        }
        self.backend.reconfigure(setup.clone(), shift)?;
        self.take_on(settings, setup);
        Ok(())
    }

    pub(super) fn restart(
        &mut self,
        settings: Settings,
        mut system: System,
        molecules: Option<Arc<Molecules>>,
    ) -> Result<()> {
        let setup = self.place.setup(&settings, &system, system.size, molecules)?;
        setup.constraints.iter().try_for_each(|constraints| constraints.impose(&mut system, &setup.space))?;
        self.backend = self.place.start(&setup, &system, self.backend.globals().settled(&setup.method))?;
        self.system = Arc::new(system);
        self.take_on(settings, setup);
        Ok(())
    }
}

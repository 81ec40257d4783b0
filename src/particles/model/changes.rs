//! Changes to a running particle model.
//!
//! Most only hand the backend a new setup. Those that move, add or remove particles go through
//! the host and start a new backend, which replaces the old one only once it stands.

use std::sync::Arc;

use glam::DVec3;

use super::{ParticleModel, space_of, walls};
use crate::base::error::{Error, Result, require, require_not_negative};
use crate::base::vector::Vector;
use crate::compute::Precision;
use crate::laws::brush::Brush;
use crate::particles::forces::molecules::Molecules;
use crate::particles::measures::subject::require_axis;
use crate::particles::methods::globals::Globals;
use crate::particles::placing::next_id;
use crate::particles::setup::Setup;
use crate::particles::space::Space;
use crate::particles::start::{confine, set_masses, size_at_density, size_from, velocities};
use crate::particles::state::State;
use crate::scene::particles::{Draw, Dynamics, Integrator, MOST_PARTICLES};
use crate::scene::{Action, Edit, Settings};
use crate::system::columns::KEPT_VELOCITIES;
use crate::system::{Particle, System};

impl ParticleModel {
    pub(super) async fn change_settings(&mut self, edit: &Edit) -> Result<()> {
        let Edit { old, new, asked } = edit;
        require(new.particles.is_some(), "particles", "cannot be removed while the scene runs")?;
        require_axis(&new.observe, self.setup.space.dimension)?;
        let is_same_matter = (&old.particles, &old.simulation_box, &old.pair, &old.bonded)
            == (&new.particles, &new.simulation_box, &new.pair, &new.bonded);
        if is_same_matter && old.dynamics.has_methods_of(&new.dynamics) && self.steer_walls(edit)? {
            self.retarget(&new.dynamics)?;
        } else {
            let size = self.space().size;
            self.booked(async |model| {
                model.change_physics(edit).await?;
                model.widen_for_overlaps().await
            })
            .await?;
            if self.space().size != size && self.playback.is_none() {
                self.follow_box().await?;
            }
        }
        self.settings = asked.clone();
        if new.observe.msd != old.observe.msd {
            self.reset_origins().await?;
        }
        Ok(())
    }

    /// New targets for thermostats and the barostat do no work, and touch no particle.
    fn retarget(&mut self, dynamics: &Dynamics) -> Result<()> {
        let integration = self.setup.integration.clone().with_targets(dynamics, &self.setup.space)?;
        if integration == self.setup.integration {
            return Ok(());
        }
        self.amend(|setup| setup.integration = integration)
    }

    /// The box that an edit asks for.
    fn space_after(&self, Edit { old, new, .. }: &Edit) -> Result<Space> {
        let (space, keys) = (self.space(), &new.simulation_box);
        let mut size = size_from(keys, space.dimension, space.size.z)?.unwrap_or(space.size);
        let densities = |settings: &Settings| {
            [settings.particles.as_ref().and_then(|keys| keys.density), settings.simulation_box.density]
        };
        if let Some(density) =
            densities(new).into_iter().zip(densities(old)).find_map(|(new, old)| new.filter(|_| new != old))
        {
            require(self.setup.count > 0, "box.density", "an empty box has none; set box.size instead")?;
            size = size_at_density(&self.system, size, space.dimension, density);
        }
        let slopes = if keys.tilt == old.simulation_box.tilt {
            space.slopes
        } else {
            keys.tilt.unwrap_or_default().into()
        };
        Ok(Space { slopes, ..Space::upright(keys, space.dimension, size) })
    }

    async fn change_physics(&mut self, edit: &Edit) -> Result<()> {
        let (Edit { old, new, asked }, before, after) = (edit, self.space(), self.space_after(edit)?);
        let masses = &new.particles.as_ref().expect("checked by the caller").masses;
        let [was_minimising, minimises] = [old, new].map(|keys| keys.dynamics.integrator == Integrator::Fire);
        after.require_upright_walls()?;
        let diameters = |keys: &Settings| keys.pair.diameters(self.system.masses.len());
        let resized = after != before || diameters(old) != diameters(new);
        let stays = after.walls == before.walls && !walls::need_refitting(edit, resized);
        if stays && *masses == self.system.masses && was_minimising == minimises {
            let setup = self.environment.setup(asked, &self.system, after, self.setup.molecules.clone())?;
            let moves_constraints =
                setup.constraints.is_some() && (old.bonded != new.bonded || after != before);
            if setup.precision == self.setup.precision && !moves_constraints {
                return self.reconfigure(asked.clone(), setup, DVec3::ZERO).await;
            }
        }
        let (mut system, _) = self.present().await?;
        system.deform(after.size, after.slopes);
        let needed = system.particles.iter().map(|particle| particle.kind as usize + 1).fold(1, usize::max);
        // Types come and go with their masses, but none that has particles.
        system.masses.resize(masses.len().max(needed), 1.0);
        if system.labels[0].len() != system.masses.len() {
            system.labels[0].clear();
        }
        set_masses(&mut system, masses)?;
        if was_minimising != minimises {
            let (columns, keeps) = (system.columns.clone(), minimises && new.dynamics.keep_velocities);
            let present =
                system.particles.iter().filter(|_| keeps).map(|particle| Vector::of(particle.velocity));
            system.columns.set(KEPT_VELOCITIES, present);
            // A minimiser's velocities have no physical meaning.
            for (index, particle) in system.particles.iter_mut().enumerate() {
                particle.velocity = columns.row(index).kept_velocities.wide();
            }
        }
        if after.walls == before.walls {
            return self.restart_among_walls(edit, system, resized).await;
        }
        // Particles at opposite walls would land on each other when the side opens.
        let opened = (after.periodic() - before.periodic()).max(DVec3::ZERO);
        let widest = self.setup.potential.diameters.iter().copied().fold(0.0, f64::max);
        let widened = Space { size: after.size + opened * widest, ..after };
        system.reframe(widened.size, widened.slopes);
        confine(&mut system, &widened, before.walls)?;
        self.restart_among_walls(edit, system, resized).await?;
        self.reset_origins().await
    }

    pub(super) async fn perform(&mut self, action: &Action) -> Result<()> {
        if self.playback.is_some() && *action != Action::ResetDisplacement {
            return Err(Error::input("a trajectory cannot be changed; start a run from one of its frames"));
        }
        match action {
            Action::ResetAverages => Ok(()),
            Action::Lammps(_) => Err(Error::input("this run takes no commands of LAMMPS")),
            Action::Heat(heat) => self.heat(heat).await,
            _ => self.booked(async |model| model.work(action).await).await,
        }
    }

    async fn work(&mut self, action: &Action) -> Result<()> {
        match *action {
            Action::RemoveDrift => {
                let momentum = self.sums().await?.motion.momentum.wide();
                self.add_velocity(-momentum / self.setup.integration.mass()).await
            }
            Action::AddVelocity(velocity) => {
                let velocity = DVec3::from(velocity) * self.setup.space.axes();
                self.intervene(async |model| {
                    model.environment.interventions.stirred = true;
                    model.add_velocity(velocity).await
                })
                .await
            }
            Action::DrawVelocities { temperature, ref draw } => {
                self.set_temperature(temperature, Some(draw)).await
            }
            Action::ScaleVelocities { temperature } => self.set_temperature(temperature, None).await,
            Action::ResetDisplacement => self.reset_origins().await,
            Action::AddParticle { kind, position, velocity } => {
                self.add_particle(kind, position, velocity).await
            }
            Action::Insert(ref keys) => self.insert(keys).await,
            Action::Move(ref keys) => self.move_particles(keys).await,
            Action::DeleteParticles(ref choice) => self.delete(choice).await,
            Action::Retype(retype) => self.retype(&retype).await,
            Action::ReverseVelocities => {
                self.finish_step().await?;
                self.backend.brush(Brush::linear(-1.0, Vector::default()), 0).await
            }
            Action::Pin(ref choice) => self.pin(choice).await,
            Action::Unpin(ref choice) => self.unpin(choice).await,
            Action::Pull(pull) => self.pull(&pull).await,
            Action::Release => self.set_grip(None).await,
            Action::Melt(_) => Err(Error::input("this action belongs to a scene with [nematic]")),
            Action::Heat(_) | Action::ResetAverages | Action::Lammps(_) => unreachable!("these are no work"),
        }
    }

    /// Scales the velocities, after drawing new ones if there is a `draw`.
    async fn set_temperature(&mut self, temperature: f64, draw: Option<&Draw>) -> Result<()> {
        require_not_negative(temperature, "temperature")?;
        let ((mut system, _), space) = (self.present().await?, self.space());
        if let Some(draw) = draw {
            velocities::draw_like_lammps(&mut system, &space, draw).await;
        }
        let moves = system.particles.iter().any(|particle| particle.velocity != DVec3::ZERO);
        require(
            moves || temperature == 0.0,
            "temperature",
            "particles at rest cannot be scaled to one above 0",
        )?;
        velocities::settle(&mut system, &space, self.setup.constraints.as_deref(), Some(temperature), draw)?;
        self.go_on_from(system).await
    }

    async fn add_particle(&mut self, kind: u32, position: [f64; 3], velocity: [f64; 3]) -> Result<()> {
        let (kind, id) = (self.kind(kind, "add_particle")?, next_id(&self.system, &self.settings)?);
        self.edit_particles(|system, setup| {
            require(
                system.particles.len() < MOST_PARTICLES,
                "add_particle",
                "the system has as many particles as there can be",
            )?;
            let position = DVec3::from_array(position);
            let inside = (system.cell().in_edges(position - system.center()).abs() * setup.space.axes())
                .max_element()
                <= 0.5;
            require(
                inside,
                "add_particle.position",
                format_args!(
                    "lies outside the box, which spans {:.3} to {:.3}",
                    system.origin,
                    system.cell().position(DVec3::ONE)
                ),
            )?;
            system.extend([Particle { id, kind, position, velocity: velocity.into() }]);
            Ok(())
        })
        .await
    }

    pub(super) async fn add_velocity(&mut self, velocity: DVec3) -> Result<()> {
        let setup = self.environment.setup(
            &self.settings,
            &self.system,
            self.space(),
            self.setup.molecules.clone(),
        )?;
        if setup.precision != self.setup.precision {
            self.take_on_precision().await?;
        }
        self.reconfigure(self.settings.clone(), setup, velocity).await
    }

    /// Particles a thousandth of a diameter apart have forces beyond the range of single precision.
    pub(super) async fn widen_for_overlaps(&mut self) -> Result<()> {
        let may_widen = self.environment.precision.is_none() && self.setup.precision == Precision::Single;
        if may_widen
            && self.setup.integration.minimises()
            && !self.sums().await?.motion.force_squared.is_finite()
        {
            self.environment.precision = Some(Precision::Double);
            self.take_on_precision().await?;
            self.notices
                .push("the forces are too large for single precision, so the run takes double".into());
        }
        Ok(())
    }

    /// Goes on in the precision that the environment asks for.
    pub(super) async fn take_on_precision(&mut self) -> Result<()> {
        let (system, _) = self.present().await?;
        self.go_on_from(system).await
    }

    /// With the same particles and keys.
    async fn go_on_from(&mut self, system: System) -> Result<()> {
        self.restart(self.settings.clone(), system, self.setup.molecules.clone()).await
    }

    pub(super) async fn edit_particles(
        &mut self,
        edit: impl FnOnce(&mut System, &Setup) -> Result<()>,
    ) -> Result<()> {
        let (mut system, _) = self.present().await?;
        edit(&mut system, &self.setup)?;
        self.give_origins(&mut system).await?;
        let molecules = Molecules::of(&system).await?;
        self.restart(self.settings.clone(), system, molecules).await?;
        self.begin_origins().await
    }

    async fn reconfigure(&mut self, settings: Arc<Settings>, setup: Arc<Setup>, shift: DVec3) -> Result<()> {
        if setup.routine.is_some() {
            let (mut system, _) = self.present().await?;
            if setup.space != self.space() {
                system.deform(setup.space.size, setup.space.slopes);
            }
            system.particles.iter_mut().for_each(|particle| particle.velocity += shift);
            return self.restart(settings, system, setup.molecules.clone()).await;
        }
        // Only a large growth is worth asking the system about.
        if setup.bytes() > 1.1 * self.setup.bytes() {
            self.environment.compute.require_memory(setup.bytes(), "this change")?;
        }
        self.backend.reconfigure(setup.clone(), shift).await?;
        self.take_on(settings, setup);
        Ok(())
    }

    pub(super) async fn restart(
        &mut self,
        settings: Arc<Settings>,
        system: System,
        molecules: Option<Arc<Molecules>>,
    ) -> Result<()> {
        self.restart_with(settings, system, molecules, self.backend.globals().bodies).await
    }

    pub(super) async fn restart_with(
        &mut self,
        settings: Arc<Settings>,
        mut system: System,
        molecules: Option<Arc<Molecules>>,
        bodies: walls::States,
    ) -> Result<()> {
        self.note_routine().await?;
        super::routine::enclose(&mut system, &settings);
        let setup = self.environment.setup(&settings, &system, space_of(&settings, &system), molecules)?;
        setup.constraints.iter().try_for_each(|constraints| constraints.impose(&mut system, &setup.space))?;
        let globals = Globals { bodies, ..self.backend.globals().settled(&setup.integration.barostat) };
        self.backend = self
            .environment
            .start(&setup, &system, &State::of(&system, setup.space.dimension, globals))
            .await?;
        self.system = Arc::new(system);
        self.take_on(settings, setup);
        Ok(())
    }
}

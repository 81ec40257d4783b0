//! The particle model on any backend: its state, and the trait [`Model`], whose work the modules below do.

mod averaging;
mod building;
mod changes;
mod displacement;
mod environment;
mod files;
mod inspection;
mod laws;
mod portrait;
mod race;
mod readings;
mod routine;
mod script;
mod stepping;
mod stored;
mod tools;
mod walls;

pub(crate) use script::{Drive, Glance, Hardware};
pub(crate) use stored::resume;

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

use super::backend::{Backend, BeadRequest};
use super::forces::molecules::Molecules;
use super::measures::ledger::Ledger;
use super::measures::observer::Observer;
use super::measures::subject::require_axis;
use super::methods::globals::Globals;
use super::playback::Playback;
use super::setup::{Setup, foresee_memory};
use super::space::Space;
use super::state::State;
use crate::base::error::Result;
use crate::compute::{Compute, Precision};
use crate::formats::recognition::Format;
use crate::formats::snapshot::Snapshot;
use crate::frame::{Bead, Curve, Inspection, Picture, PotentialCurve, Sample, Subject};
use crate::laws::dynamics::sums::Sums;
use crate::model::{Culprit, Info, Kind, Model, OfParticles, Pending, Progress};
use crate::scene::view::{Colouring, View};
use crate::scene::{Action, Edit, Observed, Settings};
use crate::storage::checkpoint::Draft;
use crate::system::System;
use environment::Environment;

/// An all-pairs kernel draws a warning from this many seconds per step.
const SLOW_STEP: f64 = 0.1;

/// Completes `settings` with what files supply.
pub(crate) async fn start(
    settings: &mut Arc<Settings>,
    folder: &Path,
    compute: &Compute,
    precision: Option<Precision>,
    stated: super::start::Stated<'_>,
) -> Result<Box<dyn Model>> {
    let mut environment = Environment::new(compute, folder, precision);
    let (asked, mut notices) = (settings.clone(), Vec::new());
    let fits = |count, space: &Space| {
        foresee_memory(&asked, compute, environment.precision_for(&asked), count, space)
    };
    let (mut system, playback) =
        super::start::build(Arc::make_mut(settings), folder, stated, &fits, &mut notices).await?;
    routine::enclose(&mut system, settings);
    let (space, mut molecules) = (space_of(settings, &system), Molecules::of(&system).await?);
    let mut setup = environment.setup(settings, &system, space, molecules.clone())?;
    let mut globals = Globals::start();
    if !settings.wall.is_empty() {
        globals.bodies =
            walls::refit(&mut system, (&[], &globals.bodies), (settings, &setup), false, &mut notices)
                .await?;
        molecules = Molecules::of(&system).await?;
        setup = environment.setup(settings, &system, space, molecules.clone())?;
    }
    if settings.particles.as_ref().is_some_and(|keys| !keys.insert.is_empty()) {
        let walls = (&*setup, &globals.bodies);
        building::insert_all(&mut system, Arc::make_mut(settings), walls, &mut notices).await?;
        molecules = Molecules::of(&system).await?;
        setup = environment.setup(settings, &system, space, molecules.clone())?;
    }
    if !setup.integration.fits_flow() && setup.integration.finds_flow(&system, &space, &setup.columns) {
        environment.interventions.stirred = true;
        setup = environment.setup(settings, &system, space, molecules)?;
    }
    require_axis(&settings.observe, space.dimension)?;
    let backend = environment.start(&setup, &system, &State::of(&system, space.dimension, globals)).await?;
    let mut model = ParticleModel::around(environment, settings.clone(), system, setup, backend);
    model.notices.splice(..0, notices);
    model.playback = playback;
    model.widen_for_overlaps().await?;
    model.open_books().await?;
    Ok(Box::new(model))
}

fn space_of(settings: &Settings, system: &System) -> Space {
    Space::of(
        &settings.simulation_box,
        settings.particles.as_ref().map_or(3, |keys| keys.dimension()),
        system,
    )
}

pub(crate) struct ParticleModel {
    environment: Environment,
    /// The engine's, whose size and density of the box may be old. A trajectory's frame has its own.
    settings: Arc<Settings>,
    /// Its box, positions and velocities are old; [`Self::present`] has today's.
    system: Arc<System>,
    setup: Arc<Setup>,
    backend: Box<dyn Backend>,
    /// The books at the last change, and the backend's count of heat then.
    ledger: Ledger,
    heat_booked: f64,
    observer: Observer,
    progress: Progress,
    potentials: Arc<[PotentialCurve]>,
    /// The box that the origins of displacements are in sides of.
    origin_size: DVec3,
    /// The time at the last change of the setup, and the steps since.
    earlier_time: f64,
    recent_steps: i64,
    notices: Vec<String>,
    /// Those that hold for the present setup, so that moving a slider does not repeat them.
    standing_notices: Vec<String>,
    playback: Option<Playback>,
}

impl ParticleModel {
    fn around(
        environment: Environment,
        settings: Arc<Settings>,
        system: System,
        setup: Arc<Setup>,
        backend: Box<dyn Backend>,
    ) -> Self {
        let mut model = Self {
            potentials: Arc::new([]),
            origin_size: setup.space_under(&backend.globals()).size,
            environment,
            settings,
            system: Arc::new(system),
            setup,
            backend,
            ledger: Ledger::default(),
            heat_booked: 0.0,
            observer: Observer::default(),
            progress: Progress::Evolving,
            earlier_time: 0.0,
            recent_steps: 0,
            notices: Vec::new(),
            standing_notices: Vec::new(),
            playback: None,
        };
        model.take_on(model.settings.clone(), model.setup.clone());
        model
    }

    fn space(&self) -> Space {
        self.setup.space_under(&self.backend.globals())
    }

    /// Over all particles.
    async fn sums(&mut self) -> Result<Sums<f64>> {
        Ok(self.backend.measure().await?.all())
    }

    /// The system as it is now, and its forces.
    async fn present(&mut self) -> Result<(System, Vec<DVec3>)> {
        let (state, forces) = self.backend.look().await?;
        Ok((self.system_in(&state), forces))
    }

    fn system_in(&self, state: &State) -> System {
        let (mut system, space) = (System::clone(&self.system), self.setup.space_under(&state.globals));
        system.reframe(space.size, space.slopes);
        system.origin += state.globals.frame.center.wide();
        let (cell, center) = (system.cell(), system.center());
        for (particle, (&place, &velocity)) in
            system.particles.iter_mut().zip(state.places.iter().zip(&state.velocities))
        {
            particle.position = center + cell.along_edges(place);
            particle.velocity = velocity;
        }
        system
    }

    async fn books(&mut self, sums: &Sums<f64>) -> Result<Ledger> {
        let (heat, bodies) =
            (self.counted_heat(sums).await? - self.heat_booked, self.backend.globals().given_by_bodies());
        Ok(self.ledger.after_steps(&self.setup, &self.space(), sums, heat, bodies))
    }

    /// Makes a change, and enters what it does to the energy as work.
    async fn booked(&mut self, change: impl AsyncFnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.booked_as(Ledger::after_change, change).await
    }

    async fn booked_as(
        &mut self,
        enter: fn(&Ledger, &Setup, &Space, &Sums<f64>) -> Ledger,
        change: impl AsyncFnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let sums = self.sums().await?;
        let before = self.books(&sums).await?;
        change(self).await?;
        let sums = self.sums().await?;
        self.ledger = enter(&before, &self.setup, &self.space(), &sums);
        self.ledger.bodies = self.backend.globals().given_by_bodies();
        self.heat_booked = self.counted_heat(&sums).await?;
        Ok(())
    }

    /// Books a new setup that the backend has already taken.
    fn take_on(&mut self, settings: Arc<Settings>, setup: Arc<Setup>) {
        self.earlier_time = self.time();
        self.recent_steps = 0;
        self.progress = if setup.integration.minimises() { Progress::Relaxing } else { Progress::Evolving };
        self.environment.interventions.stirred |= setup.integration.fits_flow();
        self.potentials = setup.potential.curves().into();
        let mut standing = setup.potential.notices.clone();
        standing.extend(super::methods::empty_groups(&settings.dynamics, &setup.columns));
        if setup.all_pairs_seconds(&self.environment.compute) > SLOW_STEP {
            standing.push(self.environment.slow_warning(&setup));
        }
        let compute = self.environment.compute.for_precision(setup.precision);
        if compute.backend() != self.environment.compute.backend() {
            standing
                .push("this run needs double precision, which wgpu lacks, so it goes on with the CPU".into());
        }
        if !settings.pair.kernel.runs_on(&compute) {
            let (instead, asked) = (setup.kernel(), settings.pair.kernel.name());
            standing.push(match compute {
                Compute::Cpu { .. } => {
                    format!("memory layouts exist only on CUDA, so the CPU runs `{instead}` for `{asked}`")
                }
                Compute::Gpu(_) => format!("there is no kernel `{asked}` on wgpu, so it runs `{instead}`"),
            });
        }
        self.notices
            .extend(standing.iter().filter(|notice| !self.standing_notices.contains(notice)).cloned());
        self.standing_notices = standing;
        self.settings = settings;
        self.setup = setup;
    }

    /// Goes on with the same lists: see [`Backend::amend`].
    fn amend(&mut self, change: impl FnOnce(&mut Setup)) -> Result<()> {
        let mut setup = Setup::clone(&self.setup);
        change(&mut setup);
        let setup = Arc::new(setup);
        self.backend.amend(setup.clone())?;
        self.setup = setup;
        Ok(())
    }
}

impl Model for ParticleModel {
    fn info(&self) -> Info {
        Info {
            kernel: self.setup.kernel().into(),
            precision: self.setup.precision,
            place: self.environment.compute.for_precision(self.setup.precision),
            bytes: self.setup.bytes(),
            formats: &Format::EXTENSIONS,
            frames: self.playback.as_ref().map(|playback| playback.frames() as u64),
        }
    }

    fn progress(&self) -> Progress {
        self.playback.as_ref().map_or(self.progress, Playback::progress)
    }

    fn time(&self) -> f64 {
        let all = &self.setup.integration;
        match &self.playback {
            Some(playback) => playback.moment(all.dt).1,
            None if all.minimises() => self.earlier_time,
            None => self.earlier_time + self.recent_steps as f64 * all.dt,
        }
    }

    fn observed(&self, _asked: &Settings) -> Observed {
        let space = self.space();
        let played =
            self.playback.as_ref().map(|_| (self.system.masses.clone(), self.settings.pair.clone().into()));
        Observed::Particles {
            size: space.sides().collect(),
            density: self.setup.count as f64 / space.volume(),
            bonded: self.settings.bonded.clone(),
            played,
        }
    }

    fn kind(&mut self) -> Kind<'_> {
        Kind::Particles(self)
    }

    fn set<'a>(&'a mut self, edit: &'a Edit) -> Pending<'a, ()> {
        Box::pin(async move { self.change_settings(edit).await.map(|()| self.heed_edit(edit)) })
    }

    fn act<'a>(&'a mut self, action: &'a Action) -> Pending<'a, ()> {
        Box::pin(async move { self.perform(action).await.map(|()| self.heed_action(action)) })
    }

    fn request_steps<'a>(&'a mut self, step: &'a mut u64, until: u64) -> Pending<'a, ()> {
        Box::pin(async move {
            if self.playback.is_some() {
                self.show_frame(step, until).await
            } else {
                self.take_steps(step, until).await
            }
        })
    }

    fn request_sample(&mut self, step: u64) -> Pending<'_, Sample> {
        Box::pin(self.take_sample(step))
    }

    fn request_curves(&mut self) -> Pending<'_, Vec<Curve>> {
        Box::pin(self.take_curves())
    }

    fn request_picture<'a>(&'a mut self, view: &'a View) -> Pending<'a, Picture> {
        Box::pin(async { self.take_picture(view).await.map(Picture::Particles) })
    }

    fn request_inspection(&mut self, subject: Subject) -> Pending<'_, Option<Inspection>> {
        Box::pin(async move { Ok(self.facts(subject).await?.map(Inspection::Particle)) })
    }

    fn save<'a>(&'a mut self, step: u64, _stride: u32, path: &'a Path) -> Pending<'a, ()> {
        Box::pin(async move {
            let snapshot = self.take_snapshot(step).await?;
            snapshot.save(path).await?;
            let walls = (!self.settings.wall.is_empty())
                .then(|| format!("{} holds no inner walls; a .ckpt does", path.display()));
            let omissions: Vec<_> = snapshot.omissions(path).into_iter().chain(walls).collect();
            self.notices.extend(
                omissions.into_iter().filter(|notice| !self.notices.contains(notice)).collect::<Vec<_>>(),
            );
            Ok(())
        })
    }

    fn store<'a>(&'a mut self, draft: &'a Draft) -> Pending<'a, ()> {
        Box::pin(self.write_checkpoint(draft))
    }

    fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    fn fork(&self) -> Result<Box<dyn Model>> {
        Ok(Box::new(Self {
            environment: self.environment.clone(),
            settings: self.settings.clone(),
            system: self.system.clone(),
            setup: self.setup.clone(),
            backend: self.backend.fork()?,
            observer: self.observer.clone(),
            potentials: self.potentials.clone(),
            notices: Vec::new(),
            standing_notices: self.standing_notices.clone(),
            playback: self.playback.clone(),
            ..*self
        }))
    }

    fn fix_precision(&mut self, precision: Precision) -> Pending<'_, ()> {
        self.environment.precision = Some(precision);
        Box::pin(async move {
            if precision == self.setup.precision {
                Ok(())
            } else {
                self.booked(Self::take_on_precision).await
            }
        })
    }
}

impl OfParticles for ParticleModel {
    fn snapshot(&mut self, step: u64) -> Pending<'_, Snapshot> {
        Box::pin(self.take_snapshot(step))
    }

    fn most_strained(&mut self) -> Pending<'_, Culprit> {
        Box::pin(self.culprit())
    }

    fn request_beads_by_id(&mut self) -> Pending<'_, Vec<Bead>> {
        let (colouring, common_displacement) = (Colouring::Type, DVec3::ZERO);
        let request = BeadRequest {
            colouring,
            by_id: true,
            classifier: None,
            hide_perfect: false,
            common_displacement,
        };
        Box::pin(async move { Ok(self.backend.beads(request).await?.0.on_host().into_owned()) })
    }

    fn request_positions(&mut self) -> Pending<'_, Vec<DVec3>> {
        let cell = self.space().cell();
        Box::pin(async move {
            Ok(self.backend.look().await?.0.places.into_iter().map(|place| cell.along_edges(place)).collect())
        })
    }

    fn time_kernel<'a>(&'a mut self, kernel: &'a str) -> Pending<'a, f64> {
        Box::pin(self.race(kernel))
    }
}

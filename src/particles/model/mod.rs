//! The particle model on any backend: its state, and the trait [`Model`], whose work the modules below do.

mod changes;
mod displacement;
mod files;
mod inspection;
mod place;
mod portrait;
mod race;
mod readings;
mod stepping;
mod stored;
mod touch;

pub(crate) use stored::resume;

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

use super::backend::Backend;
use super::flow;
use super::ledger::Ledger;
use super::molecules::Molecules;
use super::playback::Playback;
use super::profile;
use super::setup::{Setup, foresee_memory};
use super::space::Space;
use super::steering::Globals;
use crate::base::error::{Error, Result};
use crate::compute::{Compute, Precision};
use crate::formats::recognition::Format;
use crate::formats::snapshot::Snapshot;
use crate::frame::{Bead, Curve, Inspection, Picture, PotentialCurve, Sample, Subject};
use crate::model::{Culprit, Model, Progress};
use crate::scene::particles::Integrator;
use crate::scene::view::Colouring;
use crate::scene::{Action, Settings};
use crate::storage::checkpoint::Draft;
use crate::system::System;
use place::Place;

/// An all-pairs kernel draws a warning from this many seconds per step.
const SLOW_STEP: f64 = 0.1;

pub(crate) fn start(
    settings: &Settings,
    folder: &Path,
    compute: &Compute,
    precision: Option<Precision>,
    stated: super::start::Stated,
) -> Result<Box<dyn Model>> {
    let mut place =
        Place { compute: compute.clone(), folder: folder.to_owned(), precision, hands: Default::default() };
    let fits =
        |count, space: &Space| foresee_memory(settings, compute, place.precision_for(settings), count, space);
    let (mut settings, mut notices) = (settings.clone(), Vec::new());
    let (mut system, playback) = super::start::build(&mut settings, folder, stated, &fits, &mut notices)?;
    place.hands.pinned = std::mem::take(&mut system.pinned);
    let molecules = Molecules::of(&system)?;
    let mut setup = place.setup(&settings, &system, system.size, molecules.clone())?;
    if setup.flow_grid.is_none() && flow::is_in(&system, &setup) {
        place.hands.stirred = true;
        setup = place.setup(&settings, &system, system.size, molecules)?;
    }
    profile::require_axis(&settings.observe, setup.space.dimension)?;
    let backend = place.start(&setup, &system, Globals::default())?;
    let mut model = ParticleModel::around(place, settings, system, setup, backend);
    model.notices.splice(..0, notices);
    model.playback = playback;
    model.widen_for_overlaps()?;
    model.reset_origins()?;
    model.ledger.0 = Ledger::opened(&model.setup, &model.space(), &model.backend.measure()?);
    Ok(Box::new(model))
}

struct ParticleModel {
    place: Place,
    settings: Settings,
    /// Its box, positions and velocities are old; [`Self::present`] has today's.
    system: Arc<System>,
    setup: Arc<Setup>,
    backend: Box<dyn Backend>,
    /// The books at the last change, and the backend's count of heat then.
    ledger: (Ledger, f64),
    progress: Progress,
    potentials: Arc<[PotentialCurve]>,
    /// Where displacements are measured from, in sides of a box of this size.
    origins: Option<Vec<DVec3>>,
    origin_size: DVec3,
    /// The time at the last change of the setup, and the steps since.
    earlier_time: f64,
    recent_steps: i64,
    notices: Vec<String>,
    /// Those that hold for the present setup, so that moving a slider does not repeat them.
    standing_notices: Vec<String>,
    playback: Option<Playback>,
    /// By id, those that wait for the end of a minimisation; see `dynamics.keep_velocities`.
    kept_velocities: Arc<[(u64, DVec3)]>,
}

impl ParticleModel {
    fn around(
        place: Place,
        settings: Settings,
        system: System,
        setup: Arc<Setup>,
        backend: Box<dyn Backend>,
    ) -> Self {
        let mut model = Self {
            potentials: Arc::new([]),
            origin_size: setup.space.scaled(backend.globals().scale).size,
            place,
            settings,
            system: Arc::new(system),
            setup,
            backend,
            ledger: (Ledger::default(), 0.0),
            progress: Progress::Evolving,
            origins: None,
            earlier_time: 0.0,
            recent_steps: 0,
            notices: Vec::new(),
            standing_notices: Vec::new(),
            playback: None,
            kept_velocities: Arc::default(),
        };
        model.take_on(model.settings.clone(), model.setup.clone());
        model
    }

    fn space(&self) -> Space {
        self.setup.space.scaled(self.backend.globals().scale)
    }

    fn time(&self) -> f64 {
        if let Some(playback) = &self.playback {
            return playback.moment(self.setup.method.dt).1;
        }
        let dt = if self.setup.integrator == Integrator::Fire { 0.0 } else { self.setup.method.dt };
        self.earlier_time + self.recent_steps as f64 * dt
    }

    /// The system as it is now, and its forces.
    fn present(&mut self) -> Result<(System, Vec<DVec3>)> {
        let (state, forces) = self.backend.look()?;
        let mut system = System::clone(&self.system);
        system.reframe(self.space().size);
        let (center, size) = (system.center(), system.size);
        for (particle, (place, velocity)) in
            system.particles.iter_mut().zip(state.places.into_iter().zip(state.velocities))
        {
            (particle.position, particle.velocity) = (center + place * size, velocity);
        }
        Ok((system, forces))
    }

    fn books(&mut self) -> Result<Ledger> {
        let (sums, (ledger, heat_then)) = (self.backend.measure()?, self.ledger);
        Ok(ledger.after_steps(&self.setup, &self.space(), &sums, self.backend.globals().heat - heat_then))
    }

    /// Makes a change, and enters what it does to the energy as work.
    fn booked(&mut self, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let before = self.books()?;
        change(self)?;
        let sums = self.backend.measure()?;
        self.ledger = (before.after_change(&self.setup, &self.space(), &sums), self.backend.globals().heat);
        Ok(())
    }

    /// Books a new setup that the backend has already taken.
    fn take_on(&mut self, settings: Settings, setup: Arc<Setup>) {
        (self.earlier_time, self.recent_steps) = (self.time(), 0);
        self.progress =
            if setup.integrator == Integrator::Fire { Progress::Relaxing } else { Progress::Evolving };
        self.place.hands.stirred |= setup.flow_grid.is_some();
        self.potentials = setup.potential.curves().into();
        let mut standing = setup.potential.notices.clone();
        if setup.all_pairs_seconds(&self.place.compute) > SLOW_STEP {
            standing.push(self.place.slow_warning(&setup));
        }
        if setup.layout != settings.pair.kernel.parts().1 {
            let instead = setup.kernel();
            standing.push(format!(
                "memory layouts exist only on CUDA, so the CPU runs `{instead}` for `{}`",
                settings.pair.kernel.name()
            ));
        }
        self.notices
            .extend(standing.iter().filter(|notice| !self.standing_notices.contains(notice)).cloned());
        (self.settings, self.setup, self.standing_notices) = (settings, setup, standing);
    }
}

impl Model for ParticleModel {
    fn kernel(&self) -> String {
        self.setup.kernel().into()
    }

    fn precision(&self) -> Precision {
        self.setup.precision
    }

    fn progress(&self) -> Progress {
        self.playback.as_ref().map_or(self.progress, Playback::progress)
    }

    fn advance(&mut self, step: &mut u64, until: u64) -> Result<()> {
        if self.playback.is_some() { self.show_frame(step, until) } else { self.take_steps(step, until) }
    }

    fn describe(&self, settings: &mut Settings) {
        let (own, space) = (self.settings.clone(), self.space());
        (settings.particles, settings.pair, settings.bonded, settings.dynamics) =
            (own.particles, own.pair, own.bonded, own.dynamics);
        settings.simulation_box.size = Some(space.sides().collect());
        settings.simulation_box.density = Some(self.setup.count as f64 / space.volume());
    }

    fn configure(&mut self, old: &Settings, new: &Settings) -> Result<()> {
        self.change_settings(old, new)
    }

    fn act(&mut self, action: &Action) -> Result<()> {
        if self.playback.is_some() && *action != Action::ResetDisplacement {
            return Err(Error::input("a trajectory cannot be changed; start a run from one of its frames"));
        }
        self.perform(action)
    }

    fn sample(&mut self, step: u64) -> Result<Sample> {
        self.take_sample(step)
    }

    fn curves(&mut self) -> Result<Vec<Curve>> {
        self.take_curves()
    }

    fn picture(&mut self, settings: &Settings) -> Result<Picture> {
        self.take_picture(&settings.view).map(Picture::Particles)
    }

    fn formats(&self) -> &'static [&'static str] {
        &Format::EXTENSIONS
    }

    fn save(&mut self, step: u64, _stride: u32, path: &Path) -> Result<()> {
        let snapshot = self.take_snapshot(step)?;
        snapshot.save(path)?;
        self.notices.extend(snapshot.omissions(path).filter(|notice| !self.notices.contains(notice)));
        Ok(())
    }

    fn snapshot(&mut self, step: u64) -> Result<Option<Snapshot>> {
        self.take_snapshot(step).map(Some)
    }

    fn frames(&self) -> Option<u64> {
        self.playback.as_ref().map(|playback| playback.frames() as u64)
    }

    fn store(&mut self, draft: &Draft) -> Result<()> {
        self.write_checkpoint(draft)
    }

    fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    fn fork(&self, precision: Option<Precision>) -> Result<Box<dyn Model>> {
        let mut fork = Self {
            place: Place { precision: precision.or(self.place.precision), ..self.place.clone() },
            settings: self.settings.clone(),
            system: self.system.clone(),
            setup: self.setup.clone(),
            backend: self.backend.fork()?,
            potentials: self.potentials.clone(),
            origins: self.origins.clone(),
            notices: Vec::new(),
            standing_notices: self.standing_notices.clone(),
            playback: self.playback.clone(),
            kept_velocities: self.kept_velocities.clone(),
            ..*self
        };
        if precision.is_some_and(|precision| precision != self.setup.precision) {
            fork.booked(Self::take_on_precision)?;
        }
        Ok(Box::new(fork))
    }

    fn bytes(&self) -> f64 {
        self.setup.bytes()
    }

    fn most_strained(&mut self) -> Result<Option<Culprit>> {
        self.culprit().map(Some)
    }

    fn inspect(&mut self, subject: Subject) -> Result<Option<Inspection>> {
        Ok(self.facts(subject)?.map(Inspection::Particle))
    }

    fn beads_by_id(&mut self) -> Result<Vec<Bead>> {
        Ok(self.backend.beads(Colouring::Type, true)?.on_host().into_owned())
    }

    fn positions(&mut self) -> Result<Vec<DVec3>> {
        let size = self.space().size;
        Ok(self.backend.look()?.0.places.into_iter().map(|place| place * size).collect())
    }

    fn time_kernel(&mut self, kernel: &str) -> Result<f64> {
        self.race(kernel)
    }
}

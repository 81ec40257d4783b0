//! What passes between a script and the particle model.

use std::borrow::Cow;
use std::sync::Arc;

use glam::DVec3;

use super::{Course, Placing, ScriptModel};
use crate::base::error::Result;
use crate::lammps::runner::orders::Work;
use crate::lammps::{Atoms, Forces, Intervention, Look, Origin, Script, Totals};
use crate::particles::routine::{Recipe, Trace};
use crate::particles::{Drive, Glance, Hardware, ParticleModel};
use crate::scene::particles::{Bonded, Pair, Particles, Side};
use crate::scene::{Change, Command, Settings};
use crate::system::{System, Topology};

/// A single look at no more atoms than this is quicker on the CPU than a kernel is compiled.
const FEW_ATOMS: usize = 50_000;

pub(super) fn totals(Glance { cell, count, sums, tail, mut registers, readings }: Glance) -> Totals {
    registers.extend(readings);
    Totals {
        cell,
        count,
        pair: sums.forces.pair,
        bonded: std::array::from_fn(|kind| sums.forces.bonded.get(kind).copied().unwrap_or(0.0)),
        tail_energy: tail[0],
        tail_virial: tail[1],
        virial: sums.forces.virial,
        constraint_virial: sums.forces.constraint_virial,
        flux: sums.motion.flux,
        max_force: sums.motion.max_force,
        force_squared: sums.motion.force_squared,
        readings: registers,
        seconds: 0.0,
    }
}

impl ScriptModel {
    /// Gives the engine the script's atoms, forces and fixes.
    pub(super) async fn hand_over(&mut self) -> Result<()> {
        let stated = self.stated()?;
        self.hand_over_with(self.script.world.system.clone(), stated).await?;
        self.handed = Some(self.script.world.system.clone().into());
        Ok(())
    }

    async fn hand_over_with(&mut self, system: System, stated: (Pair, Bonded)) -> Result<()> {
        let (run, is_small) = (self.course.run.as_ref(), system.particles.len() <= FEW_ATOMS);
        let takes_steps = run.is_some_and(|order| order.steps > 0 && !matches!(order.work, Work::Rerun(_)));
        let is_fine = run.map_or(is_small, |order| !order.is_dynamics());
        let placing = Placing { is_fine, is_aside: is_small && !takes_steps };
        let (hardware, settings) = (placing.hardware(&self.hardware), self.settings_for(&stated)?);
        self.script.registers.insert("step".into(), self.script.clock.step as f64);
        self.engine.succeed(&hardware, settings, system, self.drive()).await?;
        self.engine.set_time(self.script.clock.time());
        self.course.placing = placing;
        self.course.stated = Some(stated);
        Ok(())
    }

    /// For `pre no`. False if more has changed than numbers in the fixes.
    pub(super) async fn go_on_poised(&mut self) -> Result<bool> {
        let is_same = std::mem::take(&mut self.is_poised)
            && self.is_handed()
            && self.engine.is_driven() == self.drive().recipe.is_some()
            && self.engine.settings().dynamics.dt == self.script.clock.dt
            && Some(self.stated()?) == self.course.stated;
        if is_same {
            self.retrace().await?;
        }
        Ok(is_same)
    }

    pub(super) async fn change_in_run(&mut self, change: Intervention) -> Result<()> {
        let Intervention { system, forces, routine, .. } = change;
        if system {
            return self.hand_over().await;
        }
        let stated = forces.then(|| self.stated()).transpose()?;
        if let Some(stated) = stated.filter(|stated| Some(stated) != self.course.stated.as_ref()) {
            let Settings { pair, bonded, .. } = Arc::unwrap_or_clone(self.settings_for(&stated)?);
            self.engine.change_laws(pair, bonded).await?;
            self.course.stated = Some(stated);
        }
        if routine { self.retrace().await } else { Ok(()) }
    }

    /// Goes on in mid-step, with other numbers in the fixes.
    pub(super) async fn retrace(&mut self) -> Result<()> {
        let Some(recipe) = self.drive().recipe else { return Ok(()) };
        self.engine.retrace(recipe).await
    }

    fn stated(&mut self) -> Result<(Pair, Bonded)> {
        let origin =
            self.course.run.as_ref().map(|order| order.origin.clone()).or(self.script.control.line());
        self.script.forces_for(&origin.unwrap_or_default())
    }

    /// The first step of a run in double precision, if that can be had.
    pub(super) async fn fine_look(&mut self) -> Result<Option<Look>> {
        let (stated, system) = (self.stated()?, self.script.world.system.clone());
        let hardware =
            Placing { is_fine: true, is_aside: system.particles.len() <= FEW_ATOMS }.hardware(&self.hardware);
        let settings = self.settings_for(&stated)?;
        let Ok(mut engine) = ParticleModel::handed(&hardware, settings, system, self.drive()).await else {
            return Ok(None);
        };
        let (mut look, (system, forces)) = (Look::new(totals(engine.glance().await?)), engine.atoms().await?);
        look.supply(Atoms::new(system.into(), forces.into(), self.script.world.boundary.periodic()));
        Ok(Some(look))
    }

    /// Between runs: has the engine show the script's atoms, with as much of their forces as could run.
    pub(super) async fn show(&mut self) -> Result<()> {
        self.is_poised = false;
        if !self.script.world.has_box || (self.is_handed() && self.stated().ok() == self.course.stated) {
            return Ok(());
        }
        let Err(cause) = self.hand_over().await else {
            return if self.course.has_ended {
                self.apply_deferred(&Origin::default()).await
            } else {
                Ok(())
            };
        };
        if self.course.has_ended && self.script.clock.runs > 0 {
            self.notices
                .push(format!("the final state is given without its forces, which could not run: {cause}"));
        }
        let mut bare =
            Script { world: self.script.world.clone(), forces: Forces::default(), ..Script::default() };
        bare.world.system.topology = Topology::default();
        let stated = bare.forces_for(&Origin::default())?;
        self.handed = None;
        // Only a picture depends on it.
        let _ = self.hand_over_with(bare.world.system, stated).await;
        Ok(())
    }

    pub(super) async fn atoms(&mut self) -> Result<Atoms> {
        let (system, forces) = self.engine.atoms().await?;
        Ok(Atoms::new(system.into(), forces.into(), self.script.world.boundary.periodic()))
    }

    /// Makes the script's system and registers those of the present step.
    pub(super) async fn take_back(&mut self) -> Result<()> {
        if self.course.run.is_some() {
            self.script.registers = self.engine.glance().await?.registers;
        }
        let (system, _) = self.engine.atoms().await?;
        self.take_system(system.into());
        Ok(())
    }

    pub(super) fn take_system(&mut self, system: Arc<System>) {
        let world = &mut self.script.world;
        world.system = System::clone(&system);
        // The panel can add types.
        world.types[0].count = system.masses.len();
        world.has_mass.resize(system.masses.len(), true);
        self.handed = Some(system);
    }

    pub(super) fn is_handed(&self) -> bool {
        self.handed.as_deref() == Some(&self.script.world.system)
    }

    pub(super) fn drive(&self) -> Drive {
        Drive { recipe: recipe(&self.script, &self.course), registers: self.script.registers.clone() }
    }

    /// Between runs: one that shows the same, but has no fixes of the last run in it.
    pub(super) async fn engine_at_rest(&mut self) -> Result<ParticleModel> {
        let (mut engine, hardware) = (self.engine.copy()?, self.course.placing.hardware(&self.hardware));
        let ((system, _), dynamics) = (engine.atoms().await?, self.course.engine_dynamics(&self.script));
        let settings = Settings { dynamics, ..engine.settings().clone() };
        engine.succeed(&hardware, settings.into(), system, self.drive()).await?;
        engine.set_time(self.script.clock.time());
        Ok(engine)
    }

    /// The engine's keys, with what the script has changed since it last `stated` its force field.
    fn settings_for(&self, stated: &(Pair, Bonded)) -> Result<Arc<Settings>> {
        let (world, mut settings) = (&self.script.world, self.engine.settings().clone());
        let keys = |(pair, bonded): &(Pair, Bonded)| Settings {
            pair: pair.clone(),
            bonded: bonded.clone(),
            ..Settings::default()
        };
        let (own, old) = ((settings.pair.clone(), settings.bonded.clone()), self.course.stated.as_ref());
        if old != Some(stated) {
            let edited =
                old.filter(|old| **old != own).and_then(|old| Command::between(&keys(old), &keys(stated)));
            let merged = edited.and_then(|command| match command.0 {
                Change::Set(changes) => keys(&own).with(&changes).ok(),
                Change::Action(_) => None,
            });
            let Settings { pair, bonded, .. } = merged.unwrap_or_else(|| keys(stated));
            let Pair { kernel, tables_in, stale_lists, .. } = own.0;
            settings.pair = Pair { kernel, tables_in, stale_lists, ..pair };
            settings.bonded = bonded;
        }
        settings.dynamics = self.course.engine_dynamics(&self.script);
        describe(&mut settings, &world.system, world.dimension);
        let sides = &mut settings.simulation_box.sides;
        let side = |axis: usize| match (world.boundary.periodic()[axis], sides.get(axis)) {
            (true, _) => Side::Periodic,
            (false, Some(Side::Wall)) => Side::Wall,
            (false, _) => Side::Open,
        };
        *sides = (0..3).map(side).collect();
        settings.validate()?;
        Ok(settings.into())
    }
}

fn describe(settings: &mut Settings, system: &System, dimension: usize) {
    let keys = settings.particles.take().unwrap_or_default();
    let (masses, dimension) = (system.masses.clone(), Some(dimension));
    settings.particles = Some(Particles { masses, dimension, ..keys });
    settings.units = system.units;
    let (keys, slopes) = (&mut settings.simulation_box, system.cell().slopes());
    keys.size = None;
    keys.density = None;
    keys.tilt = (slopes != DVec3::ZERO).then_some(slopes.into());
}

/// What there is to see until the script has made a box.
pub(super) async fn empty(hardware: &Hardware, asked: &Settings) -> Result<ParticleModel> {
    let system = System { size: DVec3::splat(10.0), masses: vec![1.0], ..System::default() };
    let mut settings = asked.clone();
    describe(&mut settings, &system, 3);
    let drive = Drive { recipe: None, registers: Default::default() };
    ParticleModel::handed(hardware, settings.into(), system, drive).await
}

/// What moves the atoms. Between runs nothing does, and the engine has plain `nve` of its own.
pub(super) fn recipe(script: &Script, course: &Course) -> Option<Recipe> {
    if course.native_dynamics(script).is_some() {
        return None;
    }
    let Some(order) = &course.run else {
        let rest: Recipe = Arc::new(|trace: &mut Trace| {
            trace.close();
            Ok(())
        });
        return script.world.boundary.periodic().contains(&false).then_some(rest);
    };
    if script.is_plain_nve() && !script.clock.is_minimizing {
        return None;
    }
    let (mut script, work) = (script.clone(), order.work.clone());
    script.outbox.discard();
    Some(Arc::new(move |trace: &mut Trace| {
        let mut script = Cow::Borrowed(&script);
        // One of the panel's tools has added or removed atoms.
        if trace.given.system.particles.len() != script.world.system.particles.len() {
            script.to_mut().world.system = trace.given.system.clone();
        }
        match &work {
            Work::Minimize { minimization, until, .. } => minimization.trace_step(&script, trace, *until),
            _ => script.trace_step(trace),
        }
    }))
}

//! A scene's own particles under a script. Beside fixes that move no atoms, its `[dynamics]` becomes fixes too.

use std::fmt::Write as _;

use super::{Course, ScriptModel};
use crate::base::error::{Error, Result};
use crate::lammps::{Fix, Forces, Script, World};
use crate::model::Model;
use crate::particles::ParticleModel;
use crate::scene::Scene;
use crate::scene::particles::{Dynamics, Integrator, Side};
use crate::system::System;

/// The names of those fixes and of their groups begin with this.
const PREFIX: &str = "scene_";

impl Course {
    /// The scene's `[dynamics]`, while no fix acts, so that the engine can follow it by itself.
    pub(super) fn native_dynamics(&self, script: &Script) -> Option<&Dynamics> {
        self.own_dynamics
            .as_ref()
            .filter(|_| script.fixes.acting().next().is_none() && !script.clock.is_minimizing)
    }

    /// That, or else only the time step.
    pub(super) fn engine_dynamics(&self, script: &Script) -> Dynamics {
        Dynamics { dt: script.clock.dt, ..self.native_dynamics(script).cloned().unwrap_or_default() }
    }
}

impl ScriptModel {
    /// For a run that takes its first command of LAMMPS.
    pub async fn adopt(model: Box<dyn Model>, scene: &Scene, step: u64) -> Result<Self> {
        let script = Script::open(&scene.folder.join("lammps"), "", &[]);
        let mut model = Self::around_particles(script, ParticleModel::of(model)?, step).await?;
        model.course.has_ended = true;
        Ok(model)
    }

    pub(super) async fn around_particles(
        mut script: Script,
        mut engine: ParticleModel,
        step: u64,
    ) -> Result<Self> {
        let (settings, (system, _)) = (engine.settings().clone(), engine.atoms().await?);
        if settings.dynamics.integrator == Integrator::Fire {
            return Err(Error::key(
                "dynamics.integrator",
                "beside commands of LAMMPS, `minimize` takes the place of `fire`",
            ));
        }
        let dimension = settings.particles.as_ref().map_or(3, |keys| keys.dimension());
        let sides = &settings.simulation_box.sides;
        let periodic =
            std::array::from_fn(|axis| axis >= dimension || sides.get(axis) == Some(&Side::Periodic));
        let bonded = &settings.bonded;
        let types = [bonded.bonds.len(), bonded.angles.len(), bonded.dihedrals.len(), 0];
        script.world = World::around(system, dimension, periodic, types);
        script.world.boundary.has_walls = sides.contains(&Side::Wall);
        script.forces = Forces::given(settings.pair.clone(), settings.bonded.clone());
        script.clock.set_dt(settings.dynamics.dt);
        script.clock.reset(step, Some(engine.time()));
        let (stated, own_dynamics) = (Some((settings.pair, settings.bonded)), Some(settings.dynamics));
        let (hardware, handed) = (engine.hardware(), Some(script.world.system.clone().into()));
        let course = Course { step, stated, own_dynamics, ..Course::default() };
        Ok(Self { handed, ..Self::around(script, course, engine, hardware) })
    }

    /// Returns whether that has changed the fixes.
    pub(super) async fn lend_dynamics(&mut self) -> Result<bool> {
        let Some(dynamics) = &self.course.own_dynamics else { return Ok(false) };
        let (script, mut text) = (&self.script, String::new());
        let seed =
            self.engine.settings().particles.as_ref().and_then(|keys| keys.seed).unwrap_or(1) % 900_000_000;
        let is_own = |fix: &Fix| !fix.id.starts_with(PREFIX);
        let wanted = match script.fixes.acting().any(is_own) && !script.fixes.integrators().any(is_own) {
            false => String::new(),
            true => commands(dynamics, &script.world.system, seed + 1),
        };
        if wanted == self.course.lent {
            return Ok(false);
        }
        let lent = script.fixes.iter().filter(|fix| fix.id.starts_with(PREFIX));
        lent.for_each(|fix| _ = writeln!(text, "unfix {}", fix.id));
        let groups = script.world.groups().filter(|(name, _)| name.starts_with(PREFIX));
        groups.for_each(|(name, _)| _ = writeln!(text, "group {name} clear"));
        self.execute("dynamics", &(text + &wanted)).await?;
        self.course.lent = wanted;
        Ok(true)
    }
}

fn commands(dynamics: &Dynamics, system: &System, seed: u64) -> String {
    let (mut text, groups) = (String::new(), &dynamics.groups);
    // The place of its group, or the one after the last.
    let method = |index: usize| {
        let (one, row) = (&system.particles[index], system.columns.row(index));
        let place = groups.iter().position(|group| group.has(one.id, one.kind + 1));
        (row.pinned == 0.0).then_some(place.unwrap_or(groups.len()))
    };
    let methods: Vec<_> = (0..system.particles.len()).map(method).collect();
    for place in (0..=groups.len()).filter(|place| *place == groups.len() || methods.contains(&Some(*place)))
    {
        let (own, id) = (groups.get(place), format!("{PREFIX}{}", (place + 1) % (groups.len() + 1)));
        let group = if methods.iter().all(|method| *method == Some(place)) { "all" } else { &id };
        if group != "all" {
            _ = writeln!(text, "group {group} empty");
            let members = system.particles.iter().zip(&methods).filter(|(_, method)| **method == Some(place));
            let ids: Vec<u64> = members.map(|(one, _)| one.id).collect();
            let ranges: Vec<_> = ids
                .chunk_by(|a, b| a + 1 == *b)
                .map(|run| format!("{}:{}", run[0], run[run.len() - 1]))
                .collect();
            ranges.chunks(1000).for_each(|some| _ = writeln!(text, "group {group} id {}", some.join(" ")));
        }
        let mut fix = |role: &str, style: String| _ = writeln!(text, "fix {id}{role} {group} {style}");
        let numbers = |vector: glam::DVec3| format!("{} {} {}", vector.x, vector.y, vector.z);
        if let Some(velocity) = own.and_then(|own| own.velocity) {
            fix("", format!("move linear {} units box", numbers(velocity.0)));
            continue;
        }
        own.and_then(|own| own.force)
            .into_iter()
            .for_each(|force| fix("_force", format!("addforce {}", numbers(force.0))));
        let temperature = own.and_then(|own| own.temperature).or(dynamics.temperature).unwrap_or(1.0);
        let bath = format!(
            "{temperature} {temperature} {}",
            own.and_then(|own| own.damping).unwrap_or(dynamics.damping)
        );
        let piston = dynamics.pressure.filter(|_| own.is_none());
        let piston =
            piston.map(|pressure| format!("iso {pressure} {pressure} {}", dynamics.pressure_damping));
        let integrator = own.map_or(dynamics.integrator, |own| own.integrator);
        fix(
            "",
            match (integrator, piston) {
                (Integrator::NoseHoover, Some(piston)) => format!("npt temp {bath} {piston}"),
                (Integrator::NoseHoover, None) => format!("nvt temp {bath}"),
                (_, Some(piston)) => format!("nph {piston}"),
                (_, None) => "nve".into(),
            },
        );
        match integrator {
            Integrator::Langevin => fix("_bath", format!("langevin {bath} {seed}")),
            Integrator::Rescale => fix("_bath", format!("temp/csvr {bath} {seed}")),
            _ => {}
        }
    }
    if dynamics.remove_drift_every > 0 {
        _ = writeln!(text, "fix {PREFIX}drift all momentum {} linear 1 1 1", dynamics.remove_drift_every);
    }
    text
}

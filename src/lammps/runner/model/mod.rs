//! A script as a model: it wraps the particle model, and carries out commands between its steps.
//!
//! Commands take no step. All that follow a run, up to the first outputs of the next, belong to the step at
//! which that run ends.

mod adopting;
mod display;
mod handover;
mod running;
mod steering;
mod stored;

pub(super) use stored::read_run;
pub(crate) use stored::{is_stored_in, resume};

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::orders::{Order, Work};
use super::outbox::{DEFAULT_LOG, Destination};
use crate::base::error::{Error, Result};
use crate::compute::{Compute, Precision};
use crate::formats::text::TextFile;
use crate::formats::trajectory::Trajectory;
use crate::frame::{Curve, Inspection, Picture, Sample, Subject};
use crate::lammps::Script;
use crate::model::{Info, Kind, Model, Pending, Progress};
use crate::particles::{self, Hardware, ParticleModel};
use crate::scene::particles::{Bonded, Dynamics, Pair};
use crate::scene::view::View;
use crate::scene::{Action, Edit, Observed, Scene, Settings};
use crate::storage::checkpoint::Draft;
use crate::system::System;

pub(crate) struct ScriptModel {
    script: Script,
    course: Course,
    /// In a run it has the atoms. Between runs it shows them.
    engine: ParticleModel,
    hardware: Hardware,
    /// The system that the engine has, unless it has moved on since.
    handed: Option<Arc<System>>,
    /// Whether it stands in mid-step where the last run has ended, so that `pre no` can go on from there.
    is_poised: bool,
    mail: Mail,
    /// The seconds that a run had taken at a step, when any copy first came there. So a replay prints the same.
    timings: Arc<Mutex<BTreeMap<[u64; 2], f64>>>,
    /// The dump that is being rerun, with its place among the files.
    dump: Option<Arc<(usize, Trajectory)>>,
    notices: Vec<String>,
}

/// How far the model has come with its script.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Course {
    run: Option<Order>,
    /// The step of the timeline, and the stretch of that which the latest dynamics takes.
    step: u64,
    dynamics: Option<Range<u64>>,
    /// What the present run has taken so far, and all before it.
    seconds: f64,
    all_seconds: f64,
    placing: Placing,
    /// That of the latest step.
    precision: Option<Precision>,
    /// How many runs have begun, also before a `clear`, and whether the script itself has ordered any.
    runs: u64,
    has_ordered: bool,
    has_ended: bool,
    /// Why the script cannot go on, with the status that the program is to end with.
    failure: Option<(u8, String)>,
    /// The force field as the script last stated it. The engine's has the user's changes on top.
    stated: Option<(Pair, Bonded)>,
    /// Keys that wait for the first run.
    deferred: toml::Table,
    /// The scene's own, if it has particles, and the commands that stand for it at present.
    own_dynamics: Option<Dynamics>,
    lent: String,
    /// For the drift doctor: one run without end, and without outputs.
    is_isolated: bool,
}

/// Where the engine is.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Placing {
    /// In double precision, unless the user has chosen.
    is_fine: bool,
    /// On the CPU for something that takes no step, whatever the backend.
    is_aside: bool,
}

impl Placing {
    fn hardware(self, asked: &Hardware) -> Hardware {
        let compute =
            if self.is_aside { Compute::Cpu { instead_of_cuda: None } } else { asked.compute.clone() };
        let precision = asked.precision.or(self.is_fine.then_some(Precision::Double));
        Hardware { compute, precision, folder: asked.folder.clone() }
    }
}

/// What becomes of the script's outbox.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mail {
    /// Until the first step, since only a run that stands can be given files.
    Held,
    Sent,
    Discarded,
}

/// Refuses a script with all its blockers, or else carries it out up to its first step.
pub(crate) async fn start(
    settings: &mut Arc<Settings>,
    scene: &Scene,
    compute: &Compute,
    precision: Option<Precision>,
) -> Result<Box<dyn Model>> {
    let keys = settings.script.clone().unwrap_or_default();
    let mut script = match &keys.file {
        Some(file) => {
            let path = scene.folder.join(file);
            Script::open(&path, TextFile::read(&path)?.text(), &keys.given())
        }
        None => {
            Script::open(&scene.folder.join("script.text"), keys.text.as_deref().unwrap_or(""), &keys.given())
        }
    };
    keys.screen.iter().try_for_each(|name| script.outbox.redirect_screen(name))?;
    let log = keys.log.as_deref().or(keys.file.as_ref().map(|_| DEFAULT_LOG));
    script.set_log(log.filter(|name| *name != "none"))?;
    if let Some(style) = &keys.echo {
        script.control.interject("script.echo", &format!("echo {style}"));
    }
    let hardware = Hardware { compute: compute.clone(), folder: scene.folder.clone(), precision };
    let mut model = if settings.particles.is_some() {
        let stated = scene.stated();
        let own = Box::pin(particles::start(settings, &scene.folder, compute, precision, &stated)).await?;
        ScriptModel::around_particles(script, ParticleModel::of(own)?, 0).await?
    } else {
        let engine = Box::pin(handover::empty(&hardware, settings)).await?;
        ScriptModel::around(script, Course::default(), engine, hardware)
    };
    model.course.deferred = keys.assignments();
    Box::pin(model.script.blockers()).await?;
    if let Err(error) = Box::pin(model.proceed()).await {
        // What it has worked out or said by then is worth having.
        if model.course.runs <= u64::from(model.script.clock.is_running) && !model.script.control.has_quit() {
            return Err(error);
        }
        model.fail(&error);
    }
    Ok(Box::new(model))
}

impl ScriptModel {
    fn around(script: Script, course: Course, engine: ParticleModel, hardware: Hardware) -> Self {
        let (timings, notices) = Default::default();
        Self {
            script,
            course,
            engine,
            hardware,
            handed: None,
            is_poised: false,
            mail: Mail::Held,
            timings,
            dump: None,
            notices,
        }
    }

    pub fn script(&self) -> &Script {
        &self.script
    }

    /// Nothing if it only adds to a scene, which then says how long the run is.
    pub fn goes_on(&self) -> Option<bool> {
        let Course { run, has_ended, has_ordered, own_dynamics, .. } = &self.course;
        let is_ordered = run.as_ref().is_some_and(|order| !matches!(order.work, Work::Open));
        (own_dynamics.is_none() || *has_ordered || !has_ended).then_some(is_ordered || !has_ended)
    }

    /// The steps of the timeline that its present or latest dynamics takes.
    pub fn dynamics(&self) -> Option<Range<u64>> {
        self.course.dynamics.clone()
    }

    /// Fails if a command has. It has been left behind, and nothing may be skipped.
    pub fn require_sound(&self) -> Result<()> {
        self.course.failure.as_ref().map_or(Ok(()), |(status, cause)| Err(Error::with_status(*status, cause)))
    }

    fn fail(&mut self, error: &Error) {
        self.course.failure = Some((error.exit_status(), error.to_string()));
    }

    pub fn write_to(&mut self, destination: Arc<dyn Destination>) -> Result<()> {
        self.script.outbox.set_destination(destination);
        self.mail = Mail::Sent;
        self.post()
    }

    fn post(&mut self) -> Result<()> {
        match self.mail {
            Mail::Held => {}
            Mail::Sent => self.script.outbox.send()?,
            Mail::Discarded => self.script.outbox.discard(),
        }
        Ok(())
    }

    fn copy(&self, mail: Mail) -> Result<Self> {
        let mut script = self.script.clone();
        if mail == Mail::Discarded {
            script.outbox.discard();
        }
        Ok(Self {
            script,
            course: self.course.clone(),
            engine: self.engine.copy()?,
            hardware: self.hardware.clone(),
            handed: self.handed.clone(),
            is_poised: false,
            mail,
            timings: self.timings.clone(),
            dump: self.dump.clone(),
            notices: Vec::new(),
        })
    }
}

impl Model for ScriptModel {
    fn info(&self) -> Info {
        let (info, own) = (self.engine.info(), size_of_val(&self.script.world.system.particles[..]));
        let info = Info { bytes: info.bytes + own as f64, ..info };
        let precision = self.hardware.precision.or(self.course.precision).unwrap_or(info.precision);
        match self.course.placing.is_aside {
            true => Info { place: self.hardware.compute.for_precision(precision), precision, ..info },
            false => info,
        }
    }

    fn progress(&self) -> Progress {
        Progress::Evolving
    }

    fn time(&self) -> f64 {
        self.script.clock.time()
    }

    fn observed(&self, _asked: &Settings) -> Observed {
        let own = self.engine.settings();
        let mut settings = own.as_observed(self.engine.observed(own));
        settings.dynamics =
            Dynamics { dt: self.script.clock.dt, ..self.course.own_dynamics.clone().unwrap_or_default() };
        Observed::Script(settings.into())
    }

    fn kind(&mut self) -> Kind<'_> {
        self.engine.kind()
    }

    fn set<'a>(&'a mut self, edit: &'a Edit) -> Pending<'a, ()> {
        Box::pin(self.change_keys(edit))
    }

    fn act<'a>(&'a mut self, action: &'a Action) -> Pending<'a, ()> {
        Box::pin(self.perform(action))
    }

    fn request_steps<'a>(&'a mut self, step: &'a mut u64, until: u64) -> Pending<'a, ()> {
        Box::pin(async move {
            self.require_sound()?;
            if self.mail == Mail::Held {
                self.mail = Mail::Discarded;
            }
            self.course.step = *step;
            let outcome = self.take_steps(until).await;
            *step = self.course.step;
            outcome.and(self.post())
        })
    }

    fn request_sample(&mut self, step: u64) -> Pending<'_, Sample> {
        Box::pin(self.take_sample(step))
    }

    fn request_curves(&mut self) -> Pending<'_, Vec<Curve>> {
        self.engine.request_curves()
    }

    fn request_picture<'a>(&'a mut self, view: &'a View) -> Pending<'a, Picture> {
        Box::pin(self.take_picture(view))
    }

    fn request_inspection(&mut self, subject: Subject) -> Pending<'_, Option<Inspection>> {
        self.engine.request_inspection(subject)
    }

    fn save<'a>(&'a mut self, step: u64, stride: u32, path: &'a Path) -> Pending<'a, ()> {
        self.engine.save(step, stride, path)
    }

    fn store<'a>(&'a mut self, draft: &'a Draft) -> Pending<'a, ()> {
        Box::pin(self.write_checkpoint(draft))
    }

    fn take_notices(&mut self) -> Vec<String> {
        [std::mem::take(&mut self.notices), self.script.control.take_notices(), self.engine.take_notices()]
            .concat()
    }

    fn fork(&self) -> Result<Box<dyn Model>> {
        Ok(Box::new(self.copy(Mail::Discarded)?))
    }

    fn fix_precision(&mut self, precision: Precision) -> Pending<'_, ()> {
        self.hardware.precision = Some(precision);
        self.engine.fix_precision(precision)
    }
}

//! A script in a checkpoint: one more section beside those of the particle model.

use std::path::Path;
use std::sync::Arc;

use super::handover::recipe;
use super::{Course, ScriptModel};
use crate::base::error::{Error, Result};
use crate::compute::{Compute, Precision};
use crate::formats::checkpoint::Reader;
use crate::lammps::Script;
use crate::lammps::runner::restart::{Restart, decode, encode};
use crate::model::Model;
use crate::particles::{Hardware, ParticleModel};
use crate::scene::{Scene, Settings};
use crate::storage::checkpoint::{Attachment, Draft};

const SCRIPT: &str = "script";

pub(crate) fn is_stored_in(reader: &Reader) -> bool {
    reader.section(SCRIPT).is_some()
}

impl ScriptModel {
    pub(super) async fn write_checkpoint(&mut self, draft: &Draft<'_>) -> Result<()> {
        let own = encode(&(&self.script, &self.course, self.is_handed()), draft.path)?;
        let own = Attachment::of_bytes(draft.path, own)?;
        let files = draft.files.iter().cloned().chain([(SCRIPT.into(), &own)]).collect();
        let draft = Draft { files, run: draft.run.clone(), memory: draft.memory.clone(), ..*draft };
        match self.course.run {
            Some(_) => self.engine.store(&draft).await,
            None => self.engine_at_rest().await?.store(&draft).await,
        }
    }

    async fn read(settings: &Settings, hardware: Hardware, reader: &Reader) -> Result<Self> {
        let (script, course, is_handed): (Script, Course, bool) = decode(reader, SCRIPT)?;
        let dynamics = course.engine_dynamics(&script);
        let settings = Arc::new(Settings { dynamics, ..settings.clone() });
        let (now, recipe) = (course.placing.hardware(&hardware), recipe(&script, &course));
        let engine = ParticleModel::resumed(&now, &settings, reader, recipe).await?;
        let handed = is_handed.then(|| script.world.system.clone().into());
        Ok(Self { handed, ..Self::around(script, course, engine, hardware) })
    }
}

pub(crate) async fn resume(
    settings: &Arc<Settings>,
    folder: &Path,
    compute: &Compute,
    precision: Option<Precision>,
    reader: &Reader,
) -> Result<Box<dyn Model>> {
    let hardware = Hardware { compute: compute.clone(), folder: folder.into(), precision };
    Ok(Box::new(ScriptModel::read(settings, hardware, reader).await?))
}

/// What `read_restart` takes from the checkpoint of any run of particles.
pub(in crate::lammps::runner) async fn read_run(path: &Path) -> Result<Restart> {
    let scene = Scene::open(path).await?;
    let from = scene.resumption.as_ref().filter(|_| scene.settings.particles.is_some());
    let from = from.ok_or_else(|| Error::in_file(path, "is no checkpoint of particles"))?;
    let compute = Compute::Cpu { instead_of_cuda: None };
    let hardware = Hardware { compute, folder: scene.folder.clone(), precision: Some(Precision::Double) };
    let mut model = if is_stored_in(&from.reader) {
        ScriptModel::read(&from.settings, hardware, &from.reader).await?
    } else {
        let engine =
            ParticleModel::resumed(&hardware, &from.settings.clone().into(), &from.reader, None).await?;
        ScriptModel::around_particles(Script::default(), engine, from.header.step).await?
    };
    if model.course.run.is_some() {
        model.take_back().await?;
    }
    Ok(model.script.restart_with(model.script.world.clone()))
}

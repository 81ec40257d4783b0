//! The engine's part of a checkpoint: the step, the present keys, the events to come, the files and the
//! readings of the window's plots.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::Simulation;
use crate::base::error::{Result, write_failed};
use crate::compute::{Compute, Precision};
use crate::formats::checkpoint::Number;
use crate::frame::History;
use crate::scene::{Command, OutputState, Resumption, RunHeader, Scene, Settings};
use crate::storage::blocks::blocks;
use crate::storage::checkpoint::{Attachment, Draft};
use crate::{lammps, nematic, particles};

/// The section that holds a [`History`].
const HISTORY: &str = "history";

/// The files that the keys have named, as they were then. One name can stand for several blocks.
pub(super) type Attachments = BTreeMap<String, Arc<[(PathBuf, Attachment)]>>;

impl Simulation {
    /// Goes on from a checkpoint. Keys that were set on the scene since act like commands.
    pub(super) async fn resume(
        scene: &Scene,
        from: &Resumption,
        compute: &Compute,
        precision: Option<Precision>,
    ) -> Result<Self> {
        let Resumption { reader, header, .. } = from;
        let precision = precision.or(header.precision_fixed.then_some(header.precision));
        let settings = Arc::new(Settings { event: scene.settings.event.clone(), ..from.settings.clone() });
        settings.validate().map_err(|error| scene.locate(error))?;
        let model = match settings.particles {
            _ if lammps::is_stored_in(reader) => {
                Box::pin(lammps::resume(&settings, &scene.folder, compute, precision, reader)).await
            }
            Some(_) => particles::resume(&settings, &scene.folder, compute, precision, reader).await,
            None => nematic::resume(&settings, &scene.folder, compute, precision, reader).await,
        };
        let model = model.map_err(|error| scene.locate(error))?;
        let overrides = Command::between(&settings, &scene.settings);
        let mut simulation = Self::around(model, settings, scene, compute, precision)?;
        if reader.section(HISTORY).is_some() {
            let history = History::from_bytes(&reader.read_all(HISTORY, Number::U8, 1)?);
            simulation.history = history.ok_or_else(|| reader.damaged("its plots cannot be read"))?;
        }
        if let Some(command) = overrides {
            simulation.request_change(&command).await?;
        }
        simulation.apply_due_events().await?;
        Ok(simulation)
    }

    /// The bytes that a checkpoint's file would have.
    pub(crate) async fn checkpoint(&mut self) -> Result<Vec<u8>> {
        let bytes = Rc::default();
        self.store(1, "a checkpoint".as_ref(), self.outputs_so_far(), Some(Rc::clone(&bytes))).await?;
        Ok(bytes.take())
    }

    /// For a checkpoint that no command line has asked for: the files that it could go on in.
    pub(in crate::engine) fn outputs_so_far(&self) -> Option<OutputState> {
        let past = self
            .scene
            .resumption
            .as_ref()
            .map_or(Some(OutputState::default()), |from| from.header.outputs.clone());
        Some(OutputState { growing: past?.growing, ..OutputState::default() })
    }

    pub(super) async fn store(
        &mut self,
        stride: u32,
        path: &Path,
        outputs: Option<OutputState>,
        memory: Option<Rc<RefCell<Vec<u8>>>>,
    ) -> Result<()> {
        // A lesson's buttons are made for the start of its scene.
        let mut settings = Settings { recorded: None, lesson: None, ..self.settings().signed() };
        Arc::make_mut(&mut settings.event).retain(|event| event.step > self.step && !self.pending.is_empty());
        if stride > 1 {
            settings = Settings { formulas: Default::default(), ..settings.coarsened(stride) };
        }
        self.attach_files();
        // The names that a resumed run stores must not depend on where it unpacked its files.
        let (mut names, mut files) = (Vec::new(), Vec::new());
        let scene = settings.with_files(|name| {
            let Some(attached) = self.attachments.get(name) else { return name.to_owned() };
            let number = names.iter().position(|known| known == name).unwrap_or(names.len());
            let section = |path: &Path| {
                format!("files/{}/{}", number + 1, path.file_name().unwrap_or_default().display())
            };
            if number == names.len() {
                names.push(name.to_owned());
                files.extend(attached.iter().map(|(path, file)| (section(path), file)));
            }
            section(&attached[0].0)
        });
        let mut history = self.history.clone();
        history.truncate(self.step);
        let readings = Attachment::of_bytes(path, history.to_bytes())?;
        files.extend((stride == 1 && !history.rows().is_empty()).then(|| (HISTORY.into(), &readings)));
        let header = RunHeader {
            step: self.step,
            backend: self.compute.backend().into(),
            device: self.compute.device(),
            precision: self.precision(),
            precision_fixed: self.asked_precision.is_some(),
            scene,
            formulas: settings.formulas,
            outputs,
        };
        let run = serde_json::to_value(header).map_err(|error| write_failed(path, error))?;
        self.model.store(&Draft { path, run, stride, files, memory }).await
    }

    /// Takes hold of the files that the keys name. One that cannot be read is for the model to
    /// complain of, if it ever needs it.
    pub(super) fn attach_files(&mut self) {
        let old = std::mem::take(&mut self.attachments);
        self.settings().with_files(|name| {
            if !self.attachments.contains_key(name) {
                let open = || {
                    let paths = blocks(&self.scene.folder.join(name)).ok()?.into_iter();
                    paths.map(|path| Attachment::open(&path).ok().map(|file| (path, file))).collect()
                };
                self.attachments.extend(old.get(name).cloned().or_else(open).map(|file| (name.into(), file)));
            }
            String::new()
        });
    }
}

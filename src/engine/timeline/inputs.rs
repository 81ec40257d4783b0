//! The files that a run has started from. A replay from the start reads them again.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::platform::{SystemTime, files};
use crate::engine::Simulation;
use crate::storage::blocks::blocks;

/// Each with the time of its last change and its length, as they were.
pub(super) struct Inputs(Vec<(PathBuf, Option<(SystemTime, u64)>)>);

impl Inputs {
    /// A checkpoint holds on to its own, and a trajectory may grow while it is played.
    pub fn of(simulation: &Simulation) -> Self {
        let (scene, mut files) = (simulation.scene(), Vec::new());
        if scene.resumption.is_none() && simulation.frames().is_none() {
            let _ = scene.settings.with_inputs(|name| {
                files.extend(blocks(&scene.folder.join(name)).into_iter().flatten());
                name.into()
            });
            files.extend(simulation.script_inputs());
        }
        Self(files.into_iter().map(|file| (file.clone(), stamp(&file))).collect())
    }

    pub fn require_unchanged(&self, consequence: &str) -> Result<()> {
        match self.0.iter().find(|(file, then)| stamp(file) != *then) {
            Some((file, _)) => {
                Err(Error::in_file(file, format!("has changed since the run began, so {consequence}")))
            }
            None => Ok(()),
        }
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    Some((files::modified(path)?, files::length(path)))
}

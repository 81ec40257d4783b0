//! Which files a run can be saved as, and who writes each.

use std::path::Path;

use super::Simulation;
use crate::error::{Error, Result};
use crate::formats::checkpoint::EXTENSION as CHECKPOINT;
use crate::formats::output::require_writable;
use crate::formats::snapshot::require_writable_name;
use crate::formats::text::{format_extension, is_gzipped};
use crate::ranks;

const SCENE: &str = "toml";

impl Simulation {
    /// Writes the present state; the extension picks the format. [`crate::Scene::load`] resumes from a `.ckpt`.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.save_coarse(1, path.as_ref())
    }

    /// Writes the `text` of a scene, and spares earlier files as [`Self::save`] does.
    pub(crate) fn save_text(&mut self, path: &Path, text: &str) -> Result<()> {
        crate::formats::output::write_file(path, |file| file.write_all(text.as_bytes()))
    }

    /// Writes every `stride`-th site of a lattice along each axis; for 1, all of any model.
    pub(crate) fn save_coarse(&mut self, stride: u32, path: &Path) -> Result<()> {
        let saved = self.require_savable(path).and_then(|()| match format_extension(path).as_str() {
            CHECKPOINT => self.save_checkpoint(stride, path),
            SCENE if ranks::is_first() => self.scene.save(path),
            SCENE => Ok(()),
            _ => self.model.save(self.step, stride, path),
        });
        saved.inspect_err(ranks::confirm)
    }

    pub(crate) fn require_savable(&self, path: &Path) -> Result<()> {
        require_writable_name(path)?;
        if self.scene.plays(path) {
            return Err(Error::in_file(path, "is the trajectory that is played; save under another name"));
        }
        self.scene.require_replaceable(path)?;
        if format_extension(path) == SCENE {
            self.scene.require_fresh("a scene")?;
        }
        if format_extension(path) == CHECKPOINT && self.frames().is_some() {
            return Err(Error::in_file(
                path,
                "a trajectory that is played has no checkpoint; start a run from it",
            ));
        }
        let formats = [self.model.formats(), &[CHECKPOINT, SCENE]].concat();
        if format_extension(path) == CHECKPOINT && is_gzipped(path) {
            return Err(Error::in_file(path, "a checkpoint is not gzipped; leave out the .gz"));
        }
        if !formats.contains(&format_extension(path).as_str()) {
            return Err(Error::in_file(path, format!("this scene can be saved as .{}", formats.join(", ."))));
        }
        require_writable(path)
    }
}

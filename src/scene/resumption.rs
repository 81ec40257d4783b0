//! A scene that a checkpoint holds, and the engine's part of that checkpoint's header.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::particles::Particles;
use super::{OutputState, Scene, Settings, keys};
use crate::base::error::{Error, Result};
use crate::base::platform::files::{self, TempDir};
use crate::compute::Precision;
use crate::formats::checkpoint::Reader;

/// Where a run stood, and what it ran on.
#[derive(Serialize, Deserialize)]
pub(crate) struct RunHeader {
    pub step: u64,
    pub backend: String,
    pub device: String,
    pub precision: Precision,
    /// Whether the precision was asked for, as opposed to left to the model.
    pub precision_fixed: bool,
    /// The keys at that step, with the events still to come. The files that they name are sections.
    pub scene: Value,
    /// Of the keys that follow one, which in `scene` have their latest values.
    #[serde(default, skip_serializing_if = "Table::is_empty")]
    pub formulas: Table,
    /// A checkpoint of the first release has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outputs: Option<OutputState>,
}

/// A checkpoint that a scene starts from.
pub(crate) struct Resumption {
    pub reader: Reader,
    pub header: RunHeader,
    /// The keys as stored, where the scene's own may have been overridden since.
    pub settings: Settings,
}

impl std::fmt::Debug for Resumption {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} at step {}", self.reader.path().display(), self.header.step)
    }
}

impl Scene {
    pub(super) fn from_checkpoint(path: &Path) -> Result<Self> {
        let reader = Reader::open(path)?;
        if let Some(scene) = Self::around_restart(&reader) {
            return Ok(scene);
        }
        let header: RunHeader = reader.run()?;
        if i64::try_from(header.step).is_err() {
            return Err(reader.damaged("its step is out of range"));
        }
        let (mut tree, unpacked) = (header.scene.clone(), unpack(&reader)?);
        for name in named_files(&mut tree).filter(|name| reader.section(name).is_some()) {
            *name = unpacked
                .as_ref()
                .map_or(PathBuf::new(), |root| root.path().join(&name))
                .to_string_lossy()
                .into();
        }
        let mut scene = Self::of(&path.to_string_lossy(), Settings::default());
        scene.read_keys(tree, true).map_err(|error| error.within(path.display()))?;
        scene.settings.formulas = header.formulas.clone();
        let resumption = Some(Arc::new(Resumption { reader, header, settings: scene.settings.clone() }));
        Ok(Self { resumption, unpacked: unpacked.map(Arc::new), ..scene })
    }

    /// The step that a simulation of this scene starts at: 0, or that of its checkpoint.
    pub(crate) fn first_step(&self) -> u64 {
        self.resumption.as_ref().map_or(0, |resumption| resumption.header.step)
    }

    pub(crate) fn remembered(&self) -> Option<&OutputState> {
        self.resumption.as_ref()?.header.outputs.as_ref()
    }

    /// Whether it resumes from a checkpoint that does not know its files, as those of release 0.1.
    pub(crate) fn has_forgotten_outputs(&self) -> bool {
        self.resumption.is_some() && self.remembered().is_none()
    }

    /// Whether keys have been set that take the run another way than it would have gone.
    pub(crate) fn is_steered(&self) -> bool {
        let only_looks =
            |key: &String| ["run", "view", "plot", "breakpoints"].iter().any(|own| keys::is_within(key, own));
        !self.overridden.iter().all(only_looks)
    }

    /// In the window. A checkpoint waits, so that what was saved can be seen, and an empty box to be filled.
    pub(crate) fn starts_playing(&self) -> bool {
        self.resumption.is_none() && !self.is_empty_box()
    }

    /// Whether it has no particles until the user brings some.
    pub(crate) fn is_empty_box(&self) -> bool {
        let is_empty = |keys: &Particles| keys.starts_empty() && keys.insert.is_empty();
        self.resumption.is_none()
            && self.settings.event.is_empty()
            && self.settings.script.is_none()
            && self.settings.particles.as_ref().is_some_and(is_empty)
    }

    /// Refuses to make `what` of a run that only a checkpoint can describe.
    pub(crate) fn require_fresh(&self, what: &str) -> Result<()> {
        self.resumption.as_ref().map_or(Ok(()), |_| {
            let name = &self.name;
            Err(Error::input(format!("{what} cannot hold a run that resumes from {name}; save a .ckpt")))
        })
    }
}

/// Writes the sections `files/NUMBER/NAME` into a temporary folder, if there are any.
fn unpack(reader: &Reader) -> Result<Option<TempDir>> {
    let names: Vec<&str> = reader.names().filter(|name| name.starts_with("files/")).collect();
    if names.is_empty() {
        return Ok(None);
    }
    let no_room = |error| {
        Error::run(format!(
            "{}: its files cannot be unpacked into a temporary folder: {error}",
            reader.path().display()
        ))
    };
    let root = TempDir::with_prefix("mesoscope-").map_err(no_room)?;
    for name in names {
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(reader.damaged("the name of a file leads out of its folder"));
        }
        let target = root.path().join(name);
        files::create_dir_all(target.with_file_name("")).map_err(no_room)?;
        reader.extract(name, &target)?;
    }
    Ok(Some(root))
}

impl Settings {
    /// These keys as a tree, with each name of a file that a running model may read put through
    /// `rename`.
    pub fn with_files(&self, mut rename: impl FnMut(&str) -> String) -> Value {
        let mut tree = self.to_tree();
        named_files(&mut tree).for_each(|name| *name = rename(name));
        tree
    }
}

/// Those of all inputs but the start's.
fn named_files(tree: &mut Value) -> impl Iterator<Item = &mut String> {
    let is_start = |key: &str| ["particles.file", "nematic.start.file"].contains(&key);
    keys::inputs(tree).filter(move |(key, _)| !is_start(key)).map(|(_, name)| name)
}

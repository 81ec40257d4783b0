//! What to simulate: TOML in, a validated description out.

mod breakpoints;
mod builtin;
mod clip;
mod command;
#[cfg_attr(not(feature = "gui"), allow(dead_code, reason = "only the window shows units"))]
mod dimensions;
mod files;
mod formulas;
mod keys;
#[cfg_attr(not(feature = "gui"), allow(dead_code, reason = "only the window leads through a lesson"))]
pub(crate) mod lesson;
#[cfg(any(target_family = "wasm", test))]
mod link;
mod migration;
pub(crate) mod nematic;
mod observed;
mod opening;
pub(crate) mod particles;
#[cfg_attr(not(feature = "gui"), allow(dead_code, reason = "only the window plots"))]
pub(crate) mod plot;
mod point;
mod resumption;
mod run;
mod scaled;
mod script;
mod settings;
mod sizing;
pub(crate) mod sweep;
pub(crate) mod touch;
pub(crate) mod view;

pub(crate) use breakpoints::Breakpoints;
pub(crate) use builtin::builtin_names;
pub use command::Command;
pub(crate) use command::{Action, Change};
pub(crate) use formulas::Moment;
pub(crate) use observed::{Edit, Observed};
pub(crate) use resumption::{Resumption, RunHeader};
pub(crate) use run::{OutputFlags, OutputState, Save};
pub(crate) use script::{RESTART, ScriptKeys};
pub(crate) use settings::{Event, Recorded, Settings};

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::{Table, Value};

use crate::base::error::{Error, Result, suggest};
use crate::base::turns;
use crate::compute::{Backend, Options};
use crate::formats::recognition::Opening;
use crate::formats::text::{TextFile, format_extension};
use crate::storage::blocks::completed;
use crate::storage::checkpoint::is_checkpoint;

/// A description of what to simulate. Its values are checked when a simulation starts from it.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) settings: Settings,
    /// Paths in the scene are relative to this.
    pub(crate) folder: PathBuf,
    /// The name and text of the TOML file, for placing errors.
    pub(crate) name: String,
    text: String,
    /// Keys whose value no longer comes from the text.
    overridden: Vec<String>,
    /// Keys that a file of particles or an earlier release has chosen.
    implied: Vec<String>,
    /// What `run.steps` was before [`Self::end_at`].
    own_steps: Option<Option<u64>>,
    /// Whether this is a file of particles opened by itself, which has yet to take the keys saved in it.
    inherits: bool,
    /// Notes on keys that an earlier release meant otherwise.
    pub(crate) migrations: Vec<String>,
    /// The scene that a lesson's button made this one of.
    original: Option<Arc<Scene>>,
    /// The checkpoint that takes the place of the start, and where its files were unpacked.
    pub(crate) resumption: Option<Arc<Resumption>>,
    unpacked: Option<Arc<crate::base::platform::files::TempDir>>,
}

impl Scene {
    /// Opens a built-in scene by its name, a TOML scene, a LAMMPS script, a checkpoint, or a file of
    /// particles or of a lattice with default settings.
    pub fn load(name: impl AsRef<Path>) -> Result<Self> {
        turns::at_once(Self::open(name.as_ref()))
    }

    pub(crate) async fn open(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy();
        if !crate::base::platform::files::is_file(path) {
            if let Some(text) = builtin::text(&name) {
                return Self::from_text(&name, text, Path::new(""));
            }
            if let Some(first_block) = completed(path) {
                return Box::pin(Self::open(&first_block)).await;
            }
            if path.extension().is_none() && path.components().count() == 1 {
                let hint = suggest(&name, builtin_names());
                return Err(Error::input(format!("`{name}` is neither a file nor a built-in scene; {hint}")));
            }
        }
        if is_checkpoint(path) {
            return Self::from_checkpoint(path);
        }
        if format_extension(path) == "toml" {
            let file = TextFile::read(path)?;
            return Self::from_text(&name, file.text(), path.parent().unwrap_or(Path::new("")));
        }
        let opening = Opening::read(path)?;
        if let Some(scene) = Self::around_script(path, &opening.text).filter(|_| opening.format.is_none()) {
            return Ok(scene);
        }
        Ok(Self { inherits: true, ..Self::of(&name, Settings::around_file(path, &opening).await?) })
    }

    /// Reads a scene from TOML text. Paths in it are relative to the working directory.
    pub fn parse(text: &str) -> Result<Self> {
        Self::from_text("scene", text, Path::new(""))
    }

    /// Overrides a dotted key, as `--set KEY=VALUE` does. `value` is TOML, or else a bare string.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let value = keys::parse_value(value);
        self.settings.require_unit(key, key, &value)?;
        self.set_values(&Table::from_iter([(key.to_owned(), value)]))
    }

    /// A scene of other settings, whose paths are relative to the same folder.
    #[cfg_attr(not(feature = "gui"), allow(dead_code, reason = "only the window makes a new start"))]
    pub(crate) fn with_settings(&self, name: &str, settings: Settings) -> Self {
        Self { folder: self.folder.clone(), unpacked: self.unpacked.clone(), ..Self::of(name, settings) }
    }

    /// The scene as it was opened, before any lesson's button started it anew.
    pub(crate) fn original(self: &Arc<Self>) -> Arc<Self> {
        self.original.as_ref().unwrap_or(self).clone()
    }

    fn of(name: &str, settings: Settings) -> Self {
        Self {
            settings,
            folder: PathBuf::new(),
            name: name.to_owned(),
            text: String::new(),
            overridden: Vec::new(),
            implied: Vec::new(),
            own_steps: None,
            inherits: false,
            migrations: Vec::new(),
            original: None,
            resumption: None,
            unpacked: None,
        }
    }

    /// The backend and the device that a recording or a checkpoint was made on.
    pub(crate) fn made_on(&self) -> Option<(&str, &str)> {
        let stored = self.resumption.as_ref().map(|from| (&*from.header.backend, &*from.header.device));
        stored.or(self.settings.recorded.as_ref().map(|recorded| (&*recorded.backend, &*recorded.device)))
    }

    /// `options`, except that `auto` goes on with the CPU or wgpu's adapter where that made the recording
    /// or checkpoint.
    pub(crate) fn preferred(&self, options: &Options) -> Options {
        let backend = match (options.backend, self.made_on()) {
            (Backend::Auto, Some(("cpu", _))) => Backend::Cpu,
            (Backend::Auto, Some(("wgpu", device))) if options.would_take_adapter(device) => Backend::Wgpu,
            (asked, _) => asked,
        };
        Options { backend, ..options.clone() }
    }

    fn set_values(&mut self, values: &Table) -> Result<()> {
        let mut now = values.clone();
        self.settings.defer_to_script(&mut now);
        self.settings = self.settings.with(&now)?;
        self.settings.yield_sizes_to(values);
        self.overridden.extend(values.keys().cloned());
        Ok(())
    }

    fn from_text(name: &str, text: &str, folder: &Path) -> Result<Self> {
        let mut scene =
            Self { folder: folder.to_owned(), text: text.to_owned(), ..Self::of(name, Settings::default()) };
        let table: Table = text.parse().map_err(|error: toml::de::Error| {
            let line = keys::line_at(text, error.span().map_or(0, |span| span.start));
            // Text copied from a document brings these, and they look like the right ones.
            let lookalike = |c: &char| "‘’“”−–".contains(*c) || (c.is_whitespace() && !c.is_ascii());
            let hint = text.lines().nth(line - 1).unwrap_or_default().chars().find(lookalike).map(|c| {
                format!(
                    "; the line has the character U+{:04X}, where TOML needs a plain space, quote or minus",
                    u32::from(c)
                )
            });
            Error::at_line(Path::new(name), line, format!("{}{}", error.message(), hint.unwrap_or_default()))
        })?;
        scene.read_keys(Value::Table(table), false).map_err(|error| scene.locate(error))?;
        Ok(scene)
    }

    /// Puts the file and line in front of an error about one of this scene's keys.
    pub(crate) fn locate(&self, error: Error) -> Error {
        let Some(key) = error.scene_key() else { return error };
        if self.overridden.iter().any(|set| keys::is_within(key, set)) {
            return error;
        }
        match keys::line_of(&self.text, key) {
            Some(line) => error.within(format_args!("{}:{line}", self.name)),
            None => error.within(&self.name),
        }
    }
}

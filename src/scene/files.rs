//! The files that a scene reads, and a scene as a file of its own.

use std::path::{Path, PathBuf};

use toml::Value;

use super::nematic::Nematic;
use super::particles::Particles;
use super::{Scene, Settings, keys};
use crate::base::error::{Error, Result};
use crate::base::platform::files;
use crate::storage::blocks::blocks;
use crate::storage::output::write_file;

impl Scene {
    /// Has the run end at `step`. A saved scene keeps its own length, so that `--steps 0` only converts.
    pub(crate) fn end_at(&mut self, step: u64) {
        self.own_steps = Some(self.settings.run.steps.replace(step));
    }

    /// Tells whether a dotted key has been chosen: by `--set`, in the scene's text, or by whatever made
    /// a scene that has no text.
    pub(crate) fn stated(&self) -> impl Fn(&str) -> bool {
        let file = self.settings.particles.as_ref().and_then(|keys| keys.file.as_deref());
        let states_all = self.text.is_empty() && file != Some(Path::new(&self.name));
        let tree = Value::Table(self.text.parse().unwrap_or_default());
        move |key| {
            let mut chosen = self.overridden.iter().chain(&self.implied);
            states_all || chosen.any(|set| keys::overlap(key, set)) || keys::get(&tree, key).is_some()
        }
    }

    /// Whether `path` is the file of this name in the scene, or one of its blocks.
    fn is_named(&self, name: &Path, path: &Path) -> bool {
        blocks(&self.folder.join(name)).is_ok_and(|files| files.iter().any(|file| is_same_file(file, path)))
    }

    /// Whether `path` holds the particles or the lattice that this starts from.
    pub(crate) fn starts_from(&self, path: &Path) -> bool {
        let particles = self.settings.particles.iter().flat_map(|keys| &keys.file);
        let mut starts = particles.chain(self.settings.nematic.iter().flat_map(|keys| &keys.start.file));
        self.resumption.is_none() && starts.any(|name| self.is_named(name, path))
    }

    /// Whether `path` is a table, a boundary file or a field file of the scene or its events.
    pub(crate) fn draws_on(&self, path: &Path) -> bool {
        let mut found = false;
        self.settings.with_files(|name| {
            found |= self.is_named(Path::new(name), path);
            String::new()
        });
        found
    }

    /// Whether `path` is the file that this was opened from.
    pub(crate) fn is_in(&self, path: &Path) -> bool {
        is_same_file(Path::new(&self.name), path)
    }

    /// Whether `path` is the trajectory that this plays.
    pub(crate) fn plays(&self, path: &Path) -> bool {
        self.settings.particles.as_ref().is_some_and(|keys| keys.play) && self.starts_from(path)
    }

    /// Writes the keys that differ from their defaults. Paths in it lead from where it lies.
    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        let absolute = |folder: &Path| files::canonicalize(Path::new(".").join(folder));
        let [from, to] = [&self.folder, path.parent().unwrap_or(Path::new(""))].map(absolute);
        let (from, to) =
            from.and_then(|from| Ok((from, to?))).map_err(|error| Error::in_file(path, error))?;
        let mut settings = self.settings.signed();
        settings.run.steps = self.own_steps.unwrap_or(settings.run.steps);
        settings.recorded.iter_mut().for_each(|recorded| recorded.folder.clear());
        let defaults = Settings {
            particles: Some(Particles::default()),
            nematic: Some(Nematic::default()),
            ..Settings::default()
        };
        let settings = settings.with_inputs(|file| {
            let whole = from.join(file);
            whole.strip_prefix(&to).map(Path::to_owned).unwrap_or(whole)
        })?;
        let defaults = defaults.to_tree();
        let mut table = settings.to_stated_table();
        table.retain(|name, value| match (value, defaults.get(name)) {
            (Value::Table(section), Some(Value::Table(usual))) => {
                section.retain(|key, value| usual.get(key) != Some(&*value));
                !section.is_empty() || ["particles", "nematic"].contains(&name)
            }
            (value, usual) => name == "version" || usual != Some(&*value),
        });
        let text = self.text_of_table(table);
        write_file(path, |file| file.write_all(text.as_bytes()))
    }
}

impl Settings {
    /// A copy in which the name of every file that is read has been put through `lead`.
    pub(crate) fn with_inputs(&self, mut lead: impl FnMut(&str) -> PathBuf) -> Result<Self> {
        let mut tree = self.to_tree();
        for (_, name) in keys::inputs(&mut tree) {
            // Every system reads slashes, so a scene from Windows opens elsewhere.
            *name = lead(name).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        }
        Ok(Self { formulas: self.formulas.clone(), ..Self::from_tree(tree, None)? })
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    files::canonicalize(one).is_ok_and(|one| files::canonicalize(other).is_ok_and(|other| one == other))
}

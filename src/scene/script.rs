//! `[script]`: a LAMMPS script, by itself or after the scene's own particles.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::{Scene, Settings, keys};
use crate::base::error::{Error, Result, require};
use crate::formats::checkpoint::Reader;
use crate::formats::text::{TextFile, format_extension};

/// The section of a checkpoint that `write_restart` has made.
pub(crate) const RESTART: &str = "restart";

/// The sections that a script without particles of the scene's fills by itself.
const FILLED: [&str; 5] = ["particles", "box", "pair", "bonded", "dynamics"];

/// A script has some of these near its start.
const TELLING: &str = "angle_style atom_modify atom_style bond_style boundary clear compute create_atoms create_box \
    dimension dump echo fix group if include jump label lattice log mass minimize neigh_modify neighbor newton package \
    pair_coeff pair_style print processors read_data read_restart region run special_bonds suffix thermo thermo_style \
    timestep units variable velocity";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ScriptKeys {
    pub file: Option<PathBuf>,
    pub text: Option<String>,
    /// As by LAMMPS's `-var`: a number, a string, or a list of those.
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub variables: Table,
    /// Dotted keys that outrank what the script has set at its first run.
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub set: Table,
    /// As LAMMPS's flags of these names.
    pub log: Option<String>,
    pub screen: Option<String>,
    pub echo: Option<String>,
}

impl ScriptKeys {
    /// Each with its words.
    pub fn given(&self) -> Vec<(String, Vec<String>)> {
        let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let words = |value: &Value| match value {
            Value::Array(values) => values.iter().map(word).collect(),
            value => vec![word(value)],
        };
        self.variables.iter().map(|(name, value)| (name.clone(), words(value))).collect()
    }

    pub fn assignments(&self) -> Table {
        keys::flattened(&self.set)
    }

    pub(super) fn validate(&self) -> Result<()> {
        require(self.file.is_none() || self.text.is_none(), "script", "takes `file` or `text`, not both")?;
        require(self.file.is_some() || self.text.is_some(), "script", "needs a `file` or a `text`")?;
        let is_word = |value: &Value| value.is_str() || keys::number(value).is_some();
        for (name, value) in &self.variables {
            let is_sound =
                value.as_array().map_or(is_word(value), |all| !all.is_empty() && all.iter().all(is_word));
            require(
                is_sound,
                &format!("script.variables.{name}"),
                "must be a number, a string, or a list of those",
            )?;
        }
        let styles = ["none", "screen", "log", "both"];
        require(
            self.echo.as_deref().is_none_or(|echo| styles.contains(&echo)),
            "script.echo",
            format_args!("the choices are {}", styles.join(", ")),
        )
    }
}

impl Settings {
    /// Whether it runs particles, also if a script has yet to make them.
    pub fn is_of_particles(&self) -> bool {
        self.particles.is_some() || self.script.is_some()
    }

    /// Moves the `values` that wait for the script's first run into its keys.
    pub(super) fn defer_to_script(&mut self, values: &mut Table) {
        let Some(script) = self.script.as_mut().filter(|_| self.particles.is_none()) else { return };
        values.retain(|key, value| {
            let waits = FILLED.iter().any(|section| keys::is_within(key, section));
            if waits {
                script.set.insert(key.into(), value.clone());
            }
            !waits
        });
    }
}

impl Scene {
    /// Nothing unless the file, which is of no other format, begins or is named like a script.
    pub(super) fn around_script(path: &Path, start: &TextFile) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        let is_named =
            ["in", "lammps", "lmp"].contains(&format_extension(path).as_str()) || name.starts_with("in.");
        let tells = |word: &str| TELLING.split(' ').any(|command| command == word);
        let commands = start.lines().take(100).filter(|line| line.words().next().is_some_and(tells)).count();
        let first = start.raw_lines().find(|line| !line.text.is_empty());
        let about = first.and_then(|line| line.text.strip_prefix('#')).unwrap_or_default();
        (commands >= if is_named { 1 } else { 2 }).then(|| {
            let mut scene = Self::of_script(path);
            scene.settings.about = about.trim_matches(['#', ' ']).into();
            scene
        })
    }

    /// For a file that is known to be one.
    pub(crate) fn of_script(path: &Path) -> Self {
        let title = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let script = Some(ScriptKeys { file: Some(title.clone().into()), ..ScriptKeys::default() });
        let scene = Self::of(&path.to_string_lossy(), Settings { title, script, ..Settings::default() });
        Self { folder: path.parent().unwrap_or(Path::new("")).to_owned(), ..scene }
    }

    /// What a script's `write_restart` has saved opens as a script that reads it.
    pub(super) fn around_restart(reader: &Reader) -> Option<Self> {
        let path = reader.section(RESTART).map(|_| reader.path())?;
        let mut scene = Self::of_script(path);
        let text = Some(format!("read_restart \"\"\"{}\"\"\"\nfix 1 all nve\n", scene.settings.title));
        scene.settings.script = Some(ScriptKeys { text, ..ScriptKeys::default() });
        Some(scene)
    }

    /// As by LAMMPS's `-var`. A name that comes several times gets all those values.
    pub(crate) fn give_variables(&mut self, variables: &[(String, String)]) -> Result<()> {
        let mut given = Table::new();
        for (name, value) in variables {
            if let Value::Array(values) = given.entry(name).or_insert(Value::Array(Vec::new())) {
                values.push(value.as_str().into());
            }
        }
        match &mut self.settings.script {
            _ if given.is_empty() => Ok(()),
            Some(_) if self.resumption.is_some() => {
                Err(Error::input("--var is for the start of a script; a checkpoint has its variables"))
            }
            Some(script) => {
                script.variables.extend(given);
                Ok(())
            }
            None => Err(Error::input("--var is for LAMMPS scripts; --set changes the keys of a scene")),
        }
    }
}

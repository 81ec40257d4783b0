//! The one way to change a running simulation.

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::particles::{Draw, Insert};
use super::touch::{Choice, Heat, Melt, Move, Pull, Retype};
use super::{Settings, keys};
use crate::base::error::{Error, Result};

/// A change to a running simulation, applied between two steps.
///
/// The panel, a scene's events and programs all send these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Command(pub(crate) Change);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Change {
    /// Dotted scene keys and their new values, taken or refused together.
    Set(Table),
    Action(Action),
}

/// Something done once. It leaves no trace in the scene's keys, but for the bonds that new molecules need.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Action {
    /// Subtracts the velocity of the centre of mass from every particle.
    RemoveDrift,
    /// Adds this to every velocity, to show what a drift does.
    AddVelocity([f64; 3]),
    /// Gives every particle a new velocity, at exactly this temperature.
    DrawVelocities {
        temperature: f64,
        draw: Draw,
    },
    /// Multiplies all velocities by what brings them to this temperature.
    ScaleVelocities {
        temperature: f64,
    },
    /// Takes the present positions as the origin of the mean-square displacement.
    ResetDisplacement,
    /// Makes all averages over time begin afresh.
    ResetAverages,
    /// Inserts a particle with the next free id.
    AddParticle {
        #[serde(rename = "type", default = "first_type")]
        kind: u32,
        position: [f64; 3],
        #[serde(default)]
        velocity: [f64; 3],
    },
    /// Fills a zone with a gas, a liquid or a crystal.
    Insert(Box<Insert>),
    Move(Box<Move>),
    #[serde(alias = "delete_particle")]
    DeleteParticles(Choice),
    Retype(Retype),
    /// Makes every particle retrace its path.
    ReverseVelocities,
    Heat(Heat),
    /// Holds particles where they are.
    Pin(Choice),
    Unpin(Choice),
    Pull(Pull),
    /// Lets go of the particle that is pulled.
    Release,
    Melt(Melt),
    /// Commands of a LAMMPS script, one to a line.
    Lammps(String),
}

fn first_type() -> u32 {
    1
}

impl Command {
    /// Sets a dotted scene key. `value` is TOML, or else a bare string.
    pub fn set(key: &str, value: &str) -> Result<Self> {
        if key.is_empty() {
            return Err(Error::input("a command needs a scene key, such as pair.cutoff"));
        }
        Ok(Self(Change::Set(Table::from_iter([(key.to_owned(), keys::parse_value(value))]))))
    }

    /// Does what the same value does as an event's `action`, such as `remove_drift`.
    pub fn action(value: &str) -> Result<Self> {
        let tree = Table::from_iter([("action".to_owned(), keys::parse_value(value))]);
        keys::deserialize(tree.into(), |_| Vec::new()).map(Self)
    }

    /// False for a command that only changes how a run is shown or when it pauses.
    pub(crate) fn changes_physics(&self) -> bool {
        let looks =
            |key: &String| matches!(key.split('.').next(), Some("view" | "plot" | "breakpoints" | "sweep"));
        !matches!(&self.0, Change::Set(assignments) if assignments.keys().all(looks))
    }

    /// False for one that sets only numbers and choices, as a slider or a drag does.
    pub(crate) fn may_name_files(&self) -> bool {
        let has_keys = |value: &Value| value.is_table() || value.get(0).is_some_and(Value::is_table);
        matches!(&self.0, Change::Set(set) if set.iter().any(|(key, value)| key.ends_with("file") || has_keys(value)))
    }

    /// The command that turns `old` into `new`, if they differ.
    pub(crate) fn between(old: &Settings, new: &Settings) -> Option<Self> {
        let mut assignments = Table::new();
        let tree = if old.has_events_of(new) { Settings::to_tree_without_events } else { Settings::to_tree };
        let wanted = tree(new);
        keys::differences("", &tree(old), &wanted, &mut assignments);
        for key in old.formulas.keys().filter(|key| !new.formulas.contains_key(*key)) {
            assignments.extend(keys::get(&wanted, key).map(|value| (key.clone(), value.clone())));
        }
        assignments.extend(
            new.formulas.clone().into_iter().filter(|(key, text)| old.formulas.get(key) != Some(text)),
        );
        (!assignments.is_empty()).then_some(Self(Change::Set(assignments)))
    }
}

impl std::fmt::Display for Command {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.0 {
            Change::Set(assignments) => {
                let parts: Vec<String> =
                    assignments.iter().map(|(key, value)| format!("{key} = {value}")).collect();
                f.write_str(&parts.join(", "))
            }
            Change::Action(action) => Value::try_from(action).map_err(|_| std::fmt::Error)?.fmt(f),
        }
    }
}

impl From<Action> for Command {
    fn from(action: Action) -> Self {
        Self(Change::Action(action))
    }
}

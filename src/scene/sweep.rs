//! `[sweep]`: a key to step through values, and how long to wait and to measure at each.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::{Change, Command, Scene, Settings, keys};
use crate::base::error::{Error, Result, require};

const MOST_POINTS: usize = 1000;
/// Fewer samples give no error bar.
const FEWEST_SAMPLES: u64 = 4;
const MOST_STEPS: u64 = 1 << 48;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Plan {
    /// A dotted scene key that holds a number.
    pub key: String,
    /// Evenly spaced values, ends included.
    pub from: Option<f64>,
    pub to: Option<f64>,
    pub points: usize,
    /// Takes the place of those three.
    pub values: Vec<f64>,
    /// Steps at each value before measuring, steps of measuring, and steps between two samples.
    pub wait: u64,
    pub steps: u64,
    pub every: u64,
    /// Whether each value starts the scene anew, instead of going on from the last.
    pub restart: bool,
    /// What is plotted. All readings are measured.
    pub reading: Option<String>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            key: String::new(),
            from: None,
            to: None,
            points: 9,
            values: Vec::new(),
            wait: 500,
            steps: 2000,
            every: 10,
            restart: false,
            reading: None,
        }
    }
}

impl Settings {
    /// A value for the sweep of `key`, which may have a unit.
    pub(crate) fn swept_value(&self, key: &str, text: &str) -> Result<f64> {
        let value = text.trim().parse::<f64>().map_or(text.into(), Value::from);
        self.require_unit("sweep", key, &value)?;
        let plan = Table::from_iter([("key".into(), key.into()), ("from".into(), value)]);
        let settings = self.with(&Table::from_iter([("sweep".into(), plan.into())]))?;
        Ok(settings.sweep.and_then(|plan| plan.from).expect("it was set above"))
    }
}

impl Plan {
    /// The values, each checked against the `running` settings, or for a restart against the `scene`.
    pub fn checked_values(&self, scene: &Arc<Scene>, running: &Settings) -> Result<Vec<f64>> {
        require(!self.key.is_empty(), "sweep.key", "name the scene key to step, such as box.density")?;
        require(self.command(0.0).changes_physics(), "sweep.key", "must be a key that changes the run")?;
        require(self.every > 0, "sweep.every", "must be at least 1")?;
        require(self.wait <= MOST_STEPS, "sweep.wait", "is more steps than a run can take")?;
        require(self.steps <= MOST_STEPS, "sweep.steps", "is more steps than a run can take")?;
        require(
            self.steps / self.every >= FEWEST_SAMPLES,
            "sweep.steps",
            format_args!("must be enough for {FEWEST_SAMPLES} samples, one every {} steps", self.every),
        )?;
        let sets_volume = ["box.density", "box.size", "particles.density"]
            .iter()
            .any(|key| keys::is_within(&self.key, key));
        require(
            !sets_volume || running.dynamics.pressure.is_none(),
            "sweep.key",
            "the barostat would undo each value; sweep dynamics.pressure, or run without that key",
        )?;
        let values = self.values()?;
        for &value in &values {
            let restarted = self.scene(scene, value).and_then(|scene| scene.settings.validate());
            let live = || running.changed_live(&self.assignment(value), None).map(drop);
            if let Err(error) = if self.restart { restarted.clone() } else { live() } {
                let hint =
                    if restarted.is_ok() { "; `restart` starts the scene anew for each value" } else { "" };
                return Err(Error::key("sweep.key", format!("at {value}: {error}{hint}")));
            }
            let idle = running.with(&self.assignment(value))?.idle_keys();
            if let Some(idle) =
                idle.iter().find(|idle| !idle.is_common && keys::is_within(&self.key, &idle.key))
            {
                return Err(Error::key("sweep.key", idle));
            }
        }
        Ok(values)
    }

    fn values(&self) -> Result<Vec<f64>> {
        let limit = format_args!("a sweep has from 2 to {MOST_POINTS} points");
        match (self.from, self.to, self.values.len()) {
            (None, None, count @ 1..) => require((2..=MOST_POINTS).contains(&count), "sweep.values", limit)
                .map(|()| self.values.clone()),
            (Some(from), Some(to), 0) => {
                require((2..=MOST_POINTS).contains(&self.points), "sweep.points", limit)?;
                let last = (self.points - 1) as f64;
                let value = |point: usize| (from * (last - point as f64) + to * point as f64) / last;
                // Rounded, so that 0.3 is that and nothing longer.
                let rounded = |value: f64| format!("{value:.11e}").parse().unwrap_or(value);
                Ok((0..self.points).map(value).map(rounded).collect())
            }
            _ => Err(Error::key("sweep", "needs either `from` and `to`, or `values`")),
        }
    }

    pub fn command(&self, value: f64) -> Command {
        Command(Change::Set(self.assignment(value)))
    }

    /// `scene` with the key at this value.
    pub fn scene(&self, scene: &Arc<Scene>, value: f64) -> Result<Scene> {
        let mut changed = Scene { original: Some(scene.original()), ..Scene::clone(scene) };
        let value = scene.settings.with_unit(&self.key, value);
        changed.set_values(&Table::from_iter([(self.key.clone(), value)])).map(|()| changed)
    }

    /// What is plotted, which unless it is given is what usually goes with the key.
    pub fn reading_for(&self, settings: &Settings) -> &str {
        self.reading.as_deref().unwrap_or(match self.key.rsplit('.').next() {
            _ if settings.nematic.is_some() => "energy",
            Some("density") => "pressure",
            Some("pressure") => "density",
            _ => "total_energy",
        })
    }

    fn assignment(&self, value: f64) -> Table {
        Table::from_iter([(self.key.clone(), value.into())])
    }
}

//! `[run]`: what `mesoscope run` does unless its flags say otherwise, and what a checkpoint keeps of those.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::error::{Result, require};
use crate::base::units::dimensions;
use crate::storage::continuation::Mark;
use crate::storage::output::shell_word;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Run {
    /// The step at which it ends.
    pub steps: Option<u64>,
    pub log_every: u64,
    pub save: Vec<Save>,
}

dimensions!(Run { Number: steps, log_every, save.every, save.ratio, save.stride; });

impl Default for Run {
    fn default() -> Self {
        Self { steps: None, log_every: 10, save: Vec::new() }
    }
}

/// A file to write. Without `every` or `ratio`, it gets the final state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Save {
    /// Relative to the working directory. [`Save::STEP`] in it stands for the step.
    pub file: PathBuf,
    pub every: Option<u64>,
    /// Saves at step 0 and at the powers of this, rounded.
    pub ratio: Option<f64>,
    /// Keeps only every so many sites of a lattice along each axis.
    pub stride: Option<u32>,
}

/// The outputs that a command line names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct OutputFlags {
    pub log: Option<PathBuf>,
    pub saves: Vec<Save>,
}

/// What a checkpoint keeps of its run's outputs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct OutputState {
    pub flags: OutputFlags,
    /// The step at which a run without `run.steps` was to end, until it has.
    pub end: Option<u64>,
    /// Whether the run has reached its end, so that the checkpoint is one of its results.
    pub has_ended: bool,
    /// By name, the trajectories and logs.
    pub growing: BTreeMap<String, Mark>,
    /// By name, the single files that hold a state on the way, which the run is to replace.
    pub interim: BTreeMap<String, Mark>,
}

impl std::fmt::Display for OutputFlags {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let log = self.log.iter().map(|log| format!("--log {}", shell_word(log)));
        let saves = self.saves.iter().map(|Save { file, every, stride, .. }| match (every, stride) {
            (Some(every), _) => format!("--save-every {every} {}", shell_word(file)),
            (_, Some(stride)) => format!("--save-coarse {stride} {}", shell_word(file)),
            _ => format!("--save {}", shell_word(file)),
        });
        f.write_str(&log.chain(saves).collect::<Vec<_>>().join(" "))
    }
}

impl Run {
    pub(super) fn validate(&self) -> Result<()> {
        require(self.log_every > 0, "run.log_every", "must be at least 1")?;
        (1..).zip(&self.save).try_for_each(|(number, save)| {
            let key = format!("run.save.{number}");
            require(save.every != Some(0), &format!("{key}.every"), "must be at least 1")?;
            require(
                save.ratio.is_none_or(|ratio| ratio >= 1.001),
                &format!("{key}.ratio"),
                "must be at least 1.001",
            )?;
            require(save.stride != Some(0), &format!("{key}.stride"), "must be at least 1")?;
            require(save.every.is_none() || save.ratio.is_none(), &key, "takes `every` or `ratio`, not both")
        })
    }
}

impl Save {
    const STEP: &str = "{step}";

    pub fn repeats(&self) -> bool {
        self.every.is_some() || self.ratio.is_some()
    }

    pub fn is_coarse(&self) -> bool {
        self.stride > Some(1)
    }

    pub fn is_numbered(&self) -> bool {
        self.file.to_string_lossy().contains(Self::STEP)
    }

    pub fn path(&self, step: u64) -> PathBuf {
        match self.is_numbered() {
            true => self.file.to_string_lossy().replace(Self::STEP, &step.to_string()).into(),
            false => self.file.clone(),
        }
    }

    /// The first step of its series that is no earlier than `step`.
    pub fn next(&self, step: u64) -> Option<u64> {
        let Some(ratio) = self.ratio else { return step.checked_next_multiple_of(self.every?) };
        let lowest = ((step as f64 - 0.5).max(1.0).log(ratio) as i32 - 1).max(0);
        let powers = (lowest..).map(|power| ratio.powi(power).round() as u64);
        std::iter::once(0).chain(powers).find(|&due| due >= step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_series_is_the_same_from_any_step() {
        let due = |save: Save| (0..130).filter(|&step| save.next(step) == Some(step)).collect::<Vec<_>>();
        assert_eq!(due(Save { every: Some(50), ..Save::default() }), [0, 50, 100]);
        assert_eq!(due(Save { ratio: Some(10.0), ..Save::default() }), [0, 1, 10, 100]);
        let halves = [0, 1, 2, 3, 5, 8, 11, 17, 26, 38, 58, 86];
        assert_eq!(due(Save { ratio: Some(1.5), ..Save::default() }), halves);
        assert!(due(Save::default()).is_empty());
    }
}

//! What the engine needs of a physical model.

use std::path::Path;

use glam::DVec3;

use crate::base::error::{Error, Result};
use crate::compute::Precision;
use crate::formats::checkpoint::Draft;
use crate::formats::snapshot::Snapshot;
use crate::frame::{Bead, Curve, Inspection, Picture, Sample, Subject};
use crate::scene::{Action, Settings};
use crate::state::Sites;

/// Whether more steps would change anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Progress {
    /// Dynamics, which goes on for ever.
    Evolving,
    /// On the way to a goal.
    Relaxing,
    /// As near to the goal as the precision allows.
    Stalled,
    Converged,
}

/// The particle or site that something is put down to.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Culprit {
    /// Such as "particle 17".
    pub name: String,
    /// In the coordinates of the model's picture.
    pub position: [f32; 3],
}

/// A running model on some backend.
///
/// `sample`, `curves`, `picture` and `save` only look: the steps after them have the same bits as
/// without. Nor do the bits depend on how the steps are split over calls of `advance`.
pub(crate) trait Model: Send {
    fn kernel(&self) -> String;

    fn precision(&self) -> Precision;

    fn progress(&self) -> Progress;

    /// Takes steps, counting them in `step`, until that is `until`. Returns sooner on converging,
    /// and at the moment of stalling. After an error `step` and the state are the last good ones.
    fn advance(&mut self, step: &mut u64, until: u64) -> Result<()>;

    /// Why a relaxation has stalled, if that is far from its target and not at the floor of its precision.
    fn shortfall(&self) -> Option<String> {
        None
    }

    /// Whether its steps are real time, which goes on while it is at rest.
    fn keeps_time(&self) -> bool {
        false
    }

    /// Lets `steps` pass while it has converged.
    fn rest(&mut self, _steps: u64) {}

    /// Writes into `settings` what the model has changed or filled in by itself.
    fn describe(&self, settings: &mut Settings);

    /// Takes on what differs between two valid settings, or refuses and changes nothing.
    fn configure(&mut self, old: &Settings, new: &Settings) -> Result<()>;

    fn act(&mut self, action: &Action) -> Result<()>;

    fn sample(&mut self, step: u64) -> Result<Sample>;

    fn curves(&mut self) -> Result<Vec<Curve>>;

    fn picture(&mut self, settings: &Settings) -> Result<Picture>;

    /// The extensions that `save` takes.
    fn formats(&self) -> &'static [&'static str];

    /// Of a lattice it writes every `stride`-th site along each axis. For anything else that is 1.
    fn save(&mut self, step: u64, stride: u32, path: &Path) -> Result<()>;

    /// Adds all that later steps depend on to a checkpoint, and finishes it. This only looks, too.
    fn store(&mut self, draft: &Draft) -> Result<()> {
        Err(Error::in_file(draft.path, "this kind of run has no checkpoints"))
    }

    /// The particles as their files hold them; a lattice has none.
    fn snapshot(&mut self, _step: u64) -> Result<Option<Snapshot>> {
        Ok(None)
    }

    /// How many frames it has, if it plays a trajectory. Then `advance` goes to any of them, also back.
    fn frames(&self) -> Option<u64> {
        None
    }

    /// Warnings since the last call.
    fn take_notices(&mut self) -> Vec<String>;

    /// A copy that goes on with the same bits, or one in another `precision`.
    fn fork(&self, precision: Option<Precision>) -> Result<Box<dyn Model>>;

    /// Roughly the memory that a fork takes.
    fn bytes(&self) -> f64;

    /// Nothing if there is no such particle. It only looks.
    fn inspect(&mut self, subject: Subject) -> Result<Option<Inspection>>;

    /// Where the force is largest.
    fn most_strained(&mut self) -> Result<Option<Culprit>> {
        Ok(None)
    }

    /// Points on every defect.
    fn defect_places(&mut self) -> Result<Vec<DVec3>> {
        Ok(Vec::new())
    }

    fn beads_by_id(&mut self) -> Result<Vec<Bead>> {
        Ok(Vec::new())
    }

    fn sites(&mut self) -> Result<Sites> {
        Err(Error::input("only a scene with [nematic] has sites"))
    }

    /// Of every particle, unwrapped and in order of id.
    fn positions(&mut self) -> Result<Vec<DVec3>> {
        Ok(Vec::new())
    }

    /// Seconds per step of another kernel, on a copy of the present state.
    fn time_kernel(&mut self, _kernel: &str) -> Result<f64> {
        Err(Error::input("this model has one kernel only"))
    }
}

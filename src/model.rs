//! What the engine needs of a physical model.

use std::any::Any;
use std::path::Path;
use std::pin::Pin;

use glam::DVec3;

use crate::base::error::Result;
use crate::compute::{Compute, Precision};
use crate::formats::snapshot::Snapshot;
use crate::frame::{Bead, Curve, Inspection, Picture, Sample, Subject};
use crate::scene::view::View;
use crate::scene::{Action, Edit, Observed, Settings};
use crate::state::Sites;
use crate::storage::checkpoint::Draft;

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

/// Work that has been requested, and may have to wait for the device. Polling it never blocks. It is
/// polled to its end, unless the model is dropped with it.
pub(crate) type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;

/// What a model runs as, at present.
pub(crate) struct Info {
    pub kernel: String,
    pub precision: Precision,
    /// The CPU, once wgpu has handed a run over.
    pub place: Compute,
    /// Roughly the memory that a fork takes.
    pub bytes: f64,
    /// The extensions that [`Model::save`] takes.
    pub formats: &'static [&'static str],
    /// How many frames it has, if it plays a trajectory. Then its steps go to any of them, also back.
    pub frames: Option<u64>,
}

/// A running model on some backend.
///
/// Only steps, `set`, `act` and `fix_precision` change it: the steps after anything else have the same bits as
/// without. Nor do the bits depend on how the steps are split over requests.
pub(crate) trait Model: Any + Send {
    fn info(&self) -> Info;

    fn progress(&self) -> Progress;

    /// Its reading `time`.
    fn time(&self) -> f64;

    /// What the model knows better than the settings that were `asked` for.
    fn observed(&self, asked: &Settings) -> Observed;

    /// What only its kind can do.
    fn kind(&mut self) -> Kind<'_>;

    /// Takes on what an edit changes, or refuses and changes nothing.
    fn set<'a>(&'a mut self, edit: &'a Edit) -> Pending<'a, ()>;

    fn act<'a>(&'a mut self, action: &'a Action) -> Pending<'a, ()>;

    /// Takes steps, counting them in `step`, until that is `until`. Ends sooner on converging, and
    /// at the moment of stalling. After an error `step` and the state are the last good ones.
    fn request_steps<'a>(&'a mut self, step: &'a mut u64, until: u64) -> Pending<'a, ()>;

    fn request_sample(&mut self, step: u64) -> Pending<'_, Sample>;

    fn request_curves(&mut self) -> Pending<'_, Vec<Curve>>;

    fn request_picture<'a>(&'a mut self, view: &'a View) -> Pending<'a, Picture>;

    /// Nothing if there is no such particle.
    fn request_inspection(&mut self, subject: Subject) -> Pending<'_, Option<Inspection>>;

    /// Of a lattice it writes every `stride`-th site along each axis. For anything else that is 1.
    fn save<'a>(&'a mut self, step: u64, stride: u32, path: &'a Path) -> Pending<'a, ()>;

    /// Adds all that later steps depend on to a checkpoint, and finishes it.
    fn store<'a>(&'a mut self, draft: &'a Draft) -> Pending<'a, ()>;

    /// Warnings since the last call.
    fn take_notices(&mut self) -> Vec<String>;

    /// A copy that goes on with the same bits.
    fn fork(&self) -> Result<Box<dyn Model>>;

    /// Goes on in this precision, and keeps to it.
    fn fix_precision(&mut self, precision: Precision) -> Pending<'_, ()>;
}

pub(crate) enum Kind<'a> {
    Particles(&'a mut dyn OfParticles),
    Lattice(&'a mut dyn OfLattice),
}

/// What only a model of particles can do. All of it only looks.
pub(crate) trait OfParticles {
    /// The particles as their files hold them.
    fn snapshot(&mut self, step: u64) -> Pending<'_, Snapshot>;

    /// The particle under the largest force.
    fn most_strained(&mut self) -> Pending<'_, Culprit>;

    fn request_beads_by_id(&mut self) -> Pending<'_, Vec<Bead>>;

    /// Of every particle, unwrapped and in order of id.
    fn request_positions(&mut self) -> Pending<'_, Vec<DVec3>>;

    /// Seconds per step of another kernel, on a copy of the present state.
    fn time_kernel<'a>(&'a mut self, kernel: &'a str) -> Pending<'a, f64>;
}

/// What only a lattice can do.
pub(crate) trait OfLattice {
    /// Why a relaxation has stalled, if that is far from its target and not at the floor of its precision.
    fn shortfall(&self) -> Option<String>;

    /// Lets `steps` pass while it has converged.
    fn rest(&mut self, steps: u64);

    /// What a scan has gathered so far.
    fn scan(&self) -> Option<Curve>;

    /// Points on every defect.
    fn defect_positions(&mut self) -> Pending<'_, Vec<DVec3>>;

    fn sites(&mut self) -> Pending<'_, Sites>;
}

//! What the particle model needs of the CPU and of a GPU.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::methods::globals::{Globals, MOST_METHODS};
use super::setup::Setup;
use super::state::{State, Stored};
use super::structure::Classifier;
use super::tally::{Members, Tally, Velocities};
use crate::base::error::Result;
use crate::device::layout;
use crate::frame::{Beads, Census, Structure};
use crate::laws::brush::{Ball, Brush};
use crate::laws::dynamics::sums::Sums;
use crate::model::Pending;
use crate::scene::view::Colouring;

/// Particles in motion under one [`Setup`].
///
/// Between steps a backend holds positions and the velocities of half a step before, with lists
/// that are valid for those positions. So a look can compute forces, and from them whole
/// velocities, without changing anything.
pub(crate) trait Backend: Send {
    /// It may be [`Halt::Done`] after fewer steps.
    fn advance<'a>(&'a mut self, step: &'a mut u64, until: u64) -> Pending<'a, Halt>;

    fn globals(&self) -> Globals<f64>;

    /// A copy that goes on with the same bits.
    fn fork(&self) -> Result<Box<dyn Backend>>;

    /// All that a checkpoint needs to go on with the same bits.
    fn stored(&self) -> Pending<'_, Stored>;

    /// Lays out the cells anew, after [`Halt::Resized`].
    fn regrid(&mut self) -> Pending<'_, ()>;

    /// Goes on under a setup with the same particles and walls, adding `shift` to every velocity.
    fn reconfigure(&mut self, setup: Arc<Setup>, shift: DVec3) -> Pending<'_, ()>;

    /// Goes on with the same lists, under a setup that differs only in the values of columns, the
    /// constants of laws and outside forces, the targets of thermostats and the barostat, and a routine's numbers.
    fn amend(&mut self, setup: Arc<Setup>) -> Result<()>;

    /// `stroke` picks its random numbers.
    fn brush(&mut self, brush: Brush<f64>, stroke: u64) -> Pending<'_, ()>;

    /// The particles in `ball` and the one at `index`, in any order.
    fn find(&mut self, ball: Ball<f64>, index: Option<usize>) -> Pending<'_, Vec<Found>>;

    /// The sums of the present step.
    fn measure(&mut self) -> Pending<'_, Measurement>;

    /// The present state with whole velocities, and the forces without those of constraints.
    fn look(&mut self) -> Pending<'_, (State, Vec<DVec3>)>;

    /// The present state as it is stored, with the velocities of half a step before.
    fn state(&self) -> Pending<'_, State>;

    /// Those of the setup's routine, after a look.
    fn routine_values(&mut self) -> Pending<'_, Vec<f64>>;

    /// The state one step before the present, unless that was under another setup.
    fn previous(&mut self) -> Pending<'_, Option<State>>;

    /// With the census, if the request has a classifier.
    fn beads(&mut self, request: BeadRequest) -> Pending<'_, (Beads, Option<Census>)>;

    fn census(&mut self, classifier: Classifier) -> Pending<'_, Census>;

    /// How many clusters there are of each size, where particles touch within the classifier's range.
    fn clusters<'a>(
        &'a mut self,
        classifier: Classifier,
        members: &'a Members,
    ) -> Pending<'a, BTreeMap<u32, u32>>;

    /// No sum is larger than `bound`, which counts alone do not need.
    fn tally<'a>(&'a mut self, tally: Tally<'a>, bound: f64) -> Pending<'a, Vec<f64>>;

    /// The whole ones less `drift`. They stay where the backend runs.
    fn velocities(&mut self, drift: DVec3) -> Pending<'_, Velocities>;
}

/// Why a backend stopped taking steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    Done,
    Converged,
    Stalled,
    /// The barostat or a routine has taken the box out of the range that the cells were laid out for.
    Resized,
    /// The particle with this index could not take the step.
    Fault(usize),
}

/// By method. The first has the sums of all forces too.
#[derive(Clone, Copy, Default)]
pub(crate) struct Measurement(pub [Sums<f64>; MOST_METHODS]);

impl Measurement {
    pub fn all(&self) -> Sums<f64> {
        self.0.into_iter().fold(Sums::default(), Sums::merge)
    }
}

/// What the beads of a picture are to show.
#[derive(Clone, Copy)]
pub(crate) struct BeadRequest {
    pub colouring: Colouring,
    /// Only then are the beads sure to be in order of id, and in host memory.
    pub by_id: bool,
    /// Needed to colour by coordination or structure, and to hide the crystal.
    pub classifier: Option<Classifier>,
    pub hide_perfect: bool,
    /// What displacements are shown without.
    pub common_displacement: DVec3,
}

impl BeadRequest {
    pub fn hidden(&self, census: Option<Census>) -> Option<Structure> {
        census.filter(|_| self.hide_perfect).map(|census| census.perfect())
    }
}

layout! {
    /// A particle that a backend was asked for.
    #[derive(Debug, Pod, Zeroable)]
    pub(crate) struct Found {
        pub index: u64,
        /// From the centre of the box, and wrapped into it.
        pub at: DVec3,
        pub velocity: DVec3,
        pub force: DVec3,
        pub energy: f64,
    }
}

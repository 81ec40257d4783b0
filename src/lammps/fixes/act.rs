//! What a style of fix can do.

use serde::{Deserialize, Serialize};

pub(crate) use super::fix::Fix;
pub(crate) use super::stage::Step;
use crate::base::error::Result;
use crate::base::scalar::Scalar;
use crate::lammps::{Group, Look, Script, Shape, Values, Words};

/// What a fix has changed on the host, in the middle of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Intervention {
    /// `world.system` is the new truth.
    pub system: bool,
    pub forces: bool,
    /// The step must be traced anew.
    pub routine: bool,
    /// The run ends here.
    pub halts: bool,
}

impl Intervention {
    pub(super) fn and(self, other: Self) -> Self {
        Self {
            system: self.system | other.system,
            forces: self.forces | other.forces,
            routine: self.routine | other.routine,
            halts: self.halts | other.halts,
        }
    }
}

/// What a fix is, as far as others must know.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// It does nothing within a step.
    Bystander,
    Integrator,
    /// It acts in a minimisation too.
    Force,
    /// The same, and its scalar is its energy.
    Potential,
    /// Its scalar is the energy that it has taken from the atoms.
    Thermostat,
    /// Both an integrator and a thermostat.
    Ensemble,
    /// It adds or removes atoms.
    Exchange,
    Other,
}

/// The stages of a step have LAMMPS's names. Errors need no line.
pub(crate) trait Act {
    fn role(&self) -> Role;

    fn shape(&self) -> Shape {
        Shape::default()
    }

    /// By default, what the step has reported, or while the fix rests what it reported last.
    fn values(&self, _script: &Script, fix: &Fix, look: &Look) -> Result<Values> {
        let reading = |index| {
            let name = fix.reading(index);
            look.reading(&name).or_else(|| look.reading(&fix.register(&name))).unwrap_or(0.0)
        };
        let vector = (1..=self.shape().vector.unwrap_or(0)).map(|index| reading(Some(index))).collect();
        Ok(Values { scalar: reading(None), vector, ..Values::default() })
    }

    /// The degrees of freedom that it takes from a group.
    fn lost_freedoms(&self, _script: &Script, _group: Group) -> f64 {
        0.0
    }

    /// At the start of each run. Here and in [`Self::intervene`] the script lacks this fix.
    fn begin(&mut self, _script: &mut Script, _fix: &Fix) -> Result<()> {
        Ok(())
    }

    /// The next step after the present one at which it acts on the host.
    fn next_intervention(&self, _script: &Script) -> u64 {
        u64::MAX
    }

    /// Whether its interventions read the look, which costs as much as a step.
    fn needs_look(&self) -> bool {
        true
    }

    /// Called at the first step of a run and at every fix's interventions, so it must see whether it is due.
    /// It must read all that it needs of the look before it changes anything.
    fn intervene(&mut self, _script: &mut Script, _fix: &Fix, _look: &Look) -> Result<Intervention> {
        Ok(Intervention::default())
    }

    fn post_force(&self, _step: &mut Step) -> Result<()> {
        Ok(())
    }

    /// The second half of the kick, which comes before constraints and the rest of `final_integrate`.
    fn final_kick(&self, _step: &mut Step) -> Result<()> {
        Ok(())
    }

    fn final_integrate(&self, _step: &mut Step) -> Result<()> {
        Ok(())
    }

    fn end_of_step(&self, _step: &mut Step) -> Result<()> {
        Ok(())
    }

    fn initial_integrate(&self, _step: &mut Step) -> Result<()> {
        Ok(())
    }

    fn post_integrate(&self, _step: &mut Step) -> Result<()> {
        Ok(())
    }
}

/// Values that grow with the number of atoms.
pub(super) fn extensive(scalar: bool, vector: Option<usize>) -> Shape {
    Shape { is_scalar_extensive: true, extensive: vec![true], ..intensive(scalar, vector) }
}

pub(super) fn intensive(scalar: bool, vector: Option<usize>) -> Shape {
    Shape { scalar, vector, ..Shape::default() }
}

/// Goes evenly from `start` to `stop` during a run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ramp {
    pub start: f64,
    pub stop: f64,
    /// The damping time.
    pub period: f64,
}

impl Ramp {
    pub(super) fn read(words: &mut Words, what: &str) -> Result<Self> {
        Ok(Self { start: words.real(what)?, stop: words.real(what)?, period: words.positive("the damping")? })
    }

    pub(super) fn at<S: Scalar>(self, share: S) -> S {
        S::of(self.start) + share * S::of(self.stop - self.start)
    }
}

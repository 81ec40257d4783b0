//! On which steps an output is due.

use serde::{Deserialize, Serialize};

use super::look::Look;
use crate::base::error::{Error, Result};
use crate::lammps::{Origin, Script, Words};

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Every {
    /// On its multiples, or for 0 never.
    Steps(u64),
    /// It gives the `next` step, at the start of a run and whenever that has come.
    Variable { name: String, next: u64, origin: Origin },
}

impl Default for Every {
    fn default() -> Self {
        Self::Steps(0)
    }
}

impl Every {
    pub fn read(words: &mut Words) -> Result<Self> {
        let Some(name) = words.peek().and_then(|word| word.strip_prefix("v_")) else {
            return words.whole::<u32>("the interval").map(|steps| Self::Steps(steps.into()));
        };
        words.optional();
        Ok(Self::Variable { name: name.into(), next: u64::MAX, origin: words.origin() })
    }

    /// The same, but not 0.
    pub fn read_positive(words: &mut Words) -> Result<Self> {
        let every = Self::read(words)?;
        words.require(!matches!(every, Self::Steps(0)), "the interval must be above 0").map(|()| every)
    }

    pub fn is_due(&self, step: u64, is_first: bool) -> bool {
        match *self {
            Self::Steps(steps) => steps > 0 && step.is_multiple_of(steps),
            Self::Variable { next, .. } => !is_first && step >= next,
        }
    }

    pub fn after(&self, step: u64) -> u64 {
        match *self {
            Self::Steps(0) => u64::MAX,
            Self::Steps(steps) => (step / steps + 1) * steps,
            Self::Variable { next, .. } => next.max(step + 1),
        }
    }

    /// As it is once the present step has been served.
    pub fn renewed(&self, script: &Script, look: &Look, is_first: bool) -> Result<Self> {
        let step = script.clock.step;
        match self {
            Self::Variable { name, next, origin } if is_first || step >= *next => {
                let next = script.variable(name, look).map_err(|error| origin.locate(error))? as u64;
                if next <= step {
                    let why = format!("`v_{name}` gives the step {next}, which is not after {step}");
                    return Err(origin.locate(Error::input(why)));
                }
                Ok(Self::Variable { name: name.clone(), next, origin: origin.clone() })
            }
            _ => Ok(self.clone()),
        }
    }
}

/// The `Nevery`, `Nrepeat` and `Nfreq` of an average: so many samples, the last on a multiple of `period`.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Sampling {
    pub every: u64,
    pub repeats: u64,
    pub period: u64,
    /// No average ends before it.
    pub start: u64,
    /// Else, as in LAMMPS, an average of one sample is taken at once even if `start` is a period away.
    pub is_punctual: bool,
    /// The samples so far of the present average.
    pub taken: u64,
    /// The step of the beginning or the latest sample, and that of the next.
    latest: Option<u64>,
    pub next: u64,
}

impl Sampling {
    pub fn new(every: u64, repeats: u64, period: u64) -> Self {
        Self { every, repeats, period, start: 0, is_punctual: false, taken: 0, latest: None, next: 0 }
    }

    pub fn read(words: &mut Words) -> Result<Self> {
        let mut number = |what| words.count::<u32>(what).map(u64::from);
        let sampling = Self::new(number("Nevery")?, number("Nrepeat")?, number("Nfreq")?);
        let Self { every, period, .. } = sampling;
        words.require(period.is_multiple_of(every), "Nfreq must be a multiple of Nevery").map(|()| sampling)
    }

    /// The same, where the samples of one average come before those of the next.
    pub fn read_average(words: &mut Words) -> Result<Self> {
        let own = Self::read(words)?;
        words
            .require(own.repeats * own.every <= own.period, "Nrepeat × Nevery must not exceed Nfreq")
            .map(|()| own)
    }

    /// Begins at this step if it has not begun, or if the count of steps has jumped.
    pub fn align(&mut self, step: u64) {
        if self.latest.is_some_and(|latest| (latest..=self.next).contains(&step)) {
            return;
        }
        let lead = (self.repeats - 1) * self.every;
        self.next = (step + lead).max(self.start).next_multiple_of(self.period) - lead;
        if !self.is_punctual && self.repeats == 1 && self.next == step + self.period {
            self.next = step;
        }
        self.latest = Some(step);
        self.taken = 0;
    }

    /// Counts the sample of the `next` step, and says whether it ends an average.
    pub fn count(&mut self) -> bool {
        self.latest = Some(self.next);
        self.taken = (self.taken + 1) % self.repeats;
        self.next += if self.taken > 0 { self.every } else { self.period - (self.repeats - 1) * self.every };
        self.taken == 0
    }
}

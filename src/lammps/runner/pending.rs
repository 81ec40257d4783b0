//! Stands in for the minimisers.

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::lammps::{Script, Words};
use crate::particles::routine::{Registers, Trace};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Minimization {
    pub max_iterations: u64,
}

pub(super) struct Iterated {
    pub iterations: u64,
    pub has_ended: bool,
}

impl Minimization {
    pub fn parse(_: &Script, words: &mut Words) -> Result<Self> {
        Err(words.unsupported("minimize"))
    }
    pub fn trace_step(&self, _: &Script, _: &mut Trace, _: u64) -> Result<()> {
        Ok(())
    }
    pub fn progress(&self, _: &Registers) -> Iterated {
        Iterated { iterations: 0, has_ended: true }
    }
    pub fn statistics(&self, _: &Registers) -> String {
        String::new()
    }
}

impl Script {
    pub(super) fn begin_minimization(&mut self) -> Result<()> {
        Ok(())
    }
}

//! Fixes: what acts on the atoms in each step.

use serde::{Deserialize, Serialize};

use super::Part;

pub(super) const PART: Part = Part { title: "Fixes", commands: &[], styles: &[] };

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Fixes {}

use super::{Provider, Script};
use crate::base::error::Result;
use crate::laws::print::Expr;
use crate::particles::routine::Trace;

impl Script {
    pub fn traced_step(&self, trace: &Trace) -> Expr {
        trace.register("step", self.clock.step as f64)
    }

    pub fn traced_keyword(&self, _name: &str, _trace: &mut Trace) -> Result<Option<Expr>> {
        Ok(None)
    }

    pub fn traced_value(&self, _: Provider, _index: Option<usize>, _: &mut Trace) -> Result<Option<Expr>> {
        Ok(None)
    }
}

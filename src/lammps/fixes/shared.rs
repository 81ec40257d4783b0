//! What the fixes of one step have in common.

use std::collections::BTreeMap;

use super::formulas::of;
use super::reneighbor::Start;
use super::temperature::{Temperature, Thermal};
use crate::base::error::{Error, Result};
use crate::base::scalar::{Scalar, Value as _};
use crate::base::vector::Vector;
use crate::lammps::Script;
use crate::laws::dynamics::sums::{Symmetric, plus};
use crate::laws::print::{Condition, Expr};
use crate::particles::routine::Trace;

pub(super) struct Shared {
    start: Start,
    /// See [`Start::reneighbor`].
    lag: Option<Vector<Expr>>,
    pub energy: Expr,
    pub virial: Symmetric<Expr>,
    /// By the ID of a fix: what one of its stages leaves for a later one.
    pub kept: BTreeMap<String, Vec<Expr>>,
    /// Velocities that are others times a common factor, whose sums therefore need no new pass.
    pub scaled: Option<([Vector<Expr>; 2], Expr)>,
}

impl Shared {
    pub fn new(trace: &Trace) -> Self {
        let start = Start { position: trace.position(), cell: trace.cell() };
        Self { start, lag: None, energy: of(0.0), virial: [of(0.0); 6], kept: BTreeMap::new(), scaled: None }
    }

    /// For formulas beside the step's own, which see all atoms wrapped.
    pub fn apart(trace: &Trace) -> Self {
        Self { lag: Some(Vector::zeros()), ..Self::new(trace) }
    }

    pub fn lag(&mut self, script: &Script, trace: &mut Trace) -> Vector<Expr> {
        *self.lag.get_or_insert_with(|| self.start.reneighbor(script, trace))
    }

    /// Where LAMMPS has the atom: it may have left the box since the lists were built.
    pub fn place(&mut self, script: &Script, trace: &mut Trace) -> Vector<Expr> {
        let lag = self.lag(script, trace);
        trace.position() + trace.cell().along_edges(lag)
    }

    pub fn thermal(
        &mut self,
        script: &Script,
        trace: &mut Trace,
        temperature: &Temperature,
        due: Condition,
    ) -> Result<Thermal> {
        let place = if temperature.reads_places() { self.place(script, trace) } else { trace.position() };
        temperature.thermal(script, trace, place, due)
    }

    pub fn unscaled(&self, velocity: Vector<Expr>) -> (Vector<Expr>, Expr) {
        match self.scaled {
            Some(([after, before], factor)) if after == velocity => (before, factor),
            _ => (velocity, of(1.0)),
        }
    }

    /// The flux of momentum, of which only the trace is right unless the `tensor` is asked for.
    pub fn flux(&self, trace: &Trace, thermal: Thermal, tensor: bool) -> Symmetric<Expr> {
        let (velocity, factor) = self.unscaled(thermal.velocity);
        let thermal = Thermal { velocity, ..thermal };
        let flux = match tensor {
            true => thermal.flux(trace),
            false => in_first(thermal.twice_kinetic(trace, Condition::of(true))),
        };
        flux.map(|part| part * factor.squared())
    }

    /// Of a compute, as an energy per volume. Unless the `tensor` is asked for, all of the diagonal is the mean.
    pub fn pressure(
        &mut self,
        script: &Script,
        trace: &mut Trace,
        id: &str,
        tensor: bool,
    ) -> Result<Symmetric<Expr>> {
        let compute = script.computes.pressure(id)?;
        if !compute.is_whole_virial() {
            return Err(Error::input(format!("the compute `{id}` must have all parts of the virial")));
        }
        let mut sum = plus(self.virial, if tensor { trace.virial() } else { in_first(trace.virial_trace()) });
        if let Some(id) = &compute.temperature {
            let thermal =
                self.thermal(script, trace, script.computes.temperature(id)?, Condition::of(true))?;
            sum = plus(sum, self.flux(trace, thermal, tensor));
        }
        let mean = (sum[0] + sum[1] + sum[2]) / of(trace.given.dimension as f64);
        let sum = if tensor { sum } else { [mean, mean, mean, of(0.0), of(0.0), of(0.0)] };
        Ok(sum.map(|part| part / trace.volume()))
    }
}

fn in_first(value: Expr) -> Symmetric<Expr> {
    std::array::from_fn(|part| if part == 0 { value } else { of(0.0) })
}

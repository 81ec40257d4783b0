//! What a fix has to work with in a stage of the step.

use super::fix::Fix;
use super::formulas::{is_multiple, of, only, registers, set_registers};
use super::shared::Shared;
use super::temperature::{Temperature, Thermal};
use crate::base::error::{Error, Result};
use crate::base::scalar::{Scalar, Value as Scalars};
use crate::base::vector::Vector;
use crate::lammps::{Script, Value, VariableKind};
use crate::laws::dynamics::sums::{Symmetric, outer, plus};
use crate::laws::geometry::Prism;
use crate::laws::print::{Condition, Expr};
use crate::particles::routine::Trace;

/// A step, as one fix sees it.
pub(crate) struct Step<'a, 'b> {
    pub script: &'a Script,
    pub trace: &'a mut Trace<'b>,
    pub fix: &'a Fix,
    /// Whether the atom is in the fix's group.
    pub inside: Condition,
    pub(super) shared: &'a mut Shared,
}

impl Step<'_, '_> {
    pub(super) fn dt(&self) -> Expr {
        of(self.trace.given.dt)
    }

    /// That of the step that is being finished, or 0 if there is none.
    pub(super) fn last_dt(&self) -> Expr {
        only(!self.trace.is_setup, self.dt())
    }

    pub(super) fn number(&self) -> Expr {
        self.script.traced_step(self.trace)
    }

    pub(super) fn ramp(&self) -> Expr {
        self.script.share_of_run(self.number())
    }

    /// For the end of a step.
    pub(super) fn is_due(&self, every: u64) -> Condition {
        !self.trace.is_setup & is_multiple(self.number(), every)
    }

    /// The mass in the script's units.
    pub(super) fn mass(&self) -> Expr {
        self.trace.mass * of(1.0 / self.trace.given.system.units.mvv2e())
    }

    pub(super) fn boltz(&self) -> Expr {
        of(self.trace.given.system.units.boltz())
    }

    /// One that may differ from atom to atom.
    pub(super) fn own(&mut self, value: &Value) -> Result<Expr> {
        self.script.traced(value, self.trace)
    }

    /// One that is the same for all.
    pub(super) fn common(&mut self, value: &Value) -> Result<Expr> {
        match value {
            Value::Variable(name) if self.is_per_atom(value)? => {
                Err(Error::input(format!("the variable `{name}` must not be of the style `atom`")))
            }
            _ => self.own(value),
        }
    }

    pub(super) fn is_per_atom(&self, value: &Value) -> Result<bool> {
        let Value::Variable(name) = value else { return Ok(false) };
        Ok(matches!(self.script.variable_kind(name)?, VariableKind::Atom))
    }

    pub(super) fn place(&mut self) -> Vector<Expr> {
        self.shared.place(self.script, self.trace)
    }

    /// Whether the atom is in the group, and in the region if there is one.
    pub(super) fn within(&mut self, region: &Option<String>) -> Result<Condition> {
        let Some(name) = region else { return Ok(self.inside) };
        let place = self.place();
        Ok(self.inside & self.script.traced_inside(name, self.trace, place)?)
    }

    /// By the fix's compute, or of its group if it has none.
    pub(super) fn thermal(&mut self, due: Condition) -> Result<Thermal> {
        let plain = Temperature::of_group(self.fix.group);
        let temperature = self.fix.temperature.as_ref().map(|id| self.script.computes.temperature(id));
        self.shared.thermal(self.script, self.trace, temperature.transpose()?.unwrap_or(&plain), due)
    }

    pub(super) fn pressure(&mut self, tensor: bool) -> Result<Symmetric<Expr>> {
        let id = self.fix.pressure.as_deref().unwrap_or_default();
        self.shared.pressure(self.script, self.trace, id, tensor)
    }

    pub(super) fn set_velocity(&mut self, acts: Condition, velocity: Vector<Expr>) {
        self.trace.velocity = Expr::select(acts, velocity, self.trace.velocity);
    }

    /// Multiplies the thermal motion of the group by a common factor.
    pub(super) fn scale(&mut self, thermal: Thermal, factor: Expr) {
        let (before, so_far) = self.shared.unscaled(self.trace.velocity);
        let all = self.trace.velocity * factor;
        self.set_velocity(self.inside, thermal.bias + thermal.velocity * factor);
        if self.trace.velocity == all {
            self.shared.scaled = Some(([all, before], so_far * factor));
        }
    }

    /// Half a kick.
    pub(super) fn kick(&mut self, acts: Condition, dt: Expr) {
        let per_force = of(0.5) * dt * self.trace.inverse_mass;
        self.set_velocity(acts, self.trace.velocity + self.trace.force * per_force);
    }

    pub(super) fn drift(&mut self) {
        self.trace.shift(only(self.inside, self.trace.velocity * self.dt()));
    }

    /// Gives the box a new shape. An atom that does not follow it stays where LAMMPS has it.
    pub(super) fn deform(&mut self, to: Prism<Expr>, follows: Condition) {
        let change = to.zip(self.trace.cell(), &mut |new, old| if new == old { of(0.0) } else { new - old });
        self.trace.deform(to, follows);
        if follows.number() != of(1.0) {
            let lag = self.shared.lag(self.script, self.trace);
            self.trace.shift(only(!follows, -change.along_edges(lag)));
        }
    }

    pub(super) fn add_force(&mut self, acts: Condition, force: Vector<Expr>) {
        self.trace.force += only(acts, force);
    }

    pub(super) fn add_virial(&mut self, acts: Condition, arm: Vector<Expr>, force: Vector<Expr>) {
        if self.fix.adds_virial {
            let virial = outer(force, arm).map(|part| self.trace.sum(only(acts, part)));
            self.shared.virial = plus(self.shared.virial, virial);
        }
    }

    pub(super) fn sum<V: Scalars<Expr>>(&self, counts: Condition, term: V) -> V {
        self.sum_if(Condition::of(true), counts, term)
    }

    pub(super) fn sum_if<V: Scalars<Expr>>(&self, due: Condition, counts: Condition, term: V) -> V {
        term.zip(term, &mut |part, _| self.trace.sum_if(due, only(counts, part)))
    }

    /// Numbers of this fix that last. `first` holds constants.
    pub(super) fn get<V: Scalars<Expr>>(&self, name: &str, first: V) -> V {
        registers(self.trace, &self.fix.register(name), first)
    }

    pub(super) fn set<V: Scalars<Expr>>(&self, name: &str, values: V) {
        set_registers(self.trace, &self.fix.register(name), values);
    }

    /// Adds to a total that lasts, which is the fix's scalar.
    pub(super) fn tally(&mut self, more: Expr) {
        let total = self.get("total", of(0.0)) + more;
        self.set("total", total);
        self.report(total);
    }

    pub(super) fn keep(&mut self, values: &[Expr]) {
        self.shared.kept.insert(self.fix.id.clone(), values.into());
    }

    pub(super) fn kept<V: Scalars<Expr>>(&self) -> V {
        let mut values = self.shared.kept.get(&self.fix.id).into_iter().flatten();
        V::from_fn(&mut || values.next().copied().unwrap_or(of(0.0)))
    }

    /// Its scalar. Like the vector, it must be reported before the step is closed.
    pub(super) fn report(&mut self, scalar: Expr) {
        self.trace.report(&self.fix.reading(None), scalar);
        if self.fix.adds_energy {
            self.shared.energy += scalar;
        }
    }

    pub(super) fn report_vector(&self, vector: impl IntoIterator<Item = Expr>) {
        (1..).zip(vector).for_each(|(index, value)| self.trace.report(&self.fix.reading(Some(index)), value));
    }

    pub(super) fn fail_if(&self, holds: Condition, message: &str) {
        self.trace.fail_if(holds, self.fix.origin.error(message).to_string());
    }
}

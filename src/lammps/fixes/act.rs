//! What a style of fix can do, and what it has to do it with.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::formulas::{is_multiple, of, only, registers, set_registers};
use super::reneighbor::Start;
use super::temperature::{Temperature, Thermal};
use crate::base::error::{Error, Result};
use crate::base::scalar::{Scalar, Value as Scalars};
use crate::base::vector::Vector;
use crate::lammps::{Group, Look, Origin, Script, Shape, Value, Values, VariableKind, Words};
use crate::laws::dynamics::sums::{Symmetric, outer, plus};
use crate::laws::geometry::Prism;
use crate::laws::print::{Condition, Expr};
use crate::particles::routine::Trace;

/// What fixes of all styles have.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Fix {
    pub id: String,
    pub group: Group,
    pub style: String,
    /// The command as it was given, from the ID on.
    pub words: Vec<String>,
    pub origin: Origin,
    /// The computes that it measures with, and those that it has made for that.
    pub(super) temperature: Option<String>,
    pub(super) pressure: Option<String>,
    pub(super) own_computes: Vec<String>,
    /// Whether its scalar adds to the potential energy, and its forces to the virial.
    pub(super) adds_energy: bool,
    pub(super) adds_virial: bool,
}

impl Fix {
    pub(super) fn new(id: &str, group: Group, style: &str, words: Vec<String>, origin: Origin) -> Self {
        Self {
            id: id.into(),
            group,
            style: style.into(),
            words,
            origin,
            temperature: None,
            pressure: None,
            own_computes: Vec::new(),
            adds_energy: false,
            adds_virial: false,
        }
    }

    pub(super) fn make_temperature(&mut self, script: &mut Script, temperature: Temperature) {
        let id = self.temperature.insert(format!("{}_temp", self.id));
        self.own_computes.push(id.clone());
        script.computes.add_temperature(id, temperature);
    }

    /// With the temperature of all atoms.
    pub(super) fn make_pressure(&mut self, script: &mut Script) {
        self.make_temperature(script, Temperature::of_group(Group::ALL));
        let id = self.pressure.insert(format!("{}_press", self.id));
        self.own_computes.push(id.clone());
        script.computes.add_pressure(id, &format!("{}_temp", self.id));
    }

    pub(super) fn register(&self, name: &str) -> String {
        format!("fix {} {name}", self.id)
    }

    /// Of its scalar, or of an element of its vector, counted from 1.
    pub(super) fn reading(&self, index: Option<usize>) -> String {
        index.map_or_else(|| format!("f_{}", self.id), |index| format!("f_{}[{index}]", self.id))
    }
}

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

    /// By default, what the step has reported.
    fn values(&self, _script: &Script, fix: &Fix, look: &Look) -> Result<Values> {
        let reading = |index| look.reading(&fix.reading(index)).unwrap_or(0.0);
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

/// What the fixes of one step have in common.
pub(super) struct Shared {
    start: Start,
    /// See [`Start::reneighbor`].
    lag: Option<Vector<Expr>>,
    pub energy: Expr,
    pub virial: Symmetric<Expr>,
    /// By the ID of a fix: what one of its stages leaves for a later one.
    kept: BTreeMap<String, Vec<Expr>>,
    /// Velocities that are others times a common factor, whose sums therefore need no new pass.
    scaled: Option<([Vector<Expr>; 2], Expr)>,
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

    fn unscaled(&self, velocity: Vector<Expr>) -> (Vector<Expr>, Expr) {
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

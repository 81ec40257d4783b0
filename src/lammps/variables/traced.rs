//! Variables within a step, as formulas that a backend evaluates.

use super::groups::{FAR, GroupFunction, Member, Members};
use super::host::{Host, Quantity};
use super::leaves::{is_steady, leaves};
use super::references::provider;
use super::steps::{smooth, smooth_arguments};
use super::store::{Variable, VariableKind};
use super::term::{ATOM_VECTORS, Term, axis};
use crate::base::error::Result;
use crate::base::scalar::{Scalar, Value as Scalars};
use crate::base::vector::Vector;
use crate::lammps::{Provider, Restated, Script, Value};
use crate::laws::formula::Function;
use crate::laws::print::{Condition, Expr};
use crate::particles::routine::Trace;

const UNWRAPPED: [&str; 3] = ["xu", "yu", "zu"];

struct Tracer<'a, 'b> {
    script: &'a Script,
    host: Host<'a>,
    trace: &'a mut Trace<'b>,
}

impl Tracer<'_, '_> {
    fn formula(&mut self, text: &str, kind: VariableKind, depth: usize) -> Result<Expr> {
        let (formula, terms) = self.host.reader.read(text, depth)?;
        let values = terms.iter().map(|term| self.term(term, kind)).collect::<Result<Vec<_>>>()?;
        Ok(formula.fold(&|term| values[term], &call))
    }

    fn variable(&mut self, name: &str, kind: VariableKind, depth: usize) -> Result<Expr> {
        match self.script.variables.get(name)? {
            Variable::Formula(own, formula) if [kind, VariableKind::Equal].contains(own) => {
                self.formula(formula, *own, depth)
            }
            Variable::AtomFile(..) if kind == VariableKind::Atom => {
                Ok(self.trace.column(self.host.per_atom(name, depth)?))
            }
            _ => self.host.global(name, depth).map(Expr::of),
        }
    }

    fn column(&self, name: &str) -> Result<Expr> {
        Ok(self.trace.column(self.host.atom_vector(name)?))
    }

    fn term(&mut self, term: &Term, kind: VariableKind) -> Result<Expr> {
        let (name, script) = (term.name(), self.script);
        let traced = match name.strip_prefix("v_") {
            Some(name) if term.is_bare() => Some(self.variable(name, kind, term.depth)?),
            _ if term.is_call() => self.call(term, kind)?,
            _ if term.is_bare()
                && kind == VariableKind::Atom
                && (ATOM_VECTORS.contains(&name) || UNWRAPPED.contains(&name)) =>
            {
                Some(self.atom_vector(name)?)
            }
            _ => match (provider(name), &term.indices()[..]) {
                (Some(provider), []) => self.reference(provider, None, kind, term.depth)?,
                (Some(provider), [index]) => {
                    let index = self.host.number(index, term.depth + 1)? as usize;
                    self.reference(provider, Some(index), kind, term.depth)?
                }
                (None, []) => self.keyword(name)?,
                _ => None,
            },
        };
        match traced {
            Some(traced) => Ok(traced),
            None if !leaves(&self.host, term)?.iter().all(is_steady) => {
                if let Some(provider) = provider(name) {
                    script.shape_of(provider)?;
                }
                Err(term.error("is not supported in a variable that acts on the atoms during a run"))
            }
            None => self.host.term(term, kind).map(|quantity| match quantity {
                Quantity::One(value) => Expr::of(value),
                Quantity::Many(values) => self.trace.column(values),
            }),
        }
    }

    fn reference(
        &mut self,
        provider: Provider,
        index: Option<usize>,
        kind: VariableKind,
        depth: usize,
    ) -> Result<Option<Expr>> {
        let (script, depth, zero) = (self.script, depth + 1, Expr::zero());
        let restated = match provider {
            Provider::Compute(id) => {
                script.computes.restated(id, index, &script.world, self.trace.given.system)
            }
            Provider::Fix(_) => None,
        };
        let (value, group) = match restated {
            Some(Restated::Global(formula)) => {
                return self.formula(&formula, VariableKind::Equal, depth).map(Some);
            }
            Some(Restated::Reduced { mode, formula, group, region }) => {
                let (value, inside) =
                    (self.formula(&formula, VariableKind::Atom, depth)?, self.inside(group, region, depth)?);
                let sum = |term| self.trace.sum(Expr::select(inside, term, zero));
                let largest = |term| self.trace.largest(Expr::select(inside, term, Expr::of(-FAR)));
                return Ok(Some(match mode {
                    "sum" => sum(value),
                    "ave" => sum(value) / sum(Expr::one()).max(Expr::one()),
                    "max" => largest(value),
                    _ => -largest(-value),
                }));
            }
            Some(Restated::PerAtom { formula, group }) if kind == VariableKind::Atom => {
                (self.formula(&formula, kind, depth)?, group)
            }
            Some(Restated::Displacement { origins, axis, group }) if kind == VariableKind::Atom => {
                let now = self.trace.unwrapped().to_array();
                let way =
                    |axis: usize| now[axis] - self.trace.column(origins.iter().map(|at| at[axis]).collect());
                (axis.map_or_else(|| Vector::from([0, 1, 2].map(way)).length(), way), group)
            }
            _ => return script.traced_value(provider, index, self.trace),
        };
        Ok(Some(Expr::select(self.inside(group, None, depth)?, value, zero)))
    }

    fn keyword(&mut self, name: &str) -> Result<Option<Expr>> {
        let (clock, trace) = (&self.script.clock, &mut *self.trace);
        let since = |start: u64| self.script.traced_step(trace) - Expr::of(start as f64);
        let (cell, dt) = (trace.cell(), Expr::of(trace.given.dt));
        let axis = axis(name);
        let (low, size) = (cell.origin.to_array()[axis], cell.size.to_array()[axis]);
        Ok(Some(match name {
            "step" => since(0),
            "elapsed" => since(clock.first),
            "elaplong" => since(clock.begin),
            "time" => Expr::of(clock.time()) + since(clock.step) * dt,
            "dt" => dt,
            "vol" => trace.volume(),
            "density" => {
                let system = trace.given.system;
                let mass: f64 = system.particles.iter().map(|atom| system.mass(atom)).sum();
                Expr::of(mass * system.units.mv2d()) / trace.volume()
            }
            "lx" | "ly" | "lz" => size,
            "xlo" | "ylo" | "zlo" => low,
            "xhi" | "yhi" | "zhi" => low + size,
            "xy" => cell.tilt.x,
            "xz" => cell.tilt.y,
            "yz" => cell.tilt.z,
            _ => return self.script.traced_keyword(name, trace),
        }))
    }

    fn atom_vector(&self, name: &str) -> Result<Expr> {
        let trace = &*self.trace;
        let vector = match name {
            "x" | "y" | "z" => trace.position(),
            "xu" | "yu" | "zu" => trace.unwrapped(),
            "vx" | "vy" | "vz" => trace.velocity,
            "fx" | "fy" | "fz" => trace.force,
            "type" => return Ok(trace.kind),
            "mass" => return Ok(self.mass()),
            _ => return self.column(name),
        };
        Ok(vector.to_array()[axis(name)])
    }

    fn mass(&self) -> Expr {
        self.trace.mass / Expr::of(self.trace.given.system.units.mvv2e())
    }

    fn call(&mut self, term: &Term, kind: VariableKind) -> Result<Option<Expr>> {
        let (name, depth, is_per_atom) = (term.name(), term.depth + 1, kind == VariableKind::Atom);
        if let Some(function) = GroupFunction::of(term)? {
            return self.of_group(&function, depth).map(Some);
        }
        let mask = |inside| Expr::select(inside, Expr::one(), Expr::zero());
        Ok(Some(match (name, &term.arguments()[..]) {
            (_, texts) if smooth_arguments(name) == Some(texts.len()) => {
                let mut values = [Expr::zero(); 3];
                for (value, text) in values.iter_mut().zip(texts) {
                    *value = self.formula(text, kind, depth)?;
                }
                let step = self.script.traced_step(self.trace);
                smooth(name, values, step, self.trace.given.dt, &self.script.clock)
            }
            ("gmask", [group]) if is_per_atom => mask(self.inside(group, None, depth)?),
            ("rmask", [region]) if is_per_atom => mask(self.inside("all", Some(region), depth)?),
            ("grmask", [group, region]) if is_per_atom => mask(self.inside(group, Some(region), depth)?),
            ("random" | "normal", [a, b, last]) => {
                let (a, b) = (self.formula(a, kind, depth)?, self.formula(b, kind, depth)?);
                let (seed, trace) = (term.seed(self.host.number(last, depth)?)?, &*self.trace);
                match (name, is_per_atom) {
                    ("random", true) => a + (b - a) * trace.uniform(seed)[0],
                    ("random", false) => a + (b - a) * trace.common_uniform(seed)[0],
                    (_, true) => a + b * trace.normal(seed)[0],
                    (_, false) => a + b * trace.common_normal(seed)[0],
                }
            }
            _ => return Ok(None),
        }))
    }

    fn inside(&mut self, group: &str, region: Option<&str>, depth: usize) -> Result<Condition> {
        let world = &self.script.world;
        let inside = self.trace.flag(&world.group_named(group)?.members(self.trace.given.system));
        let Some(region) = region else { return Ok(inside) };
        let mut value = |name: &str| self.variable(name, VariableKind::Equal, depth + 1);
        let placed = world.region_named(region)?.placed(&mut value)?;
        Ok(inside & placed.contains(self.trace.position()))
    }

    fn of_group(&mut self, function: &GroupFunction, depth: usize) -> Result<Expr> {
        let system = self.trace.given.system;
        if function.name == "count" && function.region.is_none() {
            return Ok(Expr::of(self.script.world.group_named(function.group)?.count(system) as f64));
        }
        let inside = self.inside(function.group, function.region, depth)?;
        let charge = if function.name == "charge" { self.column("q")? } else { Expr::zero() };
        let trace = &*self.trace;
        let (position, unwrapped) = (trace.position(), trace.unwrapped());
        let one = Member {
            mass: self.mass(),
            charge,
            position,
            unwrapped,
            velocity: trace.velocity,
            force: trace.force,
        };
        Ok(function.over(&Inside { trace, inside, one }, system.units.mvv2e()))
    }
}

struct Inside<'a, 'b> {
    trace: &'a Trace<'b>,
    inside: Condition,
    one: Member<Expr>,
}

impl Members<Expr> for Inside<'_, '_> {
    fn sum<V: Scalars<Expr>>(&self, term: impl Fn(&Member<Expr>) -> V) -> V {
        let mut sum = |part, zero| self.trace.sum(Expr::select(self.inside, part, zero));
        term(&self.one).zip(V::zeros(), &mut sum)
    }

    fn largest(&self, term: impl Fn(&Member<Expr>) -> Expr) -> Expr {
        self.trace.largest(Expr::select(self.inside, term(&self.one), Expr::of(-FAR)))
    }
}

/// The `pow` of WGSL takes no base below 0.
fn call(function: Function, a: Expr, b: Expr) -> Expr {
    if function != Function::Power {
        return function.at(a, b);
    } else if let Some(count) = (0..=8).find(|&count| b == Expr::of(count.into())) {
        return (0..count).fold(Expr::one(), |product, _| product * a);
    }
    let (size, half) = (a.abs().powf(b), b * Expr::of(0.5));
    Expr::select(a.below(Expr::zero()) & !half.equals(half.floor()), -size, size)
}

impl Script {
    /// A number, or a variable of the style equal or atom.
    pub fn traced(&self, value: &Value, trace: &mut Trace) -> Result<Expr> {
        match value {
            Value::Number(number) => Ok(Expr::of(*number)),
            Value::Variable(name) => Tracer { script: self, host: Host::new(self, None), trace }.variable(
                name,
                VariableKind::Atom,
                0,
            ),
        }
    }
}

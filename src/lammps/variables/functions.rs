//! The functions of formulas, on the host.

use super::groups::GroupFunction;
use super::host::Quantity::{self, Many, One};
use super::host::{Host, parsed};
use super::references::{REDUCTIONS, reduced};
use super::steps::{SEQUENCES, next_step, smooth, smooth_arguments};
use super::store::{Variable, VariableKind};
use super::term::Term;
use crate::base::error::Result;
use crate::base::random::{self, marsaglia::Marsaglia};

impl Host<'_> {
    pub fn call(&self, term: &Term, kind: VariableKind) -> Result<Quantity> {
        let (name, depth, clock) = (term.name(), term.depth + 1, &self.script.clock);
        if let Some(function) = GroupFunction::of(term)? {
            return self.of_group(&function, depth).map(One);
        } else if let Some(count) = smooth_arguments(name) {
            let values = self.arguments(term, count, kind)?;
            let arguments = |at| std::array::from_fn(|k| values.get(k).map_or(0.0, |value| value.at(at)));
            return self.each(&values, |at| smooth(name, arguments(at), clock.step as f64, clock.dt, clock));
        }
        let mask = |group, region| {
            term.require_atoms(kind)?;
            Ok(Many(self.inside(group, region, depth)?.into_iter().map(f64::from).collect()))
        };
        match name {
            "gmask" => mask(term.exactly::<1>()?[0], None),
            "rmask" => mask("all", Some(term.exactly::<1>()?[0])),
            "grmask" => term.exactly().and_then(|[group, region]| mask(group, Some(region))),
            "random" | "normal" => self.random(term, kind),
            "next" => self.next(term, kind),
            _ if SEQUENCES.contains(&name) => {
                let next = next_step(name, &self.numbers(&term.arguments(), depth)?, clock.step as f64);
                next.map(One).ok_or_else(|| term.error("has arguments that make no sequence of steps"))
            }
            "sort" | "rsort" if kind == VariableKind::Vector => {
                let (mut elements, sign) = (self.operand(term)?, if name == "sort" { 1.0 } else { -1.0 });
                elements.sort_by(|a, b| (sign * a).total_cmp(&(sign * b)));
                Ok(Many(elements))
            }
            _ if REDUCTIONS.contains(&name) => Ok(One(reduced(name, &self.operand(term)?))),
            _ => {
                if name == "is_file" {
                    self.guesses();
                }
                self.script.query(term).map(One)
            }
        }
    }

    fn arguments(&self, term: &Term, count: usize, kind: VariableKind) -> Result<Vec<Quantity>> {
        let arguments = term.arguments();
        if arguments.len() != count {
            return Err(term.error(format!("takes {count} argument(s)")));
        }
        arguments.iter().map(|text| self.formula(text, kind, term.depth + 1)).collect()
    }

    /// The vector that a function such as `sum` takes.
    fn operand(&self, term: &Term) -> Result<Vec<f64>> {
        let [text] = term.exactly()?;
        let operand = Term::new(text, term.depth + 1);
        if let Some(name) = text.strip_prefix("v_") {
            return self.vector(name, operand.depth);
        }
        let columns = self.numbers(&operand.indices(), operand.depth)?;
        let columns: Vec<usize> = columns.into_iter().map(|column| column as usize).collect();
        match self.reference(&operand, &columns, VariableKind::Vector, true)? {
            Many(elements) => Ok(elements),
            One(_) => Err(operand.error("is no vector")),
        }
    }

    fn random(&self, term: &Term, kind: VariableKind) -> Result<Quantity> {
        let (values, is_normal) = (self.arguments(term, 3, kind)?, term.name() == "normal");
        let seed = term.seed(values[2].at(0))?;
        let is_per_atom = kind == VariableKind::Atom;
        let count = if is_per_atom { self.look().atoms()?.count() } else { 1 };
        let effects = &self.script.variables.effects;
        let draws: Vec<f64> = if effects.is_open {
            let draw = if is_normal { Marsaglia::normal } else { Marsaglia::uniform };
            effects
                .with_generator(is_per_atom, seed, |generator| (0..count).map(|_| draw(generator)).collect())
        } else {
            let seed = self.reader.hash() ^ seed;
            let draw = if is_normal { random::normal } else { random::uniform };
            (0..count as u64).map(|index| draw(seed, 0, self.script.clock.step, index)[0]).collect()
        };
        let [a, b] = [&values[0], &values[1]];
        let scaled = |at, draw: f64| a.at(at) + draw * if is_normal { b.at(at) } else { b.at(at) - a.at(at) };
        match is_per_atom {
            true => Ok(Many(draws.into_iter().enumerate().map(|(at, draw)| scaled(at, draw)).collect())),
            false => self.each(&values, |at| scaled(at, draws[0])),
        }
    }

    fn next(&self, term: &Term, kind: VariableKind) -> Result<Quantity> {
        let ([name], variables) = (term.exactly()?, &self.script.variables);
        if !variables.effects.is_open {
            return Err(term.error("is not supported during a run"));
        }
        let (variable, ahead) = (variables.get(name)?, variables.effects.read_on(name));
        match variable {
            Variable::List(values, place) if place + ahead < values.len() => {
                parsed(name, &values[place + ahead]).map(One)
            }
            Variable::AtomFile(sets, place) if kind == VariableKind::Atom => {
                self.by_id(sets.get(place + ahead))
            }
            _ => Err(term.error("needs a file variable that has a value left")),
        }
    }
}

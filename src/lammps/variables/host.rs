//! The values of variables at one step.

use std::cell::OnceCell;

use super::references::{Wanted, provider};
use super::store::{Variable, VariableKind};
use super::term::{ATOM_VECTORS, Reader, Term, listed};
use crate::base::error::{Error, Result};
use crate::formats::text::shortened;
use crate::lammps::{Look, Script, Value, general, is_thermo_keyword};
use crate::laws::formula::{DEEPEST, Function};

/// Of a variable's value as text.
const DIGITS: usize = 15;

/// What a formula or a term gives.
pub(super) enum Quantity {
    One(f64),
    /// The elements of a vector, or one for each atom, as the kind of the formula says.
    Many(Vec<f64>),
}

use Quantity::{Many, One};

/// The evaluation of one value.
pub(super) struct Host<'a> {
    pub script: &'a Script,
    pub reader: Reader,
    look: Option<&'a Look>,
    /// Between runs it is taken only if a formula needs it.
    own_look: OnceCell<Look>,
}

impl<'a> Host<'a> {
    pub fn new(script: &'a Script, look: Option<&'a Look>) -> Self {
        Self { script, reader: Reader::default(), look, own_look: OnceCell::new() }
    }

    pub fn look(&self) -> &Look {
        self.look.unwrap_or_else(|| self.own_look.get_or_init(|| self.script.look()))
    }

    /// Notes that a value depends on the runs so far. True if a rehearsal has skipped one.
    pub fn guesses(&self) -> bool {
        let variables = &self.script.variables;
        if variables.is_guessing {
            variables.effects.note_guess();
        }
        variables.is_guessing
    }

    pub fn number(&self, formula: &str, depth: usize) -> Result<f64> {
        let value = self.formula(formula, VariableKind::Equal, depth)?.at(0);
        match value {
            _ if value.is_finite() => Ok(value),
            _ if self.guesses() => Ok(1.0),
            _ => Err(Error::input(format!("`{}` has no finite value", shortened(formula)))),
        }
    }

    pub fn formula(&self, text: &str, kind: VariableKind, depth: usize) -> Result<Quantity> {
        let (formula, terms) = self.reader.read(text, depth)?;
        let values = terms.iter().map(|term| self.term(term, kind)).collect::<Result<Vec<_>>>()?;
        self.each(&values, |at| formula.fold(&|term| values[term].at(at), &Function::exactly))
    }

    /// Element by element.
    pub fn each(&self, values: &[Quantity], element: impl Fn(usize) -> f64) -> Result<Quantity> {
        let lengths =
            values.iter().filter_map(|value| if let Many(all) = value { Some(all.len()) } else { None });
        match (lengths.clone().min(), lengths.max()) {
            (Some(least), Some(most)) if least == most || self.guesses() => {
                Ok(Many((0..least).map(element).collect()))
            }
            (Some(least), Some(most)) => {
                Err(Error::input(format!("a formula joins vectors of {least} and of {most} elements")))
            }
            _ => Ok(One(element(0))),
        }
    }

    /// As a formula of a `kind` sees it.
    fn variable(&self, name: &str, kind: VariableKind, depth: usize) -> Result<Quantity> {
        let own = self.script.variable_kind(name)?;
        if own != kind && matches!(own, VariableKind::Atom | VariableKind::Vector) {
            let has = if own == VariableKind::Atom { "a value for each atom" } else { "a vector" };
            return Err(Error::input(format!("the variable `{name}` has {has}, which cannot be used here")));
        }
        match self.script.variables.get(name)? {
            Variable::Internal(value) => Ok(One(*value)),
            Variable::Formula(VariableKind::Equal, formula) => self.number(formula, depth).map(One),
            Variable::Formula(VariableKind::Vector, formula) => {
                match formula.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                    Some(list) => self.numbers(&listed(list), depth + 1).map(Many),
                    None => self.formula(formula, kind, depth),
                }
            }
            Variable::Formula(_, formula) => self.formula(formula, kind, depth),
            Variable::AtomFile(sets, place) => self.by_id(sets.get(*place)),
            _ => parsed(name, &self.text(name, depth)?).map(One),
        }
    }

    /// The one number of a variable.
    pub fn global(&self, name: &str, depth: usize) -> Result<f64> {
        if depth > DEEPEST {
            return Err(Error::input(format!(
                "the variable `{name}` is nested too deeply, or refers to itself"
            )));
        }
        Ok(self.variable(name, VariableKind::Equal, depth)?.at(0))
    }

    pub fn numbers(&self, formulas: &[&str], depth: usize) -> Result<Vec<f64>> {
        formulas.iter().map(|formula| self.number(formula, depth)).collect()
    }

    pub fn text(&self, name: &str, depth: usize) -> Result<String> {
        Ok(match self.script.variables.get(name)? {
            Variable::List(values, place) => values.get(*place).cloned().unwrap_or_default(),
            Variable::Loop { value, digits, .. } => format!("{value:0digits$}"),
            Variable::Text(text) => text.clone(),
            Variable::Formatted(other, format) => format.number(self.global(other, depth + 1)?),
            Variable::Formula(VariableKind::Vector, _) => {
                let elements = self.vector(name, depth)?.into_iter().map(|element| general(element, DIGITS));
                format!("[{}]", elements.collect::<Vec<_>>().join(","))
            }
            _ => general(self.global(name, depth)?, DIGITS),
        })
    }

    pub fn vector(&self, name: &str, depth: usize) -> Result<Vec<f64>> {
        match self.variable(name, VariableKind::Vector, depth)? {
            Many(elements) => Ok(elements),
            One(_) => Err(Error::input(format!("the variable `{name}` has one number, not a vector"))),
        }
    }

    pub fn per_atom(&self, name: &str, depth: usize) -> Result<Vec<f64>> {
        match self.variable(name, VariableKind::Atom, depth)? {
            Many(values) => Ok(values),
            One(value) => Ok(vec![value; self.look().atoms()?.count()]),
        }
    }

    pub fn term(&self, term: &Term, kind: VariableKind) -> Result<Quantity> {
        let name = term.name();
        if term.is_call() {
            return self.call(term, kind);
        }
        let index = |text: &str| {
            let index = self.number(text, term.depth + 1)?;
            if index >= 1.0 { Ok(index as usize) } else { Err(term.error("has an index below 1")) }
        };
        let indices = term.indices().into_iter().map(index).collect::<Result<Vec<_>>>()?;
        match (name.strip_prefix("v_"), &indices[..]) {
            (Some(name), []) => Ok(match self.variable(name, kind, term.depth)? {
                // LAMMPS passes it on as text, and scripts count on that where they need a whole number.
                One(value)
                    if matches!(
                        self.script.variables.get(name)?,
                        Variable::Formula(VariableKind::Equal, _)
                    ) =>
                {
                    One(general(value, DIGITS).parse().unwrap_or(value))
                }
                other => other,
            }),
            (Some(name), &[id]) if self.script.variable_kind(name)? == VariableKind::Atom => {
                self.of_atom(&self.per_atom(name, term.depth)?, id, term)
            }
            (Some(name), &[index]) => match self.vector(name, term.depth)?.get(index - 1) {
                Some(element) => Ok(One(*element)),
                None if self.guesses() => Ok(One(1.0)),
                None => Err(term.error("is beyond the end of the vector")),
            },
            _ if provider(name).is_some() => self.reference(term, &indices, kind, false),
            (_, []) if ATOM_VECTORS.contains(&name) => {
                term.require_atoms(kind).and_then(|()| self.atom_vector(name)).map(Many)
            }
            (_, &[id]) if ATOM_VECTORS.contains(&name) => self.of_atom(&self.atom_vector(name)?, id, term),
            (_, []) if is_thermo_keyword(name) => self.keyword(name).map(One),
            _ if self.script.variables.has(name) => {
                Err(term.error(format!("is no keyword; a formula calls the variable `v_{name}`")))
            }
            _ => Err(term.error("is not supported in a formula")),
        }
    }

    fn keyword(&self, name: &str) -> Result<f64> {
        let value = self.script.thermo_keyword(name, self.look());
        let is_known =
            ["dt", "atoms", "bonds", "angles", "dihedrals", "xlat", "ylat", "zlat"].contains(&name);
        if !is_known && self.guesses() { value.or(Ok(1.0)) } else { value }
    }

    pub fn reference(
        &self,
        term: &Term,
        indices: &[usize],
        kind: VariableKind,
        is_reduced: bool,
    ) -> Result<Quantity> {
        let provider = provider(term.name()).ok_or_else(|| term.error("is no compute, fix or variable"))?;
        let shape = self.script.shape_of(provider)?;
        let wanted = Wanted::of(term, &shape, indices, kind, is_reduced)?;
        if self.guesses() {
            return Ok(match wanted {
                Wanted::Vector | Wanted::Column(_) => Many(vec![1.0]),
                Wanted::Atoms(_) => Many(vec![1.0; self.look().atoms()?.count()]),
                _ => One(1.0),
            });
        }
        let values = self.script.values_of(self.look(), provider)?;
        let found = match wanted {
            Wanted::Scalar => Some(One(values.scalar)),
            Wanted::Vector => Some(Many(values.vector.to_vec())),
            Wanted::Element(index) => Some(One(values.vector.get(index).copied().unwrap_or(0.0))),
            Wanted::Column(column) => values.array.column(column).map(Many),
            // The rows of some arrays come and go, and those that are not there read as 0.
            Wanted::Entry(row, column) => Some(One(values.array.get(row, column).unwrap_or(0.0))),
            Wanted::Atoms(column) => values.each.column(column).map(Many),
            Wanted::Atom(id, column) => {
                return self.of_atom(&values.each.column(column).unwrap_or_default(), id, term);
            }
        };
        found.ok_or_else(|| term.error("is beyond the end of the array"))
    }
}

impl Quantity {
    pub fn at(&self, index: usize) -> f64 {
        match self {
            One(value) => *value,
            Many(values) => values.get(index).copied().unwrap_or(f64::NAN),
        }
    }
}

pub(super) fn parsed(name: &str, text: &str) -> Result<f64> {
    let value = text.trim().parse().ok().filter(|value: &f64| value.is_finite());
    value.ok_or_else(|| Error::input(format!("the variable `{name}` is `{}`, not a number", shortened(text))))
}

/// Names are without their `v_`, and errors without a line.
impl Script {
    pub fn number(&self, value: &Value, look: &Look) -> Result<f64> {
        match value {
            Value::Number(number) => Ok(*number),
            Value::Variable(name) => self.variable(name, look),
        }
    }

    pub fn variable(&self, name: &str, look: &Look) -> Result<f64> {
        Host::new(self, Some(look)).global(name, 0)
    }

    pub fn variable_vector(&self, name: &str, look: &Look) -> Result<Vec<f64>> {
        Host::new(self, Some(look)).vector(name, 0)
    }

    /// A global variable is the same for all atoms. Where a formula has no value, neither has its atom.
    pub fn variable_atoms(&self, name: &str, look: &Look) -> Result<Vec<f64>> {
        Host::new(self, Some(look)).per_atom(name, 0)
    }

    /// In a rehearsal: whether a variable will have a value in a run.
    pub fn check_variable(&self, name: &str) -> Result<()> {
        Host::new(self, None).variable(name, self.variable_kind(name)?, 0).map(drop)
    }
}

//! The values that outputs name, such as `vx`, `c_ID[2]`, `f_ID` and `v_name`.

use serde::{Deserialize, Serialize};

use super::attributes::{attribute, is_attribute};
use super::look::{Array, Look, Provider, Shape};
use crate::base::error::{Error, Result};
use crate::formats::text::shortened;
use crate::lammps::{Group, Script, VariableKind, Words};

/// In one command, with its wildcards written out.
const MOST_INPUTS: usize = 10_000;

/// What an input has to give.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Form {
    Scalar,
    Vector,
    PerAtom,
    Local,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Source {
    Attribute,
    Compute(String),
    Fix(String),
    Variable(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Input {
    /// As the script spells it.
    pub name: String,
    source: Source,
    /// Those in brackets, counted from 0.
    indices: Vec<usize>,
}

pub(super) fn is_reference(word: &str) -> bool {
    ["c_", "f_", "v_"].iter().any(|prefix| word.starts_with(prefix))
}

/// The words up to the first that names no value.
pub(super) fn take_names<'a>(words: &mut Words<'a>) -> Result<Vec<&'a str>> {
    take_while(words, |word| is_reference(word) || is_attribute(word))
}

/// The same, where attributes of atoms are no values.
pub(super) fn take_references<'a>(words: &mut Words<'a>) -> Result<Vec<&'a str>> {
    take_while(words, is_reference)
}

fn take_while<'a>(words: &mut Words<'a>, is_value: fn(&str) -> bool) -> Result<Vec<&'a str>> {
    let count = words.remaining().iter().take_while(|word| is_value(word)).count();
    match words.peek() {
        Some(word) if count == 0 => Err(words.unsupported(word)),
        _ => (0..count.max(1)).map(|_| words.word("a value")).collect(),
    }
}

impl Script {
    /// Of an attribute, a compute, a fix or a variable, named as a dump would name it.
    pub fn per_atom(&self, name: &str, look: &Look) -> Result<Vec<f64>> {
        let input = Input::named(name)
            .ok_or_else(|| Error::input(format!("`{}` names no value", shortened(name))))?;
        input.check(self, Form::PerAtom)?;
        input.numbers(self, look, Form::PerAtom)
    }
}

impl Input {
    /// With `c_ID[*]` and its like written out.
    pub fn read_all(script: &Script, words: &Words, names: &[&str], form: Form) -> Result<Vec<Self>> {
        let mut inputs = Vec::new();
        for name in names {
            for name in written_out(script, name, form).map_err(|error| words.error(error))? {
                inputs.push(Self::read(script, words, &name, form)?);
            }
            words
                .require(inputs.len() <= MOST_INPUTS, format_args!("there are over {MOST_INPUTS} values"))?;
        }
        Ok(inputs)
    }

    pub fn read(script: &Script, words: &Words, name: &str, form: Form) -> Result<Self> {
        let input = Self::named(name).ok_or_else(|| words.unsupported(name))?;
        input.check(script, form).map_err(|error| words.error(error))?;
        Ok(input)
    }

    /// The first of the `forms` in which the word can be read, or else the first of all.
    pub fn form_of(script: &Script, name: &str, forms: &[Form]) -> Form {
        let fits = |form: &&Form| {
            let first = written_out(script, name, **form).ok().and_then(|names| Self::named(names.first()?));
            first.is_some_and(|input| input.check(script, **form).is_ok())
        };
        *forms.iter().find(fits).unwrap_or(&forms[0])
    }

    fn named(name: &str) -> Option<Self> {
        if !is_reference(name) {
            let input = Self { name: name.into(), source: Source::Attribute, indices: Vec::new() };
            return is_attribute(name).then_some(input);
        }
        // Old scripts name a scalar so.
        let mut parts =
            name[2..].strip_suffix("[0]").filter(|id| !id.contains('[')).unwrap_or(&name[2..]).split('[');
        let id = parts.next()?.to_owned();
        let index = |part: &str| part.strip_suffix(']')?.parse::<usize>().ok()?.checked_sub(1);
        let source = match &name[..1] {
            "c" => Source::Compute(id),
            "f" => Source::Fix(id),
            _ => Source::Variable(id),
        };
        Some(Self { name: name.into(), source, indices: parts.map(index).collect::<Option<_>>()? })
    }

    fn provider(&self) -> Option<Provider<'_>> {
        match &self.source {
            Source::Compute(id) => Some(Provider::Compute(id)),
            Source::Fix(id) => Some(Provider::Fix(id)),
            _ => None,
        }
    }

    /// Fails unless it has this form now, which it need not once a compute has been defined anew.
    pub fn check(&self, script: &Script, form: Form) -> Result<()> {
        let shape = self.provider().map(|provider| script.shape_of(provider)).transpose()?;
        let has = match (&self.source, shape, form, &self.indices[..]) {
            (Source::Variable(name), _, form, indices) => matches!(
                (script.variable_kind(name)?, form, indices),
                (VariableKind::Equal | VariableKind::Text, Form::Scalar, [])
                    | (VariableKind::Vector, Form::Scalar, [_])
                    | (VariableKind::Vector, Form::Vector, [])
                    | (VariableKind::Atom, Form::PerAtom, [])
            ),
            (_, None, form, _) => form == Form::PerAtom,
            (_, Some(shape), Form::Scalar, []) => shape.scalar,
            (_, Some(shape), Form::Scalar, [at]) => shape.vector.is_some_and(|size| size == 0 || *at < size),
            (_, Some(shape), Form::Vector, []) => shape.vector.is_some(),
            (_, Some(shape), form, []) => width(&shape, form) == Some(0),
            (_, Some(shape), Form::Scalar, [_, at]) => shape.array.is_some_and(|columns| *at < columns),
            (_, Some(shape), form, [at]) => width(&shape, form).is_some_and(|columns| *at < columns),
            _ => false,
        };
        let what = ["global number", "global vector", "value for each atom", "local vector"][form as usize];
        let hint = "it may need an index, or the command another `mode`";
        if has {
            Ok(())
        } else {
            Err(Error::input(format!("`{}` is no {what}; {hint}", shortened(&self.name))))
        }
    }

    /// Whether it grows with the number of atoms.
    pub fn is_extensive(&self, script: &Script, form: Form) -> bool {
        let shape = self.provider().and_then(|provider| script.shape_of(provider).ok());
        shape.is_some_and(|shape| match self.indices.last() {
            None if form == Form::Scalar => shape.is_scalar_extensive,
            // The flags are then the vector's.
            Some(_) if shape.vector.is_some() && (form == Form::Vector || self.indices.len() == 2) => false,
            index => shape.is_extensive(index.copied().unwrap_or(0)),
        })
    }

    pub fn number(&self, script: &Script, look: &Look) -> Result<f64> {
        let number = match (&self.source, self.provider(), &self.indices[..]) {
            (Source::Variable(name), _, []) => Some(script.variable(name, look)?),
            // Past the end of a vector that grows, LAMMPS has zeros.
            (Source::Variable(name), _, [at]) => {
                script.variable_vector(name, look)?.get(*at).copied().or(Some(0.0))
            }
            (_, Some(provider), indices) => {
                let values = script.values_of(look, provider)?;
                match *indices {
                    [] => Some(values.scalar),
                    [at] => values.vector.get(at).copied().or(Some(0.0)),
                    [row, column] => values.array.get(row, column).or(Some(0.0)),
                    _ => None,
                }
            }
            _ => None,
        };
        number.ok_or_else(|| self.lacking())
    }

    /// One number, for [`Form::Scalar`].
    pub fn numbers(&self, script: &Script, look: &Look, form: Form) -> Result<Vec<f64>> {
        let column = |array: &Array| array.column(self.indices.first().copied().unwrap_or(0));
        let numbers = match (&self.source, self.provider(), form) {
            (_, _, Form::Scalar) => Some(vec![self.number(script, look)?]),
            (Source::Variable(name), _, Form::Vector) => Some(script.variable_vector(name, look)?),
            (Source::Variable(name), ..) => Some(script.variable_atoms(name, look)?),
            (_, None, _) => Some(attribute(look.atoms()?, &self.name)),
            (_, Some(provider), Form::Vector) if self.indices.is_empty() => {
                Some(script.values_of(look, provider)?.vector.to_vec())
            }
            (_, Some(provider), Form::Vector) => column(&script.values_of(look, provider)?.array),
            (_, Some(provider), _) => column(&script.values_of(look, provider)?.each),
        };
        let count = if form == Form::PerAtom { Some(look.atoms()?.count()) } else { None };
        numbers.filter(|all| count.is_none_or(|count| count == all.len())).ok_or_else(|| self.lacking())
    }

    /// A column for each, all of one length.
    pub fn columns(inputs: &[Self], script: &Script, look: &Look, form: Form) -> Result<Vec<Vec<f64>>> {
        let columns: Vec<_> =
            inputs.iter().map(|input| input.numbers(script, look, form)).collect::<Result<_>>()?;
        match columns.iter().position(|column| column.len() != columns[0].len()) {
            Some(at) => {
                let (first, other) = (&inputs[0].name, &inputs[at].name);
                Err(Error::input(format!("`{first}` and `{other}` differ in length")))
            }
            None => Ok(columns),
        }
    }

    fn lacking(&self) -> Error {
        Error::input(format!("`{}` has no such values now", shortened(&self.name)))
    }
}

/// Columns such as those of `dump custom`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct AtomValues(Vec<Input>);

impl AtomValues {
    /// Up to the first word that names none.
    pub fn read(script: &Script, words: &mut Words) -> Result<Self> {
        let names = take_names(words)?;
        Input::read_all(script, words, &names, Form::PerAtom).map(Self)
    }

    pub fn columns(&self) -> usize {
        self.0.len()
    }

    pub(super) fn name(&self, column: usize) -> Option<&str> {
        self.0.get(column).map(|input| &*input.name)
    }

    /// With zeros outside the group.
    pub fn array(&self, script: &Script, look: &Look, group: Group) -> Result<Array> {
        let mut columns = Input::columns(&self.0, script, look, Form::PerAtom)?;
        let members = group.members(&look.atoms()?.system);
        for column in &mut columns {
            column.iter_mut().zip(&members).filter(|(_, is_in)| !**is_in).for_each(|(own, _)| *own = 0.0);
        }
        Ok(Array::of_columns(&columns))
    }
}

/// How far an index can go.
fn width(shape: &Shape, form: Form) -> Option<usize> {
    match form {
        Form::Scalar => shape.vector,
        Form::Vector => shape.array,
        Form::PerAtom => shape.per_atom,
        Form::Local => shape.local,
    }
}

fn written_out(script: &Script, name: &str, form: Form) -> Result<Vec<String>> {
    let parts = name.strip_suffix(']').and_then(|name| name.split_once('['));
    let Some((head, (first, last))) = parts.and_then(|(head, range)| Some((head, range.split_once('*')?)))
    else {
        return Ok(vec![name.into()]);
    };
    let most = match Input::named(head) {
        Some(Input { source: Source::Variable(variable), .. }) => {
            Some(script.variable_vector(&variable, &script.look())?.len())
        }
        Some(input) => {
            input.provider().map(|own| script.shape_of(own)).transpose()?.and_then(|own| width(&own, form))
        }
        None => None,
    };
    let end = |end: &str, open| if end.is_empty() { Some(open) } else { end.parse().ok() };
    let range = most.and_then(|most| Some((end(first, 1)?, end(last, most)?, most.min(MOST_INPUTS))));
    match range {
        Some((first, last, most)) if first <= last && last <= most => {
            Ok((first..=last).map(|index| format!("{head}[{index}]")).collect())
        }
        _ => Err(Error::input(format!("`{}` has no such range of values", shortened(name)))),
    }
}

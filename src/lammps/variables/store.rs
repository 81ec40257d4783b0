//! The variables that a script has, and the command that defines them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::effects::Effects;
use crate::base::error::{Error, Result};
use crate::formats::text::{TextFile, shortened};
use crate::lammps::{Format, Script, Style, Words};

const MOST_VARIABLES: usize = 100_000;

/// What a variable gives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum VariableKind {
    Equal,
    Atom,
    Vector,
    /// Formulas read it as a number.
    Text,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Variable {
    /// These three have a place, which `next` moves on.
    List(Arc<[String]>, usize),
    Loop {
        value: u64,
        last: u64,
        digits: usize,
    },
    AtomFile(Arc<[BTreeMap<u64, f64>]>, usize),
    Text(String),
    Formatted(String, Format),
    Internal(f64),
    Formula(VariableKind, String),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Variables {
    /// Each with its style.
    all: BTreeMap<String, (String, Variable)>,
    pub(super) effects: Effects,
    /// In a rehearsal: whether a run has been skipped, so that what it would have changed is not known.
    #[serde(skip)]
    pub is_guessing: bool,
    /// In a rehearsal: those whose values are not known.
    #[serde(skip)]
    pub guessed: BTreeSet<String>,
}

type Read = fn(&Script, &mut Words) -> Result<Variable>;

/// A variable of one of these styles is never defined again.
const LASTING: [&str; 7] = ["index", "loop", "file", "atomfile", "world", "universe", "uloop"];

pub(super) const STYLES: [Style<Read>; 15] = [
    Style::new("index", "", list),
    Style::new("loop", "`N` or `first last`; `pad`", counter),
    Style::new("equal", "", |_, words| formula(VariableKind::Equal, words)),
    Style::new("atom", "", |_, words| formula(VariableKind::Atom, words)),
    Style::new("vector", "also `[1,2,3]`", |_, words| formula(VariableKind::Vector, words)),
    Style::new("string", "", |script, words| {
        let text = script.substituted_now(words.word("the text")?, &mut |_| {});
        text.map(Variable::Text).map_err(|error| words.error(error))
    }),
    Style::new("format", "", |_, words| {
        let name = words.word("the variable")?.into();
        let format = Format::parse(words.word("the format")?).map_err(|error| words.error(error))?;
        Ok(Variable::Formatted(name, format))
    }),
    Style::new("getenv", "", |_, words| {
        let name = words.id("the name in the environment")?;
        Ok(Variable::Text(std::env::var(name).unwrap_or_default()))
    }),
    Style::new("internal", "", |_, words| words.real("the value").map(Variable::Internal)),
    Style::new("file", "", |script, words| {
        let file = file(script, words)?;
        let values: Arc<[String]> = file.lines().map(|line| line.text.into()).collect();
        words.require(!values.is_empty(), "the file has no value").map(|()| Variable::List(values, 0))
    }),
    Style::new("atomfile", "", atom_file),
    Style::new("world", "one value", |script, words| {
        words.require(words.remaining().len() <= 1, "there is one partition, so `world` takes one value")?;
        list(script, words)
    }),
    Style::new("universe", "as `index`", list),
    Style::new("uloop", "as `loop`", counter),
    Style::new("delete", "", |_, _| Ok(Variable::Internal(0.0))),
];

pub(super) fn define(script: &mut Script, words: &mut Words) -> Result<()> {
    let (name, style) = (words.id("the name")?, words.style(&STYLES)?);
    let all = &mut script.variables.all;
    match all.get(name).map(|(old, _)| old.as_str()) {
        _ if style.name == "delete" => {
            all.remove(name);
            return Ok(());
        }
        Some(_) if LASTING.contains(&style.name) => {
            words.skip();
            return Ok(());
        }
        Some("index") => {
            return Err(words.error(format!("`{name}` is an index variable or was given with --var")));
        }
        Some(old) if old != style.name => {
            let advice = format!("`variable {name} delete` removes it");
            return Err(words.error(format!("`{name}` already has the style {old}; {advice}")));
        }
        Some(_) => {}
        None => words.require(all.len() < MOST_VARIABLES, format_args!("the limit is {MOST_VARIABLES}"))?,
    }
    let variable = (style.read)(script, words)?;
    script.variables.all.insert(name.into(), (style.name.into(), variable));
    Ok(())
}

fn list(_: &Script, words: &mut Words) -> Result<Variable> {
    let values = [words.word("the value")?].into_iter().chain(words.rest());
    Ok(Variable::List(values.map(String::from).collect(), 0))
}

fn counter(_: &Script, words: &mut Words) -> Result<Variable> {
    let (mut value, mut last): (u64, u64) = (1, words.whole("the end of the loop")?);
    if words.peek().is_some_and(|word| word != "pad") {
        value = last;
        last = words.whole("the end of the loop")?;
    }
    words.require(value <= last, format_args!("the loop from {value} to {last} is empty"))?;
    let digits = if words.take("pad") { last.to_string().len() } else { 0 };
    Ok(Variable::Loop { value, last, digits })
}

fn formula(kind: VariableKind, words: &mut Words) -> Result<Variable> {
    let formula = words.word("the formula")?;
    words.require(words.peek().is_none(), "a formula with spaces must be in quotes")?;
    Ok(Variable::Formula(kind, formula.into()))
}

fn file(script: &Script, words: &mut Words) -> Result<TextFile> {
    let path = script.find_file(words.word("the file")?);
    path.and_then(|path| TextFile::read(&path)).map_err(|error| words.error(error))
}

fn atom_file(script: &Script, words: &mut Words) -> Result<Variable> {
    let file = file(script, words)?;
    let (mut lines, mut sets) = (file.lines(), Vec::new());
    while let Some(head) = lines.next() {
        let count: usize = head.integer(head.columns::<1>("count")?[0], "the count")?;
        let row = |_| {
            let line =
                lines.next().ok_or_else(|| file.error_at_end("the file ends within a set of values"))?;
            let [id, value] = line.columns("id value")?;
            Ok((line.integer(id, "the id")?, line.real(value, "the value")?))
        };
        sets.push((0..count).map(row).collect::<Result<_>>()?);
    }
    words.require(!sets.is_empty(), "the file has no value").map(|()| Variable::AtomFile(sets.into(), 0))
}

impl Variables {
    /// As with LAMMPS's `-var`. Later values of a name are passed over.
    pub fn given(values: &[(String, Vec<String>)]) -> Self {
        let index = |(name, values): &(String, Vec<String>)| {
            (name.clone(), ("index".into(), Variable::List(values.as_slice().into(), 0)))
        };
        Self { all: values.iter().rev().map(index).collect(), ..Self::default() }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all.keys().map(String::as_str)
    }

    /// Those of the style `equal` that are a plain number, each with its text.
    pub fn constants(&self) -> impl Iterator<Item = (&str, &str)> {
        self.all.iter().filter_map(|(name, (_, variable))| match variable {
            Variable::Formula(VariableKind::Equal, text) if text.parse().is_ok_and(f64::is_finite) => {
                Some((&**name, &**text))
            }
            _ => None,
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.all.contains_key(name)
    }

    pub(super) fn get(&self, name: &str) -> Result<&Variable> {
        if self.guessed.contains(name) {
            self.effects.note_guess();
        }
        self.all.get(name).map(|(_, variable)| variable).ok_or_else(|| {
            let name = shortened(name);
            let near = self
                .all
                .keys()
                .find(|other| name.len() > 2 && strsim::damerau_levenshtein(&name, other) == 1);
            let near = near.map_or(String::new(), |near| format!(", unless you meant `{near}`"));
            Error::input(format!(
                "the variable `{name}` has no value; give it one with --var {name}=VALUE{near}"
            ))
        })
    }

    pub fn is_internal(&self, name: &str) -> bool {
        matches!(self.all.get(name), Some((_, Variable::Internal(_))))
    }

    /// Does nothing to a variable of another style.
    pub fn set_internal(&mut self, name: &str, value: f64) {
        if let Some((_, Variable::Internal(own))) = self.all.get_mut(name) {
            *own = value;
        }
    }

    /// Gives a variable its next value. Without one it is deleted, and the result is false.
    pub fn advance(&mut self, name: &str) -> Result<bool> {
        self.get(name)?;
        let on = |place: &mut usize, count: usize| {
            *place += 1;
            *place < count
        };
        let has_more = match self.all.get_mut(name).map(|(_, variable)| variable) {
            Some(Variable::List(values, place)) => on(place, values.len()),
            Some(Variable::AtomFile(sets, place)) => on(place, sets.len()),
            Some(Variable::Loop { value, last, .. }) => {
                *value += 1;
                value <= last
            }
            _ => {
                return Err(Error::input(format!(
                    "`{name}` has no list of values, as an index or a loop has"
                )));
            }
        };
        if !has_more {
            self.remove(name);
        }
        Ok(has_more)
    }

    pub fn remove(&mut self, name: &str) {
        self.all.remove(name);
    }

    /// `clear` takes the atoms away.
    pub fn remove_atom_files(&mut self) {
        self.all.retain(|_, (_, variable)| !matches!(variable, Variable::AtomFile(..)));
    }

    /// Until [`Self::end_command`], formulas may draw from the generators and read on in files.
    pub fn begin_command(&mut self) {
        self.effects.is_open = true;
    }

    pub fn end_command(&mut self) {
        self.effects.is_open = false;
        for name in self.effects.take_read() {
            self.advance(&name).ok();
        }
    }

    /// Whether a value that is not known has been used since [`Self::take_guess`].
    pub fn has_guessed(&self) -> bool {
        self.effects.has_guessed()
    }

    pub fn take_guess(&mut self) -> bool {
        self.effects.take_guess()
    }

    /// In a rehearsal, for one whose definition has failed.
    pub fn make_up(&mut self, name: &str) {
        self.all.entry(name.into()).or_insert(("equal".into(), Variable::Internal(1.0)));
        self.guessed.insert(name.into());
    }
}

impl Script {
    pub fn variable_kind(&self, name: &str) -> Result<VariableKind> {
        Ok(match self.variables.get(name)? {
            Variable::Formula(kind, _) => *kind,
            Variable::Internal(_) => VariableKind::Equal,
            Variable::AtomFile(..) => VariableKind::Atom,
            _ => VariableKind::Text,
        })
    }
}

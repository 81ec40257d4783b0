//! A formula as operators on terms, such as `temp`, `c_1[2]` or `xcm(all,x)`.

use std::cell::{Cell, RefCell};
use std::f64::consts::PI;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::store::VariableKind;
use crate::base::error::{Error, Result};
use crate::base::random::marsaglia::Marsaglia;
use crate::formats::text::shortened;
use crate::laws::formula::{Formula, LAMMPS};

/// In bytes. It bounds the depth of a formula's tree.
const LONGEST: usize = 8192;
/// The bytes of formulas that one value may take. A few lines can ask for billions.
const MOST_WORK: usize = 1_000_000;
/// That of the LAMMPS whose output is followed where versions differ.
const VERSION: f64 = 20_210_929.0;

pub(super) const ATOM_VECTORS: [&str; 14] =
    ["x", "y", "z", "vx", "vy", "vz", "fx", "fy", "fz", "id", "type", "mass", "mol", "q"];

pub(super) struct Term {
    text: String,
    /// How many formulas and parentheses are around it.
    pub depth: usize,
}

/// Parses the formulas that one value needs.
#[derive(Default)]
pub(super) struct Reader {
    work: Cell<usize>,
    hash: Cell<u64>,
}

impl Reader {
    /// The formula's variables are the terms, in their order.
    pub fn read(&self, text: &str, depth: usize) -> Result<(Formula, Vec<Term>)> {
        self.work.set(self.work.get() + text.len() + 1);
        self.hash.set(xxh3_64_with_seed(text.as_bytes(), self.hash.get()));
        if self.work.get() > MOST_WORK {
            return Err(Error::input("the variables refer to each other too often"));
        } else if text.len() > LONGEST {
            return Err(Error::input(format!("a formula can have at most {LONGEST} characters")));
        }
        let terms = RefCell::new(Vec::new());
        let formula = LAMMPS.parse(text, depth, &|text, depth| {
            Ok(match text {
                "PI" => Formula::Number(PI),
                "version" => Formula::Number(VERSION),
                "on" | "true" | "yes" => Formula::Number(1.0),
                "off" | "false" | "no" => Formula::Number(0.0),
                _ => {
                    terms.borrow_mut().push(Term { text: text.into(), depth });
                    Formula::Variable(terms.borrow().len() - 1)
                }
            })
        });
        Ok((formula.map_err(Error::input)?, terms.into_inner()))
    }

    /// Of all that has been read. It tells one call of `random` from another, and is the same each time.
    pub fn hash(&self) -> u64 {
        self.hash.get()
    }
}

impl Term {
    pub fn new(text: &str, depth: usize) -> Self {
        Self { text: text.into(), depth }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn name(&self) -> &str {
        self.text.split(['(', '[']).next().unwrap_or_default()
    }

    fn brackets(&self) -> &str {
        &self.text[self.name().len()..]
    }

    pub fn is_call(&self) -> bool {
        self.brackets().starts_with('(')
    }

    pub fn is_bare(&self) -> bool {
        self.brackets().is_empty()
    }

    pub fn arguments(&self) -> Vec<&str> {
        self.brackets().strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).map_or(Vec::new(), listed)
    }

    pub fn exactly<const N: usize>(&self) -> Result<[&str; N]> {
        self.arguments().try_into().map_err(|_| self.error(format!("takes {N} argument(s)")))
    }

    /// What stands in square brackets.
    pub fn indices(&self) -> Vec<&str> {
        let inside = self.brackets().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        inside.map_or(Vec::new(), |inside| inside.split("][").collect())
    }

    pub fn require_atoms(&self, kind: VariableKind) -> Result<()> {
        match kind {
            VariableKind::Atom => Ok(()),
            _ => Err(self.error("has a value for each atom, so it needs a variable of the style atom")),
        }
    }

    pub fn seed(&self, seed: f64) -> Result<u64> {
        let last = Marsaglia::LAST_SEED;
        let is_seed = (1.0..=last as f64).contains(&seed);
        is_seed.then_some(seed as u64).ok_or_else(|| self.error(format!("needs a seed from 1 to {last}")))
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::input(format!("`{}` {message}", shortened(&self.text)))
    }
}

/// That of a name such as `vx` or `zlo`.
pub(super) fn axis(name: &str) -> usize {
    name.chars().find_map(|letter| "xyz".find(letter)).unwrap_or(0)
}

/// Splits at the commas that are in no brackets.
pub(super) fn listed(text: &str) -> Vec<&str> {
    let mut open = 0;
    let parts = text.split(|c| {
        open += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        c == ',' && open == 0
    });
    parts.map(str::trim).collect()
}

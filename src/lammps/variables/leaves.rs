//! What a formula reads in the end.

use super::host::Host;
use super::references::{REDUCTIONS, provider};
use super::steps::smooth_arguments;
use super::store::Variable;
use super::term::{Term, listed};
use crate::base::error::Result;
use crate::lammps::{Provider, Restated, Script, Value};

/// These stay as they are for a whole run.
const CONSTANT_KEYWORDS: [&str; 8] =
    ["atoms", "bonds", "angles", "dihedrals", "impropers", "xlat", "ylat", "zlat"];
const CONSTANT_FUNCTIONS: [&str; 7] =
    ["is_file", "is_defined", "is_available", "is_active", "is_typelabel", "label2type", "extract_setting"];

/// The terms that one comes down to, through variables and arguments that are formulas.
pub(super) fn leaves(host: &Host, term: &Term) -> Result<Vec<Term>> {
    let restated = restated(host, term);
    let mut formulas = term.indices();
    formulas.extend(restated.as_deref());
    let variable = term.name().strip_prefix("v_").map(|name| host.script.variables.get(name)).transpose()?;
    let mut found = Vec::new();
    match variable {
        Some(Variable::Formula(_, formula)) => formulas
            .extend(listed(formula.strip_prefix('[').map_or(formula, |list| list.trim_end_matches(']')))),
        Some(_) => {}
        None if REDUCTIONS.contains(&term.name()) => formulas.extend(term.arguments()),
        None => {
            found.push(Term::new(term.text(), term.depth));
            if smooth_arguments(term.name()).is_some() || ["random", "normal"].contains(&term.name()) {
                formulas.extend(term.arguments());
            }
        }
    }
    for formula in formulas {
        for inner in host.reader.read(formula, term.depth + 1)?.1 {
            found.extend(leaves(host, &inner)?);
        }
    }
    Ok(found)
}

/// Whether it changes only when the host has had a hand in it.
pub(super) fn is_steady(leaf: &Term) -> bool {
    let name = leaf.name();
    CONSTANT_KEYWORDS.contains(&name)
        || CONSTANT_FUNCTIONS.contains(&name)
        || matches!(provider(name), Some(Provider::Fix(_)))
}

/// The per-atom formula that a compute goes through.
fn restated(host: &Host, term: &Term) -> Option<String> {
    let Provider::Compute(id) = provider(term.name())? else { return None };
    let index = term.indices().first().and_then(|index| host.number(index, term.depth + 1).ok());
    let Script { computes, world, .. } = host.script;
    match computes.restated(id, index.map(|index| index as usize), world, &world.system)? {
        Restated::PerAtom { formula, .. } | Restated::Reduced { formula, .. } => Some(formula),
        _ => None,
    }
}

impl Script {
    /// Whether it reads nothing but the step and the time.
    pub fn follows_clock(&self, value: &Value) -> bool {
        let Value::Variable(name) = value else { return true };
        let of_clock = |leaf: &Term| {
            ["step", "elapsed", "elaplong", "time", "dt"].contains(&leaf.name())
                || smooth_arguments(leaf.name()).is_some()
        };
        leaves(&Host::new(self, None), &Term::new(&format!("v_{name}"), 0))
            .is_ok_and(|all| all.iter().all(of_clock))
    }

    /// The IDs of the fixes that a variable reads. It must be traced anew when one that only records has a new value.
    pub fn fixes_read_by(&self, value: &Value) -> Vec<String> {
        let Value::Variable(name) = value else { return Vec::new() };
        let leaves = leaves(&Host::new(self, None), &Term::new(&format!("v_{name}"), 0)).unwrap_or_default();
        let id = |leaf: &Term| match provider(leaf.name())? {
            Provider::Fix(id) => Some(id.into()),
            Provider::Compute(_) => None,
        };
        leaves.iter().filter_map(id).collect()
    }
}

//! Numeric keys that follow a formula of time, as in `dynamics.temperature = "1.5 - 0.01 * t"`.
//!
//! The key itself holds the latest value, so a model sees only numbers. Setting a key to its formula
//! again brings that value up to date.

use toml::{Table, Value};

use super::keys;
use crate::base::error::{Error, Result, require};
use crate::laws::formula::Formula;

const VARIABLES: [&str; 2] = ["t", "step"];
/// Those of the models.
const SECTIONS: [&str; 9] =
    ["particles", "box", "wall", "pair", "bonded", "dynamics", "nematic", "object", "relax"];
/// Keys that take any text.
const TEXTS: [&str; 6] = ["file", "formula", "keyword", "name", "names", "pattern"];

/// What the variables of a formula stand for. The default is a run's start.
#[derive(Clone, Copy, Default)]
pub(crate) struct Moment {
    pub time: f64,
    pub step: u64,
}

/// Puts numbers in place of the formulas in a scene's tree, and returns those by their dotted keys.
/// Until the `moment` is known, the start's value stands in, or 1 if the formula has none there.
pub(super) fn take(tree: &mut Value, moment: Option<Moment>) -> Result<Table> {
    let mut found = Table::new();
    let Moment { time, step } = moment.unwrap_or_default();
    for (key, value) in keys::leaves(tree) {
        let Some(text) = value.as_str().filter(|_| may_have_formula(&key)) else { continue };
        let has_variable = is_of_time(text);
        if has_variable || text.contains(['*', '(']) {
            require(!text.starts_with('['), &key, "in a list, a formula needs quotes around it")?;
            let formula = Formula::parse(text, &VARIABLES).map_err(|cause| Error::key(&key, cause))?;
            require(has_variable, &key, "expected a number, or a formula of `t` or `step`")?;
            let number = formula.at(&[time, step as f64]);
            let number = if moment.is_some() || number.is_finite() { number } else { 1.0 };
            found.insert(key, std::mem::replace(value, number.into()));
        }
    }
    Ok(found)
}

fn may_have_formula(key: &str) -> bool {
    SECTIONS.iter().any(|section| keys::is_within(key, section)) && !takes_text(key)
}

pub(super) fn takes_text(key: &str) -> bool {
    key.split('.').any(|part| TEXTS.contains(&part))
}

pub(super) fn is_of_time(text: &str) -> bool {
    VARIABLES.iter().any(|name| mentions(text, name))
}

pub(super) fn mentions(text: &str, variable: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|word| word == variable)
}

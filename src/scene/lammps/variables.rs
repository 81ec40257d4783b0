//! A script's variables, and putting them into its commands.

use std::cell::Cell;
use std::collections::HashMap;

use super::source::{LONGEST_COMMAND, Words, unquoted};
use crate::base::error::Result;
use crate::formats::text::shortened;
use crate::laws::formula::{Formula, LAMMPS};

/// The value of a keyword such as `vol`, if it is known without running.
pub(super) type Facts<'a> = &'a dyn Fn(&str) -> Option<f64>;
/// An error is a cause without its place.
pub(super) type Outcome<T> = std::result::Result<T, String>;

/// The characters of formulas that a script may have evaluated. A few lines can ask for billions.
const MOST_WORK: usize = 10_000_000;

enum Variable {
    /// Never replaces a variable, and is never replaced. The command line gives these.
    Index(String),
    Text(String),
    Equal(String),
    /// Serves outputs well enough, but has no value here, for this reason.
    Unknown(String),
}

#[derive(Default)]
pub(super) struct Variables {
    all: HashMap<String, Variable>,
    work: Cell<usize>,
}

impl Variables {
    pub fn given(values: &[(String, String)]) -> Self {
        let all = values.iter().map(|(name, value)| (name.clone(), Variable::Index(value.clone())));
        Self { all: all.collect(), ..Self::default() }
    }

    /// The command `variable`. `failure` says why its own variables could not be put in.
    pub fn define(&mut self, words: &mut Words, failure: Option<String>) -> Result<()> {
        let name = words.word("the name")?;
        let style =
            words.choice("the style", &["index", "equal", "string", "atom", "vector", "format", "delete"])?;
        if style == "delete" {
            self.all.remove(name);
            return Ok(());
        }
        let value = words.word("the value")?.to_owned();
        if style == "index" && self.all.contains_key(name) {
            words.skip();
            return Ok(());
        }
        if matches!(self.all.get(name), Some(Variable::Index(_))) {
            return Err(
                words.error(format!("`{}` is an index variable or was given with --var", shortened(name)))
            );
        }
        let variable = match (failure, style) {
            (Some(cause), _) => Variable::Unknown(cause),
            (_, "index") => Variable::Index(value),
            (_, "string") => words.end().map(|()| Variable::Text(value))?,
            (_, "equal") => words.end().map(|()| Variable::Equal(value))?,
            _ => Variable::Unknown(format!(
                "`{}` is of the style {style}, which only outputs can use",
                shortened(name)
            )),
        };
        self.all.insert(name.to_owned(), variable);
        words.skip();
        Ok(())
    }

    /// `command` with `$x`, `${name}` and `$(formula)` replaced, except within quotes.
    pub fn substituted(&self, command: &str, facts: Facts) -> Outcome<String> {
        let (mut done, mut rest) = (String::new(), command);
        while let Some(at) = unquoted(rest, '$').filter(|_| done.len() + rest.len() <= LONGEST_COMMAND) {
            done.push_str(&rest[..at]);
            let after = &rest[at + 1..];
            let first = after.chars().next().ok_or("a `$` ends the line")?;
            let value;
            (value, rest) = match first {
                '{' => {
                    let (name, rest) = after[1..].split_once('}').ok_or("a `${` is not closed")?;
                    (self.text(name, facts)?, rest)
                }
                '(' => {
                    let mut depth = 0;
                    let end = after.find(|c| {
                        depth += i32::from(c == '(') - i32::from(c == ')');
                        depth == 0
                    });
                    let (inside, rest) = after.split_at(end.ok_or("a `$(` is not closed")?);
                    let (formula, format) = inside[1..].split_once(":%").unwrap_or((&inside[1..], ".20g"));
                    (printed(self.evaluate(formula, facts, 0)?, format)?, &rest[1..])
                }
                _ => (self.text(&after[..first.len_utf8()], facts)?, &after[first.len_utf8()..]),
            };
            done.push_str(&value);
        }
        done.push_str(rest);
        match done.len() <= LONGEST_COMMAND {
            true => Ok(done),
            false => Err(format!("the command is longer than the limit of {LONGEST_COMMAND} characters")),
        }
    }

    fn text(&self, name: &str, facts: Facts) -> Outcome<String> {
        match self.all.get(name) {
            Some(Variable::Index(text) | Variable::Text(text)) => Ok(text.clone()),
            _ => printed(self.number(name, facts, 0)?, ".15g"),
        }
    }

    /// `depth` counts the formulas and parentheses around this use.
    fn number(&self, name: &str, facts: Facts, depth: usize) -> Outcome<f64> {
        let shown = shortened(name);
        match self.all.get(name) {
            Some(Variable::Index(text) | Variable::Text(text)) => text
                .parse()
                .map_err(|_| format!("the variable `{shown}` is `{}`, not a number", shortened(text))),
            Some(Variable::Equal(formula)) => self.evaluate(formula, facts, depth),
            Some(Variable::Unknown(cause)) => Err(cause.clone()),
            None => Err(format!("the variable `{shown}` has no value; give it one with --var {shown}=VALUE")),
        }
    }

    fn evaluate(&self, formula: &str, facts: Facts, depth: usize) -> Outcome<f64> {
        self.work.set(self.work.get() + formula.len());
        if self.work.get() > MOST_WORK {
            return Err("the variables refer to each other too often".into());
        }
        let number = |name: &str, depth| match name {
            _ if name.starts_with("v_") => self.number(&name[2..], facts, depth),
            "PI" => Ok(std::f64::consts::PI),
            "on" | "true" | "yes" => Ok(1.0),
            "off" | "false" | "no" => Ok(0.0),
            _ => facts(name)
                .ok_or_else(|| format!("`{}` has no value before the script runs", shortened(name))),
        };
        let parsed = LAMMPS.parse(formula, depth, &|name, depth| number(name, depth).map(Formula::Number))?;
        let value = Some(parsed.at::<f64>(&[])).filter(|value| value.is_finite());
        value.ok_or_else(|| format!("`{}` has no finite value", shortened(formula)))
    }
}

/// `value` with the digits that this format of C would print, less its `%`.
fn printed(value: f64, format: &str) -> Outcome<String> {
    let digits =
        format.trim_end_matches(char::is_alphabetic).split_once('.').map_or("6", |(_, digits)| digits);
    let rounded = match (digits.parse::<u8>().map(usize::from), format.chars().next_back()) {
        (Ok(digits), Some('f')) => format!("{value:.digits$}"),
        (Ok(digits), Some('e')) => format!("{value:.digits$e}"),
        (Ok(digits), Some('g')) => format!("{value:.*e}", digits.saturating_sub(1)),
        _ => return Err(format!("`%{}` is no format of a number", shortened(format))),
    };
    Ok(rounded.parse().unwrap_or(value).to_string())
}

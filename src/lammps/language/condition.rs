//! The conditions of `if`: numbers, and strings that can only be compared.

use std::cell::RefCell;

use crate::base::error::{Error, Result};
use crate::formats::text::shortened;
use crate::laws::formula::{CONDITION, Formula, Function};

/// In bytes. It bounds the depth of the tree.
const LONGEST: usize = 2000;

pub(super) fn holds(condition: &str) -> Result<bool> {
    if condition.len() > LONGEST {
        return Err(Error::input(format!("a condition can have at most {LONGEST} characters")));
    }
    // Equal strings are one variable.
    let strings = RefCell::new(Vec::<String>::new());
    let parsed = CONDITION.parse(condition, 0, &|string, _| {
        strings.borrow_mut().push(string.into());
        Ok(Formula::Variable(strings.borrow().iter().position(|other| other == string).unwrap_or(0)))
    });
    let value = number(&parsed.map_err(Error::input)?).ok_or_else(|| {
        let rule = "can only be compared with another, by == or !=; a variable needs its `$`";
        let strings = strings.borrow();
        let string = shortened(strings.first().map_or("", String::as_str));
        Error::input(format!("in `{}`, a string such as `{string}` {rule}", shortened(condition)))
    })?;
    Ok(value != 0.0)
}

fn number(formula: &Formula) -> Option<f64> {
    match formula {
        Formula::Number(number) => Some(*number),
        Formula::Variable(_) => None,
        Formula::Call(function, operands) => match (function, &**operands) {
            (Function::Equal | Function::Unequal, [Formula::Variable(a), Formula::Variable(b)]) => {
                Some(function.exactly(*a as f64, *b as f64))
            }
            (_, [a, b]) => Some(function.exactly(number(a)?, number(b)?)),
        },
    }
}

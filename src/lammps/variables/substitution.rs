//! Putting the values of variables into text.

use super::host::Host;
use crate::base::error::{Error, Result};
use crate::lammps::{LONGEST_COMMAND, Look, Script, general, printf, unquoted};

impl Script {
    /// `text` with `$x`, `${name}` and `$(formula)` replaced, except within quotes.
    pub fn substituted(&self, text: &str, look: &Look) -> Result<String> {
        substituted(&Host::new(self, Some(look)), text, &mut |_| {})
    }

    /// The same between runs. `each` gets the text, in two parts, after each replacement.
    pub fn substituted_now(&self, text: &str, each: &mut dyn FnMut([&str; 2])) -> Result<String> {
        substituted(&Host::new(self, None), text, each)
    }
}

fn substituted(host: &Host, text: &str, each: &mut dyn FnMut([&str; 2])) -> Result<String> {
    let (mut done, mut rest) = (String::new(), text);
    while let Some(at) = unquoted(rest, '$').filter(|_| done.len() + rest.len() <= LONGEST_COMMAND) {
        done.push_str(&rest[..at]);
        let value;
        (value, rest) = value_at(host, &rest[at + 1..])?;
        done.push_str(&value);
        each([&done, rest]);
    }
    done.push_str(rest);
    match done.len() <= LONGEST_COMMAND {
        true => Ok(done),
        false => {
            Err(Error::input(format!("the command is longer than the limit of {LONGEST_COMMAND} characters")))
        }
    }
}

/// What the text after a `$` stands for, and what follows that.
fn value_at<'a>(host: &Host, text: &'a str) -> Result<(String, &'a str)> {
    match text.chars().next().ok_or_else(|| Error::input("a `$` ends the line"))? {
        '{' => {
            let (name, rest) =
                text[1..].split_once('}').ok_or_else(|| Error::input("a `${` is not closed"))?;
            Ok((host.text(name, 0)?, rest))
        }
        '(' => {
            let mut open = 0;
            let end = text.find(|c| {
                open += i32::from(c == '(') - i32::from(c == ')');
                open == 0
            });
            let (inside, rest) = text.split_at(end.ok_or_else(|| Error::input("a `$(` is not closed"))?);
            let value = match inside.find(":%") {
                Some(at) => printf(&inside[at + 1..], host.number(&inside[1..at], 0)?)?,
                None => general(host.number(&inside[1..], 0)?, 20),
            };
            Ok((value, &rest[1..]))
        }
        letter => {
            let (name, rest) = text.split_at(letter.len_utf8());
            Ok((host.text(name, 0)?, rest))
        }
    }
}

//! Dotted keys such as `object.1.center` on a tree of TOML values. Lists count from 1.

use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use crate::base::error::{Error, Result, suggest};
use crate::formats::text::shortened;

/// How serde asks for a count.
const WHOLE: [&str; 3] = ["expected u32", "expected u64", "expected usize"];

/// In a dotted key. What works on a tree does so by recursion.
const MOST_PARTS: usize = 64;

/// Whether `key` is `outer`, or one of the keys below it.
pub(super) fn is_within(key: &str, outer: &str) -> bool {
    key.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether setting one changes the other.
pub(super) fn overlap(one: &str, other: &str) -> bool {
    is_within(one, other) || is_within(other, one)
}

/// A value as typed on a command line: TOML if it parses, otherwise the string itself.
pub(super) fn parse_value(text: &str) -> Value {
    text.trim().parse().unwrap_or_else(|_| Value::String(text.trim().to_owned()))
}

/// Replaces the value under `key`. The index after a list's last item appends one.
pub(super) fn set(tree: &mut Value, key: &str, value: Value) -> Result<()> {
    if key.split('.').count() > MOST_PARTS {
        return Err(Error::key(shortened(key), format!("a key has at most {MOST_PARTS} parts")));
    }
    let mut node = tree;
    for part in key.split('.') {
        node = match node {
            Value::Array(items) => {
                let count = items.len();
                let number = part.parse().ok().filter(|number| (1..=count + 1).contains(number));
                let number: usize = number.ok_or_else(|| {
                    Error::key(key, format!("`{part}` is no place in a list of {count}; items count from 1"))
                })?;
                if number > count {
                    items.push(Table::new().into());
                }
                &mut items[number - 1]
            }
            other => {
                if !other.is_table() {
                    *other = Table::new().into();
                }
                other.as_table_mut().expect("made a table above").entry(part).or_insert(Table::new().into())
            }
        };
    }
    *node = value;
    Ok(())
}

pub(super) fn remove(tree: &mut Value, key: &str) {
    let mut parts = key.split('.');
    let name = parts.next_back().unwrap_or_default();
    let table = parts.try_fold(tree, |node, part| match node {
        Value::Array(items) => items.get_mut(part.parse::<usize>().ok()?.checked_sub(1)?),
        other => other.get_mut(part),
    });
    table.and_then(Value::as_table_mut).map(|table| table.remove(name));
}

/// Collects the fewest assignments that turn `old` into `new`.
pub(super) fn differences(key: &str, old: &Value, new: &Value, found: &mut Table) {
    match (old, new) {
        _ if old == new => {}
        // An assignment cannot remove a key, so a table that loses one is replaced whole.
        (Value::Table(old), Value::Table(new)) if old.keys().all(|name| new.contains_key(name)) => {
            for (name, value) in new {
                match old.get(name) {
                    Some(before) => differences(&join(key, name), before, value, found),
                    None => drop(found.insert(join(key, name), value.clone())),
                }
            }
        }
        (Value::Array(old), Value::Array(new))
            if old.len() == new.len() && new.iter().all(Value::is_table) =>
        {
            for (index, (before, value)) in old.iter().zip(new).enumerate() {
                differences(&join(key, index + 1), before, value, found);
            }
        }
        _ => drop(found.insert(key.to_owned(), new.clone())),
    }
}

/// Reads `{ pair.cutoff = 2 }`, which TOML nests, like `{ "pair.cutoff" = 2 }`.
pub(super) fn flattened(assignments: &Table) -> Table {
    fn descend(key: String, name: &str, value: &Value, flat: &mut Table) {
        match value {
            Value::Table(inner) if !name.contains('.') => {
                inner.iter().for_each(|(name, value)| descend(join(&key, name), name, value, flat));
            }
            _ => drop(flat.insert(key, value.clone())),
        }
    }
    let mut flat = Table::new();
    assignments.iter().for_each(|(name, value)| descend(name.clone(), name, value, &mut flat));
    flat
}

/// Turns a tree into a `T`, naming the key at fault. `homes` gives the dotted keys that end in a name.
pub(super) fn deserialize<T: DeserializeOwned>(mut tree: Value, homes: fn(&str) -> Vec<String>) -> Result<T> {
    for (key, value) in leaves(&mut tree) {
        if let Some(number) = value.as_float().filter(|number| !number.is_finite()) {
            return Err(Error::key(key, format!("must be a finite number, but is {number}")));
        }
    }
    loop {
        let error = match serde_path_to_error::deserialize(tree.clone()) {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        let (path, message) = (error.path().iter().collect::<Vec<_>>(), error.inner().message());
        if !respell(&mut tree, &path, message) {
            let key = path.iter().fold(String::new(), |key, segment| match segment {
                Segment::Seq { index } => join(&key, index + 1),
                Segment::Map { key: name } | Segment::Enum { variant: name } => join(&key, name),
                Segment::Unknown => key,
            });
            return Err(Error::key(key, reworded(message, homes)));
        }
    }
}

/// Mends the value at `path`, and its like in the other items of each list. Returns whether any changed.
fn respell(node: &mut Value, path: &[&Segment], message: &str) -> bool {
    match (path, node) {
        ([], node) => respelled(node, message).map(|value| *node = value).is_some(),
        ([Segment::Seq { .. }, rest @ ..], Value::Array(items)) => {
            items.iter_mut().map(|item| respell(item, rest, message)).filter(|&changed| changed).count() > 0
        }
        ([Segment::Map { key } | Segment::Enum { variant: key }, rest @ ..], Value::Table(table)) => {
            table.get_mut(key).is_some_and(|value| respell(value, rest, message))
        }
        _ => false,
    }
}

pub(super) fn get<'a>(tree: &'a Value, key: &str) -> Option<&'a Value> {
    key.split('.').try_fold(tree, |node, part| match node {
        Value::Array(items) => items.get(part.parse::<usize>().ok()?.checked_sub(1)?),
        other => other.get(part),
    })
}

pub(super) fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

/// What a refused value plainly means: `FCC` is the choice `fcc`, and `1e6` a whole number.
fn respelled(value: &Value, message: &str) -> Option<Value> {
    let plain = |word: &str| word.to_lowercase().replace([' ', '-'], "_");
    match *value {
        Value::String(ref word) if message.starts_with("unknown variant") => {
            let choices = message.rsplit_once(", expected")?.1.split('`').skip(1).step_by(2);
            let meant = choices.clone().find(|choice| plain(choice) == plain(word));
            meant.filter(|_| choices.clone().all(|choice| choice != word)).map(Value::from)
        }
        Value::Float(number) if number.fract() == 0.0 && number.abs() < 9e15 => {
            WHOLE.iter().any(|words| message.contains(words)).then_some(Value::Integer(number as i64))
        }
        _ => None,
    }
}

/// Every value that is neither a table nor a list, with its dotted key.
pub(super) fn leaves(tree: &mut Value) -> Vec<(String, &mut Value)> {
    fn descend<'a>(key: String, value: &'a mut Value, found: &mut Vec<(String, &'a mut Value)>) {
        match value {
            Value::Table(table) => {
                table.iter_mut().for_each(|(name, value)| descend(join(&key, name), value, found))
            }
            Value::Array(items) => {
                (1..).zip(items).for_each(|(place, item)| descend(join(&key, place), item, found))
            }
            leaf => found.push((key, leaf)),
        }
    }
    let mut found = Vec::new();
    descend(String::new(), tree, &mut found);
    found
}

/// The values of all keys called `file`, also in events, but for those of outputs.
pub(super) fn inputs(tree: &mut Value) -> impl Iterator<Item = (String, &mut String)> {
    leaves(tree).into_iter().filter_map(|(key, value)| match value {
        Value::String(name) if key.ends_with(".file") && !key.split('.').any(|part| part == "run") => {
            Some((key, name))
        }
        _ => None,
    })
}

/// Serde's message in the words of a scene. It quotes an unknown word first, then the choices.
fn reworded(message: &str, homes: fn(&str) -> Vec<String>) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next() {
        Some(word) if message.starts_with("unknown variant") => {
            format!("unknown value `{word}`; {}", suggest(word, quoted))
        }
        Some(word) if message.starts_with("unknown field") => match homes(word).join("` or `").as_str() {
            "" => format!("unknown key `{word}`; {}", suggest(word, quoted)),
            homes => format!("unknown key `{word}` here; did you mean `{homes}`?"),
        },
        _ if ["an array", "a sequence"].iter().any(|list| message.contains(&format!("map, expected {list}"))) => {
            "expected a whole list in square brackets; one item can be set only where the scene states the list".into()
        }
        _ => {
            let message = match message.split_once("expected struct") {
                Some((found, _)) => format!("{found}expected a table of keys"),
                None => message.trim().to_owned(),
            };
            let whole = WHOLE.map(|words| (words, "expected a whole number that is not negative"));
            let others = [
                ("missing field", "missing key"),
                ("expected fewer elements in array", "the list is too long"),
                ("expected f64", "expected a number"),
                ("expected a sequence", "expected a list in square brackets"),
            ];
            whole
                .iter()
                .chain(&others)
                .fold(message, |message, (serde_words, ours)| message.replace(serde_words, ours))
        }
    }
}

/// The line of `key` in a TOML text, or of as much of the key as stands there.
pub(super) fn line_of(text: &str, key: &str) -> Option<usize> {
    let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let (mut node, mut offset) = (&root, None);
    for part in key.split('.') {
        let child = match node {
            DeValue::Array(items) => {
                part.parse::<usize>().ok().and_then(|number| items.get(number.checked_sub(1)?))
            }
            other => other.get(part),
        };
        let Some(child) = child else { break };
        (node, offset) = (child.get_ref(), Some(child.span().start));
    }
    offset.map(|offset| line_at(text, offset))
}

pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

fn join(key: &str, part: impl std::fmt::Display) -> String {
    if key.is_empty() { part.to_string() } else { format!("{key}.{part}") }
}

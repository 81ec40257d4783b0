//! Reads and writes an entry, whose keys are its own and the parameters of its family of laws.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize};

use crate::laws::parameter::{Bound, Parameter, Values};
use crate::laws::style::Style;

pub(super) trait Entry: Default {
    type Style: Style;
    /// Beside the parameters.
    const KEYS: &[&str];

    /// Takes the value of one of [`Self::KEYS`].
    fn read<'de, A: MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error>;

    fn values(&mut self) -> &mut Values;
}

/// One for each key.
pub(super) fn parameters<S: Style>() -> impl Iterator<Item = &'static Parameter> {
    let is_first = |(place, own): &(usize, &Parameter)| {
        S::all_parameters().take(*place).all(|other| other.key != own.key)
    };
    S::all_parameters().enumerate().filter(is_first).map(|(_, parameter)| parameter)
}

/// Leaves an absent value out in every format.
pub(super) fn put<M: SerializeMap>(
    map: &mut M,
    key: &str,
    value: Option<impl Serialize>,
) -> Result<(), M::Error> {
    value.map_or(Ok(()), |value| map.serialize_entry(key, &value))
}

pub(super) fn write<M: SerializeMap>(
    map: &mut M,
    parameter: &Parameter,
    value: Option<f64>,
) -> Result<(), M::Error> {
    match parameter.bound {
        Bound::Count => put(map, parameter.key, value.map(|count| count as u32)),
        _ => put(map, parameter.key, value),
    }
}

pub(super) fn read<'de, E: Entry, D: Deserializer<'de>>(deserializer: D) -> Result<E, D::Error> {
    deserializer.deserialize_map(Reader(PhantomData))
}

struct Reader<E>(PhantomData<E>);

impl<'de, E: Entry> Visitor<'de> for Reader<E> {
    type Value = E;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a table of keys")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<E, A::Error> {
        let mut entry = E::default();
        while let Some(key) = map.next_key_seed(&self)? {
            match E::Style::all_parameters().find(|parameter| parameter.key == key) {
                Some(count) if count.bound == Bound::Count => {
                    entry.values().set(count, map.next_value::<u32>()?.into())
                }
                Some(parameter) => entry.values().set(parameter, map.next_value()?),
                None => entry.read(key, &mut map)?,
            }
        }
        Ok(entry)
    }
}

/// Refuses an unknown key while it is being read, so that the error has it in its path.
impl<'de, E: Entry> DeserializeSeed<'de> for &Reader<E> {
    type Value = &'static str;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<&'static str, D::Error> {
        let given = String::deserialize(deserializer)?;
        let keys = || E::KEYS.iter().copied().chain(parameters::<E::Style>().map(|parameter| parameter.key));
        keys().find(|key| *key == given).ok_or_else(|| {
            let choices = keys().collect::<Vec<_>>().join("`, `");
            Error::custom(format_args!("unknown field `{given}`, expected one of `{choices}`"))
        })
    }
}

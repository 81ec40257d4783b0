//! The potential between two types.

use std::path::PathBuf;

use serde::de::MapAccess;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::keys::{self, Entry};
use crate::laws::pair::PairStyle;
use crate::laws::parameter::{EPSILON, SIGMA, Values};

/// Absent keys come from `[pair]`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PairEntry {
    pub types: [u32; 2],
    pub style: Option<PairStyle>,
    pub values: Values,
    pub cutoff: Option<f64>,
    pub shift: Option<Shift>,
    /// Whether `pair.tail` holds for it.
    pub tail: bool,
    pub formula: Option<String>,
    pub file: Option<PathBuf>,
    pub keyword: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shift {
    None,
    /// The energy reaches 0 at the cutoff.
    Energy,
    /// So does the force.
    Force,
}

/// A whole pair potential, as a data file states it.
#[derive(Clone)]
pub(crate) struct PairTable {
    /// One for every two types, with its style and its cutoff; or none, if that would not say all.
    pub entries: Vec<PairEntry>,
    /// That of `pair_style`.
    pub cutoff: f64,
    pub shift: Shift,
    pub tail: bool,
}

impl PairEntry {
    pub fn epsilon(&self) -> f64 {
        self.values.get(&EPSILON)
    }
}

impl Default for PairEntry {
    fn default() -> Self {
        Self {
            types: [1, 1],
            style: None,
            values: Values::default(),
            cutoff: None,
            shift: None,
            tail: true,
            formula: None,
            file: None,
            keyword: None,
        }
    }
}

impl Entry for PairEntry {
    type Style = PairStyle;
    const KEYS: &[&str] = &["types", "style", "cutoff", "shift", "tail", "formula", "file", "keyword"];

    fn read<'de, A: MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error> {
        match key {
            "types" => self.types = map.next_value()?,
            "style" => self.style = map.next_value()?,
            "cutoff" => self.cutoff = map.next_value()?,
            "shift" => self.shift = map.next_value()?,
            "tail" => self.tail = map.next_value()?,
            "formula" => self.formula = map.next_value()?,
            "file" => self.file = map.next_value()?,
            _ => self.keyword = map.next_value()?,
        }
        Ok(())
    }

    fn values(&mut self) -> &mut Values {
        &mut self.values
    }
}

impl<'de> Deserialize<'de> for PairEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        keys::read(deserializer)
    }
}

/// Of the parameters that are at their defaults, it states `epsilon` and `sigma` only.
impl Serialize for PairEntry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("types", &self.types)?;
        map.serialize_entry("style", &self.style)?;
        for parameter in keys::parameters::<PairStyle>() {
            let usual = [EPSILON.key, SIGMA.key].contains(&parameter.key).then(|| self.values.get(parameter));
            keys::write(&mut map, parameter, self.values.stated(parameter.key).or(usual))?;
        }
        map.serialize_entry("cutoff", &self.cutoff)?;
        map.serialize_entry("shift", &self.shift)?;
        keys::put(&mut map, "tail", (!self.tail).then_some(false))?;
        map.serialize_entry("formula", &self.formula)?;
        map.serialize_entry("file", &self.file)?;
        map.serialize_entry("keyword", &self.keyword)?;
        map.end()
    }
}

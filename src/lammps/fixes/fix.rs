//! A fix, apart from its style.

use serde::{Deserialize, Serialize};

use super::temperature::Temperature;
use crate::lammps::{Group, Origin, Script, Shape};

/// What fixes of all styles have.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Fix {
    pub id: String,
    pub group: Group,
    pub style: String,
    /// The command as it was given, from the ID on.
    pub words: Vec<String>,
    pub origin: Origin,
    /// The computes that it measures with, and those that it has made for that.
    pub(super) temperature: Option<String>,
    pub(super) pressure: Option<String>,
    pub(super) own_computes: Vec<String>,
    /// Whether its scalar adds to the potential energy, and its forces to the virial.
    pub(super) adds_energy: bool,
    pub(super) adds_virial: bool,
}

impl Fix {
    pub(super) fn new(id: &str, group: Group, style: &str, words: Vec<String>, origin: Origin) -> Self {
        Self {
            id: id.into(),
            group,
            style: style.into(),
            words,
            origin,
            temperature: None,
            pressure: None,
            own_computes: Vec::new(),
            adds_energy: false,
            adds_virial: false,
        }
    }

    pub(super) fn make_temperature(&mut self, script: &mut Script, temperature: Temperature) {
        let id = self.temperature.insert(format!("{}_temp", self.id));
        self.own_computes.push(id.clone());
        script.computes.add_temperature(id, temperature);
    }

    /// With the temperature of all atoms.
    pub(super) fn make_pressure(&mut self, script: &mut Script) {
        self.make_temperature(script, Temperature::of_group(Group::ALL));
        let id = self.pressure.insert(format!("{}_press", self.id));
        self.own_computes.push(id.clone());
        script.computes.add_pressure(id, &format!("{}_temp", self.id));
    }

    pub(super) fn register(&self, name: &str) -> String {
        format!("fix {} {name}", self.id)
    }

    /// Of its scalar, or of an element of its vector, counted from 1.
    pub(super) fn reading(&self, index: Option<usize>) -> String {
        index.map_or_else(|| format!("f_{}", self.id), |index| format!("f_{}[{index}]", self.id))
    }

    pub(super) fn readings(&self, shape: &Shape) -> impl Iterator<Item = String> {
        (1..=shape.vector.unwrap_or(0)).map(Some).chain([None]).map(|index| self.reading(index))
    }
}

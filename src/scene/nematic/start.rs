//! `nematic.start`: the first state of a lattice.

use std::path::PathBuf;

use serde::de::{self, MapAccess, Visitor, value::MapAccessDeserializer};
use serde::{Deserialize, Deserializer, Serialize};

use super::{Component, Directors, require_direction};
use crate::base::error::{Result, require, require_positive};

/// At most one pattern, with `random` on top of it. With neither, the director lies along z.
/// The word `"random"` stands for `{ random = 1 }`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Start {
    pub director: Option<[f64; 3]>,
    /// The director's angle from z and its azimuth from x, in degrees.
    pub angles: Option<[f64; 2]>,
    pub helix: Option<Helix>,
    /// The far director, with a hedgehog beside each sphere on the side that it points to.
    pub dipole: Option<[f64; 3]>,
    pub formula: Option<[Component; 3]>,
    pub defect_pair: Option<DefectPair>,
    pub blue_phase: Option<BluePhase>,
    pub toron: Option<Toron>,
    /// A saved state, or an array.
    pub file: Option<PathBuf>,
    /// The amplitude of a random director at each site, as a share of the bulk's order.
    pub random: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Helix {
    pub axis: [f64; 3],
    /// Sites per whole turn, positive if right-handed; the material's own if absent.
    pub pitch: Option<f64>,
}

impl Default for Helix {
    fn default() -> Self {
        Self { axis: [0.0, 0.0, 1.0], pitch: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DefectPair {
    /// A quarter of the side along x if absent.
    pub distance: Option<f64>,
    /// Of the one at the higher x; the least that there is if absent.
    pub charge: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BluePhase {
    pub phase: Symmetry,
    /// The side of the cubic cell, which is stretched to fit the box; what suits the pitch if absent.
    pub cell: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Symmetry {
    /// Body-centred, O⁸⁻.
    #[default]
    I,
    /// Simple cubic, O².
    II,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Toron {
    pub center: Option<[f64; 3]>,
    /// Half a pitch if absent.
    pub radius: Option<f64>,
    /// Between its point defects; four fifths of the box if absent.
    pub height: Option<f64>,
}

impl Start {
    pub(super) fn validate(&self) -> Result<()> {
        let patterns = [
            self.director.is_some(),
            self.angles.is_some(),
            self.helix.is_some(),
            self.dipole.is_some(),
            self.formula.is_some(),
            self.defect_pair.is_some(),
            self.blue_phase.is_some(),
            self.toron.is_some(),
            self.file.is_some(),
        ];
        require(
            patterns.iter().filter(|&&given| given).count() <= 1,
            "nematic.start",
            "takes only one of director, angles, helix, dipole, formula, defect_pair, blue_phase, toron and file",
        )?;
        let axis = self.helix.as_ref().map(|helix| helix.axis);
        for (name, vector) in [("director", self.director), ("dipole", self.dipole), ("helix.axis", axis)] {
            vector.map_or(Ok(()), |vector| require_direction(vector, &format!("nematic.start.{name}")))?;
        }
        let pitch = self.helix.as_ref().and_then(|helix| helix.pitch);
        require(pitch != Some(0.0), "nematic.start.helix.pitch", "cannot be 0")?;
        self.formula
            .iter()
            .try_for_each(|parts| Directors::parse(parts, "nematic.start.formula").map(drop))?;
        let (pair, toron) =
            (self.defect_pair.clone().unwrap_or_default(), self.toron.clone().unwrap_or_default());
        for (name, length) in [
            ("defect_pair.distance", pair.distance),
            ("blue_phase.cell", self.blue_phase.as_ref().and_then(|keys| keys.cell)),
            ("toron.radius", toron.radius),
            ("toron.height", toron.height),
        ] {
            require_positive(length.unwrap_or(1.0), &format!("nematic.start.{name}"))?;
        }
        let is_modest = pair.charge.is_none_or(|charge| charge != 0.0 && charge.abs() <= 10.0);
        require(is_modest, "nematic.start.defect_pair.charge", "must lie between -10 and 10, and not be 0")?;
        let amplitude_fits = self.random.is_none_or(|amplitude| (0.0..=1.0).contains(&amplitude));
        require(amplitude_fits, "nematic.start.random", "must lie between 0 and 1")?;
        Ok(())
    }
}

pub(super) fn word_or_table<'de, D: Deserializer<'de>>(input: D) -> std::result::Result<Start, D::Error> {
    struct Either;

    impl<'de> Visitor<'de> for Either {
        type Value = Start;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("\"random\" or a table such as { director = [0, 0, 1] }")
        }

        fn visit_str<E: de::Error>(self, word: &str) -> std::result::Result<Start, E> {
            match word {
                "random" => Ok(Start { random: Some(1.0), ..Start::default() }),
                _ => Err(E::invalid_value(de::Unexpected::Str(word), &self)),
            }
        }

        fn visit_map<A: MapAccess<'de>>(self, table: A) -> std::result::Result<Start, A::Error> {
            Start::deserialize(MapAccessDeserializer::new(table))
        }
    }

    input.deserialize_any(Either)
}

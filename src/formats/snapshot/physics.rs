//! What our files say of their run beyond what their formats provide for, as `key = value` in TOML.

use glam::DVec3;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::base::cell::{Cell, shear_matrix};
use crate::system::System;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Physics {
    /// The dotted scene keys of the forces and the dynamics that are not at their defaults.
    #[serde(skip)]
    pub keys: Table,
    /// The first and the last id of each stretch of pinned particles.
    pub pinned: Vec<[u64; 2]>,
    /// How far the file's box reaches beyond the low and the high walls.
    pub overhang: Option<[DVec3; 2]>,
    /// Whether particles jump when they cross a periodic side.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub wrapped: bool,
    /// What the run had and the file has not.
    pub lacks: Vec<String>,
    /// Of a data file's pair coefficients, which tells whether they have been edited.
    pub pair_checksum: Option<String>,
}

impl Physics {
    /// `ids` rise.
    pub fn pin(&mut self, ids: impl Iterator<Item = u64>) {
        self.pinned.clear();
        for id in ids {
            match self.pinned.last_mut() {
                Some([_, last]) if *last + 1 == id => *last = id,
                _ => self.pinned.push([id; 2]),
            }
        }
    }

    pub fn is_pinned(&self, id: u64) -> bool {
        let stretch = self.pinned.get(self.pinned.partition_point(|[_, last]| *last < id));
        stretch.is_some_and(|[first, _]| *first <= id)
    }

    /// Takes the overhang off the file's box, along the axes that have `walls`.
    pub fn restore_walls(&self, system: &mut System, walls: [bool; 3]) {
        let Some(overhang) = self.overhang else { return };
        let cell =
            widened(system.cell(), overhang.map(|depth| DVec3::select(walls.into(), -depth, DVec3::ZERO)));
        if cell.size.is_finite() && cell.size.min_element() > 0.0 {
            system.set_cell(cell);
        }
    }

    /// Each on one line.
    pub(in crate::formats) fn assignments(&self) -> Vec<String> {
        let own = Table::try_from(self).expect("ids fit TOML's integers");
        let own = own.iter().filter(|(_, value)| value.as_array().is_none_or(|list| !list.is_empty()));
        self.keys.iter().chain(own).map(|(key, value)| format!("{key} = {}", inline(value))).collect()
    }

    /// From assignments with commas between them. The error is a cause without its place.
    pub(in crate::formats) fn parse(text: &str) -> Result<Self, String> {
        let damaged = |error: toml::de::Error| {
            format!("the keys that Mesoscope saved here are damaged: {}", error.message().trim())
        };
        let tree: Value = format!("{{{text}}}").parse().map_err(damaged)?;
        let mut physics = Self::deserialize(tree.clone()).map_err(damaged)?;
        physics.pinned.sort();
        physics.keys.extend(tree.get("units").map(|units| ("units".into(), units.clone())));
        // No file may name outputs, or another start.
        for section in ["particles", "box", "pair", "bonded", "dynamics"] {
            for (name, value) in tree.get(section).and_then(Value::as_table).into_iter().flatten() {
                if section != "particles" || ["dimension", "names"].contains(&name.as_str()) {
                    physics.keys.insert(format!("{section}.{name}"), value.clone());
                }
            }
        }
        Ok(physics)
    }
}

/// With each side moved outwards by so much along its axis. The edges keep their directions.
pub(in crate::formats) fn widened(cell: Cell, [below, above]: [DVec3; 2]) -> Cell {
    let more = below + above;
    Cell {
        origin: cell.origin - shear_matrix(cell.slopes()) * below,
        size: cell.size + more,
        tilt: cell.tilt + cell.slopes() * DVec3::new(more.y, more.z, more.z),
    }
}

/// Where it can, it avoids double quotes, which would need escapes in an XYZ file.
fn inline(value: &Value) -> String {
    match value {
        Value::String(text) if text.contains(|c: char| c == '\'' || c.is_control()) => {
            serde_json::Value::from(text.as_str()).to_string()
        }
        Value::String(text) => format!("'{text}'"),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Table(table) => {
            let pairs: Vec<_> =
                table.iter().map(|(key, value)| format!("{key} = {}", inline(value))).collect();
            format!("{{ {} }}", pairs.join(", "))
        }
        other => other.to_string(),
    }
}

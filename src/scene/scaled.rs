//! The keys of particles whose defaults follow the units. The start scales those that a scene leaves open, so
//! whatever is saved must tell them from those that were chosen, also where both have the same value.

use toml::{Table, Value};

use super::particles::{Particles, Wall};
use super::{Scene, Settings, keys};

const SCALED: [&str; 7] = [
    "units",
    "dynamics.dt",
    "dynamics.damping",
    "dynamics.pressure_damping",
    "dynamics.compressibility",
    "observe.correlation_time",
    "box.wall_stiffness",
];
const OF_A_WALL: [&str; 5] = ["thickness", "radius", "damping", "averaging", "speed"];

impl Settings {
    /// None where the units are sure to be reduced.
    pub(super) fn scaled_keys(&self) -> Vec<String> {
        if self.particles.as_ref().is_none_or(|keys| keys.file.is_none() && self.units.is_reduced()) {
            return Vec::new();
        }
        let of_walls = (1..=self.wall.len()).flat_map(|at| OF_A_WALL.map(|name| format!("wall.{at}.{name}")));
        SCALED.map(String::from).into_iter().chain(of_walls).collect()
    }
}

impl Scene {
    /// The text of a `table` of this scene's keys, with just those scaled keys that were chosen.
    pub(super) fn text_of_table(&self, table: Table) -> String {
        let Settings { wall, .. } = &self.settings;
        let usual = Settings {
            particles: Some(Particles::default()),
            wall: vec![Wall::default(); wall.len()],
            ..Settings::default()
        };
        let (usual, own) = (usual.to_tree(), Value::Table(self.settings.to_stated_table()));
        let (mut tree, stated) = (Value::Table(table), self.stated());
        for key in self.settings.scaled_keys() {
            match keys::get(&own, &key) {
                Some(value) if stated(&key) || keys::get(&usual, &key) != Some(value) => {
                    keys::set(&mut tree, &key, value.clone()).expect("the table has all walls");
                }
                _ => keys::remove(&mut tree, &key),
            }
        }
        tree.as_table().expect("it was one above").to_string()
    }

    /// A scene file that states all other keys of `settings`, which start as this scene does.
    pub(crate) fn text_of(&self, settings: &Settings) -> String {
        self.text_of_table(settings.to_whole_table())
    }
}

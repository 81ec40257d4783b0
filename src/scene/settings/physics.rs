//! The keys that a file of particles is saved with, and opens with again.

use std::path::Path;

use toml::{Table, Value};

use super::Settings;
use crate::base::error::{Error, Result};
use crate::formats::lammps_data::Preamble;
use crate::formats::recognition::{Format, Opening};
use crate::formats::snapshot::Physics;
use crate::formats::text::TextFile;
use crate::formats::trajectory::Trajectory;
use crate::scene::particles::{Algorithm, Dynamics, Integrator, Pair, PairEntry, Particles};
use crate::scene::{Scene, keys};

/// What the start takes from its file, also where a scene names that.
const OF_THE_START: [&str; 10] = [
    "particles",
    "pair.coefficients",
    "pair.overlay",
    "pair.file",
    "pair.keyword",
    "bonded.bonds",
    "bonded.angles",
    "bonded.dihedrals",
    "bonded.impropers",
    "dynamics.temperature",
];

/// A saved key is left out if the user sets the one after it.
const YIELDS: [[&str; 2]; 5] = [
    ["dynamics.groups", "dynamics.integrator"],
    ["dynamics.pressure", "dynamics.integrator"],
    ["dynamics.pressure", "box.sides"],
    ["pair.shift", "pair.tail"],
    ["pair.tail", "pair.shift"],
];

fn is_of_the_start(key: &str) -> bool {
    OF_THE_START.iter().any(|outer| keys::is_within(key, outer))
}

impl Settings {
    /// The dotted keys that make the forces and the dynamics differ from the default ones.
    pub(crate) fn physics_keys(&self) -> Table {
        let (mut own, usual) = (self.clone(), Pair::default());
        // The file has the box. A minimiser prepares a state, and most kernels only change the speed.
        own.simulation_box.size = None;
        own.simulation_box.density = None;
        if own.dynamics.integrator == Integrator::Fire {
            own.dynamics = Dynamics { dt: own.dynamics.dt, ..Dynamics::default() };
        }
        let kernel =
            if own.pair.kernel.parts().0 == Algorithm::NoCutoff { own.pair.kernel } else { usual.kernel };
        own.pair = Pair { kernel, skin: None, stale_lists: 0, tables_in: usual.tables_in, ..own.pair };
        own.pair.coefficients.retain(|entry| *entry != PairEntry::default());
        let tables = own.pair.files().chain(own.bonded.files());
        tables.for_each(|table| *table = table.file_name().unwrap_or_default().into());
        own.particles = own.particles.map(|keys| Particles { play: false, ..keys });

        let idle = own.idle_keys();
        let usual = Self { particles: Some(Particles::default()), ..Self::default() }.to_tree();
        let (tree, mut found) = (own.to_tree_without_events(), Table::new());
        let mut scaled = Vec::new();
        if !own.units.is_reduced() {
            found.insert("units".into(), own.units.name().into());
            scaled = own.scaled_keys();
        }
        for section in ["particles", "box", "pair", "bonded", "dynamics"] {
            for (name, value) in tree.get(section).and_then(Value::as_table).into_iter().flatten() {
                let key = format!("{section}.{name}");
                let is_saved = section != "particles" || ["dimension", "names"].contains(&name.as_str());
                if is_saved
                    && (keys::get(&usual, &key) != Some(value) || scaled.contains(&key))
                    && idle.iter().all(|idle| idle.key != key)
                {
                    found.insert(key, value.clone());
                }
            }
        }
        let usual = Table::try_from(PairEntry::default()).expect("an entry has a TOML form");
        let entries = found.get_mut("pair.coefficients").and_then(Value::as_array_mut).into_iter().flatten();
        for entry in entries.filter_map(Value::as_table_mut) {
            entry.retain(|key, value| key == "types" || usual.get(key) != Some(&*value));
        }
        found
    }

    /// The settings that [`Self::physics_keys`] came from.
    pub(crate) fn saved_with(keys: &Table) -> Result<Self> {
        let saved = Self { particles: Some(Particles::default()), ..Self::default() }.with(keys)?;
        saved.validate().map(|()| saved)
    }

    /// As `key=value`, the `saved` keys that would change this run, but for those that are `excused`.
    pub(crate) fn differences_from(&self, saved: &Table, excused: impl Fn(&str) -> bool) -> Vec<String> {
        let mut own = self.clone();
        own.bonded.pair_scale = Some(own.bonded.pair_scale());
        let mut wanted = saved.clone();
        wanted.retain(|key, _| !is_of_the_start(key) && !excused(key));
        let idle = own.with(&wanted).map(|all| all.idle_keys()).unwrap_or_default();
        let tree = own.to_tree_without_events();
        wanted.retain(|key, value| {
            keys::get(&tree, key) != Some(value) && idle.iter().all(|idle| idle.key != key)
        });
        wanted.iter().map(|(key, value)| format!("{key}={value}").replace([' ', '"'], "")).collect()
    }
}

impl Scene {
    /// Has a file of ours that was opened by itself take the keys that it was saved with, below those
    /// of `--set`.
    pub(in crate::scene) async fn inherit(&mut self) -> Result<()> {
        let inherits = std::mem::take(&mut self.inherits);
        let Some(start) = self.settings.particles.as_mut().filter(|_| inherits) else { return Ok(()) };
        let Some(file) = &start.file else { return Ok(()) };
        // What cannot be read is for the start to explain.
        let physics = saved_physics(&self.folder.join(file), start).await;
        let Some(Physics { keys: mut saved, pair_checksum, .. }) = physics else { return Ok(()) };
        let is_set = |key: &str| self.overridden.iter().any(|set| keys::overlap(key, set));
        // Without coefficients, the scene would leave the style to the file.
        let is_restyled = is_set("pair.style") && !is_set("pair.coefficients");
        let coefficients = saved.get("pair.coefficients").cloned().unwrap_or(vec![Table::new()].into());
        let has_pair = pair_checksum.is_some() || !saved.contains_key("pair.cutoff");
        let is_same_style = saved.get("pair.style") == keys::get(&self.settings.to_tree(), "pair.style");
        saved.retain(|key, _| {
            let yields = YIELDS.iter().any(|&[own, other]| own == key && is_set(other));
            !is_of_the_start(key) && !is_set(key) && !yields
        });
        if is_restyled && has_pair && !is_same_style {
            saved.insert("pair.coefficients".into(), coefficients);
        }
        let within = |error: Error| error.within(&self.name);
        let idle = self.settings.with(&saved).map_err(within)?.idle_keys();
        // Which pair keys act is known only with the file's coefficients.
        saved.retain(|key, _| key.starts_with("pair") || idle.iter().all(|idle| idle.key != key));
        self.settings = self.settings.with(&saved).map_err(within)?;
        self.implied =
            self.settings.scaled_keys().into_iter().filter(|key| saved.contains_key(key)).collect();
        Ok(())
    }
}

/// That of the frame which the start takes, if the file is one of ours.
async fn saved_physics(path: &Path, start: &Particles) -> Option<Physics> {
    let opening = Opening::read(path).ok()?;
    match opening.format? {
        Format::Data if Preamble::has_physics(&opening.text) => {
            Preamble::of(&TextFile::read_long(path).await.ok()?).ok()?.physics
        }
        format @ (Format::Xyz | Format::Gsd) if opening.text.text().contains("mesoscope") => {
            let trajectory = Trajectory::open(path, format).await.ok()?;
            let index = if start.play { 0 } else { trajectory.index(start.frame.unwrap_or(-1))? };
            trajectory.frame(index, &[]).await.ok()?.physics
        }
        _ => None,
    }
}

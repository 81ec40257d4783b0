//! The scenes that released versions have stored must open for ever. Between them they state every key,
//! which also checks that the reference of the keys is complete.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use mesoscope::Scene;
use serde_json::Value;

use crate::{Desk, number};

const FOLDER: &str = "tests/reference/scenes";

fn files(pattern: &str) -> Vec<PathBuf> {
    glob::glob(&format!("{FOLDER}/{pattern}")).unwrap().flatten().collect()
}

fn desk_with_all() -> Desk {
    files("*").iter().fold(Desk::new(), |desk, file| {
        desk.with(file.file_name().unwrap().to_str().unwrap(), std::fs::read(file).unwrap())
    })
}

#[test]
fn scenes_of_every_release_give_their_stored_readings() {
    let (desk, mut count) = (desk_with_all(), 0);
    for file in files("*.json") {
        let stored: BTreeMap<String, Value> = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        for (scene, readings) in stored {
            let summary = desk.summary(&format!("{scene} --save again.toml"));
            summary_matches(&summary, &readings, &scene);
            summary_matches(&desk.summary("again.toml"), &readings, &format!("{scene}, saved again"));
            count += usize::from(scene.ends_with(".toml"));
        }
    }
    assert_eq!(count, files("*.toml").len(), "every scene has readings");
}

/// To the rounding by which processors differ. `what` begins with the name of the stored file.
#[track_caller]
pub fn summary_matches(summary: &Value, stored: &Value, what: &str) {
    let file = what.split([' ', ',']).next().unwrap().rsplit('/').next().unwrap();
    let corrected = std::fs::read(format!("tests/reference/corrected/{file}.json"));
    let corrected: Value = corrected.map_or(Value::Null, |text| serde_json::from_slice(&text).unwrap());
    for (name, value) in stored.as_object().unwrap() {
        let value = corrected.get(name).unwrap_or(value);
        let (found, value) = (number(summary, name), value.as_f64().unwrap());
        assert!((found - value).abs() <= 1e-4 * value.abs(), "{what}: {name} is {found}, not {value}");
    }
}

/// The start is a helix, whose energy tells the L4.
#[test]
fn a_pitch_of_the_first_release_keeps_its_material_where_it_must() {
    let desk =
        Desk::new().with("old.ckpt", std::fs::read("tests/reference/checkpoints/0.1-helix.ckpt").unwrap());
    let helix = |pitch: u32| {
        format!(
            "version = 1\n[nematic]\nsize = [1, 1, 24]\nstart.helix.pitch = 12\n[nematic.elastic]\npitch = {pitch}"
        )
    };
    let continuum = format!(
        "[nematic]\nsize = [1, 1, 24]\nstart.helix.pitch = 12\nelastic.L4 = {}",
        -8.0 * std::f64::consts::PI * 4.64 / 6.0
    );
    let desk = desk.with("tight.toml", helix(6)).with("continuum.toml", continuum);
    assert!(
        desk.run("old.ckpt --steps 0")
            .errors
            .contains("a pitch of 16 sites came out as 18.87, which is kept")
    );
    let [tight, expected] = ["tight.toml", "continuum.toml"]
        .map(|name| number(&desk.summary(&format!("{name} --steps 0")), "energy"));
    assert!((tight / expected - 1.0).abs() < 1e-6, "{tight} {expected}");
}

#[test]
fn a_recording_of_the_first_release_reads_the_file_beside_it() {
    let desk = Desk::new();
    let pair =
        |distance: f64| format!("2\nLattice=\"9 0 0 0 9 0 0 0 9\"\nAr 1 1 1\nAr {} 1 1\n", 1.0 + distance);
    let first = desk.path("first");
    let recording = |file: PathBuf| {
        format!(
            "version = 1\n[particles]\nfile = {file:?}\n[recorded]\nbackend = 'cpu'\ndevice = ''\nfolder = {first:?}"
        )
    };
    let mut desk = desk.with("first/a.xyz", pair(2f64.powf(1.0 / 6.0))).with("copy/a.xyz", pair(1.0));
    for file in ["a.xyz".into(), first.join("a.xyz")] {
        desk = desk.with("copy/r.toml", recording(file.clone())).with("alone/r.toml", recording(file));
        for (folder, energy) in [("copy", 0.0), ("alone", -1.0)] {
            let found = number(&desk.summary(&format!("{folder}/r.toml --steps 0")), "potential_energy");
            assert!((found - energy).abs() < 1e-4, "{folder}: {found}");
        }
    }
}

#[test]
fn stored_sweeps_take_their_values() {
    let desk = desk_with_all();
    for (scene, values) in [("0.1-mixture.toml", &[0.5, 1.0, 1.5][..]), ("0.1-scan.toml", &[-1.0, -0.5])] {
        let report = desk.call(&format!("sweep {scene} --backend cpu --json")).json();
        let points = report["points"].as_array().unwrap().iter().map(|point| number(point, "value"));
        assert_eq!(points.collect::<Vec<_>>(), values);
    }
}

#[test]
fn what_is_stored_states_its_version_and_a_later_one_is_refused() {
    let desk = desk_with_all();
    desk.summary("0.1-crystal.lammps --steps 0 --save saved.toml");
    for name in ["saved.toml", "0.1-recording.toml"] {
        let later = desk.read(name).replacen("version = 1\n", "version = 2\nplasma = true\n", 1);
        std::fs::write(desk.path(name), later).unwrap();
        desk.run(name).assert_fails(2, ":1: version: this program reads scenes of version 1, not 2");
    }
}

/// Dotted keys without the numbers of list items.
#[derive(Default)]
struct Survey {
    stated: BTreeSet<String>,
    keys: BTreeSet<String>,
    /// Each as if it were a key below the one that takes it.
    choices: BTreeSet<String>,
}

impl Survey {
    /// The program says what it takes in each place of the stored scenes, when it refuses something else there.
    fn new() -> Self {
        let mut survey = Self::default();
        for file in files("*.toml") {
            let tree: toml::Table = std::fs::read_to_string(&file).unwrap().parse().unwrap();
            survey.visit(&Scene::load(file).unwrap(), "", "", &tree.into());
        }
        assert!(survey.keys.contains("view.clip.x") && survey.choices.contains("event.action.release"));
        survey
    }

    fn visit(&mut self, scene: &Scene, key: &str, plain: &str, value: &toml::Value) {
        let below = |outer: &str, name: &str| format!("{outer}.{name}").trim_start_matches('.').to_owned();
        let (place, probe) = if key.is_empty() { ("?", "0") } else { (key, "{ '?' = 0 }") };
        // What takes anything holds dotted keys.
        let Err(refusal) = scene.clone().set(place, probe).map_err(|error| error.to_string()) else { return };
        if let Some((cause, names)) = refusal.split_once("; the choices are ") {
            let found = if cause.contains("unknown key") { &mut self.keys } else { &mut self.choices };
            found.extend(names.split(", ").map(|name| below(plain, name)));
        }
        for (number, item) in (1..).zip(value.as_array().into_iter().flatten()) {
            self.visit(scene, &format!("{key}.{number}"), plain, item);
        }
        for (name, item) in value.as_table().into_iter().flatten() {
            self.stated.insert(below(plain, name));
            self.visit(scene, &below(key, name), &below(plain, name), item);
        }
    }
}

#[test]
fn every_key_stands_in_a_stored_scene() {
    let Survey { stated, keys, .. } = Survey::new();
    // Several actions take the same table, and one of them stating a key is enough.
    let name = |key: &str| key.rsplit('.').next().unwrap().to_owned();
    let shared = stated.iter().filter(|key| key.contains("action.") || key.contains("draw."));
    let shared: BTreeSet<String> = shared.map(|key| name(key)).collect();
    let is_stated =
        |key: &&String| stated.contains(*key) || (key.contains("action.") && shared.contains(&name(key)));
    let missing: Vec<_> = keys.iter().filter(|key| !is_stated(key)).collect();
    assert!(missing.is_empty(), "add a scene to {FOLDER} that states {missing:?}");
}

#[test]
fn the_reference_has_every_key_and_choice_in_its_section() {
    let page = std::fs::read_to_string("docs/scenes.md").unwrap();
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphanumeric() && !"_-/".contains(c)).map(String::from).collect()
    };
    let section_of = |name: &str| {
        let is_about = |section: &&str| {
            let heading = words(&section.lines().next().unwrap().to_lowercase());
            heading.iter().any(|word| word == name || word.strip_suffix('s') == Some(name))
        };
        page.split("\n##").find(is_about)
    };
    let is_listed = |key: &&String| {
        let mut parts = key.rsplit('.');
        let (name, section) = (parts.next().unwrap(), parts.find_map(section_of).or(section_of("scene")));
        let prose = section.unwrap().split("```").step_by(2);
        prose.flat_map(|text| text.split('`').skip(1).step_by(2)).flat_map(words).any(|word| word == name)
    };
    let Survey { keys, choices, .. } = Survey::new();
    let missing: Vec<_> = keys.union(&choices).filter(|key| !is_listed(key)).collect();
    assert!(missing.is_empty(), "docs/scenes.md lacks {missing:?}");
}

//! Scene keys and symbols, in the words of the panel.

use toml::Value;

use super::units::{Dimension, short};
use crate::scene::{Action, Change, Command};

/// Keys without their numbers, and the labels of their controls. Any other is named by its last part.
const LABELS: &[(&str, &str)] = &[
    ("particles.density", "Start density"),
    ("particles.temperature", "Start heat"),
    ("particles.lattice", "Arrangement"),
    ("particles.dimension", "Dimensions"),
    ("box.size", "Box size"),
    ("box.sides", "Sides"),
    ("pair.style", "Potential"),
    ("pair.kernel", "Force kernel"),
    ("pair.stale_lists", "Rebuild every"),
    ("pair.inner", "Table starts at"),
    ("pair.tail", "Tail corrections"),
    ("pair.images", "Count every image"),
    ("pair.mix", "Mixing"),
    ("bonded.pair_scale", "Pair scaling"),
    ("dynamics.integrator", "Motion"),
    ("dynamics.dt", "Time step"),
    ("dynamics.damping", "Damping time"),
    ("dynamics.max_force", "Force target"),
    ("dynamics.pressure", "Target pressure"),
    ("dynamics.pressure_damping", "Barostat time"),
    ("dynamics.groups.integrator", "Motion"),
    ("observe.rdf", "Radial distribution g(r)"),
    ("observe.rdf_range", "Range of g(r)"),
    ("observe.msd", "Mean-square displacement"),
    ("nematic.size", "Lattice size"),
    ("nematic.start", "First state"),
    ("nematic.phase.a", "Temperature"),
    ("nematic.phase.b", "Cubic b"),
    ("nematic.phase.c", "Quartic c"),
    ("nematic.elastic", "Elasticity"),
    ("nematic.electric.field", "Electric field"),
    ("nematic.electric.anisotropy", "E anisotropy"),
    ("nematic.magnetic.field", "Magnetic field"),
    ("nematic.magnetic.anisotropy", "H anisotropy"),
    ("object.center", "Position"),
    ("object.director", "Easy axis"),
    ("object.order", "Surface order"),
    ("object.orbit.center", "Orbit centre"),
    ("object.orbit.axis", "Orbit axis"),
    ("object.orbit.period", "Orbit period"),
    ("object.oscillation.period", "Swing period"),
    ("relax.dt", "Time step"),
    ("relax.max_force", "Force target"),
    ("view.colour", "Colour by"),
    ("view.along", "Look along"),
    ("view.copies", "Periodic copies"),
    ("view.particle_size", "Drawn size"),
    ("view.microscope.polariser", "Turn polarisers"),
];

/// Lists whose entries own what follows, and what one entry is called.
const OWNERS: [(&str, &str); 7] = [
    ("object", "object"),
    ("wall", "wall"),
    ("groups", "group"),
    ("coefficients", "pair"),
    ("bonds", "bond type"),
    ("angles", "angle type"),
    ("dihedrals", "dihedral type"),
];
/// Lists whose numbers are no axes.
const COUNTED: [&str; 7] = ["masses", "fractions", "names", "types", "points", "pair_scale", "tilt"];

fn is_number(part: &str) -> bool {
    part.parse::<usize>().is_ok()
}

fn label_of(key: &str) -> Option<&'static str> {
    let names = || key.split('.').filter(|part| !is_number(part));
    LABELS.iter().find(|(own, _)| own.split('.').eq(names())).map(|(_, label)| *label)
}

/// `potential_energy` as `Potential energy`.
pub(super) fn spelled(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    // A lone letter is a symbol.
    let first = letters.next().map(|first| if name.len() > 2 { first.to_ascii_uppercase() } else { first });
    first.into_iter().chain(letters).collect()
}

/// `nematic.electric.field.3` as `Electric field z`, and `object.2.radius` as `Radius of object 2`.
pub(super) fn name_of(key: &str) -> String {
    let parts: Vec<&str> = key.split('.').collect();
    let owner = |pair: &[&str]| {
        let (_, noun) = OWNERS.iter().find(|(list, _)| *list == pair[0] && is_number(pair[1]))?;
        Some(format!("{noun} {}", pair[1]))
    };
    if let Some(entry) = parts.last_chunk::<2>().and_then(|pair| owner(pair)) {
        return spelled(&entry);
    }
    let last = parts.iter().rfind(|part| !is_number(part)).copied().unwrap_or(key);
    let mut name = label_of(key).map_or_else(|| spelled(last), String::from);
    if let Some(number) = parts.last().and_then(|part| part.parse::<usize>().ok()) {
        let axis = "xyz".get(number.wrapping_sub(1)..number).filter(|_| !COUNTED.contains(&last));
        name = format!("{name} {}", axis.map_or(number.to_string(), String::from));
    }
    parts.windows(2).find_map(owner).map_or(name.clone(), |owner| format!("{name} of {owner}"))
}

/// A message with the names of controls for the keys in it. One about a scene's file keeps them, since
/// that is where they are to be mended, and so does advice of the form `key=value`.
pub(super) fn spoken(message: &str) -> String {
    if message.contains(".toml:") {
        return message.to_owned();
    }
    let word = |(place, word): (usize, &str)| {
        let key = word.trim_matches(|sign| "`():;,.".contains(sign));
        let is_entry = |(list, _): &(&str, &str)| {
            key.strip_prefix(list).and_then(|rest| rest.split('.').nth(1)).is_some_and(is_number)
        };
        let is_key = key.contains('.')
            && !key.contains('=')
            && (label_of(key).is_some() || Dimension::of_key(key).is_some() || OWNERS.iter().any(is_entry));
        match place {
            _ if !is_key => word.to_owned(),
            0 => word.replace(key, &name_of(key)),
            _ => word.replace('`', "").replace(key, &format!("“{}”", name_of(key))),
        }
    };
    message.split(' ').enumerate().map(word).collect::<Vec<_>>().join(" ")
}

fn value(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Float(number) => short(*number),
        Value::Boolean(is_on) => if *is_on { "on" } else { "off" }.into(),
        // Such as the points of a brush's stroke, or the ids of a selection.
        Value::Array(items) if items.len() > 8 => {
            format!("({}, and {} more)", self::value(&items[0]), items.len() - 1)
        }
        Value::Array(items) => format!("({})", items.iter().map(self::value).collect::<Vec<_>>().join(", ")),
        Value::Table(table) => {
            let entry =
                |(name, own): (&String, _)| format!("{} {}", name.replace('_', " "), self::value(own));
            table.iter().map(entry).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}

/// `Temperature 2, Gravity (0, 0, -1)`
pub(super) fn assignments(table: &toml::Table) -> String {
    fn add(outer: &str, table: &toml::Table, all: &mut Vec<String>) {
        for (name, own) in table {
            let key = format!("{outer}{name}");
            match own.as_table().filter(|inner| !inner.is_empty()) {
                Some(inner) => add(&format!("{key}."), inner, all),
                None => all.push(format!("{} {}", name_of(&key), value(own)).trim_end().to_owned()),
            }
        }
    }
    let mut all = Vec::new();
    add("", table, &mut all);
    all.join(", ")
}

pub(super) fn command(command: &Command) -> String {
    match &command.0 {
        Change::Set(table) => assignments(table),
        Change::Action(Action::Lammps(text)) => text.trim().replace('\n', "; "),
        Change::Action(action) => {
            Value::try_from(action).map_or(String::new(), |action| spelled(&value(&action).replace('_', " ")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_get_the_names_of_their_controls() {
        for (key, name) in [
            ("nematic.electric.field.3", "Electric field z"),
            ("object.2.orbit.center.1", "Orbit centre x of object 2"),
            ("object.2", "Object 2"),
            ("bonded.angles.1.k", "k of angle type 1"),
            ("particles.masses.2", "Masses 2"),
            ("box.wall_stiffness", "Wall stiffness"),
        ] {
            assert_eq!(name_of(key), name);
        }
        let set = Command::set("box.gravity", "[0, 0, -0.04]").unwrap();
        assert_eq!(command(&set), "Gravity (0, 0, -0.04)");
        assert_eq!(command(&Command::action("remove_drift").unwrap()), "Remove drift");
    }

    #[test]
    fn a_message_loses_its_keys_but_not_its_files_or_its_advice() {
        assert_eq!(
            spoken("dynamics.dt: is too long; lower it, or `box.density`."),
            "Time step: is too long; lower it, or “Density”."
        );
        for kept in [
            "own.toml:3: dynamics.dt: is 0",
            "box.data: is empty; set particles.frame=2",
            "object_1.txt: is 0.5",
        ] {
            assert_eq!(spoken(kept), kept);
        }
    }

    #[test]
    fn every_label_is_that_of_a_key() {
        let mut keys = String::new();
        for scene in glob::glob("tests/reference/scenes/*.toml").unwrap().flatten() {
            fn add(key: &str, value: &Value, keys: &mut String) {
                *keys += &format!(" {key} ");
                value.as_array().into_iter().flatten().for_each(|item| add(key, item, keys));
                for (name, inner) in value.as_table().into_iter().flatten() {
                    add(format!("{key}.{name}").trim_start_matches('.'), inner, keys);
                }
            }
            add("", &Value::Table(std::fs::read_to_string(scene).unwrap().parse().unwrap()), &mut keys);
        }
        let unknown: Vec<_> = LABELS.iter().filter(|(key, _)| !keys.contains(&format!(" {key} "))).collect();
        assert!(unknown.is_empty(), "{unknown:?}");
    }
}

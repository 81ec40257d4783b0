//! Words and colours for any reading or column, from its name alone.
//!
//! Numbers at the end of a name are types of particles, as in `g_1_2`. One within it counts the word before
//! it, as in `wall_1_force`. `NAME_error` is the error of `NAME`.

use eframe::egui::{Color32, Rgba, Ui};

use super::axes;
use crate::app::theme;
use crate::app::words::name_of;
use crate::frame::Census;
use crate::render::{AXIS_COLOURS, AXIS_COLOURS_ON_LIGHT, structure_colour, type_colour};
use crate::scene::Settings;

const SPELLED_OUT: [(&str, &str); 6] = [
    ("msd", "mean-square displacement"),
    ("rdf", "radial distribution"),
    ("acf", "autocorrelation"),
    ("vacf", "velocity autocorrelation"),
    ("max", "largest"),
    ("maxwell", "Maxwell"),
];

/// `c_msd_4` of the reading `thermo_c_msd_4`. It keeps the script's spelling.
pub(super) fn thermo_column(name: &str) -> Option<&str> {
    name.strip_prefix("thermo_")
}

fn is_number(part: &str) -> bool {
    part.parse::<u32>().is_ok()
}

/// The parts of a name, and the types at its end.
fn parts(name: &str) -> (Vec<&str>, Vec<u32>) {
    if let Some(column) = thermo_column(name) {
        return (vec![column], Vec::new());
    }
    let mut parts: Vec<_> = name.split('_').collect();
    let first_type = parts.iter().rposition(|part| !is_number(part)).map_or(0, |last| last + 1);
    let types = parts.split_off(first_type).iter().filter_map(|part| part.parse().ok()).collect();
    (parts, types)
}

/// What the readings that share a plot have in common: their name without its numbers, and
/// without the side of a wall.
pub(super) fn family(name: &str) -> String {
    name.trim_end_matches("_above").split('_').filter(|part| !is_number(part)).collect::<Vec<_>>().join("_")
}

/// With the names of the types apart.
fn words(name: &str, settings: &Settings) -> (Vec<String>, Option<String>) {
    let (parts, types) = parts(name);
    let group_name = |number: &str| {
        let group =
            number.parse::<usize>().ok().and_then(|it| settings.dynamics.groups.get(it.wrapping_sub(1)));
        group.and_then(|group| group.name.clone()).unwrap_or_default()
    };
    let mut words: Vec<String> = Vec::new();
    for part in parts {
        match words.last_mut().filter(|_| is_number(part)) {
            Some(counted) if counted == "group" && !group_name(part).is_empty() => {
                *counted = group_name(part)
            }
            Some(counted) => *counted += &format!(" {part}"),
            None => {
                words.push(SPELLED_OUT.iter().find(|(own, _)| *own == part).map_or(part, |it| it.1).into())
            }
        }
    }
    let types: Vec<_> = types.into_iter().map(|number| settings.type_name(number)).collect();
    (words, (!types.is_empty()).then(|| types.join("–")))
}

/// `wall 1 force`, or `density of Argon`.
pub(super) fn spoken(name: &str, settings: &Settings) -> String {
    if name.contains('.') {
        return format!("{} as set", name_of(name).to_lowercase());
    }
    let (words, types) = words(name, settings);
    words.join(" ") + &types.map_or(String::new(), |types| format!(" of {types}"))
}

/// A symbol such as `g` keeps its case.
pub(super) fn capitalised(text: &str) -> String {
    match text.split(' ').next() {
        Some(word) if word.len() > 1 && word.is_ascii() => text[..1].to_uppercase() + &text[1..],
        _ => text.to_owned(),
    }
}

/// The words that all of `names` have.
pub(super) fn common_words(names: &[&str], settings: &Settings) -> Vec<String> {
    let each = names.iter().map(|name| words(name, settings).0);
    let common = each.reduce(|common, own| common.into_iter().filter(|word| own.contains(word)).collect());
    common.unwrap_or_default()
}

/// What tells `name` from the others of its plot, which has all of `names`.
pub(super) fn label(name: &str, names: &[&str], settings: &Settings) -> String {
    let (common, (mut words, types)) = (common_words(names, settings), words(name, settings));
    words.retain(|word| !common.contains(word));
    words.extend(types);
    match words.is_empty() {
        _ if names.len() < 2 => spoken(name, settings),
        true if names.iter().any(|name| !parts(name).1.is_empty()) => "all".into(),
        true => spoken(name, settings),
        false => words.join(" "),
    }
}

/// One for each name. A type, a structure or an axis has the colour that it has in the picture.
pub(super) fn colours(ui: &Ui, names: &[&str], is_flat: bool) -> Vec<Color32> {
    let is_dark = ui.visuals().dark_mode;
    let solid = |[red, green, blue, _]: [u8; 4]| Color32::from_rgb(red, green, blue);
    let of_type = |number: u32| solid(type_colour((number as usize).saturating_sub(1)));
    let of_axes = if is_dark { AXIS_COLOURS } else { AXIS_COLOURS_ON_LIGHT };
    let census = Census { counts: Default::default(), flat: is_flat };
    let pictured = |name: &&str| match (&parts(name).1[..], name.rsplit_once('_')) {
        (&[first, .., last] | &[first @ last], _) => Some(of_type(first).lerp_to_gamma(of_type(last), 0.5)),
        (_, Some((_, axis @ ("x" | "y" | "z")))) => Some(solid(of_axes["xyz".find(axis)?])),
        _ => {
            let (structure, _) = census.entries().find(|(structure, _)| structure.name() == *name)?;
            Some(solid(structure_colour(structure, is_flat)))
        }
    };
    let pictured: Vec<_> = names.iter().map(pictured).collect();
    // The last of the theme's is neutral, and so stands apart from those of the picture.
    let first = if pictured.iter().any(Option::is_some) { theme::of(ui).series.len() - 1 } else { 0 };
    let mut others = (first..).map(|index| axes::colour(ui, index));
    let mut colours: Vec<Color32> = Vec::new();
    for colour in pictured {
        let own = colour.map(|colour| if is_dark { colour } else { darkened(colour) });
        colours.extend(own.filter(|own| !colours.contains(own)).or_else(|| others.next()));
    }
    colours
}

/// Enough to be read on a light ground.
fn darkened(colour: Color32) -> Color32 {
    let linear = Rgba::from(colour);
    let [red, green, blue, _] = (linear * (0.2 / linear.intensity()).min(1.0)).to_array();
    Rgba::from_rgb(red, green, blue).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Scene;

    #[test]
    fn a_name_that_no_table_knows_gets_words() {
        let scene = Scene::parse("[particles]\nfractions = [1, 1]\nnames = ['Ar', 'Kr']").unwrap();
        let settings = &scene.settings;
        let labels =
            |names: &[&str]| names.iter().map(|name| label(name, names, settings)).collect::<Vec<_>>();
        assert_eq!(labels(&["g", "g_1_1", "g_1_2"]), ["all", "Ar–Ar", "Ar–Kr"]);
        assert_eq!(labels(&["wall_1_force", "wall_12_force"]), ["wall 1", "wall 12"]);
        assert_eq!(family("wall_12_force"), "wall_force");
        assert_eq!(capitalised(&spoken("msd_2", settings)), "Mean-square displacement of Kr");
        assert_eq!(capitalised(&spoken("g_2_2", settings)), "g of Kr–Kr");
    }
}

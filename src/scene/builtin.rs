//! The scenes that come with the program.

const SCENES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/scenes.rs"));

pub(crate) fn builtin_names() -> impl Iterator<Item = &'static str> {
    SCENES.iter().filter_map(|(file, _)| file.strip_suffix(".toml"))
}

/// `Saturn_Ring` finds `saturn-ring`.
pub(super) fn text(name: &str) -> Option<&'static str> {
    let wanted = format!("{}.toml", name.to_lowercase().replace('_', "-"));
    SCENES.iter().find(|(file, _)| *file == wanted).map(|(_, text)| *text)
}

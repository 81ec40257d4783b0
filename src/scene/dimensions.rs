//! What each numeric key measures, gathered from where the keys are.

use super::nematic::{Nematic, Object, Relax};
use super::particles::{
    Dynamics, Fill, Insert, Observe, Particles, SimulationBox, Wall, force_field_dimension,
};
use super::plot::Plot;
use super::run::Run;
use super::view::View;
use super::{Breakpoints, Settings, keys};
use crate::base::units::{Dimension, Dimensions};

const SECTIONS: &[(&str, Dimensions)] = &[
    ("", Settings::DIMENSIONS),
    (".particles", Particles::DIMENSIONS),
    (".particles.fill", Fill::DIMENSIONS),
    (".particles.insert", Insert::DIMENSIONS),
    (".box", SimulationBox::DIMENSIONS),
    (".wall", Wall::DIMENSIONS),
    (".dynamics", Dynamics::DIMENSIONS),
    (".observe", Observe::DIMENSIONS),
    (".nematic", Nematic::DIMENSIONS),
    (".object", Object::DIMENSIONS),
    (".relax", Relax::DIMENSIONS),
    (".run", Run::DIMENSIONS),
    (".view", View::DIMENSIONS),
    (".plot", Plot::DIMENSIONS),
    (".breakpoints", Breakpoints::DIMENSIONS),
];

impl Dimension {
    /// That of a dotted scene key.
    pub fn of_key(key: &str) -> Option<Self> {
        let names = key.split('.').filter(|part| part.parse::<usize>().is_err());
        let key: String = names.flat_map(|name| [".", name]).collect();
        let stated = SECTIONS.iter().find_map(|(section, dimensions)| {
            let name = key.strip_prefix(section)?;
            dimensions.iter().find(|(_, names)| names.iter().any(|own| keys::is_within(name, own)))
        });
        stated.map(|(dimension, _)| *dimension).or_else(|| force_field_dimension(key.get(1..)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Scene;

    /// Between them the stored scenes state every key, as `tests/cli/stored.rs` checks.
    #[test]
    fn every_numeric_key_has_a_dimension() {
        let scenes = glob::glob("tests/reference/scenes/*.toml").unwrap().flatten();
        let mut all = Vec::new();
        for mut tree in scenes.map(|file| Scene::load(file).unwrap().settings.to_tree()) {
            let numeric =
                keys::leaves(&mut tree).into_iter().filter(|(_, value)| keys::number(value).is_some());
            all.extend(numeric.map(|(key, _)| key));
        }
        // These hold values of other keys, and steps.
        all.retain(|key| {
            !["event", "lesson", "sweep", "recorded", "cuda", "script"]
                .iter()
                .any(|own| keys::is_within(key, own))
        });
        let missing: Vec<_> = all.iter().filter(|key| Dimension::of_key(key).is_none()).collect();
        assert!(all.len() > 1000 && missing.is_empty(), "state the dimensions of {missing:?}");
        assert_eq!(Dimension::of_key("object.2.oscillation.amplitude.3"), Some(Dimension::Length));
        assert_eq!(Dimension::of_key("dynamics.integrator"), None);
    }
}

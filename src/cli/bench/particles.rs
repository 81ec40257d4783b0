//! The particle benchmarks.

use super::{Case, Timing, Usual};

/// The Lennard-Jones melt that other codes quote, of `4 cells³` particles.
pub(super) fn melt(cells: usize) -> String {
    format!("[particles]\ncells = [{cells}, {cells}, {cells}]\ndensity = 0.8442\ntemperature = 1.44\n")
}

/// Steps after which the crystal is a liquid.
pub(super) const MELTING: u64 = 500;

pub(super) fn cases() -> Vec<Case> {
    let case = |family: &str, cells: usize, scene: String, usual| {
        let items = 4 * cells.pow(3);
        // Position and velocity, each read and written.
        Case {
            name: format!("{family}-{items}"),
            scene,
            items,
            warm_up: MELTING,
            bytes_per_item: 64.0,
            timing: Timing::PerStep,
            usual,
        }
    };
    let sizes = [
        (10, Usual::Everywhere),
        (20, Usual::Everywhere),
        (40, Usual::OnCuda),
        (64, Usual::OnCuda),
        (128, Usual::OnCuda),
        (252, Usual::Nowhere),
    ];
    let mut cases: Vec<Case> =
        sizes.into_iter().map(|(cells, usual)| case("lj", cells, melt(cells), usual)).collect();

    let mixture = melt(40).replace("0.8442", "1.2")
        + "fractions = [0.8, 0.2]\n[pair]\nshift = 'energy'\ncoefficients = [\
           { types = [1, 2], epsilon = 1.5, sigma = 0.8, cutoff = 2.0 },\
           { types = [2, 2], epsilon = 0.5, sigma = 0.88, cutoff = 2.2 }]";
    let polymers = melt(64)
        + "chain_length = 100\n[pair]\nstyle = 'wca'\n[dynamics]\nintegrator = 'langevin'\ntemperature = 1.0";
    let thermostatted = melt(40) + "[dynamics]\nintegrator = 'nose_hoover'\ntemperature = 0.7";
    let droplet = melt(40) + "[box]\nsize = [300, 300, 300]";
    cases.push(Case { name: "fene-262144".into(), items: 262_144, ..case("", 0, polymers, Usual::OnCuda) });
    let others = [("mixture", mixture), ("thermostat", thermostatted), ("droplet", droplet)];
    cases.extend(others.map(|(family, scene)| case(family, 40, scene, Usual::OnCuda)));
    cases
}

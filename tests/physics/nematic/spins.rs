//! The unit-vector model.

use std::f64::consts::TAU;

use glam::{DVec3, IVec3};

use super::{METHODS, State, relax};
use crate::support::{Target, assert_near, reading};

on_every_target!(
    random_spins_cover_the_sphere_and_stay_on_it,
    a_spin_wave_has_the_energy_of_its_links,
    spins_follow_fields_and_walls,
    cavities_hold_a_vortex_and_a_hedgehog,
);

fn random_spins_cover_the_sphere_and_stay_on_it(target: Target) {
    for (components, squares) in [(2, DVec3::new(0.5, 0.5, 0.0)), (3, DVec3::splat(1.0 / 3.0))] {
        for method in METHODS {
            let mut simulation = target.start(&format!(
                "relax.method = '{method}'\n[nematic]\nsize = [12, 12, 12]\nstart = 'random'\nspins.components = {components}"
            ));
            let state = State::of(&mut simulation);
            let mean = state.sites().map(|site| state.spin(site).powf(2.0)).sum::<DVec3>() / 1728.0;
            assert!(mean.abs_diff_eq(squares, 0.025) && reading(&mut simulation, "order") < 0.06, "{mean}");
            // Unrelated spins have the energy 1 on each link.
            assert_near(reading(&mut simulation, "energy") / 1728.0, 3.0, 0.1, "the first energy");
            simulation.advance(60).unwrap();
            assert!(reading(&mut simulation, "energy") / 1728.0 < 0.4, "{method}");
            let state = State::of(&mut simulation);
            for spin in state.sites().map(|site| state.spin(site)) {
                assert!(
                    (spin.length() - 1.0).abs() < target.pick(3e-7, 1e-15)
                        && (components == 3 || spin.z == 0.0)
                );
            }
        }
    }
}

fn a_spin_wave_has_the_energy_of_its_links(target: Target) {
    let mut simulation = target.start(
        "[nematic]\nsize = [2, 3, 16]\nstart = { helix.pitch = 16, random = 0.2 }\nspins = { components = 2, coupling = 1.5 }",
    );
    let expected = 96.0 * 1.5 * (1.0 - (TAU / 16.0).cos());
    assert_near(
        relax(target, &mut simulation),
        expected,
        target.pick(1e-5, 1e-10),
        "one turn, which cannot unwind",
    );
}

fn spins_follow_fields_and_walls(target: Target) {
    let lattice = "[nematic]\nsize = [3, 3, 6]\nspins = {}\nstart.director = [1, 1, 1]";
    let wall = "[[object]]\nshape = 'wall'\nanchoring";
    for (keys, spin, energy) in [
        ("magnetic.field = [0, -3, 4]".to_owned(), DVec3::new(0.0, -0.6, 0.8), -5.0 * 54.0),
        (format!("{wall} = 'oriented'\ndirector = [-1, 0, 0]"), DVec3::NEG_X, 0.0),
        (format!("{wall} = 'planar'"), DVec3::new(1.0, 1.0, 0.0).normalize(), 0.0),
    ] {
        let mut simulation = target.start(&format!("{lattice}\n{keys}"));
        assert_near(relax(target, &mut simulation), energy, 1e-4, &keys);
        assert!(State::of(&mut simulation).spin(IVec3::splat(2)).abs_diff_eq(spin, 1e-3), "{keys}");
    }
}

fn cavities_hold_a_vortex_and_a_hedgehog(target: Target) {
    for (components, layers) in [(2, 1), (3, 16)] {
        let center = DVec3::new(7.5, 7.5, f64::from(layers - 1) / 2.0);
        let mut simulation = target.start(&format!(
            "[nematic]\nsize = [16, 16, {layers}]\nstart = 'random'\nspins.components = {components}
             [[object]]\nshape = 'cavity'\nradius = 6.8\ncenter = {center}"
        ));
        relax(target, &mut simulation);
        // The lattice may pin the core beside the centre, so only the outer spins are radial.
        let state = State::of(&mut simulation);
        for site in state.liquid().filter(|site| site.as_dvec3().distance(center) > 5.5) {
            assert!(state.spin(site).dot((center - site.as_dvec3()).normalize()) > 0.8, "at {site}");
        }
    }
}

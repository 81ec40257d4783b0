//! The first states.

use std::f64::consts::TAU;

use glam::{DVec3, IVec3};

use super::{S0, State, uniaxial};
use crate::support::{Target, assert_near, reading};

on_every_target!(
    aligned_and_helical_starts,
    random_starts_follow_seed_and_amplitude,
    a_saved_state_loads_exactly
);

fn start(target: Target, keys: &str) -> State {
    State::of(&mut target.start(&format!("[nematic]\nsize = [11, 9, 12]\n{keys}")))
}

fn aligned_and_helical_starts(target: Target) {
    let turned = |z: i32, pitch: f64| DVec3::X.rotate_z(TAU * f64::from(z) / pitch);
    let starts: [(&str, &dyn Fn(IVec3) -> DVec3); 5] = [
        ("", &|_| DVec3::Z),
        ("start.director = [0, 3, 4]", &|_| DVec3::new(0.0, 0.6, 0.8)),
        ("start.angles = [60, 90]", &|_| DVec3::new(0.0, 0.75f64.sqrt(), 0.5)),
        ("start.helix.pitch = -12", &|site| turned(site.z, -12.0)),
        ("start.helix = {}\nelastic.pitch = 24", &|site| turned(site.z, 24.0)),
    ];
    for (keys, director) in starts {
        let state = start(target, keys);
        let fits = |site| state.q(site).abs_diff_eq(uniaxial(director(site), S0), target.pick(1e-7, 1e-11));
        assert!(state.sites().all(fits), "{keys}");
    }
}

fn random_starts_follow_seed_and_amplitude(target: Target) {
    let state = start(target, "start.random = 0.25");
    state.sites().for_each(|site| assert_near(state.order(site), 0.25 * S0, 1e-6, "S"));
    // On the sphere, the mean fourth power of a component is 1/5.
    for axis in 0..3 {
        let moment = state.sites().map(|site| state.director(site)[axis].powi(4)).sum::<f64>() / 1188.0;
        assert_near(moment, 0.2, 0.025, "the fourth moment");
    }
    assert!(state == start(target, "start.random = 0.25\nseed = 1"));
    assert!(state.largest_difference(&start(target, "start.random = 0.25\nseed = 2")) > 0.1);
}

fn a_saved_state_loads_exactly(target: Target) {
    let folder = tempfile::tempdir().unwrap();
    for (name, keys) in [("state.txt", ""), ("spins.txt.gz", "spins = {}")] {
        let (path, rest) =
            (folder.path().join(name), format!("{keys}\n[[object]]\nshape = 'sphere'\nradius = 2"));
        let mut first = target.start(&format!("[nematic]\nsize = [7, 9, 6]\nstart = 'random'\n{rest}"));
        first.advance(20).unwrap();
        first.save(&path).unwrap();
        let mut second = target.start(&format!("[nematic]\nstart.file = '{}'\n{rest}", path.display()));
        // Spins are scaled to length 1 again.
        let rounding = if keys.is_empty() { 0.0 } else { target.pick(3e-7, 1e-15) };
        assert!(State::of(&mut first).largest_difference(&State::of(&mut second)) <= rounding);
        assert_near(reading(&mut second, "energy"), reading(&mut first, "energy"), 100.0 * rounding, name);
    }
}

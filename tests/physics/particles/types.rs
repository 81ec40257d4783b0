//! Many types.

use glam::DVec3;

use super::{ALGORITHMS, nearest_image};
use crate::support::{Target, assert_near};

on_every_target!(three_hundred_sizes_match_a_direct_sum);

fn three_hundred_sizes_match_a_direct_sum(target: Target) {
    const TYPES: u32 = 300;
    let sigma = |kind: u32| 0.8 + 0.3 * f64::from(kind) / f64::from(TYPES);
    let entries: Vec<_> =
        (1..=TYPES).map(|kind| format!("{{ types = [{kind}, {kind}], sigma = {} }}", sigma(kind))).collect();
    for kernel in ALGORITHMS {
        let mut simulation = target.start(&format!(
            "particles = {{ cells = [5, 5, 6], density = 0.7, fractions = {:?} }}\n\
             pair = {{ style = 'wca', mix = 'arithmetic', kernel = '{kernel}', coefficients = [{}] }}",
            [1; TYPES as usize],
            entries.join(", ")
        ));
        let types = simulation.particles().unwrap().types;
        simulation.advance(60).unwrap();
        let state = simulation.particles().unwrap();
        assert!(state.types == types && types.contains(&TYPES));
        let all = || state.positions.iter().map(|&position| DVec3::from(position)).zip(&types);
        for ((own, &kind), &found) in all().zip(&state.forces) {
            let push = |(other, &partner): (DVec3, _)| {
                let link = nearest_image(own - other, state.size.into());
                let power = (0.5 * (sigma(kind) + sigma(partner)) / link.length()).powi(6);
                if other == own || power < 0.5 {
                    DVec3::ZERO
                } else {
                    link * 24.0 * power * (2.0 * power - 1.0) / link.length_squared()
                }
            };
            assert_near(
                all().map(push).sum::<DVec3>().distance(found.into()),
                0.0,
                target.pick(2e-3, 1e-9),
                kernel,
            );
        }
    }
}

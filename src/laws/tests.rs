//! What every registered law must satisfy, over the whole range of its sliders.

use proptest::prelude::*;

use super::bonded::angle::AngleStyle;
use super::bonded::bond::BondStyle;
use super::bonded::dihedral::DihedralStyle;
use super::bonded::improper::ImproperStyle;
use super::pair::{CUTOFF, PairStyle};
use super::parameter::{Parameter, Values};
use super::style::Style;

/// Each parameter at a share of its range.
fn values(style: impl Style, shares: &[f64]) -> Values {
    let value = |(parameter, share): (&'static Parameter, &f64)| {
        (parameter, parameter.range[0] + share * (parameter.range[1] - parameter.range[0]))
    };
    style.parameters().iter().zip(shares).map(value).collect()
}

/// `law` gives the energy and minus its slope, from the constants in turn. It is checked `from` .. `to`.
fn assert_gradient<S: Style + std::fmt::Debug>(
    style: S,
    values: &Values,
    [from, to]: [f64; 2],
    law: impl Fn(&mut dyn FnMut() -> f64, f64) -> [f64; 2],
) {
    const STEP: f64 = 1e-5;
    let at = |x| {
        let mut constants = style.constants::<16>(values).into_iter();
        law(&mut || constants.next().unwrap(), x)
    };
    for x in (0..=40).map(|point| from + (to - from) * f64::from(point) / 40.0) {
        let rise = |steps: f64| at(x + steps * STEP)[0] - at(x - steps * STEP)[0];
        let (slope, [energy, force]) = ((8.0 * rise(1.0) - rise(2.0)) / (12.0 * STEP), at(x));
        let size = force.abs() + energy.abs() + 1.0;
        assert!((force + slope).abs() < 1e-8 * size, "{style:?} {values:?} at {x}: {force} for {}", -slope);
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(32))]

    #[test]
    fn every_force_is_the_gradient_of_its_energy(shares in prop::array::uniform12(0.0..1.0)) {
        for &style in PairStyle::ALL.iter().filter(|style| !style.is_tabulated() && **style != PairStyle::None) {
            let (mut values, law) = (values(style, &shares), style.law());
            let diameter = (law.diameter)(&values);
            values.set(&CUTOFF, (law.usual_cutoff)(&values, diameter));
            let reach = (law.reach)(&values);
            assert_gradient(style, &values, [0.9 * diameter.min(0.9 * reach), 0.99 * reach], |mut next, r| {
                let pair = style.form().evaluate(&mut next, r * r);
                [pair.energy, pair.force_over_r * r]
            });
        }
        for &style in BondStyle::ALL.iter().filter(|style| **style != BondStyle::Table) {
            // A least slack takes the force off the gradient.
            let (mut values, law) = (values(style, &shares), style.law());
            law.parameters[law.lammps_parameters().len()..].iter().for_each(|own| values.reset(own));
            let (core, longest) = (values.stated("delta").unwrap_or(0.0), (law.breaks_at)(&values));
            assert_gradient(style, &values, [0.5 + core, longest.map_or(3.0, |limit| limit - 0.02 * (limit - core))], |mut next, r| {
                let bond = style.evaluate(&mut next, r * r);
                [bond.energy, bond.force_over_r * r]
            });
        }
        for &style in AngleStyle::ALL.iter().filter(|style| **style != AngleStyle::Table) {
            assert_gradient(style, &values(style, &shares), [0.0, 3.1], |mut next, theta| {
                bytemuck::cast(style.evaluate(&mut next, theta))
            });
        }
        for &style in DihedralStyle::ALL {
            assert_gradient(style, &values(style, &shares), [-3.1, 3.1], |mut next, phi| {
                bytemuck::cast(style.evaluate(&mut next, phi))
            });
        }
        for (&style, side) in ImproperStyle::ALL.iter().flat_map(|style| [(style, -1.0), (style, 1.0)]) {
            assert_gradient(style, &values(style, &shares), [0.01 * side, 3.1 * side], |mut next, chi| {
                bytemuck::cast(style.evaluate(&mut next, chi))
            });
        }
    }
}

/// Values are stored by key alone, and only where they differ from the default.
#[test]
fn laws_that_share_a_key_share_its_default_and_its_dimension() {
    fn check<S: Style>() {
        for own in S::all_parameters() {
            let first = S::all_parameters().find(|other| other.key == own.key).unwrap();
            assert_eq!((own.default, own.dimension), (first.default, first.dimension), "{}", own.key);
        }
    }
    check::<PairStyle>();
    check::<BondStyle>();
    check::<AngleStyle>();
    check::<DihedralStyle>();
    check::<ImproperStyle>();
}

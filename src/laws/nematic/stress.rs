//! The elastic force on an object.
//!
//! It is minus the change of energy when the object and a share s of the field round it are shifted:
//! the Ericksen stress, summed over the shell in which s fades from 1 to 0. The stress is taken in
//! the form that the lattice conserves exactly wherever the energy is quadratic. So the sum hardly
//! depends on where the shell lies.

use glam::IVec3;

use super::Theory;
use super::energy::{Constants, HERE, Stencil, distortion_energy, phase_energy};
use super::tensor::Q;
use crate::base::scalar::{Scalar, record};

/// The six face neighbours, and then the site itself.
pub(crate) const STAR: [IVec3; 7] =
    [IVec3::NEG_X, IVec3::X, IVec3::NEG_Y, IVec3::Y, IVec3::NEG_Z, IVec3::Z, HERE];
pub(crate) const CENTRE: usize = 6;

record! {
    /// All that the energy of a site depends on, in the order of [`STAR`].
    pub(crate) struct Star<S> {
        pub values: [Q<S>; 7],
        pub openness: [S; 6],
    }
}

impl<S: Scalar> Stencil<S> for Star<S> {
    #[inline(always)]
    fn at(&self, offset: IVec3) -> Q<S> {
        debug_assert_eq!(offset, HERE);
        self.values[CENTRE]
    }

    #[inline(always)]
    fn across(&self, from: IVec3, axis: usize, sign: i32) -> Q<S> {
        let neighbour = self.values[2 * axis + usize::from(sign > 0)];
        S::select(self.openness(axis, sign).above(S::zero()), neighbour, self.at(from))
    }

    #[inline(always)]
    fn openness(&self, axis: usize, sign: i32) -> S {
        self.openness[2 * axis + usize::from(sign > 0)]
    }
}

record! {
    /// What a site finds one step away in some direction.
    pub(crate) struct Beyond<S> {
        /// For each site of its star; behind a closed link, that site's own.
        pub values: [Q<S>; 7],
        pub share: S,
        /// The energy that the site's Q would have in the applied fields there.
        pub fields: S,
    }
}

/// How far a site goes along with an object at the distance `own`: 1 on and near it, 0 on other objects
/// and far away. It falls within one site, halfway to the `other`.
pub(crate) fn share_of_displacement<S: Scalar>(own: S, other: S) -> S {
    (S::of(0.5) + other - own).max(S::zero()).min(S::one())
}

fn excess_energy<S: Scalar>(theory: Theory, k: &Constants<S>, star: &Star<S>) -> S {
    phase_energy(k, star.values[CENTRE]) - k.bulk_energy + distortion_energy(theory.five_constants, k, star)
}

/// The part of the pressure that is the same on all links of a site, whose energy in the fields is `fields`.
pub(crate) fn own_pressure<S: Scalar>(theory: Theory, k: &Constants<S>, own: &Star<S>, fields: S) -> S {
    fields - excess_energy(theory, k, own)
}

/// A site adds to the force along an axis this for the direction up that axis, less this for the direction down.
pub(crate) fn traction<S: Scalar>(
    theory: Theory,
    k: &Constants<S>,
    own: &Star<S>,
    shares: [S; 7],
    own_pressure: S,
    [ahead, behind]: [&Beyond<S>; 2],
) -> S {
    let (half, share) = (S::of(0.5), shares[CENTRE]);
    let star = |values| Star { values, ..*own };
    // The energy is quadratic in the neighbours, so the difference between the two directions is its exact slope.
    let sheared =
        |at: usize| own.values[at] + (ahead.values[at] - behind.values[at]) * (half * (shares[at] - share));
    let tension = distortion_energy(theory.five_constants, k, &star(std::array::from_fn(sheared)));
    // The pressure on a link comes from the field half a site along it.
    let midway = |at: usize| theory.order.normalised((own.values[at] + ahead.values[at]) * half);
    let pressure = S::of(2.0) * excess_energy(theory, k, &star(std::array::from_fn(midway))) + own_pressure;
    // Liquid that goes along also meets another field.
    half * (tension.named("tension")
        - (ahead.share - share) * pressure.named("pressure")
        - share * ahead.fields)
}

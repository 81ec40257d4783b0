//! What the user's hands do to particles: pins, a spring and a brush.
//!
//! `kernels/particles/holds.cuh` and `kernels/particles/hands.cuh` have the same formulas and structs.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::constraints::Constraints;
use super::space::Space;
use super::steering::stream;
use crate::base::random;
use crate::system::System;

/// The spring's force grows up to this stretch, in diameters. With its damping, that limits the speed.
const LONGEST_STRETCH: f64 = 3.0;

/// What actions have left behind. Particles go by their ids, which outlast any deletion.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Hands {
    /// Rising.
    #[serde(skip)]
    pub pinned: Vec<u64>,
    pub grip: Option<Grip>,
    /// Counts the dabs of the heat brush, so that each draws other random numbers.
    pub dabs: u64,
    /// Whether anything has happened that can make a flow, which may outlast its cause.
    pub stirred: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grip {
    pub id: u64,
    /// The spring's far end, in sides of the box from its centre.
    pub place: [f64; 3],
    pub stiffness: f64,
}

/// [`Hands`] as a step needs them.
#[derive(Clone, Default)]
pub(crate) struct Holds {
    /// A bit for each index; empty if none is set.
    pub pinned: Arc<[u32]>,
    pub tether: Option<Tether>,
}

impl Holds {
    /// A rigid molecule is pinned whole.
    pub fn pins(hands: &Hands, system: &System, constraints: Option<&Constraints>) -> Self {
        if hands.pinned.is_empty() {
            return Self::default();
        }
        let mut bits = vec![0; system.particles.len().div_ceil(32)];
        let set = |bits: &mut [u32], index: usize| bits[index / 32] |= 1 << (index % 32);
        hands.pinned.iter().filter_map(|&id| system.index_of(id)).for_each(|index| set(&mut bits, index));
        if let Some(Constraints { members, .. }) = constraints {
            for members in (0..members.owners()).map(|cluster| members.of(cluster)) {
                if members.iter().any(|&member| is_set(&bits, member as usize)) {
                    members.iter().for_each(|&member| set(&mut bits, member as usize));
                }
            }
        }
        Self { pinned: bits.into(), tether: None }
    }

    pub fn any(&self) -> bool {
        !self.pinned.is_empty() || self.tether.is_some()
    }

    #[inline]
    pub fn is_pinned(&self, index: usize) -> bool {
        is_set(&self.pinned, index)
    }

    #[inline]
    pub fn tether_of(&self, index: usize) -> Option<&Tether> {
        self.tether.as_ref().filter(|tether| tether.index == index as u64)
    }

    pub fn pinned_indices(&self) -> impl Iterator<Item = usize> {
        (0..32 * self.pinned.len()).filter(|&index| self.is_pinned(index))
    }
}

#[inline]
fn is_set(bits: &[u32], index: usize) -> bool {
    bits.get(index / 32).is_some_and(|word| word >> (index % 32) & 1 == 1)
}

/// A critically damped spring between a particle and a point.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Tether {
    /// See [`Grip::place`].
    pub place: [f64; 3],
    pub stiffness: f64,
    pub longest: f64,
    /// The share of the particle's velocity that the damper leaves it in one step.
    pub retained: f64,
    pub index: u64,
}

impl Tether {
    pub fn new(grip: &Grip, system: &System, diameter: f64, dt: f64) -> Option<Self> {
        let index = system.index_of(grip.id)?;
        let frequency = (grip.stiffness / system.mass(&system.particles[index])).sqrt();
        Some(Self {
            place: grip.place,
            stiffness: grip.stiffness,
            longest: LONGEST_STRETCH * diameter,
            retained: (-2.0 * frequency * dt).exp(),
            index: index as u64,
        })
    }

    /// From the far end to a particle that is `at` from the centre of the box.
    pub fn stretch(&self, at: DVec3, space: &Space) -> DVec3 {
        space.nearest_image(at - DVec3::from(self.place) * space.size)
    }

    /// The force on that particle, and the energy.
    pub fn pull(&self, at: DVec3, space: &Space) -> (DVec3, f64) {
        let stretch = self.stretch(at, space);
        let felt = stretch.clamp_length_max(self.longest);
        (-self.stiffness * felt, self.stiffness * felt.dot(stretch - 0.5 * felt))
    }
}

/// The points within `radius` of one, across periodic sides too.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Ball {
    /// From the centre of the box.
    pub center: [f64; 3],
    pub radius: f64,
}

impl Ball {
    pub const EVERYWHERE: Self = Self { center: [0.0; 3], radius: f64::INFINITY };
    pub const NOWHERE: Self = Self { center: [0.0; 3], radius: -1.0 };

    /// `at` is from the centre of the box.
    pub fn holds(&self, at: DVec3, space: &Space) -> bool {
        space.nearest_image(at - DVec3::from(self.center)).length() <= self.radius
    }
}

/// Makes each velocity in a ball `keep v`, plus a normal number of size `spread` at unit mass.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Dab {
    pub ball: Ball,
    pub keep: f64,
    pub spread: [f64; 3],
    pub seed: u64,
    pub number: u64,
}

impl Dab {
    pub const REVERSAL: Self =
        Self { ball: Ball::EVERYWHERE, keep: -1.0, spread: [0.0; 3], seed: 0, number: 0 };

    /// For a particle in the ball.
    pub fn velocity(&self, whole: DVec3, inverse_mass: f64, index: usize) -> DVec3 {
        let random = DVec3::from_slice(&random::normal(self.seed, stream::BRUSH, self.number, index as u64));
        self.keep * whole + inverse_mass.sqrt() * DVec3::from(self.spread) * random
    }
}

/// A particle that a backend was asked for.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Found {
    pub index: u64,
    /// From the centre of the box, and wrapped into it.
    pub at: [f64; 3],
    pub velocity: [f64; 3],
    pub force: [f64; 3],
    pub energy: f64,
}

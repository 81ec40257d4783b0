//! The repulsive part of Lennard-Jones, after Weeks, Chandler and Andersen.

pub use super::lennard_jones::{Lj as Wca, constants, evaluate};
use super::*;

pub const LAW: Description = Description {
    title: "WCA",
    equation: "The repulsive part of Lennard-Jones alone",
    parameters: &[EPSILON, SIGMA],
    reach: |values| lennard_jones::MINIMUM * values.get(&SIGMA),
    ends_itself: true,
    evaluated_as: Some(PairStyle::Lj),
    ..Description::USUAL
};

//! Bonds, angles and dihedrals. A new law is a file in its kind's folder and a line in that folder's list.

pub(crate) mod angle;
pub(crate) mod bond;
pub(crate) mod dihedral;

use super::pair::Interaction;
use super::parameter::*;
use super::print::Listing;
use super::style::{Style, styles};
use crate::base::scalar::{Scalar, Value, record};
use crate::base::units::Dimension;
use crate::base::vector::Vector;

pub(crate) struct Description {
    pub title: &'static str,
    pub equation: &'static str,
    pub parameters: &'static [Parameter],
    pub lammps: &'static str,
    /// The length, or the angle in degrees, that it has at rest or near it.
    pub rest: fn(&Values) -> f64,
    /// Whether a constraint can hold it at rest instead.
    pub may_be_rigid: bool,
    /// The length that a bond cannot reach.
    pub longest: Option<Parameter>,
}

impl Description {
    const USUAL: Self = Self {
        title: "",
        equation: "",
        parameters: &[],
        lammps: "",
        rest: |_| 180.0,
        may_be_rigid: false,
        longest: None,
    };
}

/// The `k` of a law.
const fn stiffness(
    label: &'static str,
    meaning: &'static str,
    dimension: Dimension,
    range: [f64; 2],
) -> Parameter {
    let k = Parameter::new("k", label, meaning).default(0.0).strength(dimension);
    k.range(Bound::NotNegative, range[0], range[1])
}

record! {
    /// What a law makes of an angle.
    pub(crate) struct Bend<S> {
        pub energy: S,
        /// Minus the derivative of the energy.
        pub torque: S,
    }
}

record! {
    /// An angle in radians, and its gradient with respect to one member's position.
    pub(crate) struct Angle<S> {
        pub radians: S,
        pub gradient: Vector<S>,
    }
}

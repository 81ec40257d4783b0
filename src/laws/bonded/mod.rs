//! Bonds, angles, dihedrals and impropers. A new law is a file in its kind's folder and a line in that folder's list.

pub(crate) mod angle;
pub(crate) mod bond;
pub(crate) mod dihedral;
pub(crate) mod improper;

use super::pair::table::{Segment, Table};
use super::pair::{Interaction, polynomial};
use super::parameter::*;
use super::print::Listing;
use super::resampled::{self, ORDER, POINTS};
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
    /// The length at which the force of a bond grows without bound.
    pub longest: Option<Parameter>,
    /// The length that a bond cannot reach.
    pub breaks_at: fn(&Values) -> Option<f64>,
    /// How many of the last parameters LAMMPS's command lacks.
    pub unspoken: usize,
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
        breaks_at: |_| None,
        unspoken: 0,
    };

    const fn has_own_code(&self) -> bool {
        true
    }

    /// Those of LAMMPS's command.
    pub fn lammps_parameters(&self) -> &'static [Parameter] {
        &self.parameters[..self.parameters.len() - self.unspoken]
    }
}

const TABLE: Description = Description {
    title: "Table",
    equation: "From a LAMMPS table file",
    parameters: &[ORDER, POINTS],
    lammps: "table",
    ..Description::USUAL
};

/// Of a series.
const fn coefficient(key: &'static str, label: &'static str, dimension: Dimension) -> Parameter {
    let k = Parameter::new(key, label, "A coefficient of the series").default(0.0).strength(dimension);
    k.range(Bound::Any, -100.0, 100.0)
}

const ENERGIES: [Parameter; 4] = [
    coefficient("k1", "k₁", Dimension::Energy),
    coefficient("k2", "k₂", Dimension::Energy),
    coefficient("k3", "k₃", Dimension::Energy),
    coefficient("k4", "k₄", Dimension::Energy),
];

/// With the terms of the second, the third and the fourth order in `x`.
#[inline(always)]
fn quartic<S: Scalar>(k: [S; 3], x: S) -> Bend<S> {
    let (rest, slope) = polynomial(&k, x);
    Bend { energy: x * x * rest, torque: -x * (S::of(2.0) * rest + x * slope) }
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

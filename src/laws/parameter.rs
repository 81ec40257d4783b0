//! The numbers that a law takes from a scene. Keys, checks, mixing and controls all follow from them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::base::error::{Result, require, require_not_negative, require_positive};
use crate::base::units::Dimension;

/// The laws of one family may share a key, if they give it the same default.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "gui"), allow(dead_code, reason = "only the window shows sliders"))]
pub(crate) struct Parameter {
    pub key: &'static str,
    pub label: &'static str,
    pub meaning: &'static str,
    pub dimension: Dimension,
    pub default: Fallback,
    pub bound: Bound,
    /// The ends of its slider.
    pub range: [f64; 2],
    /// Its value for unlike types that have no entry.
    pub mix: fn(&Mix) -> f64,
    /// Whether a law exerts no force once all such parameters are 0.
    pub is_strength: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fallback {
    Required,
    Number(f64),
    /// So many times `sigma`.
    Sigmas(f64),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bound {
    Any,
    Positive,
    NotNegative,
    /// A whole number.
    Count,
    Degrees,
}

pub(crate) const EPSILON: Parameter = Parameter::new("epsilon", "Strength ε", "The depth of the well, in ε")
    .default(1.0)
    .strength(Dimension::Energy)
    .range(Bound::NotNegative, 0.0, 3.0);
pub(crate) const SIGMA: Parameter = Parameter::new("sigma", "Diameter σ", "The size of a particle, in σ")
    .default(1.0)
    .length()
    .range(Bound::Positive, 0.5, 1.5);

impl Parameter {
    pub const fn new(key: &'static str, label: &'static str, meaning: &'static str) -> Self {
        let (default, bound, range) = (Fallback::Required, Bound::Any, [0.0, 1.0]);
        Self {
            key,
            label,
            meaning,
            dimension: Dimension::Number,
            default,
            bound,
            range,
            mix: mean,
            is_strength: false,
        }
    }

    pub const fn default(self, number: f64) -> Self {
        Self { default: Fallback::Number(number), ..self }
    }

    pub const fn range(self, bound: Bound, from: f64, to: f64) -> Self {
        Self { bound, range: [from, to], ..self }
    }

    pub const fn unit(self, dimension: Dimension) -> Self {
        Self { dimension, ..self }
    }

    pub const fn length(self) -> Self {
        Self { dimension: Dimension::Length, mix: as_length, ..self }
    }

    pub const fn strength(self, dimension: Dimension) -> Self {
        Self { dimension, mix: as_energy, is_strength: true, ..self }
    }

    /// `entry` is the scene key of the table that holds it.
    pub fn validate(&self, values: &Values, entry: &str) -> Result<()> {
        let (value, key) = (values.get(self), &format!("{entry}.{}", self.key));
        match self.bound {
            Bound::Any => Ok(()),
            Bound::Positive => require_positive(value, key),
            Bound::NotNegative | Bound::Count => require_not_negative(value, key),
            Bound::Degrees => {
                require((0.0..=180.0).contains(&value), key, "must lie between 0 and 180 degrees")
            }
        }
    }
}

/// Those that differ from their defaults, in the order of their keys.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Values(Cow<'static, [(&'static str, f64)]>);

impl Values {
    pub const fn of(sorted: &'static [(&'static str, f64)]) -> Self {
        Self(Cow::Borrowed(sorted))
    }

    pub fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|(key, _)| *key)
    }

    pub fn stated(&self, key: &str) -> Option<f64> {
        self.0.iter().find(|(own, _)| *own == key).map(|(_, value)| *value)
    }

    pub fn get(&self, parameter: &Parameter) -> f64 {
        self.stated(parameter.key).unwrap_or_else(|| match parameter.default {
            Fallback::Required => 0.0,
            Fallback::Number(number) => number,
            Fallback::Sigmas(factor) => factor * self.get(&SIGMA),
        })
    }

    pub fn set(&mut self, parameter: &Parameter, value: f64) {
        self.reset(parameter);
        if parameter.default != Fallback::Number(value) {
            let place = self.0.partition_point(|(key, _)| *key < parameter.key);
            self.0.to_mut().insert(place, (parameter.key, value));
        }
    }

    pub fn reset(&mut self, parameter: &Parameter) {
        self.0.to_mut().retain(|(key, _)| *key != parameter.key);
    }
}

impl<'a> FromIterator<(&'a Parameter, f64)> for Values {
    fn from_iter<I: IntoIterator<Item = (&'a Parameter, f64)>>(all: I) -> Self {
        let mut values = Self::default();
        all.into_iter().for_each(|(parameter, value)| values.set(parameter, value));
        values
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mixing {
    #[default]
    Geometric,
    Arithmetic,
    /// Only scripts have it, and they state each pair that it gives.
    #[serde(skip)]
    SixthPower,
}

impl Mixing {
    pub fn length(self, a: f64, b: f64) -> f64 {
        match self {
            _ if a == b => a,
            Self::Geometric => (a * b).sqrt(),
            Self::Arithmetic => 0.5 * (a + b),
            Self::SixthPower => (0.5 * (a.powi(6) + b.powi(6))).powf(1.0 / 6.0),
        }
    }

    /// The size of the mixture of two energies, whose particles have these diameters.
    pub fn energy(self, [a, b]: [f64; 2], [first, second]: [f64; 2]) -> f64 {
        let unlikeness = (first * second / self.length(first, second).powi(2)).powi(3);
        (a * b).abs().sqrt() * if self == Self::SixthPower { unlikeness } else { 1.0 }
    }
}

/// What a parameter of two unlike types is mixed from.
pub(crate) struct Mix<'a> {
    pub rule: Mixing,
    /// Those of each type with its like.
    pub like: [&'a Values; 2],
    /// The parameter itself, in those.
    pub own: [f64; 2],
}

fn mean(mix: &Mix) -> f64 {
    0.5 * (mix.own[0] + mix.own[1])
}

pub(crate) fn as_length(mix: &Mix) -> f64 {
    mix.rule.length(mix.own[0], mix.own[1])
}

fn as_energy(mix: &Mix) -> f64 {
    mix.rule.energy(mix.own, mix.like.map(|values| values.get(&SIGMA))).copysign(mean(mix))
}

//! `[[object]]`: walls and colloids. Every key is live, and objects can be added and deleted.

use std::path::PathBuf;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Component, Directors, require_direction};
use crate::base::error::{Result, require, require_not_negative, require_positive};
use crate::base::units::dimensions;

/// The most objects in a scene; a boundary file counts as one.
const MOST_OBJECTS: usize = 1000;
/// No coordinate or length may be larger, so that site numbers fit 32 bits.
const FARTHEST: f64 = 1e9;

/// A rigid set of sites that anchors the liquid on its faces. A shape ignores the lengths of other
/// shapes. A running model fills in `center`, and for a shape `radius` and `strength`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Object {
    pub shape: Option<Shape>,
    /// In place of `shape`: an open-Qmin boundary file, which brings its own anchoring, or a saved
    /// state that marks the sites of objects.
    pub file: Option<PathBuf>,
    /// The middle of the box by default; the origin for a wall; the mean site for a file.
    ///
    /// It is never wrapped into the box. A live change drags the object along the straight line
    /// to the new value, and stops at contact.
    pub center: Option<[f64; 3]>,
    /// By default a fifth of the shortest side, or for a cavity or capillary nearly half of it.
    pub radius: Option<f64>,
    /// The normal of a wall; the axis of a cylinder, capillary, spherocylinder or torus.
    pub axis: [f64; 3],
    /// Of a cylinder or capillary (endless if absent), or between the centres of a
    /// spherocylinder's caps (two radii if absent).
    pub length: Option<f64>,
    /// The layers of a wall.
    pub thickness: u32,
    /// Of a torus; a third of `radius` if absent.
    pub tube_radius: Option<f64>,

    pub anchoring: Anchoring,
    /// What oriented anchoring prefers.
    pub director: [f64; 3],
    /// In place of that, as formulas of the place relative to `center`.
    pub pattern: Option<[Component; 3]>,
    /// W, per face. 5 if absent, or what the file says.
    pub strength: Option<f64>,
    /// The order that the surface prefers; that of the scene's starting bulk if absent.
    pub order: Option<f64>,
    /// Weights the faces of a shape so that they add up to its smooth area.
    pub true_area: bool,

    /// Whether a move takes the field next to the object along, or leaves it in place.
    pub carry: bool,
    /// In sites per step.
    pub velocity: [f64; 3],
    pub oscillation: Option<Oscillation>,
    pub orbit: Option<Orbit>,
    pub waypoints: Option<Waypoints>,
    /// Lets the object follow the elastic force on it.
    pub free: bool,
    /// Of a free object, in sites per step and unit of force.
    pub mobility: f64,
}

dimensions!(Object {
    Length: center, radius, length, thickness, tube_radius, oscillation.amplitude, orbit.center, waypoints.points;
    Anchoring: strength;
    Other: velocity, mobility, waypoints.speed;
    Number: axis, director, pattern, order, oscillation.period, orbit.axis, orbit.period;
});

impl Default for Object {
    fn default() -> Self {
        Self {
            shape: None,
            file: None,
            center: None,
            radius: None,
            axis: [0.0, 0.0, 1.0],
            length: None,
            thickness: 1,
            tube_radius: None,
            anchoring: Anchoring::Homeotropic,
            director: [1.0, 0.0, 0.0],
            pattern: None,
            strength: None,
            order: None,
            true_area: false,
            carry: true,
            velocity: [0.0; 3],
            oscillation: None,
            orbit: None,
            waypoints: None,
            free: false,
            mobility: 0.005,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shape {
    Wall,
    Sphere,
    /// Everything outside a sphere.
    Cavity,
    Cylinder,
    /// Everything outside a cylinder.
    Capillary,
    Spherocylinder,
    Torus,
}

impl Shape {
    /// Whether it holds the liquid inside it.
    pub fn is_container(self) -> bool {
        matches!(self, Self::Cavity | Self::Capillary)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Anchoring {
    /// Along the surface's normal.
    Homeotropic,
    /// Along the object's `director`.
    Oriented,
    /// In any direction that lies in the surface.
    #[serde(alias = "degenerate_planar")]
    Planar,
}

/// A displacement of `amplitude sin(2π step / period)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Oscillation {
    pub amplitude: [f64; 3],
    /// In steps.
    pub period: f64,
}

/// A circle from where the object is, anticlockwise about `axis` through `center`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Orbit {
    pub center: [f64; 3],
    #[serde(default = "upwards")]
    pub axis: [f64; 3],
    /// In steps.
    pub period: f64,
}

fn upwards() -> [f64; 3] {
    [0.0, 0.0, 1.0]
}

/// Straight lines to each point in turn. Points outside the box lead across its sides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Waypoints {
    pub points: Vec<[f64; 3]>,
    /// In sites per step.
    pub speed: f64,
    /// Goes on from the last point to the first.
    #[serde(default)]
    pub repeat: bool,
}

pub(super) fn validate(objects: &[Object]) -> Result<()> {
    require(objects.len() <= MOST_OBJECTS, "object", format_args!("a scene holds at most {MOST_OBJECTS}"))?;
    (1..).zip(objects).try_for_each(|(number, object)| {
        let key = |name: &str| format!("object.{number}.{name}");
        require(
            object.shape.is_some() != object.file.is_some(),
            &format!("object.{number}"),
            "needs either `shape` or `file`",
        )?;
        object.validate_body(&key)?;
        object.validate_motion(&key)
    })
}

impl Object {
    pub const USUAL_STRENGTH: f64 = 5.0;
    /// In sites per step. Faster than this, a field has no chance to follow.
    pub const TOP_SPEED: f64 = 8.0;

    /// Without the keys that move it.
    pub fn at_rest(&self) -> Self {
        Self {
            velocity: [0.0; 3],
            oscillation: None,
            orbit: None,
            waypoints: None,
            free: false,
            ..self.clone()
        }
    }

    /// Whether its keys ask it to move.
    pub fn is_driven(&self) -> bool {
        self.velocity != [0.0; 3]
            || self.free
            || self.oscillation.is_some()
            || self.orbit.is_some()
            || self.waypoints.is_some()
    }

    /// Whether it meets itself across the box.
    pub fn is_endless(&self) -> bool {
        let is_tube = matches!(self.shape, Some(Shape::Cylinder | Shape::Capillary));
        self.shape == Some(Shape::Wall) || (is_tube && self.length.is_none())
    }

    fn validate_body(&self, key: &dyn Fn(&str) -> String) -> Result<()> {
        self.center.map_or(Ok(()), |center| require_near(center, &key("center")))?;
        let lengths = [("radius", self.radius), ("length", self.length), ("tube_radius", self.tube_radius)];
        for (name, length) in lengths.into_iter().filter_map(|(name, length)| Some((name, length?))) {
            require_positive(length, &key(name))?;
            require_near([length; 3], &key(name))?;
        }
        require(self.thickness > 0, &key("thickness"), "must be at least 1")?;
        require_direction(self.axis, &key("axis"))?;
        require_direction(self.director, &key("director"))?;
        self.pattern.iter().try_for_each(|parts| Directors::parse(parts, &key("pattern")).map(drop))?;
        require_not_negative(self.strength.unwrap_or(0.0), &key("strength"))?;
        let order_fits = self.order.is_none_or(|order| (0.0..=1.0).contains(&order));
        require(order_fits, &key("order"), "must lie between 0 and 1")?;
        require(
            !self.is_endless() || self.axis.iter().filter(|&&part| part != 0.0).count() == 1,
            &key("axis"),
            "must lie along x, y or z, so that the endless shape meets itself across the box",
        )?;
        if self.file.is_some() {
            let own = "a boundary file brings its own anchoring; only `strength` can be overridden";
            require(self.anchoring == Self::default().anchoring, &key("anchoring"), own)?;
            require(self.order.is_none(), &key("order"), own)?;
            require(!self.true_area, &key("true_area"), "a boundary file has no smooth surface to go by")?;
        }
        Ok(())
    }

    fn validate_motion(&self, key: &dyn Fn(&str) -> String) -> Result<()> {
        let slow = |speed: f64, name: &str| {
            let message = format!("would move the object by more than {} sites in a step", Self::TOP_SPEED);
            require(speed <= Self::TOP_SPEED, &key(name), message)
        };
        slow(DVec3::from(self.velocity).length(), "velocity")?;
        require_not_negative(self.mobility, &key("mobility"))?;
        if let Some(Oscillation { amplitude, period }) = self.oscillation {
            require_positive(period, &key("oscillation.period"))?;
            slow(std::f64::consts::TAU * DVec3::from(amplitude).length() / period, "oscillation")?;
        }
        if let Some(Orbit { center, axis, period }) = self.orbit {
            require_positive(period, &key("orbit.period"))?;
            require_direction(axis, &key("orbit.axis"))?;
            require_near(center, &key("orbit.center"))?;
        }
        if let Some(Waypoints { points, speed, .. }) = &self.waypoints {
            require(!points.is_empty(), &key("waypoints.points"), "needs at least one point")?;
            points.iter().try_for_each(|&point| require_near(point, &key("waypoints.points")))?;
            require_positive(*speed, &key("waypoints.speed"))?;
            slow(*speed, "waypoints.speed")?;
        }
        Ok(())
    }
}

fn require_near(point: [f64; 3], key: &str) -> Result<()> {
    require(
        point.iter().all(|x| x.abs() <= FARTHEST),
        key,
        format_args!("must stay within {FARTHEST:e} sites"),
    )
}

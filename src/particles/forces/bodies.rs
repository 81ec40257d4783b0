//! The constants of the inner walls, and after them those of the groups that have a velocity.

use std::f64::consts::PI;

use glam::DVec3;

use super::outside::Effects;
use crate::base::error::{Result, require};
use crate::base::vector::Vector;
use crate::laws::dynamics::body::{Body, BodyState};
use crate::laws::dynamics::verlet::Friction;
use crate::particles::space::Space;
use crate::scene::Settings;
use crate::scene::particles::{Integrator, Wall, WallShape};
use crate::scene::touch::Point;
use crate::system::System;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Bodies {
    pub all: Vec<Body<f64>>,
    /// The diameter of each wall's own particles, or 0.
    pub grains: Vec<f64>,
    pub effects: Effects,
    /// A GPU tallies in integers, with so many to one unit of force or energy.
    pub resolution: f64,
}

/// In sides of the box from its centre, and within it.
pub(crate) fn place_of(point: Option<Point>, system: &System, space: &Space) -> Vector<f64> {
    let place = point.map_or(DVec3::ZERO, |point| (point.0 - system.center()) / space.size) * space.axes();
    Vector::of((place - place.round() * space.periodic()).clamp(DVec3::splat(-0.5), DVec3::splat(0.5)))
}

impl Bodies {
    /// `diameters` are by type, and `diameter` is the smallest.
    pub fn new(
        settings: &Settings,
        system: &System,
        space: &Space,
        diameters: &[f64],
        diameter: f64,
    ) -> Result<Self> {
        let (dynamics, stiffness) = (&settings.dynamics, settings.simulation_box.wall_stiffness);
        let dt = if dynamics.integrator == Integrator::Fire { 0.0 } else { dynamics.dt };
        let forgetting = |time: f64| if dt > 0.0 { 1.0 - (-dt / time).exp() } else { 1.0 };
        let require_slow = |speed: f64, key: &str| {
            require(speed * dynamics.dt <= diameter, key, "would go farther than a diameter in one time step")
        };
        let mut bodies = Self { resolution: 2f64.powi(32) / (stiffness * diameter), ..Self::default() };
        let units = system.units;
        for (number, wall) in (1..).zip(&settings.wall) {
            let key = |name: &str| format!("wall.{number}.{name}");
            let grain = wall.kind.map_or(Some(&0.0), |kind| diameters.get(kind as usize - 1));
            let types = diameters.len();
            require(grain.is_some(), &key("type"), format_args!("the system has only {types} type(s)"))?;
            let (grain, across) = (*grain.unwrap_or(&0.0), wall.across(space.dimension));
            let slide = wall.slide.0 * space.axes();
            require_fit(wall, space, [diameter, grain], key)?;
            require_slow(slide.length(), &key("slide"))?;
            require_slow(wall.spin.abs() * wall.half_width(), &key("spin"))?;

            let grips = wall.kind.is_none() && (slide != DVec3::ZERO || wall.spin != 0.0);
            let temperature = wall.temperature.or(grips.then(|| dynamics.temperature.unwrap_or(1.0)));
            let friction = temperature.map(|temperature| {
                Friction::new(
                    (-dt / wall.damping).exp(),
                    temperature * units.boltz(),
                    Vector::of(space.axes()),
                )
            });
            let mut body = Body {
                number: f64::from(number),
                across: Vector::of(across),
                radius: wall.half_width(),
                side: if wall.hollow { -1.0 } else { 1.0 },
                stiffness,
                layer: if wall.kind.is_some() { -wall.half_width() } else { diameter },
                friction: friction.unwrap_or_default(),
                slide: Vector::of(slide),
                spin: Vector::of(DVec3::AXES[wall.axis() as usize] * wall.spin),
                goal: place_of(wall.goal, system, space),
                speed: wall.goal.map_or(0.0, |_| wall.speed.min(diameter / dynamics.dt)),
                dt,
                forgetting: forgetting(wall.averaging),
                ..Body::default()
            };
            if wall.free {
                let sheet = area(&body, space) / diameter.powi(space.dimension as i32 - 1);
                let mass = wall.mass.unwrap_or(sheet * system.masses.iter().copied().fold(0.0, f64::max));
                let gravity = DVec3::from_array(std::array::from_fn(|axis| {
                    settings.simulation_box.gravity.get(axis).copied().unwrap_or(0.0)
                }));
                // Its springs would swing it faster than the steps can follow.
                let least = 2.0 * sheet * stiffness * dt * dt * units.ftm2v();
                let why =
                    format_args!("must be at least {least:.3} for a wall of this size and this time step");
                require(mass >= least || wall.mass.is_none(), &key("mass"), why)?;
                let (mass, load) = (mass * units.mvv2e(), wall.load / units.nktv2p());
                body.inverse_mass = mass.recip();
                body.acceleration = Vector::of((gravity - load * area(&body, space) / mass) * across);
                require_slow(body.acceleration.length() * dynamics.dt, &key("load"))?;
            }
            let holds = if temperature.is_some() || wall.kind.is_some() { space.axes() } else { across };
            bodies.effects.held += holds;
            bodies.effects.stirred += holds;
            bodies.effects.driven += slide.abs() + across * wall.spin.abs();
            bodies.all.push(body);
            bodies.grains.push(grain);
        }
        for (number, group) in (1..).zip(&dynamics.groups) {
            let Some(slide) = group.velocity.map(|velocity| velocity.0 * space.axes()) else { continue };
            require_slow(slide.length(), &format!("dynamics.groups.{number}.velocity"))?;
            bodies.effects.driven += slide.abs();
            bodies.all.push(Body {
                number: bodies.all.len() as f64 + 1.0,
                radius: -1.0,
                side: 1.0,
                slide: Vector::of(slide),
                dt,
                forgetting: forgetting(Wall::default().averaging),
                ..Body::default()
            });
        }
        let is_upright = bodies.all.is_empty() || space.slopes == DVec3::ZERO;
        require(is_upright, "box.tilt", "cannot go with inner walls or a group's velocity")?;
        Ok(bodies)
    }

    pub fn any(&self) -> bool {
        !self.all.is_empty()
    }

    /// Whether they take the same stages, and mean the same to thermostats.
    pub fn act_like(&self, other: &Self) -> bool {
        let kind = |all: &Self| {
            let axes = [all.effects.held, all.effects.driven].map(|axes| axes.cmpgt(DVec3::ZERO));
            (all.all.len(), all.have_friction(), axes)
        };
        kind(self) == kind(other)
    }

    pub fn have_friction(&self) -> bool {
        self.all.iter().any(|body| body.friction.loss > 0.0)
    }

    pub fn walls(&self) -> &[Body<f64>] {
        &self.all[..self.grains.len()]
    }

    /// From the centre of a wall to as far as other particles come: less than its radius, if it is hollow.
    pub fn extent(&self, wall: usize) -> f64 {
        self.all[wall].radius + self.all[wall].side * self.grains[wall]
    }

    /// How far a particle at this offset from the centre of the box could go before it meets each wall.
    pub fn clearances(
        &self,
        states: &[BodyState<f64>],
        space: &Space,
        offset: DVec3,
    ) -> impl Iterator<Item = f64> {
        let (cell, walls) = (space.geometry::<f64>(), self.all.iter().zip(states).zip(&self.grains));
        walls.map(move |((body, state), grain)| {
            body.bearing(&cell, state.place, Vector::of(offset)).clearance - grain
        })
    }
}

/// Of one face of a plane, or of the whole surface of another shape. In two dimensions it is a length.
pub(crate) fn area(body: &Body<f64>, space: &Space) -> f64 {
    let across = body.across.wide();
    let along = DVec3::select((space.axes() - across).cmpgt(DVec3::ZERO), space.size, DVec3::ONE);
    let around = [1.0, 2.0 * PI * body.radius, 4.0 * PI * body.radius.powi(2)];
    along.element_product() * around[across.element_sum() as usize - 1]
}

fn require_fit(
    wall: &Wall,
    space: &Space,
    [diameter, grain]: [f64; 2],
    key: impl Fn(&str) -> String,
) -> Result<()> {
    let (is_plane, across) = (wall.shape == WallShape::Plane, wall.across(space.dimension));
    let is_upright = space.dimension == 3 || (wall.axis() as usize == 2) != is_plane;
    let why = if is_plane { "a flat system has no z" } else { "must be z in a flat system" };
    require(is_upright, &key("axis"), why)?;
    let slide = wall.slide.0 * space.axes();
    require(slide * across == DVec3::ZERO, &key("slide"), "must lie along the surface; `goal` moves a wall")?;
    let stays = wall.kind.is_none() || slide * space.periodic() == slide;
    require(stays, &key("slide"), "a wall of particles can slide only along periodic sides")?;
    let (name, scale) = if is_plane { ("thickness", 2.0) } else { ("radius", 1.0) };
    let periods = DVec3::select((across * space.periodic()).cmpgt(DVec3::ZERO), space.size, DVec3::INFINITY);
    let [least, most] = [(0.6 * grain).max(0.1 * diameter), 0.5 * periods.min_element() - 0.6 * grain];
    let why = format_args!("must be at least {:.3} for these particles", scale * least);
    require(wall.half_width() >= least, &key(name), why)?;
    require(wall.half_width() < (space.size * space.axes()).length(), &key(name), "is larger than the box")?;
    let why = format_args!("must be below {:.3}, or the wall meets its periodic image", scale * most);
    require(wall.half_width() < most, &key(name), why)
}

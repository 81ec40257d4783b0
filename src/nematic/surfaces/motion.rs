//! Where an object's keys want it to be, step by step.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::scene::nematic::{Object, Waypoints};

/// The fastest that a free object drifts, in sites per step, so that the field keeps up.
const FASTEST_DRIFT: f64 = 0.02;

/// A base point that travels, and the oscillation and the orbit on top of it.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Motion {
    base: DVec3,
    /// Steps since the oscillation and the orbit began.
    clock: u64,
    /// The next waypoint.
    leg: usize,
    /// The velocity that the elastic force gives a free object.
    drift: DVec3,
}

impl Motion {
    pub fn starting_at(center: DVec3) -> Self {
        Self { base: center, clock: 0, leg: 0, drift: DVec3::ZERO }
    }

    /// After a live change from `old` to `new` keys that has left the object at `center`.
    pub fn continued(self, old: &Object, new: &Object, center: DVec3) -> Self {
        let same_cycle =
            (&old.oscillation, &old.orbit, old.center) == (&new.oscillation, &new.orbit, new.center);
        let same_path = old.waypoints.as_ref().map(|path| &path.points)
            == new.waypoints.as_ref().map(|path| &path.points);
        Self {
            leg: if same_path { self.leg } else { 0 },
            drift: if new.free { self.drift } else { DVec3::ZERO },
            ..if same_cycle { self } else { Self::starting_at(center) }
        }
    }

    /// Whether an object near `center` can have this motion. Contact may hold it a cycle behind.
    pub fn suits(&self, keys: &Object, center: DVec3) -> bool {
        let swing = keys.oscillation.as_ref().map_or(0.0, |it| DVec3::from(it.amplitude).length());
        let radius = keys.orbit.as_ref().map_or(0.0, |orbit| center.distance(orbit.center.into()));
        self.drift.length() <= 2.0 * FASTEST_DRIFT
            && self.base.distance(center) <= 4.0 * (swing + radius + Object::TOP_SPEED)
    }

    pub fn is_under_way(&self, keys: &Object) -> bool {
        let arrived =
            keys.waypoints.as_ref().is_some_and(|path| !path.repeat && self.leg >= path.points.len());
        match arrived {
            true => Object { waypoints: None, ..keys.clone() }.is_driven(),
            false => keys.is_driven(),
        }
    }

    pub fn follow(&mut self, keys: &Object, force: DVec3) {
        self.drift = (force * keys.mobility).clamp_length_max(FASTEST_DRIFT);
    }

    /// One step later, if nothing is in the way.
    pub fn advanced(mut self, keys: &Object) -> Self {
        self.clock += 1;
        self.base += DVec3::from(keys.velocity) + self.drift;
        if let Some(Waypoints { points, speed, repeat }) = &keys.waypoints {
            self.leg = if *repeat { self.leg % points.len() } else { self.leg };
            if let Some(point) = points.get(self.leg).map(|&point| DVec3::from(point)) {
                let arrives = self.base.distance(point) <= *speed;
                self.base = if arrives { point } else { self.base.move_towards(point, *speed) };
                self.leg += usize::from(arrives);
            }
        }
        self
    }

    /// One step later for an object that is held up at contact, having moved by `moved`.
    pub fn held_up(self, keys: &Object, moved: DVec3) -> Self {
        let cyclic = keys.oscillation.is_some() || keys.orbit.is_some();
        // An orbit waits, lest the object cut across it once its goal has passed the obstacle.
        let clock = self.clock + u64::from(keys.orbit.is_none());
        Self { clock, base: if cyclic { self.base } else { self.base + moved }, ..self }
    }

    pub fn goal(&self, keys: &Object) -> DVec3 {
        let angle = |period: f64| TAU * (self.clock as f64 / period).fract();
        let mut goal = self.base;
        if let Some(orbit) = &keys.orbit {
            let (center, axis) = (DVec3::from(orbit.center), DVec3::from(orbit.axis).normalize());
            goal = center + (goal - center).rotate_axis(axis, angle(orbit.period));
        }
        if let Some(oscillation) = &keys.oscillation {
            goal += DVec3::from(oscillation.amplitude) * angle(oscillation.period).sin();
        }
        goal
    }
}

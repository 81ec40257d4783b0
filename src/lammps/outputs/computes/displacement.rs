//! Computes that compare each atom with what it was when they were defined.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::kept::Kept;
use super::moments::Body;
use crate::base::error::Result;
use crate::lammps::{Array, Group, Look, Script, Shape, Values, Words};
use crate::system::System;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Measure {
    Msd,
    NonGaussian,
    Vacf,
    /// `displace/atom`.
    Each,
}

impl Measure {
    pub(super) fn shape(self) -> Shape {
        match self {
            Self::Each => Shape::of_atoms(4),
            Self::NonGaussian => Shape::of_numbers(vec![false; 3]),
            _ => Shape::of_numbers(vec![false; 4]),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Displacement {
    measure: Measure,
    /// The group whose centre of mass positions are taken from.
    frame: Option<Group>,
    origins: Kept,
}

impl Displacement {
    pub(super) fn read(measure: Measure, script: &Script, words: &mut Words, group: Group) -> Result<Self> {
        let mut own = Self { measure, frame: None, origins: Kept::default() };
        while let Some(keyword) = words.optional() {
            match (keyword, measure) {
                ("com", Measure::Msd | Measure::NonGaussian) => {
                    own.frame = words.flag(keyword)?.then_some(group)
                }
                ("average", Measure::Msd) => _ = words.choice(keyword, &["no"])?,
                _ => return Err(words.unsupported(keyword)),
            }
        }
        own.adopt(&script.world.system);
        Ok(own)
    }

    /// Each atom's origin and its present value. For a new atom they are the same.
    fn pairs<'a>(&'a self, system: &'a System) -> impl Iterator<Item = (DVec3, DVec3)> {
        let centre = self.frame.map_or(DVec3::ZERO, |group| Body::of(system, group).centre());
        system.particles.iter().zip(self.origins.rows(system)).map(move |(atom, origin)| {
            let now = if self.measure == Measure::Vacf { atom.velocity } else { atom.position - centre };
            (origin.and_then(<[f64]>::first_chunk).map_or(now, |&origin| DVec3::from_array(origin)), now)
        })
    }

    pub(super) fn adopt(&mut self, system: &System) {
        let origins = Array::new(3, self.pairs(system).flat_map(|(origin, _)| origin.to_array()));
        self.origins = Kept::new(system, origins);
    }

    /// Those of `displace/atom`.
    pub(super) fn atom_origins(&self, system: &System) -> Option<Vec<DVec3>> {
        (self.measure == Measure::Each).then(|| self.pairs(system).map(|(origin, _)| origin).collect())
    }

    pub(super) fn values(&self, look: &Look, group: Group) -> Result<Values> {
        let system = &*look.atoms()?.system;
        let members = group.members(system);
        let mean = |term: fn(DVec3, DVec3) -> DVec3| {
            let terms = self.pairs(system).zip(&members).filter(|(_, is_in)| **is_in);
            terms.map(|((origin, now), _)| term(origin, now)).sum::<DVec3>()
                / group.count(system).max(1) as f64
        };
        let with_sum = |parts: DVec3| Values::of_vector(parts.extend(parts.element_sum()).to_array());
        Ok(match self.measure {
            Measure::Msd => with_sum(mean(|origin, now| (now - origin) * (now - origin))),
            Measure::Vacf => with_sum(mean(|origin, now| origin * now)),
            Measure::NonGaussian => {
                let powers = |origin: DVec3, now| {
                    DVec3::new(origin.distance_squared(now), origin.distance_squared(now).powi(2), 0.0)
                };
                let DVec3 { x: second, y: fourth, .. } = mean(powers);
                Values::of_vector([second, fourth, 0.6 * fourth / (second * second) - 1.0])
            }
            Measure::Each => {
                let way = |((origin, now), &is_in): ((DVec3, DVec3), _)| {
                    if is_in { now - origin } else { DVec3::ZERO }
                };
                let ways = self.pairs(system).zip(&members).map(way);
                Values::of_each(4, ways.flat_map(|way| way.extend(way.length()).to_array()))
            }
        })
    }
}

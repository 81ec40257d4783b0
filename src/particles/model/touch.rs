//! The actions of the mouse tools.

use std::sync::Arc;

use glam::DVec3;

use super::ParticleModel;
use crate::base::error::{Error, Result, require, require_positive};
use crate::particles::hands::{Ball, Dab, Grip, Hands, Tether};
use crate::particles::setup::Setup;
use crate::scene::particles::Integrator;
use crate::scene::touch::{Choice, Heat, Pull, Retype};

impl ParticleModel {
    /// Unlike other changes, this one is booked as heat.
    pub(super) fn heat(&mut self, heat: &Heat) -> Result<()> {
        heat.validate()?;
        let moves = self.setup.integrator != Integrator::Fire;
        require(moves, "heat", "a minimisation has no temperature; choose another integrator")?;
        let dab = Dab {
            ball: heat.ball()?.map_or(Ball::EVERYWHERE, |ball| self.ball(ball)),
            keep: (1.0 - heat.share).sqrt(),
            spread: ((heat.share * heat.temperature).sqrt() * self.setup.space.axes()).into(),
            seed: self.setup.method.seed,
            number: self.place.hands.dabs,
        };
        let before = self.books()?;
        self.backend.brush(&dab)?;
        self.place.hands.dabs += 1;
        let sums = self.backend.measure()?;
        self.ledger = (before.after_heating(&self.setup, &self.space(), &sums), self.backend.globals().heat);
        Ok(())
    }

    pub(super) fn pin(&mut self, choice: &Choice) -> Result<()> {
        let mut pinned = self.ids(choice, "pin")?;
        pinned.extend(&self.place.hands.pinned);
        pinned.sort();
        pinned.dedup();
        self.hold(Hands { pinned, ..self.place.hands.clone() })
    }

    pub(super) fn unpin(&mut self, choice: &Choice) -> Result<()> {
        let (freed, mut hands) = (self.ids(choice, "unpin")?, self.place.hands.clone());
        hands.pinned.retain(|id| freed.binary_search(id).is_err());
        self.hold(hands)
    }

    pub(super) fn pull(&mut self, pull: &Pull) -> Result<()> {
        let particle = &self.system.particles[self.index_of(pull.id, "pull")?];
        require_positive(pull.stiffness, "pull.stiffness")?;
        // An oscillation then takes 25 steps, and no step is longer than 3/8 of a diameter.
        let stiffest = self.system.mass(particle) / (4.0 * self.setup.method.dt).powi(2);
        require(
            pull.stiffness <= stiffest,
            "pull.stiffness",
            format_args!("can be at most {stiffest:.1} with this mass and time step"),
        )?;
        let space = self.space();
        let place = (pull.to.0 - self.system.center()) / space.size * space.axes();
        // Beyond a wall the spring would drag the particle through it.
        let place =
            DVec3::select(space.walls.into(), place.clamp(DVec3::splat(-0.5), DVec3::splat(0.5)), place);
        let grip = Grip { id: pull.id, place: place.into(), stiffness: pull.stiffness };
        if self.setup.holds.tether.is_none() || self.setup.integrator == Integrator::Fire {
            return self.hold(Hands { grip: Some(grip), ..self.place.hands.clone() });
        }
        // A drag moves the spring with every frame, which must not cost a search for neighbours.
        let mut setup = Setup::clone(&self.setup);
        setup.holds.tether = Tether::new(&grip, &self.system, setup.diameter, setup.method.dt);
        (self.setup, self.place.hands.grip) = (Arc::new(setup), Some(grip));
        self.backend.move_tether(self.setup.clone());
        Ok(())
    }

    pub(super) fn release(&mut self) -> Result<()> {
        self.hold(Hands { grip: None, ..self.place.hands.clone() })
    }

    pub(super) fn delete(&mut self, choice: &Choice) -> Result<()> {
        let ids = self.ids(choice, "delete_particles")?;
        require(ids.len() < self.setup.count, "delete_particles", "the last particle cannot be deleted")?;
        if ids.is_empty() {
            return Ok(());
        }
        let (mut hands, stays) = (self.place.hands.clone(), |id: &u64| ids.binary_search(id).is_err());
        hands.pinned.retain(stays);
        hands.grip = hands.grip.filter(|grip| stays(&grip.id));
        self.with_hands(hands, |model| {
            model.edit_particles(|system, _| {
                system.retain(|particle| stays(&particle.id));
                Ok(())
            })
        })
    }

    pub(super) fn retype(&mut self, retype: &Retype) -> Result<()> {
        let kind = self.kind(retype.kind, "retype")?;
        let mut chosen = self.indices(&retype.choice(), "retype")?;
        chosen.retain(|&index| self.system.particles[index].kind != kind);
        if chosen.is_empty() {
            return Ok(());
        }
        self.edit_particles(|system, _| {
            chosen.iter().for_each(|&index| system.particles[index].kind = kind);
            Ok(())
        })
    }

    /// Goes on with other pins or another spring.
    fn hold(&mut self, hands: Hands) -> Result<()> {
        if hands == self.place.hands {
            return Ok(());
        }
        self.with_hands(hands, |model| model.add_velocity(DVec3::ZERO))
    }

    /// Makes a change under other hands, and takes the old ones back if it is refused.
    pub(super) fn with_hands(
        &mut self,
        hands: Hands,
        change: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let old = std::mem::replace(&mut self.place.hands, hands);
        change(self).inspect_err(|_| self.place.hands = old)
    }

    /// From the scene's coordinates.
    fn ball(&self, (center, radius): (DVec3, f64)) -> Ball {
        Ball { center: ((center - self.system.center()) * self.setup.space.axes()).into(), radius }
    }

    fn index_of(&self, id: u64, action: &str) -> Result<usize> {
        let missing = || Error::key(format!("{action}.id"), format!("there is no particle {id}"));
        self.system.index_of(id).ok_or_else(missing)
    }

    /// A type as users count, counted from 0.
    pub(super) fn kind(&self, number: u32, action: &str) -> Result<u32> {
        let types = self.system.masses.len();
        let exists = (1..=types).contains(&(number as usize));
        require(exists, &format!("{action}.type"), format_args!("the system has only {types} type(s)"))?;
        Ok(number - 1)
    }

    /// Rising.
    fn indices(&mut self, choice: &Choice, action: &str) -> Result<Vec<usize>> {
        let index = choice.id.map(|id| self.index_of(id, action)).transpose()?;
        require(index.and(choice.nearest).is_none(), action, "takes `id` or `nearest`, not both")?;
        let near = choice.nearest.map(|point| self.ball((point.0, 0.0)).center.into());
        let index = near.map(|point| self.nearest(point)).transpose()?.or(index);
        let kind = choice.kind.map(|number| self.kind(number, action)).transpose()?;
        let mut indices: Vec<usize> = match choice.ball(action)?.map(|ball| self.ball(ball)) {
            Some(ball) => self.backend.find(ball, None)?.iter().map(|found| found.index as usize).collect(),
            None => index.map_or(0..self.setup.count, |index| index..index + 1).collect(),
        };
        indices.retain(|&other| {
            index.is_none_or(|index| index == other)
                && kind.is_none_or(|kind| kind == self.system.particles[other].kind)
        });
        indices.sort();
        Ok(indices)
    }

    /// Rising.
    fn ids(&mut self, choice: &Choice, action: &str) -> Result<Vec<u64>> {
        Ok(self.indices(choice, action)?.into_iter().map(|index| self.system.particles[index].id).collect())
    }
}

//! The actions of the mouse tools.

use std::sync::Arc;

use glam::DVec3;

use super::ParticleModel;
use crate::base::error::{Error, Result, require, require_positive};
use crate::base::vector::Vector;
use crate::laws::brush::{Ball, Brush};
use crate::particles::forces::outside::{Given, Grip, OutsideForces};
use crate::particles::measures::ledger::Ledger;
use crate::particles::placing::Room;
use crate::scene::touch::{Choice, Heat, Pull, Retype};
use crate::system::columns::PINNED;

impl ParticleModel {
    /// Unlike other changes, this one is booked as heat.
    pub(super) async fn heat(&mut self, heat: &Heat) -> Result<()> {
        heat.validate()?;
        let moves = !self.setup.integration.minimises();
        require(moves, "heat", "a minimisation has no temperature; choose another integrator")?;
        let brush = Brush {
            ball: heat.ball()?.map_or(Ball::everywhere(), |ball| self.ball(ball)),
            keep: (1.0 - heat.share).sqrt(),
            shift: Vector::default(),
            spread: Vector::of(
                (heat.share * heat.temperature * self.system.units.boltz()).sqrt() * self.setup.space.axes(),
            ),
        };
        self.booked_as(Ledger::after_heating, async |model| {
            model.finish_step().await?;
            model.backend.brush(brush, model.environment.interventions.strokes).await?;
            model.environment.interventions.strokes += 1;
            Ok(())
        })
        .await
    }

    pub(super) async fn pin(&mut self, choice: &Choice) -> Result<()> {
        let mut pinned = self.indices(choice, "pin").await?;
        pinned.extend(self.system.columns.marked(PINNED));
        pinned.sort();
        pinned.dedup();
        self.set_pins(pinned).await
    }

    pub(super) async fn unpin(&mut self, choice: &Choice) -> Result<()> {
        let freed = self.indices(choice, "unpin").await?;
        self.set_pins(
            self.system.columns.marked(PINNED).filter(|index| freed.binary_search(index).is_err()).collect(),
        )
        .await
    }

    async fn set_pins(&mut self, pinned: Vec<usize>) -> Result<()> {
        if self.system.columns.marked(PINNED).eq(pinned.iter().copied()) {
            return Ok(());
        }
        self.intervene(async |model| {
            Arc::make_mut(&mut model.system).columns.mark(PINNED, model.setup.count, pinned);
            model.add_velocity(DVec3::ZERO).await
        })
        .await
    }

    pub(super) async fn pull(&mut self, pull: &Pull) -> Result<()> {
        let particle = &self.system.particles[self.index_of(pull.id, "pull")?];
        require_positive(pull.stiffness, "pull.stiffness")?;
        // An oscillation then takes 25 steps, and no step is longer than 3/8 of a diameter.
        let stiffest = self.system.inertia(particle) / (4.0 * self.setup.integration.dt).powi(2);
        require(
            pull.stiffness <= stiffest,
            "pull.stiffness",
            format_args!("can be at most {stiffest:.1} with this mass and time step"),
        )?;
        let space = self.space();
        let place = space.cell().in_edges(pull.to.0 - self.system.center()) * space.axes();
        // Beyond a wall the spring would drag the particle through it.
        let place =
            DVec3::select(space.walls.into(), place.clamp(DVec3::splat(-0.5), DVec3::splat(0.5)), place);
        let grip = Grip { id: pull.id, place: place.into(), stiffness: pull.stiffness };
        let is_dragged = self.environment.interventions.grip.is_some_and(|old| old.id == grip.id);
        if !is_dragged || self.setup.integration.minimises() {
            return self.set_grip(Some(grip)).await;
        }
        // A drag moves the spring with every frame, which must not cost a search for neighbours.
        let (settings, system, diameter) = (&self.settings, &self.system, self.setup.diameter);
        let outside =
            OutsideForces::new(&Given { settings, space: &space, system, grip: Some(grip), diameter });
        self.amend(|setup| setup.outside = outside)?;
        self.environment.interventions.grip = Some(grip);
        Ok(())
    }

    pub(super) async fn set_grip(&mut self, grip: Option<Grip>) -> Result<()> {
        if grip == self.environment.interventions.grip {
            return Ok(());
        }
        self.intervene(async |model| {
            model.environment.interventions.grip = grip;
            model.add_velocity(DVec3::ZERO).await
        })
        .await
    }

    pub(super) async fn delete(&mut self, choice: &Choice) -> Result<()> {
        let indices = self.indices(choice, "delete_particles").await?;
        let ids: Vec<u64> = indices.into_iter().map(|index| self.system.particles[index].id).collect();
        if ids.is_empty() {
            return Ok(());
        }
        let stays = |id: &u64| ids.binary_search(id).is_err();
        self.intervene(async |model| {
            model.environment.interventions.grip.take_if(|grip| !stays(&grip.id));
            model
                .edit_particles(|system, _| {
                    system.retain(|particle| stays(&particle.id));
                    Ok(())
                })
                .await
        })
        .await
    }

    pub(super) async fn retype(&mut self, retype: &Retype) -> Result<()> {
        let kind = self.kind(retype.kind, "retype")?;
        let mut chosen = self.indices(&retype.choice(), "retype").await?;
        chosen.retain(|&index| self.system.particles[index].kind != kind);
        if chosen.is_empty() {
            return Ok(());
        }
        self.edit_particles(|system, _| {
            chosen.iter().for_each(|&index| system.particles[index].kind = kind);
            Ok(())
        })
        .await
    }

    /// Makes a change to the interventions or the columns, and takes the old ones back if it is refused.
    pub(super) async fn intervene(
        &mut self,
        change: impl AsyncFnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (interventions, columns) = (self.environment.interventions, self.system.columns.clone());
        change(self).await.inspect_err(|_| {
            self.environment.interventions = interventions;
            Arc::make_mut(&mut self.system).columns = columns;
        })
    }

    /// From the scene's coordinates.
    fn ball(&self, (center, radius): (DVec3, f64)) -> Ball<f64> {
        Ball { center: Vector::of((center - self.system.center()) * self.setup.space.axes()), radius }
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
    pub(super) async fn indices(&mut self, choice: &Choice, action: &str) -> Result<Vec<usize>> {
        let index = choice.id.map(|id| self.index_of(id, action)).transpose()?;
        require(index.and(choice.nearest).is_none(), action, "takes `id` or `nearest`, not both")?;
        let near = choice.nearest.map(|point| self.ball((point.0, 0.0)).center.wide());
        let index = match near {
            Some(point) => self.nearest(point).await?,
            None => index,
        };
        let kind = choice.kind.map(|number| self.kind(number, action)).transpose()?;
        let mut indices: Vec<usize> = match choice.ball(action)?.map(|ball| self.ball(ball)) {
            Some(ball) => {
                self.backend.find(ball, None).await?.iter().map(|found| found.index as usize).collect()
            }
            None => index.map_or(0..self.setup.count, |index| index..index + 1).collect(),
        };
        indices.retain(|&other| {
            index.is_none_or(|index| index == other)
                && kind.is_none_or(|kind| kind == self.system.particles[other].kind)
        });
        if let Some(is_member) = choice.members.as_ref().map(|ranges| self.system.are_among(ranges)) {
            indices.retain(|&index| is_member[index]);
        }
        if let Some(zone) = &choice.zone {
            let ((system, _), space) = (self.present().await?, self.space());
            let room =
                Room { zone: Some(zone), ..Room::whole(system.cell(), space, &self.setup.bodies, &[]) };
            indices.retain(|&index| room.is_in_zone(system.particles[index].position));
        }
        indices.sort();
        Ok(indices)
    }
}

//! A run that can go back: the commands that it was given, and copies of it along the way.
//!
//! Runs are reproducible, so any earlier step is a copy from before it and a replay from there.

mod course;
mod inputs;
mod keyframes;
#[cfg(any(target_family = "wasm", test))]
mod link;
mod recording;
#[cfg(test)]
mod tests;
mod watch;

pub(crate) use course::Course;
pub(crate) use keyframes::MOST_BYTES;
pub(crate) use watch::Stop;

use super::Simulation;
use crate::base::error::Result;
use crate::base::platform::Instant;
use crate::model::Progress;
use crate::scene::{Command, Settings};
use inputs::Inputs;
use keyframes::Keyframes;
use watch::Watch;

pub(crate) struct Timeline {
    present: Simulation,
    /// Every command that changed the physics, with its step.
    journal: Vec<(u64, Command)>,
    /// How many of them the present has had. After a rewind, the others lie ahead.
    applied: usize,
    keyframes: Keyframes,
    inputs: Inputs,
    /// The latest step reached.
    end: u64,
    watch: Watch,
}

/// What comes after the first so many commands of a timeline.
#[derive(Clone)]
pub(crate) struct Continuation {
    pub after: usize,
    commands: Vec<(u64, Command)>,
    /// That of the present.
    pub step: u64,
    end: u64,
}

impl Timeline {
    /// `simulation` must have had no commands. Unless `keeps_keyframes`, going back replays its scene.
    pub fn new(simulation: Simulation, keeps_keyframes: bool) -> Self {
        let keeps_keyframes = keeps_keyframes && simulation.frames().is_none();
        Self {
            end: simulation.step(),
            inputs: Inputs::of(&simulation),
            present: simulation,
            journal: Vec::new(),
            applied: 0,
            keyframes: Keyframes::new(keeps_keyframes),
            watch: Watch::default(),
        }
    }

    pub fn present(&self) -> &Simulation {
        &self.present
    }

    pub(super) fn into_present(self) -> Simulation {
        self.present
    }

    /// For looking only: steps and commands must go through the timeline.
    pub fn look(&mut self) -> &mut Simulation {
        &mut self.present
    }

    pub fn end(&self) -> u64 {
        self.present.frames().map_or(self.end, |frames| frames - 1)
    }

    /// How many commands the present has had.
    pub fn applied(&self) -> usize {
        self.applied
    }

    /// The commands given and the scene's events up to the end, by step.
    pub fn marks(&self) -> Vec<(u64, Command)> {
        let events = self.present.scene().settings.event.iter().filter(|event| event.step <= self.end);
        let mut marks: Vec<_> =
            events.flat_map(|event| event.commands().map(|command| (event.step, command))).collect();
        marks.extend(self.journal.iter().cloned());
        marks.sort_by_key(|(step, _)| *step);
        marks
    }

    /// The step of the latest command or event that is no later than `step`, or else the first.
    pub fn last_change_until(&self, step: u64) -> u64 {
        let marked = self.marks().into_iter().map(|(marked, _)| marked).rfind(|&marked| marked <= step);
        let run = self.present.script_dynamics().map(|steps| steps.start).filter(|&first| first <= step);
        marked.max(run).unwrap_or(0).max(self.present.scene().first_step())
    }

    /// The step of the next event, or of the next command to replay.
    pub fn next_change(&self) -> Option<u64> {
        self.present
            .next_event()
            .into_iter()
            .chain(self.journal.get(self.applied).map(|(step, _)| *step))
            .min()
    }

    /// Applies a change now. One that is more than a way of looking drops what lay ahead.
    pub async fn apply(&mut self, command: &Command) -> Result<()> {
        self.present.request_change(command).await?;
        self.watch.forget();
        if command.changes_physics() {
            self.present.script_files().inspect(|files| files.branch());
            self.end = self.present.step();
            self.keyframes.drop_after(self.end, self.applied);
            self.journal.truncate(self.applied);
            self.journal.push((self.end, command.clone()));
            self.applied += 1;
            self.watch = Watch::default();
        }
        Ok(())
    }

    /// What lies ahead of the present.
    pub fn future(&self) -> Continuation {
        let commands = self.journal[self.applied..].to_vec();
        Continuation { after: self.applied, commands, step: self.present.step(), end: self.end }
    }

    /// Takes on another future, and returns the old one. It goes back to where they part, or to a
    /// copy before that; [`Self::replay_until`] covers the rest.
    pub async fn exchange(&mut self, new: Continuation) -> Result<Continuation> {
        let commands = self.journal.split_off(new.after);
        let old = Continuation { after: new.after, commands, step: self.present.step(), end: self.end };
        let firsts = old.commands.first().into_iter().chain(new.commands.first());
        let parting = firsts.fold(new.step, |least, (step, _)| least.min(*step));
        self.keyframes.drop_after(parting, new.after);
        self.journal.extend(new.commands);
        if let Err(error) = self.restore(parting).await {
            self.journal.splice(old.after.., old.commands);
            return Err(error);
        }
        self.present.script_files().inspect(|files| files.branch());
        self.end = new.end;
        self.watch = Watch::default();
        Ok(old)
    }

    /// Takes a copy of the present, so that going back to it needs no replay.
    pub fn keep_present(&mut self) {
        let now = (self.present.step(), self.applied);
        let latest = self.keyframes.latest_until(now.0).map(|(copy, applied)| (copy.step(), applied));
        if self.present.frames().is_none() && latest != Some(now) {
            self.keyframes.keep(&self.present, self.applied);
        }
    }

    /// Frees their memory. Going back then replays from the start.
    pub fn drop_keyframes(&mut self) {
        self.keyframes = Keyframes::new(self.present.frames().is_none());
    }

    /// Like [`Simulation::advance_until`]. A run that blows up or meets a breakpoint goes back to
    /// its last good step.
    pub async fn advance_until(&mut self, until: u64) -> std::result::Result<(), Stop> {
        let outcome = self.advance_watched(until).await;
        if let Err(stop) = &outcome
            && stop.failed
            && self.keyframes.any()
        {
            // What the model kept of that step is right to rounding; a replay has its very bits.
            self.replay_to(self.present.step()).await?;
        }
        let Err(stop) = outcome else { return Ok(()) };
        Err(stop.with_culprit(&mut self.present).await)
    }

    /// Goes to the latest copy that is no later than `step`, unless the present is nearer.
    /// [`Self::replay_until`] covers the rest.
    pub async fn jump_towards(&mut self, step: u64) -> Result<()> {
        let now = self.present.step();
        self.watch.forget();
        if self.present.frames().is_some() {
            return self.present.advance_until(step).await;
        }
        if now > step || self.keyframes.latest_until(step).is_some_and(|(copy, _)| copy.step() > now) {
            self.restore(step).await?;
        }
        Ok(())
    }

    /// Takes steps with the commands that they had before, past any breakpoints, up to the next change at most.
    pub async fn replay_until(&mut self, until: u64) -> Result<()> {
        let clock = Instant::now();
        self.present.advance_until(self.next_change().map_or(until, |step| step.min(until))).await?;
        self.end = self.end.max(self.present.step());
        self.apply_due_commands().await?;
        self.keyframes.consider(&self.present, self.applied, clock.elapsed());
        Ok(())
    }

    /// A copy of the run as it was at `step`. The present stays as it is.
    pub async fn copy_at(&mut self, step: u64) -> Result<Simulation> {
        let (simulation, applied) = self.copy_until(step).await?;
        let mut side = Self { journal: self.journal.clone(), applied, ..Self::new(simulation, false) };
        side.apply_due_commands().await?;
        side.catch_up(step).await?;
        Ok(side.present)
    }

    /// A copy of the present, with the commands that lie ahead of it.
    pub fn branch(&self) -> Result<Self> {
        Ok(Self {
            journal: self.journal.clone(),
            applied: self.applied,
            ..Self::new(self.present.fork()?, false)
        })
    }

    async fn replay_to(&mut self, step: u64) -> Result<()> {
        self.restore(step).await?;
        self.catch_up(step).await
    }

    async fn catch_up(&mut self, step: u64) -> Result<()> {
        while self.present.step() < step && self.present.progress() != Progress::Converged {
            self.replay_until(step).await?;
        }
        Ok(())
    }

    async fn copy_until(&self, step: u64) -> Result<(Simulation, usize)> {
        match self.keyframes.latest_until(step) {
            Some((copy, applied)) => Ok((copy.fork()?, applied)),
            None => {
                self.inputs.require_unchanged("the run cannot go back that far")?;
                Ok((self.present.restarter()().await?, 0))
            }
        }
    }

    async fn restore(&mut self, step: u64) -> Result<()> {
        let Settings { view, plot, breakpoints, .. } = self.present.settings();
        let (copy, applied) = self.copy_until(step).await?;
        self.present.give_way_to(copy)?;
        self.applied = applied;
        self.apply_due_commands().await?;
        // How one looks is no part of the past, and its notices have been given.
        self.present.take_notices();
        self.present
            .request_edit(|settings| {
                settings.view = view;
                settings.plot = plot;
                settings.breakpoints = breakpoints;
            })
            .await
    }

    async fn apply_due_commands(&mut self) -> Result<()> {
        while let Some((_, command)) =
            self.journal.get(self.applied).filter(|(step, _)| *step <= self.present.step())
        {
            self.present.request_change(command).await?;
            self.applied += 1;
        }
        Ok(())
    }
}

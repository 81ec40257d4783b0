//! The commands that take steps. They only leave an order, which the model carries out.

use serde::{Deserialize, Serialize};

use super::clock::LAST_STEP;
use super::rerun::Rerun;
use super::restart::Restarts;
use crate::base::error::{Error, Result};
use crate::lammps::{Fixes, Minimization, Origin, Script, Words};
use crate::scene::particles::{Bonded, Pair};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Runs {
    pub(super) order: Option<Order>,
    /// The order waits until the commands between two pieces of a run have come back to this depth.
    waits_for: Option<usize>,
    pub(super) restarts: Restarts,
    /// The fixes that the latest run has begun.
    begun: Option<Fixes>,
    /// Whether these atoms have been through dynamics.
    pub(super) has_stepped: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Order {
    pub origin: Origin,
    pub work: Work,
    pub steps: u64,
    /// Its `start` and `stop`.
    pub ramp: [Option<u64>; 2],
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Work {
    Run {
        /// Under `pre no`, fixes go on as they were.
        begins_anew: bool,
        /// The length of its pieces, and the commands after each.
        every: Option<(u64, String)>,
    },
    /// The run that goes on when there is no command left.
    Open,
    Minimize {
        minimization: Minimization,
        /// The engine halts after so many iterations, for outputs.
        until: u64,
        /// It takes none.
        time: f64,
    },
    Rerun(Box<Rerun>),
}

impl Order {
    pub fn is_dynamics(&self) -> bool {
        self.steps > 0 && matches!(self.work, Work::Run { .. } | Work::Open)
    }

    /// How many steps it takes before any other command.
    pub fn piece(&self) -> u64 {
        match &self.work {
            Work::Run { every: Some((steps, _)), .. } => self.steps.min(*steps),
            _ => self.steps,
        }
    }
}

pub(super) fn step(words: &mut Words, what: &str) -> Result<u64> {
    let step = words.whole(what)?;
    words.require(step <= LAST_STEP, format_args!("{what} is above the limit of 2^52")).map(|()| step)
}

impl Script {
    pub(super) fn run(&mut self, words: &mut Words) -> Result<()> {
        let (now, mut steps) = (self.clock.step, step(words, "the number of steps")?);
        let (mut ramp, mut begins_anew, mut every) = ([None; 2], true, None);
        while words.peek().is_some() {
            match words.choice("the keyword", &["upto", "start", "stop", "pre", "post", "every"])? {
                "upto" => {
                    steps = steps.checked_sub(now).ok_or_else(|| words.error("that step has passed"))?
                }
                "start" => ramp[0] = Some(step(words, "the start")?),
                "stop" => ramp[1] = Some(step(words, "the stop")?),
                "pre" => begins_anew = words.flag("pre")?,
                "post" => _ = words.flag("post")?,
                _ => {
                    let (piece, commands) = (words.count("the length of a piece")?, words.rest());
                    words.require(!commands.is_empty(), "`every` needs commands, or NULL")?;
                    every =
                        Some((piece, if commands == ["NULL"] { String::new() } else { commands.join("\n") }));
                }
            }
        }
        let is_within =
            ramp[0].is_none_or(|start| start <= now) && ramp[1].is_none_or(|stop| stop >= now + steps);
        words.require(is_within, "the run must lie between `start` and `stop`")?;
        self.order(words, Work::Run { begins_anew, every }, steps, ramp)
    }

    pub(super) fn minimize(&mut self, words: &mut Words) -> Result<()> {
        let (minimization, time) = (Minimization::parse(words)?, self.clock.time());
        let steps = minimization.max_iterations.min(LAST_STEP - self.clock.step);
        self.order(words, Work::Minimize { minimization, until: 0, time }, steps, [None; 2])
    }

    pub(super) async fn rerun(&mut self, words: &mut Words<'_>) -> Result<()> {
        self.world.require_box(words)?;
        let (rerun, ramp) = Rerun::read(self, words).await?;
        let [first, last] = rerun.steps();
        let is_within = ramp[0].is_none_or(|start| start <= first) && ramp[1].is_none_or(|stop| stop >= last);
        words.require(is_within && last <= LAST_STEP, "the frames must lie between `start` and `stop`")?;
        self.reset_step(first).map_err(|error| words.error(error))?;
        self.order(words, Work::Rerun(rerun.into()), last - first, ramp)
    }

    /// A rehearsal only checks that it could begin, and counts its steps.
    pub(super) fn order(
        &mut self,
        words: &Words,
        work: Work,
        steps: u64,
        ramp: [Option<u64>; 2],
    ) -> Result<()> {
        words.require(!self.clock.is_running && self.runs.order.is_none(), "another run is under way")?;
        words.require(self.clock.step + steps <= LAST_STEP, "it would end after the last step, 2^52")?;
        let order = Order { origin: words.origin(), work, steps, ramp };
        if self.fixes.has_timed_out {
            return Ok(());
        } else if !self.control.is_rehearsal {
            self.runs.order = Some(order);
            return Ok(());
        }
        let outcome = self.begin_order(&order).and_then(|()| self.forces_for(&order.origin));
        self.clock.step = self.clock.first + steps;
        self.end_order(Order { steps: order.piece(), ..order });
        outcome.map(drop)
    }

    /// The order whose turn has come.
    pub(super) fn take_order(&mut self) -> Option<Order> {
        if self.runs.waits_for.is_some_and(|depth| self.control.depth() > depth) {
            return None;
        }
        self.runs.waits_for = None;
        self.runs.order.take().filter(|_| !self.control.has_quit())
    }

    /// Sets the clock, and has all parts make ready.
    pub(super) fn begin_order(&mut self, order: &Order) -> Result<()> {
        let (are_begun, clock) = (self.has_begun_fixes(), &mut self.clock);
        (clock.first, clock.last) = (clock.step, (clock.step + order.piece()).min(LAST_STEP));
        // Past the end, ramps stay where the last run has left them.
        let goes_on = are_begun && matches!(order.work, Work::Open) && clock.end <= clock.step;
        if !goes_on {
            clock.begin = order.ramp[0].unwrap_or(clock.first);
            clock.end = order.ramp[1].unwrap_or(clock.last);
        }
        clock.is_running = true;
        clock.is_minimizing = matches!(order.work, Work::Minimize { .. });
        clock.runs += 1;

        self.world.prepare().map_err(|error| located(&order.origin, error))?;
        let is_spared = are_begun && matches!(order.work, Work::Run { begins_anew: false, .. });
        if self.clock.is_minimizing {
            self.begin_minimization().map_err(|error| located(&order.origin, error))?;
        }
        self.begin_parts(is_spared || (goes_on && self.fixes.changes_box()))
            .map_err(|error| located(&order.origin, error))
    }

    pub(super) fn begin_parts(&mut self, spares_fixes: bool) -> Result<()> {
        if !spares_fixes {
            self.begin_fixes()?;
        }
        self.runs.begun = (!self.clock.is_minimizing).then(|| self.fixes.clone());
        self.begin_outputs()
    }

    /// The commands that bring back the last run's integrators and thermostats, if no others have come since.
    pub(super) fn lost_dynamics(&self) -> String {
        let is_lost = !self.fixes.moves_atoms() && self.has_begun_fixes();
        let lost = self.runs.begun.iter().filter(|_| is_lost).flat_map(Fixes::dynamics);
        lost.map(|fix| format!("fix {}\n", fix.words.join(" "))).collect()
    }

    /// Whether all fixes were there in the latest run.
    pub(super) fn has_begun_fixes(&self) -> bool {
        let has_all =
            |begun: &Fixes| self.fixes.iter().all(|fix| begun.iter().any(|old| old.words == fix.words));
        self.runs.begun.as_ref().is_some_and(has_all)
    }

    /// Leaves the rest of a run in pieces as a new order, behind the commands between them.
    pub(super) fn end_order(&mut self, mut order: Order) {
        self.clock.is_running = false;
        self.clock.is_minimizing = false;
        self.forces.end_run();
        if let Work::Minimize { time, .. } = order.work {
            self.clock.reset(self.clock.step, Some(time));
        }
        let Work::Run { every: Some((_, commands)), .. } = &order.work else { return };
        let (depth, name) = (self.control.depth(), format!("{}:{}", order.origin.file, order.origin.line));
        self.control.interject(&name, commands);
        order.steps -= order.piece();
        if order.steps > 0 && !self.fixes.has_timed_out {
            self.runs.waits_for = Some(depth);
            self.runs.order = Some(order);
        }
    }

    pub(super) fn forces_for(&mut self, origin: &Origin) -> Result<(Pair, Bonded)> {
        let (pair, bonded) = self.force_field(&Words::at(origin))?;
        let has_fene = bonded.bonds.iter().any(|bond| bond.longest().is_some());
        if has_fene && bonded.pair_scale() != [0.0, 1.0, 1.0] {
            self.control.notice("FENE bonds are meant for `special_bonds fene`, which this script lacks");
        }
        Ok((pair, bonded))
    }

    pub(super) fn timestep(&mut self, words: &mut Words) -> Result<()> {
        words.positive("the time step").map(|dt| self.clock.set_dt(dt))
    }

    pub(super) fn reset_timestep(&mut self, words: &mut Words) -> Result<()> {
        let step = step(words, "the step")?;
        let time = words.take("time").then(|| words.real("the time")).transpose()?;
        self.reset_step(step).map_err(|error| words.error(error))?;
        self.clock.reset(step, time);
        Ok(())
    }

    pub fn reset_step(&mut self, step: u64) -> Result<()> {
        if self.clock.is_running {
            return Err(Error::input("the step cannot be set while a run is under way"));
        } else if step > LAST_STEP {
            return Err(Error::input("the step is above the limit of 2^52"));
        }
        self.clock.reset(step, None);
        self.runs.begun = None;
        Ok(())
    }
}

/// Gives an error the line of a run, unless it has one of its own.
pub(super) fn located(origin: &Origin, error: Error) -> Error {
    let text = error.to_string();
    let has_line = text
        .split(": ")
        .next()
        .and_then(|place| place.rsplit_once(':'))
        .is_some_and(|(_, line)| line.parse::<usize>().is_ok());
    if has_line || origin.line == 0 { error } else { origin.locate(error) }
}

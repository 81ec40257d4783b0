//! Commands, and the runs that they order.

use std::sync::PoisonError;

use super::handover::totals;
use super::{Mail, ScriptModel};
use crate::base::error::{Error, Result};
use crate::base::platform::Instant;
use crate::base::turns;
use crate::lammps::runner::clock::LAST_STEP;
use crate::lammps::runner::orders::{Order, Work, located};
use crate::lammps::{Clock, Look, Moment, Origin, Script};
use crate::model::Model as _;

/// After so many commands without a step, one is counted. So any loop can be watched and interrupted.
const COMMANDS_TO_A_STEP: u32 = 10_000;
/// A run counts as so many.
const COMMANDS_TO_A_RUN: u32 = 200;
/// What the particle model advises in a scene's keys, and the same for a script.
const SCRIPT_WORDS: [(&str, &str); 3] = [
    ("dynamics.dt", "the `timestep`"),
    ("the integrator `fire`", "`minimize`"),
    (
        "pair.cutoff: the box is so short",
        "the box has collapsed, as it may under too long a `timestep`: it is so short",
    ),
];
const MOST_TIMINGS: usize = 1 << 18;

impl ScriptModel {
    /// Returns sooner at the end of the script. A failure goes into the log, where programs look for it.
    pub(super) async fn take_steps(&mut self, until: u64) -> Result<()> {
        let Err(error) = self.go_on(until).await else { return Ok(()) };
        let error = error.reworded(&SCRIPT_WORDS);
        self.script.write_log(&format!("ERROR: {error}\n"));
        // A log that cannot be written must not hide the first cause.
        let _ = self.post();
        Err(error)
    }

    async fn go_on(&mut self, until: u64) -> Result<()> {
        let went_on = self.goes_on();
        while self.course.step < until && self.goes_on() == went_on {
            if self.course.has_ended && self.course.run.is_none() {
                self.open_run().await?;
            }
            let is_due = match self.course.run.as_ref().map(|order| &order.work) {
                None | Some(Work::Rerun(_)) => {
                    self.course.step += 1;
                    Some(false)
                }
                Some(_) => self.advance(until).await?,
            };
            let Some(intervenes) = is_due else { continue };
            let outcome = async {
                Box::pin(self.serve_step(intervenes)).await?;
                Box::pin(self.proceed()).await
            };
            outcome.await.inspect_err(|error| self.fail(error))?;
        }
        Ok(())
    }

    pub(super) async fn open_run(&mut self) -> Result<()> {
        let steps = LAST_STEP - self.script.clock.step;
        if steps == 0 || !self.script.world.has_box {
            return Err(Error::input("the script has ended, and has left nothing that could go on"));
        }
        let order = Order { origin: Origin::default(), work: Work::Open, steps, ramp: [None; 2] };
        let mut next = self.copy(Mail::Held)?;
        let begun = async {
            next.execute("the last run", &self.script.lost_dynamics()).await?;
            Box::pin(next.begin(order)).await
        };
        begun.await.map_err(|error| error.within("after the end of the script"))?;
        self.take_on(next)
    }

    /// Takes the place of a copy on which a change has succeeded.
    pub(super) fn take_on(&mut self, mut next: Self) -> Result<()> {
        next.mail = self.mail;
        next.notices.splice(..0, self.take_notices());
        *self = next;
        self.post()
    }

    /// Carries out commands until a run has steps to take.
    pub(super) async fn proceed(&mut self) -> Result<()> {
        let mut commands = 0;
        while self.course.run.is_none() {
            self.post()?;
            turns::tick().await;
            if let Some(order) = self.script.take_order() {
                commands += COMMANDS_TO_A_RUN;
                self.course.has_ordered |= !self.course.has_ended;
                Box::pin(self.begin(order)).await?;
            } else if commands >= COMMANDS_TO_A_STEP {
                return Box::pin(self.show()).await;
            } else if Box::pin(self.script.next_command()).await? {
                commands += 1;
            } else {
                if !std::mem::replace(&mut self.course.has_ended, true) && self.goes_on().is_some() {
                    let seconds = self.course.all_seconds as u64;
                    let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
                    self.script.say(&format!("Total wall time: {hours}:{minutes:02}:{seconds:02}\n"));
                }
                return Box::pin(self.show()).await;
            }
        }
        Ok(())
    }

    /// Carries out commands that order no steps.
    pub(super) async fn execute(&mut self, name: &str, text: &str) -> Result<()> {
        let depth = self.script.control.depth();
        self.script.control.interject(name, text);
        for _ in 0..COMMANDS_TO_A_STEP {
            if self.script.control.depth() <= depth || !Box::pin(self.script.next_command()).await? {
                return Ok(());
            }
        }
        Err(Error::input(format!("more than {COMMANDS_TO_A_STEP} commands came between two steps of a run")))
    }

    async fn begin(&mut self, mut order: Order) -> Result<()> {
        let origin = order.origin.clone();
        let begun = async {
            if let Work::Rerun(rerun) = &mut order.work {
                rerun.take_frame(&mut self.script, &mut self.dump).await?;
            }
            self.apply_deferred(&origin).await?;
            self.lend_dynamics().await?;
            self.is_poised &= self.script.has_begun_fixes();
            self.script.begin_order(&order)?;
            self.script.intervene(&self.script.look())?;
            let (script, step) = (&self.script, self.course.step);
            let is_dynamics = order.is_dynamics();
            // Rounding to single precision would show in the first row.
            let begins_fine = is_dynamics && !script.runs.has_stepped && self.course.own_dynamics.is_none();
            if is_dynamics {
                self.course.dynamics = Some(step..step + order.piece());
            }
            let is_spared = is_dynamics && matches!(order.work, Work::Run { begins_anew: false, .. });
            self.course.seconds = 0.0;
            self.course.runs += 1;
            self.course.run = Some(order);
            let fine = match self.hardware.precision.is_none() && begins_fine {
                true => Box::pin(self.fine_look()).await?,
                false => None,
            };
            if !(is_spared && self.go_on_poised().await?) {
                Box::pin(self.hand_over()).await?;
            }
            let own = self.look().await?;
            self.serve(&mut fine.unwrap_or(own), Moment::First).await
        };
        begun.await.map_err(|error| located(&origin, error))
    }

    /// To the next step at which anything is due. If it gets there, it says whether a fix then acts on the host.
    async fn advance(&mut self, until: u64) -> Result<Option<bool>> {
        let (script, began) = (&self.script, Instant::now());
        let output = if self.course.is_isolated {
            u64::MAX
        } else {
            script.next_output().min(script.runs.restarts.next())
        };
        let intervention = script.next_intervention();
        let stop = intervention.min(output).min(script.clock.last).max(script.clock.step + 1);
        let next_look = script.next_intervention_with_look().min(output).min(script.clock.last);
        self.handed = None;
        self.course.precision = Some(self.engine.info().precision);
        let outcome = match script.clock.is_minimizing {
            true => self.iterate(stop, until).await,
            false => self.integrate(stop, until).await,
        };
        let Clock { step, last, .. } = self.script.clock;
        let is_blind = step == intervention && step < next_look.min(last);
        let outcome =
            if is_blind && outcome.is_ok() { Box::pin(self.intervene_blindly()).await } else { outcome };
        self.course.seconds += began.elapsed().as_secs_f64();
        let origin = || self.course.run.as_ref().map(|order| order.origin.clone()).unwrap_or_default();
        let outcome = outcome.map_err(|error| located(&origin(), error));
        outcome.map(|()| (!is_blind && step >= stop.min(last)).then_some(step == intervention))
    }

    /// At a step where nothing that is due reads a look.
    async fn intervene_blindly(&mut self) -> Result<()> {
        let outcome = match self.script.intervene(&Look::new(Default::default())) {
            Ok(change) => self.change_in_run(change).await,
            Err(error) => Err(error),
        };
        outcome.inspect_err(|error| self.fail(error))
    }

    /// To the script's step `stop`, or the timeline's `until`.
    async fn integrate(&mut self, stop: u64, until: u64) -> Result<()> {
        let (clock, before) = (&mut self.script.clock, self.course.step);
        let outcome =
            self.engine.request_steps(&mut self.course.step, until.min(before + (stop - clock.step))).await;
        // A state that has blown up gives way to the one before it.
        clock.step = (clock.step + self.course.step).saturating_sub(before);
        self.script.runs.has_stepped = true;
        if self.engine.has_halted() {
            clock.last = clock.step;
        }
        outcome
    }

    /// The same in a minimisation, where the timeline counts evaluations of the forces.
    async fn iterate(&mut self, stop: u64, until: u64) -> Result<()> {
        let first = self.script.clock.first;
        let Some(Order { work: Work::Minimize { minimization, until: halt, .. }, .. }) = &mut self.course.run
        else {
            return Ok(());
        };
        let minimization = minimization.clone();
        if std::mem::replace(halt, stop - first) != stop - first {
            self.retrace().await?;
        }
        self.engine.request_steps(&mut self.course.step, until).await?;
        if self.engine.has_halted() {
            let progress = minimization.progress(&totals(self.engine.glance().await?).readings);
            let clock = &mut self.script.clock;
            clock.step = first + progress.iterations;
            if progress.has_ended || clock.step < stop {
                clock.last = clock.step;
            }
            // The halt takes a step of its own, so that it comes at the same one in batches of any length.
            self.course.step += 1;
        }
        Ok(())
    }

    async fn serve_step(&mut self, intervenes: bool) -> Result<()> {
        let Some(order) = &mut self.course.run else { return Ok(()) };
        let origin = order.origin.clone();
        let served = async {
            if let Some(Order { work: Work::Rerun(rerun), .. }) = &mut self.course.run {
                let began = Instant::now();
                rerun.take_frame(&mut self.script, &mut self.dump).await?;
                self.hand_over().await?;
                self.course.seconds += began.elapsed().as_secs_f64();
            }
            let mut look = self.look().await?;
            if intervenes {
                let change = self.with_atoms(&mut look, Script::intervene).await?;
                if change.halts {
                    self.script.clock.last = self.script.clock.step;
                }
                if change.system || change.forces || change.routine {
                    self.change_in_run(change).await?;
                    look = self.look().await?;
                }
            }
            let is_last = self.script.clock.step >= self.script.clock.last;
            self.serve(&mut look, if is_last { Moment::Last } else { Moment::Step }).await
        };
        served.await.map_err(|error| located(&origin, error))
    }

    /// Has the outputs write what is due, and ends the run at its last step.
    async fn serve(&mut self, look: &mut Look, moment: Moment) -> Result<()> {
        let began = Instant::now();
        if !self.course.is_isolated {
            self.with_atoms(look, |script, look| script.serve_outputs(look, moment)).await?;
            self.with_atoms(look, |script, look| script.serve_restarts(look, moment == Moment::First))
                .await?;
            self.post()?;
        }
        if moment != Moment::First {
            self.course.seconds += began.elapsed().as_secs_f64();
        }
        if self.script.clock.step >= self.script.clock.last { self.end(look).await } else { Ok(()) }
    }

    async fn end(&mut self, look: &mut Look) -> Result<()> {
        self.with_atoms(look, Script::end_outputs).await?;
        self.course.all_seconds += look.totals.seconds;
        let Some(order) = self.course.run.take() else { return Ok(()) };
        // Without a step, the script's own numbers are the more exact, unless constraints have moved them.
        if self.handed.is_none() || self.engine.settings().bonded.bonds.iter().any(|bond| bond.rigid) {
            self.take_system(look.atoms()?.system.clone());
        }
        if let Work::Minimize { minimization, .. } = &order.work {
            self.script.say(&minimization.statistics(&look.totals.readings));
            self.handed = None;
        }
        self.is_poised =
            matches!(order.work, Work::Run { .. }) && self.script.clock.step > self.script.clock.first;
        if let Some(steps) = self.course.dynamics.as_mut() {
            steps.end = steps.end.min(self.course.step);
        }
        self.dump = None;
        self.script.end_order(order);
        self.engine.set_time(self.script.clock.time());
        Ok(())
    }

    /// At the present step of a run.
    pub(super) async fn look(&mut self) -> Result<Look> {
        let glance = self.engine.glance().await?;
        self.script.registers.clone_from(&glance.registers);
        self.script.registers.insert("step".into(), self.script.clock.step as f64);
        let mut totals = totals(glance);
        let mut timings = self.timings.lock().unwrap_or_else(PoisonError::into_inner);
        if timings.len() >= MOST_TIMINGS {
            timings.pop_first();
        }
        totals.seconds = *timings.entry([self.course.step, self.course.runs]).or_insert(self.course.seconds);
        Ok(Look::new(totals))
    }

    /// It changes nothing.
    pub async fn look_with_atoms(&mut self) -> Result<Look> {
        if self.course.run.is_none() {
            return Ok(self.script.look());
        }
        let mut look = Look::new(totals(self.engine.glance().await?));
        look.supply(self.atoms().await?);
        Ok(look)
    }

    /// Fetches the atoms only if `work` turns out to want them.
    async fn with_atoms<T>(
        &mut self,
        look: &mut Look,
        work: impl Fn(&mut Script, &Look) -> Result<T>,
    ) -> Result<T> {
        match work(&mut self.script, look) {
            Err(_) if look.wants_atoms() => {
                look.supply(self.atoms().await?);
                work(&mut self.script, look)
            }
            outcome => outcome,
        }
    }
}

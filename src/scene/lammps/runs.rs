//! The commands `run` and `minimize`, which lay the script's state along one timeline.

use std::path::Path;
use std::sync::Arc;

use super::source::Words;
use super::{Lines, Script};
use crate::base::error::{Error, Result};
use crate::scene::particles::{Dynamics, Integrator, Particles};
use crate::scene::{Action, Command, Event, Settings};

pub(super) const DEFAULT_DT: f64 = 0.005;
/// A target that moves during a run does so in this many stairs.
const STAIRS: u64 = 50;
const MOST_EVENTS: usize = 1000;

pub(super) struct Runs {
    pub dt: f64,
    /// LAMMPS's step, until a minimisation of unknown length has changed it.
    pub clock: Option<u64>,
    /// Whether a barostat has changed the box.
    pub has_resized: bool,
    /// Whether a command since the last run may have changed the state.
    pub has_news: bool,
    /// With their lines, those that wait for the next run.
    pub actions: Vec<(Action, usize)>,
    /// Most of LAMMPS's minimisers leave velocities alone.
    minimiser_keeps_velocities: bool,
    step: u64,
    start: Option<(Settings, Lines)>,
    /// The settings after the last event.
    latest: Settings,
    events: Vec<(Event, usize)>,
}

impl Default for Runs {
    fn default() -> Self {
        Self {
            dt: DEFAULT_DT,
            clock: Some(0),
            has_resized: false,
            has_news: false,
            actions: Vec::new(),
            minimiser_keeps_velocities: true,
            step: 0,
            start: None,
            latest: Settings::default(),
            events: Vec::new(),
        }
    }
}

impl Runs {
    /// Whether what changes now is still part of the scene's own keys.
    pub fn is_at_start(&self) -> bool {
        self.step == 0 && self.events.is_empty()
    }

    pub fn min_style(&mut self, words: &mut Words) -> Result<()> {
        let style = words.choice("the style", &["cg", "sd", "hftn", "fire", "quickmin"])?;
        self.minimiser_keeps_velocities = !["fire", "quickmin"].contains(&style);
        Ok(())
    }

    /// Makes events of the actions that wait.
    fn act(&mut self) {
        let events =
            self.actions.drain(..).map(|(action, line)| (Event::of(self.step, &action.into()), line));
        self.events.extend(events);
    }

    /// Makes an event of what differs from the settings so far.
    fn change_to(&mut self, mut settings: Settings, line: usize) {
        let (old, new) = (&self.latest.pair, &mut settings.pair);
        // A change of the common cutoff alone would scale those of single pairs.
        if old.coefficients == new.coefficients && new.coefficients.iter().any(|entry| entry.cutoff.is_some())
        {
            let common = new.common_cutoff();
            new.cutoff = old.cutoff;
            for entry in new.coefficients.iter_mut().filter(|_| common != old.common_cutoff()) {
                entry.cutoff.get_or_insert(common);
            }
        }
        // Removing a key would replace its whole section, with what `--set` has put there.
        settings.dynamics.temperature = settings.dynamics.temperature.or(self.latest.dynamics.temperature);
        let change = Command::between(&self.latest, &settings);
        self.events.extend(change.map(|change| (Event::of(self.step, &change), line)));
        self.latest = settings;
    }
}

impl Script {
    pub(super) fn run(&mut self, words: &mut Words) -> Result<()> {
        let mut steps: u64 = words.whole("the number of steps")?;
        let (mut first, mut last) = (None, None);
        while let Some(keyword) = words.optional() {
            let keyword = words.among(keyword, "the keyword", &["upto", "start", "stop", "pre", "post"])?;
            if let "pre" | "post" = keyword {
                words.flag(keyword)?;
                continue;
            }
            let clock = self.runs.clock;
            let clock = clock
                .ok_or_else(|| words.error(format!("`{keyword}` after `minimize` needs `reset_timestep`")))?;
            match keyword {
                "upto" => {
                    steps = steps.checked_sub(clock).ok_or_else(|| words.error("that step has passed"))?
                }
                "start" => first = Some(words.whole::<u64>("the start")? as f64 - clock as f64),
                _ => last = Some(words.whole::<u64>("the stop")? as f64 - clock as f64),
            }
        }
        // In steps from this run's beginning, where targets have their first and their last value.
        let (first, last) = (first.unwrap_or(0.0), last.unwrap_or(steps as f64));
        words.require(first <= 0.0 && last >= steps as f64, "the run must lie between `start` and `stop`")?;
        let ramps = self.dynamics(words, 0.0, steps > 0)? != self.dynamics(words, 1.0, steps > 0)?;
        let stairs = if ramps { steps.clamp(1, STAIRS) } else { 1 };
        if stairs > 1 {
            self.notice(&format!(
                "a temperature or pressure that changes during a run does so in up to {STAIRS} stairs"
            ));
        }
        let edge = |stair: u64| (u128::from(steps) * u128::from(stair) / u128::from(stairs)) as u64;
        for stair in 0..stairs {
            let middle = 0.5 * (edge(stair) + edge(stair + 1)) as f64;
            let dynamics = self.dynamics(words, (middle - first) / (last - first).max(1.0), steps > 0)?;
            self.runs.has_resized |= steps > 0 && dynamics.pressure.is_some();
            self.begin_stage(words, dynamics)?;
            self.pass(words, edge(stair + 1) - edge(stair))?;
        }
        if (1..=steps).contains(&self.runs.latest.dynamics.remove_drift_every) {
            self.system.set_drift(false);
        }
        self.system.is_at_rest &= steps == 0;
        self.runs.clock = self.runs.clock.map(|clock| clock.saturating_add(steps));
        Ok(())
    }

    pub(super) fn minimize(&mut self, words: &mut Words) -> Result<()> {
        words.not_negative("the energy tolerance")?;
        let (max_force, iterations) =
            (words.not_negative("the force tolerance")?, words.whole("the most iterations")?);
        words.whole::<u64>("the most evaluations")?;
        let still = Dynamics { dt: self.runs.dt, ..Dynamics::default() };
        if iterations == 0 {
            return self.begin_stage(words, still);
        }
        self.notice("`minimize` is FIRE here: it stops at the force tolerance, or after the most iterations, whatever the energy does");
        let keep_velocities = self.runs.minimiser_keeps_velocities && !self.system.is_at_rest;
        let fire = Dynamics { integrator: Integrator::Fire, max_force, keep_velocities, ..still.clone() };
        if self.system.is_at_rest && self.runs.is_at_start() && self.runs.actions.is_empty() {
            self.begin_stage(words, fire)?;
        } else {
            // Velocities are set, and then put aside.
            self.begin_stage(words, still)?;
            self.runs.change_to(Settings { dynamics: fire, ..self.runs.latest.clone() }, words.line.number);
        }
        if !keep_velocities {
            self.system.set_drift(false);
            self.system.is_at_rest = true;
        }
        self.runs.clock = None;
        self.pass(words, iterations)
    }

    fn pass(&mut self, words: &Words, steps: u64) -> Result<()> {
        self.runs.step = self.runs.step.saturating_add(steps);
        words.require(self.runs.step < 1 << 48, "the runs are too long")?;
        let limit = format_args!("the runs make more than the limit of {MOST_EVENTS} changes");
        words.require(self.runs.events.len() <= MOST_EVENTS, limit)
    }

    /// Has the scene go on from the present step as the script stands.
    fn begin_stage(&mut self, words: &Words, dynamics: Dynamics) -> Result<()> {
        let (masses, dimension) = (self.masses(words)?, Some(self.system.dimension));
        let particles =
            Some(Particles { masses, dimension, seed: self.fixes.later_seed, ..self.system.keys.clone() });
        let (pair, mut bonded) = (self.pair(words)?, self.bonded(words)?);
        self.constrain(&mut bonded)?;
        let settings = Settings { particles, pair, bonded, dynamics, ..Settings::default() };
        settings.validate().map_err(|error| {
            let line = error.scene_key().and_then(|key| self.lines.of(key));
            Error::at_line(&self.path, line.unwrap_or(words.line.number), error)
        })?;
        let runs = &mut self.runs;
        if runs.is_at_start() {
            runs.start = Some((settings.clone(), self.lines.clone()));
            runs.latest = settings;
        } else {
            runs.change_to(settings, words.line.number);
        }
        runs.act();
        runs.has_news = false;
        self.fixes.begin_run();
        Ok(())
    }

    /// Has the commands after the last run act, and ends a minimisation that has put velocities aside.
    fn close(&mut self, words: &Words) {
        if !(self.runs.has_news || self.runs.latest.dynamics.keep_velocities) {
            return;
        }
        let share = self.fixes.end_script();
        if let Err(cause) =
            self.dynamics(words, share, false).and_then(|dynamics| self.begin_stage(words, dynamics))
        {
            // LAMMPS checks this state only if it runs it.
            self.notice(&format!(
                "after the last run only `velocity` acts, since the rest could not run: {cause}"
            ));
            let mut settings = self.runs.latest.clone();
            if settings.dynamics.integrator == Integrator::Fire {
                settings.dynamics = Dynamics { dt: self.runs.dt, ..Dynamics::default() };
            }
            self.runs.change_to(settings, words.line.number);
            self.runs.act();
        }
    }

    /// The scene, and the lines of its keys. A script without a run is taken to end in `run 0`.
    pub(super) fn finish(&mut self, path: &Path, last_line: usize) -> Result<(Settings, Lines)> {
        let words = &mut Words::new(path, last_line, "'at the end of the script' 0");
        if self.runs.start.is_none() {
            self.run(words)?;
        }
        self.close(words);
        let (mut settings, mut lines) = self.runs.start.take().expect("a run has begun");
        settings.run.steps = Some(self.runs.step);
        settings.particles.iter_mut().for_each(|keys| keys.seed = keys.seed.or(self.fixes.first_seed));
        for (number, (event, line)) in (1..).zip(self.runs.events.drain(..)) {
            Arc::make_mut(&mut settings.event).push(event);
            lines.note(format!("event.{number}"), line);
        }
        Ok((settings, lines))
    }
}

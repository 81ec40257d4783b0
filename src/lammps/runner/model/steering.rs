//! Changes from outside the script: keys, actions and commands.

use super::{Mail, ScriptModel};
use crate::base::error::{Error, Result, require};
use crate::lammps::runner::orders::Work;
use crate::lammps::{LAST_STEP, Origin, Words};
use crate::model::Model as _;
use crate::scene::particles::Dynamics;
use crate::scene::{Action, Edit, Moment, Settings};

/// What errors call the commands of an action.
const CONSOLE: &str = "lammps";
/// The styles of fixes that change the box.
const RESHAPING: [&str; 4] = ["npt", "nph", "press/berendsen", "deform"];

impl ScriptModel {
    pub(super) async fn change_keys(&mut self, edit: &Edit) -> Result<()> {
        fn physics(keys: &Settings) -> impl PartialEq {
            (&keys.particles, &keys.simulation_box, &keys.wall, &keys.bonded, &keys.dynamics)
        }
        if physics(&edit.old) == physics(&edit.new) {
            // The script holds none of the other keys, and keeps the user's changes to its forces.
            return self.set_in_engine(edit).await;
        }
        let mut next = self.copy(Mail::Held)?;
        next.change_physics(edit).await?;
        next.go_on_changed().await?;
        self.take_on(next)
    }

    async fn change_physics(&mut self, edit: &Edit) -> Result<()> {
        let (Edit { old, new, .. }, dt) = (edit, edit.new.dynamics.dt);
        self.require_shown()?;
        require(
            self.course.own_dynamics.is_some() || new.dynamics == Dynamics { dt, ..old.dynamics.clone() },
            "dynamics",
            "a script's fixes move its atoms, so only `dt` can be set; change a fix by the action `lammps`, or a variable by --var",
        )?;
        let keeps_sides = new.simulation_box.sides == old.simulation_box.sides;
        require(
            keeps_sides,
            "box.sides",
            "a script's `boundary` says what they are; `change_box` changes them",
        )?;
        if let Some(own) = &mut self.course.own_dynamics {
            own.clone_from(&new.dynamics);
        }
        self.set_in_engine(edit).await?;
        self.script.clock.set_dt(dt);
        self.take_back().await
    }

    /// All but those of `[dynamics]`, which wait for the next handover.
    async fn set_in_engine(&mut self, Edit { old, new, .. }: &Edit) -> Result<()> {
        let dynamics = &self.engine.settings().dynamics;
        let [old, new] = [old, new].map(|keys| Settings { dynamics: dynamics.clone(), ..keys.clone() });
        self.engine.set(&Edit { old, asked: new.clone().into(), new }).await
    }

    /// Those of `--set`, once the script has stated what they change.
    pub(super) async fn apply_deferred(&mut self, origin: &Origin) -> Result<()> {
        let assignments = std::mem::take(&mut self.course.deferred);
        if assignments.is_empty() {
            return Ok(());
        }
        self.script.world.require_masses(&Words::at(origin))?;
        self.script.forces_for(origin)?;
        self.hand_over().await?;
        let (own, kept) = (self.engine.settings(), self.script.world.system.clone());
        let old = own.as_observed(self.observed(own));
        let edit =
            Edit::of(own, old, &assignments, Moment::default()).map_err(|error| error.within("--set"))?;
        let moves_atoms = (&edit.old.particles, &edit.old.simulation_box)
            != (&edit.new.particles, &edit.new.simulation_box);
        self.change_physics(&edit).await.map_err(|error| error.within("--set"))?;
        if !moves_atoms {
            self.script.world.system = kept;
        }
        Ok(())
    }

    pub(super) async fn perform(&mut self, action: &Action) -> Result<()> {
        let only_looks = matches!(action, Action::ResetAverages | Action::ResetDisplacement);
        // The mouse sends these at every frame, and they change nothing that the fixes know of.
        let is_light = matches!(action, Action::Heat(_) | Action::Pull(_) | Action::Release);
        if only_looks || (is_light && self.course.run.is_some()) {
            self.engine.act(action).await?;
            self.handed.take_if(|_| is_light);
            return Ok(());
        }
        let mut next = self.copy(Mail::Held)?;
        match action {
            Action::Lammps(text) => Box::pin(next.take_commands(text)).await?,
            _ => {
                next.require_shown()?;
                next.engine.act(action).await?;
                next.take_back().await?;
                next.go_on_changed().await?;
            }
        }
        self.take_on(next)
    }

    async fn take_commands(&mut self, text: &str) -> Result<()> {
        if self.course.run.is_some() {
            let mut look = self.look().await?;
            look.supply(self.atoms().await?);
            self.take_back().await?;
            if self.course.run.take_if(|order| matches!(order.work, Work::Open)).is_some() {
                self.script.end_outputs(&look)?;
                self.script.clock.is_running = false;
            } else {
                self.script.remember(&look)?;
            }
        }
        if self.course.run.is_none() {
            self.script.control.interject(CONSOLE, text);
            return self.proceed().await;
        }
        self.execute(CONSOLE, text).await?;
        if !self.script.clock.is_running {
            return Err(Error::input("`clear` cannot come while a run is under way"));
        }
        self.script.begin_parts(self.script.has_begun_fixes())?;
        self.go_on_changed().await
    }

    /// For the drift doctor: the present run goes on without end, and without outputs. Returns whether fixes
    /// have had to go, since their heat cannot be told from an error.
    pub async fn isolate(&mut self) -> Result<bool> {
        self.mail = Mail::Discarded;
        self.course.is_isolated = true;
        if self.course.run.is_none() && self.course.has_ended {
            self.open_run().await?;
        }
        if !matches!(self.course.run.as_ref().map(|order| &order.work), Some(Work::Run { .. } | Work::Open)) {
            return Err(Error::input(
                "only a script's dynamics conserves an energy whose drift can be diagnosed",
            ));
        }
        self.script.clock.last = LAST_STEP;
        if self.engine.request_sample(self.course.step).await?.number("energy_error").is_some() {
            return Ok(false);
        }
        let reshaping = self.script.fixes.iter().filter(|fix| RESHAPING.contains(&fix.style.as_str()));
        let text: String = reshaping.map(|fix| format!("unfix {}\n", fix.id)).collect();
        self.course.own_dynamics.iter_mut().for_each(|own| own.pressure = None);
        self.take_back().await?;
        self.execute(CONSOLE, &text).await?;
        if !self.script.fixes.moves_atoms() {
            self.execute(CONSOLE, "fix doctor all nve").await?;
        }
        self.script.begin_parts(false)?;
        self.go_on_changed().await.map(|()| true)
    }

    async fn go_on_changed(&mut self) -> Result<()> {
        if self.course.run.is_none() {
            return Ok(());
        } else if self.lend_dynamics().await? {
            self.script.begin_parts(false)?;
        }
        self.hand_over().await
    }

    fn require_shown(&self) -> Result<()> {
        match self.course.run.is_some() || self.is_handed() {
            true => Ok(()),
            false => Err(Error::input("the script has no atoms at present that could be changed")),
        }
    }
}

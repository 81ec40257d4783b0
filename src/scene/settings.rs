//! All keys of a scene.

mod idle;
mod physics;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};
use toml::{Table, Value};

use super::lesson::Lesson;
use super::nematic::laboratory::{self, Quantities};
use super::nematic::{self, Nematic, Object, Relax};
use super::particles::{self, Bonded, Dynamics, Observe, Pair, PairEntry, Particles, SimulationBox};
use super::plot::{self, Plot};
use super::run::Run;
use super::view::View;
use super::{Action, Breakpoints, Change, Command, Moment, ScriptKeys, formulas, keys};
use crate::base::error::{Error, Result, require};
use crate::base::units::{Units, dimensions};
use crate::compute::Precision;
use crate::formats::checkpoint::PROGRAM;

/// The version of the scene format that this program writes, and the newest that it reads.
const VERSION: u32 = 1;

/// The sections that only make sense with `[particles]`, and with `[nematic]`.
const PARTICLE_SECTIONS: [&str; 6] = ["units", "box", "wall", "pair", "bonded", "dynamics"];
const LATTICE_SECTIONS: [&str; 2] = ["object", "relax"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub version: u32,
    /// The release that saved the scene, whose defaults stand for the keys that it left out.
    pub program: Option<String>,
    pub title: String,
    /// A few sentences on what there is to see.
    pub about: String,

    /// Those of every key and reading of a scene of particles.
    pub units: Units,
    pub particles: Option<Particles>,
    #[serde(rename = "box")]
    pub simulation_box: SimulationBox,
    pub wall: Vec<particles::Wall>,
    pub pair: Pair,
    pub bonded: Bonded,
    pub dynamics: Dynamics,
    pub observe: Observe,
    pub script: Option<ScriptKeys>,

    pub nematic: Option<Nematic>,
    pub object: Vec<Object>,
    pub relax: Relax,

    /// The keys that follow a formula of time, each with its text. A file has that in the key's place.
    #[serde(skip)]
    pub formulas: Table,
    /// Steps between two evaluations of those.
    pub formula_every: u64,
    #[serde(skip)]
    pub quantities: Quantities,

    pub run: Run,
    pub view: View,
    pub plot: Vec<Plot>,
    pub breakpoints: Breakpoints,
    pub sweep: Option<super::sweep::Plan>,
    pub recorded: Option<Recorded>,
    /// Shared, since a recording has thousands, and each command makes a copy of the settings.
    pub event: Arc<Vec<Event>>,
    pub lesson: Option<Lesson>,
    /// Dotted keys that apply on CUDA. Empty once a simulation has started.
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub cuda: Table,
}

dimensions!(Settings { Number: version, formula_every; });

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            program: None,
            title: String::new(),
            about: String::new(),
            units: Units::Lj,
            particles: None,
            simulation_box: SimulationBox::default(),
            wall: Vec::new(),
            pair: Pair::default(),
            bonded: Bonded::default(),
            dynamics: Dynamics::default(),
            observe: Observe::default(),
            script: None,
            nematic: None,
            object: Vec::new(),
            relax: Relax::default(),
            formulas: Table::new(),
            formula_every: 100,
            quantities: Quantities::default(),
            run: Run::default(),
            view: View::default(),
            plot: Vec::new(),
            breakpoints: Breakpoints::default(),
            sweep: None,
            recorded: None,
            event: Arc::default(),
            lesson: None,
            cuda: Table::new(),
        }
    }
}

/// What a recording was made on. Its bits depend on all of this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recorded {
    pub backend: String,
    pub device: String,
    pub precision: Option<Precision>,
    /// Where files are looked for that do not lie beside the recording.
    #[serde(default, skip_serializing_if = "is_empty_path", serialize_with = "lossy")]
    pub folder: PathBuf,
    /// The window replays up to this step on opening, and pauses there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<u64>,
}

fn is_empty_path(path: &Path) -> bool {
    path.as_os_str().is_empty()
}

/// TOML holds only UTF-8.
fn lossy<S: Serializer>(path: &Path, out: S) -> std::result::Result<S::Ok, S::Error> {
    out.collect_str(&path.display())
}

/// Commands that are sent once `step` steps have been taken.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Event {
    pub step: u64,
    #[serde(default, skip_serializing_if = "Table::is_empty")]
    pub set: Table,
    /// Like `set`, but a table takes the place of the old one instead of adding to it.
    #[serde(default, skip_serializing_if = "Table::is_empty")]
    pub replace: Table,
    pub action: Option<Action>,
}

impl Event {
    pub fn of(step: u64, command: &Command) -> Self {
        let event = Self { step, ..Self::default() };
        match command.0.clone() {
            Change::Set(set) if keys::flattened(&set) == set => Self { set, ..event },
            Change::Set(replace) => Self { replace, ..event },
            Change::Action(action) => Self { action: Some(action), ..event },
        }
    }

    pub(super) fn assignments(&self) -> Table {
        self.replace.clone().into_iter().chain(keys::flattened(&self.set)).collect()
    }

    pub fn commands(&self) -> impl Iterator<Item = Command> + use<> {
        let set = Some(self.assignments()).filter(|set| !set.is_empty()).map(|set| Command(Change::Set(set)));
        set.into_iter().chain(self.action.clone().map(Command::from))
    }
}

impl Settings {
    pub(super) fn from_tree(mut tree: Value, moment: Option<Moment>) -> Result<Self> {
        // Before anything else, since a later version may have keys that this one would refuse.
        if let Some(version) = tree.get("version").and_then(Value::as_integer) {
            let known = (1..=i64::from(VERSION)).contains(&version);
            require(
                known,
                "version",
                format_args!("this program reads scenes of version {VERSION}, not {version}"),
            )?;
        }
        let is_lattice = tree.get("nematic").is_some();
        let homes = if is_lattice { Self::homes::<true> } else { Self::homes::<false> };
        let (quantities, formulas) = match is_lattice {
            true => laboratory::take(&mut tree, moment)?,
            false => (Quantities::default(), formulas::take(&mut tree, moment)?),
        };
        Ok(Self { formulas, quantities, ..keys::deserialize(tree, homes)? })
    }

    /// From a checkpoint, which also states the other model's sections, at the defaults of its release.
    pub(super) fn from_stored(mut tree: Value) -> Result<Self> {
        if let Value::Table(table) = &mut tree {
            drop_foreign_sections(table);
        }
        Self::from_tree(tree, None)
    }

    /// The keys called `name` in the sections of one kind of scene, for a key written in the wrong one.
    fn homes<const LATTICE: bool>(name: &str) -> Vec<String> {
        let all = Self {
            particles: Some(Particles::default()),
            nematic: Some(Nematic::default()),
            ..Self::default()
        };
        let foreign = |section: &str| match LATTICE {
            true => ["particles", "observe"].contains(&section) || PARTICLE_SECTIONS.contains(&section),
            false => section == "nematic" || LATTICE_SECTIONS.contains(&section),
        };
        // Unlike TOML, JSON keeps the keys that are absent by default.
        let tree = serde_json::to_value(all).expect("every setting has a JSON form");
        let sections = tree.as_object().into_iter().flatten();
        let homes = sections.filter(|(section, keys)| !foreign(section) && keys.get(name).is_some());
        let homes: Vec<String> = homes.map(|(section, _)| format!("{section}.{name}")).collect();
        let entry = serde_json::to_value(PairEntry::default()).expect("so has an entry");
        if homes.is_empty() && !LATTICE && entry.get(name).is_some() {
            vec![format!("pair.coefficients.1.{name}")]
        } else {
            homes
        }
    }

    /// With quantities as they were written, until a start has fixed the units.
    pub(super) fn to_tree(&self) -> Value {
        let tree = Value::try_from(self).expect("every setting has a TOML form");
        with_texts(tree, &self.quantities.texts)
    }

    /// With formulas in place of their values.
    pub(super) fn to_stated_table(&self) -> Table {
        let tree = with_texts(self.to_tree(), &self.formulas);
        let Value::Table(table) = tree else { unreachable!("settings are a table") };
        table
    }

    /// Takes the same time however many events there are.
    pub(super) fn to_tree_without_events(&self) -> Value {
        Self { event: Arc::default(), ..self.clone() }.to_tree()
    }

    /// A copy that this program is about to save.
    pub fn signed(&self) -> Self {
        Self { program: Some(PROGRAM.into()), ..self.clone() }
    }

    /// Every key of this model, signed.
    pub(super) fn to_whole_table(&self) -> Table {
        let mut table = self.signed().to_stated_table();
        drop_foreign_sections(&mut table);
        table
    }

    /// A copy with dotted keys replaced, not yet validated.
    pub fn with(&self, assignments: &Table) -> Result<Self> {
        self.with_at(assignments, None)
    }

    /// Formulas among the assignments are evaluated for `moment`. Any others of the same keys end.
    pub fn with_at(&self, assignments: &Table, moment: Option<Moment>) -> Result<Self> {
        let names_events = assignments.keys().any(|key| keys::is_within(key, "event"));
        let mut tree = if names_events { self.to_tree() } else { self.to_tree_without_events() };
        // A file's tilt is known only once the run has started.
        let is_known = moment.is_some() || self.particles.as_ref().is_some_and(|keys| keys.file.is_none());
        if self.simulation_box.tilt.is_none()
            && is_known
            && assignments.keys().any(|key| key.starts_with("box.tilt."))
        {
            keys::set(&mut tree, "box.tilt", vec![0.0; 3].into())?;
        }
        for (key, value) in assignments {
            keys::set(&mut tree, key, value.clone())?;
        }
        let mut new = Self::from_tree(tree, moment)?;
        let goes_on = |(key, _): &(String, _)| !assignments.keys().any(|set| keys::overlap(key, set));
        new.formulas.extend(self.formulas.clone().into_iter().filter(goes_on));
        Ok(if names_events { new } else { Self { event: self.event.clone(), ..new } })
    }

    pub(super) fn has_events_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.event, &other.event) || self.event == other.event
    }

    /// What a [`Change::Set`] makes of these settings in a running simulation, validated as far as
    /// the values of formulas are known.
    pub fn changed_live(&self, assignments: &Table, moment: Option<Moment>) -> Result<Self> {
        let mut new = self.with_at(assignments, moment)?;
        require(new.has_events_of(self), "event", "cannot change while the scene runs")?;
        require(
            new.script == self.script,
            "script",
            "cannot change while it runs; the action `lammps` adds to it",
        )?;
        require(new.units == self.units, "units", "cannot change while the scene runs")?;
        if let (Some(before), Some(after)) = (&self.particles, &new.particles) {
            after.require_same_start(before)?;
        }
        new.pair.follow_cutoff(&self.pair);
        if moment.is_some() || new.formulas.is_empty() {
            new.validate()?;
        }
        Ok(new)
    }

    /// False in a minimisation, whose steps take none.
    pub fn has_time(&self) -> bool {
        match self.nematic {
            Some(_) => self.relax.method == nematic::Method::ModelA,
            None => self.dynamics.integrator != particles::Integrator::Fire,
        }
    }

    /// Of a formula that stands still.
    pub fn formula_notice(&self) -> Option<String> {
        let needs_time = |formula: &Value| formula.as_str().is_some_and(|text| formulas::mentions(text, "t"));
        let (key, _) = self.formulas.iter().find(|(_, formula)| !self.has_time() && needs_time(formula))?;
        Some(format!("`t` stands still in a minimisation, so {key} does too; write its formula with `step`"))
    }

    /// Finds mistakes in the events and the lesson now, instead of when their time comes.
    pub fn validate_events(&self) -> Result<()> {
        self.lesson.iter().try_for_each(|lesson| lesson.validate(self))?;
        let mut later = self.clone();
        for (number, event) in self.events_in_order() {
            let key = format!("event.{number}");
            require(event.commands().next().is_some(), &key, "needs `set` or `action`")?;
            later = later
                .changed_live(&event.assignments(), None)
                .map_err(|error| Error::key(format!("{key}.set"), error))?;
            if let Some(Action::Insert(insert)) = &event.action {
                let key = format!("{key}.action.insert");
                insert.validate(&key)?;
                insert.blueprint(&key, &later.pair, &mut later.bonded)?;
            }
        }
        Ok(())
    }

    /// The events by step, each with its place in the file.
    pub fn events_in_order(&self) -> Vec<(usize, Event)> {
        let mut events: Vec<_> = (1..).zip(self.event.iter().cloned()).collect();
        events.sort_by_key(|(_, event)| event.step);
        events
    }

    /// Checks all that can be checked without building the model.
    pub fn validate(&self) -> Result<()> {
        require(self.formula_every > 0, "formula_every", "must be at least 1")?;
        if let Some(key) = self.formulas.keys().next() {
            let plays = self.particles.as_ref().is_some_and(|keys| keys.play);
            require(!plays, key, "cannot follow a formula while a trajectory is played")?;
        }
        self.run.validate()?;
        self.view.validate()?;
        plot::validate(&self.plot)?;
        self.breakpoints.validate(self.nematic.is_some())?;
        self.script.iter().try_for_each(ScriptKeys::validate)?;
        match (&self.particles, &self.nematic) {
            (_, Some(_)) if self.script.is_some() => {
                Err(Error::key("script", "is for particles, not for [nematic]"))
            }
            (None, None) if self.script.is_some() => {
                self.forbid(&LATTICE_SECTIONS, "nematic")?;
                self.forbid(&PARTICLE_SECTIONS, "particles").and_then(|()| self.observe.validate())
            }
            (Some(_), None) => {
                self.forbid(&LATTICE_SECTIONS, "nematic").and_then(|()| particles::validate(self))
            }
            (None, Some(_)) => {
                self.observe.validate_for_lattice()?;
                self.forbid(&PARTICLE_SECTIONS, "particles").and_then(|()| nematic::validate(self))
            }
            (Some(_), Some(_)) => {
                Err(Error::key("nematic", "a scene has either [particles] or [nematic], not both"))
            }
            (None, None) => {
                Err(Error::key("particles", "a scene needs a [particles] or a [nematic] section"))
            }
        }
    }

    /// Refuses sections that would be ignored in silence.
    fn forbid(&self, sections: &[&str], owner: &str) -> Result<()> {
        let (tree, defaults) = (self.to_tree_without_events(), Self::default().to_tree());
        sections.iter().try_for_each(|&section| {
            require(
                tree.get(section) == defaults.get(section),
                section,
                format_args!("belongs to a scene with [{owner}]"),
            )
        })
    }
}

fn with_texts(mut tree: Value, texts: &Table) -> Value {
    for (key, text) in texts {
        // This fails only for an item that its list no longer has.
        let _ = keys::set(&mut tree, key, text.clone());
    }
    tree
}

fn drop_foreign_sections(scene: &mut Table) {
    let has_particles = scene.contains_key("particles") || scene.contains_key("script");
    let foreign: &[&str] = if has_particles { &LATTICE_SECTIONS } else { &PARTICLE_SECTIONS };
    scene.retain(|section, _| !foreign.contains(&section));
    if let Some(Value::Table(observe)) = scene.get_mut("observe") {
        observe.retain(|key, _| key == "profile_axis" || (key == "director_profile") != has_particles);
    }
}

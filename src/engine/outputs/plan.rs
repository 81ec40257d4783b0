//! Which files a run writes: those of its flags, of its scene, and of the flags that its checkpoint remembers.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::platform::files::{self, identity};
use crate::formats::checkpoint;
use crate::formats::text::format_extension;
use crate::scene::{OutputFlags, Save, Scene};
use crate::storage::output::shell_word;
use crate::storage::trajectory::Writer;

/// What a run is asked for beside its scene, as by a command line.
#[derive(Default)]
pub(crate) struct Request {
    pub flags: OutputFlags,
    /// Pictures and films, which the caller writes through [`super::Outputs::save`].
    pub pictures: Vec<PathBuf>,
    /// How many to take.
    pub steps: Option<u64>,
    pub overwrites: bool,
    /// Shows what a script prints.
    pub screen: Option<fn(&str)>,
}

#[derive(Clone)]
pub(super) struct Output {
    pub save: Save,
    /// By this command line.
    pub is_named: bool,
}

pub(super) struct Plan {
    /// Checkpoints come last, so that a run that resumes from one finds all else that was due by then.
    pub outputs: Vec<Output>,
    /// Its own, and those that it goes on with.
    pub flags: OutputFlags,
    /// The remembered flags that the command line does not give anew.
    left: OutputFlags,
    is_side_run: bool,
    only_looks: bool,
}

impl Output {
    pub fn is_trajectory(&self) -> bool {
        self.save.repeats() && !self.save.is_numbered() && Writer::takes(&self.save.file)
    }

    pub fn is_checkpoint(&self) -> bool {
        names_checkpoint(&self.save) && !self.save.is_coarse()
    }
}

impl Plan {
    pub fn of(request: &Request, moves: bool, scene: &Scene) -> Result<Self> {
        let own = &request.flags;
        let past = scene.remembered().map(|past| past.flags.clone()).unwrap_or_default();
        let only_looks = !moves || !request.pictures.is_empty();
        // A run of another length, with other keys or other outputs, is a side run. The checkpoint that
        // it starts from must be there for the next one.
        let is_branch = |save: &Save| names_checkpoint(save) && !scene.is_in(&save.file);
        let has_own_series =
            own.log.is_some() || own.saves.iter().any(|save| save.repeats() || is_branch(save));
        let is_side_run = request.steps.is_some() && (scene.is_steered() || has_own_series);
        let goes_on = !only_looks && !is_side_run;
        let inherited = if goes_on { past.clone() } else { OutputFlags::default() };

        let is_other = |save: &Save| {
            own.saves.iter().any(|other| is_one_file(&other.file, &save.file) && other.stride != save.stride)
        };
        if let Some(save) = own.saves.iter().find(|save| is_other(save)) {
            return Err(Error::in_file(&save.file, "is named for two different files"));
        }
        let flags = OutputFlags {
            log: own.log.clone().or(inherited.log),
            saves: last_of_each([&inherited.saves[..], &own.saves].concat()),
        };
        let of_scene = if only_looks { &[] } else { &scene.settings.run.save[..] };
        let output = |save: Save| Output { is_named: own.saves.contains(&save), save };
        let mut outputs: Vec<_> =
            last_of_each([of_scene, &flags.saves].concat()).into_iter().map(output).collect();
        outputs.sort_by_key(Output::is_checkpoint);

        let left = OutputFlags {
            log: past.log.clone().filter(|_| own.log.is_none()),
            saves: past
                .saves
                .iter()
                .filter(|old| !own.saves.iter().any(|new| is_one_file(&new.file, &old.file)))
                .cloned()
                .collect(),
        };
        Ok(Self { outputs, flags, left, is_side_run, only_looks })
    }

    /// What a resumed run writes that its command line does not show, and what it does not.
    pub fn notes(&self, scene: &Scene) -> Vec<String> {
        if scene.resumption.is_none() || self.only_looks {
            return Vec::new();
        }
        let (mut notes, left) = (Vec::new(), &self.left);
        if *left != OutputFlags::default() {
            notes.push(match self.is_side_run {
                false => format!("going on with {left}"),
                true => format!("this is a side run, so it does not go on with {left}"),
            });
        }
        let names =
            |files: &[&PathBuf]| files.iter().map(|file| shell_word(file)).collect::<Vec<_>>().join(" ");
        let of_scene: Vec<_> =
            self.outputs.iter().filter(|output| !output.is_named).map(|output| &output.save.file).collect();
        if self.is_side_run && !of_scene.is_empty() {
            let names = names(&of_scene);
            notes.push(format!(
                "the scene's own files go on with this run: {names}; --set 'run.save=[]' leaves them alone"
            ));
        }
        let Some(past) = scene.remembered() else {
            if self.flags == OutputFlags::default() {
                notes.push(
                    "a checkpoint of release 0.1 does not remember --log and --save; give them again".into(),
                );
            }
            return notes;
        };
        let growing = self.flags.log.iter().chain(self.outputs.iter().map(|output| &output.save.file));
        let missing: Vec<_> =
            growing.filter(|file| past.growing.contains_key(&key(file)) && !files::exists(file)).collect();
        if !missing.is_empty() {
            notes.push(format!(
                "not found, and so begun anew at step {}: {}",
                scene.first_step(),
                names(&missing)
            ));
        }
        notes
    }
}

fn names_checkpoint(save: &Save) -> bool {
    format_extension(&save.file) == checkpoint::EXTENSION
}

/// The name under which a checkpoint remembers a file.
pub(super) fn key(path: &Path) -> String {
    path.to_string_lossy().into()
}

pub(super) fn is_one_file(one: &Path, other: &Path) -> bool {
    identity(one) == identity(other)
}

/// Of two that name one file, the later wins.
fn last_of_each(saves: Vec<Save>) -> Vec<Save> {
    let mut seen = std::collections::HashSet::new();
    let mut kept: Vec<_> = saves.into_iter().rev().filter(|save| seen.insert(identity(&save.file))).collect();
    kept.reverse();
    kept
}

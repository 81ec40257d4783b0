//! Which files a run writes: those of its flags, of its scene, and of the flags that its checkpoint remembers.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::formats::checkpoint;
use crate::formats::output::identity;
use crate::formats::text::format_extension;
use crate::formats::trajectory::Writer;
use crate::scene::{OutputFlags, Save, Scene};

/// What a command line asks for.
pub(crate) struct Request {
    pub flags: OutputFlags,
    /// Pictures and films, which the caller writes through [`super::Outputs::save`].
    pub pictures: Vec<PathBuf>,
    /// Whether it says how many steps to take.
    pub has_length: bool,
    /// Whether the run takes any.
    pub moves: bool,
    /// Where it ends, if no key says so.
    pub end: Option<u64>,
    pub overwrites: bool,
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
    pub log: Option<PathBuf>,
    /// For its checkpoints to remember.
    pub flags: OutputFlags,
    pub note: Option<String>,
}

impl Output {
    pub fn is_trajectory(&self) -> bool {
        self.save.repeats() && !self.save.is_numbered() && Writer::takes(&self.save.file)
    }

    pub fn is_checkpoint(&self) -> bool {
        format_extension(&self.save.file) == checkpoint::EXTENSION && !self.save.is_coarse()
    }
}

impl Plan {
    pub fn of(request: &Request, scene: &Scene) -> Result<Self> {
        let own = &request.flags;
        let past = scene.remembered().map(|past| past.flags.clone()).unwrap_or_default();
        let only_looks = !request.moves || !request.pictures.is_empty();
        // A run of another length, with other keys or other outputs, is a side run. The checkpoint that
        // it starts from must be there for the next one.
        let has_own_series = own.log.is_some() || own.saves.iter().any(Save::repeats);
        let is_side_run = request.has_length && (scene.is_steered() || has_own_series);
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
        let note = (!only_looks && left != OutputFlags::default()).then(|| match goes_on {
            true => format!("going on with {left}"),
            false => format!("this is a side run, so it does not go on with {left}"),
        });
        Ok(Self { outputs, log: flags.log.clone(), flags: if request.moves { flags } else { past }, note })
    }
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

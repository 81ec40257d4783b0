//! The files that a script writes, under the same policy as all others.
//!
//! Each piece comes with its place in its file. So a replay or a resumed run goes over what is there, and
//! only what comes out otherwise leads to a backup.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use xxhash_rust::xxh3::xxh3_64;

use super::policy::{Care, Policy, claim};
use crate::base::error::{Error, Result, write_failed};
use crate::base::platform::files::{self, TempDir};
use crate::base::platform::lock::Lock;
use crate::base::platform::replacement::Replacement;
use crate::formats::checkpoint::PIECE;
use crate::lammps::{DEFAULT_LOG, Delivery, Destination, Place};
use crate::storage::backup::Backups;
use crate::storage::continuation::Continuation;
use crate::storage::input::open_input;
use crate::storage::output::require_writable;

/// Each takes three of the process's descriptors.
const MOST_OPEN: usize = 64;

pub(crate) struct ScriptFiles(Mutex<Writer>);

struct Writer {
    policy: Policy,
    /// What names count from.
    folder: PathBuf,
    /// While nobody has agreed to the files, they go into a private folder, which the first of them makes.
    is_held: bool,
    private: Option<TempDir>,
    screen: Option<fn(&str)>,
    files: BTreeMap<String, File>,
    /// The latest names, whose files may be open.
    opened: VecDeque<String>,
}

struct File {
    path: PathBuf,
    /// Of its first piece here. A whole file has none.
    first: Option<Place>,
    edition: u64,
    /// Whether pieces of its earlier editions are a mere replay.
    is_ahead: bool,
    /// Where the script's first byte lies. Below 0 if the beginning is lost.
    start: i64,
    /// How many of the script's bytes it has come to.
    length: u64,
    open: Option<Continuation>,
    lock: Option<Lock>,
    /// A log that nobody has asked for does not stop a run that cannot have it.
    is_given_up: bool,
}

impl ScriptFiles {
    /// Into the working directory.
    pub fn new(policy: &Policy, screen: Option<fn(&str)>) -> Self {
        Self(Mutex::new(Writer {
            policy: policy.clone(),
            folder: PathBuf::new(),
            is_held: false,
            private: None,
            screen,
            files: BTreeMap::new(),
            opened: VecDeque::new(),
        }))
    }

    /// Holds all back until [`Self::release`], and then writes it into `folder`.
    pub fn held(self, folder: &Path) -> Self {
        self.writer().is_held = true;
        self.writer().folder = folder.to_owned();
        self
    }

    /// Fails now for what could not be written later.
    pub fn check(&self, names: &[String]) -> Result<()> {
        let writer = self.writer();
        let mut paths = names.iter().filter(|name| *name != DEFAULT_LOG).map(|name| writer.folder.join(name));
        paths.try_for_each(|path| writer.require_unread(&path).and_then(|()| require_writable(&path)))
    }

    /// Where the files that are held back would be written, and those that the script is `known` to write later.
    pub fn waiting(&self, known: &[String]) -> Vec<PathBuf> {
        let writer = self.writer();
        let names: BTreeSet<_> = writer.files.keys().chain(known).collect();
        names.into_iter().filter(|_| writer.is_held).map(|name| writer.folder.join(name)).collect()
    }

    /// Writes what has been held back, and all from now on. If that fails, all is still held.
    pub fn release(&self) -> Result<()> {
        let mut held = self.writer();
        if !held.is_held {
            return Ok(());
        }
        let mut free = Writer {
            policy: held.policy.clone(),
            folder: held.folder.clone(),
            is_held: false,
            private: None,
            screen: held.screen,
            files: BTreeMap::new(),
            opened: VecDeque::new(),
        };
        for (name, file) in &held.files {
            let input = open_input(&file.path)?;
            let Some(first) = file.first else {
                free.write_whole(name, file.edition, &input.bytes(0, input.length)?, None)?;
                continue;
            };
            for at in (0..input.length.max(1)).step_by(PIECE) {
                let bytes = input.bytes(at, (input.length - at).min(PIECE as u64))?;
                free.write_piece(name, Place { length: first.length + at, ..first }, &bytes)?;
            }
        }
        *held = free;
        Ok(())
    }

    /// After a command, which may have sent the run another way than it went before.
    pub fn branch(&self) {
        self.writer().files.values_mut().for_each(|file| file.is_ahead = false);
    }

    /// Ends each file where the run has come to.
    pub fn cut(&self) -> Result<()> {
        let mut writer = self.writer();
        writer.files.values_mut().for_each(|file| file.open = None);
        for file in writer.files.values().filter(|file| file.first.is_some()) {
            let end = file.start.saturating_add_unsigned(file.length) as u64;
            if files::length(&file.path) > end {
                Continuation::from(&file.path, end, &writer.backups(&file.path))?.cut()?;
            }
        }
        Ok(())
    }

    /// Returns once the disk has the files, as it must before a checkpoint counts on them.
    pub fn sync(&self) -> Result<()> {
        self.writer().files.values().flat_map(|file| &file.open).try_for_each(Continuation::sync)
    }

    fn writer(&self) -> MutexGuard<'_, Writer> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Destination for ScriptFiles {
    fn deliver(&self, delivery: &Delivery) -> Result<Option<u64>> {
        let mut writer = self.writer();
        match delivery {
            Delivery::Screen(text) => writer.screen.iter().for_each(|show| show(text)),
            Delivery::Piece { name, place, bytes } if !writer.has_passed(name, place.edition) => {
                writer.write_piece(name, *place, bytes)?;
                let file = writer.files.get(name).filter(|_| place.base.is_some() && !writer.is_held);
                return Ok(file.and_then(|file| file.start.try_into().ok()));
            }
            Delivery::Whole { name, edition, bytes, replaces } if !writer.has_passed(name, *edition) => {
                writer.write_whole(name, *edition, bytes, *replaces)?;
            }
            _ => {}
        }
        Ok(None)
    }

    fn find(&self, name: &str) -> Option<PathBuf> {
        self.writer().files.get(name).and_then(|file| files::absolute(&file.path).ok())
    }
}

impl Writer {
    fn has_passed(&self, name: &str, edition: u64) -> bool {
        self.files.get(name).is_some_and(|file| file.is_ahead && file.edition > edition)
    }

    fn require_unread(&self, path: &Path) -> Result<()> {
        match self.policy.scene.is_in(path) && self.policy.scene.resumption.is_none() {
            true => Err(Error::in_file(path, "is the script itself; have it write under another name")),
            false => Ok(()),
        }
    }

    /// Makes sure of a file's name, and takes its entry out.
    fn take(&mut self, name: &str) -> Result<Option<File>> {
        self.opened.retain(|other| other != name);
        self.opened.push_back(name.into());
        if self.opened.len() > MOST_OPEN
            && let Some(file) = self.opened.pop_front().and_then(|oldest| self.files.get_mut(&oldest))
        {
            file.open = None;
            file.lock = None;
        }
        self.require_unread(&self.folder.join(name))?;
        Ok(self.files.remove(name))
    }

    fn path_for(&mut self, name: &str) -> Result<PathBuf> {
        if !self.is_held {
            return Ok(self.folder.join(name));
        }
        let private = match self.private.take() {
            Some(private) => private,
            None => TempDir::with_prefix("mesoscope-").map_err(|error| write_failed(name.as_ref(), error))?,
        };
        let ending = Path::new(name).file_name().unwrap_or_default().display();
        Ok(self.private.insert(private).path().join(format!("{:016x}-{ending}", xxh3_64(name.as_bytes()))))
    }

    /// `--overwrite` is about results, and nothing in the private folder is anyone's earlier work.
    fn backups(&self, path: &Path) -> Backups {
        let mut backups = self.policy.backups.clone();
        backups.overwrites = self.is_held || (backups.overwrites && !self.policy.is_input(path));
        backups
    }

    fn write_whole(&mut self, name: &str, edition: u64, bytes: &[u8], replaces: Option<u64>) -> Result<()> {
        let (is_own, path) = (self.take(name)?.is_some(), self.path_for(name)?);
        let _lock = claim(&path, &path, None)?;
        let is_own =
            is_own || replaces.is_some_and(|hash| files::read(&path).is_ok_and(|old| xxh3_64(&old) == hash));
        let write = |path: &Path| {
            let mut replacement = Replacement::of(path)?;
            replacement.file().write_all(bytes).map_err(|error| write_failed(path, error))?;
            replacement.commit()
        };
        let mut policy = self.policy.clone();
        policy.backups = self.backups(&path);
        if is_own { write(&path) } else { policy.replace(&path, Care::KeepAll, write).map(drop) }?;
        self.files.insert(name.into(), File::at(path, edition));
        Ok(())
    }

    fn write_piece(&mut self, name: &str, place: Place, bytes: &[u8]) -> Result<()> {
        let goes_on = |file: &File| {
            file.is_given_up
                || (file.edition == place.edition && file.open.is_some() && file.length == place.length)
        };
        if !self.files.get(name).is_some_and(goes_on) {
            let (old, path) = (self.take(name)?, self.path_for(name)?);
            let file = match self.open(path.clone(), old, place) {
                Err(cause) if name == DEFAULT_LOG => {
                    self.policy.backups.note(format!("the run goes on without a log, since {cause}"));
                    File { is_given_up: true, ..File::at(path, place.edition) }
                }
                file => file?,
            };
            self.files.insert(name.into(), file);
        }
        let Some(File { open: Some(open), length, .. }) = self.files.get_mut(name) else { return Ok(()) };
        open.append(|out| out.write_all(bytes))?;
        *length += bytes.len() as u64;
        Ok(())
    }

    /// Ready to be written at `place`. `old` is what this run has had under the name.
    fn open(&self, path: PathBuf, mut old: Option<File>, place: Place) -> Result<File> {
        let lock = match old.as_mut().and_then(|old| old.lock.take()) {
            Some(lock) => Some(lock),
            None => claim(&path, &path, None)?,
        };
        let (backups, is_own) = (self.backups(&path), old.is_some());
        let same = old.filter(|old| old.edition == place.edition && old.first.is_some());
        let is_resumed = self.policy.scene.resumption.is_some();
        let start = match (&same, place.base) {
            (Some(same), _) => same.start,
            _ if self.is_held => -(place.length as i64),
            (None, Some(_)) if place.length == 0 => files::length(&path) as i64,
            (None, base) => base.unwrap_or(0) as i64,
        };
        let at = start.saturating_add_unsigned(place.length);
        let (open, start) = match u64::try_from(at).ok().filter(|&at| holds(&path, at, place)) {
            Some(0) if same.is_none() && is_own => {
                let mut open = Continuation::from(&path, 0, &backups)?;
                open.drop_rest().map_err(|error| write_failed(&path, error))?;
                (open, start)
            }
            Some(at) if at > 0 || same.is_some() || is_resumed => {
                (Continuation::from(&path, at, &backups)?, start)
            }
            _ => {
                if place.length > 0 && !self.is_held {
                    let path = path.display();
                    backups
                        .note(format!("{path} lacks what the run had written by now, and so is begun anew"));
                }
                (Continuation::anew(&path, &backups)?, -(place.length as i64))
            }
        };
        let first =
            same.and_then(|same| same.first).filter(|_| start > -(place.length as i64)).or(Some(place));
        Ok(File {
            first,
            start,
            length: place.length,
            open: Some(open),
            lock,
            ..File::at(path, place.edition)
        })
    }
}

impl File {
    fn at(path: PathBuf, edition: u64) -> Self {
        Self {
            path,
            first: None,
            edition,
            is_ahead: true,
            start: 0,
            length: 0,
            open: None,
            lock: None,
            is_given_up: false,
        }
    }
}

/// Whether the bytes before `at` are the last that the script had written at `place`.
fn holds(path: &Path, at: u64, place: Place) -> bool {
    let (length, hash) = place.tail;
    open_input(path).is_ok_and(|input| {
        let tail = at.checked_sub(length).and_then(|from| input.bytes(from, length).ok());
        at <= input.length && (at == 0 || length == 0 || tail.is_some_and(|tail| xxh3_64(&tail) == hash))
    })
}

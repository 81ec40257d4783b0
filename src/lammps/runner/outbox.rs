//! What a script writes. Nothing here touches its files: it says what belongs at which place of which
//! file, and only the run that is the present passes that on. So forks write nothing, and a replay
//! writes the same bytes again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::Write as _;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::base::error::{Error, Result, write_failed};
use crate::base::platform::files::{self, TempDir};
use crate::formats::text::{is_gzipped, shortened};

/// A longer file is read back from the disk, and not from memory.
const LONGEST_KEPT: u64 = 1 << 28;
const MOST_OPEN: usize = 1000;
/// Of the screen, for the window.
const RECENT_LINES: usize = 200;
pub(crate) const DEFAULT_LOG: &str = "log.lammps";

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Outbox {
    /// Those that grow, each with whether it is open. Some closed ones are remembered, for what is appended later.
    growing: BTreeMap<String, (Place, bool)>,
    /// How many files have been begun.
    editions: u64,
    /// A file that takes the screen's text, or `none`.
    screen: Option<String>,
    recent: VecDeque<Arc<str>>,
    /// The names of the latest whole files, with their hashes.
    saved: VecDeque<(String, u64)>,
    /// The content of the files that the script is known to read back.
    kept: BTreeMap<String, Vec<Arc<[u8]>>>,
    #[serde(skip)]
    pending: Vec<Delivery>,
    #[serde(skip)]
    shelf: Arc<Mutex<Shelf>>,
}

/// What all copies of a script share.
#[derive(Default)]
struct Shelf {
    /// The first names that any of them has written, and looked for.
    written: BTreeSet<String>,
    sought: BTreeSet<String>,
    read_back: BTreeSet<String>,
    /// Holds the files that are read back for their readers, each in a folder that is named by its content.
    folder: Option<TempDir>,
    destination: Option<Arc<dyn Destination>>,
}

/// How far a file has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Place {
    /// Tells this file from earlier and later ones of its name.
    pub edition: u64,
    /// If it is appended to, what it held before.
    pub base: Option<u64>,
    /// The bytes written since, and the length and the hash of the last piece of them.
    pub length: u64,
    pub tail: (u64, u64),
}

#[derive(Clone)]
pub(crate) enum Delivery {
    Screen(String),
    /// Bytes for a place in a file that grows. Its first has none.
    Piece {
        name: String,
        place: Place,
        bytes: Arc<[u8]>,
    },
    Whole {
        name: String,
        edition: u64,
        bytes: Arc<[u8]>,
        /// The hash of what the script has saved under the name before.
        replaces: Option<u64>,
    },
}

/// Takes what a script writes.
pub(crate) trait Destination: Send + Sync {
    /// Returns what a file that is appended to held before.
    fn deliver(&self, delivery: &Delivery) -> Result<Option<u64>>;

    /// Where a file lies that it has been given.
    fn find(&self, name: &str) -> Option<PathBuf>;
}

impl Outbox {
    /// On the screen. The text has its own line ends, here and below.
    pub fn show(&mut self, text: &str) {
        self.recent.extend(text.lines().map(Arc::from));
        self.recent.drain(..self.recent.len().saturating_sub(RECENT_LINES));
        match self.screen.clone().as_deref() {
            None => self.pending.push(Delivery::Screen(text.into())),
            Some("none") => {}
            Some(file) => self.write(file, text),
        }
    }

    /// The last lines that have been shown.
    pub fn recent(&self) -> impl Iterator<Item = &str> {
        self.recent.iter().map(|line| &**line)
    }

    pub(super) fn redirect_screen(&mut self, name: &str) -> Result<()> {
        self.screen = Some(name.into());
        if name == "none" { Ok(()) } else { self.open(name, false) }
    }

    /// The files that the script is known to write, and those that it reads.
    pub fn names(&self) -> [Vec<String>; 2] {
        let shelf = self.shelf();
        [&shelf.written, &shelf.sought].map(|names| names.iter().cloned().collect())
    }

    /// Begins a file, also one that is open. A name that ends in `.gz` gets it gzipped.
    pub fn open(&mut self, name: &str, appends: bool) -> Result<()> {
        let name = checked(name)?;
        if let Some((_, is_open)) = self.growing.get_mut(&name).filter(|_| appends) {
            *is_open = true;
            return Ok(());
        } else if self.growing.len() >= MOST_OPEN {
            self.growing.retain(|_, (place, is_open)| *is_open || place.base.is_some());
        }
        if self.growing.len() >= MOST_OPEN {
            self.growing.retain(|_, (_, is_open)| *is_open);
        }
        if self.growing.len() >= MOST_OPEN {
            return Err(Error::input(format!("more than {MOST_OPEN} files would be open")));
        }
        self.begin_edition(&name);
        let place = Place { edition: self.editions, base: appends.then_some(0), ..Place::default() };
        if !appends {
            self.keep(&name, Vec::new());
        }
        self.growing.insert(name.clone(), (place, true));
        self.pending.push(Delivery::Piece { name, place, bytes: Arc::new([]) });
        Ok(())
    }

    /// Adds to a file. One that has been closed is appended to.
    pub fn write(&mut self, name: &str, text: impl AsRef<[u8]>) {
        if text.as_ref().is_empty() || self.open(name, true).is_err() {
            return;
        }
        let (name, bytes) = (plain(name), packed(name, text.as_ref()));
        let Some((now, _)) = self.growing.get_mut(&name) else { return };
        let place = *now;
        now.length += bytes.len() as u64;
        now.tail = (bytes.len() as u64, xxh3_64(&bytes));
        match self.kept.get_mut(&name) {
            Some(_) if now.length > LONGEST_KEPT => _ = self.kept.remove(&name),
            Some(pieces) => pieces.push(bytes.clone()),
            None => {}
        }
        self.pending.push(Delivery::Piece { name, place, bytes });
    }

    pub fn close(&mut self, name: &str) {
        self.growing.entry(plain(name)).and_modify(|(_, is_open)| *is_open = false);
    }

    /// Writes a whole file, which takes the place of an earlier one only once it is complete.
    pub fn save(&mut self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let (name, bytes) = (checked(name)?, packed(name, content.as_ref()));
        self.growing.remove(&name);
        self.begin_edition(&name);
        self.keep(&name, vec![bytes.clone()]);
        let earlier = self.saved.iter().position(|(other, _)| *other == name);
        let replaces = earlier.and_then(|at| self.saved.remove(at)).map(|(_, hash)| hash);
        self.saved.truncate(MOST_OPEN);
        self.saved.push_front((name.clone(), xxh3_64(&bytes)));
        self.pending.push(Delivery::Whole { name, edition: self.editions, bytes, replaces });
        Ok(())
    }

    /// Where a file that the script has written can be read, as long as any copy of the script lives.
    pub fn find(&self, name: &str) -> Result<Option<PathBuf>> {
        let (name, mut shelf) = (plain(name), self.shelf());
        let Some(content) = self.kept.get(&name).map(|pieces| pieces.concat()).or_else(|| self.unsent(&name))
        else {
            note(&mut shelf.sought, &name);
            return Ok(shelf.destination.as_ref().and_then(|destination| destination.find(&name)));
        };
        let failed = |error| write_failed("a temporary folder".as_ref(), error);
        let root = match shelf.folder.take() {
            Some(root) => root,
            None => TempDir::with_prefix("mesoscope-").map_err(failed)?,
        };
        let folder = shelf.folder.insert(root).path().join(format!("{:016x}", xxh3_64(&content)));
        let path = folder.join(Path::new(&name).file_name().unwrap_or_default());
        if !files::exists(&path) {
            files::create_dir_all(&folder).map_err(failed)?;
            files::create(&path).and_then(|mut file| file.write_all(&content)).map_err(failed)?;
        }
        shelf.read_back.insert(name);
        Ok(Some(path))
    }

    /// As a whole file.
    pub fn has_saved(&self, name: &str) -> bool {
        self.saved().any(|own| own == plain(name))
    }

    pub(super) fn saved(&self) -> impl Iterator<Item = String> {
        self.saved.iter().map(|(name, _)| name.clone())
    }

    /// The whole of a file, if none of it has been passed on.
    fn unsent(&self, wanted: &str) -> Option<Vec<u8>> {
        self.pending.iter().fold(None, |content, delivery| match delivery {
            Delivery::Whole { name, bytes, .. } if name == wanted => Some(bytes.to_vec()),
            Delivery::Piece { name, place, bytes } if name == wanted => {
                let is_new = place.length == 0 && place.base.is_none();
                let mut content = if is_new { Vec::new() } else { content? };
                content.extend_from_slice(bytes);
                Some(content)
            }
            _ => content,
        })
    }

    fn begin_edition(&mut self, name: &str) {
        self.editions += 1;
        note(&mut self.shelf().written, name);
    }

    fn keep(&mut self, name: &str, pieces: Vec<Arc<[u8]>>) {
        let is_short = pieces.iter().all(|piece| piece.len() as u64 <= LONGEST_KEPT);
        if is_short && self.shelf().read_back.contains(name) {
            self.kept.insert(name.into(), pieces);
        } else {
            self.kept.remove(name);
        }
    }

    pub(super) fn set_destination(&mut self, destination: Arc<dyn Destination>) {
        self.shelf().destination = Some(destination);
    }

    /// Passes on all that has been written since the last time.
    pub(super) fn send(&mut self) -> Result<()> {
        let destination = self.shelf().destination.clone();
        for delivery in std::mem::take(&mut self.pending) {
            let base = destination.as_ref().map_or(Ok(None), |destination| destination.deliver(&delivery))?;
            if let Delivery::Piece { name, place, .. } = &delivery
                && let Some((now, _)) =
                    self.growing.get_mut(name).filter(|(now, _)| now.edition == place.edition)
            {
                now.base = base.or(now.base);
            }
        }
        Ok(())
    }

    pub(super) fn discard(&mut self) {
        self.pending.clear();
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.shelf.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn note(names: &mut BTreeSet<String>, name: &str) {
    if names.len() < MOST_OPEN {
        names.insert(name.into());
    }
}

/// The same for `./a` and `a`.
fn plain(name: &str) -> String {
    let parts = Path::new(name).components().filter(|part| *part != Component::CurDir);
    parts.collect::<PathBuf>().to_string_lossy().into()
}

fn checked(name: &str) -> Result<String> {
    match Path::new(name).file_name() {
        Some(_) if !name.contains('\0') => Ok(plain(name)),
        _ => Err(Error::input(format!("`{}` is no name for a file", shortened(name)))),
    }
}

/// Gzipped pieces end to end are one gzipped file.
fn packed(name: &str, bytes: &[u8]) -> Arc<[u8]> {
    if !is_gzipped(Path::new(name)) {
        return bytes.into();
    }
    let mut packer = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).and_then(|()| packer.finish()).expect("memory takes every write").into()
}

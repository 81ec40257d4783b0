//! Numbered backups, named as GROMACS names them: `#run.ckpt.1#`.

use std::io::{self, BufReader, Read as _};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::base::error::{Error, Result};
use crate::base::platform::files::{self, copy_new, framed_name, identity};

/// Keeps what is about to be replaced. Its clones share one list of notes for the user.
#[derive(Clone, Default)]
pub(crate) struct Backups {
    /// The user wants none.
    pub overwrites: bool,
    /// None is left of a file that has been replaced by the same bytes.
    pub drops_equal: bool,
    notes: Arc<Mutex<Vec<String>>>,
}

impl Backups {
    /// Has `write` put a new file in the place of `path`. The old one keeps its name until then, and
    /// for good if that fails.
    pub fn replace<T>(&self, path: &Path, write: impl FnOnce() -> Result<T>) -> Result<T> {
        pollster::block_on(self.replace_awaited(path, async { write() }))
    }

    /// The same for content that a device has yet to hand over.
    pub async fn replace_awaited<T>(&self, path: &Path, write: impl Future<Output = Result<T>>) -> Result<T> {
        let link =
            |file: &Path, backup: &Path| files::hard_link(file, backup).or_else(|_| copy_new(file, backup));
        let Some(backup) = self.make(path, link)? else { return write.await };
        let written = write.await;
        if written.is_err() || (self.drops_equal && have_equal_bytes(path, &backup).unwrap_or(false)) {
            let _ = files::remove_file(backup);
        } else {
            self.note(format!("the earlier {} is kept as {}", path.display(), shown(&backup, path)));
        }
        written
    }

    /// Copies a file whose end is about to be cut off.
    pub fn copy(&self, path: &Path) -> Result<()> {
        if let Some(backup) = self.make(path, copy_new)? {
            let (name, backup) = (path.display(), shown(&backup, path));
            self.note(format!("{name} went on past this step; all that it held is kept as {backup}"));
        }
        Ok(())
    }

    pub fn note(&self, text: String) {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).push(text);
    }

    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.notes.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The same, with notes of its own that nobody reads.
    pub fn silent(&self) -> Self {
        Self { notes: Arc::default(), ..*self }
    }

    /// `duplicate` must fail where the name is taken.
    fn make(
        &self,
        path: &Path,
        duplicate: impl Fn(&Path, &Path) -> io::Result<()>,
    ) -> Result<Option<PathBuf>> {
        if self.overwrites || !has_content(path) {
            return Ok(None);
        }
        let (file, mut number) = (identity(path), 0);
        loop {
            number += 1;
            let backup = file.with_file_name(framed_name(&file, "#", &format!(".{number}#")));
            match duplicate(&file, &backup) {
                Ok(()) => return Ok(Some(backup)),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => {
                    let path = path.display();
                    return Err(Error::run(format!("{path}: no backup of it could be made: {error}")));
                }
            }
        }
    }
}

pub(crate) fn has_content(path: &Path) -> bool {
    files::length(path) > 0
}

/// In the folder as the user has spelled it, unless a link leads elsewhere.
fn shown(backup: &Path, path: &Path) -> String {
    let near = path.with_file_name(backup.file_name().unwrap_or_default());
    if identity(&near) == backup { &near } else { backup }.display().to_string()
}

pub(crate) fn have_equal_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    let bytes = |path| files::open(path).map(|file| BufReader::new(file).bytes().map(io::Result::ok));
    Ok(files::length(one) == files::length(other)
        && bytes(one)?.zip(bytes(other)?).all(|(one, other)| one.is_some() && one == other))
}

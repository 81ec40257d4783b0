//! Replacing a file whole or not at all.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::files::{folder_of, framed_name, identity, list};
use crate::base::error::{Error, Result, write_failed};

/// A scratch file for `x.ckpt` is called like `.x.ckpt.Ab3dE9.part`.
const RANDOM_LETTERS: usize = 6;
const SUFFIX: &str = ".part";

/// A scratch file that takes the place of another once it is complete, and is deleted otherwise.
pub(crate) struct Replacement {
    path: PathBuf,
    /// Where a symbolic link at `path` leads.
    target: PathBuf,
    scratch: NamedTempFile,
}

impl Replacement {
    pub fn of(path: &Path) -> Result<Self> {
        let refused =
            |cause: &dyn std::fmt::Display| Error::in_file(path, format!("cannot be written: {cause}"));
        let target = identity(path);
        let old = fs::metadata(&target).ok();
        match &old {
            _ if path.is_dir() || path.to_string_lossy().ends_with('/') => {
                return Err(Error::in_file(path, "is a folder"));
            }
            Some(old) if !old.is_file() => return Err(refused(&"it is no ordinary file")),
            // Renaming would get round this.
            Some(old) if old.permissions().readonly() => return Err(refused(&"it is read-only")),
            None if let Err(error) = target.try_exists() => return Err(refused(&error.kind())),
            _ => {}
        }
        // Created like any other file, so that the umask and not tempfile decides who may read it.
        let scratch = tempfile::Builder::new()
            .prefix(&framed_name(&target, ".", "."))
            .rand_bytes(RANDOM_LETTERS)
            .suffix(SUFFIX)
            .make_in(folder_of(&target), |scratch| File::create_new(scratch))
            .map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => refused(&"its folder does not exist"),
                kind => refused(&kind),
            })?;
        // The lock tells `remove_leftovers` that the file is in use. Not every file system has
        // locks or permissions, and the content needs neither.
        let _ = scratch.as_file().try_lock();
        let _ = old.map(|old| scratch.as_file().set_permissions(old.permissions()));
        Ok(Self { path: path.to_owned(), target, scratch })
    }

    pub fn file(&mut self) -> &mut File {
        self.scratch.as_file_mut()
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Has it take another name in the same folder.
    pub fn redirect(&mut self, path: &Path) {
        self.target = identity(path);
        self.path = path.to_owned();
    }

    /// The content reaches the disk before the name does, so a power cut leaves one file or the other.
    pub fn commit(self) -> Result<()> {
        let Self { path, target, scratch } = self;
        let synced = scratch.as_file().sync_all();
        synced
            .and_then(|()| Ok(scratch.persist(target).map(drop)?))
            .map_err(|error| write_failed(&path, error))
    }
}

/// Deletes the scratch files that were being written for `path` when a program was killed.
pub(crate) fn remove_leftovers(path: &Path) {
    let target = identity(path);
    let prefix = framed_name(&target, ".", ".");
    for file in list(folder_of(&target)) {
        let name = file.file_name().unwrap_or_default();
        let letters = name.to_str().and_then(|name| name.strip_prefix(&prefix)?.strip_suffix(SUFFIX));
        if letters.is_some_and(|letters| letters.len() == RANDOM_LETTERS)
            && File::open(&file).is_ok_and(|file| file.try_lock().is_ok())
        {
            let _ = fs::remove_file(&file);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt as _, symlink};

    use super::*;

    #[test]
    fn a_replacement_keeps_links_and_permissions_and_spares_a_read_only_file() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("state.txt"), folder.path().join("latest.txt"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        let mut replacement = Replacement::of(&link).unwrap();
        io::Write::write_all(replacement.file(), b"new").unwrap();
        replacement.commit().unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
        fs::set_permissions(&file, fs::Permissions::from_mode(0o440)).unwrap();
        assert!(Replacement::of(&file).err().unwrap().to_string().ends_with("it is read-only"));
    }

    #[test]
    fn only_abandoned_scratch_files_of_the_same_name_are_removed() {
        let folder = tempfile::tempdir().unwrap();
        let names = [".a.ckpt.123456.part", ".b.ckpt.123456.part", ".a.ckpt.mine.part"];
        names.iter().for_each(|name| fs::write(folder.path().join(name), "").unwrap());
        let in_use = Replacement::of(&folder.path().join("a.ckpt")).unwrap();
        remove_leftovers(&folder.path().join("a.ckpt"));
        assert_eq!(names.map(|name| folder.path().join(name).exists()), [false, true, true]);
        assert!(in_use.scratch().exists());
    }
}

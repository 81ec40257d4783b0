//! One writer for each name.
//!
//! Files are replaced by renaming, which a lock on the file itself would not outlast. So the lock on
//! `x.dump` is that of the empty file `.x.dump.lock`, and it ends with the process at the latest.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::files::{framed_name, identity};
use crate::base::error::{Error, Result};

pub(crate) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    pub fn on(output: &Path) -> Result<Self> {
        let path = Self::file_for(output);
        let failed = |error| Error::in_file(output, format!("cannot be locked: {error}"));
        loop {
            let file = File::options().append(true).create(true).open(&path).map_err(failed)?;
            // Any other error is that of a file system without locks, which must not stop the run.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                let name = output.display();
                return Err(Error::run(format!("{name}: another run is writing it; choose another name")));
            }
            // The last holder may have removed the file since it was opened.
            let held = inode(file.metadata().map_err(failed)?);
            if path.metadata().is_ok_and(|named| inode(named) == held) {
                return Ok(Self { path, _file: file });
            }
        }
    }

    pub fn is_held(output: &Path) -> bool {
        File::open(Self::file_for(output))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    fn file_for(output: &Path) -> PathBuf {
        let output = identity(output);
        output.with_file_name(framed_name(&output, ".", ".lock"))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Without inodes, the next holder could not tell that it has locked a file that is gone.
        if cfg!(unix) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn inode(_file: fs::Metadata) -> u64 {
    cfg_select! {
        unix => std::os::unix::fs::MetadataExt::ino(&_file),
        _ => 0,
    }
}

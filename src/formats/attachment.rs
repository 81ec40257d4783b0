//! A file that a scene names, kept so that a checkpoint can hold it even once it has been deleted.

use std::fs::File;
use std::io::Read as _;
use std::os::unix::fs::FileExt as _;
use std::path::{Path, PathBuf};

use super::text::{open_file, unreadable};
use crate::base::error::Result;

/// The bytes that are handled at once. A file of up to this size is kept in memory.
pub(super) const PIECE: usize = 16 << 20;

pub(crate) enum Attachment {
    Copied(Vec<u8>),
    Open { path: PathBuf, file: File, length: usize },
}

impl Attachment {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = open_file(path)?;
        let length = file.metadata().map_err(|error| unreadable(path, error))?.len() as usize;
        if length > PIECE {
            return Ok(Self::Open { path: path.to_owned(), file, length });
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|error| unreadable(path, error))?;
        Ok(Self::Copied(bytes))
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Copied(bytes) => bytes.len(),
            Self::Open { length, .. } => *length,
        }
    }

    /// At most [`PIECE`] bytes from `first` on.
    pub(super) fn piece(&self, first: usize) -> Result<Vec<u8>> {
        let range = first..self.len().min(first + PIECE);
        match self {
            Self::Copied(bytes) => Ok(bytes[range].to_vec()),
            Self::Open { path, file, .. } => {
                let mut bytes = vec![0; range.len()];
                file.read_exact_at(&mut bytes, first as u64).map_err(|error| unreadable(path, error))?;
                Ok(bytes)
            }
        }
    }
}

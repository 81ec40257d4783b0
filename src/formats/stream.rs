//! Bytes that are read or written out of order.

use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::base::error::{Result, unreadable};

pub(crate) trait Source: Read + Seek + Send {}
impl<T: Read + Seek + Send> Source for T {}

pub(crate) trait Sink: Write + Seek {}
impl<T: Write + Seek> Sink for T {}

/// A source with its name. Several threads may read from it.
pub(crate) struct Input {
    pub name: PathBuf,
    /// In bytes, when it was opened.
    pub length: u64,
    source: Mutex<Box<dyn Source>>,
}

impl Input {
    pub fn new(name: &Path, mut source: impl Source + 'static) -> Result<Self> {
        let length = source.seek(SeekFrom::End(0)).map_err(|error| unreadable(name, error))?;
        Ok(Self { name: name.to_owned(), length, source: Mutex::new(Box::new(source)) })
    }

    pub fn fill(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let mut source = self.source.lock().unwrap_or_else(PoisonError::into_inner);
        let read = source.seek(SeekFrom::Start(offset)).and_then(|_| source.read_exact(bytes));
        read.map_err(|error| unreadable(&self.name, error))
    }

    /// `count` must be known to be small, or to lie within the source.
    pub fn bytes(&self, offset: u64, count: u64) -> Result<Vec<u8>> {
        let mut bytes = vec![0; count as usize];
        self.fill(offset, &mut bytes).map(|()| bytes)
    }

    /// For reading it in order from its start.
    pub fn rewound(&mut self) -> Result<&mut dyn Source> {
        let source = self.source.get_mut().unwrap_or_else(PoisonError::into_inner);
        source.rewind().map_err(|error| unreadable(&self.name, error))?;
        Ok(source.as_mut())
    }
}

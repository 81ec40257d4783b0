//! Writing a file whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::write::GzEncoder;
use tempfile::NamedTempFile;

use super::text::is_gzipped;
use crate::error::{Error, Result};

/// Replaces `path` with what `write` produces, gzipped if its name ends in `.gz`.
pub(crate) fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut file = scratch_beside(path)?;
    let buffered = |target: &mut dyn Write| {
        let mut writer = BufWriter::with_capacity(1 << 20, target);
        write(&mut writer).and_then(|()| writer.flush())
    };
    let written = if is_gzipped(path) {
        let mut encoder = GzEncoder::new(&mut file, flate2::Compression::fast());
        buffered(&mut encoder).and_then(|()| encoder.try_finish())
    } else {
        buffered(&mut file)
    };
    written.and_then(|()| Ok(file.persist(path).map(drop)?)).map_err(|error| write_failed(path, error))
}

/// Fails now if `path` could not be written later.
pub(crate) fn require_writable(path: &Path) -> Result<()> {
    scratch_beside(path).map(drop)
}

pub(super) fn write_failed(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::run(format!("{}: writing failed: {error}", path.display()))
}

fn scratch_beside(path: &Path) -> Result<NamedTempFile> {
    if path.is_dir() {
        return Err(Error::in_file(path, "is a folder"));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Created like any other file, so that the umask and not tempfile decides who may read it.
    tempfile::Builder::new()
        .make_in(folder, |scratch| std::fs::File::create_new(scratch))
        .map_err(|error| Error::in_file(path, format!("cannot be written: {}", error.kind())))
}

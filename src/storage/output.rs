//! Writing a file whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;

use crate::base::error::{Error, Result, write_failed};
use crate::base::platform::replacement::Replacement;
use crate::formats::recognition::Format;
use crate::formats::snapshot::Snapshot;
use crate::formats::text::is_gzipped;

/// Replaces `path` with what `write` produces, gzipped if its name ends in `.gz`.
pub(crate) fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut replacement = Replacement::of(path)?;
    pack(path, replacement.file(), write).map_err(|error| write_failed(path, error))?;
    replacement.commit()
}

/// Passes on what `write` produces, as a file of this `name` holds it. Gzipped pieces end to end are
/// one gzipped file.
pub(super) fn pack(
    name: &Path,
    target: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let buffered = |target: &mut dyn Write| {
        let mut writer = BufWriter::with_capacity(1 << 20, target);
        write(&mut writer).and_then(|()| writer.flush())
    };
    if !is_gzipped(name) {
        return buffered(target);
    }
    let mut encoder = GzEncoder::new(target, flate2::Compression::fast());
    buffered(&mut encoder).and_then(|()| encoder.try_finish())
}

impl Snapshot {
    /// Replaces `path` with this one frame; the extension picks the format.
    pub fn save(&self, path: &Path) -> Result<()> {
        require_writable_name(path)?;
        let format = Format::named(path).ok_or_else(|| {
            Error::in_file(path, format!("particles can be saved as .{}", Format::EXTENSIONS.join(", .")))
        })?;
        write_file(path, |out| format.write(out, self))
    }

    pub fn omissions(&self, path: &Path) -> Option<String> {
        Format::named(path)?.omissions(self)
    }
}

/// Refuses a name that promises what the format's own tools could not read.
pub(crate) fn require_writable_name(path: &Path) -> Result<()> {
    match Format::named(path) {
        Some(Format::Gsd) if is_gzipped(path) => {
            Err(Error::in_file(path, "HOOMD's tools cannot read a gzipped GSD file; leave out `.gz`"))
        }
        _ => Ok(()),
    }
}

/// Fails now if `path` could not be written later.
pub(crate) fn require_writable(path: &Path) -> Result<()> {
    Replacement::of(path).map(drop)
}

/// The path as one argument of a command that the user is to paste into a shell.
pub(crate) fn shell_word(path: &Path) -> String {
    let name = path.to_string_lossy();
    let name = if name.starts_with('-') { format!("./{name}") } else { name.into_owned() };
    shlex::try_quote(&name).map_or(name.clone(), String::from)
}

/// The table of a curve beside that of the readings: `run.rdf.csv` for `run.csv`, and `T0.5.rdf.csv`
/// for `T0.5`.
pub(crate) fn curve_path(table: &Path, curve: &str) -> PathBuf {
    let is_csv = table.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
    if is_csv { table.with_extension("") } else { table.to_owned() }
        .with_added_extension(format!("{curve}.csv"))
}

//! Writing a file whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;

use super::text::is_gzipped;
use crate::base::error::Result;
pub(crate) use crate::base::error::write_failed;
pub(crate) use crate::base::platform::files::identity;
pub(crate) use crate::base::platform::replacement::{Replacement, remove_leftovers};

/// Replaces `path` with what `write` produces, gzipped if its name ends in `.gz`.
pub(crate) fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut replacement = Replacement::of(path)?;
    let file = replacement.file();
    let buffered = |target: &mut dyn Write| {
        let mut writer = BufWriter::with_capacity(1 << 20, target);
        write(&mut writer).and_then(|()| writer.flush())
    };
    let written = if is_gzipped(path) {
        let mut encoder = GzEncoder::new(file, flate2::Compression::fast());
        buffered(&mut encoder).and_then(|()| encoder.try_finish())
    } else {
        buffered(file)
    };
    written.map_err(|error| write_failed(path, error))?;
    replacement.commit()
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

//! The files of a sweep.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Policy, claim};
use crate::base::error::{Error, Result};
use crate::base::platform::lock::Lock;
use crate::engine::sweep::Report;
use crate::formats::text::format_extension;
use crate::storage::backup::Backups;
use crate::storage::kind::Kind;
use crate::storage::output::{curve_path, write_file};

/// A file that a sweep writes anew after each point, with its curves beside it.
pub(crate) struct SweepFile {
    path: PathBuf,
    pub backups: Backups,
    /// What lay there before has been kept.
    written: Vec<PathBuf>,
    _lock: Option<Lock>,
}

impl SweepFile {
    /// Touches nothing. `policy` knows the inputs of a sweep's scene.
    pub fn claim(path: &Path, policy: Option<&Policy>) -> Result<Self> {
        let kind = match format_extension(path).as_str() {
            "csv" => Some(Kind::SWEEP),
            "svg" => Kind::named(path),
            _ => return Err(Error::in_file(path, "a sweep can be saved as a table (.csv) or a plot (.svg)")),
        };
        let lock = policy.map_or_else(|| claim(path, path, kind), |policy| policy.claim_table(path, kind))?;
        let backups = policy.map(|policy| policy.backups.clone()).unwrap_or_default();
        Ok(Self { path: path.to_owned(), backups, written: Vec::new(), _lock: lock })
    }

    pub fn write(&mut self, report: &Report, reading: &str) -> Result<()> {
        let path = self.path.clone();
        if format_extension(&path) == "svg" {
            return self.replace(path, |out| report.plot(out, reading));
        }
        self.replace(path.clone(), |out| report.table(out))?;
        let mut names = report.curve_names().into_iter();
        names.try_for_each(|name| self.replace(curve_path(&path, name), |out| report.curve_table(out, name)))
    }

    fn replace(&mut self, path: PathBuf, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        if self.written.contains(&path) {
            return write_file(&path, write);
        }
        self.backups.replace(&path, || write_file(&path, write))?;
        self.written.push(path);
        Ok(())
    }
}

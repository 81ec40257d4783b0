//! The files of a sweep.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Care, Policy};
use crate::base::error::{Error, Result};
use crate::base::platform::lock::Lock;
use crate::engine::sweep::Report;
use crate::formats::text::format_extension;
use crate::storage::kind::Kind;
use crate::storage::output::{curve_path, write_file};

/// A file that a sweep writes anew after each point, with its curves beside it.
pub(crate) struct SweepFile {
    path: PathBuf,
    policy: Policy,
    _lock: Option<Lock>,
}

impl SweepFile {
    /// Touches nothing.
    pub fn claim(path: &Path, policy: &Policy) -> Result<Self> {
        let kind = match format_extension(path).as_str() {
            "csv" => Some(Kind::SWEEP),
            "svg" => Kind::named(path),
            _ => return Err(Error::in_file(path, "a sweep can be saved as a table (.csv) or a plot (.svg)")),
        };
        Ok(Self { _lock: policy.claim_table(path, kind)?, path: path.to_owned(), policy: policy.clone() })
    }

    pub fn write(&self, report: &Report, reading: &str) -> Result<()> {
        let path = &self.path;
        if format_extension(path) == "svg" {
            return self.replace(path, |out| report.plot(out, reading));
        }
        self.replace(path, |out| report.table(out))?;
        let mut names = report.curve_names().into_iter();
        names.try_for_each(|name| self.replace(&curve_path(path, name), |out| report.curve_table(out, name)))
    }

    fn replace(&self, path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.policy.replace(path, Care::Keep, |path| write_file(path, write)).map(drop)
    }
}

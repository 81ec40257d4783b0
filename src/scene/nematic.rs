//! The keys of a lattice scene.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Settings;
use crate::error::Result;
use crate::formats::text::TextFile;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Nematic {}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Object {
    pub center: Option<[f64; 3]>,
    /// In sites per step.
    pub velocity: [f64; 3],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Relax {}

pub(super) fn validate(_settings: &Settings) -> Result<()> {
    Ok(())
}

/// `base` with a lattice read from `file`, if that is a saved state.
pub(super) fn around_file(_path: &Path, _file: &TextFile, _base: &Settings) -> Option<Settings> {
    None
}

//! A nematic Q-tensor on a cubic lattice.

use std::path::Path;

use crate::compute::{Compute, Precision};
use crate::error::{Error, Result};
use crate::model::Model;
use crate::scene::Settings;

pub(crate) fn start(
    _settings: &Settings,
    _folder: &Path,
    _compute: &Compute,
    _precision: Option<Precision>,
) -> Result<Box<dyn Model>> {
    Err(Error::input("this build has no lattice model"))
}

//! Choosing the writer for a file.

use std::path::Path;

use super::Lattice;
use super::files::{self, Sampled};
use crate::base::error::Result;
use crate::formats::text::format_extension;

impl Lattice {
    pub(super) fn sampled(&self, stride: u32) -> Sampled<'_> {
        Sampled { domain: &self.solver.domain, stride }
    }

    /// Formats that list the sites get every `stride`-th along each axis.
    pub(super) fn write(&mut self, stride: u32, path: &Path) -> Result<()> {
        let placed = self.objects.placed();
        match format_extension(path).as_str() {
            "txt" => self.sampled(stride).save_state(path),
            "npy" => self.sampled(stride).save_array(path),
            "boundary" => {
                files::save_boundary(self.grid, &self.objects, path).map(|it| self.solver.notices.extend(it))
            }
            _ => self.observations.save(&self.solver.domain.specimen()?, &placed, stride, path),
        }
    }
}

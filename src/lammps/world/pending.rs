//! What other parts have yet to give. Their own methods take precedence.

use crate::base::error::{Error, Result};

pub(super) trait Pending {
    fn reset_step(&mut self, _: u64) -> Result<()> {
        Err(Error::input("`timestep yes` is not supported"))
    }
}

impl Pending for crate::lammps::Script {}

//! Changes to the atoms in the middle of a run.

use crate::base::error::Result;
use crate::lammps::{Look, Script};
use crate::system::System;

impl Script {
    /// Whether a step of dynamics has just been taken.
    pub(super) fn is_stepping(&self) -> bool {
        self.clock.step > self.clock.first && !self.clock.is_minimizing
    }

    /// Makes the atoms of a look the script's own, unless another fix has in this step, and may have changed them.
    pub(crate) fn take_atoms(&mut self, look: &Look) -> Result<()> {
        let (system, now) = (&look.atoms()?.system, Some((self.clock.runs, self.clock.step)));
        if look.is_in_run && std::mem::replace(&mut self.world.taken_at, now) != now {
            self.world.system = System::clone(system);
        }
        Ok(())
    }

    /// Renews the dynamic groups that are due, and tells whether any has changed.
    pub(crate) fn regroup(&mut self, look: &Look) -> Result<bool> {
        let changed = self.regrouped(look)?;
        for (group, members) in &changed {
            self.take_atoms(look)?;
            group.set(&mut self.world.system, members);
        }
        Ok(!changed.is_empty())
    }
}

//! What the fixes need of other parts. Delete each item when its owner has it.

use crate::base::error::{Error, Result};
use crate::lammps::{Computes, Outputs, Recorder, Script, Temperature};

pub(super) struct Pressure {
    pub temperature: Option<String>,
}

impl Pressure {
    pub fn is_whole_virial(&self) -> bool {
        true
    }
}

impl Computes {
    pub(super) fn remove(&mut self, _: &str) {}
    pub(super) fn temperatures(&self) -> impl Iterator<Item = (&str, &Temperature)> {
        std::iter::empty()
    }
    pub(super) fn temperature(&self, _: &str) -> Result<&Temperature> {
        Err(Error::input("computes are not supported"))
    }
    pub(super) fn add_temperature(&mut self, _: &str, _: Temperature) {}
    pub(super) fn add_pressure(&mut self, _: &str, _: &str) {}
    pub(super) fn pressure(&self, _: &str) -> Result<&Pressure> {
        Err(Error::input("computes are not supported"))
    }
    pub(super) fn set_pressure_temperature(&mut self, _: &str, _: &str) -> Result<()> {
        Ok(())
    }
}

impl Outputs {
    /// The IDs of thermo's temperature and pressure.
    pub(super) fn thermo_computes(&self) -> [&str; 2] {
        ["thermo_temp", "thermo_press"]
    }
}

impl Recorder {
    pub(super) fn period(&self) -> u64 {
        1
    }
}

impl Script {
    pub(super) fn is_thermo_normalized(&self) -> bool {
        self.world.system.units == crate::base::units::Units::Lj
    }
}

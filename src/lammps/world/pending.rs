//! What other parts have yet to give. Their own methods take precedence.

use crate::base::error::{Error, Result};
use crate::lammps::{Forces, Script, Words};

pub(super) trait Pending {
    fn reset_skin(&mut self) {}
    fn read_coefficients(&mut self, section: &str, words: &mut Words) -> Result<()> {
        Err(words.unsupported(section))
    }
    fn coefficient_sections(&self, _: &str) -> String {
        String::new()
    }
    fn special_weights(&self) -> [f64; 3] {
        [0.0; 3]
    }
    fn reset_step(&mut self, _: u64) -> Result<()> {
        Err(Error::input("`timestep yes` is not supported"))
    }
}

impl Pending for Script {}
impl Pending for Forces {}

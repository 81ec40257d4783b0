//! What other parts have yet to give. Their own methods take precedence.

use glam::DVec3;

use crate::base::error::{Error, Result};
use crate::lammps::{Computes, Forces, Group, Look, Script, Values, Words};
use crate::system::System;

#[derive(Clone)]
pub(super) struct Temperature(Group);

impl Temperature {
    pub fn of_group(group: Group) -> Self {
        Self(group)
    }
    pub fn has_bias(&self) -> bool {
        false
    }
    pub fn counted_axes(&self) -> DVec3 {
        DVec3::ONE
    }
    pub fn thermal_velocities(&self, _: &Script, _: &Look) -> Result<Vec<DVec3>> {
        Err(Error::input("`bias` is not supported"))
    }
    pub fn values(&self, script: &Script, _: &Look) -> Result<Values> {
        let system = &script.world.system;
        let atoms = system.particles.iter().zip(self.0.members(system)).filter(|(_, is)| *is);
        let twice: f64 = atoms.map(|(atom, _)| system.inertia(atom) * atom.velocity.length_squared()).sum();
        let freedoms = script.world.dimension * self.0.count(system).saturating_sub(1);
        Ok(Values::of_scalar(twice / freedoms as f64 / system.units.boltz()))
    }
}

pub(super) struct Weights;

impl Weights {
    pub fn weight(&self, _: usize, _: usize) -> f64 {
        1.0
    }
}

pub(super) trait Pending {
    fn reset_skin(&mut self) {}
    fn read_coefficients(&mut self, section: &str, words: &mut Words) -> Result<()> {
        Err(words.unsupported(section))
    }
    fn coefficient_sections(&self, _: &str) -> String {
        String::new()
    }
    fn interactions(&self, _: &System) -> Result<Weights> {
        Ok(Weights)
    }
    fn special_weights(&self) -> [f64; 3] {
        [0.0; 3]
    }
    fn reset_step(&mut self, _: u64) -> Result<()> {
        Err(Error::input("`timestep yes` is not supported"))
    }
    fn uses_group(&self, _: Group) -> bool {
        false
    }
    fn temperature_compute(&self, _: &str) -> Result<&Temperature> {
        Err(Error::input("`temp` is not supported"))
    }
}

impl Pending for Script {}
impl Pending for Forces {}

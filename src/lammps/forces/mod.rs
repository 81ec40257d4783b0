//! Styles and coefficients of the force field.

use serde::{Deserialize, Serialize};

use super::Part;

pub(super) const PART: Part = Part { title: "Forces", commands: &[], styles: &[] };

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Forces {
    pub reneighbor: Reneighbor,
}

/// When LAMMPS would build its neighbour lists.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Reneighbor {
    pub every: u64,
    pub delay: u64,
    pub check: bool,
    pub once: bool,
}

impl Default for Reneighbor {
    fn default() -> Self {
        Self { every: 1, delay: 10, check: true, once: false }
    }
}

impl Forces {
    pub fn skin(&self) -> f64 {
        0.3
    }
}

use glam::DVec3;

use crate::laws::pair::Interaction;
use crate::system::System;

pub(crate) struct Interactions;

impl Interactions {
    pub fn cutoff(&self) -> f64 {
        0.0
    }
    pub fn weight(&self, _: usize, _: usize) -> f64 {
        1.0
    }
    pub fn pair(&self, _: usize, _: usize, _: f64) -> Interaction<f64> {
        Interaction { energy: 0.0, force_over_r: 0.0 }
    }
    pub fn further_image(&self, a: usize, b: usize, square: f64) -> Interaction<f64> {
        self.pair(a, b, square)
    }
    pub fn bonded(&self, _: &System, _: impl FnMut(usize, u32, &[u32], f64, &[DVec3], &[DVec3])) {}
}

impl super::Script {
    pub fn interactions(&self, _: &System) -> crate::base::error::Result<Interactions> {
        Ok(Interactions)
    }
}

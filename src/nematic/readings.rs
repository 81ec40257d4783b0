//! What a sample reports of a lattice.

use std::fmt::Display;

use glam::DVec3;

use super::backend::{TERMS, Totals};
use super::domain::Domain;
use super::material::Kind;
use super::objects::{Objects, Placed};
use super::tensor::Q;
use crate::base::error::{Error, Result};
use crate::frame::Sample;

/// The measurements of one state.
pub(super) struct Readings {
    pub totals: Totals,
    /// On each object.
    pub forces: Vec<[f64; 3]>,
}

pub(super) fn divergence(when: impl Display, what: &str) -> Error {
    Error::run(format!(
        "the run diverged{when}: {what} is not finite. A constant, a field, an anchoring strength \
         or a value in a file is far too large"
    ))
}

fn require_finite(values: &[f64], what: &str) -> Result<()> {
    if values.iter().all(|value| value.is_finite()) { Ok(()) } else { Err(divergence("", what)) }
}

pub(super) fn force_on(domain: &mut Domain, objects: &[Placed], index: usize) -> Result<[f64; 3]> {
    let force = domain.push(objects, index)?;
    require_finite(&force, "the force on an object").map(|()| force)
}

impl Readings {
    pub fn take(domain: &mut Domain, objects: &Objects) -> Result<Self> {
        let placed = objects.placed();
        let forces =
            (0..placed.len()).map(|index| force_on(domain, &placed, index)).collect::<Result<_>>()?;
        let readings = Self { totals: domain.totals()?, forces };
        require_finite(&[readings.energy(), readings.totals.max_force], "the energy").map(|()| readings)
    }

    pub fn energy(&self) -> f64 {
        self.totals.total_energy()
    }

    /// Adds the energy by term, the order of the mean, and each object.
    pub fn add_details(&self, mut sample: Sample, kind: Kind, objects: &Objects) -> Sample {
        for (term, energy) in TERMS.iter().zip(self.totals.energy) {
            sample = sample.with(format!("{term}_energy"), energy);
        }
        let mean = Q(self.totals.sum) * (1.0 / self.totals.sites.max(1.0));
        let order =
            if kind.is_spins() { DVec3::from(mean.vector()).length() } else { mean.largest_eigenvalue() };
        sample = sample.with("order", order).with("liquid_sites", self.totals.sites);
        for (number, (center, &force)) in (1..).zip(objects.centers().zip(&self.forces)) {
            sample = sample
                .with(format!("object_{number}_center"), center.to_array())
                .with(format!("object_{number}_force"), force);
        }
        sample
    }
}

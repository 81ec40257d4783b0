//! What a sample reports of a lattice.

use crate::base::error::Result;
use crate::base::units::Dimension::{Force, Length, TotalEnergy};
use crate::frame::Sample;
use crate::laws::nematic::{OrderParameter, Q};
use crate::nematic::backend::{TERMS, Totals};
use crate::nematic::domain::Domain;
use crate::nematic::relax::divergence;
use crate::nematic::surfaces::{Objects, Placed};

/// The measurements of one state.
pub(super) struct Readings {
    pub totals: Totals,
    pub max_force: f64,
    /// On each object.
    pub forces: Vec<[f64; 3]>,
}

fn require_finite(values: &[f64], what: &str) -> Result<()> {
    if values.iter().all(|value| value.is_finite()) { Ok(()) } else { Err(divergence("", what)) }
}

pub(super) async fn force_on(domain: &mut Domain, objects: &[Placed], index: usize) -> Result<[f64; 3]> {
    let force = domain.force_on(objects, index).await?;
    require_finite(&force, "the force on an object").map(|()| force)
}

impl Readings {
    pub async fn take(domain: &mut Domain, objects: &Objects) -> Result<Self> {
        let (placed, mut forces) = (objects.placed(), Vec::new());
        for index in 0..placed.len() {
            forces.push(force_on(domain, &placed, index).await?);
        }
        let readings =
            Self { totals: domain.totals().await?, max_force: domain.survey(None).await?.max_force, forces };
        require_finite(&[readings.energy(), readings.max_force], "the energy").map(|()| readings)
    }

    pub fn energy(&self) -> f64 {
        self.totals.total_energy()
    }

    /// Adds the energy by term, the order of the mean, and each object.
    pub fn add_details(&self, mut sample: Sample, order: OrderParameter, objects: &Objects) -> Sample {
        for (term, energy) in TERMS.iter().zip(self.totals.energy) {
            sample = sample.with(format!("{term}_energy"), TotalEnergy.of(energy));
        }
        let mean = Q::from(self.totals.sum) * (1.0 / self.totals.sites.max(1.0));
        sample = sample.with("order", order.magnitude(mean)).with("liquid_sites", self.totals.sites);
        for (number, (center, &force)) in (1..).zip(objects.centers().zip(&self.forces)) {
            sample = sample
                .with(format!("object_{number}_center"), Length.of(center.to_array()))
                .with(format!("object_{number}_force"), Force.of(force));
        }
        sample
    }
}

//! Following the particle or site that the window inspects.

use std::collections::VecDeque;

use glam::Vec3;

use crate::base::error::Result;
use crate::engine::Simulation;
use crate::frame::{Inspection, Subject};

/// In frames.
const LONGEST_TRAIL: usize = 1200;

pub(super) struct Inspector {
    subject: Subject,
    /// Each place with its step.
    trail: VecDeque<(u64, Vec3)>,
}

impl Inspector {
    pub fn of(subject: Subject) -> Self {
        Self { subject, trail: VecDeque::new() }
    }

    pub async fn look(&mut self, simulation: &mut Simulation) -> Result<Option<Inspection>> {
        let mut inspection = simulation.request_inspection(self.subject).await?;
        if let Some(Inspection::Particle(facts)) = &mut inspection {
            self.subject = Subject::Particle(facts.id);
            self.trail.retain(|(step, _)| *step < simulation.step());
            self.trail.push_back((simulation.step(), facts.place));
            self.trail.drain(..self.trail.len().saturating_sub(LONGEST_TRAIL));
            facts.trail = self.trail.iter().map(|(_, place)| *place).collect();
        }
        Ok(inspection)
    }
}

//! New constants for the laws of a running model, which may come on every step.

use std::sync::Arc;

use super::ParticleModel;
use crate::base::error::Result;
use crate::particles::forces::potential::Potential;
use crate::particles::forces::term_laws::TermLaws;
use crate::scene::Settings;
use crate::scene::particles::{Bonded, Pair};

impl ParticleModel {
    /// Goes on in mid-step, and if it can with the same kernels and lists.
    pub async fn change_laws(&mut self, pair: Pair, bonded: Bonded) -> Result<()> {
        let (setup, folder) = (self.setup.clone(), &self.environment.folder);
        let potential = match pair == self.settings.pair {
            true => setup.potential.clone(),
            false => Potential::new(&pair, setup.potential.types, folder, setup.precision)?,
        };
        let term_laws = match bonded == self.settings.bonded {
            true => setup.term_laws.clone(),
            false => TermLaws::new(&bonded, folder)?,
        };
        let keeps_pairs =
            pair.exclude == self.settings.pair.exclude && bonded.pair_scale() == setup.pair_scale;
        let keeps_constraints = setup.constraints.is_none() || bonded == self.settings.bonded;
        // A routine has the tail among its numbers.
        let is_like = potential.is_like(&setup.potential)
            && term_laws.are_like(&setup.term_laws)
            && keeps_pairs
            && keeps_constraints
            && !pair.tail;
        self.settings = Arc::new(Settings { pair, bonded, ..Settings::clone(&self.settings) });
        self.potentials = Arc::new([]);
        if !is_like {
            self.rebase().await?;
            return self.amend(|setup| setup.has_changing_laws = true);
        }
        self.amend(|setup| {
            setup.has_changing_laws = true;
            setup.potential = potential;
            setup.term_laws = term_laws;
        })
    }
}

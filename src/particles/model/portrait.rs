//! A picture of the particles, as `[view]` asks for it.

use std::sync::Arc;

use super::ParticleModel;
use crate::base::error::Result;
use crate::frame::{Bead, Beads, Census, ParticlePicture};
use crate::particles::backend::{Brief, State};
use crate::particles::steering::Globals;
use crate::particles::structure::Survey;
use crate::scene::view::{Colouring, View};

/// Molecules take the first so many colours of the types in turn.
const MOLECULE_COLOURS: u32 = 7;

impl ParticleModel {
    pub(super) fn take_picture(&mut self, view: &View) -> Result<ParticlePicture> {
        let is_vacant = self.playback.as_ref().is_some_and(|playback| playback.vacant.is_some());
        let (beads, census) = if is_vacant { (Beads::Host(Vec::new()), None) } else { self.portrait(view)? };
        let (space, molecules) = (self.space(), self.setup.molecules.as_ref().filter(|_| !is_vacant));
        Ok(ParticlePicture {
            extent: (space.size * space.axes()).as_vec3().to_array(),
            slopes: [0.0; 3],
            beads,
            census,
            origin: ((self.system.center() - 0.5 * space.size) * space.axes()).into(),
            bonds: molecules.map_or_else(Arc::default, |molecules| molecules.bonds.clone()),
            types: self.system.masses.len(),
            diameters: self.setup.potential.diameters.iter().map(|&diameter| diameter as f32).collect(),
            held: self.held()?,
            quantity: None,
            potentials: self.potentials.clone(),
        })
    }

    fn portrait(&mut self, view: &View) -> Result<(Beads, Option<Census>)> {
        self.lend_origins(view.colour == Colouring::Displacement)?;
        let structure = view.hide_perfect || view.colour == Colouring::Structure;
        let range = (view.colour == Colouring::Coordination).then_some(view.neighbour_range);
        let survey =
            (structure || range.is_some()).then(|| Survey::new(&self.setup, &self.space(), structure, range));
        let (beads, census) = self.backend.portrait(&Brief {
            colouring: view.colour,
            // The host makes rods of the bonds, for which it needs the beads at their ends.
            by_id: self.setup.molecules.is_some(),
            survey,
            hide_perfect: view.hide_perfect,
        })?;
        let census = census.filter(|_| structure);
        let Some(molecules) = self.setup.molecules.as_ref().filter(|_| view.colour == Colouring::Molecule)
        else {
            return Ok((beads, census));
        };
        let mut beads = beads.on_host().into_owned();
        for (bead, number) in
            beads.iter_mut().zip(&molecules.numbers).filter(|(bead, _)| bead.value != Bead::PINNED)
        {
            bead.value = (1 + number % MOLECULE_COLOURS) as f32;
        }
        Ok((Beads::Host(beads), census))
    }

    /// Without origins of the mean-square displacement, displacements are from where the backend began,
    /// or from the first frame of a trajectory.
    fn lend_origins(&mut self, needed: bool) -> Result<()> {
        if self.origins.is_some() || needed == self.backend.has_origins() {
            return Ok(());
        }
        let start = needed.then(|| match &self.playback {
            Some(playback) => self.places_of(playback.beginnings(&self.system, &self.setup.space)),
            None => State::of(&self.system, self.setup.space.dimension, Globals::default()).places,
        });
        self.backend.set_origins(start.as_deref())
    }
}

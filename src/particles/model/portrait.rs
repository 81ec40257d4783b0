//! A picture of the particles, as `[view]` asks for it.

use std::sync::Arc;

use super::ParticleModel;
use crate::base::error::Result;
use crate::frame::{Bead, Beads, Census, Member, ParticlePicture};
use crate::particles::backend::BeadRequest;
use crate::particles::measures::observables::common_displacement;
use crate::particles::structure::Classifier;
use crate::scene::view::{Colouring, View};
use crate::system::columns::ORIGINS;

/// Molecules take the first so many colours of the types in turn.
const MOLECULE_COLOURS: u32 = 7;

impl ParticleModel {
    pub(super) async fn take_picture(&mut self, view: &View) -> Result<ParticlePicture> {
        let is_vacant = self.playback.as_ref().is_some_and(|playback| playback.vacant.is_some());
        let (mut beads, census) =
            if is_vacant { (Beads::Host(Vec::new()), None) } else { self.portrait(view).await? };
        let members =
            view.selection.as_ref().filter(|_| !is_vacant).map(|ranges| self.mark(ranges, &mut beads));
        let held = self.held().await?;
        let (space, molecules) = (self.space(), self.setup.molecules.as_ref().filter(|_| !is_vacant));
        Ok(ParticlePicture {
            extent: (space.size * space.axes()).as_vec3().to_array(),
            slopes: space.slopes.as_vec3().into(),
            beads,
            census,
            origin: ((self.system.center() - 0.5 * space.size) * space.axes()).into(),
            bonds: molecules.map_or_else(Arc::default, |molecules| molecules.bonds.clone()),
            members,
            types: self.system.masses.len(),
            names: (1..).take(self.system.masses.len()).map(|kind| self.settings.type_name(kind)).collect(),
            populations: self.setup.populations.clone(),
            diameters: self.setup.potential.diameters.iter().map(|&diameter| diameter as f32).collect(),
            held,
            quantity: None,
            groups: Vec::new(),
            // Laws that change in mid-run leave their curves to be drawn here.
            potentials: match self.potentials.is_empty() {
                true => self.setup.potential.curves().into(),
                false => self.potentials.clone(),
            },
        })
    }

    /// Gives the beads of the selection their colour.
    fn mark(&self, selection: &[[u64; 2]], beads: &mut Beads) -> Arc<[Member]> {
        let (mut all, marks) = (beads.on_host().into_owned(), self.system.are_among(selection));
        all.iter_mut()
            .zip(&marks)
            .filter(|(_, mark)| **mark)
            .for_each(|(bead, _)| bead.value = Bead::SELECTED);
        *beads = Beads::Host(all);
        let members = self.system.particles.iter().zip(marks);
        members.map(|(one, is_selected)| Member { id: one.id, kind: one.kind + 1, is_selected }).collect()
    }

    async fn portrait(&mut self, view: &View) -> Result<(Beads, Option<Census>)> {
        self.provide_origins(view.colour == Colouring::Displacement)?;
        let structure = view.hide_perfect || view.colour == Colouring::Structure;
        let range = (view.colour == Colouring::Coordination).then_some(view.neighbour_range);
        let classifier = (structure || range.is_some())
            .then(|| Classifier::new(&self.setup, &self.space(), structure, range));
        let sums = self.sums().await?;
        let request = BeadRequest {
            colouring: view.colour,
            // The host makes rods of the bonds, for which it needs the beads at their ends.
            by_id: self.setup.molecules.is_some() || view.selection.is_some() || view.values.is_some(),
            classifier,
            common_displacement: common_displacement(&self.setup, &sums),
            hide_perfect: view.hide_perfect,
        };
        let (beads, census) = self.backend.beads(request).await?;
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
    fn provide_origins(&mut self, needed: bool) -> Result<()> {
        if self.origins().is_some() || needed == self.setup.columns.get(ORIGINS).is_some() {
            return Ok(());
        }
        let start = match &self.playback {
            _ if !needed => Vec::new(),
            Some(playback) => playback.beginnings(&self.system, &self.setup.space),
            None => self.system.particles.iter().map(|particle| particle.position).collect(),
        };
        self.lend_origins(&self.places_of(start))
    }
}

//! What readings and pictures show of a script: its thermo columns, its per-atom values and its groups.

use std::sync::Arc;

use super::ScriptModel;
use super::handover::totals;
use crate::base::error::{Error, Result};
use crate::frame::{Bead, Beads, ParticlePicture, Picture, Sample};
use crate::lammps::{Look, Origin, Provider, Script, VariableKind};
use crate::model::Model as _;
use crate::scene::view::View;

/// The columns of a per-atom array that are offered.
const MOST_COLUMNS: usize = 12;

impl ScriptModel {
    /// The command that is being carried out, with the text of its file.
    pub fn running_line(&self) -> Option<(Origin, Arc<str>)> {
        let control = &self.script.control;
        let of_run = self.course.run.as_ref().map(|order| order.origin.clone());
        of_run
            .into_iter()
            .chain(control.line())
            .find_map(|origin| Some((origin.clone(), control.text_of(&origin)?)))
    }

    pub(super) async fn take_sample(&mut self, step: u64) -> Result<Sample> {
        let sample = self.engine.request_sample(step).await?;
        if self.goes_on().is_none() {
            return Ok(sample);
        }
        // A column may have no value now, as an average has none before its first step.
        let mut look = match self.course.run {
            Some(_) => Look::new(totals(self.engine.glance().await?)),
            None => self.script.look(),
        };
        let mut columns = self.script.thermo_readings(&look);
        if look.wants_atoms() {
            look = self.look_with_atoms().await?;
            columns = self.script.thermo_readings(&look);
        }
        let add = |sample: Sample, (column, dimension, value): (String, _, f64)| {
            let parts: Vec<_> = column
                .split(|sign: char| !sign.is_ascii_alphanumeric())
                .filter(|part| !part.is_empty())
                .collect();
            let name = format!("thermo_{}", parts.join("_"));
            if value.is_finite() && sample.number(&name).is_none() {
                sample.with(name, (dimension, value))
            } else {
                sample
            }
        };
        Ok(columns.into_iter().fold(sample, add))
    }

    /// Values that cannot be had now leave the colours of `view.colour`.
    pub(super) async fn take_picture(&mut self, view: &View) -> Result<Picture> {
        let mut picture = self.engine.request_picture(view).await?;
        if let (Some(name), Picture::Particles(particles)) = (&view.values, &mut picture) {
            let look = self.look_with_atoms().await?;
            self.script.colour(particles, name, &look).ok();
        }
        Ok(picture)
    }
}

impl Script {
    /// What `view.values` can name.
    pub fn colourings(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.world.groups().nth(1).map(|_| View::GROUPS.to_owned()));
        let computes = self.computes.ids().map(|id| (format!("c_{id}"), Provider::Compute(id)));
        let fixes = self.fixes.iter().map(|fix| (format!("f_{}", fix.id), Provider::Fix(&fix.id)));
        for (name, provider) in computes.chain(fixes) {
            match self.shape_of(provider).ok().and_then(|shape| shape.per_atom) {
                Some(0) => names.push(name),
                Some(columns) => {
                    names.extend((1..=columns.min(MOST_COLUMNS)).map(|column| format!("{name}[{column}]")))
                }
                None => {}
            }
        }
        let of_atoms =
            self.variables.names().filter(|name| self.variable_kind(name) == Ok(VariableKind::Atom));
        names.extend(of_atoms.map(|name| format!("v_{name}")));
        names
    }

    /// The beads are in order of id, as the atoms are.
    fn colour(&self, picture: &mut ParticlePicture, name: &str, look: &Look) -> Result<()> {
        let (values, groups) = match name {
            View::GROUPS => self.smallest_groups(look)?,
            _ => (self.per_atom(name, look)?, Vec::new()),
        };
        let mut beads = picture.beads.on_host().into_owned();
        if beads.len() != values.len() {
            return Err(Error::run("the picture has other atoms than the script"));
        }
        for (bead, value) in beads.iter_mut().zip(values).filter(|(bead, _)| bead.value > Bead::PINNED) {
            bead.value = if value.is_nan() { 0.0 } else { value.clamp(-1e29, 1e29) as f32 };
        }
        picture.beads = Beads::Host(beads);
        picture.quantity = groups.is_empty().then(|| name.into());
        picture.groups = groups;
        Ok(())
    }

    /// For each atom the number of its smallest group, from 1, and the names of those that have a number.
    fn smallest_groups(&self, look: &Look) -> Result<(Vec<f64>, Vec<String>)> {
        let system = &look.atoms()?.system;
        let groups: Vec<_> = self.world.groups().collect();
        let mut by_size: Vec<_> = (0..groups.len()).rev().collect();
        by_size.sort_by_cached_key(|&place| groups[place].1.count(system));
        let smallest = |atom| by_size.iter().copied().find(|&place| groups[place].1.contains(system, atom));
        let places: Vec<_> = (0..system.particles.len()).map(|atom| smallest(atom).unwrap_or(0)).collect();
        let used: Vec<_> = (0..groups.len()).filter(|place| places.contains(place)).collect();
        let numbers = places.iter().map(|place| used.partition_point(|own| own <= place) as f64).collect();
        let name =
            |&place: &usize| if place == 0 && used.len() > 1 { "others" } else { groups[place].0 }.to_owned();
        Ok((numbers, used.iter().map(name).collect()))
    }
}

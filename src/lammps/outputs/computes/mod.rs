//! Computes: what a script works out from a look. All but temperatures, energies and pressures of all atoms
//! run on the host, in double precision.

mod bins;
mod chunks;
mod displacement;
mod energy;
mod kept;
mod local;
mod moments;
mod order;
mod pairs;
mod per_chunk;
mod rdf;
mod reduce;
mod restated;
mod structure;
mod styles;

pub(super) use chunks::{Chunks, Lock};
pub(crate) use energy::Pressure;
pub(super) use kept::Kept;
pub(crate) use restated::Restated;
use serde::{Deserialize, Serialize};
pub(crate) use structure::Linking;
pub(super) use styles::COMPUTES;
use styles::Kind;

use super::look::{Look, Provider, Shape, Values};
use crate::base::error::{Error, Result};
use crate::formats::text::shortened;
use crate::lammps::{Group, Script, TEMPERATURES, Temperature, Words};
use crate::system::System;

const MOST_COMPUTES: usize = 10_000;
/// In the values of one compute or fix that do not go by atoms.
pub(super) const MOST_NUMBERS: usize = 1 << 26;

#[derive(Clone, Serialize, Deserialize)]
struct Compute {
    id: String,
    group: Group,
    shape: Shape,
    kind: Kind,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Computes(Vec<Compute>);

impl Default for Computes {
    fn default() -> Self {
        let mut computes = Self(Vec::new());
        computes.add_temperature("thermo_temp", Temperature::of_group(Group::ALL));
        computes.add_pressure("thermo_press", "thermo_temp");
        computes.add(
            "thermo_pe",
            Group::ALL,
            Shape::of_numbers(vec![true]),
            Kind::Energy(energy::Terms::ALL),
        );
        computes
    }
}

impl Computes {
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|compute| &*compute.id)
    }

    fn index(&self, id: &str) -> Result<usize> {
        let found = self.0.iter().position(|compute| compute.id == id);
        found.ok_or_else(|| Error::input(format!("there is no compute `{}`", shortened(id))))
    }

    fn get(&self, id: &str) -> Result<&Compute> {
        Ok(&self.0[self.index(id)?])
    }

    fn add(&mut self, id: &str, group: Group, shape: Shape, kind: Kind) {
        self.remove(id);
        self.0.push(Compute { id: id.into(), group, shape, kind });
    }

    pub fn remove(&mut self, id: &str) {
        self.0.retain(|compute| compute.id != id);
    }

    pub fn uses_group(&self, group: Group) -> bool {
        self.0.iter().any(|compute| compute.group == group)
    }

    pub fn temperatures(&self) -> impl Iterator<Item = (&str, &Temperature)> {
        self.0.iter().filter_map(|compute| match &compute.kind {
            Kind::Temperature(temperature) => Some((&*compute.id, temperature)),
            _ => None,
        })
    }

    pub fn temperature(&self, id: &str) -> Result<&Temperature> {
        match &self.get(id)?.kind {
            Kind::Temperature(temperature) => Ok(temperature),
            _ => Err(Error::input(format!("compute `{id}` is no temperature"))),
        }
    }

    /// It takes the place of any compute of that ID, here and below.
    pub fn add_temperature(&mut self, id: &str, temperature: Temperature) {
        self.add(id, temperature.group, temperature.shape(), Kind::Temperature(temperature));
    }

    pub fn add_pressure(&mut self, id: &str, temperature: &str) {
        self.add(id, Group::ALL, Pressure::shape(), Kind::Pressure(Pressure::whole(temperature)));
    }

    pub fn pressure(&self, id: &str) -> Result<&Pressure> {
        match &self.get(id)?.kind {
            Kind::Pressure(pressure) => Ok(pressure),
            _ => Err(Error::input(format!("compute `{id}` is no pressure"))),
        }
    }

    pub fn set_pressure_temperature(&mut self, id: &str, temperature: &str) -> Result<()> {
        self.temperature(temperature)?;
        let (at, pressure) = (self.index(id)?, self.pressure(id)?.with_temperature(temperature));
        self.0[at].kind = Kind::Pressure(pressure);
        Ok(())
    }

    fn order(&self, id: &str) -> Result<Option<&order::Order>> {
        Ok(if let Kind::Order(order) = &self.get(id)?.kind { Some(order) } else { None })
    }

    /// Gives new atoms their origins, in `msd` and its like.
    pub fn adopt(&mut self, system: &System) {
        for compute in &mut self.0 {
            if let Kind::Displacement(displacement) = &mut compute.kind {
                displacement.adopt(system);
            }
        }
    }

    /// Whether any keeps something of the atoms under their ids.
    pub fn remember_atoms(&self) -> bool {
        self.0.iter().any(|compute| match &compute.kind {
            Kind::Chunking(chunking) => chunking.remembers_atoms(),
            kind => matches!(kind, Kind::Displacement(_)),
        })
    }
}

impl Script {
    pub(super) fn compute(&mut self, words: &mut Words) -> Result<()> {
        self.world.require_box(words)?;
        let id = words.id("the ID")?;
        let why = format_args!("there is a compute `{id}` already; `uncompute {id}` removes it");
        words.require(self.computes.index(id).is_err(), why)?;
        words.require(
            self.computes.0.len() < MOST_COMPUTES,
            format_args!("there are {MOST_COMPUTES} already"),
        )?;
        let group = self.world.group(words)?;
        if let Ok(style) = words.clone().style(TEMPERATURES.iter()) {
            words.optional();
            let temperature = (style.read)(self, words, group)?;
            words.end()?;
            self.computes.add_temperature(id, temperature);
        } else {
            let (kind, shape) = (words.style(COMPUTES)?.read)(self, words, group)?;
            words.end()?;
            self.computes.add(id, group, shape, kind);
        }
        Ok(())
    }

    pub(super) fn uncompute(&mut self, words: &mut Words) -> Result<()> {
        let at = self.computes.index(words.word("the ID")?).map_err(|error| words.error(error))?;
        self.computes.0.remove(at);
        Ok(())
    }

    pub(super) fn compute_modify(&mut self, words: &mut Words) -> Result<()> {
        let id = words.word("the ID")?;
        let at = self.computes.index(id).map_err(|error| words.error(error))?;
        words.require(words.peek().is_some(), "a keyword is missing")?;
        while let Some(keyword) = words.optional() {
            match (keyword, &mut self.computes.0[at].kind) {
                ("extra/dof" | "extra", Kind::Temperature(own)) => own.extra_dof = Some(words.real(keyword)?),
                ("extra/dof" | "extra", _) => _ = words.real(keyword)?,
                ("dynamic/dof" | "dynamic", Kind::Temperature(own)) => {
                    own.is_dynamic = words.flag(keyword)?
                }
                ("dynamic/dof" | "dynamic", _) => _ = words.flag(keyword)?,
                ("temp", Kind::Pressure(_)) => {
                    let temperature = words.word("the temperature")?;
                    self.computes
                        .set_pressure_temperature(id, temperature)
                        .map_err(|why| words.error(why))?;
                }
                _ => return Err(words.unsupported(keyword)),
            }
        }
        Ok(())
    }

    pub fn shape_of(&self, provider: Provider) -> Result<Shape> {
        match provider {
            Provider::Compute(id) => Ok(self.computes.get(id)?.shape.clone()),
            Provider::Fix(id) => {
                self.fix_shape(id).ok_or_else(|| Error::input(format!("there is no fix `{}`", shortened(id))))
            }
        }
    }

    pub fn values_of(&self, look: &Look, provider: Provider) -> Result<Values> {
        match provider {
            Provider::Fix(id) => self.fix_values(id, look),
            Provider::Compute(id) => look.computed(id, || {
                let Compute { group, kind, .. } = self.computes.get(id)?;
                kind.values(self, look, *group).map_err(|error| error.within(provider))
            }),
        }
    }

    /// At the start of a run, computes keep what they work out only once.
    pub(super) fn latch_computes(&mut self, look: &Look) -> Result<()> {
        for at in 0..self.computes.0.len() {
            let Compute { id, group, kind, .. } = &self.computes.0[at];
            let latched = match kind {
                Kind::Chunking(chunking) => {
                    chunking.latched(self, look, *group).map(|own| own.map(Kind::Chunking))
                }
                Kind::PerChunk(per_chunk) => {
                    per_chunk.latched(self, look, *group).map(|own| own.map(Kind::PerChunk))
                }
                _ => continue,
            };
            if let Some(kind) = latched.map_err(|error| error.within(Provider::Compute(id)))? {
                self.computes.0[at].kind = kind;
            }
        }
        Ok(())
    }

    fn chunking(&self, id: &str) -> Result<(&chunks::Chunking, Group)> {
        match self.computes.get(id)? {
            Compute { kind: Kind::Chunking(chunking), group, .. } => Ok((chunking, *group)),
            _ => Err(Error::input(format!("compute `{id}` is no chunk/atom"))),
        }
    }

    /// The headings that a compute `chunk/atom` gives its chunks.
    pub(super) fn chunk_labels(&self, id: &str) -> Result<Vec<&'static str>> {
        Ok(self.chunking(id)?.0.labels())
    }

    /// Under a `lock` their number stays.
    pub(super) fn chunks(&self, look: &Look, id: &str, lock: Option<&Lock>) -> Result<Chunks> {
        let (chunking, group) = self.chunking(id)?;
        chunking.chunks(self, look, group, lock).map_err(|error| error.within(Provider::Compute(id)))
    }

    /// For each atom, whether it is in the group, and in the region if there is one.
    pub(super) fn selected(&self, look: &Look, group: Group, region: Option<&str>) -> Result<Vec<bool>> {
        let atoms = look.atoms()?;
        let mut members = group.members(&atoms.system);
        if let Some(name) = region {
            let region =
                self.world.region_named(name)?.placed(&mut |name: &str| self.variable(name, look))?;
            members.iter_mut().zip(atoms.positions()).for_each(|(is_in, &at)| *is_in &= region.holds(at));
        }
        Ok(members)
    }
}

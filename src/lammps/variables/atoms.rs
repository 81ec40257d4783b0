//! What formulas read of the atoms, on the host.

use std::collections::BTreeMap;

use glam::DVec3;

use super::groups::{FAR, GroupFunction, Member, Members};
use super::host::Host;
use super::host::Quantity::{self, Many, One};
use super::term::{Term, axis};
use crate::base::error::Result;
use crate::base::scalar::Value;
use crate::base::vector::Vector;
use crate::laws::dynamics::sums::plus;
use crate::system::columns::CHARGE;

impl Host<'_> {
    pub fn by_id(&self, values: Option<&BTreeMap<u64, f64>>) -> Result<Quantity> {
        let atoms = self.look().atoms()?.system.particles.iter();
        Ok(Many(atoms.map(|atom| values.and_then(|all| all.get(&atom.id)).copied().unwrap_or(0.0)).collect()))
    }

    pub fn of_atom(&self, values: &[f64], id: usize, term: &Term) -> Result<Quantity> {
        let index = self.look().atoms()?.system.particles.binary_search_by_key(&(id as u64), |atom| atom.id);
        let value = index.ok().and_then(|index| values.get(index));
        value
            .map(|value| One(*value))
            .ok_or_else(|| term.error(format!("names no atom: none has the id {id}")))
    }

    pub fn atom_vector(&self, name: &str) -> Result<Vec<f64>> {
        let atoms = self.look().atoms()?;
        let (system, all) = (&atoms.system, 0..atoms.count());
        let axis = axis(name);
        let particles = system.particles.iter();
        Ok(match name {
            "id" => particles.map(|atom| atom.id as f64).collect(),
            "type" => particles.map(|atom| f64::from(atom.kind) + 1.0).collect(),
            "mass" => all.map(|index| atoms.mass(index)).collect(),
            "q" => system.columns.get(CHARGE).map_or_else(|| vec![0.0; all.len()], <[f64]>::to_vec),
            "mol" => {
                let molecules = &system.molecule_ids;
                let of =
                    |id| molecules.binary_search_by_key(&id, |pair| pair[0]).map_or(0, |at| molecules[at][1]);
                particles.map(|atom| of(atom.id) as f64).collect()
            }
            _ => {
                self.guesses();
                match &name[..1] {
                    "v" => particles.map(|atom| atom.velocity[axis]).collect(),
                    "f" => atoms.forces.iter().map(|force| force[axis]).collect(),
                    _ => atoms.positions().iter().map(|position| position[axis]).collect(),
                }
            }
        })
    }

    pub fn inside(&self, group: &str, region: Option<&str>, depth: usize) -> Result<Vec<bool>> {
        let (world, atoms) = (&self.script.world, self.look().atoms()?);
        let mut inside = world.group_named(group)?.members(&atoms.system);
        if let Some(region) = region {
            self.guesses();
            let mut value = |name: &str| self.global(name, depth + 1);
            let placed = world.region_named(region)?.placed(&mut value)?;
            inside
                .iter_mut()
                .zip(atoms.positions())
                .for_each(|(is, place)| *is = *is && placed.holds(*place));
        }
        Ok(inside)
    }

    pub fn of_group(&self, function: &GroupFunction, depth: usize) -> Result<f64> {
        let world = &self.script.world;
        if function.name == "count" && function.region.is_none() {
            return Ok(world.group_named(function.group)?.count(&world.system) as f64);
        } else if !["mass", "charge"].contains(&function.name) {
            self.guesses();
        }
        let (inside, atoms) = (self.inside(function.group, function.region, depth)?, self.look().atoms()?);
        let (particles, charges) = (&atoms.system.particles, atoms.system.columns.get(CHARGE));
        let member = |index: usize| {
            let vectors: [DVec3; 4] = [
                atoms.positions()[index],
                particles[index].position,
                particles[index].velocity,
                atoms.forces[index],
            ];
            let [position, unwrapped, velocity, force] = vectors.map(Vector::of);
            let charge = charges.map_or(0.0, |charges| charges[index]);
            Member { mass: atoms.mass(index), charge, position, unwrapped, velocity, force }
        };
        let members: Vec<_> = (0..inside.len()).filter(|&index| inside[index]).map(member).collect();
        Ok(function.over(&members, world.system.units.mvv2e()))
    }
}

impl Members<f64> for Vec<Member<f64>> {
    fn sum<V: Value<f64>>(&self, term: impl Fn(&Member<f64>) -> V) -> V {
        self.iter().map(term).fold(V::zeros(), plus::<f64, V>)
    }

    fn largest(&self, term: impl Fn(&Member<f64>) -> f64) -> f64 {
        self.iter().map(term).fold(-FAR, f64::max)
    }
}

//! Energies, pressures and stresses, and the flux of heat.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::pairs::{Pairs, SHARE, for_members, shares};
use crate::base::error::{Error, Result};
use crate::base::vector::Vector;
use crate::lammps::outputs::attributes::molecules;
use crate::lammps::outputs::inputs::{Form, Input};
use crate::lammps::{Group, Look, Provider, Script, Shape, Values, Words};
use crate::laws::dynamics::sums::{Symmetric, outer, plus};

const FORCES: [&str; 5] = ["pair", "bond", "angle", "dihedral", "improper"];

/// Which parts count.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Terms {
    kinetic: bool,
    /// In the order of [`FORCES`].
    forces: [bool; 5],
    fixes: bool,
}

impl Terms {
    pub(super) const ALL: Self = Self { kinetic: true, forces: [true; 5], fixes: true };

    pub(super) fn read(words: &mut Words, is_stress: bool) -> Result<Self> {
        let mut terms = if words.peek().is_none() { Self::ALL } else { Self::default() };
        while let Some(word) = words.optional() {
            match (word, FORCES.iter().position(|name| *name == word)) {
                (_, Some(at)) => terms.forces[at] = true,
                ("fix", _) => terms.fixes = true,
                ("kspace", _) => {}
                ("ke", _) if is_stress => terms.kinetic = true,
                ("virial", _) if is_stress => terms = Self { kinetic: terms.kinetic, ..Self::ALL },
                _ => return Err(words.unsupported(word)),
            }
        }
        Ok(terms)
    }

    pub(super) fn energy(&self, script: &Script, look: &Look) -> Result<f64> {
        let totals = look.forces()?;
        let all = std::iter::once(totals.pair + totals.tail_energy).chain(totals.bonded);
        let of_fixes = if self.fixes { script.fix_energy(look)? } else { 0.0 };
        Ok(all.zip(self.forces).filter(|(_, counts)| *counts).fold(0.0, |sum, (own, _)| sum + own) + of_fixes)
    }

    /// Of one atom's shares, the sum of those that count.
    fn share(&self, row: &[f64]) -> (f64, Symmetric<f64>) {
        let counting = row.chunks_exact(SHARE).zip(self.forces).filter(|(_, counts)| *counts);
        counting.fold((0.0, [0.0; 6]), |(energy, virial), (share, _)| {
            (energy + share[0], std::array::from_fn(|k| virial[k] + share[k + 1]))
        })
    }

    pub(super) fn atom_energies(&self, script: &Script, look: &Look, group: Group) -> Result<Values> {
        let (shares, members) = (shares(script, look)?, group.members(&look.atoms()?.system));
        let energy = |(row, is_in)| if is_in { self.share(row).0 } else { 0.0 };
        Ok(Values::of_each(1, shares.rows().zip(members).map(energy)))
    }

    fn virial_of_fixes(&self, script: &Script, look: &Look) -> Result<Symmetric<f64>> {
        if !self.fixes {
            return Ok([0.0; 6]);
        }
        Ok(plus::<f64, _>(look.totals.constraint_virial, script.fix_virial(look)?))
    }
}

fn read_temperature(script: &Script, words: &mut Words) -> Result<Option<String>> {
    let id = Some(words.word("the temperature")?).filter(|id| *id != "NULL");
    id.map(|id| script.computes.temperature(id)).transpose().map_err(|error| words.error(error))?;
    Ok(id.map(String::from))
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Pressure {
    /// The compute that gives the kinetic part, if that counts.
    pub temperature: Option<String>,
    terms: Terms,
}

impl Pressure {
    pub(super) fn whole(temperature: &str) -> Self {
        Self { temperature: Some(temperature.into()), terms: Terms::ALL }
    }

    pub(super) fn with_temperature(&self, id: &str) -> Self {
        Self { temperature: self.terms.kinetic.then(|| id.into()), terms: self.terms }
    }

    pub(super) fn read(script: &Script, words: &mut Words) -> Result<Self> {
        let (temperature, terms) = (read_temperature(script, words)?, Terms::read(words, true)?);
        words.require(temperature.is_some() || !terms.kinetic, "the kinetic part needs a temperature")?;
        Ok(Self { temperature: temperature.filter(|_| terms.kinetic), terms })
    }

    pub(super) fn shape() -> Shape {
        Shape { scalar: true, ..Shape::of_numbers(vec![false; 6]) }
    }

    pub fn is_whole_virial(&self) -> bool {
        self.terms.forces == [true; 5] && self.terms.fixes
    }

    pub(super) fn values(&self, script: &Script, look: &Look) -> Result<Values> {
        let (totals, terms, world) = (look.forces()?, &self.terms, &script.world);
        let is_atomic = world.system.topology.is_empty();
        let of_forces = match terms.forces {
            [true, rest @ ..] if is_atomic || rest == [true; 4] => totals.virial,
            [false, rest @ ..] if is_atomic || rest == [false; 4] => [0.0; 6],
            _ => shares(script, look)?
                .rows()
                .fold([0.0; 6], |sum, row| plus::<f64, _>(sum, terms.share(row).1)),
        };
        let mut virial = plus::<f64, _>(of_forces, terms.virial_of_fixes(script, look)?);
        if terms.forces[0] {
            virial[..3].iter_mut().for_each(|term| *term += totals.tail_virial);
        }
        let (mut kinetic, mut flux) = (0.0, [0.0; 6]);
        if let Some(id) = &self.temperature {
            let freedoms = script.computes.temperature(id)?.dof(script, look)?;
            let temperature = script.values_of(look, Provider::Compute(id))?;
            kinetic = freedoms * world.system.units.boltz() * temperature.scalar;
            flux = std::array::from_fn(|k| temperature.vector[k]);
        }
        let (scale, dimension) = (world.system.units.nktv2p() / script.volume(look), world.dimension);
        let term = |k: usize| {
            if dimension == 3 || [0, 1, 3].contains(&k) { (flux[k] + virial[k]) * scale } else { 0.0 }
        };
        let scalar = (kinetic + virial[..dimension].iter().sum::<f64>()) * scale / dimension as f64;
        Ok(Values { scalar, ..Values::of_vector((0..6).map(term)) })
    }
}

pub(super) fn kinetic_energies(look: &Look, group: Group) -> Result<Values> {
    let system = &*look.atoms()?.system;
    Ok(for_members(&group.members(system), 1, |index, row| {
        let atom = &system.particles[index];
        row[0] = 0.5 * system.inertia(atom) * atom.velocity.length_squared();
    }))
}

/// Of each atom: minus a pressure, times a volume.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Stress {
    /// The temperature whose bias the velocities are taken without.
    bias: Option<String>,
    terms: Terms,
}

impl Stress {
    pub(super) fn read(script: &Script, words: &mut Words) -> Result<Self> {
        Ok(Self { bias: read_temperature(script, words)?, terms: Terms::read(words, true)? })
    }

    pub(super) fn values(&self, script: &Script, look: &Look, group: Group) -> Result<Values> {
        if self.terms.virial_of_fixes(script, look)? != [0.0; 6] {
            let why =
                "the virial of fixes is not known atom by atom; name the other terms, such as `ke pair bond`";
            return Err(Error::input(why));
        }
        let (shares, system) = (shares(script, look)?, &*look.atoms()?.system);
        let velocities = match &self.bias {
            Some(id) => script.computes.temperature(id)?.thermal_velocities(script, look)?,
            None => system.particles.iter().map(|atom| atom.velocity).collect(),
        };
        Ok(for_members(&group.members(system), 6, |index, row| {
            let virial = self.terms.share(&shares.numbers[index * shares.columns..][..shares.columns]).1;
            let inertia = if self.terms.kinetic { system.inertia(&system.particles[index]) } else { 0.0 };
            let flux = outer::<f64>(Vector::of(inertia * velocities[index]), Vector::of(velocities[index]));
            (0..6).for_each(|k| row[k] = -system.units.nktv2p() * (virial[k] + flux[k]));
        }))
    }

    /// Each member of a term with more than two has its own force at its place from their centre. The tensor
    /// is then not symmetric, and yx, zx and zy follow.
    pub(super) fn about_centroids(&self, script: &Script, look: &Look, group: Group) -> Result<Values> {
        let mut of_two = self.clone();
        of_two.terms.forces[2..].fill(false);
        let (symmetric, system) = (of_two.values(script, look, group)?.each, &*look.atoms()?.system);
        let mut numbers: Vec<f64> =
            symmetric.rows().flat_map(|row| row.iter().chain(&row[3..])).copied().collect();
        script.interactions(system)?.bonded(system, |kind, _, members, _, forces, places| {
            let centre = places.iter().sum::<DVec3>() / places.len() as f64;
            for ((&member, &force), &place) in members.iter().zip(forces).zip(places) {
                if kind > 0 && self.terms.forces[kind + 1] && group.contains(system, member as usize) {
                    let (arm, force) = (Vector::<f64>::of(place - centre), Vector::of(force));
                    let terms = outer(arm, force).into_iter().chain(outer(force, arm).into_iter().skip(3));
                    let row = numbers[9 * member as usize..].iter_mut();
                    row.zip(terms).for_each(|(sum, term)| *sum -= system.units.nktv2p() * term);
                }
            }
        });
        Ok(Values::of_each(9, numbers))
    }
}

/// The kinetic energy, the potential energy, and the six or nine columns of the stress.
pub(super) fn read_heat_flux(script: &Script, words: &mut Words) -> Result<Vec<Input>> {
    let mut next = |what, columns| words.word(what).map(|id| format!("c_{id}{columns}"));
    let names =
        [next("the kinetic energy", "")?, next("the potential energy", "")?, next("the stress", "[*]")?];
    let inputs = Input::read_all(script, words, &names.each_ref().map(String::as_str), Form::PerAtom)?;
    words.require([8, 11].contains(&inputs.len()), "the third compute is no stress").map(|()| inputs)
}

/// The whole flux and its convective part, times the volume.
pub(super) fn heat_flux(inputs: &[Input], script: &Script, look: &Look, group: Group) -> Result<Values> {
    let (columns, system) = (Input::columns(inputs, script, look, Form::PerAtom)?, &*look.atoms()?.system);
    let (mut carried, mut worked) = (DVec3::ZERO, DVec3::ZERO);
    for (index, atom) in system.particles.iter().enumerate().filter(|(at, _)| group.contains(system, *at)) {
        let [kinetic, potential, xx, yy, zz, xy, xz, yz] = std::array::from_fn(|k| columns[k][index]);
        let [yx, zx, zy] = std::array::from_fn(|k| columns[columns.len() - 3 + k][index]);
        carried += (kinetic + potential) * atom.velocity;
        worked -=
            DVec3::from([[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]].map(|row| atom.velocity.dot(row.into())));
    }
    let whole = carried + worked / system.units.nktv2p();
    Ok(Values::of_vector([whole, carried].iter().flat_map(DVec3::to_array)))
}

/// `group/group`: the energy of the pairs between two groups, and the force on the first.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Between {
    other: Group,
    has_pairs: bool,
    /// Whether only pairs within a molecule count, or only those between two.
    is_within: Option<bool>,
}

impl Between {
    pub(super) fn read(script: &Script, words: &mut Words) -> Result<Self> {
        let mut own = Self { other: script.world.group(words)?, has_pairs: true, is_within: None };
        while let Some(keyword) = words.optional() {
            match keyword {
                "pair" => own.has_pairs = words.flag(keyword)?,
                "kspace" | "boundary" => _ = words.flag(keyword)?,
                "molecule" => {
                    let choice = words.choice(keyword, &["off", "inter", "intra"])?;
                    own.is_within = (choice != "off").then_some(choice == "intra");
                }
                _ => return Err(words.unsupported(keyword)),
            }
        }
        Ok(own)
    }

    pub(super) fn values(&self, script: &Script, look: &Look, group: Group) -> Result<Values> {
        let (pairs, system) = (Pairs::new(script, look, None)?, &*look.atoms()?.system);
        let (first, second, molecules) =
            (group.members(system), self.other.members(system), molecules(system));
        let each = for_members(&first, 4, |own, row| {
            pairs.around(own, |other| {
                let is_within = molecules[own] == molecules[other.index];
                if self.has_pairs
                    && second[other.index]
                    && self.is_within.is_none_or(|wanted| wanted == is_within)
                {
                    let pair = pairs.interaction(own, other);
                    let is_met_twice = second[own] && first[other.index];
                    row[3] += if is_met_twice { 0.5 * pair.energy } else { pair.energy };
                    (0..3).for_each(|axis| row[axis] -= pair.force_over_r * other.separation[axis]);
                }
            });
        });
        let total = |column| each.each.rows().fold(0.0, |sum, row: &[f64]| sum + row[column]);
        Ok(Values { scalar: total(3), ..Values::of_vector((0..3).map(total)) })
    }
}

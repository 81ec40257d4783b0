//! The bonds and angles that `fix shake` and `fix rattle` hold.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::lammps::{Act, Fix, Group, Role, Script, Words, one_type};
use crate::scene::particles::{AngleStyle, AngleType, BondStyle, BondType, Bonded};
use crate::system::{BondedTerm, System};

/// How near a mass must be for the keyword `m`.
const MASS_MARGIN: f64 = 0.1;

/// Types are counted from 0.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Shake {
    bonds: BTreeSet<u32>,
    angles: BTreeSet<u32>,
}

/// Which terms of a system are held.
struct Clusters<'a> {
    shake: &'a Shake,
    /// For each atom, how many of its bonds are held, and the last atom that one leads to.
    partners: Vec<(u32, u32)>,
}

impl Clusters<'_> {
    /// As in LAMMPS, only where its two bonds are a whole cluster.
    fn holds(&self, angle: &BondedTerm<3>) -> bool {
        let [first, vertex, last] = angle.members.map(|index| self.partners[index as usize]);
        self.shake.angles.contains(&angle.kind)
            && vertex.0 == 2
            && [first, last] == [(1, angle.members[1]); 2]
    }
}

impl Shake {
    pub fn read(script: &mut Script, words: &mut Words, fix: &mut Fix) -> Result<Self> {
        let (world, system) = (&script.world, &script.world.system);
        let is_alone =
            script.fixes.iter().all(|own| own.id == fix.id || !["shake", "rattle"].contains(&&*own.style));
        words.require(is_alone, "there can be only one `fix shake` or `fix rattle`")?;
        // Ours are always held to rounding, and silently.
        for what in ["the tolerance", "the number of iterations", "the interval"] {
            words.real(what)?;
        }
        let [mut bonds, mut angles, mut atoms] = [(); 3].map(|()| BTreeSet::new());
        let keywords = ["b", "a", "t", "m", "mol", "kbond"];
        while let Some(keyword) = words.optional() {
            let keyword = words.among(keyword, "the keyword", &keywords)?;
            while words.peek().is_some_and(|word| !keywords.contains(&word)) {
                match keyword {
                    "b" => bonds.extend([one_type(words, &world.types[1])?]),
                    "a" => angles.extend([one_type(words, &world.types[2])?]),
                    "t" => atoms.extend([one_type(words, &world.types[0])?]),
                    "m" => {
                        let mass = words.positive("a mass")?;
                        let near =
                            (0..).zip(&system.masses).filter(|(_, own)| (*own - mass).abs() <= MASS_MARGIN);
                        atoms.extend(near.map(|(kind, _)| kind));
                    }
                    // Molecules that come later are held by their types, and minimisations hold rigidly too.
                    _ => _ = words.optional(),
                }
            }
        }
        let is_held = |bond: &&BondedTerm<2>| {
            let ends = bond.members.map(|end| end as usize);
            ends.iter().all(|&end| fix.group.contains(system, end))
                && (bonds.contains(&bond.kind)
                    || ends.iter().any(|&end| atoms.contains(&system.particles[end].kind)))
        };
        let (held, free): (Vec<&BondedTerm<2>>, Vec<_>) = system.topology.bonds.iter().partition(is_held);
        let [held, free] = [held, free].map(|all| all.iter().map(|bond| bond.kind).collect::<BTreeSet<_>>());
        if let Some(kind) = held.intersection(&free).next() {
            let kind = kind + 1;
            return Err(
                words.error(format!("holds only some bonds of type {kind}, but a type is rigid or not"))
            );
        }
        Ok(Self { bonds: &(&bonds - &free) | &held, angles })
    }

    fn held(&self, system: &System) -> impl Iterator<Item = [u32; 2]> {
        system.topology.bonds.iter().filter(|bond| self.bonds.contains(&bond.kind)).map(|bond| bond.members)
    }

    fn clusters(&self, system: &System) -> Clusters<'_> {
        let mut partners = vec![(0, 0); system.particles.len()];
        for (own, other) in self.held(system).flat_map(|[a, b]| [(a, b), (b, a)]) {
            partners[own as usize] = (partners[own as usize].0 + 1, other);
        }
        Clusters { shake: self, partners }
    }

    pub(super) fn hold(&self, script: &Script, bonded: &mut Bonded) -> Result<()> {
        let lack = || Error::input("constraints need `bond_style`, and for angles `angle_style`");
        for (kind, own) in (0u32..).zip(&mut bonded.bonds).filter(|(kind, _)| self.bonds.contains(kind)) {
            let rest = script.rest_of(0, kind).ok_or_else(lack)?;
            *own = BondType { rigid: true, ..BondType::new(BondStyle::HarmonicBond, &[0.0, rest]) };
        }
        // By type: whether any of its angles is held, and whether all are.
        let (clusters, mut held) = (self.clusters(&script.world.system), BTreeMap::new());
        for angle in &script.world.system.topology.angles {
            let (is_held, [any, all]) =
                (clusters.holds(angle), held.entry(angle.kind).or_insert([false, true]));
            *any |= is_held;
            *all &= is_held;
        }
        for (kind, own) in (0..).zip(&mut bonded.angles) {
            if let Some(&[true, all]) = held.get(&kind) {
                let rest = script.rest_of(1, kind).ok_or_else(lack)?;
                let rigid =
                    AngleType { rigid: true, ..AngleType::new(AngleStyle::HarmonicAngle, &[0.0, rest]) };
                *own = if all { rigid } else { AngleType { rigid_in_triatomics: true, ..own.clone() } };
            }
        }
        Ok(())
    }
}

impl Act for Shake {
    fn role(&self) -> Role {
        Role::Bystander
    }

    /// A cluster belongs to the group of its central atom.
    fn lost_freedoms(&self, script: &Script, group: Group) -> f64 {
        let system = &script.world.system;
        let clusters = self.clusters(system);
        let rank = |&index: &u32| (clusters.partners[index as usize].0, std::cmp::Reverse(index));
        let of_bonds = self.held(system).filter_map(|ends| ends.into_iter().max_by_key(rank));
        let of_angles =
            system.topology.angles.iter().filter(|angle| clusters.holds(angle)).map(|angle| angle.members[1]);
        of_bonds.chain(of_angles).filter(|&centre| group.contains(system, centre as usize)).count() as f64
    }
}

//! Bonds, angles, dihedrals and impropers, listed by particle.
//!
//! Each particle computes its own share of every term that it is part of. That repeats some
//! arithmetic, and needs no atomic sums, whose order would vary from run to run.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use crate::base::error::{Error, Result, require};
use crate::base::turns;
use crate::device::layout;
use crate::scene::particles::Bonded;
use crate::system::{BondedTerm, System, Topology};

/// A list for each of many owners, end to end.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lists<T> {
    /// One more than there are owners.
    pub starts: Vec<u32>,
    pub items: Vec<T>,
}

impl<T> Lists<T> {
    pub fn new(owners: usize, mut owned: Vec<(u32, T)>) -> Self {
        owned.sort_by_key(|(owner, _)| *owner);
        let mut starts = vec![0; owners + 1];
        owned.iter().for_each(|(owner, _)| starts[*owner as usize + 1] += 1);
        (0..owners).for_each(|owner| starts[owner + 1] += starts[owner]);
        Self { starts, items: owned.into_iter().map(|(_, item)| item).collect() }
    }

    pub fn range(&self, owner: usize) -> std::ops::Range<usize> {
        self.starts[owner] as usize..self.starts[owner + 1] as usize
    }

    pub fn of(&self, owner: usize) -> &[T] {
        &self.items[self.range(owner)]
    }

    pub fn owners(&self) -> usize {
        self.starts.len() - 1
    }
}

/// The values of [`Term::kind`], which also number their energies.
pub(crate) const BOND: u32 = 0;
pub(crate) const ANGLE: u32 = 1;
pub(crate) const DIHEDRAL: u32 = 2;
pub(crate) const IMPROPER: u32 = 3;

layout! {
    /// One particle's part in a bond, an angle, a dihedral or an improper.
    #[derive(Debug, Pod, Zeroable)]
    #[repr(align(16))]
    pub(crate) struct Term {
        pub members: [u32; 4],
        /// How many of `members` count.
        pub size: u32,
        /// Which of them the particle is.
        pub role: u32,
        pub kind: u32,
        /// Among the types of its kind, from 0.
        pub type_index: u32,
    }
}

impl Term {
    /// Each as its first member's part.
    pub fn all(topology: &Topology) -> impl Iterator<Item = Self> {
        fn terms<const N: usize>(kind: u32, all: &[BondedTerm<N>]) -> impl Iterator<Item = Term> {
            all.iter().map(move |term| {
                let members = std::array::from_fn(|at| term.members[at.min(N - 1)]);
                Term { members, size: N as u32, role: 0, kind, type_index: term.kind }
            })
        }
        let all = terms(BOND, &topology.bonds).chain(terms(ANGLE, &topology.angles));
        all.chain(terms(DIHEDRAL, &topology.dihedrals)).chain(terms(IMPROPER, &topology.impropers))
    }
}

layout! {
    /// A partner of a particle whose pair potential is scaled.
    #[derive(Debug, Pod, Zeroable)]
    pub(crate) struct Relative {
        pub index: u32,
        /// 0, 1 or 2 for one, two or three bonds away.
        pub level: u32,
    }
}

/// What follows from the topology alone.
pub(crate) struct Molecules {
    pub terms: Lists<Term>,
    /// Each particle's relatives, by rising index.
    pub relatives: Lists<Relative>,
    pub bonds: Arc<[[u32; 2]]>,
    /// The molecule of each particle, counted from 0.
    pub numbers: Vec<u32>,
}

impl Molecules {
    /// Nothing for a system of free particles.
    pub async fn of(system: &System) -> Result<Option<Arc<Self>>> {
        let (topology, count) = (&system.topology, system.particles.len());
        if topology.is_empty() {
            return Ok(None);
        }
        let all = Term::all(topology).flat_map(|term| {
            (0..term.size).map(move |role| (term.members[role as usize], Term { role, ..term }))
        });
        let bonds: Arc<[[u32; 2]]> = topology.bonds.iter().map(|bond| bond.members).collect();
        let partners = Lists::new(count, bonds.iter().flat_map(|&[a, b]| [(a, b), (b, a)]).collect());
        Ok(Some(Arc::new(Self {
            terms: Lists::new(count, turns::collect(all).await),
            relatives: relatives(&partners).await?,
            numbers: numbers(&partners),
            bonds,
        })))
    }

    /// The index of each relative whose pair potential with `own` is not whole, and the factor on it.
    pub fn scaled_relatives(&self, own: usize, scales: &[f64; 3]) -> impl Iterator<Item = (usize, f64)> {
        let relatives = self.relatives.of(own).iter();
        relatives
            .map(|relative| (relative.index as usize, scales[relative.level as usize]))
            .filter(|(_, scale)| *scale < 1.0)
    }

    /// The factor on the pair potential between two particles.
    pub fn pair_scale(&self, own: usize, other: usize, scales: &[f64; 3]) -> f64 {
        let relatives = self.relatives.of(own);
        relatives
            .binary_search_by_key(&(other as u32), |relative| relative.index)
            .map_or(1.0, |at| scales[relatives[at].level as usize])
    }
}

/// Numbers the connected parts of the bond graph.
fn numbers(partners: &Lists<u32>) -> Vec<u32> {
    let (mut numbers, mut molecules, mut waiting) = (vec![u32::MAX; partners.owners()], 0, Vec::new());
    for first in 0..numbers.len() {
        if numbers[first] == u32::MAX {
            waiting.push(first);
            while let Some(index) = waiting.pop() {
                numbers[index] = molecules;
                let bonded = partners.of(index).iter().map(|&partner| partner as usize);
                waiting.extend(bonded.filter(|&partner| numbers[partner] == u32::MAX));
            }
            molecules += 1;
        }
    }
    numbers
}

/// Classes pairs by their shortest path in the bond graph.
async fn relatives(partners: &Lists<u32>) -> Result<Lists<Relative>> {
    const MOST_RELATIVES: usize = 1000;
    let count = partners.owners();
    let mut seen_from = vec![u32::MAX; count];
    let (mut all, mut found) = (Vec::new(), Vec::new());
    for own in 0..count as u32 {
        turns::tick().await;
        seen_from[own as usize] = own;
        let mut frontier = vec![own];
        for level in 0..3 {
            let reached = frontier.iter().flat_map(|&index| partners.of(index as usize));
            frontier = reached
                .copied()
                .filter(|&index| std::mem::replace(&mut seen_from[index as usize], own) != own)
                .collect();
            found.extend(frontier.iter().map(|&index| Relative { index, level }));
            if found.len() > MOST_RELATIVES {
                return Err(Error::key(
                    "particles.file",
                    format!(
                        "a particle has more than {MOST_RELATIVES} others within three bonds, which is the limit"
                    ),
                ));
            }
        }
        found.sort_by_key(|relative| relative.index);
        all.extend(found.drain(..).map(|relative| (own, relative)));
    }
    Ok(Lists::new(count, all))
}

pub(crate) fn require_types(system: &System, bonded: &Bonded) -> Result<()> {
    let mut needed = [0; 4];
    for term in Term::all(&system.topology) {
        needed[term.kind as usize] = usize::max(needed[term.kind as usize], term.type_index as usize + 1);
    }
    let kinds = [
        ("bonds", bonded.bonds.len(), "k = 30, r0 = 1"),
        ("angles", bonded.angles.len(), "k = 5, theta0 = 120"),
        ("dihedrals", bonded.dihedrals.len(), "k = 1, n = 3"),
        ("impropers", bonded.impropers.len(), "k = 5, chi0 = 0"),
    ];
    kinds.into_iter().zip(needed).try_for_each(|((name, given, example), needed)| {
        require(
            given >= needed,
            &format!("bonded.{name}"),
            format_args!("the system has {needed} type(s) of {name}, but constants are given for {given}; list them under [bonded], as in `{name} = [{{ {example} }}]`"),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn molecules_are_the_connected_parts() {
        let bonds = [[5, 0], [2, 4], [3, 5], [0, 3]];
        let partners = Lists::new(6, bonds.into_iter().flat_map(|[a, b]| [(a, b), (b, a)]).collect());
        assert_eq!(numbers(&partners), [0, 1, 2, 0, 2, 0]);
    }
}

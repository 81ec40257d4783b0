//! Bonds, angles and dihedrals, listed by particle.
//!
//! Each particle computes its own share of every term that it is part of. That repeats some
//! arithmetic, and needs no atomic sums, whose order would vary from run to run.
//! `kernels/particles/molecules.cuh` has the same formulas.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::potential::{Law, law};
use crate::base::error::{Error, Result};
use crate::scene::particles::{BondStyle, Bonded};
use crate::system::{BondedTerm, System};

/// A list for each of many owners, end to end.
#[derive(Clone, Debug)]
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

/// One particle's part in a bond, an angle or a dihedral.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Term {
    pub members: [u32; 4],
    /// How many of `members` count.
    pub size: u32,
    /// Which of them the particle is.
    pub role: u32,
    pub kind: u32,
    padding: u32,
}

/// A partner of a particle whose pair potential is scaled.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Relative {
    pub index: u32,
    /// 0, 1 or 2 for one, two or three bonds away.
    pub level: u32,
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
    pub fn of(system: &System) -> Result<Option<Arc<Self>>> {
        fn terms<const N: usize>(groups: &[BondedTerm<N>]) -> impl Iterator<Item = (u32, Term)> {
            groups.iter().flat_map(|group| {
                let members = std::array::from_fn(|at| group.members[at.min(N - 1)]);
                (0..N).map(move |role| {
                    (
                        members[role],
                        Term { members, size: N as u32, role: role as u32, kind: group.kind, padding: 0 },
                    )
                })
            })
        }
        let (topology, count) = (&system.topology, system.particles.len());
        if topology.is_empty() {
            return Ok(None);
        }
        let all = terms(&topology.bonds).chain(terms(&topology.angles)).chain(terms(&topology.dihedrals));
        let bonds: Arc<[[u32; 2]]> = topology.bonds.iter().map(|bond| bond.members).collect();
        let partners = Lists::new(count, bonds.iter().flat_map(|&[a, b]| [(a, b), (b, a)]).collect());
        Ok(Some(Arc::new(Self {
            terms: Lists::new(count, all.collect()),
            relatives: relatives(&partners)?,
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
fn relatives(partners: &Lists<u32>) -> Result<Lists<Relative>> {
    const MOST_RELATIVES: usize = 1000;
    let count = partners.owners();
    let mut seen_from = vec![u32::MAX; count];
    let (mut all, mut found) = (Vec::new(), Vec::new());
    for own in 0..count as u32 {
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

/// The constants of one type of bond, angle or dihedral. A rigid one has no stiffness.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Spring {
    pub k: f64,
    /// A length, an angle, or a phase, in radians.
    pub rest: f64,
    /// A dihedral's multiplicity. For a bond, not 0 means FENE.
    pub n: f64,
    /// The WCA term of a FENE bond, as in [`Law`].
    pub core: [f64; 4],
}

/// The springs of bonds, angles and dihedrals, owned by the size of their terms less two.
pub(crate) fn springs(bonded: &Bonded) -> Lists<Spring> {
    let stiffness = |k, rigid| if rigid { 0.0 } else { k };
    let bonds = bonded.bonds.iter().map(|bond| {
        let core = Law::wca(bond.epsilon, bond.sigma);
        let n = f64::from(bond.style == BondStyle::Fene);
        (
            0,
            Spring {
                k: stiffness(bond.k, bond.rigid),
                rest: bond.r0,
                n,
                core: [core.cutoff_squared, core.a, core.b, core.energy_shift],
            },
        )
    });
    let angles = bonded.angles.iter().map(|angle| {
        (
            1,
            Spring {
                k: stiffness(angle.k, angle.rigid),
                rest: angle.theta0.to_radians(),
                ..Spring::default()
            },
        )
    });
    let dihedrals = bonded.dihedrals.iter().map(|dihedral| {
        (
            2,
            Spring {
                k: dihedral.k,
                rest: dihedral.phase.to_radians(),
                n: dihedral.n.into(),
                ..Spring::default()
            },
        )
    });
    Lists::new(3, bonds.chain(angles).chain(dihedrals).collect())
}

/// One particle's force from a term, and the whole term's energy and virial.
pub(crate) struct Share {
    pub force: DVec3,
    pub energy: f64,
    pub virial: f64,
}

impl Term {
    /// `link(k)` is the vector from member `k` to member `k + 1`.
    pub fn share(&self, springs: &Lists<Spring>, link: impl Fn(usize) -> DVec3) -> Share {
        let spring = &springs.of(self.size as usize - 2)[self.kind as usize];
        let role = self.role as usize;
        match self.size {
            2 => bond(spring, if role == 0 { -link(0) } else { link(0) }),
            3 => angle(spring, -link(0), link(1), role),
            _ => dihedral(spring, link(0), link(1), link(2), role),
        }
    }
}

/// A FENE bond at or past its limit gives NaN, which stops the run.
fn bond(spring: &Spring, from_partner: DVec3) -> Share {
    let r2 = from_partner.length_squared();
    let (mut energy, mut force_over_r);
    if spring.n == 0.0 {
        let r = r2.sqrt();
        (energy, force_over_r) = (
            spring.k * (r - spring.rest).powi(2),
            if r > 0.0 { -2.0 * spring.k * (r - spring.rest) / r } else { 0.0 },
        );
    } else {
        let slack = Some(1.0 - r2 / spring.rest.powi(2)).filter(|&slack| slack > 0.0).unwrap_or(f64::NAN);
        (energy, force_over_r) = (-0.5 * spring.k * spring.rest.powi(2) * slack.ln(), -spring.k / slack);
        let [cutoff_squared, a, b, energy_shift] = spring.core;
        if r2 < cutoff_squared {
            let core = law::lennard_jones(a, b, r2);
            (energy, force_over_r) = (energy + core.0 - energy_shift, force_over_r + core.1);
        }
    }
    Share { force: force_over_r * from_partner, energy, virial: force_over_r * r2 }
}

/// `a` and `b` point from the vertex. Angles do not change with scale, so they have no virial.
fn angle(spring: &Spring, a: DVec3, b: DVec3, role: usize) -> Share {
    let normal = a.cross(b);
    let excess = normal.length().atan2(a.dot(b)) - spring.rest;
    let normal = normal.normalize_or_zero();
    let (first, last) = (a.cross(normal) / a.length_squared(), normal.cross(b) / b.length_squared());
    let gradient = [first, -first - last, last][role];
    Share { force: -2.0 * spring.k * excess * gradient, energy: spring.k * excess * excess, virial: 0.0 }
}

fn dihedral(spring: &Spring, b1: DVec3, b2: DVec3, b3: DVec3, role: usize) -> Share {
    let (m, n, axis) = (b1.cross(b2), b2.cross(b3), b2.length());
    let (sin, cos) = (spring.n * (axis * b1.dot(n)).atan2(m.dot(n)) - spring.rest).sin_cos();
    // With three members in a line the angle has no gradient.
    let mut gradient = DVec3::ZERO;
    if m.length_squared() > 0.0 && n.length_squared() > 0.0 {
        let (first, last) = (-axis / m.length_squared() * m, axis / n.length_squared() * n);
        let lever = (b3.dot(b2) * last - b1.dot(b2) * first) / (axis * axis);
        gradient = [first, lever - first, -lever - last, last][role];
    }
    Share { force: spring.k * spring.n * sin * gradient, energy: spring.k * (1.0 + cos), virial: 0.0 }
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

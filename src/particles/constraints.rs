//! Rigid bonds and angles, held by RATTLE (Andersen, J. Comput. Phys. 52, 24, 1983).
//!
//! Constraints that share particles form a cluster, which one thread solves in double precision by
//! sweeping over its constraints. `kernels/particles/constraints.cuh` does the same.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::molecules::Lists;
use super::space::Space;
use crate::base::error::{Error, Result};
use crate::force_field::triatomics;
use crate::scene::particles::Bonded;
use crate::system::{BondedTerm, System, Topology};

pub(crate) const MOST_SWEEPS: u32 = 5000;

/// A fixed distance between two members of a cluster.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Rod {
    /// Places in the cluster's list of members.
    pub ends: [u32; 2],
    pub length: f64,
}

#[derive(Clone)]
pub(crate) struct Constraints {
    /// Both lists are owned by clusters.
    pub members: Lists<u32>,
    pub rods: Lists<Rod>,
    /// By index; `u32::MAX` for a particle in none.
    pub cluster_of: Arc<[u32]>,
}

impl Constraints {
    pub fn new(topology: &Topology, bonded: &Bonded, count: usize) -> Result<Option<Self>> {
        let rods = rigid_distances(topology, bonded)?;
        if rods.is_empty() {
            return Ok(None);
        }
        let partners = Lists::new(count, rods.iter().flat_map(|&([a, b], _)| [(a, b), (b, a)]).collect());
        // For each particle: its cluster, and its place there.
        let mut homes = vec![None; count];
        let (mut members, mut clusters) = (Vec::new(), 0);
        for seed in rods.iter().map(|(ends, _)| ends[0]) {
            let (first, mut waiting) = (members.len(), vec![seed]);
            while let Some(index) = waiting.pop() {
                if homes[index as usize].is_none() {
                    homes[index as usize] = Some((clusters, (members.len() - first) as u32));
                    members.push((clusters, index));
                    waiting.extend(partners.of(index as usize));
                }
            }
            clusters += u32::from(members.len() > first);
        }
        let home = |index: u32| homes[index as usize].expect("every end was reached");
        let rods = rods
            .iter()
            .map(|&(ends, length)| (home(ends[0]).0, Rod { ends: ends.map(|end| home(end).1), length }));
        Ok(Some(Self {
            members: Lists::new(clusters as usize, members),
            rods: Lists::new(clusters as usize, rods.collect()),
            cluster_of: homes.iter().map(|home| home.map_or(u32::MAX, |(cluster, _)| cluster)).collect(),
        }))
    }

    /// The members of the cluster that a particle is in, if any.
    pub fn fellows(&self, index: usize) -> Option<&[u32]> {
        let cluster = self.cluster_of[index];
        (cluster != u32::MAX).then(|| self.members.of(cluster as usize))
    }

    /// Moves a start onto the constraints, and removes the velocities along them.
    pub fn impose(&self, system: &mut System, space: &Space) -> Result<()> {
        const TOLERANCE: f64 = 1e-13;
        for index in 0..self.rods.owners() {
            let (members, rods) = (self.members.of(index), self.rods.of(index));
            let particles: Vec<_> = members.iter().map(|&member| system.particles[member as usize]).collect();
            let inverse_masses = particles.iter().map(|particle| system.mass(particle).recip()).collect();
            let link = |rod: &Rod| {
                space.nearest_image(
                    particles[rod.ends[0] as usize].position - particles[rod.ends[1] as usize].position,
                )
            };
            let mut cluster = Cluster { rods, inverse_masses, links: rods.iter().map(link).collect() };
            // Far from the constraints, the directions must follow the moves, a part at a time.
            let mut moves = vec![DVec3::ZERO; members.len()];
            let settled = (0..MOST_SWEEPS).any(|_| {
                let mut worst = 0.0f64;
                for (rod, link) in rods.iter().zip(&cluster.links) {
                    let now = *link + across(rod, &moves);
                    let excess = now.length() - rod.length;
                    worst = worst.max(excess.abs() / rod.length);
                    cluster.push(
                        rod,
                        -excess * now.normalize_or(DVec3::X) / cluster.inverse_mass(rod),
                        &mut moves,
                    );
                }
                worst < TOLERANCE
            });
            if !settled {
                return Err(Error::key(
                    "bonded",
                    format!(
                        "the rigid bonds and angles around particle {} contradict each other",
                        particles[0].id
                    ),
                ));
            }
            cluster.links = rods.iter().map(|rod| link(rod) + across(rod, &moves)).collect();
            let mut velocities: Vec<DVec3> = particles.iter().map(|particle| particle.velocity).collect();
            cluster.project(&mut velocities, |_| 0.0, TOLERANCE);
            for ((&member, shift), velocity) in members.iter().zip(moves).zip(velocities) {
                let particle = &mut system.particles[member as usize];
                (particle.position, particle.velocity) = (particle.position + shift, velocity);
            }
        }
        Ok(())
    }
}

/// A rigid angle fixes the distance between its ends.
fn rigid_distances(topology: &Topology, bonded: &Bonded) -> Result<Vec<([u32; 2], f64)>> {
    let key = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
    let mut lengths = HashMap::new();
    let mut rods = Vec::new();
    for bond in &topology.bonds {
        let kind = &bonded.bonds[bond.kind as usize];
        if kind.rigid && lengths.insert(key(bond.members), kind.rest()).is_none() {
            rods.push((bond.members, kind.rest()));
        }
    }
    if topology.angles.is_empty() {
        return Ok(rods);
    }
    let triatomics = triatomics(rods.iter().map(|(ends, _)| *ends));
    let is_held = |angle: &&BondedTerm<3>| {
        bonded.angles[angle.kind as usize].is_held(triatomics.contains(&angle.members))
    };
    for angle in topology.angles.iter().filter(is_held) {
        let [first, vertex, last] = angle.members;
        let (Some(&a), Some(&b)) = (lengths.get(&key([first, vertex])), lengths.get(&key([vertex, last])))
        else {
            return Err(Error::key(
                format!("bonded.angles.{}.rigid", angle.kind + 1),
                "both bonds of a rigid angle must be rigid",
            ));
        };
        let base = (a * a + b * b
            - 2.0 * a * b * bonded.angles[angle.kind as usize].rest().to_radians().cos())
        .sqrt();
        if lengths.insert(key([first, last]), base).is_none() {
            rods.push(([first, last], base));
        }
    }
    Ok(rods)
}

/// The value at a rod's first end less that at its second.
pub(crate) fn across(rod: &Rod, values: &[DVec3]) -> DVec3 {
    values[rod.ends[0] as usize] - values[rod.ends[1] as usize]
}

/// One cluster at one instant.
pub(crate) struct Cluster<'a> {
    pub rods: &'a [Rod],
    pub inverse_masses: Vec<f64>,
    /// Each rod's vector, from its second end to its first.
    pub links: Vec<DVec3>,
}

impl Cluster<'_> {
    /// Corrects velocities or accelerations along the rods until `link · across` is `target(rod)` for
    /// each. Returns the virial of the corrections.
    pub fn project(&self, values: &mut [DVec3], target: impl Fn(&Rod) -> f64, tolerance: f64) -> f64 {
        let mut virial = 0.0;
        for _ in 0..MOST_SWEEPS {
            let mut done = true;
            for (rod, link) in self.rods.iter().zip(&self.links) {
                let shortfall = target(rod) - link.dot(across(rod, values));
                let size = rod.ends.iter().map(|&end| values[end as usize].abs().element_sum()).sum::<f64>();
                if shortfall.abs() > tolerance * rod.length * (1.0 + size) {
                    let strength = shortfall / self.inverse_mass(rod);
                    self.push(rod, strength / link.length_squared() * *link, values);
                    (virial, done) = (virial + strength, false);
                }
            }
            if done {
                break;
            }
        }
        virial
    }

    /// The moves along the old rods that give the vectors `unconstrained` their lengths back.
    pub fn shake(&self, unconstrained: &[DVec3], tolerance: f64) -> Option<Vec<DVec3>> {
        let mut moves = vec![DVec3::ZERO; self.inverse_masses.len()];
        for _ in 0..MOST_SWEEPS {
            let mut done = true;
            for ((rod, link), free) in self.rods.iter().zip(&self.links).zip(unconstrained) {
                let now = *free + across(rod, &moves);
                let shortfall = rod.length.powi(2) - now.length_squared();
                if !shortfall.is_finite() {
                    return None;
                }
                if shortfall.abs() > 2.0 * tolerance * rod.length.powi(2) {
                    self.push(
                        rod,
                        shortfall / (2.0 * now.dot(*link) * self.inverse_mass(rod)) * *link,
                        &mut moves,
                    );
                    done = false;
                }
            }
            if done {
                return Some(moves);
            }
        }
        None
    }

    fn inverse_mass(&self, rod: &Rod) -> f64 {
        rod.ends.iter().map(|&end| self.inverse_masses[end as usize]).sum()
    }

    /// Equal and opposite impulses on the two ends.
    fn push(&self, rod: &Rod, impulse: DVec3, values: &mut [DVec3]) {
        let [a, b] = rod.ends.map(|end| end as usize);
        values[a] += self.inverse_masses[a] * impulse;
        values[b] -= self.inverse_masses[b] * impulse;
    }
}

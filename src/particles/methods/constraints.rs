//! Rigid bonds and angles.
//!
//! Constraints that share particles form a cluster, which one thread solves in double precision by
//! sweeping over its constraints.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use crate::base::error::{Error, Result};
use crate::base::vector::Vector;
use crate::device::layout;
use crate::force_field::triatomics;
use crate::laws::dynamics::rattle::Link;
use crate::laws::dynamics::sums::{Symmetric, outer, plus};
use crate::particles::forces::molecules::Lists;
use crate::particles::space::Space;
use crate::scene::particles::Bonded;
use crate::system::columns::PINNED;
use crate::system::{BondedTerm, System, Topology};

pub(crate) const MOST_SWEEPS: u32 = 5000;

layout! {
    /// A fixed distance between two members of a cluster.
    #[derive(Debug, Pod, Zeroable)]
    pub(crate) struct Constraint {
        /// Places in the cluster's list of members.
        pub ends: [u32; 2],
        pub length: f64,
    }
}

#[derive(Clone)]
pub(crate) struct Constraints {
    /// Both lists are owned by clusters.
    pub members: Lists<u32>,
    pub distances: Lists<Constraint>,
    /// By index; `u32::MAX` for a particle in none.
    pub cluster_of: Arc<[u32]>,
}

impl Constraints {
    /// The two particles of each, by index.
    pub fn ends(&self) -> Vec<[u32; 2]> {
        let of = |cluster| {
            self.distances
                .of(cluster)
                .iter()
                .map(move |one| one.ends.map(|end| self.members.of(cluster)[end as usize]))
        };
        (0..self.members.owners()).flat_map(of).collect()
    }

    pub fn new(topology: &Topology, bonded: &Bonded, count: usize) -> Result<Option<Self>> {
        let distances = rigid_distances(topology, bonded)?;
        if distances.is_empty() {
            return Ok(None);
        }
        let partners =
            Lists::new(count, distances.iter().flat_map(|&([a, b], _)| [(a, b), (b, a)]).collect());
        // For each particle: its cluster, and its place there.
        let mut homes = vec![None; count];
        let (mut members, mut clusters) = (Vec::new(), 0);
        for seed in distances.iter().map(|(ends, _)| ends[0]) {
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
        let distances = distances.iter().map(|&(ends, length)| {
            (home(ends[0]).0, Constraint { ends: ends.map(|end| home(end).1), length })
        });
        Ok(Some(Self {
            members: Lists::new(clusters as usize, members),
            distances: Lists::new(clusters as usize, distances.collect()),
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
        for index in 0..self.distances.owners() {
            let (members, constraints) = (self.members.of(index), self.distances.of(index));
            let particles: Vec<_> = members.iter().map(|&member| system.particles[member as usize]).collect();
            let inverse_masses = particles.iter().map(|particle| system.inertia(particle).recip()).collect();
            let link = |constraint: &Constraint| {
                let [first, second] = constraint.ends.map(|end| particles[end as usize].position);
                Vector::of(space.nearest_image(first - second))
            };
            let links = constraints.iter().map(link).collect();
            let mut cluster = Cluster { constraints, inverse_masses, links, tolerance: TOLERANCE };
            // Far from the constraints, the directions must follow the moves, a part at a time.
            let mut moves = vec![Vector::default(); members.len()];
            let settled = cluster.sweep(&mut moves, |_, link, [first, second]| {
                let (direction, length) = (link.vector + (first - second)).wide().normalize_and_length();
                let excess = length - link.length;
                let is_off = excess.abs() >= TOLERANCE * link.length;
                is_off.then(|| Vector::of(direction * -excess / link.inverse_mass))
            });
            if !settled {
                let id = particles[0].id;
                let why = format!("the rigid bonds and angles around particle {id} contradict each other");
                return Err(Error::key("bonded", why));
            }
            for (link, constraint) in cluster.links.iter_mut().zip(constraints) {
                *link += moves[constraint.ends[0] as usize] - moves[constraint.ends[1] as usize];
            }
            let mut velocities: Vec<_> =
                particles.iter().map(|particle| Vector::of(particle.velocity)).collect();
            cluster.project(&mut velocities, |_| 0.0);
            for ((&member, shift), velocity) in members.iter().zip(moves).zip(velocities) {
                system.particles[member as usize].position += shift.wide();
                system.particles[member as usize].velocity = velocity.wide();
            }
        }
        Ok(())
    }
}

/// The indices of the pinned particles, rising. A rigid molecule is pinned whole.
pub(crate) fn pinned(system: &System, constraints: Option<&Constraints>) -> Vec<usize> {
    let mut pinned: Vec<usize> = system.columns.marked(PINNED).collect();
    if let Some(constraints) = constraints {
        let mut clusters: Vec<u32> = pinned.iter().map(|&index| constraints.cluster_of[index]).collect();
        clusters.sort();
        clusters.dedup();
        let members = clusters.iter().filter(|&&cluster| cluster != u32::MAX);
        pinned.extend(
            members.flat_map(|&cluster| constraints.members.of(cluster as usize)).map(|&at| at as usize),
        );
        pinned.sort();
        pinned.dedup();
    }
    pinned
}

/// A rigid angle fixes the distance between its ends.
fn rigid_distances(topology: &Topology, bonded: &Bonded) -> Result<Vec<([u32; 2], f64)>> {
    let key = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
    let mut lengths = HashMap::new();
    let mut distances = Vec::new();
    for bond in &topology.bonds {
        let kind = &bonded.bonds[bond.kind as usize];
        if kind.rigid && lengths.insert(key(bond.members), kind.rest()).is_none() {
            distances.push((bond.members, kind.rest()));
        }
    }
    if topology.angles.is_empty() {
        return Ok(distances);
    }
    let triatomics = triatomics(distances.iter().map(|(ends, _)| *ends));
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
            distances.push(([first, last], base));
        }
    }
    Ok(distances)
}

/// One cluster at one instant.
pub(crate) struct Cluster<'a> {
    pub constraints: &'a [Constraint],
    pub inverse_masses: Vec<f64>,
    /// Each constraint's vector, from its second end to its first.
    pub links: Vec<Vector<f64>>,
    pub tolerance: f64,
}

impl Cluster<'_> {
    /// Corrects velocities or accelerations along the links until the difference across link `k`, times
    /// that link, is `goal(k)`. Returns the virial of the corrections.
    pub fn project(&self, values: &mut [Vector<f64>], goal: impl Fn(usize) -> f64) -> Symmetric<f64> {
        let mut virial = Symmetric::default();
        self.sweep(values, |k, link, [first, second]| {
            let times = Some(link.projection(first, second, goal(k))).filter(|&times| times != 0.0)?;
            virial = plus::<f64, _>(virial, outer(link.vector, link.vector * times));
            Some(link.vector * times)
        });
        virial
    }

    /// The moves along the old links that give the vectors `unconstrained` their lengths back.
    pub fn shake(&self, unconstrained: &[Vector<f64>]) -> Option<Vec<Vector<f64>>> {
        let mut moves = vec![Vector::default(); self.inverse_masses.len()];
        let settled = self.sweep(&mut moves, |k, link, [first, second]| {
            let times = link.shake(unconstrained[k] + (first - second));
            (times != 0.0).then(|| link.vector * times)
        });
        settled.then_some(moves)
    }

    /// Gives the ends of each link in turn the equal and opposite impulses that `impulse` finds from
    /// their values, until it finds none. Returns whether that comes to pass.
    fn sweep(
        &self,
        values: &mut [Vector<f64>],
        mut impulse: impl FnMut(usize, Link<f64>, [Vector<f64>; 2]) -> Option<Vector<f64>>,
    ) -> bool {
        for _ in 0..MOST_SWEEPS {
            let mut done = true;
            for (k, (&Constraint { ends, length }, &vector)) in
                self.constraints.iter().zip(&self.links).enumerate()
            {
                let [first, second] = ends.map(|end| end as usize);
                let inverse_mass = self.inverse_masses[first] + self.inverse_masses[second];
                let link = Link { vector, length, inverse_mass, tolerance: self.tolerance };
                let Some(impulse) = impulse(k, link, [values[first], values[second]]) else { continue };
                if !impulse.length_squared().is_finite() {
                    return false;
                }
                values[first] += impulse * self.inverse_masses[first];
                values[second] += -impulse * self.inverse_masses[second];
                done = false;
            }
            if done {
                return true;
            }
        }
        false
    }
}

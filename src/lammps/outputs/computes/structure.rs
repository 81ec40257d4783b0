//! What an atom's neighbours tell of it: its coordination, its crystal and its cluster.

use std::ops::RangeInclusive;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::order::Order;
use super::pairs::{Pairs, for_members};
use crate::base::error::{Error, Result};
use crate::lammps::{Group, Look, Provider, Script, Shape, Values, Words, type_range};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Coordination {
    Within {
        cutoff: f64,
        among: Group,
        types: Vec<RangeInclusive<usize>>,
    },
    /// Those whose vector of a compute `orientorder/atom` has a product above the threshold with the atom's own.
    Aligned {
        order: String,
        threshold: f64,
    },
}

fn with_components<'a>(script: &'a Script, id: &str) -> Result<&'a Order> {
    let order = script.computes.order(id)?.filter(|order| order.components() > 0);
    order.ok_or_else(|| Error::input(format!("compute `{id}` is no orientorder/atom with `components`")))
}

impl Coordination {
    pub(super) fn read(script: &Script, words: &mut Words) -> Result<(Self, Shape)> {
        if words.take("orientorder") {
            let order = words.word("the compute")?;
            with_components(script, order).map_err(|error| words.error(error))?;
            let threshold = words.real("the threshold")?;
            return Ok((Self::Aligned { order: order.into(), threshold }, Shape::of_atoms(1)));
        }
        // Scripts from before 2017 lack the word.
        words.take("cutoff");
        let cutoff = words.positive("the cutoff")?;
        let among = if words.take("group") { script.world.group(words)? } else { Group::ALL };
        let mut types = Vec::new();
        while words.peek().is_some() {
            types.push(type_range(words, &script.world.types[0])?);
        }
        if types.is_empty() {
            types.push(0..=u32::MAX as usize);
        }
        let shape = Shape::of_atoms(types.len());
        Ok((Self::Within { cutoff, among, types }, shape))
    }

    pub(super) fn values(&self, script: &Script, look: &Look, group: Group) -> Result<Values> {
        let system = &*look.atoms()?.system;
        match self {
            Self::Within { cutoff, among, types } => {
                let (pairs, counts) = (Pairs::new(script, look, Some(*cutoff))?, among.members(system));
                Ok(for_members(&group.members(system), types.len(), |own, row| {
                    pairs.around(own, |other| {
                        let kind = system.particles[other.index].kind as usize;
                        for (count, types) in row.iter_mut().zip(types) {
                            *count += f64::from(counts[other.index] && types.contains(&kind));
                        }
                    });
                }))
            }
            Self::Aligned { order: id, threshold } => {
                let (order, each) =
                    (with_components(script, id)?, script.values_of(look, Provider::Compute(id))?.each);
                let vectors: Vec<_> = each.rows().map(|row| &row[row.len() - order.components()..]).collect();
                let pairs = Pairs::new(script, look, order.cutoff)?;
                Ok(for_members(&group.members(system), 1, |own, row| {
                    pairs.around(own, |other| {
                        let product: f64 =
                            vectors[own].iter().zip(vectors[other.index]).map(|(a, b)| a * b).sum();
                        row[0] += f64::from(product > *threshold);
                    });
                }))
            }
        }
    }
}

/// The number of neighbours.
pub(super) fn read_centrosymmetry(words: &mut Words) -> Result<usize> {
    let count = match (words.take("fcc"), words.take("bcc")) {
        (true, _) => 12,
        (_, true) => 8,
        _ => words.count::<u8>("the number of neighbours")?,
    };
    if words.take("axes") {
        words.choice("axes", &["no"])?;
    }
    words.require(count % 2 == 0, "the number of neighbours must be even").map(|()| count.into())
}

/// Of the nearest neighbours, Σ |a + b|² over the pairs that are most nearly opposite.
pub(super) fn centrosymmetry(count: usize, script: &Script, look: &Look, group: Group) -> Result<Values> {
    let pairs = Pairs::new(script, look, None)?;
    Ok(for_members(&group.members(&look.atoms()?.system), 1, |own, row| {
        let all = pairs.sorted(own);
        let Some(nearest) = all.get(..count) else { return };
        let couples =
            (0..count).flat_map(|a| (0..a).map(move |b| nearest[a].separation + nearest[b].separation));
        let mut squares: Vec<_> = couples.map(DVec3::length_squared).collect();
        squares.sort_by(f64::total_cmp);
        row[0] = squares[..count / 2].iter().sum();
    }))
}

/// 1 to 5 for fcc, hcp, bcc, icosahedral and unknown.
pub(super) fn common_neighbours(cutoff: f64, script: &Script, look: &Look, group: Group) -> Result<Values> {
    // A neighbour's signature: its common neighbours with the atom, the bonds among those, and the most and
    // the fewest of them that meet at one.
    const SIGNATURES: [[usize; 4]; 5] =
        [[4, 2, 1, 1], [4, 2, 2, 0], [5, 5, 2, 2], [4, 4, 2, 2], [6, 6, 2, 2]];
    const PATTERNS: [[usize; 5]; 4] = [[12, 0, 0, 0, 0], [6, 6, 0, 0, 0], [0, 0, 0, 6, 8], [0, 0, 12, 0, 0]];
    let pairs = Pairs::new(script, look, Some(cutoff))?;
    Ok(for_members(&group.members(&look.atoms()?.system), 1, |own, row| {
        let shell = pairs.sorted(own);
        let are_bonded =
            |a: usize, b: usize| a != b && shell[a].separation.distance(shell[b].separation) < cutoff;
        let signature = |member| {
            let common: Vec<_> = (0..shell.len()).filter(|&other| are_bonded(member, other)).collect();
            let bonds = common.iter().map(|&a| common.iter().filter(|&&b| are_bonded(a, b)).count());
            let own = [common.len(), bonds.clone().sum::<usize>() / 2, bonds.clone().max()?, bonds.min()?];
            SIGNATURES.iter().position(|known| *known == own)
        };
        let mut found = [0; 5];
        let is_known = [12, 14].contains(&shell.len())
            && (0..shell.len()).all(|member| signature(member).map(|known| found[known] += 1).is_some());
        row[0] =
            PATTERNS.iter().position(|known| is_known && *known == found).map_or(5.0, |at| at as f64 + 1.0);
    }))
}

/// What joins two atoms into a cluster.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Linking {
    Near(f64),
    Bonded { counts_single: bool },
    Either(f64),
}

impl Linking {
    pub(super) fn values(self, script: &Script, look: &Look, group: Group) -> Result<Values> {
        Ok(Values::of_each(1, self.clusters(script, look, group)?.into_iter().map(|id| id as f64)))
    }

    /// For each atom, the lowest id in its cluster, or 0 if it is in none.
    pub fn clusters(self, script: &Script, look: &Look, group: Group) -> Result<Vec<u64>> {
        fn root(parents: &mut [usize], mut index: usize) -> usize {
            while parents[index] != index {
                parents[index] = parents[parents[index]];
                index = parents[index];
            }
            index
        }
        let system = &*look.atoms()?.system;
        let (mut members, mut parents) =
            (group.members(system), (0..system.particles.len()).collect::<Vec<_>>());
        let mut join = |a: usize, b: usize| {
            if members[a] && members[b] {
                let (a, b) = (root(&mut parents, a), root(&mut parents, b));
                parents[a.max(b)] = a.min(b);
            }
        };
        if let Self::Near(cutoff) | Self::Either(cutoff) = self {
            let pairs = Pairs::new(script, look, Some(cutoff))?;
            (0..system.particles.len()).for_each(|own| pairs.around(own, |other| join(own, other.index)));
        }
        let bonds = if matches!(self, Self::Near(_)) { &[][..] } else { &system.topology.bonds };
        bonds.iter().for_each(|bond| join(bond.members[0] as usize, bond.members[1] as usize));
        if let Self::Bonded { counts_single: false } = self {
            let mut has_bonds = vec![false; members.len()];
            bonds.iter().flat_map(|bond| bond.members).for_each(|member| has_bonds[member as usize] = true);
            members.iter_mut().zip(has_bonds).for_each(|(is_in, has)| *is_in &= has);
        }
        let id = |index| if members[index] { system.particles[root(&mut parents, index)].id } else { 0 };
        Ok((0..members.len()).map(id).collect())
    }
}

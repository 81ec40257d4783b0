//! Bonds, angles, dihedrals and impropers, treated alike. `which` is the place of a kind in [`TERMS`].

use crate::system::{BondedTerm, Topology};

pub(super) const TERMS: [&str; 4] = ["bond", "angle", "dihedral", "improper"];
/// The atoms in each.
pub(super) const SIZES: [usize; 4] = [2, 3, 4, 4];

/// The type and the members of each.
pub(super) fn all(topology: &Topology, which: usize) -> Vec<(u32, &[u32])> {
    fn list<const N: usize>(terms: &[BondedTerm<N>]) -> Vec<(u32, &[u32])> {
        terms.iter().map(|term| (term.kind, &term.members[..])).collect()
    }
    match which {
        0 => list(&topology.bonds),
        1 => list(&topology.angles),
        2 => list(&topology.dihedrals),
        _ => list(&topology.impropers),
    }
}

/// `member` is asked for each place in the term.
pub(super) fn push(topology: &mut Topology, which: usize, kind: u32, member: impl FnMut(usize) -> u32) {
    match which {
        0 => topology.bonds.push(BondedTerm { kind, members: std::array::from_fn(member) }),
        1 => topology.angles.push(BondedTerm { kind, members: std::array::from_fn(member) }),
        2 => topology.dihedrals.push(BondedTerm { kind, members: std::array::from_fn(member) }),
        _ => topology.impropers.push(BondedTerm { kind, members: std::array::from_fn(member) }),
    }
}

/// Lets `keeps` change the type and the members of each, and removes those that it refuses.
pub(super) fn edit(
    topology: &mut Topology,
    which: usize,
    mut keeps: impl FnMut(&mut u32, &mut [u32]) -> bool,
) {
    match which {
        0 => topology.bonds.retain_mut(|term| keeps(&mut term.kind, &mut term.members)),
        1 => topology.angles.retain_mut(|term| keeps(&mut term.kind, &mut term.members)),
        2 => topology.dihedrals.retain_mut(|term| keeps(&mut term.kind, &mut term.members)),
        _ => topology.impropers.retain_mut(|term| keeps(&mut term.kind, &mut term.members)),
    }
}

/// Adds the terms of `other`, whose atoms get the indices that `moved` gives.
pub(super) fn append(topology: &mut Topology, other: &Topology, moved: impl Fn(u32) -> u32) {
    for which in 0..4 {
        for (kind, members) in all(other, which) {
            push(topology, which, kind, |at| moved(members[at]));
        }
    }
}

/// Adds to the type of each term the offset of its kind.
pub(super) fn shift_types(topology: &mut Topology, offsets: [u32; 4]) {
    for (which, offset) in offsets.into_iter().enumerate() {
        edit(topology, which, |kind, _| {
            *kind = kind.saturating_add(offset);
            true
        });
    }
}

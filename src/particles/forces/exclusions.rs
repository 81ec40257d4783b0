//! The pairs of particles that `pair.exclude` switches off. Those of whole types are left to the potential.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::molecules::Molecules;
use crate::device::layout;
use crate::scene::particles::{Kinship, Pair};
use crate::system::System;

layout! {
    /// What decides a particle's exclusions. A mask has a bit for each rule.
    #[derive(Debug, Pod, Zeroable)]
    #[repr(align(16))]
    pub(crate) struct Standing {
        /// The rules that have it among their `members`, and that hold within a molecule or between two.
        pub within: u32,
        pub between: u32,
        /// The rules that have it among their `others`.
        pub other: u32,
        pub molecule: u32,
    }
}

/// By index.
#[derive(Clone)]
pub(crate) struct Exclusions(pub Arc<[Standing]>);

impl Exclusions {
    /// Molecules are those that a file states, or else what bonds hold together.
    pub fn new(pair: &Pair, system: &System, molecules: Option<&Molecules>) -> Option<Self> {
        let mut rules = pair.exclude.iter().filter(|rule| rule.types.is_none()).peekable();
        rules.peek()?;
        let mut all = vec![Standing::zeroed(); system.particles.len()];
        for (bit, rule) in (0..u32::BITS).zip(rules) {
            let members = system.are_among(rule.members.as_deref().unwrap_or(&[[0, u64::MAX]]));
            let others = rule.others.as_ref().map_or(members.clone(), |others| system.are_among(others));
            for ((own, is_member), is_other) in all.iter_mut().zip(members).zip(others) {
                own.within |= u32::from(is_member && rule.molecules != Some(Kinship::Different)) << bit;
                own.between |= u32::from(is_member && rule.molecules != Some(Kinship::Same)) << bit;
                own.other |= u32::from(is_other) << bit;
            }
        }
        if system.molecule_ids.is_empty() {
            let number = |index: usize| molecules.map_or(index as u32, |all| all.numbers[index]);
            all.iter_mut().enumerate().for_each(|(index, own)| own.molecule = number(index));
        }
        let mut ids: Vec<u64> = system.molecule_ids.iter().map(|[_, molecule]| *molecule).collect();
        ids.sort_unstable();
        for &[id, molecule] in &system.molecule_ids {
            let number = ids.partition_point(|&lower| lower < molecule) as u32 + 1;
            system.index_of(id).into_iter().for_each(|index| all[index].molecule = number);
        }
        Some(Self(all.into()))
    }

    #[inline(always)]
    pub fn has(&self, own: usize, other: usize) -> bool {
        let (a, b) = (&self.0[own], &self.0[other]);
        let rules = |one: &Standing| if a.molecule == b.molecule { one.within } else { one.between };
        rules(a) & b.other | rules(b) & a.other != 0
    }
}

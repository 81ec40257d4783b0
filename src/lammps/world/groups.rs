//! Groups of atoms, as bits in the column `GROUPS`.

use serde::{Deserialize, Serialize};

use crate::system::System;
use crate::system::columns::GROUPS;

/// With `all`.
pub(super) const MOST_GROUPS: usize = 32;

/// The number of its bit. The default is `all`, whose bit is not stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Group(pub(super) u8);

/// One whose members are chosen anew every so many steps.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct DynamicGroup {
    pub group: Group,
    pub parent: Group,
    pub region: Option<String>,
    pub variable: Option<String>,
    pub every: u64,
}

impl Group {
    pub const ALL: Self = Self(0);

    pub(super) fn bit(self) -> u32 {
        1u32.wrapping_shl(self.0.into()) & !1
    }

    pub fn contains(self, system: &System, index: usize) -> bool {
        let bits = system.columns.get(GROUPS).and_then(|bits| bits.get(index));
        self == Self::ALL || bits.is_some_and(|&bits| bits as u32 & self.bit() != 0)
    }

    /// For each atom, whether it is in the group.
    pub fn members(self, system: &System) -> Vec<bool> {
        match system.columns.get(GROUPS) {
            Some(bits) if self != Self::ALL => {
                bits.iter().map(|&bits| bits as u32 & self.bit() != 0).collect()
            }
            _ => vec![self == Self::ALL; system.particles.len()],
        }
    }

    pub fn count(self, system: &System) -> usize {
        if self == Self::ALL {
            return system.particles.len();
        }
        let bits = system.columns.get(GROUPS).unwrap_or_default();
        bits.iter().filter(|&&bits| bits as u32 & self.bit() != 0).count()
    }

    pub(super) fn set(self, system: &mut System, members: &[bool]) {
        let old = system.columns.get(GROUPS).unwrap_or_default();
        let others = |index| old.get(index).map_or(0, |&bits| bits as u32) & !self.bit();
        let bits =
            members.iter().enumerate().map(|(index, &is_in)| others(index) | (self.bit() * u32::from(is_in)));
        system.columns.set(GROUPS, bits.map(f64::from).collect::<Vec<_>>());
    }
}

//! The constants of the forces between particles, and the limits of a system. Scenes and files both hold them.

mod bonded;
mod keys;
mod pair;

pub(crate) use bonded::*;
pub(crate) use pair::*;

pub(crate) use crate::laws::pair::PairStyle;
pub(crate) use crate::laws::parameter::Mixing;
pub(crate) use crate::laws::style::Style;

/// A particle's type and index share one 32-bit word, which sets both limits.
pub(crate) const TYPE_BITS: u32 = 5;
pub(crate) const MOST_TYPES: usize = 1 << TYPE_BITS;
pub(crate) const MOST_PARTICLES: usize = (1 << (32 - TYPE_BITS)) - 1;
/// Of bonds, of angles and of dihedrals, that a file may declare.
pub(crate) const MOST_BONDED_TYPES: usize = 1 << 16;

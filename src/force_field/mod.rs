//! The constants of the forces between particles, and the limits of a system. Scenes and files both hold them.

mod bonded;
mod keys;
mod pair;

pub(crate) use bonded::*;
pub(crate) use pair::*;

pub(crate) use crate::laws::pair::PairStyle;
pub(crate) use crate::laws::parameter::Mixing;
pub(crate) use crate::laws::style::Style;

/// The laws between every two take memory by its square.
pub(crate) const MOST_TYPES: usize = 1024;
/// A particle's index shares a 32-bit word with at least five bits of type.
pub(crate) const MOST_PARTICLES: usize = (1 << 27) - 1;
/// Of each kind of bonded term, that a file may declare.
pub(crate) const MOST_BONDED_TYPES: usize = 1 << 16;

//! Laws of the distance between two members.

use super::Description;
use super::*;

styles! {
    BondStyle: Description, fn bond_law(r2) -> Interaction;
    "harmonic" => harmonic_bond::HarmonicBond,
    "fene" => fene::Fene,
}

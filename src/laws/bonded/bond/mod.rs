//! Laws of the distance between two members.

use super::Description;
use crate::base::scalar::{Scalar, Value};
use crate::laws::pair::Interaction;
use crate::laws::parameter::Values;
use crate::laws::print::Listing;
use crate::laws::style::{Style, styles};

styles! {
    BondStyle: Description, fn bond_law(r2) -> Interaction;
    "harmonic" => harmonic_bond::HarmonicBond,
    "fene" => fene::Fene,
}

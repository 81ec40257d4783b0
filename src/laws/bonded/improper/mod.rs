//! Laws of the same angle as a dihedral's, which keep a group of four flat or chiral.

use super::*;

styles! {
    ImproperStyle: Description, fn improper_law(chi) -> Bend;
    "harmonic" => harmonic_improper::HarmonicImproper,
    "cvff" => cvff::Cvff,
}

//! The bonds and angles that `fix shake` and `fix rattle` hold.

use std::collections::{BTreeMap, BTreeSet};

use super::source::Words;
use super::system::{System, one_type};
use crate::base::error::Result;
use crate::force_field::triatomics;
use crate::scene::particles::Bonded;
use crate::system::BondedTerm;

/// How near a mass must be for the keyword `m`.
const MASS_MARGIN: f64 = 0.1;

/// Types are counted from 0.
#[derive(Clone)]
pub(super) struct Shake {
    bonds: BTreeSet<u32>,
    /// Each with whether all its angles are held.
    angles: BTreeMap<u32, bool>,
}

impl Shake {
    pub fn read(words: &mut Words, system: &System, masses: &[f64]) -> Result<Self> {
        // Ours are always held to rounding, and silently.
        for what in ["the tolerance", "the number of iterations", "the interval"] {
            words.real(what)?;
        }
        let [mut bonds, mut angles, mut atoms] = [(); 3].map(|()| BTreeSet::new());
        let is_keyword = |word: &&str| ["b", "a", "t", "m", "mol", "kbond"].contains(word);
        while let Some(keyword) = words.optional() {
            let keyword = words.among(keyword, "the keyword", &["b", "a", "t", "m"])?;
            while words.remaining().first().is_some_and(|word| !is_keyword(word)) {
                match keyword {
                    "b" => bonds.extend([one_type(words, &system.types[1])?]),
                    "a" => angles.extend([one_type(words, &system.types[2])?]),
                    "t" => atoms.extend([one_type(words, &system.types[0])?]),
                    _ => {
                        let mass = words.positive("a mass")?;
                        let near = (0..).zip(masses).filter(|(_, own)| (*own - mass).abs() <= MASS_MARGIN);
                        atoms.extend(near.map(|(kind, _)| kind));
                    }
                }
            }
        }
        let is_held = |bond: &&BondedTerm<2>| {
            bonds.contains(&bond.kind)
                || bond.members.iter().any(|&end| atoms.contains(&system.kinds[end as usize]))
        };
        let (held, free): (Vec<&BondedTerm<2>>, Vec<_>) = system.topology.bonds.iter().partition(is_held);
        let bonds: BTreeSet<u32> = held.iter().map(|bond| bond.kind).collect();
        if let Some(bond) = free.iter().find(|bond| bonds.contains(&bond.kind)) {
            let kind = bond.kind + 1;
            return Err(
                words.error(format!("holds only some bonds of type {kind}, but a type is rigid or not"))
            );
        }

        let triatomics = triatomics(held.iter().map(|bond| bond.members));
        let named = system.topology.angles.iter().filter(|angle| angles.contains(&angle.kind));
        let (frozen, bending): (Vec<&BondedTerm<3>>, Vec<_>) =
            named.partition(|angle| triatomics.contains(&angle.members));
        let bending: BTreeSet<u32> = bending.iter().map(|angle| angle.kind).collect();
        let angles = frozen.iter().map(|angle| (angle.kind, !bending.contains(&angle.kind))).collect();
        Ok(Self { bonds, angles })
    }

    /// `has_styles` says whether bonds and angles have lengths and angles to hold.
    pub fn hold(&self, bonded: &mut Bonded, has_styles: [bool; 2]) -> std::result::Result<(), &'static str> {
        if !has_styles[0] || !(has_styles[1] || self.angles.is_empty()) {
            return Err("fix: constraints need `bond_style`, and for angles `angle_style`");
        }
        for &kind in &self.bonds {
            bonded.bonds[kind as usize].rigid = true;
        }
        for (&kind, &are_all_held) in &self.angles {
            bonded.angles[kind as usize].rigid = are_all_held;
            bonded.angles[kind as usize].rigid_in_triatomics = !are_all_held;
        }
        Ok(())
    }

    /// The scene keys whose errors belong to this fix.
    pub fn keys(&self) -> impl Iterator<Item = String> {
        let bonds = self.bonds.iter().map(|kind| format!("bonded.bonds.{}.rigid", kind + 1));
        let angles = self.angles.keys().map(|kind| format!("bonded.angles.{}.rigid", kind + 1));
        bonds.chain(angles).chain(["bonded".into()])
    }
}

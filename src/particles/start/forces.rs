//! The constants of the forces that a file supplies where its scene has none.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::platform::files;
use crate::particles::space::Space;
use crate::scene::particles::{
    AngleType, BondStyle, BondType, Bonded, DihedralType, ImproperType, Pair, PairStyle, TermStyle, TermType,
};
use crate::system::System;

/// Of the bonds of a file that cannot say what they are.
pub(super) const GUESSED_STIFFNESS: f64 = 300.0;

/// Whether a scene leaves the pair potential to a file of this style.
pub(super) fn is_open(own: &Pair, is_same_style: bool) -> bool {
    own.coefficients.is_empty() && (own.style == PairStyle::Lj || is_same_style)
}

/// Takes the coefficients that a file of ours was `saved` with, and the keys that give them their meaning.
pub(super) fn take_pair(own: &mut Pair, saved: &Pair) {
    fn take<T: Clone + PartialEq>(own: &mut T, usual: T, saved: &T) {
        if *own == usual {
            own.clone_from(saved);
        }
    }
    let usual = Pair::default();
    take(&mut own.style, usual.style, &saved.style);
    take(&mut own.mix, usual.mix, &saved.mix);
    take(&mut own.formula, usual.formula, &saved.formula);
    take(&mut own.inner, usual.inner, &saved.inner);
    take(&mut own.file, usual.file, &saved.file);
    take(&mut own.keyword, usual.keyword, &saved.keyword);
    take(&mut own.overlay, usual.overlay, &saved.overlay);
    own.coefficients.clone_from(&saved.coefficients);
}

/// A file of ours names its tables without their folders. They lie beside it, or in the working directory.
pub(super) fn find_tables(own: &mut Pair, saved: &Pair, path: &Path) -> Result<()> {
    let names: Vec<PathBuf> = saved.clone().files().map(|name| name.clone()).collect();
    for table in own.files().filter(|table| names.contains(table)) {
        let name = Path::new(table.file_name().unwrap_or_default());
        let found =
            [path.with_file_name(name), name.to_owned()].into_iter().find(|place| files::is_file(place));
        let lack = format!("was saved with the table {}, which is not beside it", name.display());
        *table =
            found.and_then(|found| files::absolute(found).ok()).ok_or_else(|| Error::in_file(path, lack))?;
    }
    Ok(())
}

/// A data file's sections, which may have been edited, with what only its comments can say.
pub(super) fn joined(mut sections: Bonded, saved: &Bonded) -> Bonded {
    fn join<S: TermStyle>(own: &mut Vec<TermType<S>>, saved: &[TermType<S>]) {
        if own.is_empty() {
            *own = saved.to_vec();
        }
        for (own, saved) in own.iter_mut().zip(saved) {
            let unspoken = &own.style.parameters()[own.numbers().len()..];
            unspoken.iter().for_each(|parameter| own.values.set(parameter, saved.values.get(parameter)));
            own.rigid = saved.rigid;
            own.rigid_in_triatomics = saved.rigid_in_triatomics;
        }
    }
    join(&mut sections.bonds, &saved.bonds);
    join(&mut sections.angles, &saved.angles);
    join(&mut sections.dihedrals, &saved.dihedrals);
    join(&mut sections.impropers, &saved.impropers);
    sections
}

/// Whether the system has bonds, angles, dihedrals and impropers that the scene has no constants for.
pub(super) fn lacks(own: &Bonded, System { topology, .. }: &System) -> [bool; 4] {
    [
        own.bonds.is_empty() && !topology.bonds.is_empty(),
        own.angles.is_empty() && !topology.angles.is_empty(),
        own.dihedrals.is_empty() && !topology.dihedrals.is_empty(),
        own.impropers.is_empty() && !topology.impropers.is_empty(),
    ]
}

pub(super) fn complete(
    own: &mut Bonded,
    system: &System,
    Bonded { bonds, angles, dihedrals, impropers, .. }: Bonded,
) {
    let lacks = lacks(own, system);
    own.bonds.extend(bonds.into_iter().filter(|_| lacks[0]));
    own.angles.extend(angles.into_iter().filter(|_| lacks[1]));
    own.dihedrals.extend(dihedrals.into_iter().filter(|_| lacks[2]));
    own.impropers.extend(impropers.into_iter().filter(|_| lacks[3]));
}

pub(super) fn guessed(System { topology, particles, .. }: &System, space: &Space) -> Bonded {
    let types = |kinds: &mut dyn Iterator<Item = u32>| kinds.max().map_or(0, |kind| kind as usize + 1);
    let mut lengths = vec![(0.0, 0.0); types(&mut topology.bonds.iter().map(|bond| bond.kind))];
    for bond in &topology.bonds {
        let [a, b] = bond.members.map(|index| particles[index as usize].position);
        let (sum, count) = &mut lengths[bond.kind as usize];
        *sum += space.nearest_image(a - b).length();
        *count += 1.0;
    }
    let spring = |(sum, count): (f64, f64)| {
        let r0 = sum / count.max(1.0);
        BondType::new(BondStyle::HarmonicBond, &[GUESSED_STIFFNESS, r0])
    };
    let angles = types(&mut topology.angles.iter().map(|angle| angle.kind));
    let dihedrals = types(&mut topology.dihedrals.iter().map(|dihedral| dihedral.kind));
    Bonded {
        bonds: lengths.into_iter().map(spring).collect(),
        angles: vec![AngleType::SLACK; angles],
        dihedrals: vec![DihedralType::SLACK; dihedrals],
        impropers: vec![
            ImproperType::SLACK;
            types(&mut topology.impropers.iter().map(|improper| improper.kind))
        ],
        pair_scale: None,
    }
}

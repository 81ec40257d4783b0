//! What each atom has of itself, by the names of `dump custom`.

use glam::DVec3;

use super::look::Atoms;
use crate::system::System;
use crate::system::columns::CHARGE;

pub(super) const WHOLE: [&str; 9] = ["id", "mol", "type", "proc", "procp1", "ix", "iy", "iz", "nbonds"];
const REAL: [&str; 20] = [
    "mass", "q", "x", "y", "z", "xs", "ys", "zs", "xu", "yu", "zu", "xsu", "ysu", "zsu", "vx", "vy", "vz",
    "fx", "fy", "fz",
];

pub(super) fn is_attribute(name: &str) -> bool {
    WHOLE.contains(&name) || REAL.contains(&name)
}

/// Of each atom, or 0.
pub(super) fn molecules(system: &System) -> Vec<u64> {
    let mut members = system.molecule_ids.iter().peekable();
    let molecule = |id| members.next_if(|member| member[0] == id).map_or(0, |member| member[1]);
    system.particles.iter().map(|atom| atom.id).map(molecule).collect()
}

pub(super) fn attribute(atoms: &Atoms, name: &str) -> Vec<f64> {
    let (system, cell) = (&*atoms.system, atoms.system.cell());
    let each = |value: &dyn Fn(usize) -> f64| (0..atoms.count()).map(value).collect();
    let axis = ['x', 'y', 'z'].iter().position(|&letter| name.contains(letter)).unwrap_or(0);
    let along = |vector: &dyn Fn(usize) -> DVec3| each(&|index| vector(index)[axis]);
    match name {
        "id" => each(&|index| system.particles[index].id as f64),
        "type" => each(&|index| f64::from(system.particles[index].kind + 1)),
        "mol" => molecules(system).into_iter().map(|molecule| molecule as f64).collect(),
        "mass" => each(&|index| atoms.mass(index)),
        "q" => each(&|index| system.columns.get(CHARGE).map_or(0.0, |charges| charges[index])),
        "procp1" => each(&|_| 1.0),
        "nbonds" => {
            let mut counts = vec![0.0; atoms.count()];
            system.topology.bonds.iter().for_each(|bond| counts[bond.members[0] as usize] += 1.0);
            counts
        }
        "x" | "y" | "z" => along(&|index| atoms.positions()[index]),
        "xs" | "ys" | "zs" => along(&|index| cell.fractions(atoms.positions()[index])),
        "xu" | "yu" | "zu" => along(&|index| system.particles[index].position),
        "xsu" | "ysu" | "zsu" => along(&|index| cell.fractions(system.particles[index].position)),
        "ix" | "iy" | "iz" => along(&|index| atoms.images()[index].as_dvec3()),
        "vx" | "vy" | "vz" => along(&|index| system.particles[index].velocity),
        "fx" | "fy" | "fz" => along(&|index| atoms.forces[index]),
        _ => each(&|_| 0.0),
    }
}

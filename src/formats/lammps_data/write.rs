//! Writing a data file. Comments at its top give the commands that LAMMPS needs before `read_data`.

use std::io::{self, Write};

use glam::DVec3;

use super::preamble::{TITLE, checksum, write_physics};
use crate::force_field::{AngleType, BondStyle, PairEntry, PairStyle, Shift};
use crate::formats::snapshot::{Physics, Snapshot};
use crate::system::BondedTerm;

/// A `Coeffs` section, and the commands that it needs. What one style cannot hold has none.
struct Coefficients {
    title: &'static str,
    style: &'static str,
    commands: Vec<String>,
    rows: Vec<String>,
}

pub(in crate::formats) fn write(out: &mut dyn Write, snapshot: &Snapshot) -> io::Result<()> {
    let (system, bonded) = (&snapshot.system, &snapshot.bonded);
    let topology = &system.topology;
    let terms = [
        ("bond", topology.bonds.len(), bonded.bonds.len(), bond_coefficients(snapshot)),
        ("angle", topology.angles.len(), bonded.angles.len(), angle_coefficients(snapshot)),
        ("dihedral", topology.dihedrals.len(), bonded.dihedrals.len(), dihedral_coefficients(snapshot)),
    ];
    let terms: Vec<_> = terms.into_iter().filter(|(_, items, ..)| *items > 0).collect();
    let atom_style = match terms.last() {
        None if system.molecule_ids.is_empty() => "atomic",
        None => "molecular",
        Some(("dihedral", ..)) => "molecular",
        Some((name, ..)) => name,
    };
    let pairs = pair_coefficients(snapshot);
    let sections: Vec<_> = pairs.iter().chain(terms.iter().flat_map(|(.., section)| section)).collect();

    writeln!(out, "{TITLE}, timestep = {}\n", snapshot.step)?;
    writeln!(out, "# units lj\n# dimension {}\n# atom_style {atom_style}", snapshot.dimension)?;
    writeln!(out, "# boundary {}", snapshot.walls.map(|wall| if wall { "f" } else { "p" }).join(" "))?;
    for command in sections.iter().flat_map(|section| &section.commands) {
        writeln!(out, "# {command}")?;
    }
    if !terms.is_empty() {
        let [near, next, far] = bonded.pair_scale();
        writeln!(out, "# special_bonds lj {near:?} {next:?} {far:?}")?;
    }
    let physics = physics(snapshot, pairs.as_ref());
    write_physics(out, &physics)?;
    writeln!(out, "\n{} atoms\n{} atom types", system.particles.len(), system.masses.len())?;
    for (name, items, types, _) in &terms {
        writeln!(out, "{items} {name}s\n{types} {name} types")?;
    }
    writeln!(out)?;
    let [below, above] = physics.overhang.unwrap_or_default();
    let (low, high) = (system.origin - below, system.origin + system.size + above);
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        writeln!(out, "{:?} {:?} {name}lo {name}hi", low[axis], high[axis])?;
    }
    let counts = [topology.bonds.len(), topology.angles.len(), topology.dihedrals.len()];
    let types = [system.masses.len(), bonded.bonds.len(), bonded.angles.len(), bonded.dihedrals.len()];
    for (at, name) in ["Atom", "Bond", "Angle", "Dihedral"].into_iter().enumerate() {
        let labels = &system.labels[at];
        if labels.len() == types[at] && (at == 0 || counts[at - 1] > 0) {
            writeln!(out, "\n{name} Type Labels\n")?;
            (1..).zip(labels).try_for_each(|(kind, label)| writeln!(out, "{kind} {label}"))?;
        }
    }
    writeln!(out, "\nMasses\n")?;
    for (kind, mass) in (1..).zip(&system.masses) {
        writeln!(out, "{kind} {mass:?}")?;
    }
    for Coefficients { title, style, rows, .. } in sections {
        writeln!(out, "\n{title} Coeffs # {style}\n\n{}", rows.join("\n"))?;
    }

    writeln!(out, "\nAtoms # {atom_style}\n")?;
    for (index, particle) in system.particles.iter().enumerate() {
        write!(out, "{}", particle.id)?;
        if !system.molecule_ids.is_empty() {
            let found = system.molecule_ids.binary_search_by_key(&particle.id, |[id, _]| *id);
            write!(out, " {}", found.map_or(0, |at| system.molecule_ids[at][1]))?;
        } else if !terms.is_empty() {
            write!(out, " {}", snapshot.molecules.get(index).map_or(0, |molecule| molecule + 1))?;
        }
        let (at, image) = snapshot.wrapped(particle.position, system.origin);
        let kind = particle.kind + 1;
        writeln!(out, " {kind} {:?} {:?} {:?} {} {} {}", at.x, at.y, at.z, image.x, image.y, image.z)?;
    }
    writeln!(out, "\nVelocities\n")?;
    for particle in &system.particles {
        let DVec3 { x, y, z } = particle.velocity;
        writeln!(out, "{} {x:?} {y:?} {z:?}", particle.id)?;
    }
    groups(out, snapshot, "Bonds", &topology.bonds)?;
    groups(out, snapshot, "Angles", &topology.angles)?;
    groups(out, snapshot, "Dihedrals", &topology.dihedrals)
}

/// What the commands and the sections leave open.
fn physics(snapshot: &Snapshot, pairs: Option<&Coefficients>) -> Physics {
    let pair_lines = pairs.into_iter().flat_map(|pairs| pairs.commands.iter().chain(&pairs.rows));
    let mut physics = Physics {
        overhang: snapshot.overhang(),
        pair_checksum: Some(checksum(pair_lines.map(String::as_str))),
        ..snapshot.physics.clone()
    };
    physics.keys.retain(|key, _| match key {
        "particles.dimension" | "box.sides" | "bonded.pair_scale" => false,
        "particles.names" => snapshot.names != snapshot.system.labels[0],
        "bonded.bonds" => is_rigid(snapshot) || bond_coefficients(snapshot).is_none(),
        "bonded.angles" => is_rigid(snapshot),
        "bonded.dihedrals" => dihedral_coefficients(snapshot).is_none(),
        _ => true,
    });
    physics
}

fn is_rigid(Snapshot { bonded, .. }: &Snapshot) -> bool {
    let is_spring =
        |angle: &AngleType| *angle == AngleType { k: angle.k, theta0: angle.theta0, ..AngleType::SLACK };
    bonded.bonds.iter().any(|bond| bond.rigid) || !bonded.angles.iter().all(is_spring)
}

/// The forces that the sections of this snapshot's file lack.
pub(in crate::formats) fn omissions(snapshot: &Snapshot) -> Vec<&'static str> {
    let topology = &snapshot.system.topology;
    let all = [
        (pair_coefficients(snapshot).is_none(), "this pair potential"),
        (!topology.bonds.is_empty() && bond_coefficients(snapshot).is_none(), "bonds of two styles"),
        (
            !topology.dihedrals.is_empty() && dihedral_coefficients(snapshot).is_none(),
            "these dihedrals' phases",
        ),
        (!topology.bonds.is_empty() && is_rigid(snapshot), "constraints"),
    ];
    all.into_iter().filter_map(|(is_lost, what)| is_lost.then_some(what)).collect()
}

fn groups<const N: usize>(
    out: &mut dyn Write,
    snapshot: &Snapshot,
    title: &str,
    groups: &[BondedTerm<N>],
) -> io::Result<()> {
    if !groups.is_empty() {
        writeln!(out, "\n{title}\n")?;
    }
    for (number, group) in (1u64..).zip(groups) {
        write!(out, "{number} {}", group.kind + 1)?;
        for member in group.members {
            write!(out, " {}", snapshot.system.particles[member as usize].id)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn pair_coefficients(snapshot: &Snapshot) -> Option<Coefficients> {
    let pair = &snapshot.pair;
    let all = |styles: &[PairStyle]| {
        pair.coefficients.iter().all(|entry| entry.style.is_some_and(|style| styles.contains(&style)))
    };
    // LAMMPS shifts all pairs or none, and WCA is shifted by definition.
    let shifted = pair.shift == Shift::Energy || all(&[PairStyle::Wca]);
    let (is_smooth, kappa) = (pair.shift == Shift::Force && !shifted, pair.coefficients.first()?.kappa);
    let style = match () {
        _ if is_smooth && all(&[PairStyle::Lj]) => "lj/smooth/linear",
        _ if is_smooth && all(&[PairStyle::Morse]) => "morse/smooth/linear",
        _ if is_smooth => return None,
        _ if all(&[PairStyle::Morse]) => "morse",
        _ if all(&[PairStyle::Yukawa]) && pair.coefficients.iter().all(|entry| entry.kappa == kappa) => {
            "yukawa"
        }
        _ if all(&[PairStyle::Lj]) || (shifted && all(&[PairStyle::Lj, PairStyle::Wca])) => "lj/cut",
        _ => return None,
    };
    let row = |entry: &PairEntry| {
        let ([a, b], epsilon, cutoff) = (entry.types, entry.epsilon, entry.cutoff?);
        Some(match style {
            "yukawa" => format!("{a} {b} {epsilon:?} {cutoff:?}"),
            "morse" | "morse/smooth/linear" => {
                format!("{a} {b} {epsilon:?} {:?} {:?} {cutoff:?}", entry.alpha, entry.r0?)
            }
            _ => format!("{a} {b} {epsilon:?} {:?} {cutoff:?}", entry.sigma),
        })
    };
    let screening = if style == "yukawa" { format!(" {kappa:?}") } else { String::new() };
    let mut commands = vec![format!("pair_style {style}{screening} {:?}", pair.common_cutoff())];
    commands.extend(shifted.then(|| "pair_modify shift yes".into()));
    commands.extend((pair.tail && !shifted).then(|| "pair_modify tail yes".into()));
    let rows = pair.coefficients.iter().map(row).collect::<Option<_>>()?;
    Some(Coefficients { title: "PairIJ", style, commands, rows })
}

fn numbered(title: &'static str, style: &'static str, rows: Vec<String>) -> Coefficients {
    let commands = vec![format!("{}_style {style}", title.to_lowercase())];
    let rows = (1..).zip(rows).map(|(kind, row)| format!("{kind} {row}")).collect();
    Coefficients { title, style, commands, rows }
}

fn bond_coefficients(snapshot: &Snapshot) -> Option<Coefficients> {
    let bonds = &snapshot.bonded.bonds;
    let style = Some(bonds.first()?.style).filter(|style| bonds.iter().all(|bond| bond.style == *style))?;
    let rows = bonds.iter().map(|bond| match style {
        BondStyle::Harmonic => format!("{:?} {:?}", bond.k, bond.r0),
        BondStyle::Fene => format!("{:?} {:?} {:?} {:?}", bond.k, bond.r0, bond.epsilon, bond.sigma),
    });
    Some(numbered("Bond", if style == BondStyle::Fene { "fene" } else { "harmonic" }, rows.collect()))
}

fn angle_coefficients(snapshot: &Snapshot) -> Option<Coefficients> {
    let rows = snapshot.bonded.angles.iter().map(|angle| format!("{:?} {:?}", angle.k, angle.theta0));
    Some(numbered("Angle", "harmonic", rows.collect()))
}

/// The style `charmm` takes whole degrees only.
fn dihedral_coefficients(snapshot: &Snapshot) -> Option<Coefficients> {
    let rows = snapshot.bonded.dihedrals.iter().map(|dihedral| {
        (dihedral.phase.fract() == 0.0)
            .then(|| format!("{:?} {} {} 0.0", dihedral.k, dihedral.n, dihedral.phase))
    });
    Some(numbered("Dihedral", "charmm", rows.collect::<Option<_>>()?))
}

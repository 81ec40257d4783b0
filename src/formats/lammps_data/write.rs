//! Writing a data file. Comments at its top give the commands that LAMMPS needs before `read_data`.

use std::io::{self, Write};

use glam::DVec3;

use super::preamble::{TITLE, checksum, write_physics};
use crate::base::turns;
use crate::force_field::{Bonded, PairEntry, PairStyle, Shift, Style, TermStyle, TermType};
use crate::formats::snapshot::{Physics, Snapshot};
use crate::laws::bonded::bond::LEAST_SLACK;
use crate::laws::parameter::Parameter;
use crate::system::BondedTerm;

/// A `Coeffs` section, and the commands that it needs. What one style cannot hold has none.
struct Coefficients {
    title: &'static str,
    style: &'static str,
    commands: Vec<String>,
    rows: Vec<String>,
}

pub(in crate::formats) async fn write(out: &mut dyn Write, snapshot: &Snapshot) -> io::Result<()> {
    let (system, bonded) = (&snapshot.system, &snapshot.bonded);
    let topology = &system.topology;
    let terms = [
        ("bond", topology.bonds.len(), bonded.bonds.len(), term_coefficients("Bond", &bonded.bonds)),
        ("angle", topology.angles.len(), bonded.angles.len(), term_coefficients("Angle", &bonded.angles)),
        (
            "dihedral",
            topology.dihedrals.len(),
            bonded.dihedrals.len(),
            term_coefficients("Dihedral", &bonded.dihedrals),
        ),
        (
            "improper",
            topology.impropers.len(),
            bonded.impropers.len(),
            term_coefficients("Improper", &bonded.impropers),
        ),
    ];
    let terms: Vec<_> = terms.into_iter().filter(|(_, items, ..)| *items > 0).collect();
    let atom_style = match terms.last() {
        None if system.molecule_ids.is_empty() => "atomic",
        None => "molecular",
        Some(("dihedral" | "improper", ..)) => "molecular",
        Some((name, ..)) => name,
    };
    let pairs = pair_coefficients(snapshot);
    let sections: Vec<_> = pairs.iter().chain(terms.iter().flat_map(|(.., section)| section)).collect();

    let units = system.units.name();
    writeln!(out, "{TITLE}, timestep = {}, units = {units}\n", snapshot.step)?;
    writeln!(out, "# units {units}\n# dimension {}\n# atom_style {atom_style}", snapshot.dimension)?;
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
    super::header::write_cell(out, snapshot)?;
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
        turns::tick().await;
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
        turns::tick().await;
        let DVec3 { x, y, z } = particle.velocity;
        writeln!(out, "{} {x:?} {y:?} {z:?}", particle.id)?;
    }
    write_terms(out, snapshot, "Bonds", &topology.bonds).await?;
    write_terms(out, snapshot, "Angles", &topology.angles).await?;
    write_terms(out, snapshot, "Dihedrals", &topology.dihedrals).await?;
    write_terms(out, snapshot, "Impropers", &topology.impropers).await
}

/// What the commands and the sections leave open.
fn physics(snapshot: &Snapshot, pairs: Option<&Coefficients>) -> Physics {
    let pair_lines = pairs.into_iter().flat_map(|pairs| pairs.commands.iter().chain(&pairs.rows));
    let mut physics = Physics {
        overhang: snapshot.overhang(),
        pair_checksum: Some(checksum(pair_lines.map(String::as_str))),
        ..snapshot.physics.clone()
    };
    let bonded = &snapshot.bonded;
    let is_capped = bonded.bonds.iter().any(|bond| bond.values.get(&LEAST_SLACK) > 0.0);
    physics.keys.retain(|key, _| match key {
        "particles.dimension" | "box.sides" | "bonded.pair_scale" => false,
        "particles.names" => snapshot.names != snapshot.system.labels[0],
        "bonded.bonds" => is_rigid(bonded) || is_capped || term_coefficients("Bond", &bonded.bonds).is_none(),
        "bonded.angles" => is_rigid(bonded) || term_coefficients("Angle", &bonded.angles).is_none(),
        "bonded.dihedrals" => term_coefficients("Dihedral", &bonded.dihedrals).is_none(),
        "bonded.impropers" => term_coefficients("Improper", &bonded.impropers).is_none(),
        _ => true,
    });
    physics
}

fn is_rigid(bonded: &Bonded) -> bool {
    bonded.bonds.iter().any(|bond| bond.rigid) || bonded.angles.iter().any(|angle| angle.is_held(true))
}

/// The forces that the sections of this snapshot's file lack.
pub(in crate::formats) fn omissions(snapshot: &Snapshot) -> Vec<&'static str> {
    let (topology, bonded) = (&snapshot.system.topology, &snapshot.bonded);
    let all = [
        (pair_coefficients(snapshot).is_none(), "this pair potential"),
        (
            !topology.bonds.is_empty() && term_coefficients("Bond", &bonded.bonds).is_none(),
            "these bonds' styles",
        ),
        (
            !topology.angles.is_empty() && term_coefficients("Angle", &bonded.angles).is_none(),
            "these angles' styles",
        ),
        (
            !topology.dihedrals.is_empty() && term_coefficients("Dihedral", &bonded.dihedrals).is_none(),
            "these dihedrals' styles",
        ),
        (
            !topology.impropers.is_empty() && term_coefficients("Improper", &bonded.impropers).is_none(),
            "these impropers' styles",
        ),
        (!topology.bonds.is_empty() && is_rigid(bonded), "constraints"),
    ];
    all.into_iter().filter_map(|(is_lost, what)| is_lost.then_some(what)).collect()
}

async fn write_terms<const N: usize>(
    out: &mut dyn Write,
    snapshot: &Snapshot,
    title: &str,
    terms: &[BondedTerm<N>],
) -> io::Result<()> {
    if !terms.is_empty() {
        writeln!(out, "\n{title}\n")?;
    }
    for (number, term) in (1u64..).zip(terms) {
        turns::tick().await;
        write!(out, "{number} {}", term.kind + 1)?;
        for member in term.members {
            write!(out, " {}", snapshot.system.particles[member as usize].id)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn pair_coefficients(Snapshot { pair, .. }: &Snapshot) -> Option<Coefficients> {
    let ends_itself = |entry: &PairEntry| entry.style.is_some_and(|style| style.law().ends_itself);
    // LAMMPS shifts all pairs or none.
    let shifted = pair.shift == Shift::Energy || pair.entries.iter().all(ends_itself);
    let spelled = |entry: &PairEntry| match entry.style? {
        PairStyle::Wca => shifted.then_some(PairStyle::Lj),
        style => (!ends_itself(entry)).then_some(style),
    };
    let words = |parameters: &[Parameter], entry: &PairEntry| -> String {
        parameters.iter().map(|parameter| format!(" {:?}", entry.values.get(parameter))).collect()
    };
    let first = pair.entries.first()?;
    let form = spelled(first)?;
    let (lammps, (own, common)) = (form.law().lammps, form.lammps_parameters());
    let style = if pair.shift == Shift::Force && !shifted { lammps.smooth } else { lammps.name }?;
    let row = |entry: &PairEntry| {
        let fits = spelled(entry) == Some(form) && words(common, entry) == words(common, first);
        let ([a, b], cutoff) = (entry.types, entry.cutoff?);
        fits.then(|| format!("{a} {b}{} {cutoff:?}", words(own, entry)))
    };
    let before_cutoff = &form.parameters()[own.len() - lammps.defaults..];
    let mut commands = vec![format!("pair_style {style}{} {:?}", words(before_cutoff, first), pair.cutoff)];
    commands.extend(shifted.then(|| "pair_modify shift yes".into()));
    commands.extend((pair.tail && !shifted).then(|| "pair_modify tail yes".into()));
    let rows = pair.entries.iter().map(row).collect::<Option<_>>()?;
    Some(Coefficients { title: "PairIJ", style, commands, rows })
}

fn term_coefficients<S: TermStyle>(title: &'static str, types: &[TermType<S>]) -> Option<Coefficients> {
    let style = types.first()?.style.law().lammps;
    let row = |(kind, own): (usize, &TermType<S>)| match own.numbers()[..] {
        _ if own.style != types[0].style || own.style.has_file() || style == "fourier" => None,
        // It takes whole degrees only, and a weight.
        [k, n, phase] if style == "charmm" => {
            (phase.fract() == 0.0).then(|| format!("{kind} {k:?} {n} {phase} 0.0"))
        }
        [k, sign, n] if style == "cvff" => {
            Some(format!("{kind} {k:?} {} {n}", if sign < 0.0 { -1 } else { 1 }))
        }
        ref numbers => Some(numbers.iter().fold(kind.to_string(), |row, number| format!("{row} {number:?}"))),
    };
    let rows = (1..).zip(types).map(row).collect::<Option<_>>()?;
    Some(Coefficients { title, style, commands: vec![format!("{}_style {style}", S::KIND)], rows })
}

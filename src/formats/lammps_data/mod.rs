//! LAMMPS data files of the atom styles atomic, bond, angle, molecular and, uncharged, charge and full.

mod coefficients;
mod header;
mod sections;

use std::path::Path;

use glam::DVec3;

use super::system::{Group, Particle, System};
use super::text::{Line, TextFile, shortened};
use crate::error::Result;
use crate::scene::particles::{Bonded, PairEntry};
use header::Header;
use sections::Sections;

/// What a data file holds.
pub(crate) struct DataFile {
    pub system: System,
    /// Errors here matter only to a scene that has no coefficients of its own.
    pub pairs: Result<Vec<PairEntry>>,
    pub bonded: Result<Bonded>,
}

pub(crate) fn read(path: &Path) -> Result<DataFile> {
    let file = TextFile::read(path)?;
    let sections = Sections::split(&file)?;
    let header = Header::parse(&file, &sections.header)?;
    let mut system = System {
        origin: header.origin,
        size: header.size,
        masses: masses(&sections, &header)?,
        ..System::default()
    };
    system.particles = atoms(&sections, &header)?;
    read_velocities(&sections, &mut system.particles)?;
    system.topology.bonds = groups(&sections, "Bonds", header.bonds, &system.particles)?;
    system.topology.angles = groups(&sections, "Angles", header.angles, &system.particles)?;
    system.topology.dihedrals = groups(&sections, "Dihedrals", header.dihedrals, &system.particles)?;
    Ok(DataFile {
        system,
        pairs: coefficients::pairs(&sections, &header),
        bonded: coefficients::bonded(&sections, &header),
    })
}

/// A type between 1 and `types`, counted from 0.
fn kind(line: &Line, word: &str, types: usize) -> Result<u32> {
    let number: usize = line.integer(word, "a type")?;
    if !(1..=types).contains(&number) {
        return Err(line.error(format!("type {number} does not exist; the header declares {types}")));
    }
    Ok(number as u32 - 1)
}

fn vector(line: &Line, words: &[&str], what: &str) -> Result<DVec3> {
    Ok(DVec3::new(line.real(words[0], what)?, line.real(words[1], what)?, line.real(words[2], what)?))
}

/// Without the section every mass is 1.
fn masses(sections: &Sections, header: &Header) -> Result<Vec<f64>> {
    let masses = sections.by_type("Masses", header.atoms.types, |line| {
        let [_, mass] = line.columns("type mass")?;
        Some(line.real(mass, "a mass")?)
            .filter(|&mass| mass > 0.0)
            .ok_or_else(|| line.error("a mass must be above 0"))
    })?;
    Ok(if masses.is_empty() { vec![1.0; header.atoms.types] } else { masses })
}

fn atoms(sections: &Sections, header: &Header) -> Result<Vec<Particle>> {
    let section = sections.required("Atoms", header.atoms.items)?;
    let layout = atom_layout(&section.title, &section.rows[0], header)?;
    let column = |name| layout.split(' ').position(|other| other == name);
    let (width, kind_at, charge_at) =
        (layout.split(' ').count(), column("type").unwrap_or(1), column("charge"));
    let (mut atoms, mut words) = (Vec::with_capacity(section.rows.len()), Vec::new());
    for line in &section.rows {
        words.clear();
        words.extend(line.words());
        if words.len() != width && words.len() != width + 3 {
            return Err(line.wrong_columns(&format!("{layout} [ix iy iz]")));
        }
        if charge_at
            .map(|at| line.real(words[at], "a charge"))
            .transpose()?
            .is_some_and(|charge| charge != 0.0)
        {
            return Err(line.error("this atom is charged, and charges are not modelled"));
        }
        let mut position = vector(line, &words[width - 3..], "a coordinate")?;
        for (axis, word) in words[width..].iter().enumerate() {
            position[axis] += f64::from(line.integer::<i32>(word, "an image flag")?) * header.size[axis];
        }
        if ((position - header.origin) / header.size).abs().max_element() > 1e9 {
            return Err(line.error("this atom is more than a billion boxes away"));
        }
        let (id, kind) = (line.integer(words[0], "an id")?, kind(line, words[kind_at], header.atoms.types)?);
        atoms.push((Particle { id, kind, position, velocity: DVec3::ZERO }, line));
    }
    atoms.sort_by_key(|(particle, _)| particle.id);
    if let Some(pair) = atoms.windows(2).find(|pair| pair[0].0.id == pair[1].0.id) {
        return Err(pair[1].1.error(format!("id {} stands on line {} too", pair[0].0.id, pair[0].1.number)));
    }
    Ok(atoms.into_iter().map(|(particle, _)| particle).collect())
}

/// The columns of an atom before its image flags, from the style in `Atoms # style` or else their number.
fn atom_layout(title: &Line, first: &Line, header: &Header) -> Result<&'static str> {
    const ATOMIC: &str = "id type x y z";
    const MOLECULAR: &str = "id molecule type x y z";
    const CHARGE: &str = "id type charge x y z";
    const FULL: &str = "id molecule type charge x y z";
    let words: Vec<&str> = first.words().collect();
    let style = title.comment.split_whitespace().next().unwrap_or_default().to_lowercase();
    match (style.as_str(), words.len()) {
        ("atomic", _) => Ok(ATOMIC),
        ("bond" | "angle" | "molecular", _) => Ok(MOLECULAR),
        ("charge", _) => Ok(CHARGE),
        ("full", _) => Ok(FULL),
        ("sphere" | "ellipsoid" | "dipole" | "hybrid" | "body" | "line" | "tri" | "spin" | "template" | "peri", _) => {
            Err(title.error(format!("the atom style `{style}` is not supported; the choices are atomic, bond, angle, molecular, charge and full")))
        }
        (_, 5 | 8) => Ok(ATOMIC),
        // A type is a whole number from 1, which a charge that we accept never is.
        (_, 6 | 9) if header.bonds.items > 0 || words[2].parse::<u32>().is_ok_and(|kind| kind > 0) => Ok(MOLECULAR),
        (_, 6 | 9) => Ok(CHARGE),
        (_, 7 | 10) => Ok(FULL),
        _ => Err(first.wrong_columns(ATOMIC)),
    }
}

fn index_of(line: &Line, word: &str, particles: &[Particle]) -> Result<usize> {
    let id: u64 = line.integer(word, "an id")?;
    // Ids are most often 1, 2, 3, and so on.
    let direct = (id as usize)
        .checked_sub(1)
        .filter(|&index| particles.get(index).is_some_and(|particle| particle.id == id));
    direct
        .or_else(|| particles.binary_search_by_key(&id, |particle| particle.id).ok())
        .ok_or_else(|| line.error(format!("there is no atom with id {}", shortened(word))))
}

fn read_velocities(sections: &Sections, particles: &mut [Particle]) -> Result<()> {
    let mut seen = vec![false; particles.len()];
    for line in sections.optional("Velocities", particles.len())?.map_or(&[][..], |section| &section.rows) {
        let words: [&str; 4] = line.columns("id vx vy vz")?;
        let index = index_of(line, words[0], particles)?;
        if std::mem::replace(&mut seen[index], true) {
            return Err(line.error(format!("atom {} has a velocity already", words[0])));
        }
        particles[index].velocity = vector(line, &words[1..], "a velocity")?;
    }
    Ok(())
}

fn groups<const N: usize>(
    sections: &Sections,
    name: &str,
    count: header::Count,
    particles: &[Particle],
) -> Result<Vec<Group<N>>> {
    if count.items == 0 {
        return sections.optional(name, 0).map(|_| Vec::new());
    }
    let group = |line: &Line| {
        let words: Vec<&str> = line.words().collect();
        if words.len() != N + 2 {
            return Err(line.wrong_columns(&format!("id type{}", " atom".repeat(N))));
        }
        let mut members = [0; N];
        for (at, word) in words[2..].iter().enumerate() {
            members[at] = index_of(line, word, particles)? as u32;
            if members[..at].contains(&members[at]) {
                return Err(line.error(format!("atom {word} stands twice")));
            }
        }
        Ok(Group { kind: kind(line, words[1], count.types)?, members })
    };
    sections.required(name, count.items)?.rows.iter().map(group).collect()
}

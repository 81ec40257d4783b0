//! The files of LAMMPS's command `molecule`.

use glam::DVec3;

use super::lammps_data::Types;
use super::text::{Line, TextFile, is_number, shortened};
use crate::base::error::{Result, suggest};
use crate::base::turns;
use crate::force_field::MOST_BONDED_TYPES;
use crate::system::columns::CHARGE;
use crate::system::{BondedTerm, Particle, System};

const COUNTED: [&str; 6] = ["atoms", "bonds", "angles", "dihedrals", "impropers", "fragments"];

/// Each with the place in [`COUNTED`] of its number of rows. Those after the eighth change nothing for
/// point particles, or follow from the bonds.
const SECTIONS: [(&str, usize); 16] = [
    ("Coords", 0),
    ("Types", 0),
    ("Charges", 0),
    ("Molecules", 0),
    ("Bonds", 1),
    ("Angles", 2),
    ("Dihedrals", 3),
    ("Impropers", 4),
    ("Fragments", 5),
    ("Diameters", 0),
    ("Masses", 0),
    ("Special Bond Counts", 0),
    ("Special Bonds", 0),
    ("Shake Flags", 0),
    ("Shake Atoms", 0),
    ("Shake Bond Types", 0),
];

/// The atoms have the ids from 1 on. Types may be labels of `types`, and their numbers may exceed those.
pub(crate) async fn parse(file: &TextFile, types: &[Types; 5]) -> Result<System> {
    let (mut lines, mut counts) = (file.lines().filter(|line| line.number > 1).peekable(), [0usize; 6]);
    while let Some(line) = lines.next_if(|line| is_number(line.text)) {
        let words: Vec<&str> = line.words().collect();
        match (&words[..], COUNTED.iter().position(|name| words.last() == Some(name))) {
            ([count, _], Some(which)) => counts[which] = line.integer(count, "a count")?,
            ([.., "mass" | "com" | "inertia"], _) => {}
            _ => {
                return Err(
                    line.error(format!("`{}` is no header line such as `3 atoms`", shortened(line.text)))
                );
            }
        }
    }
    let mut sections: [Vec<Line>; SECTIONS.len()] = Default::default();
    while let Some(title) = lines.next() {
        turns::tick().await;
        let Some(at) = SECTIONS.iter().position(|(name, _)| name.split(' ').eq(title.words())) else {
            let hint = suggest(title.text, SECTIONS.map(|(name, _)| name));
            return Err(
                title.error(format!("`{}` is no section that can be read; {hint}", shortened(title.text)))
            );
        };
        let (name, rows) = (SECTIONS[at].0, counts[SECTIONS[at].1]);
        sections[at] = lines.by_ref().take(rows).collect();
        title.require(
            sections[at].len() == rows,
            format_args!("the header asks for {rows} rows of `{name}`"),
        )?;
    }
    let lacking = [0, 1, 4, 5, 6, 7].into_iter().find(|&at| sections[at].len() != counts[SECTIONS[at].1]);
    if let Some(at) = lacking.or((counts[0] == 0).then_some(0)) {
        return Err(file.error_at_end(format!("the file has no `{}`", SECTIONS[at].0)));
    }
    let types =
        types.each_ref().map(|types| Types { count: MOST_BONDED_TYPES, labels: types.labels.clone() });
    let places = by_atom(&sections[0], |line| {
        let [_, x, y, z] = line.columns("id x y z")?;
        let real = |word| line.real(word, "a coordinate");
        Ok(DVec3::new(real(x)?, real(y)?, real(z)?))
    })?;
    let kinds = by_atom(&sections[1], |line| types[0].find(line, line.columns::<2>("id type")?[1]))?;
    let charges = by_atom(&sections[2], |line| line.real(line.columns::<2>("id charge")?[1], "a charge"))?;
    let molecules = by_atom(&sections[3], |line| {
        line.integer::<u32>(line.columns::<2>("id molecule")?[1], "a molecule's id")
    })?;
    let atom = |(id, (position, kind))| Particle { id, kind, position, velocity: DVec3::ZERO };
    let mut system = System {
        particles: (1..).zip(places.into_iter().zip(kinds)).map(atom).collect(),
        molecule_ids: (1..).zip(molecules).map(|(id, molecule)| [id, molecule.into()]).collect(),
        ..System::default()
    };
    system.columns.set(CHARGE, charges);
    system.topology.bonds = terms(&sections[4], &types[1], counts[0])?;
    system.topology.angles = terms(&sections[5], &types[2], counts[0])?;
    system.topology.dihedrals = terms(&sections[6], &types[3], counts[0])?;
    system.topology.impropers = terms(&sections[7], &types[4], counts[0])?;
    Ok(system)
}

fn index(line: &Line, word: &str, atoms: usize) -> Result<usize> {
    let id: usize = line.integer(word, "an id")?;
    line.require((1..=atoms).contains(&id), format_args!("there is no atom with id {id}")).map(|()| id - 1)
}

fn by_atom<T>(rows: &[Line], parse: impl Fn(&Line) -> Result<T>) -> Result<Vec<T>> {
    let mut values: Vec<Option<T>> = rows.iter().map(|_| None).collect();
    for line in rows {
        let index = index(line, line.words().next().unwrap_or_default(), rows.len())?;
        let earlier = values[index].replace(parse(line)?);
        line.require(earlier.is_none(), format_args!("atom {} stands twice", index + 1))?;
    }
    Ok(values.into_iter().flatten().collect())
}

fn terms<const N: usize>(rows: &[Line], types: &Types, atoms: usize) -> Result<Vec<BondedTerm<N>>> {
    let term = |line: &Line| {
        super::lammps_data::term(line, &line.words().collect::<Vec<_>>(), types, |word| {
            index(line, word, atoms)
        })
    };
    rows.iter().map(term).collect()
}

//! LAMMPS data files of the atom styles atomic, bond, angle, molecular and, uncharged, charge and full.
//! A script may also read charges and the style template.

pub(crate) mod coefficients;
mod header;
mod preamble;
mod sections;
mod write;

pub(crate) use preamble::Preamble;
pub(super) use write::{omissions, write};

use glam::DVec3;

use super::columns::{mass, require_near, require_uncharged, sort_by_id};
use super::text::{Line, TextFile, shortened};
use crate::base::error::{Result, suggest};
use crate::force_field::{Bonded, PairEntry};
use crate::system::{BondedTerm, Particle, System};
use header::Header;
use sections::Sections;

/// What a data file holds.
pub(crate) struct DataFile {
    pub system: System,
    /// The types of atoms, bonds, angles and dihedrals.
    pub types: [Types; 4],
    /// Errors here matter only to a scene that has no coefficients of its own.
    pub pairs: Result<Vec<PairEntry>>,
    pub bonded: Result<Bonded>,
    pub preamble: Preamble,
    pub has_velocities: bool,
    /// A notice, if the last line may have lost digits.
    pub unended: Option<String>,
    /// Whether the title of the pair coefficients says whose they are.
    pub names_pair_style: bool,
    /// The rows of `Masses` and of the `Coeffs` sections, whose meaning a script's styles decide.
    pub constants: Vec<Constants>,
    pub listing: Listing,
}

/// What only a script needs.
pub(crate) struct Listing {
    /// In the order of the file.
    pub atoms: Vec<AtomRow>,
    pub high: DVec3,
    pub is_triclinic: bool,
    pub improper_types: Types,
}

#[derive(Clone, Copy)]
pub(crate) struct AtomRow {
    pub particle: Particle,
    /// Without its image.
    pub place: DVec3,
    pub molecule: u64,
    pub charge: f64,
    /// The number of its molecule in a template, and its own in that molecule; or zeros.
    pub template: [u32; 2],
}

pub(crate) struct Constants {
    pub section: &'static str,
    pub line: usize,
    pub text: String,
}

/// The types of atoms, or of bonds, angles or dihedrals.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Types {
    pub count: usize,
    /// One for each type, or none.
    pub labels: Vec<String>,
}

impl Types {
    /// A type by its number or label, counted from 0.
    pub fn find(&self, line: &Line, word: &str) -> Result<u32> {
        if !self.labels.is_empty() && !word.starts_with(|c: char| c.is_ascii_digit()) {
            let Some(kind) = self.labels.iter().position(|label| label == word) else {
                let hint = suggest(word, self.labels.iter().map(String::as_str));
                return Err(line.error(format!("`{}` is no type label; {hint}", shortened(word))));
            };
            return Ok(kind as u32);
        }
        let number: u32 = line.integer(word, "a type")?;
        let exists = (1..=self.count).contains(&(number as usize));
        line.require(
            exists,
            format_args!("type {number} does not exist; the header declares {}", self.count),
        )?;
        Ok(number - 1)
    }
}

/// `atom_style`, if a script names one, outranks what the file says or suggests.
pub(crate) async fn parse(file: &TextFile, atom_style: Option<&str>) -> Result<DataFile> {
    let sections = Sections::split(file).await?;
    let mut header = Header::parse(file, &sections.header, atom_style.is_some())?;
    let mut system = System::default();
    let counts = [&mut header.atoms, &mut header.bonds, &mut header.angles, &mut header.dihedrals];
    for (at, name) in ["Atom", "Bond", "Angle", "Dihedral"].into_iter().enumerate() {
        system.labels[at] = labels(&sections, &format!("{name} Type Labels"), &counts[at].types)?;
        counts[at].types.labels.clone_from(&system.labels[at]);
    }
    header.impropers.types.labels = labels(&sections, "Improper Type Labels", &header.impropers.types)?;
    system.masses = masses(&sections, &header.atoms.types)?;
    system.set_cell(header.cell);
    let atoms = read_atoms(&sections, &header, atom_style, &mut system).await?;
    let has_velocities = read_velocities(&sections, &mut system.particles).await?;
    system.topology.bonds = terms(&sections, "Bonds", &header.bonds, &system.particles).await?;
    system.topology.angles = terms(&sections, "Angles", &header.angles, &system.particles).await?;
    system.topology.dihedrals = terms(&sections, "Dihedrals", &header.dihedrals, &system.particles).await?;
    system.topology.impropers = terms(&sections, "Impropers", &header.impropers, &system.particles).await?;
    let preamble = Preamble::of(file)?;
    let unended = file.unended(preamble.is_generated)?;
    if Preamble::is_ours(file) && !has_velocities && system.topology.is_empty() {
        let advice = "if they were removed on purpose, change the first line";
        return Err(file.error_at_end(format!("the file is cut before its `Velocities`; {advice}")));
    }
    let pairs = coefficients::pairs(&sections, &header, &preamble);
    Ok(DataFile {
        system,
        names_pair_style: pairs.as_ref().is_ok_and(|(_, is_named)| *is_named),
        pairs: pairs.map(|(entries, _)| entries),
        preamble,
        has_velocities,
        unended,
        bonded: coefficients::bonded(&sections, &header),
        constants: sections.constants(),
        listing: Listing {
            atoms,
            high: header.high,
            is_triclinic: header.is_triclinic,
            improper_types: header.impropers.types,
        },
        types: [header.atoms.types, header.bonds.types, header.angles.types, header.dihedrals.types],
    })
}

fn labels(sections: &Sections, name: &str, types: &Types) -> Result<Vec<String>> {
    let mut seen = std::collections::HashSet::new();
    sections.by_type(name, types, |line| {
        let [_, label] = line.columns("type label")?;
        let looks_like_range = label.starts_with(|c: char| c.is_ascii_digit() || c == '*');
        line.require(!looks_like_range, "a label cannot start with a digit or `*`")?;
        line.require(
            seen.insert(label.to_owned()),
            format_args!("the label `{}` stands twice", shortened(label)),
        )?;
        Ok(label.to_owned())
    })
}

fn vector(line: &Line, words: &[&str], what: &str) -> Result<DVec3> {
    Ok(DVec3::new(line.real(words[0], what)?, line.real(words[1], what)?, line.real(words[2], what)?))
}

/// Without the section every mass is 1.
fn masses(sections: &Sections, types: &Types) -> Result<Vec<f64>> {
    let masses = sections.by_type("Masses", types, |line| mass(line, line.columns::<2>("type mass")?[1]))?;
    Ok(if masses.is_empty() { vec![1.0; types.count] } else { masses })
}

async fn read_atoms(
    sections: &Sections<'_>,
    header: &Header,
    style: Option<&str>,
    system: &mut System,
) -> Result<Vec<AtomRow>> {
    if header.atoms.items == 0 {
        return sections.optional("Atoms", 0).map(|_| Vec::new());
    }
    let section = sections.required("Atoms", header.atoms.items)?;
    let first = section.rows.iter().next().expect("the header declares atoms");
    let layout = atom_layout(&section.title, &first, header, style)?;
    let column = |name| layout.split(' ').position(|other| other == name);
    let (width, kind_at, charge_at) =
        (layout.split(' ').count(), column("type").unwrap_or(1), column("charge"));
    let (molecule_at, template_at) = (column("molecule"), column("template"));
    let blank =
        AtomRow { particle: Particle::NONE, place: DVec3::ZERO, molecule: 0, charge: 0.0, template: [0; 2] };
    let atoms = section
        .rows
        .parse(blank, &|line, words| {
            if words.len() != width && words.len() != width + 3 {
                return Err(line.wrong_columns(&format!("{layout} [ix iy iz]")));
            }
            charge_at.filter(|_| style.is_none()).map_or(Ok(()), |at| require_uncharged(line, words[at]))?;
            let charge = charge_at.map_or(Ok(0.0), |at| line.real(words[at], "a charge"))?;
            let in_template = |part| {
                template_at.map_or(Ok(0), |at| line.integer(words[at + part], "a number in the template"))
            };
            let template = [in_template(0)?, in_template(1)?];
            let (given, mut images) = (vector(line, &words[width - 3..], "a coordinate")?, DVec3::ZERO);
            for (axis, word) in words[width..].iter().enumerate() {
                images[axis] = line.integer::<i32>(word, "an image flag")?.into();
            }
            let position = given + header.cell.along_edges(images);
            require_near(header.cell.fractions(position)).map_err(|cause| line.error(cause))?;
            let (id, kind) =
                (line.integer(words[0], "an id")?, header.atoms.types.find(line, words[kind_at])?);
            let molecule = molecule_at.map_or(Ok(0), |at| line.integer(words[at], "a molecule's id"))?;
            let particle = Particle { id, kind, position, velocity: DVec3::ZERO };
            Ok(AtomRow { particle, place: given, molecule, charge, template })
        })
        .await?;
    let members = atoms.iter().filter(|atom| atom.molecule > 0);
    system.molecule_ids = members.map(|atom| [atom.particle.id, atom.molecule]).collect();
    system.molecule_ids.sort_unstable();
    system.particles = atoms.iter().map(|atom| atom.particle).collect();
    sort_by_id(&mut system.particles, &section.rows, 0).map(|()| atoms)
}

/// The columns of an atom before its image flags, from the style in `Atoms # style` or else their number.
fn atom_layout(title: &Line, first: &Line, header: &Header, style: Option<&str>) -> Result<&'static str> {
    const ATOMIC: &str = "id type x y z";
    const MOLECULAR: &str = "id molecule type x y z";
    const CHARGE: &str = "id type charge x y z";
    const FULL: &str = "id molecule type charge x y z";
    if style == Some("template") {
        return Ok("id molecule template atom type x y z");
    }
    let words: Vec<&str> = first.words().collect();
    let style = style.or(title.comment.split_whitespace().next()).unwrap_or_default().to_lowercase();
    let is_type = |word: &str| header.atoms.types.find(first, word).is_ok() && !word.contains('.');
    match (without_suffix(&style), words.len()) {
        ("atomic", _) => Ok(ATOMIC),
        ("bond" | "angle" | "molecular", _) => Ok(MOLECULAR),
        ("charge", _) => Ok(CHARGE),
        ("full", _) => Ok(FULL),
        ("sphere" | "ellipsoid" | "dipole" | "hybrid" | "body" | "line" | "tri" | "spin" | "template" | "peri", _) => {
            Err(title.error(format!("the atom style `{style}` is not supported; the choices are atomic, bond, angle, molecular, charge and full")))
        }
        (_, 5 | 8) => Ok(ATOMIC),
        // A type is a whole number from 1, which a charge that we accept never is.
        (_, 6 | 9) if header.bonds.items > 0 || is_type(words[2]) => Ok(MOLECULAR),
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

/// Tells whether there are any.
async fn read_velocities(sections: &Sections<'_>, particles: &mut [Particle]) -> Result<bool> {
    let Some(section) = sections.optional("Velocities", particles.len())? else { return Ok(false) };
    let velocities = section
        .rows
        .parse((0, DVec3::ZERO), &|line, words| match words.len() {
            4 => Ok((index_of(line, words[0], particles)?, vector(line, &words[1..], "a velocity")?)),
            _ => Err(line.wrong_columns("id vx vy vz")),
        })
        .await?;
    let mut seen = vec![false; particles.len()];
    for (row, (index, velocity)) in velocities.into_iter().enumerate() {
        if std::mem::replace(&mut seen[index], true) {
            let id = particles[index].id;
            return Err(section.rows.line(row).error(format!("atom {id} has a velocity already")));
        }
        particles[index].velocity = velocity;
    }
    Ok(true)
}

async fn terms<const N: usize>(
    sections: &Sections<'_>,
    name: &str,
    count: &header::Count,
    particles: &[Particle],
) -> Result<Vec<BondedTerm<N>>> {
    if count.items == 0 {
        return sections.optional(name, 0).map(|_| Vec::new());
    }
    let blank = BondedTerm { kind: 0, members: [0; N] };
    let rows = &sections.required(name, count.items)?.rows;
    rows.parse(blank, &|line, words| term(line, words, &count.types, |word| index_of(line, word, particles)))
        .await
}

/// A row of `Bonds` or the like. `index_of` finds an atom by its id.
pub(super) fn term<const N: usize>(
    line: &Line,
    words: &[&str],
    types: &Types,
    index_of: impl Fn(&str) -> Result<usize>,
) -> Result<BondedTerm<N>> {
    if words.len() != N + 2 {
        return Err(line.wrong_columns(&format!("id type{}", " atom".repeat(N))));
    }
    let mut members = [0; N];
    for (at, word) in words[2..].iter().enumerate() {
        members[at] = index_of(word)? as u32;
        line.require(!members[..at].contains(&members[at]), format_args!("atom {word} stands twice"))?;
    }
    Ok(BondedTerm { kind: types.find(line, words[1])?, members })
}

/// A style without the name of an accelerator package, which changes no physics.
pub(crate) fn without_suffix(style: &str) -> &str {
    let suffixes = ["/opt", "/omp", "/gpu", "/kk", "/kk/device", "/kk/host", "/intel"];
    suffixes.iter().find_map(|suffix| style.strip_suffix(suffix)).unwrap_or(style)
}

//! The `Coeffs` sections of a data file, as the scene keys that say the same.

use super::header::Header;
use super::kind;
use super::sections::Sections;
use crate::error::Result;
use crate::formats::text::{Line, shortened};
use crate::scene::particles::{AngleType, BondStyle, BondType, Bonded, DihedralType, PairEntry, PairStyle};

pub(super) fn pairs(sections: &Sections, header: &Header) -> Result<Vec<PairEntry>> {
    let types = header.atoms.types;
    let (section, type_columns) = match (
        sections.optional("PairIJ Coeffs", types * (types + 1) / 2)?,
        sections.optional("Pair Coeffs", types)?,
    ) {
        (Some(section), _) => (section, 2),
        (None, Some(section)) => (section, 1),
        (None, None) => return Ok(Vec::new()),
    };
    let style = style(&section.title, &["lj/cut", "morse"])?;
    let entry = |line: &Line| {
        let mut named = line.words().take(type_columns);
        let first = kind(line, named.next().unwrap_or_default(), types)? + 1;
        let second = named.next().map_or(Ok(first), |word| kind(line, word, types).map(|kind| kind + 1))?;
        let base = PairEntry { types: [first, second], ..PairEntry::default() };
        match (style, &numbers(line, type_columns)?[..]) {
            (Some("morse"), &[epsilon, alpha, r0, ref cutoff @ ..]) if cutoff.len() < 2 => Ok(PairEntry {
                style: Some(PairStyle::Morse),
                epsilon,
                alpha,
                r0: Some(r0),
                cutoff: cutoff.first().copied(),
                ..base
            }),
            (Some("morse"), _) => Err(line.wrong_columns("types D0 alpha r0 [cutoff]")),
            (_, &[epsilon, sigma, ref cutoff @ ..]) if cutoff.len() < 2 => {
                Ok(PairEntry { epsilon, sigma, cutoff: cutoff.first().copied(), ..base })
            }
            _ => Err(line.wrong_columns("types epsilon sigma [cutoff]")),
        }
    };
    section.rows.iter().map(entry).collect()
}

pub(super) fn bonded(sections: &Sections, header: &Header) -> Result<Bonded> {
    let style_of = |name, types, known| {
        sections.optional(name, types)?.map_or(Ok(None), |section| style(&section.title, known))
    };
    let bond_style = style_of("Bond Coeffs", header.bonds.types, &["harmonic", "fene"])?;
    style_of("Angle Coeffs", header.angles.types, &["harmonic"])?;
    let dihedral_style = style_of("Dihedral Coeffs", header.dihedrals.types, &["charmm", "harmonic"])?;

    let bonds = sections.by_type("Bond Coeffs", header.bonds.types, |line| {
        match (bond_style, &numbers(line, 1)?[..]) {
            (None | Some("harmonic"), &[k, r0]) => {
                Ok(BondType { style: BondStyle::Harmonic, k, r0, ..BondType::KREMER_GREST })
            }
            (None | Some("fene"), &[k, r0, epsilon, sigma]) => {
                Ok(BondType { k, r0, epsilon, sigma, ..BondType::KREMER_GREST })
            }
            _ => Err(line.wrong_columns("type K r0` or, for FENE, `type K R0 epsilon sigma")),
        }
    })?;
    let angles =
        sections.by_type("Angle Coeffs", header.angles.types, |line| match numbers(line, 1)?[..] {
            [k, theta0] => Ok(AngleType { k, theta0, rigid: false }),
            _ => Err(line.wrong_columns("type K theta0")),
        })?;
    let dihedrals = sections.by_type("Dihedral Coeffs", header.dihedrals.types, |line| {
        let multiplicity = |n: f64| line.integer(&n.to_string(), "the multiplicity");
        match (dihedral_style, &numbers(line, 1)?[..]) {
            (None | Some("charmm"), &[k, n, phase, 0.0]) => {
                Ok(DihedralType { k, n: multiplicity(n)?, phase })
            }
            (None | Some("harmonic"), &[k, sign, n]) if sign.abs() == 1.0 => {
                Ok(DihedralType { k, n: multiplicity(n)?, phase: 90.0 * (1.0 - sign) })
            }
            _ => Err(line.error(
                "expected `type K n phase 0` (charmm, without a 1-4 weight) or `type K sign n` (harmonic)",
            )),
        }
    })?;
    Ok(Bonded { bonds, angles, dihedrals, pair_scale: None })
}

/// The style named in a section title's comment, which must be one of `known`.
fn style(title: &Line, known: &[&'static str]) -> Result<Option<&'static str>> {
    let Some(named) = title.comment.split_whitespace().next().map(str::to_lowercase) else { return Ok(None) };
    let plain = ["/opt", "/omp", "/gpu", "/kk", "/intel"]
        .iter()
        .find_map(|suffix| named.strip_suffix(suffix))
        .unwrap_or(&named);
    known.iter().find(|style| **style == plain).map(|style| Some(*style)).ok_or_else(|| {
        let advice = format!("the choices are {}, or give the coefficients in a scene", known.join(", "));
        title.error(format!("the style `{}` is not supported here; {advice}", shortened(&named)))
    })
}

fn numbers(line: &Line, skipped: usize) -> Result<Vec<f64>> {
    line.words().skip(skipped).map(|word| line.real(word, "a coefficient")).collect()
}

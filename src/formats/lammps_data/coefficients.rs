//! The coefficients of LAMMPS's styles, in a data file or a script, as the scene keys that say the same.

use super::header::Header;
use super::sections::Sections;
use super::{Preamble, without_suffix};
use crate::base::error::Result;
use crate::force_field::{AngleType, BondStyle, BondType, Bonded, DihedralType, PairEntry, PairStyle};
use crate::formats::text::{Line, shortened};

/// The entry for the `numbers` that follow the types. Without a style they are those of `lj/cut`.
pub(crate) fn pair(line: &Line, style: Option<PairStyle>, numbers: &[f64]) -> Result<PairEntry> {
    let base = PairEntry::default();
    let (entry, rest, layout) = match (style, numbers) {
        (Some(PairStyle::Morse), &[epsilon, alpha, r0, ref rest @ ..]) => {
            (Some(PairEntry { epsilon, alpha, r0: Some(r0), ..base }), rest, "types D0 alpha r0 [cutoff]")
        }
        (Some(PairStyle::Morse), _) => (None, numbers, "types D0 alpha r0 [cutoff]"),
        (Some(PairStyle::Yukawa), &[epsilon, ref rest @ ..]) => {
            (Some(PairEntry { epsilon, ..base }), rest, "types A [cutoff]")
        }
        (Some(PairStyle::Yukawa), _) => (None, numbers, "types A [cutoff]"),
        (_, &[epsilon, sigma, ref rest @ ..]) => {
            (Some(PairEntry { epsilon, sigma, ..base }), rest, "types epsilon sigma [cutoff]")
        }
        _ => (None, numbers, "types epsilon sigma [cutoff]"),
    };
    let entry = entry.filter(|_| rest.len() < 2).ok_or_else(|| line.wrong_columns(layout))?;
    Ok(PairEntry { cutoff: rest.first().copied(), ..entry })
}

/// Whether a length of 0 switches a pair off, whatever its strength.
pub(crate) fn has_no_reach(entry: &PairEntry) -> bool {
    entry.sigma == 0.0 || entry.cutoff == Some(0.0)
}

/// LAMMPS's users switch a pair off with zeros, of which a scene takes only that of epsilon.
pub(crate) fn without_zero_lengths(entry: PairEntry) -> PairEntry {
    if entry.epsilon != 0.0 && !has_no_reach(&entry) {
        return entry;
    }
    let (usual, given) = (PairEntry::default(), |length: Option<f64>| length.filter(|&length| length != 0.0));
    PairEntry {
        epsilon: 0.0,
        sigma: given(Some(entry.sigma)).unwrap_or(usual.sigma),
        alpha: given(Some(entry.alpha)).unwrap_or(usual.alpha),
        cutoff: given(entry.cutoff),
        r0: given(entry.r0),
        ..entry
    }
}

/// Without a style, how many numbers there are decides.
pub(crate) fn bond(line: &Line, style: Option<&str>, numbers: &[f64]) -> Result<BondType> {
    match (style, numbers) {
        (None | Some("harmonic"), &[k, r0]) => {
            Ok(BondType { style: BondStyle::Harmonic, k, r0, ..BondType::KREMER_GREST })
        }
        (None | Some("fene"), &[k, r0, epsilon, sigma]) => {
            Ok(BondType { k, r0, epsilon, sigma, ..BondType::KREMER_GREST })
        }
        _ => Err(line.wrong_columns("type K r0` or, for FENE, `type K R0 epsilon sigma")),
    }
}

pub(crate) fn angle(line: &Line, numbers: &[f64]) -> Result<AngleType> {
    match *numbers {
        [k, theta0] => Ok(AngleType { k, theta0, ..AngleType::SLACK }),
        _ => Err(line.wrong_columns("type K theta0")),
    }
}

pub(crate) fn dihedral(line: &Line, style: Option<&str>, numbers: &[f64]) -> Result<DihedralType> {
    let multiplicity = |n: f64| line.integer(&n.to_string(), "the multiplicity");
    match (style, numbers) {
        (None | Some("charmm"), &[k, n, phase, 0.0]) => Ok(DihedralType { k, n: multiplicity(n)?, phase }),
        (None | Some("harmonic"), &[k, sign, n]) if sign.abs() == 1.0 => {
            Ok(DihedralType { k, n: multiplicity(n)?, phase: 90.0 * (1.0 - sign) })
        }
        _ => Err(line.error(
            "expected `type K n phase 0` (charmm, without a 1-4 weight) or `type K sign n` (harmonic)",
        )),
    }
}

/// The entries, and whether their title names a style.
pub(super) fn pairs(
    sections: &Sections,
    header: &Header,
    preamble: &Preamble,
) -> Result<(Vec<PairEntry>, bool)> {
    let types = &header.atoms.types;
    let (section, type_columns) = match (
        sections.optional("PairIJ Coeffs", types.count * (types.count + 1) / 2)?,
        sections.optional("Pair Coeffs", types.count)?,
    ) {
        (Some(section), _) => (section, 2),
        (None, Some(section)) => (section, 1),
        (None, None) => return Ok((Vec::new(), false)),
    };
    // The other styles need what only their command says.
    let mut known = vec!["lj/cut", "morse"];
    known.extend(preamble.pair_style.filter(|style| !known.contains(style)));
    let named = style(&section.title, &known)?;
    let style = match named {
        Some("morse" | "morse/smooth/linear") => Some(PairStyle::Morse),
        Some("yukawa") => Some(PairStyle::Yukawa),
        _ => None,
    };
    let entry = |line: Line| {
        let mut named = line.words().take(type_columns);
        let first = types.find(&line, named.next().unwrap_or_default())?;
        let second = named.next().map_or(Ok(first), |word| types.find(&line, word))?;
        let entry = pair(&line, style, &numbers(&line, type_columns)?)?;
        // A strength that is still to be mixed must not be lost.
        let entry =
            if type_columns == 2 || entry.epsilon == 0.0 { without_zero_lengths(entry) } else { entry };
        let kappa = preamble.kappa.unwrap_or(entry.kappa);
        Ok(PairEntry { types: [first + 1, second + 1], style, kappa, ..entry })
    };
    Ok((section.rows.iter().map(entry).collect::<Result<_>>()?, named.is_some()))
}

pub(super) fn bonded(sections: &Sections, header: &Header) -> Result<Bonded> {
    let [bonds, angles, dihedrals] =
        [&header.bonds, &header.angles, &header.dihedrals].map(|count| &count.types);
    let style_of = |name, types, known| {
        sections.optional(name, types)?.map_or(Ok(None), |section| style(&section.title, known))
    };
    let bond_style = style_of("Bond Coeffs", bonds.count, &["harmonic", "fene"])?;
    style_of("Angle Coeffs", angles.count, &["harmonic"])?;
    let dihedral_style = style_of("Dihedral Coeffs", dihedrals.count, &["charmm", "harmonic"])?;
    Ok(Bonded {
        bonds: sections.by_type("Bond Coeffs", bonds, |line| bond(line, bond_style, &numbers(line, 1)?))?,
        angles: sections.by_type("Angle Coeffs", angles, |line| angle(line, &numbers(line, 1)?))?,
        dihedrals: sections.by_type("Dihedral Coeffs", dihedrals, |line| {
            dihedral(line, dihedral_style, &numbers(line, 1)?)
        })?,
        pair_scale: None,
    })
}

/// The style named in a section title's comment, which must be one of `known`.
fn style(title: &Line, known: &[&'static str]) -> Result<Option<&'static str>> {
    let Some(named) = title.comment.split_whitespace().next().map(str::to_lowercase) else { return Ok(None) };
    known.iter().find(|style| **style == without_suffix(&named)).map(|style| Some(*style)).ok_or_else(|| {
        let advice = format!("the choices are {}, or give the coefficients in a scene", known.join(", "));
        title.error(format!("the style `{}` is not supported here; {advice}", shortened(&named)))
    })
}

fn numbers(line: &Line, skipped: usize) -> Result<Vec<f64>> {
    line.words().skip(skipped).map(|word| line.real(word, "a coefficient")).collect()
}

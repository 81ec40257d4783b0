//! The coefficients of LAMMPS's styles, in a data file or a script, as the scene keys that say the same.

use super::header::Header;
use super::sections::Sections;
use super::{Preamble, Types, without_suffix};
use crate::base::error::Result;
use crate::force_field::{Bonded, DihedralStyle, PairEntry, PairStyle, Style, TermStyle, TermType};
use crate::formats::text::{Line, shortened};
use crate::laws::parameter::{Bound, Parameter, SIGMA};

fn columns(parameters: &[Parameter]) -> String {
    parameters.iter().map(|parameter| parameter.key).collect::<Vec<_>>().join(" ")
}

/// The entry for the `numbers` that follow the types. `common` are those of `pair_style` before its cutoff.
pub(crate) fn pair(line: &Line, style: PairStyle, numbers: &[f64], common: &[f64]) -> Result<PairEntry> {
    let (own, shared) = style.lammps_parameters();
    let (numbers, cutoff) = (numbers.split_at_checked(own.len()).filter(|(_, rest)| rest.len() < 2))
        .ok_or_else(|| line.wrong_columns(&format!("types {} [cutoff]", columns(own))))?;
    let values = own.iter().zip(numbers).chain(shared.iter().zip(common)).map(|(key, value)| (key, *value));
    Ok(PairEntry { values: values.collect(), cutoff: cutoff.first().copied(), ..PairEntry::default() })
}

/// Whether a length of 0 switches a pair off, whatever its strength.
pub(crate) fn has_no_reach(entry: &PairEntry) -> bool {
    entry.values.get(&SIGMA) == 0.0 || entry.cutoff == Some(0.0)
}

pub(crate) fn has_strength(style: PairStyle, entry: &PairEntry) -> bool {
    style.parameters().iter().any(|parameter| parameter.is_strength && entry.values.get(parameter) != 0.0)
}

/// LAMMPS's users switch a pair off with zeros, of which a scene takes only those of its strengths.
pub(crate) fn without_zero_lengths(style: PairStyle, mut entry: PairEntry) -> PairEntry {
    if has_strength(style, &entry) && !has_no_reach(&entry) {
        return entry;
    }
    for parameter in style.parameters() {
        if parameter.is_strength {
            entry.values.set(parameter, 0.0);
        } else if parameter.bound == Bound::Positive && entry.values.get(parameter) == 0.0 {
            entry.values.reset(parameter);
        }
    }
    PairEntry { cutoff: entry.cutoff.filter(|&cutoff| cutoff != 0.0), ..entry }
}

/// The styles that LAMMPS has for one kind of term, and that [`term`] reads.
pub(crate) fn term_styles<S: TermStyle>() -> Vec<&'static str> {
    let harmonic = (S::KIND == DihedralStyle::KIND).then_some("harmonic");
    S::ALL.iter().filter(|style| !style.has_file()).map(|style| style.law().lammps).chain(harmonic).collect()
}

/// Without a style, how many numbers there are decides.
pub(crate) fn term<S: TermStyle>(line: &Line, style: Option<&str>, numbers: &[f64]) -> Result<TermType<S>> {
    // LAMMPS has two spellings of the periodic dihedral, and one of them ends in a weight.
    let (style, numbers) = match (S::KIND == DihedralStyle::KIND, style, numbers) {
        (true, None | Some("charmm"), &[k, n, phase, 0.0]) => (Some("charmm"), &[k, n, phase][..]),
        (true, None | Some("harmonic"), &[k, sign, n]) if sign.abs() == 1.0 => {
            (Some("charmm"), &[k, n, 90.0 * (1.0 - sign)][..])
        }
        (true, None | Some("charmm" | "harmonic"), _) => {
            let charmm = "`type K n phase 0` (charmm, without a 1-4 weight)";
            return Err(line.error(format!("expected {charmm} or `type K sign n` (harmonic)")));
        }
        (true, Some("fourier"), [count, terms @ ..])
            if terms.len() as f64 == 3.0 * count && *count <= 4.0 =>
        {
            (style, &[terms, &[0.0; 12][terms.len()..]].concat()[..])
        }
        (true, Some("fourier"), _) => {
            return Err(line.error("expected `type m`, and `K n phase` for each of up to 4 terms"));
        }
        _ => (style, numbers),
    };
    // Only the commonest styles are told by their numbers.
    let candidates = || {
        let all = S::ALL.iter().take(if style.is_some() { usize::MAX } else { 2 });
        all.filter(|own| style.is_none_or(|name| name == own.law().lammps))
    };
    let style = candidates()
        .find(|style| style.law().lammps_parameters().len() == numbers.len())
        .ok_or_else(|| {
            let layouts: Vec<_> = candidates()
                .map(|style| format!("type {}", columns(style.law().lammps_parameters())))
                .collect();
            line.wrong_columns(&layouts.join("` or `"))
        })?;
    for (count, number) in style.parameters().iter().zip(numbers).filter(|(own, _)| own.bound == Bound::Count)
    {
        line.integer::<u32>(&number.to_string(), &format!("the {}", count.label.to_lowercase()))?;
    }
    Ok(TermType::new(*style, numbers))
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
    let is_plain = |style: PairStyle, is_smooth: bool| {
        !is_smooth && style.law().lammps.common + style.law().lammps.defaults == 0
    };
    let known = PairStyle::lammps_names()
        .filter(|&(name, style, is_smooth)| is_plain(style, is_smooth) || Some(name) == preamble.pair_style);
    let named = style(&section.title, &known.map(|(name, ..)| name).collect::<Vec<_>>())?;
    let style = PairStyle::lammps_names().find(|own| Some(own.0) == named).map_or(PairStyle::Lj, |own| own.1);
    let entry = |line: Line| {
        let mut named = line.words().take(type_columns);
        let first = types.find(&line, named.next().unwrap_or_default())?;
        let second = named.next().map_or(Ok(first), |word| types.find(&line, word))?;
        let entry = pair(&line, style, &numbers(&line, type_columns)?, &preamble.common)?;
        // A strength that is still to be mixed must not be lost.
        let is_settled = type_columns == 2 || !has_strength(style, &entry);
        let entry = if is_settled { without_zero_lengths(style, entry) } else { entry };
        let style = Some(style).filter(|&style| style != PairStyle::Lj);
        Ok(PairEntry { types: [first + 1, second + 1], style, ..entry })
    };
    Ok((section.rows.iter().map(entry).collect::<Result<_>>()?, named.is_some()))
}

pub(super) fn bonded(sections: &Sections, header: &Header) -> Result<Bonded> {
    fn terms<S: TermStyle>(
        sections: &Sections,
        name: &'static str,
        types: &Types,
    ) -> Result<Vec<TermType<S>>> {
        let section = sections.optional(name, types.count)?;
        let style = section.map_or(Ok(None), |section| style(&section.title, &term_styles::<S>()))?;
        sections.by_type(name, types, |line| term(line, style, &numbers(line, 1)?))
    }
    Ok(Bonded {
        bonds: terms(sections, "Bond Coeffs", &header.bonds.types)?,
        angles: terms(sections, "Angle Coeffs", &header.angles.types)?,
        dihedrals: terms(sections, "Dihedral Coeffs", &header.dihedrals.types)?,
        impropers: terms(sections, "Improper Coeffs", &header.impropers.types)?,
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

//! The tables of LAMMPS for pairs, bonds and angles: sections of `index r energy force`.

use super::text::{Line, TextFile, shortened};
use crate::base::error::{Error, Result, suggest};

pub(crate) struct Row {
    pub distance: f64,
    pub energy: f64,
    pub force: f64,
}

pub(crate) struct Section {
    pub rows: Vec<Row>,
    /// Those of the force, at the first and the last row.
    pub force_slopes: Option<[f64; 2]>,
    /// The length of a bond, or an angle, at rest.
    pub rest: Option<f64>,
}

/// The one named `keyword`, which may be left out if the file has only one.
pub(crate) fn section(file: &TextFile, keyword: Option<&str>) -> Result<Section> {
    let lines: Vec<Line> = file.lines().collect();
    // A section starts with its name, then its parameters.
    let starts_with =
        |line: &Line, word: &str| line.words().next().is_some_and(|first| first.eq_ignore_ascii_case(word));
    let is_parameters = |line: &Line| {
        ["N", "R", "RSQ", "FPRIME", "FP", "EQ", "BITMAP"].iter().any(|word| starts_with(line, word))
            && line.words().count() > 1
            && line.words().any(|word| word.eq_ignore_ascii_case("N"))
    };
    let starts: Vec<usize> =
        (1..lines.len()).filter(|&at| is_parameters(&lines[at])).map(|at| at - 1).collect();
    let names = || starts.iter().filter_map(|&at| lines[at].words().next());
    if starts.is_empty() {
        let form = "one starts with its name, and then a line such as `N 500`";
        return Err(file.error_at_end(format!("no table found: {form}")));
    }
    let exact = |keyword| starts.iter().find(|&&at| lines[at].words().next() == Some(keyword));
    let found = match keyword {
        None => starts.first().filter(|_| starts.len() == 1),
        Some(keyword) => {
            exact(keyword).or_else(|| starts.iter().find(|&&at| starts_with(&lines[at], keyword)))
        }
    };
    let lack = || match keyword {
        None => {
            format!("has several tables; name one with `keyword`: {}", names().collect::<Vec<_>>().join(", "))
        }
        Some(keyword) => format!("has no table `{keyword}`; {}", suggest(keyword, names())),
    };
    let start = *found.ok_or_else(|| Error::in_file(&file.path, lack()))?;
    let end = starts.iter().copied().find(|&at| at > start).unwrap_or(lines.len());
    read(&lines[start + 1], lines.get(start + 2..end).unwrap_or_default())
}

/// `pair_write` gives rows of zeros from the potential's cutoff on. If the energy jumps to such
/// rows, they are removed, and the distance of the first is returned.
pub(crate) fn cut_at_drop(rows: &mut Vec<Row>) -> Option<f64> {
    let last = rows.iter().rposition(|row| row.energy != 0.0 || row.force != 0.0).filter(|&last| last > 0)?;
    let (inside, drop) = (&rows[last], rows.get(last + 1)?.distance);
    // Well beyond what its slope could have brought about.
    let jumps = inside.energy.abs() > 4.0 * inside.force.abs() * (drop - inside.distance);
    jumps.then(|| rows.truncate(last + 1)).map(|()| drop)
}

/// As in LAMMPS, what follows the Nth row and the fourth column is not read.
fn read(parameters: &Line, mut lines: &[Line]) -> Result<Section> {
    let (mut count, mut range, mut force_slopes, mut rest) = (0usize, None, None, None);
    let mut words = parameters.words();
    while let Some(word) = words.next() {
        let mut next =
            || words.next().ok_or_else(|| parameters.error(format!("`{}` lacks a value", shortened(word))));
        match word.to_uppercase().as_str() {
            "N" => count = parameters.integer(next()?, "N")?,
            // Distances evenly spaced in r or in r², in place of the second column.
            spacing @ ("R" | "RSQ") => {
                let power = if spacing == "R" { 1.0 } else { 2.0 };
                let inner = parameters.real(next()?, "the inner distance")?;
                range = Some((power, inner, parameters.real(next()?, "the outer distance")?));
            }
            "FPRIME" | "FP" => {
                force_slopes =
                    Some([parameters.real(next()?, "a slope")?, parameters.real(next()?, "a slope")?]);
            }
            "EQ" => rest = Some(parameters.real(next()?, "EQ")?),
            _ => {
                let known = "the parameters are N, R, RSQ, FPRIME, FP and EQ";
                return Err(parameters.error(format!("`{}` is not supported; {known}", shortened(word))));
            }
        }
    }
    // LAMMPS passes over the line after the parameters, so some tables name their columns there.
    if let [heading, rest @ ..] = lines
        && heading.number == parameters.number + 1
        && heading.words().next().is_some_and(|word| word.parse::<f64>().is_err())
    {
        lines = rest;
    }
    let rule = "a table needs at least 2 rows and as many as N says";
    let found = lines.len();
    parameters
        .require((2..=found).contains(&count), format_args!("{rule}; N is {count}, and {found} follow"))?;
    let mut rows: Vec<Row> = Vec::with_capacity(count);
    for (index, line) in lines[..count].iter().enumerate() {
        let [_, distance, energy, force, ..] = line.words().collect::<Vec<_>>()[..] else {
            return Err(line.wrong_columns("index r energy force"));
        };
        let distance = match range {
            None => line.real(distance, "r")?,
            Some((power, inner, outer)) => {
                let share = index as f64 / (count - 1) as f64;
                ((1.0 - share) * inner.powf(power) + share * outer.powf(power)).powf(1.0 / power)
            }
        };
        let rises = rows.last().map_or(distance >= 0.0, |last| distance > last.distance);
        line.require(rises, "distances must rise from row to row, and not be negative")?;
        let energy = line.real(energy, "the energy")?;
        rows.push(Row { distance, energy, force: line.real(force, "the force")? });
    }
    Ok(Section { rows, force_slopes, rest })
}

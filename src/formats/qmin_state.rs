//! open-Qmin's saved state: a line `x y z Qxx Qxy Qxz Qyy Qyz type S` for each site.
//!
//! Spins are saved alike, as `x y z sx sy sz type`.

use std::io::{self, Write};

use super::text::{Line, TextFile};
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Tensors,
    Spins,
}

impl Content {
    fn values(self) -> usize {
        if self == Self::Tensors { 5 } else { 3 }
    }

    fn layout(self) -> &'static str {
        if self == Self::Tensors { "x y z Qxx Qxy Qxz Qyy Qyz type S" } else { "x y z sx sy sz type" }
    }

    fn columns(self) -> usize {
        self.layout().split(' ').count()
    }
}

pub(crate) struct State {
    pub size: [u32; 3],
    /// With x changing fastest.
    pub sites: Vec<Site>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Site {
    /// Q, or a spin and two zeros, or the anchoring data of an object.
    pub values: [f64; 5],
    /// 0 in the bulk, -1 next to an object, and the object's number inside one.
    pub kind: i32,
}

/// What `file` holds, if it looks like a saved state. A damaged one is left for [`read`] to explain.
pub(crate) fn recognise(file: &TextFile) -> Option<Content> {
    let line = site_lines(file).next()?;
    match line.text.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty()).count() {
        7 => Some(Content::Spins),
        8.. => Some(Content::Tensors),
        _ => None,
    }
}

/// The lines from the first that starts with a number; a title or column names may stand above.
pub(super) fn site_lines(file: &TextFile) -> impl Iterator<Item = Line<'_>> + Clone {
    file.lines()
        .skip_while(|line| !line.text.starts_with(|first: char| first.is_ascii_digit() || first == '-'))
}

pub(super) fn coordinates<T: TryFrom<i64>>(line: &Line, words: &[&str]) -> Result<[T; 3]> {
    Ok([line.integer(words[0], "x")?, line.integer(words[1], "y")?, line.integer(words[2], "z")?])
}

/// Takes the lines in any order, but every site of the box that they span exactly once.
pub(crate) fn read(file: &TextFile, content: Content) -> Result<State> {
    let mut rows = Vec::new();
    let mut words = Vec::new();
    for line in site_lines(file) {
        words.clear();
        words.extend(line.words());
        if words.len() != content.columns() {
            return Err(line.wrong_columns(content.layout()));
        }
        let place: [u16; 3] = coordinates(&line, &words)?;
        let mut site =
            Site { kind: line.integer(words[3 + content.values()], "the type")?, ..Site::default() };
        for (value, word) in site.values.iter_mut().zip(&words[3..3 + content.values()]) {
            // open-Qmin writes NaN at the centre of a planar sphere.
            let undefined = site.kind > 0 && word.parse().is_ok_and(f64::is_nan);
            *value = if undefined { 0.0 } else { line.real(word, "each component")? };
        }
        rows.push((place, line.number, site));
    }
    if rows.is_empty() {
        return Err(file.error_at_end(format!("expected lines of `{}`, but found none", content.layout())));
    }
    let size = [0, 1, 2].map(|axis| rows.iter().map(|row| u32::from(row.0[axis]) + 1).max().unwrap_or(1));
    rows.sort_by_key(|&([x, y, z], ..)| [z, y, x]);
    if let Some(pair) = rows.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let line = file.lines().find(|line| line.number == pair[1].1).expect("it was read above");
        return Err(line.error(format!("site {:?} was already given on line {}", pair[0].0, pair[0].1)));
    }
    let mut given = rows.iter().map(|row| row.0.map(u32::from));
    if let Some(missing) = places(size).find(|&place| given.next() != Some(place)) {
        return Err(file.error_at_end(format!(
            "site {missing:?} of a lattice of {size:?} is missing; the file is cut short, \
             or holds one block of several, or only every n-th site"
        )));
    }
    Ok(State { size, sites: rows.into_iter().map(|row| row.2).collect() })
}

fn places([nx, ny, nz]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..nz).flat_map(move |z| (0..ny).flat_map(move |y| (0..nx).map(move |x| [x, y, z])))
}

/// Writes the shortest digits that read back exactly. `order` is the S column.
pub(crate) fn write_site(
    out: &mut impl Write,
    content: Content,
    [x, y, z]: [u32; 3],
    site: &Site,
    order: f64,
) -> io::Result<()> {
    write!(out, "{x}\t{y}\t{z}")?;
    site.values[..content.values()].iter().try_for_each(|value| write!(out, "\t{value:?}"))?;
    match content {
        Content::Tensors => writeln!(out, "\t{}\t{order:?}", site.kind),
        Content::Spins => writeln!(out, "\t{}", site.kind),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "0 0 0 0.1 0.2 0.3 0.4 0.5 0 0.5\n1 0 0 -1e-3 0 0 0 0 -1 0.5\n";

    fn parse(text: &str) -> Result<Vec<Site>> {
        read(&TextFile::new("state.txt", text), Content::Tensors).map(|state| state.sites)
    }

    #[test]
    fn order_titles_and_line_ends_do_not_matter() {
        let untidy =
            "My state\r\nx y z\r\n\r\n1.0\t0\t0\t-1D-3 0 0 0 0 -1 0.5\r\n0 0 0 .1 .2 .3 .4 .5 0 nan\r\n";
        assert_eq!(parse(untidy).unwrap(), parse(CLEAN).unwrap());
        assert_eq!(parse(CLEAN).unwrap()[1], Site { values: [-1e-3, 0.0, 0.0, 0.0, 0.0], kind: -1 });
    }

    #[test]
    fn nan_is_taken_only_inside_an_object() {
        assert_eq!(parse("0 0 0 -nan nan nan 0 0 1 0").unwrap()[0].values, [0.0; 5]);
        assert!(parse("0 0 0 nan 0 0 0 0 0 0").unwrap_err().to_string().contains("finite"));
    }

    #[test]
    fn faults_are_named_with_their_line() {
        for (last_line, expected) in [
            ("0 0 0 0 0 0 0 0 0 0", "state.txt:3: site [0, 0, 0] was already given on line 1"),
            ("0 1 0 0 0 0 0 0 0 0", "state.txt:3: site [1, 1, 0] of a lattice of [2, 2, 1] is missing"),
            ("60000 60000 60000 0 0 0 0 0 0 0", "site [2, 0, 0] of a lattice"),
            ("2 0 0 0 0 0", "state.txt:3: expected `x y z Qxx"),
            ("2,0,0,0,0,0,0,0,0,0", "separated by spaces or tabs"),
            ("-1 0 0 0 0 0 0 0 0 0", "state.txt:3: x is out of range"),
        ] {
            let message = parse(&format!("{CLEAN}{last_line}")).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}

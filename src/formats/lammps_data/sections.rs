//! A data file cut into its header and its named sections.

use std::collections::HashSet;

use super::{Constants, Types};
use crate::base::error::{Error, Result, suggest};
use crate::base::turns;
use crate::formats::rows::Rows;
use crate::formats::text::{Line, TextFile, is_number, shortened};

const NAMES: [&str; 18] = [
    "Atoms",
    "Velocities",
    "Masses",
    "Bonds",
    "Angles",
    "Dihedrals",
    "Impropers",
    "Pair Coeffs",
    "PairIJ Coeffs",
    "Bond Coeffs",
    "Angle Coeffs",
    "Dihedral Coeffs",
    "Improper Coeffs",
    "Atom Type Labels",
    "Bond Type Labels",
    "Angle Type Labels",
    "Dihedral Type Labels",
    "Improper Type Labels",
];

pub(super) struct Sections<'a> {
    file: &'a TextFile,
    pub header: Vec<Line<'a>>,
    sections: Vec<Section<'a>>,
}

pub(super) struct Section<'a> {
    name: &'static str,
    pub title: Line<'a>,
    pub rows: Rows<'a>,
}

impl<'a> Sections<'a> {
    pub async fn split(file: &'a TextFile) -> Result<Self> {
        let (mut header, mut sections) = (Vec::new(), Vec::<Section>::new());
        let mut labels = HashSet::new();
        for line in file.lines() {
            turns::tick().await;
            // Every line of the header and every row starts with a number, or with a type's label.
            let is_title = !is_number(line.text);
            let known =
                |name: &&&str| name.split(' ').map(str::to_lowercase).eq(line.words().map(str::to_lowercase));
            match (is_title.then(|| NAMES.iter().find(known)).flatten(), sections.last_mut()) {
                (Some(&name), _) if line.number > 1 => {
                    let is_new = sections.iter().all(|section| section.name != name);
                    line.require(is_new, format_args!("the section `{name}` stands twice"))?;
                    sections.push(Section { name, title: line, rows: Rows::new(file) });
                }
                (_, Some(_))
                    if is_title && !line.words().next().is_some_and(|word| labels.contains(word)) =>
                {
                    return Err(unknown_section(&line));
                }
                (_, Some(section)) => {
                    if section.name.ends_with("Labels") {
                        labels.extend(line.words().nth(1));
                    }
                    section.rows.push(line);
                }
                (_, None) => header.push(line),
            }
        }
        Ok(Self { file, header, sections })
    }

    /// The section `name` if there is one, which must then have `rows` rows.
    pub fn optional(&self, name: &str, rows: usize) -> Result<Option<&Section<'a>>> {
        let section = self.sections.iter().find(|section| section.name == name);
        let Some(wrong) = section.filter(|section| section.rows.len() != rows) else { return Ok(section) };
        let place = wrong.rows.iter().take(rows.saturating_add(1)).last().unwrap_or(wrong.title);
        let found = wrong.rows.len();
        Err(place.error(format!("the section `{name}` has {found} rows, but the header asks for {rows}")))
    }

    pub fn required(&self, name: &str, rows: usize) -> Result<&Section<'a>> {
        self.optional(name, rows)?
            .ok_or_else(|| self.file.error_at_end(format!("the file ends without the section `{name}`")))
    }

    /// A section with a row per type, in order of type whatever the order of the rows. Empty if absent.
    pub fn by_type<T>(
        &self,
        name: &str,
        types: &Types,
        mut parse: impl FnMut(&Line) -> Result<T>,
    ) -> Result<Vec<T>> {
        let Some(section) = self.optional(name, types.count)? else { return Ok(Vec::new()) };
        let mut values: Vec<Option<T>> = section.rows.iter().map(|_| None).collect();
        for line in section.rows.iter() {
            let kind = types.find(&line, line.words().next().unwrap_or_default())?;
            let earlier = values[kind as usize].replace(parse(&line)?);
            line.require(earlier.is_none(), format_args!("type {} stands twice", kind + 1))?;
        }
        Ok(values.into_iter().flatten().collect())
    }

    pub fn constants(&self) -> Vec<Constants> {
        let wanted = |section: &&Section| section.name == "Masses" || section.name.ends_with("Coeffs");
        let mut constants = Vec::new();
        for Section { name, rows, .. } in self.sections.iter().filter(wanted) {
            let row = |line: Line| Constants { section: name, line: line.number, text: line.text.to_owned() };
            constants.extend(rows.iter().map(row));
        }
        constants
    }
}

pub(super) fn unknown_section(line: &Line) -> Error {
    let (name, hint) = (shortened(line.text), suggest(line.text, NAMES));
    line.error(format!("`{name}` is no section that can be read; {hint}"))
}

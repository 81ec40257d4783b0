//! The styles and coefficients of bonds, angles, dihedrals and impropers.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::tables::{self, TableName};
use crate::base::error::{Error, Result};
use crate::formats::lammps_data::{coefficients, without_suffix};
use crate::formats::text::Line;
use crate::lammps::{Script, Words, type_range};
use crate::laws::bonded::bond::LEAST_SLACK;
use crate::scene::particles::{AngleStyle, BondStyle, TermStyle, TermType};

pub(super) const KINDS: [&str; 4] = ["bond", "angle", "dihedral", "improper"];

/// Of one kind.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Terms {
    /// Empty before the first.
    pub name: String,
    /// The style, or those of a hybrid, each with its numbers.
    parts: Vec<(String, Vec<f64>)>,
    /// By type, from 0.
    pub entries: Arc<BTreeMap<usize, TermCoefficients>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct TermCoefficients {
    pub style: String,
    /// For a table: its order, its points and its place of rest.
    pub numbers: Vec<f64>,
    table: Option<TableName>,
}

pub(super) fn kind_of<S: TermStyle>() -> usize {
    KINDS.iter().take_while(|kind| **kind != S::KIND).count()
}

/// Those that a hybrid can hold.
fn plain_names<S: TermStyle>() -> Vec<&'static str> {
    let table = S::ALL.iter().any(|style| style.has_file()).then_some("table");
    coefficients::term_styles::<S>().into_iter().chain(table).chain(["zero"]).collect()
}

pub(super) fn rows<S: TermStyle>() -> Vec<(&'static str, &'static str)> {
    let keywords = |name| match name {
        "table" => "`linear`, `spline`",
        "zero" => "`nocoeff`",
        "charmm" => "Without a 1-4 weight",
        "fourier" => "Up to four terms",
        _ => "",
    };
    plain_names::<S>().into_iter().chain(["hybrid", "none"]).map(|name| (name, keywords(name))).collect()
}

impl TermCoefficients {
    /// Without the file of a table.
    pub fn term_type<S: TermStyle>(&self, line: &Line) -> Result<TermType<S>> {
        let mut own = match (&*self.style, &self.numbers[..], S::ALL.iter().find(|style| style.has_file())) {
            ("table", numbers, Some(&table)) => TermType::new(table, numbers),
            // It takes a length or an angle, for a constraint.
            ("zero", &[rest, ..], _) if S::ALL[0].law().may_be_rigid => {
                TermType::new(S::ALL[0], &[0.0, rest])
            }
            ("zero" | "none", ..) => TermType::SLACK,
            (style, numbers, _) => coefficients::term(line, Some(style), numbers)?,
        };
        if own.style.law().longest.is_some() {
            own.values.set(&LEAST_SLACK, 0.1);
        }
        Ok(own)
    }
}

impl Script {
    pub(super) fn term_style<S: TermStyle>(&mut self, words: &mut Words) -> Result<()> {
        let name = without_suffix(words.peek().unwrap_or_default());
        let mut new = Terms { name: name.into(), ..Terms::default() };
        if ["hybrid", "none"].contains(&name) {
            words.optional();
        }
        while name != "none" && (new.parts.is_empty() || (name == "hybrid" && words.peek().is_some())) {
            let (word, known) = (words.word("the style")?, plain_names::<S>());
            let style = known.iter().find(|style| **style == without_suffix(word));
            let style = *style.ok_or_else(|| words.unknown_style(word, known.iter().copied()))?;
            words.require(
                new.parts.iter().all(|(own, _)| own != style),
                format_args!("`{style}` stands twice"),
            )?;
            let numbers = match style {
                "table" => tables::sampling(words)?,
                "zero" if words.take("nocoeff") => vec![1.0],
                _ => Vec::new(),
            };
            new.parts.push((style.into(), numbers));
        }
        self.forces.terms[kind_of::<S>()] = new;
        Ok(())
    }

    pub(super) fn term_coeff<S: TermStyle>(&mut self, words: &mut Words) -> Result<()> {
        let (kind, none) = (kind_of::<S>(), ("none".to_owned(), Vec::new()));
        let terms = &self.forces.terms[kind];
        words.require(!terms.parts.is_empty(), format_args!("must come after `{}_style`", S::KIND))?;
        let types = type_range(words, &self.world.types[kind + 1])?;
        let name =
            if terms.name == "hybrid" { without_suffix(words.word("the sub-style")?) } else { &terms.name };
        let part = terms.parts.iter().chain([&none]).find(|(own, _)| own == name);
        let (style, common) =
            part.ok_or_else(|| words.error(format!("`{}_style` has no such sub-style", S::KIND)))?;
        let mut own = TermCoefficients { style: style.clone(), numbers: common.clone(), table: None };
        if style == "table" {
            let (name, section) = self.table(words)?;
            let ends = [0, section.rows.len() - 1].map(|row| section.rows[row].distance);
            words.require(
                kind == 0 || ends == [0.0, 180.0],
                "a table of angles must run from 0 to 180 degrees",
            )?;
            own.numbers.push(section.rest.unwrap_or(if kind == 0 { 0.0 } else { 180.0 }));
            own.table = Some(name);
        } else if style == "none" || !common.is_empty() {
            own.numbers.clear();
            words.skip();
        } else {
            own.numbers = words.numbers()?;
        }
        let made = own.term_type::<S>(&words.line)?;
        let checked =
            made.style.parameters().iter().try_for_each(|parameter| parameter.validate(&made.values, ""));
        checked.map_err(|error| words.error(error.to_string().trim_start_matches('.')))?;
        Arc::make_mut(&mut self.forces.terms[kind].entries).extend(types.map(|kind| (kind, own.clone())));
        Ok(())
    }

    /// The length of a type of bond at rest, or for the next `kind` the degrees of an angle.
    pub(super) fn rest_of(&self, kind: usize, type_index: u32) -> Option<f64> {
        let (own, line) =
            (self.forces.terms[kind].entries.get(&(type_index as usize))?, Line::new("".as_ref(), 0, ""));
        match kind {
            _ if own.table.is_some() => own.numbers.last().copied(),
            0 => own.term_type::<BondStyle>(&line).ok().map(|bond| bond.rest()),
            _ => own.term_type::<AngleStyle>(&line).ok().map(|angle| angle.rest()),
        }
    }

    /// An entry for every type. Without a style they are those `given`, or else exert no force.
    pub(super) fn term_types<S: TermStyle>(
        &self,
        given: Option<&Vec<TermType<S>>>,
    ) -> Result<Vec<TermType<S>>> {
        let terms = &self.forces.terms[kind_of::<S>()];
        if let Some(given) = given.filter(|_| terms.name.is_empty()) {
            return Ok(given.clone());
        }
        let entry = |kind: usize| match terms.entries.get(&kind) {
            Some(own) => Ok(TermType {
                file: own.table.as_ref().map(|table| self.table_path(table)).transpose()?,
                keyword: own.table.as_ref().map(|table| table.keyword.clone()),
                ..own.term_type(&Line::new("".as_ref(), 0, ""))?
            }),
            None if terms.parts.is_empty() => Ok(TermType::SLACK),
            None => Err(Error::input(format!("{} type {} has no coefficients", S::KIND, kind + 1))),
        };
        (0..self.world.types[kind_of::<S>() + 1].count).map(entry).collect()
    }
}

//! `thermo`, `thermo_style` and `thermo_modify`, and the rows that they print.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::formats::Formats;
use super::inputs::{Form, Input, is_reference};
use super::keywords::keyword;
use super::look::Look;
use super::schedule::Every;
use crate::base::error::Result;
use crate::base::units::Dimension;
use crate::lammps::{Origin, Script, Words};

const ONE: &str = "step temp epair emol etotal press";
const MULTI: &str = "etotal ke temp pe ebond eangle edihed eimp evdwl ecoul elong press";
const YAML: &str = "step temp ke pe evdwl ecoul elong ebond eangle edihed eimp press";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Layout {
    One,
    Multi,
    Yaml,
}

#[derive(Clone, Serialize, Deserialize)]
struct Column {
    name: String,
    /// Unless it is a keyword.
    input: Option<Input>,
    heading: Option<String>,
}

impl Column {
    fn of(name: &str) -> Self {
        Self { name: name.into(), input: None, heading: None }
    }

    fn heading(&self) -> &str {
        self.heading.as_deref().or(keyword(&self.name).map(|keyword| keyword.heading)).unwrap_or(&self.name)
    }
}

/// All that `thermo_style` sets anew.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Thermo {
    origin: Option<Origin>,
    columns: Vec<Column>,
    is_custom: bool,
    layout: Layout,
    formats: Formats,
    is_normalized: Option<bool>,
    pub ignores_lost_atoms: bool,
    pub temperature: String,
    pub pressure: String,
}

impl Default for Thermo {
    fn default() -> Self {
        Self {
            origin: None,
            columns: ONE.split(' ').map(Column::of).collect(),
            is_custom: false,
            layout: Layout::One,
            formats: Formats::default(),
            is_normalized: None,
            ignores_lost_atoms: false,
            temperature: "thermo_temp".into(),
            pressure: "thermo_press".into(),
        }
    }
}

impl Script {
    pub(super) fn thermo(&mut self, words: &mut Words) -> Result<()> {
        self.outputs.thermo_every = Every::read(words)?;
        Ok(())
    }

    pub(super) fn thermo_style(&mut self, words: &mut Words) -> Result<()> {
        let style = words.choice("the style", &["one", "multi", "yaml", "custom"])?;
        let (names, layout) = match style {
            "one" => (ONE.split(' ').collect(), Layout::One),
            "multi" => (MULTI.split(' ').collect(), Layout::Multi),
            "yaml" => (YAML.split(' ').collect(), Layout::Yaml),
            _ => (words.rest(), Layout::One),
        };
        words.require(!names.is_empty(), "a keyword is missing")?;
        let mut columns = Vec::new();
        for name in names {
            if is_reference(name) {
                let column =
                    |input: Input| Column { name: input.name.clone(), input: Some(input), heading: None };
                columns.extend(Input::read_all(self, words, &[name], Form::Scalar)?.into_iter().map(column));
            } else {
                columns.push(keyword(name).map(|_| Column::of(name)).ok_or_else(|| words.unsupported(name))?);
            }
        }
        let (origin, is_custom) = (Some(words.origin()), style == "custom");
        self.outputs.thermo = Thermo { origin, columns, is_custom, layout, ..Thermo::default() };
        Ok(())
    }

    pub(super) fn thermo_modify(&mut self, words: &mut Words) -> Result<()> {
        words.require(words.peek().is_some(), "a keyword is missing")?;
        let thermo = &mut self.outputs.thermo;
        while let Some(keyword) = words.optional() {
            match keyword {
                "lost" => {
                    thermo.ignores_lost_atoms =
                        words.choice(keyword, &["error", "warn", "ignore"])? != "error"
                }
                "lost/bond" => _ = words.choice(keyword, &["error", "warn", "ignore"])?,
                "warn" => _ = words.word("the number of warnings")?,
                "flush" => _ = words.flag(keyword)?,
                "norm" => thermo.is_normalized = Some(words.flag(keyword)?),
                "every" => self.outputs.thermo_every = Every::read(words)?,
                "line" => {
                    thermo.layout = match words.choice(keyword, &["one", "multi", "yaml"])? {
                        "one" => Layout::One,
                        "multi" => Layout::Multi,
                        _ => Layout::Yaml,
                    }
                }
                // One more, for the volume that a changing box adds.
                "format" => {
                    thermo.formats.read(words, thermo.columns.len() + usize::from(!thermo.is_custom))?
                }
                "colname" if words.take("default") => {
                    thermo.columns.iter_mut().for_each(|own| own.heading = None)
                }
                "colname" => {
                    let at = super::formats::column(words, thermo.columns.iter().map(|own| &*own.name))?;
                    thermo.columns[at].heading =
                        Some(words.word("the heading")?).filter(|word| *word != "default").map(String::from);
                }
                "temp" => {
                    let id = words.word("the compute")?;
                    self.computes
                        .set_pressure_temperature(&thermo.pressure, id)
                        .map_err(|why| words.error(why))?;
                    thermo.temperature = id.into();
                }
                "press" => {
                    let id = words.word("the compute")?;
                    self.computes.pressure(id).map_err(|why| words.error(why))?;
                    thermo.pressure = id.into();
                }
                _ => return Err(words.unsupported(keyword)),
            }
        }
        Ok(())
    }

    /// An extensive value as thermo prints it.
    pub(super) fn normalized(&self, value: f64, look: &Look) -> f64 {
        if self.is_thermo_normalized() && look.totals.count > 0 {
            value / look.totals.count as f64
        } else {
            value
        }
    }

    pub fn is_thermo_normalized(&self) -> bool {
        self.outputs.thermo.is_normalized.unwrap_or(self.world.system.units.is_reduced())
    }

    fn thermo_columns(&self) -> Vec<Column> {
        let thermo = &self.outputs.thermo;
        let is_balanced = self.fixes.iter().any(|fix| fix.style == "balance");
        let has_volume =
            !thermo.is_custom && (self.world.boundary.shrinks() || self.fixes.changes_box() || is_balanced);
        thermo.columns.iter().cloned().chain(has_volume.then(|| Column::of("vol"))).collect()
    }

    fn at_thermo_style<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|error| match &self.outputs.thermo.origin {
            Some(origin) => origin.locate(error),
            None => error,
        })
    }

    pub(super) fn check_thermo(&self) -> Result<()> {
        let mut inputs = self.outputs.thermo.columns.iter().flat_map(|column| &column.input);
        self.at_thermo_style(inputs.try_for_each(|input| input.check(self, Form::Scalar)))
    }

    /// Each column by its keyword or reference, as thermo would print it.
    pub fn thermo_row(&self, look: &Look) -> Result<Vec<(String, Dimension, f64)>> {
        self.at_thermo_style(
            self.thermo_columns().into_iter().map(|column| self.thermo_value(column, look)).collect(),
        )
    }

    /// Those that have a value now, and the same in every replay.
    pub fn thermo_readings(&self, look: &Look) -> Vec<(String, Dimension, f64)> {
        let is_timing = |column: &Column| {
            column.input.is_none() && (column.name.contains("cpu") || column.name == "timeremain")
        };
        let columns = self.thermo_columns().into_iter().filter(|column| !is_timing(column));
        columns.filter_map(|column| self.thermo_value(column, look).ok()).collect()
    }

    fn thermo_value(
        &self,
        Column { name, input, .. }: Column,
        look: &Look,
    ) -> Result<(String, Dimension, f64)> {
        let value = match input {
            Some(input) if input.is_extensive(self, Form::Scalar) => {
                self.normalized(input.number(self, look)?, look)
            }
            Some(input) => input.number(self, look)?,
            None => self.thermo_keyword(&name, look)?,
        };
        let dimension = match keyword(&name).map_or(Dimension::Other, |keyword| keyword.dimension) {
            Dimension::TotalEnergy if self.is_thermo_normalized() => Dimension::Energy,
            dimension => dimension,
        };
        Ok((name, dimension, value))
    }

    pub(super) fn thermo_heading(&self) -> String {
        let columns = self.thermo_columns();
        let each = |before, after| -> String {
            columns.iter().map(|column| format!("{before}{}{after}", column.heading())).collect()
        };
        match self.outputs.thermo.layout {
            Layout::One => each("", " ") + "\n",
            Layout::Multi => String::new(),
            Layout::Yaml => format!("---\nkeywords: [{}]\ndata:\n", each("'", "', ")),
        }
    }

    pub(super) fn thermo_footing(&self) -> &'static str {
        if self.outputs.thermo.layout == Layout::Yaml { "...\n" } else { "" }
    }

    pub(super) fn thermo_text(&self, look: &Look, row: &[(String, Dimension, f64)]) -> Result<String> {
        let Thermo { layout, formats, .. } = &self.outputs.thermo;
        let (mut text, usual) = match layout {
            Layout::One => (String::new(), ["%8d", "%12.8g"]),
            Layout::Yaml => ("  - [".into(), ["%d", "%.15g"]),
            Layout::Multi => {
                let (step, seconds) = (self.clock.step, self.thermo_keyword("cpu", look)?);
                let rule = "-".repeat(16);
                (format!("{rule} Step {step:8} ----- CPU = {seconds:11.4} (sec) {rule}"), ["%14d", "%14.4f"])
            }
        };
        for (at, (column, (_, _, value))) in self.thermo_columns().iter().zip(row).enumerate() {
            if *layout == Layout::Multi {
                _ = write!(text, "{}{:8} = ", if at % 3 == 0 { "\n" } else { "" }, column.heading());
            }
            let is_whole = keyword(&column.name).is_some_and(|keyword| keyword.is_whole);
            text += &self.at_thermo_style(formats.of(at, is_whole, usual))?.number(*value);
            text += if *layout == Layout::Yaml { ", " } else { " " };
        }
        Ok(text + if *layout == Layout::Yaml { "]\n" } else { "\n" })
    }
}

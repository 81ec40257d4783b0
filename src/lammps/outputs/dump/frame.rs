//! The rows of one frame of a dump, and their text.

use std::fmt::Write;

use rayon::prelude::*;

use super::{Column, Dump, Layout, Threshold, cfg};
use crate::base::error::Result;
use crate::lammps::outputs::attributes::WHOLE;
use crate::lammps::outputs::inputs::{Form, Input};
use crate::lammps::{Format, Look, Script, general};

pub(super) struct Table {
    pub columns: Vec<Vec<f64>>,
    /// Those that are written, in their order.
    pub rows: Vec<usize>,
}

impl Threshold {
    fn admits(&self, own: f64) -> bool {
        match &*self.comparison {
            "<" => own < self.value,
            "<=" => own <= self.value,
            ">" => own > self.value,
            ">=" => own >= self.value,
            "==" => own == self.value,
            "!=" => own != self.value,
            _ => (own == 0.0) != (self.value == 0.0),
        }
    }
}

impl Table {
    pub fn of(dump: &Dump, script: &Script, look: &Look) -> Result<Self> {
        let mut columns =
            Input::columns(&dump.inputs().cloned().collect::<Vec<_>>(), script, look, dump.form())?;
        let count = columns[0].len();
        for (at, _) in dump.columns.iter().enumerate().filter(|(_, column)| column.input.is_none()) {
            columns.insert(at, (1..=count).map(|index| index as f64).collect());
        }
        if dump.layout == Layout::Cfg {
            cfg::fit(dump, &mut columns);
        }
        let mut rows: Vec<_> = (0..count).collect();
        if dump.form() == Form::PerAtom {
            let members = script.selected(look, dump.group, dump.settings.region.as_deref())?;
            rows.retain(|&row| members[row]);
        }
        for threshold in &dump.settings.thresholds {
            let values = threshold.input.numbers(script, look, Form::PerAtom)?;
            rows.retain(|&row| threshold.admits(values[row]));
        }
        if let Some((column, falls)) =
            dump.settings.order.and_then(|(at, falls)| Some((columns.get(at)?, falls)))
        {
            rows.sort_by(|&a, &b| {
                if falls { column[b].total_cmp(&column[a]) } else { column[a].total_cmp(&column[b]) }
            });
        }
        Ok(Self { columns, rows })
    }

    pub fn text(&self, dump: &Dump, script: &Script, look: &Look) -> Result<String> {
        let settings = &dump.settings;
        let format = |(at, column): (usize, &Column)| match column.is_element {
            true => settings.formats.of_text(at),
            false if dump.layout == Layout::Cfg && at == 0 => Format::parse("%f"),
            false => {
                let is_whole = column.input.as_ref().is_none_or(|input| WHOLE.contains(&&*input.name));
                settings.formats.of(at, is_whole, ["%d", "%g"])
            }
        };
        let formats: Vec<_> = dump.columns.iter().enumerate().map(format).collect::<Result<_>>()?;
        let element = |kind: usize| match settings.elements.get(kind - 1) {
            Some(name) => name.clone(),
            None if dump.layout == Layout::Xyz => kind.to_string(),
            None => "C".into(),
        };
        let lines = self.rows.par_chunks(1024).map(|rows| {
            let mut text = String::new();
            for &row in rows {
                for (at, (column, format)) in dump.columns.iter().zip(&formats).enumerate() {
                    let value = self.columns[at][row];
                    match column.is_element {
                        true => text += &format.text(&element(value as usize)),
                        false => format.push(&mut text, value),
                    }
                    text += if dump.layout == Layout::Cfg && at < 2 { " \n" } else { " " };
                }
                if dump.layout != Layout::Local {
                    text.pop();
                }
                text.push('\n');
            }
            text
        });
        let heading = if settings.omits_heading { String::new() } else { self.heading(dump, script, look)? };
        Ok(heading + &lines.collect::<String>())
    }

    fn heading(&self, dump: &Dump, script: &Script, look: &Look) -> Result<String> {
        let (settings, step, count, mut text) =
            (&dump.settings, script.clock.step, self.rows.len(), String::new());
        if dump.layout == Layout::Cfg {
            return Ok(cfg::heading(dump, look, count));
        } else if dump.layout == Layout::Xyz {
            let time =
                if settings.has_time { format!(" Time: {:.6}", script.clock.time()) } else { String::new() };
            return Ok(format!("{count}\nAtoms. Timestep: {step}{time}\n"));
        }
        if settings.has_units && dump.frames == 0 {
            _ = writeln!(text, "ITEM: UNITS\n{}", script.world.system.units.name());
        }
        if settings.has_time {
            _ = writeln!(text, "ITEM: TIME\n{}", general(script.clock.time(), 16));
        }
        let is_local = dump.layout == Layout::Local;
        let label = settings.label.as_deref().unwrap_or(if is_local { "ENTRIES" } else { "ATOMS" });
        let (boundary, cell) = (&script.world.boundary, look.totals.cell);
        let tilts = if boundary.is_triclinic { "xy xz yz " } else { "" };
        _ = writeln!(text, "ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF {label}\n{count}");
        _ = writeln!(text, "ITEM: BOX BOUNDS {tilts}{}", boundary.letters());
        let (exact, [low, high]) = (Format::parse("%.16e")?, cell.extent());
        for axis in 0..3 {
            let numbers = [low[axis], high[axis], cell.tilt[axis]].map(|number| exact.number(number));
            _ = writeln!(text, "{}", numbers[..2 + usize::from(boundary.is_triclinic)].join(" "));
        }
        let headings: Vec<_> = dump.columns.iter().map(|column| &*column.heading).collect();
        _ = writeln!(text, "ITEM: {label} {}{}", headings.join(" "), if is_local { " " } else { "" });
        Ok(text)
    }
}

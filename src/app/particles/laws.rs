//! The controls that laws of all kinds share.

use std::path::PathBuf;

use eframe::egui::Ui;

use crate::app::widgets::{check, linear, logarithmic, row};
use crate::laws::parameter::{Bound, Parameter, Values};
use crate::scene::particles::{PairEntry, PairStyle, Shift, Style};

pub(super) const FORMULA: &str =
    "The energy as a function of r, which may use epsilon and sigma. Press Enter to apply it";
const TABLE_FILE: &str = "A LAMMPS table, relative to the scene. Press Enter to apply it";
const KEYWORD: &str = "The section of the table file";

/// The choices of a menu.
pub(super) fn styles() -> Vec<(PairStyle, &'static str, &'static str)> {
    PairStyle::ALL.iter().map(|&style| (style, style.law().title, style.law().equation)).collect()
}

pub(super) fn slider(ui: &mut Ui, parameter: &Parameter, values: &mut Values) {
    let [from, to] = parameter.range;
    let span = if from > 0.0 && to >= 100.0 * from { logarithmic(from, to) } else { linear(from, to) };
    let row = row(parameter.label, parameter.meaning).unit(parameter.dimension);
    let mut value = values.get(parameter);
    let mut count = value as u32;
    if parameter.bound == Bound::Count {
        row.slider(ui, &mut count, span).then(|| values.set(parameter, count.into()));
    } else if row.slider(ui, &mut value, span) {
        values.set(parameter, value);
    }
}

pub(super) fn table_rows(
    ui: &mut Ui,
    labels: [&str; 2],
    keyword: &mut Option<String>,
    file: &mut Option<PathBuf>,
) {
    row(labels[0], KEYWORD).optional_text(ui, keyword);
    row(labels[1], TABLE_FILE).optional_text(ui, file);
}

pub(super) fn ending(ui: &mut Ui, entry: &mut PairEntry) {
    let own = [(Shift::None, "None"), (Shift::Energy, "Energy"), (Shift::Force, "Force")];
    let own = own.into_iter().map(|(shift, name)| (Some(shift), name, ""));
    let shifts: Vec<_> = [(None, "As below", "The common shift")].into_iter().chain(own).collect();
    row("Own shift", "For this potential alone").menu(ui, &mut entry.shift, &shifts);
    check(ui, "Has a tail", "Whether tail corrections count this potential", &mut entry.tail);
}

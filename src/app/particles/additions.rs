//! `pair.overlay` and `pair.exclude`: what is added to the potential of two types, and who does not feel it.

use eframe::egui::Ui;

use super::laws::{FORMULA, ending, slider, styles, table_rows};
use crate::app::widgets::{button, check, group, linear, row};
use crate::base::units::Dimension;
use crate::scene::particles::{Exclusion, Kinship, MOST_OVERLAID, Pair, PairEntry, PairStyle, Style, rising};

/// The potentials that add to that of these types.
pub(super) fn overlay(ui: &mut Ui, pair: &mut Pair, types: [u32; 2]) {
    let places: Vec<_> =
        (0..pair.overlay.len()).filter(|&at| rising(pair.overlay[at].types) == rising(types)).collect();
    let mut removed = None;
    for (number, &at) in (1..).zip(&places) {
        let (mut style, usual_cutoff) =
            (pair.style_of(&pair.overlay[at]), pair.usual_cutoff(&pair.overlay[at]));
        let entry = &mut pair.overlay[at];
        group(ui, &format!("Overlay {number}"), |ui| {
            let mut choices = styles();
            choices.retain(|(own, ..)| !own.has_file() || entry.file.is_some() || *own == style);
            if row("Added potential", "It adds to the one above").menu(ui, &mut style, &choices) {
                entry.style = Some(style);
            }
            style.parameters().iter().for_each(|parameter| slider(ui, parameter, &mut entry.values));
            if style == PairStyle::Formula {
                row("Added U(r) =", FORMULA).optional_text(ui, &mut entry.formula);
            } else if style.has_file() {
                table_rows(ui, ["Added section", "Added table file"], &mut entry.keyword, &mut entry.file);
            }
            let cutoff = row("Added cutoff", "For this potential alone").unit(Dimension::Length);
            cutoff.slider_or(ui, &mut entry.cutoff, usual_cutoff, linear(1.0, 5.0));
            ending(ui, entry);
            if button(ui, "Remove this overlay", "Leave the other potentials of this pair") {
                removed = Some(at);
            }
        });
    }
    if let Some(at) = removed {
        pair.overlay.remove(at);
    }
    if places.len() < MOST_OVERLAID && button(ui, "Overlay a potential", "Add another law to this pair's") {
        pair.overlay.push(PairEntry { types, style: Some(PairStyle::Yukawa), ..PairEntry::default() });
    }
}

pub(super) fn exclusions(ui: &mut Ui, pair: &mut Pair, types: [u32; 2]) {
    let of_types = Exclusion { types: Some(rising(types)), ..Exclusion::default() };
    let of_molecules = Exclusion { molecules: Some(Kinship::Same), ..Exclusion::default() };
    let switches = [
        (
            of_types,
            "Exclude this pair",
            "These two types do not feel each other, and keep their coefficients",
        ),
        (of_molecules.clone(), "Exclude within molecules", "No pair potential acts inside a molecule"),
    ];
    for (rule, label, tip) in switches {
        let is_same = |own: &Exclusion| Exclusion { types: own.types.map(rising), ..own.clone() } == rule;
        let mut is_on = pair.exclude.iter().any(is_same);
        if check(ui, label, tip, &mut is_on) {
            pair.exclude.retain(|own| !is_same(own));
            pair.exclude.extend(is_on.then_some(rule));
        }
    }
    let is_of_ids = |own: &Exclusion| own.types.is_none() && *own != of_molecules;
    if pair.exclude.iter().any(is_of_ids)
        && button(ui, "Drop the other exclusions", "Those of chosen particles")
    {
        pair.exclude.retain(|own| !is_of_ids(own));
    }
}

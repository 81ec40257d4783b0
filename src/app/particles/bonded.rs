//! `[bonded]`: the constants of bonds, angles and dihedrals.

use eframe::egui::Ui;

use super::potential::slider;
use crate::app::widgets::{check, group, row};
use crate::scene::particles::{Bonded, TermStyle, TermType};

pub(super) fn show(ui: &mut Ui, bonded: &mut Bonded) {
    types(ui, ["Bond", "Spring", "Hold the length by a constraint (RATTLE)"], &mut bonded.bonds);
    types(
        ui,
        ["Angle", "Bending", "Hold the angle by a constraint; both its bonds must be rigid"],
        &mut bonded.angles,
    );
    types(ui, ["Dihedral", "Twisting", ""], &mut bonded.dihedrals);
    let mut scale = bonded.pair_scale();
    let tip = "Factors on the pair potential of particles one, two and three bonds apart";
    if row("Pair scaling", tip).numbers(ui, &mut scale, &["1-2", "1-3", "1-4"], 0.005) {
        bonded.pair_scale = Some(scale);
    }
}

fn types<S: TermStyle>(ui: &mut Ui, [kind, choice, rigid]: [&str; 3], all: &mut [TermType<S>]) {
    let styles: Vec<_> = S::ALL.iter().map(|&style| (style, style.law().title)).collect();
    let equations = S::ALL.iter().map(|style| style.law().equation).collect::<Vec<_>>().join(", or ");
    for (number, own) in (1..).zip(all) {
        group(ui, &format!("{kind} type {number}"), |ui| {
            let mut style = own.style;
            if styles.len() > 1 && row(choice, &equations).switch(ui, &mut style, &styles) {
                restyle(own, style);
            }
            let shown = style.parameters().iter().filter(|parameter| !(own.rigid && parameter.is_strength));
            shown.for_each(|parameter| slider(ui, parameter, &mut own.values));
            if style.law().may_be_rigid {
                check(ui, &format!("Rigid {}", S::KIND), rigid, &mut own.rigid);
            }
        });
    }
}

/// Keeps the place of rest, though the key that sets it may change its meaning.
fn restyle<S: TermStyle>(own: &mut TermType<S>, style: S) {
    // A FENE bond rests at about this share of its limit.
    const REST: f64 = 0.65;
    let rest = own.longest().map_or(own.rest(), |longest| REST * longest);
    *own = TermType { style, values: own.values.clone(), ..TermType::SLACK };
    match style.law().longest {
        Some(limit) => own.values.set(&limit, rest / REST),
        None if style.law().may_be_rigid => own.values.set(&style.parameters()[1], rest),
        None => {}
    }
}

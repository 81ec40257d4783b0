//! `[bonded]`: the constants of bonds, angles, dihedrals and impropers.

use eframe::egui::Ui;

use super::laws::{slider, table_rows};
use crate::app::widgets::{check, group, row};
use crate::laws::parameter::Fallback;
use crate::scene::particles::{Bonded, TermStyle, TermType};

pub(super) fn show(ui: &mut Ui, bonded: &mut Bonded) {
    types(ui, ["Bond", "Spring", "Hold the length by a constraint (RATTLE)"], &mut bonded.bonds);
    types(
        ui,
        ["Angle", "Bending", "Hold the angle by a constraint; both its bonds must be rigid"],
        &mut bonded.angles,
    );
    types(ui, ["Dihedral", "Twisting", ""], &mut bonded.dihedrals);
    types(ui, ["Improper", "Flattening", ""], &mut bonded.impropers);
    let mut scale = bonded.pair_scale();
    let tip = "Factors on the pair potential of particles one, two and three bonds apart";
    if row("Pair scaling", tip).numbers(ui, &mut scale, &["1-2", "1-3", "1-4"], 0.005) {
        bonded.pair_scale = Some(scale);
    }
}

fn types<S: TermStyle>(ui: &mut Ui, [kind, choice, rigid]: [&str; 3], all: &mut [TermType<S>]) {
    let styles: Vec<_> =
        S::ALL.iter().map(|&style| (style, style.law().title, style.law().equation)).collect();
    for (number, own) in (1..).zip(all) {
        group(ui, &format!("{kind} type {number}"), |ui| {
            // A table needs a file, so the choice waits here until it has one.
            let id = ui.make_persistent_id((kind, number));
            let awaited = S::ALL
                .iter()
                .find(|style| style.has_file() && ui.data(|data| data.get_temp(id)) == Some(true));
            let mut style = *awaited.unwrap_or(&own.style);
            row(choice, "The law of this type").menu(ui, &mut style, &styles);
            if style.has_file() {
                table_rows(ui, ["Section", "Table file"], &mut own.keyword, &mut own.file);
            }
            let waits = style.has_file() && own.file.is_none();
            ui.data_mut(|data| data.insert_temp(id, waits));
            if style != own.style && !waits {
                restyle(own, style);
            }
            let shown =
                own.style.parameters().iter().filter(|parameter| !(own.rigid && parameter.is_strength));
            shown.for_each(|parameter| slider(ui, parameter, &mut own.values));
            if own.style.law().may_be_rigid {
                check(ui, &format!("Rigid {}", S::KIND), rigid, &mut own.rigid);
            }
        });
    }
}

/// Keeps the place of rest, though the key that sets it may change its meaning.
fn restyle<S: TermStyle>(own: &mut TermType<S>, style: S) {
    // A FENE bond rests at about this share of its limit.
    const REST: f64 = 0.65;
    let rest = own.style.law().longest.map_or(own.rest(), |limit| REST * own.values.get(&limit));
    let (file, keyword) = if style.has_file() { (own.file.take(), own.keyword.take()) } else { (None, None) };
    *own = TermType { style, values: own.values.clone(), file, keyword, ..TermType::SLACK };
    for parameter in style.parameters().iter().filter(|parameter| parameter.default == Fallback::Required) {
        let value = match parameter.key {
            "r0" if style.law().longest.is_some() => rest / REST,
            "r0" | "theta0" => rest,
            key => own.values.stated(key).unwrap_or(1.0),
        };
        own.values.set(parameter, value);
    }
}

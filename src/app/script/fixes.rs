//! The fixes and the constants of a script, as commands whose numbers can be changed.

use eframe::egui::{DragValue, Label, RichText, Ui};

use super::listing::font;
use crate::app::session::Session;
use crate::app::theme;
use crate::app::widgets::short;
use crate::engine::live::ScriptStatus;
use crate::scene::Action;

/// A fix's ID, group and style stand before its arguments.
const STYLE: usize = 2;

pub(super) fn show(ui: &mut Ui, session: &mut Session, script: &ScriptStatus) {
    if script.fixes.is_empty() {
        ui.weak("There is no fix now.");
    }
    for words in &script.fixes {
        let Some(id) = words.first() else { continue };
        command(ui, session, "fix", words, |ui, session| {
            let remove = ui.small_button("×").accessible_name(format!("unfix {id}"));
            if remove.on_hover_text("Remove it. The script stops if it goes on to need it").clicked() {
                session.act(Action::Lammps(format!("unfix {id}")));
            }
        });
    }
    for (name, value) in &script.constants {
        command(ui, session, "variable", &[name.clone(), "equal".into(), value.clone()], |_, _| {});
    }
}

/// Sends it again whenever one of its numbers is changed.
fn command(
    ui: &mut Ui,
    session: &mut Session,
    name: &str,
    words: &[String],
    more: impl FnOnce(&mut Ui, &mut Session),
) {
    let first_number = if name == "fix" { STYLE + 1 } else { STYLE };
    ui.push_id((name, &words[0]), |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = [5.0, 2.0].into();
            ui.spacing_mut().interact_size = [24.0, 18.0].into();
            ui.spacing_mut().button_padding.x = 3.0;
            ui.label(RichText::new(name).font(font()).color(theme::of(ui).accent));
            for (place, word) in words.iter().enumerate() {
                let Some(value) =
                    word.parse().ok().filter(|value: &f64| place >= first_number && value.is_finite())
                else {
                    ui.add(Label::new(RichText::new(quoted(word)).font(font())));
                    continue;
                };
                let label = format!("{name} {} number {}", words[0], place + 1 - first_number);
                if let Some(new) = number(ui, &label, value, session.is_answered()) {
                    let word = |(at, word): (usize, &String)| {
                        if at == place { new.to_string() } else { quoted(word) }
                    };
                    let words: Vec<_> = words.iter().enumerate().map(word).collect();
                    session.act(Action::Lammps(format!("{name} {}", words.join(" "))));
                }
            }
            more(ui, session);
        });
    });
}

/// Returns a new value. A drag gives one whenever the run `is_ready` for it, and at its end.
fn number(ui: &mut Ui, label: &str, value: f64, is_ready: bool) -> Option<f64> {
    let id = ui.make_persistent_id(label);
    // The value under the pointer, and the speed that suited the drag's start.
    let dragged = ui.data(|data| data.get_temp::<(f64, f64)>(id));
    let (mut edited, speed) =
        dragged.unwrap_or((value, if value == 0.0 { 0.001 } else { 0.01 * value.abs() }));
    let text = |value: f64, _| {
        if value.fract() == 0.0 && value.abs() < 1e12 { value.to_string() } else { short(value) }
    };
    let field = DragValue::new(&mut edited).speed(speed).update_while_editing(false).custom_formatter(text);
    let field = ui.add(field).accessible_name(label).on_hover_text("Drag it, or click and type");
    if field.dragged() {
        ui.data_mut(|data| data.insert_temp(id, (edited, speed)));
    } else {
        ui.data_mut(|data| data.remove::<(f64, f64)>(id));
    }
    let is_due = if field.dragged() { is_ready } else { field.changed() || field.drag_stopped() };
    let edited = if dragged.is_some() { short(edited).parse().ok()? } else { edited };
    Some(edited).filter(|edited| is_due && edited.is_finite() && *edited != value)
}

/// So that it is one word again, and nothing in it is substituted.
fn quoted(word: &str) -> String {
    let is_plain =
        !word.is_empty() && !word.contains(|sign: char| sign.is_whitespace() || "#$&'\"".contains(sign));
    let marks = ["\"", "'"].into_iter().find(|mark| !word.contains(*mark) && !word.contains('\n'));
    let mark = if is_plain { "" } else { marks.unwrap_or("\"\"\"") };
    format!("{mark}{word}{mark}")
}

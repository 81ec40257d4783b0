//! Why a file has not opened: for a script, every line that stands in its way.

use eframe::egui::{Label, RichText, ScrollArea, Ui};

use super::theme;
use super::widgets::{as_sentence, button, card};

/// It stays until it is closed, since it is worked through in an editor. Returns whether it has been.
pub(super) fn show(ui: &mut Ui, causes: &str) -> bool {
    let placed: Vec<_> = causes.lines().map(place_and_cause).collect();
    let title = match placed.iter().filter(|(place, _)| place.is_some()).count() {
        0 | 1 => "Not opened".into(),
        count => format!("Not opened, because of {count} lines"),
    };
    let mut is_closed = false;
    card(ui, &title, theme::of(ui).failure, "", |ui| {
        ScrollArea::vertical().max_height((0.7 * ui.available_height()).min(420.0)).show(ui, |ui| {
            for (place, cause) in placed {
                ui.horizontal_wrapped(|ui| {
                    if let Some(place) = place {
                        let name = place.rsplit(['/', '\\']).next().unwrap_or(place);
                        ui.label(RichText::new(name).monospace().color(theme::of(ui).failure))
                            .on_hover_text(place);
                    }
                    ui.add(
                        Label::new(if place.is_some() { cause.into() } else { as_sentence(cause) }).wrap(),
                    );
                });
            }
        });
        ui.horizontal(|ui| {
            is_closed = button(ui, "Close", "The scene before it goes on");
            if button(ui, "Copy", "All of this, as text") {
                ui.ctx().copy_text(causes.into());
            }
        });
    });
    is_closed
}

/// Of `in.melt:12: cause`.
fn place_and_cause(line: &str) -> (Option<&str>, &str) {
    let is_place =
        |place: &str| place.rsplit_once(':').is_some_and(|(_, number)| number.parse::<u32>().is_ok());
    let parts = line.trim().split_once(": ").filter(|(place, _)| is_place(place));
    parts.map_or((None, line.trim()), |(place, cause)| (Some(place), cause))
}

//! The overlay that lists every key and gesture.

use eframe::egui::{Context, Frame, Grid, Label, Margin, RichText, ScrollArea, Ui, UiBuilder};

use super::keys::{GESTURES, KEYS, localised};
use super::{symbols, widgets, words};
use crate::render::style;

pub(super) fn show(context: &Context, is_open: &mut bool) {
    if !*is_open {
        return;
    }
    let overlay = widgets::dialog(context, "Keys and mouse", 860.0, |ui| {
        // Beside the title.
        let mut corner = ui.new_child(UiBuilder::new().max_rect(ui.max_rect().with_max_y(ui.cursor().top())));
        *is_open &= !widgets::from_right(&mut corner, |ui| widgets::button(ui, "Close", "Or press Escape"));
        let height = context.content_rect().height() - 100.0;
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            ui.spacing_mut().interact_size.y = 18.0;
            ui.columns(2, |columns| {
                table(&mut columns[0], "keys", keys);
                table(&mut columns[1], "gestures", gestures);
                columns[1].separator();
                table(&mut columns[1], "symbols", symbols);
            });
        });
    });
    *is_open &= !overlay.should_close();
}

fn table(ui: &mut Ui, name: &str, rows: fn(&mut Ui)) {
    Grid::new(name).num_columns(2).spacing([12.0, 4.0]).show(ui, rows);
}

fn keys(ui: &mut Ui) {
    for shortcut in KEYS {
        let names = shortcut.names(ui.ctx());
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            names.iter().for_each(|name| cap(ui, name));
        });
        ui.label(shortcut.help);
        ui.end_row();
    }
}

fn gestures(ui: &mut Ui) {
    for (gesture, help) in GESTURES {
        ui.label(widgets::caption(ui, &localised(ui, gesture)));
        ui.label(localised(ui, help));
        ui.end_row();
    }
}

fn symbols(ui: &mut Ui) {
    for (symbol, meaning) in symbols::SYMBOLS {
        ui.label(widgets::caption(ui, &symbol.to_string()));
        ui.add(Label::new(words::spelled(meaning)).wrap());
        ui.end_row();
    }
}

fn cap(ui: &mut Ui, name: &str) {
    let fill = ui.visuals().widgets.inactive.bg_fill;
    Frame::new().fill(fill).corner_radius(4).inner_margin(Margin::symmetric(6, 1)).show(ui, |ui| {
        ui.label(RichText::new(name).font(style::bold(12.0)));
    });
}

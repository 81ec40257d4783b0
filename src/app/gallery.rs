//! The built-in scenes, and a way to open a file.

use eframe::egui::{Align, CursorIcon, Key, Layout, RichText, Sense, Stroke, TextEdit, Ui, UiBuilder};

use super::session::Session;
use super::{theme, widgets};
use crate::scene::{Scene, Settings, builtin_names};

pub(super) struct Gallery {
    /// Names and settings, with the melt and the Saturn ring first.
    scenes: Vec<(&'static str, Settings)>,
    path: String,
}

impl Gallery {
    pub fn new() -> Self {
        let mut scenes: Vec<_> =
            builtin_names().filter_map(|name| Some((name, Scene::load(name).ok()?.settings))).collect();
        scenes.sort_by_key(|(name, settings)| {
            (*name != "melt", *name != "saturn-ring", settings.nematic.is_some())
        });
        Self { scenes, path: String::new() }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.weak("The picture is a live simulation. Steer it under Controls, or pick another scene.");
        for (name, settings) in &self.scenes {
            if card(ui, settings, settings.title == session.draft.title) {
                session.open(name.as_ref());
            }
        }
        ui.add_space(6.0);
        ui.label(widgets::strong("Your own file"));
        ui.weak("A TOML scene, a LAMMPS data file or an open-Qmin state. Drop it on the window, or type its path.");
        ui.horizontal(|ui| {
            let field = TextEdit::singleline(&mut self.path).desired_width(ui.available_width() - 72.0);
            let left = ui.add(field).accessible_name("Path").lost_focus();
            let entered = left && ui.input(|input| input.key_pressed(Key::Enter));
            if (widgets::button(ui, "Open", "Load the file") || entered) && !self.path.trim().is_empty() {
                session.open(self.path.trim().as_ref());
            }
        });
    }
}

/// Returns whether it was clicked.
fn card(ui: &mut Ui, settings: &Settings, is_open: bool) -> bool {
    let card = ui.scope_builder(UiBuilder::new().id_salt(&settings.title).sense(Sense::click()), |ui| {
        let hovered = ui.response().hovered();
        let fill = if hovered { ui.visuals().widgets.inactive.bg_fill } else { theme::CARD };
        theme::card().fill(fill).stroke(Stroke::new(1.0, if is_open { theme::ACCENT } else { fill })).show(
            ui,
            |ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                ui.spacing_mut().interact_size.y = 16.0;
                ui.horizontal(|ui| {
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                        let (kind, colour) = match settings.particles {
                            _ if is_open => ("on view", theme::GOOD),
                            Some(_) => ("particles", theme::ACCENT),
                            None => ("liquid crystal", theme::WARNING),
                        };
                        ui.label(RichText::new(kind).small().color(colour));
                        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                            ui.add(eframe::egui::Label::new(widgets::strong(&settings.title)).truncate());
                        });
                    });
                });
                let first_sentence = settings.about.split_inclusive(". ").next().unwrap_or_default();
                ui.label(RichText::new(first_sentence.trim()).size(12.0).weak());
            },
        );
    });
    card.response
        .accessible_name(format!("Open {}", settings.title))
        .on_hover_cursor(CursorIcon::PointingHand)
        .clicked()
}

//! The built-in scenes, and a way to open a file.

use eframe::egui::{
    CursorIcon, Key, Label, Margin, RichText, Sense, Stroke, TextEdit, Ui, UiBuilder, WidgetInfo,
    accesskit::Role,
};

use super::session::Session;
use super::{theme, widgets};
use crate::scene::{Scene, Settings, builtin_names};

pub(super) struct Gallery {
    /// Names and settings, particles first. The melt and the Saturn ring lead their kinds.
    scenes: Vec<(&'static str, Settings)>,
    path: String,
}

impl Gallery {
    pub fn new() -> Self {
        let mut scenes: Vec<_> =
            builtin_names().filter_map(|name| Some((name, Scene::load(name).ok()?.settings))).collect();
        scenes.sort_by_key(|(name, settings)| {
            (settings.nematic.is_some(), !["melt", "saturn-ring"].contains(name))
        });
        Self { scenes, path: String::new() }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.weak("The picture is a live simulation. Steer it under Controls, or pick another scene.");
        for scenes in self.scenes.chunk_by(|(_, a), (_, b)| a.nematic.is_some() == b.nematic.is_some()) {
            let kind = if scenes[0].1.nematic.is_some() { "Liquid crystals" } else { "Particles" };
            widgets::group(ui, kind, |ui| {
                ui.spacing_mut().item_spacing.y = 4.0;
                for (name, settings) in scenes {
                    if card(ui, settings, *name == session.status.scene.name) {
                        session.open(name.as_ref());
                    }
                }
            });
        }
        widgets::group(ui, "Your own file", |_| {});
        ui.weak("A TOML scene, a LAMMPS data file or an open-Qmin state. Drop it on the window, or type its path.");
        ui.horizontal(|ui| {
            let field = TextEdit::singleline(&mut self.path).desired_width(ui.available_width() - 72.0);
            let left = ui.add(field).accessible_name("Path").lost_focus();
            let entered = left && ui.input(|input| input.key_pressed(Key::Enter));
            // File managers and shells quote the paths that they copy.
            let path = self.path.trim().trim_matches(['"', '\'']);
            if (widgets::button(ui, "Open", "Load the file") || entered) && !path.is_empty() {
                let at_home = path.strip_prefix("~/").and_then(|rest| Some(dirs::home_dir()?.join(rest)));
                session.open(&at_home.unwrap_or(path.into()));
            }
        });
    }
}

/// Returns whether it was clicked.
fn card(ui: &mut Ui, settings: &Settings, is_open: bool) -> bool {
    let card = ui.scope_builder(UiBuilder::new().id_salt(&settings.title).sense(Sense::click()), |ui| {
        let hovered = ui.response().hovered();
        let fill = if hovered { ui.visuals().widgets.inactive.bg_fill } else { theme::CARD };
        let stroke = Stroke::new(1.0, if is_open { theme::ACCENT } else { fill });
        theme::card().fill(fill).stroke(stroke).inner_margin(Margin::symmetric(10, 5)).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.add(Label::new(widgets::strong(&settings.title)).truncate());
            // One line each, so that both kinds of scene are in sight. The tooltip has the rest.
            let about = Label::new(RichText::new(&settings.about).size(12.0).weak());
            ui.add(about.truncate().show_tooltip_when_elided(false));
        });
    });
    card.response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Open {}", settings.title)));
    card.response.on_hover_text(&settings.about).on_hover_cursor(CursorIcon::PointingHand).clicked()
}

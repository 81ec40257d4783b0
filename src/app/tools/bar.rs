//! The strip of tools at the left of the picture, and the options of the one in the hand.

use eframe::egui::{Align2, FontId, Rect, Sense, Ui, UiBuilder, WidgetInfo, vec2};

use super::{Tool, Tools, icons, longest_side};
use crate::app::session::Session;
use crate::app::theme;
use crate::app::units::Dimension;
use crate::app::widgets::{button, check, linear, logarithmic, row};
use crate::frame::Picture;
use crate::scene::Action;
use crate::scene::touch::Choice;
use crate::scene::view::Colouring;

pub(super) const MARGIN: f32 = 6.0;
const BUTTON: eframe::egui::Vec2 = vec2(46.0, 38.0);
/// What the strip takes of the picture.
pub(in crate::app) const WIDTH: f32 = MARGIN + BUTTON.x + 6.0;
const OPTIONS_WIDTH: f32 = 280.0;

impl Tool {
    /// Its name, how it is used, and what more there is to know.
    fn words(self) -> [&'static str; 3] {
        match self {
            Self::Inspect => ["Inspect", "Click a particle or a site.", "Dragging moves the camera."],
            Self::Pull => [
                "Pull",
                "Drag a particle.",
                "A damped spring ties it to the pointer. What you do is booked as work.",
            ],
            Self::Heat => [
                "Heat",
                "Hold or drag to heat.",
                "Velocities under the brush are drawn towards its temperature, which is booked as heat.",
            ],
            Self::Cool => [
                "Cool",
                "Hold or drag to cool.",
                "Velocities under the brush are drawn towards its temperature, which is booked as heat.",
            ],
            Self::Add => [
                "Add",
                "Click to add one, or drag to throw it.",
                "It goes into the nearest gap. A drag of one diameter gives it a speed of 1 σ/τ.",
            ],
            Self::Delete => ["Delete", "Click one, or drag over many.", "Their bonds go with them."],
            Self::Pin => [
                "Pin",
                "Click one, or drag over many.",
                "Pinned particles turn grey and stay put, and still push the others.",
            ],
            Self::Reverse => [
                "Reverse",
                "Turn every velocity round, now.",
                "Without friction or noise the particles retrace their paths, until rounding errors have grown.",
            ],
            Self::Fill => [
                "Fill",
                "Drag over what is to be filled.",
                "The tab Build has the species, its state and the shape to draw.",
            ],
            Self::Select => [
                "Select",
                "Click one, or drag a frame round many.",
                "Ctrl adds more. Drag them to move them; the tab Build deletes, pins and groups them.",
            ],
            Self::Melt => [
                "Melt",
                "Paint a patch, and let go.",
                "It stays molten while you hold the button. Then order returns in domains, with defects where they meet.",
            ],
        }
    }
}

/// A card over the picture, which keeps the mouse from what is under it.
pub(super) fn card(ui: &mut Ui, name: &str, room: Rect, margin: i8, contents: impl FnOnce(&mut Ui)) -> Rect {
    let builder = UiBuilder::new().id_salt(name).max_rect(room).sense(Sense::CLICK | Sense::DRAG);
    let mut ui = ui.new_child(builder);
    theme::card(&ui).inner_margin(margin).show(&mut ui, contents).response.rect
}

impl Tools {
    /// Returns what the tool's options cover.
    pub(super) fn show_bar(&mut self, ui: &mut Ui, area: Rect, session: &mut Session) -> Rect {
        let room = area.shrink(MARGIN);
        let strip = card(ui, "tools", room, 2, |ui| {
            let tools = Tool::all_for(&session.status);
            let height = BUTTON.y.min((room.height() - 6.0) / tools.len() as f32);
            ui.spacing_mut().item_spacing.y = 0.0;
            for (place, &tool) in tools.iter().enumerate() {
                if self.tool_button(ui, tool, place, height) {
                    self.choose(place, session);
                }
            }
        });
        if self.tool == Tool::Inspect {
            return Rect::NOTHING;
        }
        let room =
            Rect::from_min_size(strip.right_top() + vec2(4.0, 0.0), vec2(OPTIONS_WIDTH, room.height()));
        card(ui, "tool's options", room, 8, |ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            ui.weak(self.tool.words()[1]);
            self.options(ui, session);
        })
    }

    fn tool_button(&self, ui: &mut Ui, tool: Tool, place: usize, height: f32) -> bool {
        let ([name, how, more], chosen) = (tool.words(), tool == self.tool);
        let (rect, response) = ui.allocate_exact_size(vec2(BUTTON.x, height), Sense::CLICK);
        response.widget_info(|| {
            WidgetInfo::selected(eframe::egui::accesskit::Role::Button, true, chosen, format!("{name} tool"))
        });
        let visuals = ui.style().interact_selectable(&response, chosen);
        if chosen || response.hovered() {
            ui.painter().rect_filled(rect, 4.0, visuals.weak_bg_fill);
        }
        let ink = visuals.fg_stroke.color;
        icons::paint(ui.painter(), tool, rect.center() - vec2(0.0, 6.0), ink);
        let foot = rect.center_bottom() - vec2(0.0, 2.0);
        ui.painter().text(foot, Align2::CENTER_BOTTOM, name, FontId::proportional(10.5), ink);
        response.on_hover_text(format!("{name} ({})\n{how} {more}", (place + 1) % 10)).clicked()
    }

    fn options(&mut self, ui: &mut Ui, session: &mut Session) {
        let frame = session.status.frame.clone();
        if self.has_brush() {
            let (mut radius, span) =
                (self.radius(&frame), logarithmic(0.5, (0.5 * longest_side(&frame)).max(1.0)).unscaled());
            let tip = "Of the ball that the brush acts on, hidden particles too. The keys [ and ] change it";
            if row("Brush radius", tip).unit(Dimension::Length).slider(ui, &mut radius, span) {
                self.radius = Some(radius.max(0.1));
            }
        }
        let Picture::Particles(picture) = &*frame.picture else {
            let tip = "After a stroke, take one step per frame. The pace is in the top bar";
            check(ui, "Then watch in slow motion", tip, &mut self.slow_motion);
            return;
        };
        match self.tool {
            Tool::Pull => {
                let tip = "In ε/σ². The force grows up to a stretch of three diameters";
                let span = logarithmic(2.0, 300.0);
                row("Stiffness", tip).unit(Dimension::Stiffness).reduced_slider(
                    ui,
                    &mut self.stiffness,
                    span,
                );
                if picture.held.spring.is_some()
                    && self.press.is_none()
                    && button(ui, "Let go", "Take the spring away")
                {
                    session.act(Action::Release);
                }
            }
            Tool::Heat | Tool::Cool => {
                let (temperature, span) = match self.tool {
                    Tool::Heat => (&mut self.hot, logarithmic(0.5, 20.0)),
                    _ => (&mut self.cold, linear(0.0, 1.0)),
                };
                let tip = "What the brush takes particles to, in ε/k. A thermostat will undo it";
                row("To temperature", tip).unit(Dimension::Temperature).reduced_slider(ui, temperature, span);
                if session.draft.view.colour != Colouring::Speed
                    && button(ui, "Colour by speed", "Shows where it is hot")
                {
                    session.draft.view.colour = Colouring::Speed;
                    session.draft.view.values = None;
                }
            }
            Tool::Add if picture.types > 1 => {
                super::species_menu(
                    ui,
                    row("Species to add", "The tab Build makes others"),
                    &mut self.kind,
                    picture,
                );
            }
            Tool::Pin => {
                let ways = [(false, "Pin"), (true, "Unpin")];
                row("Particles", "A rigid molecule is pinned whole").switch(ui, &mut self.unpins, &ways);
                if picture.held.any_pinned && button(ui, "Unpin all", "They start from rest") {
                    session.act(Action::Unpin(Choice::default()));
                }
            }
            _ => {}
        }
        if !session.status.playing && matches!(self.tool, Tool::Pull | Tool::Heat | Tool::Cool) {
            ui.colored_label(theme::of(ui).warning, "Paused: play to see what it does.");
        }
    }
}

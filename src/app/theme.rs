//! The window's look.

use eframe::egui::{Color32, Context, FontId, Frame, Margin, Stroke, TextStyle, Theme, vec2};

use crate::render::style;

pub(super) const ACCENT: Color32 = Color32::from_rgb(86, 166, 255);
pub(super) const CARD: Color32 = Color32::from_rgb(33, 39, 52);
pub(super) const WARNING: Color32 = Color32::from_rgb(255, 190, 92);
pub(super) const FAILURE: Color32 = Color32::from_rgb(255, 118, 118);
pub(super) const GOOD: Color32 = Color32::from_rgb(120, 220, 150);
pub(super) const FAINT: Color32 = Color32::from_rgb(148, 158, 177);
pub(super) const GRID: Color32 = Color32::from_rgb(36, 42, 56);
/// For the lines of a plot, in order.
pub(super) const SERIES: [Color32; 5] =
    [ACCENT, WARNING, GOOD, Color32::from_rgb(226, 140, 232), Color32::from_rgb(190, 196, 208)];

const PANEL: Color32 = Color32::from_rgb(22, 26, 36);
const LINE: Color32 = Color32::from_rgb(44, 51, 67);

pub(super) fn install(context: &Context) {
    style::install_fonts(context);
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        style.text_styles.extend([
            (TextStyle::Small, FontId::proportional(11.0)),
            (TextStyle::Body, FontId::proportional(13.0)),
            (TextStyle::Button, FontId::proportional(13.0)),
            (TextStyle::Heading, FontId::proportional(15.0)),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ]);
        style.interaction.selectable_labels = false;
        let spacing = &mut style.spacing;
        spacing.item_spacing = vec2(6.0, 6.0);
        spacing.button_padding = vec2(8.0, 3.0);
        spacing.interact_size.y = 22.0;
        spacing.slider_rail_height = 4.0;
        spacing.tooltip_width = 340.0;
        spacing.combo_height = 480.0;
        spacing.window_margin = Margin::same(12);
        spacing.scroll.floating_allocated_width = 8.0;
        spacing.scroll.dormant_handle_opacity = 0.4;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (PANEL, PANEL);
        visuals.window_stroke = Stroke::new(1.0, LINE);
        visuals.extreme_bg_color = style::BACKGROUND;
        visuals.weak_text_color = Some(FAINT);
        visuals.selection.bg_fill = Color32::from_rgb(44, 104, 184);
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.slider_trailing_fill = true;
        visuals.indent_has_left_vline = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = LINE;
        widgets.noninteractive.fg_stroke.color = style::TEXT;
        widgets.inactive.fg_stroke.color = style::TEXT;
        for (widget, fill) in [
            (&mut widgets.inactive, LINE),
            (&mut widgets.open, LINE),
            (&mut widgets.hovered, Color32::from_rgb(60, 70, 92)),
            (&mut widgets.active, Color32::from_rgb(70, 84, 112)),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.corner_radius) = (fill, fill, 4.into());
        }
    });
}

pub(super) fn bar() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(12, 6))
}

pub(super) fn side_panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin { left: 12, right: 6, top: 8, bottom: 4 })
}

pub(super) fn card() -> Frame {
    Frame::new().fill(CARD).corner_radius(6).inner_margin(10)
}

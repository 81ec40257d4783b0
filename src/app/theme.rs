//! The window's look, dark and light.

use eframe::egui::{
    Color32, Context, FontId, Frame, Margin, Stroke, Style, TextStyle, Theme, Ui, Visuals, vec2,
};

use crate::render::style;

pub(super) struct Colours {
    pub text: Color32,
    pub faint: Color32,
    pub accent: Color32,
    pub warning: Color32,
    pub failure: Color32,
    pub good: Color32,
    /// For the lines of a plot, in order. They stay apart for colour-blind viewers.
    pub series: [Color32; 5],
    /// Of the picture, the plots and text fields.
    pub background: Color32,
    pub card: Color32,
    pub grid: Color32,
    panel: Color32,
    /// A control at rest, under the pointer, pressed, and chosen.
    controls: [Color32; 4],
    on_chosen: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

const DARK: Colours = Colours {
    text: style::TEXT,
    faint: rgb(0x949eb1),
    accent: rgb(0x56a6ff),
    warning: rgb(0xffbe5c),
    failure: rgb(0xff7676),
    good: rgb(0x78dc96),
    series: [rgb(0x56a6ff), rgb(0xffb030), rgb(0x9ff0d0), rgb(0xd8689c), rgb(0xf4f4ff)],
    background: style::BACKGROUND,
    card: rgb(0x212734),
    grid: rgb(0x242a38),
    panel: rgb(0x161a24),
    controls: [rgb(0x2c3343), rgb(0x3c465c), rgb(0x465470), rgb(0x2c68b8)],
    on_chosen: Color32::WHITE,
};

const LIGHT: Colours = Colours {
    text: rgb(0x1c222e),
    faint: rgb(0x566074),
    accent: rgb(0x0b5fc4),
    warning: rgb(0x9a5400),
    failure: rgb(0xbc2430),
    good: rgb(0x0f7440),
    series: [rgb(0x0b5fc4), rgb(0xb85c00), rgb(0x008573), rgb(0x7c1450), rgb(0x1c1c1c)],
    background: rgb(0xfafbfd),
    card: Color32::WHITE,
    grid: rgb(0xdfe3eb),
    panel: rgb(0xeef1f6),
    controls: [rgb(0xd6dce7), rgb(0xc4cddd), rgb(0xb2bed4), rgb(0xa3c9fa)],
    on_chosen: rgb(0x082448),
};

pub(super) fn of(ui: &Ui) -> &'static Colours {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

pub(super) fn install(context: &Context) {
    style::install_fonts(context);
    for (theme, colours) in [(Theme::Dark, &DARK), (Theme::Light, &LIGHT)] {
        context.style_mut_of(theme, |style| {
            measures(style);
            paint(&mut style.visuals, colours);
        });
    }
    context.set_theme(Theme::Dark);
    // A click is timed by the frames that see it, and one slow picture between them must not lose it.
    context.options_mut(|options| options.input_options.max_click_duration = 10.0);
}

pub(super) fn toggle(context: &Context) {
    context.set_theme(if context.theme() == Theme::Dark { Theme::Light } else { Theme::Dark });
}

fn measures(style: &mut Style) {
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
}

fn paint(visuals: &mut Visuals, colours: &Colours) {
    let [resting, hovered, pressed, chosen] = colours.controls;
    visuals.panel_fill = colours.panel;
    visuals.window_fill = colours.panel;
    visuals.window_stroke = Stroke::new(1.0, resting);
    visuals.extreme_bg_color = colours.background;
    visuals.weak_text_color = Some(colours.faint);
    visuals.selection.bg_fill = chosen;
    visuals.selection.stroke.color = colours.on_chosen;
    visuals.slider_trailing_fill = true;
    visuals.indent_has_left_vline = false;
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke.color = resting;
    widgets.noninteractive.fg_stroke.color = colours.text;
    widgets.inactive.fg_stroke.color = colours.text;
    for (widget, fill) in [
        (&mut widgets.inactive, resting),
        (&mut widgets.open, resting),
        (&mut widgets.hovered, hovered),
        (&mut widgets.active, pressed),
    ] {
        widget.bg_fill = fill;
        widget.weak_bg_fill = fill;
        widget.corner_radius = 4.into();
    }
}

pub(super) fn bar(ui: &Ui) -> Frame {
    Frame::new().fill(of(ui).panel).inner_margin(Margin::symmetric(12, 6))
}

pub(super) fn side_panel(ui: &Ui) -> Frame {
    Frame::new().fill(of(ui).panel).inner_margin(Margin { left: 12, right: 6, top: 8, bottom: 4 })
}

pub(super) fn card(ui: &Ui) -> Frame {
    Frame::new().fill(of(ui).card).stroke(Stroke::new(1.0, of(ui).grid)).corner_radius(6).inner_margin(10)
}

#[cfg(test)]
mod tests {
    use eframe::egui::Rgba;
    use glam::{Mat3, Vec3};

    use super::*;

    fn linear(colour: Color32) -> Vec3 {
        Vec3::from_slice(&Rgba::from(colour).to_array())
    }

    #[test]
    fn text_has_the_contrast_that_wcag_asks_for() {
        let luminance = |colour| linear(colour).dot(Vec3::new(0.2126, 0.7152, 0.0722)) + 0.05;
        let contrast = |a, b| (luminance(a) / luminance(b)).max(luminance(b) / luminance(a));
        for colours in [DARK, LIGHT] {
            let Colours { text, faint, accent, warning, failure, good, .. } = colours;
            for ground in [colours.panel, colours.card, colours.background] {
                for ink in [text, faint, accent, warning, failure, good] {
                    assert!(contrast(ink, ground) >= 4.5, "{ink:?} on {ground:?}");
                }
                assert!(colours.series.iter().all(|&line| contrast(line, ground) >= 3.0));
            }
            assert!(contrast(colours.on_chosen, colours.controls[3]) >= 4.5);
        }
    }

    #[test]
    fn the_lines_of_a_plot_stay_apart_without_red_or_green_cones() {
        // Viénot, Brettel and Mollon's projections of linear RGB, row by row.
        let protanopia = [[0.1124, 0.8876, 0.0], [0.1124, 0.8876, 0.0], [0.004, -0.004, 1.0]];
        let deuteranopia = [[0.2928, 0.7072, 0.0], [0.2928, 0.7072, 0.0], [-0.0223, 0.0223, 1.0]];
        for (rows, colours) in
            [protanopia, deuteranopia].iter().flat_map(|rows| [(rows, DARK), (rows, LIGHT)])
        {
            let eye = Mat3::from_cols_array_2d(rows).transpose();
            let seen = colours.series.map(|colour| (eye * linear(colour)).max(Vec3::ZERO).powf(1.0 / 2.2));
            for (index, first) in seen.iter().enumerate() {
                for second in &seen[..index] {
                    assert!(first.distance(*second) > 0.15, "{first} and {second}");
                }
            }
        }
    }
}

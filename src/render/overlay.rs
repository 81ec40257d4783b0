//! What lies flat on a picture: the colour bar or key, the guides, and the axes.

use std::f32::consts::TAU;

use eframe::egui::{self, Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Shape, Stroke, pos2, vec2};
use glam::{Mat3, Vec2, Vec3};

use super::colours::{AXIS_COLOURS, AXIS_COLOURS_ON_LIGHT, PALETTE_LENGTH, WordBar, round_step};
use super::footer::{Footer, MARGIN, backdrop, font};
use super::style::Theme;
use super::{Camera, Colour, Renderer, guides};

const ROW: f32 = 18.0;
/// The width of a colour bar with its labels, and the most height of what lies in the footer.
const BAR: egui::Vec2 = vec2(216.0, 3.0 * ROW);
const DIAL_RADIUS: f32 = 0.5 * BAR.y;
/// The margin below the box, in points, that keeps it clear of the footer.
pub(crate) const FOOTER: f32 = 48.0;

/// Explains the frame that `renderer` has loaded, which is shown in `area`, but for so much of its left side as is
/// `covered`. The quantity on a colour bar is shown times `factor`, in the unit `symbol`, and the scale bar
/// likewise if it is given a unit of `length`.
pub(crate) fn paint_overlay(
    painter: &Painter,
    (area, covered): (Rect, f32),
    renderer: &Renderer,
    camera: &Camera,
    (symbol, factor): (&str, f32),
    length: Option<(&str, f32)>,
) {
    let clear = area.with_min_x(area.left() + covered);
    let (legend, theme, mut footer) = (&renderer.legend, renderer.theme, Footer::new(clear));
    if let Some((quantity, ends)) = &legend.bar {
        let title = if symbol.is_empty() { quantity.to_owned() } else { format!("{quantity} in {symbol}") };
        bar(painter, theme, footer.place(BAR), &title, ends.map(|end| end * factor), &legend.palette);
    }
    if let Some(WordBar { title, words, palette }) = &legend.word_bar {
        let corner = footer.place(BAR);
        let strip = strip(painter, theme, corner, title, palette);
        for (word, anchor) in words.iter().zip([Align2::LEFT_TOP, Align2::CENTER_TOP, Align2::RIGHT_TOP]) {
            let place = anchor.pos_in_rect(&strip) + vec2(0.0, strip.height() + 4.0);
            painter.text(place, anchor, word, FontId::proportional(11.0), theme.text());
        }
    }
    if !legend.key.is_empty() {
        key(painter, theme, &mut footer, &legend.key, &legend.tally);
    }
    if !legend.dial.is_empty() {
        let radii = egui::Vec2::splat(DIAL_RADIUS);
        dial(painter, theme, footer.place(2.0 * radii) - radii, &legend.dial);
    }
    let origin = clear.left_bottom() + vec2(MARGIN + 28.0, -MARGIN - 28.0);
    let mut to_screen = camera.axes(&renderer.bounds).transpose();
    if let Some([right, up]) = legend.flat_axes {
        let [right, up] = [right, up].map(|axis| Vec3::AXES[axis]);
        to_screen = Mat3::from_cols(right, up, right.cross(up)).transpose();
    }
    for &(name, direction) in &renderer.guides.fields {
        guides::field(painter, theme, &mut footer, name, to_screen * direction);
    }
    if let Some(own) = renderer.guides.scale_bar {
        let (unit, factor) = length.unwrap_or(own);
        let per_point = camera.length_per_point(&renderer.bounds, Vec2::new(area.width(), area.height()));
        guides::scale_bar(
            painter,
            theme,
            &mut footer,
            per_point * factor,
            unit,
            renderer.bounds.is_parallel(),
        );
    }
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let arm = vec2(to_screen.col(axis).x, -to_screen.col(axis).y) * 22.0;
        // In a narrow picture the colour bar has their place.
        if arm.length() > 3.0 && clear.width() > 320.0 {
            let colour = solid(theme.pick(AXIS_COLOURS, AXIS_COLOURS_ON_LIGHT)[axis]);
            painter.line_segment([origin, origin + arm], Stroke::new(1.6, colour));
            painter.text(origin + arm + arm.normalized() * 8.0, Align2::CENTER_CENTER, name, font(), colour);
        }
    }
}

fn dial(painter: &Painter, theme: Theme, middle: Pos2, directions: &[(Vec2, Colour)]) {
    backdrop(painter, theme, Rect::from_center_size(middle, egui::Vec2::splat(2.0 * DIAL_RADIUS)));
    painter.circle_stroke(middle, DIAL_RADIUS, Stroke::new(1.0, Color32::from_gray(90)));
    for (direction, colour) in directions {
        let arm = vec2(direction.x, -direction.y) * (DIAL_RADIUS - 4.0);
        painter.line_segment([middle - arm, middle + arm], Stroke::new(2.2, solid(*colour)));
    }
}

/// A colour bar without its labels. Returns where the colours are.
fn strip(painter: &Painter, theme: Theme, corner: Pos2, quantity: &str, palette: &[Colour]) -> Rect {
    let strip = Rect::from_min_max(corner - vec2(BAR.x - 10.0, 26.0), corner - vec2(10.0, 16.0));
    backdrop(painter, theme, strip.expand2(vec2(10.0, 17.0)));
    painter.text(strip.left_top() - vec2(0.0, 4.0), Align2::LEFT_BOTTOM, quantity, font(), theme.text());
    let mut mesh = Mesh::default();
    for (index, &colour) in (0..).zip(palette) {
        let x = strip.left() + strip.width() * index as f32 / (PALETTE_LENGTH - 1) as f32;
        mesh.colored_vertex(pos2(x, strip.top()), solid(colour));
        mesh.colored_vertex(pos2(x, strip.bottom()), solid(colour));
        if index > 0 {
            mesh.add_triangle(2 * index - 2, 2 * index - 1, 2 * index);
            mesh.add_triangle(2 * index - 1, 2 * index, 2 * index + 1);
        }
    }
    painter.add(mesh);
    strip
}

fn bar(
    painter: &Painter,
    theme: Theme,
    corner: Pos2,
    quantity: &str,
    [low, high]: [f32; 2],
    palette: &[Colour],
) {
    let strip = strip(painter, theme, corner, quantity, palette);
    let step = round_step(high - low);
    let decimals = (-step.log10() - 1e-3).ceil().max(0.0) as usize;
    let ticks = ((low / step - 1e-3).ceil() as i32..=(high / step + 1e-3).floor() as i32)
        .map(|tick| tick as f32 * step);
    let labels: Vec<_> = ticks
        .map(|value| (value, if step < 1e4 { format!("{value:.decimals$}") } else { format!("{value:.2e}") }))
        .collect();
    let crowded = labels.iter().map(|(_, label)| label.len() + 1).sum::<usize>() > 28;
    for (value, label) in labels.into_iter().step_by(if crowded { 2 } else { 1 }) {
        let foot = pos2(strip.left() + strip.width() * (value - low) / (high - low), strip.bottom());
        painter.line_segment([foot, foot + vec2(0.0, 3.0)], Stroke::new(1.0, theme.text()));
        let font = FontId::proportional(11.0);
        painter.text(foot + vec2(0.0, 4.0), Align2::CENTER_TOP, label, font, theme.text());
    }
}

/// In columns of three, or longer ones if there are many entries.
fn key(painter: &Painter, theme: Theme, footer: &mut Footer, entries: &[(String, Colour)], tally: &[String]) {
    const GAP: f32 = 26.0;
    let labels: Vec<_> =
        entries.iter().map(|(name, _)| painter.layout_no_wrap(name.clone(), font(), theme.text())).collect();
    let width = labels.iter().map(|label| label.size().x).fold(0.0, f32::max) + ROW;
    // By the count of signs, so that the key holds still as the digits change.
    let width = width + tally.iter().map(|count| 10.0 + 7.2 * count.len() as f32).fold(0.0, f32::max);
    let fitting = (((footer.area.width() + GAP) / (width + GAP)) as usize).max(1);
    let rows = entries.len().div_ceil(entries.len().div_ceil(3).min(fitting));
    let size = vec2(entries.len().div_ceil(rows) as f32 * (width + GAP) - GAP, ROW * rows as f32);
    let area = Rect::from_min_size(footer.place(size) - size, size);
    backdrop(painter, theme, area);
    for (index, (label, (_, colour))) in labels.into_iter().zip(entries).enumerate() {
        let (column, row) = ((index / rows) as f32, (index % rows) as f32);
        let left = area.left_top() + vec2(column * (width + GAP), ROW * (row + 0.5));
        // egui's own small circles show their corners in a large picture.
        let rim = (0..48)
            .map(|turn| left + vec2(6.0, 0.0) + 5.0 * egui::Vec2::angled(turn as f32 * TAU / 48.0))
            .collect();
        painter.add(match colour {
            [.., 0] => Shape::closed_line(rim, Stroke::new(1.0, theme.text())),
            _ => Shape::convex_polygon(rim, solid(*colour), Stroke::NONE),
        });
        if let Some(count) = tally.get(index) {
            painter.text(left + vec2(width, 0.0), Align2::RIGHT_CENTER, count, font(), theme.text());
        }
        painter.galley(left + vec2(ROW, -label.size().y / 2.0), label, theme.text());
    }
}

fn solid([red, green, blue, _]: Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

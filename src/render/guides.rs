//! The guides in a picture's footer: a scale bar, and an arrow for each applied field.

use eframe::egui::{Align2, Painter, Pos2, Rect, Shape, Stroke, Vec2, pos2, vec2};
use glam::{DVec3, Vec3};

use super::Bounds;
use super::footer::{Footer, backdrop, font};
use super::style::Theme;
use crate::base::units::Dimension;
use crate::frame::Frame;
use crate::scene::nematic::Scales;

/// In points. The bar is the longest of a round length that fits.
const LONGEST_BAR: f32 = 100.0;
const ARROW: f32 = 26.0;

#[derive(Default)]
pub(super) struct Guides {
    /// The model's unit of length, if there is to be a bar.
    pub scale_bar: Option<(&'static str, f32)>,
    /// Each with its direction.
    pub fields: Vec<(&'static str, Vec3)>,
}

impl Guides {
    pub fn of(frame: &Frame, bounds: &Bounds) -> Self {
        let (settings, view) = (&frame.settings, &frame.settings.view);
        let fields = match &settings.nematic {
            Some(keys) => {
                vec![("Electric field", keys.electric.field), ("Magnetic field", keys.magnetic.field)]
            }
            None => {
                let gravity = &settings.simulation_box.gravity;
                vec![("Gravity", std::array::from_fn(|axis| gravity.get(axis).copied().unwrap_or(0.0)))]
            }
        };
        let acting = |(name, field)| Some((name, DVec3::from_array(field).try_normalize()?.as_vec3()));
        let (unit, factor) = match &settings.nematic {
            Some(keys) => keys.scales().map_or(("sites", 1.0), Scales::shown_length),
            None => (settings.units.symbol(Dimension::Length, bounds.flat), 1.0),
        };
        Self {
            scale_bar: view.has_scale_bar(bounds.flat).then_some((unit, factor as f32)),
            fields: fields.into_iter().filter(|_| view.fields).filter_map(acting).collect(),
        }
    }
}

/// The largest of 1, 2 or 5 times a power of ten that is no more than `most`.
fn round_below(most: f32) -> f64 {
    let power = f64::from(most).log10().floor();
    let lengths = [5, 2, 1].map(|digit| format!("{digit}e{power}").parse().unwrap_or(0.0));
    lengths.into_iter().find(|&length| length <= most.into()).unwrap_or(lengths[2])
}

/// A point of the picture spans `per_point` of the `unit`. In perspective it does so at one depth only.
pub(super) fn scale_bar(
    painter: &Painter,
    theme: Theme,
    footer: &mut Footer,
    per_point: f32,
    unit: &str,
    is_exact: bool,
) {
    let length = round_below(LONGEST_BAR * per_point);
    let unit = if length == 1.0 { unit.strip_suffix('s').unwrap_or(unit) } else { unit };
    let number = if (1e-4..1e6).contains(&length) { format!("{length}") } else { format!("{length:e}") };
    let text = format!("{number} {unit}{}", if is_exact { "" } else { " at the centre" });
    let (label, width) = (painter.layout_no_wrap(text, font(), theme.text()), length as f32 / per_point);
    // As wide as the longest bar, so that nothing else moves with the zoom.
    let size = vec2(LONGEST_BAR.max(label.size().x), 26.0);
    let foot = footer.place(size) - vec2(0.5 * size.x, 2.0);
    backdrop(painter, theme, Align2::CENTER_BOTTOM.anchor_size(foot, vec2(width.max(label.size().x), 22.0)));
    painter.rect_filled(Align2::CENTER_BOTTOM.anchor_size(foot, vec2(width, 4.0)), 0.0, theme.text());
    painter.galley(foot - vec2(0.5 * label.size().x, 7.0 + label.size().y), label, theme.text());
}

/// `direction` is right, up and towards the eye. Along the line of sight it is a dot or a cross in a ring.
pub(super) fn field(painter: &Painter, theme: Theme, footer: &mut Footer, name: &str, direction: Vec3) {
    let label = painter.layout_no_wrap(name.to_owned(), font(), theme.text());
    let size = vec2(label.size().x.max(ARROW), ARROW + label.size().y + 2.0);
    let area = Rect::from_min_size(footer.place(size) - size, size);
    backdrop(painter, theme, area);
    let (middle, stroke) = (pos2(area.center().x, area.top() + 0.5 * ARROW), Stroke::new(2.2, theme.text()));
    painter.galley(area.center_bottom() - label.size() * vec2(0.5, 1.0), label, theme.text());
    let across = vec2(direction.x, -direction.y);
    if across.length() > 0.25 {
        let (tip, back) = (
            middle + 0.5 * ARROW * across.normalized() * across.length().max(0.6),
            -9.0 * across.normalized(),
        );
        painter.line_segment([middle - (tip - middle), tip + back], stroke);
        let head: Vec<Pos2> = vec![tip, tip + back + 0.55 * back.rot90(), tip + back - 0.55 * back.rot90()];
        painter.add(Shape::convex_polygon(head, stroke.color, Stroke::NONE));
        return;
    }
    painter.circle_stroke(middle, 10.0, stroke);
    if direction.z > 0.0 {
        painter.circle_filled(middle, 3.0, stroke.color);
    } else {
        for arm in [Vec2::splat(6.5), vec2(6.5, -6.5)] {
            painter.line_segment([middle - arm, middle + arm], stroke);
        }
    }
}

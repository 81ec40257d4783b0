//! The panels' building blocks. A control is a row of a label and its inputs; the label carries
//! the tooltip, and names the inputs for screen readers and tests.
//!
//! No control touches its value until the user does, so showing a panel sends no command.

use std::ops::RangeInclusive;

use eframe::egui::emath::Numeric;
use eframe::egui::{
    Align, Button, CollapsingHeader, Color32, ComboBox, Context, DragValue, Frame, Id, Key, Label, Layout,
    Modal, ModalResponse, Rect, Response, RichText, Slider, SliderClamping, Stroke, TextEdit, TextStyle, Ui,
    UiBuilder, vec2,
};

use super::symbols::explained;
use super::theme;
pub(super) use super::units::short;
use super::units::{Dimension, Unit, Units};
use crate::render::style;

const LABEL_WIDTH: f32 = 104.0;
const NUMBER_WIDTH: f32 = 62.0;
/// What a physical unit adds to the width of a number.
const SYMBOL_WIDTH: f32 = 38.0;
const REFUSAL: &str = "refusal of a control";

/// The reach of a slider, in reduced units. A typed value may lie beyond it, up to its limits.
#[derive(Clone)]
pub(super) struct Span {
    range: RangeInclusive<f64>,
    logarithmic: bool,
    is_reduced: bool,
    limits: Option<(RangeInclusive<f64>, &'static str)>,
}

impl Span {
    /// For ends that are in the scene's units already.
    pub fn unscaled(self) -> Self {
        Self { is_reduced: false, ..self }
    }

    /// Refuses a value that would wreck the state, for this reason.
    pub fn within(self, limits: RangeInclusive<f64>, reason: &'static str) -> Self {
        Self { limits: Some((limits, reason)), ..self }
    }
}

/// Why a control has just refused a value.
pub(super) fn take_refusal(ui: &Ui) -> Option<String> {
    ui.data_mut(|data| data.remove_temp(Id::unique(REFUSAL)))
}

pub(super) fn linear(from: f64, to: f64) -> Span {
    Span { range: from..=to, logarithmic: false, is_reduced: true, limits: None }
}

pub(super) fn logarithmic(from: f64, to: f64) -> Span {
    Span { range: from..=to, logarithmic: true, is_reduced: true, limits: None }
}

/// A control's label and tooltip.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    label: &'a str,
    tip: &'a str,
    quantity: Option<Dimension>,
    is_of_readings: bool,
}

pub(super) fn row<'a>(label: &'a str, tip: &'a str) -> Row<'a> {
    Row { label, tip, quantity: None, is_of_readings: false }
}

impl Row<'_> {
    /// Its numbers follow the unit switch, and its tooltips give them in both units.
    pub fn unit(self, quantity: impl Into<Option<Dimension>>) -> Self {
        Self { quantity: quantity.into(), ..self }
    }

    /// The same for numbers that are in the units of the readings.
    pub fn unit_of_readings(self, quantity: Option<Dimension>) -> Self {
        Self { quantity, is_of_readings: true, ..self }
    }

    fn number_width(self, ui: &Ui) -> f32 {
        NUMBER_WIDTH + Units::of(ui).converting(self.quantity).map_or(0.0, |_| SYMBOL_WIDTH)
    }

    fn explain(self, response: Response, tip: &str, value: f64) -> Response {
        response.on_hover_ui(|ui| {
            ui.set_max_width(ui.spacing().tooltip_width);
            let units = Units::of(ui);
            ui.label(units.worded(tip, self.quantity, units.unit(self.quantity).symbol));
            if let Some(both) = self.quantity.and_then(|quantity| Units::of(ui).both(quantity, value)) {
                ui.weak(both);
            }
        })
    }

    /// A number to drag, or to click and type. A narrow one leaves its unit to the tooltip.
    fn field<T: Numeric>(self, ui: &mut Ui, value: &mut T, speed: f64, width: f32) -> Response {
        let units = if self.is_of_readings { Units::of(ui).of_readings() } else { Units::of(ui) };
        let unit = units.converting(self.quantity).filter(|_| !T::INTEGRAL).unwrap_or(Unit::NONE);
        let mut edited = *value;
        let mut field =
            DragValue::new(&mut edited).speed(speed).update_while_editing(false).custom_formatter(
                |value, _| if T::INTEGRAL { value.to_string() } else { short(unit.shown(value)) },
            );
        if unit != Unit::NONE {
            field = field.custom_parser(|text| {
                let number = text.trim().trim_end_matches(unit.symbol).trim().replace('−', "-");
                Some(unit.reduced(number.parse().ok()?))
            });
            if width > NUMBER_WIDTH + 0.5 * SYMBOL_WIDTH {
                field = field.suffix(RichText::new(format!(" {}", unit.symbol)).size(11.0));
            }
        }
        // A number that is too long must not widen its row, and so the panel, with every frame.
        let (_, place) = ui.allocate_space(vec2(width, ui.spacing().interact_size.y));
        let mut ui = ui.new_child(UiBuilder::new().max_rect(place));
        ui.spacing_mut().button_padding.x = 2.0;
        let response = ui.add_sized(place.size(), field);
        if response.changed() && edited.to_f64().is_finite() {
            *value = edited;
        }
        response
    }

    /// The label, then any inputs.
    pub fn with<R>(self, ui: &mut Ui, inputs: impl FnOnce(&mut Ui) -> R) -> R {
        let line = |ui: &mut Ui| {
            let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
            ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
                ui.set_min_size(size);
                let label = ui.add(Label::new(self.label).truncate());
                label.on_hover_ui(|ui| {
                    ui.set_max_width(ui.spacing().tooltip_width);
                    let symbol = Units::of(ui).unit(self.quantity).symbol;
                    let worded = |tip: &str| Units::of(ui).worded(tip, self.quantity, self.label);
                    let is_named = self.tip.contains(symbol)
                        || (Units::of(ui).stated().is_some() && worded(self.tip).contains(symbol));
                    let tip =
                        if is_named { self.tip.into() } else { format!("{}\nShown in {symbol}", self.tip) };
                    ui.label(worded(&tip));
                });
            });
            ui.name_inputs(self.label, inputs)
        };
        ui.push_id(self.label, |ui| ui.horizontal(line).inner).inner
    }

    /// Returns whether the user changed the value, as do the other controls.
    pub fn slider<T: Numeric>(self, ui: &mut Ui, value: &mut T, span: Span) -> bool {
        self.with(ui, |ui| {
            ui.spacing_mut().slider_width =
                ui.available_width() - self.number_width(ui) - ui.spacing().item_spacing.x;
            self.bare_slider(ui, value, span)
        })
    }

    /// A slider of the style's width and its number, without the label.
    pub fn bare_slider<T: Numeric>(self, ui: &mut Ui, value: &mut T, span: Span) -> bool {
        let (before, mut slid) = (*value, *value);
        let scale = if span.is_reduced { Units::of(ui).natural(self.quantity) } else { 1.0 };
        let (from, to) = (scale * span.range.start(), scale * span.range.end());
        let speed =
            if span.logarithmic { before.to_f64().abs().max(from) / 100.0 } else { (to - from) / 300.0 };
        let slider = Slider::new(&mut slid, T::from_f64(from)..=T::from_f64(to))
            .logarithmic(span.logarithmic)
            .clamping(SliderClamping::Never)
            .show_value(false);
        if self.explain(ui.add(slider).accessible_name(self.label), self.tip, before.to_f64()).changed() {
            *value = slid;
        }
        let number = self.field(ui, value, speed, self.number_width(ui)).accessible_name(self.label);
        self.explain(number, self.tip, value.to_f64());
        if let Some((limits, reason)) = span.limits {
            // A scene may begin beyond them, and can then come nearer.
            let (low, high) = (limits.start().min(before.to_f64()), limits.end().max(before.to_f64()));
            if !(low..=high).contains(&value.to_f64()) {
                let unit = Units::of(ui).converting(self.quantity).unwrap_or(Unit::NONE);
                let (bound, limit) =
                    if value.to_f64() > high { ("at most", high) } else { ("at least", low) };
                let refusal = format!("{} can be {bound} {} here: {reason}.", self.label, unit.text(limit));
                ui.data_mut(|data| data.insert_temp(Id::unique(REFUSAL), refusal));
                *value = before;
            }
        }
        *value != before
    }

    /// A slider for a value that is kept in reduced units, whatever the scene's.
    pub fn reduced_slider(self, ui: &mut Ui, value: &mut f64, span: Span) {
        let scale = Units::of(ui).natural(self.quantity);
        let mut shown = *value * scale;
        if self.slider(ui, &mut shown, span) {
            *value = shown / scale;
        }
    }

    /// A slider for a key that may be absent, which shows `usual` until it is moved.
    pub fn slider_or(self, ui: &mut Ui, value: &mut Option<f64>, usual: f64, span: Span) {
        let mut shown = value.unwrap_or(usual);
        if self.slider(ui, &mut shown, span) {
            *value = Some(shown);
        }
    }

    /// A box to tick while the key is absent, and a slider from `usual` on once it is not.
    pub fn optional(self, ui: &mut Ui, value: &mut Option<f64>, absent: &str, usual: f64, span: Span) {
        let mut is_absent = value.is_none();
        if check(ui, absent, self.tip, &mut is_absent) {
            *value = (!is_absent).then_some(usual);
        }
        if let Some(value) = value {
            self.slider(ui, value, span);
        }
    }

    /// Numbers side by side, named after the label and their place in `names`.
    pub fn numbers<T: Numeric>(self, ui: &mut Ui, values: &mut [T], names: &[&str], speed: f64) -> bool {
        self.with(ui, |ui| {
            let width = share_of_width(ui, values.len());
            let speed = speed * Units::of(ui).natural(self.quantity);
            let mut changed = false;
            for (value, name) in values.iter_mut().zip(names) {
                let name = format!("{} {name}", self.label);
                let response = self.field(ui, value, speed, width).accessible_name(name.trim());
                changed |= self
                    .explain(response, &format!("{}. {}", name.trim(), self.tip), value.to_f64())
                    .changed();
            }
            changed
        })
    }

    /// One number for each axis.
    pub fn vector<T: Numeric>(self, ui: &mut Ui, values: &mut [T], speed: f64) -> bool {
        self.numbers(ui, values, &["x", "y", "z"], speed)
    }

    pub fn number<T: Numeric>(self, ui: &mut Ui, value: &mut T, speed: f64) -> bool {
        self.numbers(ui, std::slice::from_mut(value), &[""], speed)
    }

    /// A menu of values, each with its name and tooltip.
    pub fn menu<T: Copy + PartialEq>(self, ui: &mut Ui, value: &mut T, choices: &[(T, &str, &str)]) -> bool {
        let before = *value;
        let current = choices.iter().find(|(choice, ..)| *choice == before).map_or("", |(_, name, _)| name);
        self.custom_menu(ui, current, |ui| {
            for (choice, name, tip) in choices {
                ui.selectable_value(value, *choice, *name).on_hover_text(explained(tip, ""));
            }
        });
        *value != before
    }

    pub fn custom_menu(self, ui: &mut Ui, current: &str, items: impl FnOnce(&mut Ui)) {
        self.with(ui, |ui| {
            let menu =
                ComboBox::from_id_salt("menu").width(ui.available_width()).height(f32::INFINITY).truncate();
            let menu = menu.selected_text(current).show_ui(ui, items).response;
            menu.accessible_name(self.label).on_hover_text(self.tip);
        });
    }

    /// A few values side by side, of which one is lit.
    pub fn switch<T: Copy + PartialEq>(self, ui: &mut Ui, value: &mut T, choices: &[(T, &str)]) -> bool {
        let pressed = self.pressed(ui, *value, choices);
        pressed.is_some_and(|choice| std::mem::replace(value, choice) != choice)
    }

    /// The same, but it returns the one that was clicked, which may be the one that is `lit`.
    pub fn pressed<T: Copy + PartialEq>(self, ui: &mut Ui, lit: T, choices: &[(T, &str)]) -> Option<T> {
        let mut pressed = None;
        self.with(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.spacing_mut().button_padding.x = 2.0;
            let size = vec2(share_of_width(ui, choices.len()), ui.spacing().interact_size.y);
            for (choice, name) in choices {
                let button = ui.add_sized(size, Button::new(*name).selected(lit == *choice));
                if button.accessible_name(format!("{} {name}", self.label)).on_hover_text(self.tip).clicked()
                {
                    pressed = Some(*choice);
                }
            }
        });
        pressed
    }

    /// Text that takes effect on Enter or on leaving the field, since half of a formula is an error.
    /// Text that was refused stays in the field to be mended, until the value changes.
    pub fn text(self, ui: &mut Ui, value: &str) -> Option<String> {
        self.with(ui, |ui| {
            let id = ui.make_persistent_id("typed");
            let typed = ui.data(|data| data.get_temp::<(String, String)>(id));
            let mut text = typed.filter(|(base, _)| base == value).map_or(value.to_owned(), |(_, text)| text);
            let colour = if text == value { theme::of(ui).text } else { theme::of(ui).warning };
            // It wraps, so that all of a long formula or path is in sight.
            let field = TextEdit::multiline(&mut text).desired_rows(1).return_key(None);
            let field = ui.add(field.text_color(colour).desired_width(f32::INFINITY));
            let entered = field.has_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            let left = field.accessible_name(self.label).on_hover_text(self.tip).lost_focus() || entered;
            ui.data_mut(|data| data.insert_temp(id, (value.to_owned(), text.clone())));
            (left && text != value).then_some(text)
        })
    }

    /// Text for a key that is absent when it is empty.
    pub fn optional_text<T: From<String> + AsRef<std::ffi::OsStr>>(self, ui: &mut Ui, value: &mut Option<T>) {
        let shown = value.as_ref().map(|value| value.as_ref().to_string_lossy()).unwrap_or_default();
        if let Some(text) = self.text(ui, &shown) {
            *value = (!text.trim().is_empty()).then(|| text.trim().to_owned().into());
        }
    }
}

fn share_of_width(ui: &Ui, parts: usize) -> f32 {
    let gap = ui.spacing().item_spacing.x;
    ((ui.available_width() + gap) / parts as f32 - gap).floor()
}

pub(super) fn check(ui: &mut Ui, label: &str, tip: &str, value: &mut bool) -> bool {
    ui.checkbox(value, label).on_hover_text(tip).changed()
}

pub(super) fn button(ui: &mut Ui, label: &str, tip: &str) -> bool {
    ui.button(label).on_hover_text(tip).clicked()
}

pub(super) fn tabs<T: Copy + PartialEq + std::fmt::Debug>(ui: &mut Ui, value: &mut T, choices: &[T]) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x = 2.0;
        // Each is as wide as its name needs, with an equal share of what is left.
        let (font, ink) = (TextStyle::Button.resolve(ui.style()), Color32::PLACEHOLDER);
        let width =
            |choice: &T| ui.painter().layout_no_wrap(format!("{choice:?}"), font.clone(), ink).size().x;
        let widths: Vec<f32> = choices.iter().map(width).collect();
        let spare =
            share_of_width(ui, choices.len()) - 2.0 - widths.iter().sum::<f32>() / widths.len() as f32;
        for (choice, width) in choices.iter().zip(widths) {
            let size = vec2((width + spare).floor(), 26.0);
            if ui.add_sized(size, Button::new(format!("{choice:?}")).selected(*value == *choice)).clicked() {
                *value = *choice;
            }
        }
    });
    ui.add_space(2.0);
}

/// A part of a panel that starts folded away.
pub(super) fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    fold(ui, title, false, contents);
}

/// One that starts open.
pub(super) fn open_section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    fold(ui, title, true, contents);
}

fn fold(ui: &mut Ui, title: &str, starts_open: bool, contents: impl FnOnce(&mut Ui)) {
    ui.add(eframe::egui::Separator::default().spacing(0.0));
    CollapsingHeader::new(strong(title)).default_open(starts_open).show_unindented(ui, |ui| {
        contents(ui);
        ui.add_space(4.0);
    });
}

/// Controls that belong together, such as those of one type of bond.
pub(super) fn group(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    ui.add_space(2.0);
    ui.label(caption(ui, title));
    ui.push_id(title, contents);
}

pub(super) fn caption(ui: &Ui, text: &str) -> RichText {
    RichText::new(text).font(style::bold(12.0)).color(theme::of(ui).accent)
}

pub(super) fn strong(text: &str) -> RichText {
    RichText::new(text).font(style::bold(13.0))
}

pub(super) fn card(
    ui: &mut Ui,
    title: &str,
    colour: Color32,
    text: &str,
    more: impl FnOnce(&mut Ui),
) -> Rect {
    let card = theme::card(ui).stroke(Stroke::new(1.0, colour)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.label(strong(title).color(colour));
        if !text.is_empty() {
            ui.add(Label::new(as_sentence(text)).wrap());
        }
        more(ui);
    });
    card.response.rect
}

/// Errors begin in lower case, to follow `error:`. A key or a path in front keeps its spelling.
pub(super) fn as_sentence(text: &str) -> String {
    match text.split_once(' ') {
        Some((word, _)) if !word.is_empty() && word.bytes().all(|letter| letter.is_ascii_lowercase()) => {
            text[..1].to_uppercase() + &text[1..]
        }
        _ => text.to_owned(),
    }
}

/// A dialog that keeps the mouse from the rest of the window.
pub(super) fn dialog<R>(
    context: &Context,
    title: &str,
    width: f32,
    contents: impl FnOnce(&mut Ui) -> R,
) -> ModalResponse<R> {
    let frame = Frame::window(&context.global_style()).inner_margin(16);
    Modal::new(Id::unique(title)).frame(frame).show(context, |ui| {
        ui.set_width((context.content_rect().width() - 60.0).min(width));
        ui.label(RichText::new(title).font(style::bold(17.0)));
        contents(ui)
    })
}

/// A line that is laid out from the right.
pub(super) fn from_right<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), contents).inner).inner
}

/// `1,048,576`
pub(super) fn counted(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

//! One plot enlarged, with all its controls.

use eframe::egui::{Button, ComboBox, Label, PointerButton, Pos2, RichText, ScrollArea, Ui, vec2};

use super::drawing::{self, Drawn};
use super::figure::{self, Axis, Figure};
use super::source::Source;
use super::{names, usual};
use crate::app::widgets::{button, check, group, logarithmic, row};
use crate::scene::plot::{Fit, Line, MOST_LINES, MOST_SMOOTHED, Plot};

const CONTROLS_WIDTH: f32 = 280.0;

const FITS: [(Option<Fit>, &str, &str); 7] = [
    (None, "None", "Only the points"),
    (Some(Fit::Mean), "Average", "The mean, with an error that heeds the correlation between samples"),
    (Some(Fit::Line), "Line", "a x + b"),
    (Some(Fit::Parabola), "Parabola", "a x² + b x + c"),
    (Some(Fit::Exponential), "Exponential", "a exp(x / b)"),
    (Some(Fit::Power), "Power law", "a xⁿ"),
    (Some(Fit::Integral), "Integral", "The area under the line, or within a loop: the work in a p-V diagram"),
];

/// Returns whether the plot is to be removed, or put back as it was if it `is_usual`.
pub(super) fn show(ui: &mut Ui, plot: &mut Plot, source: &Source, is_usual: bool) -> bool {
    let (figure, size) = (Figure::new(ui, plot, source), ui.available_size());
    let column = |ui: &mut Ui, width: f32, contents: &mut dyn FnMut(&mut Ui)| {
        ui.vertical(|ui| {
            ui.set_width(width);
            ui.set_height(size.y);
            contents(ui);
        });
    };
    let mut is_removed = false;
    ui.horizontal_top(|ui| {
        column(ui, (size.x - CONTROLS_WIDTH - 14.0).max(160.0), &mut |ui| match &figure {
            Ok(figure) => picture(ui, plot, figure),
            Err(why) => _ = ui.weak(why),
        });
        ui.add_space(6.0);
        column(ui, CONTROLS_WIDTH, &mut |ui| {
            ui.horizontal(|ui| {
                clearing(ui, plot, source);
                is_removed = match is_usual {
                    true => button(ui, "As it was", "Take back all your changes to this plot"),
                    false => button(ui, "Remove this plot", "Undo brings it back"),
                };
            });
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                group(ui, "What", |ui| what(ui, plot, source));
                group(ui, "Compare", |ui| compare(ui, plot, figure.as_ref().ok(), source));
                group(ui, "Look", |ui| look(ui, plot, figure.as_ref().ok()));
            });
        });
    });
    is_removed
}

fn picture(ui: &mut Ui, plot: &mut Plot, figure: &Figure) {
    ui.spacing_mut().item_spacing.y = 3.0;
    super::axes::key(ui, &drawing::key(figure));
    // The notes lie below the plot, which takes what they left in the last frame.
    let id = ui.make_persistent_id("notes");
    let below = ui.data(|data| data.get_temp(id)).unwrap_or(20.0);
    let drawn = drawing::draw(
        ui,
        figure,
        plot.fit.and(plot.fit_range),
        (ui.available_height() - below).max(120.0),
        true,
    );
    steer(ui, plot, figure, &drawn);
    let notes = ui.scope(|ui| {
        drawing::notes(ui, figure);
        let drag =
            if plot.fit.is_some() { "Drag over the range to fit, right-drag pans" } else { "Drag pans" };
        let hint = format!("{drag}. The wheel zooms, with Shift up and down. Double click shows all.");
        ui.add(Label::new(RichText::new(hint).size(11.0).weak()).wrap());
    });
    ui.data_mut(|data| data.insert_temp(id, notes.response.rect.height() + 6.0));
}

/// While x only rises, the height follows the values unless it has been set.
fn steer(ui: &Ui, plot: &mut Plot, figure: &Figure, Drawn { response, transform }: &Drawn) {
    let place = |position: Pos2| {
        let point = transform.value_from_position(position);
        [point.x, point.y]
    };
    let (is_tied, origin) = (!figure.is_function, ui.input(|input| input.pointer.press_origin()));
    if response.double_clicked() {
        plot.x_range = None;
        plot.y_range = None;
    } else if plot.fit.is_some() && response.dragged_by(PointerButton::Primary) {
        if let Some((from, to)) = origin.zip(response.interact_pointer_pos()) {
            let [from, to] = [from, to].map(|end| place(end)[0]);
            plot.fit_range = figure.x.to_state([from.min(to), from.max(to)]).or(plot.fit_range);
        }
    } else if response.dragged() && response.drag_delta() != vec2(0.0, 0.0) {
        let shift = response.drag_delta();
        let [per_x, per_y] = transform.dvalue_dpos();
        plot.x_range =
            figure.x.to_state(figure.x.ends.map(|end| end - per_x * f64::from(shift.x))).or(plot.x_range);
        if is_tied || plot.y_range.is_some() {
            plot.y_range =
                figure.y.to_state(figure.y.ends.map(|end| end - per_y * f64::from(shift.y))).or(plot.y_range);
        }
    } else if let Some(pointer) = response.hover_pos() {
        // Shift turns the wheel sideways.
        let (wheel, pinch) = ui.input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
        let turns = [wheel.y, wheel.x + if is_tied { wheel.y } else { 0.0 }];
        let axes = [(&figure.x, &mut plot.x_range), (&figure.y, &mut plot.y_range)];
        for (((axis, range), turn), middle) in axes.into_iter().zip(turns).zip(place(pointer)) {
            let factor = f64::from((-turn / 200.0).exp() / pinch);
            if factor != 1.0 {
                *range = axis.to_state(axis.ends.map(|end| middle + factor * (end - middle))).or(*range);
            }
        }
    }
}

/// The names that a plot's lines can be.
fn choices(plot: &Plot, source: &Source) -> Vec<String> {
    match plot.curve.as_ref().and_then(|name| source.curve(name)) {
        Some(curve) => {
            [curve.x_name.as_str()].into_iter().chain(usual::series_of(curve)).map(String::from).collect()
        }
        None => {
            let names = source.readings.iter().map(|(name, _)| name.clone());
            let mut names: Vec<_> =
                names.filter(|name| !name.starts_with("twin_") || name == "twin_distance").collect();
            let first = ["temperature", "pressure", "volume", "density"];
            names.sort_by_key(|name| (first.iter().take_while(|own| *own != name).count(), name.clone()));
            let sliders = source.status.frame.settings.lesson.iter().flat_map(|lesson| &lesson.sliders);
            names.extend(sliders.map(|slider| slider.key.clone()));
            names
        }
    }
}

/// A menu of `choices`, and the one that was clicked.
fn pick(
    ui: &mut Ui,
    label: &str,
    current: &str,
    width: f32,
    choices: &[String],
    source: &Source,
) -> Option<String> {
    let current = current.rsplit('=').next().unwrap_or(current).trim();
    let words = |text: &str| names::capitalised(&figure::words_for(text, source));
    let menu = ComboBox::from_id_salt(label).width(width).truncate();
    let menu = menu.selected_text(if current.is_empty() { "Choose…".into() } else { words(current) });
    let shown = menu.show_ui(ui, |ui| {
        let item = |name: &&String| {
            ui.selectable_label(current == *name, words(name)).on_hover_text(*name).clicked()
        };
        choices.iter().filter(item).last().cloned()
    });
    shown.response.accessible_name(label);
    shown.inner.flatten()
}

fn forget_ranges(plot: &mut Plot) {
    plot.x_range = None;
    plot.y_range = None;
    plot.fit_range = None;
}

fn what(ui: &mut Ui, plot: &mut Plot, source: &Source) {
    const READINGS: &str = "Readings over the run";
    let curve_words = |name: &str| names::capitalised(&names::spoken(name, &source.status.frame.settings));
    let current = plot.curve.as_deref().map_or(READINGS.into(), curve_words);
    let before = plot.curve.clone();
    row("Data", "More curves can be switched on under Controls").custom_menu(ui, &current, |ui| {
        ui.selectable_value(&mut plot.curve, None, READINGS);
        for curve in &source.status.frame.curves {
            ui.selectable_value(&mut plot.curve, Some(curve.name.clone()), curve_words(&curve.name));
        }
    });
    if plot.curve != before {
        let y = if plot.curve.is_none() { super::first_lines(source) } else { Vec::new() };
        *plot = Plot { name: plot.name.clone(), curve: plot.curve.clone(), y, ..Plot::default() };
    }

    let (choices, before) = (choices(plot, source), figure::lines_of(plot, source));
    let mut lines = before.clone();
    for (number, line) in (1..).zip(&mut lines) {
        let label = if number == 1 { "Show".into() } else { format!("Line {number}") };
        if Line::parse(line).is_ok_and(|line| line.lone_name().is_none()) {
            let typed = row(&label, "A formula. Empty it to remove the line").text(ui, line);
            typed.into_iter().for_each(|text| *line = text);
            continue;
        }
        row(&label, "What goes up").with(ui, |ui| {
            let width = ui.available_width() - if before.len() > 1 { 30.0 } else { 0.0 };
            pick(ui, &label, line, width, &choices, source).into_iter().for_each(|name| *line = name);
            let remove =
                |ui: &mut Ui| ui.add(Button::new("×")).accessible_name(format!("Remove line {number}"));
            if before.len() > 1 && remove(ui).on_hover_text("Remove this line").clicked() {
                line.clear();
            }
        });
    }
    if lines.len() < MOST_LINES {
        row("Add a line", "Another in the same plot").with(ui, |ui| {
            lines.extend(pick(ui, "Add a line", "", ui.available_width(), &choices, source));
        });
        let tip = "A line worked out from others, such as pressure / (density * temperature). The menus' tooltips have the names";
        // Another field for each count, so that one whose text has become a line is empty again.
        lines.extend(ui.push_id(lines.len(), |ui| row("Add a formula", tip).text(ui, "")).inner);
    }
    lines.retain(|line| !line.trim().is_empty());
    if lines != before && !lines.is_empty() {
        if lines.first() != before.first() {
            plot.title.clear();
            plot.y_range = None;
        }
        plot.y = lines;
    }

    let curve = plot.curve.as_ref().and_then(|name| source.curve(name));
    let usual_x = curve.map_or(source.clock(), |curve| &curve.x_name);
    row("Against", "What goes across").with(ui, |ui| {
        let current = plot.x.as_deref().unwrap_or(usual_x);
        if let Some(name) = pick(ui, "Against", current, ui.available_width(), &choices, source) {
            plot.x = Some(name).filter(|name| name != usual_x);
            forget_ranges(plot);
        }
    });
}

/// While the range is absent, the numbers are the ends of the axis.
fn range(ui: &mut Ui, [label, tip]: [&str; 2], range: &mut Option<[f64; 2]>, axis: &Axis) {
    let usual = axis.ends.map(|end| axis.unit.reduced(axis.value(end)));
    let mut ends = range.unwrap_or(usual);
    if row(label, tip).unit_of_readings(axis.dimension).numbers(
        ui,
        &mut ends,
        &["from", "to"],
        (usual[1] - usual[0]) / 200.0,
    ) {
        *range = axis.stated(Some(ends)).and_then(|places| axis.to_state(places)).map(|_| ends).or(*range);
    }
}

fn look(ui: &mut Ui, plot: &mut Plot, figure: Option<&Figure>) {
    row("Logarithmic", "Leaves out values that are not above 0").with(ui, |ui| {
        for (label, switch, range) in
            [("x", &mut plot.log_x, &mut plot.x_range), ("y", &mut plot.log_y, &mut plot.y_range)]
        {
            let mut is_on = *switch == Some(true);
            if ui.checkbox(&mut is_on, label).accessible_name(format!("Logarithmic {label}")).changed() {
                *switch = Some(is_on);
                *range = None;
            }
        }
    });
    if let Some(figure) = figure {
        range(ui, ["Across", "The ends of the x axis"], &mut plot.x_range, &figure.x);
        range(ui, ["Up", "The ends of the y axis"], &mut plot.y_range, &figure.y);
    }
    let mut width = plot.smooth.max(1);
    let span = logarithmic(1.0, 200.0).within(1.0..=MOST_SMOOTHED as f64, "no more are averaged");
    if row("Smooth", "The points of a moving average. Fits take the points as they are")
        .slider(ui, &mut width, span)
    {
        plot.smooth = if width > 1 { width } else { 0 };
    }
    if let Some(title) = row("Title", "Empty, it follows the lines").text(ui, &plot.title) {
        plot.title = title.trim().to_owned();
    }
}

fn clearing(ui: &mut Ui, plot: &mut Plot, source: &Source) {
    let is_cut = plot.since > 0 || plot.x_range.is_some() || plot.y_range.is_some();
    if plot.curve.is_none() && button(ui, "Clear", "Begin this plot again at the present step") {
        clear(plot, source);
    }
    if ui.add_enabled_ui(is_cut, |ui| button(ui, "Show all", "Also what was cleared")).inner {
        *plot = Plot { since: 0, x_range: None, y_range: None, ..plot.clone() };
    }
}

pub(super) fn clear(plot: &mut Plot, source: &Source) {
    plot.since = source.status.frame.sample.step();
    forget_ranges(plot);
}

fn compare(ui: &mut Ui, plot: &mut Plot, figure: Option<&Figure>, source: &Source) {
    row("Fit", "Averages or fits each line. Drag over the plot to choose the range").menu(
        ui,
        &mut plot.fit,
        &FITS,
    );
    if let Some(figure) = figure.filter(|_| plot.fit.is_some()) {
        range(ui, ["Fit over", "The stretch of x that is fitted"], &mut plot.fit_range, &figure.x);
        if plot.fit_range.is_some() && button(ui, "Fit all that is shown", "Forget the range") {
            plot.fit_range = None;
        }
    }
    let tip =
        "A formula of x, readings and scene keys in the scene's units, such as 2 * exp(-x / temperature)";
    let count = plot.theory.len();
    for (number, theory) in (1..).zip(&mut plot.theory) {
        row(&format!("Theory {number}"), tip).text(ui, theory).into_iter().for_each(|text| *theory = text);
    }
    if count < MOST_LINES {
        plot.theory.extend(ui.push_id(count, |ui| row("Add a theory", tip).text(ui, "")).inner);
    }
    plot.theory.retain(|theory| !theory.trim().is_empty());
    let mut shows_twin = !plot.hide_twin;
    if source.status.twin.is_some()
        && check(ui, "Show the twin", "Its lines beside the run's", &mut shows_twin)
    {
        plot.hide_twin = !shows_twin;
    }
}

//! Live plots: readings against the step, and curves.

use eframe::egui::{Align, Color32, FontId, Label, Layout, RichText, Ui};
use egui_plot::{AxisHints, GridInput, GridMark, HoverPosition, Line, Plot, Points, VLine};

use super::session::Session;
use super::theme::{self, SERIES};
use super::widgets::{self, short};
use crate::engine::live::{History, Status};
use crate::frame::Frame;

const HEIGHT: f32 = 108.0;

/// A reading's name in the sample, and its label in a plot.
pub(super) type Series<'a> = (&'a str, &'a str);

pub(super) struct Plots<'a> {
    pub frame: &'a Frame,
    history: History,
    status: &'a Status,
}

impl<'a> Plots<'a> {
    pub fn new(session: &'a Session) -> Self {
        Self { frame: &session.status.frame, history: session.history(), status: &session.status }
    }

    /// Readings against the step. Those that the model does not measure are left out.
    pub fn readings(&self, ui: &mut Ui, title: &str, tip: &str, series: &[Series]) {
        self.against_step(ui, title, tip, series, false);
    }

    /// The same on a logarithmic scale.
    pub fn decades(&self, ui: &mut Ui, title: &str, tip: &str, series: &[Series]) {
        self.against_step(ui, title, tip, series, true);
    }

    fn against_step(&self, ui: &mut Ui, title: &str, tip: &str, series: &[Series], logarithmic: bool) {
        let measured =
            series.iter().map(|&(column, label)| (label, self.history.points(column).collect::<Vec<_>>()));
        let mut lines: Vec<_> = measured.filter(|(_, points)| !points.is_empty()).collect();
        let now = self.frame.sample.step() as f64;
        let present =
            |points: &[[f64; 2]]| points[points.partition_point(|point| point[0] <= now).max(1) - 1][1];
        let latest: Vec<_> = lines.iter().map(|(label, points)| (*label, short(present(points)))).collect();
        match &latest[..] {
            [] => return,
            [(_, value)] => heading(ui, title, tip, value),
            _ => {
                heading(ui, title, tip, "");
                key(ui, latest.iter().map(|(label, value)| format!("{label} {value}")));
            }
        }
        for (_, points) in lines.iter_mut().filter(|_| logarithmic) {
            points.retain(|point| point[1] > 0.0);
            points.iter_mut().for_each(|point| point[1] = point[1].log10());
        }
        // A run that has only just begun still gets an axis of whole steps.
        let first = lines[0].1.first().map_or(0.0, |point| point[0]);
        let mut plot = plot(title, "step").include_x(first).include_x(first + 10.0);
        if logarithmic {
            plot = plot
                .y_grid_spacer(|input| round_marks(&input, 3.0, 1.0))
                .custom_y_axes(vec![
                    axis(AxisHints::new_y()).formatter(|mark, _| format!("1e{}", mark.value)),
                ])
                .label_formatter(|hover| Some(hover_text(hover, "step", |value| 10f64.powf(value))));
        }
        let rules = self.rules(
            lines
                .iter()
                .filter_map(|(_, points)| points.first())
                .fold(f64::MAX, |first, point| first.min(point[0])),
        );
        show_lines(ui, plot, lines, rules);
    }

    /// Marks the commands from step `first` on, and the present if the run has been rewound.
    fn rules(&self, first: f64) -> Vec<VLine> {
        let mut steps: Vec<u64> =
            self.status.marks.iter().map(|(step, _)| *step).filter(|&step| step as f64 >= first).collect();
        steps.dedup();
        let rule = |step: u64, colour| VLine::new("", step as f64).color(colour).width(1.0);
        let now = Some(self.frame.sample.step()).filter(|&now| now < self.status.end && now as f64 >= first);
        let commands = steps.into_iter().map(|step| rule(step, super::theme::WARNING.gamma_multiply(0.3)));
        commands.chain(now.map(|now| rule(now, crate::render::style::TEXT))).collect()
    }

    /// One of the frame's curves, if it is measured.
    pub fn curve(&self, ui: &mut Ui, title: &str, tip: &str, name: &str) {
        let Some(curve) = self.frame.curves.iter().find(|curve| curve.name == name) else { return };
        heading(ui, title, tip, &format!("against {}", curve.x_name));
        if curve.series.len() > 1 {
            key(
                ui,
                curve.series.iter().map(|(label, _)| label.replace('_', " ").replace("maxwell", "Maxwell")),
            );
        }
        let lines = curve
            .series
            .iter()
            .map(|(label, y)| (*label, curve.x.iter().zip(y).map(|(x, y)| [*x, *y]).collect()));
        show_lines(ui, plot(title, curve.x_name).include_y(0.0), lines.collect(), Vec::new());
    }
}

fn show_lines(ui: &mut Ui, plot: Plot, lines: Vec<(&str, Vec<[f64; 2]>)>, rules: Vec<VLine>) {
    plot.show(ui, |plot| {
        rules.into_iter().for_each(|rule| plot.vline(rule));
        for (index, (label, points)) in lines.into_iter().enumerate() {
            match points.iter().all(|point| *point == points[0]) {
                true => plot.points(Points::new(label, points).color(colour(index)).radius(2.5)),
                false => plot.line(line(label, points, colour(index))),
            }
        }
    });
    ui.add_space(2.0);
}

pub(super) fn colour(index: usize) -> Color32 {
    SERIES[index % SERIES.len()]
}

pub(super) fn line(label: &str, points: Vec<[f64; 2]>, colour: Color32) -> Line<'static> {
    Line::new(label, points).color(colour).width(1.5)
}

/// A small plot that fits its data, and leaves the wheel to the panel around it.
pub(super) fn plot<'a>(id: &str, x_name: &'a str) -> Plot<'a> {
    Plot::new(id)
        .height(HEIGHT)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_drag(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .grid_spacing(1.0..=2.0)
        .grid_color(theme::GRID)
        .x_grid_spacer(|input| round_marks(&input, 4.0, 0.0))
        .set_margin_fraction([0.03, 0.08].into())
        .y_grid_spacer(|input| round_marks(&input, 4.0, 0.0))
        .custom_x_axes(vec![axis(AxisHints::new_x()).min_thickness(14.0)])
        .custom_y_axes(vec![axis(AxisHints::new_y())])
        .label_formatter(move |hover| Some(hover_text(hover, x_name, |value| value)))
}

/// Small labels that never fade. As a y axis it is wide enough for most, so that plots line up.
pub(super) fn axis(hints: AxisHints) -> AxisHints {
    hints
        .min_thickness(48.0)
        .label_spacing(1.0..=2.0)
        .tick_label_font(FontId::proportional(11.0))
        .tick_label_color(theme::FAINT)
        .formatter(|mark, _| mark_text(mark))
}

/// About `count` marks at round values, all of one weight so that each gets its label.
fn round_marks(input: &GridInput, count: f64, least_step: f64) -> Vec<GridMark> {
    let (low, high) = input.bounds;
    let wanted = ((high - low) / (count + 1.0)).max(least_step).max(1e-9 * low.abs().max(high.abs()));
    let decade = 10f64.powf(wanted.log10().floor());
    let Some(step) =
        [1.0, 2.0, 5.0, 10.0].map(|digit| digit * decade).into_iter().find(|step| *step >= wanted)
    else {
        return Vec::new();
    };
    let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
    multiples.take(12).map(|multiple| GridMark { value: multiple as f64 * step, step_size: step }).collect()
}

/// As many digits as tell one mark from the next.
fn mark_text(GridMark { value, step_size }: GridMark) -> String {
    let last_digit = step_size.log10().floor();
    match value.abs() {
        0.0 => "0".into(),
        size @ (..1e-3 | 1e6..) => format!("{value:.*e}", (size.log10().floor() - last_digit) as usize),
        _ => format!("{value:.*}", (-last_digit) as usize),
    }
}

fn hover_text(hover: &HoverPosition, x_name: &str, value_of: impl Fn(f64) -> f64) -> String {
    let (name, position) = match hover {
        HoverPosition::NearDataPoint { plot_name, position, .. } => (*plot_name, position),
        HoverPosition::Elsewhere { position } => ("", position),
    };
    format!("{name} {}\n{x_name} {}", short(value_of(position.y)), short(position.x)).trim().to_owned()
}

pub(super) fn heading(ui: &mut Ui, title: &str, tip: &str, value: &str) {
    ui.spacing_mut().interact_size.y = 16.0;
    ui.spacing_mut().item_spacing.y = 3.0;
    ui.horizontal(|ui| {
        ui.label(widgets::strong(title)).on_hover_text(tip);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.weak(value));
    });
}

/// Labels in the colours of the lines, two to a row so that changing digits move nothing.
pub(super) fn key(ui: &mut Ui, labels: impl Iterator<Item = String>) {
    let labels: Vec<_> = labels.enumerate().collect();
    let across = if labels.iter().all(|(_, label)| label.find(' ') == Some(1)) { 3 } else { 2 };
    for row in labels.chunks(across) {
        ui.columns(across, |columns| {
            for (ui, (index, label)) in columns.iter_mut().zip(row) {
                ui.add(Label::new(RichText::new(label).size(12.0).color(colour(*index))).truncate());
            }
        });
    }
}

//! The Sweep tab: a key to step, and the plot of a mean against it.

use eframe::egui::{Id, ProgressBar, Ui};
use egui_plot::Points;

use super::path_field::PathField;
use super::session::Session;
use super::units::{Dimension, Units};
use super::widgets::{button, check, group, logarithmic, row, section, short};
use super::words::{name_of, spelled};
use super::{plots, theme};
use crate::engine::live::Request;
use crate::engine::sweep::{FORMATS, Report};
use crate::scene::Settings;
use crate::scene::nematic::Method;
use crate::scene::particles::Integrator;
use crate::scene::sweep::Plan;

/// A name, its key, a range, and the reading that goes with it.
type Preset = (&'static str, &'static str, [f64; 2], &'static str);

const PARTICLES: &[Preset] = &[
    ("Density", "box.density", [0.1, 0.9], "pressure"),
    ("Temperature", "dynamics.temperature", [0.2, 1.8], "total_energy"),
    ("Pressure", "dynamics.pressure", [0.5, 4.5], "density"),
    ("Cutoff", "pair.cutoff", [1.4, 3.0], "potential_energy"),
];
const SPINS: &[Preset] = &[
    ("Temperature", "relax.noise", [0.2, 1.8], "order"),
    ("Magnetic field x", "nematic.magnetic.field.1", [0.0, 0.8], "order"),
];
const LATTICE: &[Preset] = &[
    ("Temperature", "nematic.phase.a", [-1.0, 1.0], "order"),
    ("Thermal noise", "relax.noise", [0.05, 0.45], "energy"),
    ("Electric field x", "nematic.electric.field.1", [0.0, 0.8], "distortion_energy"),
    ("Electric field y", "nematic.electric.field.2", [0.0, 0.8], "distortion_energy"),
    ("Electric field z", "nematic.electric.field.3", [0.0, 0.8], "distortion_energy"),
];

fn presets(settings: &Settings) -> &'static [Preset] {
    settings.nematic.as_ref().map_or(PARTICLES, |keys| if keys.spins.is_some() { SPINS } else { LATTICE })
}

fn choose(plan: &mut Plan, &(_, key, ends, reading): &Preset) {
    plan.key = key.into();
    plan.reading = Some(reading.into());
    set_range(plan, ends);
}

fn set_range(plan: &mut Plan, [from, to]: [f64; 2]) {
    plan.from = Some(from);
    plan.to = Some(to);
    plan.values.clear();
}

pub(super) struct SweepPanel {
    /// Made when it is first shown.
    plan: Option<Plan>,
    file: PathField,
}

impl Default for SweepPanel {
    fn default() -> Self {
        Self { plan: None, file: PathField::new("sweep.csv") }
    }
}

impl SweepPanel {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let plan = self.plan.get_or_insert_with(|| {
            let mut plan = session.draft.sweep.clone().unwrap_or_default();
            if plan.key.is_empty() {
                choose(&mut plan, &presets(&session.draft)[0]);
            }
            plan
        });
        ui.weak("Steps a parameter through a range, and plots the mean of a reading against it.");
        ui.add_enabled_ui(session.status.sweeping.is_none(), |ui| controls(ui, plan, session));
        ui.horizontal(|ui| match session.status.sweeping {
            Some(done) => {
                if button(ui, "Stop", "End the sweep, and keep its points") {
                    session.send(Request::Sweep(None));
                }
                let text = if session.status.playing { "" } else { ", paused" };
                ui.add(ProgressBar::new(done as f32).text(format!("{:.0}%{text}", 100.0 * done)));
            }
            None => {
                let tip = "Step the parameter at full speed, wait at each value, and average every reading";
                if button(ui, "Start the sweep", tip) {
                    session.send(Request::Sweep(Some(plan.clone().into())));
                }
            }
        });
        let Some(report) = session.status.sweep.clone().filter(|report| !report.points.is_empty()) else {
            return;
        };
        ui.separator();
        let tip = "All readings were measured, so any can be shown";
        let shown = plan.reading_for(&session.draft).to_owned();
        row("Plot", tip).custom_menu(ui, &spelled(&shown), |ui| {
            for name in report.names() {
                if ui.selectable_label(name == shown, spelled(name)).clicked() {
                    plan.reading = Some(name.to_owned());
                }
            }
        });
        let reading = plan.reading_for(&session.draft).to_owned();
        plot(ui, &report, &reading, session.status.frame.sample.dimension(&reading));
        group(ui, "Export", |ui| {
            let tip =
                "A .csv holds all readings with their errors, and an .svg this plot, in the scene's units";
            if let Some(path) = self.file.save(ui, ["Sweep file", "Save the sweep", tip], &FORMATS) {
                session.send(Request::SaveSweep(path, reading.clone()));
            }
        });
    }
}

fn controls(ui: &mut Ui, plan: &mut Plan, session: &mut Session) {
    let presets = presets(&session.draft);
    let name = presets
        .iter()
        .find(|preset| preset.1 == plan.key)
        .map_or(name_of(&plan.key), |preset| preset.0.into());
    row("Parameter", "What is stepped. Type any other under Key").custom_menu(ui, &name, |ui| {
        for preset in presets {
            if ui.selectable_label(preset.1 == plan.key, preset.0).clicked() {
                choose(plan, preset);
            }
        }
    });
    if let Some(key) = row("Key", "Any scene key that holds a number, such as pair.skin or box.gravity.2")
        .text(ui, &plan.key)
    {
        plan.key = key.trim().to_owned();
    }
    let mut ends = [plan.from.or(plan.values.first().copied()), plan.to.or(plan.values.last().copied())]
        .map(Option::unwrap_or_default);
    let mut points = if plan.values.is_empty() { plan.points } else { plan.values.len() };
    let range = row("Range", "The first and the last value").unit(Dimension::of_key(&plan.key));
    if range.numbers(ui, &mut ends, &["from", "to"], 0.005)
        | row("Points", "The number of values, evenly spaced").slider(ui, &mut points, logarithmic(2.0, 50.0))
    {
        plan.points = points;
        set_range(plan, ends);
    }
    section(ui, "Waiting and measuring", |ui| {
        let steps = || logarithmic(100.0, 100_000.0);
        row("Wait", "Steps at each value before measuring").slider(ui, &mut plan.wait, steps());
        let tip = "Steps of measuring at each value. A relaxation instead goes on until it has converged, for at most Wait and Measure together";
        row("Measure", tip).slider(ui, &mut plan.steps, steps());
        row("Sample every", "Steps between two samples").slider(ui, &mut plan.every, logarithmic(1.0, 100.0));
        let tip =
            "Each value starts the scene as it was opened, without your changes. Keys of the start need this";
        check(ui, "Start anew for each value", tip, &mut plan.restart);
    });
    if plan.key == "relax.noise"
        && session.draft.nematic.is_some()
        && session.draft.relax.method != Method::ModelA
    {
        ui.colored_label(theme::of(ui).warning, "A minimiser is on, which ignores noise.");
        if button(ui, "Relax in real time", "Switch to model A") {
            session.draft.relax.method = Method::ModelA;
        }
    }
    let dynamics = &mut session.draft.dynamics;
    if session.draft.particles.is_some() && dynamics.integrator == Integrator::Nve && !plan.restart {
        ui.colored_label(theme::of(ui).warning, "No thermostat is on, so the temperature is left to itself.");
        if button(ui, "Switch on a thermostat", "Velocity rescaling; its temperature is under Controls") {
            dynamics.integrator = Integrator::Rescale;
        }
    }
}

fn two_digits(error: f64) -> String {
    short(format!("{error:.1e}").parse().unwrap_or(error))
}

fn plot(ui: &mut Ui, report: &Report, reading: &str, dimension: Option<Dimension>) {
    let [across, up] =
        [Dimension::of_key(&report.key), dimension].map(|of| Units::of(ui).of_readings().unit(of));
    let (curve, colour) = (report.curve(reading), plots::colour(ui, 0));
    let named = |name: &str, symbol: &str| {
        if symbol.is_empty() { name.to_owned() } else { format!("{name} ({symbol})") }
    };
    let tip = "Means, with bars of one standard error from block averages";
    plots::heading(ui, &named(&spelled(reading), up.symbol), tip, |_| {});
    let Some(&(last, found)) = curve.last() else { return };
    let width =
        curve.iter().map(|(value, _)| (value - last).abs()).fold(0.0, f64::max) * across.factor / 70.0;
    let at = |value: f64, mean: f64| [across.shown(value), up.shown(mean)];
    plots::plot(ui, "sweep", &name_of(&report.key)).height(190.0).show(ui, |plot| {
        let means = curve.iter().map(|(value, found)| at(*value, found.mean));
        plot.line(plots::line("", means.collect(), colour.gamma_multiply(0.45)).allow_hover(false));
        for (number, (value, found)) in curve.iter().enumerate() {
            let [[x, low], [_, high]] =
                [-found.error, found.error].map(|error| at(*value, found.mean + error));
            let cap = |y| [[x - width, y], [x + width, y], [x, y]];
            let bar = cap(low).into_iter().chain(cap(high).into_iter().rev()).collect();
            if found.error > 0.0 {
                let bar = plots::line("", bar, colour).id(Id::unique(("bar", number)));
                plot.line(bar.width(1.2).allow_hover(false));
            }
            let label = format!("± {}\n{}", two_digits(found.error * up.factor), spelled(reading));
            let point = Points::new(label, vec![at(*value, found.mean)]).id(Id::unique(("point", number)));
            let radius = if found.settled { 2.6 } else { 4.0 };
            plot.points(point.color(colour).radius(radius).filled(found.settled));
        }
    });
    ui.vertical_centered(|ui| ui.weak(named(&name_of(&report.key), across.symbol)));
    let (mean, error) = (short(up.shown(found.mean)), two_digits(found.error * up.factor));
    ui.label(format!("At {}: {mean} ± {error}", across.text(last)));
    if curve.iter().any(|(_, found)| !found.settled) {
        ui.weak("A hollow point had not settled, and its bar is too short. Wait or measure longer.");
    }
}

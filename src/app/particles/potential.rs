//! `[pair]`: the potential, its coefficients, and its plot.

use eframe::egui::Ui;
use egui_plot::{AxisHints, LineStyle, VLine};

use crate::app::plots::{self, colour, line};
use crate::app::session::Session;
use crate::app::units::Dimension;
use crate::app::widgets::{button, check, group, linear, logarithmic, row};
use crate::frame::{ParticlePicture, PotentialCurve};
use crate::particles::mixed_entry;
use crate::scene::particles::{Mixing, Pair, PairStyle, Shift, TableMemory};

const STYLES: [(PairStyle, &str, &str); 6] = [
    (PairStyle::Lj, "Lennard-Jones", "4ε ((σ/r)¹² − (σ/r)⁶)"),
    (PairStyle::Wca, "WCA", "The repulsive part of Lennard-Jones alone"),
    (PairStyle::Morse, "Morse", "ε (exp(−2α (r − r₀)) − 2 exp(−α (r − r₀)))"),
    (PairStyle::Yukawa, "Yukawa", "A screened charge: ε exp(−κ r) / r"),
    (PairStyle::Formula, "Formula", "Any function of r that you type"),
    (PairStyle::Table, "Table", "From a LAMMPS table file"),
];
const FORMULA: &str =
    "The energy as a function of r, which may use epsilon and sigma. Press Enter to apply it";
const TABLE_FILE: &str = "A LAMMPS pair table, relative to the scene. Press Enter to apply it";
const KEYWORD: &str = "The section of the table file";

pub(super) fn cutoff(ui: &mut Ui, pair: &mut Pair) {
    let usual = pair.common_cutoff();
    row("Cutoff", "Pairs farther apart than this, in σ, feel no force. Near 1.12 only repulsion is left")
        .unit(Dimension::Length)
        .slider_or(ui, &mut pair.cutoff, usual, linear(1.0, 5.0));
}

pub(super) fn show(ui: &mut Ui, session: &mut Session, picture: &ParticlePicture) {
    let on_cuda = session.on_cuda();
    let pair = &mut session.draft.pair;
    common_style(ui, pair, session.status.frame.settings.pair.style == PairStyle::Table);

    let id = ui.make_persistent_id("types");
    let mut types: [u32; 2] = ui.data(|data| data.get_temp(id)).unwrap_or([1, 1]);
    if picture.types > 1 {
        row("Between types", "The pair whose potential is plotted and edited below").numbers(
            ui,
            &mut types,
            &["a", "b"],
            0.03,
        );
    }
    types = types.map(|kind| kind.clamp(1, picture.types as u32));
    ui.data_mut(|data| data.insert_temp(id, types));
    if let Some(curve) = picture.potentials.iter().find(|curve| same_pair(curve.types, types)) {
        plot(ui, curve);
    }
    coefficients(ui, pair, types, picture.types > 1);

    group(ui, "At the cutoff", |ui| {
        let shifts = [(Shift::None, "None"), (Shift::Energy, "Energy"), (Shift::Force, "Force")];
        let tip = "Bring the energy, or the force too, to 0 at the cutoff. A jump there makes the total energy wander";
        if row("Shift", tip).switch(ui, &mut pair.shift, &shifts) {
            pair.tail = false;
        }
        let tip = "Add the energy and pressure of a uniform fluid beyond the cutoff; goes without a shift";
        if check(ui, "Tail corrections", tip, &mut pair.tail) {
            pair.shift = Shift::None;
        }
    });
    let styles = || pair.coefficients.iter().filter_map(|entry| entry.style).chain([pair.style]);
    if styles().any(|style| matches!(style, PairStyle::Formula | PairStyle::Table)) {
        group(ui, "Tabulation", |ui| tabulation(ui, pair, on_cuda));
    }
}

/// `taken` says whether the simulation has a table.
fn common_style(ui: &mut Ui, pair: &mut Pair, taken: bool) {
    // A table needs a file that can be read, so the choice waits here until it has one.
    let id = ui.make_persistent_id("awaits a table");
    let awaited = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    let mut style = if awaited { PairStyle::Table } else { pair.style };
    let chosen = row("Potential", "For every pair of types that has no style of its own")
        .menu(ui, &mut style, &STYLES);
    let file = pair.file.clone();
    match style {
        PairStyle::Formula => {
            if let Some(formula) = row("U(r) =", FORMULA).text(ui, &pair.formula) {
                pair.formula = formula;
            }
        }
        PairStyle::Table => {
            row("Section", KEYWORD).optional_text(ui, &mut pair.keyword);
            row("Table file", TABLE_FILE).optional_text(ui, &mut pair.file);
        }
        _ => {}
    }
    let waiting = style == PairStyle::Table && pair.style != style;
    if !waiting || (pair.file.is_some() && (chosen || pair.file != file)) {
        pair.style = style;
    }
    ui.data_mut(|data| data.insert_temp(id, style == PairStyle::Table && (waiting || !taken)));
}

fn coefficients(ui: &mut Ui, pair: &mut Pair, types: [u32; 2], mixture: bool) {
    let Some(index) = pair.coefficients.iter().position(|entry| same_pair(entry.types, types)) else {
        let rules = [(Mixing::Geometric, "Geometric"), (Mixing::Arithmetic, "Arithmetic")];
        row("Mixing", "The mean that gives unlike types their σ; ε is always the geometric one").switch(
            ui,
            &mut pair.mix,
            &rules,
        );
        if button(ui, "Give this pair its own coefficients", "In place of the mixing rule") {
            pair.coefficients.push(mixed_entry(pair, types));
        }
        return;
    };
    let usual_cutoff = pair.usual_cutoff(&pair.coefficients[index]);
    let entry = &mut pair.coefficients[index];
    if mixture || entry.style.is_some() {
        let own = STYLES.map(|(style, name, tip)| (Some(style), name, tip));
        let choices = [&[(None, "As above", "The common potential")], &own[..]].concat();
        row("Own potential", "For this pair of types alone").menu(ui, &mut entry.style, &choices);
    }
    let style = entry.style.unwrap_or(pair.style);
    if style != PairStyle::Table {
        let strongest = if style == PairStyle::Yukawa { 200.0 } else { 3.0 };
        row("Strength ε", "The depth of the well, in ε").unit(Dimension::Energy).slider(
            ui,
            &mut entry.epsilon,
            linear(0.0, strongest),
        );
    }
    row("Diameter σ", "The size of a particle, in σ").unit(Dimension::Length).slider(
        ui,
        &mut entry.sigma,
        linear(0.5, 1.5),
    );
    match style {
        PairStyle::Morse => {
            row("Narrowness α", "The inverse width of the well, per σ").slider(
                ui,
                &mut entry.alpha,
                linear(1.0, 15.0),
            );
            let usual = entry.sigma * crate::force_field::LJ_MINIMUM;
            row("Minimum r₀", "Where the well is deepest").unit(Dimension::Length).slider_or(
                ui,
                &mut entry.r0,
                usual,
                linear(0.5, 2.0),
            );
        }
        PairStyle::Yukawa => {
            row("Screening κ", "The inverse screening length, per σ").slider(
                ui,
                &mut entry.kappa,
                linear(0.2, 6.0),
            );
        }
        PairStyle::Formula if mixture || entry.formula.is_some() => {
            row("Own U(r) =", FORMULA).optional_text(ui, &mut entry.formula);
        }
        PairStyle::Table if mixture || entry.file.is_some() || entry.keyword.is_some() => {
            row("Own section", KEYWORD).optional_text(ui, &mut entry.keyword);
            row("Own table file", TABLE_FILE).optional_text(ui, &mut entry.file);
        }
        _ => {}
    }
    if mixture || entry.cutoff.is_some() {
        row("Own cutoff", "For this pair alone; it scales with the common cutoff")
            .unit(Dimension::Length)
            .optional(ui, &mut entry.cutoff, "Common cutoff", usual_cutoff, linear(1.0, 5.0));
    }
    if types[0] != types[1] && button(ui, "Use the mixing rule", "Drop this pair's own coefficients") {
        pair.coefficients.remove(index);
    }
}

fn tabulation(ui: &mut Ui, pair: &mut Pair, on_cuda: bool) {
    row("Table starts at", "In σ, for a formula. Closer pairs feel the force of this distance").slider(
        ui,
        &mut pair.inner,
        linear(0.05, 1.0),
    );
    row("Tolerance", "The largest error of the fitted force, relative to its size or to 1").optional(
        ui,
        &mut pair.tolerance,
        "Automatic tolerance",
        1e-5,
        logarithmic(1e-8, 1e-2),
    );
    ui.add_enabled_ui(on_cuda, |ui| {
        let memories = [(TableMemory::Texture, "Texture"), (TableMemory::Shared, "Shared")];
        row("Read through", "The GPU memory that holds the polynomials").switch(
            ui,
            &mut pair.tables_in,
            &memories,
        );
    });
    if !on_cuda {
        ui.weak("Textures and shared memory exist only on CUDA.");
    }
}

fn plot(ui: &mut Ui, curve: &PotentialCurve) {
    let (Some(first), Some(last)) = (curve.points.first(), curve.points.last()) else { return };
    let column = |index: usize| curve.points.iter().map(|point| [point[0], point[index]]).collect();
    // The wall is cut off, or it would flatten the well.
    let depth = curve.points.iter().fold(0.0, |depth: f64, point| depth.max(-point[1]).max(-point[2]));
    let middle = curve.points[curve.points.len() / 2];
    let beyond_wall = curve.points.windows(2).skip_while(|pair| pair[1][2] <= pair[0][2]);
    let hump = beyond_wall.fold(0.0, |hump: f64, pair| hump.max(pair[1][1]).max(pair[1][2]));
    let height = (1.5 * depth).max(1.1 * hump).max(3.0 * middle[1].max(middle[2]).clamp(1.0, 20.0));
    plots::key(ui, ["energy U(r), ε", "force F(r), ε/σ"].map(String::from).into_iter());
    let colours = [0, 1, 4].map(|index| colour(ui, index));
    plots::plot(ui, "potential", "r")
        .height(140.0)
        .custom_y_axes(vec![plots::axis(ui, AxisHints::new_y()).min_thickness(24.0)])
        .show(ui, |plot| {
            let end = if curve.cutoff.is_finite() { last[0].max(1.06 * curve.cutoff) } else { last[0] };
            plot.set_plot_bounds_x(first[0]..=end);
            plot.set_plot_bounds_y(-1.15 * depth.max(0.1 * height)..=height);
            plot.line(line("U", column(1), colours[0]));
            plot.line(line("F", column(2), colours[1]));
            if curve.cutoff.is_finite() {
                plot.vline(
                    VLine::new("cutoff", curve.cutoff).color(colours[2]).style(LineStyle::dashed_dense()),
                );
                let label = egui_plot::Text::new("cutoff", [curve.cutoff, 0.85 * height].into(), "cutoff ");
                plot.text(label.color(colours[2]).anchor(eframe::egui::Align2::RIGHT_CENTER));
            }
        });
}

fn same_pair([a, b]: [u32; 2], other: [u32; 2]) -> bool {
    other == [a, b] || other == [b, a]
}

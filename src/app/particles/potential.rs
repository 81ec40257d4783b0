//! `[pair]`: the potential, its coefficients, and its plot.

use eframe::egui::Ui;
use egui_plot::{AxisHints, LineStyle, VLine};

use super::additions::{exclusions, overlay};
use super::laws::{FORMULA, ending, slider, styles, table_rows};
use crate::app::plots::{self, colour, line};
use crate::app::session::Session;
use crate::app::tools::species_menu;
use crate::app::units::Units;
use crate::app::widgets::{button, check, group, linear, logarithmic, row};
use crate::base::units::Dimension;
use crate::frame::{ParticlePicture, PotentialCurve};
use crate::scene::particles::{Mixing, Pair, PairStyle, Shift, TableMemory, rising};

pub(super) fn cutoff(ui: &mut Ui, pair: &mut Pair) {
    let usual = pair.common_cutoff();
    row("Cutoff", "Pairs farther apart than this, in σ, feel no force. Near 1.12 only repulsion is left")
        .unit(Dimension::Length)
        .slider_or(ui, &mut pair.cutoff, usual, linear(1.0, 5.0));
}

pub(super) fn show(ui: &mut Ui, session: &mut Session, picture: &ParticlePicture) {
    let on_cuda = session.compute.is_cuda();
    let pair = &mut session.draft.pair;
    common_style(ui, pair, session.status.frame.settings.pair.style.has_file());

    let id = ui.make_persistent_id("types");
    let mut types: [u32; 2] = ui.data(|data| data.get_temp(id)).unwrap_or([1, 1]);
    if picture.types > 1 {
        let tip = "The pair whose potential is plotted and edited below";
        for (label, kind) in ["Between", "And"].into_iter().zip(&mut types) {
            species_menu(ui, row(label, tip), kind, picture);
        }
    }
    types = types.map(|kind| kind.clamp(1, picture.types as u32));
    ui.data_mut(|data| data.insert_temp(id, types));
    if let Some(curve) = picture.potentials.iter().find(|curve| curve.types == rising(types)) {
        plot(ui, curve);
    }
    coefficients(ui, pair, types, picture.types > 1);
    overlay(ui, pair, types);
    exclusions(ui, pair, types);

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
        let tip = "Allow a periodic side below two cutoffs, where a particle feels several images of another";
        check(ui, "Count every image", tip, &mut pair.images);
    });
    if pair.forms().contains(&PairStyle::Table) {
        group(ui, "Tabulation", |ui| tabulation(ui, pair, on_cuda));
    }
}

/// `taken` says whether the simulation has a table.
fn common_style(ui: &mut Ui, pair: &mut Pair, taken: bool) {
    // A table needs a file that can be read, so the choice waits here until it has one.
    let id = ui.make_persistent_id("awaits a table");
    let awaited: Option<PairStyle> = ui.data(|data| data.get_temp(id)).flatten();
    let mut style = awaited.unwrap_or(pair.style);
    let tip = "For every pair of types that has no style of its own";
    let chosen = row("Potential", tip).menu(ui, &mut style, &styles());
    let file = pair.file.clone();
    match style {
        PairStyle::Formula => {
            if let Some(formula) = row("U(r) =", FORMULA).text(ui, &pair.formula) {
                pair.formula = formula;
            }
        }
        _ if style.has_file() => table_rows(ui, ["Section", "Table file"], &mut pair.keyword, &mut pair.file),
        _ => {}
    }
    let waiting = style.has_file() && pair.style != style;
    if !waiting || (pair.file.is_some() && (chosen || pair.file != file)) {
        pair.style = style;
    }
    ui.data_mut(|data| {
        data.insert_temp(id, Some(style).filter(|style| style.has_file() && (waiting || !taken)))
    });
}

fn coefficients(ui: &mut Ui, pair: &mut Pair, types: [u32; 2], mixture: bool) {
    let Some(index) = pair.coefficients.iter().position(|entry| rising(entry.types) == rising(types)) else {
        let rules = [(Mixing::Geometric, "Geometric"), (Mixing::Arithmetic, "Arithmetic")];
        let tip = "The mean that gives unlike types their σ; ε is always the geometric one";
        row("Mixing", tip).switch(ui, &mut pair.mix, &rules);
        if button(ui, "Give this pair its own coefficients", "In place of the mixing rule") {
            let like = pair.like_entries(rising(types)[1] as usize);
            let mut entry = pair.mixed(types.map(|kind| &like[kind as usize - 1]));
            // What is common to all pairs stays common.
            entry.cutoff.take_if(|own| Some(*own) == pair.cutoff);
            pair.coefficients.push(entry);
        }
        return;
    };
    let usual_cutoff = pair.usual_cutoff(&pair.coefficients[index]);
    let entry = &mut pair.coefficients[index];
    if mixture || entry.style.is_some() {
        let own = styles().into_iter().map(|(style, name, tip)| (Some(style), name, tip));
        let choices: Vec<_> = [(None, "As above", "The common potential")].into_iter().chain(own).collect();
        row("Own potential", "For this pair of types alone").menu(ui, &mut entry.style, &choices);
    }
    let style = entry.style.unwrap_or(pair.style);
    style.keys().for_each(|parameter| slider(ui, parameter, &mut entry.values));
    match style {
        PairStyle::Formula if mixture || entry.formula.is_some() => {
            row("Own U(r) =", FORMULA).optional_text(ui, &mut entry.formula);
        }
        _ if style.has_file() && (mixture || entry.file.is_some() || entry.keyword.is_some()) => {
            table_rows(ui, ["Own section", "Own table file"], &mut entry.keyword, &mut entry.file);
        }
        _ => {}
    }
    if mixture || entry.cutoff.is_some() {
        row("Own cutoff", "For this pair alone; it scales with the common cutoff")
            .unit(Dimension::Length)
            .optional(ui, &mut entry.cutoff, "Common cutoff", usual_cutoff, linear(1.0, 5.0));
    }
    if entry.shift.is_some() || !entry.tail {
        ending(ui, entry);
    }
    if types[0] != types[1] && button(ui, "Use the mixing rule", "Drop this pair's own coefficients") {
        pair.coefficients.remove(index);
    }
}

fn tabulation(ui: &mut Ui, pair: &mut Pair, on_cuda: bool) {
    let tip = "In σ, for a formula. Closer pairs feel the force of this distance";
    row("Table starts at", tip).slider(ui, &mut pair.inner, linear(0.05, 1.0));
    let tip = "The largest error of the fitted force, relative to its size or to 1";
    row("Tolerance", tip).optional(
        ui,
        &mut pair.tolerance,
        "Automatic tolerance",
        1e-5,
        logarithmic(1e-8, 1e-2),
    );
    ui.add_enabled_ui(on_cuda, |ui| {
        let memories = [(TableMemory::Texture, "Texture"), (TableMemory::Shared, "Shared")];
        let tip = "The GPU memory that holds the polynomials";
        row("Read through", tip).switch(ui, &mut pair.tables_in, &memories);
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
    let least = Units::of(ui).natural(Dimension::Energy);
    let height = (1.5 * depth).max(1.1 * hump).max(3.0 * middle[1].max(middle[2]).clamp(least, 20.0 * least));
    let colours = [0, 1, 4].map(|index| colour(ui, index));
    let units = Units::of(ui).stated().unwrap_or_default();
    let [energy, force] = [Dimension::Energy, Dimension::Force].map(|of| units.symbol(of, false));
    plots::key(
        ui,
        &[(format!("energy U(r), {energy}"), colours[0]), (format!("force F(r), {force}"), colours[1])],
    );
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

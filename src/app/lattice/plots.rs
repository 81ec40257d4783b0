//! The plots of a lattice.

use eframe::egui::Ui;
use egui_plot::Points;
use glam::DVec3;

use super::LatticePanel;
use crate::app::plots::{Plots, colour, heading, line, plot};
use crate::app::units::{Dimension, Units};
use crate::frame::Curve;

impl LatticePanel {
    pub fn plots(&self, ui: &mut Ui, plots: &Plots) {
        let sample = &plots.frame.sample;
        plots
            .frame
            .curves
            .iter()
            .filter(|curve| curve.name == "scan" && plots.wants("scan"))
            .for_each(|curve| scan(ui, curve));
        let tip = "The share of the polarised light that passes the analyser, over the whole picture";
        plots.readings(ui, "Transmission", tip, &[("transmission", "transmission")]);
        plots.readings(ui, "Energy", "The total free energy, against the step", &[("energy", "energy")]);
        plots.readings(
            ui,
            "Defect length",
            "Of all lines together, against the step",
            &[("line_length", "length")],
        );
        if sample.number("line_length").is_none() {
            let counts =
                [("defects", "all"), ("positive_defects", "positive"), ("negative_defects", "negative")];
            plots.readings(ui, "Defects", "How many point defects there are", &counts);
        }
        self.force_on_object(ui, plots);
        let tip = "The largest force component on any site; the relaxation ends at its target";
        plots.decades(ui, "Largest force", tip, &[("max_force", "force")]);
        let tip = "The order of the mean over the whole lattice, which is lower where the field is distorted";
        plots.readings(ui, "Overall order", tip, &[("order", "order")]);
        let terms = [
            ("distortion_energy", "distortion"),
            ("anchoring_energy", "anchoring"),
            ("electric_energy", "electric"),
            ("magnetic_energy", "magnetic"),
        ];
        let terms: Vec<_> = terms
            .into_iter()
            .filter(|(name, _)| sample.number(name).is_some_and(|energy| energy != 0.0))
            .collect();
        if terms.len() > 1 {
            plots.readings(ui, "Energy by term", "All but that of the phase", &terms);
        }
    }

    fn force_on_object(&self, ui: &mut Ui, plots: &Plots) {
        let name = format!("object_{}_force", self.selected + 1);
        let force = DVec3::from(plots.frame.sample.vector(&name).unwrap_or_default());
        self.felt_a_force.set(self.felt_a_force.get() || force.length() > 1e-3);
        if self.felt_a_force.get() {
            let columns = ["x", "y", "z"].map(|axis| (format!("{name}_{axis}"), axis));
            let series = columns.each_ref().map(|(column, axis)| (column.as_str(), *axis));
            let title = format!("Force on object {}", self.selected + 1);
            plots.readings(ui, &title, "The elastic force on the chosen object", &series);
        }
    }
}

/// From the first stop on, since the changes are tiny beside the total.
fn scan(ui: &mut Ui, curve: &Curve) {
    let Some((_, energies)) = curve.series.iter().find(|(name, _)| *name == "energy") else { return };
    let [length, energy] =
        [Dimension::Length, Dimension::TotalEnergy].map(|quantity| Units::of(ui).unit(Some(quantity)));
    heading(
        ui,
        "Scan",
        "The relaxed energy less that of the first stop, against the distance from it",
        &format!(
            "{} against {}",
            if energy.symbol.is_empty() { "energy" } else { energy.symbol },
            length.symbol
        ),
    );
    let points: Vec<[f64; 2]> = curve
        .x
        .iter()
        .zip(energies)
        .map(|(&x, total)| [length.shown(x), energy.shown(total - energies[0])])
        .collect();
    let colour = colour(ui, 0);
    plot(ui, "scan", "distance").height(130.0).show(ui, |plot| {
        plot.points(Points::new("energy", points.clone()).color(colour).radius(2.5));
        plot.line(line("energy", points, colour));
    });
    ui.add_space(2.0);
}

//! The controls and plots of a lattice.

use eframe::egui::Ui;

use super::plots::Plots;
use super::session::Session;
use super::widgets::{group, linear, row};
use crate::frame::LatticePicture;
use crate::scene::view::Axis;

pub(super) fn controls(ui: &mut Ui, session: &mut Session, picture: &LatticePicture) {
    let view = &mut session.draft.view;
    let axes = [(Axis::X, "x"), (Axis::Y, "y"), (Axis::Z, "z")];
    if row("Slice normal", "The axis that the slice of directors is normal to").switch(
        ui,
        &mut view.slice_axis,
        &axes,
    ) {
        view.slice = None;
    }
    let layers = picture.size[view.slice_axis as usize];
    let mut layer = view.slice.unwrap_or(layers / 2);
    if row("Slice", "The layer whose directors are drawn").slider(
        ui,
        &mut layer,
        linear(0.0, f64::from(layers - 1)),
    ) {
        view.slice = Some(layer.min(layers - 1));
    }
    row("Core threshold", "Sites whose order is below this share of the bulk's are drawn as defect cores")
        .slider(ui, &mut view.core_threshold, linear(0.0, 1.0));

    for (number, object) in (1..).zip(&mut session.draft.object) {
        group(ui, &format!("Object {number}"), |ui| {
            if let Some(center) = &mut object.center {
                row("Position", "In sites. Drag a number to move the object; its defects follow")
                    .vector(ui, center, 0.1);
            }
            row("Velocity", "In sites per step").vector(ui, &mut object.velocity, 0.0005);
        });
    }
}

pub(super) fn plots(ui: &mut Ui, plots: &Plots) {
    plots.readings(ui, "Energy", "The total free energy, against the iteration", &[("energy", "energy")]);
    let tip = "The largest force component on any site; the relaxation ends at its target";
    plots.decades(ui, "Largest force", tip, &[("max_force", "force")]);
}

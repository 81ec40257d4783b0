//! `[box]`: size, density, sides and gravity.

use eframe::egui::Ui;

use crate::app::units::Dimension;
use crate::app::widgets::{linear, logarithmic, row};
use crate::scene::Settings;
use crate::scene::particles::{Side, SimulationBox};

/// `start` is the scene as it was loaded. One that starts as a thin gas gets a slider to match.
pub(super) fn density(ui: &mut Ui, region: &mut SimulationBox, start: &Settings) {
    let is_thin = start.particles.as_ref().and_then(|keys| keys.density).is_some_and(|density| density < 0.1);
    let span = if is_thin { logarithmic(0.001, 1.3) } else { linear(0.02, 1.3) };
    row("Density", "Particles per σ³, or per σ² in two dimensions. Scales the box and all positions with it")
        .unit(Dimension::Density)
        .slider_or(ui, &mut region.density, 1.0, span);
}

pub(super) fn show(ui: &mut Ui, settings: &mut Settings) {
    let dimension = super::dimension(settings);
    let region = &mut settings.simulation_box;
    if let Some(size) = &mut region.size {
        row("Size", "The sides in σ. Positions stretch with the box").unit(Dimension::Length).vector(
            ui,
            &mut size[..dimension],
            0.02,
        );
    }
    for (axis, side) in "xyz".chars().zip(&mut region.sides).take(dimension) {
        let tip = "Particles that leave by a periodic side come back through the opposite one";
        row(&format!("Sides in {axis}"), tip).switch(
            ui,
            side,
            &[(Side::Periodic, "Periodic"), (Side::Wall, "Walls")],
        );
    }
    if region.sides.contains(&Side::Wall) {
        settings.dynamics.pressure = None;
        row("Wall stiffness", "The spring constant that pushes a particle back, in ε/σ²")
            .unit(Dimension::Stiffness)
            .slider(ui, &mut region.wall_stiffness, logarithmic(10.0, 5000.0));
    }
    let axes = dimension.min(region.gravity.len());
    row("Gravity", "An acceleration, in σ/τ². Without walls, everything falls for ever")
        .unit(Dimension::Acceleration)
        .vector(ui, &mut region.gravity[..axes], 0.002);
}

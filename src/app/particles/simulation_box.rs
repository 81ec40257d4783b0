//! `[box]`: size, density, tilt, sides and gravity.

use eframe::egui::Ui;

use crate::app::units::Dimension;
use crate::app::widgets::{linear, logarithmic, row};
use crate::scene::Settings;
use crate::scene::particles::{Particles, Side, SimulationBox};

/// `start` is the scene as it was loaded. One that starts as a thin gas gets a slider to match.
pub(super) fn density(ui: &mut Ui, keys: &mut SimulationBox, start: &Settings) {
    // An empty box has no density to change.
    let Some(density) = &mut keys.density else { return };
    let is_thin = |keys: &Particles| keys.starts_empty() || keys.density.is_some_and(|density| density < 0.1);
    let is_thin = start.particles.as_ref().is_some_and(is_thin);
    let span = if is_thin { logarithmic(0.001, 1.3) } else { linear(0.02, 1.3) };
    row("Density", "Particles per σ³, or per σ² in two dimensions. Scales the box and all positions with it")
        .unit(Dimension::Density)
        .slider(ui, density, span);
}

pub(super) fn show(ui: &mut Ui, settings: &mut Settings) {
    let dimension = super::dimension(settings);
    let keys = &mut settings.simulation_box;
    if let Some(size) = &mut keys.size {
        row("Size", "The sides in σ. Positions stretch with the box").unit(Dimension::Length).vector(
            ui,
            &mut size[..dimension],
            0.02,
        );
    }
    let (mut tilt, slopes) = (keys.tilt.unwrap_or_default(), if dimension == 3 { 3 } else { 1 });
    let tip = "How far the first axis shifts for each unit along the second. Positions shear with the box";
    if row("Tilt", tip).numbers(ui, &mut tilt[..slopes], &["xy", "xz", "yz"][..slopes], 0.001) {
        keys.tilt = Some(tilt);
    }
    for (axis, side) in "xyz".chars().zip(&mut keys.sides).take(dimension) {
        let tip = "Particles that leave by a periodic side come back through the opposite one";
        row(&format!("Sides in {axis}"), tip).switch(
            ui,
            side,
            &[(Side::Periodic, "Periodic"), (Side::Wall, "Walls"), (Side::Open, "Open")],
        );
    }
    if keys.sides.contains(&Side::Wall) {
        settings.dynamics.pressure = None;
        row("Wall stiffness", "The spring constant that pushes a particle back, in ε/σ²")
            .unit(Dimension::Stiffness)
            .slider(ui, &mut keys.wall_stiffness, logarithmic(10.0, 5000.0));
    }
    let axes = dimension.min(keys.gravity.len());
    row("Gravity", "An acceleration, in σ/τ². Without walls, everything falls for ever")
        .unit(Dimension::Acceleration)
        .vector(ui, &mut keys.gravity[..axes], 0.002);
}

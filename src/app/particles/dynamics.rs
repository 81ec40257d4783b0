//! `[dynamics]`: the integrator, thermostats, the barostat and drift removal.

use eframe::egui::Ui;

use crate::app::session::Session;
use crate::app::units::Dimension;
use crate::app::widgets::{button, check, linear, logarithmic, row};
use crate::scene::particles::{Integrator, Side};
use crate::scene::{Action, Settings};

pub(super) const INTEGRATORS: [(Integrator, &str, &str); 5] = [
    (Integrator::Nve, "Constant energy", "Newton's equations alone, by velocity Verlet"),
    (
        Integrator::Langevin,
        "Langevin thermostat",
        "Friction and random kicks on each particle, as from a solvent",
    ),
    (
        Integrator::Rescale,
        "Rescaling thermostat",
        "Stochastic velocity rescaling, which disturbs the motion least",
    ),
    (Integrator::NoseHoover, "Nosé-Hoover thermostat", "A deterministic heat bath"),
    (
        Integrator::Fire,
        "Minimise energy (FIRE)",
        "Slides to the nearest minimum; also untangles overlapping starts",
    ),
];

pub(super) fn essentials(ui: &mut Ui, settings: &mut Settings) {
    let dynamics = &mut settings.dynamics;
    row("Motion", "How the particles move").menu(ui, &mut dynamics.integrator, &INTEGRATORS);
    if !dynamics.integrator.is_thermostat() {
        dynamics.pressure = None;
    }
    let before = dynamics.temperature;
    let tip = "The thermostat's target, in ε/k. Moving it switches a thermostat on";
    let label = if dynamics.integrator.is_thermostat() { "Temperature" } else { "Heat or cool to" };
    row(label, tip).unit(Dimension::Temperature).slider_or(
        ui,
        &mut dynamics.temperature,
        1.0,
        linear(0.0, 4.5),
    );
    if dynamics.temperature != before && !dynamics.integrator.is_thermostat() {
        dynamics.integrator = Integrator::Rescale;
    }
}

pub(super) fn time_step(ui: &mut Ui, Settings { dynamics, .. }: &mut Settings) {
    row("Time step", "In τ. Longer steps get further, but the energy drifts and at last the run blows up")
        .unit(Dimension::Time)
        .slider(ui, &mut dynamics.dt, logarithmic(0.0005, 0.03));
}

pub(super) fn details(ui: &mut Ui, session: &mut Session) {
    let present_pressure = session.status.frame.sample.number("pressure").unwrap_or(1.0);
    let periodic = !session.draft.simulation_box.sides.contains(&Side::Wall);
    let dynamics = &mut session.draft.dynamics;
    let thermostat = dynamics.integrator.is_thermostat();
    if thermostat {
        row("Damping time", "How long the thermostat takes to act, in τ").unit(Dimension::Time).slider(
            ui,
            &mut dynamics.damping,
            logarithmic(0.02, 20.0),
        );
    }
    if dynamics.integrator == Integrator::Fire {
        row("Force target", "FIRE stops when no force component is larger").unit(Dimension::Force).slider(
            ui,
            &mut dynamics.max_force,
            logarithmic(1e-6, 1.0),
        );
    }

    let mut barostat = dynamics.pressure.is_some();
    let switch =
        ui.add_enabled(thermostat && periodic, eframe::egui::Checkbox::new(&mut barostat, "Barostat"));
    let switch = switch.on_hover_text("Scale the box to hold a pressure");
    if switch.on_disabled_hover_text("The barostat needs a thermostat and periodic sides").changed() {
        dynamics.pressure = barostat.then_some((present_pressure * 100.0).round() / 100.0);
    }
    if let Some(pressure) = &mut dynamics.pressure {
        row("Target pressure", "In ε/σ³").unit(Dimension::Pressure).slider(ui, pressure, linear(0.0, 15.0));
        row("Barostat time", "How long the barostat takes to act, in τ").unit(Dimension::Time).slider(
            ui,
            &mut dynamics.pressure_damping,
            logarithmic(0.2, 50.0),
        );
    }

    let mut regularly = dynamics.remove_drift_every > 0;
    if check(ui, "Remove drift regularly", "Stop the centre of mass every so many steps", &mut regularly) {
        dynamics.remove_drift_every = if regularly { 100 } else { 0 };
    }
    if regularly {
        row("Steps between", "Steps from one removal of drift to the next").slider(
            ui,
            &mut dynamics.remove_drift_every,
            logarithmic(1.0, 10_000.0),
        );
    }
    if button(ui, "Remove drift now", "Subtract the velocity of the centre of mass from every particle") {
        session.act(Action::RemoveDrift);
    }
}

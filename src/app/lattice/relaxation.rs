//! `[relax]`: the way downhill, and scans.

use eframe::egui::Ui;

use crate::app::session::Session;
use crate::app::theme;
use crate::app::units::{Dimension, Units};
use crate::app::widgets::{button, check, counted, linear, logarithmic, row};
use crate::scene::nematic::{Method, Object, Scan};

const METHODS: [(Method, &str, &str); 4] = [
    (Method::Fire, "Minimise: FIRE", "Rolls downhill with momentum; quick, and follows moving objects well"),
    (Method::Nesterov, "Minimise: Nesterov", "Accelerated gradient descent"),
    (Method::Lbfgs, "Minimise: L-BFGS", "Fewer but costlier iterations, and much more memory"),
    (
        Method::ModelA,
        "Real time (model A)",
        "Overdamped dynamics, in which defects move and coarsen as in a sample",
    ),
];

pub(super) fn show(ui: &mut Ui, session: &mut Session) {
    let (relax, sample) = (&mut session.draft.relax, &session.status.frame.sample);
    row("Method", "How the field goes downhill").menu(ui, &mut relax.method, &METHODS);
    let mut endless = relax.max_force == Some(0.0);
    if check(ui, "Never rest", "Go on stepping, however small the force", &mut endless) {
        relax.max_force = endless.then_some(0.0);
    }
    if !endless {
        let tip = "With a target, the run rests when no force component is larger, even on a saddle";
        row("Force target", tip).optional(
            ui,
            &mut relax.max_force,
            "Rest in a stable minimum",
            1e-6,
            logarithmic(1e-10, 1e-2),
        );
    }
    if relax.method == Method::ModelA {
        row("Noise", "The thermal energy kT; above 0 the lattice never rests")
            .unit(Dimension::Energy)
            .slider(ui, &mut relax.noise, linear(0.0, 0.2));
        row("Time step", "One that is too long to be stable is refused").unit(Dimension::Time).optional(
            ui,
            &mut relax.dt,
            "Choose a stable time step",
            0.005,
            logarithmic(0.0005, 0.1),
        );
        ui.weak(format!(
            "Time elapsed: {}",
            Units::of(ui).of_readings().show(Dimension::Time, sample.number("time").unwrap_or(0.0))
        ));
    }
    if session.draft.nematic.as_ref().is_some_and(|keys| keys.spins.is_none()) {
        let count = sample.number("clamped").unwrap_or(0.0) as u64;
        let colour = if count > 0 { theme::of(ui).warning } else { ui.visuals().weak_text_color() };
        ui.colored_label(colour, format!("Q was clamped {} times", counted(count))).on_hover_text(
            "How often a site left the physical range, eigenvalues from -1/2 to 1, and was put back",
        );
    }
}

/// The scan as it is being set up.
#[derive(Default)]
pub(super) struct ScanControls(Option<Scan>);

impl ScanControls {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, selected: usize) {
        let scan = self.0.get_or_insert_with(|| session.draft.relax.scan.clone().unwrap_or_default());
        ui.weak("Moves this object stride by stride, relaxes at each stop, and plots the energy.");
        row("Stride", "From one stop to the next, in whole sites").vector(ui, &mut scan.stride, 0.05);
        row("Stops", "The present place is the first").slider(ui, &mut scan.stops, linear(2.0, 50.0));
        ui.horizontal(|ui| {
            if button(ui, "Start scan", "Scan from where the object is now") {
                // Only a change starts a scan, and these keys may be those of the last one.
                session.draft.relax.scan = None;
                session.commit();
                session.draft.relax.scan = Some(Scan { object: selected + 1, ..scan.clone() });
                session.send(crate::engine::live::Request::Play);
            }
            if let Some(stops) = session.draft.relax.scan.as_ref().map(|scan| scan.stops) {
                if button(ui, "Clear scan", "Stop scanning, and take the plot away") {
                    session.draft.relax.scan = None;
                }
                let curve = session.status.frame.curves.iter().find(|curve| curve.name == "scan");
                ui.weak(format!("{} of {stops} stops", curve.map_or(0, |curve| curve.x.len())));
            }
        });
        let draft = &session.draft;
        if !draft.relax.can_rest() || draft.object.iter().any(Object::is_driven) {
            ui.colored_label(
                theme::of(ui).warning,
                "A scan waits for rest: it cannot go on with \"Never rest\", noise or a moving object.",
            );
        }
    }
}

//! Asking the drift doctor, and planting faults for it to find.

use eframe::egui::{Label, ProgressBar, RichText, Ui};

use crate::app::session::Session;
use crate::app::theme;
use crate::app::units::{Dimension, Units};
use crate::app::widgets::{button, check, counted, logarithmic, row};
use crate::engine::doctor::{Cause, Diagnosis, HEALTHY};
use crate::engine::live::Request;
use crate::scene::Action;

pub(super) struct DoctorPanel {
    steps: u64,
}

impl Default for DoctorPanel {
    fn default() -> Self {
        Self { steps: 400 }
    }
}

impl DoctorPanel {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.weak("Reruns a stretch with one thing changed at a time, to find what makes the energy drift.");
        let tip = "The steps that each rerun takes";
        row("Stretch", tip).slider(ui, &mut self.steps, logarithmic(50.0, 20_000.0));
        let diagnosis = session.status.diagnosis.clone();
        let working = diagnosis.as_ref().filter(|diagnosis| diagnosis.cause.is_none());
        ui.horizontal(|ui| match working {
            None if button(ui, "Diagnose", "The run waits meanwhile, and is not changed") => {
                session.send(Request::Diagnose(Some(self.steps.max(1))));
            }
            None => {}
            Some(diagnosis) => {
                if button(ui, "Cancel", "Stop the reruns") {
                    session.send(Request::Diagnose(None));
                }
                ui.add(ProgressBar::new(diagnosis.done as f32).desired_height(8.0));
            }
        });
        let Some(diagnosis) = diagnosis else { return };
        trials(ui, &diagnosis);
        let Some(cause) = diagnosis.cause else { return };
        let colour = if cause == Cause::None { theme::of(ui).good } else { theme::of(ui).warning };
        ui.add(Label::new(RichText::new(diagnosis.advice()).color(colour)).wrap());
        let live = !matches!(cause, Cause::None | Cause::Rounding);
        if live && button(ui, &format!("Go on with {}", cause.trial()), "Make this change to the run") {
            cause.remedy(&mut session.draft);
            session.send(Request::Diagnose(None));
        }
    }
}

/// A bar for each rerun, over the five decades around what is healthy.
fn trials(ui: &mut Ui, diagnosis: &Diagnosis) {
    let (first, last) = (diagnosis.first_step, diagnosis.first_step + diagnosis.steps);
    ui.small(format!("Error in ε per particle, steps {} to {}", counted(first), counted(last)));
    for trial in &diagnosis.trials {
        let length = ((trial.error / HEALTHY).log10() + 2.0) / 5.0;
        let text = if trial.error.is_finite() { format!("{:.1e}", trial.error) } else { "blows up".into() };
        let colour = if trial.error < HEALTHY { theme::of(ui).good } else { theme::of(ui).warning };
        ui.columns(2, |columns| {
            columns[0].label(trial.without.trial());
            columns[1].horizontal(|ui| {
                let bar = ProgressBar::new(length.clamp(0.0, 1.0) as f32).fill(colour).desired_height(8.0);
                ui.add(bar.desired_width(ui.available_width() - 64.0));
                ui.label(text);
            });
        });
    }
}

pub(super) fn faults(ui: &mut Ui, session: &mut Session) {
    ui.colored_label(theme::of(ui).warning, "These make the simulation wrong, to show how that looks.");
    let every = &mut session.draft.pair.stale_lists;
    let mut stale = *every > 0;
    let tip = "Rebuild the neighbour lists only every so many steps, however far particles have moved";
    if check(ui, "Stale lists", tip, &mut stale) {
        *every = if stale { 100 } else { 0 };
    }
    if stale {
        row("Rebuild every", tip).slider(ui, every, logarithmic(1.0, 1000.0));
    }
    let tip = "The thermostat counts the motion of the centre of mass, and so cools whatever flies";
    check(ui, "Drift counts as heat", tip, &mut session.draft.dynamics.drift_is_heat);
    let tip = "Add 1 σ/τ along x to every particle. It counts as temperature, though it is none";
    if button(ui, "Add a net velocity", tip) {
        session.act(Action::AddVelocity([Units::of(ui).natural(Dimension::Speed), 0.0, 0.0]));
    }
}

//! Forking a twin.

use eframe::egui::Ui;

use crate::app::session::Session;
use crate::app::units::{Dimension, Units};
use crate::app::widgets::{button, linear, row};
use crate::compute::Precision;
use crate::engine::live::Request;
use crate::engine::twin::Variation;
use crate::scene::Command;
use crate::scene::particles::{Algorithm, Layout, Rung};

#[derive(Clone, Copy, PartialEq)]
enum Difference {
    Precision,
    Kernel,
    Cutoff,
}

pub(super) struct TwinPanel {
    difference: Difference,
    kernel: Rung,
    cutoff: f64,
}

impl Default for TwinPanel {
    fn default() -> Self {
        Self {
            difference: Difference::Precision,
            kernel: Rung::On(Algorithm::PseudoVerlet, Layout::Registers),
            cutoff: 2.0,
        }
    }
}

impl TwinPanel {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.weak("Forks the run with one change, and shows how fast the two part.");
        if let Some(twin) = &session.status.twin {
            ui.label(format!("The twin has {}.", twin.variation));
            if button(ui, "Drop the twin", "Go on with the run alone") {
                session.send(Request::Twin(None));
            }
            return;
        }
        let differences = [
            (Difference::Precision, "Precision"),
            (Difference::Kernel, "Kernel"),
            (Difference::Cutoff, "Cutoff"),
        ];
        row("Differs in", "What the twin does otherwise").switch(ui, &mut self.difference, &differences);
        let set =
            |key, value: &str| Variation::Command(Command::set(key, value).expect("the key is not empty"));
        let variation = match self.difference {
            Difference::Precision if session.status.precision == Precision::Single => {
                if session.compute.adapter().is_some() {
                    ui.weak("wgpu has no double precision, so this twin runs on the CPU, and sets the pace.");
                }
                Variation::Precision(Precision::Double)
            }
            Difference::Precision => Variation::Precision(Precision::Single),
            Difference::Kernel => {
                let rungs = Rung::ALL.into_iter().filter(|rung| rung.runs_on(&session.compute));
                if !self.kernel.runs_on(&session.compute) {
                    self.kernel = Rung::On(Algorithm::Verlet, Layout::Registers);
                }
                let rungs: Vec<_> = rungs.map(|rung| (rung, rung.name(), rung.summary())).collect();
                let tip = "Another order of summing is all that it takes";
                row("Twin's kernel", tip).menu(ui, &mut self.kernel, &rungs);
                set("pair.kernel", self.kernel.name())
            }
            Difference::Cutoff => {
                let cutoff = row("Twin's cutoff", "In σ").unit(Dimension::Length);
                cutoff.reduced_slider(ui, &mut self.cutoff, linear(1.0, 5.0));
                set("pair.cutoff", &(self.cutoff * Units::of(ui).natural(Dimension::Length)).to_string())
            }
        };
        if button(ui, "Fork a twin", "Start it from the present step; it gets all later commands too") {
            session.send(Request::Twin(Some(variation)));
        }
    }
}

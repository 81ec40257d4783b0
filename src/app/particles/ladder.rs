//! The ladder of kernels: choosing a rung, racing them all, and reading their source.

use eframe::egui::{
    Align, Align2, Button, Context, FontId, Label, Layout, RadioButton, RichText, ScrollArea, Sense, Ui,
    Window, vec2,
};

use crate::app::session::Session;
use crate::app::theme;
use crate::app::units::{Dimension, Units};
use crate::app::widgets::{self, button, linear, row, short};
use crate::compute::Compute;
use crate::engine::live::{Race, Request};
use crate::scene::particles::{Algorithm, Rung};

/// Why some rungs are greyed out.
fn absence(compute: &Compute) -> &'static str {
    match compute {
        Compute::Cpu { .. } => {
            "Memory layouts exist only on CUDA. The CPU has one kernel per algorithm, so the other rungs are greyed out."
        }
        Compute::Gpu(_) => {
            "Memory layouts and pairs of cells are CUDA's; wgpu lacks them, so those rungs are greyed out."
        }
    }
}

#[derive(Default)]
pub(super) struct Ladder {
    open: bool,
    /// The rung whose source is shown, and which of its files.
    reading: Option<(Rung, usize)>,
}

impl Ladder {
    pub fn controls(&mut self, ui: &mut Ui, session: &mut Session) {
        let (compute, pair) = (&session.compute, &mut session.draft.pair);
        let tip = "How the forces are summed. It can change between two steps";
        row("Force kernel", tip).custom_menu(ui, pair.kernel.name(), |ui| {
            for rung in std::iter::once(Rung::Auto).chain(Rung::ALL) {
                let item = ui
                    .add_enabled(rung.runs_on(compute), Button::selectable(pair.kernel == rung, rung.name()));
                if item.on_hover_text(rung.summary()).on_disabled_hover_text(absence(compute)).clicked() {
                    pair.kernel = rung;
                }
            }
        });
        ui.weak(pair.kernel.summary());
        let tip = "How far neighbour lists reach beyond the cutoff, in σ. A thicker skin means longer lists, rebuilt less often";
        let skin = row("Skin", tip).unit(Dimension::Length);
        let usual = 0.3 * Units::of(ui).natural(Dimension::Length);
        skin.optional(ui, &mut pair.skin, "Automatic skin", usual, linear(0.0, 1.5));
        self.open |=
            button(ui, "Compare the kernels…", "The whole ladder, with a race and each rung's source");
    }

    pub fn close_window(&mut self) -> bool {
        self.reading.take().is_some() || std::mem::take(&mut self.open)
    }

    pub fn show_windows(&mut self, context: &Context, session: &mut Session) {
        let screen = context.content_rect();
        let window = |title| {
            Window::new(title).collapsible(false).default_height((screen.height() - 170.0).min(900.0))
        };
        window("The ladder of kernels")
            .open(&mut self.open)
            .default_width(620.0)
            .default_pos(screen.left_top() + vec2(340.0, 52.0))
            .show(context, |ui| ladder(ui, session, &mut self.reading));

        let mut open = self.reading.is_some();
        if let Some((rung, file)) = &mut self.reading {
            window("Kernel source")
                .open(&mut open)
                .default_width(960.0)
                .default_pos(screen.left_top() + vec2(380.0, 96.0))
                .show(context, |ui| {
                    super::listing::show(ui, *rung, file, &session.draft.pair, &session.compute)
                });
        }
        self.reading.take_if(|_| !open);
    }
}

fn ladder(ui: &mut Ui, session: &mut Session, reading: &mut Option<(Rung, usize)>) {
    let compute = &session.compute.clone();
    let available = |rung: &Rung| rung.runs_on(compute);
    let race = session.status.race.clone();
    ui.horizontal(|ui| {
        let racing = !race.waiting.is_empty();
        let start = Button::new(if racing { "Stop the race" } else { "Race" }).selected(true);
        if ui.add_sized([110.0, 28.0], start).clicked() {
            // From the top down, so that the quick results come first.
            let rungs = Rung::ALL.into_iter().rev().filter(|rung| !racing && available(rung));
            session.send(Request::Race(rungs.collect()));
        }
        let text = "Times each rung on a copy of the present system. Shorter bars are faster; their scale is logarithmic.";
        ui.add(Label::new(RichText::new(text).weak()).wrap());
    });
    if !compute.is_cuda() {
        ui.label(RichText::new(absence(compute)).size(12.0).color(theme::of(ui).warning));
    }
    ui.separator();
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for rungs in Rung::ALL.chunk_by(|a, b| family(*a) == family(*b)).rev() {
            widgets::group(ui, family(rungs[0]), |ui| {
                for &rung in rungs.iter().rev() {
                    ui.horizontal(|ui| {
                        let kernel = &mut session.draft.pair.kernel;
                        let radio = RadioButton::new(kernel.parts() == rung.parts(), rung.name());
                        let left = ui.cursor().left();
                        let radio =
                            ui.add_enabled(available(&rung), radio).on_disabled_hover_text(absence(compute));
                        if radio.clicked() {
                            *kernel = rung;
                        }
                        ui.add_space((left + 176.0 - ui.cursor().left()).max(0.0));
                        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                            let name = format!("Source of {}", rung.name());
                            if ui.small_button("Source").accessible_name(name).clicked() {
                                *reading = Some((rung, 0));
                            }
                            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                                result(ui, rung, &race)
                            });
                        });
                    });
                    ui.indent(rung.name(), |ui| ui.label(RichText::new(rung.summary()).size(11.5).weak()));
                    ui.add_space(3.0);
                }
            });
        }
    });
}

fn family(rung: Rung) -> &'static str {
    match rung.parts().0 {
        Algorithm::NoCutoff => "All pairs, without a cutoff",
        Algorithm::AllPairs => "All pairs, with a cutoff",
        Algorithm::Verlet => "Verlet lists",
        Algorithm::CellPairs | Algorithm::PseudoVerlet => "Sorted pairs of cells",
        Algorithm::Tuned => "Cells and lists together",
    }
}

/// A rung's bar in the race, or why it has none.
fn result(ui: &mut Ui, rung: Rung, race: &Race) {
    match race.times.iter().find(|(timed, _)| *timed == rung).map(|(_, time)| time) {
        Some(Ok(time)) => {
            let times = || race.times.iter().filter_map(|(_, time)| time.as_ref().ok().copied());
            let (fastest, slowest) = (times().fold(*time, f64::min), times().fold(*time, f64::max));
            let length = |time: f64| (2.0 * time / fastest).ln() as f32;
            let duration = if *time < 1e-3 {
                format!("{:.1} µs", time * 1e6)
            } else {
                format!("{} ms", short(time * 1e3))
            };
            let text = format!("{duration}  ·  {:.1}×", time / fastest);
            let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), 14.0), Sense::hover());
            let bar = area.with_max_x(area.left() + (area.width() - 130.0) * length(*time) / length(slowest));
            let fill = if *time == fastest { theme::of(ui).good } else { theme::of(ui).accent };
            ui.painter().rect_filled(bar, 3.0, fill);
            let (font, colour) = (FontId::proportional(12.0), ui.visuals().text_color());
            ui.painter().text(bar.right_center() + vec2(6.0, 0.0), Align2::LEFT_CENTER, &text, font, colour);
            response
                .accessible_name(text)
                .on_hover_text("The time of one step, and how many times the fastest rung's that is");
        }
        Some(Err(why)) => drop(ui.add(
            Label::new(RichText::new(why.to_string()).size(12.0).color(theme::of(ui).warning)).truncate(),
        )),
        None if race.waiting.first() == Some(&rung) => drop(ui.weak("timing…")),
        None if race.waiting.contains(&rung) => drop(ui.weak("waiting")),
        None => {}
    }
}

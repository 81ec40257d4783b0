//! The tab Script: where a LAMMPS script has come to, its fixes, its files, and a console.

pub(super) mod consent;
mod console;
mod fixes;
mod listing;

use eframe::egui::{Label, ProgressBar, RichText, Ui};

use super::session::Session;
use super::widgets::{counted, open_section};
use crate::engine::live::ScriptStatus;
use crate::frame::Picture;

#[derive(Default)]
pub(super) struct ScriptPanel {
    listing: listing::Listing,
    console: console::Console,
    pub consent: consent::Consent,
}

impl ScriptPanel {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(script) = session.status.script.clone() else { return };
        if let Some(line) = &script.line {
            progress(ui, &script);
            self.listing.show(ui, line, script.has_ended);
        }
        if let Picture::Particles(picture) = &*session.status.frame.picture.clone() {
            super::particles::view::show(ui, session, picture);
        }
        if !script.held_files.is_empty() {
            open_section(ui, "Files", |ui| consent::section(ui, session, &script.held_files));
        }
        open_section(ui, "Fixes and variables", |ui| fixes::show(ui, session, &script));
        open_section(ui, "Console", |ui| self.console.show(ui, session));
    }

    /// For a scene that has no script of its own.
    pub fn commands(&mut self, ui: &mut Ui, session: &mut Session) {
        match session.status.script.clone() {
            Some(script) => fixes::show(ui, session, &script),
            None => _ = ui.weak("Any command of a LAMMPS script acts on this run, such as a fix on a group."),
        }
        self.console.show(ui, session);
    }
}

/// `in.melt:23`, for the status line.
pub(super) fn place(script: &ScriptStatus) -> Option<String> {
    let line = script.line.as_ref()?;
    let name = line.file.rsplit(['/', '\\']).next().unwrap_or_default();
    Some(if script.has_ended { "the script has ended".into() } else { format!("{name}:{}", line.number) })
}

fn progress(ui: &mut Ui, script: &ScriptStatus) {
    let step = counted(script.step);
    let (text, share) = match script.run {
        _ if script.has_ended => (format!("It has ended. Its last fixes go on from step {step}."), 1.0),
        Some([first, last]) => {
            let share = script.step.saturating_sub(first) as f32 / last.saturating_sub(first).max(1) as f32;
            let (doing, until) =
                if script.is_minimizing { ("Minimising", "at most ") } else { ("Running", "") };
            (format!("{doing}: step {step} of {until}{}", counted(last)), share)
        }
        None => (format!("Between runs, at step {step}"), 0.0),
    };
    ui.add(Label::new(RichText::new(text)).truncate()).on_hover_text(
        "The script's own count of steps, which it may reset. The timeline counts all that were taken",
    );
    ui.add(ProgressBar::new(share).desired_height(4.0));
}

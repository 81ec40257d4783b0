//! Asking before a script's files are written.

use std::path::PathBuf;

use eframe::egui::{Button, Label, RichText, Ui};

use super::listing::font;
use crate::app::session::Session;
use crate::app::theme;
use crate::app::widgets::{button, card};
use crate::base::platform::IS_BROWSER;
use crate::engine::live::Request;

const MOST_NAMED: usize = 6;

#[derive(Default)]
pub(in crate::app) struct Consent {
    /// Whether the user has put the question away. The tab Script still has it.
    is_put_off: bool,
}

impl Consent {
    /// A card on the picture.
    pub fn ask(&mut self, ui: &mut Ui, session: &mut Session) {
        let script = session.status.script.clone().filter(|_| !self.is_put_off && !session.status.loading);
        // A log alone is not worth an interruption: every script has one.
        let is_result = |file: &PathBuf| !file.ends_with(crate::lammps::DEFAULT_LOG);
        let Some(script) = script.filter(|script| script.held_files.iter().any(is_result)) else { return };
        card(ui, "This script writes files", theme::of(ui).accent, "", |ui| {
            describe(ui, &script.held_files);
            ui.horizontal(|ui| {
                agree(ui, session);
                self.is_put_off = button(ui, "Not now", "It runs all the same. The tab Script asks again");
            });
        });
    }
}

pub(super) fn section(ui: &mut Ui, session: &mut Session, files: &[PathBuf]) {
    describe(ui, files);
    agree(ui, session);
}

fn describe(ui: &mut Ui, files: &[PathBuf]) {
    // The folder that holds most of them. Any other is spelled out.
    let inside =
        |folder: &&std::path::Path| files.iter().filter(|file| file.parent() == Some(folder)).count();
    let folder =
        files.iter().take(100).filter_map(|file| file.parent()).max_by_key(inside).unwrap_or("".as_ref());
    let mut names: Vec<_> = files.iter().map(|file| file.strip_prefix(folder).unwrap_or(file)).collect();
    // Those elsewhere must not be lost among the rest.
    names.sort_by_key(|name| name.components().count() == 1);
    let mut text =
        names.iter().take(MOST_NAMED).map(|name| name.display().to_string()).collect::<Vec<_>>().join("  ");
    if files.len() > MOST_NAMED {
        text += &format!("  and {} more", files.len() - MOST_NAMED);
    }
    ui.add(Label::new(RichText::new(text).font(font())).wrap());
    let place = match folder.as_os_str().is_empty() {
        _ if IS_BROWSER => String::new(),
        true => " beside the script".into(),
        false => format!(" into {}", folder.display()),
    };
    ui.add(Label::new(RichText::new(format!("Nothing is written{place} until you agree.")).weak()).wrap());
}

fn agree(ui: &mut Ui, session: &mut Session) {
    let tip = "All that it has written so far, and any file that it goes on to write. Earlier files of these names are kept as backups";
    if ui.add(Button::new("Write the files").selected(true)).on_hover_text(tip).clicked() {
        session.send(Request::AllowFiles);
    }
}

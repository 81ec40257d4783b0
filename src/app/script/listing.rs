//! The text of a script, with its running line marked.

use std::sync::Arc;

use eframe::egui::text::LayoutJob;
use eframe::egui::{Color32, FontId, Frame, Label, Rect, ScrollArea, TextFormat, Ui, vec2};

use crate::app::theme;
use crate::engine::live::RunningLine;

const ROWS: f32 = 12.0;
const ROW: f32 = 15.0;
/// What is shown of one line.
const LONGEST_LINE: usize = 300;

#[derive(Default)]
pub(super) struct Listing {
    /// The text that is shown, and its lines.
    text: Arc<str>,
    lines: Vec<String>,
    /// The line that has last been scrolled to. Until the script moves on, the user scrolls.
    followed: usize,
}

pub(super) fn font() -> FontId {
    FontId::monospace(11.5)
}

pub(super) fn frame(ui: &Ui) -> Frame {
    Frame::new().fill(ui.visuals().extreme_bg_color).corner_radius(4).inner_margin(4)
}

impl Listing {
    pub fn show(&mut self, ui: &mut Ui, running: &RunningLine, has_ended: bool) {
        // What is typed after the end is no part of the script.
        let is_kept = has_ended && !self.lines.is_empty();
        if !is_kept && !Arc::ptr_eq(&self.text, &running.text) && self.text != running.text {
            let shown = |line: &str| line.replace('\t', " ").chars().take(LONGEST_LINE).collect();
            *self = Self {
                lines: running.text.lines().map(shown).collect(),
                text: running.text.clone(),
                followed: 0,
            };
        }
        let height = ROW * ROWS.min(self.lines.len() as f32 + 1.0);
        let mut area = ScrollArea::both().id_salt("listing").max_height(height).min_scrolled_height(height);
        if !is_kept && std::mem::replace(&mut self.followed, running.number) != running.number {
            area = area.vertical_scroll_offset((ROW * (running.number as f32 - 0.6 * ROWS)).max(0.0));
        }
        frame(ui).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            area.auto_shrink(false).show_rows(ui, ROW, self.lines.len(), |ui, rows| {
                for index in rows {
                    self.line(ui, index, index + 1 == running.number && !has_ended);
                }
            });
        });
    }

    fn line(&self, ui: &mut Ui, index: usize, is_running: bool) {
        let (colours, line) = (theme::of(ui), &self.lines[index]);
        if is_running {
            let row =
                Rect::from_x_y_ranges(ui.clip_rect().x_range(), ui.cursor().top()..=ui.cursor().top() + ROW);
            ui.painter().rect_filled(row, 2.0, colours.accent.gamma_multiply(0.25));
        }
        let (code, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
        let indent = code.len() - code.trim_start().len();
        let (command, words) = code.split_at(code[indent..].find(' ').map_or(code.len(), |end| indent + end));
        let number = format!("{:>1$} ", index + 1, self.lines.len().to_string().len());
        let faint: Color32 = ui.visuals().weak_text_color();
        let mut job = LayoutJob::default();
        for (piece, colour) in
            [(&*number, faint), (command, colours.accent), (words, colours.text), (comment, faint)]
        {
            job.append(
                piece,
                0.0,
                TextFormat { line_height: Some(ROW), ..TextFormat::simple(font(), colour) },
            );
        }
        ui.allocate_ui(vec2(ui.available_width(), ROW), |ui| {
            ui.add(Label::new(job).extend().selectable(true))
        });
    }
}

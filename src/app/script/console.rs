//! What a script has printed, and a line to type further commands into.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{Key, Label, Modifiers, RichText, ScrollArea, TextEdit, Ui};

use super::listing::{font, frame};
use crate::app::session::Session;
use crate::scene::Action;

const HEIGHT: f32 = 130.0;

#[derive(Default)]
pub(super) struct Console {
    typed: String,
    /// What has been entered, and how far back in that the arrow keys have gone.
    history: Vec<String>,
    back: usize,
}

impl Console {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let id = ui.make_persistent_id("command");
        let recalls = ui.memory(|memory| memory.has_focus(id)) && self.recall(ui);
        let field = TextEdit::singleline(&mut self.typed).id(id).font(font()).desired_width(f32::INFINITY);
        let mut field = field.hint_text("fix push all addforce 0.1 0 0").show(ui);
        if recalls {
            field
                .state
                .cursor
                .set_char_range(Some(CCursorRange::one(CCursor::new(self.typed.chars().count()))));
            field.state.store(ui.ctx(), id);
        }
        let tip = "A LAMMPS command, carried out at this step on Enter. Up brings back earlier ones, and Undo takes one back";
        let response = field.response.response.accessible_name("LAMMPS command").on_hover_text(tip);
        if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            response.request_focus();
            self.enter(session);
        }
        if let Some(script) = session.status.script.as_ref().filter(|script| !script.screen.is_empty()) {
            let area = ScrollArea::both().id_salt("screen").max_height(HEIGHT).min_scrolled_height(HEIGHT);
            let text = RichText::new(script.screen.join("\n")).font(font());
            frame(ui).show(ui, |ui| {
                area.auto_shrink(false)
                    .stick_to_bottom(true)
                    .show(ui, |ui| ui.add(Label::new(text).extend().selectable(true)))
            });
        }
    }

    /// Returns whether an arrow key has replaced what is typed.
    fn recall(&mut self, ui: &Ui) -> bool {
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let back = match (pressed(Key::ArrowUp), pressed(Key::ArrowDown)) {
            (true, _) => self.history.len().min(self.back + 1),
            (_, true) => self.back.saturating_sub(1),
            _ => self.back,
        };
        let has_moved = std::mem::replace(&mut self.back, back) != back;
        if has_moved {
            self.typed = self.history.get(self.history.len() - back).cloned().unwrap_or_default();
        }
        has_moved
    }

    fn enter(&mut self, session: &mut Session) {
        let command = std::mem::take(&mut self.typed).trim().to_owned();
        self.back = 0;
        if !command.is_empty() {
            self.history.retain(|earlier| *earlier != command);
            self.history.push(command.clone());
            session.act(Action::Lammps(command));
        }
    }
}

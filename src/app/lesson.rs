//! The scene's lesson: what you see, what to try, what should happen and why.

use eframe::egui::{
    Button, FontId, Label, Margin, Popup, RectAlign, Response, RichText, Stroke, TextWrapMode, Ui, vec2,
};

use super::session::Session;
use super::units::Dimension;
use super::widgets::{group, linear, logarithmic, row};
use super::{symbols, theme, words};
use crate::engine::live::{Message, Request};
use crate::render::style;
use crate::scene::lesson::{Experiment, Slider};

/// With its label, in a presentation.
const SLIDER_WIDTH: f32 = 270.0;

#[derive(Default)]
pub(super) struct LessonPanel {
    /// The label of the button that was pressed last.
    pressed: Option<String>,
}

impl LessonPanel {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let (about, lesson) = (session.draft.about.clone(), session.draft.lesson.clone());
        if !about.is_empty() {
            group(ui, "What you see", |ui| paragraphs(ui, &about));
        }
        let Some(lesson) = lesson else {
            ui.weak("This scene has no lesson. A section [lesson] in its file gives it one.");
            return;
        };
        if !(lesson.experiments.is_empty() && lesson.sliders.is_empty()) {
            group(ui, "What to try", |ui| {
                lesson.experiments.iter().for_each(|experiment| self.card(ui, session, experiment));
                lesson.sliders.iter().for_each(|control| slider(ui, session, control));
            });
        }
        if !lesson.why.is_empty() {
            group(ui, "Why", |ui| paragraphs(ui, &lesson.why));
        }
    }

    /// A band below the picture. It tells what should happen only once its button is pressed, and keeps
    /// the reason behind a button, so that a class can guess first.
    pub fn present(&mut self, ui: &mut Ui, session: &mut Session) {
        let (about, lesson) = (session.draft.about.clone(), session.draft.lesson.clone().unwrap_or_default());
        let pressed = lesson.experiments.iter().find(|experiment| self.is_last(experiment));
        let caption =
            pressed.map(|experiment| &experiment.expect).filter(|text| !text.is_empty()).unwrap_or(&about);
        let laid_out = |text: &str| {
            let words: Vec<_> = text.split_whitespace().collect();
            ui.painter().layout(
                words.join(" "),
                FontId::proportional(13.0),
                theme::of(ui).text,
                ui.available_width(),
            )
        };
        // As high as the longest, so that the picture holds still.
        let all = lesson.experiments.iter().map(|experiment| &experiment.expect).chain([&about]);
        let height = all.map(|text| laid_out(text).size().y).fold(0.0, f32::max);
        let caption = laid_out(caption);
        ui.scope(|ui| {
            ui.set_min_height(height);
            with_symbols(ui.label(caption.clone()), caption.text());
        });
        ui.horizontal_wrapped(|ui| {
            for experiment in &lesson.experiments {
                let button = ui.add(self.button(ui, experiment).wrap_mode(TextWrapMode::Extend));
                self.follow(button, session, experiment);
            }
            for control in &lesson.sliders {
                ui.add_space(8.0);
                ui.allocate_ui(vec2(SLIDER_WIDTH, ui.spacing().interact_size.y), |ui| {
                    slider(ui, session, control)
                });
            }
            if !lesson.why.is_empty() {
                let why = ui.button("Why");
                Popup::menu(&why).align(RectAlign::TOP_END).show(|ui| {
                    ui.set_width(480.0);
                    paragraphs(ui, &lesson.why);
                });
            }
        });
    }

    fn is_last(&self, experiment: &Experiment) -> bool {
        self.pressed.as_ref() == Some(&experiment.button)
    }

    fn button(&self, ui: &Ui, experiment: &Experiment) -> Button<'static> {
        let is_last = self.is_last(experiment);
        let colour = if is_last { ui.visuals().selection.stroke.color } else { theme::of(ui).text };
        Button::new(RichText::new(&experiment.button).font(style::bold(13.0)).color(colour))
            .stroke(Stroke::new(1.0, theme::of(ui).accent.gamma_multiply(0.7)))
            .selected(is_last)
    }

    fn follow(&mut self, button: Response, session: &mut Session, experiment: &Experiment) {
        if button.on_hover_text(doings(experiment)).clicked() {
            self.pressed = Some(experiment.button.clone());
            press(session, experiment);
        }
    }

    fn card(&mut self, ui: &mut Ui, session: &mut Session, experiment: &Experiment) {
        theme::card(ui).inner_margin(Margin::same(5)).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            let button = ui.add_sized(vec2(ui.available_width(), 24.0), self.button(ui, experiment).wrap());
            self.follow(button, session, experiment);
            if !experiment.expect.is_empty() {
                let margin = Margin { left: 3, right: 3, top: 0, bottom: 2 };
                eframe::egui::Frame::new()
                    .inner_margin(margin)
                    .show(ui, |ui| paragraphs(ui, &experiment.expect));
            }
        });
    }
}

fn press(session: &mut Session, experiment: &Experiment) {
    match experiment.scene(&session.status.scene, &session.compute) {
        Ok(scene) => scene.into_iter().for_each(|scene| session.send(Request::Load(scene.into()))),
        Err(error) => return session.messages.push(Message::Refusal(error.to_string())),
    }
    experiment.commands().for_each(|command| session.send(Request::Demonstrate(command)));
    session.send(Request::PlayFor(experiment.pause_after));
}

/// What a button does, in the words of the panel.
fn doings(experiment: &Experiment) -> String {
    let restart = experiment.restart.iter().map(|keys| match keys.is_empty() {
        true => "Starts again".to_owned(),
        false => format!("Starts again with {}", words::assignments(keys)),
    });
    let commands = experiment.commands().map(|command| words::command(&command));
    let pause = experiment.pause_after.map(|steps| format!("Pauses after {steps} steps"));
    restart.chain(commands).chain(pause).collect::<Vec<_>>().join("\n")
}

fn slider(ui: &mut Ui, session: &mut Session, slider: &Slider) {
    let [low, high] = slider.range;
    let span = if slider.logarithmic { logarithmic(low, high) } else { linear(low, high) }.unscaled();
    let mut value = slider.value(&session.draft).unwrap_or(low);
    let tip = format!("Sets “{}”", words::name_of(&slider.key));
    if row(&slider.label, &tip).unit(Dimension::of_key(&slider.key)).slider(ui, &mut value, span) {
        match slider.moved(&session.draft, value) {
            Ok(settings) => session.draft = settings,
            Err(error) => session.messages.push(Message::Refusal(error.to_string())),
        }
    }
}

/// An empty line parts paragraphs. Other line breaks are those of the file, and mean nothing.
fn paragraphs(ui: &mut Ui, text: &str) {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    for paragraph in lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty()) {
        let text = paragraph.join(" ");
        with_symbols(ui.add(Label::new(RichText::new(&text).line_height(Some(17.0))).wrap()), &text);
    }
}

/// Pointing at a `text` explains its symbols.
fn with_symbols(label: Response, text: &str) {
    let meanings = symbols::explained("", text);
    if !meanings.is_empty() {
        label.on_hover_text(meanings);
    }
}

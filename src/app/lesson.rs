//! The scene's lesson: what you see, what to try, what should happen and why.

use eframe::egui::{Button, CollapsingHeader, Label, Margin, RichText, Stroke, Ui, vec2};

use super::session::Session;
use super::theme;
use super::units::Dimension;
use super::widgets::{caption, group, linear, logarithmic, row};
use crate::engine::live::{Message, Request};
use crate::render::style;
use crate::scene::lesson::{Experiment, Slider};

#[derive(Default)]
pub(super) struct LessonPanel {
    /// The label of the button that was pressed last.
    pressed: Option<String>,
}

impl LessonPanel {
    /// A presentation tells what should happen only once its button is pressed, and folds the reason
    /// away, so that a class can guess first.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, presenting: bool) {
        let (about, lesson) = (session.draft.about.clone(), session.draft.lesson.clone());
        if !about.is_empty() {
            match presenting {
                true => paragraphs(ui, &about),
                false => group(ui, "What you see", |ui| paragraphs(ui, &about)),
            }
        }
        let Some(lesson) = lesson else {
            ui.weak("This scene has no lesson. A section [lesson] in its file gives it one.");
            return;
        };
        if !(lesson.experiments.is_empty() && lesson.sliders.is_empty()) {
            group(ui, "What to try", |ui| {
                for experiment in &lesson.experiments {
                    self.experiment(ui, session, experiment, presenting);
                }
                lesson.sliders.iter().for_each(|control| slider(ui, session, control));
            });
        }
        if lesson.why.is_empty() {
            return;
        }
        if presenting {
            let folded = CollapsingHeader::new(caption(ui, "Why")).id_salt(&session.draft.title);
            let why = folded.show_unindented(ui, |ui| paragraphs(ui, &lesson.why));
            if let Some(text) = why.body_response.filter(|_| why.openness < 1.0) {
                text.scroll_to_me(None);
            }
        } else {
            group(ui, "Why", |ui| paragraphs(ui, &lesson.why));
        }
    }

    fn experiment(&mut self, ui: &mut Ui, session: &mut Session, experiment: &Experiment, presenting: bool) {
        let is_last = self.pressed.as_ref() == Some(&experiment.button);
        theme::card(ui).inner_margin(Margin::same(if presenting { 3 } else { 5 })).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            let colour = if is_last { ui.visuals().selection.stroke.color } else { theme::of(ui).text };
            let edge = Stroke::new(1.0, theme::of(ui).accent.gamma_multiply(0.7));
            let button = Button::new(RichText::new(&experiment.button).font(style::bold(13.0)).color(colour))
                .stroke(edge)
                .selected(is_last);
            let button = ui.add_sized(vec2(ui.available_width(), 24.0), button.wrap());
            if button.on_hover_text(doings(experiment)).clicked() {
                self.pressed = Some(experiment.button.clone());
                press(session, experiment);
            }
            if !experiment.expect.is_empty() && (is_last || !presenting) {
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

/// What a button does, in the words of a scene.
fn doings(experiment: &Experiment) -> String {
    let restart = experiment.restart.iter().map(|keys| match keys.is_empty() {
        true => "Starts again".to_owned(),
        false => format!("Starts again with {}", toml::Value::from(keys.clone())),
    });
    let commands = experiment.commands().map(|command| format!("Sends {command}"));
    let pause = experiment.pause_after.map(|steps| format!("Pauses after {steps} steps"));
    restart.chain(commands).chain(pause).collect::<Vec<_>>().join("\n")
}

fn slider(ui: &mut Ui, session: &mut Session, slider: &Slider) {
    let [low, high] = slider.range;
    let span = if slider.logarithmic { logarithmic(low, high) } else { linear(low, high) };
    let mut value = slider.value(&session.draft).unwrap_or(low);
    let tip = format!("Sets {}", slider.key);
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
        ui.add(Label::new(RichText::new(paragraph.join(" ")).line_height(Some(17.0))).wrap());
    }
}

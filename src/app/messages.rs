//! Refusals, notices and a failed run, as cards on the picture that block nothing.

use std::time::Duration;

use eframe::egui::{Rect, Ui, UiBuilder, vec2};

use super::recovery::Recovery;
use super::script::consent::Consent;
use super::session::Session;
use super::widgets::{self, as_sentence, card};
use super::{blockers, theme, words};
use crate::base::error::Error;
use crate::base::platform::Instant;
use crate::engine::live::{Message, Request, SavedRun};

/// A test must find a card however slow its machine is.
const SHOWN_FOR: Duration = Duration::from_secs(if cfg!(test) { 3600 } else { 10 });

pub(super) fn show(
    ui: &mut Ui,
    area: Rect,
    session: &mut Session,
    recovery: &mut Recovery,
    consent: &mut Consent,
) {
    // High enough to cover the picture's hint.
    let margin = vec2(((area.width() - 560.0) / 2.0).max(12.0), 6.0);
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(area.shrink2(margin)));
    if session.status.loading {
        card(ui, &format!("Loading “{}”…", session.asked_for), theme::of(ui).accent, "", |_| {});
    }
    recovery.offer(ui, session);
    consent.ask(ui, session);
    if let Some(refusal) = widgets::take_refusal(ui) {
        session.messages.push(Message::Refusal(refusal));
    }
    let stop = session.status.stop.clone();
    if let Some((cause, rescue)) = stop.as_ref().zip(session.status.rescue.clone()) {
        // They only repeat the cause.
        session.messages.0.retain(|(message, _)| matches!(message, Message::Notice(_)));
        card(ui, "The simulation cannot go on", theme::of(ui).failure, &cause.error.to_string(), |ui| {
            ui.label(as_sentence(&rescue.as_ref().map_or_else(Error::to_string, SavedRun::to_string)));
            let tip = "Start Mesoscope anew on the last keyframe";
            if let Ok(rescue) = rescue
                && widgets::button(ui, &format!("Go on from step {}", rescue.label.step), tip)
            {
                cfg_select! {
                    target_family = "wasm" => crate::base::platform::host::reload(),
                    _ => session.messages.push(Message::Notice(rescue.reopen(&session.compute).to_string())),
                }
            }
        });
    } else if let Some(breakpoint) = stop.as_ref().filter(|stop| !stop.failed) {
        card(ui, "Paused", theme::of(ui).warning, &words::spoken(&breakpoint.error.to_string()), |ui| {
            ui.weak("Step to see it happen, or play on.");
        });
    } else if let Some(failure) = stop {
        card(
            ui,
            "The run stopped",
            theme::of(ui).failure,
            &words::spoken(&failure.error.to_string()),
            |ui| {
                ui.weak("This is its last good state. Change a setting and play on, or start again.");
                ui.horizontal(|ui| {
                    let tip = &super::keys::localised(ui, "Go back to just before it (Ctrl+Z)");
                    if session.status.can_undo && widgets::button(ui, "Undo my last change", tip) {
                        session.send(Request::Undo);
                    }
                    if widgets::button(ui, "Start again", "Reset the scene to its start and its own settings")
                    {
                        session.send(Request::Reset);
                    }
                });
            },
        );
    }
    if session.is_answered() && session.status.left.is_none() && !session.status.loading {
        session.messages.0.retain(|(message, _)| !matches!(message, Message::Left(_)));
    }
    let mut goes_back = false;
    session.messages.0.retain_mut(|(message, since)| {
        let area = match message {
            Message::Refusal(text) => {
                card(ui, "Not changed", theme::of(ui).warning, &words::spoken(text), |_| {})
            }
            Message::NotSaved(text) => card(ui, "Not saved", theme::of(ui).failure, text, |_| {}),
            Message::NotOpened(causes) => return !blockers::show(ui, &words::spoken(causes)),
            Message::Notice(text) => card(ui, "Note", theme::of(ui).accent, &words::spoken(text), |_| {}),
            Message::Left(text) => card(ui, "Unsaved work", theme::of(ui).accent, text, |ui| {
                goes_back = widgets::button(ui, "Go back to it", "Later too, from the File menu");
            }),
        };
        let pointed_at = ui.rect_contains_pointer(area);
        if pointed_at {
            *since = Instant::now();
        }
        ui.ctx().request_repaint_after(SHOWN_FOR.saturating_sub(since.elapsed()));
        since.elapsed() < SHOWN_FOR && !(pointed_at && ui.input(|input| input.pointer.primary_clicked()))
    });
    if goes_back {
        session.send(Request::GoBack);
    }
}

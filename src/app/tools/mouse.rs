//! From presses and drags in the picture to actions.

use std::time::Duration;

use eframe::egui::{CursorIcon, PointerButton, Pos2, Response, Ui};
use glam::Vec3;

use super::picker::{Picker, rounded};
use super::{Tool, Tools, gap};
use crate::app::session::Session;
use crate::app::units::{Dimension, Units};
use crate::engine::live::{Message, Request};
use crate::frame::{Inspection, Picture, Subject};
use crate::render::Camera;
use crate::scene::Action;
use crate::scene::touch::{Choice, Heat, Melt, Pull};

/// The heat brush is stamped this often, in seconds, and each stamp goes this share of the way.
const STAMP_TIME: f64 = 0.06;
const STAMP_SHARE: f64 = 0.35;
/// The speed of a throw is the length of its drag, up to this.
const FASTEST_THROW: f32 = 15.0;
/// A particle is not added closer to another than this share of their contact distance.
const LEAST_ROOM: f32 = 0.75;

/// The primary button, from when it goes down in the picture.
pub(super) struct Press {
    /// What it met. If nothing, the camera has the drag.
    pub start: Option<Vec3>,
    /// Where and when the tool last acted.
    last: Option<(Pos2, f64)>,
    /// The spring as last sent, and where its particle is if it is not wrapped.
    pulled: Option<(Pull, Vec3)>,
    was_playing: bool,
}

impl Tools {
    /// Whether a drag is the camera's, or an object's.
    pub fn leaves_camera(&self) -> bool {
        self.tool == Tool::Inspect
    }

    /// True while the tool has the mouse, and so the camera must stay.
    pub fn take_mouse(&mut self, ui: &Ui, mouse: &Response, camera: &Camera, session: &mut Session) -> bool {
        if !Tool::all_for(&session.status).contains(&self.tool) {
            self.choose(0, session);
        }
        if self.tool == Tool::Select {
            session.draft.view.selection.get_or_insert_default();
        } else {
            // One that a file has brought would only slow the pictures down.
            session.draft.view.selection.take_if(|ranges| ranges.is_empty());
        }
        let clicked = mouse.clicked_by(PointerButton::Primary);
        self.hover = mouse.interact_pointer_pos().or(mouse.hover_pos());
        self.click = self.hover.filter(|_| clicked).or(self.click).filter(|_| self.tool == Tool::Inspect);
        if self.tool == Tool::Inspect && self.click.is_none() {
            self.beads = Default::default();
            return false;
        }
        let Some(frame) = self.beads.frame(ui.ctx(), session) else { return false };
        let picker = Picker::new(mouse.rect, *camera, &frame);
        if let Some(place) = self.click.take() {
            self.inspect(&picker, place, session);
            return false;
        }
        let (primary, shift, origin, now) = ui.input(|input| {
            (input.pointer.primary_down(), input.modifiers.shift, input.pointer.press_origin(), input.time)
        });
        let Some(place) = self.hover else {
            self.end_press(session);
            return false;
        };
        ui.set_cursor_icon(if self.tool == Tool::Pull { CursorIcon::Grab } else { CursorIcon::Crosshair });
        let (down, radius) =
            (primary && mouse.is_pointer_button_down_on(), self.radius(&picker.frame) as f32);
        if self.tool.is_brush() && picker.is_small() {
            self.depth = picker.surface(place, radius).or(self.depth);
        }
        if self.press.is_none() && (down || clicked) {
            let origin = origin.unwrap_or(place);
            let start = if shift { None } else { self.begin(&picker, origin, session) };
            self.press = Some(Press { start, last: None, pulled: None, was_playing: session.status.playing });
            if start.is_some() && matches!(self.tool, Tool::Heat | Tool::Cool | Tool::Melt) {
                self.stamp(&picker, origin, now, session);
            }
        }
        let Some(&Press { start: Some(start), last, .. }) = self.press.as_ref() else {
            self.press.take_if(|_| !down);
            return false;
        };
        match self.tool {
            Tool::Pull if down => self.pull(&picker, start, place, session),
            Tool::Heat | Tool::Cool if down => {
                ui.ctx().request_repaint_after(Duration::from_secs_f64(STAMP_TIME));
                if session.is_answered() && last.is_none_or(|(_, then)| now - then >= STAMP_TIME) {
                    self.sweep_to(&picker, place, now, session, true);
                }
            }
            Tool::Delete | Tool::Pin if clicked => {
                if let Some((bead, _)) = picker.bead(place, 0.0) {
                    let nearest = Some(picker.in_scene(bead.position.into()));
                    session.act(self.action_on(Choice { nearest, ..Choice::default() }));
                }
            }
            Tool::Delete | Tool::Pin | Tool::Melt if mouse.dragged() || mouse.drag_stopped() => {
                if last.is_none() {
                    self.stamp(&picker, origin.unwrap_or(place), now, session);
                } else if session.is_answered() || !down {
                    self.sweep_to(&picker, place, now, session, false);
                }
            }
            Tool::Fill => self.go_on_filling(&picker, place, down, session),
            Tool::Select if !down => {
                let adds = ui.input(|input| input.modifiers.command);
                self.end_selecting(&picker, place, clicked, adds, session);
            }
            Tool::Add if !down => {
                let throw = if clicked { Vec3::ZERO } else { picker.level_with(start, place) - start };
                self.add(&picker, start, throw.clamp_length_max(FASTEST_THROW), session);
            }
            _ => {}
        }
        if !down {
            self.end_press(session);
        }
        true
    }

    fn inspect(&mut self, picker: &Picker, place: Pos2, session: &mut Session) {
        let point = match &*picker.frame.picture {
            Picture::Particles(_) => picker.bead(place, 0.0).map(|(bead, _)| bead.position.into()),
            // A click on an object chooses that.
            Picture::Lattice(picture) if picker.ray(place).object(picture, false).is_some() => None,
            Picture::Lattice(_) => picker.surface(place, 0.0),
        };
        self.shows_card = true;
        session.send(Request::Inspect(point.map(Subject::Near)));
    }

    /// What a press at `place` takes hold of.
    fn begin(&mut self, picker: &Picker, place: Pos2, session: &mut Session) -> Option<Vec3> {
        match self.tool {
            Tool::Pull => {
                let point = picker.bead(place, 0.3)?.0.position.into();
                self.shows_card &= session.status.inspection.is_some();
                session.send(Request::Inspect(Some(Subject::Near(point))));
                Some(point)
            }
            // In a plane their drags may begin outside the box, to reach its very edge.
            Tool::Fill | Tool::Select if !picker.bounds.flat && picker.surface(place, 0.0).is_none() => None,
            Tool::Fill => Some(self.begin_filling(picker, place)),
            Tool::Select => Some(self.begin_selecting(picker, place)),
            Tool::Add => match picker.bead(place, 0.0).filter(|_| !picker.bounds.flat) {
                // On top of what was clicked, not inside it.
                Some((bead, hit)) => Some(hit + bead.radius * picker.axes().z_axis),
                None => picker.ray(place).amid(&picker.bounds),
            },
            _ => {
                let point = picker.surface(place, self.radius(&picker.frame) as f32)?;
                if self.tool == Tool::Melt {
                    // A patch that healed behind the brush would grow from its rim, without defects.
                    session.send(Request::Pause);
                }
                Some(point)
            }
        }
    }

    fn pull(&mut self, picker: &Picker, start: Vec3, place: Pos2, session: &mut Session) {
        let Some(press) = self.press.as_mut().filter(|_| session.is_answered()) else { return };
        let Some(Inspection::Particle(facts)) = session.status.inspection.as_deref() else { return };
        let earlier = press.pulled.map_or(start, |(_, at)| at);
        let at = earlier + picker.bounds.nearest_image(facts.place - earlier);
        // From half a box away, the spring would pull the other way round.
        let (aim, longest) = (picker.level_with(start, place), 0.4 * picker.bounds.least_width());
        let to = if aim.distance(at) > longest { at + longest * (aim - at).normalize() } else { aim };
        let stiffness = self.stiffness * Units::fitted(&session.status.frame).natural(Dimension::Stiffness);
        let pull = Pull { id: facts.id, to: picker.in_scene(to), stiffness };
        if press.pulled.replace((pull, at)).is_none_or(|(sent, _)| sent != pull) {
            session.act(Action::Pull(pull));
        }
    }

    /// Stamps the brush from the last place to this one, closely enough to leave no gaps. If it has hardly
    /// moved, only `in_any_case`.
    fn sweep_to(&mut self, picker: &Picker, place: Pos2, now: f64, session: &mut Session, in_any_case: bool) {
        let Some((from, _)) = self.press.as_ref().and_then(|press| press.last) else { return };
        let ring = self.radius(&picker.frame) as f32
            * self.depth.and_then(|point| picker.scale(point)).unwrap_or(1.0);
        let most = if picker.is_small() { 16 } else { 1 };
        let stamps = ((from.distance(place) / (0.4 * ring).max(3.0)) as u32).clamp(in_any_case.into(), most);
        for stamp in 1..=stamps {
            self.stamp(picker, from.lerp(place, stamp as f32 / stamps as f32), now, session);
        }
    }

    fn stamp(&mut self, picker: &Picker, place: Pos2, now: f64, session: &mut Session) {
        self.press.iter_mut().for_each(|press| press.last = Some((place, now)));
        let radius = self.radius(&picker.frame);
        let Some(point) = picker.surface(place, radius as f32) else { return };
        self.depth = Some(point);
        let center = picker.in_scene(point);
        let degree = Units::fitted(&session.status.frame).natural(Dimension::Temperature);
        let heat = |reduced: f64| {
            let temperature = reduced * degree;
            Action::Heat(Heat { center: Some(center), radius: Some(radius), temperature, share: STAMP_SHARE })
        };
        session.act(match self.tool {
            Tool::Heat => heat(self.hot),
            Tool::Cool => heat(self.cold),
            Tool::Melt => Action::Melt(Melt { center, radius }),
            _ => self.action_on(Choice { center: Some(center), radius: Some(radius), ..Choice::default() }),
        });
    }

    fn action_on(&self, choice: Choice) -> Action {
        match self.tool {
            Tool::Delete => Action::DeleteParticles(choice),
            _ if self.unpins => Action::Unpin(choice),
            _ => Action::Pin(choice),
        }
    }

    fn add(&self, picker: &Picker, near: Vec3, velocity: Vec3, session: &mut Session) {
        let Picture::Particles(picture) = &*picker.frame.picture else { return };
        let kind = self.kind.min(picture.types as u32);
        let (place, room) = gap(picture, &picker.bounds, near, kind);
        if room < LEAST_ROOM {
            let why = "there is no room for a particle there; delete one first, or lower the density";
            return session.messages.push(Message::Refusal(why.into()));
        }
        let time = Units::fitted(&session.status.frame).natural(Dimension::Time);
        let (position, velocity) =
            (picker.in_scene(place).into(), (rounded(velocity.as_dvec3()) / time).into());
        session.act(Action::AddParticle { kind, position, velocity });
    }

    pub(super) fn end_press(&mut self, session: &mut Session) {
        self.filler.path.clear();
        self.selector.drag = None;
        let Some(press) = self.press.take().filter(|press| press.start.is_some()) else { return };
        if press.pulled.is_some() {
            session.act(Action::Release);
        }
        if self.tool == Tool::Pull && !self.shows_card {
            session.send(Request::Inspect(None));
        }
        if self.tool == Tool::Melt && self.slow_motion {
            session.draft.view.steps_per_frame = 1;
        }
        if self.tool == Tool::Melt && press.was_playing {
            session.send(Request::Play);
        }
    }
}

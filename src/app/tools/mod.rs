//! The tools that touch a run through its picture. What they do, they send as actions.

mod bar;
mod chips;
mod ellipsoid;
mod fill;
mod gap;
mod host_copy;
mod icons;
mod inspector;
mod marks;
mod mouse;
mod picker;
mod select;

pub(super) use bar::WIDTH as BAR_WIDTH;
pub(super) use chips::{chip, species_menu};
pub(super) use gap::gap;
pub(super) use picker::Picker;

use eframe::egui::{Rect, Ui};

use super::session::Session;
use crate::engine::live::{Request, Status};
use crate::frame::{Frame, Picture};
use crate::render::Camera;
use crate::scene::Action;
use crate::scene::touch::Pull;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Tool {
    #[default]
    Inspect,
    Pull,
    Heat,
    Cool,
    Add,
    Delete,
    Pin,
    /// Acts at once, and so is never the tool in the hand.
    Reverse,
    Fill,
    Select,
    Melt,
}

impl Tool {
    /// In the order of their keys.
    fn all_for(status: &Status) -> &'static [Self] {
        use Tool::*;
        match &*status.frame.picture {
            _ if super::trajectory::frame_and_count(status).is_some() => &[Inspect],
            Picture::Particles(_) => &[Inspect, Pull, Heat, Cool, Add, Delete, Pin, Reverse, Fill, Select],
            Picture::Lattice(_) => &[Inspect, Melt],
        }
    }

    fn is_brush(self) -> bool {
        matches!(self, Self::Heat | Self::Cool | Self::Delete | Self::Pin | Self::Melt)
    }
}

pub(super) struct Tools {
    tool: Tool,
    /// Of the brushes. Until it is set, it suits the box.
    radius: Option<f64>,
    /// These three are in reduced units.
    hot: f64,
    cold: f64,
    stiffness: f64,
    /// The type that is added, filled with and edited.
    pub kind: u32,
    filler: fill::Filler,
    selector: select::Selector,
    /// Whether a tool has just been taken whose options are in the tab Build.
    pub calls_for_tab: bool,
    unpins: bool,
    slow_motion: bool,
    /// Whether the inspection is the user's, or only serves the spring.
    shows_card: bool,
    press: Option<mouse::Press>,
    /// Where the pointer is over the picture, and what it last met there.
    hover: Option<eframe::egui::Pos2>,
    depth: Option<glam::Vec3>,
    beads: host_copy::HostCopy,
    /// A click that is to inspect, until there are beads to aim at.
    click: Option<eframe::egui::Pos2>,
}

impl Default for Tools {
    fn default() -> Self {
        Self {
            tool: Tool::Inspect,
            radius: None,
            hot: 3.0,
            cold: 0.0,
            stiffness: Pull::usual_stiffness(),
            kind: 1,
            filler: Default::default(),
            selector: Default::default(),
            calls_for_tab: false,
            unpins: false,
            slow_motion: true,
            shows_card: false,
            press: None,
            hover: None,
            depth: None,
            beads: Default::default(),
            click: None,
        }
    }
}

impl Tools {
    /// Takes the tool at this place of the bar, if there is one.
    pub fn choose(&mut self, place: usize, session: &mut Session) {
        match Tool::all_for(&session.status).get(place) {
            Some(Tool::Reverse) => session.act(Action::ReverseVelocities),
            Some(&tool) => self.take(tool, session),
            None => {}
        }
    }

    fn take(&mut self, tool: Tool, session: &mut Session) {
        self.end_press(session);
        self.tool = tool;
        self.calls_for_tab = matches!(tool, Tool::Fill | Tool::Select);
        session.draft.view.selection.take_if(|_| tool != Tool::Select);
    }

    fn has_brush(&self) -> bool {
        self.tool.is_brush() || (self.tool == Tool::Fill && self.filler.outline == fill::Outline::Brush)
    }

    /// Puts the tool away, or else closes the inspector. False if there was nothing to do.
    pub fn escape(&mut self, session: &mut Session) -> bool {
        if self.tool != Tool::Inspect || session.draft.view.selection.is_some() {
            self.choose(0, session);
            return true;
        }
        session.send(Request::Inspect(None));
        session.status.inspection.is_some()
    }

    /// Whether a card of theirs lies along the top of the picture.
    pub fn are_in_use(&self, status: &Status) -> bool {
        self.tool != Tool::Inspect || status.inspection.is_some()
    }

    pub fn resize_brush(&mut self, larger: bool, frame: &Frame) {
        let radius = self.radius(frame) * if larger { 1.25 } else { 0.8 };
        self.radius = Some(radius.clamp(0.5, longest_side(frame).max(1.0)));
    }

    fn radius(&self, frame: &Frame) -> f64 {
        let share = match self.tool {
            _ if frame.settings.nematic.is_some() => 0.2,
            Tool::Fill => 0.05,
            _ => 0.1,
        };
        self.radius.unwrap_or((share * longest_side(frame)).round().max(2.0))
    }

    /// Paints over the picture in `area`. Returns the part of that which the bar and the options leave free.
    pub fn show(&mut self, ui: &mut Ui, area: Rect, camera: &mut Camera, session: &mut Session) -> Rect {
        if area.size().min_elem() < 2.0 {
            return area;
        }
        let picker = Picker::new(area, *camera, &session.status.frame);
        self.paint_marks(ui, &picker, &session.status);
        let taken = self.show_bar(ui, area, session);
        if let Some(inspection) = session.status.inspection.clone().filter(|_| self.shows_card) {
            inspector::show(ui, &picker, taken, &inspection, camera, session);
        }
        area.with_min_x(area.left() + bar::WIDTH).with_min_y(area.top().max(taken.bottom()))
    }
}

fn longest_side(frame: &Frame) -> f64 {
    match &*frame.picture {
        Picture::Particles(picture) => picture.extent.into_iter().fold(0.0, f32::max).into(),
        Picture::Lattice(picture) => picture.size.into_iter().fold(0, u32::max).into(),
    }
}

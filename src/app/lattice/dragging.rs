//! Moving an object with the mouse.

use eframe::egui::{CursorIcon, PointerButton, Response, Ui};
use glam::{DVec3, UVec3, Vec3};

use super::LatticePanel;
use crate::app::session::Session;
use crate::app::tools::Picker;
use crate::frame::Picture;
use crate::render::Camera;

/// An object in the hand. It slides in the plane of the lattice that faces the eye most.
pub(super) struct Grip {
    /// Where the pointer met its surface, and where its centre was then.
    point: Vec3,
    center: DVec3,
    normal: usize,
}

impl LatticePanel {
    /// True while the mouse holds an object, and so must leave the camera alone.
    pub fn drag(&mut self, ui: &Ui, response: &Response, camera: &Camera, session: &mut Session) -> bool {
        let Picture::Lattice(picture) = &*session.status.frame.picture else { return false };
        let picker = Picker::new(response.rect, *camera, &session.status.frame);
        let (modifiers, pressed_at) = ui.input(|input| (input.modifiers, input.pointer.press_origin()));
        let object_at =
            |place| picker.ray(place).object(picture, modifiers.command).filter(|_| !modifiers.shift);

        if !response.dragged() {
            self.grip = None;
            if let Some((index, _)) = response.hover_pos().and_then(object_at) {
                ui.set_cursor_icon(CursorIcon::Grab);
                response.clone().on_hover_text_at_pointer(format!("Drag to move object {}", index + 1));
                self.selected = if response.clicked() { index } else { self.selected };
            }
        } else if let Some(place) = pressed_at.filter(|_| response.drag_started_by(PointerButton::Primary))
            && let Some((index, point)) = object_at(place)
            && let Some(center) = session.draft.object.get(index).and_then(|object| object.center)
        {
            let normal = picker.ray(place).line_of_sight();
            self.selected = index;
            self.grip = Some(Grip { point, center: center.into(), normal });
        }
        let (Some(grip), Some(place)) = (&self.grip, response.interact_pointer_pos()) else { return false };
        ui.set_cursor_icon(CursorIcon::Grabbing);
        // Near its horizon the plane runs off to infinity.
        let farthest = 2.0 * UVec3::from(picture.size).as_vec3();
        let way =
            (picker.ray(place).on_plane(grip.point, grip.normal) - grip.point).clamp(-farthest, farthest);
        let moved = response.drag_started() || response.drag_delta().length() > 0.0;
        if let Some(object) = session.draft.object.get_mut(self.selected).filter(|_| moved && way.is_finite())
        {
            object.center = Some((grip.center + (way.as_dvec3() * 100.0).round() / 100.0).into());
        }
        true
    }
}

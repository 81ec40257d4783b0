//! Room for a new particle, since an overlap would blow the run up.

use glam::{IVec3, Vec3};

use crate::frame::ParticlePicture;
use crate::render::Bounds;

/// The point of a fine grid about `near` with the most room for a particle of type `kind`; of those
/// with room enough, the nearest. Room is the least distance to another, over their contact distance.
pub(in crate::app) fn gap(picture: &ParticlePicture, bounds: &Bounds, near: Vec3, kind: u32) -> (Vec3, f32) {
    const REACH: i32 = 12;
    const ENOUGH: f32 = 1.05;
    let radius = 0.5 * picture.diameters.get((kind as usize).wrapping_sub(1)).copied().unwrap_or(1.0);
    // Far enough from the sides for rounding to leave it in the box.
    let clamp = |point| bounds.clamp(point, 1e-3);
    let (near, spacing) = (clamp(near), 0.3 * radius);
    let beads = picture.beads.on_host();
    let others = beads
        .iter()
        .map(|bead| (bounds.nearest_image(Vec3::from(bead.position) - near), radius + bead.radius.abs()));
    let neighbours: Vec<_> = others
        .filter(|(offset, contact)| offset.abs().max_element() < REACH as f32 * spacing + ENOUGH * contact)
        .collect();
    let room = |offset: Vec3| {
        let rooms = neighbours
            .iter()
            .map(|(other, contact)| bounds.nearest_image(offset - *other).length() / contact);
        rooms.fold(ENOUGH, f32::min)
    };
    let steps = || -REACH..=REACH;
    let grid = steps().flat_map(|x| steps().flat_map(move |y| steps().map(move |z| IVec3::new(x, y, z))));
    let inside = |offset: &Vec3| *offset == Vec3::ZERO || clamp(near + *offset) == near + *offset;
    let scored =
        grid.map(|point| point.as_vec3() * spacing).filter(inside).map(|offset| (room(offset), offset));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.length().total_cmp(&a.1.length())));
    best.map_or((near, 0.0), |(room, offset)| (near + offset, room))
}

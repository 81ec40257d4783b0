//! From a picture of particles to primitives.

use glam::Vec3;

use super::rods::Rod;
use super::{Bounds, Legend, Shapes};
use crate::frame::ParticlePicture;
use crate::scene::view::{Colouring, View};

/// The factor on every bead's radius. At full size, bonded beads would hide their bonds.
pub(crate) fn bead_scale(picture: &ParticlePicture, view: &View) -> f32 {
    view.particle_size.unwrap_or(if picture.bonds.is_empty() { 1.0 } else { 0.6 }) as f32
}

pub(super) fn legend(picture: &ParticlePicture, colouring: Colouring, earlier: &Legend) -> Legend {
    let quantity = match colouring {
        _ if let Some(quantity) = picture.quantity => quantity,
        Colouring::Molecule if !picture.bonds.is_empty() => return Legend::of_types(0),
        Colouring::Type | Colouring::Molecule => return Legend::of_types(picture.types),
        Colouring::Speed => "Speed",
        Colouring::Energy => "Potential energy",
    };
    Legend::of_values(quantity, picture.beads.sample().iter().map(|bead| bead.value).collect(), earlier)
}

pub(super) fn add_bonds(
    picture: &ParticlePicture,
    bounds: &Bounds,
    bead_scale: f32,
    legend: &Legend,
    shapes: &mut Shapes,
) {
    if picture.bonds.is_empty() {
        return;
    }
    let all = picture.beads.on_host();
    shapes.rods.reserve(picture.bonds.len());
    for bond in picture.bonds.iter() {
        let [Some(first), Some(second)] = bond.map(|index| all.get(index as usize)) else { continue };
        let beads = [first, second];
        let ends = beads.map(|bead| Vec3::from(bead.position));
        let colours = beads.map(|bead| legend.colour_of(bead.value));
        let radius = 0.45 * bead_scale * beads[0].radius.min(beads[1].radius);
        let separation = bounds.nearest_image(ends[1] - ends[0]);
        if separation == ends[1] - ends[0] {
            shapes.rods.push(Rod { ends, radius, colours });
        } else {
            // Across a periodic side, each bead gets its own half.
            shapes.rods.extend([(0, 0.5), (1, -0.5)].map(|(end, share)| Rod {
                ends: [ends[end], ends[end] + share * separation],
                radius,
                colours: [colours[end]; 2],
            }));
        }
    }
}

//! Defect lines as tubes, cores as surfaces, and point defects as balls with their sign.

use glam::Vec3;

use super::facets::Vertex;
use super::{blend, size_of, wrapped};
use crate::frame::{LatticePicture, PointDefect};
use crate::render::colours::{PALETTE_LENGTH, WordBar};
use crate::render::rods::Rod;
use crate::render::{Colour, Legend, Shapes};
use crate::scene::view::{Axis, DefectStyle};

const NEGATIVE: Colour = [30, 200, 255, 255];
const TWIST: Colour = [250, 226, 80, 255];
const POSITIVE: Colour = [255, 64, 88, 255];
const SIGN: Colour = [10, 12, 18, 255];

/// See [`crate::frame::LinePoint::character`].
pub(crate) fn character_colour(character: f32) -> Colour {
    blend(TWIST, if character > 0.0 { POSITIVE } else { NEGATIVE }, character.abs().min(1.0))
}

pub(super) fn add(picture: &LatticePicture, style: DefectStyle, shapes: &mut Shapes, legend: &mut Legend) {
    let (size, defects) = (size_of(picture), &picture.defects);
    let single_layer = Axis::of_single_layer(picture.size);
    if style == DefectStyle::None {
        return;
    }
    let marked = style == DefectStyle::Tubes || single_layer.is_some();
    if if marked { defects.crowd.is_some() } else { picture.cores_crowded } {
        legend.key.push(("Too many defects to draw".into(), TWIST));
    }
    let facet = |facet: &crate::frame::Facet| {
        facet.map(|corner| Vertex::new(corner.position, corner.normal, character_colour(corner.character)))
    };
    shapes.lattice.facets.extend(picture.cores.iter().map(facet));
    let (lines, points) = if marked { (&defects.lines[..], &defects.points[..]) } else { Default::default() };

    let radius = (size.max_element() / 160.0).max(0.6);
    for pair in lines.iter().flat_map(|line| line.points.windows(2)) {
        let ends = [0, 1].map(|end| pair[end].position.as_vec3());
        let middle = ends[0].midpoint(ends[1]);
        let colours = [0, 1].map(|end| character_colour(pair[end].character as f32));
        shapes.rods.push(Rod { ends: ends.map(|end| end - middle + wrapped(middle, size)), radius, colours });
    }
    // Smaller where there are many, lest they hide the field.
    let room = size.max_element() / (points.len() as f32).sqrt();
    let radius = (size.max_element() / 72.0).max(0.8).min(room / 5.0).max(0.4);
    points.iter().for_each(|point| add_point(point, size, radius, single_layer, shapes));

    if points.iter().any(|point| point.charge.abs() == 1.0) {
        let names = if single_layer.is_some() {
            ["Vortex, +1", "Antivortex, −1"]
        } else {
            ["Hedgehog, +1", "Hedgehog, −1"]
        };
        legend.key.extend(names.map(String::from).into_iter().zip([POSITIVE, NEGATIVE]));
    } else if !(lines.is_empty() && points.is_empty() && picture.cores.is_empty()) {
        legend.word_bar = Some(WordBar {
            title: if picture.spins { "Vortices, seen from above" } else { "Defects" },
            words: if picture.spins {
                ["−1", "level", "+1"]
            } else {
                ["−½ wedge", "twist", "+½ wedge"]
            },
            palette: std::array::from_fn(|index| {
                character_colour(2.0 * index as f32 / (PALETTE_LENGTH - 1) as f32 - 1.0)
            }),
        });
    }
}

fn add_point(point: &PointDefect, size: Vec3, radius: f32, single_layer: Option<Axis>, shapes: &mut Shapes) {
    let center = wrapped(point.place.position.as_vec3(), size);
    let colour = character_colour(point.place.character as f32);
    // A rod of no length, since a ball would be cut off at the sides of the box.
    shapes.rods.push(Rod { ends: [center; 2], radius, colours: [colour; 2] });
    let Some(axis) = single_layer else { return };
    let strokes = usize::from(point.charge != 0.0) + usize::from(point.charge > 0.0);
    for along in &axis.plane()[..strokes] {
        for side in [-1.0, 1.0] {
            let middle = center + side * radius * Vec3::AXES[axis as usize];
            let ends = [-0.5, 0.5].map(|end| middle + end * radius * Vec3::AXES[*along]);
            shapes.rods.push(Rod { ends, radius: 0.13 * radius, colours: [SIGN; 2] });
        }
    }
}

//! From a picture of a lattice to primitives: directors, defect cores and objects.

use glam::{IVec3, UVec3, Vec3};

use super::colours::AXIS_COLOURS;
use super::cubes::Cube;
use super::rods::Rod;
use super::spheres::Ball;
use super::{Colour, Legend, Shapes};
use crate::frame::{Body, Glyph, LatticePicture};

const CORE: Colour = [255, 72, 104, 255];
const OBJECT: Colour = [214, 220, 230, 255];

pub(super) fn legend(picture: &LatticePicture) -> Legend {
    let directors =
        "xyz".chars().zip(AXIS_COLOURS).map(|(axis, colour)| (format!("Director along {axis}"), colour));
    let mut key: Vec<_> = directors.collect();
    key.push(("Defect core".into(), CORE));
    key.extend((!picture.bodies.is_empty()).then(|| ("Object".into(), OBJECT)));
    Legend { key, ..Legend::default() }
}

pub(super) fn add(picture: &LatticePicture, shapes: &mut Shapes) {
    let size = UVec3::from(picture.size).as_vec3();
    shapes.rods.extend(picture.glyphs.iter().map(|glyph| director_rod(glyph, picture)));
    // Large enough for diagonal neighbours to merge into a line.
    shapes.balls.extend(picture.cores.iter().map(|&site| Ball {
        center: site.into(),
        radius: 0.95,
        colour: CORE,
    }));
    for body in &picture.bodies {
        match body {
            Body::Sphere { center, radius } => {
                let images = images(Vec3::from(*center), *radius, size);
                shapes.balls.extend(images.map(|center| Ball { center, radius: *radius, colour: OBJECT }));
            }
            Body::Sites { sites, offset } => shapes.cubes.extend(sites.iter().map(|&site| Cube {
                center: wrapped(IVec3::from(site).as_vec3() + Vec3::from(*offset), size),
                colour: OBJECT,
            })),
        }
    }
}

/// A rod that shortens as order is lost, in a blend of the axes' colours.
fn director_rod(glyph: &Glyph, picture: &LatticePicture) -> Rod {
    let (middle, director) = (Vec3::from(glyph.position), Vec3::from(glyph.director));
    let spacing = picture.glyph_spacing as f32;
    let order = (glyph.order / picture.bulk_order.max(1e-3)).clamp(0.0, 1.0);
    let half = 0.33 * spacing * order * director;
    let colour = std::array::from_fn(|channel| {
        Vec3::from(AXIS_COLOURS.map(|colour| f32::from(colour[channel]))).dot(director * director) as u8
    });
    Rod { ends: [middle - half, middle + half], radius: 0.13 * spacing, colours: [colour; 2] }
}

/// Into the box, which reaches half a site beyond the outermost sites.
fn wrapped(point: Vec3, size: Vec3) -> Vec3 {
    (point + 0.5).rem_euclid(size) - 0.5
}

/// The centres of those periodic images of a sphere that reach into the box.
fn images(center: Vec3, radius: f32, size: Vec3) -> impl Iterator<Item = Vec3> {
    let center = wrapped(center, size);
    let shifts = (0..27).map(|index| IVec3::new(index % 3, index / 3 % 3, index / 9) - 1);
    shifts
        .filter(move |shift| size.z > 1.0 || shift.z == 0)
        .map(move |shift| center + shift.as_vec3() * size)
        .filter(move |image| image.clamp(Vec3::splat(-0.5), size - 0.5).distance(*image) < radius)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::Picture;
    use crate::render::tests::{Shot, frame_of};

    fn shot(glyphs: Vec<Glyph>, cores: Vec<[f32; 3]>, bodies: Vec<Body>) -> Shot {
        let picture = LatticePicture {
            size: [24; 3],
            bulk_order: 0.5,
            glyphs,
            glyph_spacing: 8,
            cores,
            bodies,
            poses: Vec::new(),
        };
        Shot::of(&frame_of(Picture::Lattice(picture)), [640, 480])
    }

    #[test]
    fn a_glyph_lies_along_its_director_and_a_core_is_red() {
        let glyph = Glyph { position: [8.0, 12.0, 12.0], director: [0.6, 0.0, 0.8], order: 0.5 };
        let shot = shot(vec![glyph], vec![[18.0, 12.0, 12.0]], Vec::new());
        assert!(!shot.is_empty_at([9.8, 12.0, 14.4]) && !shot.is_empty_at([6.2, 12.0, 9.6]));
        assert!(shot.is_empty_at([9.8, 12.0, 9.6]));
        let [red, green, _] = shot.at([18.0, 12.0, 12.0]);
        assert!(red / 2 > green);
    }

    #[test]
    fn objects_come_back_through_a_periodic_side() {
        let sphere = Body::Sphere { center: [47.0, 12.0, 16.0], radius: 5.0 };
        let sites = Body::Sites { sites: [[20, 12, 6]].into(), offset: [16.0, 0.0, 0.0] };
        let shot = shot(Vec::new(), Vec::new(), vec![sphere, sites]);
        assert!(!shot.is_empty_at([20.0, 12.0, 16.0]) && !shot.is_empty_at([2.0, 12.0, 16.0]));
        assert!(shot.is_empty_at([12.0, 12.0, 16.0]), "between the two parts");
        assert!(shot.is_empty_at([27.0, 12.0, 16.0]), "outside the box");
        assert!(!shot.is_empty_at([12.0, 12.0, 6.0]) && shot.is_empty_at([20.0, 12.0, 6.0]));
    }
}

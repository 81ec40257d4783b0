//! From the faces and cells that wind to defects with a place and a character.

use glam::{DMat2, DVec2, IVec3};
use rayon::prelude::*;

use super::observer::{Found, Mark, Search};
use super::specimen::Specimen;
use super::tracing::{self, Crossing};
use crate::base::error::Result;
use crate::base::units::Dimension::Length;
use crate::base::vector::Vector;
use crate::frame::{Defects, LinePoint, PointDefect, Sample};
use crate::laws::nematic::{OrderParameter, Q, Topology};

/// Lines that point every way cross 3/2 faces of the lattice per unit of length.
const LENGTH_PER_FACE: f64 = 2.0 / 3.0;
/// The S below which a liquid that can be isotropic counts as that.
const FAINTEST_ORDER: f64 = 0.005;
/// Thermal noise gives an isotropic liquid a tr Q² of about 1.5 kT/L1. In a million sites it hardly
/// ever reaches this many kT/L1.
const THERMAL_ORDER: f64 = 12.0;

/// The tr Q² that tells order from what is left, or stirred up, in an isotropic liquid.
fn least_norm2(Specimen { material, noise, .. }: &Specimen) -> f64 {
    if material.phase[0] < 0.0 {
        return 0.0;
    }
    let thermal =
        if material.bulk_order() == 0.0 { THERMAL_ORDER * noise / material.softest_modulus() } else { 0.0 };
    thermal.max(1.5 * FAINTEST_ORDER.powi(2))
}

pub(super) async fn find(specimen: &Specimen<'_>) -> Result<Defects> {
    // Three components escape from a layer.
    if specimen.order().topology() == Topology::Hedgehogs && specimen.is_single_layer() {
        return Ok(Defects::default());
    }
    let (grid, order) = (specimen.grid, specimen.order());
    let marks = match specimen.search(Search::Windings(least_norm2(specimen))).await? {
        Found::Marks(marks) => marks,
        Found::Crowd(count) => return Ok(Defects { crowd: Some(count), ..Defects::default() }),
    };
    if order.topology() == Topology::Hedgehogs {
        let hedgehog = |mark: &Mark| {
            let charge = if mark.what() == Mark::HEDGEHOG { 1.0 } else { -1.0 };
            PointDefect {
                place: LinePoint { position: mark.site(grid).as_dvec3() + 0.5, character: charge },
                charge,
            }
        };
        return Ok(Defects { points: marks.iter().map(hedgehog).collect(), ..Defects::default() });
    }

    let corners = |mark: &Mark| {
        let ([a, b], site) = (sides(mark.what()), mark.site(grid));
        [site, site + a, site + b, site + a + b]
    };
    let tensors = specimen.tensors(marks.iter().flat_map(corners)).await?;
    let faces = marks.par_iter().zip(tensors.as_chunks().0);
    let mut crossings: Vec<Crossing> =
        faces.map(|(mark, &q)| crossing(order, mark.site(grid), mark.what(), q)).collect();
    if specimen.is_single_layer() {
        let points = crossings.iter().map(|crossing| point(order, crossing)).collect();
        return Ok(Defects { points, ..Defects::default() });
    }
    let nearest = crossings.iter().map(|crossing| crossing.site + crossing.offset.round().as_ivec3());
    let characters = specimen.characters(nearest).await?;
    crossings.iter_mut().zip(characters).for_each(|(crossing, character)| crossing.character = character);
    Ok(Defects { lines: tracing::lines(grid, &crossings), ..Defects::default() })
}

pub(super) fn add_readings(sample: Sample, specimen: &Specimen, defects: &Defects) -> Sample {
    let are_lines = !specimen.is_single_layer() && specimen.order().topology() != Topology::Hedgehogs;
    let of_sign = |sign: f64| defects.points.iter().filter(|point| point.charge * sign > 0.0).count() as f64;
    match (are_lines, defects.crowd) {
        (true, Some(faces)) => sample.with("line_length", Length.of(LENGTH_PER_FACE * faces as f64)),
        (true, None) => sample
            .with("line_length", Length.of(defects.lines.iter().fold(0.0, |sum, line| sum + line.length)))
            .with("defects", defects.lines.len() as f64),
        (false, Some(count)) => sample.with("defects", count as f64),
        (false, None) => sample
            .with("defects", defects.points.len() as f64)
            .with("positive_defects", of_sign(1.0))
            .with("negative_defects", of_sign(-1.0)),
    }
}

/// Those of a face, anticlockwise about its normal.
fn sides(normal: usize) -> [IVec3; 2] {
    [1, 2].map(|turn| IVec3::AXES[(normal + turn) % 3])
}

/// Finds the line in a face as the zero of the part of the field that winds, taken as bilinear.
/// Its character is that of a line along the face's normal.
fn crossing(order: OrderParameter, site: IVec3, normal: usize, corners: [Q<f64>; 4]) -> Crossing {
    let (winding, tilt) = if order.topology() == Topology::Vortices {
        (corners.map(|q| q.vector().wide().truncate()), 1.0)
    } else {
        // In a core Q is oblate, and the director turns about its short axis.
        let axis = order.director((corners[0] + corners[1] + corners[2] + corners[3]) * -1.0).wide();
        let u = axis.any_orthonormal_vector();
        (corners.map(|q| q.in_plane(Vector::of(u), Vector::of(axis.cross(u))).into()), axis[normal])
    };
    let [low, along_a, along_b, high] = winding;
    let slopes = |at: DVec2| {
        DMat2::from_cols(
            (along_a - low).lerp(high - along_b, at.y),
            (along_b - low).lerp(high - along_a, at.x),
        )
    };
    let mut at = DVec2::splat(0.5);
    for _ in 0..6 {
        // Damped, since a line that lies in the face has no single zero.
        let (value, slopes) = (low.lerp(along_a, at.x).lerp(along_b.lerp(high, at.x), at.y), slopes(at));
        let square = slopes.transpose() * slopes;
        let damping = DMat2::IDENTITY * (1e-3 * (square.x_axis.x + square.y_axis.y) + 1e-30);
        at =
            (at - (square + damping).inverse() * (slopes.transpose() * value)).clamp(DVec2::ZERO, DVec2::ONE);
    }
    let turns: f64 = [(low, along_a), (along_a, high), (high, along_b), (along_b, low)]
        .iter()
        .map(|&(from, to)| from.perp_dot(to).atan2(from.dot(to)))
        .sum();
    let sense = if turns.abs() > 1.0 { turns } else { slopes(at).determinant() };
    let [a, b] = sides(normal).map(|side| side.as_dvec3());
    Crossing { site, normal, offset: a * at.x + b * at.y, character: tilt * sense.signum() }
}

fn point(order: OrderParameter, crossing: &Crossing) -> PointDefect {
    let Crossing { site, offset, character, .. } = *crossing;
    let size = if order.topology() == Topology::Vortices { 1.0 } else { 0.5 };
    let charge = if character.abs() < 0.5f64.sqrt() { 0.0 } else { size * character.signum() };
    PointDefect { place: LinePoint { position: site.as_dvec3() + offset, character }, charge }
}

//! Glyphs and defect cores from sites in main memory.

use glam::{DVec3, IVec3};
use rayon::prelude::*;

use super::{HostSites, Slice, Subject};
use crate::frame::Glyph;
use crate::nematic::grid::{FACES, links, unit};
use crate::nematic::tensor::Q;

pub(super) fn glyphs(subject: &Subject, sites: &dyn HostSites, slice: Slice) -> Vec<Glyph> {
    let [columns, rows] = slice.counts;
    let places = (0..columns * rows).into_par_iter();
    places
        .map(|index| slice.first + slice.across * (index % columns) + slice.up * (index / columns))
        .filter(|&site| sites.links(site) != links::SOLID)
        .map(|site| glyph(subject.material.kind.is_spins(), site, sites.q(site)))
        .collect()
}

pub(super) fn glyph(spins: bool, site: IVec3, q: Q<f64>) -> Glyph {
    let order = if spins { 1.0 } else { q.largest_eigenvalue() };
    let director = if spins { q.vector().into() } else { eigenvector(q, order) };
    Glyph { position: site.as_vec3().into(), director: director.as_vec3().into(), order: order as f32 }
}

/// It is normal to every column of `Q - value I`, and the longest cross product rounds least.
fn eigenvector(q: Q<f64>, value: f64) -> DVec3 {
    let [x, y, z] = [0, 1, 2].map(|axis| DVec3::from(q.column(axis)) - DVec3::AXES[axis] * value);
    let candidates = [x.cross(y), y.cross(z), z.cross(x)].into_iter();
    candidates
        .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
        .unwrap_or(DVec3::Z)
        .normalize_or(DVec3::Z)
}

/// The liquid sites whose order is below `threshold`. That of a spin is its mean with its neighbours.
pub(super) fn cores(subject: &Subject, sites: &dyn HostSites, threshold: f64) -> Vec<[f32; 3]> {
    let (size, spins) = (subject.grid.size, subject.material.kind.is_spins());
    let is_core = |site: IVec3| {
        let q = sites.q(site);
        if spins {
            let open = FACES
                .iter()
                .filter(|&&(axis, sign)| size[axis] > 1 && sites.links(site) & links::face(axis, sign) == 0);
            let (sum, count) = open.fold((q, 1.0), |(sum, count), &(axis, sign)| {
                (sum + sites.q(site + unit(axis, sign)), count + 1.0)
            });
            return DVec3::from(sum.vector()).length() < threshold * count;
        }
        // `threshold I - Q` is positive definite, by the signs of its characteristic polynomial.
        let half_norm2 = q.norm2() / 2.0;
        half_norm2 < 3.0 * threshold * threshold
            && q.determinant() < threshold * (threshold * threshold - half_norm2)
    };
    let row = |row: i32| {
        let places = (0..size.x).map(move |x| IVec3::new(x, row % size.y, row / size.y));
        places
            .filter(|&site| is_core(site) && sites.links(site) != links::SOLID)
            .map(|site| site.as_vec3().into())
    };
    (0..size.y * size.z).into_par_iter().flat_map_iter(row).collect()
}

//! The measures of every site, as a file.

use std::path::Path;

use super::eyes::{Probe, Sight};
use super::measures::director;
use crate::error::Result;
use crate::formats::vtk_image;
use crate::scene::view::Measure;

const ARRAYS: [(&str, Probe); 9] = [
    ("order", Probe::Measure(Measure::Order)),
    ("determinant", Probe::Measure(Measure::Determinant)),
    ("degeneracy", Probe::Measure(Measure::Degeneracy)),
    ("biaxiality", Probe::Measure(Measure::Biaxiality)),
    ("energy", Probe::Measure(Measure::Energy)),
    ("disclination", Probe::Measure(Measure::Disclination)),
    ("charge", Probe::Measure(Measure::Charge)),
    ("disclination_tensor", Probe::Density),
    ("director", Probe::Tensor),
];

pub(super) fn measures(sight: &Sight, path: &Path) -> Result<()> {
    let arrays =
        ARRAYS.map(|(name, probe)| (name, if let Probe::Tensor = probe { 3 } else { probe.width() }));
    vtk_image::write(path, sight.grid.size.as_uvec3().into(), &arrays, |array, indices| {
        let sites = indices.map(|index| sight.grid.whole().local(index));
        let Probe::Tensor = ARRAYS[array].1 else { return sight.probe(sites, ARRAYS[array].1) };
        let directors = sight.tensors(sites)?.into_iter().map(|q| match q.0[0].is_nan() {
            true => [f32::NAN; 3],
            false => director(sight.kind(), q).as_vec3().into(),
        });
        Ok(directors.flatten().collect())
    })
}

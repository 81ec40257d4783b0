//! Every site with its measures, as a file.

use std::path::Path;

use glam::IVec3;

use super::eyes::{Probe, Sight};
use super::measures::{as_tensor, director};
use crate::base::error::Result;
use crate::formats::vtk_image::{Array, Image};
use crate::nematic::objects::Placed;
use crate::nematic::tensor::Q;
use crate::ranks::write_shared;
use crate::scene::view::Measure;

#[derive(Clone, Copy)]
enum Content {
    Probed(Probe),
    Director,
    Tensor,
    Object,
}

const fn measure(measure: Measure) -> Content {
    Content::Probed(Probe::Measure(measure))
}

const ARRAYS: [(&str, Content); 11] = [
    ("order", measure(Measure::Order)),
    ("determinant", measure(Measure::Determinant)),
    ("degeneracy", measure(Measure::Degeneracy)),
    ("biaxiality", measure(Measure::Biaxiality)),
    ("energy", measure(Measure::Energy)),
    ("disclination", measure(Measure::Disclination)),
    ("charge", measure(Measure::Charge)),
    ("disclination_tensor", Content::Probed(Probe::Density)),
    ("director", Content::Director),
    ("Q", Content::Tensor),
    ("object", Content::Object),
];

impl Content {
    fn width(self) -> usize {
        match self {
            Self::Probed(probe) => probe.width(),
            Self::Director => 3,
            Self::Tensor => 6,
            Self::Object => 1,
        }
    }

    fn values(
        self,
        sight: &Sight,
        objects: &[Placed],
        sites: impl Iterator<Item = IVec3>,
    ) -> Result<Vec<f32>> {
        let (grid, kind) = (sight.grid, sight.kind());
        Ok(match self {
            Self::Probed(probe) => sight.probe(sites, probe)?,
            Self::Director => {
                of_liquid(sight.tensors(sites)?, |q| director(kind, q).to_array()).flatten().collect()
            }
            // In the order in which VTK lists a symmetric tensor.
            Self::Tensor => of_liquid(sight.tensors(sites)?, |q| {
                let [xx, xy, xz, yy, yz] = as_tensor(kind, q).0;
                [xx, yy, -xx - yy, xy, yz, xz]
            })
            .flatten()
            .collect(),
            Self::Object => {
                let cell = |site| objects.iter().rev().find_map(|object| object.stamp(grid, site));
                sites.map(|site| cell(site).map_or(0.0, |(_, cell)| cell.surface.into())).collect()
            }
        })
    }
}

fn of_liquid<const N: usize>(
    tensors: Vec<Q<f64>>,
    of: impl Fn(Q<f64>) -> [f64; N],
) -> impl Iterator<Item = [f32; N]> {
    tensors
        .into_iter()
        .map(move |q| if q.0[0].is_nan() { [f32::NAN; N] } else { of(q).map(|value| value as f32) })
}

pub(super) fn measures(sight: &Sight, objects: &[Placed], stride: u32, path: &Path) -> Result<()> {
    let arrays = ARRAYS.map(|(name, content)| Array {
        name,
        width: content.width(),
        whole: matches!(content, Content::Object),
    });
    let kept = sight.grid.coarse(stride).whole();
    let image = Image { size: kept.size.as_uvec3().into(), spacing: stride, arrays: &arrays };
    write_shared(path, |out| {
        image.write(out, &mut |array, indices| {
            ARRAYS[array].1.values(sight, objects, indices.map(|index| kept.local(index) * stride as i32))
        })
    })
}

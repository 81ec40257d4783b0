//! The three questions that are put to the hardware that holds the sites.

use glam::{DMat3, IVec3};

use super::rays::{Light, Rays};
use crate::base::error::Result;
use crate::frame::Sheet;
use crate::nematic::grid::Grid;
use crate::nematic::material::{Kind, Material};
use crate::nematic::tensor::Q;
use crate::scene::view::{Axis, Measure};

/// The most marks that a search lists. More would be a fog, and slow to join.
pub(super) const MOST_MARKS: usize = 1 << 17;

pub(super) trait Eyes {
    /// Goes over all sites, or over the own ones of a block.
    fn search(&self, search: Search) -> Result<Found>;

    /// [`Probe::width`] numbers for each site, which is given by its index. All are NaN in an object.
    fn probe(&self, sites: &[u64], probe: Probe) -> Result<Vec<f32>>;

    fn transmit(&self, rays: &Rays) -> Result<Vec<Light>>;
}

#[derive(Clone, Copy)]
pub(super) enum Search {
    /// Faces that a line pierces, or cells that hold a hedgehog, where tr Q² reaches this.
    Windings(f64),
    /// Liquid sites whose order is below this.
    Cores(f64),
}

pub(super) enum Found {
    /// In ascending order.
    Marks(Vec<Mark>),
    /// The number of marks, which is above [`MOST_MARKS`].
    Crowd(u64),
}

/// A site's index, and in the lowest three bits what was found at it.
///
/// A site owns the cell and the three faces of which it is the lowest corner.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(super) struct Mark(u64);

impl Mark {
    /// 0 to 2 are the normals of pierced faces.
    pub const HEDGEHOG: usize = 3;
    pub const ANTI_HEDGEHOG: usize = 4;
    pub const CORE: usize = 5;

    pub fn new(index: usize, what: usize) -> Self {
        Self((index as u64) << 3 | what as u64)
    }

    pub fn index(self) -> usize {
        (self.0 >> 3) as usize
    }

    pub fn site(self, grid: Grid) -> IVec3 {
        grid.whole().local(self.index())
    }

    pub fn what(self) -> usize {
        (self.0 & 7) as usize
    }
}

#[derive(Clone, Copy)]
pub(super) enum Probe {
    Measure(Measure),
    /// Q or a spin.
    Tensor,
    /// The disclination density tensor, row by row.
    Density,
}

impl Probe {
    pub fn width(self) -> usize {
        match self {
            Self::Measure(_) => 1,
            Self::Tensor => 5,
            Self::Density => 9,
        }
    }
}

/// A lattice, and the eyes that suit it.
pub(super) struct Sight<'a> {
    pub grid: Grid,
    pub material: &'a Material,
    /// The thermal energy kT.
    pub noise: f64,
    pub eyes: Box<dyn Eyes + 'a>,
}

impl Sight<'_> {
    pub fn kind(&self) -> Kind {
        self.material.kind
    }

    pub fn is_single_layer(&self) -> bool {
        self.grid.size.min_element() == 1
    }

    /// Takes any periodic images of the sites.
    pub fn probe(&self, sites: impl Iterator<Item = IVec3>, probe: Probe) -> Result<Vec<f32>> {
        let indices: Vec<u64> = sites.map(|site| self.grid.index(site) as u64).collect();
        if indices.is_empty() { Ok(Vec::new()) } else { self.eyes.probe(&indices, probe) }
    }

    pub fn tensors(&self, sites: impl Iterator<Item = IVec3>) -> Result<Vec<Q<f64>>> {
        Ok(self.probe(sites, Probe::Tensor)?.as_chunks().0.iter().map(|&q| Q(q).cast()).collect())
    }

    /// See [`crate::frame::LinePoint::character`].
    pub fn characters(&self, sites: impl Iterator<Item = IVec3>) -> Result<Vec<f64>> {
        let character =
            |density: &[f32; 9]| super::measures::character(DMat3::from_cols_array(&density.map(f64::from)));
        Ok(self.probe(sites, Probe::Density)?.as_chunks().0.iter().map(character).collect())
    }
}

/// Evenly spaced sites of one layer.
pub(super) struct Plane {
    pub axis: Axis,
    pub layer: u32,
    pub spacing: u32,
    pub counts: [u32; 2],
}

impl Plane {
    /// With at most `most` sites along each side.
    pub fn new(grid: Grid, axis: Axis, layer: u32, most: u32) -> Self {
        let sides = axis.plane().map(|axis| grid.size[axis] as u32);
        let spacing = sides[0].max(sides[1]).div_ceil(most);
        Self { axis, layer, spacing, counts: sides.map(|side| side.div_ceil(spacing)) }
    }

    /// The first site, and the steps along a row and from row to row.
    pub fn frame(&self) -> [IVec3; 3] {
        let [across, up] = self.axis.plane().map(|axis| IVec3::AXES[axis] * self.spacing as i32);
        [IVec3::AXES[self.axis as usize] * self.layer as i32, across, up]
    }

    pub fn sites(&self) -> impl Iterator<Item = IVec3> {
        let ([first, across, up], [columns, rows]) = (self.frame(), self.counts.map(|count| count as i32));
        (0..rows).flat_map(move |row| (0..columns).map(move |column| first + across * column + up * row))
    }

    pub fn sheet<T>(&self, values: Vec<T>) -> Sheet<T> {
        Sheet { axis: self.axis, layer: self.layer, spacing: self.spacing, counts: self.counts, values }
    }
}

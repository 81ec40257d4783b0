//! What a backend hands out for looking at its sites where they are.

use glam::IVec3;

use super::grid::links;
use super::kernels::{self, Kernels};
use super::material::Kind;
use super::tensor::Q;
use crate::base::error::Result;
use crate::compute::Precision;
use crate::device::{DevicePointer, Kernel};

/// The present sites, wherever they are kept.
pub(crate) enum Source<'a> {
    Host(&'a dyn HostSites),
    Device(DeviceSites<'a>),
}

/// Sites in main memory. Each method takes any periodic image of a site.
pub(crate) trait HostSites: Sync {
    /// Q or a spin; inside an object, its anchoring data.
    fn q(&self, site: IVec3) -> Q<f64>;

    /// See [`links`].
    fn links(&self, site: IVec3) -> u8;

    /// Of a liquid site.
    fn energy(&self, site: IVec3) -> f64;

    /// None inside an object.
    fn liquid(&self, site: IVec3) -> Option<Q<f64>> {
        (self.links(site) != links::SOLID).then(|| self.q(site))
    }

    /// The same for `count` sites along x, at the cost of one dynamic call.
    fn liquid_row(&self, first: IVec3, count: i32) -> Vec<Option<Q<f64>>> {
        (0..count).map(|x| self.liquid(first + IVec3::X * x)).collect()
    }
}

/// The sites of a GPU, for kernels that only look at them.
pub(crate) struct DeviceSites<'a> {
    /// A `const Lattice*`, which holds until the lattice next changes.
    pub lattice: DevicePointer,
    pub kernels: &'a Kernels,
    pub precision: Precision,
    pub kind: Kind,
}

impl DeviceSites<'_> {
    /// An entry point of a file that includes `nematic/sites.cuh`, compiled for this lattice.
    pub fn kernel(&self, file: &'static str, name: &str) -> Result<Kernel> {
        self.kernels.get(kernels::program(file, self.precision, self.kind), name)
    }
}

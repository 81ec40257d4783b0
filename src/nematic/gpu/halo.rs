//! Trading halos with the neighbours: `kernels/nematic/halo.cu`.

use bytemuck::Zeroable as _;

use super::Cuda;
use crate::base::error::Result;
use crate::base::real::Real;
use crate::device::{DevicePointer, Staging};
use crate::nematic::grid::{Grid, Region};
use crate::nematic::halo::{DIRECTIONS, Halo};
use crate::ranks::{Chore, timed};

pub(super) const FILE: &str = "nematic/halo.cu";

#[derive(Clone, Copy)]
#[repr(C)]
struct Arguments {
    q: DevicePointer,
    buffer: DevicePointer,
    grid: Grid,
    sites: u32,
    regions: [Region; DIRECTIONS],
}

impl<T: Real> Cuda<T> {
    /// The kernels that `meanwhile` queues run during the copies and the messages. They must not
    /// read the halo.
    pub(super) fn trade(&mut self, halo: &Halo, meanwhile: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        let (gpu, bytes) = (self.kernels.gpu.clone(), halo.sites() * 5 * size_of::<T>());
        let roomy = self.staging.take().filter(|staging| staging.len() >= bytes);
        let mut staging = roomy.map_or_else(|| Staging::new(&gpu, bytes), Ok)?;
        timed(Chore::Packing, || self.carry("pack", &halo.sent, &staging).and_then(|()| gpu.synchronize()))?;
        meanwhile(self)?;
        let (out, into) = timed(Chore::Copying, || staging.download(bytes))?;
        halo.trade(out, into);
        timed(Chore::Copying, || staging.upload(bytes))?;
        self.carry("unpack", &halo.received, &staging)?;
        self.staging = Some(staging);
        Ok(())
    }

    fn carry(&self, name: &str, regions: &[Region], staging: &Staging) -> Result<()> {
        let sites: usize = regions.iter().map(|region| region.sites()).sum();
        let arguments = Arguments {
            q: self.fields[self.current].values.pointer(),
            buffer: staging.pointer(),
            grid: self.block.grid,
            sites: sites as u32,
            regions: std::array::from_fn(|index| regions.get(index).copied().unwrap_or(Region::zeroed())),
        };
        // SAFETY: the arguments are those of both kernels, the regions lie in the block, and the
        // buffer has room for their sites.
        unsafe { self.launch(FILE, name, sites, &arguments) }
    }
}

//! Launching the kernels of `kernels/nematic/seeing.cu`.

use super::eyes::{Eyes, Found, MOST_MARKS, Mark, Probe, Search};
use super::rays::{Light, Rays};
use crate::base::error::Result;
use crate::compute::Precision;
use crate::device::{DevicePointer, Launch};
use crate::nematic::kernels::Span;
use crate::nematic::source::DeviceSites;
use crate::scene::view::Measure;

const FILE: &str = "nematic/seeing.cu";
const THREADS: u32 = 128;
/// Operations, as [`crate::device::Gpu::pace`] counts them: of searching or probing a site, where eight
/// directors may have to be found, and of taking a ray through one.
const SITE_COST: f64 = 4000.0;
const RAY_COST: f64 = 3000.0;

pub(super) struct DeviceEyes<'a> {
    pub sites: &'a DeviceSites<'a>,
    pub count: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Searching {
    lattice: DevicePointer,
    found: DevicePointer,
    room: u64,
    bound: f64,
    span: Span,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Probing {
    lattice: DevicePointer,
    sites: DevicePointer,
    values: DevicePointer,
    span: Span,
    width: u32,
    probe: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Transmitting {
    lattice: DevicePointer,
    pixels: DevicePointer,
    rays: Rays,
    span: Span,
}

const _: () =
    assert!(size_of::<Searching>() == 40 && size_of::<Probing>() == 40 && size_of::<Transmitting>() == 384);

impl DeviceEyes<'_> {
    fn launch<A: Copy>(
        &self,
        name: &str,
        items: usize,
        (operations, precision): (f64, Precision),
        arguments: impl Fn(Span) -> A,
    ) -> Result<()> {
        let (kernel, kernels) = (self.sites.kernel(FILE, name)?, self.sites.kernels);
        kernels.in_spans(items, operations, precision, |span| {
            let blocks =
                span.items().div_ceil(THREADS as usize).min(64 * kernels.gpu.multiprocessors() as usize);
            // SAFETY: both sides check the size of the arguments, and each caller allocates what its kernel writes.
            unsafe { kernel.launch(Launch::blocks(blocks as u32, THREADS), &arguments(span)) }
        })
    }
}

impl Eyes for DeviceEyes<'_> {
    fn search(&self, search: Search) -> Result<Found> {
        let found = self.sites.kernels.gpu.zeros::<u64>(1 + MOST_MARKS)?;
        let (name, bound) = match search {
            Search::Windings(bound) => ("find_windings", bound),
            Search::Cores(bound) => ("find_cores", bound),
        };
        let lattice = self.sites.lattice;
        let arguments =
            |span| Searching { lattice, found: found.pointer(), room: MOST_MARKS as u64, bound, span };
        self.launch(name, self.count, (SITE_COST, self.sites.precision), arguments)?;
        let count = found.first()?;
        if count > MOST_MARKS as u64 {
            return Ok(Found::Crowd(count));
        }
        let mut marks: Vec<Mark> = bytemuck::cast_vec(found.read_range(1..1 + count as usize)?);
        marks.sort_unstable();
        Ok(Found::Marks(marks))
    }

    fn probe(&self, sites: &[u64], probe: Probe) -> Result<Vec<f32>> {
        let gpu = &self.sites.kernels.gpu;
        let (indices, values) = (gpu.upload(sites)?, gpu.zeros::<f32>(sites.len() * probe.width())?);
        let arguments = |span| Probing {
            lattice: self.sites.lattice,
            sites: indices.pointer(),
            values: values.pointer(),
            span,
            width: probe.width() as u32,
            probe: match probe {
                Probe::Measure(measure) => measure as u32,
                Probe::Tensor => Measure::Charge as u32 + 1,
                Probe::Density => Measure::Charge as u32 + 2,
            },
        };
        self.launch("probe", sites.len(), (SITE_COST, self.sites.precision), arguments)?;
        values.read()
    }

    fn transmit(&self, rays: &Rays) -> Result<Vec<Light>> {
        let pixels = self.sites.kernels.gpu.zeros::<Light>(rays.count())?;
        let arguments =
            |span| Transmitting { lattice: self.sites.lattice, pixels: pixels.pointer(), rays: *rays, span };
        // The light is in single precision, whatever the sites are in.
        self.launch(
            "transmit",
            rays.count(),
            (RAY_COST * f64::from(rays.depth), Precision::Single),
            arguments,
        )?;
        pixels.read()
    }
}

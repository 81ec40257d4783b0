//! The lattice on a GPU. The sites stay there; the host sees sums and the rows that it asks for.

mod field;
mod halo;
mod objects;
mod pass;
mod tally;
mod vectors;

use std::ops::Range;
use std::sync::Arc;

use glam::IVec3;

use super::backend::{Array, Backend, Totals, Vector};
use super::block::Block;
use super::constants::{Constants, Surface};
use super::control::{Control, Sums};
use super::grid::{Cell, Region};
use super::halo::Halo;
use super::kernels::{self, Kernels, Span, THREADS};
use super::material::Kind;
use super::objects::{Carry, Placed};
use super::physics::Physics;
use super::seeding::Seeding;
use super::source::{DeviceSites, Source};
use super::tensor::Q;
use crate::base::error::{Result, require};
use crate::base::real::Real;
use crate::compute::Precision;
use crate::device::{Buffer, DevicePointer, Gpu, Launch, Program, Staging};
use field::Field;
use objects::Masks;
use pass::{Parts, Pass, Work};
use tally::{Tally, TallyPointers};

/// The kernels count sites in 32 bits, and need some room above the last.
const MOST_SITES: usize = 4_000_000_000;

/// Operations for a site, as [`crate::device::Gpu::pace`] counts them: of its energy, and of seeding it.
const ENERGY_COST: f64 = 1200.0;
const SEEDING_COST: f64 = 1600.0;

/// `Lattice` of `kernels/nematic/lattice.cuh`. It has no padding in either precision.
#[derive(Clone, Copy)]
#[repr(C)]
struct Lattice<T> {
    q: DevicePointer,
    previous: DevicePointer,
    links: DevicePointer,
    cells: DevicePointer,
    surfaces: DevicePointer,
    maps: [DevicePointer; 2],
    block: Block,
    unused: u32,
    constants: Constants<T>,
}

const _: () = assert!(size_of::<Lattice<f32>>() == 120 + 28 * 4 && size_of::<Lattice<f64>>() == 120 + 28 * 8);

// SAFETY: it holds only integers and floats, and by the check above no padding.
unsafe impl<T: Real> bytemuck::Zeroable for Lattice<T> {}
// SAFETY: as above.
unsafe impl<T: Real> bytemuck::Pod for Lattice<T> {}

pub(super) struct Cuda<T> {
    kernels: Kernels,
    block: Block,
    physics: Physics,
    /// Q and the previous Q; `current` says which is which.
    fields: [Field<T>; 2],
    current: usize,
    links: Buffer<u8>,
    cells: Buffer<Cell>,
    surfaces: Buffer<Surface>,
    maps: [Option<Arc<Buffer<[T; 3]>>>; 2],
    vectors: Vec<Field<T>>,
    masks: Masks,
    /// Room for [`Backend::push`].
    shares: Buffer<f32>,
    control: Buffer<Control>,
    tally: Tally,
    stepping: Option<Pass>,
    surveying: Option<Parts>,
    /// For a block with a halo, or one that is too large for one launch.
    parts: Option<Parts>,
    staging: Option<Staging>,
    /// What [`DeviceSites`] points to.
    shown: Buffer<Lattice<T>>,
}

/// Enough blocks of [`THREADS`] to fill the device.
fn most_blocks(gpu: &Gpu) -> u32 {
    8 * gpu.multiprocessors()
}

/// It works in double precision, whatever the sites are `stored` in. Constants in single precision would
/// give every site's energy the same error.
fn totals_program(stored: Precision, kind: Kind) -> Program {
    let program = kernels::program("nematic/totals.cu", Precision::Double, kind);
    if stored == Precision::Single { program.define("WIDENS", 1) } else { program }
}

impl<T: Real> Cuda<T> {
    /// If it `may_widen` to double precision, the kernels for that are made ready now, so that the
    /// relaxation need not wait for them.
    pub fn new(gpu: &Gpu, block: Block, physics: &Physics, may_widen: bool) -> Result<Self> {
        require(block.grid.sites() <= MOST_SITES, "nematic.size", "one GPU takes at most 4 billion sites")?;
        let mut cuda = Self::with(Kernels::new(gpu), block, physics)?;
        let work = Work::of(physics);
        cuda.stepping = Some(cuda.pass(work, block.own)?);
        if may_widen {
            cuda.kernels.get(work.program(Precision::Double, cuda.kind()), "pass")?;
            cuda.kernels.get(kernels::program(vectors::FILE, T::PRECISION, cuda.kind()), "convert")?;
        }
        Ok(cuda)
    }

    fn with(kernels: Kernels, block: Block, physics: &Physics) -> Result<Self> {
        let (gpu, sites) = (&kernels.gpu, block.grid.sites());
        let mut cuda = Self {
            block,
            physics: physics.clone(),
            fields: [Field::zeros(gpu, sites)?, Field::zeros(gpu, sites)?],
            current: 0,
            links: gpu.zeros(sites)?,
            cells: gpu.zeros(sites)?,
            surfaces: gpu.zeros(0)?,
            maps: [None, None],
            vectors: Vec::new(),
            masks: Masks::default(),
            shares: gpu.zeros(0)?,
            control: gpu.zeros(1)?,
            tally: Tally::new(gpu, most_blocks(gpu))?,
            stepping: None,
            surveying: None,
            parts: None,
            staging: None,
            shown: gpu.zeros(1)?,
            kernels,
        };
        cuda.set_physics(physics)?;
        Ok(cuda)
    }

    fn cast<U: Real>(&self) -> Result<Box<dyn Backend>> {
        let mut other = Cuda::<U>::with(self.kernels.clone(), self.block, &self.physics)?;
        self.fields.iter().zip(&mut other.fields).try_for_each(|(from, to)| self.convert(from, to))?;
        other.links.copy_from(&self.links)?;
        other.cells.copy_from(&self.cells)?;
        (other.current, other.masks) = (self.current, self.masks.clone());
        Ok(Box::new(other))
    }

    fn kind(&self) -> Kind {
        self.physics.material.kind
    }

    fn lattice(&self) -> Lattice<T> {
        self.lattice_with(self.current)
    }

    /// With constants in the precision `U`; the arrays stay what they are.
    fn lattice_with<U: Real>(&self, current: usize) -> Lattice<U> {
        Lattice {
            q: self.fields[current].values.pointer(),
            previous: self.fields[1 - current].values.pointer(),
            links: self.links.pointer(),
            cells: self.cells.pointer(),
            surfaces: self.surfaces.pointer(),
            maps: self.maps.each_ref().map(|map| map.as_ref().map_or(0, |map| map.pointer())),
            block: self.block,
            unused: 0,
            constants: self.physics.constants(),
        }
    }

    /// Queues a kernel that shares `items` out over its threads, and may use `self.tally`.
    ///
    /// # Safety
    /// As for [`Kernel::launch`].
    unsafe fn launch(
        &self,
        file: &'static str,
        name: &str,
        items: usize,
        arguments: &impl Copy,
    ) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { self.launch_from(kernels::program(file, T::PRECISION, self.kind()), name, items, arguments) }
    }

    /// # Safety
    /// As for [`Kernel::launch`].
    unsafe fn launch_from(
        &self,
        program: Program,
        name: &str,
        items: usize,
        arguments: &impl Copy,
    ) -> Result<()> {
        let kernel = self.kernels.get(program, name)?;
        let blocks = items.div_ceil(THREADS as usize).min(most_blocks(&self.kernels.gpu) as usize);
        // SAFETY: the caller vouches for the arguments.
        unsafe { kernel.launch(Launch::blocks(blocks as u32, THREADS), arguments) }
    }
}

impl<T: Real> Backend for Cuda<T> {
    fn precision(&self) -> Precision {
        T::PRECISION
    }

    fn converted(&self) -> Result<Box<dyn Backend>> {
        match T::PRECISION {
            Precision::Single => self.cast::<f64>(),
            Precision::Double => self.cast::<f32>(),
        }
    }

    fn fork(&self) -> Result<Box<dyn Backend>> {
        let mut fork = Self::with(self.kernels.clone(), self.block, &self.physics)?;
        fork.keep_vectors(self.vectors.len())?;
        let targets = fork.fields.iter_mut().chain(&mut fork.vectors);
        targets
            .zip(self.fields.iter().chain(&self.vectors))
            .try_for_each(|(to, from)| to.values.copy_from(&from.values))?;
        fork.links.copy_from(&self.links)?;
        fork.cells.copy_from(&self.cells)?;
        (fork.current, fork.masks) = (self.current, self.masks.clone());
        Ok(Box::new(fork))
    }

    fn physics(&self) -> &Physics {
        &self.physics
    }

    fn set_physics(&mut self, physics: &Physics) -> Result<()> {
        let gpu = &self.kernels.gpu;
        let map = |which: usize| -> Result<_> {
            let Some(new) = &physics.fields[which].map else { return Ok(None) };
            let unchanged = self.physics.fields[which].map.as_ref().is_some_and(|old| Arc::ptr_eq(old, new));
            if unchanged && self.maps[which].is_some() {
                return Ok(self.maps[which].clone());
            }
            Ok(Some(Arc::new(gpu.upload(&new.iter().map(|field| field.map(T::of)).collect::<Vec<_>>())?)))
        };
        let (maps, surfaces) = ([map(0)?, map(1)?], gpu.upload(&physics.surfaces)?);
        (self.stepping, self.surveying, self.parts) = (None, None, None);
        (self.maps, self.surfaces, self.physics) = (maps, surfaces, physics.clone());
        Ok(())
    }

    fn fill(&mut self, value: &(dyn Fn(IVec3) -> Q<f64> + Sync)) -> Result<()> {
        let whole = self.block.grid.whole();
        self.fields[self.current].fill(|index| value(whole.local(index)).cast())?;
        self.come_to_rest()
    }

    fn come_to_rest(&mut self) -> Result<()> {
        let [first, second] = &mut self.fields;
        let (q, previous) = if self.current == 0 { (first, second) } else { (second, first) };
        previous.values.copy_from(&q.values)
    }

    fn nucleate(&mut self, seeding: &Seeding) -> Result<()> {
        #[derive(Clone, Copy)]
        #[repr(C)]
        struct Arguments<T>(Lattice<T>, Seeding, Span);

        // It finds distances in double precision.
        self.kernels.in_spans(self.block.own.sites(), SEEDING_COST, Precision::Double, |span| {
            let arguments = Arguments(self.lattice(), *seeding, span);
            // SAFETY: the arguments are the kernel's, and its arrays hold the whole lattice.
            unsafe { self.launch(vectors::FILE, "nucleate", span.items(), &arguments) }
        })
    }

    fn kinds(&self, rows: Range<usize>) -> Result<Vec<i32>> {
        let nx = self.block.grid.size.x as usize;
        let sites = rows.start * nx..rows.end * nx;
        let (cells, links) = (self.cells.read_range(sites.clone())?, self.links.read_range(sites)?);
        Ok(cells.into_iter().zip(links).map(|(cell, links)| cell.saved_kind(links)).collect())
    }

    fn array(&self, array: Array, rows: Range<usize>) -> Result<Vec<Q<f64>>> {
        let field = match array {
            Array::Q => &self.fields[self.current],
            Array::Previous => &self.fields[1 - self.current],
            Array::Extra(vector) => &self.vectors[vector],
        };
        let nx = self.block.grid.size.x as usize;
        Ok(field.read(rows.start * nx..rows.end * nx)?.map(Q::cast).collect())
    }

    fn set_array(&mut self, array: Array, first_row: usize, values: &[Q<f64>]) -> Result<()> {
        let field = match array {
            Array::Q => &mut self.fields[self.current],
            Array::Previous => &mut self.fields[1 - self.current],
            Array::Extra(vector) => &mut self.vectors[vector],
        };
        field.write(first_row * self.block.grid.size.x as usize, values)
    }

    fn repaint(&mut self, objects: &[Placed], region: Region, carry: Option<Carry>) -> Result<()> {
        self.paint(objects, region, carry)
    }

    fn iterate(&mut self, control: &mut Control, until: u64) -> Result<()> {
        self.step(control, until)
    }

    fn exchange(&mut self, halo: &Halo) -> Result<()> {
        self.trade(halo, |_| Ok(()))
    }

    fn attempt(&mut self, control: &Control, halo: &Halo) -> Result<Sums> {
        self.step_in_parts(control, Some(halo))
    }

    fn accept(&mut self) {
        self.current = 1 - self.current;
    }

    fn totals(&mut self) -> Result<Totals> {
        #[derive(Clone, Copy)]
        #[repr(C)]
        struct Arguments(Lattice<f64>, TallyPointers, Span);

        let mut sums = [0.0; 12];
        self.kernels.in_spans(self.block.own.sites(), ENERGY_COST, Precision::Double, |span| {
            let arguments = Arguments(self.lattice_with(self.current), self.tally.pointers(), span);
            let program = totals_program(T::PRECISION, self.kind());
            // SAFETY: the arguments are the kernel's, and its arrays hold the whole lattice in `T`.
            unsafe { self.launch_from(program, "totals", span.items(), &arguments) }?;
            self.tally.add_to(&mut sums)
        })?;
        Ok(Totals { max_force: self.survey(None)?.max_force, ..bytemuck::cast(sums) })
    }

    fn push(&mut self, objects: &[Placed], index: usize) -> Result<[f64; 3]> {
        self.force_on(objects, index)
    }

    fn keep_vectors(&mut self, count: usize) -> Result<()> {
        if count != self.vectors.len() {
            self.stepping = None;
        }
        let more =
            (self.vectors.len()..count).map(|_| Field::zeros(&self.kernels.gpu, self.block.grid.sites()));
        self.vectors.extend(more.collect::<Result<Vec<_>>>()?);
        self.vectors.truncate(count);
        Ok(())
    }

    fn store_force(&mut self, target: Vector) -> Result<Sums> {
        self.survey(Some(target))
    }

    fn combine(&mut self, target: Vector, terms: &[(f64, Vector)]) -> Result<()> {
        self.with_terms("combine", target, terms)
    }

    fn dots(&mut self, vector: Vector, others: &[Vector]) -> Result<Vec<f64>> {
        self.products(vector, others)
    }

    fn displace(&mut self, by: Vector, limit: f64) -> Result<f64> {
        self.move_by(by, limit)
    }

    fn source(&mut self) -> Result<Source<'_>> {
        self.shown.write(0, &[self.lattice()])?;
        let (kernels, lattice) = (&self.kernels, self.shown.pointer());
        let (precision, kind) = (T::PRECISION, self.kind());
        Ok(Source::Device(DeviceSites { lattice, kernels, precision, kind }))
    }
}

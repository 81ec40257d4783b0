//! Launching the fused pass of `kernels/nematic/pass.cu`.

use std::ops::Range;

use super::tally::{Tally, TallyPointers};
use super::{Cuda, Lattice};
use crate::base::error::Result;
use crate::base::real::Real;
use crate::compute::Precision;
use crate::device::{Buffer, DevicePointer, Graph, Kernel, Launch, Program};
use crate::nematic::backend::Backend as _;
use crate::nematic::block::ALIGNMENT;
use crate::nematic::control::{Control, Sums, halt};
use crate::nematic::grid::Region;
use crate::nematic::halo::Halo;
use crate::nematic::kernels::{self, Kernels, THREADS};
use crate::nematic::material::Kind;
use crate::nematic::physics::Physics;
use crate::scene::nematic::Method;

/// Operations for a site, as [`crate::device::Gpu::pace`] counts them: of a pass, and what five constants
/// and noise add to that.
const PASS_COST: f64 = 800.0;
const GENERAL_COST: f64 = 800.0;
const NOISE_COST: f64 = 2400.0;
/// Passes in one graph, and at most between two looks at whether they have halted.
const GRAPH_PASSES: u64 = 16;
const BATCH: u64 = 8 * GRAPH_PASSES;
/// The most layers that a block marches through.
const DEEPEST: u32 = 16;

/// What a pass does. The numbers are those of `WORK` in the kernel.
#[derive(Clone, Copy)]
pub(super) enum Work {
    /// A step without Nesterov's array, noise or field maps.
    Plain = 0,
    Any = 1,
    /// Moves nothing.
    Survey = 2,
}

impl Work {
    pub fn of(physics: &Physics) -> Self {
        let mapped = physics.fields.iter().any(|field| field.map.is_some());
        if mapped || physics.method == Method::Nesterov || physics.noise > 0.0 {
            Self::Any
        } else {
            Self::Plain
        }
    }

    pub fn program(self, precision: Precision, kind: Kind) -> Program {
        // As many blocks on a multiprocessor as leave each thread the registers that it needs.
        let blocks = match (kind, precision) {
            (Kind::General, Precision::Double) => 1,
            (Kind::General, _) | (_, Precision::Double) => 2,
            _ => 3,
        };
        kernels::program("nematic/pass.cu", precision, kind)
            .define("WORK", self as u8)
            .define("BLOCKS", blocks)
    }
}

/// Each block takes a tile of the xy plane that is `1 << width_bits` sites wide, and `depth` layers.
#[derive(Clone, Copy)]
#[repr(C)]
struct Tiling {
    /// The local sites that the launch covers.
    region: Region,
    /// How far before it the tiles start along x, so that each warp stays within one group of sites.
    lead: u32,
    width_bits: u32,
    /// Tiles along x and y.
    across: u32,
    up: u32,
    depth: u32,
}

impl Tiling {
    /// `resident` blocks run at once.
    fn new(region: Region, resident: u32) -> Self {
        let lead = if region.size.x > ALIGNMENT { region.corner.x % ALIGNMENT } else { 0 };
        let [nx, ny, nz] = region.size.with_x(region.size.x + lead).as_uvec3().to_array();
        let widest = (THREADS / ny.next_power_of_two()).max(32);
        let width = nx.next_power_of_two().min(widest);
        let (across, up) = (nx.div_ceil(width), ny.div_ceil(THREADS / width));
        // A block costs its layers and about two more, and blocks run in waves.
        let cost = |depth: &u32| {
            (u64::from(across * up) * u64::from(nz.div_ceil(*depth))).div_ceil(resident.into())
                * u64::from(depth + 2)
        };
        let depth = (1..=DEEPEST.min(nz)).min_by_key(cost).unwrap_or(1);
        Self { region, lead: lead as u32, width_bits: width.ilog2(), across, up, depth }
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Pace {
    momentum: f64,
    reach: f64,
    step: u64,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Arguments<T> {
    lattice: Lattice<T>,
    tally: TallyPointers,
    /// Null for a pass that reports its sums, and goes by `pace`.
    control: DevicePointer,
    pace: Pace,
    vector: DevicePointer,
    seed: u64,
    tiling: Tiling,
    method: u32,
}

/// A pass in several launches, whose sums the host joins.
pub(super) struct Parts {
    passes: Vec<Pass>,
    /// How many of the first do not read the halo.
    interiors: usize,
    /// Whether they would hold the card too long if they were queued together.
    are_long: bool,
    sums: Buffer<Sums>,
}

impl Parts {
    fn joined(&self) -> Result<Sums> {
        Ok(self.sums.read()?.into_iter().fold(Sums::default(), Sums::joined))
    }
}

/// One variant of the pass, fitted to a region.
pub(super) struct Pass {
    kernel: Kernel,
    tiling: Tiling,
    shape: Launch,
    tally: Tally,
    /// It holds the constants and the addresses, so the pass is dropped when any of them changes.
    graph: Option<Graph>,
}

impl Pass {
    fn new(kernels: &Kernels, program: Program, region: Region) -> Result<Self> {
        let kernel = kernels.get(program, "pass")?;
        let tiling = Tiling::new(region, kernel.resident_blocks(THREADS, 0)?.max(1));
        let blocks = tiling.across * tiling.up * (region.size.z as u32).div_ceil(tiling.depth);
        let tally = Tally::new(&kernels.gpu, blocks)?;
        Ok(Self { kernel, tiling, shape: Launch::blocks(blocks, THREADS), tally, graph: None })
    }
}

impl<T: Real> Cuda<T> {
    pub(super) fn pass(&self, work: Work, region: Region) -> Result<Pass> {
        Pass::new(&self.kernels, work.program(T::PRECISION, self.kind()), region)
    }

    fn pass_arguments(&self, pass: &Pass, current: usize, vector: Option<usize>) -> Arguments<T> {
        Arguments {
            lattice: self.lattice_with(current),
            tally: pass.tally.pointers(),
            control: self.control.pointer(),
            pace: Pace::default(),
            vector: vector.map_or(0, |vector| self.vectors[vector].values.pointer()),
            seed: self.physics.seed,
            tiling: pass.tiling,
            method: self.physics.method as u32,
        }
    }

    /// The array in which Nesterov's method keeps that.
    fn plain_step(&self) -> Option<usize> {
        (self.physics.method == Method::Nesterov).then_some(0)
    }

    /// The most sites that the card is given to pass over at once.
    fn sites_at_once(&self) -> usize {
        let general = if self.kind() == Kind::General { GENERAL_COST } else { 0.0 };
        let noise = if self.physics.noise > 0.0 { NOISE_COST } else { 0.0 };
        self.kernels.gpu.pace().items_per_launch(PASS_COST + general + noise, T::PRECISION)
    }

    fn parts(&self, work: Work, interior: Option<Region>, shell: Vec<Region>) -> Result<Parts> {
        let most = self.sites_at_once();
        let mut regions = interior.map_or(Vec::new(), |region| region.slabs(most));
        let interiors = regions.len();
        regions.extend(shell.into_iter().flat_map(|region| region.slabs(most)));
        let passes = regions.into_iter().map(|region| self.pass(work, region)).collect::<Result<Vec<_>>>()?;
        let sums = self.kernels.gpu.zeros(passes.len())?;
        Ok(Parts { passes, interiors, are_long: self.block.own.sites() > most, sums })
    }

    fn launch_parts(
        &self,
        parts: &Parts,
        numbers: Range<usize>,
        pace: Pace,
        vector: Option<usize>,
    ) -> Result<()> {
        numbers.into_iter().try_for_each(|number| {
            let pass = &parts.passes[number];
            let tally = pass.tally.pointers_with(parts.sums.pointer() + (number * size_of::<Sums>()) as u64);
            let arguments =
                Arguments { tally, control: 0, pace, ..self.pass_arguments(pass, self.current, vector) };
            // SAFETY: as in `step`, and `parts.sums` has room for the result of each pass.
            unsafe { pass.kernel.launch(pass.shape, &arguments) }?;
            if parts.are_long { self.kernels.gpu.synchronize() } else { Ok(()) }
        })
    }

    /// See [`crate::nematic::backend::Backend::attempt`]. The interior is stepped during the exchange.
    pub(super) fn step_in_parts(&mut self, control: &Control, halo: Option<&Halo>) -> Result<Sums> {
        let parts = match self.parts.take() {
            Some(parts) => parts,
            None => {
                let (interior, shell) = self.block.interior_and_shell();
                self.parts(Work::of(&self.physics), interior, shell)?
            }
        };
        let pace = Pace { momentum: control.momentum, reach: control.reach, step: control.step };
        let launch = |cuda: &Self, numbers| cuda.launch_parts(&parts, numbers, pace, cuda.plain_step());
        match halo {
            Some(halo) => self.trade(halo, |cuda| launch(cuda, 0..parts.interiors))?,
            None => launch(self, 0..parts.interiors)?,
        }
        launch(self, parts.interiors..parts.passes.len())?;
        self.parts.insert(parts).joined()
    }

    /// See [`crate::nematic::backend::Backend::iterate`].
    pub(super) fn step(&mut self, control: &mut Control, until: u64) -> Result<()> {
        let batch = BATCH.min((self.sites_at_once() / self.block.own.sites()) as u64);
        if batch == 0 {
            return control.take_steps(self.physics.method, until, |control| {
                let sums = self.step_in_parts(control, None)?;
                if control.accepts(&sums) {
                    self.accept();
                }
                Ok(sums)
            });
        }
        let mut pass =
            self.stepping.take().map_or_else(|| self.pass(Work::of(&self.physics), self.block.own), Ok)?;
        let arguments = self.pass_arguments(&pass, 0, self.plain_step());
        // SAFETY: `Arguments` is the kernel's, its arrays hold the whole lattice, and the tally has
        // room for this shape.
        let launch =
            |count| (0..count).try_for_each(|_| unsafe { pass.kernel.launch(pass.shape, &arguments) });
        control.current = self.current as u32;
        self.control.write(0, &[*control])?;
        while control.step < until && control.halt == halt::NONE {
            let count = batch.min(until - control.step);
            for _ in 0..count / GRAPH_PASSES {
                // SAFETY: as above.
                let build =
                    || unsafe { Graph::repeating(&pass.kernel, pass.shape, &arguments, GRAPH_PASSES) };
                let graph = pass.graph.take().map_or_else(build, Ok)?;
                // SAFETY: whatever frees memory that the graph uses also drops `self.stepping`.
                unsafe { pass.graph.insert(graph).launch() }?;
            }
            launch(count % GRAPH_PASSES)?;
            *control = self.control.first()?;
            self.current = control.current as usize;
        }
        self.stepping = Some(pass);
        Ok(())
    }

    /// The sums of a pass that moves nothing, and stores the force if there is a `target`.
    pub(super) fn survey(&mut self, target: Option<usize>) -> Result<Sums> {
        let build = |cuda: &Self| cuda.parts(Work::Survey, None, vec![cuda.block.own]);
        let parts = self.surveying.take().map_or_else(|| build(self), Ok)?;
        self.launch_parts(&parts, 0..parts.passes.len(), Pace::default(), target)?;
        self.surveying.insert(parts).joined()
    }
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;
    use crate::compute::Compute;
    use crate::device::Gpu;
    use crate::{Scene, Simulation};

    #[test]
    #[ignore = "needs a GPU"]
    fn cuda_short_launches_give_the_same_lattice() {
        let open = || Gpu::open(0).unwrap();
        // From less than a row in each launch to a few whole passes.
        for (relax, seconds) in [
            ("method = 'fire'", 1e-8),
            ("method = 'nesterov'", 2e-7),
            ("method = 'lbfgs'", 2e-7),
            ("method = 'model_a'\nnoise = 0.01", 2e-7),
            ("method = 'fire'", 2e-6),
        ] {
            let scene = Scene::parse(&format!(
                "[nematic]\nsize = [37, 13, 18]\nstart = 'random'\nelastic.L2 = 1\n[view.microscope]
                 [[object]]\nshape = 'sphere'\nradius = 3.3\nvelocity = [0.3, 0, 0]\n[relax]\n{relax}
                 [[event]]\nstep = 9\naction.melt = {{ center = [9, 6, 9], radius = 7 }}"
            ));
            let [mut whole, mut split] = [open(), open().with_launch_seconds(seconds)].map(|gpu| {
                let precision = Some(Precision::Double);
                let mut run =
                    Simulation::on(scene.as_ref().unwrap(), &Compute::Cuda(gpu), precision).unwrap();
                run.advance(20).unwrap();
                run
            });
            let [expected, found] = [&mut whole, &mut split].map(|run| run.sample().unwrap());
            for name in ["energy", "max_force", "liquid_sites", "line_length", "transmission"] {
                let [expected, found] = [&expected, &found].map(|sample| sample.number(name).unwrap());
                assert!((found - expected).abs() <= 1e-8 * expected.abs(), "{name} with {relax}: {found}");
            }
            let [expected, found] = [expected, found].map(|sample| sample.vector("object_1_force").unwrap());
            assert!(glam::DVec3::from(found).abs_diff_eq(expected.into(), 1e-8), "{relax}: {found:?}");
        }
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn nvrtc_compiles_every_lattice_kernel() {
        let mut programs = Vec::new();
        for precision in [Precision::Single, Precision::Double] {
            for kind in [Kind::OneConstant, Kind::General, Kind::PlaneSpins, Kind::Spins] {
                let files = [
                    "nematic/halo.cu",
                    "nematic/push.cu",
                    "nematic/repaint.cu",
                    "nematic/seeing.cu",
                    "nematic/vectors.cu",
                ];
                programs.push(crate::nematic::gpu::totals_program(precision, kind));
                programs.extend(files.map(|file| kernels::program(file, precision, kind)));
                programs
                    .extend([Work::Plain, Work::Any, Work::Survey].map(|work| work.program(precision, kind)));
            }
        }
        // A pool of its own, since the other tests step on the global one.
        let pool = rayon::ThreadPoolBuilder::new().build().unwrap();
        pool.install(|| {
            programs.par_iter().for_each(|program| {
                assert!(!program.compile(90).unwrap_or_else(|error| panic!("{error}")).is_empty());
            })
        });
    }
}

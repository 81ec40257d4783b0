//! How the step kernel is specialised and launched for a setup.

use super::arguments::{declarations, program};
use super::slices;
use crate::base::error::{Error, Result};
use crate::compute::Precision;
use crate::device::{Gpu, Program};
use crate::particles::setup::Setup;
use crate::particles::space::{Coordinate, Position};
use crate::scene::particles::{Algorithm, TableMemory};

/// The shared memory that the kernels declare themselves, at most.
const STATIC_SHARED: u32 = 20 << 10;

/// What a choice of shape depends on.
#[derive(Clone, Copy)]
pub(super) struct Hardware {
    pub multiprocessors: u32,
    pub shared_limit: u32,
    /// The most particles in a cell of cell pairs.
    pub fullest_cell: u32,
}

impl Hardware {
    pub fn of(gpu: &Gpu, precision: Precision) -> Self {
        Self {
            multiprocessors: gpu.multiprocessors(),
            shared_limit: gpu.shared_limit(),
            fullest_cell: slices::fullest_cell(gpu, precision),
        }
    }

    /// The dynamic shared memory that a launch can ask for.
    pub fn room(self) -> u32 {
        self.shared_limit - STATIC_SHARED
    }
}

pub(super) struct Shape {
    program: Program,
    pub block: u32,
    /// Threads per particle.
    pub lanes: u32,
    /// Dynamic shared memory per block.
    pub shared: u32,
    /// The bytes of global memory that each block needs for cells that shared memory cannot hold.
    pub global_desk: u32,
    /// The entries per list, or particles per cell, that there is room for.
    pub capacity: u32,
}

impl Shape {
    /// `needed` is the room that an overflow asked for, or 0; `cells` the number of cells.
    pub fn new<R: Coordinate>(setup: &Setup, hardware: Hardware, cells: usize, needed: u32) -> Result<Self> {
        let potential = &setup.potential;
        let table_bytes = size_of_val(&potential.laws::<R>().segments[..]) as u32;
        let tables_shared = setup.tables_in == TableMemory::Shared && table_bytes > 0;
        let room = hardware.room();
        let mut shared = if tables_shared { table_bytes } else { 0 };
        if shared > room {
            let sizes = format!(
                "the tables take {} KiB and this GPU's shared memory holds {}",
                shared >> 10,
                room >> 10
            );
            return Err(Error::key(
                "pair.tables_in",
                format!("{sizes}; use `texture`, or a larger pair.tolerance"),
            ));
        }

        let (mut block, mut lanes, mut capacity, mut desk, mut global_desk) = (128, 1, 0, 0, 0);
        let mean = setup.neighbours();
        let wanted = (mean + 2.0 * mean.sqrt() + 4.0).max(1.05 * f64::from(needed));
        let list_room = (wanted.min(setup.count as f64) as u32).next_multiple_of(4);
        let family = match setup.algorithm {
            Algorithm::NoCutoff | Algorithm::AllPairs => 0,
            Algorithm::Verlet => {
                capacity = list_room;
                1
            }
            Algorithm::CellPairs | Algorithm::PseudoVerlet => {
                capacity =
                    needed.max((1.3 * setup.count as f64 / cells as f64) as u32).max(1).next_multiple_of(32);
                let most = hardware.fullest_cell;
                if capacity > most {
                    let why =
                        format!("a cell holds {capacity} particles, and cell pairs take {most} at most");
                    return Err(Error::key("pair.kernel", format!("{why}; use `tuned`")));
                }
                desk = capacity * (2 * size_of::<Position<R>>() as u32 + 20);
                let warps = ((room - shared) / desk).min(8);
                (block, global_desk) = if warps > 0 { (32 * warps, 0) } else { (32, desk) };
                shared += warps * desk;
                2
            }
            Algorithm::Tuned => {
                // 64 registers a thread are enough for the plain loops in single precision only.
                let light = setup.precision == Precision::Single && setup.constraints.is_none();
                block = if light { 1024 } else { 512 };
                let threads_each = f64::from(hardware.multiprocessors * block) / setup.count as f64;
                lanes = 1 << (threads_each.min(f64::from(list_room) / 6.0).clamp(1.0, 16.0) as u32).ilog2();
                if threads_each >= f64::from(2 * lanes) {
                    block = 512;
                }
                capacity = list_room;
                3
            }
        };
        let mut printed = declarations::<R>();
        potential.print(&mut printed.listing);
        setup.term_laws.print(&mut printed.listing);
        let program = program::<R>("particles/step.cu")
            .with(&printed)
            .define("FAMILY", family)
            .define("LAYOUT", setup.layout as u32)
            .define("BLOCK", block)
            .define("LANES", lanes)
            .define("CELL_ROOM", if desk > 0 { capacity } else { 0 })
            .define("DESK_BYTES", desk)
            .define("DESKS_SHARED", global_desk == 0)
            .define("DIRECTIONS", if desk > 0 && setup.space.dimension == 2 { 9 } else { 27 })
            .define("KEEP_ORDERS", setup.algorithm == Algorithm::PseudoVerlet)
            .define("TABLES_SHARED", tables_shared)
            .define("MOLECULES", setup.molecules.is_some())
            .define("CONSTRAINTS", setup.constraints.is_some())
            .define("HOLDS", setup.holds.any())
            .define("INTEGRATOR", setup.integrator as u32)
            .define("BAROSTAT", setup.method.piston > 0.0);
        Ok(Self { program, block, lanes, shared, global_desk, capacity })
    }

    pub fn program(&self, sliced: bool) -> Program {
        self.program.clone().define("SLICED", sliced)
    }

    /// The threads of each block that get particles, so that all blocks have as many in every round.
    pub fn busy_threads(&self, count: usize, blocks: u32) -> u32 {
        let each = (count * self.lanes as usize).div_ceil(blocks as usize).max(1) as u32;
        each.div_ceil(each.div_ceil(self.block)).next_multiple_of(32)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use rayon::prelude::*;

    use super::*;
    use crate::compute::Compute;
    use crate::particles::hands::Hands;
    use crate::particles::molecules::Molecules;
    use crate::particles::setup::Ingredients;
    use crate::scene::Scene;
    use crate::scene::particles::Rung;

    fn step_program<R: Coordinate>(scene: &str, rung: Rung) -> Program {
        let mut settings = Scene::parse(scene).unwrap().settings;
        settings.pair.kernel = rung;
        let (system, _) = crate::particles::start::build(
            &mut settings,
            Path::new(""),
            &|_| true,
            &|_, _| Ok(()),
            &mut Vec::new(),
        )
        .unwrap();
        let molecules = Molecules::of(&system).unwrap();
        let compute = &Compute::Cpu { instead_of_cuda: None };
        let from = Ingredients {
            settings: &settings,
            folder: Path::new(""),
            compute,
            precision: R::PRECISION,
            system: &system,
            size: system.size,
            molecules,
            hands: &Hands {
                pinned: if settings.title == "held" { vec![1] } else { Vec::new() },
                ..Hands::default()
            },
        };
        let setup = Setup { layout: rung.parts().1, ..Setup::new(from).unwrap() };
        let hardware = Hardware { multiprocessors: 132, shared_limit: 227 << 10, fullest_cell: 16_384 };
        Shape::new::<R>(&setup, hardware, 64, 0).unwrap().program(settings.title == "sliced")
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn nvrtc_compiles_every_rung_and_every_feature() {
        let plain = "[particles]";
        let features = [
            "[particles]\nfractions = [1, 1, 1]\n[dynamics]\nintegrator = 'langevin'\npressure = 1\n[pair]\nshift = 'force'\ntables_in = 'shared'\n\
             coefficients = [{ types = [1, 2], style = 'morse' }, { types = [2, 2], style = 'yukawa' }, { types = [3, 3], style = 'formula' }]",
            "[particles]\nchain_length = 4\n[dynamics]\nintegrator = 'fire'\n[pair]\nstyle = 'formula'\n[bonded]\n\
             bonds = [{ r0 = 1, rigid = true }]\nangles = [{ k = 1, theta0 = 100 }]\ndihedrals = [{ k = 1, n = 2 }]",
            "[particles]\ncells = [10, 10]\n[dynamics]\nintegrator = 'rescale'",
            "title = 'held'\n[particles]\n[dynamics]\nintegrator = 'nose_hoover'",
        ];
        let mut programs: Vec<Program> = Rung::ALL.map(|rung| step_program::<f32>(plain, rung)).into();
        programs.extend(
            Rung::ALL
                .into_iter()
                .filter(|rung| rung.runs_on_cpu())
                .map(|rung| step_program::<f64>(features[0], rung)),
        );
        let sliced = Rung::ALL.into_iter().filter(|rung| rung.runs_on_cpu());
        programs.extend(sliced.map(|rung| step_program::<f32>("title = 'sliced'\n[particles]", rung)));
        programs.extend(features.iter().flat_map(|scene| {
            [step_program::<f32>(scene, Rung::Auto), step_program::<f64>(scene, Rung::Auto)]
        }));
        programs
            .extend([super::super::look::look_program::<f32>(), super::super::look::look_program::<f64>()]);
        programs.push(super::super::structure::structure_program::<f32>(false));
        programs.push(super::super::structure::structure_program::<f64>(true));
        programs.par_iter().for_each(|program| {
            let cubin = program.compile(90).unwrap_or_else(|error| panic!("{error}"));
            assert!(cubin.starts_with(b"\x7fELF"), "{program:?}");
        });
        // The oldest GPUs that NVRTC 13 knows.
        programs[Rung::ALL.len() - 1].compile(75).unwrap_or_else(|error| panic!("{error}"));
    }
}

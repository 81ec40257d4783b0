use std::path::Path;
use std::sync::Arc;

use pollster::block_on;
use rayon::prelude::*;

use super::look::look_program;
use super::nearby::{clusters_program, structure_program};
use super::pacing::sliced_program;
use super::shape::{Hardware, Shape};
use crate::base::scalar::Scalar;
use crate::base::turns;
use crate::compute::{Compute, Precision};
use crate::device::{Gpu, LAUNCHED, Program};
use crate::engine::Simulation;
use crate::frame::Subject;
use crate::laws::print::Expr;
use crate::laws::print::Language;
use crate::model::Kind;
use crate::particles::forces::molecules::Molecules;
use crate::particles::forces::outside::Grip;
use crate::particles::position::Coordinate;
use crate::particles::routine::{Recipe, Trace};
use crate::particles::setup::Steering;
use crate::particles::setup::{Ingredients, Interventions, Setup};
use crate::particles::space::Space;
use crate::scene::Scene;
use crate::scene::particles::Rung;
use crate::system::columns::PINNED;

/// It has every kind of pass and of input.
fn recipe(trace: &mut Trace) -> crate::base::error::Result<()> {
    let ([own, ..], [common, ..], mut cell) = (trace.normal(1), trace.common_uniform(2), trace.cell());
    let odd = trace.flag(&trace.given.system.particles.iter().map(|one| one.id % 2 == 1).collect::<Vec<_>>());
    trace.velocity +=
        trace.force * (trace.inverse_mass * trace.memory("noise") * trace.kind * Expr::of(1e-5));
    trace.constrain();
    trace.remember("noise", own * trace.winner(!trace.is_setup, odd, trace.unwrapped().x).number());
    cell.tilt.x += common * Expr::of(1e-3) * trace.virial()[3].min(Expr::one()).max(Expr::zero());
    trace.deform(cell, odd);
    trace.close();
    trace.shift(trace.velocity * Expr::of(trace.given.dt));
    Ok(())
}

/// A scene with the title `held` has a pin and a spring, and one with the title `traced` has a routine.
fn setup<R: Coordinate>(scene: &str, rung: Rung) -> Setup {
    let (mut settings, folder) = (Scene::parse(scene).unwrap().settings, Path::new(""));
    settings.pair.kernel = rung;
    let built = turns::at_once(crate::particles::start::build(
        &mut settings,
        folder,
        &|_| true,
        &|_, _| Ok(()),
        &mut Vec::new(),
    ));
    let (mut system, is_held) = (built.unwrap().0, settings.title == "held");
    system.columns.mark(PINNED, system.particles.len(), is_held.then_some(0));
    let grip = is_held.then_some(Grip { id: 2, place: [0.0; 3], stiffness: 1.0 });
    let (recipe, registers) = (&(Arc::new(recipe) as Recipe), &Default::default());
    let from = Ingredients {
        steering: (settings.title == "traced").then_some(Steering { recipe, registers, bounds: None }),
        settings: &settings,
        folder,
        compute: &Compute::Cpu { instead_of_cuda: None },
        precision: R::PRECISION,
        system: &system,
        space: Space::of(&settings.simulation_box, settings.particles.as_ref().unwrap().dimension(), &system),
        molecules: turns::at_once(Molecules::of(&system)).unwrap(),
        interventions: Interventions { grip, ..Interventions::default() },
    };
    Setup { layout: rung.parts().1, ..Setup::new(from).unwrap() }
}

fn shape<R: Coordinate>(scene: &str, rung: Rung) -> Shape {
    let hardware = Hardware {
        language: Language::Cuda,
        multiprocessors: 132,
        shared_limit: 227 << 10,
        fullest_cell: 16_384,
    };
    Shape::new::<R>(&setup::<R>(scene, rung), hardware, 64, 0).unwrap()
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
        "[particles]\ncells = [10, 10]\n[box]\nsides = ['periodic', 'wall']\ngravity = [1, 0]\ntilt = [0.2, 0, 0]\n[dynamics]\nintegrator = 'rescale'",
        "title = 'traced'\n[particles]\nchain_length = 4\n[bonded]\nbonds = [{ r0 = 1, rigid = true }]",
        "title = 'held'\n[particles]\n[dynamics]\nintegrator = 'nose_hoover'",
        include_str!("../../../tests/reference/scenes/0.2-laws.toml"),
        include_str!("../../../tests/reference/scenes/0.2-overlay.toml"),
        &include_str!("../../../tests/reference/scenes/0.2-terms.toml")
            .replace("file = \"", "file = \"tests/reference/scenes/"),
        include_str!("../../../tests/reference/scenes/0.2-walls.toml"),
        "[particles]\n[dynamics]\nremove_drift_every = 9\ngroups = [{ ids = [1, 9], integrator = 'langevin' }, { ids = [1, 99], integrator = 'nve' }]",
    ];
    let algorithms =
        || Rung::ALL.into_iter().filter(|rung| rung.runs_on(&Compute::Cpu { instead_of_cuda: None }));
    let mut programs: Vec<Program> = Rung::ALL.map(|rung| shape::<f32>(plain, rung).program(false)).into();
    programs.extend(algorithms().map(|rung| shape::<f64>(features[0], rung).program(false)));
    programs.extend(algorithms().map(|rung| sliced_program(&shape::<f32>(plain, rung))));
    for scene in features {
        programs.extend(
            [shape::<f32>(scene, Rung::Auto), shape::<f64>(scene, Rung::Auto)]
                .map(|shape| shape.program(false)),
        );
    }
    let (upright, flat) = (setup::<f32>(plain, Rung::Auto), setup::<f64>(features[2], Rung::Auto));
    programs.extend([
        look_program::<f32>(&upright, Language::Cuda),
        structure_program::<f32>(&upright, Language::Cuda),
        clusters_program::<f32>(&upright, Language::Cuda),
    ]);
    programs.extend([
        look_program::<f64>(&flat, Language::Cuda),
        structure_program::<f64>(&flat, Language::Cuda),
        clusters_program::<f64>(&flat, Language::Cuda),
    ]);
    programs.par_iter().for_each(|program| {
        let cubin = program.compile(90).unwrap_or_else(|error| panic!("{error}"));
        assert!(cubin.starts_with(b"\x7fELF"), "{program:?}");
    });
    // The oldest GPUs that NVRTC 13 knows.
    programs[Rung::ALL.len() - 1].compile(75).unwrap_or_else(|error| panic!("{error}"));
}

const MELT: &str = "particles = { cells = [7, 7, 7], temperature = 6 }\ndynamics.dt = 0.004";
const SCRIPT: &str = "script.text = '''fix 1 all press/berendsen aniso 5 5 5\nfix 2 all nve'''";
const OBSERVE: &str = "[observe]\nrdf = true\nmsd = true\nstructure = true\nspeeds = true\nprofile = true
    velocity_profile = true\nby_species = true\nclusters = true\ngyration = true\ndiffusion = true\ncorrelation_time = 0.1";

/// All that can be seen of a run, with a fork on the way, and the kernels that it launched.
fn outcome(scene: &str, gpu: Gpu, precision: Precision) -> (String, Vec<String>) {
    LAUNCHED.take();
    let (mut settings, compute) = (Arc::new(Scene::parse(scene).unwrap().settings), Compute::Gpu(gpu));
    let mut model = match settings.script {
        Some(_) => {
            Simulation::on(&Scene::parse(scene).unwrap(), &compute, Some(precision)).unwrap().into_model()
        }
        None => block_on(crate::particles::start(
            &mut settings,
            Path::new(""),
            &compute,
            Some(precision),
            &|_| true,
        ))
        .unwrap(),
    };
    let mut step = 0;
    block_on(model.request_steps(&mut step, 25)).unwrap();
    let mut model = model.fork().unwrap();
    block_on(model.request_steps(&mut step, 50)).unwrap();
    let heat = toml::from_str("heat = { center = [3, 3, 3], radius = 2, temperature = 2 }").unwrap();
    // A minimiser refuses it.
    let _ = block_on(model.act(&heat));
    assert!(block_on(model.request_inspection(Subject::Near([2.0; 3].into()))).unwrap().is_some());
    block_on(model.request_picture(&settings.view)).unwrap();
    let readings: Vec<_> = block_on(model.request_sample(step)).unwrap().columns().collect();
    let curves = block_on(model.request_curves()).unwrap();
    let Kind::Particles(model) = model.kind() else { unreachable!() };
    let seen = format!("{readings:?} {curves:?} {:?}", block_on(model.request_positions()).unwrap());
    (seen, LAUNCHED.take().iter().map(|(_, kernel)| kernel.to_string()).collect())
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn cuda_slices_give_the_bits_of_whole_steps() {
    let chains = "particles = { lattice = 'gas', count = 900, density = 0.4, chain_length = 6 }";
    let mut cases: Vec<_> =
        Rung::ALL.map(|rung| (format!("{MELT}\npair.kernel = '{}'", rung.name()), Precision::Single)).into();
    for scene in [
        format!("{MELT}\ndynamics.integrator = 'nose_hoover'\ndynamics.pressure = 5\npair.kernel = 'verlet'"),
        format!("{MELT}\ndynamics.integrator = 'rescale'\nbox.gravity = [0.1, 0, 0]"),
        // The cells are crowded, and the lists overflow.
        format!("{MELT}\nbox.size = [2000, 2000, 2000]"),
        format!("{chains}\ndynamics.integrator = 'langevin'"),
        format!("{MELT}\n{SCRIPT}"),
    ] {
        cases.extend([(scene.clone(), Precision::Single), (scene, Precision::Double)]);
    }
    let differs = |(scene, precision): &&(String, Precision)| {
        let scene = format!("{scene}\n{OBSERVE}");
        let whole = outcome(&scene, Gpu::open(0).unwrap(), *precision);
        let sliced = outcome(&scene, Gpu::open(0).unwrap().with_launch_seconds(1e-7), *precision);
        assert!(sliced.1.contains(&"slice".into()) && !whole.1.contains(&"slice".into()), "{scene}");
        whole.0 != sliced.0
    };
    let different: Vec<_> = cases.par_iter().filter(differs).collect();
    assert!(different.is_empty(), "{different:#?}");
}

/// It also has every shader checked for what other adapters need.
#[test]
#[cfg(feature = "wgpu")]
#[ignore = "needs a GPU, or a minute on a software adapter"]
fn wgpu_slices_give_the_bits_of_whole_dispatches_and_every_shader_is_portable() {
    let small = "particles = { cells = [5, 5, 5], temperature = 6 }\ndynamics.dt = 0.004";
    let chains = "particles = { lattice = 'gas', count = 300, density = 0.4, chain_length = 6 }
        bonded = { angles = [{ k = 1, theta0 = 120 }], dihedrals = [{ k = 1, n = 3 }], bonds = [{ r0 = 1, rigid = true }] }";
    let scenes = [
        format!("{small}\npair.kernel = 'all-pairs'\npair.style = 'formula'"),
        format!(
            "{small}\ndynamics.integrator = 'nose_hoover'\ndynamics.pressure = 5\npair.kernel = 'verlet'"
        ),
        format!("{small}\ndynamics.integrator = 'rescale'\nbox.gravity = [0.1, 0, 0]"),
        // The cells are crowded, and the lists overflow.
        format!("{small}\nbox.size = [2000, 2000, 2000]"),
        format!("{chains}\ndynamics.integrator = 'langevin'"),
        format!("{chains}\ndynamics = {{ integrator = 'fire', max_force = 0.001 }}"),
        "particles = { dimension = 2, cells = [20, 12] }".into(),
        format!("{small}\nwall = [{{ shape = 'sphere', radius = 2, free = true }}]"),
        format!("{small}\n{SCRIPT}"),
    ];
    let (open, mut launched) = (|| block_on(Gpu::open_wgpu(0)).unwrap(), Vec::new());
    for scene in scenes {
        let scene = format!("{scene}\n{OBSERVE}");
        let whole = outcome(&scene, open(), Precision::Single);
        assert!(whole == outcome(&scene, open().with_launch_seconds(1e-9), Precision::Single), "{scene}");
        launched.extend(whole.1);
    }
    let sources = crate::device::SOURCES.iter().filter(|(file, _)| file.starts_with("particles/"));
    for line in sources.flat_map(|(_, text)| text.lines()).filter(|line| line.starts_with("@compute")) {
        let name = line.split(" fn ").nth(1).unwrap().split('(').next().unwrap();
        assert!(launched.iter().any(|kernel| kernel == name), "{name} was not launched");
    }
}

use std::path::Path;

use rayon::prelude::*;

use crate::compute::{Compute, Precision};
use crate::device::{Gpu, LAUNCHED};
use crate::scene::Scene;
use crate::scene::particles::Rung;

const MELT: &str = "particles = { cells = [7, 7, 7], temperature = 6 }\ndynamics.dt = 0.004";
const OBSERVE: &str = "observe = { rdf = true, msd = true, structure = true }";

/// All that can be seen of a run, with a fork on the way, and whether it was sliced.
fn outcome(scene: &str, gpu: Gpu, precision: Precision) -> (String, bool) {
    LAUNCHED.take();
    let (settings, compute) = (Scene::parse(scene).unwrap().settings, Compute::Cuda(gpu));
    let mut model =
        crate::particles::start(&settings, Path::new(""), &compute, Some(precision), &|_| true).unwrap();
    let mut step = 0;
    model.advance(&mut step, 25).unwrap();
    let mut model = model.fork(None).unwrap();
    model.advance(&mut step, 50).unwrap();
    let readings: Vec<_> = model.sample(step).unwrap().columns().collect();
    let curves: Vec<_> = model.curves().unwrap().into_iter().map(|curve| curve.series).collect();
    let seen = format!("{readings:?} {curves:?} {:?}", model.positions().unwrap());
    (seen, LAUNCHED.take().iter().any(|(_, kernel)| &**kernel == "slice"))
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
    ] {
        cases.extend([(scene.clone(), Precision::Single), (scene, Precision::Double)]);
    }
    let differs = |(scene, precision): &&(String, Precision)| {
        let scene = format!("{scene}\n{OBSERVE}");
        let whole = outcome(&scene, Gpu::open(0).unwrap(), *precision);
        let sliced = outcome(&scene, Gpu::open(0).unwrap().with_launch_seconds(1e-7), *precision);
        assert!(sliced.1 && !whole.1, "{scene}");
        whole.0 != sliced.0
    };
    let different: Vec<_> = cases.par_iter().filter(differs).collect();
    assert!(different.is_empty(), "{different:#?}");
}
